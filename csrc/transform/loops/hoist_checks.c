/* Takes out of the fast version of a nest what its entry tests can settle: checks and wraps of
 * indices, other checks, and comparisons that give one answer in all but a few iterations. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "rewrite/rewrite.h"
#include "transform/loops/costs.h"
#include "transform/loops/flow.h"
#include "transform/loops/scalar.h"

/* The most iterations at either end of a loop that go to the fallback to settle a comparison. */
enum { MOST_PEELED = 8 };

/* What decides whether an op runs. A branch may be there to keep an index in range, and then a test
 * on entry would fail in the ordinary case. That is likelier for each later kind. */
typedef enum { ALWAYS, ON_DATA, ON_THE_INDEX, ON_AN_INVARIANT } Control;

typedef struct {
    Version *version;
    Op *loop;
    bool has_exit;
    bool may_peel; /* a whole inner loop is too much work to leave to the fallback */
    bool has_changed;
} Hoister;

static Control control_by(const Hoister *h, Value *condition, Form index, int depth)
{
    Op *op = condition->op;
    if (constant_of(condition))
        return ALWAYS;
    if (!is_defined_inside(condition, h->loop))
        return ON_AN_INVARIANT;
    Control most = ON_DATA;
    if (is_op(op, OP_ARITH_CMPI)) {
        FOR_EACH (side, op->operands) {
            Form form = form_of(side);
            FOR_EACH_ATOM (atom, form)
                if (has_atom(index, atom))
                    most = ON_THE_INDEX;
        }
        return most;
    }
    Values parts = op ? op->operands : NO_VALUES;
    if (is_op(op, OP_SCF_IF))
        PUSH_ALL(h->loop->ctx->arena, parts, received_from(condition));
    FOR_EACH (part, parts)
        if (depth > 0 && is_bool(part->type))
            most = max_int(most, control_by(h, part, index, depth - 1));
    return most;
}

static Control control_of(const Hoister *h, const Op *op, Form index)
{
    enum { DEEPEST = 4 };
    Control most = h->has_exit ? ON_DATA : ALWAYS;
    for (Op *around; (around = parent_op(op)) != h->loop; op = around) {
        if (is_op(around, OP_SCF_IF))
            most = max_int(most, control_by(h, op_operand(around, 0), index, DEEPEST));
        else if (is_op(around, OP_SCF_WHILE) && op->block == op_block(around, 1))
            most = max_int(most, control_by(h, yielded(around, 0).items[0], index, DEEPEST));
        else if (!is_loop(around))
            most = max_int(most, ON_DATA);
    }
    return most;
}

/* Goals. Each function adds to `proof`, but only if it succeeds. */

/* With `keeps_counter`, the proof may narrow the window. With `may_test`, it may add other tests on
 * entry. */
static bool try_proof(Proof *proof, Form goal, bool keeps_counter, bool may_test)
{
    Proof trial = *proof;
    trial.keeps_counter = keeps_counter;
    trial.steps = 0;
    if (!prove(&trial, goal))
        return false;
    for (int i = proof->tests.count; i < trial.tests.count; i++)
        if (!may_test &&
            !(keeps_counter && has_atom(trial.tests.items[i], for_counter(trial.loop))))
            return false;
    *proof = trial;
    return true;
}

/* For a check that is expected to pass. */
static bool prove_expected(const Hoister *h, Proof *proof, Form goal, Control control)
{
    Value *counter = for_counter(h->loop);
    bool is_own = is_invariant_form(goal, h->loop, counter);
    bool may_peel = h->may_peel && (control <= ON_DATA || (control == ON_THE_INDEX && is_own));
    bool prefers_window = may_peel && control != ALWAYS && is_own && has_atom(goal, counter);
    return try_proof(proof, goal, false, control <= ON_DATA && !prefers_window) ||
           (may_peel && try_proof(proof, goal, true, control <= ON_DATA)) ||
           (control <= ON_DATA && try_proof(proof, goal, false, true));
}

/* For a comparison that could go either way. A ragged loop is mostly too short to spare its ends.
 */
static bool prove_but_for_ends(const Hoister *h, Proof *proof, Form goal)
{
    return try_proof(proof, goal, false, false) ||
           (h->may_peel && !op_attr(h->loop, PARALLEL_ATTR) && !is_ragged_in_nest(h->loop) &&
            is_invariant_form(goal, h->loop, for_counter(h->loop)) &&
            try_proof(&(Proof){.loop = h->loop}, form_plus(goal, MOST_PEELED), false, false) &&
            try_proof(proof, goal, true, false));
}

/* Indices. */

