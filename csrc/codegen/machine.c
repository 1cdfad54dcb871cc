/* LLVM's context, target machine, optimizer and code generator. */
#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "codegen/translation.h"
#include "support/heap.h"

static void register_targets(void)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
}

void initialize_llvm(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_targets);
}

void dispose_message(void *message)
{
    LLVMDisposeMessage(message);
}

static void dispose_error_message(void *message)
{
    LLVMDisposeErrorMessage(message);
}

static void dispose_buffer(void *buffer)
{
    LLVMDisposeMemoryBuffer(buffer);
}

void require_success(LLVMErrorRef error, const char *action)
{
    if (!error)
        return;
    char *message = LLVMGetErrorMessage(error);
    defer(dispose_error_message, message);
    fail(ERROR_COMPILE, NO_LOC, "LLVM could not %s: %s", action, message);
}

static void require_true(bool succeeded, char *message, const char *action)
{
    defer(dispose_message, message);
    if (!succeeded)
        fail(ERROR_COMPILE, NO_LOC, "LLVM could not %s: %s", action, message);
}

/* Without a handler, LLVM ends the process on an error. The warning about a frame is the one that
 * each function's "warn-stack-size" asks for. */
static void record_diagnostic(LLVMDiagnosticInfoRef info, void *data)
{
    Translation *t = data;
    LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(info);
    if (severity != LLVMDSError && severity != LLVMDSWarning)
        return;
    char *description = LLVMGetDiagInfoDescription(info);
    t->has_large_frame |= strstr(description, "stack frame size") != NULL;
    if (severity == LLVMDSError && !t->diagnostic[0])
        snprintf(t->diagnostic, sizeof t->diagnostic, "%s", description);
    LLVMDisposeMessage(description);
}

static void end_translation(void *translation)
{
    Translation *t = translation;
    if (t->machine)
        LLVMDisposeTargetMachine(t->machine);
    LLVMDisposeBuilder(t->builder);
    LLVMDisposeModule(t->module);
    LLVMContextDispose(t->context);
}

/* The JIT's code model lets code and constants lie any distance apart, as they may in a process
 * that has large arrays mapped in between. */
static void create_machine(Translation *t)
{
    LLVMTargetRef target;
    char *message = NULL;
    bool found = !LLVMGetTargetFromTriple(t->cpu->triple, &target, &message);
    require_true(found, message, "find the target");
    t->machine =
        LLVMCreateTargetMachine(target, t->cpu->triple, t->cpu->name, t->cpu->features,
                                LLVMCodeGenLevelDefault, LLVMRelocStatic, LLVMCodeModelJITDefault);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(t->machine);
    LLVMSetModuleDataLayout(t->module, layout);
    LLVMDisposeTargetData(layout);
    LLVMSetTarget(t->module, t->cpu->triple);
}

Translation *begin_translation(Arena *arena, const Cpu *cpu, Weight weight)
{
    require_address_space(memory_for_llvm(weight));
    initialize_llvm();
    Translation *t = NEW(arena, Translation);
    t->arena = arena;
    t->cpu = cpu;
    t->weight = weight;
    t->context = LLVMContextCreate();
    t->module = LLVMModuleCreateWithNameInContext("vecir", t->context);
    t->builder = LLVMCreateBuilderInContext(t->context);
    defer(end_translation, t);
    LLVMContextSetDiagnosticHandler(t->context, record_diagnostic, t);
    if (cpu->triple)
        create_machine(t);
    return t;
}

void require_valid_module(Translation *t)
{
    char *message = NULL;
    bool valid = !LLVMVerifyModule(t->module, LLVMReturnStatusAction, &message);
    require_true(valid, message, "accept the module");
}

/* The code is already vectorized and hoisted, so a few cheap passes are enough. instcombine is left
 * out on purpose: it undoes the way that lanes are taken out of vectors, and gains nothing else. */
static void run_optimizer(void *translation)
{
    Translation *t = translation;
    const char *pipeline =
        format(t->arena, "%sfunction(sroa,early-cse,instsimplify,simplifycfg),globaldce",
               may_inline(t->weight) ? "cgscc(inline)," : "");
    require_valid_module(t);

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(t->module, pipeline, t->machine, options);
    LLVMDisposePassBuilderOptions(options);
    require_success(error, "optimize the module");
    avoid_backend_faults(t);
}

void optimize(Translation *t)
{
    with_stack(stack_for_llvm(t->weight), run_optimizer, t);
}

const char *llvm_ir_text(Translation *t)
{
    char *text = LLVMPrintModuleToString(t->module);
    defer(dispose_message, text);
    return format(t->arena, "%s", text);
}

typedef struct {
    Translation *translation;
    LLVMCodeGenFileType kind;
    Buffer out;
} Emission;

static void run_code_generator(void *data)
{
    Emission *e = data;
    Translation *t = e->translation;
    char *message = NULL;
    LLVMMemoryBufferRef emitted = NULL;
    bool succeeded =
        !LLVMTargetMachineEmitToMemoryBuffer(t->machine, t->module, e->kind, &message, &emitted);
    defer(dispose_buffer, emitted);
    require_true(succeeded, message, "generate code");
    if (t->diagnostic[0])
        fail(ERROR_COMPILE, NO_LOC, "LLVM could not generate code: %s", t->diagnostic);
    if (t->has_large_frame)
        refuse_frame(NO_LOC);
    append_bytes(&e->out, LLVMGetBufferStart(emitted), LLVMGetBufferSize(emitted));
}

static Buffer emit(Translation *t, LLVMCodeGenFileType kind)
{
    Emission emission = {t, kind, {.arena = t->arena}};
    with_stack(stack_for_llvm(t->weight), run_code_generator, &emission);
    return emission.out;
}

Buffer emit_assembly(Translation *t)
{
    return emit(t, LLVMAssemblyFile);
}

Buffer emit_object(Translation *t)
{
    return emit(t, LLVMObjectFile);
}
