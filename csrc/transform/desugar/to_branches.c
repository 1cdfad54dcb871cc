/* Loops and branches with regions, as blocks of the region that holds them. */
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

typedef struct {
    Block *block;
    Values args;
} Edge;

static void build_jump(Builder *b, Edge edge)
{
    build_op(b,
             (OpSpec){.code = OP_CF_BR, .operands = edge.args, .successors = BLOCKS(edge.block)});
}

static void build_fork(Builder *b, Value *condition, Edge taken, Edge otherwise)
{
    Values operands = joined(b->arena, VALUES(condition), taken.args);
    build_op(b, (OpSpec){.code = OP_CF_COND_BR,
                         .operands = joined(b->arena, operands, otherwise.args),
                         .groups = INTS(1, taken.args.count, otherwise.args.count),
                         .successors = BLOCKS(taken.block, otherwise.block)});
}

/* Moves what follows `op` to a new block, whose arguments stand for its results. The blocks of its
 * regions come in between. */
static Block *open_up(Op *op)
{
    Region *region = op->block->region;
    Block *rest = create_block(op->ctx, types_of(op->ctx, op->results));
    while (op->next)
        move_op(op->next, rest, NULL);
    FOR_EACH (result, op->results)
        replace_uses(result, rest->args.items[result->position]);
    FOR_EACH (own, op->regions)
        FOR_EACH (block, own->blocks)
            append_block(region, block);
    append_block(region, rest);
    require_few_blocks(region, op->loc);
    return rest;
}

static void redirect_yield(Block *block, Block *target)
{
    Op *yield = block->last;
    if (!is_op(yield, OP_SCF_YIELD) && !is_op(yield, OP_VECIR_YIELD))
        return;
    Builder b = builder_before(yield);
    build_jump(&b, (Edge){target, yield->operands});
    erase_op(yield);
}

/* The test at the bottom compares the step with what is left, which cannot overflow. */
static void open_for(Builder *b, Op *loop, Block *rest)
{
    Block *body = op_block(loop, 0);
    Op *yield = body->last;
    IntPredicate less = op_attr(loop, "unsignedCmp") ? CMP_ULT : CMP_SLT;
    build_fork(b, build_cmpi(b, less, for_lower(loop), for_upper(loop)),
               (Edge){body, joined(b->arena, VALUES(for_lower(loop)), for_inits(loop))},
               (Edge){rest, for_inits(loop)});
    Builder end = builder_before(yield);
    Value *left = build_sub(&end, for_upper(loop), for_counter(loop));
    Value *next = build_add(&end, for_counter(loop), for_step(loop));
    build_fork(&end, build_cmpi(&end, CMP_ULT, for_step(loop), left),
               (Edge){body, joined(b->arena, VALUES(next), yield->operands)},
               (Edge){rest, yield->operands});
    erase_op(yield);
}

static void open_while(Builder *b, Op *loop, Block *rest)
{
    Op *condition = op_block(loop, 0)->last;
    Values args = op_named_group(condition, "args");
    Builder test = builder_before(condition);
    build_jump(b, (Edge){op_block(loop, 0), loop->operands});
    build_fork(&test, op_operand(condition, 0), (Edge){op_block(loop, 1), args},
               (Edge){rest, args});
    erase_op(condition);
    redirect_yield(op_block(loop, 1), op_block(loop, 0));
}

/* For an op in a region that may have several blocks. Returns the block that follows it. */
static Block *open_op(Op *op)
{
    Block *rest = open_up(op);
    Builder b = builder_before(op);
    if (is_op(op, OP_SCF_FOR)) {
        open_for(&b, op, rest);
    } else if (is_op(op, OP_SCF_WHILE)) {
        open_while(&b, op, rest);
    } else {
        if (is_op(op, OP_SCF_IF))
            build_fork(&b, op_operand(op, 0), (Edge){.block = op_block(op, 0)},
                       (Edge){.block = op_block(op, 1) ? op_block(op, 1) : rest});
        else
            build_jump(&b, (Edge){.block = op_block(op, 0)});
        FOR_EACH (region, op->regions)
            FOR_EACH (block, region->blocks)
                redirect_yield(block, rest);
    }
    op->regions = (Regions){0};
    erase_op(op);
    return rest;
}

static bool is_structured(const Op *op)
{
    return is_loop(op) || is_op(op, OP_SCF_IF) || is_op(op, OP_SCF_EXECUTE_REGION) ||
           is_op(op, OP_VECIR_ATTEMPT);
}

/* From the outside in, until `op` stands right in its function. */
static void dissolve_ancestors(Op *op)
{
    Op *parent = parent_op(op);
    if (is_function(parent))
        return;
    if (!is_structured(parent))
        fail(ERROR_COMPILE, op->loc, "cannot turn '%s' into branches inside '%s'", op->def->name,
             parent->def->name);
    dissolve_into_blocks(parent);
}

static void open_guard(Op *guard, Block *after_attempt)
{
    dissolve_ancestors(guard);
    Block *rest = open_up(guard);
    Builder b = builder_before(guard);
    build_fork(&b, op_named(guard, "condition"), (Edge){.block = rest},
               (Edge){after_attempt, op_named_group(guard, "values")});
    erase_op(guard);
}

void dissolve_into_blocks(Op *op)
{
    /* An attempt takes along the ops around its guards, of which `op` may be one. */
    if (op->block)
        dissolve_ancestors(op);
    if (!op->block)
        return;
    Ops inside = is_op(op, OP_VECIR_ATTEMPT) ? nested_ops(op) : (Ops){0}, guards = {0};
    FOR_EACH (inner, inside)
        if (is_op(inner, OP_VECIR_GUARD) && attempt_around(inner) == op)
            PUSH(op->ctx->arena, guards, inner);
    Block *rest = open_op(op);
    FOR_EACH (guard, guards)
        open_guard(guard, rest);
}

static bool has_only_structure_around(const Op *op)
{
    const Op *parent = parent_op(op);
    return is_function(parent) || (is_structured(parent) && has_only_structure_around(parent));
}

void lower_to_branches(Op *module, const PassInput *input)
{
    lower_control_flow(module, input);
    Ops ops = nested_ops(module);
    /* Later ops first, so that each moves only the few that follow it. */
    for (int i = ops.count - 1; i >= 0; i--)
        if (ops.items[i]->block && is_structured(ops.items[i]) &&
            has_only_structure_around(ops.items[i]))
            dissolve_into_blocks(ops.items[i]);
}
