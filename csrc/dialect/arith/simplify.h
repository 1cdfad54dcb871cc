/* The folds and patterns that arith's table names. */
#pragma once

#include "dialect/arith/arith.h"

/* The op's result when all its operands are constants, unless it is undefined for them. */
Attr *evaluate_arith(Op *op);

Fold fold_int_binary(Op *op);
Fold fold_float_binary(Op *op);
Fold fold_negf(Op *op);
Fold fold_cmpi(Op *op);
Fold fold_cmpf(Op *op);
Fold fold_select(Op *op);
Fold fold_cast(Op *op);

bool simplify_int_binary(Builder *b, Op *op);
bool simplify_select(Builder *b, Op *op);
