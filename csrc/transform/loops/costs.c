#include "transform/loops/costs.h"

#include <math.h>

#include "dialect/arith/arith.h"
#include "transform/loops/loops.h"
#include "transform/math/functions.h"

/* clang-format off */
const Price prices[WORK_KINDS] = {
    /*                               scalar  vector latency */
    [WORK_NONE]                   = {   0,      0,       0 },
    [WORK_INTEGER]                = {   1,      1.2,     4 },
    [WORK_RESIZE]                 = {   0,      2,       4 },
    [WORK_WIDE_EXTREME]           = {   2,      3.5,     8 },
    [WORK_PRODUCT]                = {   2,      2.5,    12 },
    [WORK_WIDE_PRODUCT]           = {   3,      7,      12 },
    [WORK_BIT_COUNT]              = {   1.5,    5,       8 },
    [WORK_FLOAT]                  = {   1.5,    1.5,    14 },
    [WORK_FLOAT_EXTREME]          = {   4,      4,      20 },
    [WORK_CONVERSION]             = {   3,      4,      20 },
    [WORK_WIDE_CONVERSION]        = {   3,      9,      20 },
    [WORK_CHECK]                  = {   1.5,    2.5,     0 },
    [WORK_LOAD]                   = {   1.5,    2,      20 },
    [WORK_STORE]                  = {   2.5,    4,       0 },
    [WORK_MASKED_LOAD]            = {   0,      3,      20 },
    [WORK_MASKED_STORE]           = {   0,     20,       0 },
    [WORK_SHUFFLE]                = {   0,      2.5,     8 },
    [WORK_EXTRACT]                = {   1.5,    0,      24 },
    [WORK_INSERT]                 = {   2,      0,      24 },
    [WORK_BRANCH]                 = {   1.5,    3,       0 },
    [WORK_MISPREDICTION]          = {  70,      0,       0 },
    [WORK_SPILL]                  = {   0,      3,       0 },
    [WORK_CONSTANT_DIVISION]      = {   7,      9,      32 },
    [WORK_WIDE_CONSTANT_DIVISION] = {   8,     24,      44 },
    [WORK_DIVISION]               = {  32,     50,      60 },
    [WORK_SINGLE_DIVISION]        = {  12,     16,      44 },
    [WORK_DOUBLE_DIVISION]        = {  18,     22,      52 },
    [WORK_SQUARE_ROOT]            = {  28,     34,      76 },
    [WORK_FORMULA]                = {  90,     70,     280 },
    [WORK_CALL]                   = { 100,      0,     200 },
};
/* clang-format on */

static Work work_of_division(const Op *op, bool is_wide)
{
    int64_t divisor;
    return !get_constant_int(op_operand(op, 1), &divisor) ? WORK_DIVISION
           : is_power_of_two(divisor)                     ? WORK_INTEGER
           : is_wide                                      ? WORK_WIDE_CONSTANT_DIVISION
                                                          : WORK_CONSTANT_DIVISION;
}

static Work work_of_function(const Op *op)
{
    switch (op_code(op)) {
    case OP_MATH_ABSI:
    case OP_MATH_ISNAN:
    case OP_MATH_ISINF:
    case OP_MATH_ISFINITE:
        return WORK_INTEGER;
    case OP_MATH_CTPOP:
    case OP_MATH_CTLZ:
    case OP_MATH_CTTZ:
        return WORK_BIT_COUNT;
    case OP_MATH_SQRT:
    case OP_MATH_RSQRT:
        return WORK_SQUARE_ROOT;
    default:
        return has_formula(op) ? WORK_FORMULA : needs_libm(op) ? WORK_CALL : WORK_FLOAT;
    }
}

