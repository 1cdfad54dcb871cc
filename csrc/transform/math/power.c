/* x^y = e^(y ln x). The exponential magnifies an error in the logarithm up to 745 times, so f32
 * works in f64 and f64 in pairs. Both are precise enough to give exact powers such as 3^2. */
#include <math.h>

#include "transform/math/coefficients.h"
#include "transform/math/functions.h"

static Value *power_in_f64(Formula *narrow, Value *x, Value *y)
{
    Builder *b = narrow->b;
    Type *type = with_element(narrow->type, float_type(b->ctx, FLOAT_F64));
    Formula wide = formula_for(b, type, narrow->has_fma), *f = &wide;

    Decomposed parts = decompose_normal(f, build_cast(b, OP_ARITH_EXTF, x, type));
    Value *s = over(f, parts.fraction, plus(f, parts.fraction, number(f, 2)));
    Value *atanh_s = odd_series(f, &ATANH_ROUGH_TERMS, s);
    Value *log2_x = mul_add(f, atanh_s, number(f, 2 * M_LOG2E), parts.exponent);

    Value *z = times(f, log2_x, build_cast(b, OP_ARITH_EXTF, y, type));
    z = clamped(f, z, -2 * narrow->bias, 2 * narrow->bias);
    Whole n = nearest_whole(f, z, 1, f->bias);
    Value *series = one_plus_series(f, &EXP2_ROUGH_TERMS, minus(f, z, n.value));
    return build_cast(b, OP_ARITH_TRUNCF, times(f, series, power_of_two(f, n.bits)), narrow->type);
}

static Pair pair_times(Formula *f, Pair x, Value *y)
{
    Pair product = exact_product(f, x.high, y);
    return (Pair){product.high, mul_add(f, x.low, y, product.low)};
}

static Pair pair_plus(Formula *f, Pair larger, Pair smaller)
{
    Pair sum = exact_sum(f, larger.high, smaller.high);
    return (Pair){sum.high, plus(f, sum.low, plus(f, larger.low, smaller.low))};
}

/* t / (2 + t) */
static Pair atanh_argument(Formula *f, Value *t)
{
    Pair divisor = exact_sum(f, number(f, 2), t);
    Value *inverse = over(f, number(f, 1), divisor.high), *s = times(f, t, inverse);
    Pair back = pair_times(f, divisor, s);
    return (Pair){s, times(f, minus(f, minus(f, t, back.high), back.low), inverse)};
}

/* atanh s = s + s^3 (1/3 + s^2 P(s^2)), whose slope, near 1 + s^2 + s^4, carries s.low. */
static Pair pair_atanh(Formula *f, Pair s)
{
    Pair square = exact_product(f, s.high, s.high), cube = pair_times(f, square, s.high);
    Value *q = square.high, *series = times(f, polynomial(f, &ATANH_PRECISE_TERMS, q), q);
    Pair factor = exact_sum(f, term(f, &THIRD_TERMS, 0), series);
    Pair tail = pair_times(f, cube, factor.high);
    tail.low = mul_add(f, cube.high, plus(f, factor.low, term(f, &THIRD_TERMS, 1)), tail.low);
    s.low = mul_add(f, mul_add(f, q, q, q), s.low, s.low);
    return pair_plus(f, s, tail);
}

static Pair pair_log(Formula *f, Value *x)
{
    Decomposed parts = decompose(f, x);
    Pair half = pair_atanh(f, atanh_argument(f, parts.fraction));
    Pair of_fraction = {plus(f, half.high, half.high), plus(f, half.low, half.low)};
    Pair of_exponent = {times(f, parts.exponent, term(f, &LN2_TERMS, 0)),
                        times(f, parts.exponent, term(f, &LN2_TERMS, 1))};
    return pair_plus(f, of_exponent, of_fraction);
}

/* e^r = (1 + r) + r^2 P(r), in which only the last sum has a rounding that matters. */
static Value *exp_of_pair(Formula *f, Pair z)
{
    Value *high = clamped_exponent(f, z.high, M_LOG2E);
    Value *low = clamped(f, z.low, -1, 1); /* it is larger only where `high` was cut off */
    Whole n = nearest_exponent(f, high, M_LOG2E);
    high = mul_add(f, n.value, negated(f, term(f, &LN2_TERMS, 0)), high);
    low = mul_add(f, n.value, negated(f, term(f, &LN2_TERMS, 1)), low);

    Pair r = exact_sum(f, high, low), linear = exact_sum(f, number(f, 1), r.high);
    Value *square = times(f, r.high, r.high), *rest = mul_add(f, r.low, linear.high, linear.low);
    rest = mul_add(f, polynomial(f, &EXPM1_TERMS, r.high), square, rest);
    return scaled(f, plus(f, linear.high, rest), n);
}

static Value *power_of_zero(Formula *f, Value *y)
{
    Value *finite = choose(f, compare(f, y, FCMP_OEQ, 0), number(f, 1), number(f, 0));
    return choose(f, compare(f, y, FCMP_OLT, 0), number(f, INFINITY), finite);
}

/* A negative x needs a whole y, and gives its sign to the result if y is odd. */
static Value *with_sign_of_power(Formula *f, Value *size, Value *x, Value *y)
{
    Whole n = nearest_whole(f, y, 1, 0);
    Value *is_odd = build_with_int(f->b, OP_ARITH_SHLI, n.bits, f->width - 1);
    Value *of_whole = flip_sign(f, size, build_and(f->b, is_odd, to_bits(f, x)));
    Value *of_fraction = choose(f, compare(f, x, FCMP_OLT, 0), number(f, NAN), size);
    return choose(f, build_cmpf(f->b, FCMP_OEQ, n.value, y), of_whole, of_fraction);
}

/* x^2 -> x x;  x^3 -> x x x;  x^-1 -> 1 / x;  x^0.5 -> sqrt x, but 0 for -0 and inf for -inf */
static Value *simple_power(Formula *f, Value *x, Attr *y)
{
    if (y == float_attr(f->type, 2))
        return times(f, x, x);
    if (y == float_attr(f->type, 3))
        return times(f, times(f, x, x), x);
    if (y == float_attr(f->type, -1))
        return over(f, number(f, 1), x);
    if (y != float_attr(f->type, 0.5))
        return NULL;
    Value *root = magnitude(f, build_unary(f->b, OP_MATH_SQRT, x));
    return choose(f, compare(f, x, FCMP_OEQ, -INFINITY), number(f, INFINITY), root);
}

Value *expand_pow(Formula *f, Value *x, Value *y)
{
    Value *simple = simple_power(f, x, constant_of(y));
    if (simple)
        return simple;
    if (is_double(f) && !f->has_fma)
        return NULL; /* exact products would cost more than libm's whole call */

    Value *base = magnitude(f, x);
    Value *is_huge = compare(f, magnitude(f, y), FCMP_UGE, ldexp(1, f->fraction_bits - 1));
    f->hard_lanes = build_or(f->b, is_huge, compare(f, base, FCMP_UEQ, INFINITY));

    Value *size = is_double(f) ? exp_of_pair(f, pair_times(f, pair_log(f, base), y))
                               : power_in_f64(f, base, y);
    Value *is_zero = compare(f, x, FCMP_OEQ, 0);
    return with_sign_of_power(f, choose(f, is_zero, power_of_zero(f, y), size), x, y);
}
