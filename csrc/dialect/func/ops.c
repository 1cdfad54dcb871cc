#include "dialect/func/func.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

static bool is_visibility(const char *word)
{
    return equal(word, "private") || equal(word, "public") || equal(word, "nested");
}

static void verify_func(Op *op)
{
    verify_function(op, TYPE_FUNCTION);
    Attr *visibility = op_attr(op, "sym_visibility");
    if (visibility && !is_visibility(visibility->text))
        op_error(op, "must be public, private or nested");
    if (!op_block(op, 0) && is_public(op))
        op_error(op, "has no body, so it must be private");
}

static void parse_func(Parser *p, OpSpec *spec)
{
    if (looking_at(p, "private") || looking_at(p, "public") || looking_at(p, "nested"))
        named_set(p->ctx, &spec->attrs, "sym_visibility", string_attr(p->ctx, parse_word(p)));
    parse_function(p, spec, TYPE_FUNCTION);
}

static void print_func(Printer *p, Op *op)
{
    if (op_attr(op, "sym_visibility"))
        append_format(&p->out, " %s", op_text(op, "sym_visibility"));
    print_function(p, op, NAMES("sym_visibility"));
}

static void verify_return(Op *op)
{
    verify_return_from(op, OP_FUNC_FUNC);
}

static void verify_call(Op *op)
{
    verify_call_to(op, OP_FUNC_FUNC);
}

static void verify_constant(Op *op)
{
    Op *function = verify_reference(op, "value", OP_FUNC_FUNC);
    verify_types(op, "results", op->results, TYPES(signature_of(function)));
}

static Types infer_indirect_call(Op *op)
{
    return op_operand(op, 0)->type->results;
}

static void verify_indirect_call(Op *op)
{
    Type *type = op_operand(op, 0)->type;
    if (type->kind != TYPE_FUNCTION)
        op_error(op, "needs a function to call, not %s", type_text(type));
    verify_types(op, "arguments", op_named_group(op, "operands"), type->inputs);
    verify_types(op, "results", op->results, type->results);
}

/* call_indirect(constant @f, x) -> call @f(x) */
static bool call_directly(Builder *b, Op *op)
{
    Op *known = defined_by(op_operand(op, 0), OP_FUNC_CONSTANT);
    if (!known)
        return false;
    Op *call = build_op(b, (OpSpec){.code = OP_FUNC_CALL,
                                    .operands = op_named_group(op, "operands"),
                                    .results = types_of(b->ctx, op->results),
                                    .attrs = NAMED({"callee", op_attr(known, "value")})});
    replace_op(op, call->results);
    return true;
}

/* %callee `(` operands `)` dict? `:` function-type */
static void parse_indirect_call(Parser *p, OpSpec *spec)
{
    Operand callee = parse_operand(p);
    Operands args = parse_operands_between(p, "(", ")");
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *type = parse_function_type(p);
    PUSH(p->arena, spec->operands, resolve(p, callee, type));
    PUSH_ALL(p->arena, spec->operands, resolve_all(p, args, type->inputs));
}

static void print_indirect_call(Printer *p, Op *op)
{
    print(p, " ");
    print_value(p, op_operand(op, 0));
    print(p, "(");
    print_values(p, op_named_group(op, "operands"));
    print(p, ")");
    print_attr_dict(p, op, NO_NAMES);
    append_format(&p->out, " : %s", type_text(op_operand(op, 0)->type));
}

#define OP DEFINE_OP
#include "dialect/func/ops.def"
