#include "transform/bufferize/flow.h"

#include "dialect/scf/scf.h"
#include "ir/dominance.h"

static Targets passed_to_successor(const Op *op, int position)
{
    int end = op->operands.count;
    for (int i = op->successors.count - 1; i >= 0; i--) {
        end -= successor_args(op, i).count;
        if (position >= end)
            return (Targets){{op->successors.items[i]->args.items[position - end]}, 1};
    }
    return (Targets){0};
}

static void add_target(Targets *targets, Values values, const Use *use)
{
    Value *target = counterpart_in(values, use);
    if (target)
        targets->items[targets->count++] = target;
}

Targets passed_to(const Use *use)
{
    Op *op = use->user;
    Op *holder = has_trait(op, TRAIT_TERMINATOR) ? parent_op(op) : op;
    Targets targets = {0};
    if (op->successors.count)
        return passed_to_successor(op, use_position(use));
    if (is_op(op, OP_ARITH_SELECT) && use_position(use) > 0)
        return (Targets){{op_result(op)}, 1};

    if (is_op(op, OP_SCF_CONDITION))
        add_target(&targets, op_block(holder, 1)->args, use);
    else if (is_op(holder, OP_SCF_WHILE))
        add_target(&targets, op_block(holder, 0)->args, use);
    else if (is_op(holder, OP_SCF_FOR))
        add_target(&targets, for_carried(holder), use);
    if (is_op(op, OP_SCF_CONDITION) || is_op(holder, OP_SCF_FOR) ||
        (holder != op && !may_repeat_regions(holder)))
        add_target(&targets, holder->results, use);
    return targets;
}

static void add_passing_uses(Uses *uses, Op *op, const Value *value)
{
    for (int i = 0; i < op->operands.count; i++) {
        Targets targets = passed_to(&op->uses[i]);
        FOR_EACH (target, targets)
            if (target == value)
                PUSH(op->ctx->arena, *uses, &op->uses[i]);
    }
}

Uses passed_from(const Value *value)
{
    Op *holder = holder_of(value);
    Uses uses = {0};
    add_passing_uses(&uses, holder, value);
    FOR_EACH (region, holder->regions)
        FOR_EACH (block, region->blocks)
            add_passing_uses(&uses, block->last, value);
    return uses;
}

bool may_repeat_regions(const Op *op)
{
    return !is_op(op, OP_SCF_IF) && !is_op(op, OP_VECTOR_MASK);
}

bool passes_values_on(const Op *op)
{
    return has_trait(op, TRAIT_TERMINATOR) || is_loop(op) || !may_repeat_regions(op) ||
           is_op(op, OP_ARITH_SELECT) || is_op(op, OP_FUNC_CALL);
}

/* The timeline. */

typedef struct {
    int start, end;
} Span;

static Span *open_span(Timeline *timeline, const void *key)
{
    Span *span = NEW(timeline->arena, Span);
    span->start = timeline->clock++;
    map_put(timeline->arena, &timeline->spans, key, span);
    return span;
}

static void number_op(Timeline *timeline, Op *op)
{
    Span *span = open_span(timeline, op);
    FOR_EACH (region, op->regions) {
        Blocks order = order_blocks(region);
        FOR_EACH (block, order) {
            open_span(timeline, block);
            PUSH_ALL(timeline->arena, timeline->values, block->args);
            FOR_EACH_OP (inner, block)
                number_op(timeline, inner);
        }
    }
    span->end = timeline->clock++;
    PUSH(timeline->arena, timeline->ops, op);
    PUSH_ALL(timeline->arena, timeline->values, op->results);
}

Timeline make_timeline(Op *function)
{
    Timeline timeline = {.arena = function->ctx->arena};
    number_op(&timeline, function);
    return timeline;
}

static const Span *span_of(const Timeline *timeline, const void *key)
{
    return map_get(&timeline->spans, key);
}

int start_of(const Timeline *timeline, const Op *op)
{
    return span_of(timeline, op)->start;
}

int end_of(const Timeline *timeline, const Op *op)
{
    return span_of(timeline, op)->end;
}

int time_of_value(const Timeline *timeline, const Value *value)
{
    return value->op ? end_of(timeline, value->op) : span_of(timeline, value->block)->start;
}

/* Whether branches lead from `from` to a block around `user`, other than through `avoided`. */
static bool branches_reach(Block *from, Op *user, const Block *avoided)
{
    Arena *arena = from->ctx->arena;
    Map seen = {0};
    Blocks reached = BLOCKS(from);
    FOR_EACH (block, reached) {
        FOR_EACH (next, block->last->successors) {
            if (next == avoided || map_get(&seen, next))
                continue;
            if (ancestor_in(user, next))
                return true;
            map_put(arena, &seen, next, next);
            PUSH(arena, reached, next);
        }
    }
    return false;
}

bool may_run_after(const Timeline *timeline, const Use *use, Op *op)
{
    Op *user = use->user;
    Block *home = defining_block(used_value(use));
    if (is_inside(user, op))
        return true;
    for (;; op = parent_op(op)) {
        Op *beside = ancestor_in(user, op->block);
        if (beside && start_of(timeline, beside) > start_of(timeline, op))
            return true;
        if (branches_reach(op->block, user, home))
            return true;
        Op *around = parent_op(op);
        if (op->block->region == home->region || has_trait(around, TRAIT_ISOLATED))
            return false;
        if (may_repeat_regions(around) && is_inside(user, around) &&
            !is_defined_inside(used_value(use), around))
            return true;
    }
}
