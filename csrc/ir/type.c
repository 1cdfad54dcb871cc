#include "ir/type.h"

#include "ir/attr.h"

static uint64_t hash_types(uint64_t hash, Types types)
{
    FOR_EACH (type, types)
        hash = hash_pointer(hash, type);
    return hash_word(hash, (uint64_t)types.count);
}

static uint64_t hash_type(const Type *type)
{
    uint64_t hash = hash_word(type->kind, (uint64_t)type->width << 8);
    hash = hash_pointer(hash_pointer(hash, type->element), type->layout);
    FOR_EACH (size, type->shape)
        hash = hash_word(hash, (uint64_t)size);
    return hash_types(hash_types(hash, type->inputs), type->results);
}

static bool has_fields(const void *item, const void *key)
{
    const Type *a = item, *b = key;
    return a->kind == b->kind && a->width == b->width && a->sign == b->sign &&
           a->format == b->format && a->element == b->element && same_shape(a, b) &&
           a->layout == b->layout && a->space == b->space && types_equal(a->inputs, b->inputs) &&
           types_equal(a->results, b->results);
}

Type *unique_type(Context *ctx, Type key)
{
    void **entry = table_entry(ctx->arena, &ctx->types, hash_type(&key), has_fields, &key);
    if (!*entry) {
        key.ctx = ctx;
        ctx->has_tensors |= key.kind == TYPE_TENSOR;
        ctx->has_vectors |= key.kind == TYPE_VECTOR;
        ctx->has_scalables |= key.scalable != 0;
        key.shape = ints_copy(ctx->arena, key.shape);
        key.inputs = import_types(ctx, key.inputs);
        key.results = import_types(ctx, key.results);
        *entry = arena_copy(ctx->arena, &key, sizeof key);
    }
    return *entry;
}

Type *import_type(Context *ctx, Type *type)
{
    if (!type || type->ctx == ctx)
        return type;
    Type key = *type;
    key.element = import_type(ctx, type->element);
    key.layout = import_attr(ctx, type->layout);
    key.space = import_attr(ctx, type->space);
    key.inputs = import_types(ctx, type->inputs);
    key.results = import_types(ctx, type->results);
    return unique_type(ctx, key);
}

Types import_types(Context *ctx, Types types)
{
    Types imported = {NEW_ARRAY(ctx->arena, Type *, types.count), types.count, 0};
    for (int i = 0; i < types.count; i++)
        imported.items[i] = import_type(ctx, types.items[i]);
    return imported;
}

Types only_type(Type *type)
{
    Types types = {0};
    PUSH(type->ctx->arena, types, type);
    return types;
}

Type *int_type(Context *ctx, int width)
{
    return unique_type(ctx, (Type){.kind = TYPE_INT, .width = width});
}

Type *bool_type(Context *ctx)
{
    return int_type(ctx, 1);
}

Type *index_type(Context *ctx)
{
    return unique_type(ctx, (Type){.kind = TYPE_INDEX, .width = 64});
}

Type *float_type(Context *ctx, FloatFormat format)
{
    int width = format == FLOAT_F64 ? 64 : format == FLOAT_F32 ? 32 : 16;
    return unique_type(ctx, (Type){.kind = TYPE_FLOAT, .width = width, .format = format});
}

Type *pointer_type(Context *ctx)
{
    return unique_type(ctx, (Type){.kind = TYPE_POINTER, .width = 64});
}

Type *vector_type(Ints shape, Type *element)
{
    Type key = {.kind = TYPE_VECTOR, .shape = shape, .element = element};
    return unique_type(element->ctx, key);
}

Type *lanes_type(int64_t lanes, Type *element)
{
    return vector_type(INTS(lanes), element);
}

Type *memref_type(Ints shape, Type *element, Attr *layout)
{
    Type key = {.kind = TYPE_MEMREF, .shape = shape, .element = element, .layout = layout};
    return unique_type(element->ctx, key);
}

Type *tensor_type(Ints shape, Type *element)
{
    Type key = {.kind = TYPE_TENSOR, .shape = shape, .element = element};
    return unique_type(element->ctx, key);
}

