#include "text/printer.h"

#include <inttypes.h>
#include <string.h>

#include "ir/affine.h"
#include "ir/spelling.h"
#include "text/syntax.h"

/* Names. They are given in advance, since a block may use a value that is printed later. */

static void give_name(Printer *p, const void *named, const char *name)
{
    map_put(p->out.arena, &p->names, named, (void *)name);
}

/* %c4, %c4_i32, %true or %cst, and then %c4_0 and so on. */
static const char *constant_name(Printer *p, const Attr *constant)
{
    Arena *arena = p->out.arena;
    Type *type = constant->type;
    const char *name = "%cst";
    if (is_bool(type))
        name = constant_bits(constant, 0) ? "%true" : "%false";
    else if (type->kind == TYPE_INDEX)
        name = format(arena, "%%c%" PRId64, constant_bits(constant, 0));
    else if (is_integer(type))
        name = format(arena, "%%c%" PRId64 "_%s", constant_bits(constant, 0), type_text(type));

    name = intern(type->ctx, name);
    int *uses = map_get(&p->numbering.uses_of_name, name);
    if (uses)
        return format(arena, "%s_%d", name, (*uses)++);
    map_put(arena, &p->numbering.uses_of_name, name, NEW(arena, int));
    return name;
}

static void name_results(Printer *p, Op *op)
{
    if (op->results.count == 0)
        return;
    Attr *constant = p->generic ? NULL : constant_of(op_result(op));
    give_name(p, op,
              constant ? constant_name(p, constant)
                       : format(p->out.arena, "%%%d", p->numbering.results++));
}

static void name_contents(Printer *p, Op *op)
{
    Arena *arena = p->out.arena;
    struct Numbering outer = p->numbering;
    if (has_trait(op, TRAIT_ISOLATED))
        p->numbering = (struct Numbering){0};
    FOR_EACH (region, op->regions) {
        for (int i = 0; i < region->blocks.count; i++) {
            Block *block = region->blocks.items[i];
            give_name(p, block, format(arena, "^bb%d", i));
            FOR_EACH (arg, block->args)
                give_name(p, arg,
                          i == 0 ? format(arena, "%%arg%d", p->numbering.args++)
                                 : format(arena, "%%%d", p->numbering.results++));
            FOR_EACH_OP (inner, block) {
                name_results(p, inner);
                name_contents(p, inner);
            }
        }
    }
    if (has_trait(op, TRAIT_ISOLATED))
        p->numbering = outer;
}

/* Pieces. */

void print(Printer *p, const char *text)
{
    append(&p->out, text);
}

void print_value(Printer *p, const Value *value)
{
    const char *name = map_get(&p->names, value->op ? (const void *)value->op : value);
    print(p, name ? name : "%outside");
    if (value->op && value->op->results.count > 1)
        append_format(&p->out, "#%d", value->position);
}

void print_values(Printer *p, Values values)
{
    for (int i = 0; i < values.count; i++) {
        print(p, i ? ", " : "");
        print_value(p, values.items[i]);
    }
}

void print_type(Printer *p, const Type *type)
{
    append_type(&p->out, type);
}

void print_types_of(Printer *p, Values values)
{
    for (int i = 0; i < values.count; i++) {
        print(p, i ? ", " : "");
        print_type(p, values.items[i]->type);
    }
}

void print_functional_type(Printer *p, Values inputs, Values results)
{
    bool bare = results.count == 1 && results.items[0]->type->kind != TYPE_FUNCTION;
    print(p, "(");
    print_types_of(p, inputs);
    print(p, bare ? ") -> " : ") -> (");
    print_types_of(p, results);
    print(p, bare ? "" : ")");
}

void print_arrow(Printer *p, Op *op)
{
    if (op->results.count) {
        print(p, " -> ");
        append_result_types(&p->out, types_of(op->ctx, op->results));
    }
}

void print_slot_attr(Printer *p, const AttrSlot *slot, const Attr *attr)
{
    switch (slot->form) {
    case FORM_UNIT:
        break;
    case FORM_INT:
    case FORM_INT32:
        append_constant_value(&p->out, attr);
        break;
    case FORM_INTS:
    case FORM_INTS32:
        print(p, "[");
        append_ints(&p->out, attr->ints);
        print(p, "]");
        break;
    case FORM_ENUM:
        print(p, slot->cases.items[enum_position(slot, attr)]);
        break;
    case FORM_DIALECT:
        append_format(&p->out, "<%s>", dialect_attr_body(attr));
        break;
    default:
        append_attr(&p->out, attr);
    }
}

void print_successor(Printer *p, Op *op, int successor)
{
    Values args = successor_args(op, successor);
    print(p, map_get(&p->names, op->successors.items[successor]));
    if (args.count) {
        print(p, "(");
        print_values(p, args);
        print(p, " : ");
        print_types_of(p, args);
        print(p, ")");
    }
}

void print_mixed(Printer *p, const char *opener, const char *closer, Values dynamic, Ints statics)
{
    print(p, opener);
    for (int i = 0, used = 0; i < statics.count; i++) {
        print(p, i ? ", " : "");
        if (statics.items[i] == DYNAMIC)
            print_value(p, dynamic.items[used++]);
        else
            append_ints(&p->out, INTS(statics.items[i]));
    }
    print(p, closer);
}

void print_map_results(Printer *p, Attr *map, Values operands)
{
    Arena *arena = p->out.arena;
    Names names = {0};
    FOR_EACH (operand, operands) {
        Printer aside = {.out = {.arena = arena}, .names = p->names};
        print_value(&aside, operand);
        const char *name = buffer_text(&aside.out);
        PUSH(arena, names,
             names.count < map_dim_count(map) ? name : format(arena, "symbol(%s)", name));
    }
    append_map_results(&p->out, map, names);
}

