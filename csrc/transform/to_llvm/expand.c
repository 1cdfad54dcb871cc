/* The ops that have no counterpart in LLVM, written with those that have. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/lower_vecir/lower_vecir.h"
#include "transform/to_llvm/convert.h"

/* The truncated quotient, moved by one where there is a remainder on the wrong side. */
static Value *expand_rounded_division(Builder *b, Op *op)
{
    Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    bool is_signed = is_signed_division(op), down = is_op(op, OP_ARITH_FLOORDIVSI);
    Value *quotient = build_binary(b, is_signed ? OP_ARITH_DIVSI : OP_ARITH_DIVUI, x, y);
    Value *moves = build_cmpi(b, CMP_NE, build_mul(b, quotient, y), x);
    if (is_signed)
        moves = build_and(
            b, moves,
            build_cmpi_with(b, down ? CMP_SLT : CMP_SGE, build_binary(b, OP_ARITH_XORI, x, y), 0));
    return build_select(b, moves, build_with_int(b, OP_ARITH_ADDI, quotient, down ? -1 : 1),
                        quotient);
}

/* Older LLVMs cannot select their own intrinsic for this. Equal operands differ at most in the
 * sign of zero, which their bits decide. */
static Value *build_propagating_extreme(Builder *b, bool least, Value *x, Value *y)
{
    Type *bits = with_element(x->type, int_type(b->ctx, element_of(x->type)->width));
    Value *tied = build_binary(b, least ? OP_ARITH_ORI : OP_ARITH_ANDI,
                               build_cast(b, OP_ARITH_BITCAST, x, bits),
                               build_cast(b, OP_ARITH_BITCAST, y, bits));
    Value *chosen = build_select(b, build_cmpf(b, least ? FCMP_OLT : FCMP_OGT, x, y), x, y);
    chosen = build_select(b, build_cmpf(b, FCMP_OEQ, x, y),
                          build_cast(b, OP_ARITH_BITCAST, tied, x->type), chosen);
    return build_select(b, build_cmpf(b, FCMP_UNO, x, x), x, chosen);
}

static Value *reduce_pair(Builder *b, CombiningKind kind, Value *x, Value *y)
{
    if (kind == KIND_MINIMUMF || kind == KIND_MAXIMUMF)
        return build_propagating_extreme(b, kind == KIND_MINIMUMF, x, y);
    return build_binary(b, combining_op(kind, element_of(x->type)), x, y);
}

/* Halves the vector while it can, unless floats must be combined in order. */
static Value *expand_reduction(Builder *b, Op *op)
{
    CombiningKind kind = op_enum(op, "kind");
    Value *vector = build_flattened(b, op_operand(op, 0)), *total = op_named(op, "acc");
    Type *element = vector->type->element;
    int lanes = (int)element_count(vector->type);
    if (is_bool(element) && (kind == KIND_OR || kind == KIND_AND) && lanes <= MAX_INT_WIDTH) {
        Value *bits = build_mask_bits(b, vector);
        Value *answer = kind == KIND_OR ? build_cmpi_with(b, CMP_NE, bits, 0)
                                        : build_cmpi_with(b, CMP_EQ, bits, -1);
        return total ? reduce_pair(b, kind, total, answer) : answer;
    }

    bool in_order = is_float(element) && (kind == KIND_ADD || kind == KIND_MUL) &&
                    !allows_fastmath(op, "reassoc");
    for (; !in_order && lanes % 2 == 0; lanes /= 2)
        vector = reduce_pair(
            b, kind, build_shuffle(b, vector, vector, ints_iota(b->arena, lanes / 2, 0)),
            build_shuffle(b, vector, vector, ints_iota(b->arena, lanes / 2, lanes / 2)));
    for (int lane = 0; lane < lanes; lane++)
        total = total ? reduce_pair(b, kind, total, build_lane(b, vector, lane))
                      : build_lane(b, vector, lane);
    return total;
}

/* Each bound is clamped first, so that the lanes can be compared in 32 bits. */
static Value *expand_create_mask(Builder *b, Op *op)
{
    Type *type = op_result(op)->type, *narrow = int_type(b->ctx, 32);
    Value *mask = build_all_on(b, type);
    for (int d = 0; d < op->operands.count; d++) {
        Value *bound = build_with_int(b, OP_ARITH_MAXSI, op_operand(op, d), 0);
        bound =
            build_int_cast(b, build_with_int(b, OP_ARITH_MINSI, bound, MAX_LANES), narrow, false);
        Value *coordinates = build_coordinates(b, with_element(type, narrow), d);
        mask = build_and(b, mask, build_cmpi(b, CMP_SLT, coordinates, build_splat(b, bound, type)));
    }
    return mask;
}

static Value *expand_float_test(Builder *b, Op *op)
{
    Value *x = op_operand(op, 0);
    if (is_op(op, OP_MATH_ISNAN))
        return build_cmpf(b, FCMP_UNO, x, x);
    return build_cmpf(b, is_op(op, OP_MATH_ISINF) ? FCMP_OEQ : FCMP_OLT,
                      build_unary(b, OP_MATH_ABSF, x), build_float(b, x->type, INFINITY));
}

static Value *expand_lane_by_lane(Builder *b, Op *op)
{
    Op *each = build_lane_by_lane(b, op, build_all_on(b, op_result(op)->type));
    Op *reshaped = build_op(b, (OpSpec){.code = OP_VECTOR_SHAPE_CAST,
                                        .operands = each->results,
                                        .results = TYPES(op_result(op)->type)});
    Builder before = builder_before(each);
    lower_each_lane(&before, each, false);
    return op_result(reshaped);
}

static Value *expansion_of(Builder *b, Op *op)
{
    switch (op_code(op)) {
    case OP_ARITH_CEILDIVSI:
    case OP_ARITH_CEILDIVUI:
    case OP_ARITH_FLOORDIVSI:
        return expand_rounded_division(b, op);
    case OP_ARITH_MINIMUMF:
    case OP_ARITH_MAXIMUMF:
        return build_propagating_extreme(b, is_op(op, OP_ARITH_MINIMUMF), op_operand(op, 0),
                                         op_operand(op, 1));
    case OP_MATH_ISNAN:
    case OP_MATH_ISINF:
    case OP_MATH_ISFINITE:
        return expand_float_test(b, op);
    case OP_MATH_RSQRT:
        return build_binary(b, OP_ARITH_DIVF, build_float(b, op_result(op)->type, 1),
                            build_unary(b, OP_MATH_SQRT, op_operand(op, 0)));
    case OP_VECTOR_REDUCTION:
        return expand_reduction(b, op);
    case OP_VECTOR_CREATE_MASK:
        return expand_create_mask(b, op);
    case OP_VECTOR_CONSTANT_MASK:
    case OP_VECTOR_STEP:
        return fold_op(b, op);
    default:
        return needs_libm(op) && is_vector(op_result(op)->type) ? expand_lane_by_lane(b, op) : NULL;
    }
}

static void expand(Builder *b, Op *op, void *data)
{
    (void)data;
    require_compilable_vectors(op);
    Value *expanded = expansion_of(b, op);
    if (expanded)
        replace_op_with(op, expanded);
}

void expand_for_llvm(Op *module)
{
    rewrite_once(module, expand, NULL);
}
