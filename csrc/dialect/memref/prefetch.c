/* `memref.prefetch`, and the hints that `affine.prefetch` has too. */
#include "dialect/memref/hooks.h"
#include "text/syntax.h"

void verify_prefetch_hints(Op *op, int subscripts)
{
    int rank = rank_of(op_operand(op, 0)->type);
    if (subscripts != rank)
        op_error(op, "needs %d subscript%s, not %d", rank, plural(rank), subscripts);
    if (op_int(op, "localityHint") < 0 || op_int(op, "localityHint") > 3)
        op_error(op, "needs a locality from 0 to 3");
}

static void parse_either(Parser *p, OpSpec *spec, const char *attr, const char *no, const char *yes)
{
    expect(p, ",");
    bool holds = accept(p, yes);
    if (!holds && !accept(p, no))
        expected(p, format(p->arena, "'%s' or '%s'", no, yes));
    named_set(p->ctx, &spec->attrs, attr, int_attr(bool_type(p->ctx), holds));
}

/* `,` (`read` | `write`) `, locality<` integer `>,` (`instr` | `data`) dict? `:` type */
Type *parse_prefetch_hints(Parser *p, OpSpec *spec)
{
    parse_either(p, spec, "isWrite", "read", "write");
    expect(p, ",");
    expect(p, "locality");
    expect(p, "<");
    named_set(p->ctx, &spec->attrs, "localityHint",
              parse_constant_of_type(p, int_type(p->ctx, 32)));
    expect(p, ">");
    parse_either(p, spec, "isDataCache", "instr", "data");
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    return parse_type(p);
}

void print_prefetch_hints(Printer *p, Op *op)
{
    append_format(&p->out, ", %s, locality<%d>, %s", op_int(op, "isWrite") ? "write" : "read",
                  (int)op_int(op, "localityHint"), op_int(op, "isDataCache") ? "data" : "instr");
    print_attr_dict(p, op, NAMES("isWrite", "localityHint", "isDataCache", "map"));
    print(p, " : ");
    print_type(p, op_operand(op, 0)->type);
}

void verify_memref_prefetch(Op *op)
{
    verify_prefetch_hints(op, op->operands.count - 1);
}

/* %array `[` operands `]` hints */
void parse_memref_prefetch(Parser *p, OpSpec *spec)
{
    Operand array = parse_operand(p);
    Values position = resolve_indices(p, parse_operands_between(p, "[", "]"));
    spec->operands =
        joined(p->arena, VALUES(resolve(p, array, parse_prefetch_hints(p, spec))), position);
}

void print_memref_prefetch(Printer *p, Op *op)
{
    print(p, " ");
    print_value(p, op_operand(op, 0));
    print(p, "[");
    print_values(p, op_named_group(op, "position"));
    print(p, "]");
    print_prefetch_hints(p, op);
}
