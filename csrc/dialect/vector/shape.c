/* Ops that only move lanes. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"

static Types only(Type *type)
{
    Types types = {0};
    PUSH(type->ctx->arena, types, type);
    return types;
}

static bool is_scalable(const Type *type, int dimension)
{
    return type->scalable >> dimension & 1;
}

static bool has_foldable_lanes(const Type *type)
{
    return !type->scalable && element_count(type) <= MAX_LANES;
}

static void verify_same_element(Op *op, Type *a, Type *b)
{
    if (element_of(a) != element_of(b))
        op_error(op, "needs one element type, but %s and %s differ", type_text(a), type_text(b));
}

int64_t lane_coordinate(const Type *type, int64_t lane, int dimension)
{
    for (int d = rank_of(type) - 1; d > dimension; d--)
        lane /= type->shape.items[d];
    return lane % type->shape.items[dimension];
}

/* Poison picks take the first lane. */
static Fold fold_picks(Op *op, Ints lanes, Ints picks)
{
    Ints picked = {0};
    FOR_EACH (pick, picks)
        PUSH(op->ctx->arena, picked, lanes.items[pick == POISON_INDEX ? 0 : pick]);
    return (Fold){.constant = constant_attr(op_result(op)->type, picked)};
}

/* Broadcast. */

void verify_broadcast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    verify_same_element(op, from, to);
    int added = rank_of(to) - rank_of(from);
    if (added < 0)
        op_error(op, "cannot lower the rank, from %s to %s", type_text(from), type_text(to));
    for (int d = 0; d < rank_of(from); d++) {
        bool stretches = from->shape.items[d] == 1 && !is_scalable(from, d);
        if (!stretches && (from->shape.items[d] != to->shape.items[added + d] ||
                           is_scalable(from, d) != is_scalable(to, added + d)))
            op_error(op, "can stretch only dimensions of size 1, not dimension %d of %s to %s", d,
                     type_text(from), type_text(to));
    }
}

Ints broadcast_picks(const Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    int added = rank_of(to) - rank_of(from);
    Ints picks = ints_filled(op->ctx->arena, (int)element_count(to), 0);
    for (int lane = 0; lane < picks.count; lane++)
        for (int d = 0; d < rank_of(from); d++)
            picks.items[lane] = picks.items[lane] * from->shape.items[d] +
                                lane_coordinate(to, lane, added + d) % from->shape.items[d];
    return picks;
}

Fold fold_broadcast(Op *op)
{
    Value *source = op_operand(op, 0);
    Type *type = op_result(op)->type;
    Attr *constant = constant_of(source);
    if (source->type == type)
        return (Fold){.value = source};
    if (constant && is_splat(constant))
        return (Fold){.constant = constant_attr(type, constant->ints)};
    return constant && has_foldable_lanes(type)
               ? fold_picks(op, constant->ints, broadcast_picks(op))
               : NO_FOLD;
}

Value *build_splat(Builder *b, Value *value, Type *like)
{
    return build_cast(b, OP_VECTOR_BROADCAST, value, with_element(like, element_of(value->type)));
}

Value *splat_source(Builder *b, Value *vector)
{
    Attr *constant = constant_of(vector);
    if (constant && is_splat(constant))
        return build_constant(b, constant_attr(element_of(vector->type), constant->ints));
    while (defined_by(vector, OP_VECTOR_BROADCAST))
        vector = op_operand(vector->op, 0);
    return is_vector(vector->type) ? NULL : vector;
}

/* Step. */

void verify_step(Op *op)
{
    Type *type = op_result(op)->type;
    if (rank_of(type) != 1 || type->element->kind != TYPE_INDEX)
        op_error(op, "gives a 1-D vector of index, not %s", type_text(type));
}

static Attr *iota_attr(Type *type)
{
    return constant_attr(type, ints_iota(type->ctx->arena, (int)element_count(type), 0));
}

Fold fold_step(Op *op)
{
    Type *type = op_result(op)->type;
    return (Fold){.constant = has_foldable_lanes(type) ? iota_attr(type) : NULL};
}

Value *build_iota(Builder *b, Type *type)
{
    return build_constant(b, iota_attr(type));
}

Value *build_coordinates(Builder *b, Type *type, int dimension)
{
    Ints coordinates = ints_filled(b->arena, (int)element_count(type), 0);
    for (int lane = 0; rank_of(type) && lane < coordinates.count; lane++)
        coordinates.items[lane] = lane_coordinate(type, lane, dimension);
    return build_constant(b, constant_attr(type, coordinates));
}

/* Extract and insert. */

/* What is left of `whole` under the op's position. */
static Type *part_type(Op *op, Type *whole)
{
    Attr *position = op_attr(op, "static_position");
    int depth = position ? position->ints.count : 0;
    if (!is_vector(whole) || depth > rank_of(whole))
        op_error(op, "has more positions than %s has dimensions", type_text(whole));
    if (depth == rank_of(whole))
        return whole->element;
    Type key = *whole;
    key.shape = SLICE(whole->shape, depth, rank_of(whole));
    key.scalable >>= depth;
    return unique_type(op->ctx, key);
}

