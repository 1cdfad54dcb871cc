/* Buffers and views of them. Every op that accesses memory, in any dialect, calls its buffer
 * `base` and the scalar position in it `indices`. */
#pragma once

#include "dialect/ops.h"

Value *access_base(const Op *op);
Values access_indices(const Op *op);

Value *build_dim(Builder *b, Value *shaped, int dimension); /* of a memref or a tensor */
Value *build_load(Builder *b, Value *memref, Values indices);
Op *build_store(Builder *b, Value *value, Value *memref, Values indices);
void build_copy(Builder *b, Value *source, Value *target);

/* A `memref.alloc`, with as static a type as the sizes allow. */
Value *build_alloc(Builder *b, Values sizes, Type *element);

/* A scratch buffer of static shape on the stack, made at the start of the function that `b` is in.
 */
Value *build_stack_buffer(Builder *b, Ints shape, Type *element);

/* Where a memref's elements lie, with constants for what its type fixes. */
typedef struct {
    Value *buffer; /* the allocation, as a memref of rank 0 */
    Value *offset;
    Values sizes, strides;
    bool runs_forwards; /* no stride can be negative */
} Layout;

Layout build_layout(Builder *b, Value *memref);

/* A `memref.reinterpret_cast`, with as static a type as the values allow. */
Value *build_view(Builder *b, Layout layout);

/* The offsets, sizes or strides of a view op as values, whether static or not. */
Values build_mixed(Builder *b, const Op *op, const char *name);

Values build_mixed_list(Builder *b, Ints statics, Values dynamic);
/* The other way: sets `attr` to the constants from `least` up, and returns that list. The other
 * values go to `spec`, as a group. */
Ints add_mixed(Builder *b, OpSpec *spec, const char *attr, Values values, int64_t least);
/* For each dimension of a subview's source, whether the result leaves it out. */
bool *dropped_dimensions(const Op *subview);

/* Of an expand_shape or a collapse_shape: the dimensions of the longer shape that one dimension of
 * the shorter stands for. */
Ints reshape_group(const Op *op, int dimension);

/* For each dimension of a `memref.transpose`, that of its source. */
Ints transposed_order(const Op *op);

/* Whether each static entry of `declared` is also in `given`. */
bool is_described_by(Ints declared, Ints given);

/* The arith op of an atomic update of this kind; OP_COUNT if the kind does not combine two such
 * elements, as `assign` never does. */
OpCode atomic_combiner(int64_t kind, const Type *element);

/* Hooks that other dialects share. */
void verify_same_elements(Op *op, Type *from, Type *to);
Fold fold_rank(Op *op);
void verify_memref_cast(Op *op);
void verify_reshaped_sizes(Op *op, Type *shorter, Type *longer);
void verify_expanded_sizes(Op *op);
void verify_new_shape(Op *op); /* of a `reshape` */
void verify_prefetch_hints(Op *op, int subscripts);
/* What follows the position of a prefetch. Gives the memref's type. */
Type *parse_prefetch_hints(Parser *p, OpSpec *spec);
void print_prefetch_hints(Printer *p, Op *op);
void verify_access(Op *op);
void verify_alignment(Op *op);
void verify_dynamic_sizes(Op *op); /* its `sizes` give the ? in its result's shape */
Fold fold_dim(Op *op);
void verify_mixed(Op *op, const char *name, int count); /* operands `name`, ints `static_name` */
