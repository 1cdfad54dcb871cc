/* The ops that give a tensor of a new shape. */
#include "dialect/memref/memref.h"
#include "dialect/tensor/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"

void verify_tensor_expansion(Op *op)
{
    verify_same_elements(op, op_operand(op, 0)->type, op_result(op)->type);
    verify_expanded_sizes(op);
}

void verify_tensor_collapse(Op *op)
{
    verify_same_elements(op, op_operand(op, 0)->type, op_result(op)->type);
    verify_reshaped_sizes(op, op_result(op)->type, op_operand(op, 0)->type);
}

void verify_reshape(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    if (!is_tensor(from) || !is_tensor(to))
        op_error(op, "needs two tensors, not %s and %s", type_text(from), type_text(to));
    verify_new_shape(op);
    if (has_static_shape(from) && has_static_shape(to) && element_count(from) != element_count(to))
        op_error(op, "cannot change the number of elements, from %s to %s", type_text(from),
                 type_text(to));
}

static void verify_result_shape(Op *op, Ints shape)
{
    Type *type = op_result(op)->type;
    if (shape.count != rank_of(type))
        op_error(op, "gives rank %d, so it cannot give %s", shape.count, type_text(type));
    for (int d = 0; d < shape.count; d++)
        if (!may_equal(shape.items[d], type->shape.items[d]))
            op_error(op, "gives size %lld in dimension %d, so it cannot give %s",
                     (long long)shape.items[d], d, type_text(type));
}

void verify_concat(Op *op)
{
    Type *type = op_result(op)->type;
    int64_t along = op_int(op, "dim");
    if (op->operands.count == 0)
        op_error(op, "needs at least one input");
    if (along < 0 || along >= rank_of(type))
        op_error(op, "cannot join along dimension %lld of %d", (long long)along, rank_of(type));
    Ints shape = ints_filled(op->ctx->arena, rank_of(type), DYNAMIC);
    shape.items[along] = 0;
    FOR_EACH (input, op->operands) {
        verify_same_elements(op, input->type, type);
        if (rank_of(input->type) != shape.count)
            op_error(op, "needs inputs of rank %d, not %s", shape.count, type_text(input->type));
        for (int d = 0; d < shape.count; d++) {
            int64_t size = input->type->shape.items[d];
            if (d != along && !may_equal(shape.items[d], size))
                op_error(op, "needs inputs that have one size in dimension %d", d);
            shape.items[d] =
                d == along ? static_sum(shape.items[d], size) : max_int(shape.items[d], size);
        }
    }
    verify_result_shape(op, shape);
}

static void verify_element_body(Op *op)
{
    Type *type = op_result(op)->type;
    Types position = {0};
    while (position.count < rank_of(type))
        PUSH(op->ctx->arena, position, index_type(op->ctx));
    Op *yield = verify_block(op, 0, position, OP_TENSOR_YIELD);
    verify_types(yield, "operands", yield->operands, TYPES(type->element));
}

void verify_generate(Op *op)
{
    verify_dynamic_sizes(op);
    verify_element_body(op);
}

void verify_pad(Op *op)
{
    Type *source = op_operand(op, 0)->type;
    verify_same_elements(op, source, op_result(op)->type);
    verify_mixed(op, "low", rank_of(source));
    verify_mixed(op, "high", rank_of(source));
    Ints low = op_ints(op, "static_low"), high = op_ints(op, "static_high"), shape = {0};
    for (int d = 0; d < rank_of(source); d++)
        PUSH(op->ctx->arena, shape,
             static_sum(source->shape.items[d], static_sum(low.items[d], high.items[d])));
    verify_result_shape(op, shape);
    verify_element_body(op);
}

void verify_tensor_yield(Op *op)
{
    if (!is_op(parent_op(op), OP_TENSOR_PAD))
        verify_parent(op, OP_TENSOR_GENERATE);
}