Work work_of(const Op *op, int bits)
{
    if (has_trait(op, TRAIT_CONSTANT | TRAIT_TERMINATOR) || is_op(op, OP_ARITH_BITCAST))
        return WORK_NONE;
    if (!has_trait(op, TRAIT_ELEMENTWISE))
        return is_load(op)                                     ? WORK_LOAD
               : is_store(op)                                  ? WORK_STORE
               : has_trait(op, TRAIT_WRITES | TRAIT_ALLOCATES) ? WORK_CALL
               : has_trait(op, TRAIT_MAY_FAIL)                 ? WORK_CHECK
                                                               : WORK_INTEGER;
    Type *given = element_of(LAST(op->operands)->type), *made = element_of(op_result(op)->type);
    bool is_wide = (bits ? bits : is_integer(given) ? given->width : made->width) == 64;
    if (is_math_op(op))
        return work_of_function(op);
    if (is_division(op))
        return work_of_division(op, is_wide);
    if (is_int_cast(op))
        return given->width == made->width ? WORK_NONE : WORK_RESIZE;
    switch (op_code(op)) {
    case OP_ARITH_MULI:
        return is_wide ? WORK_WIDE_PRODUCT : WORK_PRODUCT;
    case OP_ARITH_MINSI:
    case OP_ARITH_MAXSI:
    case OP_ARITH_MINUI:
    case OP_ARITH_MAXUI:
        return is_wide ? WORK_WIDE_EXTREME : WORK_INTEGER;
    case OP_ARITH_DIVF:
        return made->width == 64 ? WORK_DOUBLE_DIVISION : WORK_SINGLE_DIVISION;
    case OP_ARITH_REMF:
        return has_formula(op) ? WORK_FORMULA : WORK_CALL;
    case OP_ARITH_MINIMUMF:
    case OP_ARITH_MAXIMUMF:
    case OP_ARITH_MINNUMF:
    case OP_ARITH_MAXNUMF:
        return WORK_FLOAT_EXTREME;
    case OP_ARITH_CMPF:
    case OP_ARITH_SELECT:
        return WORK_INTEGER;
    default:
        if (is_float(given) != is_float(made))
            return is_wide ? WORK_WIDE_CONVERSION : WORK_CONVERSION;
        return given != made && is_float(made) ? WORK_CONVERSION
               : is_float(made)                ? WORK_FLOAT
                                               : WORK_INTEGER;
    }
}

bool is_slow_op(const Op *op)
{
    return work_of(op, 0) >= WORK_CONSTANT_DIVISION;
}

double registers_for(const Target *target, int lanes, int bits)
{
    return ceil((double)lanes * bits / target->vector_bits);
}

Cost vector_cost(const Target *target, Work work, int lanes, int bits)
{
    if (work == WORK_NONE)
        return 0;
    if (prices[work].vector == 0)
        return lanes *
               (prices[work].scalar + prices[WORK_EXTRACT].scalar + prices[WORK_INSERT].scalar);
    /* AVX-512 has these as single instructions. */
    if (target->has_mask_registers)
        work = work == WORK_WIDE_EXTREME      ? WORK_INTEGER
               : work == WORK_WIDE_CONVERSION ? WORK_CONVERSION
               : work == WORK_MASKED_STORE    ? WORK_STORE
                                              : work;
    /* A register of 512 bits has fewer ports, and its divider is no wider. */
    double scale = (double)lanes * bits <= 256 || target->vector_bits <= 256 ? 1
                   : work >= WORK_DIVISION && work <= WORK_SQUARE_ROOT       ? 2
                                                                             : 1.4;
    return prices[work].vector * scale * registers_for(target, lanes, bits);
}

/* Loops. */

static bool follows_from_data(Value *value, const Op *loop)
{
    enum { MOST_VISITED = 32 };
    Arena *arena = loop->ctx->arena;
    Values sources = {0};
    Map seen = {0};
    push_unseen(arena, &seen, &sources, value);
    for (int i = 0; i < min_int(sources.count, MOST_VISITED); i++) {
        Op *op = sources.items[i]->op;
        if (!op || !is_inside(op, loop))
            continue;
        if (is_load(op) || is_op(op, OP_ARITH_FPTOSI))
            return true;
        FOR_EACH (operand, op->operands)
            push_unseen(arena, &seen, &sources, operand);
    }
    return false;
}

