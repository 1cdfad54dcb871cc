/* Moving and clearing the elements of memrefs. */
#pragma once

#include "runtime/call.h"

/* The order of a memref's parts in a frame; see transform/abi.h. */
typedef struct {
    char *buffer;
    int64_t offset;
    int64_t sizes_and_strides[];
} Descriptor;

void runtime_clear(void *buffer, int64_t bytes);

/* Copies between memrefs of one shape and any strides, as if all were read before any is written.
 * Returns 1 if it is interrupted, or if they overlap and there is no memory to stage them in. */
int32_t runtime_copy(Call *call, const Descriptor *source, const Descriptor *target, int64_t rank,
                     int64_t element_bytes);
