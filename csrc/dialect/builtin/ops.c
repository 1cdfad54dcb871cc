#include "dialect/ops.h"

#include "ir/spelling.h"
#include "text/syntax.h"

static void verify_module(Op *op)
{
    if (!op_block(op, 0) || op_block(op, 0)->args.count)
        op_error(op, "needs one block, without arguments");
}

/* `module` @name? (`attributes` dict)? region */
static void parse_module_op(Parser *p, OpSpec *spec)
{
    if (peek(p) == '@')
        named_set(p->ctx, &spec->attrs, "sym_name", string_attr(p->ctx, parse_symbol_name(p)));
    parse_attr_dict_after_keyword(p, &spec->attrs);
    Region *body = parse_region(p, (Operands){0}, true);
    if (body->blocks.count == 0)
        append_block(body, create_block(p->ctx, NO_TYPES));
    PUSH(p->arena, spec->regions, body);
}

static void print_module_op(Printer *p, Op *op)
{
    if (op_attr(op, "sym_name")) {
        print(p, " ");
        append_symbol(&p->out, op_text(op, "sym_name"));
    }
    print_attr_dict_after_keyword(p, op, NAMES("sym_name"));
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL);
}

#define OP DEFINE_OP
#include "dialect/builtin/ops.def"
