#include "dialect/linalg/hooks.h"
#include "dialect/memref/memref.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "ir/verify.h"

/* Queries. */

bool is_linalg(const Op *op)
{
    return is_op(op, OP_LINALG_GENERIC) || is_op(op, OP_LINALG_FILL);
}

Values linalg_inputs(const Op *op)
{
    return op_group(op, 0);
}

Values linalg_outputs(const Op *op)
{
    return op_group(op, 1);
}

bool is_indexed(const Value *operand)
{
    return is_tensor(operand->type) || is_memref(operand->type);
}

static int indexed_rank(const Value *operand)
{
    return is_indexed(operand) ? rank_of(operand->type) : 0;
}

static Attr *iterator_attr(Context *ctx, const char *kind)
{
    return dialect_attr(ctx, ITERATOR_TYPE, kind);
}

static Attr *identity_map(int loops, const Value *operand)
{
    Context *ctx = operand->type->ctx;
    return projection_map(ctx, loops, ints_iota(ctx->arena, indexed_rank(operand), 0));
}

static int loop_count(const Op *op)
{
    return is_op(op, OP_LINALG_FILL) ? rank_of(LAST(op->operands)->type)
                                     : op_attr(op, "iterator_types")->elements.count;
}

bool is_parallel_loop(const Op *op, int loop)
{
    return is_op(op, OP_LINALG_FILL) || op_attr(op, "iterator_types")->elements.items[loop] ==
                                            iterator_attr(op->ctx, "parallel");
}

Attr *indexing_map(const Op *op, int operand)
{
    return is_op(op, OP_LINALG_FILL) ? identity_map(loop_count(op), op_operand(op, operand))
                                     : op_attr(op, "indexing_maps")->elements.items[operand];
}

int axis_of_loop(const Attr *map, int loop)
{
    for (int axis = 0; axis < map->elements.count; axis++)
        if (map->elements.items[axis] == affine_leaf(map->ctx, AFFINE_DIM, loop))
            return axis;
    return -1;
}

bool visits_each_element_once(const Op *op, int operand)
{
    Attr *map = indexing_map(op, operand);
    bool permutes = map->elements.count == loop_count(op);
    for (int loop = 0; permutes && loop < loop_count(op); loop++)
        permutes = axis_of_loop(map, loop) >= 0;
    return permutes;
}

/* The first operand with an axis that this loop runs along, or -1. */
static int operand_of_loop(Attrs maps, int loop)
{
    for (int i = 0; i < maps.count; i++)
        if (axis_of_loop(maps.items[i], loop) >= 0)
            return i;
    return -1;
}

/* Builders. */

Values build_loop_sizes(Builder *b, const Op *op)
{
    Values sizes = {0};
    Attrs maps = {NEW_ARRAY(b->arena, Attr *, op->operands.count), 0, op->operands.count};
    while (maps.count < op->operands.count)
        PUSH(b->arena, maps, indexing_map(op, maps.count));
    for (int loop = 0; loop < loop_count(op); loop++) {
        int i = operand_of_loop(maps, loop);
        PUSH(b->arena, sizes, build_dim(b, op_operand(op, i), axis_of_loop(maps.items[i], loop)));
    }
    return sizes;
}

Types element_types(Context *ctx, Values operands)
{
    Types types = {0};
    FOR_EACH (operand, operands)
        PUSH(ctx->arena, types, is_indexed(operand) ? operand->type->element : operand->type);
    return types;
}

Op *build_generic(Builder *b, Values inputs, Values outputs, Attrs maps)
{
    Attrs iterators = with_iterators(maps).iterators;
    Op *op =
        build_op(b, (OpSpec){.code = OP_LINALG_GENERIC,
                             .operands = joined(b->arena, inputs, outputs),
                             .groups = INTS(inputs.count, outputs.count),
                             .attrs = NAMED({"indexing_maps", array_attr(b->ctx, maps)},
                                            {"iterator_types", array_attr(b->ctx, iterators)})});
    add_block(op, 0, element_types(b->ctx, op->operands));
    return op;
}

