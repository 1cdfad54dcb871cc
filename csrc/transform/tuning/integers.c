/* Integer ops on vectors that the CPU can do only one lane at a time. Doubles can do them for all
 * lanes, as long as the integers have at most 32 bits, which most 64-bit ones turn out to. A
 * division by a constant is a product. */
#include "transform/tuning/integers.h"
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "transform/analysis.h"

/* This is exact: a quotient that is not whole lies too far from an integer to be rounded to it. */
static Value *divide_as_floats(Builder *b, OpCode code, Value *x, Value *y, bool is_signed)
{
    Type *ints = x->type, *words = with_element(ints, int_type(b->ctx, 32));
    Type *floats =
        with_element(ints, float_type(b->ctx, ints->element->width > 16 ? FLOAT_F64 : FLOAT_F32));
    OpCode to_float = is_signed ? OP_ARITH_SITOFP : OP_ARITH_UITOFP;
    Value *exact = build_binary(b, OP_ARITH_DIVF, build_cast(b, to_float, x, floats),
                                build_cast(b, to_float, y, floats));
    Value *quotient = build_cast(b, is_signed ? OP_ARITH_FPTOSI : OP_ARITH_FPTOUI, exact, words);
    if (code == OP_ARITH_FLOORDIVSI) {
        Value *is_over =
            build_cmpf(b, FCMP_OGT, build_cast(b, OP_ARITH_SITOFP, quotient, floats), exact);
        quotient = build_sub(b, quotient, build_int_cast(b, is_over, words->element, true));
    }
    quotient = build_int_cast(b, quotient, ints->element, false);
    bool wants_remainder = code == OP_ARITH_REMSI || code == OP_ARITH_REMUI;
    return wants_remainder ? build_sub(b, x, build_mul(b, quotient, y)) : quotient;
}

/* Replaces `op` with a branch that runs it only if a lane is `unusual`. The caller yields what the
 * op gives otherwise, at the builder that comes back. */
static Builder unless_any(Builder *b, Value *unusual, Op *op)
{
    Op *branch = build_cold_if(b, build_any(b, unusual), TYPES(op_result(op)->type));
    replace_uses(op_result(op), op_result(branch));
    move_op(op, op_block(branch, 0), NULL);
    Builder cold = builder_in(branch, 0);
    build_yield(&cold, op->results);
    return builder_in(branch, 1);
}

/* The upper half of each lane's product, from products of 32 bits. */
static Value *multiply_high(Builder *b, Value *x, uint64_t factor)
{
    Value *x_low = build_with_int(b, OP_ARITH_ANDI, x, UINT32_MAX);
    Value *x_high = build_with_int(b, OP_ARITH_SHRUI, x, 32);
    Value *low = build_int(b, x->type, (int64_t)(factor & UINT32_MAX));
    Value *high = build_int(b, x->type, (int64_t)(factor >> 32));
    Value *first = build_add(b, build_mul(b, x_high, low),
                             build_with_int(b, OP_ARITH_SHRUI, build_mul(b, x_low, low), 32));
    Value *second = build_add(b, build_mul(b, x_low, high),
                              build_with_int(b, OP_ARITH_ANDI, first, UINT32_MAX));
    Value *carries = build_add(b, build_with_int(b, OP_ARITH_SHRUI, first, 32),
                               build_with_int(b, OP_ARITH_SHRUI, second, 32));
    return build_add(b, build_mul(b, x_high, high), carries);
}

/* For 64-bit lanes and a divisor above 2 that is no power of two. With 2^k just below the divisor,
 * 2^(64 + k) / divisor rounded up is exact for dividends up to 2^63; others take one more bit. */
