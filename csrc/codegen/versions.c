#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <string.h>

#include "codegen/translation.h"
#include "dialect/llvm/llvm.h"

const char *llvm_version(void)
{
#if LLVM_VERSION_MAJOR >= 16
    /* The library may have been updated since the build. */
    static _Thread_local char text[40];
    unsigned major, minor, patch;
    LLVMGetVersion(&major, &minor, &patch);
    snprintf(text, sizeof text, "%u.%u.%u", major, minor, patch);
    return text;
#else
    return LLVM_VERSION_STRING;
#endif
}

int llvm_major(void)
{
    return LLVM_VERSION_MAJOR;
}

LLVMValueRef pointer_to(Translation *t, LLVMValueRef pointer, LLVMTypeRef pointee)
{
    LLVMTypeRef wanted = shaped_like(pointer, LLVMPointerType(pointee, 0));
    return LLVMBuildPointerCast(t->builder, pointer, wanted, "");
}

static LLVMValueRef declare_intrinsic(Translation *t, const char *name, LLVMTypeRef *overloads,
                                      int count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id)
        fail(ERROR_COMPILE, t->op->loc, "LLVM %s has no intrinsic %s", llvm_version(), name);
    return LLVMGetIntrinsicDeclaration(t->module, id, overloads,
                                       LLVMIntrinsicIsOverloaded(id) ? (size_t)count : 0);
}

LLVMValueRef call_intrinsic(Translation *t, const char *name, LLVMTypeRef *overloads,
                            int overload_count, LLVMValueRef *args, int arg_count)
{
    LLVMValueRef callee = declare_intrinsic(t, name, overloads, overload_count);
    return LLVMBuildCall2(t->builder, LLVMGlobalGetValueType(callee), callee, args,
                          (unsigned)arg_count, "");
}

/* The alignment is an operand after the address until LLVM 22, and then an attribute of it. */
LLVMValueRef call_masked_intrinsic(Translation *t, Op *op, LLVMValueRef address, LLVMValueRef mask,
                                   LLVMValueRef data)
{
    bool stores = op->results.count == 0, aligned = op_attr(op, "alignment");
    bool whole = is_op(op, OP_LLVM_MASKED_LOAD) || is_op(op, OP_LLVM_MASKED_STORE);
    LLVMTypeRef vector = LLVMTypeOf(data);
    address = pointer_to(t, address, whole ? vector : LLVMGetElementType(vector));
    uint64_t alignment = aligned ? (uint64_t)op_int(op, "alignment") : 1;

    LLVMValueRef args[4];
    int count = 0;
    if (stores)
        args[count++] = data;
    args[count++] = address;
    if (aligned && LLVM_VERSION_MAJOR < 22)
        args[count++] = LLVMConstInt(LLVMInt32TypeInContext(t->context), alignment, false);
    args[count++] = mask;
    if (!stores)
        args[count++] = data;

    const char *name = format(t->arena, "llvm.%s", op->def->name + strlen("llvm.intr."));
    LLVMTypeRef overloads[] = {vector, LLVMTypeOf(address)};
    LLVMValueRef call = call_intrinsic(t, name, overloads, aligned ? 2 : 1, args, count);
    if (aligned && LLVM_VERSION_MAJOR >= 22)
        LLVMSetInstrParamAlignment(call, stores ? 2 : 1, (unsigned)alignment);
    return call;
}

/* The C API has these flags since LLVM 18. They only permit optimizations, so older releases can do
 * without them. */
void set_fast_math(Translation *t, LLVMValueRef instruction, const char *flags)
{
#if LLVM_VERSION_MAJOR >= 18
    static const struct {
        const char *name;
        LLVMFastMathFlags bit;
        bool is_promise;
    } known[] = {
        {"reassoc", LLVMFastMathAllowReassoc, false},
        {"contract", LLVMFastMathAllowContract, false},
        {"arcp", LLVMFastMathAllowReciprocal, false},
        {"afn", LLVMFastMathApproxFunc, false},
        {"nnan", LLVMFastMathNoNaNs, true},
        {"ninf", LLVMFastMathNoInfs, true},
        {"nsz", LLVMFastMathNoSignedZeros, true},
        {"fast", LLVMFastMathAll, true},
    };
    LLVMFastMathFlags bits = 0;
    for (int i = 0; i < COUNT_OF(known); i++)
        if (strstr(flags, known[i].name) && (t->is_direct || !known[i].is_promise))
            bits |= known[i].bit;
    if (LLVMIsAInstruction(instruction) && LLVMCanValueUseFastMathFlags(instruction))
        LLVMSetFastMathFlags(instruction, bits);
#else
    (void)t, (void)instruction, (void)flags;
#endif
}

/* The C API has all of these since LLVM 19. An op may carry attributes that are not its own. */
void set_promises(Translation *t, Op *op, LLVMValueRef instruction)
{
#if LLVM_VERSION_MAJOR >= 19
    if (!t->is_direct || !LLVMIsAInstruction(instruction))
        return;
    FOR_EACH (slot, op->def->slots.attrs) {
        if (!op_attr(op, slot.name))
            continue;
        if (equal(slot.name, "overflowFlags")) {
            LLVMSetNSW(instruction, (op_int(op, slot.name) & NO_SIGNED_WRAP) != 0);
            LLVMSetNUW(instruction, (op_int(op, slot.name) & NO_UNSIGNED_WRAP) != 0);
        } else if (equal(slot.name, "noWrapFlags")) {
            LLVMGEPSetNoWrapFlags(instruction, op_int(op, slot.name) & (GEP_INBOUNDS | GEP_NUW));
        } else if (equal(slot.name, "isExact")) {
            LLVMSetExact(instruction, true);
        } else if (equal(slot.name, "isDisjoint")) {
            LLVMSetIsDisjoint(instruction, true);
        } else if (equal(slot.name, "nonNeg")) {
            LLVMSetNNeg(instruction, true);
        }
    }
#else
    (void)t, (void)op, (void)instruction;
#endif
}
