/* Which 64-bit integers fit in 32 bits or in 16, so that a register can hold more lanes. Python's
 * ints have 64, but most of them are indices: an index that has passed its check is below its
 * array's size, and the entry tests keep that size small. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/flow.h"
#include "transform/vectorize/facts.h"

enum { DEEPEST_SEARCH = 32, MOST_MERGED_VALUES = 64 };

/* A range that is known lies within 32 bits, so products of two are exact. */
static const Range unknown = {INT64_MIN, INT64_MAX};

typedef struct {
    Facts *facts;
    Arena *arena;
    Map ranges; /* Value to Range */
    Map order;  /* each op of the loop to its place in a list of them, parents first */
    int depth;
    bool stores_only_narrow;
} Search;

static bool fits_32_bits(Range range)
{
    return range.low >= INT32_MIN && range.high <= INT32_MAX;
}

static Range range_of_type(const Type *type)
{
    int64_t half = type->width > 32 ? 0 : INT64_C(1) << (type->width - 1);
    return half ? (Range){-half, half - 1} : unknown;
}

static Range hull(Range a, Range b)
{
    return (Range){min_int(a.low, b.low), max_int(a.high, b.high)};
}

static Range range_of(Search *s, Value *value);

static bool always_precedes(Search *s, Op *first, Op *second)
{
    Op **place = map_get(&s->order, first), **later = map_get(&s->order, second);
    return place && later && place < later && ancestor_in(second, first->block);
}

/* What the checks before `user` tell of `value`. */
static Range checked_range(Search *s, Value *value, Op *user)
{
    FOR_EACH_USE (use, value) {
        if (constant_of(value) || value->type->width < 64)
            break;
        if (!is_op(use->user, OP_VECIR_INDEX) || use_position(use) != 0 ||
            op_named(use->user, "mask") || !always_precedes(s, use->user, user))
            continue;
        Range size = range_of(s, op_named(use->user, "size"));
        if (!fits_32_bits(size))
            continue;
        const Range *found = map_get(&s->ranges, value);
        int64_t most = max_int(size.high, 0);
        return found && found->low >= -most && found->high <= most ? *found : (Range){-most, most};
    }
    return unknown;
}

static Range range_at(Search *s, Value *value, Op *user)
{
    Range checked = checked_range(s, value, user);
    return fits_32_bits(checked) ? checked : range_of(s, value);
}

/* A value that only takes on one of several others, as a loop's variable or a select does. */
static bool is_merge(const Search *s, const Value *value)
{
    Op *loop = s->facts->loop;
    return defined_by(value, OP_ARITH_SELECT) ||
           (is_defined_inside(value, loop) && value->block != op_block(loop, 0) &&
            received_from(value).count);
}

static bool flows_into(const Use *use, const Value *merge)
{
    if (is_op(use->user, OP_ARITH_SELECT))
        return use->user == merge->op && use_position(use) > 0;
    Values targets = passed_on(use);
    FOR_EACH (target, targets)
        if (target == merge)
            return true;
    return false;
}

/* The x of x >> k or x - (x >> k), both of which lie between x and 0. */
static Value *shrunk_from(const Value *value)
{
    Op *difference = defined_by(value, OP_ARITH_SUBI);
    Op *shift = defined_by(difference ? op_operand(difference, 1) : value, OP_ARITH_SHRSI);
    if (!shift || !constant_of(op_operand(shift, 1)) ||
        (difference && op_operand(difference, 0) != op_operand(shift, 0)))
        return NULL;
    return op_operand(shift, 0);
}

/* Passing a value around adds nothing, so only what enters the cycle of merges counts. */
static Range range_of_merge(Search *s, Value *value)
{
    Range range = {INT64_MAX, INT64_MIN};
    Values merges = {0};
    Map seen = {0};
    PUSH(s->arena, merges, value);
    FOR_EACH (merge, merges) {
        if (merges.count > MOST_MERGED_VALUES)
            return unknown;
        Values sources = defined_by(merge, OP_ARITH_SELECT) ? SLICE(merge->op->operands, 1, 3)
                                                            : received_from(merge);
        FOR_EACH (source, sources) {
            if (constant_of(source)) {
                range = hull(range, range_of(s, source));
                continue;
            }
            Value *whole = shrunk_from(source);
            if (whole && is_merge(s, whole) && !whole->op) {
                range = hull(range, (Range){0, 0});
                push_unseen(s->arena, &seen, &merges, whole);
                continue;
            }
            FOR_EACH_USE (use, source) {
                if (!flows_into(use, merge))
                    continue;
                if (!is_merge(s, source) || fits_32_bits(checked_range(s, source, use->user)))
                    range = hull(range, range_at(s, source, use->user));
                else
                    push_unseen(s->arena, &seen, &merges, source);
            }
        }
    }
    return range;
}

