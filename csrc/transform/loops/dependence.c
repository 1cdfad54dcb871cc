/* How the iterations of a loop share the elements of each array. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/loops/plan.h"

/* Pairs of accesses are compared, so their number is bounded. */
enum { MOST_ACCESSES = 512 };

Array *array_of(const Plan *plan, const Value *base)
{
    for (int i = 0; i < plan->arrays.count; i++)
        if (plan->arrays.items[i].base == base)
            return &plan->arrays.items[i];
    return NULL;
}

static bool is_store(const Op *op)
{
    return is_op(op, OP_MEMREF_STORE);
}

/* Own elements. Each function may add to `tests` what must hold on entry for its answer to. */

static bool span_fits_stride(Plan *plan, Value *span, Value *stride, Values *tests)
{
    Builder *b = &plan->entry;
    int64_t distance, steps;
    if (get_constant_int(stride, &distance) && get_constant_int(span, &steps))
        return steps <= distance || (distance < 0 && -steps >= distance);
    if (is_constant_int(stride, 0) || is_constant_int(stride, 1))
        return false;
    PUSH(plan->arena, *tests, build_cmpi(b, CMP_SLE, span, build_unary(b, OP_MATH_ABSI, stride)));
    return true;
}

/* Whether an inner loop's sweep of x, and one of y, stay within one stride of each other. */
static bool sweeps_fit_stride(Plan *plan, const Linear *x, const Linear *y, Values *tests)
{
    if (!x->inner || !y->inner || x->offset != y->offset || x->inner_sign != y->inner_sign)
        return false;
    Op *first = x->inner->block->region->op, *second = y->inner->block->region->op;
    if (!same_value(for_lower(first), for_lower(second)) ||
        !same_value(for_upper(first), for_upper(second)))
        return false;
    Value *span = build_sub(&plan->entry, for_upper(first), for_lower(first));
    return span_fits_stride(plan, span, x->stride, tests);
}

static Value *without_casts(Value *value)
{
    Op *cast = defined_by(value, OP_ARITH_INDEX_CAST);
    return cast && op_operand(cast, 0)->type->width == 64 && value->type->width == 64
               ? without_casts(op_operand(cast, 0))
               : value;
}

/* The inner loop whose counter this index is, or NULL. */
static Op *loop_counted_by(const Plan *plan, Value *index)
{
    Op *check = defined_by(index, OP_VECIR_INDEX);
    Value *counter = without_casts(check ? op_named(check, "index") : index);
    Op *loop = counter->block ? counter->block->region->op : NULL;
    return is_plannable(loop) && counter == for_counter(loop) &&
                   is_defined_inside(counter, plan->loop) && loop != plan->loop
               ? loop
               : NULL;
}

/* Whether `end` is at most one stride past `start`; it may be the minimum of two values. */
static bool ends_within_stride(Plan *plan, const Linear *start, Value *end, Values *tests)
{
    Op *least = defined_by(without_casts(end), OP_ARITH_MINSI);
    if (least)
        return ends_within_stride(plan, start, op_operand(least, 0), tests) ||
               ends_within_stride(plan, start, op_operand(least, 1), tests);
    const Linear *form = linear_form(plan, end);
    if (!form || form->inner || !same_value(form->stride, start->stride))
        return false;
    Builder *b = &plan->entry;
    Value *zero = build_index(b, 0);
    Value *span =
        build_sub(b, build_linear(b, form, zero, NULL), build_linear(b, start, zero, NULL));
    return span_fits_stride(plan, span, start->stride, tests);
}

/* for j in range(i * size, min(i * size + size, n)) */
static bool count_one_block(Plan *plan, Value *first, Value *second, Values *tests)
{
    Op *x = loop_counted_by(plan, first), *y = loop_counted_by(plan, second);
    if (!x || !y || for_lower(x) != for_lower(y) || for_upper(x) != for_upper(y))
        return false;
    const Linear *start = linear_form(plan, for_lower(x));
    if (!start || start->inner || !ends_within_stride(plan, start, for_upper(x), tests))
        return false;
    require_below(plan, start, build_index(&plan->entry, INT64_MAX / 2));
    return true;
}

