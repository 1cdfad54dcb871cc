/* Builders that several passes share, for positions in buffers and for vectors on the stack. */
#pragma once

#include "dialect/vector/vector.h"

/* start + indices[0] * strides[0] + indices[1] * strides[1] + ... */
Value *build_strided_offset(Builder *b, Value *start, Values indices, Values strides);

/* scale * factors[0] * factors[1] * ..., as an index. */
Value *build_product(Builder *b, int64_t scale, Values factors);

/* The address of a memref's buffer, as an index through which nothing is ever written. It
 * has COMPARED_ONLY_ATTR, so that it does not count as a way to reach the buffer. */
Value *build_buffer_address(Builder *b, Value *memref);

/* The same for an element, which need not exist. With `is_written`, the address does count as a way
 * to write to the buffer. */
Value *build_element_address(Builder *b, Value *memref, Values indices, bool is_written);
Value *build_pointer(Builder *b, Value *address);

/* Stores a vector in a new stack buffer of its shape, which it returns; and loads it back. */
Value *build_spill(Builder *b, Value *vector);
Value *build_reload(Builder *b, Value *buffer);
