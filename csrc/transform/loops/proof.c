#include "transform/loops/proof.h"

#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/loops.h"

enum { MOST_STEPS = 200 };

static bool is_never_negative(const Value *atom)
{
    Op *op = atom->op;
    if (!op)
        return false;
    return is_op(op, OP_MEMREF_DIM) || is_checked_index(atom) ||
           (is_unsigned_cast(op) && op_operand(op, 0)->type->width < atom->type->width);
}

static bool is_plainly_true(Form goal)
{
    FOR_EACH (term, goal)
        if (term.coefficient < 0)
            return false;
    FOR_EACH_ATOM (atom, goal)
        if (!is_never_negative(atom))
            return false;
    return !goal.is_lost && goal.constant >= 0;
}

bool is_known(Forms known, Form goal)
{
    for (int i = 0; i < known.count; i++)
        if (known.items[i].count <= goal.count &&
            is_plainly_true(form_difference(goal, known.items[i])))
            return true;
    return is_plainly_true(goal);
}

/* The bounds of an atom. */

typedef struct {
    Form bounds[2];
    int count;
    bool needs_both;  /* else either is a bound by itself */
    Form premise;     /* they hold if this is >= 0 */
    int64_t offset;   /* to add to each, once it is known to be exact */
    bool is_quotient; /* the atom is the one bound over `divisor`, rounded down */
    Form divisor;
} Bounds;

static Bounds bounds_of(Value *atom, bool upper, const Op *around)
{
    Op *op = atom->op, *loop = loop_counted_by(atom);
    Value *x, *y;
    Division division;
    if (loop)
        return (Bounds){{form_of(upper ? for_upper(loop) : for_lower(loop))}, 1, .offset = -upper};
    if (match_modulo(atom, &x, &y))
        return (Bounds){{upper ? signed_form_of(y) : constant_form(0)},
                        1,
                        .premise = form_plus(signed_form_of(y), -1),
                        .offset = -upper};
    if (match_division(atom, &division) && !division.is_remainder)
        return (Bounds){{signed_form_of(division.dividend)},
                        1,
                        .premise = form_plus(division.divisor, -1),
                        .is_quotient = true,
                        .divisor = division.divisor};
    if (!op || op->operands.count != 2 || !has_trait(op, TRAIT_ELEMENTWISE))
        return (Bounds){.count = !upper && is_never_negative(atom)};
    x = op_operand(op, 0);
    y = op_operand(op, 1);
    switch (op_code(op)) {
    case OP_ARITH_MINSI:
    case OP_ARITH_MAXSI:
        return (Bounds){{signed_form_of(x), signed_form_of(y)},
                        2,
                        .needs_both = upper == is_op(op, OP_ARITH_MAXSI)};
    case OP_ARITH_ANDI: {
        Form mask = signed_form_of(is_defined_inside(y, around) ? x : y);
        return (Bounds){{upper ? mask : constant_form(0)}, 1, .premise = mask};
    }
    default:
        return (Bounds){0};
    }
}

/* Counters come after the other atoms of their loop, whose bounds may hold them. */
static int rank_of_atom(const Value *atom, const Op *loop)
{
    int depth = 0;
    for (Op *op = defining_block(atom)->region->op; op != loop; op = parent_op(op))
        depth++;
    return 2 * depth + !loop_counted_by(atom);
}

static Value *innermost_atom(Form form, const Op *loop, bool keeps_counter)
{
    Value *found = NULL;
    FOR_EACH_ATOM (atom, form)
        if (is_defined_inside(atom, loop) && !(keeps_counter && atom == for_counter(loop)) &&
            (!found || rank_of_atom(atom, loop) > rank_of_atom(found, loop)))
            found = atom;
    return found;
}

/* Overflow. */

static bool cannot_overflow(Form form)
{
    if (form.count != 1)
        return form.count == 0;
    Term term = form.items[0];
    if (!term.atoms[0] || term.atoms[1])
        return false;
    if (term.atoms[0]->type->width <= 32)
        return abs_int(term.coefficient) <= 1 << 20 && abs_int(form.constant / 2) < INT32_MAX;
    return term.coefficient == 1 &&
           (form.constant == 0 || (form.constant < 0 && is_never_negative(term.atoms[0])));
}

