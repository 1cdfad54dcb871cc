#include "python/handles.h"

#include "ir/spelling.h"

typedef struct {
    PyObject_HEAD
    PyObject *builder;
    void *target;
} Handle;

static void *target(PyObject *handle)
{
    return ((Handle *)handle)->target;
}

PyObject *new_handle(PyObject *builder, PyTypeObject *type, void *target)
{
    Handle *handle = PyObject_New(Handle, type);
    if (handle) {
        handle->builder = Py_NewRef(builder);
        handle->target = target;
    }
    return (PyObject *)handle;
}

void *target_of(PyObject *builder, PyTypeObject *type, PyObject *handle, Loc loc)
{
    if (!Py_IS_TYPE(handle, type) || ((Handle *)handle)->builder != builder)
        fail(ERROR_VERIFY, loc, "expected a %s of the module that is being built",
             type == &ValueType   ? "value"
             : type == &BlockType ? "block"
                                  : "type");
    return target(handle);
}

static void dealloc(PyObject *self)
{
    Py_DECREF(((Handle *)self)->builder);
    PyObject_Free(self);
}

static PyObject *compare(PyObject *a, PyObject *b, int op)
{
    if (!Py_IS_TYPE(b, Py_TYPE(a)) || (op != Py_EQ && op != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    return PyBool_FromLong((target(a) == target(b)) == (op == Py_EQ));
}

static Py_hash_t hash(PyObject *self)
{
    return (Py_hash_t)((uintptr_t)target(self) / sizeof(void *));
}

#define HANDLE_TYPE(name)                                                                          \
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core." name, .tp_basicsize = sizeof(Handle),  \
                                .tp_dealloc = dealloc, .tp_richcompare = compare, .tp_hash = hash

PyTypeObject BlockType = {HANDLE_TYPE("Block")};

/* Values. */

static PyObject *value_type(PyObject *self, void *unused)
{
    (void)unused;
    return new_handle(((Handle *)self)->builder, &TypeType, ((Value *)target(self))->type);
}

static PyObject *value_block(PyObject *self, void *unused)
{
    (void)unused;
    Value *value = target(self);
    return new_handle(((Handle *)self)->builder, &BlockType,
                      value->op ? value->op->block : value->block);
}

static PyGetSetDef value_properties[] = {
    {.name = "type", .get = value_type}, {.name = "block", .get = value_block}, {0}};

PyTypeObject ValueType = {HANDLE_TYPE("Value"), .tp_getset = value_properties};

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
        const Type *type = target(self);                                                           \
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
    return to_str(type_text(target(self)));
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
