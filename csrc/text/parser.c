/* Ops, blocks, regions, and the scopes of their names. */
#include "text/parser.h"

#include <string.h>

#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

/* A value or a block that a name stands for. One that is used before its definition starts as a
 * placeholder. */
typedef struct {
    const char *name;
    Loc first_use;
    bool is_defined;
    Value *value;
    Block *block;
} Binding;

/* One for each region. Value names are shared with the enclosing scopes, up to an isolated one. */
struct Scope {
    Scope *outer, *isolated;
    Map values, blocks;
    LIST(Binding *) defined, awaited;
};

static Binding *find_binding(Parser *p, Scope *scope, Map *names, const char *name, Loc loc)
{
    Binding *binding = map_get(names, name);
    if (!binding) {
        binding = NEW(p->arena, Binding);
        *binding = (Binding){.name = name, .first_use = loc};
        map_put(p->arena, names, name, binding);
        PUSH(p->arena, scope->awaited, binding);
    }
    return binding;
}

static Binding *value_binding(Parser *p, Operand operand)
{
    Scope *scope = p->scope->isolated;
    return find_binding(p, scope, &scope->values, operand.name, operand.loc);
}

static void require_type(Operand operand, const Value *value, const Type *type)
{
    if (value->type != type)
        parse_error(operand.loc, "%s has type %s elsewhere, but %s here", operand.name,
                    type_text(value->type), type_text(type));
}

static void define_value(Parser *p, Operand name, Value *value)
{
    Binding *binding = value_binding(p, name);
    if (binding->is_defined)
        parse_error(name.loc, "%s is defined twice", name.name);
    if (binding->value) {
        require_type(name, binding->value, value->type);
        replace_uses(binding->value, value);
    }
    binding->value = value;
    binding->is_defined = true;
    PUSH(p->arena, p->scope->defined, binding);
}

Value *resolve(Parser *p, Operand operand, Type *type)
{
    Binding *binding = value_binding(p, operand);
    if (!binding->value && !type)
        parse_error(operand.loc, "%s is not defined", operand.name);
    if (!binding->value) {
        binding->value = NEW(p->arena, Value);
        binding->value->type = type;
    }
    if (type)
        require_type(operand, binding->value, type);
    return binding->value;
}

Values resolve_all(Parser *p, Operands operands, Types types)
{
    if (operands.count != types.count)
        parse_error(operands.count ? operands.items[0].loc : here(p), "%d operand%s, but %d type%s",
                    operands.count, plural(operands.count), types.count, plural(types.count));
    Values values = {0};
    for (int i = 0; i < operands.count; i++)
        PUSH(p->arena, values, resolve(p, operands.items[i], types.items[i]));
    return values;
}

Values resolve_indices(Parser *p, Operands operands)
{
    Values values = {0};
    FOR_EACH (operand, operands)
        PUSH(p->arena, values, resolve(p, operand, index_type(p->ctx)));
    return values;
}

static void enter_scope(Parser *p, bool isolated)
{
    Scope *scope = NEW(p->arena, Scope);
    scope->outer = p->scope;
    scope->isolated = isolated ? scope : p->scope->isolated;
    p->scope = scope;
}

static void leave_scope(Parser *p)
{
    Scope *scope = p->scope;
    FOR_EACH (binding, scope->awaited)
        if (!binding->is_defined)
            parse_error(binding->first_use, "%s is not defined", binding->name);
    FOR_EACH (binding, scope->defined)
        map_put(p->arena, &scope->isolated->values, binding->name, NULL);
    p->scope = scope->outer;
}

/* %x#0 is the same as %x. */
static const char *numbered_name(Parser *p, const char *name, int64_t number)
{
    return number ? intern(p->ctx, format(p->arena, "%s#%lld", name, (long long)number)) : name;
}

Operand parse_operand(Parser *p)
{
    Operand operand = {.loc = here(p)};
    operand.name = parse_sigil_name(p, '%');
    if (*p->at == '#' && accept(p, "#"))
        operand.name = numbered_name(p, operand.name, parse_integer(p));
    return operand;
}

