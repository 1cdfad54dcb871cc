#include "ir/attr.h"

#include <string.h>

static uint64_t hash_attr(const Attr *attr)
{
    uint64_t hash = hash_pointer(hash_pointer(attr->kind, attr->type), attr->text);
    FOR_EACH (value, attr->ints)
        hash = hash_word(hash, (uint64_t)value);
    FOR_EACH (element, attr->elements)
        hash = hash_pointer(hash, element);
    return hash;
}

static bool has_fields(const void *item, const void *key)
{
    const Attr *a = item, *b = key;
    bool same = a->kind == b->kind && a->type == b->type && a->text == b->text &&
                ints_equal(a->ints, b->ints) && a->elements.count == b->elements.count;
    for (int i = 0; same && i < a->elements.count; i++)
        same = a->elements.items[i] == b->elements.items[i];
    return same;
}

static Attrs import_attrs(Context *ctx, Attrs attrs)
{
    Attrs imported = {NEW_ARRAY(ctx->arena, Attr *, attrs.count), attrs.count, 0};
    for (int i = 0; i < attrs.count; i++)
        imported.items[i] = import_attr(ctx, attrs.items[i]);
    return imported;
}

Attr *unique_attr(Context *ctx, Attr key)
{
    if (key.text)
        key.text = intern_bytes(ctx, key.text, key.length);
    void **entry = table_entry(ctx->arena, &ctx->attrs, hash_attr(&key), has_fields, &key);
    if (!*entry) {
        key.ctx = ctx;
        key.ints = ints_copy(ctx->arena, key.ints);
        key.elements = import_attrs(ctx, key.elements);
        *entry = arena_copy(ctx->arena, &key, sizeof key);
    }
    return *entry;
}

Attr *import_attr(Context *ctx, Attr *attr)
{
    if (!attr || attr->ctx == ctx)
        return attr;
    Attr key = *attr;
    key.type = import_type(ctx, attr->type);
    key.elements = import_attrs(ctx, attr->elements);
    return unique_attr(ctx, key);
}

Attr *unit_attr(Context *ctx)
{
    return unique_attr(ctx, (Attr){.kind = ATTR_UNIT});
}

Attr *string_attr(Context *ctx, const char *text)
{
    return bytes_attr(ctx, text, strlen(text));
}

Attr *bytes_attr(Context *ctx, const char *bytes, size_t length)
{
    return unique_attr(ctx, (Attr){.kind = ATTR_STRING, .text = bytes, .length = length});
}

Attr *symbol_attr(Context *ctx, const char *name)
{
    return unique_attr(ctx, (Attr){.kind = ATTR_SYMBOL, .text = name, .length = strlen(name)});
}

Attr *type_attr(Type *type)
{
    return unique_attr(type->ctx, (Attr){.kind = ATTR_TYPE, .type = type});
}

Attr *array_attr(Context *ctx, Attrs elements)
{
    return unique_attr(ctx, (Attr){.kind = ATTR_ARRAY, .elements = elements});
}

Attr *dense_array_attr(Type *element, Ints values)
{
    Attr key = {.kind = ATTR_DENSE_ARRAY, .type = element, .ints = values};
    return unique_attr(element->ctx, key);
}

Attr *dialect_attr(Context *ctx, const char *name, const char *body)
{
    Attr key = {.kind = ATTR_DIALECT, .text = name, .length = strlen(name)};
    if (body)
        PUSH(ctx->arena, key.elements, string_attr(ctx, body));
    return unique_attr(ctx, key);
}

const char *dialect_attr_body(const Attr *attr)
{
    return attr->elements.count ? attr->elements.items[0]->text : "";
}

Attr *strided_attr(Context *ctx, int64_t offset, Ints strides)
{
    Ints ints = INTS(offset);
    PUSH_ALL(ctx->arena, ints, strides);
    return unique_attr(ctx, (Attr){.kind = ATTR_STRIDED, .ints = ints});
}

