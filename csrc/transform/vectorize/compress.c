/* Stores through a counter: the lanes that are on, packed together.
 *
 * An exact store of a varying number of lanes is slow without an instruction for it, and the
 * elements beyond them must not change. So a long loop packs into a queue on the stack, where whole
 * vectors may be stored, and copies the queue out each time that it has filled. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/shuffles.h"
#include "transform/vectorize/widen.h"

enum { QUEUED_ELEMENTS = 512 };

/* Checks that the array has room up to `end`. The entry tests have seen to the start, and a guard
 * may have seen to the end. */
static void check_room(Builder *b, Op *store, Value *size, Value *start, Value *end)
{
    Values indices = access_indices(store);
    if (is_guard(LAST(indices)->op))
        return;
    Value *last = build_with_int(b, OP_ARITH_ADDI, end, -1);
    Value *first_bad = build_binary(b, OP_ARITH_MAXSI, start, size);
    Builder cold = build_cold_when(b, build_cmpi(b, CMP_SGT, end, size));
    OpSpec check = spec_of(LAST(indices)->op);
    check.operands = VALUES(build_binary(&cold, OP_ARITH_MINSI, last, first_bad), size,
                            build_cmpi(&cold, CMP_NE, start, end));
    set_attr(build_op(&cold, check), "wrap", NULL);
}

static Value *size_checked_by(Op *store)
{
    Values indices = access_indices(store);
    return op_named(LAST(indices)->op, "size");
}

static Value *as_position(Builder *b, Value *count, bool after)
{
    return build_int_cast(b, build_with_int(b, OP_ARITH_ADDI, count, after), index_type(b->ctx),
                          false);
}

static void copy_vector(Builder *b, const Queue *queue, Value *start, Value *offset, Value *mask)
{
    Values row = access_indices(queue->group->members.items[0]);
    Access access = {.base = queue->buffer, .indices = VALUES(offset), .type = queue->vector};
    access.data = op_result(build_access(b, access));
    access.base = access_base(queue->group->members.items[0]);
    access.indices = SLICE(row, 0, row.count - 1);
    PUSH(b->arena, access.indices, build_add(b, start, offset));
    access.mask = mask;
    access.is_store = true;
    build_access(b, access);
}

static void flush(Builder *b, const Queue *queue, Value *end)
{
    Value *start = build_load(b, queue->start, NO_VALUES), *count = build_sub(b, end, start);
    check_room(b, queue->group->members.items[0], size_checked_by(queue->group->members.items[0]),
               start, end);
    Value *width = build_index(b, element_count(queue->vector));
    Value *left_over = build_binary(b, OP_ARITH_REMUI, count, width),
          *whole = build_sub(b, count, left_over);
    Op *loop = build_for(b, build_index(b, 0), whole, width, NO_VALUES);
    set_attr(loop, BRIEF_ATTR, unit_attr(b->ctx));
    Builder body = builder_in(loop, 0);
    copy_vector(&body, queue, start, for_counter(loop), NULL);
    build_yield(&body, NO_VALUES);
    copy_vector(b, queue, start, whole,
                build_cast(b, OP_VECTOR_CREATE_MASK, left_over, mask_type_of(queue->vector)));
    build_store(b, end, queue->start, NO_VALUES);
}

static bool can_compress(const Target *target)
{
    return target->narrowest[INSTRUCTION_COMPRESS];
}

/* The queue outlives the chunks, so all of them must fill the same row. */
static bool needs_queue(const Facts *facts, const Target *target, const Group *group)
{
    Op *store = group->members.items[0];
    Values indices = access_indices(store);
    bool fixed = !is_defined_inside(size_checked_by(store), facts->loop);
    for (int d = 0; d < indices.count - 1; d++)
        fixed &= !is_defined_inside(indices.items[d], facts->loop);
    return fixed && !is_in_loop(facts->loop) && !can_compress(target) &&
           array_of(&facts->dependences, access_base(store))->accesses.count == 1;
}

Queues open_queues(const Schedule *schedule, Builder *b, Values inits)
{
    Queues queues = {0};
    FOR_EACH (group, schedule->facts->groups) {
        if (group->placement != PLACED_COUNTED ||
            !needs_queue(schedule->facts, schedule->target, group))
            continue;
        Type *element = op_named(group->members.items[0], "value")->type;
        Queue queue = {group, lanes_type(schedule->width, element),
                       build_stack_buffer(b, INTS(QUEUED_ELEMENTS + 3 * schedule->width), element),
                       build_stack_buffer(b, (Ints){0}, index_type(b->ctx))};
        build_store(b, as_position(b, inits.items[group->counter], group->is_after_increment),
                    queue.start, NO_VALUES);
        PUSH(b->arena, queues, queue);
    }
    return queues;
}

