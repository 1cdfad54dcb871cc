/* Moves the mask of each `vector.mask` into the op that it holds. */
#include "dialect/arith/arith.h"
#include "rewrite/rewrite.h"
#include "transform/lower_vector/lower_vector.h"
#include "transform/passes.h"

static Value *mask_transfer(Builder *b, Op *op, Value *mask, Value *pass_thru)
{
    Transfer t = transfer_of(op);
    t.mask = t.mask ? build_and(b, t.mask, mask) : mask;
    Op *masked = build_transfer(b, t);
    masked->attrs = op->attrs;
    if (pass_thru)
        return build_select(b, build_in_vector_order(b, t, mask), op_result(masked), pass_thru);
    return masked->results.count ? op_result(masked) : NULL;
}

static Value *with_operand(Builder *b, Op *op, int position, Value *operand)
{
    OpSpec spec = spec_of(op);
    spec.operands.items[position] = operand;
    return op_result(build_op(b, spec));
}

/* The identity of minnumf and maxnumf is NaN, but the extreme of no lanes is an infinity. */
static Value *mask_reduction(Builder *b, Op *op, Value *mask)
{
    CombiningKind kind = combining_kind(op);
    Value *result = with_operand(b, op, 0, build_neutralized(b, kind, op_operand(op, 0), mask));
    if (op_named(op, "acc") || (kind != KIND_MINNUMF && kind != KIND_MAXNUMF))
        return result;
    kind = kind == KIND_MINNUMF ? KIND_MINIMUMF : KIND_MAXIMUMF;
    return build_select(b, build_any(b, mask), result,
                        build_constant(b, combining_identity(kind, result->type)));
}

static Value *mask_op(Builder *b, Op *op, Value *mask, Value *pass_thru)
{
    switch (op_code(op)) {
    case OP_VECTOR_GATHER:
        return with_operand(b, op, op->operands.count - 2,
                            build_and(b, op_named(op, "mask"), mask));
    case OP_VECTOR_REDUCTION:
    case OP_VECTOR_MULTI_REDUCTION:
        return mask_reduction(b, op, mask);
    case OP_VECTOR_CONTRACT:
        require_compilable_vectors(op);
        require_compilable_vector(op, mask->type);
        return lower_contract(b, op, mask);
    case OP_VECTOR_OUTERPRODUCT: {
        Value *product = op_result(build_op(b, spec_of(op))), *acc = op_named(op, "acc");
        return acc ? build_select(b, mask, product, acc) : product;
    }
    default:
        return mask_transfer(b, op, mask, pass_thru);
    }
}

/* A contraction has no place for a mask, so it is unrolled, which needs sizes that are fixed. */
static void lower_mask(Builder *b, Op *op, void *unrolls)
{
    if (!is_op(op, OP_VECTOR_MASK))
        return;
    Op *inner = masked_op(op);
    Value *mask = op_named(op, "mask");
    if (!inner)
        unwrap_mask(b, op);
    else if (!is_op(inner, OP_VECTOR_CONTRACT) || (*(bool *)unrolls && !mask->type->scalable))
        replace_op_with(op, mask_op(b, inner, mask, op_named(op, "passthru")));
}

static void lower_masks(Op *module, bool unrolls)
{
    if (may_hold(module, NAMES("vector.mask")))
        rewrite_once(module, lower_mask, &unrolls);
}

void move_masks_into_ops(Op *module)
{
    lower_masks(module, false);
}

void lower_vector_mask(Op *module, const PassInput *input)
{
    (void)input;
    lower_masks(module, true);
}