/* Whether index x in one iteration always differs from index y in another. */
static bool differ_across_iterations(Plan *plan, Value *first, Value *second, Values *tests)
{
    const Linear *x = linear_form(plan, first), *y = linear_form(plan, second);
    int64_t stride, gap;
    if (!x || !y)
        return count_one_block(plan, first, second, tests);
    if (!same_value(x->base, y->base) || !same_value(x->stride, y->stride) ||
        __builtin_sub_overflow(x->offset, y->offset, &gap))
        return false;
    if (x->inner || y->inner)
        return sweeps_fit_stride(plan, x, y, tests);
    if (get_constant_int(x->stride, &stride))
        return stride == 0 ? gap != 0 : gap == 0 || (stride != -1 && gap % stride != 0);

    Builder *b = &plan->entry;
    Value *distance = build_index(b, gap < 0 ? -(gap + 1) : gap - 1);
    PUSH(plan->arena, *tests,
         build_cmpi(b, CMP_SGT,
                    build_with_int(b, OP_ARITH_ADDI, build_unary(b, OP_MATH_ABSI, x->stride), -1),
                    distance));
    return true;
}

/* Prefers a dimension that needs no test. */
static bool never_meet(Plan *plan, Op *first, Op *second, Values *tests)
{
    Values xs = access_indices(first), ys = access_indices(second), needed = {0};
    bool found = false;
    for (int d = 0; d < xs.count; d++) {
        Values these = {0};
        if (!differ_across_iterations(plan, xs.items[d], ys.items[d], &these))
            continue;
        if (these.count == 0)
            return true;
        needed = found ? needed : these;
        found = true;
    }
    PUSH_ALL(plan->arena, *tests, needed);
    return found;
}

/* A store of `stores` that may meet one of `others` in another iteration, or NULL. */
static Op *find_conflict(Plan *plan, Ops stores, Ops others, Values *tests)
{
    FOR_EACH (store, stores)
        FOR_EACH (other, others)
            if (is_store(store) && !never_meet(plan, store, other, tests))
                return store;
    return NULL;
}

/* Read-modify-write. */

static bool is_cast(const Op *op)
{
    return has_trait(op, TRAIT_ELEMENTWISE) && op->operands.count == 1 &&
           op_operand(op, 0)->type != op_result(op)->type;
}

static bool same_indices(Op *x, Op *y)
{
    Values xs = access_indices(x), ys = access_indices(y);
    bool same = true;
    for (int d = 0; d < xs.count; d++)
        same &= same_value(xs.items[d], ys.items[d]);
    return same;
}

