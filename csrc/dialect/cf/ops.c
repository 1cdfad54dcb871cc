#include "dialect/cf/cf.h"

void verify_branch_weights(Op *op)
{
    if (op_attr(op, "branch_weights") && op_ints(op, "branch_weights").count != 2)
        op_error(op, "needs one weight for each of its two successors");
}

/* cond_br true, ^a, ^b -> br ^a */
static bool decide_branch(Builder *b, Op *op)
{
    int64_t condition;
    if (!get_constant_int(op_operand(op, 0), &condition))
        return false;
    int taken = condition ? 0 : 1;
    build_op(b, (OpSpec){.code = OP_CF_BR,
                         .operands = successor_args(op, taken),
                         .successors = BLOCKS(op->successors.items[taken])});
    erase_op(op);
    return true;
}

/* assert true -> nothing */
bool erase_if_condition_holds(Builder *b, Op *op)
{
    (void)b;
    if (!is_constant_int(op_named(op, "condition"), true))
        return false;
    erase_op(op);
    return true;
}

#define OP DEFINE_OP
#include "dialect/cf/ops.def"
