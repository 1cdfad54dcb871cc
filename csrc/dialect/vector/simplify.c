/* Patterns for the ops that move lanes. */
#include "dialect/arith/arith.h"
#include "dialect/ub/ub.h"
#include "dialect/vector/hooks.h"

/* Patterns that look at every lane leave longer vectors alone. */
enum { MOST_TRACED_LANES = 1024 };

/* The operands that lanes come from, without the positions. */
static Values lane_sources(const Op *op)
{
    return SLICE(op->operands, 0, op->operands.count - op_named_group(op, "position").count);
}

/* Lanes that all come from poison, or from a poison position -> poison */
static Value *spread_poison(Builder *b, Op *op)
{
    Values sources = lane_sources(op);
    bool poisoned = true;
    FOR_EACH (source, sources)
        poisoned = poisoned && is_poison(source);
    if (is_op(op, OP_VECTOR_EXTRACT) || is_op(op, OP_VECTOR_INSERT))
        poisoned |= ints_count(op_ints(op, "static_position"), POISON_INDEX) > 0;
    if (is_op(op, OP_VECTOR_SHUFFLE))
        poisoned |= ints_all(op_ints(op, "mask"), POISON_INDEX);
    return poisoned ? build_poison(b, op_result(op)->type) : NULL;
}

/* Lanes that all come from one scalar -> its broadcast */
static Value *spread_scalar(Builder *b, Op *op)
{
    Values sources = lane_sources(op);
    Value *scalar = broadcast_scalar(sources.items[0]);
    if (!scalar || (is_op(op, OP_VECTOR_BROADCAST) && scalar == sources.items[0]))
        return NULL;
    FOR_EACH (source, sources)
        if (broadcast_scalar(source) != scalar)
            return NULL;
    return build_splat(b, scalar, op_result(op)->type);
}

/* f(f(x)) -> f(x) for a broadcast or a cast, and
 * transpose(transpose(x, p), q) -> transpose(x, r), where r[i] = p[q[i]] */
static Value *merge_twins(Builder *b, Op *op)
{
    Op *inner = defined_by(op_operand(op, 0), op_code(op));
    if (inner && is_op(op, OP_VECTOR_TRANSPOSE))
        return build_transpose(
            b, op_operand(inner, 0),
            permuted(b->arena, op_ints(inner, "permutation"), op_ints(op, "permutation")));
    if (inner && (is_op(op, OP_VECTOR_BROADCAST) || is_op(op, OP_VECTOR_SHAPE_CAST) ||
                  is_op(op, OP_VECTOR_BITCAST)))
        return build_cast(b, op_code(op), op_operand(inner, 0), op_result(op)->type);
    return NULL;
}

/* Lanes of one value, in some order. */
typedef struct {
    Value *source;
    Ints picks;
} Origin;

static bool add_to_origin(Arena *arena, Origin *origin, Value *source, int64_t lane)
{
    PUSH(arena, origin->picks, lane);
    origin->source = origin->source ? origin->source : source;
    return origin->source == source && lane != POISON_INDEX;
}

static bool moves_lanes(const Value *value)
{
    return value->op && value->op->def->canonicalize == simplify_moved_lanes &&
           !is_op(value->op, OP_VECTOR_BITCAST) && element_count(value->type) <= MOST_TRACED_LANES;
}

/* Where the result's lanes were two ops ago, if that is in one value. Poison lanes are never
 * traced: each use of one must see the same value. */
static Origin origin_through_operands(Builder *b, Op *op)
{
    Values sources = lane_sources(op);
    if (!moves_lanes(sources.items[0]) && !moves_lanes(LAST(sources)))
        return (Origin){0};
    Ints picks = lane_picks(op_result(op)), first = lane_picks(sources.items[0]);
    Ints second = sources.count > 1 ? lane_picks(LAST(sources)) : first;
    Origin origin = {0};
    FOR_EACH (pick, picks) {
        if (pick == POISON_INDEX)
            return (Origin){0};
        Value *operand = picked_operand(op, &pick);
        Ints earlier = operand == sources.items[0] ? first : second;
        if (earlier.count == 0)
            return (Origin){0};
        int64_t lane = earlier.items[pick];
        Value *source = picked_operand(operand->op, &lane);
        if (!add_to_origin(b->arena, &origin, source, lane))
            return (Origin){0};
    }
    return origin;
}

