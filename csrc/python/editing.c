/* The edits that Python's passes and patterns make. Each names the line of its author. */
#include "python/builder.h"
#include "python/handles.h"

#include "rewrite/worklist.h"

static Loc interned(PyObject *builder, Loc loc)
{
    loc.file = intern(journal_of(builder)->root->ctx, loc.file);
    return loc;
}

static PyObject *erase_method_body(PyObject *self, PyObject *args)
{
    PyObject *op;
    Loc author = {0};
    if (!PyArg_ParseTuple(args, "O(si)", &op, &author.file, &author.line))
        return NULL;
    edit_erase(journal_of(self), target_of(self, &OpType, op, author), interned(self, author));
    Py_RETURN_NONE;
}
PROTECTED(erase_method)

static PyObject *replace_method_body(PyObject *self, PyObject *args)
{
    PyObject *op, *list;
    Loc author = {0};
    if (!PyArg_ParseTuple(args, "OO!(si)", &op, &PyList_Type, &list, &author.file, &author.line))
        return NULL;
    Journal *journal = journal_of(self);
    Values values = {0};
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++)
        PUSH(journal->root->ctx->arena, values,
             target_of(self, &ValueType, PyList_GET_ITEM(list, i), author));
    edit_replace(journal, target_of(self, &OpType, op, author), values, interned(self, author));
    Py_RETURN_NONE;
}
PROTECTED(replace_method)

static PyObject *set_operand_method_body(PyObject *self, PyObject *args)
{
    PyObject *op, *value;
    int position;
    Loc author = {0};
    if (!PyArg_ParseTuple(args, "OiO(si)", &op, &position, &value, &author.file, &author.line))
        return NULL;
    edit_operand(journal_of(self), target_of(self, &OpType, op, author), position,
                 target_of(self, &ValueType, value, author), interned(self, author));
    Py_RETURN_NONE;
}
PROTECTED(set_operand_method)

typedef struct {
    PyObject *builder, *function;
} Callback;

static bool visit_in_python(Op *op, void *data)
{
    Callback *callback = data;
    PyObject *outcome =
        PyObject_CallFunction(callback->function, "N", new_handle(callback->builder, &OpType, op));
    Py_XDECREF(outcome);
    return outcome != NULL;
}

static PyObject *rewrite_method_body(PyObject *self, PyObject *args)
{
    PyObject *names;
    Callback callback = {.builder = self};
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &names, &callback.function))
        return NULL;
    Context *ctx = journal_of(self)->root->ctx;
    bool *wants = NEW_ARRAY(ctx->arena, bool, ctx->ops->count);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        const char *name = PyUnicode_AsUTF8(PyTuple_GET_ITEM(names, i));
        if (!name)
            return NULL;
        const OpDef *def = find_op_def(ctx->ops, name);
        if (!def)
            fail(ERROR_OPTION, NO_LOC, "there is no op '%s'", name);
        wants[def->code] = true;
    }
    Op *unsettled =
        rewrite_until_settled(journal_of(self), &(Visitor){wants, visit_in_python, &callback});
    return PyErr_Occurred() ? NULL : optional_handle(self, &OpType, unsettled);
}
PROTECTED(rewrite_method)