Operands parse_operands(Parser *p)
{
    Operands operands = {0};
    for (Parser ahead = *p; peek(&ahead) == '%';) {
        *p = ahead;
        PUSH(p->arena, operands, parse_operand(p));
        ahead = *p;
        if (!accept(&ahead, ","))
            break;
    }
    return operands;
}

Operands parse_operands_between(Parser *p, const char *opener, const char *closer)
{
    expect(p, opener);
    Operands operands = parse_operands(p);
    expect(p, closer);
    return operands;
}

Attr *parse_mixed(Parser *p, const char *opener, const char *closer, Operands *dynamic)
{
    Ints statics = {0};
    expect(p, opener);
    while (list_continues(p, statics.count, closer)) {
        bool is_name = peek(p) == '%';
        if (is_name)
            PUSH(p->arena, *dynamic, parse_operand(p));
        PUSH(p->arena, statics, is_name ? DYNAMIC : parse_integer(p));
    }
    return dense_array_attr(int_type(p->ctx, 64), statics);
}

Operand parse_argument(Parser *p)
{
    Operand argument = parse_operand(p);
    expect(p, ":");
    argument.type = parse_type(p);
    return argument;
}

static Binding *parse_block_name(Parser *p)
{
    Loc loc = here(p);
    Binding *binding = find_binding(p, p->scope, &p->scope->blocks, parse_sigil_name(p, '^'), loc);
    if (!binding->block)
        binding->block = create_block(p->ctx, NO_TYPES);
    return binding;
}

Block *parse_successor(Parser *p, Values *args)
{
    Block *block = parse_block_name(p)->block;
    if (args && accept(p, "(")) {
        Operands operands = parse_operands(p);
        expect(p, ":");
        *args = resolve_all(p, operands, parse_types(p));
        expect(p, ")");
    }
    return block;
}

/* Groups that an op's attribute gives in the generic form. Without it, an op that may leave it
 * out has one value in each slot but the first flexible one. */
static Ints take_group_sizes(Parser *p, const OpDef *def, OpSpec *spec, Loc loc)
{
    Attr *sizes = named_get(spec->attrs, "operandSegmentSizes");
    named_set(p->ctx, &spec->attrs, "operandSegmentSizes", NULL);
    if (sizes && (sizes->kind != ATTR_DENSE_ARRAY || sizes->ints.count == 0))
        parse_error(loc, "operandSegmentSizes must be an array<i32: ...>");
    return sizes ? sizes->ints : usual_group_sizes(p->arena, def, spec->operands.count);
}

/* `(` operands `)` (`[` successors `]`)? (`<` dict `>`)? (`(` regions `)`)? dict? `:` type */
static void parse_generic_form(Parser *p, const OpDef *def, OpSpec *spec, Loc loc)
{
    Operands operands = parse_operands_between(p, "(", ")");
    if (accept(p, "["))
        while (list_continues(p, spec->successors.count, "]"))
            PUSH(p->arena, spec->successors, parse_successor(p, NULL));
    if (accept(p, "<")) {
        parse_attr_dict(p, &spec->attrs);
        expect(p, ">");
    }
    if (accept(p, "("))
        while (list_continues(p, spec->regions.count, ")"))
            PUSH(p->arena, spec->regions,
                 parse_region(p, (Operands){0}, def->traits & TRAIT_ISOLATED));
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *type = parse_function_type(p);
    spec->operands = resolve_all(p, operands, type->inputs);
    spec->results = type->results;
    spec->groups = take_group_sizes(p, def, spec, loc);
}

static const OpDef *parse_op_name(Parser *p)
{
    Loc loc = here(p);
    if (peek(p) != '"' && !starts_identifier(peek(p)))
        expected(p, "an op");
    const char *name = parse_key(p);
    const OpDef *def = find_op_def(p->ctx->ops, name);
    if (!def)
        def = find_op_def(p->ctx->ops, format(p->arena, "func.%s", name));
    if (!def)
        def = find_op_def(p->ctx->ops, format(p->arena, "builtin.%s", name));
    if (!def)
        parse_error(loc, "the op '%s' is not supported", name);
    return def;
}

