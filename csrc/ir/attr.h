/* Attributes are uniqued in their context and never change, so == compares them. */
#pragma once

#include "ir/type.h"

typedef enum {
    ATTR_UNIT,
    ATTR_CONSTANT,    /* type; ints: one bit pattern if a scalar or a splat, else all, row-major */
    ATTR_RESOURCE,    /* dense_resource<text> : type, whose elements are kept elsewhere */
    ATTR_DENSE_ARRAY, /* array<type: ints> */
    ATTR_STRING,      /* text, length */
    ATTR_SYMBOL,      /* @text, and ::@inner for each of its elements */
    ATTR_TYPE,        /* type */
    ATTR_ARRAY,       /* [elements] */
    ATTR_DICT,        /* elements: string, value, string, value..., sorted by name */
    ATTR_STRIDED,     /* ints: the offset, then the strides */
    ATTR_AFFINE_MAP,  /* see affine.h */
    ATTR_AFFINE_SET,
    ATTR_AFFINE_EXPR,
    ATTR_DIALECT, /* #text<elements[0]>, whose body, if it has one, is kept as a string */
} AttrKind;

struct Attr {
    Context *ctx;
    AttrKind kind;
    Type *type;
    Ints ints;
    Attrs elements;
    const char *text; /* interned */
    size_t length;
};

typedef struct {
    const char *name;
    Attr *value;
} NamedAttr;

typedef LIST(NamedAttr) NamedAttrs;
#define NAMED(...) LIST_LITERAL(NamedAttrs, NamedAttr, __VA_ARGS__)

/* The one attribute with the fields of `key`, whose parts must belong to `ctx`. */
Attr *unique_attr(Context *ctx, Attr key);

/* The same attribute in another context. */
Attr *import_attr(Context *ctx, Attr *attr);

Attr *unit_attr(Context *ctx);
Attr *string_attr(Context *ctx, const char *text);
Attr *bytes_attr(Context *ctx, const char *bytes, size_t length);
Attr *symbol_attr(Context *ctx, const char *name);
Attr *type_attr(Type *type);
Attr *array_attr(Context *ctx, Attrs elements);
Attr *dense_array_attr(Type *element, Ints values);
Attr *dialect_attr(Context *ctx, const char *name, const char *body);
const char *dialect_attr_body(const Attr *attr); /* "" if it has none */

Attr *strided_attr(Context *ctx, int64_t offset, Ints strides);
int64_t strided_offset(const Attr *layout);
Ints strided_strides(const Attr *layout);

/* A number, or a vector or tensor of them. Bit patterns are kept sign-extended from the element's
 * width, so `true` is -1. `int_attr` and `float_attr` give a splat for a shaped type. */
Attr *constant_attr(Type *type, Ints bits);
Attr *int_attr(Type *type, int64_t value);
Attr *i64_attr(Context *ctx, int64_t value);
Attr *float_attr(Type *type, double value);
bool is_splat(const Attr *constant);
int64_t constant_bits(const Attr *constant, int64_t element);

int64_t sign_extend(uint64_t bits, int width);
uint64_t zero_extend(int64_t bits, int width);

/* An array of i64 attributes, MLIR's older spelling of a list of integers. */
Attr *int_list_attr(Context *ctx, Ints values);

/* The integers of a dense array or of an array of integer attributes. */
Ints attr_ints(const Attr *attr);

/* Named attributes stay sorted by name. Setting NULL removes one; getting gives NULL if absent. */
Attr *named_get(NamedAttrs attrs, const char *name);
void named_set(Context *ctx, NamedAttrs *attrs, const char *name, Attr *value);

Attr *dict_attr(Context *ctx, NamedAttrs entries);
NamedAttrs dict_entries(const Attr *dict);
Attr *dict_get(const Attr *dict, const char *name); /* `dict` may be NULL */
