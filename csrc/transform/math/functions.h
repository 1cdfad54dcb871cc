/* The math functions as formulas. Each gives C's special values, in all lanes but those that it
 * names in `hard_lanes`; or it builds nothing and gives NULL, where libm is faster. */
#pragma once

#include "transform/math/formula.h"

/* Whether `expand-math` writes out this op on vectors of its type. */
bool has_formula(const Op *op);

typedef Value *UnaryFormula(Formula *f, Value *x);
typedef Value *BinaryFormula(Formula *f, Value *x, Value *y);

UnaryFormula expand_exp, expand_exp2, expand_expm1, expand_sinh, expand_cosh, expand_tanh,
    expand_erf;
UnaryFormula expand_log, expand_log2, expand_log10, expand_log1p;
UnaryFormula expand_sin, expand_cos, expand_tan, expand_asin, expand_acos, expand_atan;
BinaryFormula expand_atan2, expand_pow, expand_remainder;

/* The parts of `exp` and `log` that `pow` shares. */

/* x, cut off where 2^(x * factor) is far past overflow or underflow. */
Value *clamped_exponent(Formula *f, Value *x, double factor);

/* The integer n nearest to such an x * factor, and y 2^n, rounded once even if it is subnormal. */
Whole nearest_exponent(Formula *f, Value *x, double factor);
Value *scaled(Formula *f, Value *y, Whole n);

/* x = 2^exponent (1 + fraction), with 1 + fraction between sqrt(1/2) and sqrt(2). */
typedef struct {
    Value *exponent, *fraction;
} Decomposed;

/* For a finite x > 0; and for one that is not subnormal either. */
Decomposed decompose(Formula *f, Value *x);
Decomposed decompose_normal(Formula *f, Value *x);
