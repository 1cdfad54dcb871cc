/* The index dialect and unrealized casts: ops that only differ from others in their types. */
#include "dialect/arith/arith.h"
#include "dialect/builtin/builtin.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/tensor.h"
#include "dialect/vector/vector.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"

/* Between any two integer types, which may be signed or unsigned ones. */
static Value *convert_integer(Builder *b, Value *value, Type *to, bool is_unsigned)
{
    Type *from = element_of(value->type);
    if (from->sign != SIGNLESS)
        value = build_sign_cast(b, value, int_type(b->ctx, from->width));
    value = build_int_cast(b, value, to->sign == SIGNLESS ? to : int_type(b->ctx, to->width),
                           is_unsigned);
    return build_sign_cast(b, value, to);
}

static Value *lower_index_op(Builder *b, Op *op)
{
    switch (op_code(op)) {
    case OP_INDEX_CONSTANT:
    case OP_INDEX_BOOL_CONSTANT:
        return build_constant(b, op_attr(op, "value"));
    case OP_INDEX_SIZEOF:
        return build_index(b, op_result(op)->type->width);
    case OP_INDEX_CASTS:
    case OP_INDEX_CASTU:
        return convert_integer(b, op_operand(op, 0), op_result(op)->type,
                               is_op(op, OP_INDEX_CASTU));
    case OP_INDEX_CMP:
        return build_cmpi(b, (IntPredicate)op_enum(op, "pred"), op_operand(op, 0),
                          op_operand(op, 1));
    default:
        return build_binary(b, find_op_def(b->ctx->ops, op->def->meaning)->code, op_operand(op, 0),
                            op_operand(op, 1));
    }
}

static void lower_index(Builder *b, Op *op, void *data)
{
    (void)data;
    if (starts_with(op->def->name, "index."))
        replace_op_with(op, lower_index_op(b, op));
}

void lower_index_dialect(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("index.")))
        rewrite_once(module, lower_index, NULL);
}

static bool have_same_bits(Type *from, Type *to)
{
    return !is_memref(from) && !from->unranked && with_element(from, element_of(to)) == to &&
           is_integer(element_of(from)) && is_integer(element_of(to)) &&
           element_of(from)->width == element_of(to)->width;
}

static Value *convert_integers(Builder *b, Value *value, Type *element)
{
    if (!is_tensor(value->type))
        return convert_integer(b, value, element, false);
    Op *generic = build_elementwise(b, VALUES(value), VALUES(build_empty_like(b, value, element)));
    Builder body = builder_at_end(op_block(generic, 0), b->loc);
    build_linalg_yield(&body,
                       VALUES(convert_integer(&body, body.block->args.items[0], element, false)));
    return op_result(generic);
}

/* The op that does what a cast between two tensors or memrefs says, or OP_COUNT. */
static OpCode shaped_conversion(const Type *from, const Type *to)
{
    bool is_ranked = !from->unranked && !to->unranked;
    if (is_vector(from) || is_vector(to) || !is_shaped(from) || !is_shaped(to) ||
        from->element != to->element || from->space != to->space ||
        (is_ranked && !all_may_equal(from->shape, to->shape)))
        return OP_COUNT;
    if (from->kind != to->kind)
        return !is_ranked || !ints_equal(from->shape, to->shape) ? OP_COUNT
               : is_tensor(from)                                 ? OP_BUFFERIZATION_TO_BUFFER
                                                                 : OP_BUFFERIZATION_TO_TENSOR;
    if (is_tensor(from))
        return OP_TENSOR_CAST;
    bool agree = !is_ranked || (all_may_equal(memref_strides(from), memref_strides(to)) &&
                                may_equal(memref_offset(from), memref_offset(to)));
    return agree ? OP_MEMREF_CAST : OP_COUNT;
}

static void cancel(Builder *b, Op *op, void *data)
{
    (void)data;
    if (is_op(op, OP_UNREALIZED_CAST))
        cancel_casts(b, op);
}

/* A cast that is no plain conversion stays, and is refused only if the module is compiled. */
static void realize(Op *op)
{
    Builder b = builder_before(op);
    if (results_are_unused(op)) {
        erase_op(op);
        return;
    }
    if (op->operands.count != 1 || op->results.count != 1)
        return;
    Value *value = op_operand(op, 0);
    Type *to = op_result(op)->type;
    OpCode code = shaped_conversion(value->type, to);
    if (code != OP_COUNT)
        replace_op_with(op, build_cast(&b, code, value, to));
    else if (have_same_bits(value->type, to))
        replace_op_with(op, convert_integers(&b, value, element_of(to)));
}

void resolve_casts(Op *module, const PassInput *input)
{
    (void)input;
    if (!may_hold(module, NAMES("builtin.unrealized")))
        return;
    rewrite_once(module, cancel, NULL);
    Ops ops = nested_ops(module);
    for (int i = ops.count - 1; i >= 0; i--)
        if (is_op(ops.items[i], OP_UNREALIZED_CAST))
            realize(ops.items[i]);
}