/* (%name (`:` count)? (`,` ...)* `=`)? */
static Operands parse_result_names(Parser *p)
{
    enum { MOST_RESULTS = 1 << 16 };
    Operands names = {0};
    for (int i = 0; (i > 0 || peek(p) == '%') && list_continues(p, i, "="); i++) {
        Loc loc = here(p);
        const char *name = parse_sigil_name(p, '%');
        int64_t count = accept(p, ":") ? parse_integer(p) : 1;
        if (count < 1 || count > MOST_RESULTS - names.count)
            parse_error(loc, "an op names from 1 to %d results", MOST_RESULTS);
        for (int k = 0; k < count; k++)
            PUSH(p->arena, names, (Operand){.name = numbered_name(p, name, k), .loc = loc});
    }
    return names;
}

/* Flags of <none> or false say nothing, and would keep equal ops apart. */
static void drop_empty_flags(Op *op)
{
    FOR_EACH (slot, op->def->slots.attrs) {
        Attr *attr = slot.form == FORM_DIALECT && !slot.cases.count ? op_attr(op, slot.name) : NULL;
        if (attr && attr == dialect_attr(op->ctx, slot.dialect_name, "none"))
            set_attr(op, slot.name, NULL);
        if (slot.form == FORM_UNIT && op_attr(op, slot.name) == int_attr(bool_type(op->ctx), false))
            set_attr(op, slot.name, NULL);
    }
}

static Op *upgraded(Op *older)
{
    verify_signature(older);
    Builder b = builder_before(older);
    Op *op = older->def->upgrade(&b, older);
    erase_op(older);
    return op;
}

static void parse_op(Parser *p, Block *block)
{
    Operands names = parse_result_names(p);
    if (skip_schedule(p))
        return;
    Loc loc = here(p);
    bool generic = peek(p) == '"';
    const OpDef *def = parse_op_name(p);
    OpSpec spec = {.code = def->code};
    if (generic)
        parse_generic_form(p, def, &spec, loc);
    else if (def->parse)
        def->parse(p, &spec);
    else if (def->syntax)
        parse_with_syntax(p, def, &spec);
    else
        parse_error(loc, "'%s' has only the generic form, with its name in quotes", def->name);
    parse_location(p, &loc);

    Op *op = create_op(p->ctx, loc, spec);
    move_op(op, block, NULL);
    drop_empty_flags(op);
    if (generic && op->results.count != spec.results.count)
        op_error(op, "gives %d result%s", op->results.count, plural(op->results.count));
    if (def->complete)
        def->complete(op);
    if (def->upgrade)
        op = upgraded(op);
    if (names.count && names.count != op->results.count)
        parse_error(names.items[0].loc, "'%s' gives %d result%s here, not %d", def->name,
                    op->results.count, plural(op->results.count), names.count);
    for (int i = 0; i < names.count; i++)
        define_value(p, names.items[i], op->results.items[i]);
}

/* ^name (`(` arguments `)`)? `:` */
static Block *parse_label(Parser *p)
{
    Loc loc = here(p);
    Binding *binding = parse_block_name(p);
    if (binding->is_defined)
        parse_error(loc, "%s is defined twice", binding->name);
    binding->is_defined = true;
    if (accept(p, "(")) {
        for (int i = 0; list_continues(p, i, ")"); i++) {
            Operand argument = parse_argument(p);
            parse_location(p, &loc);
            define_value(p, argument, add_block_arg(binding->block, argument.type));
        }
    }
    expect(p, ":");
    return binding->block;
}

Region *parse_region(Parser *p, Operands args, bool isolated)
{
    Region *region = create_region(p->ctx);
    descend(p);
    expect(p, "{");
    enter_scope(p, isolated);
    if (args.count && peek(p) == '^')
        parse_error(here(p), "this block's arguments are named above, so it takes no label");
    if (args.count || (peek(p) != '^' && peek(p) != '}'))
        append_block(region, create_block(p->ctx, NO_TYPES));
    FOR_EACH (arg, args)
        define_value(p, arg, add_block_arg(LAST(region->blocks), arg.type));

    while (!accept(p, "}")) {
        if (peek(p) == '^')
            append_block(region, parse_label(p));
        else
            parse_op(p, LAST(region->blocks));
    }
    require_few_blocks(region, here(p));
    leave_scope(p);
    ascend(p);
    return region;
}

