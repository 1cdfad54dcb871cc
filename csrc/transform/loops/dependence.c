#include "transform/loops/dependence.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/loops/loops.h"

/* Every pair of accesses is compared, so their number needs a limit. */
enum { MOST_ACCESSES = 512 };

/* Forms hold modulo 2^64. With a stride below this, an index could wrap round only after more
 * iterations than any program can run. */
enum { LONGEST_STRIDE = 1 << 30 };

Array *array_of(const Dependences *found, const Value *base)
{
    for (int i = 0; i < found->arrays.count; i++)
        if (found->arrays.items[i].base == base)
            return &found->arrays.items[i];
    return NULL;
}

void obstruct(Dependences *found, const char *format, ...)
{
    if (found->obstacle)
        return;
    Buffer text = {.arena = found->loop->ctx->arena};
    va_list args;
    va_start(args, format);
    append_format_list(&text, format, args);
    va_end(args);
    found->obstacle = buffer_text(&text);
}

const char *describe_conflict(const Array *array)
{
    return format(array->base->type->ctx->arena,
                  "%s writes to %s, where another iteration may %swrite the same element",
                  line_of(array->conflict ? array->conflict : LAST(array->accesses)),
                  array_name(array->base), array->is_read ? "read or " : "");
}

/* Pairs of accesses. */

static bool get_index_distance(Value *x, Value *y, int64_t *distance)
{
    *distance = 0;
    return x == y || get_distance(form_of(x), form_of(y), distance);
}

bool have_same_element(const Op *first, const Op *second)
{
    Values xs = access_indices(first), ys = access_indices(second);
    bool same = access_base(first) == access_base(second);
    int64_t distance;
    for (int d = 0; same && d < xs.count; d++)
        same = get_index_distance(xs.items[d], ys.items[d], &distance) && distance == 0;
    return same;
}

bool differ_at_once(const Op *first, const Op *second)
{
    Values xs = access_indices(first), ys = access_indices(second);
    int64_t distance;
    for (int d = 0; d < xs.count; d++)
        if (get_index_distance(xs.items[d], ys.items[d], &distance) && distance != 0)
            return true;
    return false;
}

/* The least or greatest value of an index in one iteration, whatever its inner loops do. */
static Form extreme_of(Form form, const Op *loop, bool greatest, int depth)
{
    Value *counter = is_counted(loop) ? for_counter(loop) : NULL;
    FOR_EACH_ATOM (atom, form) {
        int64_t slope;
        if (atom == counter || !is_defined_inside(atom, loop))
            continue;
        if (depth == 0 || !get_constant_form(coefficient_of(form, atom), &slope))
            return (Form){.is_lost = true};
        bool upper = greatest == (slope > 0);
        Op *inner = loop_counted_by(atom);
        Op *limit = defined_by(atom, upper ? OP_ARITH_MINSI : OP_ARITH_MAXSI);
        Form bound = {.is_lost = true};
        if (inner)
            bound = upper ? form_plus(form_of(for_upper(inner)), -1) : form_of(for_lower(inner));
        else if (limit && atom->type->width == 64)
            bound = form_of(op_operand(limit, !is_defined_inside(op_operand(limit, 0), loop)));
        return extreme_of(substituted(form, atom, bound), loop, greatest, depth - 1);
    }
    return form;
}

/* Iteration i touches indices from stride * i + low to stride * i + high. */
typedef struct {
    Form stride, low, high;
} Footprint;

static bool find_footprint(const Op *loop, Value *index, Footprint *footprint)
{
    enum { DEEPEST = 6 };
    Form low = extreme_of(form_of(index), loop, false, DEEPEST);
    Form high = extreme_of(form_of(index), loop, true, DEEPEST);
    *footprint = (Footprint){constant_form(0), low, high};
    if (!is_counted(loop))
        return !low.is_lost && !high.is_lost;
    Value *counter = for_counter(loop);
    *footprint = (Footprint){coefficient_of(low, counter), without_atom(low, counter),
                             without_atom(high, counter)};
    int64_t difference;
    return get_distance(footprint->stride, coefficient_of(high, counter), &difference) &&
           difference == 0 && abs_int(footprint->stride.constant / 2) < LONGEST_STRIDE;
}

/* From the best to the worst. */
typedef enum { MEET_NEVER, MEET_IN_ONE_ITERATION, MEET_FORWARD, MEET_ANYWHERE } Meeting;

