/* The loop optimizer. From the outside in, each counted loop gets a fast version with good scalar
 * code. Then it runs in SIMD if that is allowed and costs less than what its inner loops could do,
 * and otherwise they get their turn. docs/architecture.md works one loop through. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "transform/loops/prefetch.h"
#include "transform/loops/scalar.h"
#include "transform/loops/stage_rows.h"
#include "transform/passes.h"
#include "transform/tensors.h"
#include "transform/vectorize/schedule.h"

/* Each version copies its loop, so there are limits for those that the author has not marked. */
enum { MOST_OPS_IN_LOOP = 2500, MOST_COPIED_OPS = 30000, DEEPEST_VERSION = 8 };

/* SIMD must cost less than this share of scalar code, since the table of costs is only an estimate,
 * and scalar code is quicker to compile. */
#define WORTH_SIMD 0.9

/* The same for a jammed loop. It goes along more rows at once, which the caches like less, unless
 * the inner loop goes down columns. */
#define WORTH_JAMMING 0.7

typedef struct {
    const Target *target;
    bool goes_by_cost; /* or else the marked loops run in SIMD, and the others stay as they are */
    int copied_ops;
} Optimizer;

static void optimize_loop(Optimizer *o, Op *loop, Version *outer);

static void optimize_all(Optimizer *o, Ops loops, Version *outer)
{
    FOR_EACH (loop, loops)
        optimize_loop(o, loop, outer);
}

/* Adds nothing to the report, for a loop that the source does not have. */
static void optimize_quietly(Optimizer *o, Op *loop, Version *outer)
{
    int remarks = loop->ctx->remarks.count;
    optimize_loop(o, loop, outer);
    loop->ctx->remarks.count = remarks;
}

/* Choosing. */

typedef struct {
    Op *candidate; /* NULL if the loop stays scalar */
    Schedule schedule;
    const char *reason; /* why it does */
    bool has_obstacle;
    int unrolling; /* how many iterations the scalar loop runs at a time */
    Cost cost;     /* of an iteration */
} Choice;

static Choice choose(Optimizer *o, const Version *version, Op *loop);

/* On x86, a scalar select of floats is mostly a branch as well. */
static bool has_branch(const Op *loop)
{
    FOR_EACH_OP (op, op_block(loop, 0))
        if ((is_op(op, OP_SCF_IF) && !op_attr(op, COLD_ATTR)) ||
            (is_op(op, OP_ARITH_SELECT) && is_float(op_result(op)->type) &&
             !has_one_use(op_operand(op, 0))))
            return true;
    return false;
}

static Choice choose_scalar(Op *loop, const Map *inner_costs)
{
    enum { SMALL_BODY = 18, MEDIUM_BODY = 26 };
    Choice choice = {.cost = scalar_iteration_cost(loop, inner_costs), .unrolling = 1};
    /* Unrolling saves the loop's own branch, which also crowds the others out of the predictor's
     * history. A short row would end before the unrolled loop had gained anything. */
    if (!has_inner_loop(loop) && !is_ragged(loop) && expected_trips(loop) >= 16 &&
        (has_branch(loop) || recurrence_latency(loop, prices[WORK_LOAD].latency) < choice.cost))
        choice.unrolling = choice.cost <= SMALL_BODY ? 4 : choice.cost <= MEDIUM_BODY ? 2 : 1;
    choice.cost -= prices[WORK_BRANCH].scalar * (1 - 1.0 / choice.unrolling);
    return choice;
}

/* The rewrites may replace `loop`, so callers must go on with the version's loop. */
static Version *improve_scalar_code(Optimizer *o, Op *loop, Version *outer)
{
    multiply_by_reciprocals(loop);
    Version *version = begin_version(loop, outer);
    set_attr(version->fallback, FALLBACK_ATTR, unit_attr(loop->ctx));
    bool may_collapse = !o->target->shows_lanes;
    if (unroll_inner_loops(loop, may_collapse))
        clean_up_loop(loop);
    hoist_checks(version);
    /* Whether two loops can become one shows only when their checks have gone. */
    bool collapses = may_collapse && can_collapse(loop);
    Op *last = op_block(loop, 0)->last->prev;
    if (!collapses && is_loop(last) && unroll_fully(last)) {
        clean_up_loop(loop);
        hoist_checks(version);
    }
    if (!has_inner_loop(loop) && wrap_neighbours(loop))
        clean_up_loop(loop);
    open_window(version);
    if (collapses)
        collapse_loops(version);
    replace_scalars(version);
    return version;
}

