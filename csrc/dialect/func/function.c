#include "dialect/func/func.h"

#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

bool is_function(const Op *op)
{
    return is_op(op, OP_FUNC_FUNC) || is_op(op, OP_LLVM_FUNC);
}

Type *signature_of(const Op *function)
{
    return op_attr(function, "function_type")->type;
}

bool is_public(const Op *function)
{
    return !op_attr(function, "sym_visibility") ||
           equal(op_text(function, "sym_visibility"), "public");
}

static Attr *dict_at(const Op *function, const char *list, int position)
{
    Attr *dicts = op_attr(function, list);
    return dicts ? dicts->elements.items[position] : NULL;
}

Attr *argument_attr(const Op *function, int position, const char *name)
{
    return dict_get(dict_at(function, "arg_attrs", position), name);
}

/* NULL if no dictionary has an entry. */
static Attr *dict_list(Context *ctx, Attrs dicts)
{
    FOR_EACH (dict, dicts)
        if (dict->elements.count)
            return array_attr(ctx, dicts);
    return NULL;
}

void set_argument_attr(Op *function, int position, const char *name, Attr *value)
{
    Context *ctx = function->ctx;
    Attrs dicts = {0};
    for (int i = 0; i < signature_of(function)->inputs.count; i++) {
        Attr *dict = dict_at(function, "arg_attrs", i);
        NamedAttrs entries = dict ? dict_entries(dict) : (NamedAttrs){0};
        if (i == position)
            named_set(ctx, &entries, name, value);
        PUSH(ctx->arena, dicts, dict_attr(ctx, entries));
    }
    set_attr(function, "arg_attrs", dict_list(ctx, dicts));
}

Op *enclosing_function(const Op *op)
{
    Op *around = parent_op(op);
    while (around && !is_function(around))
        around = parent_op(around);
    return around;
}

Op *callee_of(const Op *call)
{
    return lookup_symbol(call, op_text(call, "callee"));
}

/* `(` ((%name `:`)? type dict? location?),* `)`. Names, where given, go to `args`. */
static Types parse_parameters(Parser *p, OpSpec *spec, const char *list, Operands *args)
{
    Types types = {0};
    Attrs dicts = {0};
    expect(p, "(");
    bool named = args && peek(p) == '%';
    while (list_continues(p, types.count, ")")) {
        if (named)
            PUSH(p->arena, *args, parse_argument(p));
        PUSH(p->arena, types, named ? LAST(*args).type : parse_type(p));
        NamedAttrs attrs = {0};
        parse_attr_dict(p, &attrs);
        PUSH(p->arena, dicts, dict_attr(p->ctx, attrs));
        parse_location(p, &(Loc){0});
    }
    named_set(p->ctx, &spec->attrs, list, dict_list(p->ctx, dicts));
    return types;
}

void parse_function(Parser *p, OpSpec *spec, TypeKind kind)
{
    named_set(p->ctx, &spec->attrs, "sym_name", string_attr(p->ctx, parse_symbol_name(p)));
    Operands args = {0};
    Type key = {.kind = kind, .inputs = parse_parameters(p, spec, "arg_attrs", &args)};
    if (accept(p, "->"))
        key.results =
            peek(p) == '(' ? parse_parameters(p, spec, "res_attrs", NULL) : parse_result_types(p);
    named_set(p->ctx, &spec->attrs, "function_type", type_attr(unique_type(p->ctx, key)));
    parse_attr_dict_after_keyword(p, &spec->attrs);
    if (peek(p) != '{')
        return;
    Loc loc = here(p);
    PUSH(p->arena, spec->regions, parse_region(p, args, true));
    if (LAST(spec->regions)->blocks.count == 0)
        parse_error(loc, "a function's body cannot be empty");
}

static void print_parameters(Printer *p, Op *op, const char *list, Types types, Block *names)
{
    print(p, "(");
    for (int i = 0; i < types.count; i++) {
        print(p, i ? ", " : "");
        if (names) {
            print_value(p, names->args.items[i]);
            print(p, ": ");
        }
        print_type(p, types.items[i]);
        Attr *dict = dict_at(op, list, i);
        if (dict && dict->elements.count) {
            print(p, " ");
            append_attr(&p->out, dict);
        }
    }
    print(p, ")");
}

void print_function(Printer *p, Op *op, Names shown)
{
    Type *type = signature_of(op);
    print(p, " ");
    append_symbol(&p->out, op_text(op, "sym_name"));
    print_parameters(p, op, "arg_attrs", type->inputs, op_block(op, 0));
    print(p, type->results.count ? " -> " : "");
    if (type->results.count && op_attr(op, "res_attrs"))
        print_parameters(p, op, "res_attrs", type->results, NULL);
    else if (type->results.count)
        append_result_types(&p->out, type->results);

    PUSH_ALL(p->out.arena, shown, NAMES("sym_name", "function_type", "arg_attrs", "res_attrs"));
    print_attr_dict_after_keyword(p, op, shown);
    if (op_block(op, 0)) {
        print(p, " ");
        print_region(p, op->regions.items[0], OMIT_FIRST_LABEL);
    }
}

static void verify_dict_list(Op *op, const char *list, int count)
{
    Attr *dicts = op_attr(op, list);
    bool valid = !dicts || dicts->elements.count == count;
    for (int i = 0; dicts && valid && i < count; i++)
        valid = dicts->elements.items[i]->kind == ATTR_DICT;
    if (!valid)
        op_error(op, "needs %d dictionaries in '%s'", count, list);
}

void verify_function(Op *op, TypeKind kind)
{
    Type *type = signature_of(op);
    if (type->kind != kind)
        op_error(op, "needs a function type of its dialect, not %s", type_text(type));
    verify_dict_list(op, "arg_attrs", type->inputs.count);
    verify_dict_list(op, "res_attrs", type->results.count);
    if (op_block(op, 0))
        verify_types(op, "block arguments", op_block(op, 0)->args, type->inputs);
}

void verify_return_from(Op *op, OpCode function)
{
    verify_types(op, "operands", op->operands, signature_of(verify_parent(op, function))->results);
}

void verify_call_to(Op *op, OpCode function)
{
    Op *callee = verify_reference(op, "callee", function);
    verify_types(op, "operands", op->operands, signature_of(callee)->inputs);
    verify_types(op, "results", op->results, signature_of(callee)->results);
}
