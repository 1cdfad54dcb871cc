#include "dialect/ub/ub.h"
#include "text/syntax.h"

Value *build_poison(Builder *b, Type *type)
{
    return build_value(b, (OpSpec){.code = OP_UB_POISON, .results = TYPES(type)});
}

bool is_poison(const Value *value)
{
    return defined_by(value, OP_UB_POISON);
}

/* dict? (`<` attribute `>`)? `:` type */
static void parse_poison(Parser *p, OpSpec *spec)
{
    parse_attr_dict(p, &spec->attrs);
    if (accept(p, "<")) {
        named_set(p->ctx, &spec->attrs, "value", parse_attr(p));
        expect(p, ">");
    }
    expect(p, ":");
    PUSH(p->arena, spec->results, parse_type(p));
}

static void print_poison(Printer *p, Op *op)
{
    print_attr_dict(p, op, NAMES("value"));
    print(p, " : ");
    print_types_of(p, op->results);
}

#define OP DEFINE_OP
#include "dialect/ub/ops.def"
