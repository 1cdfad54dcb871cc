/* LLVM unrolls an op on a vector into one for each register, which takes it seconds for a few
 * thousand lanes. So a large n-D vector becomes a tensor, and an op on it a linalg op or a nest of
 * loops, which the loop optimizer turns into loops over registers.
 *
 * The ops are converted one by one. Each result is replaced by a read of its whole tensor, which
 * stays only if some op needs the vector itself, such as a public function's return. */
#pragma once

#include "dialect/vector/vector.h"

typedef struct {
    Arena *arena;
    int64_t most_lanes; /* of a vector that stays one */
    Map on_tensors;     /* the functions that take and give tensors in place of large vectors */
    Block *block;       /* the one of a function's own blocks that is being converted */
    Map tensors;        /* of the vectors that it uses */
} Spiller;

/* large.c */

bool is_large(const Spiller *s, const Type *type);
/* The same with rank 2 or more. A 1-D vector is as wide as its author wants it, and is spilled only
 * if it comes from such a box. */
bool is_large_box(const Spiller *s, const Type *type);
bool touches_large_box(const Spiller *s, const Op *op);
Builder builder_after_definition(Value *value);

/* The tensor with the lanes of any vector. */
Value *tensor_of(Spiller *s, Value *vector);
/* The other way, for a tensor of static shape. */
Value *vector_from(Spiller *s, Builder *b, Value *tensor);
/* One lane of a vector; a scalar stands for itself. */
Value *lane_at(Spiller *s, Builder *b, Value *value, Values position);

/* A `linalg.generic` that makes a tensor lane by lane. */
typedef struct {
    Builder body;
    Values position;
} Generator;

Generator begin_generator(Builder *b, Type *vector);
Value *end_generator(Spiller *s, Builder *b, Generator *generator, Value *lane); /* the vector */

/* large_flow.c */

/* Makes the calls that pass large vectors go to copies of their functions, in `on_tensors`. */
void redirect_calls(Spiller *s, Op *module);
void spill_signature(Spiller *s, Op *function);
/* Afterwards no large vector is used outside the function's block that defines it. */
void keep_to_blocks(Spiller *s, Op *function);
/* Changes a loop, a branch, a call or a terminator in place. False for any other op. */
bool spill_flow(Spiller *s, Op *op);

/* Each gives what stands for the op's results. False if it cannot take the op. */
bool spill_movement(Spiller *s, Builder *b, Op *op, Values *results);   /* large_moves.c */
bool spill_arithmetic(Spiller *s, Builder *b, Op *op, Values *results); /* large_arithmetic.c */

/* large_arithmetic.c: a Lowering that makes a loop over the slices of a scan. */
void expand_large_scan(Builder *b, Op *op, void *spiller);
