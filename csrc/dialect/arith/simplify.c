#include "dialect/arith/simplify.h"

static Fold fold_to_int(Op *op, int64_t value)
{
    return (Fold){.constant = int_attr(op_result(op)->type, value)};
}

/* x op c, for the constants c that decide the result. */
static Fold fold_with_constant(Op *op, Value *x, Value *c)
{
    bool zero = is_constant_int(c, 0), all_ones = is_constant_int(c, -1);
    bool one = is_constant_int(c, 1);
    bool keeps_x = false, keeps_c = false;
    switch (op_code(op)) {
    case OP_ARITH_MULI:
        keeps_x = one, keeps_c = zero;
        break;
    case OP_ARITH_ANDI:
    case OP_ARITH_MINUI:
        keeps_x = all_ones, keeps_c = zero;
        break;
    case OP_ARITH_ORI:
    case OP_ARITH_MAXUI:
        keeps_x = zero, keeps_c = all_ones;
        break;
    case OP_ARITH_REMSI:
    case OP_ARITH_REMUI:
        return one ? fold_to_int(op, 0) : NO_FOLD;
    case OP_ARITH_MINSI:
    case OP_ARITH_MAXSI:
        break;
    default:
        keeps_x = is_division(op) ? one : zero;
    }
    return (Fold){.value = keeps_x ? x : keeps_c ? c : NULL};
}

/* x op x */
static Fold fold_with_itself(Op *op, Value *x)
{
    switch (op_code(op)) {
    case OP_ARITH_SUBI:
    case OP_ARITH_XORI:
        return fold_to_int(op, 0);
    case OP_ARITH_ANDI:
    case OP_ARITH_ORI:
    case OP_ARITH_MINSI:
    case OP_ARITH_MINUI:
    case OP_ARITH_MAXSI:
    case OP_ARITH_MAXUI:
        return (Fold){.value = x};
    default:
        return NO_FOLD;
    }
}

/* Of `x = a inner b`, the operand that is not `known`; NULL if `x` has another form. */
static Value *other_operand(Value *x, OpCode inner, Value *known)
{
    Op *op = defined_by(x, inner);
    if (op && op_operand(op, 1) == known)
        return op_operand(op, 0);
    return op && op_operand(op, 0) == known && has_trait(op, TRAIT_COMMUTATIVE) ? op_operand(op, 1)
                                                                                : NULL;
}

/* (a + y) - y -> a;  (a - y) + y -> a;  (a ^ y) ^ y -> a;  (a & y) & y -> a & y, and so for | */
static Value *cancel(Op *op, Value *x, Value *y)
{
    switch (op_code(op)) {
    case OP_ARITH_SUBI:
        return other_operand(x, OP_ARITH_ADDI, y);
    case OP_ARITH_ADDI:
        return other_operand(x, OP_ARITH_SUBI, y);
    case OP_ARITH_XORI:
        return other_operand(x, OP_ARITH_XORI, y);
    case OP_ARITH_ANDI:
    case OP_ARITH_ORI:
        return other_operand(x, op_code(op), y) ? x : NULL;
    default:
        return NULL;
    }
}

static Fold fold_in_order(Op *op, Value *x, Value *y)
{
    Fold fold = constant_of(y) ? fold_with_constant(op, x, y) : NO_FOLD;
    return fold.value || fold.constant ? fold : (Fold){.value = cancel(op, x, y)};
}

Fold fold_int_binary(Op *op)
{
    Value *lhs = op_operand(op, 0), *rhs = op_operand(op, 1);
    if (constant_of(lhs) && constant_of(rhs))
        return (Fold){.constant = evaluate_arith(op)};
    if (lhs == rhs)
        return fold_with_itself(op, lhs);
    Fold fold = fold_in_order(op, lhs, rhs);
    if (fold.value || fold.constant || !has_trait(op, TRAIT_COMMUTATIVE))
        return fold;
    return fold_in_order(op, rhs, lhs);
}

/* c op x -> x op c;  x - c -> x + -c;  (x op c) op d -> x op (c op d);
 * floor(x / 2^k) -> x >> k */
bool simplify_int_binary(Builder *b, Op *op)
{
    Value *lhs = op_operand(op, 0), *rhs = op_operand(op, 1), *simpler = NULL;
    OpCode code = op_code(op);
    bool commutes = has_trait(op, TRAIT_COMMUTATIVE);
    Op *inner = defined_by(lhs, code);
    int64_t divisor;
    if (code == OP_ARITH_FLOORDIVSI && get_constant_int(rhs, &divisor) && divisor > 1 &&
        is_power_of_two(divisor))
        simpler = build_with_int(b, OP_ARITH_SHRSI, lhs, __builtin_ctzll((uint64_t)divisor));
    else if (commutes && constant_of(lhs) && !constant_of(rhs))
        simpler = build_binary(b, code, rhs, lhs);
    else if (code == OP_ARITH_SUBI && constant_of(rhs))
        simpler = build_add(b, lhs, build_sub(b, build_zero(b, rhs->type), rhs));
    else if (commutes && constant_of(rhs) && inner && constant_of(op_operand(inner, 1)))
        simpler = build_binary(b, code, op_operand(inner, 0),
                               build_binary(b, code, op_operand(inner, 1), rhs));
    if (simpler)
        replace_op_with(op, simpler);
    return simpler != NULL;
}

