#include <string.h>

#include "dialect/arith/arith.h"
#include "dialect/vector/vector.h"

Value *build_int(Builder *b, Type *type, int64_t value)
{
    return build_constant(b, int_attr(type, value));
}

Value *build_float(Builder *b, Type *type, double value)
{
    return build_constant(b, float_attr(type, value));
}

/* A constant is always signless. */
Value *build_zero(Builder *b, Type *type)
{
    Type *element = element_of(type);
    if (element->sign == SIGNLESS)
        return build_int(b, type, 0);
    Value *zero = build_int(b, with_element(type, int_type(b->ctx, element->width)), 0);
    return build_sign_cast(b, zero, element);
}

Value *build_index(Builder *b, int64_t value)
{
    return build_int(b, index_type(b->ctx), value);
}

Value *build_bool(Builder *b, bool value)
{
    return build_int(b, bool_type(b->ctx), value);
}

Value *build_add(Builder *b, Value *lhs, Value *rhs)
{
    return build_binary(b, OP_ARITH_ADDI, lhs, rhs);
}

Value *build_sub(Builder *b, Value *lhs, Value *rhs)
{
    return build_binary(b, OP_ARITH_SUBI, lhs, rhs);
}

Value *build_mul(Builder *b, Value *lhs, Value *rhs)
{
    return build_binary(b, OP_ARITH_MULI, lhs, rhs);
}

Value *build_and(Builder *b, Value *lhs, Value *rhs)
{
    return build_binary(b, OP_ARITH_ANDI, lhs, rhs);
}

Value *build_or(Builder *b, Value *lhs, Value *rhs)
{
    return build_binary(b, OP_ARITH_ORI, lhs, rhs);
}

Value *build_not(Builder *b, Value *operand)
{
    return build_with_int(b, OP_ARITH_XORI, operand, -1);
}

Value *build_with_int(Builder *b, OpCode code, Value *lhs, int64_t rhs)
{
    return build_binary(b, code, lhs, build_int(b, lhs->type, rhs));
}

static Value *build_comparison(Builder *b, OpCode code, int predicate, Value *lhs, Value *rhs)
{
    return build_value(b, (OpSpec){.code = code,
                                   .operands = VALUES(lhs, rhs),
                                   .attrs = NAMED({"predicate", i64_attr(b->ctx, predicate)})});
}

Value *build_cmpi(Builder *b, IntPredicate predicate, Value *lhs, Value *rhs)
{
    return build_comparison(b, OP_ARITH_CMPI, predicate, lhs, rhs);
}

Value *build_cmpi_with(Builder *b, IntPredicate predicate, Value *lhs, int64_t rhs)
{
    return build_cmpi(b, predicate, lhs, build_int(b, lhs->type, rhs));
}

Value *build_cmpf(Builder *b, FloatPredicate predicate, Value *lhs, Value *rhs)
{
    return build_comparison(b, OP_ARITH_CMPF, predicate, lhs, rhs);
}

Value *build_select(Builder *b, Value *condition, Value *if_true, Value *if_false)
{
    return build_value(
        b, (OpSpec){.code = OP_ARITH_SELECT, .operands = VALUES(condition, if_true, if_false)});
}

Value *build_int_cast(Builder *b, Value *value, Type *element, bool is_unsigned)
{
    Type *from = element_of(value->type);
    if (is_vector(value->type) && from->sign != SIGNLESS)
        value = build_cast(b, OP_VECTOR_BITCAST, value,
                           with_element(value->type, int_type(b->ctx, from->width)));
    OpCode code = is_unsigned ? OP_ARITH_EXTUI : OP_ARITH_EXTSI;
    if (from->kind == TYPE_INDEX || element->kind == TYPE_INDEX)
        code = is_unsigned ? OP_ARITH_INDEX_CASTUI : OP_ARITH_INDEX_CAST;
    else if (element->width < from->width)
        code = OP_ARITH_TRUNCI;
    return build_cast(b, code, value, with_element(value->type, element));
}

bool allows_fastmath(const Op *op, const char *flag)
{
    Attr *flags = op_attr(op, "fastmath");
    return flags &&
           (strstr(dialect_attr_body(flags), flag) || equal(dialect_attr_body(flags), "fast"));
}

bool is_int_cast(const Op *op)
{
    return is_op(op, OP_ARITH_EXTSI) || is_op(op, OP_ARITH_EXTUI) || is_op(op, OP_ARITH_TRUNCI) ||
           is_op(op, OP_ARITH_INDEX_CAST) || is_op(op, OP_ARITH_INDEX_CASTUI);
}

bool is_signed_division(const Op *op)
{
    return is_op(op, OP_ARITH_DIVSI) || is_op(op, OP_ARITH_REMSI) ||
           is_op(op, OP_ARITH_CEILDIVSI) || is_op(op, OP_ARITH_FLOORDIVSI);
}

bool is_division(const Op *op)
{
    return is_signed_division(op) || is_op(op, OP_ARITH_DIVUI) || is_op(op, OP_ARITH_REMUI) ||
           is_op(op, OP_ARITH_CEILDIVUI);
}
