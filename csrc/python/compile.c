/* The whole pipeline: to functions that Python can call, or to text for people to read. */
#include "python/compile.h"

#include "ir/verify.h"
#include "text/printer.h"
#include "transform/abi.h"

/* A hash of the extension's own code, which setup.py links in. */
extern const char build_digest[];

bool read_job(PyObject *args, Job *job)
{
    PyObject *module;
    int inserts_checks, gather, uses_cache = false;
    const char *cpu;
    if (!PyArg_ParseTuple(args, "O!piz|p", &ModuleType, &module, &inserts_checks, &gather, &cpu,
                          &uses_cache))
        return false;
    job->module = working_copy(module);
    job->inserts_checks = inserts_checks;
    job->uses_cache = uses_cache;
    job->gather = (GatherChoice)gather;
    job->cpu = find_cpu(job->module->ctx->arena, cpu, job->gather);
    return true;
}

void run_to_vector_ir(Job *job, const Observer *observer)
{
    for (Phase phase = PHASE_DESUGAR; phase <= PHASE_OPTIMIZE; phase++)
        if (phase != PHASE_CHECK || job->inserts_checks)
            run_phase(job->module, phase, &job->cpu.target, observer);
}

static void run_to_llvm_dialect(Job *job, const Observer *observer)
{
    run_phase(job->module, PHASE_LOWER, &job->cpu.target, observer);
    verify(job->module);
}

static Translation *translate_and_optimize(Job *job)
{
    Translation *translation = translate_module(job->module, &job->cpu);
    optimize(translation);
    return translation;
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
        PyObject *found = call_package("vecir._cache", "load", "(y)", description);
        if (!found)
            return false;
        defer_decref(found);
        if (PyBytes_Check(found)) {
            *object = (Buffer){.bytes = PyBytes_AS_STRING(found),
                               .length = (size_t)PyBytes_GET_SIZE(found)};
            return true;
        }
    }
    *object = emit_object(translate_and_optimize(job));
    if (description)
        Py_XDECREF(call_package("vecir._cache", "store", "(yy#)", description, object->bytes,
                                (Py_ssize_t)object->length));
    return !PyErr_Occurred();
}

static PyObject *list_remarks(Context *ctx)
{
    PyObject *remarks = defer_decref(PyList_New(0));
    FOR_EACH (remark, ctx->remarks)
        if (!remarks ||
            !append_new(remarks,
                        Py_BuildValue("NiNO", to_str(remark.loc.file ? remark.loc.file : ""),
                                      remark.loc.line, to_str(remark.text),
                                      remark.is_warning ? Py_True : Py_False)))
            return NULL;
    return remarks;
}

static void release_jit(PyObject *capsule)
{
    jit_destroy(PyCapsule_GetPointer(capsule, NULL));
}

PyObject *load_functions(Job *job)
{
    const char *description = job->uses_cache ? describe_object(job) : NULL;
    run_to_llvm_dialect(job, NULL);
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
    if (!read_job(args, &job))
        return NULL;
    run_to_vector_ir(&job, NULL);
    PyObject *functions = load_functions(&job);
    return functions ? Py_BuildValue("OO", functions, list_remarks(job.module->ctx)) : NULL;
}
PROTECTED(compile)

typedef struct {
    const char *name, *text;
} Stage;

typedef LIST(Stage) Stages;

static void record_stage(void *data, const char *name, Op *module)
{
    Arena *arena = module->ctx->arena;
    verify(module);
    PUSH(arena, *(Stages *)data, (Stage){name, op_to_text(arena, module, false)});
}

static PyObject *inspect_body(PyObject *self, PyObject *args)
{
    (void)self;
    Job job;
    if (!read_job(args, &job))
        return NULL;
    Stages stages = {0};
    Observer observer = {record_stage, &stages};
    record_stage(&stages, "input", job.module);
    run_to_vector_ir(&job, &observer);
    const char *vector_ir = LAST(stages).text;
    run_to_llvm_dialect(&job, &observer);
    Translation *translation = translate_and_optimize(&job);
    const char *llvm = llvm_ir_text(translation);
    Buffer assembly = emit_assembly(translation);

    PyObject *pairs = defer_decref(PyList_New(0));
    FOR_EACH (stage, stages)
        if (!pairs || !append_new(pairs, Py_BuildValue("sN", stage.name, to_str(stage.text))))
            return NULL;
    PyObject *remarks = list_remarks(job.module->ctx);
    return Py_BuildValue("NNNOO", to_str(vector_ir), to_str(llvm), to_str(buffer_text(&assembly)),
                         pairs, remarks);
}
PROTECTED(inspect)
