/* The quickest ways between a vector and its lanes as scalars. */
#include "dialect/arith/arith.h"
#include "dialect/vector/vector.h"
#include "transform/lower_vecir/lower_vecir.h"

enum { BLENDED_BITS = 256, FEWEST_BLENDED_LANES = 32 };

/* Moving a lane to a scalar register is the cost of a scalar gather, so 32-bit integers go in
 * pairs, which a shift takes apart. The freeze keeps LLVM from undoing that. */
Values split_into_lanes(Builder *b, Value *vector)
{
    if (defined_by(vector, OP_VECTOR_FROM_ELEMENTS))
        return vector->op->operands;
    Type *element = vector->type->element;
    int64_t count = element_count(vector->type);
    Value *same = splat_source(b, vector), *pairs = NULL, *pair = NULL;
    if (!same && !constant_of(vector) && element == int_type(b->ctx, 32) && count % 2 == 0)
        pairs =
            build_cast(b, OP_VECTOR_BITCAST, vector, lanes_type(count / 2, int_type(b->ctx, 64)));

    Values lanes = {NEW_ARRAY(b->arena, Value *, count), (int)count, 0};
    for (int64_t lane = 0; lane < count; lane++) {
        if (pairs)
            pair = lane % 2 ? build_with_int(b, OP_ARITH_SHRUI, pair, 32)
                            : build_unary(b, OP_LLVM_FREEZE, build_lane(b, pairs, lane / 2));
        lanes.items[lane] = same    ? same
                            : pairs ? build_int_cast(b, pair, element, true)
                                    : build_lane(b, vector, lane);
    }
    return lanes;
}

/* Broadcasts each lane, and blends the halves, so that `lanes` repeat across the register. The
 * fence keeps LLVM from making inserts of the blends. */
static Value *blend_into_register(Builder *b, Values lanes, Type *type)
{
    Type *element = lanes.items[0]->type;
    int width = (int)element_count(type);
    if (lanes.count == 1) {
        Value *lane = build_cast(b, OP_ARITH_BITCAST, lanes.items[0], type->element);
        return build_unary(b, OP_LLVM_ARITHMETIC_FENCE,
                           build_splat(b, is_float(element) ? lanes.items[0] : lane, type));
    }
    int half = lanes.count / 2;
    Value *low = blend_into_register(b, SLICE(lanes, 0, half), type);
    Value *high = blend_into_register(b, SLICE(lanes, half, lanes.count), type);
    Ints picks = ints_iota(b->arena, width, 0);
    for (int lane = 0; lane < width; lane++)
        picks.items[lane] += lane & half ? width : 0;
    return build_shuffle(b, low, high, picks);
}

static Value *blend_loads(Builder *b, Values lanes)
{
    Type *element = lanes.items[0]->type;
    if (lanes.count * element->width == BLENDED_BITS) {
        Type *floats = float_type(b->ctx, element->width == 32 ? FLOAT_F32 : FLOAT_F64);
        return build_cast(b, OP_ARITH_BITCAST,
                          blend_into_register(b, lanes, lanes_type(lanes.count, floats)),
                          lanes_type(lanes.count, element));
    }
    Value *low = blend_loads(b, SLICE(lanes, 0, lanes.count / 2));
    Value *high = blend_loads(b, SLICE(lanes, lanes.count / 2, lanes.count));
    return build_shuffle(b, low, high, ints_iota(b->arena, lanes.count, 0));
}

/* It pays in the long vectors of dependent gathers, where the inserts would queue up. */
static bool should_blend(Value *result, Values lanes)
{
    Type *element = result->type->element;
    FOR_EACH (lane, lanes)
        if (!defined_by(lane, OP_MEMREF_LOAD))
            return false;
    FOR_EACH_USE (use, result)
        if (is_op(use->user, OP_VECIR_EACH_LANE))
            return false;
    return (is_float(element) || (element->kind == TYPE_INT && element->sign == SIGNLESS)) &&
           (element->width == 32 || element->width == 64) && is_power_of_two(lanes.count) &&
           lanes.count >= FEWEST_BLENDED_LANES;
}

Value *join_lanes(Builder *b, Value *result, Values lanes, bool blends_loads)
{
    return blends_loads && should_blend(result, lanes)
               ? blend_loads(b, lanes)
               : build_from_elements(b, result->type, lanes);
}