/* x * 1, x / 1, x - 0 and x + -0 -> x. Not x + 0, which turns -0 into 0. */
Fold fold_float_binary(Op *op)
{
    Value *lhs = op_operand(op, 0);
    Attr *rhs = constant_of(op_operand(op, 1));
    if (!rhs)
        return NO_FOLD;
    bool scales = is_op(op, OP_ARITH_MULF) || is_op(op, OP_ARITH_DIVF);
    bool adds = is_op(op, OP_ARITH_ADDF), subtracts = is_op(op, OP_ARITH_SUBF);
    if ((scales || adds || subtracts) && rhs == float_attr(lhs->type, scales ? 1 : adds ? -0.0 : 0))
        return (Fold){.value = lhs};
    return (Fold){.constant = evaluate_arith(op)};
}

/* -(-x) -> x */
Fold fold_negf(Op *op)
{
    Op *inner = defined_by(op_operand(op, 0), OP_ARITH_NEGF);
    return inner ? (Fold){.value = op_operand(inner, 0)} : (Fold){.constant = evaluate_arith(op)};
}

/* x cmp x is known;  zero-extended i1 != 0 -> that i1 */
Fold fold_cmpi(Op *op)
{
    Value *lhs = op_operand(op, 0), *rhs = op_operand(op, 1);
    IntPredicate predicate = op_enum(op, "predicate");
    if (lhs == rhs)
        return fold_to_int(op, predicate == CMP_EQ || predicate == CMP_SLE ||
                                   predicate == CMP_SGE || predicate == CMP_ULE ||
                                   predicate == CMP_UGE);
    Op *widened = defined_by(lhs, OP_ARITH_EXTUI);
    if (predicate == CMP_NE && is_constant_int(rhs, 0) && widened &&
        op_operand(widened, 0)->type == op_result(op)->type)
        return (Fold){.value = op_operand(widened, 0)};
    return (Fold){.constant = evaluate_arith(op)};
}

Fold fold_cmpf(Op *op)
{
    return (Fold){.constant = evaluate_arith(op)};
}

/* select(true, a, b) -> a;  select(c, a, a) -> a;  select(c, true, false) -> c */
Fold fold_select(Op *op)
{
    Value *condition = op_operand(op, 0), *if_true = op_operand(op, 1),
          *if_false = op_operand(op, 2);
    int64_t known;
    if (get_constant_int(condition, &known))
        return (Fold){.value = known ? if_true : if_false};
    if (if_true == if_false)
        return (Fold){.value = if_true};
    if (condition->type == if_true->type && is_constant_int(if_true, true) &&
        is_constant_int(if_false, false))
        return (Fold){.value = condition};
    return (Fold){.constant = evaluate_arith(op)};
}

/* select(c, select(c, a, x), b) -> select(c, a, b), and so on the other side;
 * select(c, a, false) -> c & a;  select(c, true, b) -> c | b */
bool simplify_select(Builder *b, Op *op)
{
    Value *condition = op_operand(op, 0);
    for (int side = 1; side <= 2; side++) {
        Op *inner = defined_by(op_operand(op, side), OP_ARITH_SELECT);
        if (inner && op_operand(inner, 0) == condition) {
            set_operand(op, side, op_operand(inner, side));
            return true;
        }
    }
    if (condition->type != op_result(op)->type)
        return false;
    if (is_constant_int(op_operand(op, 2), false))
        replace_op_with(op, build_and(b, condition, op_operand(op, 1)));
    else if (is_constant_int(op_operand(op, 1), true))
        replace_op_with(op, build_or(b, condition, op_operand(op, 2)));
    return op->block == NULL;
}

/* A cast back to the type that a lossless cast came from -> that cast's operand */
Fold fold_cast(Op *op)
{
    Value *in = op_operand(op, 0);
    Type *out = op_result(op)->type;
    bool undoes = (is_int_cast(op) && is_int_cast(in->op)) ||
                  (is_op(op, OP_ARITH_TRUNCF) && is_op(in->op, OP_ARITH_EXTF)) ||
                  (is_op(op, OP_ARITH_BITCAST) && is_op(in->op, OP_ARITH_BITCAST));
    if (undoes && op_operand(in->op, 0)->type == out &&
        element_of(in->type)->width >= element_of(out)->width)
        return (Fold){.value = op_operand(in->op, 0)};
    return in->type == out ? (Fold){.value = in} : (Fold){.constant = evaluate_arith(op)};
}
