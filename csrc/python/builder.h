/* A module in a context of its own, which Python builds, reads or edits through handles. */
#pragma once

#include "python/core.h"

#include "rewrite/journal.h"

typedef struct {
    PyObject_HEAD
    Journal journal; /* its root is the module */
} BuilderObject;

static inline Journal *journal_of(PyObject *builder)
{
    return &((BuilderObject *)builder)->journal;
}

/* builder.c */

/* Takes over the context of `module`. */
PyObject *new_builder(Op *module);

/* editing.c: the builder's methods that change the ops which it has. */

PyObject *erase_method(PyObject *self, PyObject *args);
PyObject *replace_method(PyObject *self, PyObject *args);
PyObject *set_operand_method(PyObject *self, PyObject *args);
PyObject *rewrite_method(PyObject *self, PyObject *args);

/* linking.c: the builder's methods that copy another module's symbols. */

PyObject *include_method(PyObject *self, PyObject *args);

/* What the other module defines becomes private, and gets a suffix, which this returns. */
PyObject *include_privately_method(PyObject *self, PyObject *args);
