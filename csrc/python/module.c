#include "python/core.h"

#include "ir/verify.h"
#include "python/steps.h"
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

typedef struct {
    Context *ctx;
    Op *op;
} Import;

static void import_module(void *data)
{
    Import *import = data;
    import->op = import_op(import->ctx, import->op);
}

Op *working_copy(PyObject *module)
{
    Import import = {context_create(all_ops()), ((ModuleObject *)module)->op};
    Error error;
    if (!protect_holding(module, import_module, &import, &error))
        fail_with(&error);
    return import.op;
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

static PyObject *run_passes_body(PyObject *self, PyObject *args)
{
    PyObject *steps, *stages;
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &steps, &stages))
        return NULL;
    Op *module = working_copy(self);
    Observer recorder = stage_recorder(stages);
    if (!run_steps(&module, steps, &generic_target, stages == Py_None ? NULL : &recorder))
        return NULL;
    module->ctx->remarks.count = 0; /* they may point into the contexts of earlier steps */
    return wrap_module(module);
}
static PROTECTED(run_passes)

static PyObject *with_width_body(PyObject *self, PyObject *args)
{
    int width;
    if (!PyArg_ParseTuple(args, "i", &width))
        return NULL;
    Op *module = working_copy(self);
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (op_attr(op, LANES_ATTR))
            set_attr(op, LANES_ATTR, i64_attr(op->ctx, width));
    return wrap_module(module);
}
static PROTECTED(with_width)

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
    {"with_width", with_width, METH_VARARGS, NULL},
    {0},
};

PyTypeObject ModuleType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core.Module",
    .tp_basicsize = sizeof(ModuleObject),
    .tp_dealloc = dealloc,
    .tp_methods = methods,
};
