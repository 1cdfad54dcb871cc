/* The whole pipeline, to text for people to read. */
#include "python/compile.h"

#include "python/backend.h"
#include "python/steps.h"
#include "text/printer.h"

static PyObject *inspect_body(PyObject *self, PyObject *args)
{
    (void)self;
    Job job;
    PyObject *stages = defer_decref(PyList_New(0));
    if (!stages || !read_job(args, &job))
        return NULL;
    Observer observer = stage_recorder(stages);
    observer.after_pass(stages, "input", job.module);
    if (!run_to_vector_ir(&job, &observer))
        return NULL;
    Py_ssize_t vector_stage = PyList_GET_SIZE(stages) - 1;
    prepare_for_lowering(&job, &observer);

    Context *ctx = job.module->ctx;
    PyObject *remarks = list_remarks(ctx, 0);
    if (!remarks)
        return NULL;
    run_phase(job.module, PHASE_LOWER, &job.cpu.target, &observer);
    const char *located = op_to_located_text(ctx->arena, job.module);
    convert_to_llvm_dialect(&job, &observer);
    Generated generated;
    if (!generate_code(job.module, &job.cpu, WANT_IR_AND_ASSEMBLY, &generated))
        return NULL;
    PyObject *assembly = defer_decref(to_str(buffer_text(&generated.code)));
    PyObject *lowerings = assembly ? list_remarks(ctx, (int)PyList_GET_SIZE(remarks)) : NULL;
    return lowerings ? Py_BuildValue("OnNNOOO", stages, vector_stage, to_str(located),
                                     to_str(generated.llvm_ir), assembly, remarks, lowerings)
                     : NULL;
}
PROTECTED(inspect)

/* The conversion gives each new op the place of the one that it is for, so a number that is put in
 * an op's column reaches its instructions. */
static PyObject *assembly_by_op_body(PyObject *self, PyObject *args)
{
    (void)self;
    Job job;
    if (!read_job(args, &job))
        return NULL;
    Ops ops = with_nested(job.module);
    for (int i = 0; i < ops.count; i++)
        ops.items[i]->loc.column = i;
    convert_to_llvm_dialect(&job, NULL);
    Generated generated;
    return generate_code(job.module, &job.cpu, WANT_ASSEMBLY_BY_OP, &generated)
               ? to_str(buffer_text(&generated.code))
               : NULL;
}
PROTECTED(assembly_by_op)
