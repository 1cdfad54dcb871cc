/* Affine maps, (d0, d1)[s0] -> (d0 + s0, 2 * d1). Their expressions are attributes too. */
#pragma once

#include "ir/attr.h"

typedef enum {
    AFFINE_CONSTANT,
    AFFINE_DIM,
    AFFINE_SYMBOL,
    AFFINE_ADD,
    AFFINE_MUL,
    AFFINE_MOD,
    AFFINE_FLOORDIV,
    AFFINE_CEILDIV,
} AffineKind;

Attr *affine_leaf(Context *ctx, AffineKind kind, int64_t value);
Attr *affine_binary(AffineKind kind, Attr *lhs, Attr *rhs);
AffineKind affine_kind(const Attr *expr);

/* A constant's value, or the position of a dimension or symbol. Operands are `elements`. */
int64_t affine_value(const Attr *expr);

/* The results are the map's `elements`. */
Attr *affine_map(Context *ctx, int dims, int symbols, Attrs results);
int map_dim_count(const Attr *map);
int map_symbol_count(const Attr *map);

/* The points at which each of `constraints` is at least 0, or is 0 where `equalities` is nonzero.
 * What reads a map also reads a set, whose constraints it takes as the results. */
Attr *affine_set(Context *ctx, int dims, int symbols, Attrs constraints, Ints equalities);
bool is_equality(const Attr *set, int constraint);

/* The `strided` attribute for a map with one result that is linear in its dimensions; or NULL. */
Attr *strided_layout_of(const Attr *map);

/* The map whose results are the given dimensions. */
Attr *projection_map(Context *ctx, int dims, Ints results);
