/* Integer ops on vectors that the CPU can do only one lane at a time. Doubles can do them for all
 * lanes, as long as the integers have at most 32 bits, which most 64-bit ones turn out to. */
#include "transform/tuning/integers.h"
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "transform/analysis.h"

/* A quotient that is not whole is further from the next integer than rounding can take it. */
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

static void expand_division(Builder *b, Op *op)
{
    Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    Type *element = x->type->element, *word = int_type(b->ctx, 32);
    int64_t known;
    bool is_known = get_constant_int(y, &known); /* LLVM multiplies instead */
    if (element->width <= 32 && element->width > 1 && !is_known) {
        replace_op_with(op, divide_as_floats(b, op_code(op), x, y, is_signed_division(op)));
    } else if (element->width == 64 &&
               (!is_known || (known > 0 && known <= INT32_MAX && !is_power_of_two(known)))) {
        Builder hot = unless_any(b, build_cmpi_with(b, CMP_UGT, build_or(b, x, y), INT32_MAX), op);
        OpCode code = is_op(op, OP_ARITH_FLOORDIVSI) ? OP_ARITH_DIVSI : op_code(op);
        x = build_int_cast(&hot, x, word, true);
        y = build_int_cast(&hot, y, word, true);
        Value *result =
            is_known ? build_binary(&hot, code, x, y) : divide_as_floats(&hot, code, x, y, true);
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
