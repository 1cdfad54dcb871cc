/* linearize-gather-indices: leaves the gathers and scatters that MLIR 22 can read and run. */
#include "dialect/arith/arith.h"
#include "transform/gather/rewrites.h"
#include "transform/linearize.h"

/* A tensor needs no view: one index vector may run through all of its rows. */
static Access from_first_element(Builder *b, Access access)
{
    Value *offsets = build_element_offsets(b, access);
    access.indices = access.index_vectors = NO_VALUES;
    for (int d = 0; d < rank_of(access.base->type); d++)
        PUSH(b->arena, access.indices, build_index(b, 0));
    PUSH(b->arena, access.index_vectors, offsets);
    return access;
}

static void linearize(Builder *b, Op *op, void *data)
{
    (void)data;
    if (!is_indexed_access(op))
        return;
    Access access = access_of(op);
    access = is_tensor(access.base->type)
                 ? with_flat_vectors(b, from_first_element(b, access))
                 : linearize_access(b, access, op_attr(op, SMALL_BASE_ATTR));
    Op *linear = build_access(b, access);
    linear->attrs = op->attrs;
    replace_flattened(b, op, linear->results.count ? op_result(linear) : NULL);
}

void linearize_gather_indices(Op *module, const PassInput *input)
{
    rewrite_indexed_accesses(module, input, linearize, NULL);
}
