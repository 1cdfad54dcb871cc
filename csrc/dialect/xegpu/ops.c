#include "dialect/xegpu/xegpu.h"
#include "ir/spelling.h"

bool is_xegpu_vector(const Type *type)
{
    const Type *element = type->element;
    bool has_width = is_power_of_two(element->width) && element->width != 2 &&
                     (element->width != 4 || element->sign == SIGNLESS);
    return rank_of(type) > 0 && !type->scalable &&
           (is_float(element) || (element->kind == TYPE_INT && has_width));
}

static void verify_scattered_access(Op *op)
{
    Type *data = (op->results.count ? op_result(op) : op_named(op, "value"))->type;
    Type *offsets = with_element(data, index_type(op->ctx));
    if (!is_xegpu_vector(data))
        op_error(op, "cannot move %s", type_text(data));
    if (op_named(op, "offsets")->type != offsets)
        op_error(op, "needs offsets of type %s, not %s", type_text(offsets),
                 type_text(op_named(op, "offsets")->type));
}

#define OP DEFINE_OP
#include "dialect/xegpu/ops.def"