static bool prove_small(Proof *proof, Form form)
{
    if (form.is_lost || ++proof->steps > MOST_STEPS ||
        abs_int(form.constant >> SMALL_TERM_BITS) > 1)
        return false;
    FOR_EACH (term, form) {
        Form alone = {.items = {term}, .count = 1};
        Value *atom = innermost_atom(alone, proof->loop, false);
        if (!atom && !(term.atoms[0]->type->width <= 32 && cannot_overflow(alone)))
            PUSH(proof->loop->ctx->arena, proof->small, term);
        for (int upper = 0; atom && upper < 2; upper++) {
            Bounds limits = bounds_of(atom, upper, proof->loop);
            if (atom->type->width <= 32)
                limits = (Bounds){{constant_form(INT64_C(1) << atom->type->width)}, .count = 1};
            if (limits.count == 0 || !prove(proof, limits.premise))
                return false;
            /* The parts of a bound must be smaller, so that their sum is small enough. */
            for (int i = 0; i < limits.count; i++)
                if (!prove_small(proof, form_scaled(substituted(alone, atom, limits.bounds[i]),
                                                    limits.bounds[i].count + 1)))
                    return false;
        }
    }
    return true;
}

bool prove_exact(Proof *proof, Form form)
{
    return !form.is_lost && (cannot_overflow(form) || prove_small(proof, form));
}

/* Proofs. */

Form margin_of(const Inequality *inequality)
{
    return form_plus(form_difference(inequality->greater, inequality->lesser),
                     -inequality->is_strict);
}

Inequality balanced(Form test)
{
    Inequality sides = {0};
    FOR_EACH (term, test) {
        Form *side = term.coefficient > 0 ? &sides.greater : &sides.lesser;
        term.coefficient = abs_int(term.coefficient);
        side->items[side->count++] = term;
    }
    /* The constant goes where it cannot overflow: it is subtracted from a size, or stands alone. */
    bool goes_left = sides.greater.count == 0 || (test.constant < 0 && sides.lesser.count > 0);
    Form *side = goes_left ? &sides.greater : &sides.lesser;
    *side = form_sum(*side, form_scaled(constant_form(test.constant), goes_left ? 1 : -1));
    return sides;
}

/* Whether a test would fail for ordinary, positive values. An example is -lag >= 0, which
 * x[i - lag] needs at i = 0. */
static bool is_unlikely(Form test)
{
    FOR_EACH (term, test)
        if (term.coefficient > 0)
            return false;
    return test.constant <= 0;
}

static bool leave_to_entry(Proof *proof, Form test)
{
    Value *counter = for_counter(proof->loop);
    Inequality sides = balanced(test);
    int64_t stride;
    PUSH(proof->loop->ctx->arena, proof->tests, test);
    if (has_atom(test, counter))
        return get_constant_form(coefficient_of(test, counter), &stride) &&
               prove_small(proof, without_atom(test, counter));
    return !is_unlikely(test) && prove_exact(proof, sides.greater) &&
           prove_exact(proof, sides.lesser);
}

static bool prove_at(Proof *proof, Form goal, Value *atom, const Bounds *limits, int choice)
{
    Form bound = limits->bounds[choice];
    return prove_exact(proof, bound) &&
           prove(proof, substituted(goal, atom, form_plus(bound, limits->offset)));
}

/* Takes the bound that leaves fewer tests; of two alike, the one that the loop does not change. */
static bool prove_at_either(Proof *proof, Form goal, Value *atom, const Bounds *limits)
{
    int order[] = {1, 0}, best = -1, fewest = INT32_MAX;
    if (is_invariant_form(limits->bounds[0], proof->loop, NULL))
        order[0] = 0, order[1] = 1;
    for (int i = 0; i < 2; i++) {
        Proof trial = *proof;
        trial.tests = (Forms){0};
        trial.small = (TermList){0};
        if (prove_at(&trial, goal, atom, limits, order[i]) && trial.tests.count < fewest)
            best = order[i], fewest = trial.tests.count;
        proof->steps += (trial.steps - proof->steps) / 2;
    }
    return best >= 0 && prove_at(proof, goal, atom, limits, best);
}

