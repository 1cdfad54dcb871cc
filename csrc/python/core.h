/* The extension module vecir._core: what its files share. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL vecir_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "dialect/ops.h"
#include "runtime/call.h"

/* Python has these from 3.13 on. Before, the GIL does what they do. */
#if PY_VERSION_HEX < 0x030D0000
#define Py_BEGIN_CRITICAL_SECTION(object) (void)(object)
#define Py_END_CRITICAL_SECTION()
#define PyList_GetItemRef(list, position) Py_XNewRef(PyList_GetItem(list, position))
#define PyDict_GetItemRef(dict, key, found)                                                        \
    (*(found) = Py_XNewRef(PyDict_GetItemWithError(dict, key)))
#endif

/* core.c */

/* Runs `body` as a protected call, and turns its failure into a Python exception. The body may
 * also return NULL with an exception set. It hands each reference that it holds across a call
 * into the compiler to `defer_decref`.
 *
 * Even reading IR allocates in its context. So the body of a method has `self` to itself, or the
 * builder if that is a handle, as it would under the GIL: until it blocks or runs Python code. */
PyObject *call_protected(PyCFunction body, PyObject *self, PyObject *args);
PyObject *defer_decref(PyObject *object);

/* `protect`, with `object` to itself in the same way. */
bool protect_holding(PyObject *object, void (*body)(void *data), void *data, Error *error);

/* For a thread whose stack is too small: another runs the body with the GIL, while this one waits
 * for its result or its exception. With a `cancellation`, this one handles signals meanwhile, and
 * cancels if a handler raises. */
PyObject *call_on_new_stack(PyObject *(*body)(void *data), void *data, Cancellation *cancellation);

/* Defines `name` as `name##_body`, protected. */
#define PROTECTED(name)                                                                            \
    PyObject *name(PyObject *self, PyObject *args)                                                 \
    {                                                                                              \
        return call_protected(name##_body, self, args);                                            \
    }

/* The compiler's strings are UTF-8, but an escape in IR text can make any bytes. */
PyObject *to_str(const char *text);

/* Appends and releases `item`. False, with an exception set, if it is NULL or cannot be added. */
bool append_new(PyObject *list, PyObject *item);
/* A borrowed list of strings, inside a protected call. */
PyObject *type_names(Types types);

/* Calls a function of one of the package's Python modules. */
PyObject *call_package(const char *module, const char *function, const char *format, ...);

/* module.c: a verified module that never changes. */

typedef struct {
    PyObject_HEAD
    Op *op;
} ModuleObject;

extern PyTypeObject ModuleType;

/* Verifies `op` and takes over its context. */
PyObject *wrap_module(Op *op);

/* A copy in a context of its own, for a pass to change. */
Op *working_copy(PyObject *module);

PyObject *parse(PyObject *self, PyObject *args);
PyObject *list_passes(PyObject *self, PyObject *args);

/* builder.c */

extern PyTypeObject BuilderType;

/* linking.c */

/* For a call from Python that has failed. If that is because an argument is a value of the builder,
 * this builds the call into its module. Else the exception stays, and this gives NULL. */
PyObject *build_call_instead(PyObject *callee, PyObject *const *args, Py_ssize_t count);

PyObject *prepare_for_inclusion(PyObject *self, PyObject *args);
PyObject *describe_function(PyObject *self, PyObject *function);

/* compile.c */

PyObject *compile(PyObject *self, PyObject *args);

/* inspect.c */

PyObject *inspect(PyObject *self, PyObject *args);
PyObject *assembly_by_op(PyObject *self, PyObject *args);

/* tools.c */

PyObject *list_pass_aliases(PyObject *self, PyObject *args);
PyObject *remarks_of(PyObject *self, PyObject *args);
PyObject *direct_llvm_ir(PyObject *self, PyObject *args);

/* trace.c */

/* The functions that this gives may be called only while the recorder that it gives is alive. */
PyObject *instrument(PyObject *self, PyObject *args);
PyObject *read_recorder(PyObject *self, PyObject *owner);

/* ufunc.c */

bool init_ufuncs(void);
PyObject *make_ufunc(PyObject *self, PyObject *args);
PyObject *owner_of_ufunc(PyObject *self, PyObject *object);

/* dispatch.c */

extern PyTypeObject DispatcherType, SpecializationType;

bool init_specialization_type(void);
