/* The whole pipeline, to functions that Python can call. */
#include "python/compile.h"

#include "dialect/func/func.h"
#include "ir/verify.h"
#include "python/backend.h"
#include "python/steps.h"
#include "text/printer.h"
#include "transform/abi.h"

/* A hash of the extension's own code, which setup.py links in. */
extern const char build_digest[];

bool read_job(PyObject *args, Job *job)
{
    PyObject *module, *steps;
    int inserts_checks, checks_edits, gather, uses_cache;
    const char *cpu;
    if (!PyArg_ParseTuple(args, "O!pizpO!p", &ModuleType, &module, &inserts_checks, &gather, &cpu,
                          &uses_cache, &PyTuple_Type, &steps, &checks_edits))
        return false;
    *job = (Job){.module = working_copy(module),
                 .steps = steps,
                 .inserts_checks = inserts_checks,
                 .checks_edits = checks_edits,
                 .uses_cache = uses_cache,
                 .gather = (GatherChoice)gather};
    job->cpu = find_cpu(job->module->ctx->arena, cpu, job->gather);
    return true;
}

/* The type by which Python calls a function, or NULL. */
static Type *entry_type(const Op *op)
{
    if (op && is_op(op, OP_FUNC_FUNC))
        return is_public(op) ? signature_of(op) : NULL;
    Attr *lowered = op && is_op(op, OP_LLVM_FUNC) ? op_attr(op, ENTRY_TYPE_ATTR) : NULL;
    return lowered ? lowered->type : NULL;
}

/* A kernel passes the arguments that its function had before. */
static void require_same_entries(Op *before, Op *after)
{
    FOR_EACH_OP (op, op_block(before, 0)) {
        const char *name = entry_type(op) ? op_text(op, "sym_name") : NULL;
        if (name &&
            entry_type(lookup_symbol(after, name)) != import_type(after->ctx, entry_type(op)))
            fail(ERROR_COMPILE, op->loc, "the passes must keep the function @%s and its type",
                 name);
    }
}

void run_early_phases(Job *job, bool inserts_checks, const Observer *observer)
{
    for (Phase phase = PHASE_DESUGAR; phase <= PHASE_CHECK; phase++)
        if (phase != PHASE_CHECK || inserts_checks)
            run_phase(job->module, phase, &job->cpu.target, observer);
}

bool run_to_vector_ir(Job *job, const Observer *observer)
{
    run_early_phases(job, job->inserts_checks, observer);
    run_phase(job->module, PHASE_OPTIMIZE, &job->cpu.target, observer);
    Op *before = job->module;
    if (!run_steps(&job->module, job->steps, &job->cpu.target, observer))
        return false;
    job->is_edited = job->module != before;
    if (job->is_edited)
        require_same_entries(before, job->module);
    return true;
}

void prepare_for_lowering(Job *job, const Observer *observer)
{
    if (!job->is_edited)
        return;
    run_early_phases(job, job->checks_edits, observer);
    run_pipeline(job->module, "bufferize-for-python,lower-linalg", &job->cpu.target, observer);
}

void convert_to_llvm_dialect(Job *job, const Observer *observer)
{
    run_phase(job->module, PHASE_CONVERT, &job->cpu.target, observer);
    verify(job->module);
}

/* All that decides what the object does. The vector IR shows what the options did, and it holds the
 * places that failures name. What this CPU was measured to prefer is left out, since that changes
 * no result, and may come out differently next time. */
static const char *describe_object(Job *job)
{
    Arena *arena = job->module->ctx->arena;
    return format(arena, "%s\n%s\n%s\n%s\n%s\n%d\n%s", build_digest, llvm_version(),
                  job->cpu.triple, job->cpu.name, job->cpu.features, job->gather,
                  op_to_located_text(arena, job->module));
}

/* False, with an exception set, if Python was interrupted or ran out of memory. */
static bool obtain_object(Job *job, const char *description, Buffer *object)
{
    if (description) {
        PyObject *found = call_package("vecir._kernels.cache", "load", "(y)", description);
        if (!found)
            return false;
        defer_decref(found);
        if (PyBytes_Check(found)) {
            *object = (Buffer){.bytes = PyBytes_AS_STRING(found),
                               .length = (size_t)PyBytes_GET_SIZE(found)};
            return true;
        }
    }
    Generated generated;
    if (!generate_code(job->module, &job->cpu, WANT_OBJECT, &generated))
        return false;
    *object = generated.code;
    if (description)
        Py_XDECREF(call_package("vecir._kernels.cache", "store", "(yy#)", description,
                                object->bytes, (Py_ssize_t)object->length));
    return !PyErr_Occurred();
}

PyObject *list_remarks(Context *ctx, int first)
{
    PyObject *remarks = defer_decref(PyList_New(0));
    for (int i = first; remarks && i < ctx->remarks.count; i++) {
        Remark remark = ctx->remarks.items[i];
        if (!append_new(remarks,
                        Py_BuildValue("NiNO", to_str(remark.loc.file ? remark.loc.file : ""),
                                      remark.loc.line, to_str(remark.text),
                                      remark.is_warning ? Py_True : Py_False)))
            return NULL;
    }
    return remarks;
}

static void release_jit(PyObject *capsule)
{
    jit_destroy(PyCapsule_GetPointer(capsule, NULL));
}

PyObject *load_functions(Job *job)
{
    const char *description = job->uses_cache ? describe_object(job) : NULL;
    run_phase(job->module, PHASE_LOWER, &job->cpu.target, NULL);
    convert_to_llvm_dialect(job, NULL);
    Buffer object;
    if (!obtain_object(job, description, &object))
        return NULL;
    Jit *jit = jit_load(object);
    PyObject *code = PyCapsule_New(jit, NULL, release_jit);
    if (!code)
        return NULL;
    cancel_deferred(jit);
    defer_decref(code);

    Context *ctx = job->module->ctx;
    PyObject *functions = defer_decref(PyList_New(0));
    FOR_EACH_OP (op, op_block(job->module, 0)) {
        if (!is_op(op, OP_LLVM_FUNC) || !op_attr(op, ENTRY_TYPE_ATTR))
            continue;
        void *address = jit_address(jit, linker_name(ctx->arena, op_text(op, "sym_name")));
        if (!functions || !append_new(functions, new_function(op, code, address)))
            return NULL;
    }
    return functions;
}

static PyObject *compile_body(PyObject *self, PyObject *args)
{
    (void)self;
    Job job;
    if (!read_job(args, &job) || !run_to_vector_ir(&job, NULL))
        return NULL;
    prepare_for_lowering(&job, NULL);
    PyObject *remarks = list_remarks(job.module->ctx, 0);
    PyObject *functions = remarks ? load_functions(&job) : NULL;
    return functions ? Py_BuildValue("OO", functions, remarks) : NULL;
}
PROTECTED(compile)
