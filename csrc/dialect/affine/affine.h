/* The ops that apply affine maps to values. */
#pragma once

#include "dialect/ops.h"

/* The results of a map, in arith ops. `operands` are its dimensions and then its symbols. */
Values build_map_results(Builder *b, Attr *map, Values operands);

/* The value of an `affine.apply`, `affine.min` or `affine.max`, in arith ops. */
Value *build_applied(Builder *b, Op *op);

/* The results of a map, joined by an integer op. */
Value *build_joined_results(Builder *b, OpCode join, Attr *map, Values operands);

/* parallel.c */

/* The lower bounds of an `affine.parallel` for side 0, and its upper bounds for side 1. */
Values build_parallel_bounds(Builder *b, const Op *op, int side);
void verify_affine_parallel(Op *op);
void parse_affine_parallel(Parser *p, OpSpec *spec);
void print_affine_parallel(Printer *p, Op *op);
