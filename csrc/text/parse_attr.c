#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "ir/spelling.h"
#include "text/parser.h"

/* A number, kept as written until its type is known. */
typedef struct {
    Loc loc;
    enum { LITERAL_BOOL, LITERAL_INT, LITERAL_HEX, LITERAL_FLOAT } kind;
    bool negative;
    uint64_t magnitude;
    double real;
} Literal;

/* A number, or the contents of dense<...>. */
typedef struct {
    Loc loc;
    bool dense;
    LIST(Literal) numbers;
    Ints shape;
    Attr *hex;
} Literals;

static bool at_literal(Parser *p)
{
    return isdigit((unsigned char)peek(p)) || peek(p) == '-' || looking_at(p, "true") ||
           looking_at(p, "false") || looking_at(p, "dense");
}

static Literal parse_literal(Parser *p)
{
    Literal literal = {.loc = here(p), .magnitude = looking_at(p, "true")};
    if (accept(p, "true") || accept(p, "false"))
        return literal;
    literal.negative = accept(p, "-");
    if (!isdigit((unsigned char)peek(p)))
        expected(p, "a number");
    if (p->at[strspn(p->at, "0123456789")] == '.') {
        literal.kind = LITERAL_FLOAT;
        literal.real = read_double(p->at, &p->at);
    } else {
        literal.kind = starts_with(p->at, "0x") ? LITERAL_HEX : LITERAL_INT;
        literal.magnitude = parse_unsigned(p);
    }
    return literal;
}

static int64_t literal_bits(Literal literal, Type *type)
{
    const char *name = type_text(type);
    uint64_t largest = zero_extend(-1, type->width);
    if (is_float(type) && literal.kind == LITERAL_FLOAT)
        return (int64_t)encode_float(type->format, literal.negative ? -literal.real : literal.real);
    if (is_float(type) && (literal.kind != LITERAL_HEX || literal.negative))
        parse_error(literal.loc, "a constant of type %s needs a decimal point, as in 1.0", name);
    if (literal.kind == LITERAL_FLOAT || (literal.kind == LITERAL_BOOL && type->width != 1))
        parse_error(literal.loc, "a constant of type %s must be an integer", name);

    if (literal.negative)
        largest = type->sign == UNSIGNED ? 0 : largest / 2 + 1;
    else if (type->sign == SIGNED || type->kind == TYPE_INDEX)
        largest /= 2;
    if (literal.magnitude > largest)
        parse_error(literal.loc, "this constant does not fit in %s", name);
    return sign_extend(literal.negative ? 0 - literal.magnitude : literal.magnitude, type->width);
}

/* rows ::= literal | `[` (rows (`,` rows)*)? `]` */
static void parse_rows(Parser *p, Literals *literals, int depth)
{
    Loc loc = here(p);
    if (!accept(p, "[")) {
        if (depth != literals->shape.count)
            parse_error(loc, "the rows of this constant differ in depth");
        PUSH(p->arena, literals->numbers, parse_literal(p));
        return;
    }
    if (depth == literals->shape.count) {
        if (literals->numbers.count || depth == MAX_RANK)
            parse_error(loc, "the rows of this constant go too deep");
        PUSH(p->arena, literals->shape, DYNAMIC);
    }
    int length = 0;
    for (; list_continues(p, length, "]"); length++)
        parse_rows(p, literals, depth + 1);
    if (!may_equal(literals->shape.items[depth], length))
        parse_error(loc, "the rows of this constant differ in length");
    literals->shape.items[depth] = length;
}

static Literals parse_literals(Parser *p)
{
    Literals literals = {.loc = here(p), .dense = accept(p, "dense")};
    if (!literals.dense) {
        PUSH(p->arena, literals.numbers, parse_literal(p));
        return literals;
    }
    expect(p, "<");
    if (peek(p) == '"')
        literals.hex = parse_string(p);
    else if (peek(p) != '>')
        parse_rows(p, &literals, 0);
    expect(p, ">");
    return literals;
}

/* Whether this string is "0x" and pairs of hexadecimal digits. */
static bool is_hex_string(const Attr *string)
{
    return starts_with(string->text, "0x") && string->length % 2 == 0 &&
           strspn(string->text + 2, "0123456789abcdefABCDEF") == string->length - 2;
}

