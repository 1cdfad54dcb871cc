/* The scalars that one iteration hands to the next. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "transform/analysis.h"
#include "transform/loops/flow.h"
#include "transform/loops/plan.h"

/* Bounds the recursion of a trace. */
enum { MOST_CHAIN_VALUES = 2000 };

/* Combiners. */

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
    if ((!real && !is_op(test, OP_ARITH_CMPI)) || !has_one_use(op_result(test)) ||
        if_true == if_false || (if_false != running && (real || if_true != running)))
        return false;
    bool straight = op_operand(test, 0) == if_true && op_operand(test, 1) == if_false;
    bool crossed = op_operand(test, 1) == if_true && op_operand(test, 0) == if_false;
    int direction = direction_of(test) * (straight - crossed);
    bool is_unsigned = !real && op_enum(test, "predicate") >= CMP_ULT;
    combiner->by_comparison = real;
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
    return a.kind == b.kind && a.by_comparison == b.by_comparison;
}

Value *build_combination(Builder *b, Combiner combiner, Value *running, Value *other)
{
    if (!combiner.by_comparison)
        return build_binary(b, combining_op(combiner.kind, element_of(running->type)), running,
                            other);
    Value *wins =
        build_cmpf(b, combiner.kind == KIND_MAXNUMF ? FCMP_OGT : FCMP_OLT, other, running);
    return build_select(b, wins, other, running);
}

Attr *combiner_identity(Combiner combiner, Type *type)
{
    if (combiner.by_comparison)
        return float_attr(type, combiner.kind == KIND_MAXNUMF ? -INFINITY : INFINITY);
    return combining_identity(combiner.kind, type);
}

/* Reductions. The chain is traced backwards from the value that is handed on; then its values
 * must have no use other than those that the trace went through. */

typedef struct {
    Plan *plan;
    Map tainted; /* the values that depend on the carried one */
    Map in_chain;
    Values chain;
    int uses;
    Combiner combiner;
    bool combines;
} Trace;

static void taint(Trace *t, Value *start)
{
    Values pending = {0};
    PUSH(t->plan->arena, pending, start);
    FOR_EACH (value, pending) {
        if (map_get(&t->tainted, value))
            continue;
        map_put(t->plan->arena, &t->tainted, value, value);
        FOR_EACH_USE (use, value) {
            Op *op = has_trait(use->user, TRAIT_TERMINATOR) ? parent_op(use->user) : use->user;
            if (op->regions.count == 0)
                PUSH_ALL(t->plan->arena, pending, op->results);
            else if (op != t->plan->loop)
                PUSH_ALL(t->plan->arena, pending, passed_on(use));
        }
    }
}

static bool trace(Trace *t, Value *value);

static bool trace_combination(Trace *t, Op *op)
{
    FOR_EACH (operand, op->operands) {
        Combiner combiner;
        Op *test;
        if (!map_get(&t->tainted, operand) || !match_combiner(op, operand, &combiner, &test))
            continue;
        if (t->combines && !same_combiner(combiner, t->combiner))
            return false;
        t->combiner = combiner;
        t->combines = true;
        t->uses += test != NULL;
        return trace(t, operand);
    }
    return is_op(op, OP_ARITH_SELECT) && trace(t, op_operand(op, 1)) && trace(t, op_operand(op, 2));
}

static bool trace(Trace *t, Value *value)
{
    t->uses++;
    if (map_get(&t->in_chain, value))
        return true;
    if (!map_get(&t->tainted, value) || t->chain.count > MOST_CHAIN_VALUES)
        return false;
    map_put(t->plan->arena, &t->in_chain, value, value);
    PUSH(t->plan->arena, t->chain, value);
    if (value->block == op_block(t->plan->loop, 0))
        return true;
    if (value->op && value->op->regions.count == 0)
        return trace_combination(t, value->op);

    /* A loop feeds its result and its body's argument from the same operands. */
    if (is_loop(value->op)) {
        Values args = twins_of_results(value->op);
        t->uses--;
        return trace(t, args.items[value->position]);
    }
    Values sources = received_from(value);
    FOR_EACH (source, sources)
        if (!trace(t, source))
            return false;
    return sources.count > 0;
}

static bool match_reduction(Plan *plan, int position, Carry *carry)
{
    Trace t = {.plan = plan};
    taint(&t, for_carried(plan->loop).items[position]);
    if (!trace(&t, yielded(plan->loop, 0).items[position]) || !t.combines)
        return false;
    FOR_EACH (value, t.chain) {
        FOR_EACH_USE (use, value) {
            Values twins =
                parent_op(use->user) == plan->loop && !use->user->next ? NO_VALUES : passed_on(use);
            FOR_EACH (twin, twins)
                if (twin->uses && !map_get(&t.in_chain, twin))
                    return false;
            t.uses--;
        }
    }
    *carry = (Carry){.kind = CARRY_REDUCTION, .combiner = t.combiner};
    return t.uses == 0 && map_get(&t.in_chain, for_carried(plan->loop).items[position]);
}

/* Counters: n + step in one block, which the `if`s around it pass on in place of n. */

static Op *trace_increment(Plan *plan, Value *counter, Value *value, int *bypasses)
{
    for (Op *branch; (branch = defined_by(value, OP_SCF_IF)) && has_one_use(value); ++*bypasses) {
        Value *if_true = yielded(branch, 0).items[value->position],
              *if_false = yielded(branch, 1).items[value->position];
        value = if_true == counter ? if_false : if_true;
        if ((if_true != counter && if_false != counter) || !value->op ||
            parent_op(value->op) != branch)
            return NULL;
    }
    Op *add = defined_by(value, OP_ARITH_ADDI);
    return add && op_operand(add, 0) == counter &&
                   !is_defined_inside(op_operand(add, 1), plan->loop)
               ? add
               : NULL;
}

/* A value that leaves the increment's block by another way is still each lane's own. */
static bool match_counter(Plan *plan, int position, Carry *carry)
{
    Value *counter = for_carried(plan->loop).items[position];
    int bypasses = 0;
    Op *increment =
        trace_increment(plan, counter, yielded(plan->loop, 0).items[position], &bypasses);
    if (!increment)
        return false;
    FOR_EACH_USE (use, counter)
        bypasses -= !ancestor_in(use->user, increment->block);
    *carry = (Carry){.kind = CARRY_COUNTER, .increment = increment};
    return bypasses == 0;
}

void classify_carries(Plan *plan)
{
    for (int i = 0; i < plan->loop->results.count; i++) {
        Value *carried = for_carried(plan->loop).items[i], *next = yielded(plan->loop, 0).items[i];
        Carry carry = {.kind = CARRY_LAST};
        bool fits =
            is_number(carried->type) && (!carried->uses || match_reduction(plan, i, &carry) ||
                                         (!plan->for_threads && match_counter(plan, i, &carry)));
        if (!fits)
            obstruct(plan,
                     "each iteration needs a value from %s of the one before, which is no plain "
                     "sum, product, minimum%s",
                     line_of(next->op ? next->op : plan->loop),
                     plan->for_threads ? " or maximum" : ", maximum or counter");
        PUSH(plan->arena, plan->carries, carry);
    }
}
