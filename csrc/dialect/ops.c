#include "dialect/ops.h"

#define OP(id, ...) extern OpDef op_def_##id;
#include "dialect/dialects.def"
#undef OP

static OpDef *definitions[] = {
#define OP(id, ...) &op_def_##id,
#include "dialect/dialects.def"
#undef OP
};

const OpTable *all_ops(void)
{
    static const OpTable *table;
    if (!table)
        table = op_table_create(definitions, OP_COUNT, OP_ARITH_CONSTANT);
    return table;
}