static uint64_t hex_byte(const char *digits, int64_t position)
{
    uint64_t byte = 0;
    for (const char *digit = digits + 2 * position; digit < digits + 2 * position + 2; digit++)
        byte = byte * 16 + (uint64_t)(*digit <= '9' ? *digit - '0' : tolower(*digit) - 'a' + 10);
    return byte;
}

/* Elements that lie `stride` bits apart, little-endian. The stride is 1 or a multiple of 8. */
static Ints decode_elements(Parser *p, const char *digits, int64_t count, int stride)
{
    Ints elements = ints_filled(p->arena, (int)count, 0);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        for (int shift = 0; shift < stride; shift += 8)
            bits |= hex_byte(digits, (i * stride + shift) / 8) << shift;
        elements.items[i] = (int64_t)(stride == 1 ? bits >> i % 8 & 1 : bits);
    }
    return elements;
}

static int padded_width(const Type *type)
{
    return (type->element->width + 7) / 8 * 8;
}

static void require_filled(Loc loc, int64_t bytes, int64_t count, int stride, Type *type)
{
    if (count > bytes * 8 || count > INT_MAX || (count * stride + 7) / 8 != bytes)
        parse_error(loc, "these %lld bytes do not fill %s", (long long)bytes, type_text(type));
}

/* "0x..." holds the bytes of one element or of all. Booleans are packed as bits. */
static Ints hex_elements(Parser *p, const Literals *literals, Type *type)
{
    if (!is_hex_string(literals->hex))
        parse_error(literals->loc, "expected pairs of hexadecimal digits after \"0x\"");
    int64_t bytes = (int64_t)literals->hex->length / 2 - 1, count = element_count(type);
    int stride = type->element->width == 1 ? 1 : padded_width(type);
    if (stride > 1 ? bytes * 8 == stride : bytes == 1 && count > 8)
        count = 1;
    require_filled(literals->loc, bytes, count, stride, type);
    return decode_elements(p, literals->hex->text + 2, count, stride);
}

static bool takes_elements(const Type *type)
{
    return (is_vector(type) || is_tensor(type)) && has_static_shape(type);
}

/* `<` name `>`, and then `:` type unless that is given. A resource that the text defines becomes an
 * ordinary constant. Its bytes start with an alignment, and each boolean fills one. */
static Attr *parse_resource(Parser *p, Type *type)
{
    enum { ALIGNMENT_BYTES = 4 };
    expect(p, "<");
    Loc loc = here(p);
    const char *name = parse_key(p);
    expect(p, ">");
    if (!type) {
        expect(p, ":");
        type = parse_type(p);
    }
    if (!takes_elements(type) || !is_number(type->element))
        parse_error(loc, "a dense_resource cannot have type %s", type_text(type));
    const Attr *blob = map_get(&p->resources, name);
    if (!blob && is_tensor(type))
        parse_error(loc, "the text has no elements for the resource '%s'", name);
    if (!blob) {
        Attr key = {.kind = ATTR_RESOURCE, .text = name, .length = strlen(name), .type = type};
        return unique_attr(p->ctx, key);
    }
    int64_t bytes = (int64_t)blob->length / 2 - 1 - ALIGNMENT_BYTES, count = element_count(type);
    if (!is_hex_string(blob) || bytes < 0)
        parse_error(loc, "the resource '%s' must be \"0x\", an alignment and its bytes", name);
    require_filled(loc, bytes, count, padded_width(type), type);
    const char *digits = blob->text + blob->length - 2 * bytes;
    return constant_attr(type, decode_elements(p, digits, count, padded_width(type)));
}

static Attr *typed_constant(Parser *p, const Literals *literals, Type *type)
{
    if (!is_number(element_of(type)) || (literals->dense ? !takes_elements(type) : is_shaped(type)))
        parse_error(literals->loc, "%s cannot have type %s",
                    literals->dense ? "dense<...>" : "a plain number", type_text(type));
    if (literals->hex)
        return constant_attr(type, hex_elements(p, literals, type));

    bool splat = literals->shape.count == 0 && literals->numbers.count == 1;
    bool empty = literals->numbers.count == 0 && element_count(type) == 0;
    if (!splat && !empty &&
        (!ints_equal(literals->shape, type->shape) || type->scalable ||
         literals->numbers.count == 0))
        parse_error(literals->loc, "these elements do not have the shape of %s", type_text(type));
    Ints bits = {0};
    FOR_EACH (literal, literals->numbers)
        PUSH(p->arena, bits, literal_bits(literal, element_of(type)));
    return constant_attr(type, bits);
}

