/* The steps of one compilation. Each runs inside a protected call. */
#pragma once

#include "python/function.h"

#include "codegen/codegen.h"
#include "transform/passes.h"

typedef struct {
    Op *module;
    PyObject *steps;     /* see steps.h */
    bool inserts_checks; /* the module has none yet */
    bool checks_edits;   /* what Python's passes leave gets checks too */
    bool is_edited, uses_cache;
    GatherChoice gather;
    Cpu cpu;
} Job;

/* `args` are those of `_core.compile`. This and `run_to_vector_ir` give false if an exception is
 * set. */
bool read_job(PyObject *args, Job *job);

/* The phases before PHASE_OPTIMIZE. */
void run_early_phases(Job *job, bool inserts_checks, const Observer *observer);

/* The phases that lead to the vector IR, and then the job's own steps. */
bool run_to_vector_ir(Job *job, const Observer *observer);

/* Those steps may have built any op, so the early passes that lowering relies on run again. */
void prepare_for_lowering(Job *job, const Observer *observer);

/* What follows PHASE_LOWER. */
void convert_to_llvm_dialect(Job *job, const Observer *observer);

/* A borrowed list of the remarks from number `first` on. */
PyObject *list_remarks(Context *ctx, int first);

/* Takes the vector IR to machine code, and gives a borrowed list of its public functions. */
PyObject *load_functions(Job *job);
