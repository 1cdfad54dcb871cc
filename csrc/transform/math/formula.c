#include "transform/math/formula.h"

#include <float.h>
#include <math.h>

Formula formula_for(Builder *b, Type *type, bool has_fma)
{
    int width = type->element->width;
    return (Formula){.b = b,
                     .type = type,
                     .bits_type = with_element(type, int_type(b->ctx, width)),
                     .width = width,
                     .fraction_bits = (width == 64 ? DBL_MANT_DIG : FLT_MANT_DIG) - 1,
                     .bias = (width == 64 ? DBL_MAX_EXP : FLT_MAX_EXP) - 1,
                     .has_fma = has_fma};
}

static const double *numbers_of(const Formula *f, const Terms *terms)
{
    return is_double(f) ? terms->f64 : terms->f32;
}

static int count_terms(const Formula *f, const Terms *terms)
{
    int count = 0;
    while (count < MAX_TERMS && numbers_of(f, terms)[count] != 0)
        count++;
    return count;
}

Value *term(Formula *f, const Terms *terms, int position)
{
    return number(f, numbers_of(f, terms)[position]);
}

Value *mul_add(Formula *f, Value *x, Value *y, Value *z)
{
    if (!f->has_fma || constant_of(y) == float_attr(f->type, 1))
        return plus(f, times(f, x, y), z);
    return build_value(f->b, (OpSpec){.code = OP_MATH_FMA, .operands = VALUES(x, y, z)});
}

/* Horner's rule. The higher terms go two at a time, which halves the chain of dependent ops; the
 * lower ones, whose rounding shows in the result, go singly. */
Value *polynomial(Formula *f, const Terms *coefficients, Value *x)
{
    enum { SINGLE_TERMS = 2, FEWEST_FOR_PAIRS = 7 };
    int left = count_terms(f, coefficients) - 1;
    Value *sum = term(f, coefficients, left);
    if (left + 1 >= FEWEST_FOR_PAIRS) {
        Value *square = times(f, x, x);
        if (left % 2)
            sum = mul_add(f, sum, x, term(f, coefficients, --left));
        for (; left > SINGLE_TERMS; left -= 2) {
            Value *odd = term(f, coefficients, left - 1), *even = term(f, coefficients, left - 2);
            sum = mul_add(f, sum, square, mul_add(f, odd, x, even));
        }
    }
    while (left > 0)
        sum = mul_add(f, sum, x, term(f, coefficients, --left));
    return sum;
}

Value *one_plus_series(Formula *f, const Terms *coefficients, Value *r)
{
    return mul_add(f, polynomial(f, coefficients, r), r, number(f, 1));
}

Value *odd_series(Formula *f, const Terms *coefficients, Value *t)
{
    Value *square = times(f, t, t), *cube = times(f, square, t);
    return mul_add(f, polynomial(f, coefficients, square), cube, t);
}

Value *minus_multiple(Formula *f, Value *x, Value *n, const Terms *pieces)
{
    for (int i = 0; i < count_terms(f, pieces); i++)
        x = mul_add(f, n, negated(f, term(f, pieces, i)), x);
    return x;
}

/* On x86, a comparison and a choice of this form are one instruction. */
Value *at_most(Formula *f, Value *x, double high)
{
    return choose(f, compare(f, x, FCMP_OGT, high), number(f, high), x);
}

Value *clamped(Formula *f, Value *x, double low, double high)
{
    return at_most(f, choose(f, compare(f, x, FCMP_OLT, low), number(f, low), x), high);
}

Value *flip_sign(Formula *f, Value *x, Value *bits)
{
    Value *sign = build_and(f->b, bits, to_bits(f, number(f, -0.0)));
    return from_bits(f, build_binary(f->b, OP_ARITH_XORI, to_bits(f, x), sign));
}

/* Floats near 1.5 * 2^fraction_bits are one apart, so adding that rounds to an integer and leaves
 * it in the low bits. AVX2 has no instruction to convert f64 to i64, and SSE2 none to round. */
Whole nearest_whole(Formula *f, Value *x, double factor, int offset)
{
    Value *shift = number(f, ldexp(1.5, f->fraction_bits) + offset);
    Value *shifted = mul_add(f, x, number(f, factor), shift);
    return (Whole){minus(f, shifted, shift), to_bits(f, shifted)};
}

Value *power_of_two(Formula *f, Value *biased)
{
    return from_bits(f, build_with_int(f->b, OP_ARITH_SHLI, biased, f->fraction_bits));
}

Pair exact_sum(Formula *f, Value *larger, Value *smaller)
{
    Value *sum = plus(f, larger, smaller);
    return (Pair){sum, plus(f, minus(f, larger, sum), smaller)};
}

Pair exact_product(Formula *f, Value *x, Value *y)
{
    Value *product = times(f, x, y);
    return (Pair){product, mul_add(f, x, y, negated(f, product))};
}