Type *function_type(Context *ctx, Types inputs, Types results)
{
    return unique_type(ctx, (Type){.kind = TYPE_FUNCTION, .inputs = inputs, .results = results});
}

bool is_integer(const Type *type)
{
    return type->kind == TYPE_INT || type->kind == TYPE_INDEX;
}

bool is_bool(const Type *type)
{
    return type->kind == TYPE_INT && type->width == 1 && type->sign == SIGNLESS;
}

bool is_float(const Type *type)
{
    return type->kind == TYPE_FLOAT;
}

bool is_number(const Type *type)
{
    return is_integer(type) || is_float(type);
}

bool is_vector(const Type *type)
{
    return type->kind == TYPE_VECTOR;
}

bool is_memref(const Type *type)
{
    return type->kind == TYPE_MEMREF;
}

bool is_tensor(const Type *type)
{
    return type->kind == TYPE_TENSOR;
}

bool is_shaped(const Type *type)
{
    return is_vector(type) || is_memref(type) || is_tensor(type);
}

Type *element_of(Type *type)
{
    return is_shaped(type) ? type->element : type;
}

Type *with_element(Type *type, Type *element)
{
    if (!is_shaped(type))
        return element;
    Type key = *type;
    key.element = element;
    return unique_type(type->ctx, key);
}

Type *mask_type_of(Type *type)
{
    return with_element(type, bool_type(type->ctx));
}

int rank_of(const Type *type)
{
    return type->shape.count;
}

bool has_static_shape(const Type *type)
{
    return !type->unranked && ints_count(type->shape, DYNAMIC) == 0;
}

bool same_shape(const Type *a, const Type *b)
{
    return ints_equal(a->shape, b->shape) && a->scalable == b->scalable &&
           a->unranked == b->unranked;
}

bool types_equal(Types a, Types b)
{
    bool same = a.count == b.count;
    for (int i = 0; same && i < a.count; i++)
        same = a.items[i] == b.items[i];
    return same;
}

static int64_t saturating_product(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

int64_t element_count(const Type *type)
{
    int64_t count = 1;
    FOR_EACH (size, type->shape)
        count = saturating_product(count, size);
    return count;
}

int64_t byte_size(const Type *type)
{
    if (type->element)
        return saturating_product(element_count(type), byte_size(type->element));
    int64_t bytes = 1;
    while (8 * bytes < type->width)
        bytes *= 2;
    return bytes;
}

Ints memref_strides(const Type *type)
{
    if (type->layout)
        return strided_strides(type->layout);
    Ints strides = ints_filled(type->ctx->arena, rank_of(type), 1);
    for (int d = strides.count - 1; d > 0; d--)
        strides.items[d - 1] = static_product(strides.items[d], type->shape.items[d]);
    return strides;
}

int64_t memref_offset(const Type *type)
{
    return type->layout ? strided_offset(type->layout) : 0;
}

bool has_unit_inner_stride(const Type *type)
{
    if (!type->layout || rank_of(type) == 0)
        return true;
    Ints strides = memref_strides(type);
    return LAST(strides) == 1;
}

int64_t static_product(int64_t a, int64_t b)
{
    int64_t product;
    if (a == 0 || b == 0)
        return 0;
    bool unknown = a == DYNAMIC || b == DYNAMIC || __builtin_mul_overflow(a, b, &product);
    return unknown ? DYNAMIC : product;
}

int64_t static_sum(int64_t a, int64_t b)
{
    int64_t sum;
    bool unknown = a == DYNAMIC || b == DYNAMIC || __builtin_add_overflow(a, b, &sum);
    return unknown ? DYNAMIC : sum;
}

bool may_equal(int64_t a, int64_t b)
{
    return a == b || a == DYNAMIC || b == DYNAMIC;
}

bool all_may_equal(Ints a, Ints b)
{
    bool same = a.count == b.count;
    for (int i = 0; same && i < a.count; i++)
        same = may_equal(a.items[i], b.items[i]);
    return same;
}
