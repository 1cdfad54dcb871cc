/* The parts of `insert-checks`. Passes that make accesses or views of their own use them too. */
#pragma once

#include "dialect/ops.h"

/* checks.c */

/* A `vecir.index` that checks. `mask` may be NULL. */
Value *check_index(Builder *b, Value *index, Value *size, Value *mask, int axis);
void check_step(Builder *b, Op *loop);

/* tensors.c */

/* `what` names the tensor or the memref in the message. */
void check_size(Builder *b, Value *shaped, int axis, Value *size, const char *what);

/* views.c: what keeps each memref inside its buffer. */

/* Whether `parts` are sizes that multiply to `whole`. */
Value *build_is_product(Builder *b, Value *whole, Values parts);

void check_dimension(Builder *b, Value *dimension, Value *rank);

/* For an op with the operands of a `memref.subview`, that it stays inside `whole`. */
void check_slices(Builder *b, Op *op, Value *whole);

/* Does nothing for an op that is no cast, subview, reshape or copy. */
void check_view(Builder *b, Op *op);
