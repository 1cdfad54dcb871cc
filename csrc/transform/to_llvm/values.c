/* Types, what each value has become, and the smallest builders. */
#include "dialect/vector/vector.h"
#include "ir/spelling.h"
#include "transform/to_llvm/convert.h"

Type *convert_type(Converter *c, Type *type)
{
    if (is_integer(type))
        return int_type(type->ctx, type->width);
    if (type->kind == TYPE_FUNCTION)
        return int_type(type->ctx, 64);
    if (is_vector(type)) {
        require_compilable_vector(c->op, type);
        return lanes_type(element_count(type), convert_type(c, type->element));
    }
    if (!is_float(type) && type->kind != TYPE_POINTER)
        fail(ERROR_COMPILE, c->op->loc, "cannot compile a value of type %s", type_text(type));
    return type;
}

Types part_types(Converter *c, Types types)
{
    Context *ctx = c->b.ctx;
    Types parts = {0};
    FOR_EACH (type, types) {
        bool has_descriptor = is_memref(type);
        PUSH(ctx->arena, parts, has_descriptor ? pointer_type(ctx) : convert_type(c, type));
        for (int i = 1; has_descriptor && i < frame_words(type); i++)
            PUSH(ctx->arena, parts, int_type(ctx, 64));
    }
    return parts;
}

static int part_count(const Type *type)
{
    return is_memref(type) ? frame_words(type) : 1;
}

Values parts_of(Converter *c, Value *value)
{
    return (Values){(Value **)noted_for(&c->parts, value), part_count(value->type), 0};
}

Value *converted(Converter *c, Value *value)
{
    return parts_of(c, value).items[0];
}

Values all_parts(Converter *c, Values values)
{
    Values parts = {0};
    FOR_EACH (value, values)
        PUSH_ALL(c->b.arena, parts, parts_of(c, value));
    return parts;
}

/* What the type says of a descriptor replaces what came at run time, so that LLVM knows it. */
static void apply_static_layout(Converter *c, Type *type, Value **parts)
{
    int rank = rank_of(type);
    Value **sizes = parts + DESCRIPTOR_SIZES, **strides = sizes + rank;
    Ints known = memref_strides(type);
    if (memref_offset(type) != DYNAMIC)
        parts[DESCRIPTOR_OFFSET] = emit_i64(c, memref_offset(type));
    for (int d = rank - 1; d >= 0; d--) {
        if (type->shape.items[d] != DYNAMIC)
            sizes[d] = emit_i64(c, type->shape.items[d]);
        if (known.items[d] != DYNAMIC)
            strides[d] = emit_i64(c, known.items[d]);
        else if (!type->layout)
            strides[d] = emit(c, OP_LLVM_MUL, VALUES(strides[d + 1], sizes[d + 1]));
    }
}

void define_parts(Converter *c, Values values, Values parts)
{
    Value **next =
        (Value **)arena_copy(c->b.arena, (void *)parts.items, sizeof(Value *) * parts.count);
    FOR_EACH (value, values) {
        if (is_memref(value->type) && !value->type->unranked)
            apply_static_layout(c, value->type, next);
        note_for(c->b.arena, &c->parts, value, (void *)next);
        next += part_count(value->type);
    }
}

void define(Converter *c, Value *value, Value *replacement)
{
    define_parts(c, VALUES(value), VALUES(replacement));
}

Value *emit(Converter *c, OpCode code, Values operands)
{
    return build_value(&c->b, (OpSpec){.code = code, .operands = operands});
}

Value *emit_cast(Converter *c, OpCode code, Value *value, Type *type)
{
    return build_cast(&c->b, code, value, type);
}

Value *emit_constant(Converter *c, Attr *constant)
{
    Type *type = convert_type(c, constant->type);
    constant = type == constant->type ? constant : constant_attr(type, constant->ints);
    Op *op = map_get(&c->constants_by_value, constant);
    if (!op) {
        op = build_op(&c->b, (OpSpec){.code = OP_LLVM_CONSTANT,
                                      .results = TYPES(type),
                                      .attrs = NAMED({"value", constant})});
        map_put(c->b.arena, &c->constants_by_value, constant, op);
        PUSH(c->b.arena, c->constants, op);
    }
    return op_result(op);
}

Value *emit_i64(Converter *c, int64_t value)
{
    return emit_constant(c, i64_attr(c->b.ctx, value));
}

Value *emit_poison(Converter *c, Type *type)
{
    return build_value(&c->b, (OpSpec){.code = OP_LLVM_POISON, .results = TYPES(type)});
}

Value *emit_resized(Converter *c, Value *integer, int width, bool is_unsigned)
{
    OpCode code = width < element_of(integer->type)->width ? OP_LLVM_TRUNC
                  : is_unsigned                            ? OP_LLVM_ZEXT
                                                           : OP_LLVM_SEXT;
    return emit_cast(c, code, integer, with_element(integer->type, int_type(c->b.ctx, width)));
}

Value *emit_compare(Converter *c, int predicate, Value *lhs, int64_t rhs)
{
    return build_value(&c->b,
                       (OpSpec){.code = OP_LLVM_ICMP,
                                .operands = VALUES(lhs, emit_constant(c, int_attr(lhs->type, rhs))),
                                .attrs = NAMED({"predicate", i64_attr(c->b.ctx, predicate)})});
}
