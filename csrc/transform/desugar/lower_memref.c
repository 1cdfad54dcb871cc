/* Rewrites reshapes and reallocations with the plainer ops of the memref dialect. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"

static Layout expanded_layout(Builder *b, Op *op, Layout source)
{
    Layout result = {source.buffer, source.offset, .sizes = build_mixed(b, op, "output_shape")};
    int rank = result.sizes.count;
    result.strides = (Values){NEW_ARRAY(b->arena, Value *, rank), rank, 0};
    for (int d = 0; d < rank; d++)
        result.strides.items[d] = build_index(b, 1);
    for (int d = 0; d < source.sizes.count; d++) {
        Ints group = reshape_group(op, d);
        Value *stride = source.strides.items[d];
        for (int64_t part = LAST(group); part >= group.items[0]; part--) {
            result.strides.items[part] = stride;
            stride = build_mul(b, stride, result.sizes.items[part]);
        }
    }
    return result;
}

/* A dimension with one element may have any stride, so it does not decide its group's. */
static Layout collapsed_layout(Builder *b, Op *op, Layout source)
{
    Layout result = {.buffer = source.buffer, .offset = source.offset};
    for (int d = 0; d < rank_of(op_result(op)->type); d++) {
        Ints group = reshape_group(op, d);
        Value *size = build_index(b, 1), *stride = source.strides.items[group.items[0]];
        FOR_EACH (part, group) {
            size = build_mul(b, size, source.sizes.items[part]);
            stride = build_select(b, build_cmpi_with(b, CMP_EQ, source.sizes.items[part], 1),
                                  stride, source.strides.items[part]);
        }
        PUSH(b->arena, result.sizes, size);
        PUSH(b->arena, result.strides, stride);
    }
    return result;
}

static void prefer_static(Builder *b, Values values, Ints known)
{
    for (int i = 0; i < values.count; i++)
        if (known.items[i] != DYNAMIC)
            values.items[i] = build_index(b, known.items[i]);
}

static Value *lower_reshape(Builder *b, Op *op)
{
    Type *type = op_result(op)->type;
    Layout layout = (is_op(op, OP_MEMREF_EXPAND_SHAPE) ? expanded_layout : collapsed_layout)(
        b, op, build_layout(b, op_operand(op, 0)));
    prefer_static(b, layout.strides, memref_strides(type));
    return build_cast(b, OP_MEMREF_CAST, build_view(b, layout), type);
}

static Value *build_prefix(Builder *b, Value *memref, Value *length)
{
    Layout layout = build_layout(b, memref);
    layout.sizes.items[0] = length;
    return build_view(b, layout);
}

static Value *lower_realloc(Builder *b, Op *op)
{
    Value *old = op_operand(op, 0);
    Values size = op_named_group(op, "size");
    Value *new = build_value(b, (OpSpec){.code = OP_MEMREF_ALLOC,
                                         .operands = size,
                                         .results = TYPES(op_result(op)->type),
                                         .attrs = op->attrs});
    Value *kept = build_binary(b, OP_ARITH_MINSI, build_dim(b, old, 0), build_dim(b, new, 0));
    build_copy(b, build_prefix(b, old, kept), build_prefix(b, new, kept));
    build_op(b, (OpSpec){.code = OP_MEMREF_DEALLOC, .operands = VALUES(old)});
    return new;
}

static void lower(Builder *b, Op *op, void *data)
{
    (void)data;
    if (is_op(op, OP_MEMREF_EXPAND_SHAPE) || is_op(op, OP_MEMREF_COLLAPSE_SHAPE))
        replace_op_with(op, lower_reshape(b, op));
    else if (is_op(op, OP_MEMREF_REALLOC))
        replace_op_with(op, lower_realloc(b, op));
    else if (is_op(op, OP_MEMREF_ASSUME_ALIGNMENT))
        replace_op_with(op, op_operand(op, 0));
}

void lower_memref(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module,
                 NAMES("memref.expand", "memref.collapse", "memref.realloc", "memref.assume")))
        rewrite_once(module, lower, NULL);
}
