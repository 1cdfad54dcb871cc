#include "ir/spelling.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "ir/affine.h"

bool starts_identifier(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool continues_identifier(char c)
{
    return starts_identifier(c) || (c >= '0' && c <= '9') || c == '$' || c == '.';
}

static void separate(Buffer *out, int position)
{
    if (position > 0)
        append(out, ", ");
}

void append_quoted(Buffer *out, const char *bytes, size_t length)
{
    append(out, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c == '\\')
            append(out, "\\\\");
        else if (c < ' ' || c > '~' || c == '"')
            append_format(out, "\\%02X", c);
        else
            append_bytes(out, &bytes[i], 1);
    }
    append(out, "\"");
}

static void append_name(Buffer *out, const char *name)
{
    bool bare = starts_identifier(name[0]);
    for (const char *c = name; bare && *c; c++)
        bare = continues_identifier(*c);
    if (bare)
        append(out, name);
    else
        append_quoted(out, name, strlen(name));
}

void append_symbol(Buffer *out, const char *name)
{
    append(out, "@");
    append_name(out, name);
}

static void append_size(Buffer *out, int64_t size)
{
    if (size == DYNAMIC)
        append(out, "?");
    else
        append_format(out, "%" PRId64, size);
}

static void append_sizes(Buffer *out, Ints sizes)
{
    for (int i = 0; i < sizes.count; i++) {
        separate(out, i);
        append_size(out, sizes.items[i]);
    }
}

void append_ints(Buffer *out, Ints ints)
{
    for (int i = 0; i < ints.count; i++) {
        separate(out, i);
        append_format(out, "%" PRId64, ints.items[i]);
    }
}

static void append_bare_attr(Buffer *out, const Attr *attr);

static void append_shaped(Buffer *out, const char *keyword, const Type *type)
{
    append_format(out, "%s<%s", keyword, type->unranked ? "*x" : "");
    for (int d = 0; d < rank_of(type); d++) {
        bool scalable = type->scalable >> d & 1;
        append(out, scalable ? "[" : "");
        append_size(out, type->shape.items[d]);
        append(out, scalable ? "]x" : "x");
    }
    append_type(out, type->element);
    Attrs extras = ATTRS(type->layout, type->space);
    FOR_EACH (extra, extras) {
        if (extra) {
            append(out, ", ");
            append_bare_attr(out, extra);
        }
    }
    append(out, ">");
}

static void append_types(Buffer *out, Types types)
{
    for (int i = 0; i < types.count; i++) {
        separate(out, i);
        append_type(out, types.items[i]);
    }
}

static void append_llvm_function(Buffer *out, const Type *type)
{
    append(out, "!llvm.func<");
    append(out, type->results.count ? "" : "void");
    append_types(out, type->results);
    append(out, " (");
    append_types(out, type->inputs);
    append(out, ")>");
}

void append_type(Buffer *out, const Type *type)
{
    static const char *const int_prefixes[] = {
        [SIGNLESS] = "i", [SIGNED] = "si", [UNSIGNED] = "ui"};
    switch (type->kind) {
    case TYPE_INT:
        append_format(out, "%s%d", int_prefixes[type->sign], type->width);
        break;
    case TYPE_INDEX:
        append(out, "index");
        break;
    case TYPE_FLOAT:
        append_format(out, "%s%d", type->format == FLOAT_BF16 ? "bf" : "f", type->width);
        break;
    case TYPE_VECTOR:
        append_shaped(out, "vector", type);
        break;
    case TYPE_MEMREF:
        append_shaped(out, "memref", type);
        break;
    case TYPE_TENSOR:
        append_shaped(out, "tensor", type);
        break;
    case TYPE_FUNCTION:
        append(out, "(");
        append_types(out, type->inputs);
        append(out, ") -> ");
        append_result_types(out, type->results);
        break;
    case TYPE_NONE:
        append(out, "none");
        break;
    case TYPE_POINTER:
        append(out, "!llvm.ptr");
        if (type->space)
            append_format(out, "<%" PRId64 ">", constant_bits(type->space, 0));
        break;
    case TYPE_LLVM_ARRAY:
        append_format(out, "!llvm.array<%" PRId64 " x %s>", type->shape.items[0],
                      type_text(type->element));
        break;
    case TYPE_LLVM_STRUCT:
        append(out, "!llvm.struct<(");
        append_types(out, type->inputs);
        append(out, ")>");
        break;
    case TYPE_LLVM_FUNCTION:
        append_llvm_function(out, type);
        break;
    }
}

void append_result_types(Buffer *out, Types types)
{
    bool bare = types.count == 1 && types.items[0]->kind != TYPE_FUNCTION;
    append(out, bare ? "" : "(");
    append_types(out, types);
    append(out, bare ? "" : ")");
}

