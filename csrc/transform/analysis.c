#include "transform/analysis.h"

#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"

Op *holder_of(const Value *value)
{
    return value->op ? value->op : value->block->region->op;
}

Op *ancestor_in(Op *op, const Block *block)
{
    while (op && op->block != block)
        op = parent_op(op);
    return op;
}

bool precedes(const Op *op, Op *place)
{
    Op *later = ancestor_in(place, op->block);
    while (op && later && op != later)
        op = op->next;
    return op && later;
}

bool is_in_loop(const Op *op)
{
    Op *parent = parent_op(op);
    return parent && ((is_loop(parent) && !op_attr(parent, RESUMES_ATTR)) || is_in_loop(parent));
}

bool is_cold(const Op *op)
{
    for (Op *around; (around = parent_op(op)); op = around)
        if (op_attr(around, FALLBACK_ATTR) ||
            (op_attr(around, COLD_ATTR) && op->block == op_block(around, 0)))
            return true;
    return false;
}

Builder builder_outside_mask(Op *op)
{
    return builder_before(is_op(parent_op(op), OP_VECTOR_MASK) ? parent_op(op) : op);
}

bool is_speculatable(const Op *op)
{
    int64_t divisor;
    if (is_division(op))
        return get_constant_int(op_operand(op, 1), &divisor) && divisor != 0 && divisor != -1;
    return !has_trait(op, EFFECTS | TRAIT_TERMINATOR) && op->regions.count == 0;
}

bool is_math_op(const Op *op)
{
    return starts_with(op->def->name, "math.");
}

bool is_unsigned_cast(const Op *op)
{
    return is_op(op, OP_ARITH_EXTUI) || is_op(op, OP_ARITH_INDEX_CASTUI);
}

bool is_packed_access(const Op *op)
{
    return is_op(op, OP_VECTOR_EXPANDLOAD) || is_op(op, OP_VECTOR_COMPRESSSTORE);
}

bool exposes_buffer(const Op *op)
{
    return is_op(op, OP_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX) &&
           !op_attr(op, COMPARED_ONLY_ATTR);
}

void push_unseen(Arena *arena, Map *seen, Values *values, Value *value)
{
    if (!map_get(seen, value)) {
        map_put(arena, seen, value, value);
        PUSH(arena, *values, value);
    }
}

Value *counterpart_in(Values targets, const Use *use)
{
    int position = targets.count - (use->user->operands.count - use_position(use));
    return position >= 0 ? targets.items[position] : NULL;
}

typedef struct {
    Arena *arena;
    Type *element;
    Map seen;
    Values aliases;
} Search;

static void add_alias(Search *search, Value *value)
{
    if (value && is_memref(value->type) && element_of(value->type->element) == search->element)
        push_unseen(search->arena, &search->seen, &search->aliases, value);
}

/* What is put into one list may be taken out of any. */
static void follow_into_lists(Search *search, Op *put)
{
    Op *module = parent_op(enclosing_function(put));
    if (map_get(&search->seen, search->element))
        return;
    map_put(search->arena, &search->seen, search->element, put);
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_VECIR_GET))
            add_alias(search, op_result(op));
}

static void follow(Search *search, const Use *use)
{
    Op *op = use->user;
    search->element = element_of(used_value(use)->type->element);
    if (is_op(op, OP_VECIR_PUT) && use_position(use) == 0)
        follow_into_lists(search, op);
    /* Rows that are an argument stand for the arrays that they describe. */
    if (is_op(op, OP_VECIR_RETYPE) || is_op(op, OP_VECIR_GET))
        push_unseen(search->arena, &search->seen, &search->aliases, op_result(op));
    if ((is_op(op, OP_FUNC_CALL) || is_op(op, OP_VECIR_LAUNCH)) && op_block(callee_of(op), 0))
        add_alias(search, counterpart_in(op_block(callee_of(op), 0)->args, use));
    FOR_EACH (successor, op->successors)
        FOR_EACH (arg, successor->args)
            add_alias(search, arg);
    Op *holder = has_trait(op, TRAIT_TERMINATOR) ? parent_op(op) : op;
    if (holder->regions.count == 0) {
        FOR_EACH (result, op->results)
            add_alias(search, result);
    } else if (!has_trait(holder, TRAIT_ISOLATED)) {
        add_alias(search, counterpart_in(holder->results, use));
        FOR_EACH (region, holder->regions)
            FOR_EACH (block, region->blocks)
                add_alias(search, counterpart_in(block->args, use));
    }
}

static bool writes_through(const Use *use)
{
    Op *op = use->user;
    Value *buffer = used_value(use);
    if (is_op(op, OP_FUNC_CALL_INDIRECT) || exposes_buffer(op))
        return true;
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
    Search search = {.arena = element->ctx->arena, .element = element};
    add_alias(&search, buffer);
    FOR_EACH (alias, search.aliases) {
        FOR_EACH_USE (use, alias) {
            if (writes_through(use))
                return true;
            follow(&search, use);
        }
    }
    return false;
}
