#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "ir/affine.h"

static Value *build_expr(Builder *b, Attr *expr, int dims, Values operands)
{
    AffineKind kind = affine_kind(expr);
    if (kind == AFFINE_CONSTANT)
        return build_index(b, affine_value(expr));
    if (kind == AFFINE_DIM || kind == AFFINE_SYMBOL)
        return operands.items[affine_value(expr) + (kind == AFFINE_SYMBOL ? dims : 0)];

    static const OpCode codes[] = {[AFFINE_ADD] = OP_ARITH_ADDI,
                                   [AFFINE_MUL] = OP_ARITH_MULI,
                                   [AFFINE_MOD] = OP_ARITH_REMSI,
                                   [AFFINE_FLOORDIV] = OP_ARITH_FLOORDIVSI,
                                   [AFFINE_CEILDIV] = OP_ARITH_CEILDIVSI};
    Value *lhs = build_expr(b, expr->elements.items[0], dims, operands);
    Value *rhs = build_expr(b, expr->elements.items[1], dims, operands);
    Value *result = build_binary(b, codes[kind], lhs, rhs);
    if (kind != AFFINE_MOD)
        return result;
    Value *is_negative = build_cmpi_with(b, CMP_SLT, result, 0);
    return build_select(b, is_negative, build_add(b, result, rhs), result);
}

Values build_map_results(Builder *b, Attr *map, Values operands)
{
    Values results = {0};
    FOR_EACH (expr, map->elements)
        PUSH(b->arena, results, build_expr(b, expr, map_dim_count(map), operands));
    return results;
}

Value *build_joined_results(Builder *b, OpCode join, Attr *map, Values operands)
{
    Values results = build_map_results(b, map, operands);
    Value *joined = NULL;
    FOR_EACH (result, results)
        joined = joined ? build_binary(b, join, joined, result) : result;
    return joined;
}

Value *build_applied(Builder *b, Op *op)
{
    return build_joined_results(b, is_op(op, OP_AFFINE_MIN) ? OP_ARITH_MINSI : OP_ARITH_MAXSI,
                                op_attr(op, "map"), op->operands);
}
