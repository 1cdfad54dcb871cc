/* A transfer moves its footprint, and rearranges that in registers. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "ir/spelling.h"
#include "transform/lower_vector/lower_vector.h"

static Value *reshaped(Builder *b, Value *vector, Type *like)
{
    return build_cast(b, OP_VECTOR_SHAPE_CAST, vector, with_element(like, vector->type->element));
}

/* Rows of consecutive elements are loads or stores, and any other box a gather or a scatter. */
static Value *transfer_box(Builder *b, Transfer t, Value *mask)
{
    Ints axes = permuted(b->arena, t.dimensions, t.order);
    int rank = t.indices.count, first = (int)axes.items[0];
    Ints shape = ints_filled(b->arena, rank - first, 1);
    for (int d = 0; d < axes.count; d++)
        shape.items[axes.items[d] - first] = t.footprint->shape.items[d];
    Access access = {.base = t.base, .indices = t.indices, .is_store = t.value != NULL};
    access.type = with_shape(t.footprint, shape);
    access.mask = mask ? reshaped(b, mask, access.type) : NULL;
    access.data = t.value ? reshaped(b, build_transpose(b, t.value, t.order), access.type)
                          : build_splat(b, t.padding, access.type);
    if (LAST(axes) != rank - 1 || !has_unit_inner_stride(t.base->type))
        for (int d = 0; d < shape.count; d++)
            PUSH(b->arena, access.index_vectors,
                 build_coordinates(b, with_element(access.type, index_type(b->ctx)), d));

    Op *op = build_access(b, access);
    return t.value ? NULL : build_in_vector_order(b, t, reshaped(b, op_result(op), t.footprint));
}

/* One lane of the footprint, which is one element of the base. `stored` is NULL for a read. */
static Value *transfer_element(Builder *b, Transfer t, Value *mask, int lane, Value *stored)
{
    Values indices = {0};
    PUSH_ALL(b->arena, indices, t.indices);
    for (int d = 0; d < t.order.count; d++) {
        Value **index = &indices.items[t.dimensions.items[t.order.items[d]]];
        *index = build_with_int(b, OP_ARITH_ADDI, *index, lane_coordinate(t.footprint, lane, d));
    }
    Value *is_on = mask ? build_lane(b, build_flattened(b, mask), lane) : NULL;
    if (stored) {
        Builder when = is_on ? build_when(b, is_on) : *b;
        build_store(&when, stored, t.base, indices);
        return NULL;
    }
    if (!is_on)
        return build_load(b, t.base, indices);
    Op *branch = build_if(b, is_on, TYPES(t.padding->type));
    Builder on = builder_in(branch, 0), off = builder_in(branch, 1);
    build_yield(&on, VALUES(build_load(&on, t.base, indices)));
    build_yield(&off, VALUES(t.padding));
    return op_result(branch);
}

/* On a base of vectors, the leading dimensions of the transfer's vector count whole elements. */
static Value *transfer_vectors(Builder *b, Transfer t, Value *mask)
{
    Type *element = t.base->type->element;
    Ints strides = ints_filled(b->arena, t.dimensions.count, 0);
    for (int d = 0; d < t.order.count; d++)
        strides.items[t.order.items[d]] = lane_strides(t.footprint).items[d];
    Ints lanes = strided_picks(b->arena, SLICE(t.type->shape, 0, strides.count), strides, 0);
    Type *table = with_shape(t.type, INTS(lanes.count, element_count(element)));
    Value *rows = t.value ? reshaped(b, t.value, table) : build_poison(b, table);
    for (int row = 0; row < lanes.count; row++) {
        Value *stored = t.value ? reshaped(b, build_lane(b, rows, row), element) : NULL;
        Value *loaded = transfer_element(b, t, mask, (int)lanes.items[row], stored);
        if (loaded)
            rows = build_insert_lane(b, build_flattened(b, loaded), rows, row);
    }
    return t.value ? NULL : reshaped(b, rows, t.type);
}

Value *lower_transfer(Builder *b, Op *op)
{
    Transfer t = transfer_of(op);
    Type *element = t.base->type->element;
    if (t.type->element != element_of(element) ||
        !ints_equal(SLICE(t.type->shape, t.dimensions.count, rank_of(t.type)), element->shape))
        fail(ERROR_COMPILE, op->loc,
             "'%s' cannot take elements of type %s as %s; use vector.bitcast", op->def->name,
             type_text(element), type_text(t.type));

    Value *mask = build_active_lanes(b, t);
    if (is_vector(element))
        return transfer_vectors(b, t, mask);
    if (t.order.count)
        return transfer_box(b, t, mask);
    Value *loaded =
        transfer_element(b, t, mask, 0, t.value ? build_extract(b, t.value, (Ints){0}) : NULL);
    return loaded ? build_splat(b, loaded, t.type) : NULL;
}
