#include "text/syntax.h"

#include <string.h>

#include "ir/spelling.h"

typedef enum {
    PART_END,
    PART_SPACE,
    PART_LITERAL,
    PART_VALUES,
    PART_ATTR,
    PART_REGION,
    PART_SUCCESSOR,
    PART_TYPES,
    PART_SHARED_TYPE,
    PART_FUNCTIONAL_TYPE,
    PART_MIXED,
    PART_TUPLE,
    PART_ATTR_DICT,
    PART_OPEN,
    PART_CLOSE,
} PartKind;

typedef struct {
    PartKind kind;
    char literal[32];
    int position; /* of a value slot, region or successor */
    const AttrSlot *attr;
} Part;

typedef struct {
    const Signature *signature;
    const char *at;
} Cursor;

static bool take(Cursor *cursor, const char *text)
{
    bool found = *cursor->at == *text && starts_with(cursor->at, text);
    cursor->at += found ? strlen(text) : 0;
    return found;
}

static size_t take_word(Cursor *cursor)
{
    const char *start = cursor->at;
    while (continues_identifier(*cursor->at) && *cursor->at != '$')
        cursor->at++;
    return (size_t)(cursor->at - start);
}

static Part take_variable(Cursor *cursor)
{
    const Signature *signature = cursor->signature;
    const char *name = cursor->at;
    size_t length = take_word(cursor);
    Part part = {PART_VALUES, .position = find_value_slot(signature, name, length)};
    if (part.position < 0)
        part = (Part){PART_REGION, .position = find_name(signature->regions, name, length)};
    if (part.position < 0)
        part = (Part){PART_SUCCESSOR, .position = find_name(signature->successors, name, length)};
    if (part.position < 0)
        part = (Part){PART_ATTR, .attr = find_attr_slot(signature, name, length)};
    return part;
}

static Part take_directive(Cursor *cursor, PartKind kind)
{
    Part part = take_variable(cursor);
    part.kind = kind;
    take(cursor, ")");
    return part;
}

static Part take_mixed(Cursor *cursor, PartKind kind)
{
    Part part = take_directive(cursor, kind);
    take(cursor, ", $");
    const char *name = cursor->at;
    part.attr = find_attr_slot(cursor->signature, name, take_word(cursor));
    take(cursor, ")");
    return part;
}

static Part next_part(Cursor *cursor)
{
    take(cursor, "`");
    if (take(cursor, "$"))
        return take_variable(cursor);
    if (take(cursor, "type($"))
        return take_directive(cursor, PART_TYPES);
    if (take(cursor, "shared_type($"))
        return take_directive(cursor, PART_SHARED_TYPE);
    if (take(cursor, "mixed($"))
        return take_mixed(cursor, PART_MIXED);
    if (take(cursor, "tuple($"))
        return take_mixed(cursor, PART_TUPLE);

    Part part = {.kind = !*cursor->at                      ? PART_END
                         : take(cursor, " attr-dict")      ? PART_ATTR_DICT
                         : take(cursor, "functional-type") ? PART_FUNCTIONAL_TYPE
                         : take(cursor, " ")               ? PART_SPACE
                         : take(cursor, "{|")              ? PART_OPEN
                         : take(cursor, "|}")              ? PART_CLOSE
                                                           : PART_LITERAL};
    if (part.kind == PART_LITERAL) {
        const char *start = cursor->at;
        if (!take(cursor, "->") && !take_word(cursor))
            cursor->at++;
        memcpy(part.literal, start, (size_t)(cursor->at - start));
    }
    return part;
}

static void skip_group(Cursor *cursor)
{
    cursor->at = strstr(cursor->at, "|}");
}

static Arity arity_of(const Signature *signature, int slot)
{
    return signature->values.items[slot].arity;
}

static int successor_slot(const Signature *signature, int successor)
{
    return signature->operand_count - signature->successors.count + successor;
}

Ints usual_group_sizes(Arena *arena, const OpDef *def, int operand_count)
{
    if (def->traits & TRAIT_GROUPS_EQUAL)
        return ints_filled(arena, def->slots.operand_count,
                           operand_count / def->slots.operand_count);
    if (!(def->traits & TRAIT_GROUPS_IMPLIED))
        return (Ints){0};
    Ints sizes = ints_filled(arena, def->slots.operand_count, 1);
    int flexible = 0;
    while (arity_of(&def->slots, flexible) == ARITY_ONE)
        flexible++;
    sizes.items[flexible] += operand_count - sizes.count;
    return sizes;
}

