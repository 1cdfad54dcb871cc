#include "transform/vectorize/schedule.h"

#include <math.h>
#include <stdatomic.h>

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/lower_vecir/lower_vecir.h"
#include "transform/math/functions.h"

static const Strategy *const strategies[] = {
    &scalar_strategy,  &consecutive_strategy, &interleaved_strategy,
    &sliding_strategy, &compress_strategy,    &row_strategy,
    &indexed_strategy, &divided_strategy,     &table_strategy,
};

enum { MOST_REQUESTED_LANES = 256, MOST_CHOSEN_LANES = 64 };

/* More code takes longer to compile, and the table knows little of what else it costs. So a wider
 * chunk or a masked tail must gain a few percent, and each further CODE_PER_DOUBLING instructions
 * must double the speed. */
#define WORTH_MORE_CODE 0.96
enum { CODE_PER_DOUBLING = 2000 };

/* An overlapping tail must beat a masked one by this factor, since the masked one also serves rows
 * that turn out shorter than a chunk. */
#define WORTH_OVERLAPPING 0.9

static const Strategy *cheapest_strategy(const Lanes *lanes, const Group *group, bool may_join,
                                         Cost *cost)
{
    const Strategy *best = NULL;
    *cost = INFINITY;
    for (int i = 0; i < COUNT_OF(strategies); i++) {
        const Strategy *strategy = strategies[i];
        Cost price =
            may_join || !strategy->joins_members ? strategy->price(lanes, group) : INFINITY;
        if (price < *cost)
            best = strategy, *cost = price;
    }
    return best;
}

/* The cost of a chunk. */

static Cost block_cost(const Lanes *lanes, Block *block);

static int bits_of(const Facts *facts, const Value *value)
{
    enum { OF_A_MASK = 32 };
    return is_bool(value->type)      ? OF_A_MASK
           : is_integer(value->type) ? lane_bits(facts, value)
                                     : value->type->width;
}

static Cost lanes_cost(const Lanes *lanes, Work work, const Value *value)
{
    return vector_cost(lanes->target, work, lanes->width, bits_of(lanes->facts, value));
}

static Cost selects_cost(const Lanes *lanes, Values values)
{
    Cost cost = 0;
    FOR_EACH (value, values)
        cost += is_varying(lanes->facts, value) ? lanes_cost(lanes, WORK_INTEGER, value) : 0;
    return cost;
}

static Cost serial_cost(const Lanes *lanes, Ops group)
{
    const Facts *facts = lanes->facts;
    Boundary boundary = find_boundary(group);
    Cost each = boundary.outputs.count * prices[WORK_INSERT].scalar;
    Form stride;
    FOR_EACH (op, group)
        each += scalar_op_cost(op, NULL);
    FOR_EACH (input, boundary.inputs)
        if (is_varying(facts, input) && !get_lane_stride(facts, input, &stride) &&
            !is_offset_input(boundary, input))
            each += prices[WORK_EXTRACT].scalar;
    if (!lanes->is_tail && !is_under_mask(facts, group.items[0]))
        return lanes->width * each;
    bool is_straight = !lanes->is_tail && lanes->width <= MOST_REDIRECTED_LANES;
    FOR_EACH (op, group)
        is_straight &= can_be_redirected(op);
    if (is_straight && boundary.outputs.count == 0)
        return lanes->width * (each + 3 * prices[WORK_INTEGER].scalar);
    /* It becomes a loop over the lanes that are on, whose length is hard to foresee. */
    Cost step = 2 * prices[WORK_INTEGER].scalar + prices[WORK_BRANCH].scalar;
    return SHARE_OF_LANES_ON * lanes->width * (each + step) +
           0.7 * prices[WORK_MISPREDICTION].scalar;
}

