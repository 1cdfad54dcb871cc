#include "transform/loops/recurrences.h"

#include "dialect/arith/arith.h"
#include "transform/loops/flow.h"
#include "transform/loops/loops.h"

/* Cycles that the rest of the iteration does not read. Each lane or thread can keep its own. */

typedef struct {
    Op *loop;
    Map members;
    Values values; /* all that the carried value flows into */
    Ops tests;     /* the comparisons that read one */
    bool is_read;  /* by anything else */
} Cycle;

static bool is_comparison(const Op *op)
{
    return is_op(op, OP_ARITH_CMPF) || is_op(op, OP_ARITH_CMPI);
}

static void follow_use(Cycle *cycle, const Use *use, int position)
{
    Op *user = use->user, *test;
    Arena *arena = user->ctx->arena;
    Combiner combiner;
    if (user == op_block(cycle->loop, 0)->last) {
        cycle->is_read |= use_position(use) != position;
    } else if (passed_on(use).count) {
        Values targets = passed_on(use);
        FOR_EACH (target, targets)
            push_unseen(arena, &cycle->members, &cycle->values, target);
    } else if (is_comparison(user)) {
        PUSH(arena, cycle->tests, user);
    } else if (is_op(user, OP_ARITH_SELECT)
                   ? use_position(use) > 0
                   : match_combiner(user, used_value(use), &combiner, &test)) {
        push_unseen(arena, &cycle->members, &cycle->values, op_result(user));
    } else {
        cycle->is_read = true;
    }
}

static Cycle find_cycle(Op *loop, int position)
{
    Cycle cycle = {.loop = loop};
    push_unseen(loop->ctx->arena, &cycle.members, &cycle.values, for_carried(loop).items[position]);
    FOR_EACH (value, cycle.values)
        FOR_EACH_USE (use, value)
            follow_use(&cycle, use, position);
    cycle.is_read |= !map_get(&cycle.members, yielded(loop, 0).items[position]);
    return cycle;
}

static Values sources_of(const Value *value)
{
    if (!value->op || value->op->regions.count)
        return received_from(value);
    return SLICE(value->op->operands, is_op(value->op, OP_ARITH_SELECT), value->op->operands.count);
}

/* Walks back from the loop's yield to the choice. Each select or branch on the way must give either
 * the chosen value or the old one unchanged; such a select is a veto. */
static bool find_vetoes(const Cycle *cycle, Recurrence *choice)
{
    Value *old = cycle->values.items[0];
    Value *value = yielded(cycle->loop, 0).items[old->position - 1];
    while (value->op && value->op != choice->step) {
        Values sources = sources_of(value);
        if (is_loop(value->op) || (sources.items[0] != old && sources.items[1] != old))
            return false;
        if (is_op(value->op, OP_ARITH_SELECT))
            PUSH(old->type->ctx->arena, choice->vetoes, value->op);
        else if (!is_inside(choice->step, value->op))
            return false;
        else if (is_op(choice->step, OP_SCF_YIELD) && parent_op(choice->step) == value->op)
            return true;
        value = sources.items[sources.items[0] == old];
    }
    return value->op != NULL;
}

static bool have_same_vetoes(const Recurrence *x, const Recurrence *y)
{
    bool same = x->vetoes.count == y->vetoes.count;
    for (int i = 0; same && i < x->vetoes.count; i++) {
        Op *ours = x->vetoes.items[i], *theirs = y->vetoes.items[i];
        same = op_operand(ours, 0) == op_operand(theirs, 0) && ours->block == theirs->block &&
               !op_operand(ours, 1)->op == !op_operand(theirs, 1)->op;
    }
    return same;
}

/* A value of the cycle either only passes one of the others on, or takes in something new. There it
 * combines the new with the old, or chooses the new in place of the old. */
