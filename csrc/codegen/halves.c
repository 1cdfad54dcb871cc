/* LLVM sees an f16 or a bf16 as an i16, and computes on it in f32, which has enough digits for
 * rounding twice to be exact. Left to itself it would call helpers that differ between its
 * releases and C libraries, and older releases cannot compile bf16 at all. */
#include <string.h>

#include "codegen/translation.h"

enum {
    F32_INFINITY = 0x7F800000,
    F32_MAGNITUDE = 0x7FFFFFFF,
    F16_INFINITY = 0x7C00,
    F16_SIGN = 0x8000,
    F16_SHIFT = 13,           /* the digits that an f32 has more */
    F16_REBIAS = 112 << 23,   /* the difference of the exponents' biases */
    F16_NORMAL = 113 << 23,   /* 2^-14, the least normal f16, as an f32 */
    F16_OVERFLOW = 143 << 23, /* 2^16 */
    BF16_SHIFT = 16,
};

bool is_half(const Type *type)
{
    return is_float(type) && type->width == 16;
}

/* Each of these builders works on a scalar or on every lane of a vector. */

static LLVMValueRef to_int(Translation *t, LLVMOpcode cast, LLVMValueRef x, unsigned width)
{
    return LLVMBuildCast(t->builder, cast, x,
                         shaped_like(x, LLVMIntTypeInContext(t->context, width)), "");
}

static LLVMValueRef to_float(Translation *t, LLVMOpcode cast, LLVMValueRef x, unsigned width)
{
    LLVMTypeRef element = (width == 64   ? LLVMDoubleTypeInContext
                           : width == 32 ? LLVMFloatTypeInContext
                                         : LLVMHalfTypeInContext)(t->context);
    return LLVMBuildCast(t->builder, cast, x, shaped_like(x, element), "");
}

