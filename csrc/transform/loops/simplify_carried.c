/* Takes out of loops the values that they need not carry. Most are flags: the front end has one for
 * each variable whose type depends on the path, and people write `found = True`. */
#include "dialect/arith/arith.h"
#include "transform/loops/flow.h"
#include "transform/loops/recurrences.h"
#include "transform/loops/scalar.h"
#include "transform/passes.h"

static bool is_loop_or_if(const Op *op)
{
    return is_op(op, OP_SCF_FOR) || is_op(op, OP_SCF_WHILE) || is_op(op, OP_SCF_IF);
}

/* Dead cycles: values that are only ever used to compute each other. */

typedef struct {
    Arena *arena;
    ValueTable is_live;
    Values waiting;
} Liveness;

static void mark_live(Liveness *l, Value *value)
{
    if (!noted_for(&l->is_live, value)) {
        note_for(l->arena, &l->is_live, value, value);
        PUSH(l->arena, l->waiting, value);
    }
}

/* Those that it reads, as opposed to passing them on. */
static void mark_operands(Liveness *l, Op *op)
{
    bool passes = is_loop_or_if(has_trait(op, TRAIT_TERMINATOR) ? parent_op(op) : op);
    int read = !passes                                               ? op->operands.count
               : is_op(op, OP_SCF_FOR)                               ? 3
               : is_op(op, OP_SCF_IF) || is_op(op, OP_SCF_CONDITION) ? 1
                                                                     : 0;
    for (int i = 0; i < read; i++)
        mark_live(l, op_operand(op, i));
}

static void find_live(Liveness *l, Ops ops)
{
    FOR_EACH (op, ops) {
        bool stays = is_op(op, OP_SCF_IF) ? effects_of(op) || has_inner_loop(op)
                                          : has_trait(op, EFFECTS | TRAIT_TERMINATOR) ||
                                                op->regions.count || op->results.count == 0;
        if (stays)
            mark_operands(l, op);
    }
    while (l->waiting.count) {
        Value *value = l->waiting.items[--l->waiting.count];
        if (value->op)
            mark_operands(l, value->op);
        Values sources = is_loop_or_if(holder_of(value)) ? received_from(value) : NO_VALUES;
        FOR_EACH (source, sources)
            mark_live(l, source);
    }
}

/* What a loop hands on in vain becomes a constant, and the rest is then plainly unused. */
static bool cut_dead_cycles(Op *module)
{
    Liveness l = {.arena = module->ctx->arena};
    Ops ops = nested_ops(module);
    find_live(&l, ops);
    bool has_changed = false;
    FOR_EACH (op, ops) {
        if (!is_op(op, OP_SCF_FOR) && !is_op(op, OP_SCF_WHILE))
            continue;
        Builder b = builder_before(op);
        FOR_EACH (region, op->regions) {
            Values args = joined(b.arena, region->blocks.items[0]->args, op->results);
            FOR_EACH (arg, args) {
                if (arg->uses && is_number(arg->type) && !noted_for(&l.is_live, arg)) {
                    replace_uses(arg, build_zero(&b, arg->type));
                    has_changed = true;
                }
            }
        }
    }
    return has_changed;
}

/* A flag that is set exactly when a running extreme improves. */

typedef struct {
    Value *flag, *extreme; /* as the loop carries them */
    bool is_set_to;
    bool has_step;
    Combiner combiner;
    Map pairs;
} Lockstep;

/* Whether a select takes a strictly better value than `old`, and the same way as the others do. */
static bool improves(Lockstep *step, Op *select, int new_side)
{
    Combiner combiner;
    Op *test = NULL;
    if (!match_combiner(select, op_operand(select, 3 - new_side), &combiner, &test) || !test ||
        is_strict_comparison(test) != (new_side == 1) ||
        (step->has_step && !same_combiner(combiner, step->combiner)))
        return false;
    step->combiner = combiner;
    return step->has_step = true;
}

static bool move_together(Lockstep *step, Value *flag, Value *extreme)
{
    if (flag == step->flag || extreme == step->extreme)
        return flag == step->flag && extreme == step->extreme;
    if (map_get(&step->pairs, flag))
        return map_get(&step->pairs, flag) == extreme;
    map_put(flag->type->ctx->arena, &step->pairs, flag, extreme);
    Op *ours = holder_of(flag), *theirs = holder_of(extreme);
    if (is_op(ours, OP_ARITH_SELECT) && is_op(theirs, OP_ARITH_SELECT)) {
        bool agree = op_operand(ours, 0) == op_operand(theirs, 0);
        for (int side = 1; agree && side <= 2; side++)
            agree = is_constant_int(op_operand(ours, side), step->is_set_to)
                        ? improves(step, theirs, side)
                        : move_together(step, op_operand(ours, side), op_operand(theirs, side));
        return agree;
    }
    if (ours != theirs || flag->block != extreme->block || !is_loop_or_if(ours) ||
        !is_inside(ours, holder_of(step->flag)))
        return false;
    Values flags = received_from(flag), extremes = received_from(extreme);
    bool agree = flags.count == extremes.count;
    for (int i = 0; agree && i < flags.count; i++)
        agree = move_together(step, flags.items[i], extremes.items[i]);
    return agree;
}

