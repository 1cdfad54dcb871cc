/* The ops that make tensors, in terms of empty ones, slices, reshapes and linalg ops. */
#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/tensor.h"
#include "rewrite/rewrite.h"
#include "transform/checks/checks.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

Values build_sizes(Builder *b, Value *shaped)
{
    int rank = rank_of(shaped->type);
    Values sizes = {NEW_ARRAY(b->arena, Value *, rank), 0, rank};
    while (sizes.count < rank)
        PUSH(b->arena, sizes, build_dim(b, shaped, sizes.count));
    return sizes;
}

static Values repeated_index(Builder *b, int count, int64_t value)
{
    return build_mixed_list(b, ints_filled(b->arena, count, value), NO_VALUES);
}

/* Adds the operands and the attribute for these sizes, and gives the tensor that has them. */
static Type *add_sizes(Builder *b, OpSpec *spec, const char *attr, Values sizes, Type *element)
{
    return tensor_type(add_mixed(b, spec, attr, sizes, 0), element);
}

Value *build_empty(Builder *b, Values sizes, Type *element)
{
    OpSpec spec = {0};
    Type *type = add_sizes(b, &spec, "sizes", sizes, element);
    return build_value(
        b, (OpSpec){.code = OP_TENSOR_EMPTY, .operands = spec.operands, .results = TYPES(type)});
}

/* The same elements with another type of the same rank, which is checked at run time. */
static Value *build_fitted(Builder *b, Value *tensor, Type *type)
{
    Type *unsized =
        tensor_type(ints_filled(b->arena, rank_of(tensor->type), DYNAMIC), type->element);
    if (!type->unranked && !all_may_equal(tensor->type->shape, type->shape))
        tensor = build_cast(b, OP_TENSOR_CAST, tensor, unsized);
    return build_cast(b, OP_TENSOR_CAST, tensor, type);
}

/* The type of one dimension that holds all the elements of `type`. */
static Type *flat_type(Type *type)
{
    return tensor_type(INTS(has_static_shape(type) ? element_count(type) : DYNAMIC), type->element);
}

/* Between a tensor of one dimension and one of any rank, either way. */
static Value *regroup(Builder *b, OpSpec spec, Type *type)
{
    Type *source = spec.operands.items[0]->type;
    int longer = rank_of(source) + rank_of(type) - 1;
    Attrs groups =
        longer ? ATTRS(int_list_attr(b->ctx, ints_iota(b->arena, longer, 0))) : (Attrs){0};
    named_set(b->ctx, &spec.attrs, "reassociation", array_attr(b->ctx, groups));
    spec.results = TYPES(type);
    return build_value(b, spec);
}

static Value *collapse(Builder *b, Value *tensor, Type *type)
{
    return regroup(b, (OpSpec){.code = OP_TENSOR_COLLAPSE_SHAPE, .operands = VALUES(tensor)}, type);
}

static Value *expand(Builder *b, Value *tensor, Values sizes)
{
    OpSpec spec = {.code = OP_TENSOR_EXPAND_SHAPE, .operands = VALUES(tensor), .groups = INTS(1)};
    Type *type = add_sizes(b, &spec, "static_output_shape", sizes, tensor->type->element);
    if (rank_of(tensor->type))
        spec.operands.items[0] = build_fitted(b, tensor, flat_type(type));
    return regroup(b, spec, type);
}

static bool has_sizes(const Type *type, Values sizes)
{
    bool same = sizes.count == rank_of(type) && has_static_shape(type);
    for (int d = 0; same && d < sizes.count; d++)
        same = is_constant_int(sizes.items[d], type->shape.items[d]);
    return same;
}

Value *build_reshaped(Builder *b, Value *tensor, Values sizes)
{
    Type *element = tensor->type->element;
    if (has_sizes(tensor->type, sizes))
        return tensor;
    if (rank_of(tensor->type) == 0)
        tensor = expand(b, tensor, VALUES(build_index(b, 1)));
    else if (rank_of(tensor->type) > 1)
        tensor = collapse(b, tensor, flat_type(tensor->type));
    if (sizes.count == 0)
        return collapse(b, build_fitted(b, tensor, tensor_type(INTS(1), element)),
                        tensor_type((Ints){0}, element));
    if (sizes.count > 1)
        return expand(b, tensor, sizes);
    if (!has_sizes(tensor->type, sizes))
        check_size(b, tensor, 0, sizes.items[0], "the flattened tensor");
    return tensor;
}

/* Offsets are operands even if they are constants, so that one out of range raises when it runs. */
static Type *add_box(Builder *b, OpSpec *spec, Values offsets, Values sizes, Type *element)
{
    add_mixed(b, spec, "static_offsets", offsets, INT64_MAX);
    Type *type = add_sizes(b, spec, "static_sizes", sizes, element);
    add_mixed(b, spec, "static_strides", repeated_index(b, sizes.count, 1), 0);
    return type;
}

