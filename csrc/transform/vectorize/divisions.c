/* Quotients and remainders of the counter, as in scale[i >> 6] and key[i % m]. One scalar division
 * serves a whole chunk, and mostly its lanes then lie on one element, or on consecutive ones. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/vectorize/widen.h"

typedef struct {
    Value *divisor, *quotient, *remainder;
} FirstLane;

static FirstLane divide_first_lane(Widener *w, const Division *division)
{
    Builder *b = &w->b;
    Value *x = build_in_lane(w, b, division->dividend, w->first);
    Value *y = build_form(b, division->divisor, NULL);
    int64_t known;
    Value *quotient = get_constant_int(y, &known) && is_power_of_two(known)
                          ? build_with_int(b, OP_ARITH_SHRSI, x, __builtin_ctzll(known))
                          : build_binary(b, OP_ARITH_FLOORDIVSI, x, y);
    return (FirstLane){y, quotient, build_sub(b, x, build_mul(b, quotient, y))};
}

/* How many lanes have the same quotient as the first lane. It may exceed the width. */
static Value *build_run_length(Builder *b, FirstLane first)
{
    return build_sub(b, first.divisor, first.remainder);
}

/* Arithmetic. */

bool divides_counter(const Facts *facts, const Op *op)
{
    Division division;
    return is_op(op, OP_ARITH_FLOORDIVSI) && get_lane_division(facts, op_result(op), &division);
}

static Value *build_up_to_width(Widener *w, Value *count)
{
    Builder *b = &w->b;
    count = build_with_int(b, OP_ARITH_MINSI, count, w->schedule->width);
    return build_splat(b, build_int_cast(b, count, int_type(b->ctx, 32), false),
                       widened_type(w, int_type(b->ctx, 32)));
}

/* (x + lane) // y = x // y + lane // y + (lane % y >= y - x % y). The terms without x are taken in
 * floats, which cannot trap, and so move out of the loop. */
Value *widen_quotient(Widener *w, Op *op)
{
    Builder *b = &w->b;
    Division division;
    get_lane_division(w->facts, op_result(op), &division);
    FirstLane first = divide_first_lane(w, &division);
    Value *period = build_up_to_width(w, build_with_int(b, OP_ARITH_MAXSI, first.divisor, 1));
    Type *words = period->type, *floats = widened_type(w, float_type(b->ctx, FLOAT_F32));
    Value *lanes = build_iota(b, words);
    Value *periods =
        build_cast(b, OP_ARITH_FPTOSI,
                   build_binary(b, OP_ARITH_DIVF, build_cast(b, OP_ARITH_SITOFP, lanes, floats),
                                build_cast(b, OP_ARITH_SITOFP, period, floats)),
                   words);
    Value *carries = build_cmpi(b, CMP_SGE, build_sub(b, lanes, build_mul(b, periods, period)),
                                build_up_to_width(w, build_run_length(b, first)));
    Value *steps = build_sub(b, periods, build_int_cast(b, carries, words->element, false));
    Type *result = shaped_type(w, op_result(op));
    return build_add(
        b, build_splat(b, build_int_cast(b, first.quotient, result->element, false), result),
        build_int_cast(b, steps, result->element, true));
}

Cost quotient_cost(const Lanes *lanes, const Op *op)
{
    return prices[work_of(op, 0)].scalar / 2 +
           3 * vector_cost(lanes->target, WORK_INTEGER, lanes->width, 32) +
           vector_cost(lanes->target, WORK_INTEGER, lanes->width, 64);
}

/* Accesses. */

/* How often the quotient changes within a chunk. */
static double share_of_steps(const Lanes *lanes, const Group *group)
{
    enum { LIKELY_DIVISOR = 128 };
    int64_t divisor;
    if (!get_constant_form(group->division.divisor, &divisor))
        divisor = LIKELY_DIVISOR;
    return fmin(1, (lanes->width - 1.0) / (double)divisor);
}

static bool always_steps(const Group *group, int width)
{
    int64_t divisor;
    return get_constant_form(group->division.divisor, &divisor) && divisor < width;
}

