/* Which values vary between lanes, and which ops must run one lane after another. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/loops/flow.h"
#include "transform/vectorize/widen.h"

bool is_varying(const Shape *shape, const Value *value)
{
    return map_get(&shape->varying, value);
}

bool is_divergent(const Shape *shape, const Op *loop)
{
    if (is_op(loop, OP_SCF_WHILE))
        return is_varying(shape, yielded(loop, 0).items[0]);
    return is_varying(shape, for_lower(loop)) || is_varying(shape, for_upper(loop)) ||
           is_varying(shape, for_step(loop));
}

bool is_consecutive(Plan *plan, Value *index)
{
    Linear *form = linear_form(plan, index);
    return form && form->bits == 64 && is_constant_int(form->stride, 1);
}

static bool has_uniform_row(Shape *shape, const Op *access)
{
    Values indices = access_indices(access);
    for (int d = 0; d < indices.count - 1; d++)
        if (is_varying(shape, indices.items[d]))
            return false;
    return indices.count && has_unit_inner_stride(access_base(access)->type);
}

bool is_contiguous(Shape *shape, const Op *access)
{
    Values indices = access_indices(access);
    return has_uniform_row(shape, access) && is_consecutive(shape->plan, LAST(indices));
}

/* Whether `op` can move down to `later`, past the ops between them that are not `members`. */
static bool can_sink(const Op *op, const Op *later, const Map *members)
{
    do
        op = op->next;
    while (op && op != later && (map_get(members, op) || !(effects_of(op) & ~TRAIT_READS)));
    return op == later;
}

static bool is_shifted_counter(Shape *shape, Value *index)
{
    Op *op = index->op;
    if (is_consecutive(shape->plan, index))
        return true;
    if (index->type->width != 64 || (!is_op(op, OP_ARITH_ADDI) && !is_op(op, OP_ARITH_SUBI)))
        return false;
    int moving = is_op(op, OP_ARITH_ADDI) && is_varying(shape, op_operand(op, 1));
    return !is_varying(shape, op_operand(op, 1 - moving)) && !map_get(&shape->serial, op) &&
           is_shifted_counter(shape, op_operand(op, moving));
}

bool is_sliding(Shape *shape, const Op *load)
{
    if (!is_op(load, OP_MEMREF_LOAD) || !has_uniform_row(shape, load) ||
        map_get(&shape->serial, load))
        return false;
    Values indices = access_indices(load);
    Op *check = defined_by(LAST(indices), OP_VECIR_INDEX);
    return check && has_one_use(LAST(indices)) && !map_get(&shape->serial, check) &&
           !is_varying(shape, op_named(check, "size")) && can_sink(check, load, &(Map){0}) &&
           is_shifted_counter(shape, op_named(check, "index"));
}

int compress_counter(Shape *shape, const Op *store, bool *after)
{
    Plan *plan = shape->plan;
    if (!is_op(store, OP_MEMREF_STORE) || !has_uniform_row(shape, store) ||
        map_get(&shape->serial, store))
        return -1;
    Values indices = access_indices(store);
    Op *check = defined_by(LAST(indices), OP_VECIR_INDEX);
    for (int i = 0; check && i < plan->carries.count; i++) {
        Op *increment = plan->carries.items[i].increment;
        if (!increment || store->block != increment->block || check->block != increment->block ||
            op_result(increment)->type->width != 64 ||
            !is_constant_int(op_operand(increment, 1), 1) ||
            is_varying(shape, op_named(check, "size")))
            continue;
        *after = op_named(check, "index") == op_result(increment);
        if (*after || op_named(check, "index") == op_operand(increment, 0))
            return i;
    }
    return -1;
}

/* Serial groups. */

bool can_reload(Shape *shape, Value *value)
{
    Op *load = defined_by(value, OP_MEMREF_LOAD);
    if (!load || !is_inside(load, shape->plan->loop) || map_get(&shape->serial, load) ||
        !is_contiguous(shape, load))
        return false;
    const Array *array = array_of(shape->plan, access_base(load));
    return array->usage == USAGE_READ && !array->may_be_a_written_one &&
           !op_attr(shape->plan->loop, INDEPENDENT_ATTR);
}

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
            holds_all = holds_all && statement_of(op->block, other);
        if (holds_all)
            return op->block;
    }
}

