/* The ops that MLIR lacks; ops.def says what each means. */
#pragma once

#include "dialect/ops.h"

enum { MAX_CHECK_VALUES = 3 };

/* The bound of `vecir.small`. It leaves room in 32 bits for arithmetic on an index. */
enum { SMALL_ELEMENTS = 1 << 28 };

Op *build_check(Builder *b, Value *condition, const char *error, const char *message,
                Values values);

/* The body is empty but for its arguments: the lane's number, then one for each input. */
Op *build_each_lane(Builder *b, Value *mask, Values inputs, Types results);
void build_lane_yield(Builder *b, Values values);

/* A `vecir.each_lane` that does the work of an elementwise op on scalars. Its result is 1-D. */
Op *build_lane_by_lane(Builder *b, const Op *op, Value *mask);
