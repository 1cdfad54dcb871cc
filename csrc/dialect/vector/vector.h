/* Builders and queries for the vector dialect. */
#pragma once

#include "dialect/ops.h"

/* The most lanes that a vector may have in a program that is compiled, or in a folded constant. */
enum { MAX_LANES = 4096 };

/* A shuffle index or a position that picks no lane. */
enum { POISON_INDEX = -1 };

/* Shapes. */

/* `value` in the shape of `like`, which may be a scalar. A value of that shape stays as it is. */
Value *build_splat(Builder *b, Value *value, Type *like);
Value *build_lane(Builder *b, Value *vector, int64_t lane);
Value *build_lane_at(Builder *b, Value *vector, Value *lane);
Value *build_insert_lane(Builder *b, Value *part, Value *vector, int64_t lane);
Value *build_from_elements(Builder *b, Type *type, Values elements);
Value *build_shuffle(Builder *b, Value *first, Value *second, Ints picks);

/* The same lanes in one dimension. */
Value *build_flattened(Builder *b, Value *vector);

/* The constant 0, 1, 2..., in row-major order. */
Value *build_iota(Builder *b, Type *type);

/* The constant whose lanes hold their own coordinate in one dimension. */
Value *build_coordinates(Builder *b, Type *type, int dimension);

/* The scalar that every lane of `vector` holds, built at `b` if it is a constant; or NULL. */
Value *splat_source(Builder *b, Value *vector);

/* For each lane of a broadcast's result or a shuffle's, the lane that it comes from, counting
 * through all operands in row-major order. */
Ints broadcast_picks(const Op *op);
Ints shuffle_picks(const Op *op);

/* Row-major coordinate `dimension` of a lane. */
int64_t lane_coordinate(const Type *type, int64_t lane, int dimension);

/* Masks. A scalar i1 counts as a mask of one lane. */

bool is_all_on(const Value *mask);
bool is_all_off(const Value *mask);
Value *build_all_on(Builder *b, Type *like);
Value *build_any(Builder *b, Value *mask);
Value *build_all(Builder *b, Value *mask);

/* A 1-D mask of at most 64 lanes as an integer of as many bits, with lane 0 lowest. */
Value *build_mask_bits(Builder *b, Value *mask);

/* The number of lanes that are on, as an index. */
Value *build_mask_count(Builder *b, Value *mask);

/* Reductions. */

typedef enum {
    KIND_ADD,
    KIND_MUL,
    KIND_MINUI,
    KIND_MINSI,
    KIND_MINNUMF,
    KIND_MAXUI,
    KIND_MAXSI,
    KIND_MAXNUMF,
    KIND_AND,
    KIND_OR,
    KIND_XOR,
    KIND_MINIMUMF,
    KIND_MAXIMUMF,
} CombiningKind;

/* The arith op that combines two such elements, or OP_COUNT if the kind does not apply to them. */
OpCode combining_op(CombiningKind kind, const Type *element);

/* The kind whose op `op` is, or -1. */
int combining_kind_of(const Op *op);

/* The value that changes nothing when it is combined with another. */
Attr *combining_identity(CombiningKind kind, Type *type);

/* Floats are combined in any order. */
Value *build_reduction(Builder *b, CombiningKind kind, Value *vector);

/* Memory. */

/* An access of any kind: a scalar or vector load or store, masked or not, a gather or a scatter. */
typedef struct {
    Value *base;
    Values indices;
    Values index_vectors; /* for the last dimensions */
    Value *mask;          /* or NULL */
    Value *data;          /* what is stored, or what off lanes load; NULL for an unmasked load */
    Type *type;           /* of what is stored or loaded */
    bool is_store;
} Access;

bool is_access(const Op *op);
Access access_of(const Op *op);

/* The plainest op for `access`: the last ones of load or store, masked, gather or scatter that it
 * needs. A masked load without `data` gives zeros in its off lanes. */
Op *build_access(Builder *b, Access access);

/* Replaces an access op with `build_access`, and keeps its attributes if the kind stays. */
void replace_access(Builder *b, Op *op, Access access);

/* On a gather or scatter: the base spans fewer than 2^31 elements, so offsets fit 32 bits. */
#define SMALL_BASE_ATTR "vecir.small"

/* Fails with ERROR_COMPILE if `type`, which `op` uses, is scalable or has too many lanes. */
void require_compilable_vector(const Op *op, const Type *type);