/* A copy of a loop in `outer` to try things on, with all that is known there. */
static Version begin_trial(const Version *outer, Op *loop)
{
    Builder b = builder_before(loop);
    Builder scratch = build_when(&b, build_bool(&b, true));
    Map copies = {0};
    Version trial = {.loop = clone_op(&scratch, loop, &copies)};
    add_known_of_copy(&trial, outer->known, &copies);
    return trial;
}

/* What an iteration would cost if the loop had its turn. */
static Cost cost_when_optimized(Optimizer *o, const Version *outer, Op *loop)
{
    int remarks = loop->ctx->remarks.count;
    Version trial = begin_trial(outer, loop), around = {.loop = outer->loop, .known = trial.known};
    Op *scratch = parent_op(trial.loop);
    Version *version = improve_scalar_code(o, trial.loop, &around);
    Cost cost = choose(o, version, version->loop).cost * (Cost)version->iterations_each;
    loop->ctx->remarks.count = remarks;
    erase_op(scratch);
    return cost;
}

static bool pays_to_jam(Optimizer *o, const Version *version, const Jam *jam)
{
    Version trial = begin_trial(version, jam->outer);
    unroll_and_jam(&trial, jam->factor);
    Ops inner = outermost_loops_in(trial.loop);
    Cost jammed = inner.count ? cost_when_optimized(o, &trial, inner.items[0]) : INFINITY;
    erase_op(parent_op(trial.loop));
    double worth = jam->walks_columns ? 1 : WORTH_JAMMING;
    return jammed < worth * jam->factor * cost_when_optimized(o, version, jam->inner);
}

static void add_inner_costs(Optimizer *o, const Version *version, const Op *loop, Map *costs)
{
    Ops inner = outermost_loops_in(loop);
    FOR_EACH (op, inner) {
        if (!is_counted(op)) {
            add_inner_costs(o, version, op, costs);
            continue;
        }
        Cost cost = cost_when_optimized(o, version, op);
        map_put(op->ctx->arena, costs, op, arena_copy(op->ctx->arena, &cost, sizeof cost));
    }
}

static const Op *find_inner_lanes(const Op *loop)
{
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops)
        if (op_attr(op, LANES_ATTR))
            return op;
    return NULL;
}

/* An array that keeps nearly all of the loop's arithmetic in order. */
static const Array *find_conflict(const Facts *facts)
{
    enum { WORTH_VECTORS = 12 };
    Cost free_work = 0;
    FOR_EACH (op, facts->ops)
        if (has_trait(op, TRAIT_ELEMENTWISE) && is_float(op_result(op)->type) &&
            !serial_group_of(facts, op))
            free_work += scalar_op_cost(op, NULL);
    if (free_work >= WORTH_VECTORS)
        return NULL;
    for (int i = 0; i < facts->dependences.arrays.count; i++) {
        const Array *array = &facts->dependences.arrays.items[i];
        if (array->usage == USAGE_IN_ORDER && array->is_read)
            return array;
    }
    return NULL;
}

static Choice choose(Optimizer *o, const Version *version, Op *loop)
{
    Arena *arena = loop->ctx->arena;
    const Op *marked = find_inner_lanes(loop);
    Choice choice = choose_scalar(loop, NULL);
    if (marked) {
        choice.reason = format(arena, "SIMD is left to the lanes loop at %s", line_of(marked));
        return choice;
    }
    Candidate candidate = make_candidate(version, loop);
    const Facts *facts = find_facts(&candidate);
    choice.reason = facts->dependences.obstacle;
    choice.has_obstacle = choice.reason;
    if (!choice.has_obstacle) {
        Schedule schedule = choose_schedule(facts, o->target, choice.cost);
        Map inner_costs = {0};
        add_inner_costs(o, version, loop, &inner_costs);
        choice = choose_scalar(loop, &inner_costs);
        const Array *conflict = find_conflict(facts);
        bool insists = requested_width(loop) ||
                       (op_attr(loop, LANES_ATTR) && (o->target->shows_lanes || !o->goes_by_cost));
        if (version->trips <= INT32_MAX &&
            version->trips * version->iterations_each < schedule.least && !insists)
            schedule.cost = choice.cost; /* no chunk would ever run */
        if (!conflict && (insists || schedule.cost < WORTH_SIMD * choice.cost))
            return (Choice){candidate.loop, schedule, .cost = schedule.cost};
        choice.has_obstacle = conflict;
        choice.reason =
            conflict
                ? describe_conflict(conflict)
                : format(arena, "%s, at an estimated %.1f cycles an iteration against %.1f in SIMD",
                         choice.cost < schedule.cost ? "that is faster" : "that is about as fast",
                         choice.cost / 4, schedule.cost / 4);
    }
    erase_op(candidate.loop);
    return choice;
}

