/* A libFuzzer target. Its input is IR text, which may be refused at any point. But a module that
 * verifies must print as text that reads back, each pass must leave a module that verifies, and
 * LLVM must accept what it is given. Now and then an allocation fails, which must leak nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/codegen.h"
#include "ir/verify.h"
#include "support/heap.h"
#include "text/parser.h"
#include "text/printer.h"
#include "transform/passes.h"

typedef struct {
    const char *text;
    size_t length;
    uint64_t choices; /* a hash of the text, so that a failure repeats */
    const char *step; /* that must not fail, or NULL */
} Trial;

static int choose(Trial *trial, int count)
{
    trial->choices = hash_word(trial->choices, 1);
    return (int)(trial->choices % (uint64_t)count);
}

static void verify_after_pass(void *data, const char *name, Op *module)
{
    Trial *trial = data;
    trial->step = name;
    verify(module);
    trial->step = NULL;
}

static void read_back(Trial *trial, Op *module)
{
    bool generic = choose(trial, 2);
    const char *text = op_to_text(module->ctx->arena, module, generic);
    trial->step = generic ? "reading the generic form back" : "reading the custom form back";
    verify(parse_module(context_create(all_ops()), "printed", text, strlen(text)));
    trial->step = NULL;
}

static void run_some_passes(Trial *trial, Op *module)
{
    static const char *const with_options[] = {
        "one-shot-bufferize{bufferize-function-boundaries}",
        "one-shot-bufferize{bufferize-function-boundaries copy-before-write}",
        "unroll-vectors{shape=2,4}", "unroll-vectors{shape=3}", "fix-vscale{vscale=3}"};
    for (int left = 1 + choose(trial, 4); left > 0; left--) {
        int pick = choose(trial, pass_count + COUNT_OF(with_options));
        run_pipeline(module,
                     pick < pass_count ? all_passes[pick].name : with_options[pick - pass_count],
                     &generic_target, &(Observer){verify_after_pass, trial});
    }
    read_back(trial, module);
}

/* Within the limits LLVM may take many seconds, in which thousands of other inputs could run. */
static bool is_slow_in_llvm(const Op *module)
{
    enum { MANY_LANES = 10000 };
    int64_t lanes = 0;
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        FOR_EACH (result, op->results)
            lanes += min_int(element_count(result->type), MANY_LANES);
    return lanes >= MANY_LANES;
}

static void compile(Trial *trial, Op *module)
{
    static const char *const cpus[] = {"x86-64", "x86-64-v3", "x86-64-v4", "neoverse-n1"};
    Cpu cpu = find_cpu(module->ctx->arena, cpus[choose(trial, COUNT_OF(cpus))],
                       (GatherChoice)choose(trial, GATHER_SCALAR + 1));
    bool inserts_checks = choose(trial, 4);
    /* Verifying after each pass, and LLVM, each take longer than all the rest. */
    Observer verifier = {verify_after_pass, trial};
    const Observer *observer = choose(trial, 8) ? NULL : &verifier;
    for (Phase phase = PHASE_DESUGAR; phase <= PHASE_CONVERT; phase++)
        if (phase != PHASE_CHECK || inserts_checks)
            run_phase(module, phase, &cpu.target, observer);
    verify_after_pass(trial, "the pipeline", module);
    if (choose(trial, 4) || is_slow_in_llvm(module))
        return;
    Translation *translation = translate_module(module, &cpu, false);
    trial->step = "LLVM";
    optimize(translation);
    emit_object(translation);
}

static void try_text(void *data)
{
    Trial *trial = data;
    Context *ctx = context_create(all_ops());
    const char *text = arena_copy(ctx->arena, trial->text, trial->length);
    Op *parsed = parse_module(ctx, "input", text, trial->length);
    verify(parsed);
    read_back(trial, parsed);
    Op *module = import_op(context_create(all_ops()), parsed);
    int plan = choose(trial, 4);
    if (plan != 0)
        run_some_passes(trial, module);
    if (plan < 2)
        compile(trial, module);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    Trial trial = {(const char *)bytes, length, hash_bytes(0, bytes, length), NULL};
    allocations_until_failure = choose(&trial, 16) ? 0 : 1 + choose(&trial, 20000);
    Error error;
    bool succeeded = protect(try_text, &trial, &error);
    allocations_until_failure = 0;
    if (!succeeded && trial.step && error.kind != ERROR_MEMORY && !strstr(error.message, "limit")) {
        fprintf(stderr, "FAULT in %s: %d:%d: %s\n", trial.step, error.line, error.column,
                error.message);
        abort();
    }
    return 0;
}
