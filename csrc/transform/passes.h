/* A pass takes a verified module and leaves a verified one. */
#pragma once

#include "dialect/ops.h"
#include "transform/target.h"

typedef struct {
    const Target *target;
    NamedAttrs options; /* from `pass{name=value flag}`: strings, "true" for a bare flag */
} PassInput;

/* The position of the option's value among `choices`; 0 if it is not given. */
int read_choice(const PassInput *input, const char *option, Names choices);
/* A number from 1 to `most`. */
int64_t read_count(const PassInput *input, const char *option, int64_t usual, int64_t most);
bool read_flag(const PassInput *input, const char *option);

typedef struct {
    const char *name;
    void (*run)(Op *module, const PassInput *input);
    const char *summary;
    const char *options; /* the names that it accepts, with spaces between; or NULL */
} Pass;

#define PASS(function, ...) void function(Op *module, const PassInput *input);
#include "transform/passes.def"
#undef PASS

extern const Pass all_passes[];
extern const int pass_count;

/* Names of mlir-opt's passes; see mlir_passes.def. */
typedef struct {
    const char *names, *pipeline, *summary, *options;
} PassAlias;

extern const PassAlias pass_aliases[];
extern const int pass_alias_count;

/* Told of each pass, after it has run. */
typedef struct {
    void (*after_pass)(void *data, const char *name, Op *module);
    void *data;
} Observer;

/* Runs a list such as "canonicalize,unroll-vectors{shape=2,4}", whose parts may be wrapped in
 * an op's name, as in mlir-opt's `func.func(...)`. `observer` may be NULL. */
void run_pipeline(Op *module, const char *pipeline, const Target *target, const Observer *observer);

/* The parts of the one list, in pipeline.c, that takes any module to the LLVM dialect. */
typedef enum {
    PHASE_DESUGAR,
    PHASE_RAISE,
    PHASE_CHECK,
    PHASE_OPTIMIZE,
    PHASE_LOWER,
    PHASE_CONVERT
} Phase;

void run_phase(Op *module, Phase phase, const Target *target, const Observer *observer);
