#include "ir/affine.h"

Attr *affine_leaf(Context *ctx, AffineKind kind, int64_t value)
{
    return unique_attr(ctx, (Attr){.kind = ATTR_AFFINE_EXPR, .ints = INTS(kind, value)});
}

Attr *affine_binary(AffineKind kind, Attr *lhs, Attr *rhs)
{
    bool commutes = kind == AFFINE_ADD || kind == AFFINE_MUL;
    if (commutes && affine_kind(lhs) == AFFINE_CONSTANT) {
        if (affine_kind(rhs) != AFFINE_CONSTANT)
            return affine_binary(kind, rhs, lhs);
        uint64_t a = (uint64_t)affine_value(lhs), b = (uint64_t)affine_value(rhs);
        return affine_leaf(lhs->ctx, AFFINE_CONSTANT,
                           (int64_t)(kind == AFFINE_ADD ? a + b : a * b));
    }
    Attr key = {.kind = ATTR_AFFINE_EXPR, .ints = INTS(kind), .elements = ATTRS(lhs, rhs)};
    return unique_attr(lhs->ctx, key);
}

AffineKind affine_kind(const Attr *expr)
{
    return (AffineKind)expr->ints.items[0];
}

int64_t affine_value(const Attr *expr)
{
    return expr->ints.items[1];
}

Attr *affine_map(Context *ctx, int dims, int symbols, Attrs results)
{
    Attr key = {.kind = ATTR_AFFINE_MAP, .ints = INTS(dims, symbols), .elements = results};
    return unique_attr(ctx, key);
}

Attr *affine_set(Context *ctx, int dims, int symbols, Attrs constraints, Ints equalities)
{
    Attr key = {.kind = ATTR_AFFINE_SET, .ints = INTS(dims, symbols), .elements = constraints};
    PUSH_ALL(ctx->arena, key.ints, equalities);
    return unique_attr(ctx, key);
}

bool is_equality(const Attr *set, int constraint)
{
    return set->ints.items[2 + constraint];
}

int map_dim_count(const Attr *map)
{
    return (int)map->ints.items[0];
}

int map_symbol_count(const Attr *map)
{
    return (int)map->ints.items[1];
}

/* Sets `terms` to the factor of each dimension, and then the constant term. */
static bool read_linear_terms(const Attr *expr, Ints terms)
{
    AffineKind kind = affine_kind(expr);
    if (kind == AFFINE_DIM)
        terms.items[affine_value(expr)] = 1;
    else if (kind == AFFINE_CONSTANT || kind == AFFINE_SYMBOL)
        LAST(terms) = kind == AFFINE_SYMBOL ? DYNAMIC : affine_value(expr);
    if (kind != AFFINE_ADD && kind != AFFINE_MUL)
        return expr->elements.count == 0;

    Ints lhs = ints_copy(expr->ctx->arena, terms), rhs = ints_copy(expr->ctx->arena, terms);
    if (!read_linear_terms(expr->elements.items[0], lhs) ||
        !read_linear_terms(expr->elements.items[1], rhs))
        return false;
    /* One side of a product has no dimension. */
    bool lhs_scales = ints_all(SLICE(lhs, 0, lhs.count - 1), 0);
    for (int i = 0; i < terms.count; i++)
        terms.items[i] = kind == AFFINE_ADD ? static_sum(lhs.items[i], rhs.items[i])
                         : lhs_scales       ? static_product(LAST(lhs), rhs.items[i])
                                            : static_product(lhs.items[i], LAST(rhs));
    return true;
}

Attr *strided_layout_of(const Attr *map)
{
    Ints terms = ints_filled(map->ctx->arena, map_dim_count(map) + 1, 0);
    if (map->elements.count != 1 || !read_linear_terms(map->elements.items[0], terms))
        return NULL;
    return strided_attr(map->ctx, LAST(terms), SLICE(terms, 0, terms.count - 1));
}

Attr *projection_map(Context *ctx, int dims, Ints results)
{
    Attrs exprs = {0};
    FOR_EACH (dim, results)
        PUSH(ctx->arena, exprs, affine_leaf(ctx, AFFINE_DIM, dim));
    return affine_map(ctx, dims, 0, exprs);
}