/* As few digits as read back to the same bits, but at least MLIR's usual seven. */
static void append_float(Buffer *out, const Type *type, int64_t bits)
{
    uint64_t pattern = zero_extend(bits, type->width);
    double value = decode_float(type->format, pattern);
    if (!isfinite(value)) {
        append_format(out, "0x%0*" PRIX64, type->width / 4, pattern);
        return;
    }
    char text[32];
    for (int digits = 6; digits <= 16; digits++) {
        write_double(text, sizeof text, 'e', digits, value);
        if (encode_float(type->format, read_double(text, NULL)) == pattern)
            break;
    }
    append(out, text);
}

static void append_number(Buffer *out, const Type *type, int64_t bits)
{
    if (is_float(type))
        append_float(out, type, bits);
    else if (is_bool(type))
        append(out, bits ? "true" : "false");
    else if (type->sign == UNSIGNED)
        append_format(out, "%" PRIu64, zero_extend(bits, type->width));
    else
        append_format(out, "%" PRId64, bits);
}

static void append_rows(Buffer *out, const Type *type, int dim, const int64_t **next)
{
    if (dim == rank_of(type)) {
        append_number(out, type->element, *(*next)++);
        return;
    }
    append(out, "[");
    for (int i = 0; i < type->shape.items[dim]; i++) {
        separate(out, i);
        append_rows(out, type, dim + 1, next);
    }
    append(out, "]");
}

void append_constant_value(Buffer *out, const Attr *constant)
{
    const int64_t *next = constant->ints.items;
    append(out, is_shaped(constant->type) ? "dense<" : "");
    if (is_splat(constant))
        append_number(out, element_of(constant->type), *next);
    else if (constant->ints.count > 0)
        append_rows(out, constant->type, 0, &next);
    append(out, is_shaped(constant->type) ? ">" : "");
}

/* It has no literal, since a minus sign is an operator here. */
static bool is_least_integer(const Attr *expr)
{
    return affine_kind(expr) == AFFINE_CONSTANT && affine_value(expr) == INT64_MIN;
}

/* x, if `expr` is x * -1; else NULL. */
static const Attr *subtrahend(const Attr *expr)
{
    const Attr *factor = affine_kind(expr) == AFFINE_MUL ? expr->elements.items[1] : NULL;
    bool negates = factor && affine_kind(factor) == AFFINE_CONSTANT && affine_value(factor) == -1;
    return negates ? expr->elements.items[0] : NULL;
}

typedef struct {
    Names dims, symbols; /* d0 and s0 if there are none */
} Leaves;

/* `tightness` is 1 inside a product's left operand or a sum's right, 2 inside a product's right. */
static void append_affine_expr(Buffer *out, const Attr *expr, int tightness, Leaves leaves)
{
    static const char *const spellings[] = {
        [AFFINE_CONSTANT] = "",
        [AFFINE_DIM] = "d",
        [AFFINE_SYMBOL] = "s",
        [AFFINE_ADD] = " + ",
        [AFFINE_MUL] = " * ",
        [AFFINE_MOD] = " mod ",
        [AFFINE_FLOORDIV] = " floordiv ",
        [AFFINE_CEILDIV] = " ceildiv ",
    };
    AffineKind kind = affine_kind(expr);
    if (is_least_integer(expr)) {
        append_format(out, "(%" PRId64 " - 1)", INT64_MIN + 1);
        return;
    }
    if (expr->elements.count == 0) {
        Names names = kind == AFFINE_DIM ? leaves.dims : leaves.symbols;
        if (names.count && kind != AFFINE_CONSTANT)
            append(out, names.items[affine_value(expr)]);
        else
            append_format(out, "%s%" PRId64, spellings[kind], affine_value(expr));
        return;
    }
    if (subtrahend(expr)) {
        append(out, "-");
        append_affine_expr(out, subtrahend(expr), 2, leaves);
        return;
    }
    int own = kind == AFFINE_ADD ? 0 : 1;
    const Attr *rhs = expr->elements.items[1];
    append(out, own < tightness ? "(" : "");
    append_affine_expr(out, expr->elements.items[0], own, leaves);
    if (kind == AFFINE_ADD && affine_kind(rhs) == AFFINE_CONSTANT && affine_value(rhs) < 0 &&
        !is_least_integer(rhs)) {
        append_format(out, " - %" PRId64, -affine_value(rhs));
    } else {
        bool subtracts = kind == AFFINE_ADD && subtrahend(rhs);
        append(out, subtracts ? " - " : spellings[kind]);
        append_affine_expr(out, subtracts ? subtrahend(rhs) : rhs, own + 1, leaves);
    }
    append(out, own < tightness ? ")" : "");
}

void append_map_results(Buffer *out, const Attr *map, Names names)
{
    int dims = names.count ? map_dim_count(map) : 0;
    for (int i = 0; i < map->elements.count; i++) {
        separate(out, i);
        append_affine_expr(out, map->elements.items[i], 0,
                           (Leaves){SLICE(names, 0, dims), SLICE(names, dims, names.count)});
    }
}