void print_subscripts(Printer *p, Attr *map, Values operands)
{
    print(p, "[");
    print_map_results(p, map, operands);
    print(p, "]");
}

static void print_dict_between(Printer *p, const char *before, NamedAttrs attrs, const char *after)
{
    if (attrs.count == 0)
        return;
    print(p, before);
    append_dict(&p->out, attrs);
    print(p, after);
}

static NamedAttrs attrs_except(Printer *p, Op *op, Names names)
{
    NamedAttrs rest = {0};
    FOR_EACH (attr, op->attrs)
        if (find_name(names, attr.name, strlen(attr.name)) < 0)
            PUSH(p->out.arena, rest, attr);
    return rest;
}

void print_attr_dict(Printer *p, Op *op, Names shown)
{
    print_dict_between(p, " ", attrs_except(p, op, shown), "");
}

void print_attr_dict_after_keyword(Printer *p, Op *op, Names shown)
{
    print_dict_between(p, " attributes ", attrs_except(p, op, shown), "");
}

/* Ops, blocks and regions. */

static void start_line(Printer *p)
{
    append_format(&p->out, "\n%*s", 2 * p->indent, "");
}

static void print_op(Printer *p, Op *op);

static void print_label(Printer *p, Block *block)
{
    start_line(p);
    print(p, map_get(&p->names, block));
    for (int i = 0; i < block->args.count; i++) {
        print(p, i ? ", " : "(");
        print_value(p, block->args.items[i]);
        print(p, ": ");
        print_type(p, block->args.items[i]->type);
    }
    print(p, block->args.count ? "):" : ":");
}

static bool is_empty_terminator(const Op *op)
{
    return has_trait(op, TRAIT_TERMINATOR) && nested_ops(op).count == 0 &&
           op->operands.count == 0 && op->attrs.count == 0;
}

void print_region(Printer *p, Region *region, unsigned style)
{
    print(p, "{");
    FOR_EACH (block, region->blocks) {
        bool needs_label = (block->args.count || !block->first) && !(style & OMIT_FIRST_LABEL);
        if (needs_label || block != region->blocks.items[0])
            print_label(p, block);
        p->indent++;
        FOR_EACH_OP (op, block) {
            if (!(style & OMIT_EMPTY_TERMINATOR && is_empty_terminator(op))) {
                start_line(p);
                print_op(p, op);
            }
        }
        p->indent--;
    }
    start_line(p);
    print(p, "}");
}

static void print_properties(Printer *p, Op *op, Names *declared)
{
    NamedAttrs properties = {0};
    FOR_EACH (slot, op->def->slots.attrs) {
        PUSH(p->out.arena, *declared, slot.name);
        named_set(op->ctx, &properties, slot.name, op_attr(op, slot.name));
    }
    Ints groups = spec_of(op).groups;
    if (!ints_equal(groups, usual_group_sizes(p->out.arena, op->def, op->operands.count)))
        named_set(op->ctx, &properties, "operandSegmentSizes",
                  dense_array_attr(int_type(op->ctx, 32), groups));
    print_dict_between(p, " <", properties, ">");
}

static void print_generic_form(Printer *p, Op *op)
{
    append_format(&p->out, "\"%s\"(", op->def->name);
    print_values(p, op->operands);
    print(p, ")");
    for (int i = 0; i < op->successors.count; i++) {
        print(p, i ? ", " : "[");
        print(p, map_get(&p->names, op->successors.items[i]));
    }
    print(p, op->successors.count ? "]" : "");

    Names declared = {0};
    print_properties(p, op, &declared);
    for (int i = 0; i < op->regions.count; i++) {
        print(p, i ? ", " : " (");
        print_region(p, op->regions.items[i], 0);
    }
    print(p, op->regions.count ? ")" : "");
    print_attr_dict(p, op, declared);
    print(p, " : ");
    print_functional_type(p, op->operands, op->results);
}

/* MLIR knows a module without its prefix, and the ops of `func` right inside a function. */
static const char *short_name(const Op *op)
{
    const char *name = op->def->name;
    Op *parent = parent_op(op);
    bool in_function = parent && starts_with(parent->def->name, "func.");
    if (equal(name, "builtin.module") || (in_function && starts_with(name, "func.")))
        return strchr(name, '.') + 1;
    return name;
}

void print_op_without_results(Printer *p, Op *op)
{
    if (p->generic || (!op->def->print && !op->def->syntax)) {
        print_generic_form(p, op);
        return;
    }
    print(p, short_name(op));
    (op->def->print ? op->def->print : print_with_syntax)(p, op);
}

static void print_location(Printer *p, Loc loc)
{
    const char *file = loc.file ? loc.file : "";
    print(p, " loc(");
    append_quoted(&p->out, file, strlen(file));
    append_format(&p->out, ":%d:%d)", loc.line, loc.column);
}

static void print_op(Printer *p, Op *op)
{
    if (op->results.count) {
        print(p, map_get(&p->names, op));
        if (op->results.count > 1)
            append_format(&p->out, ":%d", op->results.count);
        print(p, " = ");
    }
    print_op_without_results(p, op);
    if (p->shows_locations)
        print_location(p, op->loc);
}

static const char *print_whole(Printer printer, Op *op)
{
    name_results(&printer, op);
    name_contents(&printer, op);
    print_op(&printer, op);
    print(&printer, "\n");
    return buffer_text(&printer.out);
}

const char *op_to_text(Arena *arena, Op *op, bool generic)
{
    return print_whole((Printer){.out = {.arena = arena}, .generic = generic}, op);
}

const char *op_to_located_text(Arena *arena, Op *op)
{
    return print_whole((Printer){.out = {.arena = arena}, .generic = true, .shows_locations = true},
                       op);
}
