#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <string.h>

#include "codegen/translation.h"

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
    LLVMTypeRef given = LLVMTypeOf(pointer), wanted = LLVMPointerType(pointee, 0);
    if (LLVMGetTypeKind(given) == LLVMVectorTypeKind)
        wanted = LLVMVectorType(wanted, LLVMGetVectorSize(given));
    return LLVMBuildPointerCast(t->builder, pointer, wanted, "");
}

static LLVMValueRef declare_intrinsic(Translation *t, const char *name, LLVMTypeRef *overloads,
                                      int count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id)
        fail(ERROR_COMPILE, t->op->loc, "LLVM %s has no intrinsic %s", llvm_version(), name);
    return LLVMGetIntrinsicDeclaration(t->module, id, overloads, (size_t)count);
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

/* The C API has these flags since LLVM 18. They only permit, so they can be left out. */
void set_fast_math(LLVMValueRef instruction, const char *flags)
{
#if LLVM_VERSION_MAJOR >= 18
    if (LLVMIsAInstruction(instruction) && LLVMCanValueUseFastMathFlags(instruction))
        LLVMSetFastMathFlags(instruction,
                             (strstr(flags, "reassoc") ? LLVMFastMathAllowReassoc : 0) |
                                 (strstr(flags, "contract") ? LLVMFastMathAllowContract : 0) |
                                 (strstr(flags, "arcp") ? LLVMFastMathAllowReciprocal : 0) |
                                 (strstr(flags, "afn") ? LLVMFastMathApproxFunc : 0));
#else
    (void)instruction, (void)flags;
#endif
}
