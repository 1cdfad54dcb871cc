/* Calls to the functions that a program for mlir-runner declares, and expects from its libraries.
 */
#include "transform/to_llvm/runner.h"

#include <string.h>

#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "ir/spelling.h"
#include "transform/to_llvm/convert.h"

typedef struct {
    const char *name, *inputs, *results;
    const char *pattern; /* for write_numbers, in runtime/output.h */
    const char *runtime; /* else the function that does the work */
} Helper;

static const Helper helpers[] = {
    {"printI64", "i64", "", .pattern = "d"},
    {"printU64", "i64", "", .pattern = "u"},
    {"printF16", "f16", "", .pattern = "g"},
    {"printBF16", "bf16", "", .pattern = "g"},
    {"printF32", "f32", "", .pattern = "g"},
    {"printF64", "f64", "", .pattern = "g"},
    {"printOpen", "", "", .pattern = "( "},
    {"printClose", "", "", .pattern = " )"},
    {"printComma", "", "", .pattern = ", "},
    {"printNewline", "", "", .pattern = "\n"},
    {"printString", "!llvm.ptr", "", .runtime = "print_string"},
    {"printFlops", "f64", "", .runtime = "print_flops"},
    {"nanoTime", "", "i64", .runtime = "nanoseconds"},
    {"rtclock", "", "f64", .runtime = "nanoseconds"},
};

static const Helper *find_helper(const char *name)
{
    for (int i = 0; i < COUNT_OF(helpers); i++)
        if (equal(helpers[i].name, name))
            return &helpers[i];
    return NULL;
}

bool is_runner_helper(const Op *function)
{
    const char *name = op_text(function, "sym_name");
    return !op_block(function, 0) && (find_helper(name) || starts_with(name, "printMemref"));
}

static Value *emit_c_string(Converter *c, const char *text)
{
    return emit_text(c, bytes_attr(c->b.ctx, text, strlen(text) + 1));
}

static void emit_pattern(Converter *c, const char *pattern, Value *number)
{
    if (number && is_float(number->type))
        number = emit_cast(c, OP_LLVM_FPEXT, number, float_type(c->b.ctx, FLOAT_F64));
    Value *words = emit_stored_words(c, VALUES(number ? number : emit_i64(c, 0)));
    call_fallible(c, "write_numbers", VALUES(emit_c_string(c, pattern), words));
}

static Value *emit_time(Converter *c, const Helper *helper, Type *type)
{
    Value *time = call_runtime(c, helper->runtime, NO_VALUES, int_type(c->b.ctx, 64));
    if (!is_float(type))
        return time;
    time = emit_cast(c, OP_LLVM_SITOFP, time, type);
    return emit(c, OP_LLVM_FDIV, VALUES(time, emit_constant(c, float_attr(type, 1e9))));
}

static void convert_scalar_helper(Converter *c, Op *op, const Helper *helper)
{
    Context *ctx = op->ctx;
    Values args = all_parts(c, op->operands);
    if (args.count != op->operands.count ||
        !equal(types_text(ctx, types_of(ctx, args)), helper->inputs) ||
        !equal(types_text(ctx, types_of(ctx, op->results)), helper->results))
        fail(ERROR_COMPILE, op->loc, "@%s must be declared with the type (%s) -> (%s)",
             helper->name, helper->inputs, helper->results);
    if (helper->pattern)
        emit_pattern(c, helper->pattern, args.count ? args.items[0] : NULL);
    else if (op->results.count)
        define(c, op_result(op), emit_time(c, helper, op_result(op)->type));
    else
        call_fallible(c, helper->runtime, args);
}

/* How the names of the helpers end, for this element; NULL if there are none for it. */
static const char *element_suffix(Type *element)
{
    if (element->kind == TYPE_INDEX)
        return "Ind";
    if (!is_number(element) || element->width != 8 * byte_size(element))
        return NULL;
    const char *kind = is_integer(element) ? "I" : element->format == FLOAT_BF16 ? "BF" : "F";
    return format(element->ctx->arena, "%s%d", kind, element->width);
}

/* printMemrefF32 and printMemrefShapeF32 take an unranked memref, printMemref2dF32 a ranked one. */
static void convert_memref_helper(Converter *c, Op *op, const char *name)
{
    Arena *arena = c->b.arena;
    Type *type = op->operands.count == 1 && !op->results.count ? op_operand(op, 0)->type : NULL;
    const char *suffix = type && is_memref(type) ? element_suffix(type->element) : NULL;
    if (!suffix)
        fail(ERROR_COMPILE, op->loc,
             "@%s must take one memref of floats, or of integers of 8, 16, 32 or 64 bits", name);
    bool shape_only = type->unranked && starts_with(name, "printMemrefShape");
    const char *infix = shape_only       ? "Shape"
                        : type->unranked ? ""
                                         : format(arena, "%dd", rank_of(type));
    if (!equal(name, format(arena, "printMemref%s%s", infix, suffix)))
        fail(ERROR_COMPILE, op->loc, "@%s cannot print a %s; @printMemref%s%s does", name,
             type_text(type), infix, suffix);

    const char *title = type->unranked ? "Unranked Memref " : "Memref ";
    call_fallible(c, "print_string", VALUES(emit_c_string(c, title)));
    Values parts = parts_of(c, op_operand(op, 0));
    Value *room = emit_i64(c, descriptor_rank(type)), *descriptor = emit_stored_words(c, parts);
    call_fallible(c, "print_memref",
                  VALUES(descriptor, room, type->unranked ? LAST(parts) : room,
                         emit_c_string(c, shape_only ? "" : suffix)));
}

bool convert_runner_call(Converter *c, Op *op)
{
    if ((!is_op(op, OP_FUNC_CALL) && !is_op(op, OP_LLVM_CALL)) || !is_runner_helper(callee_of(op)))
        return false;
    const char *name = op_text(op, "callee");
    if (find_helper(name))
        convert_scalar_helper(c, op, find_helper(name));
    else
        convert_memref_helper(c, op, name);
    return true;
}
