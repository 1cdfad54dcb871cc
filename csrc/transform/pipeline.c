/* The passes that take any module to the LLVM dialect. */
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

/* clang-format off */
#define CLEAN_UP "canonicalize", "cse", "canonicalize", "loop-invariant-code-motion", "cse"

/* Every compilation runs these, in this order. NULL ends a phase. */
static const char *const compiling_passes[] = {
    /* PHASE_DESUGAR: to the ops that later passes know */
    "flatten-modules", "lower-index", "lower-affine", "lower-control-flow", "lower-memory-ops",
    "resolve-casts", "lower-ml-program", "lower-tensor-ops", "generalize-linalg", "expand-arith",
    NULL,
    /* PHASE_RAISE */
    "raise-llvm-functions",
    NULL,
    /* PHASE_CHECK: for IR that does not come from a kernel, which has its checks already */
    "insert-checks",
    NULL,
    /* PHASE_OPTIMIZE: to the vector IR that `inspect(...).ir` shows */
    "lower-large-vectors", "bufferize-for-python", CLEAN_UP,
    "inline{by-cost}", "promote-arrays", "simplify-carried",
    "count-loops", "canonicalize", "skip-zeroing",
    "lower-linalg", "parallelize", "vectorize{by-cost}", CLEAN_UP,
    NULL,
    /* PHASE_LOWER: to what is best on this CPU */
    "free-arrays", "prefetch", "lower-memref", "lower-vector-ops", "insert-polls",
    "expand-math", "lower-vector-memory", "lower-vecir", CLEAN_UP,
    "widen-masks",
    NULL,
    /* PHASE_CONVERT */
    "convert-to-llvm{lowered}",
    NULL,
};
/* clang-format on */

void run_phase(Op *module, Phase phase, const Target *target, const Observer *observer)
{
    Phase current = PHASE_DESUGAR;
    for (int i = 0; i < COUNT_OF(compiling_passes); i++) {
        if (!compiling_passes[i])
            current++;
        else if (current == phase)
            run_pipeline(module, compiling_passes[i], target, observer);
    }
}

void desugar(Op *module)
{
    run_phase(module, PHASE_DESUGAR, &generic_target, NULL);
}
