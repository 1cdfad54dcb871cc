#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/tensor.h"
#include "ir/affine.h"
#include "transform/bufferize/bufferize.h"

static bool is_operand(const Use *use, const char *name)
{
    return op_named_group(use->user, name).items == &use->user->operands.items[use_position(use)];
}

Value *updated_result(const Use *use)
{
    Op *op = use->user;
    if (!is_tensor(used_value(use)->type))
        return NULL;
    if (is_linalg(op)) {
        int output = use_position(use) - linalg_inputs(op).count;
        return output >= 0 ? op->results.items[output] : NULL;
    }
    switch (op_code(op)) {
    case OP_TENSOR_INSERT_SLICE:
        return is_operand(use, "dest") ? op_result(op) : NULL;
    case OP_TENSOR_INSERT:
    case OP_VECTOR_SCATTER:
    case OP_VECTOR_TRANSFER_WRITE:
        return op_result(op);
    default:
        return NULL;
    }
}

bool is_reshape(const Op *op)
{
    return is_op(op, OP_TENSOR_EXPAND_SHAPE) || is_op(op, OP_TENSOR_COLLAPSE_SHAPE);
}

Value *viewing_result(const Use *use)
{
    bool views = is_op(use->user, OP_TENSOR_CAST) || is_op(use->user, OP_TENSOR_EXTRACT_SLICE) ||
                 is_reshape(use->user);
    return views && use_position(use) == 0 ? op_result(use->user) : NULL;
}

Targets buffer_successors(const Use *use)
{
    Value *result = updated_result(use) ? updated_result(use) : viewing_result(use);
    return result ? (Targets){{result}, 1} : passed_to(use);
}

static bool transfer_covers_base(const Op *op)
{
    Type *base = access_base(op)->type, *vector = op_operand(op, 0)->type;
    Attr *identity =
        projection_map(op->ctx, rank_of(base), ints_iota(op->ctx->arena, rank_of(base), 0));
    bool covers = !op_named(op, "mask") && !is_op(parent_op(op), OP_VECTOR_MASK) &&
                  has_static_shape(base) && is_number(base->element) &&
                  op_attr(op, "permutation_map") == identity;
    for (int d = 0; covers && d < rank_of(base); d++)
        covers = is_constant_int(access_indices(op).items[d], 0) &&
                 vector->shape.items[d] >= base->shape.items[d];
    return covers;
}

bool touches_tensors(const Op *op)
{
    FOR_EACH (operand, op->operands)
        if (is_tensor(operand->type))
            return true;
    FOR_EACH (result, op->results)
        if (is_tensor(result->type))
            return true;
    return false;
}

bool needs_only_shape(const Use *use)
{
    return is_op(use->user, OP_TENSOR_DIM) || is_op(use->user, OP_TENSOR_RANK);
}

bool reads_elements(const Use *use)
{
    Op *op = use->user;
    int position = use_position(use);
    if (is_op(op, OP_VECTOR_TRANSFER_WRITE))
        return !transfer_covers_base(op);
    if (is_linalg(op) && updated_result(use))
        return op_block(op, 0)->args.items[position]->uses ||
               !visits_each_element_once(op, position);
    return !needs_only_shape(use);
}

bool may_leave_row(const Op *op)
{
    return op_named_group(op, "index_vectors").count == 1 && access_indices(op).count > 1;
}
