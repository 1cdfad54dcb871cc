/* The parts of the `lower-vector-memory` pass. */
#pragma once

#include "dialect/vector/vector.h"
#include "transform/target.h"

/* lower_memory.c */

Value *result_of(Op *access); /* NULL for a store */
Values indices_plus(Builder *b, Values indices, int dimension, Value *more);

/* by_scalars.c. Each lowering returns what it loads, or NULL for a store. */

/* A 1-D access on a base with stride 1, as scalar accesses in the lanes of `mask`. */
Value *access_each_lane(Builder *b, Access access, Value *mask);

Value *gather_by_scalars(Builder *b, Access access);
Value *gather_with_neighbours(Builder *b, Op *gather); /* NULL without NEIGHBOURS_ATTR */
Value *masked_by_scalars(Builder *b, Access access);   /* a masked load or store */
Value *pack_by_scalars(Builder *b, Access access);     /* an expandload or a compressstore */

/* flatten.c */

/* As `linearize_access`, but what all lanes' indices share goes into the base's address. */
Access flatten_access(Builder *b, Access access, bool base_is_small);

/* compress.c */

/* Replaces `op` and returns true, if it is a compress that has MAY_OVERWRITE_ATTR. */
bool lower_overwriting_compress(Builder *b, Op *op, const Target *target);