int64_t strided_offset(const Attr *layout)
{
    return layout->ints.items[0];
}

Ints strided_strides(const Attr *layout)
{
    return SLICE(layout->ints, 1, layout->ints.count);
}

int64_t sign_extend(uint64_t bits, int width)
{
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

uint64_t zero_extend(int64_t bits, int width)
{
    return (uint64_t)bits << (64 - width) >> (64 - width);
}

Attr *constant_attr(Type *type, Ints bits)
{
    bits = ints_copy(type->ctx->arena, bits);
    for (int i = 0; i < bits.count; i++)
        bits.items[i] = sign_extend((uint64_t)bits.items[i], element_of(type)->width);
    if (bits.count > 1 && ints_all(bits, bits.items[0]))
        bits.count = 1;
    return unique_attr(type->ctx, (Attr){.kind = ATTR_CONSTANT, .type = type, .ints = bits});
}

Attr *int_attr(Type *type, int64_t value)
{
    return constant_attr(type, INTS(value));
}

Attr *i64_attr(Context *ctx, int64_t value)
{
    return int_attr(int_type(ctx, 64), value);
}

Attr *float_attr(Type *type, double value)
{
    return int_attr(type, (int64_t)encode_float(element_of(type)->format, value));
}

bool is_splat(const Attr *constant)
{
    return constant->ints.count == 1;
}

int64_t constant_bits(const Attr *constant, int64_t element)
{
    return constant->ints.items[is_splat(constant) ? 0 : element];
}

Attr *int_list_attr(Context *ctx, Ints values)
{
    Attrs elements = {0};
    FOR_EACH (value, values)
        PUSH(ctx->arena, elements, i64_attr(ctx, value));
    return array_attr(ctx, elements);
}

Ints attr_ints(const Attr *attr)
{
    Ints values = attr->ints;
    FOR_EACH (element, attr->elements)
        PUSH(attr->ctx->arena, values, constant_bits(element, 0));
    return values;
}

Attr *named_get(NamedAttrs attrs, const char *name)
{
    FOR_EACH (attr, attrs)
        if (equal(attr.name, name))
            return attr.value;
    return NULL;
}

void named_set(Context *ctx, NamedAttrs *attrs, const char *name, Attr *value)
{
    /* Ops share these lists, so a change makes a new one. */
    NamedAttrs changed = {NEW_ARRAY(ctx->arena, NamedAttr, attrs->count + 1), 0, 0};
    FOR_EACH (attr, *attrs)
        if (strcmp(attr.name, name) < 0)
            changed.items[changed.count++] = attr;
    if (value)
        changed.items[changed.count++] = (NamedAttr){intern(ctx, name), value};
    FOR_EACH (attr, *attrs)
        if (strcmp(attr.name, name) > 0)
            changed.items[changed.count++] = attr;
    *attrs = changed;
}

Attr *dict_attr(Context *ctx, NamedAttrs entries)
{
    NamedAttrs sorted = {0};
    FOR_EACH (entry, entries)
        named_set(ctx, &sorted, entry.name, entry.value);
    Attr key = {.kind = ATTR_DICT};
    FOR_EACH (entry, sorted) {
        PUSH(ctx->arena, key.elements, string_attr(ctx, entry.name));
        PUSH(ctx->arena, key.elements, entry.value);
    }
    return unique_attr(ctx, key);
}

NamedAttrs dict_entries(const Attr *dict)
{
    NamedAttrs entries = {0};
    for (int i = 0; i < dict->elements.count; i += 2) {
        NamedAttr entry = {dict->elements.items[i]->text, dict->elements.items[i + 1]};
        PUSH(dict->ctx->arena, entries, entry);
    }
    return entries;
}

Attr *dict_get(const Attr *dict, const char *name)
{
    for (int i = 0; dict && i < dict->elements.count; i += 2)
        if (equal(dict->elements.items[i]->text, name))
            return dict->elements.items[i + 1];
    return NULL;
}
