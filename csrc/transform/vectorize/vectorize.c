/* Turns each loop that is marked `vecir.lanes` into full chunks without a mask, and a masked tail.
 * loops/plan.h decides which iterations may go there, and widen.h rewrites the body. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/passes.h"
#include "transform/tensors.h"
#include "transform/vectorize/widen.h"

/* Carried values. A reduction keeps a partial result in each lane, and a counter lives on the
 * stack, from where LLVM moves it to a register. */

static bool is_idempotent(Combiner combiner)
{
    return combiner.kind != KIND_ADD && combiner.kind != KIND_MUL && combiner.kind != KIND_XOR;
}

static Value *start_carry(Shape *shape, Builder *b, Carry carry, Value *init)
{
    Type *lanes = lanes_type(shape->width, init->type);
    Value *slot = carry.kind == CARRY_COUNTER ? build_stack_buffer(b, (Ints){0}, init->type) : NULL;
    PUSH(b->arena, shape->slots, slot);
    if (slot)
        build_store(b, init, slot, NO_VALUES);
    if (carry.kind == CARRY_REDUCTION && !is_idempotent(carry.combiner))
        return build_constant(b, combiner_identity(carry.combiner, lanes));
    return build_splat(b, init, lanes);
}

static Value *finish_carry(Shape *shape, Builder *b, int position, Value *lanes)
{
    Op *loop = shape->plan->loop;
    Carry carry = shape->plan->carries.items[position];
    if (carry.kind == CARRY_COUNTER)
        return build_load(b, shape->slots.items[position], NO_VALUES);
    if (carry.kind == CARRY_LAST) {
        Value *last =
            build_with_int(b, OP_ARITH_ADDI, build_sub(b, for_upper(loop), for_lower(loop)), -1);
        return build_lane_at(b, lanes, build_with_int(b, OP_ARITH_REMUI, last, shape->width));
    }
    Value *total = build_reduction(b, carry.combiner.kind, lanes);
    return is_idempotent(carry.combiner)
               ? total
               : build_combination(b, carry.combiner, for_inits(loop).items[position], total);
}

/* The body for the iterations from `first`, in the lanes of `mask`, which is NULL for all. */
static void build_chunk(Shape *shape, Builder b, Value *first, Value *mask, Values carried)
{
    Op *loop = shape->plan->loop;
    Widener w = {.shape = shape,
                 .plan = shape->plan,
                 .b = b,
                 .first = first,
                 .mask = mask,
                 .is_tail = mask != NULL};
    Type *counters = widened_type(&w, first->type);
    define_widened(
        &w, VALUES(for_counter(loop)),
        VALUES(build_add(&b, build_splat(&b, first, counters), build_iota(&b, counters))));
    define_widened(&w, for_carried(loop), carried);
    Values given = widen_block(&w, op_block(loop, 0), for_carried(loop)), next = {0};
    for (int i = 0; i < carried.count; i++) {
        Carry carry = shape->plan->carries.items[i];
        if (carry.kind == CARRY_REDUCTION)
            report(&w, yielded(loop, 0).items[i]->op,
                   "reduction, with a partial result in each lane");
        PUSH(b.arena, next,
             carry.kind == CARRY_COUNTER
                 ? carried.items[i]
                 : build_select(&b, active_lanes(&w), given.items[i], carried.items[i]));
    }
    build_yield(&b, next);
}

/* The window is not empty here, so an element that all its iterations read can be read first. */
static void hoist_invariant_loads(Plan *plan)
{
    FOR_EACH (array, plan->arrays) {
        FOR_EACH (load, array.accesses) {
            Values indices = access_indices(load);
            bool is_invariant = array.usage == USAGE_READ;
            FOR_EACH (index, indices)
                is_invariant = is_invariant && !is_defined_inside(index, plan->loop) &&
                               linear_form(plan, index)->in_range;
            if (is_invariant) {
                add_remark(load->ctx, load->loc, false,
                           format(plan->arena, "%s: one scalar load, before the loop",
                                  array_name(array.base)));
                move_op(load, plan->loop->block, plan->loop);
            }
        }
    }
}

static void build_chunks(Shape *shape)
{
    Op *loop = shape->plan->loop;
    Builder b = builder_before(loop);
    Values carried = {0}, results = {0};
    for (int i = 0; i < loop->results.count; i++)
        PUSH(b.arena, carried,
             start_carry(shape, &b, shape->plan->carries.items[i], for_inits(loop).items[i]));

    open_stages(shape, &b);
    Value *width = build_index(&b, shape->width);
    shape->plan->entry = builder_before(width->op);
    Value *left_over =
        build_binary(&b, OP_ARITH_REMUI, build_sub(&b, for_upper(loop), for_lower(loop)), width);
    Value *tail_start = build_sub(&b, for_upper(loop), left_over);
    Op *full = build_for(&b, for_lower(loop), tail_start, width, carried);
    build_chunk(shape, builder_in(full, 0), for_counter(full), NULL, for_carried(full));

    Op *tail = build_if(&b, build_cmpi_with(&b, CMP_NE, left_over, 0), types_of(b.ctx, carried));
    /* An outermost loop's tail runs once, so it had better be quick to compile. */
    if (!is_in_loop(loop))
        set_attr(tail, COLD_ATTR, unit_attr(b.ctx));
    Builder some = builder_in(tail, 0), none = builder_in(tail, 1);
    Value *mask = build_cast(&some, OP_VECTOR_CREATE_MASK, left_over,
                             lanes_type(shape->width, bool_type(b.ctx)));
    build_chunk(shape, some, tail_start, mask, full->results);
    build_yield(&none, full->results);

    for (int i = 0; i < loop->results.count; i++)
        PUSH(b.arena, results, finish_carry(shape, &b, i, tail->results.items[i]));
    close_stages(shape, &b, results);
    replace_op(loop, results);
}

static void vectorize_loop(Op *loop, const Target *target)
{
    Plan *plan = make_plan(loop, false);
    Shape *shape = plan->obstacle ? NULL : find_shape(plan, target);
    if (!shape || plan->obstacle) {
        abandon_plan(plan, "in order, not in SIMD");
        return;
    }
    add_remark(loop->ctx, loop->loc, false,
               format(plan->arena, "runs in SIMD at width %d", shape->width));
    split_iterations(plan);
    hoist_invariant_loads(plan);
    build_chunks(shape);
}

void vectorize(Op *module, const PassInput *input)
{
    lower_linalg(module, true);
    Ops ops = may_hold(module, NAMES("scf.for", "scf.while")) ? nested_ops(module) : (Ops){0};
    FOR_EACH (op, ops) {
        if (!take_marked_loop(op, LANES_ATTR, "a lanes loop inside another runs as a range"))
            continue;
        vectorize_loop(op, input->target);
        set_attr(op, LANES_ATTR, NULL);
    }
}
