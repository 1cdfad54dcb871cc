#include "text/syntax.h"
#include "dialect/linalg/hooks.h"
#include "ir/spelling.h"

/* (`ins` `(` values `:` types `)`)? (`outs` `(` values `:` types `)`)? */
static void parse_ins_and_outs(Parser *p, OpSpec *spec)
{
    Names keywords = NAMES("ins", "outs");
    FOR_EACH (keyword, keywords) {
        Operands operands = {0};
        if (accept(p, keyword)) {
            expect(p, "(");
            operands = parse_operands(p);
            Types types = accept(p, ":") ? parse_types(p) : NO_TYPES;
            PUSH_ALL(p->arena, spec->operands, resolve_all(p, operands, types));
            expect(p, ")");
        }
        PUSH(p->arena, spec->groups, operands.count);
    }
}

static void print_ins_and_outs(Printer *p, Op *op)
{
    for (int slot = 0; slot < 2; slot++) {
        if (op_group(op, slot).count == 0)
            continue;
        print(p, slot ? " outs(" : " ins(");
        print_values(p, op_group(op, slot));
        print(p, " : ");
        print_types_of(p, op_group(op, slot));
        print(p, ")");
    }
}

/* dict ins-and-outs (`attrs` `=` dict)? region (`->` types)?, with iterator types as strings */
void parse_generic_op(Parser *p, OpSpec *spec)
{
    Loc loc = here(p);
    Attr *dict = parse_attr(p);
    Attr *written = dict->kind == ATTR_DICT ? dict_get(dict, "iterator_types") : NULL;
    if (!written || written->kind != ATTR_ARRAY)
        parse_error(loc, "expected a dictionary with a list of iterator_types");
    spec->attrs = dict_entries(dict);
    named_set(p->ctx, &spec->attrs, "iterator_types",
              strings_as_dialect_attrs(written, ITERATOR_TYPE));
    parse_ins_and_outs(p, spec);
    if (accept(p, "attrs")) {
        expect(p, "=");
        parse_attr_dict(p, &spec->attrs);
    }
    PUSH(p->arena, spec->regions, parse_region(p, (Operands){0}, false));
    spec->results = parse_arrow(p);
}

void print_generic_op(Printer *p, Op *op)
{
    Context *ctx = op->ctx;
    Names own = NAMES("doc", "indexing_maps", "iterator_types", "library_call");
    NamedAttrs shown = {0};
    FOR_EACH (name, own)
        named_set(ctx, &shown, name, op_attr(op, name));
    named_set(ctx, &shown, "iterator_types",
              dialect_attrs_as_strings(op_attr(op, "iterator_types")));
    print(p, " ");
    append_dict(&p->out, shown);
    print_ins_and_outs(p, op);
    print(p, op->attrs.count > shown.count ? " attrs =" : "");
    print_attr_dict(p, op, own);
    print(p, " ");
    print_region(p, op->regions.items[0], 0);
    print_arrow(p, op);
}

/* (`kind=` attribute)? (`indexing_maps` `=` list)? dict? ins-and-outs dict? (`->` types)? */
void parse_named(Parser *p, OpSpec *spec)
{
    Names leading = NAMES("kind", "indexing_maps");
    FOR_EACH (name, leading) {
        if (accept(p, name)) {
            expect(p, "=");
            named_set(p->ctx, &spec->attrs, name, parse_attr(p));
        }
    }
    parse_attr_dict(p, &spec->attrs);
    parse_ins_and_outs(p, spec);
    parse_attr_dict(p, &spec->attrs);
    spec->results = parse_arrow(p);
}

