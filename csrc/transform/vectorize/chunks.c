/* The loop over full chunks and the tail, in an attempt if a guard may end them. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/prefetch.h"
#include "transform/vectorize/widen.h"

enum { BYTES_AHEAD = 2048, MOST_PREFETCHED_BYTES = 512, MOST_PREFETCHED_ARRAYS = 6 };

static void build_prefetches(Widener *w, Op *scalar_loop)
{
    Builder *b = &w->b;
    Values served = {0};
    Map seen = {0};
    int width = w->schedule->width;
    build_lookaheads(b, scalar_loop, w->first, width);
    FOR_EACH (group, w->facts->groups) {
        Prefetch prefetch = w->schedule->treatments[group->number].prefetch;
        Value *array = access_base(group->members.items[0]), *lane;
        if (!prefetch || map_get(&seen, array) || served.count == MOST_PREFETCHED_ARRAYS)
            continue;
        push_unseen(b->arena, &seen, &served, array);
        Value *first =
            build_in_lane(w, b, access_indices(group->members.items[0]).items[0], w->first);
        if (prefetch == PREFETCH_NEXT_ROWS) {
            Builder each = build_brief_loop(b, build_index(b, width), 1, &lane);
            prefetch_row(
                each, array,
                build_with_int(&each, OP_ARITH_ADDI, build_add(&each, first, lane), width));
            continue;
        }
        int64_t size = byte_size(array->type->element);
        int64_t bytes = min_int(width * size, MOST_PREFETCHED_BYTES);
        for (int64_t line = 0; line < bytes && bytes >= LINE_BYTES / 2; line += LINE_BYTES)
            build_prefetch(
                b, array,
                VALUES(build_with_int(b, OP_ARITH_ADDI, first, (BYTES_AHEAD + line) / size)),
                false);
    }
}

/* Gives the state after the iterations from `first`, in the lanes of `mask`, or all for NULL.
 * With the `scalar` loop, it prefetches for later chunks. */
static Values build_chunk(Widener w, Builder b, Value *first, Value *mask, Values state, Op *scalar)
{
    Op *loop = w.facts->loop;
    w.b = b;
    w.first = first;
    w.mask = mask;
    w.is_tail = mask != NULL;
    w.resumption = joined(b.arena, VALUES(first), state);
    Type *counters = widened_type(&w, first->type);
    define_widened(
        &w, VALUES(for_counter(loop)),
        VALUES(build_add(&b, build_splat(&b, first, counters), build_iota(&b, counters))));
    if (scalar)
        build_prefetches(&w, scalar);
    begin_chunk(&w, state);
    return end_chunk(&w, state, widen_block(&w, op_block(loop, 0), for_carried(loop)));
}

static Value *build_entry_tests(Builder *b, const Schedule *schedule, Values inits)
{
    const Facts *facts = schedule->facts;
    Value *passes = build_dependence_tests(b, &facts->dependences, schedule->width);
    FOR_EACH (array, facts->small_arrays)
        passes = build_and(b, passes, build_unary(b, OP_VECIR_SMALL, array));
    FOR_EACH (value, facts->short_values)
        passes = build_and(b, passes,
                           build_cmpi_with(b, CMP_ULE,
                                           build_with_int(b, OP_ARITH_ADDI, value, SHORT_VALUE),
                                           2 * SHORT_VALUE));
    FOR_EACH (divisor, facts->divisors)
        passes = build_and(b, passes, build_cmpi_with(b, CMP_SGT, build_form(b, divisor, NULL), 0));
    for (int i = 0; i < inits.count; i++)
        if (facts->dependences.recurrences.items[i].test &&
            facts->dependences.recurrences.items[i].combiner.by_comparison)
            passes = build_and(b, passes, build_cmpf(b, FCMP_ORD, inits.items[i], inits.items[i]));
    /* A counter that is used as an index must not be negative, and must not overflow. */
    FOR_EACH (group, facts->groups) {
        if (group->placement != PLACED_COUNTED)
            continue;
        Value *start = build_with_int(b, OP_ARITH_ADDI, inits.items[group->counter],
                                      group->is_after_increment);
        passes = build_and(b, passes, build_cmpi_with(b, CMP_ULT, start, INT64_MAX / 2));
    }
    return passes;
}

