/* Moves the contents of nested modules to the top. */
#include "dialect/func/func.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

static bool is_same_declaration(const Op *a, const Op *b)
{
    return is_op(a, OP_FUNC_FUNC) && is_op(b, OP_FUNC_FUNC) && !op_block(a, 0) && !op_block(b, 0) &&
           signature_of(a) == signature_of(b);
}

static void rename_symbol(Op *inner, Op *symbol)
{
    Context *ctx = inner->ctx;
    const char *prefix = op_attr(inner, "sym_name") ? op_text(inner, "sym_name") : "module";
    const char *old = op_text(symbol, "sym_name"), *name = format(ctx->arena, "%s.%s", prefix, old);
    for (int n = 2; lookup_symbol(inner, name) || lookup_symbol(parent_op(inner), name); n++)
        name = format(ctx->arena, "%s.%s.%d", prefix, old, n);
    set_attr(symbol, "sym_name", string_attr(ctx, name));
    Ops ops = nested_ops(inner);
    FOR_EACH (op, ops)
        FOR_EACH (attr, op->attrs)
            if (attr.value == symbol_attr(ctx, old))
                set_attr(op, attr.name, symbol_attr(ctx, name));
}

void hoist_modules(Op *module)
{
    FOR_EACH_OP (top, op_block(module, 0)) {
        Ops ops = is_op(top, OP_MODULE) ? (Ops){0} : nested_ops(top);
        FOR_EACH (op, ops)
            if (is_op(op, OP_MODULE))
                move_op(op, top->block, NULL);
    }
}

/* A symbol keeps its name if that is free, and else gets its module's name in front. */
void flatten_modules(Op *module, const PassInput *input)
{
    hoist_modules(module);
    FOR_EACH_OP (inner, op_block(module, 0)) {
        if (!is_op(inner, OP_MODULE))
            continue;
        flatten_modules(inner, input);
        FOR_EACH_OP (op, op_block(inner, 0)) {
            Op *namesake =
                has_trait(op, TRAIT_SYMBOL) ? lookup_symbol(module, op_text(op, "sym_name")) : NULL;
            if (is_same_declaration(op, namesake))
                erase_op(op);
            else if (namesake)
                rename_symbol(inner, op);
        }
        FOR_EACH_OP (op, op_block(inner, 0))
            move_op(op, inner->block, inner);
        erase_op(inner);
    }
}
