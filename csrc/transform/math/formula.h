/* The notation in which the math functions are written: arithmetic on vectors of one type, f32 or
 * f64. No op gets a fast-math flag, so every rounding happens where it is written. */
#pragma once

#include "dialect/arith/arith.h"

typedef struct {
    Builder *b;
    Type *type, *bits_type;
    int width, fraction_bits, bias;
    bool has_fma;
    Value *hard_lanes; /* those that the formula leaves to libm, or NULL */
} Formula;

Formula formula_for(Builder *b, Type *type, bool has_fma);

static inline bool is_double(const Formula *f)
{
    return f->width == 64;
}

/* Constants. */

static inline Value *number(Formula *f, double value)
{
    return build_float(f->b, f->type, value);
}

/* A list of constants for each format, which ends at the first zero. */
enum { MAX_TERMS = 24 };

typedef struct {
    double f32[MAX_TERMS], f64[MAX_TERMS];
} Terms;

Value *term(Formula *f, const Terms *terms, int position);

/* Arithmetic. */

static inline Value *plus(Formula *f, Value *x, Value *y)
{
    return build_binary(f->b, OP_ARITH_ADDF, x, y);
}

static inline Value *minus(Formula *f, Value *x, Value *y)
{
    return build_binary(f->b, OP_ARITH_SUBF, x, y);
}

static inline Value *times(Formula *f, Value *x, Value *y)
{
    return build_binary(f->b, OP_ARITH_MULF, x, y);
}

static inline Value *over(Formula *f, Value *x, Value *y)
{
    return build_binary(f->b, OP_ARITH_DIVF, x, y);
}

static inline Value *negated(Formula *f, Value *x)
{
    return build_unary(f->b, OP_ARITH_NEGF, x);
}

static inline Value *magnitude(Formula *f, Value *x)
{
    return build_unary(f->b, OP_MATH_ABSF, x);
}

static inline Value *with_sign_of(Formula *f, Value *x, Value *sign)
{
    return build_binary(f->b, OP_MATH_COPYSIGN, x, sign);
}

/* x y + z, rounded once if the target has FMA and twice if not. */
Value *mul_add(Formula *f, Value *x, Value *y, Value *z);

/* P(x); 1 + r P(r); and t + t^3 P(t^2). */
Value *polynomial(Formula *f, const Terms *coefficients, Value *x);
Value *one_plus_series(Formula *f, const Terms *coefficients, Value *r);
Value *odd_series(Formula *f, const Terms *coefficients, Value *t);

/* x - n c, where c is the sum of `pieces`, which are taken off one at a time. */
Value *minus_multiple(Formula *f, Value *x, Value *n, const Terms *pieces);

/* Choices. The bounds let NaN through. */

static inline Value *compare(Formula *f, Value *x, FloatPredicate predicate, double y)
{
    return build_cmpf(f->b, predicate, x, number(f, y));
}

static inline Value *choose(Formula *f, Value *condition, Value *if_true, Value *if_false)
{
    return build_select(f->b, condition, if_true, if_false);
}

Value *at_most(Formula *f, Value *x, double high);
Value *clamped(Formula *f, Value *x, double low, double high);

/* Bits. */

static inline Value *to_bits(Formula *f, Value *x)
{
    return build_cast(f->b, OP_ARITH_BITCAST, x, f->bits_type);
}

static inline Value *from_bits(Formula *f, Value *bits)
{
    return build_cast(f->b, OP_ARITH_BITCAST, bits, f->type);
}

/* x, negated where the top bit of `bits` is set. */
Value *flip_sign(Formula *f, Value *x, Value *bits);

/* An integer as a float, and as bits of which only the lower `fraction_bits - 1` count. */
typedef struct {
    Value *value, *bits;
} Whole;

/* The integer nearest to x * factor, which must be below 2^(fraction_bits - 1) in magnitude.
 * `offset` is added to its bits alone. */
Whole nearest_whole(Formula *f, Value *x, double factor, int offset);

/* The power of two whose exponent field is the low bits of `biased`. */
Value *power_of_two(Formula *f, Value *biased);

/* Twice the precision: a number as the sum of two, of which `low` is much the smaller. */

typedef struct {
    Value *high, *low;
} Pair;

Pair exact_sum(Formula *f, Value *larger, Value *smaller);
Pair exact_product(Formula *f, Value *x, Value *y); /* needs FMA */
