/* Gather and scatter. A base of rank k takes k scalar indices, and r index vectors that are added
 * to the last r of them. */
#include "dialect/vector/gather.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"

void verify_indexed_access(Op *op)
{
    Access access = access_of(op);
    int rank = rank_of(access.base->type), given = access.index_vectors.count;
    verify_access(op);
    verify_accessed_element(op);
    if (given == 0)
        op_error(op, "needs at least one index vector");
    if (given > rank)
        op_error(op, "has %d index vector%s, but its base has only %d dimension%s", given,
                 plural(given), rank, plural(rank));

    Type *index_type = access.index_vectors.items[0]->type;
    FOR_EACH (index, access.index_vectors)
        if (index->type != index_type)
            op_error(op, "needs index vectors of one type, not %s and %s", type_text(index_type),
                     type_text(index->type));
    if (rank_of(access.type) == 0)
        op_error(op, "needs vectors of rank 1 or more");
    if (!same_shape(index_type, access.type))
        op_error(op, "needs index vectors of the shape of %s, not %s", type_text(access.type),
                 type_text(index_type));
    if (access.is_store && op->results.count != is_tensor(access.base->type))
        op_error(op, "gives a result if its base is a tensor, and none if it is a memref");
}

/* Addresses. */

bool is_indexed_access(const Op *op)
{
    return is_op(op, OP_VECTOR_GATHER) || is_op(op, OP_VECTOR_SCATTER);
}

bool may_run_into_other_rows(Access access)
{
    return access.index_vectors.count == 1 && access.indices.count > 1 &&
           !access.base->type->layout;
}

bool could_cross_rows(const Op *op)
{
    if (!is_op(op, OP_VECTOR_LOAD) && !is_op(op, OP_VECTOR_STORE) &&
        !is_op(op, OP_VECTOR_MASKEDLOAD) && !is_op(op, OP_VECTOR_MASKEDSTORE))
        return false;
    Type *base = access_base(op)->type, *type = access_of(op).type;
    Ints strides = memref_strides(base);
    bool is_dense =
        !base->layout ||
        (ints_count(strides, DYNAMIC) == 0 &&
         ints_equal(strides, memref_strides(memref_type(base->shape, base->element, NULL))));
    return is_dense && rank_of(base) > 1 && base->element != type && rank_of(type) > 0 &&
           rank_of(type) <= rank_of(base) && (rank_of(type) == 1 || !type->scalable);
}

Values build_strides(Builder *b, Value *base)
{
    if (base->type->layout)
        return build_layout(b, base).strides;
    int rank = rank_of(base->type);
    Values strides = {NEW_ARRAY(b->arena, Value *, rank), rank, 0};
    for (int d = rank - 1; d >= 0; d--)
        strides.items[d] = d == rank - 1
                               ? build_index(b, 1)
                               : build_mul(b, strides.items[d + 1], build_dim(b, base, d + 1));
    return strides;
}

static Value *add_products(Builder *b, Value *sum, Values indices, Values strides)
{
    for (int d = 0; d < indices.count; d++)
        sum = build_add(b, sum, build_mul(b, indices.items[d], strides.items[d]));
    return sum;
}

Value *build_lane_offsets(Builder *b, Access access, Values strides, Value *start, Type *element)
{
    int leading = access.indices.count - access.index_vectors.count;
    start = add_products(b, start, access.indices, strides);
    Type *type = access.index_vectors.items[0]->type;
    Value *offsets = build_splat(b, build_int_cast(b, start, element, false), type);
    for (int i = 0; i < access.index_vectors.count; i++) {
        Value *index = build_int_cast(b, access.index_vectors.items[i], element, false);
        Value *stride = build_int_cast(b, strides.items[leading + i], element, false);
        offsets = build_add(b, offsets, build_mul(b, index, build_splat(b, stride, type)));
    }
    return offsets;
}

Value *build_element_offsets(Builder *b, Access access)
{
    return build_lane_offsets(b, access, build_strides(b, access.base), build_index(b, 0),
                              index_type(b->ctx));
}

Access on_merged_rows(Builder *b, Access access)
{
    Value *start =
        add_products(b, build_index(b, 0), access.indices, build_strides(b, access.base));
    Type flat = *access.base->type;
    Attr *group = int_list_attr(b->ctx, ints_iota(b->arena, rank_of(&flat), 0));
    flat.shape = INTS(has_static_shape(&flat) ? element_count(&flat) : DYNAMIC);
    access.base = build_value(
        b, (OpSpec){.code = OP_MEMREF_COLLAPSE_SHAPE,
                    .operands = VALUES(access.base),
                    .results = TYPES(unique_type(b->ctx, flat)),
                    .attrs = NAMED({"reassociation", array_attr(b->ctx, ATTRS(group))})});
    access.indices = NO_VALUES;
    PUSH(b->arena, access.indices, start);
    return access;
}

