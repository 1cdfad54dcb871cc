#include "dialect/llvm/llvm.h"

Op *build_llvm_function(Builder *b, const char *name, Types inputs, Types results,
                        const char *linkage)
{
    Context *ctx = b->ctx;
    Type *type =
        unique_type(ctx, (Type){.kind = TYPE_LLVM_FUNCTION, .inputs = inputs, .results = results});
    return build_op(
        b, (OpSpec){.code = OP_LLVM_FUNC,
                    .attrs = NAMED({"sym_name", string_attr(ctx, name)},
                                   {"function_type", type_attr(type)},
                                   {"linkage", dialect_attr(ctx, "llvm.linkage", linkage)})});
}

Value *build_llvm_call(Builder *b, const char *name, Values args, Type *result)
{
    Context *ctx = b->ctx;
    Attr *no_bundles = dense_array_attr(int_type(ctx, 32), (Ints){0});
    Op *call = build_op(b, (OpSpec){.code = OP_LLVM_CALL,
                                    .operands = args,
                                    .results = result ? TYPES(result) : NO_TYPES,
                                    .attrs = NAMED({"callee", symbol_attr(ctx, name)},
                                                   {"op_bundle_sizes", no_bundles})});
    return result ? op_result(call) : NULL;
}
