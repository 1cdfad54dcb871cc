/* What is loaded backwards is turned round as late as possible. Often that is never: it may be
 * stored backwards again, or only be asked whether any lane is on. */
#include "transform/vectorize/widen.h"

/* The vector that `value` reverses, or NULL. */
static Value *reversal_source(const Value *value)
{
    Op *shuffle = defined_by(value, OP_VECTOR_SHUFFLE);
    if (!shuffle || op_operand(shuffle, 0)->type != value->type)
        return NULL;
    Ints picks = op_ints(shuffle, "mask");
    for (int lane = 0; lane < picks.count; lane++)
        if (picks.items[lane] != picks.count - 1 - lane)
            return NULL;
    return op_operand(shuffle, 0);
}

Value *build_reversal(Builder *b, Value *vector)
{
    if (reversal_source(vector))
        return reversal_source(vector);
    Ints picks = {0};
    for (int64_t lane = element_count(vector->type) - 1; lane >= 0; lane--)
        PUSH(b->arena, picks, lane);
    return build_shuffle(b, vector, vector, picks);
}

Value *in_either_order(Value *vector)
{
    return reversal_source(vector) ? reversal_source(vector) : vector;
}

Value *build_before_reversal(Builder *b, OpSpec elementwise)
{
    Values sources = {0};
    bool has_reversal = false;
    FOR_EACH (operand, elementwise.operands) {
        if (!reversal_source(operand) && is_vector(operand->type) && !splat_source(b, operand))
            return build_value(b, elementwise);
        has_reversal |= reversal_source(operand) != NULL;
        PUSH(b->arena, sources, in_either_order(operand));
    }
    elementwise.operands = sources;
    Value *result = build_value(b, elementwise);
    return has_reversal ? build_reversal(b, result) : result;
}
