/* Variables that hold values, in which PyTorch and other front ends keep a model's state. */
#include "dialect/ops.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

/* visibility `mutable`? @name (`(` value `)`)? `:` type dict? */
static void parse_variable(Parser *p, OpSpec *spec)
{
    Context *ctx = p->ctx;
    if (!looking_at(p, "public") && !looking_at(p, "private") && !looking_at(p, "nested"))
        expected(p, "public, private or nested");
    named_set(ctx, &spec->attrs, "sym_visibility", string_attr(ctx, parse_word(p)));
    named_set(ctx, &spec->attrs, "is_mutable", accept(p, "mutable") ? unit_attr(ctx) : NULL);
    named_set(ctx, &spec->attrs, "sym_name", string_attr(ctx, parse_symbol_name(p)));
    if (accept(p, "(")) {
        named_set(ctx, &spec->attrs, "value", parse_attr(p));
        expect(p, ")");
    }
    expect(p, ":");
    named_set(ctx, &spec->attrs, "type", type_attr(parse_type(p)));
    parse_attr_dict(p, &spec->attrs);
}

static void print_variable(Printer *p, Op *op)
{
    append_format(&p->out, " %s%s ",
                  op_attr(op, "sym_visibility") ? op_text(op, "sym_visibility") : "public",
                  op_attr(op, "is_mutable") ? " mutable" : "");
    append_symbol(&p->out, op_text(op, "sym_name"));
    if (op_attr(op, "value"))
        append_format(&p->out, "(%s)", attr_text(op_attr(op, "value")));
    append_format(&p->out, " : %s", attr_text(op_attr(op, "type")));
    print_attr_dict(p, op, NAMES("sym_visibility", "is_mutable", "sym_name", "value", "type"));
}

static void verify_variable_access(Op *op)
{
    Op *variable = verify_reference(op, "global", OP_ML_PROGRAM_GLOBAL);
    bool is_store = is_op(op, OP_ML_PROGRAM_STORE), is_mutable = op_attr(variable, "is_mutable");
    Type *type = op_attr(variable, "type")->type;
    if ((is_store ? op_operand(op, 0) : op_result(op))->type != type)
        op_error(op, "needs the type of @%s, %s", op_text(op, "global"), type_text(type));
    if (is_store ? !is_mutable : is_mutable && is_op(op, OP_ML_PROGRAM_LOAD_CONST))
        op_error(op, "needs a variable that is%s mutable", is_store ? "" : " not");
}

#define OP DEFINE_OP
#include "dialect/ml_program/ops.def"
