#include "dialect/ops.h"
#include "dialect/builtin/builtin.h"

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

static void verify_unrealized_cast(Op *op)
{
    if (op->results.count == 0)
        op_error(op, "needs a result");
}

/* The cast whose results are exactly `values`, or NULL. */
static Op *cast_that_gives(Values values)
{
    Op *cast = values.count ? defined_by(values.items[0], OP_UNREALIZED_CAST) : NULL;
    bool is_whole = cast && cast->results.count == values.count;
    for (int i = 0; is_whole && i < values.count; i++)
        is_whole = values.items[i] == cast->results.items[i];
    return is_whole ? cast : NULL;
}

bool cancel_casts(Builder *b, Op *op)
{
    /* Casts in a block that never runs may form a cycle. */
    enum { LONGEST_CHAIN = 100 };
    Op *first = op;
    for (int length = 0; first && length < LONGEST_CHAIN; length++) {
        if (types_equal(types_of(b->ctx, first->operands), types_of(b->ctx, op->results)) &&
            first->operands.items[0]->op != op) {
            replace_op(op, first->operands);
            return true;
        }
        first = cast_that_gives(first->operands);
    }
    return false;
}

#define OP DEFINE_OP
#include "dialect/builtin/ops.def"
