/* A serial group whose stores nothing else in the loop can see need not run in its own chunk. The
 * chunks put the inputs of the lanes that are on into lists on the stack, and a scalar loop works
 * off some hundreds at a time. That loop has no branch on a mask, and knows its addresses early,
 * so the CPU need not guess which updates meet. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/loops/prefetch.h"
#include "transform/loops/scalar.h"
#include "transform/vectorize/widen.h"

enum { BATCH_LENGTH = 256, MOST_LISTS = 12 };

static bool can_wait(const Facts *facts, const Ops *group, const Op *op)
{
    if (is_loop(op) || has_trait(op, TRAIT_MAY_FAIL))
        return false;
    if (!is_access(op))
        return true;
    const Array *array = array_of(&facts->dependences, access_base(op));
    FOR_EACH (other, array->accesses)
        if (array->is_written && array->usage != USAGE_ACCUMULATE &&
            serial_group_of(facts, other) != group)
            return false;
    return !array->may_be_a_written_one;
}

/* The inputs that change from one iteration to the next, but for those that follow from others. */
static Values listed_inputs(const Facts *facts, Boundary boundary)
{
    Values listed = {0};
    FOR_EACH (input, boundary.inputs)
        if (is_defined_inside(input, facts->loop) && !is_offset_input(boundary, input))
            PUSH(facts->arena, listed, input);
    return listed;
}

Cost batch_cost(const Lanes *lanes, const Ops *group)
{
    const Facts *facts = lanes->facts;
    Boundary boundary = find_boundary(*group);
    Values listed = listed_inputs(facts, boundary);
    if (boundary.outputs.count || listed.count > MOST_LISTS || lanes->target->shows_lanes ||
        lanes->width > MAX_INT_WIDTH || is_in_inner_loop(group->items[0], facts->loop) ||
        op_attr(facts->loop, INDEPENDENT_ATTR))
        return INFINITY;
    Cost each = prices[WORK_BRANCH].scalar / 2, listing = prices[WORK_BRANCH].vector;
    FOR_EACH (op, *group) {
        Ops ops = with_nested(op);
        FOR_EACH (inner, ops)
            if (!can_wait(facts, group, inner))
                return INFINITY;
        each += scalar_op_cost(op, NULL);
    }
    bool is_masked = lanes->is_tail || is_under_mask(facts, group->items[0]);
    FOR_EACH (input, listed) {
        if (!is_number(input->type) || is_bool(input->type))
            return INFINITY;
        int bits = is_integer(input->type) ? lane_bits(facts, input) : input->type->width;
        each += prices[WORK_LOAD].scalar / 2;
        listing += is_masked ? packing_cost(lanes, bits)
                             : vector_cost(lanes->target, WORK_STORE, lanes->width, bits);
    }
    return listing + (is_masked ? SHARE_OF_LANES_ON : 1) * lanes->width * each;
}

static void work_off(const Facts *facts, Builder *b, const Batch *batch)
{
    Value *position;
    Builder each = build_brief_loop(b, build_load(b, batch->length, NO_VALUES), 1, &position);
    Map scalars = {0};
    for (int i = 0; i < batch->inputs.count; i++) {
        Value *input = batch->inputs.items[i];
        Value *listed = build_load(&each, batch->lists.items[i], VALUES(position));
        map_put(b->arena, &scalars, input, as_in_candidate(facts, &each, listed, input));
    }
    clone_serial_group(&each, *batch->group, &scalars);
    pair_updates(each.block);
    build_store(b, build_index(b, 0), batch->length, NO_VALUES);
}

void open_batches(Widener *w)
{
    Builder *b = &w->b;
    FOR_EACH (group, w->schedule->batched) {
        Batch batch = {group, listed_inputs(w->facts, find_boundary(*group)),
                       .length = build_stack_buffer(b, (Ints){0}, index_type(b->ctx))};
        FOR_EACH (input, batch.inputs)
            PUSH(b->arena, batch.lists,
                 build_stack_buffer(b, INTS(BATCH_LENGTH + 2 * w->schedule->width),
                                    element_of(shaped_type(w, input))));
        build_store(b, build_index(b, 0), batch.length, NO_VALUES);
        PUSH(b->arena, w->batches, batch);
    }
}

void close_batches(Widener *w)
{
    FOR_EACH (batch, w->batches)
        work_off(w->facts, &w->b, &batch);
}

static void extend_batch(Widener *w, const Batch *batch)
{
    Builder *b = &w->b;
    Value *length = build_load(b, batch->length, NO_VALUES);
    for (int i = 0; i < batch->inputs.count; i++) {
        Value *list = batch->lists.items[i];
        build_packing(b, list, length, active_lanes(w),
                      lanes_as(w, batch->inputs.items[i], list->type->element));
    }
    length = build_add(b, length, build_mask_count(b, active_lanes(w)));
    build_store(b, length, batch->length, NO_VALUES);
    if (w->is_tail)
        return;
    Builder full = build_when(b, build_cmpi_with(b, CMP_SGE, length, BATCH_LENGTH));
    work_off(w->facts, &full, batch);
}

bool add_to_batch(Widener *w, Ops group)
{
    FOR_EACH (batch, w->batches) {
        if (batch.group->items[0] == group.items[0]) {
            extend_batch(w, &batch);
            return true;
        }
    }
    return false;
}