static void append_declarations(Buffer *out, const Attr *map)
{
    append(out, "(");
    for (int i = 0; i < map_dim_count(map); i++)
        append_format(out, "%sd%d", i ? ", " : "", i);
    append(out, ")");
    for (int i = 0; i < map_symbol_count(map); i++)
        append_format(out, "%ss%d", i ? ", " : "[", i);
    append(out, map_symbol_count(map) ? "]" : "");
}

static void append_affine_set(Buffer *out, const Attr *set)
{
    append(out, "affine_set<");
    append_declarations(out, set);
    append(out, " : (");
    for (int i = 0; i < set->elements.count; i++) {
        separate(out, i);
        append_affine_expr(out, set->elements.items[i], 0, (Leaves){0});
        append(out, is_equality(set, i) ? " == 0" : " >= 0");
    }
    append(out, ")>");
}

static void append_affine_map(Buffer *out, const Attr *map)
{
    append(out, "affine_map<");
    append_declarations(out, map);
    append(out, " -> (");
    append_map_results(out, map, NO_NAMES);
    append(out, ")>");
}

static void append_strided(Buffer *out, const Attr *layout)
{
    append(out, "strided<[");
    append_sizes(out, strided_strides(layout));
    append(out, "]");
    if (strided_offset(layout) != 0) {
        append(out, ", offset: ");
        append_size(out, strided_offset(layout));
    }
    append(out, ">");
}

/* Where MLIR leaves out the type that an integer has by default. */
static void append_bare_attr(Buffer *out, const Attr *attr)
{
    if (attr->kind == ATTR_CONSTANT && attr->type == int_type(attr->ctx, 64))
        append_constant_value(out, attr);
    else
        append_attr(out, attr);
}

void append_dict(Buffer *out, NamedAttrs entries)
{
    append(out, "{");
    for (int i = 0; i < entries.count; i++) {
        separate(out, i);
        append_name(out, entries.items[i].name);
        if (entries.items[i].value->kind != ATTR_UNIT) {
            append(out, " = ");
            append_attr(out, entries.items[i].value);
        }
    }
    append(out, "}");
}

static void append_dialect_attr(Buffer *out, const Attr *attr)
{
    if (equal(attr->text, INDEX_PREDICATE))
        append_format(out, "#index<cmp_predicate %s>", dialect_attr_body(attr));
    else if (attr->elements.count)
        append_format(out, "#%s<%s>", attr->text, dialect_attr_body(attr));
    else
        append_format(out, "#%s", attr->text);
}

void append_attr(Buffer *out, const Attr *attr)
{
    switch (attr->kind) {
    case ATTR_UNIT:
        append(out, "unit");
        break;
    case ATTR_CONSTANT:
        append_constant_value(out, attr);
        if (!is_bool(attr->type)) {
            append(out, " : ");
            append_type(out, attr->type);
        }
        break;
    case ATTR_RESOURCE:
        append_format(out, "dense_resource<%s> : %s", attr->text, type_text(attr->type));
        break;
    case ATTR_DENSE_ARRAY:
        append_format(out, "array<%s", type_text(attr->type));
        for (int i = 0; i < attr->ints.count; i++) {
            append(out, i ? ", " : ": ");
            append_number(out, attr->type, attr->ints.items[i]);
        }
        append(out, ">");
        break;
    case ATTR_STRING:
        append_quoted(out, attr->text, attr->length);
        break;
    case ATTR_SYMBOL:
        append_symbol(out, attr->text);
        FOR_EACH (nested, attr->elements) {
            append(out, "::");
            append_attr(out, nested);
        }
        break;
    case ATTR_TYPE:
        append_type(out, attr->type);
        break;
    case ATTR_ARRAY:
        append(out, "[");
        for (int i = 0; i < attr->elements.count; i++) {
            separate(out, i);
            append_bare_attr(out, attr->elements.items[i]);
        }
        append(out, "]");
        break;
    case ATTR_DICT:
        append_dict(out, dict_entries(attr));
        break;
    case ATTR_STRIDED:
        append_strided(out, attr);
        break;
    case ATTR_AFFINE_MAP:
        append_affine_map(out, attr);
        break;
    case ATTR_AFFINE_SET:
        append_affine_set(out, attr);
        break;
    case ATTR_AFFINE_EXPR:
        append_affine_expr(out, attr, 0, (Leaves){0});
        break;
    case ATTR_DIALECT:
        append_dialect_attr(out, attr);
        break;
    }
}

const char *type_text(const Type *type)
{
    Buffer out = {.arena = type->ctx->arena};
    append_type(&out, type);
    return buffer_text(&out);
}

const char *types_text(Context *ctx, Types types)
{
    Buffer out = {.arena = ctx->arena};
    append_types(&out, types);
    return buffer_text(&out);
}

const char *attr_text(const Attr *attr)
{
    Buffer out = {.arena = attr->ctx->arena};
    append_attr(&out, attr);
    return buffer_text(&out);
}
