/* Replaces calls by the bodies of their functions. */
#include "dialect/func/func.h"
#include "dialect/vecir/attributes.h"
#include "transform/analysis.h"
#include "transform/passes.h"

static void add_references(Arena *arena, Map *used, const Attr *attr)
{
    if (attr->kind == ATTR_SYMBOL)
        map_put(arena, used, attr->text, (void *)attr);
    FOR_EACH (element, attr->elements)
        add_references(arena, used, element);
}

bool erase_unused_private_functions(Op *module)
{
    Map used = {0};
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        FOR_EACH (attr, op->attrs)
            add_references(module->ctx->arena, &used, attr.value);
    bool erased = false;
    FOR_EACH (op, ops) {
        if (is_op(op, OP_FUNC_FUNC) && !is_public(op) && !map_get(&used, op_text(op, "sym_name"))) {
            erase_op(op);
            erased = true;
        }
    }
    return erased;
}

/* The limits keep the module, and the stack, from growing without bound. */
enum { MOST_INLINED_OPS = 100000, DEEPEST_CALL = 20 };

typedef struct {
    Map entered, finished; /* a function that is only in the first is calling the current one */
    Map recursive;
    int ops_added;
    bool goes_by_cost;
    Map call_counts; /* for each function, an int */
} Inliner;

static bool is_straight(const Op *function)
{
    return is_op(op_block(function, 0)->last, OP_FUNC_RETURN);
}

/* Only a function's own region can take more blocks. */
static bool can_inline(Inliner *inliner, Op *call, Op *callee)
{
    return map_get(&inliner->finished, callee) && !map_get(&inliner->recursive, callee) &&
           op_block(callee, 0) && (is_straight(callee) || is_op(parent_op(call), OP_FUNC_FUNC)) &&
           !op_attr(callee, "no_inline") && !op_attr(call, "no_inline") &&
           inliner->ops_added < MOST_INLINED_OPS;
}

static int *call_count(Inliner *inliner, Op *callee)
{
    if (!map_get(&inliner->call_counts, callee))
        map_put(callee->ctx->arena, &inliner->call_counts, callee,
                NEW_ARRAY(callee->ctx->arena, int, 1));
    return map_get(&inliner->call_counts, callee);
}

static bool is_in_marked_loop(const Op *op)
{
    while (op && !op_attr(op, LANES_ATTR) && !op_attr(op, PARALLEL_ATTR))
        op = parent_op(op);
    return op != NULL;
}

/* A loop with a call in it runs neither in SIMD nor on threads. Elsewhere, inlining may add only so
 * many ops to the module for each callee. */
static bool pays_to_inline(Inliner *inliner, Op *call, Op *callee)
{
    enum { CALL_SIZE = 15, GROWTH = 150, GROWTH_FOR_LOOPS = 1200 };
    Ops ops = nested_ops(callee);
    int64_t size = 0;
    FOR_EACH (op, ops) {
        if (is_op(op, OP_LLVM_ALLOCA) || (is_op(op, OP_MEMREF_ALLOCA) && op->operands.count))
            return false; /* it would last until the caller returns */
        size += is_op(op, OP_FUNC_CALL) ? CALL_SIZE : 1;
    }
    int64_t growth = size * (*call_count(inliner, callee) - 1);
    return !is_public(callee) && is_straight(callee) &&
           (size < 2 * CALL_SIZE || is_in_marked_loop(call) ||
            growth <= (is_in_loop(call) ? GROWTH_FOR_LOOPS : GROWTH));
}

static void replace_with_branch(Op *op, Block *target, Values results)
{
    Builder b = builder_before(op);
    build_op(&b,
             (OpSpec){.code = OP_CF_BR, .operands = op->operands, .successors = BLOCKS(target)});
    replace_op(op, results);
}

/* The call becomes a branch to a copy of the callee's blocks, which return to the ops after it. */
static void inline_blocks(Op *call, Op *callee)
{
    Region *region = call->block->region;
    Block *rest = create_block(call->ctx, types_of(call->ctx, call->results));
    while (call->next)
        move_op(call->next, rest, NULL);
    Builder aside = builder_at_end(create_block(call->ctx, NO_TYPES), call->loc);
    Op *copy = clone_op(&aside, callee, &(Map){0});
    FOR_EACH (block, copy->regions.items[0]->blocks) {
        append_block(region, block);
        if (is_op(block->last, OP_FUNC_RETURN))
            replace_with_branch(block->last, rest, NO_VALUES);
    }
    append_block(region, rest);
    replace_with_branch(call, op_block(copy, 0), rest->args);
}

/* Callees first, so that each body is copied with its own calls already inlined. */
static void inline_into(Inliner *inliner, Op *function, int depth)
{
    Arena *arena = function->ctx->arena;
    if (map_get(&inliner->entered, function) || depth > DEEPEST_CALL)
        return;
    map_put(arena, &inliner->entered, function, function);
    Ops ops = nested_ops(function);
    for (int i = 0; i < ops.count; i++) {
        Op *call = ops.items[i];
        if (!is_op(call, OP_FUNC_CALL))
            continue;
        Op *callee = callee_of(call);
        if (map_get(&inliner->entered, callee) && !map_get(&inliner->finished, callee))
            map_put(arena, &inliner->recursive, callee, callee);
        inline_into(inliner, callee, depth + 1);
        if (!can_inline(inliner, call, callee) ||
            (inliner->goes_by_cost && !pays_to_inline(inliner, call, callee)))
            continue;
        inliner->ops_added += nested_ops(callee).count;
        if (!is_straight(callee)) {
            inline_blocks(call, callee);
            continue;
        }
        /* The calls that stayed in the callee may pay here, inside a loop. */
        Builder b = builder_before(call);
        Op *before = call->prev;
        Values results = clone_body(&b, op_block(callee, 0), call->operands, &(Map){0});
        for (Op *op = call->prev; op != before && inliner->goes_by_cost; op = op->prev) {
            Ops copies = with_nested(op);
            FOR_EACH (copy, copies) {
                if (is_op(copy, OP_FUNC_CALL)) {
                    *call_count(inliner, callee_of(copy)) += *call_count(inliner, callee) > 1;
                    PUSH(arena, ops, copy);
                }
            }
        }
        replace_op(call, results);
    }
    map_put(arena, &inliner->finished, function, function);
}

void inline_calls(Op *module, const PassInput *input)
{
    Inliner inliner = {.goes_by_cost = read_flag(input, "by-cost")};
    if (inliner.goes_by_cost && !may_hold(module, NAMES("func.call")))
        return;
    canonicalize_ops(module, input);
    if (inliner.goes_by_cost) {
        merge_twin_functions(module);
        erase_unused_private_functions(module);
    }
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_FUNC_CALL))
            ++*call_count(&inliner, callee_of(op));
    FOR_EACH (op, ops)
        if (is_op(op, OP_FUNC_FUNC))
            inline_into(&inliner, op, 0);
    for (int round = 0; round < DEEPEST_CALL && erase_unused_private_functions(module); round++)
        continue;
    canonicalize_ops(module, input);
    if (inliner.goes_by_cost) {
        eliminate_common_subexpressions(module, input);
        canonicalize_ops(module, input);
        hoist_loop_invariants(module, input);
    }
    erase_unused_private_functions(module);
}
