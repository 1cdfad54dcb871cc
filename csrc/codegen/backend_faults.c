/* Detours around code that LLVM's back ends get wrong. The optimizer may make such code too, so
 * this runs after it. */
#include <string.h>

#include "codegen/translation.h"

static bool calls(LLVMValueRef instruction, const char *intrinsic)
{
    return LLVMIsAIntrinsicInst(instruction) &&
           LLVMGetIntrinsicID(LLVMGetCalledValue(instruction)) ==
               LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic));
}

/* With AVX-512, LLVM 14 ends the process on a scalar condition that chooses between two masks of
 * three lanes. */
static bool chooses_between_odd_masks(LLVMValueRef instruction)
{
    if (LLVMGetInstructionOpcode(instruction) != LLVMSelect)
        return false;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return is_llvm_vector(type) &&
           LLVMGetElementType(type) == LLVMTypeOf(LLVMGetOperand(instruction, 0)) &&
           !is_power_of_two(LLVMGetVectorSize(type));
}

static void spread_condition(Translation *t, LLVMValueRef select)
{
    LLVMTypeRef type = LLVMTypeOf(select), i32 = LLVMInt32TypeInContext(t->context);
    LLVMValueRef empty = LLVMGetUndef(type);
    LLVMPositionBuilderBefore(t->builder, select);
    LLVMValueRef first = LLVMBuildInsertElement(t->builder, empty, LLVMGetOperand(select, 0),
                                                LLVMConstNull(i32), "");
    LLVMValueRef zeros = LLVMConstNull(LLVMVectorType(i32, LLVMGetVectorSize(type)));
    LLVMSetOperand(select, 0, LLVMBuildShuffleVector(t->builder, first, empty, zeros, ""));
}

/* The x86 back end drops an `and` that known bits make redundant, even where it has relied on that
 * `and` to clear a register's upper half. This happens when two 32-bit lanes are cast to one word:
 * an address that should use the first lane gets both. Loaded lanes are safe, since none of their
 * bits is known. */
static bool packs_lanes_into_words(Translation *t, LLVMValueRef instruction)
{
    if (LLVMGetInstructionOpcode(instruction) != LLVMBitCast)
        return false;
    LLVMValueRef lanes = LLVMGetOperand(instruction, 0);
    LLVMTypeRef from = LLVMTypeOf(lanes), to = LLVMTypeOf(instruction);
    return is_llvm_vector(from) && LLVMGetElementType(from) == LLVMInt32TypeInContext(t->context) &&
           (is_llvm_vector(to) ? LLVMGetElementType(to) : to) ==
               LLVMInt64TypeInContext(t->context) &&
           !LLVMIsALoadInst(lanes);
}

/* The same bits, of which the back end then knows nothing. A fence costs no
 * instruction, but only floats can pass it. */
static LLVMValueRef fenced(Translation *t, LLVMValueRef x, LLVMTypeRef floats)
{
    x = LLVMBuildBitCast(t->builder, x, floats, "");
    return call_intrinsic(t, "llvm.arithmetic.fence", &floats, 1, &x, 1);
}

static void hide_known_bits(Translation *t, LLVMValueRef cast)
{
    LLVMTypeRef floats = shaped_like(cast, LLVMDoubleTypeInContext(t->context));
    LLVMPositionBuilderBefore(t->builder, cast);
    LLVMSetOperand(cast, 0, fenced(t, LLVMGetOperand(cast, 0), floats));
}

/* A vector such as <1 x i5> passes between blocks in a wider register. If it comes from an op with
 * a constant operand, the back end does that op at the register's width, without clearing the
 * other operand's upper bits. */
static bool combines_lone_odd_lanes(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (!is_llvm_vector(type) || LLVMGetVectorSize(type) != 1 ||
        LLVMGetTypeKind(LLVMGetElementType(type)) != LLVMIntegerTypeKind)
        return false;
    unsigned bits = LLVMGetIntTypeWidth(LLVMGetElementType(type));
    if (bits >= 8 && is_power_of_two(bits))
        return false;
    return LLVMIsABinaryOperator(instruction) ||
           (LLVMIsAIntrinsicInst(instruction) && LLVMGetNumArgOperands(instruction) == 2 &&
            LLVMTypeOf(LLVMGetOperand(instruction, 0)) == type &&
            LLVMTypeOf(LLVMGetOperand(instruction, 1)) == type);
}

