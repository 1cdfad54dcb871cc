/* New buffers have no layout, and a slice has one. Where buffers meet, in a loop, a branch or a
 * call, they get the most general layout if any of them needs one. */
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "transform/bufferize/bufferize.h"

Type *buffer_type(Type *tensor, bool is_strided)
{
    Context *ctx = tensor->ctx;
    Type key = *tensor;
    key.kind = TYPE_MEMREF;
    if (is_strided && !tensor->unranked)
        key.layout = strided_attr(ctx, DYNAMIC, ints_filled(ctx->arena, rank_of(tensor), DYNAMIC));
    return unique_type(ctx, key);
}

/* Follows a buffer on from one use, also into a callee. */
static void push_successors(Bufferizer *z, Map *seen, Values *tensors, const Use *use)
{
    Targets next = is_reshape(use->user) ? (Targets){0} : buffer_successors(use);
    FOR_EACH (tensor, next)
        push_unseen(z->arena, seen, tensors, tensor);
    Block *body = is_op(use->user, OP_FUNC_CALL) ? op_block(callee_of(use->user), 0) : NULL;
    if (body && z->options.converts_signatures)
        push_unseen(z->arena, seen, tensors, body->args.items[use_position(use)]);
}

static bool is_faster_without_gaps(const Op *op)
{
    for (const Op *around = op; around; around = parent_op(around))
        if (is_linalg(around))
            return true;
    return is_op(op, OP_VECTOR_TRANSFER_READ) || is_op(op, OP_VECTOR_TRANSFER_WRITE) ||
           is_op(op, OP_BUFFERIZATION_TO_BUFFER);
}

/* Python copies an array that lacks the layout of its argument, which pays only for some ops. */
static bool takes_any_layout(Bufferizer *z, Value *arg)
{
    if (z->options.layout != LAYOUT_INFERRED)
        return z->options.layout == LAYOUT_DYNAMIC;
    Map seen = {0};
    Values tensors = VALUES(arg);
    FOR_EACH (tensor, tensors) {
        FOR_EACH_USE (use, tensor) {
            if (may_leave_row(use->user) || is_reshape(use->user) ||
                (z->options.for_python && is_faster_without_gaps(use->user)))
                return false;
            push_successors(z, &seen, &tensors, use);
        }
    }
    return true;
}

static void mark_result(Bufferizer *z, Values *strided, Summary *summary, int position)
{
    summary->results[position].is_strided = true;
    FOR_EACH (call, summary->calls)
        push_unseen(z->arena, &z->strided, strided, call->results.items[position]);
}

static bool starts_with_layout(const Value *tensor)
{
    Op *op = tensor->op;
    if (is_op(op, OP_BUFFERIZATION_TO_TENSOR))
        return op_operand(op, 0)->type->layout;
    return is_op(op, OP_TENSOR_EXTRACT_SLICE) ||
           (is_op(op, OP_TENSOR_CAST) && op_operand(op, 0)->type->unranked);
}

static void mark_sources(Bufferizer *z, Values *strided, Summary *summary)
{
    Block *body = op_block(summary->function, 0);
    bool is_opaque = !body || !z->options.converts_signatures;
    for (int i = 0; i < summary->signature->results.count; i++)
        if (is_tensor(summary->signature->results.items[i]) &&
            (z->options.layout == LAYOUT_DYNAMIC ||
             (is_opaque && z->options.layout == LAYOUT_INFERRED)))
            mark_result(z, strided, summary, i);
    if (!body)
        return;
    bool has_known_callers = !is_opaque && summary->calls.count && !is_public(summary->function) &&
                             z->options.layout == LAYOUT_INFERRED;
    FOR_EACH (arg, body->args)
        if (is_tensor(arg->type) && !has_known_callers && takes_any_layout(z, arg))
            push_unseen(z->arena, &z->strided, strided, arg);
    Ops ops = nested_ops(summary->function);
    FOR_EACH (op, ops)
        FOR_EACH (result, op->results)
            if (starts_with_layout(result))
                push_unseen(z->arena, &z->strided, strided, result);
}

void infer_layouts(Bufferizer *z)
{
    Values strided = {0};
    FOR_EACH (summary, z->functions)
        mark_sources(z, &strided, summary);
    FOR_EACH (tensor, strided) {
        FOR_EACH_USE (use, tensor) {
            push_successors(z, &z->strided, &strided, use);
            if (is_op(use->user, OP_FUNC_RETURN) && z->options.converts_signatures)
                mark_result(z, &strided, map_get(&z->summaries, parent_op(use->user)),
                            use_position(use));
        }
    }
}
