#include "transform/analysis.h"

#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/scf/scf.h"

bool is_speculatable(const Op *op)
{
    int64_t divisor;
    if (is_division(op))
        return get_constant_int(op_operand(op, 1), &divisor) && divisor != 0 && divisor != -1;
    return !has_trait(op, EFFECTS | TRAIT_TERMINATOR) && op->regions.count == 0;
}

typedef struct {
    Arena *arena;
    Map seen;
    Values aliases;
} Search;

static void add_aliases(Search *search, Values values, Type *element)
{
    FOR_EACH (value, values) {
        if (is_memref(value->type) && element_of(value->type->element) == element &&
            !map_get(&search->seen, value)) {
            map_put(search->arena, &search->seen, value, value);
            PUSH(search->arena, search->aliases, value);
        }
    }
}

/* A value that a branch, a loop or a yield passes on arrives at the same distance from the end of
 * its list. */
static void add_counterpart(Search *search, Values targets, const Use *use, Type *element)
{
    int position = targets.count - (use->user->operands.count - use_position(use));
    if (position >= 0 && position < targets.count)
        add_aliases(search, SLICE(targets, position, position + 1), element);
}

static void follow(Search *search, const Use *use, Type *element)
{
    Op *op = use->user;
    if ((is_op(op, OP_FUNC_CALL) || is_op(op, OP_VECIR_LAUNCH)) && op_block(callee_of(op), 0))
        add_counterpart(search, op_block(callee_of(op), 0)->args, use, element);
    FOR_EACH (successor, op->successors)
        add_aliases(search, successor->args, element);

    Op *holder = has_trait(op, TRAIT_TERMINATOR) ? parent_op(op) : op;
    if (holder->regions.count == 0) {
        add_aliases(search, op->results, element);
    } else if (!has_trait(holder, TRAIT_ISOLATED)) {
        add_counterpart(search, holder->results, use, element);
        FOR_EACH (region, holder->regions)
            FOR_EACH (block, region->blocks)
                add_counterpart(search, block->args, use, element);
    }
}

static bool writes_through(const Use *use)
{
    Op *op = use->user;
    Value *buffer = op_operand(op, use_position(use));
    if (is_op(op, OP_FUNC_CALL_INDIRECT))
        return true;
    /* A raw pointer can be written through unseen. */
    if (is_op(op, OP_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX))
        return !op_attr(op, COMPARED_ONLY_ATTR);
    if (is_op(op, OP_BUFFERIZATION_TO_TENSOR))
        return op_attr(op, "writable");
    if (is_linalg(op))
        return use_position(use) >= linalg_inputs(op).count;
    return has_trait(op, TRAIT_WRITES) && !is_op(op, OP_MEMREF_DEALLOC) &&
           (op_named(op, "base") == buffer || op_named(op, "target") == buffer);
}

bool may_be_written(Value *buffer)
{
    Type *element = element_of(buffer->type->element);
    Search search = {.arena = element->ctx->arena};
    add_aliases(&search, VALUES(buffer), element);
    FOR_EACH (alias, search.aliases) {
        FOR_EACH_USE (use, alias) {
            if (writes_through(use))
                return true;
            follow(&search, use, element);
        }
    }
    return false;
}

bool is_cold(const Op *op)
{
    for (Op *around; (around = parent_op(op)); op = around)
        if (is_op(around, OP_SCF_IF) && op_attr(around, COLD_ATTR) &&
            op->block == op_block(around, 0))
            return true;
    return false;
}
