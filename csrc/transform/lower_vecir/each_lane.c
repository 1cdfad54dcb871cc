/* A `vecir.each_lane` with a small body is unrolled, if its mask is known or its accesses can be
 * redirected. Otherwise it becomes a loop over the lanes that are on, with its vectors on the
 * stack.
 */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "transform/analysis.h"
#include "transform/buffers.h"
#include "transform/lower_vecir/lower_vecir.h"

enum { MOST_UNROLLED_OPS = 640 };

static bool should_unroll(Op *op)
{
    Value *mask = op_named(op, "mask");
    return constant_of(mask) &&
           element_count(mask->type) * nested_ops(op).count <= MOST_UNROLLED_OPS;
}

/* A tail's mask is the same for each row, so its loop is easy to foresee. */
static bool should_redirect(Op *op)
{
    Value *mask = op_named(op, "mask");
    int64_t lanes = element_count(mask->type);
    Ops ops = nested_ops(op);
    bool fits = op->results.count == 0 && lanes <= MOST_REDIRECTED_LANES && !is_cold(op) &&
                lanes * ops.count <= MOST_UNROLLED_OPS && !constant_of(mask) &&
                !defined_by(mask, OP_VECTOR_CREATE_MASK);
    FOR_EACH (inner, ops)
        fits = fits && can_be_redirected(inner);
    return fits;
}

static Values unroll(Builder *b, Op *op, bool blends_loads)
{
    Values inputs = op_named_group(op, "inputs"), results = {0};
    Values *split = NEW_ARRAY(b->arena, Values, inputs.count);
    Values *collected = NEW_ARRAY(b->arena, Values, op->results.count);
    for (int i = 0; i < inputs.count; i++)
        split[i] = split_into_lanes(b, inputs.items[i]);

    Attr *mask = constant_of(op_named(op, "mask"));
    for (int lane = 0; lane < element_count(mask->type); lane++) {
        Values args = {0}, values = {0};
        PUSH(b->arena, args, build_index(b, lane));
        for (int i = 0; i < inputs.count; i++)
            PUSH(b->arena, args, split[i].items[lane]);
        if (constant_bits(mask, lane))
            values = clone_body(b, op_block(op, 0), args, &(Map){0});
        for (int i = 0; i < op->results.count; i++)
            PUSH(b->arena, collected[i],
                 values.count ? values.items[i]
                              : build_zero(b, op->results.items[i]->type->element));
    }
    for (int i = 0; i < op->results.count; i++)
        PUSH(b->arena, results, join_lanes(b, op->results.items[i], collected[i], blends_loads));
    return results;
}

/* Returns the op before which the work for one lane goes. */
static Op *build_loop_over_set_bits(Builder *b, Value *mask, Value **lane)
{
    Type *index = index_type(b->ctx);
    Value *all_bits = build_int_cast(b, build_mask_bits(b, mask), index, true);
    Op *loop = build_while(b, VALUES(all_bits), TYPES(index));
    set_attr(loop, BRIEF_ATTR, unit_attr(b->ctx));
    Builder test = builder_in(loop, 0), body = builder_in(loop, 1);
    build_condition(&test, build_cmpi_with(&test, CMP_NE, test.block->args.items[0], 0),
                    test.block->args);
    Value *bits = body.block->args.items[0];
    *lane = build_unary(&body, OP_MATH_CTTZ, bits);
    build_yield(&body,
                VALUES(build_and(&body, bits, build_with_int(&body, OP_ARITH_ADDI, bits, -1))));
    return body.block->last;
}

static Op *build_loop_over_lanes(Builder *b, Value *mask, Value **lane)
{
    Value *flags = is_all_on(mask) ? NULL : build_spill(b, mask);
    Op *loop = build_for(b, build_index(b, 0), build_index(b, element_count(mask->type)),
                         build_index(b, 1), NO_VALUES);
    *lane = for_counter(loop);
    Builder body = builder_in(loop, 0);
    Op *inner = flags ? build_when(&body, build_load(&body, flags, VALUES(*lane))).before : NULL;
    build_yield(&body, NO_VALUES);
    return inner ? inner : body.block->last;
}

static Values loop_over_lanes(Builder *b, Op *op)
{
    Value *mask = op_named(op, "mask"), *lane;
    Values inputs = op_named_group(op, "inputs"), sources = {0}, outputs = {0}, results = {0};
    FOR_EACH (input, inputs) {
        Value *same = splat_source(b, input);
        PUSH(b->arena, sources, same ? same : build_spill(b, input));
    }
    FOR_EACH (result, op->results)
        PUSH(b->arena, outputs, build_spill(b, build_zero(b, result->type)));

    bool as_bits = !is_all_on(mask) && element_count(mask->type) <= MAX_INT_WIDTH;
    Builder body = builder_before(
        (as_bits ? build_loop_over_set_bits : build_loop_over_lanes)(b, mask, &lane));
    Values args = VALUES(lane);
    FOR_EACH (source, sources)
        PUSH(b->arena, args,
             is_memref(source->type) ? build_load(&body, source, VALUES(lane)) : source);
    Values values = inline_block(op_block(op, 0), body.before, args);
    for (int i = 0; i < outputs.count; i++) {
        build_store(&body, values.items[i], outputs.items[i], VALUES(lane));
        PUSH(b->arena, results, build_reload(b, outputs.items[i]));
    }
    return results;
}

void lower_each_lane(Builder *b, Op *op, bool blends_loads)
{
    require_compilable_vector(op, op_named(op, "mask")->type);
    if (should_redirect(op))
        unroll_redirected(b, op);
    else
        replace_op(op, should_unroll(op) ? unroll(b, op, blends_loads) : loop_over_lanes(b, op));
}
