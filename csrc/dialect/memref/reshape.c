/* expand_shape and collapse_shape relate each dimension of a short shape to a group of
 * neighbouring dimensions of a long one. */
#include "dialect/memref/hooks.h"
#include "ir/spelling.h"

Ints reshape_group(const Op *op, int dimension)
{
    return attr_ints(op_attr(op, "reassociation")->elements.items[dimension]);
}

static bool groups_are_in_order(Op *op, int short_rank, int long_rank)
{
    Attrs groups = op_attr(op, "reassociation")->elements;
    int next = 0;
    FOR_EACH (group, groups) {
        if (!attr_slot_accepts(&(AttrSlot){.form = FORM_INT_LIST}, group) || !group->elements.count)
            return false;
        Ints dimensions = attr_ints(group);
        FOR_EACH (d, dimensions)
            if (d != next++)
                return false;
    }
    return groups.count == short_rank && (next == long_rank || short_rank == 0);
}

void verify_reshaped_sizes(Op *op, Type *shorter, Type *longer)
{
    if (!groups_are_in_order(op, rank_of(shorter), rank_of(longer)))
        op_error(op, "needs %d group%s that list%s the dimensions of %s in order", rank_of(shorter),
                 plural(rank_of(shorter)), rank_of(shorter) == 1 ? "s" : "", type_text(longer));
    bool agree = rank_of(shorter) > 0 || ints_all(longer->shape, 1);
    for (int d = 0; d < rank_of(shorter); d++) {
        Ints group = reshape_group(op, d);
        int64_t product = 1;
        bool is_dynamic = false;
        FOR_EACH (part, group) {
            product = static_product(product, longer->shape.items[part]);
            is_dynamic |= longer->shape.items[part] == DYNAMIC;
        }
        agree &= shorter->shape.items[d] == (is_dynamic ? DYNAMIC : product);
    }
    if (!agree)
        op_error(op, "needs each size of %s to be the product of its group in %s",
                 type_text(shorter), type_text(longer));
}

/* If the source has no layout, neither has the result. As in MLIR, strided<[1]> counts as none. */
static void verify_result_layout(Op *op, Ints strides)
{
    Type *source = op_operand(op, 0)->type, expected = *op_result(op)->type;
    bool is_plain = !source->layout || source->layout == strided_attr(op->ctx, 0, INTS(1));
    expected.layout = is_plain ? NULL : strided_attr(op->ctx, memref_offset(source), strides);
    verify_same_elements(op, source, &expected);
    if (expected.layout != op_result(op)->type->layout)
        op_error(op, "must give %s", type_text(unique_type(op->ctx, expected)));
}

void verify_expanded_sizes(Op *op)
{
    Type *source = op_operand(op, 0)->type, *result = op_result(op)->type;
    verify_reshaped_sizes(op, source, result);
    verify_mixed(op, "output_shape", rank_of(result));
    if (!is_described_by(result->shape, op_ints(op, "static_output_shape")))
        op_error(op, "needs an output_shape that has the static sizes of %s", type_text(result));
}

void verify_expand_shape(Op *op)
{
    Type *source = op_operand(op, 0)->type, *result = op_result(op)->type;
    verify_expanded_sizes(op);
    Ints strides = ints_filled(op->ctx->arena, rank_of(result), 1);
    for (int d = 0; d < rank_of(source); d++) {
        Ints group = reshape_group(op, d);
        int64_t stride = memref_strides(source).items[d];
        for (int64_t part = LAST(group); part >= group.items[0]; part--) {
            strides.items[part] = stride;
            stride = static_product(stride, result->shape.items[part]);
        }
    }
    verify_result_layout(op, strides);
}

/* That of the group's last dimension with several elements, if the type tells which that is. */
static int64_t collapsed_stride(Op *op, Type *source, Ints group)
{
    const int64_t *sizes = source->shape.items, *strides = memref_strides(source).items;
    int64_t last = LAST(group);
    while (last > group.items[0] && sizes[last] == 1)
        last--;
    int64_t stride = sizes[last] == DYNAMIC && last > group.items[0] ? DYNAMIC : strides[last];
    int64_t reach = stride;
    for (int64_t d = last; d > group.items[0]; d--) {
        reach = static_product(reach, sizes[d]);
        if (sizes[d - 1] != 1 && !may_equal(strides[d - 1], reach))
            op_error(op, "cannot merge dimensions of %s that have gaps between them",
                     type_text(source));
    }
    return stride;
}

void verify_collapse_shape(Op *op)
{
    Type *source = op_operand(op, 0)->type, *result = op_result(op)->type;
    verify_reshaped_sizes(op, result, source);
    Ints strides = {0};
    for (int d = 0; d < rank_of(result); d++)
        PUSH(op->ctx->arena, strides, collapsed_stride(op, source, reshape_group(op, d)));
    verify_result_layout(op, strides);
}
