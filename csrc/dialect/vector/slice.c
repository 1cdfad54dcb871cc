/* Transposes, strided slices and interleaving. */
#include <string.h>

#include "dialect/vector/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"

/* Results are inferred before the op is verified. */
static Ints given_ints(Op *op, const char *name)
{
    Attr *attr = op_attr(op, name);
    const AttrSlot *slot = find_attr_slot(&op->def->slots, name, strlen(name));
    if (!attr || !attr_slot_accepts(slot, attr))
        op_error(op, "needs %s for '%s'", describe_attr_slot(op->ctx->arena, slot), name);
    return attr_ints(attr);
}

/* Transpose. */

Types infer_transpose(Op *op)
{
    Type *source = op_operand(op, 0)->type;
    Ints permutation = given_ints(op, "permutation");
    if (!is_vector(source) || permutation.count != rank_of(source) ||
        !are_distinct_below(permutation, permutation.count))
        op_error(op, "needs a permutation of the dimensions of %s", type_text(source));
    return only_type(select_dimensions(source, permutation));
}

Value *build_transpose(Builder *b, Value *vector, Ints permutation)
{
    Attr *attr = dense_array_attr(int_type(b->ctx, 64), permutation);
    return build_value(b, (OpSpec){.code = OP_VECTOR_TRANSPOSE,
                                   .operands = VALUES(vector),
                                   .attrs = NAMED({"permutation", attr})});
}

/* Strided slices. */

static void verify_slice_of(Op *op, Type *whole, int d, int64_t offset, int64_t size)
{
    int64_t limit = whole->shape.items[d];
    if (offset < 0 || offset >= limit)
        op_error(op, "has the offset %lld out of range for dimension %d of %s", (long long)offset,
                 d, type_text(whole));
    if (size < 1 || size > limit - offset)
        op_error(op, "cannot fit a slice of size %lld from %lld in dimension %d of %s",
                 (long long)size, (long long)offset, d, type_text(whole));
    if (is_scalable(whole, d) && size != limit)
        op_error(op, "must take all of the scalable dimension %d of %s", d, type_text(whole));
}

static void verify_unit_strides(Op *op)
{
    if (!ints_all(op_ints(op, "strides"), 1))
        op_error(op, "takes only strides of 1");
}

Types infer_extract_strided_slice(Op *op)
{
    Type *source = op_operand(op, 0)->type;
    Ints offsets = given_ints(op, "offsets"), sizes = given_ints(op, "sizes");
    verify_has_dimensions(op, source);
    if (sizes.count != offsets.count || given_ints(op, "strides").count != offsets.count)
        op_error(op, "needs as many sizes and strides as offsets");
    if (offsets.count > rank_of(source))
        op_error(op, "has more offsets than %s has dimensions", type_text(source));
    Ints shape = ints_copy(op->ctx->arena, source->shape);
    for (int d = 0; d < sizes.count; d++) {
        verify_slice_of(op, source, d, offsets.items[d], sizes.items[d]);
        shape.items[d] = sizes.items[d];
    }
    verify_unit_strides(op);
    return only_type(with_shape(source, shape));
}

void verify_insert_strided_slice(Op *op)
{
    Type *part = op_operand(op, 0)->type, *whole = op_operand(op, 1)->type;
    Ints offsets = op_ints(op, "offsets");
    int leading = rank_of(whole) - rank_of(part);
    verify_has_dimensions(op, part);
    verify_same_element(op, part, whole);
    if (offsets.count != rank_of(whole))
        op_error(op, "needs one offset for each dimension of %s", type_text(whole));
    if (op_ints(op, "strides").count != rank_of(part))
        op_error(op, "needs one stride for each dimension of %s", type_text(part));
    if (leading < 0)
        op_error(op, "cannot insert %s into a vector of lower rank", type_text(part));
    verify_unit_strides(op);
    if (part->scalable != whole->scalable >> leading)
        op_error(op, "needs the same scalable dimensions in %s and %s", type_text(part),
                 type_text(whole));
    Type *fixed = vector_type(whole->shape, whole->element);
    for (int d = 0; d < offsets.count; d++)
        verify_slice_of(op, d < leading ? fixed : whole, d, offsets.items[d],
                        d < leading ? 1 : part->shape.items[d - leading]);
}

static NamedAttr unit_strides(Builder *b, int count)
{
    return (NamedAttr){"strides", int_list_attr(b->ctx, ints_filled(b->arena, count, 1))};
}

Value *build_extract_strided_slice(Builder *b, Value *vector, Ints offsets, Ints sizes)
{
    return build_value(b, (OpSpec){.code = OP_VECTOR_EXTRACT_STRIDED_SLICE,
                                   .operands = VALUES(vector),
                                   .attrs = NAMED({"offsets", int_list_attr(b->ctx, offsets)},
                                                  {"sizes", int_list_attr(b->ctx, sizes)},
                                                  unit_strides(b, sizes.count))});
}

Value *build_insert_strided_slice(Builder *b, Value *part, Value *whole, Ints offsets)
{
    return build_value(b, (OpSpec){.code = OP_VECTOR_INSERT_STRIDED_SLICE,
                                   .operands = VALUES(part, whole),
                                   .attrs = NAMED({"offsets", int_list_attr(b->ctx, offsets)},
                                                  unit_strides(b, rank_of(part->type)))});
}

/* Parts of scalable vectors. */

void verify_scalable_part(Op *op)
{
    bool inserts = is_op(op, OP_VECTOR_SCALABLE_INSERT);
    Type *whole = LAST(op->operands)->type;
    Type *part = inserts ? op_operand(op, 0)->type : op_result(op)->type;
    verify_same_element(op, part, whole);
    if (rank_of(whole) != 1 || !whole->scalable || rank_of(part) != 1)
        op_error(op, "needs a 1-D part of a scalable 1-D vector, not %s of %s", type_text(part),
                 type_text(whole));
    if (op_int(op, "pos") % part->shape.items[0])
        op_error(op, "needs a position that is a multiple of the length of %s", type_text(part));
}

/* Interleaving. */

static Type *with_row_length(Type *vector, int64_t length)
{
    Ints shape = SLICE(vector->shape, 0, (int)max_int(rank_of(vector) - 1, 0));
    PUSH(vector->ctx->arena, shape, length);
    return with_shape(vector, shape);
}

Types infer_interleave(Op *op)
{
    Type *half = op_operand(op, 0)->type;
    int64_t length = rank_of(half) ? static_product(LAST(half->shape), 2) : 2;
    if (!is_vector(half) || length == DYNAMIC)
        op_error(op, "cannot double the last dimension of %s", type_text(half));
    return only_type(with_row_length(half, length));
}

Types infer_deinterleave(Op *op)
{
    Type *source = op_operand(op, 0)->type;
    verify_has_dimensions(op, source);
    if (LAST(source->shape) % 2)
        op_error(op, "needs an even size in the last dimension of %s", type_text(source));
    Types halves = only_type(with_row_length(source, LAST(source->shape) / 2));
    PUSH(op->ctx->arena, halves, halves.items[0]);
    return halves;
}

void verify_inferred_results(Op *op)
{
    verify_types(op, "results", op->results, op->def->infer(op));
}
