#include "python/core.h"

#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/parser.h"
#include "text/printer.h"
#include "transform/passes.h"

PyObject *wrap_module(Op *op)
{
    verify(op);
    ModuleObject *module = PyObject_New(ModuleObject, &ModuleType);
    if (module) {
        module->op = op;
        cancel_deferred(op->ctx);
    }
    return (PyObject *)module;
}

Op *working_copy(PyObject *module)
{
    return import_op(context_create(all_ops()), ((ModuleObject *)module)->op);
}

static void dealloc(PyObject *self)
{
    context_destroy(((ModuleObject *)self)->op->ctx);
    PyObject_Free(self);
}

static PyObject *parse_body(PyObject *self, PyObject *args)
{
    (void)self;
    const char *text, *file;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(args, "s#s", &text, &length, &file))
        return NULL;
    return wrap_module(parse_module(context_create(all_ops()), file, text, (size_t)length));
}
PROTECTED(parse)

static PyObject *to_text_body(PyObject *self, PyObject *generic)
{
    Arena *scratch = context_create(all_ops())->arena;
    return to_str(op_to_text(scratch, ((ModuleObject *)self)->op, generic == Py_True));
}
static PROTECTED(to_text)

static PyObject *to_located_text_body(PyObject *self, PyObject *args)
{
    (void)args;
    Arena *scratch = context_create(all_ops())->arena;
    return to_str(op_to_located_text(scratch, ((ModuleObject *)self)->op));
}
static PROTECTED(to_located_text)

static void record_stage(void *stages, const char *name, Op *module)
{
    verify(module);
    const char *text = op_to_text(module->ctx->arena, module, false);
    if (!append_new(stages, Py_BuildValue("sN", name, to_str(text))))
        fail_out_of_memory();
}

static PyObject *run_passes_body(PyObject *self, PyObject *args)
{
    const char *pipeline;
    PyObject *stages;
    if (!PyArg_ParseTuple(args, "sO", &pipeline, &stages))
        return NULL;
    Op *module = working_copy(self);
    run_pipeline(module, pipeline, &generic_target,
                 stages == Py_None ? NULL : &(Observer){record_stage, stages});
    return wrap_module(module);
}
static PROTECTED(run_passes)

static PyObject *describe_op(Op *op)
{
    PyObject *attrs = defer_decref(PyList_New(0));
    FOR_EACH (attr, op->attrs) {
        const char *text = attr_text(attr.value);
        if (!attrs || !append_new(attrs, Py_BuildValue("NN", to_str(attr.name), to_str(text))))
            return NULL;
    }
    PyObject *operands = type_names(types_of(op->ctx, op->operands)),
             *results = operands ? type_names(types_of(op->ctx, op->results)) : NULL;
    return Py_BuildValue("sOOONi", op->def->name, operands, results, attrs,
                         to_str(op->loc.file ? op->loc.file : ""), op->loc.line);
}

static PyObject *walk_body(PyObject *self, PyObject *args)
{
    (void)args;
    Ops ops = nested_ops(working_copy(self));
    PyObject *described = defer_decref(PyList_New(0));
    FOR_EACH (op, ops)
        if (!described || !append_new(described, describe_op(op)))
            return NULL;
    return Py_XNewRef(described);
}
static PROTECTED(walk)

PyObject *list_passes(PyObject *self, PyObject *args)
{
    (void)self, (void)args;
    PyObject *passes = PyList_New(0);
    for (int i = 0; passes && i < pass_count; i++)
        if (!append_new(passes, Py_BuildValue("sss", all_passes[i].name, all_passes[i].summary,
                                              all_passes[i].options ? all_passes[i].options : "")))
            Py_CLEAR(passes);
    return passes;
}

static PyMethodDef methods[] = {
    {"to_text", to_text, METH_O, NULL},
    {"to_located_text", to_located_text, METH_NOARGS, NULL},
    {"run_passes", run_passes, METH_VARARGS, NULL},
    {"walk", walk, METH_NOARGS, NULL},
    {0},
};

PyTypeObject ModuleType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core.Module",
    .tp_basicsize = sizeof(ModuleObject),
    .tp_dealloc = dealloc,
    .tp_methods = methods,
};