Attr *parse_constant_of_type(Parser *p, Type *type)
{
    if (accept(p, "dense_resource"))
        return parse_resource(p, type);
    Literals literals = parse_literals(p);
    return typed_constant(p, &literals, type);
}

/* constant ::= `true` | `false` | number (`:` type)? | `dense<` rows `>` `:` type */
static Attr *parse_constant(Parser *p)
{
    Literals literals = parse_literals(p);
    if (!literals.dense && literals.numbers.items[0].kind == LITERAL_BOOL)
        return typed_constant(p, &literals, bool_type(p->ctx));
    if (literals.dense || peek(p) == ':') {
        expect(p, ":");
        return typed_constant(p, &literals, parse_type(p));
    }
    bool real = literals.numbers.items[0].kind == LITERAL_FLOAT;
    return typed_constant(p, &literals,
                          real ? float_type(p->ctx, FLOAT_F64) : int_type(p->ctx, 64));
}

static Attr *parse_elements_until(Parser *p, Type *element, const char *closer)
{
    Ints bits = {0};
    while (list_continues(p, bits.count, closer))
        PUSH(p->arena, bits, literal_bits(parse_literal(p), element));
    return dense_array_attr(element, bits);
}

/* `array<` type (`:` literal (`,` literal)*)? `>` */
static Attr *parse_dense_array(Parser *p)
{
    expect(p, "<");
    Loc loc = here(p);
    Type *element = parse_type(p);
    if (!is_number(element))
        parse_error(loc, "an array holds numbers, not %s", type_text(element));
    if (peek(p) != '>')
        expect(p, ":");
    return parse_elements_until(p, element, ">");
}

/* `strided<[` sizes `]` (`, offset:` size)? `>` */
static Attr *parse_strided(Parser *p)
{
    Ints strides = {0};
    expect(p, "<");
    expect(p, "[");
    while (list_continues(p, strides.count, "]"))
        PUSH(p->arena, strides, parse_size(p));
    int64_t offset = 0;
    if (accept(p, ",")) {
        expect(p, "offset");
        expect(p, ":");
        offset = parse_size(p);
    }
    expect(p, ">");
    return strided_attr(p->ctx, offset, strides);
}

static Attr *parse_alias_or_dialect_attr(Parser *p)
{
    Loc loc = here(p);
    expect(p, "#");
    const char *name = parse_word(p);
    Parser ahead = *p;
    if (equal(name, "index") && accept(&ahead, "<") && accept(&ahead, "cmp_predicate")) {
        *p = ahead;
        const char *predicate = parse_word(p);
        expect(p, ">");
        return dialect_attr(p->ctx, INDEX_PREDICATE, predicate);
    }
    if (*p->at == '<' || strchr(name, '.'))
        return dialect_attr(p->ctx, name, *p->at == '<' ? parse_bracketed(p) : NULL);
    Attr *aliased = use_alias(p, &p->attr_aliases, name);
    if (!aliased)
        parse_error(loc, "the attribute #%s is not defined", name);
    return aliased;
}

static Attr *parse_keyword_attr(Parser *p)
{
    if (accept(p, "dense_resource"))
        return parse_resource(p, NULL);
    if (accept(p, "unit"))
        return unit_attr(p->ctx);
    if (accept(p, "array"))
        return parse_dense_array(p);
    if (accept(p, "strided"))
        return parse_strided(p);
    bool is_set = accept(p, "affine_set");
    if (is_set || accept(p, "affine_map")) {
        expect(p, "<");
        Attr *map = is_set ? parse_affine_set(p) : parse_affine_map(p);
        expect(p, ">");
        return map;
    }
    if (!starts_identifier(peek(p)) && peek(p) != '(' && peek(p) != '!')
        expected(p, "an attribute");
    return type_attr(parse_type(p));
}

