#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ir/affine.h"
#include "ir/spelling.h"
#include "text/parser.h"

int64_t parse_size(Parser *p)
{
    return accept(p, "?") ? DYNAMIC : parse_integer(p);
}

/* Always decimal: 0xf32 is a size of 0 and a type. */
static int64_t parse_dimension(Parser *p)
{
    if (accept(p, "?"))
        return DYNAMIC;
    if (!starts_with(p->at, "0x"))
        return parse_integer(p);
    p->at++;
    return 0;
}

static void expect_times(Parser *p)
{
    if (peek(p) != 'x')
        expected(p, "'x' after a dimension");
    p->at++;
}

/* shape ::= `*x` | ((size | `[` size `]`) `x`)* */
static void parse_shape(Parser *p, Type *key)
{
    if (key->kind != TYPE_VECTOR && accept(p, "*")) {
        key->unranked = true;
        expect_times(p);
        return;
    }
    /* So that bytes, and the lanes of two vectors combined in any way, can still be counted. */
    int size_bits = key->kind == TYPE_VECTOR ? 31 : 60;
    int64_t elements = 1;
    while (isdigit((unsigned char)peek(p)) || peek(p) == '?' || peek(p) == '[') {
        Loc loc = here(p);
        if (key->shape.count == MAX_RANK)
            parse_error(loc, "a type has at most %d dimensions", MAX_RANK);
        bool scalable = key->kind == TYPE_VECTOR && accept(p, "[");
        key->scalable |= (uint32_t)scalable << key->shape.count;
        PUSH(p->arena, key->shape, parse_dimension(p));
        if (key->kind == TYPE_VECTOR && LAST(key->shape) <= 0)
            parse_error(loc, "a vector's sizes must be positive constants");
        if (__builtin_mul_overflow(elements, max_int(LAST(key->shape), 1), &elements) ||
            elements >> size_bits)
            parse_error(loc, "the product of this type's sizes must be below the limit of 2^%d",
                        size_bits);
        if (scalable)
            expect(p, "]");
        expect_times(p);
    }
}

static bool is_identity_map(Attr *attr, int rank)
{
    return attr == projection_map(attr->ctx, rank, ints_iota(attr->ctx->arena, rank, 0));
}

/* (`,` layout)? (`,` memory-space)? */
static void parse_memref_extras(Parser *p, Type *key)
{
    while (accept(p, ",")) {
        Loc loc = here(p);
        Attr *attr = parse_attr(p);
        bool is_layout = attr->kind == ATTR_STRIDED || attr->kind == ATTR_AFFINE_MAP;
        if (key->space || (is_layout && (key->layout || key->unranked)))
            parse_error(loc, "a ranked memref takes one layout, and then one memory space");
        if (attr->kind == ATTR_AFFINE_MAP && !is_identity_map(attr, key->shape.count))
            attr = strided_layout_of(attr);
        if (!attr)
            parse_error(loc, "only strided layouts are supported, and this map is not linear");
        if (attr->kind == ATTR_STRIDED && strided_strides(attr).count != key->shape.count)
            parse_error(loc, "the layout has %d strides, but the memref has rank %d",
                        strided_strides(attr).count, key->shape.count);

        bool is_default_space = attr->kind == ATTR_CONSTANT && ints_all(attr->ints, 0);
        if (attr->kind == ATTR_STRIDED)
            key->layout = attr;
        else if (!is_layout && !is_default_space)
            key->space = attr;
    }
}

static Type *parse_shaped(Parser *p, TypeKind kind)
{
    Type key = {.kind = kind};
    expect(p, "<");
    parse_shape(p, &key);
    Loc loc = here(p);
    key.element = parse_type(p);
    bool fits = kind == TYPE_VECTOR ? key.element->kind == TYPE_POINTER : is_vector(key.element);
    if (!fits && !is_number(key.element))
        parse_error(loc, "%s cannot be this type's element", type_text(key.element));
    if (kind == TYPE_MEMREF)
        parse_memref_extras(p, &key);
    expect(p, ">");
    return unique_type(p->ctx, key);
}

static Type *parse_llvm_type_named(Parser *p, const char *name, Loc loc);

/* Inside another of their kind, LLVM types may go without their prefix. */
static Type *parse_llvm_part(Parser *p)
{
    Loc loc = here(p);
    if (looking_at(p, "ptr") || looking_at(p, "array") || looking_at(p, "struct"))
        return parse_llvm_type_named(p, parse_word(p), loc);
    return parse_type(p);
}

/* (`<` address-space `>`)? */
static Type *parse_pointer(Parser *p)
{
    Type key = *pointer_type(p->ctx);
    if (accept(p, "<")) {
        if (!isdigit((unsigned char)peek(p)))
            expected(p, "an address space, since pointers have no element type");
        int64_t space = parse_integer(p);
        key.space = space ? i64_attr(p->ctx, space) : NULL;
        expect(p, ">");
    }
    return unique_type(p->ctx, key);
}

