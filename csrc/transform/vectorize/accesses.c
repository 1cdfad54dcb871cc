/* The patterns of access that are cheaper than a gather or a scatter. */
#include "dialect/memref/memref.h"
#include "transform/vectorize/widen.h"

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

bool can_sink(const Op *op, const Op *later, const Map *members)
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

bool is_compress(Shape *shape, const Op *store)
{
    bool after;
    return compress_counter(shape, store, &after) >= 0;
}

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