/* Where the operands of a `vector.from_elements` were extracted, if that is from one vector. */
static Origin origin_of_elements(Builder *b, Op *op)
{
    Origin origin = {0};
    FOR_EACH (element, op->operands) {
        Ints picks = defined_by(element, OP_VECTOR_TO_ELEMENTS) ? INTS(element->position)
                     : defined_by(element, OP_VECTOR_EXTRACT)   ? lane_picks(element)
                                                                : (Ints){0};
        if (picks.count == 0 ||
            !add_to_origin(b->arena, &origin, op_operand(element->op, 0), picks.items[0]))
            return (Origin){0};
    }
    return origin;
}

static bool is_box_at(Origin origin, Ints corner, Type *box)
{
    Type *whole = origin.source->type;
    int leading = rank_of(whole) - rank_of(box);
    bool fits = leading >= 0;
    for (int d = 0; fits && d < rank_of(box); d++)
        fits = corner.items[leading + d] + box->shape.items[d] <= whole->shape.items[leading + d];
    return fits && ints_equal(origin.picks, box_lanes(whole, corner, box));
}

/* One broadcast, shape cast, extract or slice that gives these lanes, or NULL. */
static Value *build_shortcut(Builder *b, Origin origin, Type *type)
{
    if (!origin.source || !has_foldable_lanes(origin.source->type))
        return NULL;
    Type *from = origin.source->type;
    if (from == type)
        return ints_equal(origin.picks, ints_iota(b->arena, origin.picks.count, 0)) ? origin.source
                                                                                    : NULL;
    if (is_vector(type) && is_broadcastable(from, type) &&
        ints_equal(origin.picks, broadcast_picks(b->arena, from, type)))
        return build_splat(b, origin.source, type);
    if (is_vector(type) &&
        ints_equal(origin.picks, ints_iota(b->arena, (int)element_count(from), 0)))
        return build_cast(b, OP_VECTOR_SHAPE_CAST, origin.source, type);

    Ints corner = ints_filled(b->arena, rank_of(from), 0);
    for (int d = 0; d < corner.count; d++)
        corner.items[d] = lane_coordinate(from, origin.picks.items[0], d);
    int leading = rank_of(from) - rank_of(type);
    if ((is_vector(type) && rank_of(type) == 0) || !is_box_at(origin, corner, type))
        return NULL;
    if (ints_equal(SLICE(from->shape, leading, rank_of(from)), type->shape))
        return build_extract(b, origin.source, SLICE(corner, 0, leading));
    return leading ? NULL : build_extract_strided_slice(b, origin.source, corner, type->shape);
}

/* shuffle(a, b, [0]) -> broadcast(a), for 0-D operands; [0, n, 1, n + 1...] -> interleave(a, b) */
static Value *name_shuffle(Builder *b, Op *op)
{
    Ints mask = op_ints(op, "mask");
    Type *type = op_operand(op, 0)->type;
    if (rank_of(type) == 0 && mask.count == 1)
        return build_splat(b, op_operand(op, (int)mask.items[0]), op_result(op)->type);
    int64_t lanes = element_count(type);
    if (rank_of(type) == 1 && op_operand(op, 1)->type == type && mask.count == 2 * lanes &&
        ints_equal(mask, strided_picks(b->arena, INTS(lanes, 2), INTS(1, lanes), 0)))
        return build_binary(b, OP_VECTOR_INTERLEAVE, op_operand(op, 0), op_operand(op, 1));
    return NULL;
}

/* A position that is a constant in range -> a static one */
static Value *pin_positions(Builder *b, Op *op)
{
    Values dynamic = op_named_group(op, "position");
    if (dynamic.count == 0)
        return NULL;
    Ints position = ints_copy(b->arena, op_ints(op, "static_position"));
    OpSpec spec = {.code = op_code(op), .operands = lane_sources(op)};
    Ints shape = LAST(spec.operands)->type->shape;
    for (int d = 0, used = 0; d < position.count; d++) {
        if (position.items[d] != DYNAMIC)
            continue;
        int64_t at;
        Value *operand = dynamic.items[used++];
        if (get_constant_int(operand, &at) && at >= POISON_INDEX && at < shape.items[d])
            position.items[d] = at;
        else
            PUSH(b->arena, spec.operands, operand);
    }
    if (spec.operands.count == op->operands.count)
        return NULL;
    spec.results = types_of(b->ctx, op->results);
    named_set(b->ctx, &spec.attrs, "static_position",
              dense_array_attr(int_type(b->ctx, 64), position));
    return build_value(b, spec);
}

