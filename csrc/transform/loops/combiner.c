#include "transform/loops/combiner.h"

#include <math.h>

#include "dialect/arith/arith.h"

/* For select(x ? y, ...): 1 if it asks whether x is the greater, -1 if the lesser, else 0. */
static int direction_of(const Op *test)
{
    int predicate = op_enum(test, "predicate");
    if (is_op(test, OP_ARITH_CMPF))
        return (predicate == FCMP_OGT || predicate == FCMP_OGE) -
               (predicate == FCMP_OLT || predicate == FCMP_OLE);
    bool greater = predicate == CMP_SGT || predicate == CMP_SGE || predicate == CMP_UGT ||
                   predicate == CMP_UGE;
    return predicate == CMP_EQ || predicate == CMP_NE ? 0 : greater ? 1 : -1;
}

/* select(x > m, x, m), either way round. With floats the running value must be the one that a
 * false comparison keeps: otherwise a NaN would wipe out all that came before it. */
static bool match_comparison(Op *select, Value *running, Combiner *combiner, Op **found)
{
    Op *test = op_operand(select, 0)->op;
    Value *if_true = op_operand(select, 1), *if_false = op_operand(select, 2);
    bool real = is_op(test, OP_ARITH_CMPF);
    if ((!real && !is_op(test, OP_ARITH_CMPI)) || if_true == if_false ||
        (if_false != running && (real || if_true != running)))
        return false;
    bool straight = op_operand(test, 0) == if_true && op_operand(test, 1) == if_false;
    bool crossed = op_operand(test, 1) == if_true && op_operand(test, 0) == if_false;
    int direction = direction_of(test) * (straight - crossed);
    int predicate = op_enum(test, "predicate");
    bool is_unsigned = !real && predicate >= CMP_ULT;
    combiner->by_comparison = real;
    combiner->takes_ties = real && (predicate == FCMP_OGE || predicate == FCMP_OLE);
    combiner->kind = direction > 0 ? (real          ? KIND_MAXNUMF
                                      : is_unsigned ? KIND_MAXUI
                                                    : KIND_MAXSI)
                                   : (real          ? KIND_MINNUMF
                                      : is_unsigned ? KIND_MINUI
                                                    : KIND_MINSI);
    *found = test;
    return direction != 0;
}

bool match_combiner(Op *op, Value *running, Combiner *combiner, Op **test)
{
    *test = NULL;
    if (is_op(op, OP_ARITH_SELECT))
        return match_comparison(op, running, combiner, test);
    bool subtracts = is_op(op, OP_ARITH_SUBI) || is_op(op, OP_ARITH_SUBF);
    int kind = subtracts ? KIND_ADD : combining_kind_of(op);
    if (kind < 0 || op_operand(op, 0) == op_operand(op, 1))
        return false;
    *combiner = (Combiner){.kind = (CombiningKind)kind};
    return op_operand(op, 0) == running || (!subtracts && op_operand(op, 1) == running);
}

bool same_combiner(Combiner a, Combiner b)
{
    return a.kind == b.kind && a.by_comparison == b.by_comparison && a.takes_ties == b.takes_ties;
}

Value *build_combination(Builder *b, Combiner combiner, Value *running, Value *other)
{
    if (!combiner.by_comparison)
        return build_binary(b, combining_op(combiner.kind, element_of(running->type)), running,
                            other);
    FloatPredicate greater = combiner.takes_ties ? FCMP_OGE : FCMP_OGT;
    FloatPredicate lesser = combiner.takes_ties ? FCMP_OLE : FCMP_OLT;
    Value *wins = build_cmpf(b, combiner.kind == KIND_MAXNUMF ? greater : lesser, other, running);
    return build_select(b, wins, other, running);
}

Attr *combiner_identity(Combiner combiner, Type *type)
{
    if (combiner.by_comparison)
        return float_attr(type, combiner.kind == KIND_MAXNUMF ? -INFINITY : INFINITY);
    return combining_identity(combiner.kind, type);
}

bool is_idempotent(Combiner combiner)
{
    return combiner.kind != KIND_ADD && combiner.kind != KIND_MUL && combiner.kind != KIND_XOR;
}

bool depends_on_order(const Op *op, Combiner combiner)
{
    if (!is_float(op_result(op)->type))
        return false;
    return is_idempotent(combiner) ? combiner.kind == KIND_MINNUMF || combiner.kind == KIND_MAXNUMF
                                   : !allows_fastmath(op, "reassoc");
}

bool is_strict_comparison(const Op *comparison)
{
    int predicate = op_enum(comparison, "predicate");
    return is_op(comparison, OP_ARITH_CMPF) ? predicate == FCMP_OGT || predicate == FCMP_OLT
                                            : predicate == CMP_SLT || predicate == CMP_SGT ||
                                                  predicate == CMP_ULT || predicate == CMP_UGT;
}
