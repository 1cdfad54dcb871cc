/* The affine dialect, parallel loops and switches, as plain loops, branches and arithmetic. */
#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"

/* Moves a block's ops but its terminator to the end of `loop`'s body, and returns that op's
 * operands. */
static Values move_into(Op *loop, Block *block, Values args)
{
    Builder body = builder_in(loop, 0);
    Op *marker = build_op(&body, (OpSpec){.code = OP_SCF_YIELD});
    Values passed = inline_block(block, marker, args);
    erase_op(marker);
    return passed;
}

static void end_body(Op *loop, Values results)
{
    Builder body = builder_in(loop, 0);
    build_yield(&body, results);
}

static void lower_affine_for(Builder *b, Op *op)
{
    Value *lower =
        build_joined_results(b, OP_ARITH_MAXSI, op_attr(op, "lowerBoundMap"), op_group(op, 0));
    Value *upper =
        build_joined_results(b, OP_ARITH_MINSI, op_attr(op, "upperBoundMap"), op_group(op, 1));
    Op *loop =
        build_for(b, lower, upper, build_index(b, op_int(op, "step")), op_named_group(op, "inits"));
    end_body(loop, move_into(loop, op_block(op, 0), op_block(loop, 0)->args));
    replace_op(op, loop->results);
}

static Values build_subscripts(Builder *b, Op *op)
{
    return build_map_results(b, op_attr(op, "map"), op_named_group(op, "operands"));
}

static void lower_affine_op(Builder *b, Op *op, void *data)
{
    (void)data;
    switch (op_code(op)) {
    case OP_AFFINE_APPLY:
    case OP_AFFINE_MIN:
    case OP_AFFINE_MAX:
        replace_op_with(op, build_applied(b, op));
        break;
    case OP_AFFINE_LOAD:
        replace_op_with(op, build_load(b, access_base(op), build_subscripts(b, op)));
        break;
    case OP_AFFINE_STORE:
        build_store(b, op_named(op, "value"), access_base(op), build_subscripts(b, op));
        erase_op(op);
        break;
    case OP_AFFINE_FOR:
        lower_affine_for(b, op);
        break;
    default:
        break;
    }
}

void lower_affine(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("affine.")))
        rewrite_once(module, lower_affine_op, NULL);
}

static Values move_iteration(Op *loop, Op *parallel, Values counters)
{
    Op *reduce = op_block(parallel, 0)->last;
    Regions combiners = reduce->regions;
    reduce->regions = (Regions){0};
    Values parts = move_into(loop, op_block(parallel, 0), counters), totals = {0};
    for (int i = 0; i < parts.count; i++)
        PUSH_ALL(loop->ctx->arena, totals,
                 move_into(loop, combiners.items[i]->blocks.items[0],
                           VALUES(for_carried(loop).items[i], parts.items[i])));
    return totals;
}

/* The iterations run in row-major order, and each is combined with the totals as it ends. */
static Values build_nest(Builder *b, Op *op, Values counters, Values totals)
{
    int d = counters.count;
    Op *loop = build_for(b, op_group(op, 0).items[d], op_group(op, 1).items[d],
                         op_group(op, 2).items[d], totals);
    Builder body = builder_in(loop, 0);
    PUSH(b->arena, counters, for_counter(loop));
    end_body(loop, counters.count < op_block(op, 0)->args.count
                       ? build_nest(&body, op, counters, for_carried(loop))
                       : move_iteration(loop, op, counters));
    return loop->results;
}

/* A chain of tests, which LLVM turns back into a switch. */
static void lower_switch(Builder *b, Op *op)
{
    for (int i = 1; i < op->successors.count; i++) {
        Block *next = create_block(b->ctx, NO_TYPES);
        append_block(op->block->region, next);
        Values args = successor_args(op, i);
        int64_t value = constant_bits(op_attr(op, "case_values"), i - 1);
        OpSpec branch = {.code = OP_CF_COND_BR,
                         .operands = VALUES(build_cmpi_with(b, CMP_EQ, op_operand(op, 0), value)),
                         .groups = INTS(1, args.count, 0),
                         .successors = BLOCKS(op->successors.items[i], next)};
        PUSH_ALL(b->arena, branch.operands, args);
        build_op(b, branch);
        *b = builder_at_end(next, op->loc);
    }
    build_op(b, (OpSpec){.code = OP_CF_BR,
                         .operands = successor_args(op, 0),
                         .successors = BLOCKS(op->successors.items[0])});
    erase_op(op);
}

static void lower_control_op(Builder *b, Op *op, void *data)
{
    (void)data;
    if (is_op(op, OP_SCF_PARALLEL))
        replace_op(op, build_nest(b, op, NO_VALUES, op_named_group(op, "inits")));
    else if (is_op(op, OP_CF_SWITCH))
        lower_switch(b, op);
}

void lower_control_flow(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("scf.parallel", "cf.switch")))
        rewrite_once(module, lower_control_op, NULL);
}
