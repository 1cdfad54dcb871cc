/* The parts of the `lower-vector-memory` pass. */
#pragma once

#include "dialect/vector/vector.h"
#include "transform/shuffles.h"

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

/* registers.c */

bool fits_shuffles(const Type *vector);

/* The same bits as integers, and back. */
Value *with_integer_lanes(Builder *b, Value *vector);
Value *with_lanes_of(Builder *b, Value *integers, Type *element);

/* Lanes past the end of `vector` are zeros. */
Value *build_slice(Builder *b, Value *vector, int64_t first, int64_t count);

/* The operands need only have the instruction's size. The result has the first one's type. */
Value *call_shuffle(Builder *b, const Shuffle *shuffle, Values operands);

/* compress.c: replaces a compressstore and returns true, if it can do so without a branch. */
bool lower_compress(Builder *b, Op *op, const Target *target);

/* tables.c: for the gathers with TABLE_ATTR. Each stays as the way for a table that is too long. */
void lower_table_gathers(Op *module, const Target *target);