/* Reporting. */

static void report_scalar(const Op *loop, const char *reason, bool has_obstacle)
{
    Context *ctx = loop->ctx;
    if (has_obstacle && op_attr(loop, LANES_ATTR))
        add_remark(ctx, loop->loc, true,
                   format(ctx->arena, "this loop runs in order, not in SIMD: %s", reason));
    else
        report(loop, "runs as scalar code: %s", reason);
}

static void report_choice(const Op *loop, const Choice *choice)
{
    const Schedule *schedule = &choice->schedule;
    if (!choice->candidate) {
        report_scalar(loop, choice->reason, choice->has_obstacle);
        if (choice->unrolling > 1)
            report(loop, "is unrolled %d times", choice->unrolling);
        return;
    }
    report(loop, "runs in SIMD at width %d", schedule->width);
    if (schedule->least > 1)
        report(loop, "fewer than %d iterations run as scalar code%s", (int)schedule->least,
               schedule->tail == TAIL_SCALAR ? ", and so does the tail" : "");
    if (schedule->tail == TAIL_OVERLAPPING)
        report(loop, "the last chunk overlaps the one before it");
    if (schedule->facts->has_guards)
        report(loop, "a chunk in which %s runs as scalar code",
               has_exit(loop) ? "the loop ends or a check fails" : "a check fails");
}

/* Emitting. */

static Progress emit(const Choice *choice, Op *loop)
{
    if (!choice->candidate)
        return unroll_partly(loop, choice->unrolling);
    Progress progress = emit_chunks(&choice->schedule, loop);
    erase_op(choice->candidate);
    return progress;
}

/* A reshaped nest gets a version of its own, with its own tests. The fallback runs whatever it
 * leaves, and is as good as the nest would have been without it. */
static Version *begin_reshaping(Version *outer, OverlapTests overlaps)
{
    Version *version = begin_version(outer->loop, outer);
    version->outer = NULL;
    version->overlaps = overlaps;
    open_window(version);
    add_known_of_copy(outer, version->known, &version->in_fallback);
    return version;
}

static void emit_jammed(Optimizer *o, Version *outer, const Jam *jam)
{
    report(jam->outer, "is jammed: %d of its iterations share one run of the loop at %s",
           jam->factor, line_of(jam->inner));
    Version *version = begin_reshaping(outer, jam->overlaps);
    set_attr(version->fallback, REMAINDER_ATTR, unit_attr(version->fallback->ctx));
    Progress progress = unroll_and_jam(version, jam->factor);
    /* The clean-up after jamming may have rebuilt the inner loop. */
    optimize_all(o, outermost_loops_in(version->loop), version);
    optimize_quietly(o, outermost_loops_in(version->fallback).items[0], outer);
    end_version(version, progress);
}

static void emit_staged(Optimizer *o, Version *outer, const Rows *rows)
{
    Value *pays = build_staging_pays(rows);
    Version *version = begin_reshaping(outer, rows->overlaps);
    PUSH(pays->type->ctx->arena, version->conditions, pays);
    optimize_all(o, outermost_loops_in(version->fallback), outer);
    Staging staging = stage_rows(rows);
    FOR_EACH (loop, staging.loops)
        optimize_quietly(o, loop, version);
    give_up_on_errors(&staging);
    end_version(version, staging.progress);
}

/* For an outer loop that stays scalar. False if its inner loop is best left as it is. */
static bool reshape_nest(Optimizer *o, Version *version)
{
    Jam jam;
    Rows rows;
    if (plan_jam(version->loop, &jam) && pays_to_jam(o, version, &jam))
        emit_jammed(o, version, &jam);
    else if (find_rows(version, o->target, &rows))
        emit_staged(o, version, &rows);
    else
        return false;
    return true;
}

/* The end of a short row is mispredicted, so each further branch on its way costs in full. Such a
 * row gets a scalar loop of its own, ahead of all that the chunks need. */
