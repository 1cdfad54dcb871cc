/* Where the lanes of a gather or a scatter lie. */
#pragma once

#include "dialect/vector/vector.h"

bool is_indexed_access(const Op *op);

/* A single index vector on a tensor or on a memref without a layout may pass the end of its row, as
 * long as it stays inside the base. No other access may, so a rewrite has to keep that meaning. */
bool may_run_into_other_rows(Access access);

/* Whether `op` loads or stores consecutive elements of a memref whose rows lie end to end. It may
 * not leave its row, unless `merge-rows` has run. */
bool could_cross_rows(const Op *op);
/* The same access on a 1-D view of its memref, which has no layout. */
Access on_merged_rows(Builder *b, Access access);

/* The same access with 1-D vectors, unless they are scalable. */
Access with_flat_vectors(Builder *b, Access access);

/* In elements. A tensor counts as row-major. */
Values build_strides(Builder *b, Value *base);

/* For each lane, `start` plus the sum of index times stride, in integers of type `element`. */
Value *build_lane_offsets(Builder *b, Access access, Values strides, Value *start, Type *element);

/* For each lane, its distance from the base's first element, as an index. */
Value *build_element_offsets(Builder *b, Access access);