/* Whether there is a full chunk to overlap, and its stores have not changed what it reads. */
static Value *build_can_repeat(const Widener *w, Builder *b, Value *chunks_end)
{
    Value *can = build_cmpi(b, CMP_NE, chunks_end, w->start);
    FOR_EACH (written, w->facts->dependences.arrays)
        FOR_EACH (read, w->facts->dependences.arrays)
            if (written.is_written && read.is_read && written.base != read.base &&
                !are_plainly_apart(written.base, read.base))
                can =
                    build_and(b, can, build_binary(b, OP_VECIR_DISJOINT, written.base, read.base));
    return can;
}

static Values build_tail(const Widener *w, Builder *b, Value *first, Value *end, Values state)
{
    Op *tail = build_if(b, build_cmpi(b, CMP_NE, first, end), types_of(b->ctx, state));
    /* An outermost loop's tail runs once, so its compile time matters more than its speed. */
    if (!is_in_loop(tail))
        set_attr(tail, COLD_ATTR, unit_attr(b->ctx));
    Builder some = builder_in(tail, 0), none = builder_in(tail, 1);
    Value *mask = NULL;
    if (w->schedule->tail == TAIL_MASKED)
        mask = build_cast(&some, OP_VECTOR_CREATE_MASK, build_sub(&some, end, first),
                          widened_type(w, bool_type(b->ctx)));
    else
        first = build_with_int(&some, OP_ARITH_ADDI, end, -w->schedule->width);
    build_yield(&some, build_chunk(*w, some, first, mask, state, NULL));
    build_yield(&none, state);
    return tail->results;
}

Progress emit_chunks(const Schedule *schedule, Op *loop)
{
    const Facts *facts = schedule->facts;
    Widener w = {schedule, facts, builder_before(loop), .start = for_lower(loop)};
    Builder *b = &w.b;
    Values inits = for_inits(loop);
    Value *upper = build_select(b, build_entry_tests(b, schedule, inits), for_upper(loop), w.start);
    Value *width = build_index(b, schedule->width);
    Value *chunks_end =
        build_sub(b, upper, build_binary(b, OP_ARITH_REMUI, build_sub(b, upper, w.start), width));
    Value *end = schedule->tail == TAIL_SCALAR ? chunks_end : upper;
    if (schedule->tail == TAIL_OVERLAPPING)
        end = build_select(b, build_can_repeat(&w, b, chunks_end), upper, chunks_end);
    Values state = start_state(&w, inits);
    w.queues = open_queues(schedule, b, inits);
    open_batches(&w);

    Op *attempt = facts->has_guards
                      ? build_attempt(b, types_of(b->ctx, joined(b->arena, VALUES(end), state)))
                      : NULL;
    Builder inside = attempt ? builder_in(attempt, 0) : *b;
    Op *chunks = build_for(&inside, w.start, chunks_end, width, state);
    if (walks_an_array(loop))
        set_attr(chunks, ONE_PASS_ATTR, unit_attr(b->ctx));
    set_attr(chunks, LONG_ATTR, op_attr(loop, LONG_ATTR));
    Builder body = builder_in(chunks, 0);
    build_yield(&body, build_chunk(w, body, for_counter(chunks), NULL, for_carried(chunks), loop));
    state = chunks->results;
    if (schedule->tail != TAIL_SCALAR)
        state = build_tail(&w, &inside, chunks_end, end, state);
    set_loop_attrs(attempt ? attempt : chunks, FINAL_ATTR, unit_attr(b->ctx));

    Progress progress = {end, NULL, schedule->least, schedule->width};
    if (attempt) {
        build_vecir_yield(&inside, joined(b->arena, VALUES(end), state));
        state = SLICE(attempt->results, 1, attempt->results.count);
        progress.next = op_result(attempt);
        progress.failed = build_cmpi(b, CMP_NE, progress.next, end);
    }
    Values results = finish_state(&w, state, inits, progress.next);
    close_batches(&w);
    close_queues(w.queues, b, results);
    replace_op(loop, results);
    return progress;
}
