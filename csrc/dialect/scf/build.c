#include "dialect/scf/scf.h"

Op *build_for(Builder *b, Value *lower, Value *upper, Value *step, Values inits)
{
    OpSpec spec = {.code = OP_SCF_FOR, .operands = VALUES(lower, upper, step)};
    PUSH_ALL(b->arena, spec.operands, inits);
    Op *loop = build_op(b, spec);
    add_block(loop, 0, types_of(b->ctx, SLICE(loop->operands, 2, loop->operands.count)));
    return loop;
}

Op *build_if(Builder *b, Value *condition, Types results)
{
    Op *op =
        build_op(b, (OpSpec){.code = OP_SCF_IF, .operands = VALUES(condition), .results = results});
    add_block(op, 0, NO_TYPES);
    add_block(op, 1, NO_TYPES);
    return op;
}

Op *build_while(Builder *b, Values inits, Types results)
{
    Op *loop = build_op(b, (OpSpec){.code = OP_SCF_WHILE, .operands = inits, .results = results});
    add_block(loop, 0, types_of(b->ctx, inits));
    add_block(loop, 1, results);
    return loop;
}

void build_yield(Builder *b, Values values)
{
    build_op(b, (OpSpec){.code = OP_SCF_YIELD, .operands = values});
}

void build_condition(Builder *b, Value *condition, Values args)
{
    Values operands = VALUES(condition);
    PUSH_ALL(b->arena, operands, args);
    build_op(b, (OpSpec){.code = OP_SCF_CONDITION, .operands = operands});
}

Builder build_when(Builder *b, Value *condition)
{
    Op *op = build_op(b, (OpSpec){.code = OP_SCF_IF, .operands = VALUES(condition)});
    ensure_terminator(b->ctx, op->regions.items[0], OP_SCF_YIELD, b->loc);
    return builder_before(op_block(op, 0)->last);
}

Builder build_alternative(Op *op, Value *condition)
{
    Builder b = builder_before(op);
    Op *branch = build_if(&b, condition, types_of(b.ctx, op->results));
    for (int i = 0; i < op->results.count; i++)
        replace_uses(op->results.items[i], branch->results.items[i]);
    Builder otherwise = builder_in(branch, 1);
    move_op(op, otherwise.block, NULL);
    build_yield(&otherwise, op->results);
    return builder_in(branch, 0);
}

Op *build_cold_if(Builder *b, Value *condition, Types results)
{
    Op *op = build_if(b, condition, results);
    set_attr(op, COLD_ATTR, unit_attr(b->ctx));
    return op;
}

Builder build_cold_when(Builder *b, Value *condition)
{
    Builder inside = build_when(b, condition);
    set_attr(parent_op(inside.before), COLD_ATTR, unit_attr(b->ctx));
    return inside;
}

Builder builder_in(Op *op, int region)
{
    return builder_at_end(op_block(op, region), op->loc);
}

Value *for_lower(const Op *loop)
{
    return op_operand(loop, 0);
}

Value *for_upper(const Op *loop)
{
    return op_operand(loop, 1);
}

Value *for_step(const Op *loop)
{
    return op_operand(loop, 2);
}

Values for_inits(const Op *loop)
{
    return op_group(loop, 3);
}

Value *for_counter(const Op *loop)
{
    return op_block(loop, 0)->args.items[0];
}

Values for_carried(const Op *loop)
{
    Values args = op_block(loop, 0)->args;
    return SLICE(args, 1, args.count);
}

Values twins_of_results(const Op *loop)
{
    return is_op(loop, OP_SCF_FOR) ? for_carried(loop) : op_block(loop, 1)->args;
}

bool is_loop(const Op *op)
{
    return is_op(op, OP_SCF_FOR) || is_op(op, OP_SCF_WHILE);
}

Values yielded(const Op *op, int region)
{
    return op_block(op, region)->last->operands;
}

void ensure_terminator(Context *ctx, Region *region, OpCode terminator, Loc loc)
{
    if (region->blocks.count == 0)
        append_block(region, create_block(ctx, NO_TYPES));
    Block *block = LAST(region->blocks);
    Builder b = builder_at_end(block, loc);
    if (!block->last || !has_trait(block->last, TRAIT_TERMINATOR))
        build_op(&b, (OpSpec){.code = terminator});
}
