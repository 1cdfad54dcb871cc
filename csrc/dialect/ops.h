/* The codes of all ops, and the table that gives their definitions. */
#pragma once

#include "dialect/vecir/attributes.h"
#include "ir/builder.h"

typedef enum {
#define OP(id, ...) OP_##id,
#include "dialect/dialects.def"
#undef OP
    OP_COUNT
} OpCode;

/* Made on the first call, which must not race with another. */
const OpTable *all_ops(void);

static inline OpCode op_code(const Op *op)
{
    return (OpCode)op->def->code;
}

static inline bool is_op(const Op *op, OpCode code)
{
    return op && op_code(op) == code;
}

/* A dialect's ops.c defines OP as this, and includes its ops.def after the hooks. */
#define DEFINE_OP(id, op_name, ...)                                                                \
    OpDef op_def_##id = {.code = OP_##id, .name = (op_name), __VA_ARGS__};