static Cost loop_cost(const Lanes *lanes, Op *loop)
{
    Cost body = prices[WORK_BRANCH].scalar;
    for (int i = 0; i < loop->regions.count; i++)
        body += block_cost(lanes, op_block(loop, i));
    Cost gather =
        prices[WORK_EXTRACT].latency + prices[WORK_LOAD].latency + prices[WORK_INSERT].latency;
    Cost latency = recurrence_latency(loop, gather);
    if (!is_divergent(lanes->facts, loop))
        return expected_trips(loop) * (fmax(body, latency) + fmin(body, latency) / 4);
    /* All lanes wait for the slowest. The lengths of `for` loops, as over rows, differ more between
     * lanes than those of `while` loops, as in searches. */
    body += prices[WORK_BRANCH].vector + selects_cost(lanes, loop->results);
    double waiting = 1 + log2(lanes->width) * (is_op(loop, OP_SCF_FOR) ? 0.6 : 0.06);
    return waiting * expected_trips(loop) * (body + latency) + prices[WORK_MISPREDICTION].scalar;
}

static Cost branch_cost(const Lanes *lanes, Op *branch)
{
    bool varies = has_varying_operand(lanes->facts, branch);
    Cost cost = varies ? prices[WORK_BRANCH].vector : prices[WORK_BRANCH].scalar;
    if (op_attr(branch, COLD_ATTR))
        return cost;
    for (int i = 0; i < 2 && op_block(branch, i); i++)
        cost += (varies ? 1 : 0.6) * block_cost(lanes, op_block(branch, i));
    return cost + (varies ? selects_cost(lanes, branch->results) : 0);
}

static Cost arithmetic_cost(const Lanes *lanes, Op *op)
{
    const Facts *facts = lanes->facts;
    int working = working_bits(facts, op), bits = working;
    if (!working || is_int_cast(op)) {
        bits = is_bool(op_result(op)->type) ? 8 : bits_of(facts, op_result(op));
        FOR_EACH (operand, op->operands)
            bits = (int)max_int(bits, is_bool(operand->type) ? 8 : bits_of(facts, operand));
    }
    Work work = work_of(op, working);
    /* Integers are divided in SIMD by way of doubles, which cannot hold 64 bits. */
    if (work == WORK_DIVISION && bits == 64)
        return 0.6 * lanes->width * prices[work].scalar;
    return vector_cost(lanes->target, work, lanes->width, bits);
}

static Cost op_cost(const Lanes *lanes, Op *op)
{
    const Facts *facts = lanes->facts;
    const Ops *serial = map_get(&facts->serial, op);
    const Group *group = map_get(&facts->group_of, op);
    Cost cost = 0;
    Form stride;
    if (serial)
        return op == LAST(*serial) ? fmin(serial_cost(lanes, *serial), batch_cost(lanes, serial))
                                   : 0;
    if (group) {
        if (op == group->members.items[0])
            cheapest_strategy(lanes, group, true, &cost);
        return cost;
    }
    if (op->regions.count)
        return is_loop(op) ? loop_cost(lanes, op) : branch_cost(lanes, op);
    if (!has_varying_operand(facts, op) || has_trait(op, TRAIT_TERMINATOR))
        return prices[work_of(op, 0)].scalar;
    /* A value that is linear is mostly needed in its first lane alone. */
    if (op->results.count && get_lane_stride(facts, op_result(op), &stride))
        return is_op(op, OP_VECIR_INDEX) ? 2 * prices[WORK_CHECK].scalar : 0;
    if (has_trait(op, TRAIT_MAY_FAIL))
        return prices[WORK_BRANCH].vector +
               (is_op(op, OP_VECIR_INDEX) ? lanes_cost(lanes, WORK_CHECK, op_operand(op, 0)) : 0);
    return divides_counter(facts, op) ? quotient_cost(lanes, op) : arithmetic_cost(lanes, op);
}

static Cost block_cost(const Lanes *lanes, Block *block)
{
    Cost cost = 0;
    FOR_EACH_OP (op, block)
        cost += op_cost(lanes, op);
    return cost;
}

static double registers_of(const Lanes *lanes, Value *value)
{
    Form stride;
    if (!is_varying(lanes->facts, value) || get_lane_stride(lanes->facts, value, &stride))
        return 0;
    return registers_for(lanes->target, lanes->width, bits_of(lanes->facts, value));
}