Attr *strings_as_dialect_attrs(const Attr *list, const char *name)
{
    Context *ctx = list->ctx;
    Attrs attrs = {0};
    FOR_EACH (element, list->elements)
        PUSH(ctx->arena, attrs,
             element->kind == ATTR_STRING ? dialect_attr(ctx, name, element->text) : element);
    return array_attr(ctx, attrs);
}

Attr *dialect_attrs_as_strings(const Attr *list)
{
    Attrs strings = {0};
    FOR_EACH (element, list->elements)
        PUSH(list->ctx->arena, strings, string_attr(list->ctx, dialect_attr_body(element)));
    return array_attr(list->ctx, strings);
}

/* Parsing. */

typedef struct {
    Parser *p;
    const OpDef *def;
    OpSpec *spec;
    Operands operands[MAX_VALUE_SLOTS];
    Types types[MAX_VALUE_SLOTS];
    Values resolved[MAX_VALUE_SLOTS]; /* the arguments of successors */
    Type *functional_type;
} Reading;

static bool group_follows(Parser *p, Cursor cursor)
{
    Part first = next_part(&cursor);
    while (first.kind == PART_SPACE)
        first = next_part(&cursor);
    if (first.kind == PART_LITERAL)
        return looking_at(p, first.literal);
    if (first.kind == PART_ATTR && first.attr->form == FORM_ENUM) {
        FOR_EACH (name, first.attr->cases)
            if (looking_at(p, name))
                return true;
        return false;
    }
    return peek(p) == (first.kind == PART_VALUES ? '%' : first.kind == PART_REGION ? '{' : '[');
}

static void read_attr(Reading *r, const AttrSlot *slot, Attr *value)
{
    PUSH(r->p->arena, r->spec->attrs, (NamedAttr){slot->name, value});
}

static void read_types(Reading *r, Part part)
{
    Parser *p = r->p;
    const Signature *signature = &r->def->slots;
    int slot = part.position;
    bool is_operand = slot < signature->operand_count;
    if (is_operand && part.kind == PART_TYPES && r->operands[slot].count == 0)
        return;
    if (!is_operand && arity_of(signature, slot) == ARITY_VARIADIC) {
        r->types[slot] = peek(p) == ')' ? NO_TYPES : parse_types(p);
        return;
    }
    PUSH(p->arena, r->types[slot], parse_type(p));
    while (part.kind == PART_TYPES && r->types[slot].count < r->operands[slot].count) {
        expect(p, ",");
        PUSH(p->arena, r->types[slot], parse_type(p));
    }
}

static void read_part(Reading *r, Part part)
{
    Parser *p = r->p;
    const Signature *signature = &r->def->slots;
    switch (part.kind) {
    case PART_LITERAL:
        expect(p, part.literal);
        break;
    case PART_VALUES:
        if (arity_of(signature, part.position) == ARITY_VARIADIC)
            r->operands[part.position] = parse_operands(p);
        else
            PUSH(p->arena, r->operands[part.position], parse_operand(p));
        break;
    case PART_ATTR:
        read_attr(r, part.attr,
                  part.attr->form == FORM_UNIT ? unit_attr(p->ctx) : parse_slot_attr(p, part.attr));
        break;
    case PART_REGION:
        PUSH(p->arena, r->spec->regions,
             parse_region(p, (Operands){0}, r->def->traits & TRAIT_ISOLATED));
        break;
    case PART_SUCCESSOR:
        PUSH(p->arena, r->spec->successors,
             parse_successor(p, &r->resolved[successor_slot(signature, part.position)]));
        break;
    case PART_TYPES:
    case PART_SHARED_TYPE:
        read_types(r, part);
        break;
    case PART_FUNCTIONAL_TYPE:
        r->functional_type = parse_function_type(p);
        break;
    case PART_MIXED:
        read_attr(r, part.attr, parse_mixed(p, "[", "]", &r->operands[part.position]));
        break;
    case PART_TUPLE:
        read_attr(r, part.attr, parse_mixed(p, "(", ")", &r->operands[part.position]));
        break;
    case PART_ATTR_DICT:
        parse_attr_dict(p, &r->spec->attrs);
        break;
    default:
        break;
    }
}

static void resolve_with_function_type(Reading *r)
{
    Operands all = {0};
    for (int slot = 0; slot < r->def->slots.operand_count; slot++) {
        PUSH_ALL(r->p->arena, all, r->operands[slot]);
        PUSH(r->p->arena, r->spec->groups, r->operands[slot].count);
    }
    r->spec->operands = resolve_all(r->p, all, r->functional_type->inputs);
    r->spec->results = r->functional_type->results;
}

