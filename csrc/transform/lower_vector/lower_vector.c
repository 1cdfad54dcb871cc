#include "transform/lower_vector/lower_vector.h"

#include "dialect/memref/memref.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"

static Values split_into_halves(Builder *b, Op *op)
{
    Values halves = {0};
    FOR_EACH (result, op->results)
        PUSH(b->arena, halves,
             build_picked(b, op_operand(op, 0), lane_picks(result), result->type));
    return halves;
}

static void lower_op(Builder *b, Op *op, void *data)
{
    (void)data;
    require_compilable_vectors(op);
    switch (op_code(op)) {
    case OP_VECTOR_TRANSFER_READ:
    case OP_VECTOR_TRANSFER_WRITE:
        if (is_memref(access_base(op)->type))
            replace_op_with(op, lower_transfer(b, op));
        break;
    case OP_VECTOR_CONTRACT:
        replace_op_with(op, lower_contract(b, op, NULL));
        break;
    case OP_VECTOR_MULTI_REDUCTION:
        replace_op_with(op, lower_multi_reduction(b, op));
        break;
    case OP_VECTOR_OUTERPRODUCT:
        replace_op_with(op, lower_outerproduct(b, op));
        break;
    case OP_VECTOR_SCAN:
        replace_op(op, lower_scan(b, op));
        break;
    case OP_VECTOR_FMA:
        replace_op(op,
                   build_op(b, (OpSpec){.code = OP_MATH_FMA, .operands = op->operands})->results);
        break;
    case OP_VECTOR_TO_ELEMENTS:
        replace_op(op, build_elements(b, op_operand(op, 0)));
        break;
    case OP_VECTOR_DEINTERLEAVE:
        replace_op(op, split_into_halves(b, op));
        break;
    default:
        break;
    }
}

void lower_vector_ops(Op *module, const PassInput *input)
{
    fix_vscale(module, input);
    lower_vector_mask(module, input);
    if (module->ctx->has_vectors)
        rewrite_once(module, lower_op, NULL);
}