/* What does not fit the registers where most values are alive is stored and loaded again. */
static Cost spill_cost(const Lanes *lanes)
{
    enum { FOR_CONSTANTS = 4 };
    const Facts *facts = lanes->facts;
    Map seen = {0};
    double alive = 0, worst = 0;
    for (int i = facts->ops.count - 1; i >= 0; i--) {
        Op *op = facts->ops.items[i];
        FOR_EACH (result, op->results)
            alive -= map_get(&seen, result) ? registers_of(lanes, result) : 0;
        FOR_EACH (operand, op->operands) {
            alive += map_get(&seen, operand) ? 0 : registers_of(lanes, operand);
            map_put(facts->arena, &seen, operand, operand);
        }
        double excess = alive + FOR_CONSTANTS - lanes->target->registers;
        for (Op *around = parent_op(op); around != facts->loop; around = parent_op(around))
            excess *= is_loop(around) ? expected_trips(around) / 2 : 1;
        worst = fmax(worst, excess);
    }
    return worst * prices[WORK_SPILL].vector;
}

static bool needs_full_chunks(const Recurrence *recurrence)
{
    return recurrence->kind >= RECURRENCE_PREVIOUS;
}

/* A step between registers changes only half of them, and needs few shuffles. */
static double scan_steps(const Lanes *lanes, const Value *value)
{
    double registers = registers_for(lanes->target, lanes->width, bits_of(lanes->facts, value));
    return log2(lanes->width / registers) + 0.2 * log2(registers) + 0.5 / registers;
}

static Cost recurrences_cost(const Lanes *lanes)
{
    Cost cost = 0;
    const Facts *facts = lanes->facts;
    for (int i = 0; i < facts->loop->results.count; i++) {
        const Recurrence *recurrence = &facts->dependences.recurrences.items[i];
        Value *value = facts->loop->results.items[i];
        Cost shuffle = lanes_cost(lanes, WORK_SHUFFLE, value);
        if (recurrence->kind == RECURRENCE_CHOICE)
            cost += vector_cost(lanes->target, WORK_INTEGER, lanes->width, 64);
        else if (recurrence->keeps_order)
            cost += lanes->width * (prices[WORK_EXTRACT].scalar + prices[WORK_FLOAT].scalar);
        else if (recurrence->kind == RECURRENCE_PREVIOUS)
            cost += shuffle;
        else if (needs_full_chunks(recurrence))
            cost += scan_steps(lanes, value) * (shuffle + lanes_cost(lanes, WORK_INTEGER, value)) *
                    (recurrence->kind == RECURRENCE_FILL ? 2 : 1);
    }
    return cost;
}

static Cost chunk_cost(const Lanes *lanes)
{
    Op *loop = lanes->facts->loop;
    Cost issued = block_cost(lanes, op_block(loop, 0)) + prices[WORK_BRANCH].vector +
                  spill_cost(lanes) + recurrences_cost(lanes);
    Cost dividing = 0;
    FOR_EACH_OP (op, op_block(loop, 0))
        dividing += uses_divider(op) ? op_cost(lanes, op) : 0;
    issued = with_divider_overlapped(issued, dividing);
    /* Only so many chunks are in flight at once, so some of a long chain's wait is not hidden. A
     * short chain is no reason to widen a row, which may be much shorter than is expected. */
    enum { SHORT_CHAIN = 160 };
    Cost wait = critical_path(loop) - (is_in_loop(loop) && !is_ragged(loop) ? SHORT_CHAIN : 0);
    Cost cost = fmax(issued, recurrence_latency(loop, 0)) + fmax(wait, 0) / 8;
    FOR_EACH (recurrence, lanes->facts->dependences.recurrences)
        cost = fmax(cost, recurrence.keeps_order * lanes->width * prices[WORK_FLOAT].latency);
    return cost;
}

/* The cost of a whole loop. */

static Cost setup_cost(const Lanes *lanes)
{
    enum { ENTRY = 10 };
    /* With rows of many lengths, each further loop is a further branch to mispredict. */
    Cost cost = ENTRY + (is_ragged(lanes->facts->loop) ? prices[WORK_MISPREDICTION].scalar : 0);
    FOR_EACH (recurrence, lanes->facts->dependences.recurrences) {
        Cost halving = prices[WORK_SHUFFLE].vector + prices[WORK_FLOAT].vector;
        cost += (log2(lanes->width) + 1) * halving * (recurrence.kind == RECURRENCE_CHOICE ? 3 : 1);
    }
    return cost;
}

