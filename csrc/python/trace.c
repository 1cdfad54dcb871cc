/* Compiling for `vecir.trace`, and reading what the code has recorded. */
#include "python/compile.h"

#include "runtime/recorder.h"
#include "transform/trace.h"

static void release_recorder(PyObject *capsule)
{
    recorder_destroy(PyCapsule_GetPointer(capsule, NULL));
}

static PyObject *list_sites(Sites sites)
{
    PyObject *described = defer_decref(PyList_New(0));
    FOR_EACH (site, sites)
        if (!described ||
            !append_new(described, Py_BuildValue("siNN", site.op->def->name, site.op->loc.line,
                                                 PyBool_FromLong(has_trait(site.op, TRAIT_WRITES)),
                                                 to_str(site.buffer))))
            return NULL;
    return described;
}

static PyObject *instrument_body(PyObject *self, PyObject *args)
{
    (void)self;
    PyObject *job_args;
    const char *name;
    long long limit;
    Job job;
    if (!PyArg_ParseTuple(args, "O!sL", &PyTuple_Type, &job_args, &name, &limit) ||
        !read_job(job_args, &job))
        return NULL;
    keep_to_one_thread(job.module);
    job.cpu.target.separates_accesses = job.cpu.target.shows_lanes = true;
    if (!run_to_vector_ir(&job, NULL))
        return NULL;
    prepare_for_lowering(&job, NULL);

    Recorder *recorder = recorder_create(limit);
    PyObject *owner = PyCapsule_New(recorder, NULL, release_recorder);
    if (!owner) {
        recorder_destroy(recorder);
        return NULL;
    }
    defer_decref(owner);
    Sites sites = trace_accesses(job.module, name, recorder);
    recorder_expect_sites(recorder, sites.count);
    PyObject *described = list_sites(sites), *functions = described ? load_functions(&job) : NULL;
    return Py_BuildValue("OOO", functions, described, owner);
}
PROTECTED(instrument)

static PyObject *as_bytes(Words words)
{
    return PyBytes_FromStringAndSize((const char *)words.items,
                                     (Py_ssize_t)sizeof *words.items * words.count);
}

PyObject *read_recorder(PyObject *self, PyObject *owner)
{
    (void)self;
    const Recorder *recorder = PyCapsule_GetPointer(owner, NULL);
    return recorder ? Py_BuildValue("NNN", as_bytes(recorder->rows), as_bytes(recorder->buffers),
                                    PyBool_FromLong(recorder->is_full))
                    : NULL;
}
