/* Frees each of a kernel's arrays once its last use has passed.
 *
 * Which buffer a memref is may show only at run time, after a branch or a loop. So nothing is freed
 * by name: a sweep frees all that the function has allocated, but for the memrefs still in use. */
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/attributes.h"
#include "dialect/vecir/vecir.h"
#include "transform/analysis.h"
#include "transform/passes.h"

static bool gives_memref(const Op *op)
{
    FOR_EACH (result, op->results)
        if (is_memref(result->type))
            return true;
    return false;
}

static bool takes_list(const Op *op)
{
    FOR_EACH (operand, op->operands)
        if (is_list_type(operand->type))
            return true;
    return false;
}

/* A callee cannot free what it takes out of a list, since its caller may still use that. */
static bool allocates(const Op *op)
{
    return is_op(op, OP_MEMREF_ALLOC) ||
           (is_op(op, OP_FUNC_CALL) && (gives_memref(op) || takes_list(op)));
}

/* Such a memref may leave its list while it is in use, so sweeps must spare it. But mostly the list
 * still holds it, so no sweep is added after its last use. */
static bool is_from_list(const Value *value)
{
    return is_op(value->op, OP_VECIR_ITEMS) || is_op(value->op, OP_VECIR_GET);
}

static bool holds_allocation(Op *root)
{
    Ops ops = with_nested(root);
    FOR_EACH (op, ops)
        if (allocates(op))
            return true;
    return false;
}

/* A set of memrefs, in the order in which they joined it. */
typedef struct {
    Map members;
    Values values;
} Live;

/* Adds the memrefs that `value` may be a view of. The function's arguments are left out, since it
 * has not allocated them. */
static void add_owners(Live *live, Value *value)
{
    Op *holder = holder_of(value);
    if (!is_memref(value->type) || is_function(holder))
        return;
    if (allocates(holder) || holder->regions.count || is_from_list(value))
        push_unseen(holder->ctx->arena, &live->members, &live->values, value);
    else
        FOR_EACH (operand, holder->operands)
            add_owners(live, operand);
}

/* Those from outside `op` that it uses, in its regions too. */
static Values used_by(Op *op, bool counts_operands)
{
    Live used = {0};
    Ops ops = counts_operands ? with_nested(op) : nested_ops(op);
    FOR_EACH (user, ops)
        FOR_EACH (operand, user->operands)
            add_owners(&used, operand);
    Values outer = {0};
    FOR_EACH (value, used.values)
        if (!is_defined_inside(value, op))
            PUSH(op->ctx->arena, outer, value);
    return outer;
}

static Values united(Arena *arena, Values first, Values second, const Op *without_results_of)
{
    Live all = {0};
    Values both = joined(arena, first, second);
    FOR_EACH (value, both)
        if (!without_results_of || value->op != without_results_of)
            push_unseen(arena, &all.members, &all.values, value);
    return all.values;
}

static void build_sweep(Builder b, Value *watermark, Values kept)
{
    build_op(
        &b, (OpSpec){.code = OP_VECIR_SWEEP, .operands = joined(b.arena, VALUES(watermark), kept)});
}

/* `live` holds what is used after the block. */
static void sweep_block(Block *block, Values live, Value *watermark)
{
    Arena *arena = block->ctx->arena;
    for (Op *op = block->last, *earlier; op && op != watermark->op; op = earlier) {
        earlier = op->prev;
        Values before = united(arena, live, used_by(op, true), op);
        bool makes = holds_allocation(op);
        /* The end of the call frees whatever is left. */
        bool is_last = !op->next || (is_op(op->next, OP_FUNC_RETURN) && is_public(parent_op(op)));
        Values all = united(arena, live, before, NULL);
        bool has_died = false;
        for (int i = live.count; i < all.count; i++)
            has_died |= !is_from_list(all.items[i]);
        if (!is_last && (has_died || (makes && !is_op(op, OP_MEMREF_ALLOC))))
            build_sweep(builder_after(op), watermark, live);
        if (makes && op->regions.count) {
            Values after = united(arena, live, used_by(op, false), op);
            FOR_EACH (region, op->regions)
                FOR_EACH (inner, region->blocks)
                    sweep_block(inner, after, watermark);
        }
        live = before;
    }
    /* An iteration may have been handed an array that it does not use. */
    if (is_loop(block->region->op))
        build_sweep(builder_at_start(block, block->region->op->loc), watermark, live);
}

/* A raw pointer would keep a buffer in use unseen. */
static bool can_follow_uses(Op *function)
{
    Ops ops = nested_ops(function);
    FOR_EACH (op, ops)
        if (exposes_buffer(op))
            return false;
    return function->regions.items[0]->blocks.count == 1;
}

void free_arrays(Op *module, const PassInput *input)
{
    (void)input;
    bool has_temporary = false;
    Ops ops = may_hold(module, NAMES("memref.alloc")) ? nested_ops(module) : (Ops){0};
    FOR_EACH (op, ops)
        has_temporary |= op_attr(op, TEMPORARY_ATTR) != NULL;
    FOR_EACH (op, ops) {
        if (!has_temporary || !is_op(op, OP_FUNC_FUNC) || !can_follow_uses(op) ||
            !holds_allocation(op))
            continue;
        Builder b = builder_at_start(op_block(op, 0), op->loc);
        sweep_block(op_block(op, 0), NO_VALUES, build_value(&b, (OpSpec){.code = OP_VECIR_MARK}));
    }
}
