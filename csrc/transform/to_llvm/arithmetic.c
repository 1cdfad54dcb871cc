/* The arith and math dialects. Flags that promise away overflow or NaN are dropped, and what
 * could still be poison is frozen, so that no check can be optimized away on its account. */
#include <string.h>

#include "transform/analysis.h"
#include "transform/to_llvm/convert.h"

static const struct {
    OpCode code;
    bool may_be_poison;
} counterparts[OP_COUNT] = {
    [OP_ARITH_ADDI] = {OP_LLVM_ADD},
    [OP_ARITH_SUBI] = {OP_LLVM_SUB},
    [OP_ARITH_MULI] = {OP_LLVM_MUL},
    [OP_ARITH_DIVSI] = {OP_LLVM_SDIV},
    [OP_ARITH_DIVUI] = {OP_LLVM_UDIV},
    [OP_ARITH_REMSI] = {OP_LLVM_SREM},
    [OP_ARITH_REMUI] = {OP_LLVM_UREM},
    [OP_ARITH_ANDI] = {OP_LLVM_AND},
    [OP_ARITH_ORI] = {OP_LLVM_OR},
    [OP_ARITH_XORI] = {OP_LLVM_XOR},
    [OP_ARITH_SHLI] = {OP_LLVM_SHL, true},
    [OP_ARITH_SHRSI] = {OP_LLVM_ASHR, true},
    [OP_ARITH_SHRUI] = {OP_LLVM_LSHR, true},
    [OP_ARITH_MINSI] = {OP_LLVM_SMIN},
    [OP_ARITH_MINUI] = {OP_LLVM_UMIN},
    [OP_ARITH_MAXSI] = {OP_LLVM_SMAX},
    [OP_ARITH_MAXUI] = {OP_LLVM_UMAX},
    [OP_ARITH_ADDF] = {OP_LLVM_FADD},
    [OP_ARITH_SUBF] = {OP_LLVM_FSUB},
    [OP_ARITH_MULF] = {OP_LLVM_FMUL},
    [OP_ARITH_DIVF] = {OP_LLVM_FDIV},
    [OP_ARITH_REMF] = {OP_LLVM_FREM},
    [OP_ARITH_NEGF] = {OP_LLVM_FNEG},
    [OP_ARITH_MINNUMF] = {OP_LLVM_MINNUM},
    [OP_ARITH_MAXNUMF] = {OP_LLVM_MAXNUM},
    [OP_ARITH_CMPI] = {OP_LLVM_ICMP},
    [OP_ARITH_CMPF] = {OP_LLVM_FCMP},
    [OP_ARITH_EXTF] = {OP_LLVM_FPEXT},
    [OP_ARITH_TRUNCF] = {OP_LLVM_FPTRUNC},
    [OP_ARITH_SITOFP] = {OP_LLVM_SITOFP},
    [OP_ARITH_UITOFP] = {OP_LLVM_UITOFP},
    [OP_ARITH_FPTOSI] = {OP_LLVM_FPTOSI, true},
    [OP_ARITH_FPTOUI] = {OP_LLVM_FPTOUI, true},
    [OP_ARITH_BITCAST] = {OP_LLVM_BITCAST},
    [OP_MATH_ABSF] = {OP_LLVM_FABS},
    [OP_MATH_CEIL] = {OP_LLVM_CEIL},
    [OP_MATH_FLOOR] = {OP_LLVM_FLOOR},
    [OP_MATH_TRUNC] = {OP_LLVM_FTRUNC},
    [OP_MATH_ROUND] = {OP_LLVM_ROUND},
    [OP_MATH_ROUNDEVEN] = {OP_LLVM_RINT},
    [OP_MATH_SQRT] = {OP_LLVM_SQRT},
    [OP_MATH_COPYSIGN] = {OP_LLVM_COPYSIGN},
    [OP_MATH_FMA] = {OP_LLVM_FMA},
    [OP_MATH_ABSI] = {OP_LLVM_ABS},
    [OP_MATH_CTLZ] = {OP_LLVM_CTLZ},
    [OP_MATH_CTTZ] = {OP_LLVM_CTTZ},
    [OP_MATH_CTPOP] = {OP_LLVM_CTPOP},
};

bool needs_libm(const Op *op)
{
    return is_math_op(op) && !counterparts[op_code(op)].code;
}

