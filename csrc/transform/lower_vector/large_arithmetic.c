/* The ops that compute on the lanes of a large vector, as linalg ops. Lanes are combined in the
 * same order as those of a small one. */
#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/llvm/llvm.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/attributes.h"
#include "ir/affine.h"
#include "transform/desugar/desugar.h"
#include "transform/lower_vector/large.h"
#include "transform/lower_vector/lower_vector.h"

/* A check has no result, so it gives its condition, which nothing uses. */
static Value *spill_elementwise(Spiller *s, Builder *b, Op *op)
{
    Generator g = begin_generator(b, (op->results.count ? op_result(op) : op_operand(op, 0))->type);
    OpSpec spec = spec_of(op);
    spec.code = is_op(op, OP_VECTOR_FMA) ? OP_MATH_FMA : spec.code;
    for (int i = 0; i < spec.operands.count; i++)
        spec.operands.items[i] = lane_at(s, &g.body, op_operand(op, i), g.position);
    FOR_EACH (result, op->results)
        spec.results.items[0] = result->type->element;
    Op *scalar = build_op(&g.body, spec);
    return end_generator(s, b, &g, op->results.count ? op_result(scalar) : op_operand(scalar, 0));
}

static Value *spill_outerproduct(Spiller *s, Builder *b, Op *op)
{
    Generator g = begin_generator(b, op_result(op)->type);
    Value *x = lane_at(s, &g.body, op_named(op, "lhs"), SLICE(g.position, 0, 1));
    Value *y = lane_at(s, &g.body, op_named(op, "rhs"), SLICE(g.position, 1, g.position.count));
    Value *acc = op_named(op, "acc");
    return end_generator(
        s, b, &g,
        acc ? multiply_into(&g.body, combining_kind(op), x, y, lane_at(s, &g.body, acc, g.position))
            : combine_lanes(&g.body, KIND_MUL, x, y));
}

/* The body of a generic that combines `inputs` into `acc`, which is a vector or a scalar. */
static Builder begin_reduction(Spiller *s, Builder *b, Values inputs, Value *acc, Attrs maps)
{
    Values tensors = {0};
    FOR_EACH (input, inputs)
        PUSH(b->arena, tensors, tensor_of(s, input));
    Value *totals = is_vector(acc->type)
                        ? tensor_of(s, acc)
                        : op_result(build_fill(b, acc, build_empty(b, NO_VALUES, acc->type)));
    Op *generic = build_generic(b, tensors, VALUES(totals), maps);
    set_attr(generic, IMPLICIT_ATTR, unit_attr(b->ctx));
    return builder_at_end(op_block(generic, 0), b->loc);
}

static Value *end_reduction(Spiller *s, Builder *b, Builder *body, Value *total, Type *type)
{
    build_linalg_yield(body, VALUES(total));
    Value *tensor = op_result(body->block->region->op);
    return is_vector(type) ? vector_from(s, b, tensor) : build_tensor_element(b, tensor, NO_VALUES);
}

/* `mask` may be NULL. */
static Value *spill_contraction(Spiller *s, Builder *b, Op *op, Value *mask)
{
    Value *acc = op_named(op, "acc");
    Builder body = begin_reduction(s, b, SLICE(op->operands, 0, 2), acc,
                                   op_attr(op, "indexing_maps")->elements);
    Value **args = body.block->args.items;
    Value *x = widened_factor(&body, op, args[0]), *y = widened_factor(&body, op, args[1]);
    CombiningKind kind = combining_kind(op);
    Value *total = is_vector(acc->type)
                       ? multiply_into(&body, kind, x, y, args[2])
                       : combine_lanes(&body, kind, args[2], combine_lanes(&body, KIND_MUL, x, y));
    if (mask) {
        Values position = {0};
        while (position.count < rank_of(mask->type))
            PUSH(b->arena, position, build_loop_counter(&body, position.count));
        total = build_select(&body, lane_at(s, &body, mask, position), total, args[2]);
    }
    return end_reduction(s, b, &body, total, acc->type);
}

