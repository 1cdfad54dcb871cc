/* LLVM unrolls an op on a vector into one for each register, which takes it seconds for a few
 * thousand lanes. So a large n-D vector becomes a tensor, and an op on it a linalg op or a nest of
 * loops, which the loop optimizer turns into loops over registers.
 *
 * The ops are converted one by one. Each result is replaced by a read of its whole tensor, which
 * stays only if some op needs the vector itself, such as a call. */
#pragma once

#include "dialect/vector/vector.h"

typedef struct {
    Arena *arena;
    int64_t most_lanes; /* of a vector that stays one */
    Map tensors;        /* of vectors */
} Spiller;

/* large.c */

bool is_large(const Spiller *s, const Type *type);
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

/* Each gives what stands for the op's result, if it has one. False if it cannot take the op. */
bool spill_movement(Spiller *s, Builder *b, Op *op, Value **result);   /* large_moves.c */
bool spill_arithmetic(Spiller *s, Builder *b, Op *op, Value **result); /* large_arithmetic.c */
