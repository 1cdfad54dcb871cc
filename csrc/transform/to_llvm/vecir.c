/* The ops of the vecir dialect that are calls to the runtime. */
#include "dialect/arith/arith.h"
#include "transform/to_llvm/convert.h"

static Value *emit_word(Converter *c, Value *value)
{
    Type *bits = int_type(c->b.ctx, value->type->width);
    value = emit_cast(c, is_number(value->type) ? OP_LLVM_BITCAST : OP_LLVM_PTRTOINT, value, bits);
    return emit_resized(c, value, 64, true);
}

/* For a memref, the address of its buffer. */
static Value *emit_words(Converter *c, Values values)
{
    Values words = {0};
    FOR_EACH (value, values)
        PUSH(c->b.arena, words, emit_word(c, converted(c, value)));
    return emit_stored_words(c, words);
}

static void convert_print(Converter *c, Op *op)
{
    Attr *template = op_attr(op, "template");
    call_fallible(c, "print",
                  VALUES(emit_text(c, template), emit_i64(c, (int64_t)template->length),
                         emit_words(c, op->operands), emit_i64(c, op->operands.count)));
}

static void convert_launch(Converter *c, Op *op)
{
    int words = words_of(c, types_of(op->ctx, op->operands));
    Value *frame = emit_stack_slot(c, int_type(op->ctx, 64), words, 8);
    store_in_frame(c, op->operands, frame, 0);
    Value *task =
        build_value(&c->b, (OpSpec){.code = OP_LLVM_ADDRESSOF,
                                    .attrs = NAMED({"global_name", op_attr(op, "callee")})});
    call_fallible(c, "launch", VALUES(task, frame, emit_i64(c, words)));
}

bool convert_vecir(Converter *c, Op *op)
{
    Type *i64 = int_type(op->ctx, 64);
    switch (op_code(op)) {
    case OP_VECIR_PRINT:
        convert_print(c, op);
        return true;
    case OP_VECIR_MARK:
        define(c, op_result(op), call_runtime(c, "watermark", VALUES(c->call), i64));
        return true;
    case OP_VECIR_SWEEP: {
        Values kept = op_named_group(op, "kept");
        call_runtime(c, "sweep",
                     VALUES(c->call, converted(c, op_operand(op, 0)), emit_words(c, kept),
                            emit_i64(c, kept.count)),
                     NULL);
        return true;
    }
    case OP_VECIR_ADVANCE: {
        Value *buffer = op_operand(op, 0);
        Value *moved = emit_offset(c, converted(c, buffer), convert_type(c, buffer->type->element),
                                   converted(c, op_operand(op, 1)));
        define_parts(c, op->results, VALUES(moved, parts_of(c, buffer).items[DESCRIPTOR_OFFSET]));
        return true;
    }
    case OP_VECIR_GAMMA: {
        Value *operand = converted(c, op_operand(op, 0));
        const char *name = op_attr(op, "log") ? "log_gamma" : "gamma";
        define(c, op_result(op), call_runtime(c, name, VALUES(operand), operand->type));
        return true;
    }
    case OP_VECIR_RETYPE:
        define_parts(c, op->results, parts_of(c, op_operand(op, 0)));
        return true;
    case OP_VECIR_THREADS_FOR: {
        enum { BALANCED_TASKS = 16 };
        Value *per_thread = emit_i64(c, op_attr(op, "balanced") ? BALANCED_TASKS : 1);
        define(c, op_result(op),
               call_runtime(c, "threads_for", VALUES(converted(c, op_operand(op, 0)), per_thread),
                            i64));
        return true;
    }
    case OP_VECIR_LAUNCH:
        convert_launch(c, op);
        return true;
    default:
        return convert_list_op(c, op);
    }
}
