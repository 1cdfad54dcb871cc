/* The ops that compute on the lanes of a large vector, as linalg ops. Lanes are combined in the
 * same order as those of a small one. */
#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/llvm/llvm.h"
#include "dialect/vecir/attributes.h"
#include "ir/affine.h"
#include "transform/desugar/desugar.h"
#include "transform/lower_vector/large.h"
#include "transform/lower_vector/lower_vector.h"

/* A check has no result, so it gives its condition, which nothing uses. */
static Value *spill_elementwise(Spiller *s, Builder *b, Op *op)
{
    Generator g = begin_generator(b, (op->results.count ? op_result(op) : op_operand(op, 0))->type);
    OpSpec spec = spec_of(op);
    spec.code = is_op(op, OP_VECTOR_FMA) ? OP_MATH_FMA : spec.code;
    for (int i = 0; i < spec.operands.count; i++)
        spec.operands.items[i] = lane_at(s, &g.body, op_operand(op, i), g.position);
    FOR_EACH (result, op->results)
        spec.results.items[0] = result->type->element;
    Op *scalar = build_op(&g.body, spec);
    return end_generator(s, b, &g, op->results.count ? op_result(scalar) : op_operand(scalar, 0));
}

static Value *spill_outerproduct(Spiller *s, Builder *b, Op *op)
{
    Generator g = begin_generator(b, op_result(op)->type);
    Value *x = lane_at(s, &g.body, op_named(op, "lhs"), SLICE(g.position, 0, 1));
    Value *y = lane_at(s, &g.body, op_named(op, "rhs"), SLICE(g.position, 1, g.position.count));
    Value *acc = op_named(op, "acc");
    return end_generator(
        s, b, &g,
        acc ? multiply_into(&g.body, combining_kind(op), x, y, lane_at(s, &g.body, acc, g.position))
            : combine_lanes(&g.body, KIND_MUL, x, y));
}

/* The body of a generic that combines `inputs` into `acc`, which is a vector or a scalar. */
static Builder begin_reduction(Spiller *s, Builder *b, Values inputs, Value *acc, Attrs maps)
{
    Values tensors = {0};
    FOR_EACH (input, inputs)
        PUSH(b->arena, tensors, tensor_of(s, input));
    Value *totals = is_vector(acc->type)
                        ? tensor_of(s, acc)
                        : op_result(build_fill(b, acc, build_empty(b, NO_VALUES, acc->type)));
    Op *generic = build_generic(b, tensors, VALUES(totals), maps);
    set_attr(generic, IMPLICIT_ATTR, unit_attr(b->ctx));
    return builder_at_end(op_block(generic, 0), b->loc);
}

static Value *end_reduction(Spiller *s, Builder *b, Builder *body, Value *total, Type *type)
{
    build_linalg_yield(body, VALUES(total));
    Value *tensor = op_result(body->block->region->op);
    return is_vector(type) ? vector_from(s, b, tensor) : build_tensor_element(b, tensor, NO_VALUES);
}

static Value *spill_contraction(Spiller *s, Builder *b, Op *op)
{
    Value *acc = op_named(op, "acc");
    Builder body = begin_reduction(s, b, SLICE(op->operands, 0, 2), acc,
                                   op_attr(op, "indexing_maps")->elements);
    Value **args = body.block->args.items;
    Value *x = widened_factor(&body, op, args[0]), *y = widened_factor(&body, op, args[1]);
    CombiningKind kind = combining_kind(op);
    Value *total = is_vector(acc->type)
                       ? multiply_into(&body, kind, x, y, args[2])
                       : combine_lanes(&body, kind, args[2], combine_lanes(&body, KIND_MUL, x, y));
    return end_reduction(s, b, &body, total, acc->type);
}

static Value *spill_reduction(Spiller *s, Builder *b, Op *op)
{
    Value *source = op_operand(op, 0), *acc = op_named(op, "acc");
    int rank = rank_of(source->type);
    Ints kept = is_op(op, OP_VECTOR_REDUCTION)
                    ? (Ints){0}
                    : other_dimensions(b->arena, rank, op_ints(op, "reduction_dims"));
    if (!acc)
        acc = build_constant(b, combining_identity(combining_kind(op), source->type->element));
    Builder body = begin_reduction(s, b, VALUES(source), acc,
                                   ATTRS(projection_map(b->ctx, rank, ints_iota(b->arena, rank, 0)),
                                         projection_map(b->ctx, rank, kept)));
    Value **args = body.block->args.items;
    return end_reduction(s, b, &body, combine_lanes(&body, combining_kind(op), args[1], args[0]),
                         acc->type);
}

bool spill_arithmetic(Spiller *s, Builder *b, Op *op, Value **result)
{
    /* A scalar has no op that drops its signedness. */
    FOR_EACH (operand, op->operands)
        if (element_of(operand->type)->sign != SIGNLESS)
            return false;
    if (is_op(op, OP_VECTOR_CONTRACT))
        *result = spill_contraction(s, b, op);
    else if (is_op(op, OP_VECTOR_REDUCTION) || is_op(op, OP_VECTOR_MULTI_REDUCTION))
        *result = spill_reduction(s, b, op);
    else if (is_op(op, OP_VECTOR_OUTERPRODUCT))
        *result = spill_outerproduct(s, b, op);
    else if ((has_trait(op, TRAIT_ELEMENTWISE) && !is_llvm_op(op)) || is_op(op, OP_VECIR_INDEX) ||
             (is_op(op, OP_VECIR_CHECK) && is_large(s, op_operand(op, 0)->type)))
        *result = spill_elementwise(s, b, op);
    return *result != NULL;
}
