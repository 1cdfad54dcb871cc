#include "dialect/scf/scf.h"
#include "dialect/scf/syntax.h"
#include "ir/spelling.h"
#include "ir/verify.h"

static void verify_yield_of(Op *op, int region, Types args, Types values)
{
    Op *yield = verify_block(op, region, args, OP_SCF_YIELD);
    verify_types(yield, "operands", yield->operands, values);
}

static Types infer_for(Op *op)
{
    return types_of(op->ctx, for_inits(op));
}

/* The step is checked when the loop runs, since a fold can make any step a constant. */
static void verify_for(Op *op)
{
    verify_types(op, "results", op->results, infer_for(op));
    Types args = types_of(op->ctx, SLICE(op->operands, 2, op->operands.count));
    verify_yield_of(op, 0, args, infer_for(op));
}

static void verify_if(Op *op)
{
    Types results = types_of(op->ctx, op->results);
    verify_yield_of(op, 0, NO_TYPES, results);
    if (results.count && !op_block(op, 1))
        op_error(op, "gives results, so it needs an else branch");
    if (op_block(op, 1))
        verify_yield_of(op, 1, NO_TYPES, results);
}

static void verify_while(Op *op)
{
    Types inits = types_of(op->ctx, op->operands), results = types_of(op->ctx, op->results);
    Op *condition = verify_block(op, 0, inits, OP_SCF_CONDITION);
    verify_types(condition, "arguments", op_group(condition, 1), results);
    verify_yield_of(op, 1, results, inits);
}

static void verify_condition(Op *op)
{
    verify_parent(op, OP_SCF_WHILE);
}

static void verify_yield(Op *op)
{
    if (!starts_with(parent_op(op)->def->name, "scf."))
        op_error(op, "must stand directly in an op of the scf dialect");
}

/* `(` (%name `=` %value),* `)` */
static void parse_assignments(Parser *p, Operands *names, Operands *values)
{
    expect(p, "(");
    while (list_continues(p, values->count, ")")) {
        PUSH(p->arena, *names, parse_operand(p));
        expect(p, "=");
        PUSH(p->arena, *values, parse_operand(p));
    }
}

static void print_assignments(Printer *p, Values names, Values values)
{
    for (int i = 0; i < names.count; i++) {
        print(p, i ? ", " : "(");
        print_value(p, names.items[i]);
        print(p, " = ");
        print_value(p, values.items[i]);
    }
    print(p, ")");
}

void parse_body(Parser *p, OpSpec *spec, Operands args, OpCode terminator)
{
    Loc loc = here(p);
    PUSH(p->arena, spec->regions, parse_region(p, args, false));
    ensure_terminator(p->ctx, LAST(spec->regions), terminator, loc);
}

static void print_parenthesized_arrow(Printer *p, Values results)
{
    if (results.count) {
        print(p, " -> (");
        print_types_of(p, results);
        print(p, ")");
    }
}

Values parse_iter_args(Parser *p, OpSpec *spec, Operands *args)
{
    if (!accept(p, "iter_args"))
        return NO_VALUES;
    Operands inits = {0};
    parse_assignments(p, args, &inits);
    expect(p, "->");
    spec->results = parse_result_types(p);
    Values values = resolve_all(p, inits, spec->results);
    for (int i = 0; i < values.count; i++)
        args->items[args->count - values.count + i].type = values.items[i]->type;
    return values;
}

void print_iter_args(Printer *p, Op *loop)
{
    if (loop->results.count) {
        print(p, " iter_args");
        print_assignments(p, for_carried(loop), op_named_group(loop, "inits"));
    }
    print_parenthesized_arrow(p, loop->results);
}

/* `unsigned`? %i `=` %a `to` %b `step` %c iter-args? (`:` type)? region dict? */
static void parse_for(Parser *p, OpSpec *spec)
{
    if (accept(p, "unsigned"))
        named_set(p->ctx, &spec->attrs, "unsignedCmp", unit_attr(p->ctx));
    Operands args = {0}, bounds = {0};
    PUSH(p->arena, args, parse_operand(p));
    Names separators = NAMES("=", "to", "step");
    FOR_EACH (separator, separators) {
        expect(p, separator);
        PUSH(p->arena, bounds, parse_operand(p));
    }
    Values inits = parse_iter_args(p, spec, &args);
    Type *counter = accept(p, ":") ? parse_type(p) : index_type(p->ctx);
    spec->operands = resolve_all(p, bounds, TYPES(counter, counter, counter));
    PUSH_ALL(p->arena, spec->operands, inits);
    args.items[0].type = counter;
    parse_body(p, spec, args, OP_SCF_YIELD);
    parse_attr_dict(p, &spec->attrs);
}

static void print_for(Printer *p, Op *op)
{
    print(p, op_attr(op, "unsignedCmp") ? " unsigned " : " ");
    print_value(p, for_counter(op));
    Names separators = NAMES(" = ", " to ", " step ");
    for (int i = 0; i < separators.count; i++) {
        print(p, separators.items[i]);
        print_value(p, op_operand(op, i));
    }
    print_iter_args(p, op);
    if (for_counter(op)->type->kind != TYPE_INDEX)
        append_format(&p->out, " : %s", type_text(for_counter(op)->type));
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL | OMIT_EMPTY_TERMINATOR);
    print_attr_dict(p, op, NAMES("unsignedCmp"));
}

/* %condition (`->` types)? region (`else` region)? dict? */
static void parse_if(Parser *p, OpSpec *spec)
{
    PUSH(p->arena, spec->operands, resolve(p, parse_operand(p), bool_type(p->ctx)));
    spec->results = parse_arrow(p);
    parse_body(p, spec, (Operands){0}, OP_SCF_YIELD);
    if (accept(p, "else"))
        parse_body(p, spec, (Operands){0}, OP_SCF_YIELD);
    parse_attr_dict(p, &spec->attrs);
}

static void print_if(Printer *p, Op *op)
{
    print(p, " ");
    print_values(p, op->operands);
    print_parenthesized_arrow(p, op->results);
    for (int branch = 0; branch < 2 && op_block(op, branch); branch++) {
        print(p, branch ? " else " : " ");
        print_region(p, op->regions.items[branch], OMIT_EMPTY_TERMINATOR);
    }
    print_attr_dict(p, op, NO_NAMES);
}

/* assignments? `:` function-type region `do` region (`attributes` dict)? */
static void parse_while(Parser *p, OpSpec *spec)
{
    Operands args = {0}, inits = {0};
    if (peek(p) == '(')
        parse_assignments(p, &args, &inits);
    expect(p, ":");
    Type *type = parse_function_type(p);
    spec->operands = resolve_all(p, inits, type->inputs);
    spec->results = type->results;
    for (int i = 0; i < args.count; i++)
        args.items[i].type = type->inputs.items[i];
    PUSH(p->arena, spec->regions, parse_region(p, args, false));
    expect(p, "do");
    PUSH(p->arena, spec->regions, parse_region(p, (Operands){0}, false));
    parse_attr_dict_after_keyword(p, &spec->attrs);
}

static void print_while(Printer *p, Op *op)
{
    if (op->operands.count) {
        print(p, " ");
        print_assignments(p, op_block(op, 0)->args, op->operands);
    }
    print(p, " : ");
    print_functional_type(p, op->operands, op->results);
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL);
    print(p, " do ");
    print_region(p, op->regions.items[1], 0);
    print_attr_dict_after_keyword(p, op, NO_NAMES);
}

#define OP DEFINE_OP
#include "dialect/scf/ops.def"