/* A loop over a block of entries is as long as its limit, but for the last block. */
static bool get_block_length(const Op *loop, int64_t *length)
{
    enum { LONGEST = 1 << 16 };
    Op *limit = is_op(loop, OP_SCF_FOR) ? defined_by(for_upper(loop), OP_ARITH_MINUI) : NULL;
    return limit && get_constant_int(op_operand(limit, 1), length) && *length > 0 &&
           *length <= LONGEST;
}

static Op *loop_around(const Op *op)
{
    Op *around = parent_op(op);
    while (around && (!is_loop(around) || op_attr(around, RESUMES_ATTR)))
        around = parent_op(around);
    return around;
}

static bool is_ragged_in(const Op *loop, const Op *around)
{
    int64_t length;
    return around && is_op(loop, OP_SCF_FOR) && !get_block_length(loop, &length) &&
           follows_from_data(for_upper(loop), around);
}

bool is_ragged(const Op *loop)
{
    return is_ragged_in(loop, loop_around(loop));
}

bool is_ragged_in_nest(const Op *loop)
{
    Op *outermost = loop_around(loop);
    while (outermost && loop_around(outermost))
        outermost = loop_around(outermost);
    return is_ragged_in(loop, outermost);
}

double expected_trips(const Op *loop)
{
    enum { OF_A_WHILE = 10, OF_A_RAGGED_ROW = 24, OF_A_ROW = 50 };
    enum { OF_A_LONG_ROW = 500, OF_AN_ARRAY = 10000 };
    int64_t count;
    return get_trip_count(loop, &count) || get_block_length(loop, &count)
               ? (double)max_int(count, 1)
           : is_op(loop, OP_SCF_WHILE) ? OF_A_WHILE
           : is_ragged(loop)           ? OF_A_RAGGED_ROW
           : !is_in_loop(loop)         ? OF_AN_ARRAY
           : op_attr(loop, LONG_ATTR)  ? OF_A_LONG_ROW
                                       : OF_A_ROW;
}

/* When each value is ready. One that does not depend on the start of the chain is ready at
 * -INFINITY, or at 0 if the chain `starts_anywhere`. */
typedef struct {
    Arena *arena;
    Map ready;
    Cost load_latency;
    bool starts_anywhere;
} Timing;

static Cost time_of(const Timing *timing, const Value *value)
{
    const Cost *time = map_get(&timing->ready, value);
    return time ? *time : timing->starts_anywhere ? 0 : -INFINITY;
}

static Cost latest_of(const Timing *timing, Values values)
{
    Cost latest = -INFINITY;
    FOR_EACH (value, values)
        latest = fmax(latest, time_of(timing, value));
    return latest;
}

static void set_times(Timing *timing, Values values, Cost time)
{
    FOR_EACH (value, values)
        map_put(timing->arena, &timing->ready, value,
                arena_copy(timing->arena, &time, sizeof time));
}

static void copy_times(Timing *timing, Values from, Values to)
{
    Cost *times = NEW_ARRAY(timing->arena, Cost, from.count);
    for (int i = 0; i < from.count; i++)
        times[i] = time_of(timing, from.items[i]);
    for (int i = 0; i < from.count; i++)
        map_put(timing->arena, &timing->ready, to.items[i], &times[i]);
}

static void time_block(Timing *timing, Block *block)
{
    FOR_EACH_OP (op, block) {
        Cost start = latest_of(timing, op->operands);
        if (is_op(op, OP_SCF_IF)) {
            for (int i = 0; i < op->regions.count && op_block(op, i); i++)
                time_block(timing, op_block(op, i));
            for (int i = 0; i < op->results.count; i++)
                set_times(
                    timing, SLICE(op->results, i, i + 1),
                    latest_of(timing, VALUES(yielded(op, 0).items[i], yielded(op, 1).items[i])));
        } else {
            set_times(timing, op->results,
                      start +
                          (is_load(op) ? timing->load_latency : prices[work_of(op, 0)].latency));
        }
    }
}

