/* Asking early for memory that a loop will need. The pass `prefetch` lowers the requests. */
#pragma once

#include "dialect/ops.h"

enum { LINE_BYTES = 64 };

/* For the accesses of a scalar loop that pick from a large array by the elements of another. The
 * iterations from `first` are about to run, `count` of them. */
void build_lookaheads(Builder *b, Op *loop, Value *first, int count);

void build_prefetch(Builder *b, Value *array, Values position, bool is_distant);
void prefetch_row(Builder b, Value *array, Value *row); /* of a 2-D array */

/* A loop from 0 that needs no poll. Returns a builder inside it. */
Builder build_brief_loop(Builder *b, Value *limit, int64_t step, Value **counter);
