/* What all accesses share, and those of consecutive elements. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"

bool is_access(const Op *op)
{
    switch (op_code(op)) {
    case OP_MEMREF_LOAD:
    case OP_MEMREF_STORE:
    case OP_VECTOR_LOAD:
    case OP_VECTOR_STORE:
    case OP_VECTOR_MASKEDLOAD:
    case OP_VECTOR_MASKEDSTORE:
    case OP_VECTOR_EXPANDLOAD:
    case OP_VECTOR_COMPRESSSTORE:
    case OP_VECTOR_GATHER:
    case OP_VECTOR_SCATTER:
        return true;
    default:
        return false;
    }
}

Access access_of(const Op *op)
{
    Value *stored = op_named(op, "value");
    return (Access){.base = access_base(op),
                    .indices = access_indices(op),
                    .index_vectors = op_named_group(op, "index_vectors"),
                    .mask = op_named(op, "mask"),
                    .data = stored ? stored : op_named(op, "pass_thru"),
                    .type = stored ? stored->type : op_result(op)->type,
                    .is_store = stored != NULL};
}

static OpCode plainest_op(Access access)
{
    if (access.index_vectors.count)
        return access.is_store ? OP_VECTOR_SCATTER : OP_VECTOR_GATHER;
    if (access.mask && !is_all_on(access.mask))
        return access.is_store ? OP_VECTOR_MASKEDSTORE : OP_VECTOR_MASKEDLOAD;
    if (is_vector(access.type))
        return access.is_store ? OP_VECTOR_STORE : OP_VECTOR_LOAD;
    return access.is_store ? OP_MEMREF_STORE : OP_MEMREF_LOAD;
}

Op *build_access(Builder *b, Access access)
{
    OpSpec spec = {.code = plainest_op(access)};
    bool indexed = access.index_vectors.count > 0;
    bool masked = indexed || (access.mask && !is_all_on(access.mask));
    if (access.is_store && !masked)
        PUSH(b->arena, spec.operands, access.data);
    PUSH(b->arena, spec.operands, access.base);
    PUSH_ALL(b->arena, spec.operands, access.indices);
    PUSH_ALL(b->arena, spec.operands, access.index_vectors);
    if (masked) {
        PUSH(b->arena, spec.operands, access.mask ? access.mask : build_all_on(b, access.type));
        PUSH(b->arena, spec.operands, access.data ? access.data : build_zero(b, access.type));
    }
    if (indexed)
        PUSH_ALL(b->arena, spec.groups,
                 INTS(1, access.indices.count, access.index_vectors.count, 1, 1));
    if (!access.is_store || is_tensor(access.base->type))
        PUSH(b->arena, spec.results, access.is_store ? access.base->type : access.type);
    return build_op(b, spec);
}

void replace_access(Builder *b, Op *op, Access access)
{
    Op *replacement = build_access(b, access);
    if (replacement->def == op->def)
        replacement->attrs = op->attrs;
    replace_op(op, replacement->results);
}

Types infer_from_pass_thru(Op *op)
{
    return types_of(op->ctx, op_named_group(op, "pass_thru"));
}

void verify_accessed_element(Op *op)
{
    Access access = access_of(op);
    if (access.type->element != access.base->type->element)
        op_error(op, "needs the element type of its base, %s, in %s",
                 type_text(access.base->type->element), type_text(access.type));
}

void verify_accessed_vector(Op *op)
{
    Access access = access_of(op);
    Type *base = access.base->type;
    if (!access.mask && base->element == access.type)
        return;
    verify_accessed_element(op);
    if (access.mask && access.type->scalable &&
        (is_op(op, OP_VECTOR_EXPANDLOAD) || is_op(op, OP_VECTOR_COMPRESSSTORE)))
        op_error(op, "cannot take a scalable vector");
    if (access.mask) {
        verify_has_dimensions(op, access.type);
        return;
    }
    if (rank_of(base) < rank_of(access.type))
        op_error(op, "needs a base of at least the rank of %s", type_text(access.type));
    if (!has_unit_inner_stride(base) && (element_count(access.type) > 1 || access.type->scalable))
        op_error(op, "needs a base whose last stride is 1, not %s", type_text(base));
}

void verify_contiguous_access(Op *op)
{
    verify_access(op);
    verify_accessed_vector(op);
}

/* A load under an all-false mask -> its pass-through; a store -> nothing, or its tensor */
bool erase_if_no_lane_is_on(Op *op)
{
    Access access = access_of(op);
    if (!is_all_off(access.mask))
        return false;
    replace_op_with(op, access.is_store ? access.base : access.data);
    return true;
}

/* Under an all-true mask -> a plain load or store */
bool simplify_masked_access(Builder *b, Op *op)
{
    Access access = access_of(op);
    Type *base = access.base->type;
    if (!is_all_on(access.mask) || rank_of(access.type) != 1 || rank_of(base) == 0 ||
        !has_unit_inner_stride(base))
        return erase_if_no_lane_is_on(op);
    replace_access(b, op, access);
    return true;
}
