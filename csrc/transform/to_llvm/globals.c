/* Strings and global buffers become `llvm.mlir.global`s when they are first used. */
#include "ir/spelling.h"
#include "transform/to_llvm/convert.h"

static void add_global(Converter *c, const void *key, const char *kind, Type *element,
                       int64_t count, NamedAttrs attrs)
{
    Context *ctx = c->b.ctx;
    const char *name = format(ctx->arena, "vecir.%s.%d", kind, c->global_count++);
    Type array = {.kind = TYPE_LLVM_ARRAY, .shape = INTS(count), .element = element};
    PUSH_ALL(ctx->arena, attrs,
             NAMED({"sym_name", string_attr(ctx, name)},
                   {"global_type", type_attr(unique_type(ctx, array))},
                   {"linkage", dialect_attr(ctx, "llvm.linkage", "private")}));
    Builder top = builder_before(c->function);
    build_op(&top, (OpSpec){.code = OP_LLVM_GLOBAL, .attrs = attrs});
    map_put(ctx->arena, &c->globals, key, symbol_attr(ctx, name));
}

static Value *emit_address_of(Converter *c, const void *key)
{
    return build_value(&c->b, (OpSpec){.code = OP_LLVM_ADDRESSOF,
                                       .attrs = NAMED({"global_name", map_get(&c->globals, key)})});
}

Value *emit_text(Converter *c, Attr *text)
{
    Context *ctx = c->b.ctx;
    if (!map_get(&c->globals, text))
        add_global(c, text, "text", int_type(ctx, 8), (int64_t)text->length,
                   NAMED({"constant", unit_attr(ctx)}, {"value", text}));
    return emit_address_of(c, text);
}

static Attr *stored_elements(Converter *c, Op *global)
{
    Type *type = op_attr(global, "type")->type, *scalar = element_of(type->element);
    Attr *value = op_attr(global, "initial_value");
    if (!value)
        fail(ERROR_COMPILE, c->op->loc, "cannot use @%s, which is defined in no module",
             op_text(global, "sym_name"));
    Ints bits = ints_copy(c->b.arena, value->kind == ATTR_UNIT ? INTS(0) : value->ints);
    int64_t count = byte_size(type) / byte_size(scalar);
    if (type->layout)
        fail(ERROR_COMPILE, global->loc, "cannot compile a global of type %s, which has a layout",
             type_text(type));
    for (int i = 0; i < bits.count; i++)
        bits.items[i] = (int64_t)zero_extend(bits.items[i], scalar->width);
    return constant_attr(tensor_type(INTS(count), stored_type(convert_type(c, scalar))), bits);
}

/* Even a `constant` one is writable, so that a store to it cannot end the process. */
Value *emit_global_buffer(Converter *c, Op *global)
{
    if (!map_get(&c->globals, global)) {
        Attr *value = stored_elements(c, global);
        int64_t alignment = op_attr(global, "alignment") ? op_int(global, "alignment") : 64;
        add_global(c, global, "global", value->type->element, element_count(value->type),
                   NAMED({"value", value}, {"alignment", i64_attr(c->b.ctx, alignment)}));
    }
    return emit_address_of(c, global);
}