/* @name (`::` @name)* */
static Attr *parse_symbol(Parser *p)
{
    Attr key = {.kind = ATTR_SYMBOL, .text = parse_symbol_name(p)};
    key.length = strlen(key.text);
    while (accept(p, "::"))
        PUSH(p->arena, key.elements, symbol_attr(p->ctx, parse_symbol_name(p)));
    return unique_attr(p->ctx, key);
}

static Attr *parse_container(Parser *p)
{
    if (accept(p, "[")) {
        Attrs elements = {0};
        while (list_continues(p, elements.count, "]"))
            PUSH(p->arena, elements, parse_attr(p));
        return array_attr(p->ctx, elements);
    }
    NamedAttrs entries = {0};
    parse_attr_dict(p, &entries);
    return dict_attr(p->ctx, entries);
}

Attr *parse_attr(Parser *p)
{
    descend(p);
    char first = peek(p);
    Attr *attr = at_literal(p)                  ? parse_constant(p)
                 : first == '"'                 ? parse_string(p)
                 : first == '@'                 ? parse_symbol(p)
                 : first == '#'                 ? parse_alias_or_dialect_attr(p)
                 : first == '[' || first == '{' ? parse_container(p)
                                                : parse_keyword_attr(p);
    ascend(p);
    return attr;
}

static Attr *parse_enum_case(Parser *p, const AttrSlot *slot)
{
    Loc loc = here(p);
    const char *name = slot->form == FORM_DIALECT ? parse_bracketed(p)
                       : peek(p) == '"'           ? parse_string(p)->text
                                                  : parse_word(p);
    if (slot->cases.count == 0)
        return dialect_attr(p->ctx, slot->dialect_name, name);
    int position = find_name(slot->cases, name, strlen(name));
    if (position < 0)
        parse_error(loc, "'%s' is unknown: '%s' must be %s", name, slot->name,
                    describe_attr_slot(p->arena, slot));
    return enum_attr(p->ctx, slot, position);
}

Attr *parse_slot_attr(Parser *p, const AttrSlot *slot)
{
    if (peek(p) == '#')
        return parse_attr(p);
    switch (slot->form) {
    case FORM_INT:
    case FORM_INT32:
        return parse_constant_of_type(p, int_type(p->ctx, slot->form == FORM_INT ? 64 : 32));
    case FORM_INTS:
    case FORM_INTS32:
        expect(p, "[");
        return parse_elements_until(p, int_type(p->ctx, slot->form == FORM_INTS ? 64 : 32), "]");
    case FORM_ENUM:
    case FORM_DIALECT:
        return parse_enum_case(p, slot);
    case FORM_TYPE:
        return type_attr(parse_type(p));
    default:
        return parse_attr(p);
    }
}

void parse_attr_dict(Parser *p, NamedAttrs *attrs)
{
    enum { MOST_ENTRIES = 1000 };
    if (!accept(p, "{"))
        return;
    for (int i = 0; list_continues(p, i, "}"); i++) {
        Loc loc = here(p);
        const char *name = parse_key(p);
        if (named_get(*attrs, name))
            parse_error(loc, "the attribute '%s' is given twice", name);
        if (i == MOST_ENTRIES)
            parse_error(loc, "a dictionary has at most %d entries", MOST_ENTRIES);
        PUSH(p->arena, *attrs,
             (NamedAttr){name, accept(p, "=") ? parse_attr(p) : unit_attr(p->ctx)});
    }
}

void parse_attr_dict_after_keyword(Parser *p, NamedAttrs *attrs)
{
    if (!accept(p, "attributes"))
        return;
    if (peek(p) != '{')
        expected(p, "'{'");
    parse_attr_dict(p, attrs);
}

void parse_location(Parser *p, Loc *loc)
{
    if (!accept(p, "loc"))
        return;
    Parser inside = *p;
    parse_bracketed(p);
    expect(&inside, "(");
    if (accept(&inside, "#")) {
        const Loc *aliased = map_get(&p->location_aliases, parse_word(&inside));
        *loc = aliased ? *aliased : *loc;
        return;
    }
    if (peek(&inside) != '"')
        return;
    const char *file = parse_string(&inside)->text;
    if (!accept(&inside, ":"))
        return;
    int line = (int)parse_integer(&inside);
    *loc = (Loc){file, line, accept(&inside, ":") ? (int)parse_integer(&inside) : 0};
}
