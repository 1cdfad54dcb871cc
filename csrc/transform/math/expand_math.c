/* Expands math functions of f32 and f64 vectors into arithmetic. The rest, and scalars, are left
 * for `convert-to-llvm`, which calls libm. The same walk serves tuning/integers.h. */
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
#include "rewrite/rewrite.h"
#include "transform/math/functions.h"
#include "transform/passes.h"
#include "transform/tuning/integers.h"

/* LLVM's time grows faster than a formula's length, and the loop that calls libm is short. */
enum { MOST_EXPANDED_LANES = 256 };

static UnaryFormula *const unary_formulas[OP_COUNT] = {
    [OP_MATH_EXP] = expand_exp,     [OP_MATH_EXP2] = expand_exp2, [OP_MATH_EXPM1] = expand_expm1,
    [OP_MATH_LOG] = expand_log,     [OP_MATH_LOG2] = expand_log2, [OP_MATH_LOG10] = expand_log10,
    [OP_MATH_LOG1P] = expand_log1p, [OP_MATH_ERF] = expand_erf,   [OP_MATH_SIN] = expand_sin,
    [OP_MATH_COS] = expand_cos,     [OP_MATH_TAN] = expand_tan,   [OP_MATH_ASIN] = expand_asin,
    [OP_MATH_ACOS] = expand_acos,   [OP_MATH_ATAN] = expand_atan, [OP_MATH_SINH] = expand_sinh,
    [OP_MATH_COSH] = expand_cosh,   [OP_MATH_TANH] = expand_tanh,
};

static BinaryFormula *const binary_formulas[OP_COUNT] = {
    [OP_MATH_ATAN2] = expand_atan2,
    [OP_MATH_POWF] = expand_pow,
};

/* The other lanes keep the formula's value, so no result depends on its neighbours. */
static Value *mend_hard_lanes(Builder *b, Op *op, Value *hard_lanes, Value *result)
{
    Value *any_is_hard = build_any(b, build_flattened(b, hard_lanes));
    Op *branch = build_cold_if(b, any_is_hard, TYPES(result->type));
    Builder some = builder_in(branch, 0), none = builder_in(branch, 1);
    Value *by_libm = op_result(build_lane_by_lane(&some, op, hard_lanes));
    by_libm = build_cast(&some, OP_VECTOR_SHAPE_CAST, by_libm, result->type);
    build_yield(&some, VALUES(build_select(&some, hard_lanes, by_libm, result)));
    build_yield(&none, VALUES(result));
    return op_result(branch);
}

static bool has_formulas(const Type *type)
{
    return is_vector(type) && !type->scalable && element_count(type) <= MOST_EXPANDED_LANES &&
           (type->element->format == FLOAT_F32 || type->element->format == FLOAT_F64);
}

static void expand_function(Builder *b, Op *op, void *data)
{
    const Target *target = data;
    UnaryFormula *unary = unary_formulas[op_code(op)];
    BinaryFormula *binary = binary_formulas[op_code(op)];
    if (!unary && !binary)
        expand_integer_op(b, op, target);
    if ((!unary && !binary) || !has_formulas(op_result(op)->type))
        return;

    Formula f = formula_for(b, op_result(op)->type, target->has_fma);
    Value *x = op_operand(op, 0);
    Value *result = unary ? unary(&f, x) : binary(&f, x, op_operand(op, 1));
    if (result)
        replace_op_with(op, f.hard_lanes ? mend_hard_lanes(b, op, f.hard_lanes, result) : result);
}

void expand_math(Op *module, const PassInput *input)
{
    rewrite_once(module, expand_function, (void *)input->target);
}
