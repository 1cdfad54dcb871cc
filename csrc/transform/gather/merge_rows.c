/* MLIR leaves open what a load or a store does past the end of its row, and its lowering runs on
 * into the next. On a view with one long row that is an ordinary access, which is checked as one.
 */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/gather.h"
#include "rewrite/rewrite.h"
#include "transform/buffers.h"
#include "transform/passes.h"

static Value *build_one_row(Builder *b, Value *memref)
{
    Layout layout = build_layout(b, memref);
    layout.sizes = VALUES(build_product(b, 1, layout.sizes));
    layout.strides = VALUES(build_index(b, 1));
    return build_view(b, layout);
}

static void merge(Builder *b, Op *op, void *data)
{
    (void)data;
    if (!could_cross_rows(op))
        return;
    Access access = access_of(op);
    Values strides = build_strides(b, access.base);
    Value *start = build_index(b, 0), *row = build_one_row(b, access.base);
    start = build_strided_offset(b, start, access.indices, strides);

    /* The rows of an n-D vector stay as far apart as those of its base. */
    int rank = rank_of(access.type);
    Type *lanes = with_element(access.type, index_type(b->ctx));
    for (int d = 0; rank > 1 && d < rank; d++)
        PUSH(b->arena, access.index_vectors, build_coordinates(b, lanes, d));
    Values offsets = {0};
    if (rank > 1)
        PUSH(b->arena, offsets, build_element_offsets(b, access));
    access.base = row;
    access.indices = VALUES(rank > 1 ? build_index(b, 0) : start);
    access.index_vectors = offsets;
    replace_op(op, build_access(b, access)->results);
}

void merge_rows(Op *module, const PassInput *input)
{
    lower_affine(module, input);
    rewrite_once(module, merge, NULL);
}
