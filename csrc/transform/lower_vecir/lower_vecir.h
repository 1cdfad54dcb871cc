/* The parts of the `lower-vecir` pass. Each replaces the op that it is given. */
#pragma once

#include "dialect/ops.h"

void lower_each_lane(Builder *b, Op *op, bool blends_loads); /* as in Target */
void lower_buffer_test(Builder *b, Op *op);

/* The number of the first lane that is on, as an index, in a 1-D mask that has one. */
Value *build_first_lane(Builder *b, Value *mask);

/* Every lane of a 1-D vector, as scalars. */
Values split_into_lanes(Builder *b, Value *vector);
