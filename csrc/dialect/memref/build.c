#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/memref/memref.h"

Value *access_base(const Op *op)
{
    return op_named(op, "base");
}

Values access_indices(const Op *op)
{
    return op_named_group(op, "indices");
}

Value *build_dim(Builder *b, Value *shaped, int dimension)
{
    return build_binary(b, is_tensor(shaped->type) ? OP_TENSOR_DIM : OP_MEMREF_DIM, shaped,
                        build_index(b, dimension));
}

Value *build_load(Builder *b, Value *memref, Values indices)
{
    Values operands = VALUES(memref);
    PUSH_ALL(b->arena, operands, indices);
    return build_value(b, (OpSpec){.code = OP_MEMREF_LOAD, .operands = operands});
}

Op *build_store(Builder *b, Value *value, Value *memref, Values indices)
{
    Values operands = VALUES(value, memref);
    PUSH_ALL(b->arena, operands, indices);
    return build_op(b, (OpSpec){.code = OP_MEMREF_STORE, .operands = operands});
}

void build_copy(Builder *b, Value *source, Value *target)
{
    build_op(b, (OpSpec){.code = OP_MEMREF_COPY, .operands = VALUES(source, target)});
}

Value *build_alloc(Builder *b, Values sizes, Type *element)
{
    OpSpec spec = {0};
    Type *type = memref_type(add_mixed(b, &spec, "sizes", sizes, 0), element, NULL);
    return build_value(
        b, (OpSpec){.code = OP_MEMREF_ALLOC, .operands = spec.operands, .results = TYPES(type)});
}

Value *build_stack_buffer(Builder *b, Ints shape, Type *element)
{
    Op *owner = b->block->region->op;
    Op *function = has_trait(owner, TRAIT_ISOLATED) ? owner : enclosing_function(owner);
    Builder entry = builder_at_start(op_block(function, 0), b->loc);
    return build_value(&entry, (OpSpec){.code = OP_MEMREF_ALLOCA,
                                        .attrs = NAMED({SCRATCH_ATTR, unit_attr(b->ctx)}),
                                        .results = TYPES(memref_type(shape, element, NULL))});
}

static Value *known_or(Builder *b, int64_t known, Value *dynamic)
{
    return known == DYNAMIC ? dynamic : build_index(b, known);
}

Layout build_layout(Builder *b, Value *memref)
{
    Type *type = memref->type;
    int rank = rank_of(type);
    Ints strides = memref_strides(type);
    Op *metadata = build_op(
        b, (OpSpec){.code = OP_MEMREF_EXTRACT_STRIDED_METADATA, .operands = VALUES(memref)});
    Value **parts = metadata->results.items;
    Layout layout = {.buffer = parts[0], .offset = known_or(b, memref_offset(type), parts[1])};
    layout.runs_forwards = !type->layout;
    for (int d = 0; d < rank; d++) {
        PUSH(b->arena, layout.sizes, build_dim(b, memref, d));
        PUSH(b->arena, layout.strides, known_or(b, strides.items[d], parts[2 + rank + d]));
    }
    return layout;
}

Ints add_mixed(Builder *b, OpSpec *spec, const char *attr, Values values, int64_t least)
{
    Ints statics = ints_filled(b->arena, values.count, DYNAMIC);
    int64_t known;
    for (int i = 0; i < values.count; i++) {
        if (get_constant_int(values.items[i], &known) && known >= least)
            statics.items[i] = known;
        else
            PUSH(b->arena, spec->operands, values.items[i]);
    }
    PUSH(b->arena, spec->groups, ints_count(statics, DYNAMIC));
    named_set(b->ctx, &spec->attrs, attr, dense_array_attr(int_type(b->ctx, 64), statics));
    return statics;
}

Value *build_view(Builder *b, Layout layout)
{
    OpSpec spec = {
        .code = OP_MEMREF_REINTERPRET_CAST, .operands = VALUES(layout.buffer), .groups = INTS(1)};
    Ints offset = add_mixed(b, &spec, "static_offsets", VALUES(layout.offset), DYNAMIC + 1);
    Type key = *layout.buffer->type;
    /* No type can hold a size that has overflowed to below 0. */
    key.shape = add_mixed(b, &spec, "static_sizes", layout.sizes, 0);
    key.layout = strided_attr(b->ctx, offset.items[0],
                              add_mixed(b, &spec, "static_strides", layout.strides, DYNAMIC + 1));
    spec.results = TYPES(unique_type(b->ctx, key));
    return build_value(b, spec);
}

Values build_mixed(Builder *b, const Op *op, const char *name)
{
    return build_mixed_list(b, op_ints(op, format(b->arena, "static_%s", name)),
                            op_named_group(op, name));
}

Values build_mixed_list(Builder *b, Ints statics, Values dynamic)
{
    Values values = {0};
    int used = 0;
    FOR_EACH (known, statics)
        PUSH(b->arena, values, known == DYNAMIC ? dynamic.items[used++] : build_index(b, known));
    return values;
}
