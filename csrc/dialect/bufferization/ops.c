#include "dialect/memref/memref.h"
#include "ir/spelling.h"
#include "ir/verify.h"

static void verify_alloc_tensor(Op *op)
{
    if (!op_named(op, "copy"))
        verify_dynamic_sizes(op);
    else if (op_named(op, "sizes"))
        op_error(op, "takes no sizes when it makes a copy");
}

/* A tensor or a plain memref, with the operand's shape and element type. */
static Types converted_operand(Op *op, TypeKind kind)
{
    Type *from = op_operand(op, 0)->type;
    if (!is_tensor(from) && !is_memref(from))
        op_error(op, "cannot convert %s", type_text(from));
    Type key = {
        .kind = kind, .element = from->element, .shape = from->shape, .unranked = from->unranked};
    return only_type(unique_type(op->ctx, key));
}

static Types infer_buffer(Op *op)
{
    return converted_operand(op, TYPE_MEMREF);
}

static Types infer_tensor(Op *op)
{
    return converted_operand(op, TYPE_TENSOR);
}

static void verify_counterparts(Op *op, Type *tensor, Type *buffer)
{
    if (!is_tensor(tensor) || tensor->element != buffer->element ||
        tensor->unranked != buffer->unranked || !ints_equal(tensor->shape, buffer->shape))
        op_error(op, "needs a tensor with the shape and element type of %s, not %s",
                 type_text(buffer), type_text(tensor));
}

static void verify_to_buffer(Op *op)
{
    verify_counterparts(op, op_operand(op, 0)->type, op_result(op)->type);
}

static void verify_to_tensor(Op *op)
{
    verify_counterparts(op, op_result(op)->type, op_operand(op, 0)->type);
}

static Types infer_materialized(Op *op)
{
    Type *dest = op_named(op, "dest")->type;
    return is_tensor(dest) ? only_type(dest) : NO_TYPES;
}

static void verify_materialize(Op *op)
{
    Type *source = op_named(op, "source")->type, *dest = op_named(op, "dest")->type;
    verify_types(op, "results", op->results, infer_materialized(op));
    if (source->element != dest->element || !all_may_equal(source->shape, dest->shape))
        op_error(op, "needs one shape and element type, not %s and %s", type_text(source),
                 type_text(dest));
    if (is_memref(dest) ? !op_attr(op, "writable")
                        : op_attr(op, "writable") || op_attr(op, "restrict"))
        op_error(op, "needs 'writable' for a memref, and neither that nor 'restrict' for a tensor");
}

static void verify_dealloc_tensor(Op *op)
{
    if (!is_tensor(op_operand(op, 0)->type))
        op_error(op, "needs a tensor, not %s", type_text(op_operand(op, 0)->type));
}

#define OP DEFINE_OP
#include "dialect/bufferization/ops.def"
