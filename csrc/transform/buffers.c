#include "transform/buffers.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/attributes.h"

Value *build_strided_offset(Builder *b, Value *start, Values indices, Values strides)
{
    for (int d = 0; d < indices.count; d++)
        start = build_add(b, start, build_mul(b, indices.items[d], strides.items[d]));
    return start;
}

Value *build_product(Builder *b, int64_t scale, Values factors)
{
    Value *product = build_index(b, scale);
    FOR_EACH (factor, factors)
        product = build_mul(b, product, factor);
    return product;
}

Value *build_buffer_address(Builder *b, Value *memref)
{
    return build_value(b, (OpSpec){.code = OP_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                                   .operands = VALUES(memref),
                                   .attrs = NAMED({COMPARED_ONLY_ATTR, unit_attr(b->ctx)})});
}

Value *build_element_address(Builder *b, Value *memref, Values indices, bool is_written)
{
    Layout layout = build_layout(b, memref);
    Value *element = build_strided_offset(b, layout.offset, indices, layout.strides);
    Value *start = is_written ? build_unary(b, OP_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, memref)
                              : build_buffer_address(b, memref);
    return build_add(b, start,
                     build_with_int(b, OP_ARITH_MULI, element, byte_size(memref->type->element)));
}

Value *build_pointer(Builder *b, Value *address)
{
    return build_cast(b, OP_LLVM_INTTOPTR, build_int_cast(b, address, int_type(b->ctx, 64), false),
                      pointer_type(b->ctx));
}

static Access whole_access(Builder *b, Value *buffer)
{
    Type *type = buffer->type;
    Ints zeros = ints_filled(b->arena, rank_of(type), 0);
    return (Access){.base = buffer,
                    .indices = build_mixed_list(b, zeros, NO_VALUES),
                    .type = vector_type(type->shape, type->element)};
}

Value *build_spill(Builder *b, Value *vector)
{
    Value *buffer = build_stack_buffer(b, vector->type->shape, vector->type->element);
    Access store = whole_access(b, buffer);
    store.is_store = true;
    store.data = vector;
    build_access(b, store);
    return buffer;
}

Value *build_reload(Builder *b, Value *buffer)
{
    return op_result(build_access(b, whole_access(b, buffer)));
}
