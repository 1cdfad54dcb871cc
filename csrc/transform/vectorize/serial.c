/* Ops that run for one lane after another, in a `vecir.each_lane`. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/scalar.h"
#include "transform/vectorize/widen.h"

static bool needs_vector(Widener *w, Boundary boundary, Value *input)
{
    Form stride;
    return is_varying(w->facts, input) && !get_lane_stride(w->facts, input, &stride) &&
           !can_reload(w->facts, input) && !is_offset_input(boundary, input);
}

Value *as_in_candidate(const Facts *facts, Builder *b, Value *lane, const Value *input)
{
    return lane->type == input->type
               ? lane
               : build_int_cast(b, lane, input->type, is_never_negative(facts, input));
}

void clone_serial_group(Builder *b, Ops group, Map *scalars)
{
    Boundary boundary = find_boundary(group);
    FOR_EACH (input, boundary.inputs)
        if (is_offset_input(boundary, input))
            map_put(b->arena, scalars, input,
                    build_add(b, mapped(scalars, op_operand(input->op, 0)),
                              build_constant(b, constant_of(op_operand(input->op, 1)))));
    FOR_EACH (op, group)
        clone_op(b, op, scalars);
}

/* For an input that is uniform, or that follows from the lane's number. */
static Value *rebuild_in_lane(Widener *w, Builder *body, Value *input)
{
    if (!is_varying(w->facts, input))
        return as_made(w, input);
    if (!can_reload(w->facts, input)) {
        Value *counter = build_add(body, w->first, body->block->args.items[0]);
        return build_int_cast(body, build_in_lane(w, body, input, counter), input->type, false);
    }
    Values given = access_indices(input->op), indices = {0};
    FOR_EACH (index, given)
        PUSH(body->arena, indices, rebuild_in_lane(w, body, index));
    return build_load(body, access_base(input->op), indices);
}

static void run_each_lane(Widener *w, Ops group)
{
    Builder *b = &w->b;
    Boundary boundary = find_boundary(group);
    Values vectors = {0};
    Types results = {0};
    FOR_EACH (input, boundary.inputs)
        if (needs_vector(w, boundary, input))
            PUSH(b->arena, vectors, as_made(w, input));
    FOR_EACH (output, boundary.outputs)
        PUSH(b->arena, results, widened_type(w, output->type));
    Op *each = build_each_lane(b, active_lanes(w), vectors, results);

    Builder body = builder_at_end(op_block(each, 0), b->loc);
    Map in_lane = {0};
    int used = 1;
    FOR_EACH (input, boundary.inputs)
        if (!is_offset_input(boundary, input))
            map_put(b->arena, &in_lane, input,
                    needs_vector(w, boundary, input)
                        ? as_in_candidate(w->facts, &body, body.block->args.items[used++], input)
                        : rebuild_in_lane(w, &body, input));
    clone_serial_group(&body, group, &in_lane);
    build_vecir_yield(&body, all_mapped(b->arena, &in_lane, boundary.outputs));
    if (!w->mask && !w->schedule->target->shows_lanes)
        pair_updates(body.block);
    define_widened(w, boundary.outputs, each->results);
}

void widen_serially(Widener *w, Ops group)
{
    bool is_batched = add_to_batch(w, group);
    if (!is_batched)
        run_each_lane(w, group);
    FOR_EACH (op, group) {
        const Array *array =
            is_access(op) ? array_of(&w->facts->dependences, access_base(op)) : NULL;
        if (array && array->usage >= USAGE_STORE && array->usage < USAGE_IN_ORDER)
            REPORT(w, op, "%s: scatter%s lane by lane, since lanes may share an element",
                   array_name(array->base), array->is_read ? " that accumulates" : "");
        else if (array || op->regions.count)
            REPORT(w, op, "runs lane by lane, since iterations may share an element");
    }
    if (is_batched)
        REPORT(w, LAST(group), "the lanes are collected, and run in batches of some hundreds");
}
