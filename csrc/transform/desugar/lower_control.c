/* Parallel loops, switches and regions, as plain loops and branches. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"
#include "dialect/vecir/attributes.h"
#include "rewrite/rewrite.h"
#include "transform/checks/checks.h"
#include "transform/desugar/desugar.h"
#include "transform/loops/loops.h"
#include "transform/passes.h"

Values move_body(Builder *b, Block *block, Values args)
{
    Op *marker = build_op(b, (OpSpec){.code = OP_SCF_YIELD});
    Values passed = inline_block(block, marker, args);
    erase_op(marker);
    return passed;
}

void move_into_region(Op *op, int region, Block *block, Values args)
{
    Builder b = builder_in(op, region);
    build_yield(&b, move_body(&b, block, args));
}

/* Parallel loops. */

Op *offer_threads(Ops nest)
{
    enum { ENOUGH_TRIPS = 4 };
    Op *best = nest.items[0];
    Attr *unit = unit_attr(best->ctx);
    int64_t most = -1, trips;
    FOR_EACH (loop, nest) {
        trips = get_trip_count(loop, &trips) ? min_int(trips, ENOUGH_TRIPS) : ENOUGH_TRIPS;
        best = trips > most ? loop : best;
        most = max_int(most, trips);
    }
    set_attr(best, PARALLEL_ATTR, unit);
    set_attr(best, OFFERED_ATTR, unit);
    return best;
}

/* Each iteration is combined with the totals as it ends. */
static Values move_reducing_iteration(Builder *b, Op *parallel, Values counters, Values totals)
{
    Op *reduce = op_block(parallel, 0)->last;
    Regions combiners = reduce->regions;
    reduce->regions = (Regions){0};
    Values parts = move_body(b, op_block(parallel, 0), counters), next = {0};
    for (int i = 0; i < parts.count; i++)
        PUSH_ALL(b->arena, next,
                 move_body(b, combiners.items[i]->blocks.items[0],
                           VALUES(totals.items[i], parts.items[i])));
    return next;
}

/* Each iteration inserts its slices into the outputs as they are by then. */
static Values move_inserting_iteration(Builder *b, Op *forall, Values counters, Values outputs)
{
    Block *body = op_block(forall, 0);
    Ops inserts = nested_ops(body->last);
    Values next = joined(b->arena, outputs, NO_VALUES);
    Builder end = builder_before(body->last);
    FOR_EACH (insert, inserts) {
        Value **output = &next.items[slice_whole(insert)->position - counters.count];
        OpSpec spec = spec_of(insert);
        spec.code = OP_TENSOR_INSERT_SLICE;
        spec.operands.items[1] = *output;
        end.loc = insert->loc;
        *output = op_result(build_op(&end, spec));
    }
    move_body(b, body, joined(b->arena, counters, outputs));
    return next;
}

typedef struct {
    Op *op;
    Values lower, upper, steps;
    Ops loops;
} Nest;

/* The loop optimizer takes steps of 1, so a loop with another constant step counts its trips. */
static Op *build_dimension(Builder *b, const Nest *nest, int d, Values inits, Value **counter)
{
    Value *lower = nest->lower.items[d], *upper = nest->upper.items[d],
          *step = nest->steps.items[d];
    int64_t known;
    if (!get_constant_int(step, &known) || known <= 1) {
        Op *loop = build_for(b, lower, upper, step, inits);
        *counter = for_counter(loop);
        return loop;
    }
    Value *last = build_with_int(b, OP_ARITH_ADDI, build_sub(b, upper, lower), -1);
    Value *trips = build_with_int(b, OP_ARITH_ADDI, build_binary(b, OP_ARITH_DIVUI, last, step), 1);
    Value *zero = build_index(b, 0);
    trips = build_select(b, build_cmpi(b, CMP_SLT, lower, upper), trips, zero);
    Op *loop = build_for(b, zero, trips, build_index(b, 1), inits);
    Builder body = builder_in(loop, 0);
    *counter = build_add(&body, lower, build_mul(&body, for_counter(loop), step));
    return loop;
}

static Values build_nest(Builder *b, Nest *nest, Values counters, Values carried)
{
    if (counters.count == nest->steps.count)
        return (is_op(nest->op, OP_SCF_FORALL)
                    ? move_inserting_iteration
                    : move_reducing_iteration)(b, nest->op, counters, carried);
    Value *counter;
    Op *loop = build_dimension(b, nest, counters.count, carried, &counter);
    PUSH(b->arena, nest->loops, loop);
    PUSH(b->arena, counters, counter);
    Builder body = builder_in(loop, 0);
    build_yield(&body, build_nest(&body, nest, counters, for_carried(loop)));
    return loop->results;
}

