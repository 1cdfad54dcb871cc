/* Folds of the ops that move lanes. A poison lane may become any value. */
#include "dialect/vector/hooks.h"

static bool found(Fold fold)
{
    return fold.value || fold.constant;
}

/* Picks that are exactly one operand's lanes -> that operand; constants -> a constant */
Fold fold_moved_lanes(Op *op)
{
    Value *result = op_result(op);
    int64_t first = 0;
    FOR_EACH (operand, op->operands) {
        if (!has_foldable_lanes(operand->type))
            return NO_FOLD;
        int lanes = (int)element_count(operand->type);
        if (operand->type == result->type &&
            ints_equal(lane_picks(result), ints_iota(op->ctx->arena, lanes, first)))
            return (Fold){.value = operand};
        first += lanes;
    }
    return (Fold){.constant = picked_constant(result)};
}

/* For an op that takes all its lanes from its first operand. */
static Fold fold_one_source(Op *op, bool keeps_order)
{
    Value *source = op_operand(op, 0);
    Type *type = op_result(op)->type;
    if (keeps_order && source->type == type)
        return (Fold){.value = source};
    if (constant_of(source) && is_splat(constant_of(source)))
        return (Fold){.constant = constant_attr(type, constant_of(source)->ints)};
    return (Fold){.constant = picked_constant(op_result(op))};
}

Fold fold_broadcast(Op *op)
{
    return fold_one_source(op, true);
}

/* shape_cast(shape_cast(x)) -> x, if the types agree */
Fold fold_shape_cast(Op *op)
{
    Op *inner = defined_by(op_operand(op, 0), OP_VECTOR_SHAPE_CAST);
    if (inner && op_operand(inner, 0)->type == op_result(op)->type)
        return (Fold){.value = op_operand(inner, 0)};
    return fold_one_source(op, true);
}

/* A constant's bits, with lane 0 lowest. No constant has a signed or an unsigned type. */
Fold fold_bitcast(Op *op)
{
    Value *source = op_operand(op, 0);
    Type *type = op_result(op)->type;
    Attr *constant = constant_of(source);
    int from = source->type->element->width, to = type->element->width;
    if (source->type == type)
        return (Fold){.value = source};
    if (!constant || type->element->sign != SIGNLESS)
        return NO_FOLD;
    if (from == to)
        return (Fold){.constant = constant_attr(type, constant->ints)};
    if (!has_foldable_lanes(type) || !has_foldable_lanes(source->type))
        return NO_FOLD;
    Ints lanes = ints_filled(op->ctx->arena, (int)element_count(type), 0);
    for (int bit = 0; bit < lanes.count * to; bit++) {
        uint64_t value = (uint64_t)constant_bits(constant, bit / from) >> bit % from & 1;
        lanes.items[bit / to] |= (int64_t)(value << bit % to);
    }
    return (Fold){.constant = constant_attr(type, lanes)};
}

/* A permutation that moves only dimensions of size 1, and keeps the type -> the source */
Fold fold_transpose(Op *op)
{
    Ints permutation = op_ints(op, "permutation");
    Type *type = op_result(op)->type;
    bool keeps_order = true;
    for (int d = 0; d < permutation.count; d++)
        keeps_order &=
            permutation.items[d] == d || (type->shape.items[d] == 1 && !is_scalable(type, d));
    return fold_one_source(op, keeps_order);
}

/* The scalar in a lane, if it can be followed back to where it entered a vector. */
static Value *scalar_in_lane(Value *vector, int64_t lane)
{
    enum { MOST_STEPS = 16, MOST_LANES = 64 };
    for (int step = 0; step < MOST_STEPS && is_vector(vector->type); step++) {
        if (defined_by(vector, OP_VECTOR_FROM_ELEMENTS))
            return op_operand(vector->op, (int)lane);
        Ints picks = element_count(vector->type) <= MOST_LANES ? lane_picks(vector) : (Ints){0};
        if (picks.count == 0 || picks.items[lane] == POISON_INDEX)
            return NULL;
        lane = picks.items[lane];
        vector = picked_operand(vector->op, &lane);
    }
    return is_vector(vector->type) ? NULL : vector;
}

/* Whether an extraction and an insertion name the same lanes of the vectors that they work on. */
static bool name_same_part(Op *extract, Op *insert)
{
    if (!extract || !insert || op_operand(insert, 0)->type != op_result(extract)->type)
        return false;
    if (is_op(extract, OP_VECTOR_EXTRACT_STRIDED_SLICE))
        return is_op(insert, OP_VECTOR_INSERT_STRIDED_SLICE) &&
               op_attr(extract, "offsets") == op_attr(insert, "offsets");
    bool same = is_op(extract, OP_VECTOR_EXTRACT) && is_op(insert, OP_VECTOR_INSERT) &&
                op_attr(extract, "static_position") == op_attr(insert, "static_position");
    for (int i = 1; same && i < extract->operands.count; i++)
        same = op_operand(extract, i) == op_operand(insert, i + 1);
    return same;
}

static bool is_insertion(const Op *op)
{
    return is_op(op, OP_VECTOR_INSERT) || is_op(op, OP_VECTOR_INSERT_STRIDED_SLICE);
}

/* extract(insert(x, v, p), p) -> x; extract(broadcast(x)) -> x; a lane of known origin -> that */
Fold fold_part(Op *op)
{
    Value *source = op_operand(op, 0);
    Type *type = op_result(op)->type;
    Fold fold = fold_one_source(op, true);
    if (found(fold))
        return fold;
    if ((is_insertion(source->op) && name_same_part(op, source->op)) ||
        (defined_by(source, OP_VECTOR_BROADCAST) && op_operand(source->op, 0)->type == type))
        return (Fold){.value = op_operand(source->op, 0)};
    Ints picks = is_vector(type) ? (Ints){0} : lane_picks(op_result(op));
    return (Fold){.value = picks.count ? scalar_in_lane(source, picks.items[0]) : NULL};
}

/* insert(x, v, []) -> x; insert(extract(v, p), v, p) -> v; insert(s, splat s) -> splat s */
Fold fold_insert(Op *op)
{
    Value *part = op_operand(op, 0), *whole = op_operand(op, 1);
    if (part->type == whole->type)
        return (Fold){.value = part};
    if (part->op && part->op->results.count == 1 && name_same_part(part->op, op) &&
        op_operand(part->op, 0) == whole)
        return (Fold){.value = whole};
    if (broadcast_scalar(whole) && broadcast_scalar(whole) == broadcast_scalar(part))
        return (Fold){.value = whole};
    return (Fold){.constant = picked_constant(op_result(op))};
}

/* Constants -> a constant; all the lanes of v, in order -> v */
Fold fold_from_elements(Op *op)
{
    Op *split = defined_by(op_operand(op, 0), OP_VECTOR_TO_ELEMENTS);
    bool rejoins = split && op_operand(split, 0)->type == op_result(op)->type;
    Ints bits = {0};
    for (int lane = 0; lane < op->operands.count; lane++) {
        Value *element = op_operand(op, lane);
        rejoins = rejoins && element == split->results.items[lane];
        if (constant_of(element))
            PUSH(op->ctx->arena, bits, constant_bits(constant_of(element), 0));
    }
    if (bits.count == op->operands.count)
        return (Fold){.constant = constant_attr(op_result(op)->type, bits)};
    return (Fold){.value = rejoins ? op_operand(split, 0) : NULL};
}