/* insert(y, insert(x, v, p), p) -> insert(y, v, p) */
static Value *skip_overwritten(Builder *b, Op *op)
{
    Op *earlier = defined_by(op_operand(op, 1), OP_VECTOR_INSERT);
    if (!earlier || op->operands.count > 2 ||
        op_attr(earlier, "static_position") != op_attr(op, "static_position"))
        return NULL;
    OpSpec spec = spec_of(op);
    spec.operands.items[1] = op_operand(earlier, 1);
    return build_value(b, spec);
}

/* extract(create_mask(m, n), [i]) -> create_mask(n), if m is a constant above i; or all-false */
static Value *extract_from_mask(Builder *b, Op *op, Values bounds)
{
    Ints position = op_ints(op, "static_position");
    Type *type = op_result(op)->type;
    for (int d = 0; d < position.count; d++) {
        int64_t bound;
        if (position.items[d] == DYNAMIC || !get_constant_int(bounds.items[d], &bound))
            return NULL;
        if (position.items[d] >= bound)
            return build_int(b, type, false);
    }
    bounds = SLICE(bounds, position.count, bounds.count);
    return bounds.count && rank_of(type) ? build_create_mask(b, type, bounds) : NULL;
}

/* transpose(create_mask(m, n), [1, 0]) -> create_mask(n, m)
 * slice(create_mask(n), offset) -> create_mask(max(n, offset) - offset) */
static Value *move_mask_bounds(Builder *b, Op *op)
{
    Op *mask = defined_by(op_operand(op, 0), OP_VECTOR_CREATE_MASK);
    if (mask && is_op(op, OP_VECTOR_EXTRACT))
        return extract_from_mask(b, op, mask->operands);
    bool transposes = is_op(op, OP_VECTOR_TRANSPOSE);
    if (!mask || (!transposes && !is_op(op, OP_VECTOR_EXTRACT_STRIDED_SLICE)))
        return NULL;
    Values bounds = spec_of(mask).operands;
    Ints given = op_ints(op, transposes ? "permutation" : "offsets");
    for (int d = 0; d < given.count; d++) {
        int64_t n = given.items[d];
        if (transposes)
            bounds.items[d] = op_operand(mask, (int)n);
        else if (n)
            bounds.items[d] = build_with_int(
                b, OP_ARITH_SUBI, build_with_int(b, OP_ARITH_MAXSI, bounds.items[d], n), n);
    }
    return build_create_mask(b, op_result(op)->type, bounds);
}

static Value *simplified(Builder *b, Op *op)
{
    Value *result = spread_poison(b, op);
    result = result ? result : merge_twins(b, op);
    if (result || is_op(op, OP_VECTOR_BITCAST))
        return result;
    result = spread_scalar(b, op);
    result = result ? result : pin_positions(b, op);
    result = result ? result : move_mask_bounds(b, op);
    if (!result && is_op(op, OP_VECTOR_SHUFFLE))
        result = name_shuffle(b, op);
    if (!result && is_op(op, OP_VECTOR_INSERT))
        result = skip_overwritten(b, op);
    if (result || element_count(op_result(op)->type) > MOST_TRACED_LANES)
        return result;
    Origin origin = is_op(op, OP_VECTOR_FROM_ELEMENTS) ? origin_of_elements(b, op)
                                                       : origin_through_operands(b, op);
    return build_shortcut(b, origin, op_result(op)->type);
}

/* deinterleave(interleave(a, b)) -> a, b */
static bool simplify_deinterleave(Op *op)
{
    Op *joined = defined_by(op_operand(op, 0), OP_VECTOR_INTERLEAVE);
    if (!joined || op_operand(joined, 0)->type != op_result(op)->type)
        return false;
    replace_op(op, joined->operands);
    return true;
}

bool simplify_moved_lanes(Builder *b, Op *op)
{
    if (is_op(op, OP_VECTOR_DEINTERLEAVE))
        return simplify_deinterleave(op);
    Value *result = simplified(b, op);
    if (result)
        replace_op_with(op, result);
    return result != NULL;
}

/* to_elements(from_elements(x, y)) -> x, y; and so for a constant or a scalar's broadcast */
bool simplify_to_elements(Builder *b, Op *op)
{
    Value *source = op_operand(op, 0);
    if (!defined_by(source, OP_VECTOR_FROM_ELEMENTS) && !constant_of(source) &&
        !broadcast_scalar(source))
        return false;
    replace_op(op, build_elements(b, source));
    return true;
}
