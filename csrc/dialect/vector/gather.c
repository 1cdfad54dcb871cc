/* Gather and scatter. A base of rank k takes k scalar indices, and r index vectors that are added
 * to the last r of them. */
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

bool simplify_indexed_access(Builder *b, Op *op)
{
    (void)b;
    return erase_if_no_lane_is_on(op);
}