/* rest + x // d >= 0 if d * rest + x >= 0, and rest - x // d >= 0 if d * rest + d - 1 - x >= 0. */
static bool prove_of_quotient(Proof *proof, Form goal, Value *atom, const Bounds *limits)
{
    int64_t sign;
    if (!get_constant_form(coefficient_of(goal, atom), &sign) || abs_int(sign) != 1)
        return false;
    Form rest = form_plus(without_atom(goal, atom), sign < 0);
    Form scaled =
        form_sum(form_product(rest, limits->divisor), form_scaled(limits->bounds[0], sign));
    return prove_exact(proof, limits->bounds[0]) && prove_exact(proof, limits->divisor) &&
           prove(proof, form_plus(scaled, -(sign < 0)));
}

static bool prove_at_end(Proof *proof, Form goal, Value *atom, bool upper)
{
    Bounds limits = bounds_of(atom, upper, proof->loop);
    if (limits.count == 0 || !prove_exact(proof, limits.premise) || !prove(proof, limits.premise))
        return false;
    if (limits.is_quotient)
        return prove_of_quotient(proof, goal, atom, &limits);
    if (limits.count == 2 && !limits.needs_both)
        return prove_at_either(proof, goal, atom, &limits);
    return prove_at(proof, goal, atom, &limits, 0) &&
           (limits.count == 1 || prove_at(proof, goal, atom, &limits, 1));
}

static bool prove_by_assumption(Proof *proof, Form goal)
{
    for (int i = 0; i < proof->assumed.count; i++) {
        const Inequality *fact = &proof->assumed.items[i];
        if (is_plainly_true(form_difference(goal, margin_of(fact))) &&
            prove_exact(proof, fact->greater) && prove_exact(proof, fact->lesser))
            return proof->has_assumed = true;
    }
    return false;
}

bool prove(Proof *proof, Form goal)
{
    if (goal.is_lost || ++proof->steps > MOST_STEPS)
        return false;
    if (is_known(proof->known, goal) || prove_by_assumption(proof, goal))
        return true;
    Value *atom = innermost_atom(goal, proof->loop, proof->keeps_counter);
    if (!atom)
        return leave_to_entry(proof, goal);
    /* The goal is least at one end of the atom's range, or at either if its slope is not known. */
    Form slope = coefficient_of(goal, atom);
    return !slope.is_lost &&
           (is_plainly_true(form_scaled(slope, -1)) || prove_at_end(proof, goal, atom, false)) &&
           (is_plainly_true(slope) || prove_at_end(proof, goal, atom, true));
}

/* Comparisons. */

Inequalities inequalities_of(const Op *comparison, bool outcome, bool suffices)
{
    Inequalities found = {0};
    if (!is_op(comparison, OP_ARITH_CMPI) || !is_integer(op_operand(comparison, 0)->type))
        return found;
    IntPredicate predicate = op_enum(comparison, "predicate");
    bool is_unsigned = predicate >= CMP_ULT;
    if (predicate < CMP_SLT || (is_unsigned && !suffices))
        return found;
    predicate -= is_unsigned ? CMP_ULT - CMP_SLT : 0;
    bool is_strict = (predicate == CMP_SLT || predicate == CMP_SGT) == outcome;
    int greater = (predicate == CMP_SLT || predicate == CMP_SLE) == outcome;
    Form high = signed_form_of(op_operand(comparison, greater));
    Form low = signed_form_of(op_operand(comparison, !greater));
    Arena *arena = comparison->ctx->arena;
    PUSH(arena, found, (Inequality){high, low, is_strict});
    if (is_unsigned)
        PUSH(arena, found, (Inequality){low, constant_form(0), false});
    return found;
}

static void add_implied(Inequalities *found, Value *condition, bool outcome, int depth)
{
    Op *op = condition->op;
    if (depth > 0 && is_op(op, outcome ? OP_ARITH_ANDI : OP_ARITH_ORI)) {
        add_implied(found, op_operand(op, 0), outcome, depth - 1);
        add_implied(found, op_operand(op, 1), outcome, depth - 1);
    } else {
        PUSH_ALL(condition->type->ctx->arena, *found, inequalities_of(op, outcome, false));
    }
}

Inequalities inequalities_before(const Op *op, const Op *loop)
{
    Inequalities found = {0};
    for (Op *around; (around = parent_op(op)) != loop; op = around)
        if (is_op(around, OP_SCF_IF))
            add_implied(&found, op_operand(around, 0), op->block == op_block(around, 0), 4);
    return found;
}
