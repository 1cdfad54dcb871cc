/* The circular functions and their inverses. An angle is some quarter turns and a small rest. */
#include <math.h>

#include "transform/math/coefficients.h"
#include "transform/math/functions.h"

typedef struct {
    Value *quarters; /* in the low bits */
    Value *rest;
} Angle;

/* |x| = n pi/2 + rest. Near a multiple of pi/2 nearly all bits cancel, so the products of n with
 * the pieces of pi/2 must not be rounded, and that bounds n. */
static Angle reduce_angle(Formula *f, Value *x)
{
    double fused_limit = is_double(f) ? 0x1p32 : 0x1p17;
    double plain_limit = is_double(f) ? 0x1p20 : 0x1p12;
    Value *size = magnitude(f, x);
    f->hard_lanes = compare(f, size, FCMP_OGT, f->has_fma ? fused_limit : plain_limit);

    Whole n = nearest_whole(f, size, M_2_PI, 0);
    const Terms *half_pi = f->has_fma ? &HALF_PI_TERMS : &HALF_PI_SHORT_TERMS;
    return (Angle){n.bits, minus_multiple(f, size, n.value, half_pi)};
}

static Value *is_even(Formula *f, Value *bits)
{
    return build_cmpi_with(f->b, CMP_EQ, build_with_int(f->b, OP_ARITH_ANDI, bits, 1), 0);
}

/* sin r, cos r, -sin r or -cos r, by the quarter. */
static Value *sine_of(Formula *f, Angle angle)
{
    Value *sine = odd_series(f, &SIN_TERMS, angle.rest);
    Value *cosine = one_plus_series(f, &COS_TERMS, times(f, angle.rest, angle.rest));
    Value *chosen = choose(f, is_even(f, angle.quarters), sine, cosine);
    return flip_sign(f, chosen, build_with_int(f->b, OP_ARITH_SHLI, angle.quarters, f->width - 2));
}

Value *expand_sin(Formula *f, Value *x)
{
    Value *sine = sine_of(f, reduce_angle(f, x));
    return flip_sign(f, sine, to_bits(f, x));
}

/* cos x = sin(|x| + pi/2) */
Value *expand_cos(Formula *f, Value *x)
{
    Angle angle = reduce_angle(f, x);
    angle.quarters = build_with_int(f->b, OP_ARITH_ADDI, angle.quarters, 1);
    return sine_of(f, angle);
}

/* tan(r + pi/2) = -1 / tan r */
Value *expand_tan(Formula *f, Value *x)
{
    Angle angle = reduce_angle(f, x);
    Value *tangent = odd_series(f, &TAN_TERMS, angle.rest);
    Value *turned = over(f, number(f, -1), tangent);
    tangent = choose(f, is_even(f, angle.quarters), tangent, turned);
    return flip_sign(f, tangent, to_bits(f, x));
}

/* quarters pi/2 + t + t q P(q), for 0, 1 or 2 quarters. */
static Value *arc(Formula *f, Value *quarters, const Terms *coefficients, Value *t, Value *q)
{
    Value *tail = times(f, quarters, term(f, &HALF_PI_TERMS, 1)), *cube = times(f, t, q);
    tail = mul_add(f, polynomial(f, coefficients, q), cube, tail);
    return plus(f, mul_add(f, quarters, term(f, &HALF_PI_TERMS, 0), t), tail);
}

/* Past 1/2, acos |x| = 2 asin(sqrt q), where q = (1 - |x|) / 2. */
typedef struct {
    Value *is_far;
    Value *q;     /* x^2 if x is not far */
    Value *chord; /* 2 sqrt q */
} Folded;

static Folded fold_at_half(Formula *f, Value *size)
{
    Value *is_far = compare(f, size, FCMP_OGT, 0.5);
    Value *q = mul_add(f, size, number(f, -0.5), number(f, 0.5));
    Value *root = build_unary(f->b, OP_MATH_SQRT, q);
    return (Folded){is_far, choose(f, is_far, q, times(f, size, size)), plus(f, root, root)};
}

/* asin x = pi/2 - acos x */
Value *expand_asin(Formula *f, Value *x)
{
    Value *size = magnitude(f, x);
    Folded folded = fold_at_half(f, size);
    Value *quarters = choose(f, folded.is_far, number(f, 1), number(f, 0));
    Value *t = choose(f, folded.is_far, negated(f, folded.chord), size);
    return with_sign_of(f, arc(f, quarters, &ASIN_TERMS, t, folded.q), x);
}

/* 0 where the sign of x is positive, and 2 where it is negative. */
static Value *quarters_towards(Formula *f, Value *x)
{
    Value *one = number(f, 1);
    return minus(f, one, with_sign_of(f, one, x));
}

/* acos(-x) = pi - acos x */
Value *expand_acos(Formula *f, Value *x)
{
    Folded folded = fold_at_half(f, magnitude(f, x));
    Value *quarters = choose(f, folded.is_far, quarters_towards(f, x), number(f, 1));
    Value *far = with_sign_of(f, folded.chord, x);
    Value *t = choose(f, folded.is_far, far, negated(f, x));
    return arc(f, quarters, &ASIN_TERMS, t, folded.q);
}

/* atan x = pi/2 + atan(-1 / x) */
Value *expand_atan(Formula *f, Value *x)
{
    Value *size = magnitude(f, x), *is_steep = compare(f, size, FCMP_OGT, 1);
    Value *quarters = choose(f, is_steep, number(f, 1), number(f, 0));
    Value *t = choose(f, is_steep, over(f, number(f, -1), size), size);
    return with_sign_of(f, arc(f, quarters, &ATAN_TERMS, t, times(f, t, t)), x);
}

/* The angle is measured from the nearest axis. 0 / 0 counts as 0, and inf / inf as 1. */
Value *expand_atan2(Formula *f, Value *y, Value *x)
{
    Value *rise = magnitude(f, y), *run = magnitude(f, x);
    Value *is_steep = build_cmpf(f->b, FCMP_OGT, rise, run);
    Value *shorter = choose(f, is_steep, negated(f, run), rise);
    Value *slope = over(f, shorter, choose(f, is_steep, rise, run));
    Value *tied = choose(f, compare(f, run, FCMP_OEQ, 0), number(f, 0), number(f, 1));
    slope = choose(f, build_cmpf(f->b, FCMP_OEQ, rise, run), tied, slope);

    Value *t = flip_sign(f, slope, to_bits(f, x));
    Value *quarters = choose(f, is_steep, number(f, 1), quarters_towards(f, x));
    return with_sign_of(f, arc(f, quarters, &ATAN_TERMS, t, times(f, t, t)), y);
}