static Range product(Range x, Range y)
{
    Range corners =
        hull((Range){x.low * y.low, x.low * y.low}, (Range){x.high * y.high, x.high * y.high});
    int64_t one = x.low * y.high, other = x.high * y.low;
    return hull(corners, (Range){min_int(one, other), max_int(one, other)});
}

/* Where this knows the range, the op gives the same on its operands' lower 32 bits. */
static Range range_of_binary(OpCode code, Range x, Range y)
{
    bool is_shift = y.low == y.high && y.low >= 0 && y.low < 32;
    if (code == OP_ARITH_ANDI && fits_32_bits(y) && y.low >= 0)
        return (Range){0, y.high};
    switch (fits_32_bits(x) && fits_32_bits(y) ? code : OP_COUNT) {
    case OP_ARITH_ADDI:
        return (Range){x.low + y.low, x.high + y.high};
    case OP_ARITH_SUBI:
        return (Range){x.low - y.high, x.high - y.low};
    case OP_ARITH_MULI:
        return product(x, y);
    case OP_ARITH_SHLI:
        return is_shift ? product(x, (Range){INT64_C(1) << y.low, INT64_C(1) << y.low}) : unknown;
    case OP_ARITH_SHRSI:
        return is_shift ? (Range){x.low >> y.low, x.high >> y.low} : unknown;
    case OP_ARITH_FLOORDIVSI:
        return y.low > 0 ? hull((Range){x.low, x.high / y.low}, (Range){0, 0}) : unknown;
    case OP_ARITH_MINSI:
        return (Range){min_int(x.low, y.low), min_int(x.high, y.high)};
    case OP_ARITH_MAXSI:
        return (Range){max_int(x.low, y.low), max_int(x.high, y.high)};
    default:
        return unknown;
    }
}

static bool is_small(const Search *s, const Value *array)
{
    FOR_EACH (small, s->facts->small_arrays)
        if (small == array)
            return true;
    return false;
}

static Range as_unsigned(Range range, int width)
{
    return range.low >= 0 ? range : width < 32 ? (Range){0, (INT64_C(1) << width) - 1} : unknown;
}

static Range range_of_given_index(Search *s, Op *check)
{
    Value *index = op_named(check, "index");
    if (index->type->sign != SIGNLESS)
        return unknown;
    Range range = range_of(s, index);
    return op_attr(check, "unsigned") ? as_unsigned(range, index->type->width) : range;
}

static Range range_of_result(Search *s, Op *op)
{
    if (is_op(op, OP_MEMREF_DIM))
        return is_small(s, op_operand(op, 0)) ? (Range){0, SMALL_ELEMENTS} : unknown;
    if (is_op(op, OP_VECIR_INDEX)) {
        Range size = range_of(s, op_named(op, "size"));
        Range given = range_of_given_index(s, op);
        int64_t most = given.low >= 0 ? min_int(given.high, size.high) : size.high;
        return most <= INT32_MAX ? (Range){0, max_int(most, 0)} : unknown;
    }
    Value *dividend, *divisor;
    if (match_modulo(op_result(op), &dividend, &divisor) && constant_of(divisor)) {
        Range size = range_of(s, divisor);
        if (fits_32_bits(size) && size.low > 0)
            return (Range){0, size.high - 1};
    }
    if (!has_trait(op, TRAIT_ELEMENTWISE) || !is_integer(op_operand(op, 0)->type))
        return unknown;
    Range x = range_at(s, op_operand(op, 0), op);
    int width = op_operand(op, 0)->type->width;
    switch (op_code(op)) {
    case OP_ARITH_EXTSI:
    case OP_ARITH_INDEX_CAST:
    case OP_ARITH_TRUNCI:
        return x;
    case OP_ARITH_EXTUI:
    case OP_ARITH_INDEX_CASTUI:
        return as_unsigned(x, width);
    default:
        return op->operands.count == 2
                   ? range_of_binary(op_code(op), x, range_at(s, op_operand(op, 1), op))
                   : unknown;
    }
}

/* With steps of 1, the counter reaches the upper bound and never passes it. */
static Range range_of_counter(Search *s, Op *loop)
{
    if (loop == s->facts->loop || !is_counted(loop))
        return unknown;
    return hull(range_at(s, for_lower(loop), loop), range_at(s, for_upper(loop), loop));
}

static bool only_indexes(const Value *value)
{
    return has_one_use(value) && (is_op(value->uses->user, OP_VECIR_INDEX) ||
                                  is_op(value->uses->user, OP_ARITH_INDEX_CAST));
}

/* Whether a 64-bit int from outside the loop is probably small. It is if it is added to integers of
 * up to 16 bits, such as pixels, in a loop that stores nothing wider. */
