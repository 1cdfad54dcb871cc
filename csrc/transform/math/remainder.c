/* C's fmod, which is exact. */
#include <math.h>

#include "transform/math/functions.h"

/* The rounded quotient is the true one, or one too large. Either way, what it leaves of x is a
 * multiple of y's last place and no larger than y, so an FMA gives it without rounding. */
Value *expand_remainder(Formula *f, Value *x, Value *y)
{
    if (!f->has_fma)
        return NULL;
    Value *dividend = magnitude(f, x), *divisor = magnitude(f, y);
    Value *quotient = build_unary(f->b, OP_MATH_FLOOR, over(f, dividend, divisor));
    Value *is_large = compare(f, quotient, FCMP_UGE, ldexp(1, f->fraction_bits));
    f->hard_lanes = build_or(f->b, is_large, compare(f, divisor, FCMP_OEQ, INFINITY));

    Value *rest = mul_add(f, negated(f, quotient), divisor, dividend);
    rest = choose(f, compare(f, rest, FCMP_OLT, 0), plus(f, rest, divisor), rest);
    return with_sign_of(f, rest, x);
}
