/* How compiled functions are called, from Python and by each other:
 *
 *     int32_t function(Call *call, uint64_t *frame)
 *
 * The frame holds the arguments, then room for the results, each in whole words. A scalar or a
 * vector lies as in a NumPy array. A memref is its buffer's address, its offset, its sizes and
 * its strides, counted in elements. The result is 0, or 1 once `call` holds a failure. */
#pragma once

#include "dialect/vecir/attributes.h"
#include "ir/attr.h"

enum { DESCRIPTOR_BUFFER, DESCRIPTOR_OFFSET, DESCRIPTOR_SIZES };

/* An unranked memref is described as one of this rank, with sizes of 1 after its own, and then
 * comes its rank. So it is passed and returned by value, like any other. */
enum { MAX_UNRANKED_RANK = 8 };

static inline int descriptor_rank(const Type *memref)
{
    return memref->unranked ? MAX_UNRANKED_RANK : rank_of(memref);
}

static inline int frame_words(const Type *type)
{
    return is_memref(type) ? DESCRIPTOR_SIZES + 2 * descriptor_rank(type) + type->unranked
                           : (int)((byte_size(type) + 7) / 8);
}

/* On an argument that was a tensor. If its value `forbids_writes`, the array is never changed. */
#define WRITABLE_ATTR "bufferization.writable"

static inline bool forbids_writes(const Attr *writable)
{
    return writable && !(writable->kind == ATTR_CONSTANT && ints_count(writable->ints, 0) == 0);
}
