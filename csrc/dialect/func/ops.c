#include "dialect/func/func.h"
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
    if (!op_block(op, 0) && (!visibility || equal(visibility->text, "public")))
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

#define OP DEFINE_OP
#include "dialect/func/ops.def"
