/* Transposes, reshapes and views of bytes, as a `memref.reinterpret_cast`. That op is beyond the
 * checks, so theirs are made here. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/buffers.h"
#include "transform/checks/checks.h"
#include "transform/desugar/desugar.h"

/* Row-major, from the start of `buffer`. */
static Layout dense_layout(Builder *b, Value *buffer, Values sizes)
{
    Layout layout = {buffer, build_index(b, 0), sizes,
                     .strides = joined(b->arena, sizes, NO_VALUES)};
    Value *stride = build_index(b, 1);
    for (int d = layout.strides.count - 1; d >= 0; d--) {
        Value *size = layout.strides.items[d];
        layout.strides.items[d] = stride;
        stride = build_mul(b, stride, size);
    }
    return layout;
}

/* The same address, with the element and the memory space of `like`. */
static Value *build_retyped(Builder *b, Value *buffer, const Type *like)
{
    Type key = {.kind = TYPE_MEMREF, .element = like->element, .space = like->space};
    return build_cast(b, OP_VECIR_RETYPE, buffer, unique_type(b->ctx, key));
}

static Layout transposed_layout(Builder *b, Op *op, Layout source)
{
    Layout layout = {.buffer = source.buffer, .offset = source.offset};
    Ints order = transposed_order(op);
    FOR_EACH (d, order) {
        PUSH(b->arena, layout.sizes, source.sizes.items[d]);
        PUSH(b->arena, layout.strides, source.strides.items[d]);
    }
    return layout;
}

Values build_listed_sizes(Builder *b, Op *reshape)
{
    Value *shape = op_named(reshape, "shape");
    int64_t rank = shape->type->shape.items[0];
    if (op_operand(reshape, 0)->type->unranked || rank == DYNAMIC || rank > MAX_RANK)
        fail(ERROR_COMPILE, reshape->loc,
             "cannot compile a reshape whose ranks are not both known");
    Values sizes = {0};
    while (sizes.count < rank) {
        Value *size = (is_tensor(shape->type) ? build_tensor_element : build_load)(
            b, shape, VALUES(build_index(b, sizes.count)));
        PUSH(b->arena, sizes, build_int_cast(b, size, index_type(b->ctx), false));
    }
    return sizes;
}

static Layout reshaped_layout(Builder *b, Op *op)
{
    Values sizes = build_listed_sizes(b, op);
    Layout source = build_layout(b, op_operand(op, 0));
    Value *count = build_product(b, 1, source.sizes);
    build_check(b, build_is_product(b, count, sizes), "ValueError",
                "the new sizes do not multiply to the memref's {} elements", VALUES(count));
    return dense_layout(b, source.buffer, sizes);
}

/* Divides, since the product of the sizes could overflow. */
static void check_room(Builder *b, Value *bytes, Value *shift, Values sizes, Type *element)
{
    Value *room = build_with_int(b, OP_ARITH_DIVUI, build_sub(b, bytes, shift), byte_size(element));
    Value *is_valid = build_cmpi(b, CMP_ULE, shift, bytes), *is_empty = build_bool(b, false);
    FOR_EACH (size, sizes) {
        room = build_binary(b, OP_ARITH_DIVUI, room, build_with_int(b, OP_ARITH_MAXSI, size, 1));
        is_valid = build_and(b, is_valid, build_cmpi_with(b, CMP_SGE, size, 0));
        is_empty = build_or(b, is_empty, build_cmpi_with(b, CMP_EQ, size, 0));
    }
    Value *fits = build_or(b, is_empty, build_cmpi_with(b, CMP_NE, room, 0));
    build_check(b, build_and(b, is_valid, fits), "IndexError",
                "a view from byte {} does not fit in a buffer of {} bytes", VALUES(shift, bytes));
}

static Layout byte_view_layout(Builder *b, Op *op, Layout source)
{
    Type *type = op_result(op)->type;
    if (type->element->scalable)
        fail(ERROR_COMPILE, op->loc, "cannot compile a view of bytes as scalable vectors");
    Value *shift = op_named(op, "byte_shift");
    Values sizes = build_mixed_list(b, type->shape, op_named_group(op, "sizes"));
    check_room(b, build_dim(b, op_operand(op, 0), 0), shift, sizes, type->element);
    Value *start = build_binary(b, OP_VECIR_ADVANCE, source.buffer, shift);
    return dense_layout(b, build_retyped(b, start, type), sizes);
}

static Layout layout_of_view(Builder *b, Op *op)
{
    if (is_op(op, OP_MEMREF_RESHAPE))
        return reshaped_layout(b, op);
    Layout source = build_layout(b, op_operand(op, 0));
    if (is_op(op, OP_MEMREF_TRANSPOSE))
        return transposed_layout(b, op, source);
    if (is_op(op, OP_MEMREF_VIEW))
        return byte_view_layout(b, op, source);
    source.buffer = build_retyped(b, source.buffer, op_result(op)->type);
    return source;
}

Value *lower_view(Builder *b, Op *op)
{
    return build_cast(b, OP_MEMREF_CAST, build_view(b, layout_of_view(b, op)), op_result(op)->type);
}
