/* Replaces each tensor with its buffer. By now each update may work in place, and each copy is an
 * op of its own. */
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/tensor.h"
#include "dialect/vector/vector.h"
#include "ir/spelling.h"
#include "transform/bufferize/bufferize.h"
#include "transform/tensors.h"

enum { BUFFER_ALIGNMENT = 64 };

/* New buffers. */

static Value *build_buffer(Bufferizer *z, Builder *b, Type *like, Values sizes)
{
    Value *buffer =
        build_value(b, (OpSpec){.code = OP_MEMREF_ALLOC,
                                .operands = sizes,
                                .groups = INTS(sizes.count, 0),
                                .results = TYPES(memref_type(like->shape, like->element, NULL)),
                                .attrs = NAMED({"alignment", i64_attr(z->ctx, BUFFER_ALIGNMENT)})});
    PUSH(z->arena, z->allocations, buffer);
    return buffer;
}

static Value *build_buffer_copy(Bufferizer *z, Builder *b, Value *source)
{
    Value *buffer = build_buffer(z, b, source->type, build_dynamic_sizes(b, source));
    build_copy(b, source, buffer);
    return buffer;
}

static Value *convert_allocation(Bufferizer *z, Builder *b, Op *op)
{
    if (op_named(op, "copy"))
        return build_buffer_copy(z, b, op_named(op, "copy"));
    return build_buffer(z, b, op_result(op)->type, op_named_group(op, "sizes"));
}

static Value *convert_from_elements(Bufferizer *z, Builder *b, Op *op)
{
    Type *type = op_result(op)->type;
    Value *buffer = build_buffer(z, b, type, NO_VALUES);
    for (int i = 0; i < op->operands.count; i++) {
        Values indices = {0};
        for (int d = 0; d < rank_of(type); d++)
            PUSH(z->arena, indices, build_index(b, lane_coordinate(type, i, d)));
        build_store(b, op_operand(op, i), buffer, indices);
    }
    return buffer;
}

static Value *convert_constant(Bufferizer *z, Builder *b, Attr *value)
{
    Type *type = buffer_type(value->type, false);
    const char *name = map_get(&z->globals, value);
    if (!name) {
        name = unused_symbol(z->module, format(z->arena, "__constant_%zu", z->globals.table.used));
        Builder top = builder_at_start(op_block(z->module, 0), b->loc);
        build_op(&top, (OpSpec){.code = OP_MEMREF_GLOBAL,
                                .attrs = NAMED({"sym_name", string_attr(z->ctx, name)},
                                               {"sym_visibility", string_attr(z->ctx, "private")},
                                               {"type", type_attr(type)}, {"initial_value", value},
                                               {"constant", unit_attr(z->ctx)},
                                               {"alignment", i64_attr(z->ctx, BUFFER_ALIGNMENT)})});
        map_put(z->arena, &z->globals, value, (void *)name);
    }
    return build_value(b, (OpSpec){.code = OP_MEMREF_GET_GLOBAL,
                                   .results = TYPES(type),
                                   .attrs = NAMED({"name", symbol_attr(z->ctx, name)})});
}

/* Views. */

static Value *convert_cast(Builder *b, Value *source, Type *tensor)
{
    Type key = *buffer_type(tensor, source->type->unranked);
    if (!source->type->unranked && !tensor->unranked)
        key.layout = source->type->layout;
    return build_cast(b, OP_MEMREF_CAST, source, unique_type(b->ctx, key));
}

static Value *convert_reshape(Bufferizer *z, Builder *b, Op *op)
{
    OpSpec spec = spec_of(op);
    spec.code =
        is_op(op, OP_TENSOR_EXPAND_SHAPE) ? OP_MEMREF_EXPAND_SHAPE : OP_MEMREF_COLLAPSE_SHAPE;
    spec.results = TYPES(buffer_type(op_result(op)->type, false));
    if (op_operand(op, 0)->type->layout)
        spec.operands.items[0] = build_buffer_copy(z, b, op_operand(op, 0));
    return build_value(b, spec);
}

/* The subview for either kind of slice op, whose whole is a buffer already. */
static Value *build_slice(Builder *b, Op *op)
{
    Type *whole = slice_whole(op)->type;
    Ints from = memref_strides(whole), strides = {0};
    Ints starts = op_ints(op, "static_offsets"), steps = op_ints(op, "static_strides");
    const bool *left_out = dimensions_left_out(op);
    int64_t offset = memref_offset(whole);
    for (int d = 0; d < from.count; d++) {
        offset = static_sum(offset, static_product(starts.items[d], from.items[d]));
        if (!left_out[d])
            PUSH(b->arena, strides, static_product(from.items[d], steps.items[d]));
    }
    OpSpec spec = spec_of(op);
    int skipped = is_op(op, OP_TENSOR_INSERT_SLICE);
    spec.code = OP_MEMREF_SUBVIEW;
    spec.operands = SLICE(spec.operands, skipped, spec.operands.count);
    spec.groups = SLICE(spec.groups, skipped, spec.groups.count);
    spec.results = TYPES(memref_type(slice_part(op)->type->shape, whole->element,
                                     strided_attr(b->ctx, offset, strides)));
    return build_value(b, spec);
}

