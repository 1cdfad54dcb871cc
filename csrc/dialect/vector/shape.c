/* Making vectors and taking them apart. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

/* Broadcast. */

bool is_broadcastable(const Type *from, const Type *to)
{
    int added = rank_of(to) - rank_of(from);
    bool fits = added >= 0;
    for (int d = 0; fits && d < rank_of(from); d++)
        fits = (from->shape.items[d] == 1 && !is_scalable(from, d)) ||
               same_size(from, d, to, added + d);
    return fits;
}

void verify_broadcast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    verify_same_element(op, from, to);
    if (rank_of(to) < rank_of(from))
        op_error(op, "cannot lower the rank, from %s to %s", type_text(from), type_text(to));
    if (!is_broadcastable(from, to))
        op_error(op, "can stretch only fixed dimensions of size 1, not %s to %s", type_text(from),
                 type_text(to));
}

Value *build_splat(Builder *b, Value *value, Type *like)
{
    return build_cast(b, OP_VECTOR_BROADCAST, value, with_element(like, element_of(value->type)));
}

Value *broadcast_scalar(Value *vector)
{
    while (defined_by(vector, OP_VECTOR_BROADCAST))
        vector = op_operand(vector->op, 0);
    return is_vector(vector->type) ? NULL : vector;
}

Value *splat_source(Builder *b, Value *vector)
{
    Attr *constant = constant_of(vector);
    if (constant && is_splat(constant))
        return build_constant(b, constant_attr(element_of(vector->type), constant->ints));
    return broadcast_scalar(vector);
}

void verify_fma(Op *op)
{
    if (!is_float(op_result(op)->type->element))
        op_error(op, "needs vectors of floats, not %s", type_text(op_result(op)->type));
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
    if (!has_foldable_lanes(type) && rank_of(type) > 1) {
        Ints shape = ints_filled(b->arena, rank_of(type) - dimension, 1);
        shape.items[0] = type->shape.items[dimension];
        return build_splat(b, build_iota(b, with_shape(type, shape)), type);
    }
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
    key.scalable = whole->scalable >> depth;
    return unique_type(op->ctx, key);
}

static void verify_position(Op *op, Type *whole, Type *part)
{
    Ints position = op_ints(op, "static_position");
    Type *expected = part_type(op, whole);
    verify_mixed(op, "position", position.count);
    bool wraps_scalar = is_op(op, OP_VECTOR_EXTRACT) && position.count && !is_vector(expected) &&
                        part == lanes_type(1, expected);
    if (part != expected && !wraps_scalar)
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
    return only_type(part_type(op, op_operand(op, 0)->type));
}

void verify_extract(Op *op)
{
    verify_position(op, op_operand(op, 0)->type, op_result(op)->type);
}

void verify_insert(Op *op)
{
    verify_position(op, op_operand(op, 1)->type, op_operand(op, 0)->type);
}

static Value *build_positioned(Builder *b, OpCode code, Values operands, Ints position)
{
    Attr *statics = dense_array_attr(int_type(b->ctx, 64), position);
    return build_value(
        b,
        (OpSpec){.code = code, .operands = operands, .attrs = NAMED({"static_position", statics})});
}

Value *build_extract(Builder *b, Value *vector, Ints position)
{
    return build_positioned(b, OP_VECTOR_EXTRACT, VALUES(vector), position);
}

Value *build_lane(Builder *b, Value *vector, int64_t lane)
{
    return build_extract(b, vector, INTS(lane));
}

Value *build_lane_at(Builder *b, Value *vector, Value *lane)
{
    return build_positioned(b, OP_VECTOR_EXTRACT, VALUES(vector, lane), INTS(DYNAMIC));
}

Value *build_insert_lane(Builder *b, Value *part, Value *vector, int64_t lane)
{
    return build_positioned(b, OP_VECTOR_INSERT, VALUES(part, vector), INTS(lane));
}

Value *build_insert_lane_at(Builder *b, Value *part, Value *vector, Value *lane)
{
    return build_positioned(b, OP_VECTOR_INSERT, VALUES(part, vector, lane), INTS(DYNAMIC));
}

/* From and to elements. */

/* The type is looked at first, since it decides what the operands must be. */
void parse_from_elements(Parser *p, OpSpec *spec)
{
    Parser ahead = *p;
    NamedAttrs attrs = {0};
    parse_operands(&ahead);
    parse_attr_dict(&ahead, &attrs);
    expect(&ahead, ":");
    if (parse_type(&ahead)->scalable)
        parse_error(here(p), "'vector.from_elements' cannot make a scalable vector");
    parse_with_syntax(p, p->ctx->ops->by_code[spec->code], spec);
}

void verify_from_elements(Op *op)
{
    Type *type = op_result(op)->type;
    if (type->scalable)
        op_error(op, "cannot make a scalable vector");
    if (!has_static_shape(type))
        op_error(op, "needs a static shape, not %s", type_text(type));
    if (op->operands.count != element_count(type))
        op_error(op, "needs %lld elements for %s, not %d", (long long)element_count(type),
                 type_text(type), op->operands.count);
}

Types infer_to_elements(Op *op)
{
    Type *type = op_operand(op, 0)->type;
    if (!is_vector(type) || !has_foldable_lanes(type))
        op_error(op, "needs a vector of fixed length, with at most %d lanes", MAX_LANES);
    Types elements = {0};
    while (elements.count < element_count(type))
        PUSH(op->ctx->arena, elements, type->element);
    return elements;
}

Values build_elements(Builder *b, Value *vector)
{
    Values elements = {0};
    vector = build_flattened(b, vector);
    while (elements.count < element_count(vector->type))
        PUSH(b->arena, elements, build_lane(b, vector, elements.count));
    return elements;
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
    return only_type(vector_type(shape, first->element));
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

Value *build_shuffle(Builder *b, Value *first, Value *second, Ints picks)
{
    return build_value(
        b, (OpSpec){.code = OP_VECTOR_SHUFFLE,
                    .operands = VALUES(first, second),
                    .attrs = NAMED({"mask", dense_array_attr(int_type(b->ctx, 64), picks)})});
}

Value *build_concatenation(Builder *b, Values vectors)
{
    if (vectors.count == 1)
        return vectors.items[0];
    int half = (vectors.count + 1) / 2;
    Value *low = build_concatenation(b, SLICE(vectors, 0, half));
    Value *high = build_concatenation(b, SLICE(vectors, half, vectors.count));
    int lanes = (int)(element_count(low->type) + element_count(high->type));
    return build_shuffle(b, low, high, ints_iota(b->arena, lanes, 0));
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

Value *build_flattened(Builder *b, Value *vector)
{
    Type flat = *vector->type;
    flat.shape = INTS(element_count(vector->type));
    flat.scalable = flat.scalable != 0;
    return build_cast(b, OP_VECTOR_SHAPE_CAST, vector, unique_type(b->ctx, flat));
}

Value *build_sign_cast(Builder *b, Value *value, Type *element)
{
    if (is_vector(value->type))
        return build_cast(b, OP_VECTOR_BITCAST, value, with_element(value->type, element));
    if (value->type == element)
        return value;
    Value *vector = build_splat(b, value, lanes_type(1, element));
    return build_lane(b, build_sign_cast(b, vector, element), 0);
}

int64_t row_bits(const Type *type)
{
    return static_product(rank_of(type) ? LAST(type->shape) : 1,
                          (is_vector(type) ? type->element : type)->width);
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
