/* Structured control flow. The builders make empty blocks, which the caller fills through
 * `builder_in` and ends with `build_yield`. */
#pragma once

#include "dialect/ops.h"

Op *build_for(Builder *b, Value *lower, Value *upper, Value *step, Values inits);
Op *build_if(Builder *b, Value *condition, Types results); /* always with both branches */
Op *build_while(Builder *b, Values inits, Types results);
void build_yield(Builder *b, Values values);
void build_condition(Builder *b, Value *condition, Values args);

/* An `scf.if` without results or a second branch. The builder stands before its yield. */
Builder build_when(Builder *b, Value *condition);

/* The same two, for a condition that rarely holds. */
Op *build_cold_if(Builder *b, Value *condition, Types results);
Builder build_cold_when(Builder *b, Value *condition);

/* Moves `op` to the second branch of a new `scf.if`, whose results take the place of its own. The
 * builder stands in the first branch, which has yet to get its yield. */
Builder build_alternative(Op *op, Value *condition);

/* At the end of the block of one of `op`'s regions. */
Builder builder_in(Op *op, int region);

Value *for_lower(const Op *loop);
Value *for_upper(const Op *loop);
Value *for_step(const Op *loop);
Values for_inits(const Op *loop);
Value *for_counter(const Op *loop);
Values for_carried(const Op *loop); /* the body's arguments after the counter */

bool is_loop(const Op *op);

/* For each result of an `scf.for` or an `scf.while`, the body's argument with the same sources. */
Values twins_of_results(const Op *loop);

/* The operands of the terminator of a region's block. */
Values yielded(const Op *op, int region);

/* Gives the region a block, if it has none, and a terminator without operands if it lacks one. */
void ensure_terminator(Context *ctx, Region *region, OpCode terminator, Loc loc);

/* Of an `scf.forall`: the constant entries of its lower bounds, its upper bounds or its steps, for
 * the operand group 0, 1 or 2. */
Ints forall_statics(const Op *op, int group);

bool simplify_for(Builder *b, Op *op);
bool simplify_if(Builder *b, Op *op);