typedef struct {
    Meeting meeting;
    DistanceTest tests[2]; /* what must pass on entry for `meeting` to hold */
    int test_count;
} Comparison;

/* Of two indices that take one value each in an iteration. `x` is the one that comes first. */
static Comparison compare_points(Form gap, int64_t stride, bool is_straight)
{
    int64_t known;
    bool is_constant = get_constant_form(gap, &known) && known != INT64_MIN;
    if (is_constant && (stride == 0 ? known != 0 : known % stride != 0))
        return (Comparison){.meeting = MEET_NEVER};
    if (is_constant && stride != 0 && known == 0)
        return (Comparison){.meeting = MEET_IN_ONE_ITERATION};
    if (stride == 0 || !is_straight || gap.is_lost)
        return (Comparison){.meeting = MEET_ANYWHERE};
    /* A chunk runs the first access for all lanes, and then the second. That is wrong only if the
     * second has touched the element a few iterations earlier. */
    enum { MOST_LANES = 256 };
    Form lag = form_scaled(gap, stride > 0 ? 1 : -1);
    if (!is_constant)
        return (Comparison){MEET_FORWARD, {{lag, constant_form(abs_int(stride)), true}}, 1};
    return (Comparison){.meeting = lag.constant < 0 || lag.constant / abs_int(stride) >= MOST_LANES
                                       ? MEET_FORWARD
                                       : MEET_ANYWHERE};
}

static Comparison compare_indices(const Op *loop, Value *first, Value *second, bool is_straight)
{
    Footprint x, y;
    int64_t stride, x_span, y_span;
    if (!find_footprint(loop, first, &x) || !find_footprint(loop, second, &y) ||
        !get_distance(x.stride, y.stride, &stride) || stride != 0)
        return (Comparison){.meeting = MEET_ANYWHERE};
    bool has_constant_stride = get_constant_form(x.stride, &stride);
    if (has_constant_stride && get_distance(x.high, x.low, &x_span) && x_span == 0 &&
        get_distance(y.high, y.low, &y_span) && y_span == 0)
        return compare_points(form_difference(y.low, x.low), stride, is_straight);

    /* Both footprints together must fit within one stride. */
    Comparison found = {.meeting = MEET_IN_ONE_ITERATION};
    Form reaches[] = {form_difference(x.high, y.low), form_difference(y.high, x.low)};
    for (int i = 0; i < 2; i++) {
        int64_t reach;
        bool is_constant = get_constant_form(reaches[i], &reach) && has_constant_stride;
        if (reaches[i].is_lost || (is_constant && reach >= abs_int(stride)) ||
            (has_constant_stride && abs_int(stride) <= 1))
            return (Comparison){.meeting = MEET_ANYWHERE};
        if (!is_constant)
            found.tests[found.test_count++] = (DistanceTest){reaches[i], x.stride, false};
    }
    return found;
}

/* One dimension is enough to keep two accesses apart. One that needs no test is preferred. */
static Comparison compare_accesses(const Op *loop, const Op *first, const Op *second)
{
    Values xs = access_indices(first), ys = access_indices(second);
    bool is_straight = !is_in_inner_loop(first, loop) && !is_in_inner_loop(second, loop);
    Comparison best = {.meeting = MEET_ANYWHERE};
    for (int d = 0; d < xs.count; d++) {
        Comparison one = compare_indices(loop, xs.items[d], ys.items[d], is_straight);
        if (one.meeting < best.meeting || (one.meeting == best.meeting && one.test_count == 0))
            best = one;
    }
    return best;
}

bool never_meet(const Op *loop, const Op *first, const Op *second)
{
    return compare_accesses(loop, first, second).meeting == MEET_NEVER;
}

/* Read-modify-write. */

static bool is_cast(const Op *op)
{
    return has_trait(op, TRAIT_ELEMENTWISE) && op->operands.count == 1 &&
           op_operand(op, 0)->type != op_result(op)->type;
}

/* The ops from `load` to `store`, if what is loaded goes there and nowhere else. */
static Ops trace_update(Op *load, Op *store)
{
    Ops ops = {0};
    Map reached = {0};
    if (is_store(load) || !is_store(store) || load->block != store->block ||
        !have_same_element(load, store))
        return ops;
    int open_uses = 0;
    for (Op *op = load; op != store->next; op = op->next) {
        int used = 0;
        FOR_EACH (operand, op->operands)
            used += map_get(&reached, operand) != NULL;
        if (op != load && !used)
            continue;
        if (op != load && op != store && !has_trait(op, TRAIT_ELEMENTWISE))
            return (Ops){0};
        PUSH(load->ctx->arena, ops, op);
        open_uses -= used;
        FOR_EACH (result, op->results) {
            map_put(load->ctx->arena, &reached, result, result);
            FOR_EACH_USE (use, result)
                open_uses++;
        }
    }
    return ops.count && open_uses == 0 && LAST(ops) == store ? ops : (Ops){0};
}