static Value *build_inserted(Builder *b, Value *part, Value *whole, Values offsets, Values sizes)
{
    OpSpec spec = {
        .code = OP_TENSOR_INSERT_SLICE, .operands = VALUES(part, whole), .groups = INTS(1, 1)};
    Type *type = add_box(b, &spec, offsets, sizes, part->type->element);
    spec.operands.items[0] = build_fitted(b, part, type);
    return build_value(b, spec);
}

Value *build_tensor_element(Builder *b, Value *tensor, Values indices)
{
    return build_value(b, (OpSpec){.code = OP_TENSOR_EXTRACT,
                                   .operands = joined(b->arena, VALUES(tensor), indices)});
}

/* Takes the body of a `generate` or a `pad`. */
static Value *build_generated(Builder *b, Op *op, Values sizes)
{
    Value *empty = build_empty(b, sizes, op_result(op)->type->element);
    Op *generic = build_elementwise(b, NO_VALUES, VALUES(empty));
    Builder body = builder_at_end(op_block(generic, 0), b->loc);
    Values position = {0};
    while (position.count < sizes.count)
        PUSH(b->arena, position, build_loop_counter(&body, position.count));
    build_linalg_yield(&body, move_body(&body, op_block(op, 0), position));
    remove_dead_ops(generic);
    return op_result(generic);
}

static Values declared_sizes(Builder *b, Op *op)
{
    return build_mixed_list(b, op_result(op)->type->shape, op_named_group(op, "sizes"));
}

static Value *lower_pad(Builder *b, Op *op)
{
    Value *source = op_operand(op, 0);
    Values own = build_sizes(b, source), sizes = {0};
    Values low = build_mixed(b, op, "low"), high = build_mixed(b, op, "high");
    for (int d = 0; d < own.count; d++)
        PUSH(b->arena, sizes,
             build_add(b, build_add(b, low.items[d], own.items[d]), high.items[d]));
    return build_inserted(b, source, build_generated(b, op, sizes), low, own);
}

static Value *lower_concat(Builder *b, Op *op)
{
    int along = (int)op_int(op, "dim");
    Values sizes = build_sizes(b, op_operand(op, 0)), offsets = repeated_index(b, sizes.count, 0);
    for (int i = 1; i < op->operands.count; i++)
        sizes.items[along] =
            build_add(b, sizes.items[along], build_dim(b, op_operand(op, i), along));
    Value *whole = build_empty(b, sizes, op_result(op)->type->element);
    FOR_EACH (input, op->operands) {
        sizes.items[along] = build_dim(b, input, along);
        whole = build_inserted(b, input, whole, offsets, sizes);
        offsets.items[along] = build_add(b, offsets.items[along], sizes.items[along]);
    }
    return whole;
}

void build_materialization(Builder *b, Value *source, Value *dest)
{
    Ints strides = ints_filled(b->arena, rank_of(source->type), DYNAMIC);
    Type *type = memref_type(source->type->shape, source->type->element,
                             strided_attr(b->ctx, DYNAMIC, strides));
    build_copy(b, build_cast(b, OP_BUFFERIZATION_TO_BUFFER, source, type), dest);
}

static Value *lower_materialization(Builder *b, Op *op)
{
    Value *source = op_named(op, "source"), *dest = op_named(op, "dest");
    if (is_tensor(dest->type)) {
        source = build_fitted(b, source, dest->type);
        Op *copy = build_elementwise(b, VALUES(source), VALUES(dest));
        Builder body = builder_at_end(op_block(copy, 0), b->loc);
        build_linalg_yield(&body, SLICE(body.block->args, 0, 1));
        return op_result(copy);
    }
    build_materialization(b, source, dest);
    return NULL;
}

static void lower_op(Builder *b, Op *op, void *data)
{
    (void)data;
    Value *result = NULL;
    switch (op_code(op)) {
    case OP_TENSOR_SPLAT:
        result = build_empty(b, declared_sizes(b, op), op_operand(op, 0)->type);
        result = op_result(build_fill(b, op_operand(op, 0), result));
        break;
    case OP_TENSOR_GENERATE:
        result = build_generated(b, op, declared_sizes(b, op));
        break;
    case OP_TENSOR_PAD:
        result = lower_pad(b, op);
        break;
    case OP_TENSOR_CONCAT:
        result = lower_concat(b, op);
        break;
    case OP_TENSOR_RESHAPE:
        result = build_reshaped(b, op_operand(op, 0), build_listed_sizes(b, op));
        break;
    case OP_TENSOR_GATHER:
    case OP_TENSOR_SCATTER:
        result = lower_tensor_gather(b, op);
        break;
    case OP_BUFFERIZATION_MATERIALIZE:
        result = lower_materialization(b, op);
        break;
    case OP_BUFFERIZATION_DEALLOC_TENSOR:
        break;
    default:
        return;
    }
    replace_op_with(op, result ? build_fitted(b, result, op_result(op)->type) : NULL);
}

void lower_tensor_ops(Op *module, const PassInput *input)
{
    (void)input;
    if (module->ctx->has_tensors)
        rewrite_once(module, lower_op, NULL);
}
