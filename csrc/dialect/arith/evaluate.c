/* Arithmetic on constants, one lane at a time. Bit patterns come sign-extended. */
#include <math.h>

#include "dialect/arith/simplify.h"

static bool divide(OpCode code, int width, int64_t a, int64_t b, uint64_t *result)
{
    uint64_t ua = zero_extend(a, width), ub = zero_extend(b, width);
    if (b == 0)
        return false;
    /* The least integer over -1 wraps, but would trap here. */
    uint64_t quotient = b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
    int64_t remainder = b == -1 ? 0 : a % b;
    bool below_zero = (a < 0) != (b < 0);
    *result = code == OP_ARITH_DIVSI        ? quotient
              : code == OP_ARITH_REMSI      ? (uint64_t)remainder
              : code == OP_ARITH_FLOORDIVSI ? quotient - (remainder && below_zero)
              : code == OP_ARITH_CEILDIVSI  ? quotient + (remainder && !below_zero)
              : code == OP_ARITH_REMUI      ? ua % ub
                                            : ua / ub + (code == OP_ARITH_CEILDIVUI && ua % ub);
    return true;
}

static bool shift(OpCode code, int width, int64_t a, uint64_t count, uint64_t *result)
{
    if (count >= (uint64_t)width)
        return false;
    *result = code == OP_ARITH_SHLI    ? (uint64_t)a << count
              : code == OP_ARITH_SHRSI ? (uint64_t)(a >> count)
                                       : zero_extend(a, width) >> count;
    return true;
}

static bool compare_ints(IntPredicate predicate, int64_t a, int64_t b)
{
    bool less = predicate >= CMP_ULT ? (uint64_t)a < (uint64_t)b : a < b;
    switch (predicate) {
    case CMP_EQ:
        return a == b;
    case CMP_NE:
        return a != b;
    case CMP_SLT:
    case CMP_ULT:
        return less;
    case CMP_SLE:
    case CMP_ULE:
        return less || a == b;
    case CMP_SGT:
    case CMP_UGT:
        return !less && a != b;
    default:
        return !less;
    }
}

static bool evaluate_ints(Op *op, int width, int64_t a, int64_t b, uint64_t *result)
{
    uint64_t ua = (uint64_t)a, ub = (uint64_t)b;
    OpCode code = op_code(op);
    if (is_division(op))
        return divide(code, width, a, b, result);
    if (code == OP_ARITH_SHLI || code == OP_ARITH_SHRSI || code == OP_ARITH_SHRUI)
        return shift(code, width, a, zero_extend(b, width), result);
    *result = code == OP_ARITH_ADDI    ? ua + ub
              : code == OP_ARITH_SUBI  ? ua - ub
              : code == OP_ARITH_MULI  ? ua * ub
              : code == OP_ARITH_ANDI  ? ua & ub
              : code == OP_ARITH_ORI   ? ua | ub
              : code == OP_ARITH_XORI  ? ua ^ ub
              : code == OP_ARITH_MINSI ? (a < b ? ua : ub)
              : code == OP_ARITH_MAXSI ? (a > b ? ua : ub)
              : code == OP_ARITH_MINUI ? (ua < ub ? ua : ub)
              : code == OP_ARITH_MAXUI ? (ua > ub ? ua : ub)
                                       : compare_ints(op_enum(op, "predicate"), a, b);
    return true;
}

static bool compare_floats(FloatPredicate predicate, double a, double b)
{
    enum { EQUAL = 1, GREATER = 2, LESS = 4 };
    if (isnan(a) || isnan(b))
        return predicate >= FCMP_UEQ;
    /* Within each half of the list, a predicate's number is a set of these three bits. */
    int accepted = predicate == FCMP_TRUE  ? EQUAL | GREATER | LESS
                   : predicate == FCMP_UNO ? 0
                   : predicate >= FCMP_UEQ ? (int)predicate - FCMP_ORD
                                           : (int)predicate;
    return accepted & (a < b ? LESS : a > b ? GREATER : EQUAL);
}

