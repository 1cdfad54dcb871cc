/* From the LLVM dialect to running code. Whatever LLVM gives is released when the current
 * protected call ends, except a Jit. */
#pragma once

#include "dialect/ops.h"
#include "transform/target.h"

typedef enum { GATHER_AUTO, GATHER_HARDWARE, GATHER_SCALAR } GatherChoice;

typedef struct {
    const char *triple, *name, *features;
    Target target;
} Cpu;

/* This machine's if `name` is NULL. Fails with ERROR_OPTION for a name that LLVM does not know. */
Cpu find_cpu(Arena *arena, const char *name, GatherChoice gather);

const char *llvm_version(void);

/* A module in LLVM's own IR. */
typedef struct Translation Translation;

/* `module` must be verified, and hold only the LLVM dialect. With a line table, the assembly has
 * `.loc` directives, whose line is the column of the op that the next instructions come from. */
Translation *translate_module(Op *module, const Cpu *cpu, bool has_line_table);
/* As mlir-translate does: with the module's own names, types and flags, and for no particular
 * machine. Such code is only for printing. */
Translation *translate_directly(Op *module);
void optimize(Translation *translation);

/* These live in the module's arena. Emitting changes the IR, so print it first, and emit once. */
const char *llvm_ir_text(Translation *translation);
Buffer emit_assembly(Translation *translation);
Buffer emit_object(Translation *translation);

/* The name under which the object defines a symbol of the module. */
const char *linker_name(Arena *arena, const char *name);

/* Loaded code, which lives until `jit_destroy`. Like a context, it is destroyed when the current
 * protected call ends, unless `cancel_deferred` hands it on. */
typedef struct Jit Jit;

Jit *jit_load(Buffer object);
void *jit_address(Jit *jit, const char *linker_name);
void jit_destroy(void *jit);
