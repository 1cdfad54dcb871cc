/* Builders for arithmetic on scalars and vectors alike. They fold what they can. */
#pragma once

#include "dialect/ops.h"

typedef enum {
    CMP_EQ,
    CMP_NE,
    CMP_SLT,
    CMP_SLE,
    CMP_SGT,
    CMP_SGE,
    CMP_ULT,
    CMP_ULE,
    CMP_UGT,
    CMP_UGE,
} IntPredicate;

/* An ordered predicate is false for NaN, an unordered one true. */
typedef enum {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_UNO,
    FCMP_TRUE,
} FloatPredicate;

typedef enum {
    ROUND_TO_NEAREST_EVEN,
    ROUND_DOWNWARD,
    ROUND_UPWARD,
    ROUND_TOWARD_ZERO,
    ROUND_TO_NEAREST_AWAY,
} RoundingMode;

/* A splat if `type` is a vector. `build_zero` takes any type of number. */
Value *build_int(Builder *b, Type *type, int64_t value);
Value *build_float(Builder *b, Type *type, double value);
Value *build_zero(Builder *b, Type *type);
Value *build_index(Builder *b, int64_t value);
Value *build_bool(Builder *b, bool value);

Value *build_add(Builder *b, Value *lhs, Value *rhs);
Value *build_sub(Builder *b, Value *lhs, Value *rhs);
Value *build_mul(Builder *b, Value *lhs, Value *rhs);
Value *build_and(Builder *b, Value *lhs, Value *rhs);
Value *build_or(Builder *b, Value *lhs, Value *rhs);
Value *build_not(Builder *b, Value *operand);

/* An integer op whose right operand is a constant. */
Value *build_with_int(Builder *b, OpCode code, Value *lhs, int64_t rhs);

Value *build_cmpi(Builder *b, IntPredicate predicate, Value *lhs, Value *rhs);
Value *build_cmpi_with(Builder *b, IntPredicate predicate, Value *lhs, int64_t rhs);
Value *build_cmpf(Builder *b, FloatPredicate predicate, Value *lhs, Value *rhs);
Value *build_select(Builder *b, Value *condition, Value *if_true, Value *if_false);

/* Converts between any two of the integer types and index, keeping the shape. */
Value *build_int_cast(Builder *b, Value *value, Type *element, bool is_unsigned);

bool allows_fastmath(const Op *op, const char *flag);
bool is_int_cast(const Op *op);
bool is_division(const Op *op);
bool is_signed_division(const Op *op);

/* Hooks that other dialects share. */
void verify_same_shape(Op *op);
void verify_select(Op *op);
