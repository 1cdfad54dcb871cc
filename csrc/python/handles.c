#include "python/handles.h"

#include "ir/spelling.h"

PyObject *new_handle(PyObject *builder, PyTypeObject *type, void *target)
{
    Handle *handle = PyObject_New(Handle, type);
    if (handle) {
        handle->builder = Py_NewRef(builder);
        handle->target = target;
    }
    return (PyObject *)handle;
}

PyObject *optional_handle(PyObject *builder, PyTypeObject *type, void *target)
{
    return target ? new_handle(builder, type, target) : Py_NewRef(Py_None);
}

PyObject *value_handles(PyObject *builder, Values values)
{
    PyObject *handles = PyList_New(0);
    for (int i = 0; handles && i < values.count; i++)
        if (!append_new(handles, new_handle(builder, &ValueType, values.items[i])))
            Py_CLEAR(handles);
    return handles;
}

void *target_of(PyObject *builder, PyTypeObject *type, PyObject *handle, Loc loc)
{
    if (!Py_IS_TYPE(handle, type) || handle_builder(handle) != builder)
        fail(ERROR_VERIFY, loc, "expected %s of the module that is being built",
             type == &ValueType   ? "a value"
             : type == &BlockType ? "a block"
             : type == &OpType    ? "an op"
                                  : "a type");
    return handle_target(handle);
}

void free_handle(PyObject *self)
{
    Py_DECREF(handle_builder(self));
    PyObject_Free(self);
}

PyObject *compare_handles(PyObject *a, PyObject *b, int op)
{
    if (!Py_IS_TYPE(b, Py_TYPE(a)) || (op != Py_EQ && op != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    return PyBool_FromLong((handle_target(a) == handle_target(b)) == (op == Py_EQ));
}

Py_hash_t hash_handle(PyObject *self)
{
    return (Py_hash_t)((uintptr_t)handle_target(self) / sizeof(void *));
}

PyObject *get_handle_attribute(PyObject *self, PyObject *name)
{
    PyObject *attribute;
    Py_BEGIN_CRITICAL_SECTION(handle_builder(self));
    attribute = PyObject_GenericGetAttr(self, name);
    Py_END_CRITICAL_SECTION();
    return attribute;
}

PyTypeObject BlockType = {HANDLE_TYPE("Block")};

/* Values. */

static PyObject *value_type(PyObject *self, void *unused)
{
    (void)unused;
    return new_handle(handle_builder(self), &TypeType, ((Value *)handle_target(self))->type);
}

static PyObject *value_block(PyObject *self, void *unused)
{
    (void)unused;
    return optional_handle(handle_builder(self), &BlockType, defining_block(handle_target(self)));
}

static PyObject *value_op(PyObject *self, void *unused)
{
    (void)unused;
    return optional_handle(handle_builder(self), &OpType, ((Value *)handle_target(self))->op);
}

/* One for each use, the latest first. */
static PyObject *value_users_body(PyObject *self, PyObject *unused)
{
    (void)unused;
    PyObject *users = PyList_New(0);
    FOR_EACH_USE (use, (Value *)handle_target(self))
        if (users && use->user->block &&
            !append_new(users, new_handle(handle_builder(self), &OpType, use->user)))
            Py_CLEAR(users);
    return users;
}
static PROTECTED(value_users)

static PyObject *value_bits_body(PyObject *self, PyObject *unused)
{
    (void)unused;
    Attr *constant = constant_of(handle_target(self));
    return constant ? PyBytes_FromStringAndSize((const char *)constant->ints.items,
                                                constant->ints.count * (Py_ssize_t)sizeof(int64_t))
                    : Py_NewRef(Py_None);
}
static PROTECTED(value_bits)

static PyGetSetDef value_properties[] = {{.name = "type", .get = value_type},
                                         {.name = "block", .get = value_block},
                                         {.name = "op", .get = value_op},
                                         {0}};

static PyMethodDef value_methods[] = {{"users", value_users, METH_NOARGS, NULL},
                                      {"constant_bits", value_bits, METH_NOARGS, NULL},
                                      {0}};

PyTypeObject ValueType = {HANDLE_TYPE("Value"), .tp_getset = value_properties,
                          .tp_methods = value_methods};

/* Types. */

static PyObject *static_or_none(int64_t size)
{
    return size == DYNAMIC ? Py_NewRef(Py_None) : PyLong_FromLongLong(size);
}

static PyObject *sizes_tuple(Ints sizes)
{
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < sizes.count; i++)
        if (!append_new(list, static_or_none(sizes.items[i])))
            Py_CLEAR(list);
    PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

#define TYPE_PROPERTY(name, expression)                                                            \
    static PyObject *type_##name(PyObject *self, void *unused)                                     \
    {                                                                                              \
        (void)unused;                                                                              \
        const Type *type = handle_target(self);                                                    \
        return expression;                                                                         \
    }

TYPE_PROPERTY(width, PyLong_FromLong(type->width))
TYPE_PROPERTY(is_float, PyBool_FromLong(is_float(type)))
TYPE_PROPERTY(is_memref, PyBool_FromLong(is_memref(type)))
TYPE_PROPERTY(shape, sizes_tuple(type->shape))
TYPE_PROPERTY(strides,
              type->layout ? sizes_tuple(strided_strides(type->layout)) : Py_NewRef(Py_None))
TYPE_PROPERTY(offset, static_or_none(type->layout ? strided_offset(type->layout) : 0))

static PyObject *type_spelling_body(PyObject *self, PyObject *args)
{
    (void)args;
    return to_str(type_text(handle_target(self)));
}

static PyObject *type_spelling(PyObject *self)
{
    return call_protected(type_spelling_body, self, NULL);
}

static PyGetSetDef type_properties[] = {{.name = "width", .get = type_width},
                                        {.name = "is_float", .get = type_is_float},
                                        {.name = "is_memref", .get = type_is_memref},
                                        {.name = "shape", .get = type_shape},
                                        {.name = "strides", .get = type_strides},
                                        {.name = "offset", .get = type_offset},
                                        {0}};

PyTypeObject TypeType = {HANDLE_TYPE("Type"), .tp_getset = type_properties,
                         .tp_repr = type_spelling};
