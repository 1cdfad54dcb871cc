/* Merges an op into an equal one that dominates it. Checks merge too, since the first would have
 * failed already, and so do loads with no write between them. */
#include "dialect/scf/scf.h"
#include "ir/dominance.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"

typedef struct {
    Op *op;
    int epoch; /* of memory, for an op that reads it */
} Known;

typedef struct {
    Arena *arena;
    Table known;
    int epoch; /* grows wherever memory may have changed */
} Merger;

static uint64_t hash_op(const Op *op)
{
    uint64_t hash = hash_pointer(0, op->def);
    FOR_EACH (operand, op->operands)
        hash = hash_pointer(hash, operand);
    FOR_EACH (attr, op->attrs)
        hash = hash_pointer(hash, attr.value);
    return hash;
}

static bool is_equal_op(const void *known, const void *key)
{
    const Op *a = ((const Known *)known)->op, *b = key;
    bool same = a->def == b->def && a->operands.count == b->operands.count &&
                a->attrs.count == b->attrs.count && a->results.count == b->results.count;
    for (int i = 0; same && i < a->operands.count; i++)
        same = op_operand(a, i) == op_operand(b, i);
    for (int i = 0; same && i < a->def->slots.operand_count; i++)
        same = a->group_ends[i] == b->group_ends[i];
    for (int i = 0; same && i < a->attrs.count; i++)
        same = a->attrs.items[i].name == b->attrs.items[i].name &&
               a->attrs.items[i].value == b->attrs.items[i].value;
    for (int i = 0; same && i < a->results.count; i++)
        same = a->results.items[i]->type == b->results.items[i]->type;
    return same;
}

static void merge_op(Merger *m, Op *op)
{
    int epoch = has_trait(op, TRAIT_READS) ? m->epoch : 0;
    void **entry = table_entry(m->arena, &m->known, hash_op(op), is_equal_op, op);
    Known *known = *entry;
    if (known && known->epoch == epoch && block_reaches(known->op->block, op))
        replace_op(op, known->op->results);
    else
        *entry = arena_copy(m->arena, &(Known){op, epoch}, sizeof(Known));
}

/* The test of a `while` does not dominate its body in the IR, but it has always just run. So what
 * the body computes again can be handed over by the test instead. */
static void pass_to_body(Op *loop, Value *value, Value *again)
{
    Op *condition = op_block(loop, 0)->last;
    Builder b = builder_before(condition);
    Values args = op_group(condition, 1);
    PUSH(b.arena, args, value);
    build_condition(&b, op_operand(condition, 0), args);
    erase_op(condition);
    add_result(loop, value->type);
    replace_uses(again, add_block_arg(op_block(loop, 1), value->type));
}

static Op *twin_in_test(Merger *m, Op *loop, Op *op, const Map *twins)
{
    Op probe = *op;
    probe.operands = all_mapped(m->arena, twins, op->operands);
    const Known *known = table_find(&m->known, hash_op(&probe), is_equal_op, &probe);
    return known && known->op->block == op_block(loop, 0) && known->op->results.count == 1
               ? known->op
               : NULL;
}

static void reuse_loads_of_test(Merger *m, Op *loop)
{
    Map twins = {0};
    Ops repeated = {0};
    FOR_EACH_OP (op, op_block(loop, 0))
        if (effects_of(op) & TRAIT_WRITES)
            return;
    map_values(m->arena, &twins, op_block(loop, 1)->args, op_group(op_block(loop, 0)->last, 1));
    for (Op *op = op_block(loop, 1)->first; op && !(effects_of(op) & TRAIT_WRITES); op = op->next) {
        Op *twin = op->regions.count ? NULL : twin_in_test(m, loop, op, &twins);
        if (!twin)
            continue;
        map_values(m->arena, &twins, op->results, twin->results);
        PUSH(m->arena, repeated, op);
    }
    while (repeated.count) {
        Op *op = repeated.items[--repeated.count];
        if (has_trait(op, TRAIT_READS) && op_result(op)->uses)
            pass_to_body(loop, mapped(&twins, op_result(op)), op_result(op));
        if (!op_result(op)->uses)
            erase_op(op);
    }
}

static void merge_inside(Merger *m, Op *root)
{
    /* A region may run again after its own writes, and so may a block. */
    bool writes = effects_of(root) & TRAIT_WRITES;
    m->epoch += writes && !is_op(root, OP_SCF_IF);
    if (has_trait(root, TRAIT_SEALED))
        return;
    FOR_EACH (region, root->regions) {
        Blocks order = order_blocks(region);
        FOR_EACH (block, order) {
            m->epoch += writes && order.count > 1;
            FOR_EACH_OP (op, block) {
                if (op->regions.count)
                    merge_inside(m, op);
                else if (has_trait(op, TRAIT_WRITES))
                    m->epoch++;
                else if (!has_trait(op, TRAIT_ALLOCATES | TRAIT_TERMINATOR | TRAIT_SYMBOL))
                    merge_op(m, op);
            }
        }
    }
    if (is_op(root, OP_SCF_WHILE))
        reuse_loads_of_test(m, root);
}

void eliminate_common_subexpressions(Op *module, const PassInput *input)
{
    (void)input;
    merge_inside(&(Merger){.arena = module->ctx->arena}, module);
    remove_dead_ops(module);
}