static Type *parse_llvm_type_named(Parser *p, const char *name, Loc loc)
{
    if (equal(name, "ptr"))
        return parse_pointer(p);
    Type key = {.kind = equal(name, "array")    ? TYPE_LLVM_ARRAY
                        : equal(name, "struct") ? TYPE_LLVM_STRUCT
                                                : TYPE_LLVM_FUNCTION};
    if (key.kind == TYPE_LLVM_FUNCTION && !equal(name, "func"))
        parse_error(loc, "the type !llvm.%s%s is not supported", name,
                    peek(p) == '<' ? "<...>" : "");
    descend(p);
    expect(p, "<");
    if (key.kind == TYPE_LLVM_ARRAY) {
        PUSH(p->arena, key.shape, parse_integer(p));
        if (LAST(key.shape) < 0)
            parse_error(loc, "an array's length cannot be negative");
        expect_times(p);
        key.element = parse_llvm_part(p);
    } else {
        if (key.kind == TYPE_LLVM_STRUCT && peek(p) != '(')
            parse_error(loc, "a struct that is named or packed is not supported");
        if (key.kind == TYPE_LLVM_FUNCTION && !accept(p, "void"))
            PUSH(p->arena, key.results, parse_llvm_part(p));
        expect(p, "(");
        while (list_continues(p, key.inputs.count, ")"))
            PUSH(p->arena, key.inputs, parse_llvm_part(p));
    }
    expect(p, ">");
    ascend(p);
    return unique_type(p->ctx, key);
}

static Type *parse_dialect_type(Parser *p)
{
    Loc loc = here(p);
    expect(p, "!");
    const char *name = parse_word(p);
    if (starts_with(name, "llvm."))
        return parse_llvm_type_named(p, name + strlen("llvm."), loc);
    Type *aliased = use_alias(p, &p->type_aliases, name);
    if (!aliased)
        parse_error(loc, "the type !%s is not %s", name,
                    strchr(name, '.') ? "supported" : "defined");
    return aliased;
}

/* NULL if `name` is not of the form i8, si8 or ui8. */
static Type *integer_type_named(Parser *p, const char *name, Loc loc)
{
    Signedness sign = name[0] == 's' ? SIGNED : name[0] == 'u' ? UNSIGNED : SIGNLESS;
    const char *rest = name + (sign != SIGNLESS);
    if (rest[0] != 'i' || !rest[1] || rest[1 + strspn(rest + 1, "0123456789")])
        return NULL;
    long width = strtol(rest + 1, NULL, 10);
    if (width < 1 || width > MAX_INT_WIDTH)
        parse_error(loc, "the type %s is not supported: integers have 1 to %d bits", name,
                    MAX_INT_WIDTH);
    return unique_type(p->ctx, (Type){.kind = TYPE_INT, .width = (int)width, .sign = sign});
}

static Type *parse_named_type(Parser *p)
{
    static const char *const floats[] = {
        [FLOAT_F16] = "f16", [FLOAT_BF16] = "bf16", [FLOAT_F32] = "f32", [FLOAT_F64] = "f64"};
    Loc loc = here(p);
    if (!starts_identifier(peek(p)))
        expected(p, "a type");
    const char *name = parse_word(p);
    for (int format = 0; format < COUNT_OF(floats); format++)
        if (equal(name, floats[format]))
            return float_type(p->ctx, (FloatFormat)format);
    if (equal(name, "index"))
        return index_type(p->ctx);
    if (equal(name, "vector"))
        return parse_shaped(p, TYPE_VECTOR);
    if (equal(name, "memref"))
        return parse_shaped(p, TYPE_MEMREF);
    if (equal(name, "tensor"))
        return parse_shaped(p, TYPE_TENSOR);
    if (equal(name, "none"))
        return unique_type(p->ctx, (Type){.kind = TYPE_NONE});
    Type *integer = integer_type_named(p, name, loc);
    if (!integer)
        parse_error(loc, "the type %s is not supported", name);
    return integer;
}

Type *parse_type(Parser *p)
{
    descend(p);
    Type *type = peek(p) == '('   ? parse_function_type(p)
                 : peek(p) == '!' ? parse_dialect_type(p)
                                  : parse_named_type(p);
    ascend(p);
    return type;
}

Types parse_types(Parser *p)
{
    Types types = {0};
    do
        PUSH(p->arena, types, parse_type(p));
    while (accept(p, ","));
    return types;
}

static Types parse_parenthesized_types(Parser *p)
{
    Types types = {0};
    expect(p, "(");
    while (list_continues(p, types.count, ")"))
        PUSH(p->arena, types, parse_type(p));
    return types;
}

Types parse_result_types(Parser *p)
{
    return peek(p) == '(' ? parse_parenthesized_types(p) : only_type(parse_type(p));
}

Types parse_arrow(Parser *p)
{
    return accept(p, "->") ? parse_result_types(p) : NO_TYPES;
}

Type *parse_function_type(Parser *p)
{
    Types inputs = parse_parenthesized_types(p);
    expect(p, "->");
    return function_type(p->ctx, inputs, parse_result_types(p));
}