Op *build_elementwise(Builder *b, Values inputs, Values outputs)
{
    Values operands = joined(b->arena, inputs, outputs);
    Attrs maps = {0};
    FOR_EACH (operand, operands)
        PUSH(b->arena, maps, identity_map(rank_of(outputs.items[0]->type), operand));
    return build_generic(b, inputs, outputs, maps);
}

Value *build_loop_counter(Builder *b, int loop)
{
    return build_value(
        b, (OpSpec){.code = OP_LINALG_INDEX, .attrs = NAMED({"dim", i64_attr(b->ctx, loop)})});
}

void build_linalg_yield(Builder *b, Values values)
{
    build_op(b, (OpSpec){.code = OP_LINALG_YIELD, .operands = values});
}

static void complete_fill(Op *op)
{
    if (op_block(op, 0))
        return;
    Builder b = builder_at_end(add_block(op, 0, element_types(op->ctx, op->operands)), op->loc);
    build_linalg_yield(&b, SLICE(b.block->args, 0, op->operands.count > 0));
}

Op *build_fill(Builder *b, Value *value, Value *output)
{
    Op *op = build_op(
        b,
        (OpSpec){.code = OP_LINALG_FILL, .operands = VALUES(value, output), .groups = INTS(1, 1)});
    complete_fill(op);
    return op;
}

/* Verifiers. */

static Types infer_from_outputs(Op *op)
{
    Types types = {0};
    FOR_EACH (output, linalg_outputs(op))
        if (is_tensor(output->type))
            PUSH(op->ctx->arena, types, output->type);
    return types;
}

static void verify_operands_and_body(Op *op)
{
    bool tensors = false, memrefs = false;
    FOR_EACH (operand, op->operands) {
        if (operand->type->unranked)
            op_error(op, "needs ranked operands, not %s", type_text(operand->type));
        tensors |= is_tensor(operand->type);
        memrefs |= is_memref(operand->type);
    }
    if (tensors && memrefs)
        op_error(op, "cannot take both tensors and memrefs");
    verify_types(op, "results", op->results, infer_from_outputs(op));
    Op *yield = verify_block(op, 0, element_types(op->ctx, op->operands), OP_LINALG_YIELD);
    verify_types(yield, "operands", yield->operands, element_types(op->ctx, linalg_outputs(op)));
}

static void verify_map(Op *op, Structure structure, int operand)
{
    Attr *map = structure.maps.items[operand];
    int loops = structure.iterators.count, rank = indexed_rank(op_operand(op, operand));
    if (map->kind == ATTR_AFFINE_MAP && is_named_linalg(op) && map->elements.count != rank)
        op_error(op, "needs rank %d for operand %d, not %s", map->elements.count, operand,
                 type_text(op_operand(op, operand)->type));
    if (map->kind != ATTR_AFFINE_MAP || map_dim_count(map) != loops || map_symbol_count(map) ||
        map->elements.count != rank)
        op_error(op, "needs an affine map from %d loop%s to %d dimension%s for operand %d, not %s",
                 loops, plural(loops), rank, plural(rank), operand, attr_text(map));
}

static void verify_loop_size(Op *op, Attrs maps, int loop)
{
    if (operand_of_loop(maps, loop) < 0)
        op_error(op, "cannot tell the size of loop %d: no map has d%d as a result", loop, loop);
    int64_t known = DYNAMIC;
    for (int i = 0; i < op->operands.count; i++) {
        Attrs exprs = maps.items[i]->elements;
        for (int axis = 0; axis < exprs.count; axis++) {
            int64_t size = op_operand(op, i)->type->shape.items[axis];
            if (exprs.items[axis] != affine_leaf(op->ctx, AFFINE_DIM, loop) || size == DYNAMIC)
                continue;
            if (!may_equal(known, size))
                op_error(op, "needs size %lld in dimension %d of operand %d, not %lld",
                         (long long)known, axis, i, (long long)size);
            known = size;
        }
    }
}

