/* Ops that run for one lane after another, in a `vecir.each_lane`. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/vectorize/widen.h"

typedef struct {
    Map members;
    Values inputs, outputs;
} Boundary;

/* The values that flow into the group, and those that flow out of it. */
static Boundary find_boundary(Arena *arena, Ops group)
{
    Boundary boundary = {0};
    Map seen = {0};
    Ops all = {0};
    FOR_EACH (op, group) {
        PUSH(arena, all, op);
        PUSH_ALL(arena, all, nested_ops(op));
    }
    FOR_EACH (op, all)
        map_put(arena, &boundary.members, op, op);
    FOR_EACH (op, all) {
        FOR_EACH (operand, op->operands) {
            if (!map_get(&boundary.members, holder_of(operand)) && !map_get(&seen, operand))
                PUSH(arena, boundary.inputs, operand);
            map_put(arena, &seen, operand, operand);
        }
        FOR_EACH (result, op->results) {
            bool escapes = false;
            FOR_EACH_USE (use, result)
                escapes |= !map_get(&boundary.members, use->user);
            if (escapes)
                PUSH(arena, boundary.outputs, result);
        }
    }
    return boundary;
}

static bool needs_vector(Widener *w, Value *input)
{
    return is_varying(w->shape, input) && !is_consecutive(w->plan, input) &&
           !can_reload(w->shape, input);
}

/* For an input that is uniform, or that follows from the lane's number. */
static Value *rebuild_in_lane(Widener *w, Builder *body, Value *input)
{
    if (!is_varying(w->shape, input))
        return as_made(w, input);
    if (is_consecutive(w->plan, input)) {
        Builder outside = w->b;
        w->b = *body;
        Value *first = first_lane_of(w, input);
        w->b = outside;
        return build_int_cast(body, build_add(body, first, body->block->args.items[0]), input->type,
                              false);
    }
    Values given = access_indices(input->op), indices = {0};
    FOR_EACH (index, given)
        PUSH(body->arena, indices, rebuild_in_lane(w, body, index));
    return build_load(body, access_base(input->op), indices);
}

static void run_each_lane(Widener *w, Ops group)
{
    Builder *b = &w->b;
    Boundary boundary = find_boundary(b->arena, group);
    Values vectors = {0};
    Types results = {0};
    FOR_EACH (input, boundary.inputs)
        if (needs_vector(w, input))
            PUSH(b->arena, vectors,
                 map_get(&w->checked, input) ? map_get(&w->checked, input) : vector_of(w, input));
    FOR_EACH (output, boundary.outputs)
        PUSH(b->arena, results, widened_type(w, output->type));
    Op *each = build_each_lane(b, active_lanes(w), vectors, results);

    Builder body = builder_at_end(op_block(each, 0), b->loc);
    Map in_lane = {0};
    int used = 1;
    FOR_EACH (input, boundary.inputs) {
        Value *scalar =
            needs_vector(w, input)
                ? build_int_cast(&body, body.block->args.items[used++], input->type, true)
                : rebuild_in_lane(w, &body, input);
        map_put(b->arena, &in_lane, input, scalar);
    }
    FOR_EACH (op, group)
        clone_op(&body, op, &in_lane);
    build_lane_yield(&body, all_mapped(b->arena, &in_lane, boundary.outputs));
    define_widened(w, boundary.outputs, each->results);
}

/* a[k] += x with one k for all lanes -> a[k] += sum(x) */
static bool reduce_into_element(Widener *w, Ops update)
{
    Builder *b = &w->b;
    Op *store = LAST(update);
    const Array *array = is_access(store) ? array_of(w->plan, access_base(store)) : NULL;
    if (!array || array->usage != USAGE_ACCUMULATE || update.count != 3 ||
        !map_get(&w->plan->updates, store) ||
        update.items[0] != ((Ops *)map_get(&w->plan->updates, store))->items[0])
        return false;
    Values indices = access_indices(store);
    FOR_EACH (index, indices)
        if (is_varying(w->shape, index))
            return false;

    Op *combination = update.items[1];
    Value *other =
        op_operand(combination, op_operand(combination, 0) == op_result(update.items[0]));
    Value *lanes = vector_of(w, other);
    lanes = build_select(b, active_lanes(w), lanes,
                         build_constant(b, combiner_identity(array->combiner, lanes->type)));
    Map scalars = {0};
    map_values(b->arena, &scalars, indices, all_mapped(b->arena, &w->values, indices));
    clone_op(b, update.items[0], &scalars);
    Value *total =
        build_binary(b, op_code(combination), mapped(&scalars, op_result(update.items[0])),
                     build_reduction(b, array->combiner.kind, lanes));
    map_put(b->arena, &scalars, op_result(combination), total);
    clone_op(b, store, &scalars);
    return true;
}

void widen_serially(Widener *w, Ops group)
{
    Op *last = LAST(group);
    const Array *array = is_access(last) ? array_of(w->plan, access_base(last)) : NULL;
    if (reduce_into_element(w, group)) {
        report(w, last, "%s: the lanes are combined, and update their one element once",
               array_name(access_base(last)));
        return;
    }
    run_each_lane(w, group);
    if (array && array->usage != USAGE_IN_ORDER)
        report(w, last, "%s: scatter%s lane by lane, since lanes may share an element",
               array_name(array->base), array->is_read ? " that accumulates" : "");
    else
        FOR_EACH (op, group)
            report(w, op, "runs lane by lane, since iterations may share an element");
}