static bool prove_in_range(Hoister *h, Op *op, Form index, Form limit, int width, bool may_test)
{
    Control control = may_test ? control_of(h, op, index) : ON_AN_INVARIANT;
    Proof proof = begin_proof(h->version);
    proof.assumed = inequalities_before(op, h->loop);
    Form room = form_plus(form_difference(limit, index), -1);
    if (!prove_exact(&proof, limit) || !prove_expected(h, &proof, index, control) ||
        !prove_expected(h, &proof, room, control))
        return false;
    if (width < 64 &&
        !prove_expected(h, &proof,
                        form_difference(constant_form((INT64_C(1) << (width - 1)) - 1), index),
                        control))
        return false;
    accept_proof(h->version, &proof);
    if (!proof.has_assumed) {
        add_known(h->version, index);
        add_known(h->version, room);
    }
    return true;
}

/* The wrap moves out with the check. */
static bool hoist_invariant_index(Hoister *h, Op *check)
{
    Value *size = op_named(check, "size"), *index = op_named(check, "index");
    if (is_defined_inside(index, h->loop) || is_defined_inside(size, h->loop) ||
        control_of(h, check, constant_form(0)) > ON_DATA)
        return false;
    Builder b = builder_before(h->loop);
    Value *is_in_range;
    index = build_wrapped_index(&b, check, &is_in_range);
    PUSH(b.arena, h->version->conditions, is_in_range);
    add_known(h->version, form_of(index));
    add_known(h->version, form_plus(form_difference(signed_form_of(size), form_of(index)), -1));
    replace_op_with(check, index);
    return true;
}

/* Such as x[-i] or x[i - n]. */
static bool counts_from_the_end(const Hoister *h, Form index)
{
    return try_proof(&(Proof){.loop = h->loop}, form_scaled(index, -1), false, false) &&
           !try_proof(&(Proof){.loop = h->loop}, index, false, false);
}

static bool hoist_index(Hoister *h, Op *check)
{
    Value *given = op_named(check, "index"), *size = op_named(check, "size");
    if (op_named(check, "mask") || op_result(check)->type->kind != TYPE_INDEX ||
        given->type->sign != SIGNLESS || size->type->sign != SIGNLESS)
        return false;
    /* A narrow index that is taken apart must be shown not to wrap in its own type. */
    Form index = form_of(given), whole = signed_form_of(given);
    int64_t distance;
    bool is_whole = get_distance(index, whole, &distance) && !op_attr(check, "unsigned");
    int width = is_whole && distance == 0 ? 64 : given->type->width;
    bool may_test = !is_invariant_form(index, h->loop, NULL) || !may_wrap(check) ||
                    is_defined_inside(given, h->loop);
    Builder b = builder_before(check);
    if (width == 64 && may_wrap(check) && counts_from_the_end(h, index))
        index = form_sum(index, signed_form_of(size));
    if (!prove_in_range(h, check, index, signed_form_of(size), width, may_test))
        return hoist_invariant_index(h, check);
    replace_op_with(check, build_form(&b, index, NULL));
    return true;
}

/* An index that has no check of its own is in range where it is used. Proving it in range in all
 * iterations allows its load to be hoisted. */
static void learn_range_of_load(Hoister *h, Op *load)
{
    Values indices = access_indices(load);
    if (is_defined_inside(access_base(load), h->loop) || is_known_in_range(h->version, load))
        return;
    for (int d = 0; d < indices.count; d++) {
        Form index = form_of(indices.items[d]);
        bool could_move =
            is_in_inner_loop(load, h->loop) || is_invariant_form(index, h->loop, NULL);
        prove_in_range(h, load, index, size_form(access_base(load), d, h->loop), 64,
                       could_move && control_of(h, load, index) == ALWAYS);
    }
}

/* Other checks. */

static bool hoist_check(Hoister *h, Op *check)
{
    Value *condition = op_named(check, "condition");
    if (!is_bool(condition->type) || constant_of(condition))
        return false;
    Inequalities needed = inequalities_of(condition->op, true, true);
    Proof proof = begin_proof(h->version);
    if (!is_defined_inside(condition, h->loop)) {
        /* A failing check under a branch is how the source raises an error in some cases. */
        if (control_of(h, check, constant_form(0)) > ON_DATA)
            return false;
        PUSH(check->ctx->arena, h->version->conditions, condition);
    } else if (needed.count == 0) {
        return false;
    } else {
        FOR_EACH (part, needed)
            if (!prove_exact(&proof, part.greater) || !prove_exact(&proof, part.lesser) ||
                !prove_expected(h, &proof, margin_of(&part),
                                control_of(h, check, margin_of(&part))))
                return false;
        accept_proof(h->version, &proof);
    }
    erase_op(check);
    return true;
}

/* A condition with USUAL_ATTR that the loop does not change becomes a test on entry, and is true
 * inside. The operand may be the condition itself, or a select on it outside the loop. */
