/* Which ops must run for one lane after another. serial.c rewrites each group of them. */
#include "dialect/memref/memref.h"
#include "transform/vectorize/widen.h"

static void add_group(Shape *shape, Ops ops)
{
    Ops *group = arena_copy(shape->plan->arena, &ops, sizeof ops);
    FOR_EACH (op, ops)
        map_put(shape->plan->arena, &shape->serial, op, group);
}

/* The innermost block that holds all of `ops` and runs at most once in an iteration. */
static Block *common_block(const Plan *plan, Ops ops)
{
    for (Op *op = ops.items[0];; op = parent_op(op)) {
        bool holds_all = !is_in_inner_loop(plan, op);
        FOR_EACH (other, ops)
            holds_all = holds_all && ancestor_in(other, op->block);
        if (holds_all)
            return op->block;
    }
}

static int work_in(const Op *op)
{
    int work = is_math_op(op)
                   ? MATH_OP_WORK
                   : op->results.count && is_float(op_result(op)->type) && !is_access(op);
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                work += work_in(inner);
    return work;
}

/* The statements from the first access of such an array to the last run lane by lane. That pays if
 * they only store, or if enough other work is left for the vectors. */
static void group_dependent_statements(Shape *shape)
{
    enum { WORTHWHILE = 8 };
    Plan *plan = shape->plan;
    Ops accesses = {0};
    const Array *read = NULL;
    for (int i = 0; i < plan->arrays.count; i++) {
        const Array *array = &plan->arrays.items[i];
        if (array->usage != USAGE_IN_ORDER)
            continue;
        read = array->is_read && !read ? array : read;
        PUSH_ALL(plan->arena, accesses, array->accesses);
    }
    if (accesses.count == 0)
        return;
    Block *block = common_block(plan, accesses);
    Map dependent = {0};
    int pending = 0;
    FOR_EACH (access, accesses) {
        pending += !map_get(&dependent, ancestor_in(access, block));
        map_put(plan->arena, &dependent, ancestor_in(access, block), access);
    }
    Ops group = {0};
    int other_work = work_in(plan->loop);
    for (Op *op = block->first; pending; op = op->next) {
        pending -= map_get(&dependent, op) != NULL;
        if (group.count || map_get(&dependent, op)) {
            PUSH(plan->arena, group, op);
            other_work -= work_in(op);
        }
    }
    add_group(shape, group);
    if (read && other_work < WORTHWHILE)
        obstruct_by_conflict(plan, read);
}

static bool is_serial(const Shape *shape, Op *op)
{
    while (op && !map_get(&shape->serial, op))
        op = parent_op(op);
    return op != NULL;
}

/* An index that comes straight from an array is read and checked by its lane. That is quicker than
 * to check a vector of them and then take it apart. */
static Ops with_own_checks(Shape *shape, Ops update)
{
    Arena *arena = shape->plan->arena;
    Map members = {0};
    FOR_EACH (op, update)
        map_put(arena, &members, op, op);
    Values indices = access_indices(LAST(update));
    for (int d = indices.count - 1; d >= 0; d--) {
        Op *check = defined_by(indices.items[d], OP_VECIR_INDEX);
        bool joins = check && !map_get(&members, check) && !is_serial(shape, check) &&
                     can_reload(shape, op_named(check, "index")) &&
                     can_sink(check, LAST(update), &members);
        FOR_EACH_USE (use, indices.items[d])
            joins = joins && map_get(&members, use->user);
        if (joins)
            map_put(arena, &members, check, check);
    }
    Ops group = {0};
    FOR_EACH_OP (op, LAST(update)->block)
        if (map_get(&members, op))
            PUSH(arena, group, op);
    return group.count > update.count ? group : update;
}

static void group_updates(Shape *shape)
{
    Plan *plan = shape->plan;
    FOR_EACH (array, plan->arrays) {
        FOR_EACH (access, array.accesses) {
            Ops *update = array.usage > USAGE_OWN ? map_get(&plan->updates, access) : NULL;
            if (!update)
                continue;
            int inside = 0;
            FOR_EACH (op, *update)
                inside += is_serial(shape, op);
            if (inside == 0)
                add_group(shape, with_own_checks(shape, *update));
            else if (inside != update->count)
                obstruct(plan, "%s updates %s between statements that depend on each other",
                         line_of(access), array_name(array.base));
        }
    }
    FOR_EACH (carry, plan->carries)
        if (carry.increment && is_serial(shape, parent_op(carry.increment)))
            obstruct(plan, "%s counts among statements that depend on each other",
                     line_of(carry.increment));
}

void find_serial_groups(Shape *shape)
{
    group_dependent_statements(shape);
    group_updates(shape);
}
