/* Which values vary between lanes, and what a loop needs in order to be widened. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/loops/flow.h"
#include "transform/vectorize/widen.h"

bool is_varying(const Shape *shape, const Value *value)
{
    return map_get(&shape->varying, value);
}

bool has_varying_operand(const Shape *shape, const Op *op)
{
    FOR_EACH (operand, op->operands)
        if (is_varying(shape, operand))
            return true;
    return false;
}

bool is_divergent(const Shape *shape, const Op *loop)
{
    if (is_op(loop, OP_SCF_WHILE))
        return is_varying(shape, yielded(loop, 0).items[0]);
    return is_varying(shape, for_lower(loop)) || is_varying(shape, for_upper(loop)) ||
           is_varying(shape, for_step(loop));
}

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
    bool varies = has_varying_operand(shape, op);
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
        if (scattered && shape->has_small_arrays && !map_get(&shape->small, access_base(op))) {
            map_put(plan->arena, &shape->small, access_base(op), op);
            require_buffer_test(plan, OP_VECIR_SMALL, VALUES(access_base(op)));
        }
    }
}

Shape *find_shape(Plan *plan, const Target *target)
{
    Shape *shape = NEW(plan->arena, Shape);
    *shape = (Shape){
        .plan = plan, .target = target, .has_small_arrays = !op_attr(plan->loop, LARGE_ATTR)};
    Ops ops = nested_ops(plan->loop);
    find_serial_groups(shape);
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