/* Of the fast-math flags, only those that keep NaN and the infinities. */
static Attr *harmless_flags(Op *op)
{
    Attr *given = op_attr(op, "fastmath");
    const char *flags = given ? dialect_attr_body(given) : "";
    Buffer kept = {.arena = op->ctx->arena};
    Names harmless = NAMES("arcp", "contract", "afn", "reassoc");
    FOR_EACH (flag, harmless)
        if (strstr(flags, flag) || equal(flags, "fast"))
            append_format(&kept, "%s%s", kept.length ? ", " : "", flag);
    return kept.length ? dialect_attr(op->ctx, "llvm.fastmath", kept.bytes) : NULL;
}

static Value *emit_counterpart(Converter *c, Op *op)
{
    Context *ctx = c->b.ctx;
    OpSpec spec = {.code = counterparts[op_code(op)].code,
                   .operands = all_parts(c, op->operands),
                   .results = TYPES(convert_type(c, op_result(op)->type))};
    FOR_EACH (slot, ctx->ops->by_code[spec.code]->slots.attrs) {
        Attr *value = slot.form == FORM_DIALECT ? harmless_flags(op)
                      : slot.form == FORM_BOOL  ? int_attr(bool_type(ctx), false)
                      : slot.optional           ? NULL
                                                : i64_attr(ctx, op_int(op, slot.name));
        PUSH(ctx->arena, spec.attrs, (NamedAttr){slot.name, value});
    }
    Value *result = build_value(&c->b, spec);

    int64_t count;
    bool safe_shift = op->operands.count == 2 && get_constant_int(op_operand(op, 1), &count) &&
                      (uint64_t)count < (uint64_t)element_of(result->type)->width;
    bool freezes = counterparts[op_code(op)].may_be_poison && !safe_shift;
    return freezes ? emit(c, OP_LLVM_FREEZE, VALUES(result)) : result;
}

static Value *emit_libm_call(Converter *c, Op *op)
{
    Type *type = op_result(op)->type;
    Type *working = float_type(c->b.ctx, type->format == FLOAT_F64 ? FLOAT_F64 : FLOAT_F32);
    Values args = {0};
    FOR_EACH (operand, op->operands)
        PUSH(c->b.arena, args, emit_cast(c, OP_LLVM_FPEXT, converted(c, operand), working));
    const char *name = is_op(op, OP_MATH_POWF) ? "pow" : op->def->name + strlen("math.");
    name = format(c->b.arena, "%s%s", name, working->format == FLOAT_F32 ? "f" : "");
    return emit_cast(c, OP_LLVM_FPTRUNC, call_runtime(c, name, args, working), type);
}

static void convert_select(Converter *c, Op *op)
{
    Value *condition = converted(c, op_operand(op, 0));
    Values if_true = parts_of(c, op_operand(op, 1)), if_false = parts_of(c, op_operand(op, 2));
    Values chosen = {0};
    for (int i = 0; i < if_true.count; i++)
        PUSH(c->b.arena, chosen,
             emit(c, OP_LLVM_SELECT, VALUES(condition, if_true.items[i], if_false.items[i])));
    if (op_attr(parent_op(op), UNPREDICTABLE_ATTR))
        FOR_EACH (part, chosen)
            set_attr(part->op, UNPREDICTABLE_ATTR, unit_attr(op->ctx));
    define_parts(c, op->results, chosen);
}

bool convert_arithmetic(Converter *c, Op *op)
{
    switch (op_code(op)) {
    case OP_ARITH_CONSTANT:
        if (!constant_of(op_result(op)))
            fail(ERROR_COMPILE, op->loc, "cannot compile a dense_resource; write out its elements");
        define(c, op_result(op), emit_constant(c, op_attr(op, "value")));
        return true;
    case OP_ARITH_SELECT:
        convert_select(c, op);
        return true;
    case OP_ARITH_EXTSI:
    case OP_ARITH_EXTUI:
    case OP_ARITH_TRUNCI:
    case OP_ARITH_INDEX_CAST:
    case OP_ARITH_INDEX_CASTUI:
        define(c, op_result(op),
               emit_resized(c, converted(c, op_operand(op, 0)),
                            element_of(op_result(op)->type)->width, is_unsigned_cast(op)));
        return true;
    default:
        if (!counterparts[op_code(op)].code && !needs_libm(op))
            return false;
        define(c, op_result(op), needs_libm(op) ? emit_libm_call(c, op) : emit_counterpart(c, op));
        return true;
    }
}