static void divert_short_rows(Op *loop, int64_t least)
{
    Builder b = builder_before(loop);
    Value *trips = build_sub(&b, for_upper(loop), for_lower(loop));
    Builder few = build_alternative(loop, build_cmpi_with(&b, CMP_SLT, trips, least));
    build_yield(&few, clone_op(&few, loop, &(Map){0})->results);
}

/* Gives how far the version's fast code gets. */
static Progress carry_out(Optimizer *o, Version *version, const Choice *choice)
{
    Op *loop = version->loop;
    if (!choice->candidate && o->goes_by_cost && !o->target->shows_lanes &&
        reshape_nest(o, version))
        return (Progress){0};
    if (!choice->candidate && choice->unrolling == 1) {
        Ops inner = outermost_loops_in(loop);
        Builder start = builder_at_start(op_block(loop, 0), loop->loc);
        if (inner.count)
            build_lookaheads(&start, loop, for_counter(loop), 1);
        optimize_all(o, inner, version);
        return (Progress){0};
    }
    /* The fallback may run the few iterations that are left, unless they are a large part of the
     * work. Then a second version has the good scalar code for them. */
    if (!is_in_loop(loop) && !has_inner_loop(loop) && version->iterations_each == 1)
        return emit(choice, loop);
    if (choice->candidate && choice->schedule.least > 1 && is_ragged_in_nest(loop) &&
        !has_inner_loop(loop))
        divert_short_rows(loop, choice->schedule.least);
    Version *inner = begin_version(loop, version);
    set_attr(inner->fallback, REMAINDER_ATTR, unit_attr(loop->ctx));
    open_window(inner);
    end_version(inner, emit(choice, loop));
    return (Progress){0};
}

static void demote_inner_marks(Op *loop)
{
    Ops ops = op_attr(loop, LANES_ATTR) && !op_attr(loop, FINAL_ATTR) ? nested_ops(loop) : (Ops){0};
    FOR_EACH (op, ops) {
        if (op_attr(op, LANES_ATTR)) {
            report(op, "a lanes loop inside another runs as a range");
            weaken_mark_to_reorder(op, LANES_ATTR);
        }
    }
}

static bool can_afford(Optimizer *o, const Op *loop, const Version *outer)
{
    int depth = 0, ops = nested_ops(loop).count;
    for (; outer; outer = outer->outer)
        depth++;
    if (op_attr(loop, LANES_ATTR) || op_attr(loop, WIDTH_ATTR))
        return true;
    if (ops > MOST_OPS_IN_LOOP || o->copied_ops + ops > MOST_COPIED_OPS || depth >= DEEPEST_VERSION)
        return false;
    o->copied_ops += ops;
    return true;
}

static void optimize_counted(Optimizer *o, Op *loop, Version *outer)
{
    Version *version = improve_scalar_code(o, loop, outer);
    loop = version->loop;
    Choice choice = choose(o, version, loop);
    report_choice(loop, &choice);
    set_attr(loop, FINAL_ATTR, unit_attr(loop->ctx));
    end_version(version, carry_out(o, version, &choice));
}

static void optimize_loop(Optimizer *o, Op *loop, Version *outer)
{
    Ops raised;
    demote_inner_marks(loop);
    if (op_attr(loop, FINAL_ATTR) || (!o->goes_by_cost && !may_reorder(loop) && !outer)) {
        optimize_all(o, outermost_loops_in(loop), outer);
    } else if (raise_to_counted(loop, true, &raised)) {
        optimize_all(o, raised, outer);
    } else if (unroll_fully(loop)) {
        return;
    } else if (is_counted(loop) && can_afford(o, loop, outer)) {
        optimize_counted(o, loop, outer);
    } else {
        report_scalar(loop,
                      is_counted(loop)          ? "the kernel is too large to copy it"
                      : is_op(loop, OP_SCF_FOR) ? "it does not count an index in steps of 1"
                                                : "its number of iterations is not known on entry",
                      true);
        optimize_all(o, outermost_loops_in(loop), outer);
        set_attr(loop, FINAL_ATTR, unit_attr(loop->ctx));
    }
}

void vectorize(Op *module, const PassInput *input)
{
    Optimizer o = {input->target, .goes_by_cost = read_flag(input, "by-cost")};
    linalg_to_marked_loops(module, input);
    if (may_hold(module, NAMES("scf.for", "scf.while")))
        optimize_all(&o, outermost_loops_in(module), NULL);
}
