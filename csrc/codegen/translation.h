/* Shared by the files of this folder. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

#include "codegen/codegen.h"

/* Estimates of what a module asks of LLVM. */
typedef struct {
    int64_t work, instructions, calls, global_bytes, initialized_elements;
} Weight;

struct Translation {
    Arena *arena;
    const Cpu *cpu;
    Weight weight;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    char diagnostic[256]; /* the first error that LLVM reported */
    bool has_large_frame;
    bool is_direct;         /* see translate_directly */
    Map values;             /* from our values, blocks and symbols to LLVM's */
    Op *op;                 /* the one being translated */
    LLVMDIBuilderRef debug; /* NULL without a line table */
    LLVMMetadataRef debug_file;
};

static inline bool is_llvm_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

/* `element`, in as many lanes as `like` has, if that is a vector. */
static inline LLVMTypeRef shaped_like(LLVMValueRef like, LLVMTypeRef element)
{
    LLVMTypeRef type = LLVMTypeOf(like);
    return is_llvm_vector(type) ? LLVMVectorType(element, LLVMGetVectorSize(type)) : element;
}

/* budget.c */

Weight weigh_module(Op *module, const Target *target); /* fails if it passes a limit */
bool may_inline(Weight weight);
size_t memory_for_llvm(Weight weight);
size_t stack_for_llvm(Weight weight);
_Noreturn void refuse_frame(Loc loc);

/* machine.c */

void initialize_llvm(void);
void dispose_message(void *message);
Translation *begin_translation(Arena *arena, const Cpu *cpu, Weight weight);

void require_valid_module(Translation *t);
/* Fails with ERROR_COMPILE if there is an error, which it consumes. */
void require_success(LLVMErrorRef error, const char *action);

/* line_table.c */

void begin_line_table(Translation *t);
void note_line(Translation *t, LLVMValueRef function, const Op *op); /* NULL after the last op */
void end_line_table(Translation *t);

/* translate.c */

/* `args` are the op's operands, with room for its attributes; `type` is that of its result. */
LLVMValueRef build_instruction(Translation *t, Op *op, LLVMValueRef *args, LLVMTypeRef type);

/* copies.c. The load gives the address of the copy, which its stores then take as their value. */
bool is_part_of_copy(const Op *op);
LLVMValueRef build_part_of_copy(Translation *t, Op *op, LLVMValueRef *args, LLVMTypeRef type);

/* halves.c: f16 and bf16. */

bool is_half(const Type *type);
bool computes_on_halves(const Op *op); /* as opposed to only moving them */
LLVMValueRef build_on_halves(Translation *t, Op *op, LLVMValueRef *args, LLVMTypeRef type);

/* versions.c: what differs between the releases of LLVM. */

/* Pointers are i8* until they are used, which costs nothing once they are opaque. */
LLVMValueRef pointer_to(Translation *t, LLVMValueRef pointer, LLVMTypeRef pointee);
LLVMValueRef call_intrinsic(Translation *t, const char *name, LLVMTypeRef *overloads,
                            int overload_count, LLVMValueRef *args, int arg_count);

/* An `llvm.intr.masked.*` op. `data` is what is stored, or what off lanes load. */
LLVMValueRef call_masked_intrinsic(Translation *t, Op *op, LLVMValueRef address, LLVMValueRef mask,
                                   LLVMValueRef data);
/* These leave out the flags that promise something of the operands, unless `t` is direct. */
void set_fast_math(Translation *t, LLVMValueRef instruction, const char *flags);
void set_promises(Translation *t, Op *op, LLVMValueRef instruction);
int llvm_major(void);

/* backend_faults.c */

void avoid_backend_faults(Translation *t);