/* How many elements a chunk's quotients reach, from that of its first lane; 0 for no bound. */
static int64_t quotient_span(const Group *group, int width)
{
    int64_t divisor;
    if (group->division.is_remainder || group->is_masked)
        return 0;
    return get_constant_form(group->division.divisor, &divisor) ? (width - 1) / divisor + 2 : width;
}

static Cost price_divided(const Lanes *lanes, const Group *group)
{
    if (group->placement != PLACED_DIVIDED || lanes->target->shows_lanes)
        return INFINITY;
    bool is_remainder = group->division.is_remainder;
    double share = share_of_steps(lanes, group);
    Cost usual = is_remainder ? price_along_row(lanes, group) : prices[WORK_LOAD].vector;
    Cost unusual = fmin(lookup_cost(lanes, group, quotient_span(group, lanes->width)),
                        indexed_strategy.price(lanes, group));
    if (always_steps(group, lanes->width))
        return is_remainder ? INFINITY : unusual;
    if (quotient_span(group, lanes->width) == 2 && !lanes->is_tail)
        unusual = 2 * usual +
                  2 * vector_cost(lanes->target, WORK_INTEGER, lanes->width, element_bits(group));
    return prices[WORK_BRANCH].vector + (1 - share) * usual + share * unusual;
}

static Value *gather_across_step(Widener *w, const Group *group, Access access, Value *start)
{
    Builder *b = &w->b;
    int64_t length = quotient_span(group, w->schedule->width);
    access = with_index_vectors(w, access);
    if (length) {
        Type *vector = LAST(access.index_vectors)->type;
        LAST(access.indices) = start;
        LAST(access.index_vectors) =
            build_sub(b, LAST(access.index_vectors),
                      build_splat(b, build_int_cast(b, start, vector->element, false), vector));
    }
    return build_table_gather(w, access, length);
}

static Value *load_between_steps(Widener *w, const Group *group, Access access, Value *start)
{
    access.indices = first_lanes(w, SLICE(access.indices, 0, access.indices.count - 1));
    PUSH(w->b.arena, access.indices, start);
    if (group->division.is_remainder)
        return op_result(build_access(&w->b, access));
    return build_splat(&w->b, build_load(&w->b, access.base, access.indices), access.type);
}

/* Where the quotient steps only once, the lanes lie on two elements. */
static Value *load_across_step(Widener *w, const Group *group, Access access, FirstLane first,
                               Value *start)
{
    Builder *b = &w->b;
    if (quotient_span(group, w->schedule->width) != 2 || access.mask)
        return gather_across_step(w, group, access, start);
    Value *run = build_up_to_width(w, build_run_length(b, first));
    Value *is_early = build_cmpi(b, CMP_SLT, build_iota(b, run->type), run);
    Value *early = load_between_steps(w, group, access, start);
    Value *late = load_between_steps(w, group, access, build_with_int(b, OP_ARITH_ADDI, start, 1));
    return build_select(b, is_early, early, late);
}

static void emit_divided(Widener *w, const Group *group, Op *member)
{
    Builder outer = w->b, *b = &w->b;
    Access access = widened_access(w, group, member);
    FirstLane first = divide_first_lane(w, &group->division);
    bool is_remainder = group->division.is_remainder;
    Value *start = build_add(b, is_remainder ? first.remainder : first.quotient,
                             build_form(b, group->shift, &w->values));
    if (always_steps(group, w->schedule->width)) {
        REPORT(w, member,
               "%s: gather from a few consecutive elements, since its index rises slowly",
               array_name(access.base));
        define_widened(w, member->results, VALUES(gather_across_step(w, group, access, start)));
        return;
    }
    REPORT(w, member, "%s: %s, or a gather where its index %s", array_name(access.base),
           is_remainder ? "load of consecutive elements" : "one scalar load for all lanes",
           is_remainder ? "starts again" : "steps");
    Op *branch =
        build_if(b, build_cmpi_with(b, CMP_SGE, build_run_length(b, first), w->schedule->width),
                 TYPES(access.type));
    for (int steps = 0; steps < 2; steps++) {
        w->b = builder_in(branch, steps);
        build_yield(b, VALUES(steps ? load_across_step(w, group, access, first, start)
                                    : load_between_steps(w, group, access, start)));
    }
    w->b = outer;
    define_widened(w, member->results, branch->results);
}

const Strategy divided_strategy = {price_divided, emit_divided, true};