/* load, a widening cast?, one combination, the cast back?, store */
static bool update_combines(Ops update, Combiner *combiner)
{
    int first = 1, last = update.count - 2;
    bool widens = first < last && is_cast(update.items[first]) && is_cast(update.items[last]);
    first += widens;
    last -= widens;
    Op *test;
    Type *stored = op_result(update.items[0])->type;
    Value *running = op_result(update.items[first - 1]);
    if (first > last || is_float(stored) != is_float(running->type) ||
        running->type->width < stored->width ||
        !match_combiner(update.items[last], running, combiner, &test) ||
        last - first != (test != NULL))
        return false;
    return !widens || is_float(stored) || combiner->kind == KIND_ADD || combiner->kind == KIND_MUL;
}

/* The store that ends the update which starts at this access. Other updates may come in between,
 * as long as they are of other elements. */
static Op *find_closing_store(Ops accesses, int first)
{
    for (int i = first + 1; i < accesses.count; i++)
        if (!differ_at_once(accesses.items[first], accesses.items[i]))
            return accesses.items[i];
    return NULL;
}

static Usage classify_updates(const Dependences *found, Array *array)
{
    Ops accesses = array->accesses;
    bool combines = true;
    int updates = 0;
    for (int i = 0; i < accesses.count; i++) {
        if (is_store(accesses.items[i]))
            continue;
        Op *store = find_closing_store(accesses, i);
        Ops update = store ? trace_update(accesses.items[i], store) : (Ops){0};
        if (update.count == 0)
            return USAGE_IN_ORDER;
        Combiner combiner = {0};
        combines &= update_combines(update, &combiner) &&
                    (updates == 0 || same_combiner(combiner, array->combiner));
        updates++;
        array->combiner = combiner;
    }
    if (2 * updates != accesses.count)
        return USAGE_IN_ORDER;
    if (combines && (may_reorder(found->loop) || !is_float(array->base->type->element)))
        return USAGE_ACCUMULATE;
    bool is_single = accesses.count == 2 && !is_in_inner_loop(accesses.items[0], found->loop);
    return is_single ? USAGE_UPDATE : USAGE_IN_ORDER;
}

/* A scatter keeps the order of its lanes, and the order does not matter if all store one value. */
static bool stores_keep_order(const Op *loop, Ops stores)
{
    Value *value = op_named(stores.items[0], "value");
    bool all_alike = !is_defined_inside(value, loop);
    FOR_EACH (store, stores)
        all_alike &= op_named(store, "value") == value;
    return all_alike || (stores.count == 1 && !is_in_inner_loop(stores.items[0], loop));
}

/* Arrays. */

/* The worst meeting of a store with any access, itself included. */
static Meeting compare_all(const Dependences *found, Array *array, DistanceTests *tests)
{
    Meeting worst = MEET_NEVER;
    for (int k = 0; k < array->accesses.count && worst != MEET_ANYWHERE; k++) {
        for (int i = 0; i <= k; i++) {
            Op *first = array->accesses.items[i], *second = array->accesses.items[k];
            if (!is_store(first) && !is_store(second))
                continue;
            Comparison one = compare_accesses(found->loop, first, second);
            for (int t = 0; t < one.test_count; t++)
                PUSH(first->ctx->arena, *tests, one.tests[t]);
            if (one.meeting >= MEET_FORWARD && !array->conflict)
                array->conflict = is_store(first) ? first : second;
            worst = max_int(worst, one.meeting);
        }
    }
    return worst;
}

/* The first row that applies decides.
 *
 *     no two iterations meet, as the indices alone show             own
 *     stores alone, or updates, which work whatever the indices     store, update or accumulate
 *     the author's word that no two iterations meet                 own
 *     they do not meet, or only forwards, if tests on entry pass    own, or forward
 *     anything else                                                 in order
 *
 * Threads can share only accumulations, so for them the second row applies only to those. */