static void assume_usual_operands(Hoister *h, Op *op)
{
    for (int i = 0; i < op->operands.count; i++) {
        Value *value = op_operand(op, i);
        Op *choice = defined_by(value, OP_ARITH_SELECT);
        Value *condition = choice ? op_operand(choice, 0) : value;
        if (condition->op && is_bool(condition->type) && op_attr(condition->op, USUAL_ATTR) &&
            !is_defined_inside(value, h->loop)) {
            Builder b = builder_before(h->loop);
            PUSH(b.arena, h->version->conditions, condition);
            set_operand(op, i, choice ? op_operand(choice, 1) : build_bool(&b, true));
            h->has_changed = true;
        }
    }
}

/* Comparisons, and the ops that hide one. */

static bool settle(Hoister *h, Inequalities needed)
{
    Proof proof = begin_proof(h->version);
    FOR_EACH (part, needed)
        if (!prove_but_for_ends(h, &proof, margin_of(&part)) ||
            !prove_exact(&proof, part.greater) || !prove_exact(&proof, part.lesser))
            return false;
    accept_proof(h->version, &proof);
    return needed.count > 0;
}

static bool settle_order(Hoister *h, Value *greater, Value *lesser, bool is_strict)
{
    Inequality order = {signed_form_of(greater), signed_form_of(lesser), is_strict};
    return settle(h, (Inequalities){&order, 1, 0});
}

/* The quotient is 0 in (j + 1) % m, and 1 in (j + m - 1) % m. */
static Value *settled_remainder(Hoister *h, Builder *b, Value *x, Value *y)
{
    Form dividend = signed_form_of(x), divisor = signed_form_of(y);
    for (int quotient = 0; quotient < 2; quotient++) {
        Inequality inside[] = {{dividend, form_scaled(divisor, quotient), false},
                               {form_scaled(divisor, quotient + 1), dividend, true}};
        if (settle(h, (Inequalities){inside, 2, 0}))
            return quotient ? build_sub(b, x, y) : x;
    }
    return NULL;
}

static Value *settled_value(Hoister *h, Builder *b, Op *op)
{
    Value *x = op_operand(op, 0), *y = op_operand(op, 1);
    if (is_op(op, OP_ARITH_MINSI) || is_op(op, OP_ARITH_MAXSI)) {
        bool least = is_op(op, OP_ARITH_MINSI);
        return settle_order(h, x, y, false)   ? (least ? y : x)
               : settle_order(h, y, x, false) ? (least ? x : y)
                                              : NULL;
    }
    if (match_modulo(op_result(op), &x, &y))
        return settled_remainder(h, b, x, y);
    if (!is_op(op, OP_ARITH_CMPI))
        return NULL;
    IntPredicate predicate = op_enum(op, "predicate");
    if (predicate == CMP_EQ || predicate == CMP_NE)
        return settle_order(h, x, y, true) || settle_order(h, y, x, true)
                   ? build_bool(b, predicate == CMP_NE)
                   : NULL;
    for (int outcome = 0; outcome < 2; outcome++)
        if (settle(h, inequalities_of(op, outcome, true)))
            return build_bool(b, outcome);
    return NULL;
}

static void settle_comparisons(Hoister *h)
{
    Ops ops = nested_ops(h->loop);
    FOR_EACH (op, ops) {
        assume_usual_operands(h, op);
        if (!has_trait(op, TRAIT_ELEMENTWISE) || op->operands.count != 2 ||
            !is_integer(op_operand(op, 0)->type) || op_operand(op, 0)->type->width != 64)
            continue;
        Builder b = builder_before(op);
        Value *value = settled_value(h, &b, op);
        if (value)
            replace_op_with(op, value);
        h->has_changed |= value != NULL;
    }
    if (h->has_changed)
        clean_up_loop(h->loop);
    h->has_changed = false;
}

/* Assuming such a condition may have removed the loop's only allocation, which leaves its sweeps
 * nothing to free. */
static void remove_idle_sweeps(Op *loop)
{
    Ops ops = nested_ops(loop), sweeps = {0};
    FOR_EACH (op, ops) {
        if (is_op(op, OP_VECIR_SWEEP))
            PUSH(op->ctx->arena, sweeps, op);
        else if (has_trait(op, TRAIT_ALLOCATES) && !is_op(op, OP_VECIR_MARK))
            return;
    }
    FOR_EACH (sweep, sweeps)
        erase_op(sweep);
    remove_dead_ops(loop);
}

void hoist_checks(Version *version)
{
    Op *loop = version->loop;
    bool may_peel =
        op_attr(loop, LANES_ATTR) || op_attr(loop, PARALLEL_ATTR) || !has_inner_loop(loop);
    Hoister h = {version, loop, has_exit(loop), may_peel, false};
    settle_comparisons(&h);
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops) {
        if (is_op(op, OP_VECIR_INDEX))
            h.has_changed |= hoist_index(&h, op);
        else if (is_op(op, OP_VECIR_CHECK))
            h.has_changed |= hoist_check(&h, op);
        else if (is_load(op))
            learn_range_of_load(&h, op);
    }
    settle_comparisons(&h);
    remove_idle_sweeps(loop);
}