static Value *divide_by_constant(Builder *b, OpCode code, Value *x, int64_t divisor)
{
    __extension__ typedef unsigned __int128 Wide;
    int k = 63 - __builtin_clzll((uint64_t)divisor);
    Value *quotient;
    if (code == OP_ARITH_DIVUI || code == OP_ARITH_REMUI) {
        Wide excess = ((Wide)2 << k) - (Wide)divisor;
        Value *part = multiply_high(b, x, (uint64_t)((excess << 64) / (Wide)divisor) + 1);
        Value *half_rest = build_with_int(b, OP_ARITH_SHRUI, build_sub(b, x, part), 1);
        quotient = build_with_int(b, OP_ARITH_SHRUI, build_add(b, part, half_rest), k);
    } else {
        /* Below zero, x // d is ~(~x // d), and the quotient towards zero is -(-x // d). */
        Value *sign = build_with_int(b, OP_ARITH_SHRSI, x, 63);
        Value *carry = code == OP_ARITH_FLOORDIVSI ? build_zero(b, x->type) : sign;
        Value *size = build_sub(b, build_binary(b, OP_ARITH_XORI, x, sign), carry);
        size = multiply_high(b, size, (uint64_t)(((Wide)1 << (64 + k)) / (Wide)divisor) + 1);
        size = build_with_int(b, OP_ARITH_SHRUI, size, k);
        quotient = build_sub(b, build_binary(b, OP_ARITH_XORI, size, sign), carry);
    }
    return code == OP_ARITH_REMSI || code == OP_ARITH_REMUI
               ? build_sub(b, x, build_with_int(b, OP_ARITH_MULI, quotient, divisor))
               : quotient;
}

static void expand_division(Builder *b, Op *op)
{
    Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    Type *element = x->type->element, *word = int_type(b->ctx, 32);
    int64_t known;
    if (get_constant_int(y, &known)) {
        /* LLVM does this itself for narrower lanes. */
        if (element->width == 64 && known > 0 && !is_power_of_two(known))
            replace_op_with(op, divide_by_constant(b, op_code(op), x, known));
    } else if (element->width <= 32 && element->width > 1) {
        replace_op_with(op, divide_as_floats(b, op_code(op), x, y, is_signed_division(op)));
    } else if (element->width == 64) {
        Builder hot = unless_any(b, build_cmpi_with(b, CMP_UGT, build_or(b, x, y), INT32_MAX), op);
        OpCode code = is_op(op, OP_ARITH_FLOORDIVSI) ? OP_ARITH_DIVSI : op_code(op);
        Value *result = divide_as_floats(&hot, code, build_int_cast(&hot, x, word, true),
                                         build_int_cast(&hot, y, word, true), true);
        build_yield(&hot, VALUES(build_int_cast(&hot, result, element, true)));
    }
}

static void expand_conversion(Builder *b, Op *op)
{
    Value *x = op_operand(op, 0);
    Type *type = op_result(op)->type, *word = int_type(b->ctx, 32);
    if (is_op(op, OP_ARITH_FPTOSI) && type->element->width == 64 && x->type->element->width > 16) {
        Value *size = build_unary(b, OP_MATH_ABSF, x);
        Builder hot =
            unless_any(b, build_cmpf(b, FCMP_UGE, size, build_float(b, x->type, 0x1p31)), op);
        Value *narrow = build_cast(&hot, OP_ARITH_FPTOSI, x, with_element(type, word));
        build_yield(&hot, VALUES(build_int_cast(&hot, narrow, type->element, false)));
    } else if (is_op(op, OP_ARITH_SITOFP) && x->type->element->width == 64) {
        Value *shifted = build_with_int(b, OP_ARITH_SUBI, x, INT32_MIN);
        Builder hot = unless_any(b, build_cmpi_with(b, CMP_UGT, shifted, UINT32_MAX), op);
        Value *narrow = build_int_cast(&hot, x, word, false);
        build_yield(&hot, VALUES(build_cast(&hot, OP_ARITH_SITOFP, narrow, type)));
    }
}

void expand_integer_op(Builder *b, Op *op, const Target *target)
{
    if (op->results.count != 1 || !is_vector(op_result(op)->type) ||
        rank_of(op_result(op)->type) != 1 || op_result(op)->type->scalable || is_cold(op))
        return;
    if (is_division(op) && !is_op(op, OP_ARITH_CEILDIVSI) && !is_op(op, OP_ARITH_CEILDIVUI))
        expand_division(b, op);
    else if (has_trait(op, TRAIT_ELEMENTWISE) && !target->converts_i64)
        expand_conversion(b, op);
}
