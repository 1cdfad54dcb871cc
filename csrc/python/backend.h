/* Runs LLVM, which may take seconds, while Python's other threads go on. */
#pragma once

#include "python/core.h"

#include "codegen/codegen.h"

typedef enum { WANT_OBJECT, WANT_IR_AND_ASSEMBLY, WANT_ASSEMBLY_BY_OP } Wanted;

/* Both lie in the module's arena. */
typedef struct {
    Buffer code;
    const char *llvm_ir;
} Generated;

/* Inside the protected call that owns the module's context. False if a signal handler has raised.
 * LLVM then still has that context, so the caller must return without touching it. */
bool generate_code(Op *module, const Cpu *cpu, Wanted wanted, Generated *generated);

/* Makes `fork` and `exit` wait for LLVM from now on. False with an exception set. */
bool guard_llvm(void);
