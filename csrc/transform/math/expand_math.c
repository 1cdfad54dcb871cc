/* Expands math functions of f32 and f64 vectors into arithmetic. The rest, and most scalars, are
 * left for `convert-to-llvm`, which calls libm. The same walk serves tuning/integers.h. */
#include "dialect/scf/scf.h"
#include "dialect/vecir/attributes.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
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
    [OP_ARITH_REMF] = expand_remainder,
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

bool has_formula(const Op *op)
{
    if (!unary_formulas[op_code(op)] && !binary_formulas[op_code(op)])
        return false;
    Type *type = op_result(op)->type;
    FloatFormat format = element_of(type)->format;
    return !is_tensor(type) && !type->scalable && element_count(type) <= MOST_EXPANDED_LANES &&
           (format == FLOAT_F32 || format == FLOAT_F64);
}

static void expand_function(Builder *b, Op *op, const Target *target)
{
    Formula f = formula_for(b, op_result(op)->type, target->has_fma);
    UnaryFormula *unary = unary_formulas[op_code(op)];
    Value *x = op_operand(op, 0);
    Value *result = unary ? unary(&f, x) : binary_formulas[op_code(op)](&f, x, op_operand(op, 1));
    if (result)
        replace_op_with(op, f.hard_lanes ? mend_hard_lanes(b, op, f.hard_lanes, result) : result);
}

static Value *build_is_signalling(Builder *b, Value *x)
{
    int width = element_of(x->type)->width, fraction_bits = width == 64   ? 52
                                                            : width == 32 ? 23
                                                                          : 10;
    Value *bits =
        build_cast(b, OP_ARITH_BITCAST, x, with_element(x->type, int_type(b->ctx, width)));
    Value *quiet_bit = build_with_int(b, OP_ARITH_ANDI, bits, INT64_C(1) << (fraction_bits - 1));
    return build_and(b, build_cmpf(b, FCMP_UNO, x, x), build_cmpi_with(b, CMP_EQ, quiet_bit, 0));
}

static void pass_on_signalling_nans(Builder *b, Op *op)
{
    Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    Value *signals = build_or(b, build_is_signalling(b, x), build_is_signalling(b, y));
    replace_op_with(op, build_select(b, signals, build_binary(b, OP_ARITH_ADDF, x, y),
                                     build_binary(b, op_code(op), x, y)));
}

/* The same op on vectors of one lane. */
static Op *as_one_lane(Builder *b, Op *op)
{
    Type *type = lanes_type(1, op_result(op)->type);
    OpSpec spec = spec_of(op);
    for (int i = 0; i < spec.operands.count; i++)
        spec.operands.items[i] = build_splat(b, spec.operands.items[i], type);
    spec.results = TYPES(type);
    Op *vector = build_op(b, spec);
    replace_op_with(op, build_lane(b, op_result(vector), 0));
    *b = builder_before(vector);
    return vector;
}

static bool have_same_source(const void *item, const void *key)
{
    const Op *x = item, *y = key;
    return x->def == y->def && x->loc.file == y->loc.file && x->loc.line == y->loc.line &&
           x->loc.column == y->loc.column;
}

static uint64_t hash_source(const Op *op)
{
    return hash_word(hash_word(op_code(op), (uint64_t)op->loc.line), (uint64_t)op->loc.column);
}

/* An element must not depend on whether it falls in a chunk. So the scalar copies of an op that
 * also runs in SIMD get its formula too. */
void expand_math(Op *module, const PassInput *input)
{
    Ops ops = nested_ops(module);
    Table in_simd = {0};
    FOR_EACH (op, ops)
        if (has_formula(op) && is_vector(op_result(op)->type))
            *table_entry(module->ctx->arena, &in_simd, hash_source(op), have_same_source, op) = op;
    FOR_EACH (op, ops) {
        Builder b = builder_before(op);
        if (is_op(parent_op(op), OP_VECTOR_MASK))
            continue;
        if (op_attr(op, SIGNALS_ATTR) &&
            (is_op(op, OP_ARITH_MINNUMF) || is_op(op, OP_ARITH_MAXNUMF)))
            pass_on_signalling_nans(&b, op);
        else if (!has_formula(op))
            expand_integer_op(&b, op, input->target);
        else if (is_vector(op_result(op)->type))
            expand_function(&b, op, input->target);
        else if (table_find(&in_simd, hash_source(op), have_same_source, op))
            expand_function(&b, as_one_lane(&b, op), input->target);
    }
}
