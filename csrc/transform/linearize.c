#include "transform/linearize.h"

#include "dialect/arith/arith.h"
#include "dialect/vector/gather.h"

Reach build_reach(Builder *b, Layout layout)
{
    Reach reach = {build_index(b, 0), build_index(b, 0)};
    for (int d = 0; d < layout.sizes.count; d++) {
        Value *steps = build_with_int(b, OP_ARITH_ADDI, layout.sizes.items[d], -1);
        Value *stride = layout.strides.items[d];
        Value *down =
            layout.runs_forwards ? build_index(b, 0) : build_with_int(b, OP_ARITH_MINSI, stride, 0);
        reach.below = build_add(b, reach.below, build_mul(b, steps, down));
        reach.above = build_add(b, reach.above, build_mul(b, steps, build_sub(b, stride, down)));
    }
    return reach;
}

static bool is_linear(Access access)
{
    return access.indices.count == 1 && has_unit_inner_stride(access.base->type) &&
           is_constant_int(access.indices.items[0], 0) &&
           access.index_vectors.items[0]->type->element->sign == SIGNLESS;
}

Access linearize_in_layout(Builder *b, Access access, Layout layout, bool base_is_small)
{
    Reach reach = build_reach(b, layout);
    Value *offsets =
        build_lane_offsets(b, access, layout.strides, build_sub(b, build_index(b, 0), reach.below),
                           base_is_small ? int_type(b->ctx, 32) : index_type(b->ctx));
    Value *size = build_with_int(b, OP_ARITH_ADDI, build_sub(b, reach.above, reach.below), 1);
    FOR_EACH (length, layout.sizes)
        size = build_select(b, build_cmpi_with(b, CMP_EQ, length, 0), length, size);
    layout.offset = build_add(b, layout.offset, reach.below);
    layout.sizes = layout.strides = access.indices = access.index_vectors = NO_VALUES;
    PUSH(b->arena, layout.sizes, size);
    PUSH(b->arena, layout.strides, build_index(b, 1));
    PUSH(b->arena, access.indices, build_index(b, 0));
    PUSH(b->arena, access.index_vectors, offsets);
    access.base = build_view(b, layout);
    return with_flat_vectors(b, access);
}

Access linearize_access(Builder *b, Access access, bool base_is_small)
{
    return is_linear(access)
               ? with_flat_vectors(b, access)
               : linearize_in_layout(b, access, build_layout(b, access.base), base_is_small);
}
