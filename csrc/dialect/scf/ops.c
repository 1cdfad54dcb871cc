#include "dialect/scf/scf.h"
#include "dialect/scf/syntax.h"
#include "ir/spelling.h"
#include "ir/verify.h"

static OpCode yield_of(const Op *op)
{
    return is_op(op, OP_AFFINE_IF) ? OP_AFFINE_YIELD : OP_SCF_YIELD;
}

static void verify_yield_of(Op *op, int region, Types args, Types values)
{
    Op *yield = verify_block(op, region, args, yield_of(op));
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

void verify_if(Op *op)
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
void parse_assignments(Parser *p, Operands *names, Operands *values)
{
    expect(p, "(");
    while (list_continues(p, values->count, ")")) {
        PUSH(p->arena, *names, parse_operand(p));
        expect(p, "=");
        PUSH(p->arena, *values, parse_operand(p));
    }
}

void print_assignments(Printer *p, Values names, Values values)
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

void print_parenthesized_arrow(Printer *p, Values results)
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

void parse_branches(Parser *p, OpSpec *spec, OpCode terminator)
{
    spec->results = parse_arrow(p);
    parse_body(p, spec, (Operands){0}, terminator);
    if (accept(p, "else"))
        parse_body(p, spec, (Operands){0}, terminator);
    parse_attr_dict(p, &spec->attrs);
}

void print_branches(Printer *p, Op *op, Names shown)
{
    print_parenthesized_arrow(p, op->results);
    for (int branch = 0; branch < 2 && op_block(op, branch); branch++) {
        print(p, branch ? " else " : " ");
        print_region(p, op->regions.items[branch], OMIT_EMPTY_TERMINATOR);
    }
    print_attr_dict(p, op, shown);
}

/* %condition branches */
static void parse_if(Parser *p, OpSpec *spec)
{
    PUSH(p->arena, spec->operands, resolve(p, parse_operand(p), bool_type(p->ctx)));
    parse_branches(p, spec, OP_SCF_YIELD);
}

static void print_if(Printer *p, Op *op)
{
    print(p, " ");
    print_values(p, op->operands);
    print_branches(p, op, NO_NAMES);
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

static void verify_index_switch(Op *op)
{
    Ints cases = op_ints(op, "cases");
    Map seen = {0};
    if (op->regions.count != cases.count + 1)
        op_error(op, "needs a default region, and one for each of its %d case%s", cases.count,
                 plural(cases.count));
    FOR_EACH (value, cases) {
        if (map_get(&seen, i64_attr(op->ctx, value)))
            op_error(op, "has the case %lld twice", (long long)value);
        map_put(op->ctx->arena, &seen, i64_attr(op->ctx, value), op);
    }
    for (int region = 0; region < op->regions.count; region++)
        verify_yield_of(op, region, NO_TYPES, types_of(op->ctx, op->results));
}

/* %index dict? (`->` types)? (`case` integer region)* `default` region */
static void parse_index_switch(Parser *p, OpSpec *spec)
{
    PUSH(p->arena, spec->operands, resolve(p, parse_operand(p), index_type(p->ctx)));
    parse_attr_dict(p, &spec->attrs);
    spec->results = accept(p, "->") ? parse_types(p) : NO_TYPES;
    Ints cases = {0};
    PUSH(p->arena, spec->regions, NULL);
    while (accept(p, "case")) {
        PUSH(p->arena, cases, parse_integer(p));
        parse_body(p, spec, (Operands){0}, OP_SCF_YIELD);
    }
    expect(p, "default");
    parse_body(p, spec, (Operands){0}, OP_SCF_YIELD);
    spec->regions.items[0] = spec->regions.items[--spec->regions.count];
    named_set(p->ctx, &spec->attrs, "cases", dense_array_attr(int_type(p->ctx, 64), cases));
}

static void print_index_switch(Printer *p, Op *op)
{
    Ints cases = op_ints(op, "cases");
    print(p, " ");
    print_values(p, op->operands);
    print_attr_dict(p, op, NAMES("cases"));
    print(p, op->results.count ? " -> " : "");
    print_types_of(p, op->results);
    for (int i = 0; i < cases.count; i++) {
        append_format(&p->out, " case %lld ", (long long)cases.items[i]);
        print_region(p, op->regions.items[i + 1], 0);
    }
    print(p, " default ");
    print_region(p, op->regions.items[0], 0);
}

static void verify_execute_region(Op *op)
{
    if (!op_block(op, 0) || op_block(op, 0)->args.count)
        op_error(op, "needs a first block, without arguments");
    FOR_EACH (block, op->regions.items[0]->blocks) {
        if (is_op(block->last, OP_SCF_YIELD))
            verify_types(block->last, "operands", block->last->operands,
                         types_of(op->ctx, op->results));
        else if (block->last && block->last->successors.count == 0)
            op_error(op, "needs a branch or 'scf.yield' at the end of each block");
    }
}

/* (`->` types)? `no_inline`? region dict? */
static void parse_execute_region(Parser *p, OpSpec *spec)
{
    spec->results = parse_arrow(p);
    named_set(p->ctx, &spec->attrs, "no_inline", accept(p, "no_inline") ? unit_attr(p->ctx) : NULL);
    PUSH(p->arena, spec->regions, parse_region(p, (Operands){0}, false));
    parse_attr_dict(p, &spec->attrs);
}

static void print_execute_region(Printer *p, Op *op)
{
    print_arrow(p, op);
    print(p, op_attr(op, "no_inline") ? " no_inline " : " ");
    print_region(p, op->regions.items[0], 0);
    print_attr_dict(p, op, NAMES("no_inline"));
}

#define OP DEFINE_OP
#include "dialect/scf/ops.def"
