/* Patterns for transfers. */
#include "dialect/vector/hooks.h"

/* An all-true mask goes, and a dimension whose constant index leaves room is in bounds. */
static bool tighten(Builder *b, Op *op, Transfer t)
{
    bool changed = t.mask && is_all_on(t.mask);
    t.mask = changed ? NULL : t.mask;
    t.in_bounds = ints_copy(b->arena, t.in_bounds);
    FOR_EACH (d, t.order) {
        int64_t axis = t.dimensions.items[d], size = t.base->type->shape.items[axis], start;
        if (!t.in_bounds.items[d] && size != DYNAMIC && !is_scalable(t.type, (int)d) &&
            get_constant_int(t.indices.items[axis], &start) &&
            start <= size - t.type->shape.items[d]) {
            t.in_bounds.items[d] = true;
            changed = true;
        }
    }
    if (!changed)
        return false;
    Op *tighter = build_transfer(b, t);
    FOR_EACH (attr, op->attrs)
        if (!op_attr(tighter, attr.name))
            set_attr(tighter, attr.name, attr.value);
    replace_op(op, tighter->results);
    return true;
}

static bool moves_every_lane(Transfer t)
{
    return !t.mask && !is_vector(t.base->type->element) &&
           t.type->element == t.base->type->element &&
           !ints_count(permuted(t.type->ctx->arena, t.in_bounds, t.order), false);
}

static bool cover_same_elements(Transfer a, Transfer b)
{
    Arena *arena = a.type->ctx->arena;
    bool same =
        moves_every_lane(a) && moves_every_lane(b) && a.footprint == b.footprint &&
        ints_equal(permuted(arena, a.dimensions, a.order), permuted(arena, b.dimensions, b.order));
    for (int d = 0; same && d < a.indices.count; d++)
        same = a.indices.items[d] == b.indices.items[d];
    return same;
}

/* On tensors, at the same elements: read(write(v, t)) -> v, in the read's order */
static Value *forward_write(Builder *b, Transfer read)
{
    Op *earlier = defined_by(read.base, OP_VECTOR_TRANSFER_WRITE);
    if (!earlier || !cover_same_elements(read, transfer_of(earlier)))
        return NULL;
    Transfer write = transfer_of(earlier);
    if (write.order.count == 0)
        return build_splat(b, write.value, read.type);
    return build_in_vector_order(b, read, build_transpose(b, write.value, write.order));
}

/* On tensors: write(read(t), t) -> t; write(w, write(v, t)) -> write(w, t) */
static Value *skip_write(Builder *b, Op *op, Transfer write)
{
    Op *read = defined_by(write.value, OP_VECTOR_TRANSFER_READ);
    if (read && transfer_of(read).base == write.base &&
        op_attr(read, "permutation_map") == op_attr(op, "permutation_map") &&
        cover_same_elements(transfer_of(read), write))
        return write.base;
    Op *earlier = defined_by(write.base, OP_VECTOR_TRANSFER_WRITE);
    if (!earlier || !has_one_use(write.base) || !cover_same_elements(transfer_of(earlier), write))
        return NULL;
    write.base = transfer_of(earlier).base;
    return op_result(build_transfer(b, write));
}

/* Under an all-false mask, a read -> its padding, and a write -> nothing, or its tensor.
 * A write to a tensor whose result is unused -> nothing */
bool simplify_transfer(Builder *b, Op *op)
{
    Transfer t = transfer_of(op);
    Value *result = NULL;
    if (t.mask && is_all_off(t.mask) && t.type->element == t.base->type->element)
        result = t.value ? t.base : build_splat(b, t.padding, t.type);
    else if (t.value && is_tensor(t.base->type) && results_are_unused(op))
        result = t.base;
    else if (is_tensor(t.base->type))
        result = t.value ? skip_write(b, op, t) : forward_write(b, t);
    if (!result)
        return tighten(b, op, t);
    replace_op_with(op, result);
    return true;
}