/* A double has over twice the digits of the narrower formats, so rounding twice is exact. */
static double combine_floats(OpCode code, double a, double b)
{
    bool a_is_less = a < b || (a == b && signbit(a));
    switch (code) {
    case OP_ARITH_ADDF:
        return a + b;
    case OP_ARITH_SUBF:
        return a - b;
    case OP_ARITH_MULF:
        return a * b;
    case OP_ARITH_DIVF:
        return a / b;
    case OP_ARITH_REMF:
        return fmod(a, b);
    case OP_ARITH_MINNUMF:
        return a_is_less || isnan(b) ? a : b;
    case OP_ARITH_MAXNUMF:
        return a_is_less || isnan(a) ? b : a;
    case OP_ARITH_MINIMUMF:
        return a_is_less || isnan(a) ? a : b;
    default:
        return a_is_less || isnan(b) ? b : a;
    }
}

static bool int_to_float(int64_t bits, bool is_unsigned, const Type *to, uint64_t *result)
{
    const int64_t exact = INT64_C(1) << 53;
    bool rounds_once =
        to->format == FLOAT_F64 || (bits < exact && bits > (is_unsigned ? -1 : -exact));
    *result = encode_float(to->format, is_unsigned ? (double)(uint64_t)bits : (double)bits);
    return rounds_once;
}

static bool float_to_int(double value, bool is_unsigned, int width, uint64_t *result)
{
    double limit = ldexp(1, width - !is_unsigned);
    if (!(trunc(value) >= (is_unsigned ? 0 : -limit) && value < limit))
        return false;
    *result = is_unsigned ? (uint64_t)trunc(value) : (uint64_t)(int64_t)value;
    return true;
}

static bool evaluate_unary(OpCode code, const Type *from, const Type *to, int64_t a,
                           uint64_t *result)
{
    double real = is_float(from) ? decode_float(from->format, (uint64_t)a) : 0;
    switch (code) {
    case OP_ARITH_SITOFP:
        return int_to_float(a, false, to, result);
    case OP_ARITH_UITOFP:
        return int_to_float((int64_t)zero_extend(a, from->width), true, to, result);
    case OP_ARITH_FPTOSI:
    case OP_ARITH_FPTOUI:
        return float_to_int(real, code == OP_ARITH_FPTOUI, to->width, result);
    case OP_ARITH_EXTF:
    case OP_ARITH_TRUNCF:
        *result = encode_float(to->format, real);
        return true;
    case OP_ARITH_EXTUI:
    case OP_ARITH_INDEX_CASTUI:
        *result = zero_extend(a, from->width);
        return true;
    case OP_ARITH_NEGF:
        *result = (uint64_t)a ^ UINT64_C(1) << (from->width - 1);
        return true;
    default:
        *result = (uint64_t)a;
        return true;
    }
}

static bool evaluate_lane(Op *op, const int64_t *operands, uint64_t *result)
{
    Type *from = element_of(op_operand(op, 0)->type), *to = element_of(op_result(op)->type);
    if (op->operands.count == 1)
        return evaluate_unary(op_code(op), from, to, operands[0], result);
    if (is_op(op, OP_ARITH_SELECT)) {
        *result = (uint64_t)operands[operands[0] ? 1 : 2];
        return true;
    }
    if (is_integer(from))
        return evaluate_ints(op, from->width, operands[0], operands[1], result);

    double a = decode_float(from->format, (uint64_t)operands[0]);
    double b = decode_float(from->format, (uint64_t)operands[1]);
    *result = is_op(op, OP_ARITH_CMPF)
                  ? compare_floats(op_enum(op, "predicate"), a, b)
                  : encode_float(to->format, combine_floats(op_code(op), a, b));
    return true;
}

Attr *evaluate_arith(Op *op)
{
    if (op_attr(op, "roundingmode"))
        return NULL;
    int lanes = 1;
    FOR_EACH (operand, op->operands) {
        if (!constant_of(operand) || constant_of(operand)->ints.count == 0)
            return NULL;
        lanes = (int)max_int(lanes, constant_of(operand)->ints.count);
    }
    Ints results = ints_filled(op->ctx->arena, lanes, 0);
    for (int lane = 0; lane < lanes; lane++) {
        int64_t operands[3] = {0};
        for (int i = 0; i < op->operands.count; i++)
            operands[i] = constant_bits(constant_of(op_operand(op, i)), lane);
        if (!evaluate_lane(op, operands, (uint64_t *)&results.items[lane]))
            return NULL;
    }
    return constant_attr(op_result(op)->type, results);
}
