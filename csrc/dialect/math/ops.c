#include "dialect/ops.h"

static void verify_fpowi(Op *op)
{
    if (mask_type_of(op_operand(op, 0)->type) != mask_type_of(op_operand(op, 1)->type))
        op_error(op, "needs a base and an exponent of one shape");
}

#define OP DEFINE_OP
#include "dialect/math/ops.def"