static bool can_mask_tail(const Facts *facts)
{
    FOR_EACH (recurrence, facts->dependences.recurrences)
        if (needs_full_chunks(&recurrence))
            return false;
    return true;
}

/* Whether an iteration may run twice, as long as arrays that are written overlap no others. */
static bool can_repeat(const Facts *facts)
{
    FOR_EACH (recurrence, facts->dependences.recurrences)
        if (recurrence.kind != RECURRENCE_REDUCTION || !is_idempotent(recurrence.combiner))
            return false;
    FOR_EACH (array, facts->dependences.arrays)
        FOR_EACH (store, array.accesses)
            FOR_EACH (load, array.accesses)
                if (is_store(store) && is_load(load) && !never_meet(facts->loop, store, load))
                    return false;
    return !facts->has_guards && !facts->serial.table.used;
}

static Schedule schedule_at(const Facts *facts, const Target *target, int width, Cost scalar)
{
    Lanes lanes = {facts, target, width, false}, tail = {facts, target, width, true};
    Schedule schedule = {facts, target, width, .least = width};
    Cost chunk = chunk_cost(&lanes), setup = setup_cost(&lanes);
    int64_t count;
    double trips = expected_trips(facts->loop);
    double left = get_trip_count(facts->loop, &count) ? (double)(count % width)
                                                      : fmin(trips, (width - 1) / 2.0);
    Cost chunks = setup + (trips - left) / width * chunk;
    schedule.cost = (chunks + left * scalar) / trips;
    /* With rows of many lengths, the test against `least` is often mispredicted. */
    Cost threshold = setup + (is_ragged(facts->loop) ? prices[WORK_MISPREDICTION].scalar : 0);
    if (width * scalar > chunk)
        schedule.least = width * (int64_t)fmin(ceil(threshold / (width * scalar - chunk)), 64);

    /* The tail of an outermost loop runs once, so it is not worth its code. */
    if (!can_mask_tail(facts) || !is_in_loop(facts->loop))
        return schedule;
    Cost masked = chunk_cost(&tail) + prices[WORK_BRANCH].vector;
    Cost with_mask = (chunks + (left > 0 ? masked : 0)) / trips;
    Cost with_overlap = (chunks + (left > 0 ? chunk + prices[WORK_BRANCH].vector : 0)) / trips;
    /* A row that is shorter than a chunk gains nothing from an overlap. */
    bool may_overlap = trips >= width && !is_ragged(facts->loop) && can_repeat(facts);
    if (with_mask < WORTH_MORE_CODE * schedule.cost &&
        (!may_overlap || WORTH_OVERLAPPING * with_mask <= with_overlap)) {
        schedule.tail = TAIL_MASKED;
        schedule.cost = with_mask;
        schedule.least = min_int(schedule.least, (int64_t)ceil((threshold + masked) / scalar));
    } else if (may_overlap && with_overlap < WORTH_MORE_CODE * schedule.cost) {
        schedule.tail = TAIL_OVERLAPPING;
        schedule.cost = with_overlap;
    }
    return schedule;
}

static atomic_int forced_width;

int exchange_forced_width(int width)
{
    return atomic_exchange(&forced_width, width);
}

static Attr *width_mark(const Op *loop)
{
    return op_attr(loop, op_attr(loop, WIDTH_ATTR) ? WIDTH_ATTR : LANES_ATTR);
}

int requested_width(const Op *loop)
{
    Attr *mark = width_mark(loop);
    if (!mark || mark->kind == ATTR_UNIT)
        return forced_width;
    int64_t width =
        mark->kind == ATTR_CONSTANT && is_integer(mark->type) ? constant_bits(mark, 0) : 0;
    if (width < 1 || width > MOST_REQUESTED_LANES)
        fail(ERROR_COMPILE, loop->loc, "a loop's width must be from 1 to %d", MOST_REQUESTED_LANES);
    return (int)width;
}

