/* The parts of the `lower-vector-memory` pass. */
#pragma once

#include "dialect/vector/vector.h"
#include "transform/target.h"

/* Whether the access's elements are wide enough for one of the Target's instructions. */
bool is_native(Access access, int narrowest_bits);

/* A 1-D access on a base with stride 1, as scalar accesses in the lanes of `mask`. Returns what it
 * loads, or NULL for a store. */
Value *access_each_lane(Builder *b, Access access, Value *mask);

/* As `linearize_access`, but what all lanes' indices share goes into the base's address. */
Access flatten_access(Builder *b, Access access, bool base_is_small);

/* Whether the control flow that leads to `b` has found a lane of `mask` on. */
bool has_lane_on(const Builder *b, const Value *mask);

void pair_gathers(Op *module, const Target *target);

/* Replaces `op` and returns true, if it is a compress that has MAY_OVERWRITE_ATTR. */
bool lower_overwriting_compress(Builder *b, Op *op, const Target *target);
