/* The variables of ml_program, as the globals of the memref dialect. */
#include "dialect/memref/memref.h"
#include "ir/spelling.h"
#include "rewrite/rewrite.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

/* The buffer for a variable of this type. */
static Type *buffer_type(const Op *op, Type *type)
{
    if (!is_number(element_of(type)) || (is_shaped(type) && !is_tensor(type)) ||
        (is_tensor(type) && !has_static_shape(type)))
        fail(ERROR_COMPILE, op->loc,
             "a variable must hold a number or a tensor of static shape, not %s", type_text(type));
    return memref_type(type->shape, element_of(type), NULL);
}

static void lower_variable(Builder *b, Op *op)
{
    Type *type = op_attr(op, "type")->type, *buffer = buffer_type(op, type);
    Attr *value = op_attr(op, "value");
    if (value && (value->kind != ATTR_CONSTANT || value->type != type))
        fail(ERROR_COMPILE, op->loc, "@%s must start as a constant of type %s",
             op_text(op, "sym_name"), type_text(type));
    if (value)
        value = constant_attr(tensor_type(buffer->shape, buffer->element), value->ints);
    NamedAttrs attrs = NAMED({"sym_name", op_attr(op, "sym_name")},
                             {"sym_visibility", op_attr(op, "sym_visibility")},
                             {"type", type_attr(buffer)}, {"initial_value", value},
                             {"constant", op_attr(op, "is_mutable") ? NULL : unit_attr(b->ctx)});
    build_op(b, (OpSpec){.code = OP_MEMREF_GLOBAL, .attrs = attrs});
    erase_op(op);
}

static Value *build_buffer(Builder *b, Op *access, Type *type)
{
    return build_value(b, (OpSpec){.code = OP_MEMREF_GET_GLOBAL,
                                   .attrs = NAMED({"name", op_attr(access, "global")}),
                                   .results = TYPES(buffer_type(access, type))});
}

/* What no store can change needs no copy. */
static Value *lower_load(Builder *b, Op *op)
{
    Type *type = op_result(op)->type;
    Value *buffer = build_buffer(b, op, type);
    if (!is_tensor(type))
        return build_load(b, buffer, NO_VALUES);
    Attr *is_fixed = is_op(op, OP_ML_PROGRAM_LOAD_CONST) ? unit_attr(b->ctx) : NULL;
    return build_value(b, (OpSpec){.code = OP_BUFFERIZATION_TO_TENSOR,
                                   .operands = VALUES(buffer),
                                   .attrs = NAMED({"restrict", is_fixed})});
}

static void lower_store(Builder *b, Op *op)
{
    Value *value = op_operand(op, 0), *buffer = build_buffer(b, op, value->type);
    if (is_tensor(value->type))
        build_materialization(b, value, buffer);
    else
        build_store(b, value, buffer, NO_VALUES);
    erase_op(op);
}

static void lower_op(Builder *b, Op *op, void *data)
{
    (void)data;
    if (is_op(op, OP_ML_PROGRAM_GLOBAL))
        lower_variable(b, op);
    else if (is_op(op, OP_ML_PROGRAM_LOAD) || is_op(op, OP_ML_PROGRAM_LOAD_CONST))
        replace_op_with(op, lower_load(b, op));
    else if (is_op(op, OP_ML_PROGRAM_STORE))
        lower_store(b, op);
}

void lower_ml_program(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("ml_program.")))
        rewrite_once(module, lower_op, NULL);
}
