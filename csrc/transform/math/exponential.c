/* e^x = 2^n e^r, where n is the integer nearest to x / ln 2; and the functions made from it. */
#include <math.h>

#include "transform/math/coefficients.h"
#include "transform/math/functions.h"

Value *clamped_exponent(Formula *f, Value *x, double factor)
{
    double limit = 1.5 * f->bias / factor;
    return clamped(f, x, -limit, limit);
}

Whole nearest_exponent(Formula *f, Value *x, double factor)
{
    return nearest_whole(f, x, factor, 2 * f->bias);
}

/* 2^n may be out of range where the result is not, so it is applied in two halves. */
Value *scaled(Formula *f, Value *y, Whole n)
{
    Value *half = build_with_int(f->b, OP_ARITH_SHRUI, n.bits, 1);
    y = times(f, y, power_of_two(f, half));
    return times(f, y, power_of_two(f, build_sub(f->b, n.bits, half)));
}

Value *expand_exp(Formula *f, Value *x)
{
    x = clamped_exponent(f, x, M_LOG2E);
    Whole n = nearest_exponent(f, x, M_LOG2E);
    Value *r = minus_multiple(f, x, n.value, &LN2_TERMS);
    return scaled(f, one_plus_series(f, &EXP_TERMS, r), n);
}

Value *expand_exp2(Formula *f, Value *x)
{
    x = clamped_exponent(f, x, 1);
    Whole n = nearest_exponent(f, x, 1);
    return scaled(f, one_plus_series(f, &EXP2_TERMS, minus(f, x, n.value)), n);
}

/* 2^k (e^x - 1) = s (e^r - 1) + (s - 2^k), where s = 2^(n + k) must be a normal number. */
static Value *scaled_expm1(Formula *f, Value *x, int k)
{
    Whole n = nearest_whole(f, x, M_LOG2E, f->bias + k);
    Value *r = minus_multiple(f, x, n.value, &LN2_TERMS), *square = times(f, r, r);
    Value *series = mul_add(f, polynomial(f, &EXPM1_TERMS, r), square, r);
    Value *s = power_of_two(f, n.bits);
    return mul_add(f, series, s, minus(f, s, number(f, ldexp(1, k))));
}

/* From here on, e^-x is lost when it is added to 1. */
static double saturation(const Formula *f)
{
    return (f->fraction_bits + 4) * M_LN2;
}

/* Half the result keeps 2^n in range just below overflow, but would round a subnormal x. */
Value *expand_expm1(Formula *f, Value *x)
{
    Value *half = scaled_expm1(f, clamped(f, x, -saturation(f), (f->bias + 1.25) * M_LN2), -1);
    Value *is_tiny = compare(f, magnitude(f, x), FCMP_OLT, ldexp(1, -f->fraction_bits - 2));
    return choose(f, is_tiny, x, plus(f, half, half));
}

/* tanh x = u / (u + 2), where u = e^2x - 1 */
Value *expand_tanh(Formula *f, Value *x)
{
    Value *size = magnitude(f, x);
    Value *u = scaled_expm1(f, at_most(f, plus(f, size, size), saturation(f)), 0);
    return with_sign_of(f, over(f, u, plus(f, u, number(f, 2))), x);
}

/* e^|x| overflows a little before sinh and cosh do. */
static Value *hyperbolic_argument(Formula *f, Value *x)
{
    Value *size = magnitude(f, x);
    f->hard_lanes = compare(f, size, FCMP_OGT, (f->bias - 2) * M_LN2);
    return size;
}

/* sinh x = (u + u / (u + 1)) / 2, where u = e^x - 1 */
Value *expand_sinh(Formula *f, Value *x)
{
    Value *u = scaled_expm1(f, hyperbolic_argument(f, x), 0);
    Value *twice = plus(f, u, over(f, u, plus(f, u, number(f, 1))));
    return with_sign_of(f, times(f, twice, number(f, 0.5)), x);
}

/* cosh x = (e^x + 1 / e^x) / 2 */
Value *expand_cosh(Formula *f, Value *x)
{
    Value *half = number(f, 0.5);
    Value *growth = plus(f, scaled_expm1(f, hyperbolic_argument(f, x), -1), half);
    return plus(f, growth, over(f, number(f, 0.25), growth));
}

/* erf x is a polynomial up to 1, and 1 - e^P(x - 1) from there until that rounds to 1. */
Value *expand_erf(Formula *f, Value *x)
{
    Value *size = at_most(f, magnitude(f, x), is_double(f) ? 6 : 4);
    Value *near = mul_add(f, polynomial(f, &ERF_TERMS, times(f, size, size)), size, size);
    Value *exponent = polynomial(f, &ERFC_TERMS, minus(f, size, number(f, 1)));
    Value *far = negated(f, scaled_expm1(f, exponent, 0));
    return with_sign_of(f, choose(f, compare(f, size, FCMP_OGT, 1), far, near), x);
}