static int work_in(const Op *op)
{
    enum { LIBRARY_CALL = 8 };
    int work = starts_with(op->def->name, "math.")
                   ? LIBRARY_CALL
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
        pending += !map_get(&dependent, statement_of(block, access));
        map_put(plan->arena, &dependent, statement_of(block, access), access);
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

/* Varying values. */

static void all_loop_values(Arena *arena, Values *values, Op *loop)
{
    PUSH_ALL(arena, *values, loop->results);
    PUSH_ALL(arena, *values, is_op(loop, OP_SCF_FOR) ? for_carried(loop) : op_block(loop, 0)->args);
    if (is_op(loop, OP_SCF_WHILE))
        PUSH_ALL(arena, *values, op_block(loop, 1)->args);
}

static void spread(Shape *shape, Values *pending, const Use *use)
{
    Arena *arena = shape->plan->arena;
    Op *user = use->user, *op = has_trait(user, TRAIT_TERMINATOR) ? parent_op(user) : user;
    if (op == shape->plan->loop)
        return;
    Values passed = passed_on(use);
    if (passed.count)
        PUSH_ALL(arena, *pending, passed);
    else if (is_loop(op))
        all_loop_values(arena, pending, op);
    else
        PUSH_ALL(arena, *pending, op->results);
    if (is_op(user, OP_SCF_FOR) && (use_position(use) == 0 || use_position(use) == 2))
        PUSH(arena, *pending, for_counter(op));
}

static void find_varying(Shape *shape, Ops ops)
{
    Plan *plan = shape->plan;
    Values pending = {0};
    PUSH_ALL(plan->arena, pending, op_block(plan->loop, 0)->args);
    FOR_EACH (op, ops)
        if (map_get(&shape->serial, op))
            PUSH_ALL(plan->arena, pending, op->results);
    FOR_EACH (value, pending) {
        if (is_varying(shape, value))
            continue;
        map_put(plan->arena, &shape->varying, value, value);
        if (!is_number(value->type))
            obstruct(plan, "%s gives each iteration an array or a vector of its own",
                     line_of(value->op ? value->op : plan->loop));
        FOR_EACH_USE (use, value)
            spread(shape, &pending, use);
    }
}

static void require_widenable(Shape *shape, Op *op)
{
    bool varies = false;
    FOR_EACH (operand, op->operands)
        varies |= is_varying(shape, operand);
    bool is_known = has_trait(op, TRAIT_ELEMENTWISE | TRAIT_TERMINATOR) || is_access(op) ||
                    is_loop(op) || is_op(op, OP_SCF_IF) || is_op(op, OP_VECIR_CHECK) ||
                    (is_op(op, OP_VECIR_INDEX) && !op_named(op, "mask"));
    if (has_trait(op, TRAIT_ALLOCATES))
        obstruct(shape->plan, "%s makes an array", line_of(op));
    else if ((!is_known && (varies || op->regions.count)) || starts_with(op->def->name, "llvm."))
        obstruct(shape->plan, "%s has the op '%s'", line_of(op), op->def->name);
    FOR_EACH (operand, op->operands)
        if (varies && is_vector(operand->type))
            obstruct(shape->plan, "%s already works on vectors", line_of(op));
}

/* Entry tests. */

static void add_entry_tests(Shape *shape, Ops ops)
{
    Plan *plan = shape->plan;
    FOR_EACH (op, ops) {
        bool after, scattered = false;
        int counter = compress_counter(shape, op, &after);
        if (counter >= 0) {
            /* The counter stays clear of negative indices, and of overflow. */
            Value *start = build_with_int(&plan->entry, OP_ARITH_ADDI,
                                          for_inits(plan->loop).items[counter], after);
            require_on_entry(plan, build_cmpi_with(&plan->entry, CMP_ULT, start, INT64_MAX / 2));
        }
        Values indices =
            is_access(op) && !is_contiguous(shape, op) ? access_indices(op) : NO_VALUES;
        FOR_EACH (index, indices)
            scattered |= is_varying(shape, index);
        if (scattered && shape->narrows && !map_get(&shape->small, access_base(op))) {
            map_put(plan->arena, &shape->small, access_base(op), op);
            require_buffer_test(plan, OP_VECIR_SMALL, VALUES(access_base(op)));
        }
    }
}

Shape *find_shape(Plan *plan, const Target *target)
{
    Shape *shape = NEW(plan->arena, Shape);
    *shape = (Shape){.plan = plan, .target = target, .narrows = !op_attr(plan->loop, LARGE_ATTR)};
    Ops ops = nested_ops(plan->loop);
    group_dependent_statements(shape);
    group_updates(shape);
    find_varying(shape, ops);
    FOR_EACH (op, ops)
        require_widenable(shape, op);
    if (!plan->obstacle) {
        add_entry_tests(shape, ops);
        find_narrow_values(shape, ops);
        shape->width = choose_width(shape);
    }
    return shape;
}
