/* Leaves only what MLIR 22 has. The program then runs on one thread, a failed check is a failed
 * assertion, and the arrays that a kernel makes in a loop are not freed there. */
#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
#include "rewrite/rewrite.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"
#include "transform/trace.h"

static void build_assertion(Builder *b, Value *condition, const char *message)
{
    build_op(b, (OpSpec){.code = OP_CF_ASSERT,
                         .operands = VALUES(condition),
                         .attrs = NAMED({"msg", string_attr(b->ctx, message)})});
}

static void export_op(Builder *b, Op *op, void *data)
{
    (void)data;
    Value *result = NULL;
    switch (op_code(op)) {
    case OP_VECIR_CHECK:
        build_assertion(b, op_named(op, "condition"),
                        format(b->arena, "%s: %s", op_text(op, "error"), op_text(op, "message")));
        break;
    case OP_VECIR_PRINT:
        FOR_EACH (value, op->operands)
            build_op(b, (OpSpec){.code = OP_VECTOR_PRINT, .operands = VALUES(value)});
        break;
    case OP_VECIR_ADVANCE:
        /* The count is 0 for a private copy, since the exported code has only one task. */
        build_assertion(b, build_cmpi_with(b, CMP_EQ, op_named(op, "count"), 0),
                        "MLIR cannot advance a buffer");
        result = op_named(op, "buffer");
        break;
    case OP_VECIR_ITEMS:
    case OP_VECIR_RESIZE:
    case OP_VECIR_PUT:
    case OP_VECIR_GET:
        fail(ERROR_COMPILE, op->loc, "plain MLIR has no lists; use an array to export this");
    case OP_VECIR_GAMMA:
        fail(ERROR_COMPILE, op->loc, "plain MLIR has no gamma function");
    case OP_VECIR_MARK:
        result = build_index(b, 0);
        break;
    case OP_VECIR_SWEEP:
    case OP_VECIR_POLL:
    case OP_VECIR_PREFETCH:
        break;
    default:
        return;
    }
    replace_op_with(op, result);
}

void export_to_mlir(Op *module, const PassInput *input)
{
    keep_to_one_thread(module);
    run_pipeline(module, "linearize-gather-indices,lower-vecir,canonicalize", input->target, NULL);
    rewrite_once(module, export_op, NULL);
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_VECIR_ATTEMPT))
            dissolve_into_blocks(op);
}
