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
