#include "dialect/ops.h"
#include "ir/spelling.h"
#include "text/syntax.h"

static void verify_cast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    if (!is_integer(from) || !is_integer(to) ||
        (from->kind == TYPE_INDEX) == (to->kind == TYPE_INDEX))
        op_error(op, "converts between index and an integer type, not %s and %s", type_text(from),
                 type_text(to));
}

/* predicate `(` %lhs `,` %rhs `)` dict? */
static void parse_cmp(Parser *p, OpSpec *spec)
{
    named_set(p->ctx, &spec->attrs, "pred", dialect_attr(p->ctx, INDEX_PREDICATE, parse_word(p)));
    spec->operands = resolve_indices(p, parse_operands_between(p, "(", ")"));
    parse_attr_dict(p, &spec->attrs);
}

static void print_cmp(Printer *p, Op *op)
{
    append_format(&p->out, " %s(", dialect_attr_body(op_attr(op, "pred")));
    print_values(p, op->operands);
    print(p, ")");
    print_attr_dict(p, op, NAMES("pred"));
}

static void verify_constant(Op *op)
{
    if (op_attr(op, "value")->type != index_type(op->ctx))
        op_error(op, "needs a value of type index, not %s", attr_text(op_attr(op, "value")));
}

/* dict? integer */
static void parse_constant(Parser *p, OpSpec *spec)
{
    parse_attr_dict(p, &spec->attrs);
    named_set(p->ctx, &spec->attrs, "value", int_attr(index_type(p->ctx), parse_integer(p)));
}

static void print_constant(Printer *p, Op *op)
{
    print_attr_dict(p, op, NAMES("value"));
    append_format(&p->out, " %lld", (long long)op_int(op, "value"));
}

#define OP DEFINE_OP
#include "dialect/index/ops.def"
