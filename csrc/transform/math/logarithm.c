/* ln x = e ln 2 + ln(1 + t), where x = 2^e (1 + t) and t is near 0. */
#include <math.h>

#include "transform/math/coefficients.h"
#include "transform/math/functions.h"

/* Adding the distance from sqrt(1/2) to 1 to the bits makes the exponent field step at sqrt(2).
 * That field becomes a float as the low bits of 2^fraction_bits, so nothing is converted. */
Decomposed decompose_normal(Formula *f, Value *x)
{
    Builder *b = f->b;
    Value *one = number(f, 1), *least = to_bits(f, number(f, M_SQRT1_2));
    Value *moved = build_add(b, to_bits(f, x), build_sub(b, to_bits(f, one), least));
    Value *rest = build_with_int(b, OP_ARITH_ANDI, moved, ((int64_t)1 << f->fraction_bits) - 1);
    Value *fraction = minus(f, from_bits(f, build_add(b, rest, least)), one);

    double carrier = ldexp(1, f->fraction_bits);
    Value *field = build_with_int(b, OP_ARITH_SHRUI, moved, f->fraction_bits);
    Value *carried = from_bits(f, build_or(b, field, to_bits(f, number(f, carrier))));
    return (Decomposed){minus(f, carried, number(f, carrier + f->bias)), fraction};
}

Decomposed decompose(Formula *f, Value *x)
{
    Value *is_subnormal = compare(f, x, FCMP_OLT, ldexp(1, 1 - f->bias));
    Value *raised = times(f, x, number(f, ldexp(1, f->fraction_bits)));
    Decomposed parts = decompose_normal(f, choose(f, is_subnormal, raised, x));
    Value *excess = choose(f, is_subnormal, number(f, f->fraction_bits), number(f, 0));
    return (Decomposed){minus(f, parts.exponent, excess), parts.fraction};
}

/* ln(1 + t) - t = s (2 s^2 P(s^2) - t), since ln(1 + t) = 2 atanh s for s = t / (2 + t), and
 * 2 s = t - s t. The rounding of s so touches only this small part of the result. */
static Value *log_correction(Formula *f, Value *t)
{
    Value *s = over(f, t, plus(f, t, number(f, 2))), *square = times(f, s, s);
    Value *series = polynomial(f, &ATANH_TERMS, square);
    return times(f, s, mul_add(f, series, plus(f, square, square), negated(f, t)));
}

/* e log 2 + (t + correction) log e, from the smallest term up. `log_2` is NULL in base 2. */
static Value *sum_logarithm(Formula *f, Decomposed x, Value *correction, const Terms *log_2,
                            double log_e)
{
    Value *scale = number(f, log_e);
    Value *sum = times(f, correction, scale);
    if (log_2)
        sum = mul_add(f, x.exponent, term(f, log_2, 1), sum);
    sum = mul_add(f, x.fraction, scale, sum);
    return mul_add(f, x.exponent, log_2 ? term(f, log_2, 0) : number(f, 1), sum);
}

static Value *with_special_values(Formula *f, Value *x, Value *logarithm)
{
    Value *outside = choose(f, compare(f, x, FCMP_OEQ, 0), number(f, -INFINITY), number(f, NAN));
    logarithm = choose(f, compare(f, x, FCMP_OGT, 0), logarithm, outside);
    return choose(f, compare(f, x, FCMP_OEQ, INFINITY), x, logarithm);
}

static Value *expand_logarithm(Formula *f, Value *x, const Terms *log_2, double log_e)
{
    Decomposed parts = decompose(f, x);
    Value *correction = log_correction(f, parts.fraction);
    return with_special_values(f, x, sum_logarithm(f, parts, correction, log_2, log_e));
}

Value *expand_log(Formula *f, Value *x)
{
    return expand_logarithm(f, x, &LN2_TERMS, 1);
}

Value *expand_log2(Formula *f, Value *x)
{
    return expand_logarithm(f, x, NULL, M_LOG2E);
}

Value *expand_log10(Formula *f, Value *x)
{
    return expand_logarithm(f, x, &LOG10_2_TERMS, M_LOG10E);
}

/* ln(1 + x) = ln u + (1 + x - u) / u, where u is 1 + x rounded */
Value *expand_log1p(Formula *f, Value *x)
{
    Pair u = exact_sum(f, number(f, 1), x);
    Decomposed parts = decompose_normal(f, u.high);
    Value *correction = log_correction(f, parts.fraction);
    correction = plus(f, correction, over(f, u.low, u.high));
    Value *logarithm = sum_logarithm(f, parts, correction, &LN2_TERMS, 1);
    return with_sign_of(f, with_special_values(f, u.high, logarithm), x);
}
