/* x / y  ->  x * (1 / y), where fastmath allows it and the loop does not change y. This comes
 * before the loop is copied, so that all its versions round alike. */
#include "dialect/arith/arith.h"
#include "transform/loops/scalar.h"

void multiply_by_reciprocals(Op *nest)
{
    Ops ops = nested_ops(nest);
    FOR_EACH (op, ops) {
        if (!is_op(op, OP_ARITH_DIVF) || !allows_fastmath(op, "arcp"))
            continue;
        Op *loop = parent_op(op);
        while (!is_loop(loop))
            loop = parent_op(loop);
        Value *divisor = op_operand(op, 1);
        if (is_defined_inside(divisor, loop))
            continue;
        Builder before = builder_before(loop), b = builder_before(op);
        OpSpec product = spec_of(op);
        product.code = OP_ARITH_MULF;
        product.operands.items[1] =
            build_binary(&before, OP_ARITH_DIVF, build_float(&before, divisor->type, 1), divisor);
        replace_op_with(op, build_value(&b, product));
    }
}
