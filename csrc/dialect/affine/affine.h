/* The ops that apply affine maps to values. */
#pragma once

#include "dialect/ops.h"

/* The results of a map, in arith ops. `operands` are its dimensions and then its symbols. */
Values build_map_results(Builder *b, Attr *map, Values operands);

/* The value of an `affine.apply`, `affine.min` or `affine.max`, in arith ops. */
Value *build_applied(Builder *b, Op *op);

/* The results of a map, joined by an integer op. */
Value *build_joined_results(Builder *b, OpCode join, Attr *map, Values operands);
