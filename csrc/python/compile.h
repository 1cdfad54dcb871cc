/* The steps of one compilation. Each runs inside a protected call. */
#pragma once

#include "python/function.h"

#include "codegen/codegen.h"
#include "transform/passes.h"

typedef struct {
    Op *module;
    bool inserts_checks, uses_cache;
    GatherChoice gather;
    Cpu cpu;
} Job;

/* `args` are those of `_core.compile`. */
bool read_job(PyObject *args, Job *job);
void run_to_vector_ir(Job *job, const Observer *observer);

/* Takes the vector IR to machine code, and gives a borrowed list of its public functions. */
PyObject *load_functions(Job *job);