/* The ops from `load` to `store`, if what is loaded goes there and nowhere else. */
static Ops trace_update(Plan *plan, Op *load, Op *store)
{
    Ops ops = {0};
    Map reached = {0};
    if (is_store(load) || !is_store(store) || load->block != store->block ||
        !same_indices(load, store))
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
        PUSH(plan->arena, ops, op);
        open_uses -= used;
        FOR_EACH (result, op->results) {
            map_put(plan->arena, &reached, result, result);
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

static Usage classify_updates(Plan *plan, Array *array)
{
    Ops accesses = array->accesses;
    bool combines = true;
    LIST(Ops) updates = {0};
    for (int i = 0; i < accesses.count; i += 2) {
        Ops update = i + 1 < accesses.count
                         ? trace_update(plan, accesses.items[i], accesses.items[i + 1])
                         : (Ops){0};
        if (update.count == 0)
            return USAGE_IN_ORDER;
        Combiner combiner = {0};
        combines &= update_combines(update, &combiner) &&
                    (i == 0 || same_combiner(combiner, array->combiner));
        array->combiner = combiner;
        PUSH(plan->arena, updates, update);
    }
    if (!combines && (updates.count > 1 || is_in_inner_loop(plan, accesses.items[0])))
        return USAGE_IN_ORDER;
    FOR_EACH (update, updates)
        map_put(plan->arena, &plan->updates, LAST(update),
                arena_copy(plan->arena, &update, sizeof update));
    return combines ? USAGE_ACCUMULATE : USAGE_UPDATE;
}

/* A scatter keeps the order of its lanes, and the order does not matter if all store one value. */
static bool stores_keep_order(Plan *plan, Ops stores)
{
    Value *value = op_named(stores.items[0], "value");
    bool all_alike = !is_defined_inside(value, plan->loop);
    FOR_EACH (store, stores)
        all_alike &= op_named(store, "value") == value;
    return all_alike || (stores.count == 1 && !is_in_inner_loop(plan, stores.items[0]));
}

static Usage classify(Plan *plan, Array *array)
{
    if (!array->is_written)
        return USAGE_READ;
    Values tests = {0};
    array->conflict = find_conflict(plan, array->accesses, array->accesses, &tests);
    bool is_own = !array->conflict;
    if (is_own && tests.count == 0)
        return USAGE_OWN;

    /* What holds without a test is worth more than what is a little faster if the test passes. */
    Usage usage = array->is_read                             ? classify_updates(plan, array)
                  : stores_keep_order(plan, array->accesses) ? USAGE_STORE
                                                             : USAGE_IN_ORDER;
    bool is_settled = usage == USAGE_ACCUMULATE || (!plan->for_threads && usage != USAGE_IN_ORDER);
    if (is_settled || !(is_own || op_attr(plan->loop, INDEPENDENT_ATTR)))
        return usage;
    FOR_EACH (test, tests)
        if (is_own && !op_attr(plan->loop, INDEPENDENT_ATTR))
            require_on_entry(plan, test);
    return USAGE_OWN;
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

/* Two arrays may be the same one if, taken as one, each iteration would have its own elements. */
static bool may_coincide(Plan *plan, const Array *x, const Array *y)
{
    Values tests = {0};
    return x->usage <= USAGE_OWN && y->usage <= USAGE_OWN &&
           rank_of(x->base->type) == rank_of(y->base->type) &&
           !find_conflict(plan, x->accesses, y->accesses, &tests) &&
           !find_conflict(plan, y->accesses, x->accesses, &tests) && tests.count == 0;
}

static void require_apart(Plan *plan, Array *x, Array *y)
{
    if ((is_fresh(x->base) && (is_fresh(y->base) || is_function_argument(y->base))) ||
        (is_fresh(y->base) && is_function_argument(x->base)))
        return;
    Builder *b = &plan->entry;
    Values both = VALUES(x->base, y->base);
    Value *apart = build_value(b, (OpSpec){.code = OP_VECIR_DISJOINT, .operands = both});
    if (may_coincide(plan, x, y)) {
        apart = build_or(b, apart,
                         build_value(b, (OpSpec){.code = OP_VECIR_IDENTICAL, .operands = both}));
        x->may_be_a_written_one = y->may_be_a_written_one = true;
    }
    require_on_entry(plan, apart);
}

static void require_no_overlap(Plan *plan)
{
    for (int i = 0; i < plan->arrays.count; i++) {
        Array *array = &plan->arrays.items[i];
        if (array->is_written && array->base->type->layout)
            require_buffer_test(plan, OP_VECIR_INJECTIVE, VALUES(array->base));
        for (int k = 0; k < i; k++)
            if (array->is_written || plan->arrays.items[k].is_written)
                require_apart(plan, &plan->arrays.items[k], array);
    }
}

static void collect_access(Plan *plan, Op *op)
{
    Value *base = access_base(op);
    if (is_defined_inside(base, plan->loop)) {
        if (!plan->for_threads || !is_fresh(base))
            obstruct(plan, "%s uses an array that is made or chosen inside the loop", line_of(op));
        return;
    }
    if (!array_of(plan, base))
        PUSH(plan->arena, plan->arrays, (Array){.base = base});
    Array *array = array_of(plan, base);
    PUSH(plan->arena, array->accesses, op);
    array->is_written |= is_store(op);
    array->is_read |= !is_store(op);
    if (array->accesses.count > MOST_ACCESSES)
        obstruct(plan, "it has more than %d accesses to %s", MOST_ACCESSES, array_name(base));
}

void classify_arrays(Plan *plan)
{
    Ops ops = nested_ops(plan->loop);
    FOR_EACH (op, ops) {
        if (is_op(op, OP_MEMREF_LOAD) || is_store(op))
            collect_access(plan, op);
        else if (has_trait(op, TRAIT_READS | TRAIT_WRITES) && !is_op(op, OP_VECIR_SWEEP))
            obstruct(plan, "%s %s", line_of(op),
                     is_op(op, OP_VECIR_PRINT)
                         ? "prints"
                         : format(plan->arena, "has the op '%s'", op->def->name));
    }
    if (plan->obstacle)
        return;
    for (int i = 0; i < plan->arrays.count; i++)
        plan->arrays.items[i].usage = classify(plan, &plan->arrays.items[i]);
    if (!op_attr(plan->loop, INDEPENDENT_ATTR))
        require_no_overlap(plan);
}

void obstruct_by_conflict(Plan *plan, const Array *array)
{
    obstruct(plan, "%s writes to %s, where another iteration may %swrite the same element",
             line_of(array->conflict ? array->conflict : LAST(array->accesses)),
             array_name(array->base), array->is_read ? "read or " : "");
}
