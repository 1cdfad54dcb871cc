/* convert-vector-to-xegpu: a gather or a scatter becomes an access to the buffer's address, with an
 * offset in elements for each lane. Tensors have no address, and stay as they are. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/xegpu/xegpu.h"
#include "transform/gather/rewrites.h"

static void convert_access(Builder *b, Op *op, void *data)
{
    (void)data;
    if (!is_indexed_access(op))
        return;
    Access access = access_of(op);
    if (!is_memref(access.base->type) || !is_xegpu_vector(access.type))
        return;
    Layout layout = build_layout(b, access.base);
    Value *offsets =
        build_lane_offsets(b, access, layout.strides, layout.offset, index_type(b->ctx));
    Value *address = build_unary(b, OP_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, access.base);
    address = build_int_cast(b, address, int_type(b->ctx, 64), false);
    if (access.is_store) {
        build_op(b, (OpSpec){.code = OP_XEGPU_STORE,
                             .operands = VALUES(access.data, address, offsets, access.mask)});
        erase_op(op);
        return;
    }
    Value *loaded = build_value(b, (OpSpec){.code = OP_XEGPU_LOAD,
                                            .operands = VALUES(address, offsets, access.mask),
                                            .results = TYPES(access.type)});
    replace_op_with(op, build_select(b, access.mask, loaded, access.data));
}

void convert_vector_to_xegpu(Op *module, const PassInput *input)
{
    rewrite_indexed_accesses(module, input, convert_access, NULL);
}