static void verify_position(Op *op, Type *whole, Type *part)
{
    Ints position = op_ints(op, "static_position");
    Type *expected = part_type(op, whole);
    verify_mixed(op, "position", position.count);
    if (part != expected)
        op_error(op, "has a part of type %s at this position of %s, not %s", type_text(expected),
                 type_text(whole), type_text(part));
    for (int d = 0; d < position.count; d++) {
        int64_t at = position.items[d];
        if (at != DYNAMIC && (at < POISON_INDEX || at >= whole->shape.items[d]))
            op_error(op, "has position %lld out of range for dimension %d of %s", (long long)at, d,
                     type_text(whole));
    }
}

Types infer_extract(Op *op)
{
    return only(part_type(op, op_operand(op, 0)->type));
}

void verify_extract(Op *op)
{
    verify_position(op, op_operand(op, 0)->type, op_result(op)->type);
}

void verify_insert(Op *op)
{
    verify_position(op, op_operand(op, 1)->type, op_operand(op, 0)->type);
}

/* The first lane under a static position, or -1. */
static int64_t first_lane(Op *op, Type *whole, Type *part)
{
    Ints position = op_ints(op, "static_position");
    int64_t lane = 0;
    for (int d = 0; d < position.count; d++) {
        if (position.items[d] < 0)
            return -1;
        lane = lane * whole->shape.items[d] + position.items[d];
    }
    return lane * element_count(part);
}

/* A part of a constant, of a scalar's broadcast, of from_elements, or the part just inserted. */
Fold fold_extract(Op *op)
{
    Value *source = op_operand(op, 0);
    Type *part = op_result(op)->type;
    Attr *constant = constant_of(source);
    if (constant && is_splat(constant))
        return (Fold){.constant = constant_attr(part, constant->ints)};
    if (defined_by(source, OP_VECTOR_BROADCAST) && op_operand(source->op, 0)->type == part)
        return (Fold){.value = op_operand(source->op, 0)};

    int lane = has_foldable_lanes(source->type) ? (int)first_lane(op, source->type, part) : -1;
    if (lane < 0)
        return NO_FOLD;
    if (constant)
        return (Fold){.constant = constant_attr(
                          part, SLICE(constant->ints, lane, lane + (int)element_count(part)))};
    if (defined_by(source, OP_VECTOR_FROM_ELEMENTS) && !is_vector(part))
        return (Fold){.value = op_operand(source->op, lane)};
    if (defined_by(source, OP_VECTOR_INSERT) &&
        op_attr(source->op, "static_position") == op_attr(op, "static_position"))
        return (Fold){.value = op_operand(source->op, 0)};
    return NO_FOLD;
}

static Value *build_extract(Builder *b, Values operands, int64_t position)
{
    Attr *statics = dense_array_attr(int_type(b->ctx, 64), INTS(position));
    return build_value(b, (OpSpec){.code = OP_VECTOR_EXTRACT,
                                   .operands = operands,
                                   .attrs = NAMED({"static_position", statics})});
}

Value *build_lane(Builder *b, Value *vector, int64_t lane)
{
    return build_extract(b, VALUES(vector), lane);
}

Value *build_lane_at(Builder *b, Value *vector, Value *lane)
{
    return build_extract(b, VALUES(vector, lane), DYNAMIC);
}

Value *build_insert_lane(Builder *b, Value *part, Value *vector, int64_t lane)
{
    Attr *statics = dense_array_attr(int_type(b->ctx, 64), INTS(lane));
    return build_value(b, (OpSpec){.code = OP_VECTOR_INSERT,
                                   .operands = VALUES(part, vector),
                                   .attrs = NAMED({"static_position", statics})});
}

/* From elements. */

void verify_from_elements(Op *op)
{
    Type *type = op_result(op)->type;
    if (type->scalable)
        op_error(op, "cannot make a scalable vector");
    if (op->operands.count != element_count(type))
        op_error(op, "needs %lld elements for %s, not %d", (long long)element_count(type),
                 type_text(type), op->operands.count);
}

Fold fold_from_elements(Op *op)
{
    Ints bits = {0};
    FOR_EACH (element, op->operands) {
        if (!constant_of(element))
            return NO_FOLD;
        PUSH(op->ctx->arena, bits, constant_bits(constant_of(element), 0));
    }
    return (Fold){.constant = constant_attr(op_result(op)->type, bits)};
}

Value *build_from_elements(Builder *b, Type *type, Values elements)
{
    return build_value(
        b, (OpSpec){.code = OP_VECTOR_FROM_ELEMENTS, .operands = elements, .results = TYPES(type)});
}

/* Shuffle. */

static int64_t leading_size(const Type *type)
{
    return rank_of(type) ? type->shape.items[0] : 1;
}

static Ints trailing_shape(const Type *type)
{
    return SLICE(type->shape, rank_of(type) > 0, rank_of(type));
}

