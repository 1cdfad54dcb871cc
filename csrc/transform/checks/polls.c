/* Puts a `vecir.poll` wherever a program could run for long, and keeps it out of hot loops. Calls
 * poll by themselves, which covers recursion. */
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "ir/dominance.h"
#include "transform/loops/costs.h"
#include "transform/loops/loops.h"
#include "transform/passes.h"

/* In iterations. A nest of loops that runs fewer than MANY is as good as straight code. */
enum { MANY = 1 << 10, LONGEST_STRIP = 1 << 14 };

/* In the units of costs.h. WORK_BETWEEN_POLLS takes a few milliseconds. With less than LITTLE_WORK
 * for each element, a pass over 10^8 elements takes about a second at most. */
enum { WORK_BETWEEN_POLLS = 1 << 25, LITTLE_WORK = 150 };

static int64_t most_trips(const Op *loop)
{
    int64_t lower, upper, step, distance;
    if (op_attr(loop, BRIEF_ATTR))
        return 1;
    if (!is_op(loop, OP_SCF_FOR) || !get_constant_int(for_lower(loop), &lower) ||
        !get_constant_int(for_upper(loop), &upper) || !get_constant_int(for_step(loop), &step) ||
        __builtin_sub_overflow(upper, lower, &distance) || distance < 0 || step <= 0)
        return MANY;
    return min_int(distance / step, MANY) + 1;
}

/* These take a time that depends on the size of an array, or on other code. */
static bool is_bulk_work(const Op *op)
{
    return is_op(op, OP_MEMREF_ALLOC) || is_op(op, OP_MEMREF_COPY) || is_op(op, OP_VECIR_LAUNCH) ||
           is_op(op, OP_FUNC_CALL) || is_op(op, OP_VECIR_PRINT) || is_op(op, OP_VECTOR_PRINT);
}

static int64_t iterations_of(const Op *op);

static int64_t iterations_inside(const Op *op)
{
    int64_t most = 1;
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                most = max_int(most, iterations_of(inner));
    return most;
}

/* Of the deepest nest in `op`, up to MANY. */
static int64_t iterations_of(const Op *op)
{
    int64_t trips = is_loop(op) ? most_trips(op) : 1;
    return is_bulk_work(op) || trips >= MANY ? MANY : min_int(trips * iterations_inside(op), MANY);
}

static Cost most_work_inside(const Op *op, const Target *target);

/* Far from zero, each lane of these goes through the C library's slowest path. */
static bool is_periodic(const Op *op)
{
    return is_op(op, OP_MATH_SIN) || is_op(op, OP_MATH_COS) || is_op(op, OP_MATH_TAN);
}

/* As if every branch were taken, and every element had 64 bits. */
static Cost most_work_of(const Op *op, const Target *target)
{
    if (has_trait(op, TRAIT_CONSTANT | TRAIT_TERMINATOR))
        return 0;
    Value *sample = op->results.count    ? op_result(op)
                    : op->operands.count ? op_operand(op, 0)
                                         : NULL;
    int lanes = sample && is_vector(sample->type) ? (int)element_count(sample->type) : 1;
    if (op->regions.count) {
        int64_t runs = is_loop(op) ? most_trips(op) : is_op(op, OP_VECIR_EACH_LANE) ? lanes : 1;
        return (Cost)runs * most_work_inside(op, target);
    }
    if (is_periodic(op))
        return 2.0 * lanes * prices[WORK_CALL].scalar;
    Work work = has_trait(op, TRAIT_ELEMENTWISE) && is_slow_op(op) ? work_of(op, 0) : WORK_FLOAT;
    return lanes > 1 ? vector_cost(target, work, lanes, 64) : prices[work].scalar;
}

static Cost most_work_inside(const Op *op, const Target *target)
{
    Cost work = 1;
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                work += most_work_of(inner, target);
    return work;
}

static void build_poll(Builder b)
{
    build_op(&b, (OpSpec){.code = OP_VECIR_POLL});
}

