#include "transform/loops/flow.h"

#include "dialect/scf/scf.h"
#include "transform/analysis.h"

Values passed_on(const Use *use)
{
    Op *user = use->user, *op = has_trait(user, TRAIT_TERMINATOR) ? parent_op(user) : user;
    Arena *arena = op->ctx->arena;
    int control =
        is_op(user, OP_SCF_FOR) ? 3 : is_op(user, OP_SCF_IF) || is_op(user, OP_SCF_CONDITION);
    int position = use_position(use) - control;
    Values targets = {0};
    if (position < 0 || (!is_loop(op) && !is_op(op, OP_SCF_IF)))
        return targets;
    if (is_op(op, OP_SCF_FOR))
        PUSH(arena, targets, for_carried(op).items[position]);
    if (is_op(op, OP_SCF_WHILE))
        PUSH(arena, targets, op_block(op, is_op(user, OP_SCF_CONDITION))->args.items[position]);
    if (!is_op(op, OP_SCF_WHILE) || is_op(user, OP_SCF_CONDITION))
        PUSH(arena, targets, op->results.items[position]);
    return targets;
}

Values received_from(const Value *value)
{
    Op *op = holder_of(value);
    Arena *arena = op->ctx->arena;
    int position = value->position - (value->block && is_op(op, OP_SCF_FOR));
    Values sources = {0};
    if (is_op(op, OP_SCF_IF)) {
        PUSH_ALL(arena, sources,
                 VALUES(yielded(op, 0).items[position], yielded(op, 1).items[position]));
    } else if (is_op(op, OP_SCF_FOR) && position >= 0) {
        PUSH_ALL(arena, sources,
                 VALUES(for_inits(op).items[position], yielded(op, 0).items[position]));
    } else if (is_op(op, OP_SCF_WHILE) && value->block == op_block(op, 0)) {
        PUSH_ALL(arena, sources, VALUES(op_operand(op, position), yielded(op, 1).items[position]));
    } else if (is_op(op, OP_SCF_WHILE)) {
        PUSH(arena, sources, yielded(op, 0).items[1 + position]);
    }
    return sources;
}

static Answer answer_within(Value *condition, const Value *given, bool outcome, int depth)
{
    int64_t known;
    Op *op = condition->op;
    if (condition == given || get_constant_int(condition, &known))
        return (condition == given ? outcome : known != 0) ? ANSWER_YES : ANSWER_NO;
    bool chooses = is_op(op, OP_SCF_IF) || is_op(op, OP_ARITH_SELECT);
    bool is_logic = is_op(op, OP_ARITH_ANDI) || is_op(op, OP_ARITH_ORI) || is_op(op, OP_ARITH_XORI);
    if (depth == 0 || (!chooses && !is_logic))
        return ANSWER_UNKNOWN;
    Answer parts[3] = {0};
    for (int i = 0; i < (chooses ? 3 : 2); i++) {
        Value *part = i && op->regions.count ? yielded(op, i - 1).items[condition->position]
                                             : op_operand(op, i);
        parts[i] = answer_within(part, given, outcome, depth - 1);
    }
    if (chooses && parts[0] != ANSWER_UNKNOWN)
        return parts[parts[0] == ANSWER_YES ? 1 : 2];
    if (chooses)
        return parts[1] == parts[2] ? parts[1] : ANSWER_UNKNOWN;
    if (is_op(op, OP_ARITH_ANDI) && (parts[0] == ANSWER_NO || parts[1] == ANSWER_NO))
        return ANSWER_NO;
    if (is_op(op, OP_ARITH_ORI) && (parts[0] == ANSWER_YES || parts[1] == ANSWER_YES))
        return ANSWER_YES;
    if (parts[0] == ANSWER_UNKNOWN || parts[1] == ANSWER_UNKNOWN)
        return ANSWER_UNKNOWN;
    return is_op(op, OP_ARITH_ANDI) || parts[0] != parts[1] ? ANSWER_YES : ANSWER_NO;
}

Answer answer_given(Value *condition, const Value *given, bool outcome)
{
    enum { DEEPEST = 5 };
    return answer_within(condition, given, outcome, DEEPEST);
}
