/* From several index vectors to one. */
#pragma once

#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"

/* How far a memref reaches from its first element, in elements: `below` <= 0 <= `above`. Both mean
 * nothing if it has no elements. */
typedef struct {
    Value *below, *above;
} Reach;

Reach build_reach(Builder *b, Layout layout);

/* The same gather or scatter with 1-D vectors, on a 1-D view with stride 1 that runs from the
 * base's lowest address to its highest. The scalar index is 0, so every lane that is in range has
 * an index that is not negative. Offsets have 64 bits, unless the base is small. */
Access linearize_access(Builder *b, Access access, bool base_is_small);

/* The same, for an access whose indices count in `layout` and not in its base. */
Access linearize_in_layout(Builder *b, Access access, Layout layout, bool base_is_small);