/* Strips would hide a constant bound from `convert-to-llvm`, which must see one that is so large
 * that the counter could overflow. */
static bool can_run_in_strips(const Op *loop, int64_t step)
{
    int64_t upper = 0;
    get_constant_int(for_upper(loop), &upper);
    return for_counter(loop)->type->kind == TYPE_INDEX && !op_attr(loop, "unsignedCmp") &&
           step > 0 && step <= INT32_MAX && upper <= INT64_MAX - step;
}

/* for i in lower..upper -> do { for i in start..stop } while (stop < upper && poll) */
static void run_in_strips(Op *loop, int64_t longest)
{
    Builder b = builder_before(loop);
    Value *upper = build_binary(&b, OP_ARITH_MAXSI, for_upper(loop), for_lower(loop));
    Values state = VALUES(for_lower(loop)), inits = for_inits(loop);
    PUSH_ALL(b.arena, state, inits);
    Op *strips = build_while(&b, state, types_of(b.ctx, state));
    for (int i = 0; i < loop->results.count; i++)
        replace_uses(loop->results.items[i], strips->results.items[i + 1]);

    Builder strip = builder_in(strips, 0), between = builder_in(strips, 1);
    Value *start = strip.block->args.items[0];
    Value *length =
        build_with_int(&strip, OP_ARITH_MINUI, build_sub(&strip, upper, start), longest);
    Value *stop = build_add(&strip, start, length);
    move_op(loop, strip.block, NULL);
    set_iterations(loop, start, stop, SLICE(strip.block->args, 1, state.count));
    Values next = VALUES(stop);
    PUSH_ALL(b.arena, next, loop->results);
    build_condition(&strip, build_cmpi(&strip, CMP_NE, stop, upper), next);
    build_poll(between);
    build_yield(&between, between.block->args);
}

static void poll_in_each_iteration(Op *loop)
{
    build_poll(builder_at_start(op_block(loop, loop->regions.count - 1), loop->loc));
}

/* One pass over an array needs no poll if it does little for each element. Inner loops are often
 * too short for strips to pay, unless each iteration does much. */
static void poll_in_innermost_for(Op *loop, const Target *target)
{
    int64_t step = 0;
    get_constant_int(for_step(loop), &step);
    Cost work = most_work_inside(loop, target);
    bool is_pass = op_attr(loop, ONE_PASS_ATTR) || walks_an_array(loop);
    if (is_pass && work / (Cost)max_int(step, 1) < LITTLE_WORK)
        return;
    bool strips_pay = is_pass || !is_in_loop(loop) || op_attr(loop, LONG_ATTR);
    int64_t iterations = min_int((int64_t)(WORK_BETWEEN_POLLS / work), LONGEST_STRIP);
    if (strips_pay && iterations > 1 && can_run_in_strips(loop, step))
        run_in_strips(loop, step * iterations);
    else
        poll_in_each_iteration(loop);
}

static void poll_in_loop(Op *loop, const Target *target)
{
    if (iterations_of(loop) < MANY)
        return;
    if (is_op(loop, OP_SCF_FOR) && iterations_inside(loop) < MANY)
        poll_in_innermost_for(loop, target);
    else
        poll_in_each_iteration(loop);
}

/* Every cycle has a branch to a block that is no later in reverse postorder. */
static void poll_in_cycles(Op *function)
{
    Blocks order = order_blocks(function->regions.items[0]);
    Map seen = {0};
    FOR_EACH (block, order) {
        map_put(function->ctx->arena, &seen, block, block);
        bool goes_back = false;
        FOR_EACH (successor, block->last->successors)
            goes_back |= map_get(&seen, successor) != NULL;
        if (goes_back)
            build_poll(builder_before(block->last));
    }
}

void insert_polls(Op *module, const PassInput *input)
{
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops) {
        if (is_op(op, OP_FUNC_FUNC) && op_block(op, 0))
            poll_in_cycles(op);
        else if (is_op(op, OP_SCF_FOR) || is_op(op, OP_SCF_WHILE))
            poll_in_loop(op, input->target);
    }
}
