#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"

static Values kept_values(Arena *arena, Values values, int skipped, const bool *keep)
{
    Values kept = SLICE(values, 0, skipped);
    for (int i = skipped; i < values.count; i++)
        if (keep[i - skipped])
            PUSH(arena, kept, values.items[i]);
    return kept;
}

/* Remakes a `for` or an `if` with only some of its results. The others, and the block arguments
 * that go with them, must be unused but for the yields. */
static void keep_results(Builder *b, Op *op, const bool *keep)
{
    OpSpec spec = spec_of(op);
    Values results = kept_values(b->arena, op->results, 0, keep);
    spec.results = types_of(b->ctx, results);
    if (is_op(op, OP_SCF_FOR))
        spec.operands = kept_values(b->arena, op->operands, 3, keep);
    spec.regions = op->regions;
    op->regions = (Regions){0};

    FOR_EACH (region, spec.regions) {
        FOR_EACH (block, region->blocks) {
            Op *yield = block->last;
            Builder end = builder_before(yield);
            build_yield(&end, kept_values(b->arena, yield->operands, 0, keep));
            erase_op(yield);
            block->args = kept_values(b->arena, block->args, is_op(op, OP_SCF_FOR), keep);
            for (int i = 0; i < block->args.count; i++)
                block->args.items[i]->position = i;
        }
    }
    Op *smaller = build_op(b, spec);
    for (int i = 0; i < results.count; i++)
        replace_uses(results.items[i], smaller->results.items[i]);
    erase_op(op);
}

/* A carried value that never changes -> its initial value; one that nothing reads goes. */
static bool drop_carried_values(Builder *b, Op *loop)
{
    bool *keep = NEW_ARRAY(b->arena, bool, loop->results.count), keeps_all = true;
    for (int i = 0; i < loop->results.count; i++) {
        Value *init = for_inits(loop).items[i], *arg = for_carried(loop).items[i];
        Value *next = yielded(loop, 0).items[i], *result = loop->results.items[i];
        if (next == arg || next == init) {
            replace_uses(arg, init);
            replace_uses(result, init);
        }
        keep[i] = arg->uses || result->uses;
        keeps_all &= keep[i];
    }
    if (!keeps_all)
        keep_results(b, loop, keep);
    return !keeps_all;
}

/* A loop that never runs -> its initial values */
bool simplify_for(Builder *b, Op *loop)
{
    int64_t lower, upper;
    bool never_runs =
        for_lower(loop) == for_upper(loop) ||
        (get_constant_int(for_lower(loop), &lower) && get_constant_int(for_upper(loop), &upper) &&
         upper <= lower && !op_attr(loop, "unsignedCmp"));
    if (!never_runs)
        return drop_carried_values(b, loop);
    replace_op(loop, for_inits(loop));
    return true;
}

/* A result that both branches take from outside -> a select; an unused one goes. */
static bool drop_if_results(Builder *b, Op *op)
{
    bool *keep = NEW_ARRAY(b->arena, bool, op->results.count), keeps_all = true;
    for (int i = 0; i < op->results.count; i++) {
        Value *result = op->results.items[i];
        Value *if_true = yielded(op, 0).items[i], *if_false = yielded(op, 1).items[i];
        bool selectable = if_true == if_false || !is_tensor(result->type);
        if (result->uses && selectable && !is_defined_inside(if_true, op) &&
            !is_defined_inside(if_false, op))
            replace_uses(result, build_select(b, op_operand(op, 0), if_true, if_false));
        keep[i] = result->uses != NULL;
        keeps_all &= keep[i];
    }
    if (!keeps_all)
        keep_results(b, op, keep);
    return !keeps_all;
}

/* if true {a} else {b} -> a;  an empty else goes */
bool simplify_if(Builder *b, Op *op)
{
    int64_t condition;
    if (get_constant_int(op_operand(op, 0), &condition)) {
        Block *taken = op_block(op, condition ? 0 : 1);
        replace_op(op, taken ? inline_block(taken, op, NO_VALUES) : NO_VALUES);
        return true;
    }
    Block *otherwise = op_block(op, 1);
    if (op->results.count == 0 && otherwise && otherwise->first == otherwise->last) {
        op->regions.items[1]->blocks.count = 0;
        return true;
    }
    return drop_if_results(b, op);
}
