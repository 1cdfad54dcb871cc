/* p[j, 0] and p[j, 1] differ only in their address, and a[i, k] only moves along from one chunk to
 * the next. With the shared part in the address, the lanes' offsets are taken apart only once. */
#include "dialect/arith/arith.h"
#include "dialect/vector/gather.h"
#include "transform/linearize.h"
#include "transform/lower_memory/lower_memory.h"

static bool rises_from_zero(const Value *vector)
{
    Attr *steps = constant_of(vector);
    for (int64_t lane = 0; steps && lane < element_count(vector->type); lane++)
        if (constant_bits(steps, lane) < 0)
            return false;
    return steps && constant_bits(steps, 0) == 0;
}

/* Takes from `*vector` a scalar that is a valid index on its own, or returns NULL. If that was all
 * of it, it becomes NULL. */
static Value *take_shared_part(Builder *b, Value **vector, bool all_on)
{
    Value *shared = splat_source(b, *vector), *rest = NULL;
    Op *sum = defined_by(*vector, OP_ARITH_ADDI);
    if (!shared && all_on && rises_from_zero(*vector))
        return build_index(b, 0);
    if (!shared && all_on && sum && rises_from_zero(op_operand(sum, 1))) {
        shared = splat_source(b, op_operand(sum, 0));
        rest = op_operand(sum, 1);
    }
    if (!shared)
        return NULL;
    *vector = rest;
    return build_int_cast(b, shared, index_type(b->ctx), false);
}

Access flatten_access(Builder *b, Access access, bool base_is_small)
{
    FOR_EACH (vector, access.index_vectors)
        if (!base_is_small || vector->type->element != int_type(b->ctx, 32))
            return linearize_access(b, access, base_is_small);

    Layout whole = build_layout(b, access.base), part = whole;
    Access moved = access;
    part.sizes = part.strides = moved.indices = moved.index_vectors = NO_VALUES;
    int leading = access.indices.count - access.index_vectors.count;
    for (int d = 0; d < access.indices.count; d++) {
        Value *vector = d < leading ? NULL : access.index_vectors.items[d - leading];
        Value *index = access.indices.items[d], *zero = build_index(b, 0);
        Value *shared = vector ? take_shared_part(b, &vector, is_all_on(access.mask)) : zero;
        if (shared)
            part.offset = build_add(
                b, part.offset, build_mul(b, build_add(b, index, shared), whole.strides.items[d]));
        if (vector) {
            PUSH(b->arena, part.sizes, whole.sizes.items[d]);
            PUSH(b->arena, part.strides, whole.strides.items[d]);
            PUSH(b->arena, moved.indices, shared ? zero : index);
            PUSH(b->arena, moved.index_vectors, vector);
        }
    }
    if (moved.indices.count == 0 ||
        (part.offset == whole.offset && moved.indices.count == access.indices.count) ||
        (may_run_into_other_rows(access) && !constant_of(LAST(moved.index_vectors))))
        return linearize_access(b, access, true);
    return linearize_in_layout(b, moved, part, true);
}
