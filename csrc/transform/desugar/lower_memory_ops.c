/* Atomic updates, prefetches, clones and the rarer views, as plainer ops on memory. An update
 * becomes a load and a store, which is enough: a loop goes on threads only if its tasks cannot meet
 * on that element, or if each accumulates into a copy. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/tensor.h"
#include "rewrite/rewrite.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

static Value *build_updated(Builder *b, Op *op, Value *old)
{
    if (is_op(op, OP_MEMREF_GENERIC_ATOMIC_RMW))
        return move_body(b, op_block(op, 0), VALUES(old)).items[0];
    OpCode code = atomic_combiner(op_enum(op, "kind"), old->type);
    Value *value = op_named(op, "value");
    return code == OP_COUNT ? value : build_binary(b, code, old, value);
}

static Value *lower_atomic(Builder *b, Op *op)
{
    Value *old = build_load(b, access_base(op), access_indices(op));
    build_store(b, build_updated(b, op, old), access_base(op), access_indices(op));
    return old;
}

static void lower_prefetch(Builder *b, Op *op)
{
    enum { NEAREST = 3 };
    Attr *distant = op_int(op, "localityHint") < NEAREST ? unit_attr(b->ctx) : NULL;
    if (op_int(op, "isDataCache"))
        build_op(b, (OpSpec){.code = OP_VECIR_PREFETCH,
                             .operands = op->operands,
                             .attrs = NAMED({"distant", distant})});
    erase_op(op);
}

static Value *lower_clone(Builder *b, Op *op)
{
    Value *source = op_operand(op, 0);
    Type dense = *source->type, any_layout = dense;
    dense.layout = NULL;
    any_layout.layout =
        strided_attr(b->ctx, DYNAMIC, ints_filled(b->arena, rank_of(&dense), DYNAMIC));
    Value *copy = build_value(b, (OpSpec){.code = OP_MEMREF_ALLOC,
                                          .operands = build_dynamic_sizes(b, source),
                                          .results = TYPES(unique_type(b->ctx, dense))});
    build_copy(b, source, copy);
    copy = build_cast(b, OP_MEMREF_CAST, copy, unique_type(b->ctx, any_layout));
    return build_cast(b, OP_MEMREF_CAST, copy, op_result(op)->type);
}

static void lower_op(Builder *b, Op *op, void *data)
{
    (void)data;
    if (is_op(op, OP_MEMREF_ATOMIC_RMW) || is_op(op, OP_MEMREF_GENERIC_ATOMIC_RMW))
        replace_op_with(op, lower_atomic(b, op));
    else if (is_op(op, OP_MEMREF_PREFETCH))
        lower_prefetch(b, op);
    else if (is_op(op, OP_BUFFERIZATION_CLONE))
        replace_op_with(op, lower_clone(b, op));
    else if (is_op(op, OP_MEMREF_TRANSPOSE) || is_op(op, OP_MEMREF_RESHAPE) ||
             is_op(op, OP_MEMREF_VIEW) || is_op(op, OP_MEMREF_MEMORY_SPACE_CAST))
        replace_op_with(op, lower_view(b, op));
}

void lower_memory_ops(Op *module, const PassInput *input)
{
    if (!may_hold(module, NAMES("memref.atomic", "memref.generic_atomic", "memref.prefetch",
                                "memref.transpose", "memref.reshape", "memref.view",
                                "memref.memory_space_cast", "bufferization.clone")))
        return;
    /* A parallel loop must see its atomic updates, or it would promise that it has no races. */
    lower_affine(module, input);
    lower_control_flow(module, input);
    rewrite_once(module, lower_op, NULL);
}
