#include "ir/signature.h"

#include <string.h>

#include "ir/spelling.h"

/* The classes of types. */

static bool is_anything(Type *type)
{
    (void)type;
    return true;
}

static bool is_signless(Type *type)
{
    return is_integer(type) && type->sign == SIGNLESS;
}

static bool is_scalar(Type *type)
{
    return is_number(type) || type->kind == TYPE_POINTER;
}

static bool holds_ints(Type *type)
{
    return !is_memref(type) && is_signless(element_of(type));
}

static bool holds_floats(Type *type)
{
    return !is_memref(type) && is_float(element_of(type));
}

static bool holds_bools(Type *type)
{
    return !is_memref(type) && is_bool(element_of(type));
}

static bool holds_pointers(Type *type)
{
    return !is_memref(type) && element_of(type)->kind == TYPE_POINTER;
}

static bool is_any_vector(Type *type)
{
    return is_vector(type);
}

static bool is_int_vector(Type *type)
{
    return is_vector(type) && is_integer(type->element);
}

static bool is_mask(Type *type)
{
    return is_vector(type) && is_bool(type->element);
}

static bool is_ranked_memref(Type *type)
{
    return is_memref(type) && !type->unranked;
}

static bool is_ranked_tensor(Type *type)
{
    return is_tensor(type) && !type->unranked;
}

static bool is_unranked_memref(Type *type)
{
    return is_memref(type) && type->unranked;
}

static const struct {
    const char *name, *description;
    bool (*contains)(Type *type); /* NULL for a fixed type */
    TypeKind kind;
    int width;
} classes[] = {
    {"index", "index", .kind = TYPE_INDEX, .width = 64},
    {"i1", "i1", .kind = TYPE_INT, .width = 1},
    {"i32", "i32", .kind = TYPE_INT, .width = 32},
    {"i64", "i64", .kind = TYPE_INT, .width = 64},
    {"ptr", "!llvm.ptr", .kind = TYPE_POINTER, .width = 64},
    {"any", "any type", .contains = is_anything},
    {"int", "a signless integer", .contains = is_signless},
    {"scalar", "a scalar", .contains = is_scalar},
    {"ints", "a signless integer or a vector of them", .contains = holds_ints},
    {"floats", "a float or a vector of them", .contains = holds_floats},
    {"bools", "i1 or a vector of i1", .contains = holds_bools},
    {"ptrs", "a pointer or a vector of them", .contains = holds_pointers},
    {"vector", "a vector", .contains = is_any_vector},
    {"int_vector", "a vector of integers", .contains = is_int_vector},
    {"mask", "a vector of i1", .contains = is_mask},
    {"memref", "a ranked memref", .contains = is_ranked_memref},
    {"unranked_memref", "an unranked memref", .contains = is_unranked_memref},
    {"tensor", "a ranked tensor", .contains = is_ranked_tensor},
};

static const struct {
    const char *name, *description;
    AttrKind kind;
} forms[] = {
    [FORM_ANY] = {"any", "any attribute", ATTR_UNIT},
    [FORM_UNIT] = {"unit", "a name without a value", ATTR_UNIT},
    [FORM_BOOL] = {"bool", "true or false", ATTR_CONSTANT},
    [FORM_INT] = {"int", "a 64-bit integer", ATTR_CONSTANT},
    [FORM_INT32] = {"int32", "a 32-bit integer", ATTR_CONSTANT},
    [FORM_INTS] = {"ints", "an array<i64>", ATTR_DENSE_ARRAY},
    [FORM_INTS32] = {"ints32", "an array<i32>", ATTR_DENSE_ARRAY},
    [FORM_INT_LIST] = {"int_list", "a list of integers", ATTR_ARRAY},
    [FORM_STRING] = {"string", "a string", ATTR_STRING},
    [FORM_SYMBOL] = {"symbol", "a symbol", ATTR_SYMBOL},
    [FORM_TYPE] = {"type", "a type", ATTR_TYPE},
    [FORM_MAP] = {"map", "an affine map", ATTR_AFFINE_MAP},
    [FORM_ARRAY] = {"array", "a list", ATTR_ARRAY},
    [FORM_CONSTANT] = {"constant", "a number or dense elements", ATTR_CONSTANT},
    [FORM_ENUM] = {"enum", "the number of a case", ATTR_CONSTANT},
    [FORM_DIALECT] = {"#", "a dialect's attribute", ATTR_DIALECT},
};

/* Reading signatures. */

typedef struct {
    Arena *arena;
    const char *op_name, *at;
} Reader;

static void require(Reader *r, bool holds)
{
    if (!holds)
        fail(ERROR_COMPILE, NO_LOC, "bad signature of %s before '%s'", r->op_name, r->at);
}

