/* Python's handles on the ops, values, blocks and types of a builder's module. A handle keeps its
 * builder alive, and so its target, whose memory is not used again even if it is erased. */
#pragma once

#include "python/core.h"

extern PyTypeObject OpType, ValueType, BlockType, TypeType;

PyObject *new_handle(PyObject *builder, PyTypeObject *type, void *target);
PyObject *optional_handle(PyObject *builder, PyTypeObject *type, void *target); /* None for NULL */
PyObject *value_handles(PyObject *builder, Values values);

/* Fails unless `handle` is of that type and belongs to that builder. */
void *target_of(PyObject *builder, PyTypeObject *type, PyObject *handle, Loc loc);

/* The rest serves the handles' own types. */

typedef struct {
    PyObject_HEAD
    PyObject *builder;
    void *target;
} Handle;

static inline void *handle_target(PyObject *handle)
{
    return ((Handle *)handle)->target;
}

static inline PyObject *handle_builder(PyObject *handle)
{
    return ((Handle *)handle)->builder;
}

void free_handle(PyObject *self);
PyObject *compare_handles(PyObject *a, PyObject *b, int op);
Py_hash_t hash_handle(PyObject *self);

/* Holds the builder while a property is read, as `call_protected` does for a method. */
PyObject *get_handle_attribute(PyObject *self, PyObject *name);

static inline bool is_handle(PyObject *object)
{
    return Py_TYPE(object)->tp_dealloc == free_handle;
}

#define HANDLE_TYPE(name)                                                                          \
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core." name, .tp_basicsize = sizeof(Handle),  \
                                .tp_dealloc = free_handle, .tp_richcompare = compare_handles,      \
                                .tp_hash = hash_handle, .tp_getattro = get_handle_attribute
