/* Shapes, and the numbering of lanes. Every op that only moves lanes is described here by its
 * picks, from which both its constant fold and its lowering follow. */
#include "dialect/ub/ub.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"

bool is_scalable(const Type *type, int dimension)
{
    return type->scalable >> dimension & 1;
}

bool same_size(const Type *a, int in_a, const Type *b, int in_b)
{
    return a->shape.items[in_a] == b->shape.items[in_b] &&
           is_scalable(a, in_a) == is_scalable(b, in_b);
}

bool has_foldable_lanes(const Type *type)
{
    return !type->scalable && element_count(type) <= MAX_LANES;
}

Type *with_shape(Type *vector, Ints shape)
{
    Type key = *vector;
    key.shape = shape;
    return unique_type(vector->ctx, key);
}

Type *with_dimension(Type *type, const Type *from, int dimension)
{
    Type key = {.kind = TYPE_VECTOR, .element = element_of(type), .scalable = type->scalable};
    if (rank_of(type) == MAX_RANK)
        fail(ERROR_VERIFY, NO_LOC, "a vector has at most %d dimensions", MAX_RANK);
    key.scalable |= (uint32_t)is_scalable(from, dimension) << rank_of(type);
    PUSH_ALL(type->ctx->arena, key.shape, type->shape);
    PUSH(type->ctx->arena, key.shape, from->shape.items[dimension]);
    return unique_type(type->ctx, key);
}

Type *select_dimensions(Type *vector, Ints dimensions)
{
    Type *type = vector_type((Ints){0}, vector->element);
    FOR_EACH (d, dimensions)
        type = with_dimension(type, vector, (int)d);
    return type;
}

Ints other_dimensions(Arena *arena, int rank, Ints dimensions)
{
    Ints others = {0};
    for (int d = 0; d < rank; d++)
        if (!ints_count(dimensions, d))
            PUSH(arena, others, d);
    return others;
}

void verify_same_element(Op *op, Type *a, Type *b)
{
    if (element_of(a) != element_of(b))
        op_error(op, "needs one element type, but %s and %s differ", type_text(a), type_text(b));
}

void verify_has_dimensions(Op *op, Type *type)
{
    if (!is_vector(type) || rank_of(type) == 0)
        op_error(op, "needs a vector of rank 1 or more, not %s", type_text(type));
}

void require_compilable_vector(const Op *op, const Type *type)
{
    if (type->scalable)
        fail(ERROR_COMPILE, op->loc, "'%s' needs the pass fix-vscale first, since %s is scalable",
             op->def->name, type_text(type));
    if (is_vector(type) && element_count(type) > MAX_LANES)
        fail(ERROR_COMPILE, op->loc, "%s has more lanes than the limit of %d", type_text(type),
             MAX_LANES);
}

void require_compilable_vectors(const Op *op)
{
    FOR_EACH (operand, op->operands)
        require_compilable_vector(op, operand->type);
    FOR_EACH (result, op->results)
        require_compilable_vector(op, result->type);
}

/* Lanes. */

int64_t lane_coordinate(const Type *type, int64_t lane, int dimension)
{
    for (int d = rank_of(type) - 1; d > dimension; d--)
        lane /= type->shape.items[d];
    return lane % type->shape.items[dimension];
}

Ints lane_strides(const Type *type)
{
    Ints strides = ints_filled(type->ctx->arena, rank_of(type), 1);
    for (int d = strides.count - 1; d > 0; d--)
        strides.items[d - 1] = strides.items[d] * type->shape.items[d];
    return strides;
}

Ints strided_picks(Arena *arena, Ints shape, Ints strides, int64_t first)
{
    Ints picks = ints_filled(arena, 1, first);
    for (int d = 0; d < strides.count; d++) {
        Ints outer = picks;
        picks = (Ints){0};
        FOR_EACH (start, outer)
            for (int64_t i = 0; i < shape.items[d]; i++)
                PUSH(arena, picks, start + i * strides.items[d]);
    }
    return picks;
}

/* The lanes of `whole` that a box covers. It spans the last dimensions, and `corner` the first. */
Ints box_lanes(Type *whole, Ints corner, Type *box)
{
    Ints strides = lane_strides(whole);
    int64_t first = 0;
    for (int d = 0; d < corner.count; d++)
        first += corner.items[d] * strides.items[d];
    return strided_picks(whole->ctx->arena, box->shape,
                         SLICE(strides, strides.count - rank_of(box), strides.count), first);
}

