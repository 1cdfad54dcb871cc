#include "transform/tensors.h"
#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/tensor.h"
#include "dialect/vecir/vecir.h"
#include "ir/affine.h"
#include "transform/checks/checks.h"

void check_size(Builder *b, Value *shaped, int axis, Value *size, const char *what)
{
    Value *actual = build_dim(b, shaped, axis);
    build_check(b, build_cmpi(b, CMP_EQ, actual, size), "ValueError",
                format(b->arena, "%s has size {} along axis %d, but needs size {}", what, axis),
                VALUES(actual, size));
}

static void check_cast(Builder *b, Op *op)
{
    Value *source = op_operand(op, 0);
    Type *type = op_result(op)->type;
    if (source->type->unranked && !type->unranked)
        fail(ERROR_COMPILE, op->loc, "cannot compile a cast from an unranked tensor");
    for (int d = 0; d < rank_of(type); d++)
        if (type->shape.items[d] != DYNAMIC)
            check_size(b, source, d, build_index(b, type->shape.items[d]), "the tensor to cast");
}

static void check_inserted_sizes(Builder *b, Op *op)
{
    Values sizes = build_mixed(b, op, "sizes");
    const bool *left_out = dimensions_left_out(op);
    for (int d = 0, axis = 0; d < sizes.count; d++)
        if (!left_out[d])
            check_size(b, slice_part(op), axis++, sizes.items[d], "the tensor to insert");
}

static void check_loop_sizes(Builder *b, Op *op)
{
    Values sizes = build_loop_sizes(b, op);
    for (int i = 0; i < op->operands.count; i++) {
        Attrs exprs = indexing_map(op, i)->elements;
        for (int axis = 0; axis < exprs.count; axis++) {
            if (affine_kind(exprs.items[axis]) == AFFINE_DIM)
                check_size(b, op_operand(op, i), axis, sizes.items[affine_value(exprs.items[axis])],
                           format(b->arena, "operand %d", i));
            else
                set_attr(op, CHECKED_MAPS_ATTR, unit_attr(b->ctx));
        }
    }
}

void check_tensor_shapes(Builder *b, Op *op)
{
    switch (op_code(op)) {
    case OP_TENSOR_DIM:
        check_dimension(b, op_operand(op, 1), build_index(b, rank_of(op_operand(op, 0)->type)));
        break;
    case OP_TENSOR_CAST:
        check_cast(b, op);
        break;
    case OP_TENSOR_EXTRACT_SLICE:
        check_slices(b, op, slice_whole(op));
        break;
    case OP_TENSOR_INSERT_SLICE:
        check_slices(b, op, slice_whole(op));
        check_inserted_sizes(b, op);
        break;
    case OP_LINALG_GENERIC:
        check_loop_sizes(b, op);
        break;
    default:
        break;
    }
}
