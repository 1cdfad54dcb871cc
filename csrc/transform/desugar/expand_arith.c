/* The ops of arith and math that have two results, a loop or a rounding mode, in plainer ones. */
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"
#include "transform/tensors.h"

static Value *low_half(Builder *b, Value *x)
{
    return build_with_int(b, OP_ARITH_ANDI, x, UINT32_MAX);
}

static Value *high_half(Builder *b, Value *x)
{
    return build_with_int(b, OP_ARITH_SHRUI, x, 32);
}

/* Bits 64 to 127 of a product, by long multiplication in base 2^32. */
static Value *build_high_word(Builder *b, Value *x, Value *y, bool is_signed)
{
    Value *x0 = low_half(b, x), *x1 = high_half(b, x), *y0 = low_half(b, y), *y1 = high_half(b, y);
    Value *first = high_half(b, build_mul(b, x0, y0));
    first = build_add(b, first, build_mul(b, x1, y0));
    Value *second = low_half(b, first);
    second = build_add(b, second, build_mul(b, x0, y1));
    Value *high = build_mul(b, x1, y1);
    high = build_add(b, high, high_half(b, first));
    high = build_add(b, high, high_half(b, second));
    if (!is_signed)
        return high;
    high = build_sub(b, high, build_and(b, build_with_int(b, OP_ARITH_SHRSI, x, 63), y));
    return build_sub(b, high, build_and(b, build_with_int(b, OP_ARITH_SHRSI, y, 63), x));
}

static Value *build_high_product(Builder *b, Value *x, Value *y, bool is_signed)
{
    Type *element = element_of(x->type), *word = int_type(b->ctx, 64);
    int width = element->width;
    x = build_int_cast(b, x, word, !is_signed);
    y = build_int_cast(b, y, word, !is_signed);
    Value *high = width < 64 ? build_with_int(b, OP_ARITH_SHRUI, build_mul(b, x, y), width)
                             : build_zero(b, x->type);
    if (width > 32) {
        Value *rest = build_high_word(b, x, y, is_signed);
        high = build_or(b, high, build_with_int(b, OP_ARITH_SHLI, rest, 64 - width));
    }
    return build_int_cast(b, high, element, true);
}

/* One step of exponentiation by squaring, on the product, the base and the exponent. */
static Values build_squaring(Builder *b, Values state)
{
    Value *product = state.items[0], *base = state.items[1], *exponent = state.items[2];
    OpCode times = is_float(element_of(base->type)) ? OP_ARITH_MULF : OP_ARITH_MULI;
    Value *is_odd = build_cmpi_with(b, CMP_NE, build_with_int(b, OP_ARITH_ANDI, exponent, 1), 0);
    Values next = {0};
    PUSH(b->arena, next, build_select(b, is_odd, build_binary(b, times, product, base), product));
    PUSH(b->arena, next, build_binary(b, times, base, base));
    PUSH(b->arena, next, build_with_int(b, OP_ARITH_SHRUI, exponent, 1));
    return next;
}

/* one * base ^ |exponent| */
static Value *build_power(Builder *b, Value *one, Value *base, Value *exponent)
{
    if (element_of(exponent->type)->width == 1)
        exponent = build_int_cast(b, exponent, int_type(b->ctx, 8), false);
    Value *negated = build_sub(b, build_zero(b, exponent->type), exponent);
    Values state = VALUES(one, base, build_binary(b, OP_ARITH_MAXSI, exponent, negated));
    while (constant_of(LAST(state)) && !is_constant_int(LAST(state), 0))
        state = build_squaring(b, state);
    if (constant_of(LAST(state)))
        return state.items[0];

    Op *loop = build_while(b, state, types_of(b->ctx, state));
    set_attr(loop, BRIEF_ATTR, unit_attr(b->ctx));
    Builder test = builder_in(loop, 0), body = builder_in(loop, 1);
    Value *unfinished = build_cmpi_with(&test, CMP_NE, LAST(test.block->args), 0);
    build_condition(&test, build_any(&test, unfinished), test.block->args);
    build_yield(&body, build_squaring(&body, body.block->args));
    return op_result(loop);
}

/* Under a negative exponent the base becomes 1 / base, which is 0 unless it is 1 or -1. */
static Value *expand_ipowi(Builder *b, Value *base, Value *exponent)
{
    Value *one = build_int(b, base->type, 1), *inverts = build_cmpi_with(b, CMP_SLT, exponent, 0);
    Value *inverse = build_binary(b, OP_ARITH_DIVSI, one, build_select(b, inverts, base, one));
    return build_power(b, one, build_select(b, inverts, inverse, base), exponent);
}

static Value *expand_fpowi(Builder *b, Value *base, Value *exponent)
{
    Value *one = build_float(b, base->type, 1), *power = build_power(b, one, base, exponent);
    Value *inverts = build_cmpi_with(b, CMP_SLT, exponent, 0);
    return build_select(b, inverts, build_binary(b, OP_ARITH_DIVF, one, power), power);
}

