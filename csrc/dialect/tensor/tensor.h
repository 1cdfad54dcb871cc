/* Arrays as values: an op that changes one gives a new tensor, and the old one stays as it was. */
#pragma once

#include "dialect/ops.h"

/* The run-time sizes of a tensor or a memref, one for each ? in its shape. */
Values build_dynamic_sizes(Builder *b, Value *shaped);

/* A `tensor.empty` with the shape of `like`. */
Value *build_empty_like(Builder *b, Value *like, Type *element);

/* A `bufferization.alloc_tensor` with the same elements. */
Value *build_tensor_copy(Builder *b, Value *tensor);

/* Of an `extract_slice` or an `insert_slice`: the large tensor, and the small one. */
Value *slice_whole(const Op *op);
Value *slice_part(const Op *op);

/* Whether two such ops have the same offsets, sizes and strides. */
bool is_same_slice(const Op *a, const Op *b);

/* For each dimension of the whole, whether the part leaves it out. */
bool *dimensions_left_out(const Op *slice);