static Usage classify(Dependences *found, Array *array)
{
    if (!array->is_written)
        return USAGE_READ;
    DistanceTests tests = {0};
    Meeting meeting = compare_all(found, array, &tests);
    if (meeting <= MEET_IN_ONE_ITERATION && tests.count == 0)
        return USAGE_OWN;
    Usage usage = array->is_read                                    ? classify_updates(found, array)
                  : stores_keep_order(found->loop, array->accesses) ? USAGE_STORE
                                                                    : USAGE_IN_ORDER;
    if (usage == USAGE_ACCUMULATE || (!found->for_threads && usage != USAGE_IN_ORDER))
        return usage;
    if (op_attr(found->loop, INDEPENDENT_ATTR))
        return USAGE_OWN;
    if (meeting == MEET_ANYWHERE || (meeting == MEET_FORWARD && found->for_threads))
        return usage;
    PUSH_ALL(found->loop->ctx->arena, found->distances, tests);
    return meeting == MEET_FORWARD ? USAGE_FORWARD : USAGE_OWN;
}

/* Overlap. */

static bool is_fresh(const Value *base)
{
    return is_op(base->op, OP_MEMREF_ALLOC) || is_op(base->op, OP_MEMREF_ALLOCA);
}

static bool is_function_argument(const Value *base)
{
    return base->block && has_trait(base->block->region->op, TRAIT_ISOLATED) &&
           base->block == op_block(base->block->region->op, 0);
}

bool are_plainly_apart(const Value *x, const Value *y)
{
    return (is_fresh(x) && (is_fresh(y) || is_function_argument(y))) ||
           (is_fresh(y) && is_function_argument(x));
}

/* As in f(x, out=x). Taken as one array, each iteration must have its own elements, and read each
 * before it stores there, so that loads can move up and stores down. */
static bool may_coincide(const Dependences *found, const Array *x, const Array *y)
{
    if (x->usage > USAGE_OWN || y->usage > USAGE_OWN || (x->is_written && y->is_written) ||
        rank_of(x->base->type) != rank_of(y->base->type))
        return false;
    const Array *written = x->is_written ? x : y, *read = x->is_written ? y : x;
    Ops ops = nested_ops(found->loop), stores = {0}, loads = {0};
    FOR_EACH (op, ops) {
        bool stores_there = is_store(op) && access_base(op) == written->base;
        if (!stores_there && !(is_load(op) && access_base(op) == read->base))
            continue;
        Ops earlier = stores_there ? loads : stores;
        FOR_EACH (other, earlier) {
            Comparison pair = compare_accesses(found->loop, other, op);
            bool may_read_stored = !stores_there && !differ_at_once(other, op);
            if (pair.test_count ||
                pair.meeting > (may_read_stored ? MEET_NEVER : MEET_IN_ONE_ITERATION))
                return false;
        }
        PUSH(op->ctx->arena, *(stores_there ? &stores : &loads), op);
    }
    return true;
}

static void find_overlap_tests(Dependences *found)
{
    Arena *arena = found->loop->ctx->arena;
    for (int i = 0; i < found->arrays.count; i++) {
        Array *x = &found->arrays.items[i];
        if (x->is_written && x->base->type->layout)
            PUSH(arena, found->overlaps, (OverlapTest){.first = x->base});
        for (Array *y = found->arrays.items; y != x; y++) {
            if ((!x->is_written && !y->is_written) || are_plainly_apart(x->base, y->base))
                continue;
            bool may_be_identical = may_coincide(found, x, y);
            x->may_be_a_written_one |= may_be_identical;
            y->may_be_a_written_one |= may_be_identical;
            PUSH(arena, found->overlaps, (OverlapTest){y->base, x->base, may_be_identical});
        }
    }
}

static void collect_access(Dependences *found, Op *op)
{
    enum { MOST_ARRAYS = 64 };
    Value *base = access_base(op);
    Arena *arena = op->ctx->arena;
    if (is_defined_inside(base, found->loop)) {
        if (!found->for_threads || !is_fresh(base))
            obstruct(found, "%s uses an array that is made or chosen inside the loop", line_of(op));
        return;
    }
    if (!array_of(found, base))
        PUSH(arena, found->arrays, (Array){.base = base});
    Array *array = array_of(found, base);
    PUSH(arena, array->accesses, op);
    array->is_written |= is_store(op);
    array->is_read |= !is_store(op);
    if (array->accesses.count > MOST_ACCESSES)
        obstruct(found, "it has more than %d accesses to %s", MOST_ACCESSES, array_name(base));
    if (found->arrays.count > MOST_ARRAYS && !may_reorder(found->loop))
        obstruct(found, "it uses more than %d arrays", MOST_ARRAYS);
}