void print_named(Printer *p, Op *op)
{
    Names shown = {0};
    if (is_op(op, OP_LINALG_ELEMENTWISE)) {
        append_format(&p->out, " kind=%s", attr_text(op_attr(op, "kind")));
        PUSH(p->out.arena, shown, "kind");
    }
    if (takes_own_maps(op)) {
        Attr *maps = op_attr(op, "indexing_maps");
        if (is_op(op, OP_LINALG_CONTRACT) ||
            maps != array_attr(op->ctx, default_structure(op).maps))
            append_format(&p->out, " indexing_maps = %s", attr_text(maps));
        PUSH(p->out.arena, shown, "indexing_maps");
    }
    print_attr_dict(p, op, shown);
    print_ins_and_outs(p, op);
    print_arrow(p, op);
}

static bool shows_body(int code)
{
    return code == OP_LINALG_MAP || code == OP_LINALG_REDUCE;
}

/* op-name dict? `}` */
static OpSpec parse_payload(Parser *p)
{
    Loc loc = here(p);
    const char *name = parse_word(p);
    const OpDef *def = find_op_def(p->ctx->ops, name);
    if (!def || !(def->traits & TRAIT_ELEMENTWISE))
        parse_error(loc, "'%s' cannot stand for a body, since it is no elementwise op", name);
    OpSpec payload = {.code = def->code};
    parse_attr_dict(p, &payload.attrs);
    expect(p, "}");
    return payload;
}

/* A map applies its payload to the inputs, and a reduction to the total and then the inputs. */
static Region *body_of_payload(Parser *p, const OpSpec *spec, OpSpec payload, Loc loc)
{
    if (spec->groups.items[1] != 1)
        parse_error(loc, "a body that is only named needs exactly one output");
    Builder b = builder_at_end(create_block(p->ctx, element_types(p->ctx, spec->operands)), loc);
    Values args = b.block->args;
    payload.operands =
        joined(p->arena, spec->code == OP_LINALG_REDUCE ? VALUES(LAST(args)) : NO_VALUES,
               SLICE(args, 0, args.count - 1));
    payload.results = only_type(LAST(args)->type);
    build_linalg_yield(&b, build_op(&b, payload)->results);
    return region_of(b.block);
}

/* `(` arguments `)` region */
static Region *parse_body_with_arguments(Parser *p)
{
    Operands args = {0};
    expect(p, "(");
    while (list_continues(p, args.count, ")")) {
        PUSH(p->arena, args, parse_argument(p));
        parse_location(p, &(Loc){0});
    }
    return parse_region(p, args, false);
}

/* (`{` payload)? ins-and-outs (attribute-name `=` list)? dict? body? */
void parse_short(Parser *p, OpSpec *spec)
{
    Loc loc = here(p);
    bool has_payload = shows_body(spec->code) && accept(p, "{");
    OpSpec payload = has_payload ? parse_payload(p) : (OpSpec){0};
    parse_ins_and_outs(p, spec);
    const Signature *signature = &p->ctx->ops->by_code[spec->code]->slots;
    FOR_EACH (slot, signature->attrs) {
        expect(p, slot.name);
        expect(p, "=");
        named_set(p->ctx, &spec->attrs, slot.name, parse_slot_attr(p, &slot));
    }
    parse_attr_dict(p, &spec->attrs);
    if (shows_body(spec->code))
        PUSH(p->arena, spec->regions,
             has_payload ? body_of_payload(p, spec, payload, loc) : parse_body_with_arguments(p));
}

void print_short(Printer *p, Op *op)
{
    Names shown = {0};
    print_ins_and_outs(p, op);
    FOR_EACH (slot, op->def->slots.attrs) {
        append_format(&p->out, " %s = ", slot.name);
        print_slot_attr(p, &slot, op_attr(op, slot.name));
        PUSH(p->out.arena, shown, slot.name);
    }
    print_attr_dict(p, op, shown);
    if (!shows_body(op_code(op)))
        return;
    FOR_EACH (arg, op_block(op, 0)->args) {
        print(p, arg->position ? ", " : " (");
        print_value(p, arg);
        append_format(&p->out, ": %s", type_text(arg->type));
    }
    print(p, ") ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL);
}
