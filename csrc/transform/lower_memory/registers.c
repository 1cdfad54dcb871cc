/* Cutting a vector into registers of integers, which is what the shuffle instructions take. */
#include "dialect/arith/arith.h"
#include "transform/lower_memory/lower_memory.h"

bool fits_shuffles(const Type *vector)
{
    Type *element = vector->element;
    return rank_of(vector) == 1 && element->width == 8 * byte_size(element) &&
           (is_float(element) || element->sign == SIGNLESS);
}

Value *with_integer_lanes(Builder *b, Value *vector)
{
    Type *element = vector->type->element, *integer = int_type(b->ctx, element->width);
    return is_float(element)
               ? build_cast(b, OP_ARITH_BITCAST, vector, with_element(vector->type, integer))
               : build_int_cast(b, vector, integer, false);
}

Value *with_lanes_of(Builder *b, Value *integers, Type *element)
{
    return is_float(element)
               ? build_cast(b, OP_ARITH_BITCAST, integers, with_element(integers->type, element))
               : build_int_cast(b, integers, element, false);
}

Value *build_slice(Builder *b, Value *vector, int64_t first, int64_t count)
{
    int64_t lanes = element_count(vector->type);
    Ints picks = {0};
    for (int64_t lane = first; lane < first + count; lane++)
        PUSH(b->arena, picks, min_int(lane, lanes));
    return build_shuffle(b, vector, first + count > lanes ? build_zero(b, vector->type) : vector,
                         picks);
}

Value *call_shuffle(Builder *b, const Shuffle *shuffle, Values operands)
{
    Type *own = lanes_type(shuffle->lanes, int_type(b->ctx, shuffle->bits));
    Values cast = {0};
    FOR_EACH (operand, operands)
        PUSH(b->arena, cast,
             is_bool(operand->type->element) ? operand
                                             : build_cast(b, OP_VECTOR_BITCAST, operand, own));
    Value *result = build_value(
        b, (OpSpec){.code = OP_LLVM_CALL_INTRINSIC,
                    .operands = cast,
                    .results = TYPES(own),
                    .attrs = NAMED({"intrin", string_attr(b->ctx, shuffle->intrinsic)})});
    return build_cast(b, OP_VECTOR_BITCAST, result, operands.items[0]->type);
}