static Recurrence classify_cycle(const Cycle *cycle)
{
    Recurrence found = {.kind = RECURRENCE_UNCHANGED, .leader = -1}, other = {0};
    int steps = 0, tests = 0;
    for (int i = 1; i < cycle->values.count; i++) {
        Value *value = cycle->values.items[i];
        Values sources = sources_of(value);
        int old = 0, olds = 0;
        for (int k = 0; k < sources.count; k++)
            if (map_get(&cycle->members, sources.items[k]))
                old = k, olds++;
        bool merges = !value->op || value->op->regions.count || is_op(value->op, OP_ARITH_SELECT);
        if (olds == sources.count && merges)
            continue;
        if (olds != 1 || !value->op || is_loop(value->op))
            return other;

        Combiner combiner = {0};
        bool is_branch = is_op(value->op, OP_SCF_IF);
        bool combines =
            !is_branch && match_combiner(value->op, sources.items[old], &combiner, &found.test);
        found.test = combines ? found.test : NULL;
        RecurrenceKind kind = combines ? RECURRENCE_REDUCTION : RECURRENCE_CHOICE;
        if (steps++ &&
            (!combines || found.kind != kind || !same_combiner(combiner, found.combiner)))
            return other;
        found.kind = kind;
        found.combiner = combiner;
        found.step = is_branch ? op_block(value->op, !old)->last : value->op;
        found.takes_on = old;
        found.depends_on_order |= combines && depends_on_order(value->op, combiner);
        tests += combines && found.test;

        /* An extreme that decides other choices must know which iteration has won. */
        bool leads = combines && found.test && !has_one_use(op_result(found.test));
        if (leads || (combiner.by_comparison && !may_reorder(cycle->loop)))
            found.kind = RECURRENCE_CHOICE;
    }
    if (found.kind == RECURRENCE_CHOICE && (steps > 1 || !find_vetoes(cycle, &found)))
        return other;
    found.depends_on_order &= found.kind == RECURRENCE_REDUCTION;
    found.keeps_order = found.depends_on_order && !may_reorder(cycle->loop) && steps == 1 &&
                        !is_idempotent(found.combiner) && op_result(found.step)->type->width > 16 &&
                        !is_in_inner_loop(found.step, cycle->loop);
    return tests == cycle->tests.count ? found : other;
}

/* The comparison sees only its own lane's extreme, so nothing may read it but choices that go along
 * with that extreme. */
static void attach_followers(Recurrences all, int position)
{
    Recurrence *leader = &all.items[position];
    leader->leader = position;
    leader->takes_first = is_strict_comparison(leader->test) == leader->takes_on;
    FOR_EACH_USE (use, op_result(leader->test)) {
        bool follows = use->user == leader->step;
        for (int i = 0; i < all.count; i++) {
            Recurrence *other = &all.items[i];
            if (other->kind == RECURRENCE_CHOICE && other->step == use->user && !other->test &&
                is_op(use->user, OP_ARITH_SELECT) && use_position(use) == 0 &&
                other->takes_on == leader->takes_on && use->user->block == leader->step->block &&
                have_same_vetoes(other, leader)) {
                other->leader = position;
                follows = true;
            }
        }
        leader->kind = follows ? leader->kind : RECURRENCE_OTHER;
    }
}

/* Flags: a cycle that takes in nothing but one constant, and that nothing in the loop reads. */
bool is_flag_recurrence(Op *loop, int position, Combiner *combiner)
{
    Cycle cycle = find_cycle(loop, position);
    bool takes[2] = {false, false};
    if (!is_bool(cycle.values.items[0]->type) || cycle.is_read || cycle.tests.count)
        return false;
    for (int i = 1; i < cycle.values.count; i++) {
        Value *value = cycle.values.items[i];
        if (value->op && !value->op->regions.count && !is_op(value->op, OP_ARITH_SELECT))
            return false;
        Values sources = sources_of(value);
        FOR_EACH (source, sources) {
            if (!map_get(&cycle.members, source) && !constant_of(source))
                return false;
            if (constant_of(source))
                takes[!is_constant_int(source, false)] = true;
        }
    }
    *combiner = (Combiner){.kind = takes[true] ? KIND_OR : KIND_AND};
    return takes[true] != takes[false];
}