static Value *spill_reduction(Spiller *s, Builder *b, Op *op)
{
    Value *source = op_operand(op, 0), *acc = op_named(op, "acc");
    int rank = rank_of(source->type);
    Ints kept = is_op(op, OP_VECTOR_REDUCTION)
                    ? (Ints){0}
                    : other_dimensions(b->arena, rank, op_ints(op, "reduction_dims"));
    if (!acc)
        acc = build_constant(b, combining_identity(combining_kind(op), source->type->element));
    Builder body = begin_reduction(s, b, VALUES(source), acc,
                                   ATTRS(projection_map(b->ctx, rank, ints_iota(b->arena, rank, 0)),
                                         projection_map(b->ctx, rank, kept)));
    Value **args = body.block->args.items;
    return end_reduction(s, b, &body, combine_lanes(&body, combining_kind(op), args[1], args[0]),
                         acc->type);
}

static Value *spilled(Spiller *s, Builder *b, Op *op)
{
    if (is_op(op, OP_VECTOR_MASK))
        return spill_contraction(s, b, masked_op(op), op_named(op, "mask"));
    if (is_op(op, OP_VECTOR_CONTRACT))
        return spill_contraction(s, b, op, NULL);
    if (is_op(op, OP_VECTOR_REDUCTION) || is_op(op, OP_VECTOR_MULTI_REDUCTION))
        return spill_reduction(s, b, op);
    if (is_op(op, OP_VECTOR_OUTERPRODUCT))
        return spill_outerproduct(s, b, op);
    if ((has_trait(op, TRAIT_ELEMENTWISE) && !is_llvm_op(op)) || is_op(op, OP_VECIR_INDEX) ||
        (is_op(op, OP_VECIR_CHECK) && is_large(s, op_operand(op, 0)->type)))
        return spill_elementwise(s, b, op);
    return NULL;
}

bool spill_arithmetic(Spiller *s, Builder *b, Op *op, Values *results)
{
    Value *result = spilled(s, b, op);
    if (result)
        PUSH(b->arena, *results, result);
    return result != NULL;
}

/* With the scanned dimension first, each step takes one row. See `lower_scan` for the meaning. */
void expand_large_scan(Builder *b, Op *op, void *spiller)
{
    if (!is_op(op, OP_VECTOR_SCAN) || !touches_large_box(spiller, op))
        return;
    Value *source = op_named(op, "source");
    int rank = rank_of(source->type), scanned = (int)op_int(op, "reduction_dim");
    Ints there = INTS(scanned), back = ints_iota(b->arena, rank, 0);
    PUSH_ALL(b->arena, there, other_dimensions(b->arena, rank, INTS(scanned)));
    for (int d = 0; d < there.count; d++)
        back.items[there.items[d]] = d;
    source = build_transpose(b, source, there);

    int64_t delay = !op_int(op, "inclusive");
    Value *first = delay ? op_named(op, "initial_value") : build_lane(b, source, 0);
    Value *rows = build_insert_lane(b, first, source, 0), *one = build_index(b, 1);
    Op *loop =
        build_for(b, one, build_index(b, source->type->shape.items[0]), one, VALUES(rows, first));
    Builder body = builder_in(loop, 0);
    Values carried = for_carried(loop);
    Value *row = build_with_int(&body, OP_ARITH_ADDI, for_counter(loop), -delay);
    Value *total = combine_lanes(&body, combining_kind(op), carried.items[1],
                                 build_lane_at(&body, source, row));
    rows = build_insert_lane_at(&body, total, carried.items[0], for_counter(loop));
    build_yield(&body, VALUES(rows, total));
    replace_op(op, VALUES(build_transpose(b, op_result(loop), back), loop->results.items[1]));
}
