/* Spellings that MLIR has dropped, and that tutorials still use. */
#include "dialect/arith/arith.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"

Op *upgrade_splat(Builder *b, Op *op)
{
    OpSpec spec = spec_of(op);
    spec.code = OP_VECTOR_BROADCAST;
    return build_op(b, spec);
}

Op *upgrade_element_access(Builder *b, Op *op)
{
    Value *position = op_named(op, "position");
    Type *vector = op_named(op, "vector")->type;
    if (rank_of(vector) != (position != NULL))
        op_error(op, "takes a 1-D vector with a position or a 0-D one without, not this %s",
                 type_text(vector));
    OpSpec spec = spec_of(op);
    spec.code = is_op(op, OP_VECTOR_EXTRACTELEMENT) ? OP_VECTOR_EXTRACT : OP_VECTOR_INSERT;
    if (position)
        LAST(spec.operands) = build_int_cast(b, position, index_type(b->ctx), true);
    Op *upgraded = build_op(b, spec);
    set_attr(
        upgraded, "static_position",
        dense_array_attr(int_type(b->ctx, 64), ints_filled(b->arena, rank_of(vector), DYNAMIC)));
    return upgraded;
}
