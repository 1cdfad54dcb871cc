/* Builders and queries for the vector dialect. */
#pragma once

#include "dialect/ops.h"

/* The most lanes that a vector may have once it is to be in registers, or in a folded constant. */
enum { MAX_LANES = 4096 };
/* A vector with more is large: it is better kept in memory than in registers. */
enum { MOST_UNROLLED_LANES = 256 };

/* A shuffle index or a position that picks no lane. */
enum { POISON_INDEX = -1 };

/* Shapes. These keep track of scalable dimensions. */

bool is_scalable(const Type *type, int dimension);
Type *with_shape(Type *vector, Ints shape);

/* `type`, which may be a scalar, with a dimension of `from` added at the end. */
Type *with_dimension(Type *type, const Type *from, int dimension);
Type *select_dimensions(Type *vector, Ints dimensions);
Ints other_dimensions(Arena *arena, int rank, Ints dimensions);

/* Moving lanes. */

/* `value` in the shape of `like`, which may be a scalar. A value of that shape stays as it is. */
Value *build_splat(Builder *b, Value *value, Type *like);
Value *build_extract(Builder *b, Value *vector, Ints position);
Value *build_lane(Builder *b, Value *vector, int64_t lane);
Value *build_lane_at(Builder *b, Value *vector, Value *lane);
Value *build_insert_lane(Builder *b, Value *part, Value *vector, int64_t lane);
Value *build_insert_lane_at(Builder *b, Value *part, Value *vector, Value *lane);
Values build_elements(Builder *b, Value *vector);
Value *build_from_elements(Builder *b, Type *type, Values elements);
Value *build_shuffle(Builder *b, Value *first, Value *second, Ints picks);
Value *build_concatenation(Builder *b, Values vectors); /* of 1-D ones, as a balanced tree */
Value *build_transpose(Builder *b, Value *vector, Ints permutation);
Value *build_extract_strided_slice(Builder *b, Value *vector, Ints offsets, Ints sizes);
Value *build_insert_strided_slice(Builder *b, Value *part, Value *whole, Ints offsets);

/* The same bits, as signed, unsigned or signless integers of type `element`; also for a scalar. */
Value *build_sign_cast(Builder *b, Value *value, Type *element);

/* The same lanes in one dimension. */
Value *build_flattened(Builder *b, Value *vector);

/* The constant 0, 1, 2..., in row-major order. */
Value *build_iota(Builder *b, Type *type);

/* Each lane holds its own coordinate in one dimension. A constant, unless it has too many lanes. */
Value *build_coordinates(Builder *b, Type *type, int dimension);

/* The scalar that every lane of `vector` holds, built at `b` if it is a constant; or NULL. */
Value *splat_source(Builder *b, Value *vector);

/* For each lane of the result of an op that only moves lanes, the one that it comes from, counting
 * through all operands in row-major order; or POISON_INDEX. Empty for any other value, and where
 * the picks depend on a run-time position or on vscale. */
Ints lane_picks(const Value *result);

/* The picks of a view with this shape, whose strides count lanes. */
Ints strided_picks(Arena *arena, Ints shape, Ints strides, int64_t first);
Ints lane_strides(const Type *type);

/* Those lanes of a vector of any shape, as a vector or a scalar of type `type`. */
Value *build_picked(Builder *b, Value *vector, Ints picks, Type *type);

/* Row-major coordinate `dimension` of a lane. */
int64_t lane_coordinate(const Type *type, int64_t lane, int dimension);

/* Masks. A scalar i1 counts as a mask of one lane. */

bool is_all_on(const Value *mask);
bool is_all_off(const Value *mask);
Value *build_all_on(Builder *b, Type *like);
Value *build_create_mask(Builder *b, Type *like, Values bounds);
Value *build_any(Builder *b, Value *mask);
Value *build_all(Builder *b, Value *mask);

/* A 1-D mask of at most 64 lanes as an integer of as many bits, with lane 0 lowest. */
Value *build_mask_bits(Builder *b, Value *mask);

/* The number of lanes that are on, as an index. */
Value *build_mask_count(Builder *b, Value *mask);

/* The op in the region of a `vector.mask`, or NULL if that only yields. */
Op *masked_op(const Op *mask);

/* Replaces a `vector.mask` that only yields, or whose lanes are all on, with its contents. */
void unwrap_mask(Builder *b, Op *op);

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

/* The `kind` of a reduction, a scan or a product. */
CombiningKind combining_kind(const Op *op);

/* The kind whose op `op` is, or -1. */
int combining_kind_of(const Op *op);

/* The value that changes nothing when it is combined with another. */
Attr *combining_identity(CombiningKind kind, Type *type);

/* Floats are combined in any order. */
Value *build_reduction(Builder *b, CombiningKind kind, Value *vector);
Value *build_ordered_reduction(Builder *b, CombiningKind kind, Value *vector, Value *acc);

/* For each dimension of an operand of a `vector.contract`, its iterator. */
Ints contraction_dimensions(const Op *contract, int operand);

/* A vector type with one dimension for each iterator. */
Type *iteration_space(const Op *contract);

/* Output. */

typedef enum {
    PUNCTUATION_NONE,
    PUNCTUATION_NEWLINE,
    PUNCTUATION_COMMA,
    PUNCTUATION_OPEN,
    PUNCTUATION_CLOSE,
} Punctuation;

Punctuation punctuation_of(const Op *print);

/* Transfers. */

enum { BROADCAST_DIMENSION = -1 };

typedef struct {
    Value *base;
    Values indices;
    Value *mask;     /* in the shape of the footprint, or NULL */
    Value *padding;  /* of a read */
    Value *value;    /* of a write */
    Type *type;      /* of the vector */
    Ints dimensions; /* for each of the vector's, the base's that it runs along, or a broadcast */
    Ints in_bounds;  /* for each of the vector's; nonzero for true */

    /* What follows from those. The footprint is the box as it lies in the base: the vector's
     * dimensions in `order`, which leaves out broadcasts. It has one lane if there are none. */
    Ints order;
    Type *footprint;
} Transfer;

Transfer transfer_of(const Op *op);
Op *build_transfer(Builder *b, Transfer transfer);

/* The lanes of the footprint that are on and before the end of the base; NULL for all. */
Value *build_active_lanes(Builder *b, Transfer transfer);

/* Broadcasts and transposes a vector of the footprint's shape to that of the transfer's vector. */
Value *build_in_vector_order(Builder *b, Transfer transfer, Value *footprint);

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

/* Fails with ERROR_COMPILE if `type`, which `op` uses, is scalable or has too many lanes. */
void require_compilable_vector(const Op *op, const Type *type);
void require_compilable_vectors(const Op *op); /* its operands and results */

/* Hooks that other dialects share. */
void verify_accessed_vector(Op *op);
void verify_from_elements(Op *op);
