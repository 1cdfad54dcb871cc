/* The part of `insert-checks` that keeps each memref inside its buffer. */
#pragma once

#include "dialect/ops.h"

/* For an op with the operands of a `memref.subview`, that it stays inside `whole`. */
void check_slices(Builder *b, Op *op, Value *whole);

/* Does nothing for an op that is no cast, subview, reshape or copy. */
void check_view(Builder *b, Op *op);