static void combine_as_scalars(Translation *t, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction), lane = LLVMGetElementType(type);
    LLVMValueRef args[2], result;
    LLVMPositionBuilderBefore(t->builder, instruction);
    for (unsigned i = 0; i < 2; i++)
        args[i] = LLVMBuildBitCast(t->builder, LLVMGetOperand(instruction, i), lane, "");
    if (LLVMIsABinaryOperator(instruction)) {
        LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
        result = LLVMBuildBinOp(t->builder, code, args[0], args[1], "");
    } else {
        unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(instruction));
        LLVMValueRef callee = LLVMGetIntrinsicDeclaration(t->module, id, &lane, 1);
        result = LLVMBuildCall2(t->builder, LLVMGlobalGetValueType(callee), callee, args, 2, "");
    }
    LLVMReplaceAllUsesWith(instruction, LLVMBuildBitCast(t->builder, result, type, ""));
    LLVMInstructionEraseFromParent(instruction);
}

/* With AVX-512, LLVM 22 merges a truncation into a masked store. If it then finds that only one
 * lane of a register is on, it stores that lane at its old width, over the neighbours. */
static bool stores_narrow_lanes_under_mask(LLVMValueRef instruction)
{
    if (!calls(instruction, "llvm.masked.store"))
        return false;
    LLVMTypeRef lane = LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    unsigned bits = LLVMGetTypeKind(lane) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(lane) : 0;
    return bits == 8 || bits == 16 || bits == 32;
}

/* A truncation with a second use is not merged. This use costs no instruction. */
static void use_data_again(Translation *t, LLVMValueRef store)
{
    LLVMValueRef data = LLVMGetOperand(store, 0);
    LLVMPositionBuilderBefore(t->builder, store);
    call_intrinsic(t, "llvm.fake.use", NULL, 0, &data, 1);
}

/* AVX's masked load reads only the sign of each lane of its mask. If the back end learns late that
 * all lanes are off, it may make each a 1, and then take that for on, and load them all. This gives
 * the width of the lanes if that can happen, and else 0. */
static unsigned width_of_load_by_signs(Translation *t, LLVMValueRef instruction)
{
    const Target *target = &t->cpu->target;
    if (target->has_mask_registers || !target->narrowest[INSTRUCTION_MASKED_LOAD] ||
        !calls(instruction, "llvm.masked.load"))
        return 0;
    LLVMTypeRef lane = LLVMGetElementType(LLVMTypeOf(instruction));
    unsigned long long bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(t->module), lane);
    return bits == 32 || bits == 64 ? (unsigned)bits : 0;
}

static void hide_mask(Translation *t, LLVMValueRef load, unsigned width)
{
    unsigned position = LLVMGetNumArgOperands(load) - 2;
    LLVMValueRef mask = LLVMGetOperand(load, position);
    if (LLVMIsConstant(mask))
        return;
    LLVMTypeRef words = shaped_like(mask, LLVMIntTypeInContext(t->context, width));
    LLVMTypeRef floats = shaped_like(
        mask, (width == 64 ? LLVMDoubleTypeInContext : LLVMFloatTypeInContext)(t->context));
    LLVMPositionBuilderBefore(t->builder, load);
    LLVMValueRef signs = fenced(t, LLVMBuildSExt(t->builder, mask, words, ""), floats);
    signs = LLVMBuildBitCast(t->builder, signs, words, "");
    LLVMSetOperand(load, position,
                   LLVMBuildICmp(t->builder, LLVMIntSLT, signs, LLVMConstNull(words), ""));
}

static void avoid_faults_in(Translation *t, LLVMValueRef instruction)
{
    if (llvm_major() < 19 && chooses_between_odd_masks(instruction))
        spread_condition(t, instruction);
    if (packs_lanes_into_words(t, instruction))
        hide_known_bits(t, instruction);
    if (llvm_major() >= 20 && stores_narrow_lanes_under_mask(instruction))
        use_data_again(t, instruction);
    unsigned width = width_of_load_by_signs(t, instruction);
    if (width)
        hide_mask(t, instruction, width);
    if (combines_lone_odd_lanes(instruction))
        combine_as_scalars(t, instruction);
}

void avoid_backend_faults(Translation *t)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(t->module); f; f = LLVMGetNextFunction(f))
        for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
            for (LLVMValueRef i = LLVMGetFirstInstruction(b), next; i; i = next) {
                next = LLVMGetNextInstruction(i);
                avoid_faults_in(t, i);
            }
}