void close_queues(Queues queues, Builder *b, Values results)
{
    FOR_EACH (queue, queues) {
        const Group *group = queue.group;
        b->loc = group->members.items[0]->loc;
        flush(b, &queue, as_position(b, results.items[group->counter], group->is_after_increment));
    }
}

static Op *build_compress(Builder *b, Value *base, Values indices, Value *mask, Value *data)
{
    Values operands = VALUES(base);
    PUSH_ALL(b->arena, operands, indices);
    PUSH_ALL(b->arena, operands, VALUES(mask, data));
    return build_op(b, (OpSpec){.code = OP_VECTOR_COMPRESSSTORE, .operands = operands});
}

void build_packing(Builder *b, Value *buffer, Value *position, Value *mask, Value *data)
{
    if (is_all_on(mask))
        build_access(b, (Access){buffer, VALUES(position), .data = data, .type = data->type,
                                 .is_store = true});
    else
        set_attr(build_compress(b, buffer, VALUES(position), mask, data), MAY_OVERWRITE_ATTR,
                 unit_attr(b->ctx));
}

static void compress_into_queue(Widener *w, const Queue *queue, Value *data, Value *start,
                                Value *end)
{
    Builder *b = &w->b;
    Value *origin = build_load(b, queue->start, NO_VALUES);
    build_packing(b, queue->buffer, build_sub(b, start, origin), active_lanes(w), data);
    if (w->is_tail)
        return;
    Builder full =
        build_cold_when(b, build_cmpi_with(b, CMP_SGE, build_sub(b, end, origin), QUEUED_ELEMENTS));
    flush(&full, queue, end);
}

/* The positions that the lanes of this chunk take. */
static void build_extent(Widener *w, const Group *group, Value **start, Value **end)
{
    Builder *b = &w->b;
    Value *count = map_get(&w->counts, for_carried(w->facts->loop).items[group->counter]);
    *start = as_position(b, count, group->is_after_increment);
    *end = build_add(b, *start, build_mask_count(b, active_lanes(w)));
}

bool only_feeds_compresses(const Facts *facts, const Value *index)
{
    FOR_EACH_USE (use, index) {
        const Group *group = map_get(&facts->group_of, use->user);
        if (!group || group->placement != PLACED_COUNTED ||
            use_position(use) != use->user->operands.count - 1)
            return false;
    }
    return index->uses != NULL;
}

void guard_room(Widener *w, Op *index)
{
    Value *start, *end;
    build_extent(w, map_get(&w->facts->group_of, op_result(index)->uses->user), &start, &end);
    guard_lanes(w, build_cmpi(&w->b, CMP_SLE, end, as_made(w, op_named(index, "size"))));
}

Cost packing_cost(const Lanes *lanes, int bits)
{
    if (!find_packing(lanes->target, bits))
        return lanes->width * (prices[WORK_EXTRACT].scalar + prices[WORK_STORE].scalar);
    return 3 * vector_cost(lanes->target, WORK_STORE, lanes->width, (int)max_int(bits, 32));
}

static Cost price_compress(const Lanes *lanes, const Group *group)
{
    if (group->placement != PLACED_COUNTED)
        return INFINITY;
    Cost counting = 4 * prices[WORK_INTEGER].scalar + 2 * prices[WORK_BRANCH].scalar;
    if (can_compress(lanes->target) || needs_queue(lanes->facts, lanes->target, group))
        return packing_cost(lanes, element_bits(group)) + counting;
    return lanes->width * (prices[WORK_EXTRACT].scalar + prices[WORK_STORE].scalar) / 2 +
           prices[WORK_MISPREDICTION].scalar;
}

static void emit_compress(Widener *w, const Group *group, Op *store)
{
    Builder *b = &w->b;
    Value *data = vector_of(w, op_named(store, "value")), *start, *end;
    build_extent(w, group, &start, &end);
    const Queue *queue = NULL;
    for (int i = 0; i < w->queues.count; i++)
        queue = w->queues.items[i].group == group ? &w->queues.items[i] : queue;
    REPORT(w, store, "%s: compress, since its index is a counter; %s",
           array_name(access_base(store)),
           queue                               ? "through a buffer on the stack"
           : can_compress(w->schedule->target) ? "by the CPU's instruction"
                                               : "by a scalar store for each lane");
    if (queue) {
        compress_into_queue(w, queue, data, start, end);
        return;
    }
    check_room(b, store, as_made(w, size_checked_by(store)), start, end);
    Values indices = all_mapped(b->arena, &w->values, access_indices(store));
    LAST(indices) = start;
    build_compress(b, access_base(store), indices, active_lanes(w), data);
}

const Strategy compress_strategy = {price_compress, emit_compress, false};