static bool always_has_layout(const Type *from, const Type *to)
{
    if (from->unranked || to->unranked || !to->layout)
        return from->space == to->space && !from->layout;
    return from->space == to->space && is_described_by(memref_strides(to), memref_strides(from)) &&
           is_described_by(INTS(memref_offset(to)), INTS(memref_offset(from)));
}

static Value *convert_to_buffer(Bufferizer *z, Builder *b, Op *op)
{
    Value *buffer = op_operand(op, 0);
    Type *type = op_result(op)->type;
    if (!always_has_layout(buffer->type, type) && !type->unranked)
        buffer = build_buffer_copy(z, b, buffer);
    if (!always_has_layout(buffer->type, type))
        fail(ERROR_COMPILE, op->loc, "cannot give a tensor's buffer the type %s", type_text(type));
    return build_cast(b, OP_MEMREF_CAST, buffer, type);
}

/* Accesses. */

/* In a buffer with gaps the next row does not follow the last, so each dimension gets an index
 * vector, with what the later ones carry over. */
static void spread_over_rows(Builder *b, Access *access)
{
    Value *carry = build_int_cast(b, access->index_vectors.items[0], index_type(b->ctx), false);
    int rank = access->indices.count;
    Values zeros = {0}, vectors = {NEW_ARRAY(b->arena, Value *, rank), rank, 0};
    for (int d = rank - 1; d >= 0; d--) {
        Value *index = build_add(b, carry, build_splat(b, access->indices.items[d], carry->type));
        if (d > 0) {
            Value *size = build_with_int(b, OP_ARITH_MAXSI, build_dim(b, access->base, d), 1);
            size = build_splat(b, size, index->type);
            carry = build_binary(b, OP_ARITH_FLOORDIVSI, index, size);
            index = build_sub(b, index, build_mul(b, carry, size));
        }
        vectors.items[d] = index;
        PUSH(b->arena, zeros, build_index(b, 0));
    }
    access->indices = zeros;
    access->index_vectors = vectors;
}

static void convert_indexed_access(Builder *b, Op *op)
{
    Access access = access_of(op);
    Builder outside = builder_outside_mask(op);
    if (may_leave_row(op) && access.base->type->layout)
        spread_over_rows(&outside, &access);
    Op *converted = build_access(b, access);
    converted->attrs = op->attrs;
    replace_op_with(op, access.is_store ? access.base : op_result(converted));
}

/* The same op, but that it gives no results: they are the `buffers` that it has updated. */
static Op *drop_results(Builder *b, Op *op, Values buffers)
{
    OpSpec spec = spec_of(op);
    spec.results = NO_TYPES;
    spec.regions = op->regions;
    op->regions = (Regions){0};
    Op *converted = build_op(b, spec);
    replace_op(op, buffers);
    return converted;
}

static bool masks_update(const Op *op)
{
    return is_op(op, OP_VECTOR_MASK) && is_op(op_block(op, 0)->first, OP_VECTOR_TRANSFER_WRITE);
}

static void convert_masked_update(Builder *b, Op *op)
{
    Op *yield = op_block(op, 0)->last;
    Builder end = builder_before(yield);
    build_op(&end, (OpSpec){.code = op_code(yield)});
    erase_op(yield);
    drop_results(b, op, yield->operands);
}

static void convert_linalg(Bufferizer *z, Builder *b, Op *op)
{
    op = drop_results(b, op, linalg_outputs(op));
    if (z->options.marks_disjoint_outputs)
        set_attr(op, DISJOINT_OUTPUTS_ATTR, unit_attr(z->ctx));
}

/* The buffer that stands for the op's one result, or NULL if the op needs more than that. */
static Value *convert_to_value(Bufferizer *z, Builder *b, Op *op)
{
    switch (op_code(op)) {
    case OP_TENSOR_EMPTY:
    case OP_BUFFERIZATION_ALLOC_TENSOR:
        return convert_allocation(z, b, op);
    case OP_UB_POISON:
        return build_buffer(z, b, op_result(op)->type, NO_VALUES);
    case OP_TENSOR_FROM_ELEMENTS:
        return convert_from_elements(z, b, op);
    case OP_ARITH_CONSTANT:
        return convert_constant(z, b, op_attr(op, "value"));
    case OP_TENSOR_DIM:
        return build_binary(b, OP_MEMREF_DIM, op_operand(op, 0), op_operand(op, 1));
    case OP_TENSOR_RANK:
        return build_unary(b, OP_MEMREF_RANK, op_operand(op, 0));
    case OP_TENSOR_EXPAND_SHAPE:
    case OP_TENSOR_COLLAPSE_SHAPE:
        return convert_reshape(z, b, op);
    case OP_TENSOR_CAST:
        return convert_cast(b, op_operand(op, 0), op_result(op)->type);
    case OP_TENSOR_EXTRACT:
        return build_load(b, access_base(op), access_indices(op));
    case OP_TENSOR_INSERT:
        build_store(b, op_named(op, "value"), access_base(op), access_indices(op));
        return access_base(op);
    case OP_TENSOR_EXTRACT_SLICE:
        return build_slice(b, op);
    case OP_TENSOR_INSERT_SLICE:
        if (!map_get(&z->already_inserted, op))
            build_copy(b, slice_part(op), build_slice(b, op));
        return slice_whole(op);
    case OP_BUFFERIZATION_TO_TENSOR:
        return op_operand(op, 0);
    case OP_BUFFERIZATION_TO_BUFFER:
        return convert_to_buffer(z, b, op);
    default:
        return NULL;
    }
}