static bool take(Reader *r, const char *token)
{
    r->at += strspn(r->at, " ,");
    bool found = starts_with(r->at, token);
    r->at += found ? strlen(token) : 0;
    return found;
}

static const char *take_word(Reader *r)
{
    take(r, "");
    const char *start = r->at;
    while (continues_identifier(*r->at))
        r->at++;
    require(r, r->at > start);
    return arena_copy(r->arena, start, (size_t)(r->at - start));
}

/* A star before the closer is left. */
static Names take_words_until(Reader *r, const char *closer)
{
    Names words = {0};
    while (!take(r, closer) && *r->at != '*') {
        PUSH(r->arena, words, take_word(r));
        take(r, "|");
    }
    return words;
}

static void read_classes(Reader *r, ValueSlot *slot)
{
    do {
        const char *name = take_word(r);
        int found = 0;
        while (found < COUNT_OF(classes) && !equal(classes[found].name, name))
            found++;
        require(r, found < COUNT_OF(classes));
        slot->rule = slot->classes || classes[found].contains ? RULE_CLASSES : RULE_FIXED;
        slot->classes |= 1U << found;
    } while (take(r, "|"));
}

static void read_value_slots(Reader *r, Signature *signature)
{
    require(r, take(r, "("));
    while (!take(r, ")")) {
        ValueSlot slot = {.name = take_word(r)};
        require(r, take(r, ":"));
        slot.rule = take(r, "same(")      ? RULE_SAME
                    : take(r, "element(") ? RULE_ELEMENT
                    : take(r, "mask(")    ? RULE_MASK
                                          : RULE_CLASSES;
        if (slot.rule == RULE_CLASSES) {
            read_classes(r, &slot);
        } else {
            slot.source_name = take_word(r);
            require(r, take(r, ")"));
        }
        slot.arity = take(r, "?") ? ARITY_OPTIONAL : take(r, "*") ? ARITY_VARIADIC : ARITY_ONE;
        PUSH(r->arena, signature->values, slot);
    }
}

static AttrSlot read_attr_slot(Reader *r)
{
    AttrSlot slot = {.name = take_word(r), .form = FORM_DIALECT};
    require(r, take(r, ":"));
    if (take(r, "#")) {
        slot.dialect_name = take_word(r);
    } else {
        const char *name = take_word(r);
        for (slot.form = FORM_ANY; !equal(forms[slot.form].name, name); slot.form++)
            require(r, slot.form < FORM_ENUM);
    }
    if (take(r, "<"))
        slot.cases = take_words_until(r, ">");
    slot.optional = take(r, "?");
    return slot;
}

Signature parse_signature(Arena *arena, const char *op_name, const char *text)
{
    Reader r = {arena, op_name, text};
    Signature signature = {0};
    read_value_slots(&r, &signature);
    signature.operand_count = signature.values.count;
    if (take(&r, "{"))
        while (!take(&r, "}"))
            PUSH(arena, signature.attrs, read_attr_slot(&r));
    require(&r, take(&r, "->"));
    read_value_slots(&r, &signature);
    if (take(&r, "regions("))
        signature.regions = take_words_until(&r, ")");
    signature.regions_repeat = take(&r, "*)");
    if (take(&r, "successors("))
        signature.successors = take_words_until(&r, ")");
    signature.last_successor_repeats = take(&r, "*)");
    require(&r, !*r.at && signature.values.count <= MAX_VALUE_SLOTS);

    for (int i = 0; i < signature.values.count; i++) {
        ValueSlot *slot = &signature.values.items[i];
        if (slot->source_name) {
            slot->source =
                find_value_slot(&signature, slot->source_name, strlen(slot->source_name));
            require(&r, slot->source >= 0);
        }
    }
    return signature;
}

/* Using them. */

int find_value_slot(const Signature *signature, const char *name, size_t length)
{
    for (int i = 0; i < signature->values.count; i++)
        if (spells(name, length, signature->values.items[i].name))
            return i;
    return -1;
}

int find_name(Names names, const char *name, size_t length)
{
    for (int i = 0; i < names.count; i++)
        if (spells(name, length, names.items[i]))
            return i;
    return -1;
}

const AttrSlot *find_attr_slot(const Signature *signature, const char *name, size_t length)
{
    for (int i = 0; i < signature->attrs.count; i++)
        if (spells(name, length, signature->attrs.items[i].name))
            return &signature->attrs.items[i];
    return NULL;
}

bool needs_group_sizes(const Signature *signature)
{
    int flexible = 0;
    for (int i = 0; i < signature->operand_count; i++)
        flexible += signature->values.items[i].arity != ARITY_ONE;
    return flexible > 1;
}

