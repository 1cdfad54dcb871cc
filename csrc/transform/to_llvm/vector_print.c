/* `vector.print`, in mlir-runner's format. */
#include "dialect/arith/arith.h"
#include "dialect/vector/vector.h"
#include "transform/to_llvm/convert.h"

static bool prints_unsigned(const Type *element)
{
    return element->sign == UNSIGNED || element->kind == TYPE_INDEX || element->width == 1;
}

/* ( ( d, d ), ( d, d ) ) */
static void append_pattern(Buffer *out, Ints shape, const char *conversion)
{
    if (shape.count == 0) {
        append(out, conversion);
        return;
    }
    for (int64_t i = 0; i < shape.items[0]; i++) {
        append(out, i ? ", " : "( ");
        append_pattern(out, SLICE(shape, 1, shape.count), conversion);
    }
    append(out, " )");
}

/* One word for each lane. */
static Value *emit_printed_lanes(Converter *c, Value *source)
{
    Type *element = element_of(source->type), *f64 = float_type(c->b.ctx, FLOAT_F64);
    Value *lanes = converted(c, source);
    lanes = is_float(element) ? emit_cast(c, OP_LLVM_FPEXT, lanes, with_element(lanes->type, f64))
                              : emit_resized(c, lanes, 64, prints_unsigned(element));
    Value *words = emit_stack_slot(c, element_of(lanes->type), element_count(lanes->type), 8);
    emit_store(c, lanes, words);
    return words;
}

static void emit_write(Converter *c, const char *function, Attr *text, Value *more)
{
    call_fallible(c, function, VALUES(emit_text(c, text), more));
}

void convert_vector_print(Converter *c, Op *op)
{
    static const char *const symbols[] = {[PUNCTUATION_NONE] = "",
                                          [PUNCTUATION_NEWLINE] = "\n",
                                          [PUNCTUATION_COMMA] = ", ",
                                          [PUNCTUATION_OPEN] = "( ",
                                          [PUNCTUATION_CLOSE] = " )"};
    Value *source = op_named(op, "source");
    Attr *text = op_attr(op, "stringLiteral");
    if (!source) {
        text = text ? text : string_attr(op->ctx, symbols[punctuation_of(op)]);
        if (text->length)
            emit_write(c, "write", text, emit_i64(c, (int64_t)text->length));
        return;
    }
    Type *type = source->type, *element = element_of(type);
    Buffer pattern = {.arena = c->b.arena};
    append_pattern(&pattern, is_vector(type) && rank_of(type) == 0 ? INTS(1) : type->shape,
                   is_float(element)          ? "g"
                   : prints_unsigned(element) ? "u"
                                              : "d");
    append(&pattern, symbols[punctuation_of(op)]);
    emit_write(c, "write_numbers", bytes_attr(op->ctx, pattern.bytes, pattern.length + 1),
               emit_printed_lanes(c, source));
}