static void verify_structure(Op *op, Structure structure)
{
    verify_operands_and_body(op);
    if (structure.maps.count != op->operands.count)
        op_error(op, "needs one indexing map for each of its %d operands", op->operands.count);
    for (int i = 0; i < op->operands.count; i++)
        verify_map(op, structure, i);
    for (int loop = 0; loop < structure.iterators.count; loop++)
        verify_loop_size(op, structure.maps, loop);
}

static void verify_generic(Op *op)
{
    Attrs iterators = op_attr(op, "iterator_types")->elements;
    if (iterators.count > MAX_RANK)
        op_error(op, "takes at most %d loops", MAX_RANK);
    FOR_EACH (iterator, iterators)
        if (iterator != iterator_attr(op->ctx, "parallel") &&
            iterator != iterator_attr(op->ctx, "reduction"))
            op_error(op, "needs parallel or reduction for an iterator type, not %s",
                     attr_text(iterator));
    verify_structure(op, (Structure){op_attr(op, "indexing_maps")->elements, iterators});
}

static void verify_named(Op *op)
{
    verify_named_parts(op);
    verify_structure(op, named_structure(op));
    if ((is_op(op, OP_LINALG_TRANSPOSE) || is_op(op, OP_LINALG_BROADCAST)) &&
        op_operand(op, 0)->type->element != op_operand(op, 1)->type->element)
        op_error(op, "cannot change the element type");
}

static void verify_fill(Op *op)
{
    if (linalg_inputs(op).count != 1 || linalg_outputs(op).count != 1)
        op_error(op, "takes one input and one output");
    verify_types(op, "inputs", linalg_inputs(op), element_types(op->ctx, linalg_outputs(op)));
    verify_operands_and_body(op);
    Block *body = op_block(op, 0);
    if (body->first != body->last || op_operand(body->last, 0) != body->args.items[0])
        op_error(op, "needs a body that only yields its input");
}

static void verify_softmax(Op *op)
{
    Type *input = op_named(op, "input")->type, *output = op_named(op, "output")->type;
    int64_t dimension = op_int(op, "dimension");
    if (input->kind != output->kind || input->element != output->element ||
        !is_float(input->element) || !all_may_equal(input->shape, output->shape))
        op_error(op, "needs floats of one type and shape, not %s and %s", type_text(input),
                 type_text(output));
    if (dimension < 0 || dimension >= rank_of(input))
        op_error(op, "asks for dimension %lld of %d", (long long)dimension, rank_of(input));
    verify_types(op, "results", op->results, infer_from_outputs(op));
}

static void verify_index(Op *op)
{
    Op *parent = parent_op(op);
    int loops = is_named_linalg(parent) ? named_structure(parent).iterators.count
                                        : loop_count(verify_parent(op, OP_LINALG_GENERIC));
    if (op_int(op, "dim") < 0 || op_int(op, "dim") >= loops)
        op_error(op, "asks for loop %lld of %d", (long long)op_int(op, "dim"), loops);
}

static void verify_yield(Op *op)
{
    if (!is_op(parent_op(op), OP_LINALG_FILL) && !is_named_linalg(parent_op(op)))
        verify_parent(op, OP_LINALG_GENERIC);
}

/* One that only gives tensors, none of which is used -> nothing */
static bool erase_if_unused(Builder *b, Op *op)
{
    (void)b;
    if (op->results.count == 0 || !results_are_unused(op))
        return false;
    FOR_EACH_OP (inner, op_block(op, 0))
        if (effects_of(inner) & LASTING_EFFECTS)
            return false;
    erase_op(op);
    return true;
}

#define OP DEFINE_OP
#include "dialect/linalg/ops.def"
