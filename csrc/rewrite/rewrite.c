#include "rewrite/rewrite.h"

#include "ir/dominance.h"

void rewrite_once(Op *root, Lowering *lower, void *data)
{
    FOR_EACH (region, root->regions) {
        FOR_EACH (block, region->blocks) {
            FOR_EACH_OP (op, block) {
                if (!has_trait(op, TRAIT_SEALED))
                    rewrite_once(op, lower, data);
                Builder b = builder_before(op);
                lower(&b, op, data);
            }
        }
    }
}

bool is_dead(const Op *op)
{
    return !has_trait(op, TRAIT_TERMINATOR | TRAIT_SYMBOL | TRAIT_SYMBOL_TABLE) &&
           results_are_unused(op) && !(effects_of(op) & LASTING_EFFECTS);
}

/* Backwards, so that a whole chain goes in one walk. */
bool remove_dead_ops(Op *root)
{
    bool removed = false;
    FOR_EACH (region, root->regions) {
        for (int i = region->blocks.count - 1; i >= 0; i--) {
            for (Op *op = region->blocks.items[i]->last, *earlier; op; op = earlier) {
                earlier = op->prev;
                if (is_dead(op)) {
                    erase_op(op);
                    removed = true;
                } else {
                    removed |= remove_dead_ops(op);
                }
            }
        }
    }
    return removed;
}

/* The constants at the start of one function. */
typedef struct {
    Block *entry;
    Op *last;
    Map by_value;
} Pool;

static void pool_constant(Pool *pool, Op *op)
{
    Attr *value = op_attr(op, "value");
    Op *twin = map_get(&pool->by_value, value);
    if (twin && twin != op && twin->def == op->def &&
        op_result(twin)->type == op_result(op)->type) {
        replace_op(op, twin->results);
    } else if (twin != op) {
        move_op(op, pool->entry, pool->last ? pool->last->next : pool->entry->first);
        map_put(op->ctx->arena, &pool->by_value, value, op);
        pool->last = op;
    }
}

static void pool_constants(Op *root, Pool *pool)
{
    Pool own = {0};
    if (has_trait(root, TRAIT_ISOLATED) || !pool) {
        own.entry = op_block(root, 0);
        pool = &own;
    }
    FOR_EACH (region, root->regions) {
        FOR_EACH (block, region->blocks) {
            FOR_EACH_OP (op, block) {
                if (has_trait(op, TRAIT_CONSTANT))
                    pool_constant(pool, op);
                else if (op->regions.count)
                    pool_constants(op, pool);
            }
        }
    }
}

static bool simplify(Op *op, Pattern *pattern)
{
    Builder b = builder_before(op);
    Value *folded = fold_op(&b, op);
    if (!folded)
        return pattern(&b, op);
    replace_op_with(op, folded);
    return true;
}

/* Forwards, so that a chain folds in one walk. After a change it resumes with the ops that the
 * change built. */
static bool walk_forwards(Op *root, Pattern *pattern)
{
    bool changed = false;
    FOR_EACH (region, root->regions) {
        Blocks order = order_blocks(region);
        FOR_EACH (block, order) {
            for (Op *op = block->first; op;) {
                changed |= !has_trait(op, TRAIT_SEALED) && walk_forwards(op, pattern);
                Op *earlier = op->prev;
                bool simplified = simplify(op, pattern);
                op = !simplified ? op->next : earlier ? earlier->next : block->first;
                changed |= simplified;
            }
        }
    }
    return changed;
}

/* Each walk takes linear time. Stopping early loses only simplifications. */
void rewrite_greedily(Op *root, Pattern *pattern)
{
    enum { MOST_ROUNDS = 10 };
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        pool_constants(root, NULL);
        changed = walk_forwards(root, pattern);
        changed |= remove_dead_ops(root);
    }
}
