#include "dialect/arith/simplify.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

static Types infer_constant(Op *op)
{
    Attr *value = op_attr(op, "value");
    if (!value || (value->kind != ATTR_CONSTANT && value->kind != ATTR_RESOURCE))
        op_error(op, "needs a number or dense elements for 'value'");
    return only_type(value->type);
}

static void verify_constant(Op *op)
{
    verify_types(op, "results", op->results, infer_constant(op));
    if (op_result(op)->type->sign != SIGNLESS)
        op_error(op, "needs a signless integer, not %s", type_text(op_result(op)->type));
}

void verify_same_shape(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    if (with_element(from, element_of(to)) != to)
        op_error(op, "cannot change the shape, from %s to %s", type_text(from), type_text(to));
}

static void verify_cast(Op *op)
{
    verify_same_shape(op);
    Type *from = element_of(op_operand(op, 0)->type), *to = element_of(op_result(op)->type);
    int indices = (from->kind == TYPE_INDEX) + (to->kind == TYPE_INDEX);
    bool casts_index = is_op(op, OP_ARITH_INDEX_CAST) || is_op(op, OP_ARITH_INDEX_CASTUI);
    bool widens =
        is_op(op, OP_ARITH_EXTSI) || is_op(op, OP_ARITH_EXTUI) || is_op(op, OP_ARITH_EXTF);
    bool narrows = is_op(op, OP_ARITH_TRUNCI) || is_op(op, OP_ARITH_TRUNCF);

    const char *rule = NULL;
    if (indices != casts_index)
        rule = casts_index ? "one side must be index" : "index needs arith.index_cast";
    else if (widens && to->width <= from->width)
        rule = "the result must be wider";
    else if (narrows && to->width >= from->width)
        rule = "the result must be narrower";
    else if (is_op(op, OP_ARITH_BITCAST) && to->width != from->width)
        rule = "the widths must be equal";
    if (rule)
        op_error(op, "cannot cast %s to %s: %s", type_text(from), type_text(to), rule);
}

/* MLIR keeps this one enumeration in 32 bits. */
static void parse_truncf(Parser *p, OpSpec *spec)
{
    parse_with_syntax(p, p->ctx->ops->by_code[OP_ARITH_TRUNCF], spec);
    Attr *mode = named_get(spec->attrs, "roundingmode");
    if (mode && mode->type == int_type(p->ctx, 64) && mode->kind == ATTR_CONSTANT)
        named_set(p->ctx, &spec->attrs, "roundingmode",
                  constant_attr(int_type(p->ctx, 32), mode->ints));
}

void verify_select(Op *op)
{
    Type *condition = op_operand(op, 0)->type, *result = op_result(op)->type;
    if (is_shaped(condition) && condition != mask_type_of(result))
        op_error(op, "needs i1 or a mask of the shape of %s, not %s", type_text(result),
                 type_text(condition));
}

/* %c, %a, %b dict? `:` (mask-type `,`)? type */
static void parse_select(Parser *p, OpSpec *spec)
{
    Operands operands = parse_operands(p);
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *first = parse_type(p);
    bool has_mask = accept(p, ",");
    Type *type = has_mask ? parse_type(p) : first;
    spec->operands =
        resolve_all(p, operands, TYPES(has_mask ? first : bool_type(p->ctx), type, type));
}

static void print_select(Printer *p, Op *op)
{
    print(p, " ");
    print_values(p, op->operands);
    print_attr_dict(p, op, NO_NAMES);
    print(p, " : ");
    print_types_of(p, SLICE(op->operands, is_shaped(op_operand(op, 0)->type) ? 0 : 1, 2));
}

#define OP DEFINE_OP
#include "dialect/arith/ops.def"
