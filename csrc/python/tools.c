/* What only the command line and the docs ask for. */
#include "python/compile.h"

PyObject *list_pass_aliases(PyObject *self, PyObject *args)
{
    (void)self, (void)args;
    PyObject *rows = PyList_New(0);
    for (int i = 0; rows && i < pass_alias_count; i++) {
        const PassAlias *alias = &pass_aliases[i];
        if (!append_new(rows, Py_BuildValue("szs", alias->names, alias->pipeline, alias->summary)))
            Py_CLEAR(rows);
    }
    return rows;
}

static PyObject *remarks_of_body(PyObject *self, PyObject *args)
{
    (void)self;
    PyObject *module;
    if (!PyArg_ParseTuple(args, "O!", &ModuleType, &module))
        return NULL;
    return Py_XNewRef(list_remarks(((ModuleObject *)module)->op->ctx, 0));
}
PROTECTED(remarks_of)

static PyObject *direct_llvm_ir_body(PyObject *self, PyObject *args)
{
    (void)self;
    PyObject *module;
    if (!PyArg_ParseTuple(args, "O!", &ModuleType, &module))
        return NULL;
    return to_str(llvm_ir_text(translate_directly(working_copy(module))));
}
PROTECTED(direct_llvm_ir)
