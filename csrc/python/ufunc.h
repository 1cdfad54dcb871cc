/* NumPy's ufuncs, with kernels as their inner loops. vecir/_ufuncs/ writes those kernels. */
#pragma once

#include "python/core.h"

#define PY_UFUNC_UNIQUE_SYMBOL vecir_ufunc_api
#ifndef IMPORTS_UFUNCS
#define NO_IMPORT_UFUNC
#endif
#include <numpy/ufuncobject.h>

enum { MOST_OPERANDS = 32 };

/* ufunc.c */

/* The flags of an operand of a generalized ufunc that its kernel may both read and write. */
enum { WRITTEN_OPERAND = NPY_ITER_READWRITE | NPY_ITER_UPDATEIFCOPY | NPY_ITER_ALIGNED };

/* A bit for each operand that NumPy has made ready for writing, in the call that is under way. */
uint32_t writable_operands(const PyUFuncObject *ufunc);

/* A new reference to the kernel for the context's dtypes. */
PyObject *kernel_of_loop(const PyArrayMethod_Context *context);

/* inner_loop.c */

PyArrayMethod_GetLoop get_inner_loop;