Types infer_shuffle(Op *op)
{
    Type *first = op_operand(op, 0)->type;
    Attr *mask = op_attr(op, "mask");
    if (!is_vector(first) || !mask || mask->ints.count == 0)
        op_error(op, "needs vectors, and a mask of at least one index");
    Ints shape = INTS(mask->ints.count);
    PUSH_ALL(op->ctx->arena, shape, trailing_shape(first));
    return only(vector_type(shape, first->element));
}

void verify_shuffle(Op *op)
{
    Type *first = op_operand(op, 0)->type, *second = op_operand(op, 1)->type;
    verify_same_element(op, first, second);
    if (first->scalable || second->scalable)
        op_error(op, "cannot take a scalable vector");
    if (rank_of(first) != rank_of(second))
        op_error(op, "needs operands of one rank");
    if (!ints_equal(trailing_shape(first), trailing_shape(second)))
        op_error(op, "needs operands that differ only in their leading dimension");
    verify_types(op, "results", op->results, infer_shuffle(op));
    Ints mask = op_ints(op, "mask");
    FOR_EACH (pick, mask)
        if (pick < POISON_INDEX || pick - leading_size(first) >= leading_size(second))
            op_error(op, "has the mask index %lld out of range", (long long)pick);
}

Ints shuffle_picks(const Op *op)
{
    Ints mask = op_ints(op, "mask"), picks = {0};
    int64_t row = element_count(op_result(op)->type) / mask.count;
    FOR_EACH (pick, mask)
        for (int64_t i = 0; i < row; i++)
            PUSH(op->ctx->arena, picks, pick == POISON_INDEX ? pick : pick * row + i);
    return picks;
}

/* A mask that selects exactly one operand -> that operand; constants -> a constant */
Fold fold_shuffle(Op *op)
{
    Arena *arena = op->ctx->arena;
    Ints mask = op_ints(op, "mask"), lanes = {0};
    int64_t start = 0;
    FOR_EACH (operand, op->operands) {
        if (operand->type == op_result(op)->type &&
            ints_equal(mask, ints_iota(arena, mask.count, start)))
            return (Fold){.value = operand};
        start += leading_size(operand->type);
    }
    FOR_EACH (operand, op->operands) {
        if (!constant_of(operand) || !has_foldable_lanes(operand->type))
            return NO_FOLD;
        for (int i = 0; i < element_count(operand->type); i++)
            PUSH(arena, lanes, constant_bits(constant_of(operand), i));
    }
    return has_foldable_lanes(op_result(op)->type) ? fold_picks(op, lanes, shuffle_picks(op))
                                                   : NO_FOLD;
}

Value *build_shuffle(Builder *b, Value *first, Value *second, Ints picks)
{
    return build_value(
        b, (OpSpec){.code = OP_VECTOR_SHUFFLE,
                    .operands = VALUES(first, second),
                    .attrs = NAMED({"mask", dense_array_attr(int_type(b->ctx, 64), picks)})});
}

/* Casts. */

void verify_shape_cast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    verify_same_element(op, from, to);
    if (element_count(from) != element_count(to) ||
        __builtin_popcount(from->scalable) != __builtin_popcount(to->scalable))
        op_error(op, "cannot change the number of lanes, from %s to %s", type_text(from),
                 type_text(to));
}

Fold fold_shape_cast(Op *op)
{
    Value *source = op_operand(op, 0);
    Type *type = op_result(op)->type;
    if (constant_of(source))
        return (Fold){.constant = constant_attr(type, constant_of(source)->ints)};
    if (source->type != type && defined_by(source, OP_VECTOR_SHAPE_CAST))
        source = op_operand(source->op, 0);
    return (Fold){.value = source->type == type ? source : NULL};
}

Value *build_flattened(Builder *b, Value *vector)
{
    Type *flat = lanes_type(element_count(vector->type), vector->type->element);
    return build_cast(b, OP_VECTOR_SHAPE_CAST, vector, flat);
}

static int64_t row_bits(const Type *type)
{
    return static_product(rank_of(type) ? LAST(type->shape) : 1, type->element->width);
}

void verify_bitcast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    int outer = rank_of(from) ? rank_of(from) - 1 : 0;
    if (!is_number(from->element) || !is_number(to->element))
        op_error(op, "takes vectors of numbers");
    if (rank_of(from) != rank_of(to) || from->scalable != to->scalable ||
        !ints_equal(SLICE(from->shape, 0, outer), SLICE(to->shape, 0, outer)))
        op_error(op, "can change only the last dimension, not %s to %s", type_text(from),
                 type_text(to));
    if (row_bits(from) != row_bits(to))
        op_error(op, "cannot change the bits in a row, from %s to %s", type_text(from),
                 type_text(to));
}

void require_compilable_vector(const Op *op, const Type *type)
{
    if (type->scalable)
        fail(ERROR_COMPILE, op->loc, "cannot compile the scalable type %s", type_text(type));
    if (is_vector(type) && element_count(type) > MAX_LANES)
        fail(ERROR_COMPILE, op->loc, "%s has more lanes than the limit of %d", type_text(type),
             MAX_LANES);
}
