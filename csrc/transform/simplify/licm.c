/* Hoists ops without effects out of loops, also from under the loops' branches. */
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/loops/dependence.h"
#include "transform/passes.h"

/* A list's own words are always there to read, and only `vecir.resize` changes them. */
static bool keeps_its_items(Op *loop, const Value *list)
{
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops) {
        if (is_op(op, OP_VECIR_RESIZE) &&
            (op_operand(op, 0) == list || !are_plainly_apart(op_operand(op, 0), list)))
            return false;
        FOR_EACH (operand, op->operands)
            if (is_op(op, OP_FUNC_CALL) && is_list_type(operand->type))
                return false;
    }
    return true;
}

static void hoist_from(Op *loop, Op *holder)
{
    FOR_EACH (region, holder->regions) {
        FOR_EACH (block, region->blocks) {
            FOR_EACH_OP (op, block) {
                if ((is_op(op, OP_SCF_IF) && !op_attr(op, COLD_ATTR)) ||
                    is_op(op, OP_VECIR_ATTEMPT) || op_attr(op, RESUMES_ATTR))
                    hoist_from(loop, op);
                bool invariant = is_speculatable(op) || is_op(op, OP_VECIR_ITEMS);
                FOR_EACH (operand, op->operands)
                    invariant = invariant && !is_defined_inside(operand, loop);
                if (invariant &&
                    (!is_op(op, OP_VECIR_ITEMS) || keeps_its_items(loop, op_operand(op, 0))))
                    move_op(op, loop->block, loop);
            }
        }
    }
}

static void hoist(Builder *b, Op *op, void *data)
{
    (void)b, (void)data;
    /* Hoisting out of a version's driver gains nothing: it mostly runs once, and may skip its fast
     * loop altogether. */
    if ((is_loop(op) && !op_attr(op, RESUMES_ATTR)) || is_op(op, OP_SCF_PARALLEL) ||
        is_op(op, OP_AFFINE_FOR))
        hoist_from(op, op);
}

void hoist_invariants_of(Op *loop)
{
    rewrite_once(loop, hoist, NULL);
    hoist_from(loop, loop);
}

void hoist_loop_invariants(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("scf.", "affine.for")))
        rewrite_once(module, hoist, NULL);
}