static void resolve_with_slot_types(Reading *r)
{
    Parser *p = r->p;
    const Signature *signature = &r->def->slots;
    Type *derived[MAX_VALUE_SLOTS] = {0};
    for (int i = 0; i < signature->values.count; i++)
        derived[i] = r->types[i].count ? r->types[i].items[0] : NULL;
    derive_slot_types(p->ctx, signature, derived);

    int slot = 0;
    for (; slot < signature->operand_count; slot++) {
        for (int i = 0; i < r->operands[slot].count; i++) {
            Type *type = i < r->types[slot].count ? r->types[slot].items[i] : derived[slot];
            PUSH(p->arena, r->resolved[slot], resolve(p, r->operands[slot].items[i], type));
        }
        PUSH_ALL(p->arena, r->spec->operands, r->resolved[slot]);
        PUSH(p->arena, r->spec->groups, r->resolved[slot].count);
    }
    for (; slot < signature->values.count; slot++) {
        if (r->types[slot].count)
            PUSH_ALL(p->arena, r->spec->results, r->types[slot]);
        else if (derived[slot] && arity_of(signature, slot) == ARITY_ONE)
            PUSH(p->arena, r->spec->results, derived[slot]);
    }
}

void parse_with_syntax(Parser *p, const OpDef *def, OpSpec *spec)
{
    Reading r = {.p = p, .def = def, .spec = spec};
    Cursor cursor = {&def->slots, def->syntax};
    for (Part part = next_part(&cursor); part.kind != PART_END; part = next_part(&cursor)) {
        if (part.kind == PART_OPEN && !group_follows(p, cursor))
            skip_group(&cursor);
        read_part(&r, part);
    }
    if (r.functional_type)
        resolve_with_function_type(&r);
    else
        resolve_with_slot_types(&r);
}

/* Printing. */

static bool group_is_present(Op *op, Cursor cursor)
{
    for (;;) {
        Part part = next_part(&cursor);
        if (part.attr)
            return op_attr(op, part.attr->name) != NULL;
        if (part.kind == PART_REGION)
            return op_block(op, part.position) != NULL;
        if (part.kind == PART_VALUES || part.kind == PART_TYPES)
            return op_slot_values(op, part.position).count > 0;
    }
}

static void print_remaining_attrs(Printer *p, Op *op)
{
    if (op->attrs.count == 0)
        return;
    Names shown = {0};
    Cursor cursor = {&op->def->slots, op->def->syntax};
    for (Part part = next_part(&cursor); part.kind != PART_END; part = next_part(&cursor))
        if (part.attr)
            PUSH(p->out.arena, shown, part.attr->name);
    print_attr_dict(p, op, shown);
}

static void print_part(Printer *p, Op *op, Part part)
{
    switch (part.kind) {
    case PART_SPACE:
        print(p, " ");
        break;
    case PART_LITERAL:
        print(p, part.literal);
        break;
    case PART_VALUES:
        print_values(p, op_group(op, part.position));
        break;
    case PART_ATTR:
        print_slot_attr(p, part.attr, op_attr(op, part.attr->name));
        break;
    case PART_REGION:
        print_region(p, op->regions.items[part.position], 0);
        break;
    case PART_SUCCESSOR:
        print_successor(p, op, part.position);
        break;
    case PART_TYPES:
        print_types_of(p, op_slot_values(op, part.position));
        break;
    case PART_SHARED_TYPE:
        print_type(p, op_slot_values(op, part.position).items[0]->type);
        break;
    case PART_FUNCTIONAL_TYPE:
        print_functional_type(p, op->operands, op->results);
        break;
    case PART_MIXED:
        print_mixed(p, "[", "]", op_group(op, part.position), op_ints(op, part.attr->name));
        break;
    case PART_TUPLE:
        print_mixed(p, "(", ")", op_group(op, part.position), op_ints(op, part.attr->name));
        break;
    case PART_ATTR_DICT:
        print_remaining_attrs(p, op);
        break;
    default:
        break;
    }
}

void print_with_syntax(Printer *p, Op *op)
{
    Cursor cursor = {&op->def->slots, op->def->syntax};
    for (Part part = next_part(&cursor); part.kind != PART_END; part = next_part(&cursor)) {
        if (part.kind == PART_OPEN && !group_is_present(op, cursor))
            skip_group(&cursor);
        print_part(p, op, part);
    }
}
