/* Turns each `vecir.prefetch` into arithmetic on addresses, where no index can be out of range. */
#include "rewrite/rewrite.h"
#include "transform/buffers.h"
#include "transform/passes.h"

/* LLVM's numbers for them. */
enum { SECOND_CACHE = 2, FIRST_CACHE = 3 };

static void lower_prefetch(Builder *b, Op *op, void *data)
{
    (void)data;
    if (!is_op(op, OP_VECIR_PREFETCH))
        return;
    Value *pointer = build_pointer(
        b, build_element_address(b, op_named(op, "array"), op_named_group(op, "position"), false));
    Type *i32 = int_type(b->ctx, 32);
    int cache = op_attr(op, "distant") ? SECOND_CACHE : FIRST_CACHE;
    build_op(b, (OpSpec){.code = OP_LLVM_PREFETCH,
                         .operands = VALUES(pointer),
                         .attrs = NAMED({"rw", int_attr(i32, 0)}, {"hint", int_attr(i32, cache)},
                                        {"cache", int_attr(i32, 1)})});
    erase_op(op);
}

void prefetch(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("vecir.prefetch")))
        rewrite_once(module, lower_prefetch, NULL);
}
