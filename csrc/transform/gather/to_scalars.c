/* lower-vector-gather: a conditional scalar access for each lane, in row-major order. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/gather/rewrites.h"

/* A tensor has no flat view, so each lane's position is split into one index for each dimension.
 * The first takes what is left, and so is out of range if the position was. */
static Access with_every_index_vector(Builder *b, Access access)
{
    int rank = rank_of(access.base->type);
    Value *rest = build_element_offsets(b, access);
    access.indices = NO_VALUES;
    access.index_vectors = (Values){NEW_ARRAY(b->arena, Value *, rank), rank, 0};
    for (int d = rank - 1; d > 0; d--) {
        Value *size = build_with_int(b, OP_ARITH_MAXUI, build_dim(b, access.base, d), 1);
        size = build_splat(b, size, rest->type);
        access.index_vectors.items[d] = build_binary(b, OP_ARITH_REMUI, rest, size);
        rest = build_binary(b, OP_ARITH_DIVUI, rest, size);
    }
    access.index_vectors.items[0] = rest;
    while (access.indices.count < rank)
        PUSH(b->arena, access.indices, build_index(b, 0));
    return access;
}

/* `state` is a gather's vector so far, a scatter's tensor, or NULL. Returns the next one. */
static Value *access_lane(Builder *b, Access access, int64_t lane, Value *state)
{
    OpSpec spec = {0};
    bool on_tensor = is_tensor(access.base->type);
    if (access.is_store) {
        spec.code = on_tensor ? OP_TENSOR_INSERT : OP_MEMREF_STORE;
        PUSH(b->arena, spec.operands, build_lane(b, access.data, lane));
    } else {
        spec.code = on_tensor ? OP_TENSOR_EXTRACT : OP_MEMREF_LOAD;
    }
    PUSH(b->arena, spec.operands, access.is_store && on_tensor ? state : access.base);
    int leading = access.indices.count - access.index_vectors.count;
    for (int d = 0; d < access.indices.count; d++) {
        Value *index = access.indices.items[d];
        if (d >= leading)
            index =
                build_add(b, index, build_lane(b, access.index_vectors.items[d - leading], lane));
        PUSH(b->arena, spec.operands, index);
    }
    Op *scalar = build_op(b, spec);
    if (!access.is_store)
        return build_insert_lane(b, op_result(scalar), state, lane);
    return on_tensor ? op_result(scalar) : NULL;
}

static Value *access_lane_if_on(Builder *b, Access access, int64_t lane, Value *state)
{
    Value *is_on = build_lane(b, access.mask, lane);
    if (constant_of(is_on))
        return is_all_on(is_on) ? access_lane(b, access, lane, state) : state;
    if (!state) {
        Builder then = build_when(b, is_on);
        return access_lane(&then, access, lane, NULL);
    }
    Op *branch = build_if(b, is_on, TYPES(state->type));
    Builder on = builder_in(branch, 0), off = builder_in(branch, 1);
    build_yield(&on, VALUES(access_lane(&on, access, lane, state)));
    build_yield(&off, VALUES(state));
    return op_result(branch);
}

static void lower_to_scalars(Builder *b, Op *op, void *data)
{
    (void)data;
    if (!is_indexed_access(op) || access_of(op).type->scalable)
        return;
    Access access = access_of(op);
    require_compilable_vector(op, access.type);
    access = with_flat_vectors(b, access);
    for (int i = 0; i < access.index_vectors.count; i++)
        access.index_vectors.items[i] =
            build_int_cast(b, access.index_vectors.items[i], index_type(b->ctx), false);
    if (may_run_into_other_rows(access))
        access =
            (is_tensor(access.base->type) ? with_every_index_vector : on_merged_rows)(b, access);

    Value *state = !access.is_store ? access.data : op->results.count ? access.base : NULL;
    for (int64_t lane = 0; lane < element_count(access.type); lane++)
        state = access_lane_if_on(b, access, lane, state);
    replace_flattened(b, op, state);
}

void lower_vector_gather(Op *module, const PassInput *input)
{
    rewrite_indexed_accesses(module, input, lower_to_scalars, NULL);
}