/* if x > m: m = x; flag = true  ->  after the loop, flag |= m != its initial value */
static bool derive_flag_from_extreme(Op *loop, int flag, int extreme)
{
    Value *result = loop->results.items[extreme], *init = for_inits(loop).items[extreme];
    for (int is_set_to = 0; is_set_to < 2 && flag != extreme; is_set_to++) {
        Lockstep step = {for_carried(loop).items[flag], for_carried(loop).items[extreme],
                         .is_set_to = is_set_to};
        if (!move_together(&step, yielded(loop, 0).items[flag], yielded(loop, 0).items[extreme]) ||
            !step.has_step)
            continue;
        Builder b = builder_after(loop);
        Value *has_moved = is_float(init->type) ? build_cmpf(&b, FCMP_ONE, result, init)
                                                : build_cmpi(&b, CMP_NE, result, init);
        replace_uses(
            loop->results.items[flag],
            build_select(&b, has_moved, build_bool(&b, is_set_to), for_inits(loop).items[flag]));
        return true;
    }
    return false;
}

/* A flag that keeps one value once it has got it, as in `if first or x < best`. */

static bool has_unknown_recurrence(Op *loop)
{
    Recurrences all = find_recurrences(loop);
    FOR_EACH (recurrence, all)
        if (recurrence.kind == RECURRENCE_OTHER)
            return true;
    return false;
}

/* The iterations until then run in a loop of their own. In the rest, the flag is a constant. */
static bool split_where_flag_settles(Op *loop, int position)
{
    enum { MOST_COPIED_OPS = 200 };
    Value *flag = for_carried(loop).items[position], *next = yielded(loop, 0).items[position];
    bool settled = answer_given(next, flag, true) == ANSWER_YES;
    Combiner unread;
    if (!flag->uses || settled == (answer_given(next, flag, false) == ANSWER_NO) ||
        is_flag_recurrence(loop, position, &unread) || has_exit(loop) ||
        nested_ops(loop).count > MOST_COPIED_OPS || !has_unknown_recurrence(loop))
        return false;

    Builder b = builder_before(loop);
    Values state = joined(b.arena, VALUES(for_lower(loop)), for_inits(loop));
    Op *start = build_while(&b, state, types_of(b.ctx, state));
    set_attr(start, FINAL_ATTR, unit_attr(b.ctx));
    Builder test = builder_in(start, 0), body = builder_in(start, 1);
    Values seen = test.block->args, given = body.block->args;
    Value *is_open = build_cmpi_with(&test, CMP_NE, seen.items[1 + position], settled);
    Value *has_more = build_cmpi(&test, CMP_SLT, seen.items[0], for_upper(loop));
    build_condition(&test, build_and(&test, is_open, has_more), seen);
    Values carried = clone_body(&body, op_block(loop, 0), given, &(Map){0});
    build_yield(
        &body,
        joined(b.arena, VALUES(build_with_int(&body, OP_ARITH_ADDI, given.items[0], 1)), carried));
    set_loop_attrs(start, FINAL_ATTR, unit_attr(b.ctx));
    set_loop_attrs(start, PARALLEL_ATTR, NULL);

    set_iterations(loop, start->results.items[0], for_upper(loop),
                   SLICE(start->results, 1, state.count));
    replace_uses(flag, build_bool(&b, settled));
    set_operand(op_block(loop, 0)->last, position, flag);
    return true;
}

static bool simplify_flags(Op *module, bool splits)
{
    bool has_changed = false;
    Ops ops = nested_ops(module);
    FOR_EACH (loop, ops) {
        for (int i = 0; is_counted(loop) && i < loop->results.count; i++) {
            Value *result = loop->results.items[i];
            if (!is_bool(result->type))
                continue;
            for (int k = 0; !splits && result->uses && k < loop->results.count; k++)
                has_changed |= derive_flag_from_extreme(loop, i, k);
            if (splits && !op_attr(loop, FINAL_ATTR) && split_where_flag_settles(loop, i)) {
                has_changed = true;
                break;
            }
        }
    }
    return has_changed;
}

void simplify_carried(Op *module, const PassInput *input)
{
    if (!may_hold(module, NAMES("scf.for", "scf.while")))
        return;
    if (cut_dead_cycles(module))
        canonicalize_ops(module, input);
    for (int splits = 0; splits < 2; splits++) {
        if (simplify_flags(module, splits)) {
            cut_dead_cycles(module);
            canonicalize_ops(module, input);
        }
    }
}
