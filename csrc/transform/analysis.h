/* Questions that several passes ask. */
#pragma once

#include "dialect/ops.h"

/* Whether `op`, which has no regions, may run where the program would not have run it. */
bool is_speculatable(const Op *op);

/* Whether the program may write to this buffer, through any view of it or any call. */
bool may_be_written(Value *buffer);

/* On a `memref.extract_aligned_pointer_as_index` whose address is never accessed. */
#define COMPARED_ONLY_ATTR "vecir.compared"

/* Whether `op` is in a branch that is marked as rarely taken. */
bool is_cold(const Op *op);