static bool has_atomic_update(const Op *root)
{
    Ops ops = nested_ops(root);
    FOR_EACH (op, ops)
        if (is_op(op, OP_MEMREF_ATOMIC_RMW) || is_op(op, OP_MEMREF_GENERIC_ATOMIC_RMW))
            return true;
    return false;
}

static Values build_bounds(Builder *b, Op *op, int group)
{
    return is_op(op, OP_SCF_FORALL)
               ? build_mixed_list(b, forall_statics(op, group), op_group(op, group))
               : op_group(op, group);
}

static void lower_parallel(Builder *b, Op *op)
{
    Nest nest = {.op = op,
                 .loops = {NEW_ARRAY(b->arena, Op *, MAX_RANK), 0, MAX_RANK},
                 .lower = build_bounds(b, op, 0)};
    nest.upper = build_bounds(b, op, 1);
    nest.steps = build_bounds(b, op, 2);
    Attr *unit = unit_attr(b->ctx), *is_race_free = has_atomic_update(op) ? NULL : unit;
    replace_op(op, build_nest(b, &nest, NO_VALUES, op_group(op, 3)));
    FOR_EACH (loop, nest.loops)
        set_attr(loop, REORDER_ATTR, unit);
    set_attr(offer_threads(nest.loops), RACE_FREE_ATTR, is_race_free);
}

/* Switches and regions. */

/* Halves the regions from `first` up to `end`, so that many cases do not nest deeply. */
static Values build_choice(Builder *b, Op *op, Value *chosen, int first, int end)
{
    if (end - first == 1)
        return move_body(b, op_block(op, first), NO_VALUES);
    int middle = (first + end) / 2;
    Op *branch =
        build_if(b, build_cmpi_with(b, CMP_ULT, chosen, middle), types_of(b->ctx, op->results));
    Builder low = builder_in(branch, 0), high = builder_in(branch, 1);
    build_yield(&low, build_choice(&low, op, chosen, first, middle));
    build_yield(&high, build_choice(&high, op, chosen, middle, end));
    return branch->results;
}

static void lower_index_switch(Builder *b, Op *op)
{
    Ints cases = op_ints(op, "cases");
    Value *chosen = build_index(b, 0);
    for (int i = 0; i < cases.count; i++) {
        Value *matches = build_cmpi_with(b, CMP_EQ, op_operand(op, 0), cases.items[i]);
        chosen = build_select(b, matches, build_index(b, i + 1), chosen);
    }
    replace_op(op, build_choice(b, op, chosen, 0, op->regions.count));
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

/* These loops will be gone by the time that checks are inserted. */
static void check_steps_around(const Op *op)
{
    int64_t step;
    for (Op *loop = parent_op(op); loop; loop = parent_op(loop)) {
        Builder b = builder_before(loop);
        if (is_op(loop, OP_SCF_FOR) && !(get_constant_int(for_step(loop), &step) && step > 0))
            check_step(&b, loop);
    }
}

static void lower_control_op(Builder *b, Op *op, void *with_blocks)
{
    if (is_op(op, OP_SCF_PARALLEL) || is_op(op, OP_SCF_FORALL))
        lower_parallel(b, op);
    else if (is_op(op, OP_SCF_INDEX_SWITCH))
        lower_index_switch(b, op);
    else if (is_op(op, OP_CF_SWITCH))
        lower_switch(b, op);
    else if (is_op(op, OP_MEMREF_ALLOCA_SCOPE) ||
             (is_op(op, OP_SCF_EXECUTE_REGION) && op->regions.items[0]->blocks.count == 1))
        replace_op(op, move_body(b, op_block(op, 0), NO_VALUES));
    else if (is_op(op, OP_SCF_EXECUTE_REGION))
        PUSH(b->arena, *(Ops *)with_blocks, op);
}

void lower_control_flow(Op *module, const PassInput *input)
{
    (void)input;
    Ops with_blocks = {0};
    if (may_hold(module, NAMES("scf.parallel", "scf.forall", "scf.index_switch",
                               "scf.execute_region", "memref.alloca_scope", "cf.switch")))
        rewrite_once(module, lower_control_op, &with_blocks);
    FOR_EACH (op, with_blocks) {
        check_steps_around(op);
        dissolve_into_blocks(op);
    }
}