/* Counters: n + step in one block, which the branches around it pass on in place of n. */

static Op *find_increment(const Op *loop, Value *counter, Value *next, int *bypasses)
{
    for (Op *branch; (branch = defined_by(next, OP_SCF_IF)) && has_one_use(next); ++*bypasses) {
        Value *if_true = yielded(branch, 0).items[next->position],
              *if_false = yielded(branch, 1).items[next->position];
        next = if_true == counter ? if_false : if_true;
        if ((if_true != counter && if_false != counter) || !next->op ||
            parent_op(next->op) != branch)
            return NULL;
    }
    Op *add = defined_by(next, OP_ARITH_ADDI);
    return add && op_operand(add, 0) == counter && !is_defined_inside(op_operand(add, 1), loop)
               ? add
               : NULL;
}

static Recurrence classify_counter(const Op *loop, Value *counter, Value *next)
{
    int bypasses = 0;
    Op *increment = find_increment(loop, counter, next, &bypasses);
    FOR_EACH_USE (use, counter)
        bypasses -= increment && !ancestor_in(use->user, increment->block);
    return (Recurrence){increment && bypasses == 0 ? RECURRENCE_COUNTER : RECURRENCE_OTHER,
                        .step = increment};
}

/* Values that the iterations read. All lanes' next values are made at once, by one op; moved up by
 * a lane they are the carried values, so nothing may read those before that op. */
static Recurrence classify_shifted(const Op *loop, Value *carried, Value *next)
{
    Recurrence found = {RECURRENCE_PREVIOUS, .step = next->op};
    Op *step = next->op;
    if (!step || parent_op(step) != loop)
        return (Recurrence){0};
    if (match_combiner(step, carried, &found.combiner, &found.test) &&
        (!found.test || has_one_use(op_result(found.test)))) {
        found.kind = RECURRENCE_SCAN;
        /* A scan by comparison keeps its operands in order. */
        if (!found.combiner.by_comparison && depends_on_order(step, found.combiner))
            return (Recurrence){RECURRENCE_OTHER, .step = step, .depends_on_order = true};
    } else if (is_op(step, OP_ARITH_SELECT) && op_operand(step, 0) != carried &&
               (op_operand(step, 1) == carried) != (op_operand(step, 2) == carried)) {
        found =
            (Recurrence){RECURRENCE_FILL, .step = step, .takes_on = op_operand(step, 2) == carried};
    } else {
        found.test = NULL;
    }
    Map earlier = {0};
    for (Op *op = step; op; op = op->prev)
        map_put(loop->ctx->arena, &earlier, op, op);
    FOR_EACH_USE (use, carried) {
        bool is_own =
            found.kind != RECURRENCE_PREVIOUS && (use->user == step || use->user == found.test);
        if (!is_own && map_get(&earlier, ancestor_in(use->user, step->block)))
            return (Recurrence){0};
    }
    return found;
}

static Recurrence classify(Op *loop, int position)
{
    Value *carried = for_carried(loop).items[position], *next = yielded(loop, 0).items[position];
    if (!is_number(carried->type) || carried->type->sign != SIGNLESS)
        return (Recurrence){0};
    if (!carried->uses || carried == next)
        return (Recurrence){.kind = carried == next ? RECURRENCE_UNCHANGED : RECURRENCE_LAST};
    Cycle cycle = find_cycle(loop, position);
    Recurrence found = cycle.is_read ? (Recurrence){0} : classify_cycle(&cycle);
    if (found.kind == RECURRENCE_OTHER)
        found = classify_counter(loop, carried, next);
    return found.kind == RECURRENCE_OTHER ? classify_shifted(loop, carried, next) : found;
}

Recurrences find_recurrences(Op *loop)
{
    Recurrences all = {0};
    for (int i = 0; i < loop->results.count; i++)
        PUSH(loop->ctx->arena, all, classify(loop, i));
    for (int i = 0; i < all.count; i++)
        if (all.items[i].kind == RECURRENCE_CHOICE && all.items[i].test)
            attach_followers(all, i);
    return all;
}
