/* From the whole vector dialect to the few ops that the later passes know. */
#pragma once

#include "dialect/vector/vector.h"

/* transfer.c. Gives the result of a read, and NULL for a write. */
Value *lower_transfer(Builder *b, Op *op);

/* mask.c. As the pass does, but a contraction stays under its mask. */
void move_masks_into_ops(Op *module);

/* combine.c. Each gives the op's results. A `mask`, which may be NULL, is that of a `vector.mask`
 * around the op. */
Value *lower_contract(Builder *b, Op *op, Value *mask);
Value *lower_multi_reduction(Builder *b, Op *op);
Value *lower_outerproduct(Builder *b, Op *op);
Values lower_scan(Builder *b, Op *op);

/* `vector` with the identity of `kind` in the lanes that are off. */
Value *build_neutralized(Builder *b, CombiningKind kind, Value *vector, Value *mask);

/* Steps of those, on vectors or on scalars. */
Value *combine_lanes(Builder *b, CombiningKind kind, Value *x, Value *y);
Value *multiply_into(Builder *b, CombiningKind kind, Value *x, Value *y, Value *acc);
Value *widened_factor(Builder *b, const Op *contract, Value *factor);