bool share_among_slots(const Signature *signature, int first, int end, int total, int *sizes)
{
    int flexible = -1;
    for (int i = end - 1; i >= first; i--) {
        sizes[i] = signature->values.items[i].arity == ARITY_ONE;
        total -= sizes[i];
        flexible = sizes[i] ? flexible : i;
    }
    if (flexible < 0 || total < 0)
        return total == 0;
    sizes[flexible] = total;
    return total <= 1 || signature->values.items[flexible].arity == ARITY_VARIADIC;
}

Type *derived_type(const ValueSlot *slot, Type *source)
{
    return slot->rule == RULE_ELEMENT ? element_of(source)
           : slot->rule == RULE_MASK  ? mask_type_of(source)
                                      : source;
}

static Type *fixed_type(Context *ctx, int class)
{
    return unique_type(ctx, (Type){.kind = classes[class].kind, .width = classes[class].width});
}

void derive_slot_types(Context *ctx, const Signature *signature, Type **types)
{
    const ValueSlot *slots = signature->values.items;
    for (int i = 0; i < signature->values.count; i++) {
        if (slots[i].rule == RULE_FIXED && !types[i])
            types[i] = fixed_type(ctx, __builtin_ctz(slots[i].classes));
        if (slots[i].rule == RULE_SAME && !types[slots[i].source])
            types[slots[i].source] = types[i];
    }
    for (int i = 0; i < signature->values.count; i++)
        if (slots[i].source_name && !types[i] && types[slots[i].source])
            types[i] = derived_type(&slots[i], types[slots[i].source]);
}

bool slot_accepts(const ValueSlot *slot, Type *type)
{
    for (unsigned rest = slot->classes; rest; rest &= rest - 1) {
        int class = __builtin_ctz(rest);
        if (classes[class].contains ? classes[class].contains(type)
                                    : type == fixed_type(type->ctx, class))
            return true;
    }
    return false;
}

const char *describe_slot(Arena *arena, const ValueSlot *slot)
{
    Buffer out = {.arena = arena};
    for (unsigned rest = slot->classes; rest; rest &= rest - 1)
        append_format(&out, "%s%s", out.length ? " or " : "",
                      classes[__builtin_ctz(rest)].description);
    return buffer_text(&out);
}

static bool is_int_attr(const Attr *attr, int width)
{
    return attr->kind == ATTR_CONSTANT && attr->type == int_type(attr->ctx, width);
}

bool attr_slot_accepts(const AttrSlot *slot, const Attr *attr)
{
    if (slot->form != FORM_ANY && attr->kind != forms[slot->form].kind)
        return false;
    switch (slot->form) {
    case FORM_BOOL:
        return is_int_attr(attr, 1);
    case FORM_INT:
        return is_int_attr(attr, 64);
    case FORM_INT32:
        return is_int_attr(attr, 32);
    case FORM_INTS:
    case FORM_INTS32:
        return attr->type == int_type(attr->ctx, slot->form == FORM_INTS ? 64 : 32);
    case FORM_SYMBOL:
        return attr->elements.count == 0;
    case FORM_INT_LIST:
        FOR_EACH (element, attr->elements)
            if (!is_int_attr(element, 64))
                return false;
        return true;
    case FORM_ENUM:
        return is_integer(attr->type) &&
               (uint64_t)attr->ints.items[0] < (uint64_t)slot->cases.count;
    case FORM_DIALECT:
        return equal(attr->text, slot->dialect_name) &&
               (slot->cases.count == 0 || enum_position(slot, attr) >= 0);
    default:
        return true;
    }
}

const char *describe_attr_slot(Arena *arena, const AttrSlot *slot)
{
    Buffer out = {.arena = arena};
    if (slot->dialect_name)
        append_format(&out, "a #%s", slot->dialect_name);
    else
        append(&out, forms[slot->form].description);
    for (int i = 0; i < slot->cases.count; i++)
        append_format(&out, "%s%s", i ? ", " : " out of ", slot->cases.items[i]);
    return buffer_text(&out);
}

Attr *enum_attr(Context *ctx, const AttrSlot *slot, int position)
{
    if (slot->form == FORM_ENUM)
        return i64_attr(ctx, position);
    return dialect_attr(ctx, slot->dialect_name, slot->cases.items[position]);
}

int enum_position(const AttrSlot *slot, const Attr *attr)
{
    if (slot->form == FORM_ENUM)
        return (int)constant_bits(attr, 0);
    const char *body = dialect_attr_body(attr);
    return find_name(slot->cases, body, strlen(body));
}