static Value *expand_isnormal(Builder *b, Value *x)
{
    FloatFormat format = element_of(x->type)->format;
    double least = format == FLOAT_F64 ? 0x1p-1022 : format == FLOAT_F16 ? 0x1p-14 : 0x1p-126;
    Value *size = build_unary(b, OP_MATH_ABSF, x), *finite = build_unary(b, OP_MATH_ISFINITE, x);
    return build_and(b, finite, build_cmpf(b, FCMP_OGE, size, build_float(b, x->type, least)));
}

/* The float whose magnitude is one step further in `direction`, where `moves`. */
static Value *build_neighbour(Builder *b, Value *x, Value *moves, int direction)
{
    Type *ints = with_element(x->type, int_type(b->ctx, element_of(x->type)->width));
    Value *bits = build_cast(b, OP_ARITH_BITCAST, x, ints);
    bits = build_select(b, moves, build_with_int(b, OP_ARITH_ADDI, bits, direction), bits);
    return build_cast(b, OP_ARITH_BITCAST, bits, x->type);
}

/* Rounds to nearest, and chooses between the two floats around `x` from there. */
static Value *expand_rounded_truncf(Builder *b, Value *x, Type *type, RoundingMode mode)
{
    Value *nearest = build_cast(b, OP_ARITH_TRUNCF, x, type);
    if (mode == ROUND_TO_NEAREST_EVEN)
        return nearest;
    Value *size = build_unary(b, OP_MATH_ABSF, x);
    Value *rounded = build_unary(b, OP_MATH_ABSF, build_cast(b, OP_ARITH_EXTF, nearest, x->type));
    Value *inner = build_neighbour(b, nearest, build_cmpf(b, FCMP_OGT, rounded, size), -1);
    if (mode == ROUND_TOWARD_ZERO)
        return inner;
    Value *outer = build_neighbour(b, nearest, build_cmpf(b, FCMP_OLT, rounded, size), 1);
    if (mode != ROUND_TO_NEAREST_AWAY) {
        FloatPredicate outwards = mode == ROUND_UPWARD ? FCMP_OGT : FCMP_OLT;
        return build_select(b, build_cmpf(b, outwards, x, build_zero(b, x->type)), outer, inner);
    }
    Value *below = build_binary(b, OP_ARITH_SUBF, x, build_cast(b, OP_ARITH_EXTF, inner, x->type));
    Value *above = build_binary(b, OP_ARITH_SUBF, build_cast(b, OP_ARITH_EXTF, outer, x->type), x);
    return build_select(b, build_cmpf(b, FCMP_OEQ, below, above), outer, nearest);
}

static Value *build_like(Builder *b, Op *op, OpCode code)
{
    return build_value(b, (OpSpec){.code = code, .operands = op->operands, .attrs = op->attrs});
}

static void expand(Builder *b, Op *op, void *data)
{
    Value *x = op->operands.count ? op_operand(op, 0) : NULL, *first = NULL, *second = NULL;
    if (is_elementwise_on_tensors(op))
        rewrite_once(expand_elementwise(b, op), expand, data);
    if (!x || is_tensor(x->type))
        return;
    switch (op_code(op)) {
    case OP_ARITH_ADDUI_EXTENDED:
        first = build_add(b, x, op_operand(op, 1));
        second = build_cmpi(b, CMP_ULT, first, x);
        break;
    case OP_ARITH_MULSI_EXTENDED:
    case OP_ARITH_MULUI_EXTENDED:
        first = build_mul(b, x, op_operand(op, 1));
        second = build_high_product(b, x, op_operand(op, 1), is_op(op, OP_ARITH_MULSI_EXTENDED));
        break;
    case OP_ARITH_TRUNCF:
        if (op_attr(op, "roundingmode"))
            first = expand_rounded_truncf(b, x, op_result(op)->type, op_enum(op, "roundingmode"));
        break;
    case OP_MATH_SINCOS:
        first = build_like(b, op, OP_MATH_SIN);
        second = build_like(b, op, OP_MATH_COS);
        break;
    case OP_MATH_CLAMPF:
        first = build_binary(b, OP_ARITH_MINIMUMF, x, op_named(op, "max"));
        first = build_binary(b, OP_ARITH_MAXIMUMF, first, op_named(op, "min"));
        break;
    case OP_MATH_ISNORMAL:
        first = expand_isnormal(b, x);
        break;
    case OP_MATH_IPOWI:
    case OP_MATH_FPOWI:
        first = (is_op(op, OP_MATH_IPOWI) ? expand_ipowi : expand_fpowi)(b, x, op_operand(op, 1));
        break;
    default:
        break;
    }
    if (first)
        replace_op(op, VALUES(first, second));
}

void expand_arith(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module,
                 NAMES("arith.addui", "arith.mulsi", "arith.mului", "arith.truncf", "math.")))
        rewrite_once(module, expand, NULL);
}
