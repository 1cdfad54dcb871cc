/* Making masks and asking about them. */
#include "dialect/arith/arith.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"

static void verify_bound_count(Op *op, int count)
{
    int needed = (int)max_int(1, rank_of(op_result(op)->type));
    if (count != needed)
        op_error(op, "needs %d bound%s for %s, not %d", needed, plural(needed),
                 type_text(op_result(op)->type), count);
}

void verify_create_mask(Op *op)
{
    verify_bound_count(op, op->operands.count);
}

void verify_constant_mask(Op *op)
{
    Type *type = op_result(op)->type;
    Ints bounds = op_ints(op, "mask_dim_sizes");
    verify_bound_count(op, bounds.count);
    for (int d = 0; d < bounds.count; d++) {
        int64_t bound = bounds.items[d], size = rank_of(type) ? type->shape.items[d] : 1;
        if (bound < 0 || bound > size)
            op_error(op, "has the bound %lld out of range for %s", (long long)bound,
                     type_text(type));
        if (is_scalable(type, d) && bound != 0 && bound != size)
            op_error(op, "must set all of a scalable dimension or none");
    }
    if (ints_count(bounds, 0) && !ints_all(bounds, 0))
        op_error(op, "needs all its bounds to be zero if one is");
}

static Fold fold_bounds(Op *op, Ints bounds)
{
    Type *type = op_result(op)->type;
    FOR_EACH (bound, bounds)
        if (bound <= 0)
            return (Fold){.constant = int_attr(type, false)};
    if (!has_foldable_lanes(type))
        return NO_FOLD;
    Ints lanes = ints_filled(op->ctx->arena, (int)element_count(type), true);
    for (int lane = 0; lane < lanes.count; lane++)
        for (int d = 0; d < rank_of(type); d++)
            lanes.items[lane] &= lane_coordinate(type, lane, d) < bounds.items[d];
    return (Fold){.constant = constant_attr(type, lanes)};
}

Fold fold_create_mask(Op *op)
{
    Ints bounds = ints_filled(op->ctx->arena, op->operands.count, 0);
    for (int d = 0; d < bounds.count; d++)
        if (!get_constant_int(op_operand(op, d), &bounds.items[d]))
            return NO_FOLD;
    return fold_bounds(op, bounds);
}

Fold fold_constant_mask(Op *op)
{
    Type *type = op_result(op)->type;
    Ints bounds = op_ints(op, "mask_dim_sizes");
    if (ints_equal(bounds, type->shape))
        return (Fold){.constant = int_attr(type, true)};
    return fold_bounds(op, bounds);
}

bool is_all_on(const Value *mask)
{
    return is_constant_int(mask, true);
}

bool is_all_off(const Value *mask)
{
    return is_constant_int(mask, false);
}

Value *build_all_on(Builder *b, Type *like)
{
    return build_int(b, mask_type_of(like), true);
}

Value *build_create_mask(Builder *b, Type *like, Values bounds)
{
    return build_value(b, (OpSpec){.code = OP_VECTOR_CREATE_MASK,
                                   .operands = bounds,
                                   .results = TYPES(mask_type_of(like))});
}

static Value *reduce_mask(Builder *b, CombiningKind kind, Value *mask)
{
    return is_vector(mask->type) ? build_reduction(b, kind, build_flattened(b, mask)) : mask;
}

Value *build_any(Builder *b, Value *mask)
{
    Op *box = defined_by(mask, OP_VECTOR_CREATE_MASK);
    if (!box || box->operands.count < 2)
        return reduce_mask(b, KIND_OR, mask);
    Value *any = build_bool(b, true);
    FOR_EACH (bound, box->operands)
        any = build_and(b, any, build_cmpi_with(b, CMP_SGT, bound, 0));
    return any;
}

Value *build_all(Builder *b, Value *mask)
{
    return reduce_mask(b, KIND_AND, mask);
}

Value *build_mask_bits(Builder *b, Value *mask)
{
    Type *word = lanes_type(1, int_type(b->ctx, (int)element_count(mask->type)));
    return build_lane(b, build_cast(b, OP_VECTOR_BITCAST, mask, word), 0);
}

Value *build_mask_count(Builder *b, Value *mask)
{
    Type *index = index_type(b->ctx);
    mask = build_flattened(b, mask);
    if (is_all_on(mask))
        return build_index(b, element_count(mask->type));
    if (element_count(mask->type) > MAX_INT_WIDTH)
        return build_reduction(b, KIND_ADD, build_int_cast(b, mask, index, true));
    return build_unary(b, OP_MATH_CTPOP, build_int_cast(b, build_mask_bits(b, mask), index, true));
}
