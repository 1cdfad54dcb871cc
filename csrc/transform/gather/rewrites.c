#include "transform/gather/rewrites.h"

static bool has_masked_gather(Op *module)
{
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_VECTOR_GATHER) && is_op(parent_op(op), OP_VECTOR_MASK))
            return true;
    return false;
}

void rewrite_indexed_accesses(Op *module, const PassInput *input, Lowering *lower, void *data)
{
    if (has_masked_gather(module))
        lower_vector_mask(module, input);
    rewrite_once(module, lower, data);
    remove_dead_ops(module);
}

void replace_flattened(Builder *b, Op *op, Value *result)
{
    if (is_op(op, OP_VECTOR_GATHER))
        result = build_cast(b, OP_VECTOR_SHAPE_CAST, result, op_result(op)->type);
    replace_op_with(op, result);
}
