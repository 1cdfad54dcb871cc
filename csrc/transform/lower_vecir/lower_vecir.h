/* The parts of the `lower-vecir` pass. */
#pragma once

#include "dialect/ops.h"

/* Each replaces the op that it is given. */
void lower_each_lane(Builder *b, Op *op, bool blends_loads); /* as in Target */
void lower_buffer_test(Builder *b, Op *op);

/* redirect.c. In a `vecir.each_lane` of at most so many lanes that has only such ops and gives
 * nothing, the lanes that are off cost no branch. */
enum { MOST_REDIRECTED_LANES = 16 };
bool can_be_redirected(const Op *op);
void unroll_redirected(Builder *b, Op *each_lane);

/* Every lane of a 1-D vector, as scalars. */
Values split_into_lanes(Builder *b, Value *vector);

/* The vector of these lanes, which is to replace `result`. */
Value *join_lanes(Builder *b, Value *result, Values lanes, bool blends_loads);
