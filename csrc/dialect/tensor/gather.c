/* Gather and scatter. The last dimension of `indices` holds coordinates, and its other dimensions
 * count the slices. A slice has size 1 in each dimension that has a coordinate, or lacks those. */
#include "dialect/memref/memref.h"
#include "dialect/tensor/hooks.h"
#include "ir/spelling.h"

static void verify_coordinates(Op *op, Type *whole, Ints dimensions)
{
    Type *indices = op_named(op, "indices")->type;
    bool in_order = dimensions.count > 0 && are_distinct_below(dimensions, rank_of(whole));
    for (int i = 1; i < dimensions.count; i++)
        in_order &= dimensions.items[i - 1] < dimensions.items[i];
    if (!in_order)
        op_error(op, "needs one or more dimensions of %s, in rising order", type_text(whole));
    if (!is_integer(indices->element) || indices->element->sign != SIGNLESS)
        op_error(op, "needs signless integers as indices, not %s", type_text(indices));
    if (rank_of(indices) == 0 || LAST(indices->shape) != dimensions.count)
        op_error(op, "needs indices whose last size is %d, not %s", dimensions.count,
                 type_text(indices));
}

static void verify_slices(Op *op, Type *whole, Type *slices, Ints dimensions)
{
    Arena *arena = op->ctx->arena;
    verify_coordinates(op, whole, dimensions);
    verify_same_elements(op, whole, slices);
    Ints counts = op_named(op, "indices")->type->shape;
    Ints full = SLICE(counts, 0, counts.count - 1), reduced = full;
    for (int d = 0; d < rank_of(whole); d++) {
        PUSH(arena, full, ints_count(dimensions, d) ? 1 : whole->shape.items[d]);
        if (!ints_count(dimensions, d))
            PUSH(arena, reduced, whole->shape.items[d]);
    }
    if (!ints_equal(slices->shape, full) && !ints_equal(slices->shape, reduced))
        op_error(op, "needs slices of type %s or %s, not %s",
                 type_text(tensor_type(full, whole->element)),
                 type_text(tensor_type(reduced, whole->element)), type_text(slices));
}

void verify_tensor_gather(Op *op)
{
    verify_slices(op, op_named(op, "source")->type, op_result(op)->type,
                  op_ints(op, "gather_dims"));
}

void verify_tensor_scatter(Op *op)
{
    verify_slices(op, op_named(op, "dest")->type, op_named(op, "source")->type,
                  op_ints(op, "scatter_dims"));
    if (!op_attr(op, "unique"))
        op_error(op, "needs 'unique', the promise that no two slices have the same coordinates");
}