/* Prefetching. */

static Prefetch choose_prefetch(const Schedule *schedule, const Group *group, bool is_irregular)
{
    const Facts *facts = schedule->facts;
    Op *access = group->members.items[0];
    Values indices = access_indices(access);
    Type *array = access_base(access)->type;
    Form stride;
    if (indices.count == 0 || !has_unit_inner_stride(array) ||
        defined_by(access_base(access), OP_MEMREF_ALLOCA) ||
        !is_invariant_form(form_of(indices.items[0]), facts->loop, for_counter(facts->loop)) ||
        !is_consecutive(facts, indices.items[0]))
        return PREFETCH_NOTHING;
    /* The CPU's own prefetcher stops at each page, and a loop that gathers leaves it too few misses
     * in flight to get going again. */
    if (indices.count == 1)
        return is_irregular ? PREFETCH_STREAM : PREFETCH_NOTHING;
    /* An inner loop picks from these rows again and again, in an order that cannot be foreseen. */
    return indices.count == 2 && is_in_inner_loop(access, facts->loop) &&
                   !get_lane_stride(facts, indices.items[1], &stride)
               ? PREFETCH_NEXT_ROWS
               : PREFETCH_NOTHING;
}

static void choose_treatments(Schedule *schedule)
{
    const Facts *facts = schedule->facts;
    Lanes lanes = {facts, schedule->target, schedule->width, false}, tail = lanes;
    tail.is_tail = true;
    bool may_join = !schedule->target->separates_accesses, is_irregular = facts->serial.table.used;
    FOR_EACH (group, facts->groups)
        is_irregular |= group->placement >= PLACED_COUNTED;
    schedule->treatments = NEW_ARRAY(facts->arena, Treatment, facts->groups.count);
    Cost cost;
    FOR_EACH (group, facts->groups)
        schedule->treatments[group->number] =
            (Treatment){cheapest_strategy(&lanes, group, may_join, &cost),
                        cheapest_strategy(&tail, group, may_join, &cost),
                        choose_prefetch(schedule, group, is_irregular)};
    FOR_EACH (op, facts->ops) {
        const Ops *serial = map_get(&facts->serial, op);
        if (serial && op == LAST(*serial) &&
            batch_cost(&lanes, serial) < serial_cost(&lanes, *serial))
            PUSH(facts->arena, schedule->batched, serial);
    }
}

/* In instructions, roughly. */
static double code_size(const Facts *facts, const Target *target, int width)
{
    Lanes lanes = {facts, target, width, false};
    double size = 0;
    FOR_EACH (op, facts->ops) {
        const Group *group = map_get(&facts->group_of, op);
        bool is_whole =
            group && (group->placement == PLACED_UNIFORM ||
                      (group->placement == PLACED_STRIDED && abs_int(group->stride) <= 4));
        size += serial_group_of(facts, op) ? width
                : group && !is_whole       ? 2 * width
                : op->results.count
                    ? registers_of(&lanes, op_result(op)) * (has_formula(op) ? 15 : 1)
                    : 0;
    }
    return size;
}

Schedule choose_schedule(const Facts *facts, const Target *target, Cost scalar)
{
    int requested = requested_width(facts->loop);
    Schedule best = schedule_at(facts, target, requested ? requested : 2, scalar);
    for (int width = 4; width <= MOST_CHOSEN_LANES && !requested; width *= 2) {
        Schedule wider = schedule_at(facts, target, width, scalar);
        double added = code_size(facts, target, width) - code_size(facts, target, best.width);
        if (wider.cost * (1 + added / CODE_PER_DOUBLING) < WORTH_MORE_CODE * best.cost)
            best = wider;
    }
    Attr *mark = width_mark(facts->loop);
    bool is_all_in_simd = mark && (mark->kind != ATTR_UNIT || target->shows_lanes);
    if (is_all_in_simd && can_mask_tail(facts))
        best.tail = TAIL_MASKED;
    if (is_all_in_simd || requested)
        best.least = 1;
    choose_treatments(&best);
    return best;
}