static bool is_likely_short(const Search *s, const Value *value)
{
    bool meets_narrow = false;
    if (!s->stores_only_narrow || value->type != int_type(value->type->ctx, 64) ||
        is_defined_inside(value, s->facts->loop))
        return false;
    FOR_EACH_USE (use, value) {
        Op *user = use->user;
        if (!is_inside(user, s->facts->loop) ||
            (!is_op(user, OP_ARITH_ADDI) && !is_op(user, OP_ARITH_SUBI)))
            continue;
        Op *other = op_operand(user, !use_position(use))->op;
        meets_narrow |= is_int_cast(other) && op_operand(other, 0)->type->width <= 16 &&
                        !only_indexes(op_result(user));
    }
    return meets_narrow;
}

static Range derive(Search *s, Value *value)
{
    int64_t known;
    if (value->type->width > 1 && get_constant_int(value, &known))
        return (Range){known, known};
    if (is_likely_short(s, value)) {
        PUSH(s->arena, s->facts->short_values, value);
        return (Range){-SHORT_VALUE, SHORT_VALUE};
    }
    if (is_merge(s, value))
        return range_of_merge(s, value);
    if (value->op)
        return range_of_result(s, value->op);
    Op *loop = value->block->region->op;
    return is_op(loop, OP_SCF_FOR) && value == for_counter(loop) ? range_of_counter(s, loop)
                                                                 : unknown;
}

/* While a range is being derived, it is that of the whole type. So a value that depends on itself
 * ends the recursion. */
static Range range_of(Search *s, Value *value)
{
    Range *range = map_get(&s->ranges, value), whole = range_of_type(value->type);
    if (range || s->depth == DEEPEST_SEARCH)
        return range ? *range : whole;
    range = arena_copy(s->arena, &whole, sizeof whole);
    map_put(s->arena, &s->ranges, value, range);
    s->depth++;
    Range derived = derive(s, value);
    s->depth--;
    if (fits_32_bits(derived) && derived.low >= whole.low && derived.high <= whole.high)
        *range = derived;
    return *range;
}

static void note_range(Search *s, Value *value, Value *like)
{
    if (!is_integer(value->type) || value->type->sign != SIGNLESS || value->type->width != 64)
        return;
    Range range = range_of(s, like);
    if (fits_32_bits(range))
        map_put(s->arena, &s->facts->ranges, value, arena_copy(s->arena, &range, sizeof range));
}

void find_ranges(Facts *facts)
{
    Search s = {.facts = facts, .arena = facts->arena};
    for (int i = 0; i < facts->ops.count; i++)
        map_put(s.arena, &s.order, facts->ops.items[i], &facts->ops.items[i]);
    s.stores_only_narrow = facts->loop->results.count == 0;
    FOR_EACH (array, facts->dependences.arrays)
        s.stores_only_narrow &= !array.is_written || (is_integer(array.base->type->element) &&
                                                      array.base->type->element->width <= 16);
    FOR_EACH (op, facts->ops) {
        FOR_EACH (operand, op->operands)
            if (!is_defined_inside(operand, facts->loop))
                note_range(&s, operand, operand);
        if (is_op(op, OP_SCF_FOR))
            note_range(&s, for_counter(op), for_counter(op));
        Values firsts = is_op(op, OP_SCF_WHILE) ? op_block(op, 0)->args : NO_VALUES;
        FOR_EACH (first, firsts)
            note_range(&s, first, first);

        /* A loop's results and its body's arguments must agree, and have the same sources. */
        Values twins = is_loop(op) ? twins_of_results(op) : op->results;
        for (int i = 0; i < op->results.count; i++) {
            note_range(&s, op->results.items[i], op->results.items[i]);
            note_range(&s, twins.items[i], op->results.items[i]);
        }
    }
}

bool is_never_negative(const Facts *facts, const Value *value)
{
    const Range *range = map_get(&facts->ranges, value);
    return range && range->low >= 0;
}

int lane_bits(const Facts *facts, const Value *value)
{
    const Range *range = map_get(&facts->ranges, value);
    if (!range)
        return value->type->width;
    /* An `index` gains nothing from 16 bits: it is soon extracted or added to an address. */
    bool fits_16 =
        range->low >= INT16_MIN && range->high <= INT16_MAX && value->type->kind != TYPE_INDEX;
    return fits_16 ? 16 : 32;
}

int working_bits(const Facts *facts, const Op *op)
{
    Value *result = op_result(op);
    bool only_reads = is_op(op, OP_ARITH_CMPI) || is_op(op, OP_ARITH_SITOFP);
    if (LAST(op->operands)->type->width != 64 || !is_integer(LAST(op->operands)->type) ||
        (!only_reads && !map_get(&facts->ranges, result)))
        return 0;
    int bits = only_reads ? 16 : lane_bits(facts, result);
    FOR_EACH (operand, op->operands)
        bits = (int)max_int(bits, lane_bits(facts, operand));
    int64_t count;
    bool shifts_far = (is_op(op, OP_ARITH_SHLI) || is_op(op, OP_ARITH_SHRSI)) &&
                      get_constant_int(op_operand(op, 1), &count) && count >= 16;
    return shifts_far || is_op(op, OP_ARITH_SITOFP) ? (int)max_int(bits, 32) : bits;
}
