/* Which 64-bit integers fit in 32 bits, so that a register can hold twice as many lanes. Python's
 * ints have 64, but most of them are indices: an index that has passed its check is below its
 * array's size, and the entry tests keep that size small. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/flow.h"
#include "transform/vectorize/widen.h"

enum { DEEPEST_SEARCH = 32, MOST_MERGED_VALUES = 64 };

/* Inclusive and signed. One that is known lies within 32 bits, so products of two are exact. */
typedef struct {
    int64_t low, high;
} Range;

static const Range unknown = {INT64_MIN, INT64_MAX};

typedef struct {
    Shape *shape;
    Arena *arena;
    Map ranges; /* Value to Range */
    Map order;  /* each op of the loop to its place in a list of them, parents first */
    int depth;
} Search;

static bool is_known(Range range)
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
        if (!is_known(size))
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
    return is_known(checked) ? checked : range_of(s, value);
}

/* A value that only takes on one of several others, as a loop's variable or a select does. */
static bool is_merge(const Search *s, const Value *value)
{
    Op *loop = s->shape->plan->loop;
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
            FOR_EACH_USE (use, source) {
                if (!flows_into(use, merge))
                    continue;
                if (!is_merge(s, source) || is_known(checked_range(s, source, use->user)))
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
    switch (is_known(x) && is_known(y) ? code : OP_COUNT) {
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
        return y.low > 0 ? hull(x, (Range){0, 0}) : unknown;
    case OP_ARITH_ANDI:
        return y.low >= 0 ? (Range){0, y.high} : unknown;
    case OP_ARITH_MINSI:
        return (Range){min_int(x.low, y.low), min_int(x.high, y.high)};
    case OP_ARITH_MAXSI:
        return (Range){max_int(x.low, y.low), max_int(x.high, y.high)};
    default:
        return unknown;
    }
}

static Range range_of_result(Search *s, Op *op)
{
    if (is_op(op, OP_MEMREF_DIM))
        return map_get(&s->shape->small, op_operand(op, 0)) ? (Range){0, SMALL_ELEMENTS} : unknown;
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
        return x.low >= 0 ? x : width < 32 ? (Range){0, (INT64_C(1) << width) - 1} : unknown;
    default:
        return op->operands.count == 2
                   ? range_of_binary(op_code(op), x, range_at(s, op_operand(op, 1), op))
                   : unknown;
    }
}

/* With steps of 1, the counter reaches the upper bound and never passes it. */
static Range range_of_counter(Search *s, Op *loop)
{
    if (loop == s->shape->plan->loop || !is_plannable(loop))
        return unknown;
    return hull(range_at(s, for_lower(loop), loop), range_at(s, for_upper(loop), loop));
}

static Range derive(Search *s, Value *value)
{
    int64_t known;
    if (value->type->width > 1 && get_constant_int(value, &known))
        return (Range){known, known};
    if (is_merge(s, value))
        return range_of_merge(s, value);
    if (value->op)
        return range_of_result(s, value->op);
    Op *loop = value->block->region->op;
    return is_op(loop, OP_SCF_FOR) && value == for_counter(loop) ? range_of_counter(s, loop)
                                                                 : unknown;
}

/* A value that depends on itself, with no check in between, meets its type's range there. */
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
    if (is_known(derived) && derived.low >= whole.low && derived.high <= whole.high)
        *range = derived;
    return *range;
}

static bool mark_if_narrow(Search *s, Value *value)
{
    bool fits = is_integer(value->type) && value->type->sign == SIGNLESS &&
                value->type->width == 64 && is_known(range_of(s, value));
    if (fits)
        map_put(s->arena, &s->shape->narrow, value, value);
    return fits;
}

void find_narrow_values(Shape *shape, Ops ops)
{
    Search s = {.shape = shape, .arena = shape->plan->arena};
    for (int i = 0; i < ops.count; i++)
        map_put(s.arena, &s.order, ops.items[i], &ops.items[i]);
    FOR_EACH (op, ops) {
        FOR_EACH (operand, op->operands)
            if (!is_varying(shape, operand))
                mark_if_narrow(&s, operand);
        if (is_op(op, OP_SCF_FOR))
            mark_if_narrow(&s, for_counter(op));
        Values firsts = is_op(op, OP_SCF_WHILE) ? op_block(op, 0)->args : NO_VALUES;
        FOR_EACH (first, firsts)
            mark_if_narrow(&s, first);

        /* A loop's results and its body's arguments must agree, and have the same sources. */
        Values twins = is_loop(op) ? twins_of_results(op) : op->results;
        for (int i = 0; i < op->results.count; i++)
            if (mark_if_narrow(&s, op->results.items[i]))
                map_put(s.arena, &shape->narrow, twins.items[i], twins.items[i]);
    }
}