typedef struct {
    void *meaning;
    int depth;
    int64_t bytes;
} Alias;

void *use_alias(Parser *p, const Map *aliases, const char *name)
{
    const Alias *alias = map_get(aliases, name);
    if (!alias)
        return NULL;
    p->depth += alias->depth - 1;
    descend(p);
    p->depth -= alias->depth;
    p->alias_bytes += alias->bytes;
    return alias->meaning;
}

/* #name `=` attribute | !name `=` type */
static void parse_alias(Parser *p)
{
    Loc loc = here(p);
    bool is_type = *p->at++ == '!';
    Map *aliases = is_type ? &p->type_aliases : &p->attr_aliases;
    const char *name = parse_word(p);
    if (map_get(aliases, name))
        parse_error(loc, "the alias '%s' is defined twice", name);
    expect(p, "=");
    if (looking_at(p, "loc")) {
        parse_location(p, &loc);
        return;
    }
    /* Aliases of aliases could double in size with each line. */
    enum { MOST_ALIAS_BYTES = 1 << 20 };
    const char *start = p->at;
    p->deepest = 0;
    p->alias_bytes = 0;
    void *meaning = is_type ? (void *)parse_type(p) : (void *)parse_attr(p);
    if (p->alias_bytes > MOST_ALIAS_BYTES)
        parse_error(loc, "the aliases in '%s' stand for more than 2^20 bytes of text", name);
    Alias alias = {meaning, p->deepest, p->alias_bytes + (p->at - start)};
    map_put(p->arena, aliases, name, arena_copy(p->arena, &alias, sizeof alias));
}

/* entries ::= (key `:` (`{` entries `}` | value)),*
 * Of all that they may hold, only the resources of the builtin dialect mean something here. */
static void parse_metadata(Parser *p, const char *owner, const char *closer)
{
    descend(p);
    for (int i = 0; list_continues(p, i, closer); i++) {
        const char *key = parse_key(p);
        expect(p, ":");
        if (accept(p, "{"))
            parse_metadata(p, key, "}");
        else if (equal(owner, "builtin"))
            map_put(p->arena, &p->resources, key, parse_string(p));
        else
            parse_key(p);
    }
    ascend(p);
}

/* MLIR prints resources and the aliases of locations after their uses, at the start of a line. */
static void read_late_definitions(Parser *p)
{
    Parser ahead = *p;
    for (; !at_end(&ahead); ahead.at += strcspn(ahead.at, "\n")) {
        if (accept_metadata(&ahead)) {
            parse_metadata(&ahead, "", "#-}");
            p->resources = ahead.resources;
        }
        if (!accept(&ahead, "#") || !starts_identifier(*ahead.at))
            continue;
        const char *name = parse_word(&ahead);
        Loc loc = NO_LOC;
        if (accept(&ahead, "="))
            parse_location(&ahead, &loc);
        if (loc.file)
            map_put(p->arena, &p->location_aliases, name, arena_copy(p->arena, &loc, sizeof loc));
    }
}

Op *parse_module(Context *ctx, const char *file, const char *text, size_t length)
{
    Parser parser = parser_for(ctx, file, text, length), *p = &parser;
    const OpDef *module = find_op_def(ctx->ops, "builtin.module");
    Loc start = here(p);
    if (memchr(text, 0, length))
        parse_error(start, "the text holds zero bytes; it must be UTF-8, not UTF-16 or bytecode");
    read_late_definitions(p);
    Block *top = create_block(ctx, NO_TYPES);
    enter_scope(p, true);
    while (!at_end(p)) {
        if (peek(p) == '#' || peek(p) == '!')
            parse_alias(p);
        else if (accept_metadata(p))
            parse_metadata(p, "", "#-}");
        else
            parse_op(p, top);
    }
    leave_scope(p);

    if (top->first && top->first == top->last && top->first->def == module)
        return top->first;
    Builder b = builder_at_end(create_block(ctx, NO_TYPES), start);
    return build_op(&b, (OpSpec){.code = module->code, .regions = REGIONS(region_of(top))});
}
