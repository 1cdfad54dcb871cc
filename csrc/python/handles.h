/* Python's handles on the values, blocks and types of a module that is being built. */
#pragma once

#include "python/core.h"

extern PyTypeObject ValueType, BlockType, TypeType;

/* The handle keeps `builder` alive, and so its target. */
PyObject *new_handle(PyObject *builder, PyTypeObject *type, void *target);

/* Fails unless `handle` is of that type and belongs to that builder. */
void *target_of(PyObject *builder, PyTypeObject *type, PyObject *handle, Loc loc);