/* A constant with the type of `like`, and these bits. */
static LLVMValueRef constant_like(Translation *t, LLVMValueRef like, uint64_t bits)
{
    LLVMTypeRef type = LLVMTypeOf(like);
    bool has_lanes = is_llvm_vector(type);
    LLVMTypeRef element = has_lanes ? LLVMGetElementType(type) : type;
    unsigned width =
        LLVMGetTypeKind(element) == LLVMFloatTypeKind ? 32 : LLVMGetIntTypeWidth(element);
    LLVMValueRef scalar = LLVMConstBitCast(
        LLVMConstInt(LLVMIntTypeInContext(t->context, width), bits, false), element);
    if (!has_lanes)
        return scalar;
    unsigned count = LLVMGetVectorSize(type);
    LLVMValueRef *lanes = NEW_ARRAY(t->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = scalar;
    return LLVMConstVector(lanes, count);
}

static LLVMValueRef apply(Translation *t, LLVMOpcode code, LLVMValueRef x, LLVMValueRef y)
{
    return LLVMBuildBinOp(t->builder, code, x, y, "");
}

static LLVMValueRef with(Translation *t, LLVMOpcode code, LLVMValueRef x, uint64_t bits)
{
    return apply(t, code, x, constant_like(t, x, bits));
}

/* x < limit ? below : otherwise, unsigned */
static LLVMValueRef if_below(Translation *t, LLVMValueRef x, uint64_t limit, LLVMValueRef below,
                             LLVMValueRef otherwise)
{
    LLVMValueRef less = LLVMBuildICmp(t->builder, LLVMIntULT, x, constant_like(t, x, limit), "");
    return LLVMBuildSelect(t->builder, less, below, otherwise, "");
}

/* Conversions between the bits of the narrow formats, in an i32, and those of an f32. */

static LLVMValueRef widen_f16(Translation *t, LLVMValueRef bits)
{
    LLVMValueRef magnitude = with(t, LLVMAnd, bits, F16_SIGN - 1);
    LLVMValueRef shifted = with(t, LLVMShl, magnitude, F16_SHIFT);
    LLVMValueRef subnormal =
        with(t, LLVMFMul, to_float(t, LLVMSIToFP, magnitude, 32), encode_float(FLOAT_F32, 0x1p-24));
    LLVMValueRef wide = if_below(t, magnitude, F16_INFINITY, with(t, LLVMAdd, shifted, F16_REBIAS),
                                 with(t, LLVMOr, shifted, F32_INFINITY));
    wide = if_below(t, magnitude, 1 << 10, to_int(t, LLVMBitCast, subnormal, 32), wide);
    return apply(t, LLVMOr, wide, with(t, LLVMShl, with(t, LLVMAnd, bits, F16_SIGN), 16));
}

/* To nearest, ties to even. */
static LLVMValueRef round_off(Translation *t, LLVMValueRef bits, int count)
{
    LLVMValueRef is_odd = with(t, LLVMAnd, with(t, LLVMLShr, bits, count), 1);
    LLVMValueRef raised = apply(t, LLVMAdd, with(t, LLVMAdd, bits, (1 << (count - 1)) - 1), is_odd);
    return with(t, LLVMLShr, raised, count);
}

static LLVMValueRef narrow_to_f16(Translation *t, LLVMValueRef bits)
{
    /* The last digit of 0.5 is worth as much as that of a subnormal f16, so the sum rounds it. */
    uint64_t half = encode_float(FLOAT_F32, 0.5);
    LLVMValueRef magnitude = with(t, LLVMAnd, bits, F32_MAGNITUDE);
    LLVMValueRef sum = with(t, LLVMFAdd, to_float(t, LLVMBitCast, magnitude, 32), half);
    LLVMValueRef subnormal = with(t, LLVMSub, to_int(t, LLVMBitCast, sum, 32), half);
    LLVMValueRef normal = round_off(t, with(t, LLVMSub, magnitude, F16_REBIAS), F16_SHIFT);
    LLVMValueRef payload = with(t, LLVMAnd, with(t, LLVMLShr, bits, F16_SHIFT), F16_SIGN - 1);

    LLVMValueRef narrow =
        if_below(t, magnitude, F32_INFINITY + 1, constant_like(t, bits, F16_INFINITY),
                 with(t, LLVMOr, payload, 1 << 9));
    narrow = if_below(t, magnitude, F16_OVERFLOW, normal, narrow);
    narrow = if_below(t, magnitude, F16_NORMAL, subnormal, narrow);
    return apply(t, LLVMOr, narrow, with(t, LLVMAnd, with(t, LLVMLShr, bits, 16), F16_SIGN));
}

static LLVMValueRef narrow_to_bf16(Translation *t, LLVMValueRef bits)
{
    return if_below(t, with(t, LLVMAnd, bits, F32_MAGNITUDE), F32_INFINITY + 1,
                    round_off(t, bits, BF16_SHIFT),
                    with(t, LLVMOr, with(t, LLVMLShr, bits, BF16_SHIFT), 1 << 6));
}

static LLVMValueRef widen(Translation *t, LLVMValueRef half, FloatFormat format)
{
    if (format == FLOAT_F16 && t->cpu->target.converts_f16)
        return to_float(t, LLVMFPExt, to_float(t, LLVMBitCast, half, 16), 32);
    LLVMValueRef bits = to_int(t, LLVMZExt, half, 32);
    bits = format == FLOAT_F16 ? widen_f16(t, bits) : with(t, LLVMShl, bits, BF16_SHIFT);
    return to_float(t, LLVMBitCast, bits, 32);
}

static LLVMValueRef narrow(Translation *t, LLVMValueRef single, FloatFormat format)
{
    if (format == FLOAT_F16 && t->cpu->target.converts_f16)
        return to_int(t, LLVMBitCast, to_float(t, LLVMFPTrunc, single, 16), 16);
    LLVMValueRef bits = to_int(t, LLVMBitCast, single, 32);
    return to_int(t, LLVMTrunc, (format == FLOAT_F16 ? narrow_to_f16 : narrow_to_bf16)(t, bits),
                  16);
}

/* Wider numbers reach f32 by rounding to odd: towards zero, with the last bit set if any was lost.
 * Rounding that to nearest gives what one rounding would have. */

static LLVMValueRef single_from_double(Translation *t, LLVMValueRef x)
{
    LLVMValueRef nearest = to_float(t, LLVMFPTrunc, x, 32);
    LLVMValueRef back = to_float(t, LLVMFPExt, nearest, 64);
    LLVMValueRef inexact = LLVMBuildFCmp(t->builder, LLVMRealONE, back, x, "");
    LLVMValueRef grew = LLVMBuildICmp(t->builder, LLVMIntUGT, to_int(t, LLVMBitCast, back, 64),
                                      to_int(t, LLVMBitCast, x, 64), "");
    LLVMValueRef bits = apply(t, LLVMSub, to_int(t, LLVMBitCast, nearest, 32),
                              to_int(t, LLVMZExt, apply(t, LLVMAnd, inexact, grew), 32));
    return to_float(t, LLVMBitCast, apply(t, LLVMOr, bits, to_int(t, LLVMZExt, inexact, 32)), 32);
}

static LLVMValueRef single_from_integer(Translation *t, LLVMValueRef x, const Type *from,
                                        bool is_signed, FloatFormat format)
{
    const uint64_t exact = UINT64_C(1) << 53, lost = (1 << 11) - 1;
    LLVMOpcode cast = is_signed ? LLVMSIToFP : LLVMUIToFP;
    /* What an f32 cannot hold exactly overflows an f16 anyway. */
    if (format == FLOAT_F16 || from->width <= 24)
        return to_float(t, cast, x, 32);
    if (from->width > 53) {
        x = from->width < 64 ? to_int(t, is_signed ? LLVMSExt : LLVMZExt, x, 64) : x;
        LLVMValueRef sticky = with(t, LLVMAdd, with(t, LLVMAnd, x, lost), lost);
        x = if_below(t, is_signed ? with(t, LLVMAdd, x, exact / 2) : x, exact, x,
                     with(t, LLVMAnd, apply(t, LLVMOr, x, sticky), ~lost));
    }
    return single_from_double(t, to_float(t, cast, x, 64));
}

/* Ops. */

static bool is_float_cast(const Op *op)
{
    return is_op(op, OP_LLVM_FPEXT) || is_op(op, OP_LLVM_FPTRUNC) || is_op(op, OP_LLVM_SITOFP) ||
           is_op(op, OP_LLVM_UITOFP) || is_op(op, OP_LLVM_FPTOSI) || is_op(op, OP_LLVM_FPTOUI);
}

bool computes_on_halves(const Op *op)
{
    const char *flags = "fastmathFlags";
    bool is_arithmetic = find_attr_slot(&op->def->slots, flags, strlen(flags)) &&
                         !is_op(op, OP_LLVM_SELECT) && !is_op(op, OP_LLVM_CALL);
    return (is_arithmetic || is_float_cast(op)) && (is_half(element_of(op_operand(op, 0)->type)) ||
                                                    is_half(element_of(op_result(op)->type)));
}

/* The product is exact in f64. */
static LLVMValueRef multiply_and_add(Translation *t, LLVMValueRef *singles)
{
    LLVMValueRef x = to_float(t, LLVMFPExt, singles[0], 64);
    LLVMValueRef product = apply(t, LLVMFMul, x, to_float(t, LLVMFPExt, singles[1], 64));
    return single_from_double(t,
                              apply(t, LLVMFAdd, product, to_float(t, LLVMFPExt, singles[2], 64)));
}

/* The result, as an f32 if it is to be a half. */
static LLVMValueRef compute_widened(Translation *t, Op *op, LLVMValueRef *args, LLVMTypeRef type)
{
    Type *from = element_of(op_operand(op, 0)->type), *to = element_of(op_result(op)->type);
    switch (op_code(op)) {
    case OP_LLVM_FPEXT:
        return LLVMBuildFPCast(t->builder, args[0], type, "");
    case OP_LLVM_FPTRUNC:
        return from->width == 64 ? single_from_double(t, args[0]) : args[0];
    case OP_LLVM_SITOFP:
    case OP_LLVM_UITOFP:
        return single_from_integer(t, args[0], from, is_op(op, OP_LLVM_SITOFP), to->format);
    case OP_LLVM_FMA:
        return multiply_and_add(t, args);
    default:
        return build_instruction(t, op, args, type);
    }
}

LLVMValueRef build_on_halves(Translation *t, Op *op, LLVMValueRef *args, LLVMTypeRef type)
{
    for (int i = 0; i < op->operands.count; i++) {
        Type *element = element_of(op_operand(op, i)->type);
        if (is_half(element))
            args[i] = widen(t, args[i], element->format);
    }
    Type *to = element_of(op_result(op)->type);
    LLVMValueRef result = compute_widened(t, op, args, type);
    return is_half(to) ? narrow(t, result, to->format) : result;
}