Access with_flat_vectors(Builder *b, Access access)
{
    if (access.type->scalable)
        return access;
    Values given = access.index_vectors;
    access.index_vectors = NO_VALUES;
    FOR_EACH (index, given)
        PUSH(b->arena, access.index_vectors, build_flattened(b, index));
    access.mask = build_flattened(b, access.mask);
    access.data = build_flattened(b, access.data);
    access.type = access.data->type;
    return access;
}

/* Canonicalization. */

static void add_to_index(Builder *b, Access *access, int dimension, Value *more)
{
    Values moved = {0};
    more = build_int_cast(b, more, index_type(b->ctx), false);
    FOR_EACH (index, access->indices)
        PUSH(b->arena, moved, moved.count == dimension ? build_add(b, index, more) : index);
    access->indices = moved;
}

/* m[a, b] [splat(s), xs] -> m[a + s, b] [xs]
 * m[a, b] [ys, splat(s)] -> m[a, b + s] [ys, 0] */
static bool move_splats_into_indices(Builder *b, Op *op)
{
    Access access = access_of(op);
    Values given = access.index_vectors, kept = {0};
    bool changed = false;
    for (int i = 0; i < given.count; i++) {
        Value *index = given.items[i];
        bool may_go = kept.count == 0 && i < given.count - 1;
        bool is_final =
            index->type->element->sign != SIGNLESS || (!may_go && is_constant_int(index, 0));
        Value *same = is_final ? NULL : splat_source(b, index);
        if (same)
            add_to_index(b, &access, access.indices.count - given.count + i, same);
        if (!same || !may_go)
            PUSH(b->arena, kept, same ? build_zero(b, index->type) : index);
        changed |= same != NULL;
    }
    access.index_vectors = kept;
    if (changed)
        replace_access(b, op, access);
    return changed;
}

static bool counts_up_from(const Value *index, int64_t first)
{
    Attr *lanes = constant_of(index);
    if (!lanes || index->type->scalable)
        return first == 0 && is_op(index->op, OP_VECTOR_STEP);
    for (int64_t lane = 0; lane < element_count(index->type); lane++)
        if ((uint64_t)constant_bits(lanes, lane) != (uint64_t)first + (uint64_t)lane)
            return false;
    return true;
}

/* The s of a vector s, s + 1, s + 2..., or NULL. A narrow sum could wrap in between. */
static Value *start_of_run(Builder *b, Value *index)
{
    int64_t first = constant_of(index) ? constant_bits(constant_of(index), 0) : 0;
    if (counts_up_from(index, first))
        return build_index(b, first);
    Op *sum = index->type->element->width == 64 ? defined_by(index, OP_ARITH_ADDI) : NULL;
    for (int side = 0; sum && side < 2; side++)
        if (counts_up_from(op_operand(sum, side), 0))
            return splat_source(b, op_operand(sum, 1 - side));
    return NULL;
}

static bool stays_in_its_row(Access access)
{
    int64_t first, length = LAST(access.base->type->shape);
    return length != DYNAMIC && !access.type->scalable &&
           get_constant_int(LAST(access.indices), &first) && first >= 0 &&
           first <= length - element_count(access.type);
}

/* m[a, b] [s, s + 1, s + 2...] -> a masked load or store at m[a, b + s]
 * Those may not leave their row, so rows that the lanes might cross are merged first. */
static bool access_consecutive_elements(Builder *b, Op *op)
{
    Access access = access_of(op);
    if (!is_memref(access.base->type) || !has_unit_inner_stride(access.base->type) ||
        access.index_vectors.count != 1 || rank_of(access.type) != 1)
        return false;
    Value *start = start_of_run(b, access.index_vectors.items[0]);
    if (!start)
        return false;
    add_to_index(b, &access, access.indices.count - 1, start);
    if (may_run_into_other_rows(access) && !stays_in_its_row(access))
        access = on_merged_rows(b, access);
    access.index_vectors = NO_VALUES;
    replace_access(b, op, access);
    return true;
}

bool simplify_indexed_access(Builder *b, Op *op)
{
    return erase_if_no_lane_is_on(op) || move_splats_into_indices(b, op) ||
           access_consecutive_elements(b, op);
}
