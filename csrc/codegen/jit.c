/* Each object gets an LLJIT of its own. So no two share a namespace, and all that an object used
 * goes when it does. */
#include <llvm-c/LLJIT.h>
#include <llvm-c/Orc.h>

#include "codegen/translation.h"
#include "runtime/symbols.h"
#include "support/heap.h"

void jit_destroy(void *jit)
{
    LLVMErrorRef error = LLVMOrcDisposeLLJIT(jit);
    if (error)
        LLVMConsumeError(error);
}

/* The look-up that caused an error fails too, and reports it. */
static void ignore_error(void *data, LLVMErrorRef error)
{
    (void)data;
    LLVMConsumeError(error);
}

static void define_runtime(LLVMOrcLLJITRef jit)
{
    LLVMOrcCSymbolMapPairs pairs = allocate((size_t)runtime_symbol_count * sizeof *pairs);
    for (int i = 0; i < runtime_symbol_count; i++) {
        pairs[i].Name = LLVMOrcLLJITMangleAndIntern(jit, runtime_symbols[i].name);
        pairs[i].Sym.Address = (uintptr_t)runtime_symbols[i].address;
        pairs[i].Sym.Flags.GenericFlags =
            LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable;
    }
    LLVMOrcMaterializationUnitRef unit =
        LLVMOrcAbsoluteSymbols(pairs, (size_t)runtime_symbol_count);
    free(pairs);
    LLVMErrorRef error = LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit), unit);
    if (error)
        LLVMOrcDisposeMaterializationUnit(unit);
    require_success(error, "define the runtime");
}

Jit *jit_load(Buffer object)
{
    enum { FOR_THE_JIT = 16 << 20 };
    require_address_space(FOR_THE_JIT + 4 * object.length);
    initialize_llvm();
    LLVMOrcLLJITRef jit;
    require_success(LLVMOrcCreateLLJIT(&jit, NULL), "start its JIT");
    defer(jit_destroy, jit);
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit), ignore_error,
                                            NULL);
    define_runtime(jit);
    LLVMMemoryBufferRef copy =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object.bytes, object.length, "vecir");
    require_success(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), copy),
                    "load the code");
    return (Jit *)jit;
}

void *jit_address(Jit *jit, const char *linker_name)
{
    LLVMOrcExecutorAddress address;
    require_success(LLVMOrcLLJITLookup((LLVMOrcLLJITRef)jit, &address, linker_name),
                    "link the code");
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}
