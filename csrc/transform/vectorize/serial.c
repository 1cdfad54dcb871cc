/* Ops that run for one lane after another, in a `vecir.each_lane`. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/vectorize/widen.h"

static bool needs_vector(Widener *w, Value *input)
{
    Form stride;
    return is_varying(w->facts, input) && !get_lane_stride(w->facts, input, &stride) &&
           !can_reload(w->facts, input);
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
        if (needs_vector(w, input))
            PUSH(b->arena, vectors, as_made(w, input));
    FOR_EACH (output, boundary.outputs)
        PUSH(b->arena, results, widened_type(w, output->type));
    Op *each = build_each_lane(b, active_lanes(w), vectors, results);

    Builder body = builder_at_end(op_block(each, 0), b->loc);
    Map in_lane = {0};
    int used = 1;
    FOR_EACH (input, boundary.inputs) {
        Value *scalar = needs_vector(w, input) ? body.block->args.items[used++]
                                               : rebuild_in_lane(w, &body, input);
        if (scalar->type != input->type)
            scalar = build_int_cast(&body, scalar, input->type, is_never_negative(w->facts, input));
        map_put(b->arena, &in_lane, input, scalar);
    }
    FOR_EACH (op, group)
        clone_op(&body, op, &in_lane);
    build_vecir_yield(&body, all_mapped(b->arena, &in_lane, boundary.outputs));
    define_widened(w, boundary.outputs, each->results);
}

void widen_serially(Widener *w, Ops group)
{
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
}
