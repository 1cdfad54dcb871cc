#include "dialect/arith/arith.h"
#include "transform/loops/prefetch.h"
#include "transform/loops/scalar.h"

enum {
    MOST_UNROLLED_TRIPS = 8,
    MOST_UNROLLED_OPS = 400,
    FEWEST_LANES = 8 /* a marked loop of this length is better off as one vector */
};

/* Gives the carried values after `count` iterations from `first`. */
static Values build_iterations(Builder *b, Op *loop, Value *first, int64_t count, Values carried)
{
    for (int64_t i = 0; i < count; i++) {
        Values args = VALUES(build_with_int(b, OP_ARITH_ADDI, first, i));
        PUSH_ALL(b->arena, args, carried);
        carried = clone_body(b, op_block(loop, 0), args, &(Map){0});
    }
    return carried;
}

bool unroll_fully(Op *loop)
{
    int64_t trips;
    Attr *mark = op_attr(loop, LANES_ATTR);
    if (!get_trip_count(loop, &trips) || trips > MOST_UNROLLED_TRIPS || has_inner_loop(loop) ||
        trips * nested_ops(loop).count > MOST_UNROLLED_OPS || op_attr(loop, FINAL_ATTR) ||
        op_attr(loop, PARALLEL_ATTR) ||
        (mark && (mark->kind != ATTR_UNIT || trips >= FEWEST_LANES)))
        return false;
    report(loop, "is unrolled, since it has only %d iteration%s", (int)trips, plural(trips));
    Builder b = builder_before(loop);
    replace_op(loop, build_iterations(&b, loop, for_lower(loop), trips, for_inits(loop)));
    return true;
}

bool unroll_inner_loops(Op *loop, bool spares_rows)
{
    bool unrolled = false;
    Ops ops = nested_ops(loop);
    for (int i = ops.count - 1; i >= 0; i--)
        if (is_loop(ops.items[i]) && !(spares_rows && may_be_collapsed(ops.items[i])))
            unrolled |= unroll_fully(ops.items[i]);
    return unrolled;
}

Progress unroll_partly(Op *loop, int factor)
{
    Builder b = builder_before(loop);
    Value *count = build_sub(&b, for_upper(loop), for_lower(loop));
    Value *end = build_sub(&b, for_upper(loop), build_with_int(&b, OP_ARITH_REMUI, count, factor));
    Op *unrolled = build_for(&b, for_lower(loop), end, build_index(&b, factor), for_inits(loop));
    set_attr(unrolled, FINAL_ATTR, unit_attr(b.ctx));
    set_attr(unrolled, LONG_ATTR, op_attr(loop, LONG_ATTR));
    if (walks_an_array(loop))
        set_attr(unrolled, ONE_PASS_ATTR, unit_attr(b.ctx));
    Builder body = builder_in(unrolled, 0);
    build_lookaheads(&body, loop, for_counter(unrolled), factor);
    build_yield(
        &body, build_iterations(&body, loop, for_counter(unrolled), factor, for_carried(unrolled)));
    replace_op(loop, unrolled->results);
    return (Progress){.next = end, .least = factor};
}
