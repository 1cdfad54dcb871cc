#include "dialect/scf/scf.h"
#include "dialect/scf/syntax.h"
#include "ir/spelling.h"
#include "ir/verify.h"

/* What stands before each of the first three groups of operands. */
static const char *const separators[] = {"=", "to", "step"};

void verify_parallel(Op *op)
{
    Values steps = op_named_group(op, "steps");
    if (steps.count == 0 || steps.count > MAX_RANK || op_group(op, 0).count != steps.count ||
        op_group(op, 1).count != steps.count)
        op_error(op, "needs two bounds and a step for each of 1 to %d counters", MAX_RANK);
    Types results = types_of(op->ctx, op_named_group(op, "inits"));
    verify_types(op, "results", op->results, results);
    Op *reduce = verify_block(op, 0, types_of(op->ctx, steps), OP_SCF_REDUCE);
    verify_types(reduce, "operands", reduce->operands, results);
}

static Operands parse_tuple(Parser *p)
{
    return parse_operands_between(p, "(", ")");
}

Operands parse_counters(Parser *p)
{
    Operands counters = parse_tuple(p);
    for (int i = 0; i < counters.count; i++)
        counters.items[i].type = index_type(p->ctx);
    return counters;
}

void print_tuple(Printer *p, const char *before, Values values)
{
    append_format(&p->out, "%s%s (", *before ? " " : "", before);
    print_values(p, values);
    print(p, ")");
}

/* tuple `=` tuple `to` tuple `step` tuple (`init` tuple `->` types)? region dict? */
void parse_parallel(Parser *p, OpSpec *spec)
{
    Operands counters = parse_counters(p);
    Types indices = {0};
    FOR_EACH (counter, counters)
        PUSH(p->arena, indices, counter.type);
    for (int i = 0; i < COUNT_OF(separators); i++) {
        expect(p, separators[i]);
        PUSH_ALL(p->arena, spec->operands, resolve_all(p, parse_tuple(p), indices));
        PUSH(p->arena, spec->groups, counters.count);
    }
    if (accept(p, "init")) {
        Operands inits = parse_tuple(p);
        expect(p, "->");
        spec->results = parse_result_types(p);
        PUSH_ALL(p->arena, spec->operands, resolve_all(p, inits, spec->results));
    }
    PUSH(p->arena, spec->groups, spec->results.count);
    parse_body(p, spec, counters, OP_SCF_REDUCE);
    parse_attr_dict(p, &spec->attrs);
}

void print_parallel(Printer *p, Op *op)
{
    print_tuple(p, "", op_block(op, 0)->args);
    for (int i = 0; i < COUNT_OF(separators); i++)
        print_tuple(p, separators[i], op_group(op, i));
    if (op->results.count)
        print_tuple(p, "init", op_named_group(op, "inits"));
    print_arrow(p, op);
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL);
    print_attr_dict(p, op, NO_NAMES);
}

void verify_reduce(Op *op)
{
    verify_parent(op, OP_SCF_PARALLEL);
    if (op->regions.count != op->operands.count)
        op_error(op, "needs one region for each operand");
    for (int i = 0; i < op->operands.count; i++) {
        Type *type = op_operand(op, i)->type;
        Op *end = verify_block(op, i, TYPES(type, type), OP_SCF_REDUCE_RETURN);
        verify_types(end, "operands", end->operands, TYPES(type));
    }
}

/* (`(` operands `:` types `)` region (`,` region)*)? dict? */
void parse_reduce(Parser *p, OpSpec *spec)
{
    if (accept(p, "(")) {
        Operands operands = parse_operands(p);
        expect(p, ":");
        spec->operands = resolve_all(p, operands, parse_types(p));
        expect(p, ")");
        do
            PUSH(p->arena, spec->regions, parse_region(p, (Operands){0}, false));
        while (accept(p, ","));
    }
    parse_attr_dict(p, &spec->attrs);
}

void print_reduce(Printer *p, Op *op)
{
    if (op->operands.count) {
        print(p, "(");
        print_values(p, op->operands);
        print(p, " : ");
        print_types_of(p, op->operands);
    }
    for (int i = 0; i < op->regions.count; i++) {
        print(p, i ? ", " : ") ");
        print_region(p, op->regions.items[i], 0);
    }
    print_attr_dict(p, op, NO_NAMES);
}

void verify_reduce_return(Op *op)
{
    verify_parent(op, OP_SCF_REDUCE);
}