/* Gives the next values of those that the loop carries. */
static Values time_iteration(const Op *loop, Timing *timing)
{
    Block *first = op_block(loop, 0);
    time_block(timing, first);
    if (is_op(loop, OP_SCF_FOR))
        return first->last->operands;
    copy_times(timing, op_group(first->last, 1), op_block(loop, 1)->args);
    time_block(timing, op_block(loop, 1));
    return yielded(loop, 1);
}

/* A chain from one carried value to another delays only the first iteration, unless it leads back.
 * So what counts is how much later the second iteration ends. */
Cost recurrence_latency(const Op *loop, Cost load_latency)
{
    Timing timing = {.arena = loop->ctx->arena, .load_latency = load_latency};
    Values carried = is_op(loop, OP_SCF_FOR) ? for_carried(loop) : op_block(loop, 0)->args;
    if (carried.count == 0)
        return 0;
    set_times(&timing, carried, 0);
    Values next = time_iteration(loop, &timing);
    Cost first = fmax(0, latest_of(&timing, next));
    copy_times(&timing, next, carried);
    return fmax(0, latest_of(&timing, time_iteration(loop, &timing)) - first);
}

Cost critical_path(const Op *loop)
{
    Timing timing = {loop->ctx->arena, .load_latency = prices[WORK_LOAD].latency,
                     .starts_anywhere = true};
    Cost longest = fmax(0, latest_of(&timing, time_iteration(loop, &timing)));
    FOR_EACH_OP (op, op_block(loop, 0))
        longest = fmax(longest, latest_of(&timing, op->operands));
    return longest;
}

static Cost cost_of_regions(const Op *op, const Map *inner)
{
    Cost cost = 0;
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (nested, block)
                cost += scalar_op_cost(nested, inner);
    return cost;
}

bool uses_divider(const Op *op)
{
    return work_of(op, 0) >= WORK_DIVISION && work_of(op, 0) <= WORK_SQUARE_ROOT;
}

Cost with_divider_overlapped(Cost all, Cost dividing)
{
    return all - 0.8 * fmin(dividing, all - dividing);
}

Cost scalar_iteration_cost(const Op *loop, const Map *inner)
{
    Cost issued = cost_of_regions(loop, inner) + prices[WORK_BRANCH].scalar, dividing = 0;
    FOR_EACH_OP (op, op_block(loop, 0))
        dividing += uses_divider(op) ? scalar_op_cost(op, NULL) : 0;
    issued = with_divider_overlapped(issued, dividing);
    return fmax(issued, recurrence_latency(loop, prices[WORK_LOAD].latency));
}

static bool does_work(const Block *block)
{
    return block && block->first != block->last;
}

Cost scalar_op_cost(const Op *op, const Map *inner)
{
    Cost branch = prices[WORK_BRANCH].scalar, miss = prices[WORK_MISPREDICTION].scalar;
    if (is_loop(op)) {
        const Cost *known = inner ? map_get(inner, op) : NULL;
        bool ends_unforeseen = is_op(op, OP_SCF_WHILE) || is_ragged(op);
        return expected_trips(op) * (known ? *known : scalar_iteration_cost(op, inner)) + branch +
               (ends_unforeseen ? miss / 2 : 0);
    }
    if (op_attr(op, MERGED_ATTR))
        return 0;
    if (!is_op(op, OP_SCF_IF))
        return prices[work_of(op, 0)].scalar + cost_of_regions(op, inner);
    if (op_attr(op, COLD_ATTR))
        return branch;
    /* An `if` without an `else` is assumed to be mostly taken. With one, both are as likely. */
    double share = does_work(op_block(op, 0)) && does_work(op_block(op, 1)) ? 0.5 : 0.75;
    return branch + MISPREDICTED_SHARE * miss * !op_attr(op, IMPLICIT_ATTR) +
           share * cost_of_regions(op, inner);
}
