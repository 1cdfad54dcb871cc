/* The ops on lists. Only growing one, and holding a buffer, need the runtime. */
#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"
#include "transform/to_llvm/convert.h"

static Value *load_word(Converter *c, Value *list, int word)
{
    return emit_load(c, word_address(c, list, word), int_type(c->b.ctx, 64));
}

static void convert_items(Converter *c, Op *op)
{
    Value *list = converted(c, op_operand(op, 0));
    Ints shape = op_result(op)->type->shape;
    Values parts = VALUES(emit_load(c, word_address(c, list, LIST_BUFFER), list->type),
                          emit_i64(c, 0), load_word(c, list, LIST_LENGTH));
    if (shape.count == 2) {
        Value *row_length = emit_i64(c, shape.items[1]);
        parts = joined(c->b.arena, parts, VALUES(row_length, row_length));
    }
    define_parts(c, op->results, joined(c->b.arena, parts, VALUES(emit_i64(c, 1))));
}

static void convert_resize(Converter *c, Op *op)
{
    Value *list = converted(c, op_operand(op, 0)), *count = converted(c, op_operand(op, 1));
    Value *spare = emit(c, OP_LLVM_SUB, VALUES(load_word(c, list, LIST_ROOM), count));
    if (op_attr(op, "holds")) {
        Value *gain = emit(c, OP_LLVM_SUB, VALUES(count, load_word(c, list, LIST_LENGTH)));
        spare = emit(c, OP_LLVM_OR, VALUES(spare, gain));
    }
    Block *rest = begin_detour(c, emit_compare(c, CMP_SLT, spare, 0));
    call_fallible(c, "resize", VALUES(list, count, emit_i64(c, op_int(op, "bytes"))));
    end_detour(c, rest);
    emit_store(c, count, word_address(c, list, LIST_LENGTH));
}

/* Counted in words from the start of the rows. */
static Value *emit_position(Converter *c, Op *op)
{
    Value *row_length = emit_i64(c, op_named(op, "rows")->type->shape.items[1]);
    Value *start = emit(c, OP_LLVM_MUL, VALUES(converted(c, op_named(op, "row")), row_length));
    return emit(c, OP_LLVM_ADD, VALUES(start, emit_i64(c, op_int(op, "column"))));
}

static void convert_descriptor_access(Converter *c, Op *op)
{
    Value *rows = converted(c, op_named(op, "rows")), *position = emit_position(c, op);
    Value *address = emit_offset(c, rows, int_type(op->ctx, 64), position);
    if (is_op(op, OP_VECIR_GET)) {
        load_from_frame(c, op->results, address, 0);
        return;
    }
    Value *value = op_named(op, "value");
    call_fallible(c, "hold", VALUES(rows, position, converted(c, value)));
    store_in_frame(c, VALUES(value), address, 0);
}

bool convert_list_op(Converter *c, Op *op)
{
    if (is_op(op, OP_VECIR_ITEMS))
        convert_items(c, op);
    else if (is_op(op, OP_VECIR_RESIZE))
        convert_resize(c, op);
    else if (is_op(op, OP_VECIR_PUT) || is_op(op, OP_VECIR_GET))
        convert_descriptor_access(c, op);
    else
        return false;
    return true;
}