static void convert_op(Bufferizer *z, Op *op)
{
    Builder b = builder_before(op);
    Value *replacement = convert_to_value(z, &b, op);
    if (replacement)
        replace_op_with(op, replacement);
    else if (is_op(op, OP_VECTOR_GATHER) || is_op(op, OP_VECTOR_SCATTER))
        convert_indexed_access(&b, op);
    else if (is_op(op, OP_VECTOR_TRANSFER_WRITE))
        drop_results(&b, op, op_named_group(op, "base"));
    else if (is_linalg(op))
        convert_linalg(z, &b, op);
    else if (masks_update(op))
        convert_masked_update(&b, op);
    else if (!is_op(op, OP_VECTOR_TRANSFER_READ) && !passes_values_on(op))
        fail(ERROR_COMPILE, op->loc, "cannot bufferize '%s'", op->def->name);
}

/* Loops, branches and calls only change their types. */

static Type *type_of_buffer(const Bufferizer *z, const Value *tensor)
{
    return buffer_type(tensor->type, map_get(&z->strided, tensor));
}

static Type *converted_signature(const Bufferizer *z, const Summary *summary)
{
    Block *body = op_block(summary->function, 0);
    Types inputs = {0}, results = {0};
    FOR_EACH (type, summary->signature->inputs) {
        bool is_strided = !body || map_get(&z->strided, body->args.items[inputs.count]);
        PUSH(z->arena, inputs, is_tensor(type) ? buffer_type(type, is_strided) : type);
    }
    FOR_EACH (type, summary->signature->results) {
        bool is_strided = summary->results[results.count].is_strided;
        PUSH(z->arena, results, is_tensor(type) ? buffer_type(type, is_strided) : type);
    }
    return function_type(z->ctx, inputs, results);
}

/* Where signatures keep their tensors, an argument or a call's result comes in this way. */
static void take_buffer(Builder *b, Value *tensor, Type *type)
{
    Op *op = build_op(b, (OpSpec){.code = OP_BUFFERIZATION_TO_BUFFER,
                                  .operands = VALUES(tensor),
                                  .results = TYPES(type)});
    replace_uses(tensor, op_result(op));
    set_operand(op, 0, tensor);
}

static void retype_received_values(const Bufferizer *z, Op *function, Values values)
{
    Builder entry = builder_at_start(op_block(function, 0), function->loc);
    FOR_EACH (value, values) {
        if (!is_tensor(value->type) || (value->op && !passes_values_on(value->op)))
            continue;
        bool is_argument = value->block == entry.block;
        if (z->options.converts_signatures || !(is_argument || is_op(value->op, OP_FUNC_CALL))) {
            value->type = type_of_buffer(z, value);
        } else if (value->uses) {
            Builder b = is_argument ? entry : builder_after(value->op);
            take_buffer(&b, value, type_of_buffer(z, value));
        }
    }
}

/* The type that an operand must have where it is passed to; NULL if it is not passed on. */
static Type *received_type(const Use *use)
{
    Op *op = use->user;
    Targets targets = passed_to(use);
    if (is_op(op, OP_FUNC_RETURN))
        return signature_of(parent_op(op))->results.items[use_position(use)];
    if (is_op(op, OP_FUNC_CALL))
        return signature_of(callee_of(op))->inputs.items[use_position(use)];
    return targets.count ? targets.items[0]->type : NULL;
}

static void fit_passed_operands(Op *op)
{
    Builder b = builder_outside_mask(op);
    for (int i = 0; i < op->operands.count; i++) {
        Type *type = received_type(&op->uses[i]);
        if (type)
            set_operand(op, i,
                        build_cast(&b,
                                   is_tensor(type) ? OP_BUFFERIZATION_TO_TENSOR : OP_MEMREF_CAST,
                                   op_operand(op, i), type));
    }
}

void convert_signature(Bufferizer *z, Summary *summary)
{
    set_attr(summary->function, "function_type", type_attr(converted_signature(z, summary)));
}

void convert_tensors(Bufferizer *z, Op *function)
{
    Timeline timeline = make_timeline(function);
    Ops ops = {0};
    FOR_EACH (op, timeline.ops)
        if (touches_tensors(op))
            PUSH(z->arena, ops, op);
    z->allocations = NO_VALUES;
    retype_received_values(z, function, timeline.values);
    FOR_EACH (op, ops)
        convert_op(z, op);
    FOR_EACH (op, ops)
        if (op->block)
            fit_passed_operands(op);
}
