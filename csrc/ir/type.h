/* Types are uniqued in their context and never change, so == compares them. */
#pragma once

#include "ir/context.h"
#include "support/floats.h"

/* A size, stride or offset that is known only at run time. */
#define DYNAMIC INT64_MIN

enum { MAX_RANK = 32, MAX_INT_WIDTH = 64 };

typedef enum {
    TYPE_INT,
    TYPE_INDEX,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_MEMREF,
    TYPE_TENSOR,
    TYPE_FUNCTION,
    TYPE_NONE,
    TYPE_POINTER,       /* !llvm.ptr */
    TYPE_LLVM_ARRAY,    /* !llvm.array<shape x element> */
    TYPE_LLVM_STRUCT,   /* !llvm.struct<(inputs)> */
    TYPE_LLVM_FUNCTION, /* !llvm.func<result (inputs)> */
} TypeKind;

typedef enum { SIGNLESS, SIGNED, UNSIGNED } Signedness;

struct Type {
    Context *ctx;
    TypeKind kind;

    int width; /* of a scalar, in bits */
    Signedness sign;
    FloatFormat format;

    Type *element;
    Ints shape;
    bool unranked;
    uint32_t scalable; /* bit d: dimension d of a vector is multiplied by vscale */
    Attr *layout;      /* of a memref: strided, or NULL for row-major without gaps */
    Attr *space;       /* of a memref, or NULL */

    Types inputs, results;
};

/* The one type with the fields of `key`, whose parts must belong to `ctx`. */
Type *unique_type(Context *ctx, Type key);

/* The same type in another context. */
Type *import_type(Context *ctx, Type *type);
Types import_types(Context *ctx, Types types);
/* TYPES(type), but it outlives the block. */
Types only_type(Type *type);

Type *int_type(Context *ctx, int width);
Type *bool_type(Context *ctx);
Type *index_type(Context *ctx);
Type *float_type(Context *ctx, FloatFormat format);
Type *pointer_type(Context *ctx);
Type *vector_type(Ints shape, Type *element);
Type *lanes_type(int64_t lanes, Type *element);
Type *memref_type(Ints shape, Type *element, Attr *layout);
Type *tensor_type(Ints shape, Type *element);
Type *function_type(Context *ctx, Types inputs, Types results);

bool is_integer(const Type *type); /* of any signedness, or index */
bool is_bool(const Type *type);
bool is_float(const Type *type);
bool is_number(const Type *type);
bool is_vector(const Type *type);
bool is_memref(const Type *type);
bool is_tensor(const Type *type);
bool is_shaped(const Type *type);

/* These take a scalar as its own element. */
Type *element_of(Type *type);
Type *with_element(Type *type, Type *element);
Type *mask_type_of(Type *type);

int rank_of(const Type *type);
bool has_static_shape(const Type *type);
bool same_shape(const Type *a, const Type *b);
bool types_equal(Types a, Types b);

/* Of a static shape, saturating at INT64_MAX; 1 for a scalar. */
int64_t element_count(const Type *type);

/* The bytes that a scalar or a vector takes in memory, where each scalar is padded to a power of
 * two bytes, as in NumPy. */
int64_t byte_size(const Type *type);

/* A ranked memref's layout, in elements. Entries may be DYNAMIC. */
Ints memref_strides(const Type *type);
int64_t memref_offset(const Type *type);
bool has_unit_inner_stride(const Type *type);

/* Arithmetic on sizes that may be DYNAMIC, which is also the answer on overflow. */
int64_t static_product(int64_t a, int64_t b);
int64_t static_sum(int64_t a, int64_t b);

/* Whether two sizes, or lists of sizes, can be equal at run time. */
bool may_equal(int64_t a, int64_t b);
bool all_may_equal(Ints a, Ints b);
