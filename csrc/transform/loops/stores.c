/* if c: ...; a[i] = x  else: ...; a[i] = y  ->  a[i] = x if c else y, which needs no mask. */
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/loops/plan.h"

static Op *final_store(Op *branch, int region)
{
    Block *block = op_block(branch, region);
    return block && is_op(block->last->prev, OP_MEMREF_STORE) ? block->last->prev : NULL;
}

static bool is_same_index(Plan *plan, Value *x, Value *y)
{
    const Linear *f = linear_form(plan, x), *g = linear_form(plan, y);
    return x == y || (f && g && f->in_range && g->in_range && same_value(f->base, g->base) &&
                      same_value(f->stride, g->stride) && f->offset == g->offset &&
                      f->inner == g->inner && f->inner_sign == g->inner_sign);
}

/* A store that may be the end of an update has to stay beside its load. */
static bool is_only_stored_to(const Plan *plan, const Value *base)
{
    FOR_EACH_USE (use, base)
        if (is_op(use->user, OP_MEMREF_LOAD) && is_inside(use->user, plan->loop))
            return false;
    return true;
}

static void merge_stores_of(Plan *plan, Op *branch)
{
    Op *stores[] = {final_store(branch, 0), final_store(branch, 1)};
    if (!stores[0] || !stores[1] || access_base(stores[0]) != access_base(stores[1]) ||
        !is_only_stored_to(plan, access_base(stores[0])))
        return;
    Values first = access_indices(stores[0]), second = access_indices(stores[1]), indices = {0};
    for (int d = 0; d < first.count; d++)
        if (!is_same_index(plan, first.items[d], second.items[d]))
            return;

    Builder b = builder_after(branch);
    b.loc = stores[0]->loc;
    FOR_EACH (index, first)
        PUSH(b.arena, indices,
             is_defined_inside(index, branch)
                 ? build_valid_index(plan, &b, *linear_form(plan, index))
                 : index);
    Value *stored = add_result(branch, op_named(stores[0], "value")->type);
    build_store(&b, stored, access_base(stores[0]), indices);
    for (int region = 0; region < 2; region++) {
        add_operand(op_block(branch, region)->last, op_named(stores[region], "value"));
        erase_op(stores[region]);
    }
}

void merge_final_stores(Plan *plan)
{
    Ops ops = nested_ops(plan->loop);
    for (int i = ops.count - 1; i >= 0; i--)
        if (is_op(ops.items[i], OP_SCF_IF))
            merge_stores_of(plan, ops.items[i]);
}