static void require_known_recurrences(Dependences *found)
{
    Op *loop = found->loop;
    for (int i = 0; i < found->recurrences.count; i++) {
        Recurrence recurrence = found->recurrences.items[i];
        Op *source = yielded(loop, 0).items[i]->op;
        source = source && is_inside(source, loop) ? source : loop;
        if (recurrence.kind == RECURRENCE_OTHER && recurrence.depends_on_order &&
            !found->for_threads)
            obstruct(found,
                     "each iteration reads the running total of %s, whose floats only fastmath may "
                     "reorder",
                     line_of(source));
        else if (recurrence.kind == RECURRENCE_OTHER ||
                 (found->for_threads && recurrence.kind > RECURRENCE_REDUCTION))
            obstruct(found,
                     "each iteration needs a value from %s of the one before, which is no plain "
                     "sum, product, minimum%s",
                     line_of(source), found->for_threads ? " or maximum" : ", maximum or counter");
        else if (recurrence.depends_on_order && !may_reorder(loop) &&
                 (!recurrence.keeps_order || found->for_threads))
            obstruct(found, "the floats of %s must be combined in order; lanes would allow another",
                     line_of(recurrence.step));
    }
}

/* An op that only touches memory, but not as one element of an array from outside the loop. */
static bool is_unseen_access(const Op *op, const Op *loop)
{
    if (is_load(op) || is_store(op))
        return is_defined_inside(access_base(op), loop) && !is_fresh(access_base(op));
    return access_base(op) || is_op(op, OP_MEMREF_COPY) || is_op(op, OP_VECIR_PREFETCH);
}

Dependences find_dependences(Op *loop, bool for_threads)
{
    Dependences found = {
        .loop = loop, .for_threads = for_threads, .recurrences = find_recurrences(loop)};
    for (int i = 0; for_threads && i < found.recurrences.count; i++) {
        Recurrence flag = {.kind = RECURRENCE_REDUCTION};
        if (is_flag_recurrence(loop, i, &flag.combiner))
            found.recurrences.items[i] = flag;
    }
    require_known_recurrences(&found);
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops) {
        if (for_threads && op_attr(loop, RACE_FREE_ATTR) && is_unseen_access(op, loop))
            found.has_unseen_accesses = true;
        else if (is_load(op) || is_store(op))
            collect_access(&found, op);
        else if (is_op(op, OP_VECIR_PRINT))
            obstruct(&found, "%s prints", line_of(op));
        else if (is_op(op, OP_VECIR_RESIZE) || is_op(op, OP_VECIR_PUT))
            obstruct(&found, "%s changes a list", line_of(op));
        else if (is_op(op, OP_VECIR_ITEMS) || is_op(op, OP_VECIR_GET))
            obstruct(&found, "%s uses a list that changes, or that holds arrays or lists",
                     line_of(op));
        else if (has_trait(op, TRAIT_READS | TRAIT_WRITES) && !is_op(op, OP_VECIR_SWEEP))
            obstruct(&found, "%s has the op '%s'", line_of(op), op->def->name);
    }
    for (int i = 0; i < found.arrays.count && !found.obstacle; i++)
        found.arrays.items[i].usage = classify(&found, &found.arrays.items[i]);
    if (!found.obstacle && !op_attr(loop, INDEPENDENT_ATTR))
        find_overlap_tests(&found);
    return found;
}

static Value *build_distance_test(Builder *b, const DistanceTest *test, int lanes)
{
    Value *distance = build_form(b, test->distance, NULL);
    if (test->is_lag)
        return build_cmpi_with(b, CMP_UGE, build_with_int(b, OP_ARITH_ADDI, distance, -1),
                               lanes * test->stride.constant - 1);
    Value *stride = build_unary(b, OP_MATH_ABSI, build_form(b, test->stride, NULL));
    return build_and(b, build_cmpi(b, CMP_SLT, distance, stride),
                     build_cmpi_with(b, CMP_ULT, stride, LONGEST_STRIDE));
}

Value *build_dependence_tests(Builder *b, const Dependences *found, int lanes)
{
    Value *passes = build_bool(b, true);
    FOR_EACH (test, found->overlaps)
        passes = build_and(b, passes, build_overlap_test(b, test));
    FOR_EACH (test, found->distances)
        passes = build_and(b, passes, build_distance_test(b, &test, lanes));
    return passes;
}