Ints broadcast_picks(Arena *arena, Type *from, Type *to)
{
    Ints strides = ints_filled(arena, rank_of(to), 0), own = lane_strides(from);
    for (int d = 0; d < own.count; d++)
        if (from->shape.items[d] > 1)
            strides.items[strides.count - own.count + d] = own.items[d];
    return strided_picks(arena, to->shape, strides, 0);
}

static Ints shuffle_picks(Arena *arena, Ints mask, Type *to)
{
    Ints picks = {0};
    int64_t row = element_count(to) / mask.count;
    FOR_EACH (pick, mask)
        for (int64_t i = 0; i < row; i++)
            PUSH(arena, picks, pick == POISON_INDEX ? pick : pick * row + i);
    return picks;
}

static Ints insertion_picks(Arena *arena, Type *part, Type *whole, Ints corner)
{
    Ints picks = ints_iota(arena, (int)element_count(whole), element_count(part));
    Ints covered = box_lanes(whole, corner, part);
    for (int lane = 0; lane < covered.count; lane++)
        picks.items[covered.items[lane]] = lane;
    return picks;
}

static bool has_known_position(const Op *op)
{
    Ints position = op_ints(op, "static_position");
    return !ints_count(position, DYNAMIC) && !ints_count(position, POISON_INDEX);
}

Ints lane_picks(const Value *result)
{
    Op *op = result->op;
    if (!op || op->operands.count == 0)
        return (Ints){0};
    Arena *arena = op->ctx->arena;
    Type *from = op_operand(op, 0)->type, *to = result->type;
    if (!has_foldable_lanes(from) || !has_foldable_lanes(to))
        return (Ints){0};
    switch (op_code(op)) {
    case OP_VECTOR_BROADCAST:
        return broadcast_picks(arena, from, to);
    case OP_VECTOR_SHUFFLE:
        return shuffle_picks(arena, op_ints(op, "mask"), to);
    case OP_VECTOR_SHAPE_CAST:
        return ints_iota(arena, (int)element_count(to), 0);
    case OP_VECTOR_TRANSPOSE:
        return strided_picks(arena, to->shape,
                             permuted(arena, lane_strides(from), op_ints(op, "permutation")), 0);
    case OP_VECTOR_EXTRACT:
        return has_known_position(op) ? box_lanes(from, op_ints(op, "static_position"), to)
                                      : (Ints){0};
    case OP_VECTOR_INSERT:
        return has_known_position(op)
                   ? insertion_picks(arena, from, to, op_ints(op, "static_position"))
                   : (Ints){0};
    case OP_VECTOR_EXTRACT_STRIDED_SLICE:
        return box_lanes(from, op_ints(op, "offsets"), to);
    case OP_VECTOR_INSERT_STRIDED_SLICE:
        return insertion_picks(arena, from, to, op_ints(op, "offsets"));
    case OP_VECTOR_INTERLEAVE:
        return strided_picks(arena, INTS(element_count(from), 2), INTS(1, element_count(from)), 0);
    case OP_VECTOR_DEINTERLEAVE:
        return strided_picks(arena, INTS(element_count(to)), INTS(2), result->position);
    default:
        return (Ints){0};
    }
}

Value *picked_operand(const Op *op, int64_t *pick)
{
    int64_t split = element_count(op_operand(op, 0)->type);
    if (*pick < split)
        return op_operand(op, 0);
    *pick -= split;
    return op_operand(op, 1);
}

/* A poison lane takes lane 0 of the first operand that is a constant. */
Attr *picked_constant(const Value *result)
{
    Op *op = result->op;
    Attr *filler = NULL;
    FOR_EACH (operand, op->operands) {
        if (!constant_of(operand) && !is_poison(operand))
            return NULL;
        filler = filler ? filler : constant_of(operand);
    }
    Ints picks = filler ? lane_picks(result) : (Ints){0}, bits = {0};
    FOR_EACH (pick, picks) {
        Attr *source = pick == POISON_INDEX ? NULL : constant_of(picked_operand(op, &pick));
        PUSH(op->ctx->arena, bits, source ? constant_bits(source, pick) : constant_bits(filler, 0));
    }
    return picks.count ? constant_attr(result->type, bits) : NULL;
}

Value *build_picked(Builder *b, Value *vector, Ints picks, Type *type)
{
    vector = build_flattened(b, vector);
    if (!is_vector(type))
        return build_lane(b, vector, picks.items[0]);
    return build_cast(b, OP_VECTOR_SHAPE_CAST, build_shuffle(b, vector, vector, picks), type);
}
