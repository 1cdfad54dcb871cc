#include "dialect/vector/hooks.h"
#include "ir/spelling.h"
#include "text/syntax.h"

Punctuation punctuation_of(const Op *print)
{
    return op_attr(print, "punctuation") ? op_enum(print, "punctuation") : PUNCTUATION_NEWLINE;
}

void verify_print(Op *op)
{
    Value *source = op_named(op, "source");
    if (source && !is_number(element_of(source->type)))
        op_error(op, "takes a number or a vector of them, not %s", type_text(source->type));
    if (op_attr(op, "stringLiteral") && (source || punctuation_of(op) != PUNCTUATION_NEWLINE))
        op_error(op, "takes no value and no punctuation with a string");
}

/* (%source `:` type)? (`str` string | `punctuation` `<` name `>`)* dict? */
void parse_print(Parser *p, OpSpec *spec)
{
    Parser ahead = *p;
    if (peek(p) == '%') {
        /* What follows a bare print may be the next op's results: %a = or %a:2 = */
        parse_operand(&ahead);
        if (accept(&ahead, ":") && (peek(&ahead) < '0' || peek(&ahead) > '9')) {
            Operand source = parse_argument(p);
            PUSH(p->arena, spec->operands, resolve(p, source, source.type));
        }
    }
    const AttrSlot *punctuation = &p->ctx->ops->by_code[spec->code]->slots.attrs.items[0];
    while (looking_at(p, "str") || looking_at(p, "punctuation")) {
        if (accept(p, "str"))
            named_set(p->ctx, &spec->attrs, "stringLiteral", parse_string(p));
        if (accept(p, "punctuation"))
            named_set(p->ctx, &spec->attrs, "punctuation", parse_slot_attr(p, punctuation));
    }
    parse_attr_dict(p, &spec->attrs);
}

void print_print(Printer *p, Op *op)
{
    FOR_EACH (source, op->operands) {
        print(p, " ");
        print_value(p, source);
        print(p, " : ");
        print_type(p, source->type);
    }
    if (op_attr(op, "stringLiteral"))
        append_format(&p->out, " str %s", attr_text(op_attr(op, "stringLiteral")));
    if (punctuation_of(op) != PUNCTUATION_NEWLINE)
        append_format(&p->out, " punctuation <%s>", dialect_attr_body(op_attr(op, "punctuation")));
    print_attr_dict(p, op, NAMES("punctuation", "stringLiteral"));
}
