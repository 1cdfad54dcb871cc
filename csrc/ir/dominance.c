#include "ir/dominance.h"

/* A block dominates those whose `dominance_start` lies in its own [start, end). While the tree is
 * made, the start holds the block's place in reverse postorder. */
enum { UNREACHED = -1 };

static Blocks successors_of(const Block *block)
{
    return block->last ? block->last->successors : (Blocks){0};
}

static Blocks reverse_postorder(Arena *arena, Region *region)
{
    FOR_EACH (block, region->blocks)
        block->dominance_start = block->dominance_end = UNREACHED;

    /* On the stack, `dominance_end` counts the successors already tried. */
    Blocks postorder = {0}, stack = {0};
    PUSH(arena, stack, region->blocks.items[0]);
    LAST(stack)->dominance_end = 0;
    while (stack.count) {
        Block *block = LAST(stack);
        Blocks successors = successors_of(block);
        if (!successors.count || block->dominance_end == successors.count) {
            PUSH(arena, postorder, stack.items[--stack.count]);
            continue;
        }
        Block *next = successors.items[successors.count - ++block->dominance_end];
        if (next->dominance_end == UNREACHED) {
            next->dominance_end = 0;
            PUSH(arena, stack, next);
        }
    }

    Blocks order = {NEW_ARRAY(arena, Block *, postorder.count), postorder.count, 0};
    for (int i = 0; i < order.count; i++) {
        order.items[i] = postorder.items[order.count - 1 - i];
        order.items[i]->dominance_start = i;
    }
    return order;
}

static int64_t common_dominator(Ints parents, int64_t a, int64_t b)
{
    while (a != b) {
        if (a > b)
            a = parents.items[a];
        else
            b = parents.items[b];
    }
    return a;
}

static Ints *predecessors_in(Arena *arena, Blocks order)
{
    Ints *predecessors = NEW_ARRAY(arena, Ints, order.count);
    for (int from = order.count - 1; from >= 0; from--) {
        Blocks successors = successors_of(order.items[from]);
        FOR_EACH (to, successors)
            PUSH(arena, predecessors[to->dominance_start], from);
    }
    return predecessors;
}

/* The iterative algorithm of Cooper, Harvey and Kennedy. Predecessors come latest first, so that
 * where a chain of blocks shares one exit, the chain is climbed once. */
static Ints immediate_dominators(Arena *arena, Blocks order)
{
    Ints parents = ints_filled(arena, order.count, UNREACHED);
    Ints *predecessors = predecessors_in(arena, order);
    parents.items[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (int to = 1; to < order.count; to++) {
            int64_t met = UNREACHED;
            FOR_EACH (from, predecessors[to])
                if (parents.items[from] != UNREACHED)
                    met = met == UNREACHED ? from : common_dominator(parents, from, met);
            changed |= met != parents.items[to];
            parents.items[to] = met;
        }
    }
    return parents;
}

Blocks order_blocks(Region *region)
{
    if (region->blocks.count <= 1) {
        FOR_EACH (block, region->blocks)
            block->dominance_start = 0, block->dominance_end = 1;
        return SLICE(region->blocks, 0, region->blocks.count);
    }

    Arena *arena = region->blocks.items[0]->ctx->arena;
    Blocks order = reverse_postorder(arena, region);
    Ints parents = immediate_dominators(arena, order);
    Ints sizes = ints_filled(arena, order.count, 1);
    for (int i = order.count - 1; i > 0; i--)
        sizes.items[parents.items[i]] += sizes.items[i];

    /* Each subtree takes the next free stretch of its parent's interval. */
    order.items[0]->dominance_end = 1;
    for (int i = 1; i < order.count; i++) {
        Block *block = order.items[i], *parent = order.items[parents.items[i]];
        block->dominance_start = parent->dominance_end;
        block->dominance_end = block->dominance_start + 1;
        parent->dominance_end += (int)sizes.items[i];
    }
    return order;
}

bool is_reachable(const Block *block)
{
    return block->dominance_start != UNREACHED;
}

bool block_reaches(const Block *block, const Op *op)
{
    while (op->block->region != block->region) {
        op = parent_op(op);
        if (!op || has_trait(op, TRAIT_ISOLATED))
            return false;
    }
    int position = op->block->dominance_start;
    return !is_reachable(op->block) ||
           (block->dominance_start <= position && position < block->dominance_end);
}
