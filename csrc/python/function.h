/* Compiled functions as Python callables. A warm call makes no protected call and, for arrays
 * that can be used in place, allocates nothing. */
#pragma once

#include "python/core.h"

#include "runtime/call.h"

/* An argument or a result. */
typedef struct {
    const char *name;
    Type *type;
    Type *scalar;
    int type_number; /* of the NumPy dtype that holds `scalar` */
    int size_shift;  /* log2 of that dtype's size */
    int word;        /* where it lies in the frame */
    int64_t lanes;   /* of each element of a memref */
    int64_t offset;  /* that a memref is given: its type's, or 0 */
    bool written;
    bool is_tensor; /* its array is a value: see TENSOR_ATTR */
    Ints shape;     /* of the array: the type's, then that of its elements if they are vectors */
    Ints strides;   /* that a memref's type demands of that array, in scalars; or DYNAMIC */
} Parameter;

typedef LIST(Parameter) Parameters;

typedef struct {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *code;   /* owns the machine code */
    PyObject *origin; /* what an Executable's function was compiled from, for pickle */
    int32_t (*entry)(Call *call, uint64_t *frame);
    Context *ctx; /* owns the rest */
    const char *name;
    Parameters arguments, results;
    int frame_words;
    bool takes_tensors;
} Function;

/* What one call holds for an argument. */
typedef struct {
    PyArrayObject *array; /* the caller's, as an array; NULL for a scalar */
    PyArrayObject *copy;  /* what the code sees in its place, or NULL */
} Bound;

static inline void release_bound(const Bound *bound, int count)
{
    for (int i = 0; i < count; i++) {
        Py_XDECREF(bound[i].array);
        Py_XDECREF(bound[i].copy);
    }
}

/* function.c */

extern PyTypeObject FunctionType;

/* For an `llvm.func` that is an entry (see transform/abi.h). Runs inside a protected call. */
PyObject *new_function(Op *entry, PyObject *code, void *address);

/* `spec` says how to make Python objects of the results. NULL asks for what the IR's types give.
 *
 *     None                   None, which takes no result
 *     int, float or bool     a Python scalar
 *     a dtype                a NumPy scalar or an array
 *     (spec, ...)            a tuple
 *     [function, spec]       what the function makes of that spec's object
 *     [constants, spec]      the constant at the position that the next result gives; or, past the
 *                            end of that tuple, the spec's object
 *     [None, spec]           a list with the spec's object for each row of the next result. The
 *                            spec's own results follow that, and only say what types a row has.
 *     dict                   one that all results share, which starts as `lent` */
typedef struct {
    PyObject *spec;
    PyObject *lent; /* see Flattened; may be NULL */
} Returning;

PyObject *call_function(Function *function, PyObject *const *args, Returning returning);

/* The steps of a call, for a caller that fills the frame itself. `let_threads_run` releases the
 * GIL, or lets a brief call put that off. `thread_state` is set once the GIL is released. */
Call new_call(void);
void let_threads_run(Call *call, bool is_brief);
bool has_stack_for_function(void);
void raise_failure_of(const Call *call);

/* arguments.c. Each returns false or NULL with an exception set. */

/* A new reference to `object` as an array, without a copy where it allows that. What can only be
 * copied, such as a list, comes back read-only. */
PyArrayObject *as_array(PyObject *object, const char *name);

/* A new reference to the native `dtype`, swapped if the array's is. */
PyArray_Descr *in_byte_order_of(PyArrayObject *array, PyArray_Descr *dtype);

/* A view that starts where `array` does, and has its byte order. */
PyArrayObject *view_bytes(PyArrayObject *array, PyArray_Descr *dtype, int rank, npy_intp *shape,
                          npy_intp *strides);

/* Whether compiled code can read the array's elements where they lie. */
static inline bool is_native_array(PyArrayObject *array)
{
    return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array);
}

bool bind_argument(const Parameter *parameter, PyObject *object, Bound *bound, uint64_t *frame);

/* Gives a tensor an array of its own wherever a write could otherwise change another value. */
bool separate_tensors(const Function *function, Bound *bound, uint64_t *frame);

/* A copy would hide what is written through another argument. */
bool refuse_overlapping_copies(const Function *function, const Bound *bound);

/* ownership.c */

bool init_memory_handler(void);

/* Gives a buffer from `take_buffer` to an array, and returns a new reference to that: `view` if it
 * covers the whole buffer, and else a flat one. If that fails, the buffer is freed. */
PyArrayObject *adopt_buffer(void *buffer, PyArrayObject *view);

/* results.c */

PyObject *box_results(const Function *function, Returning returning, const uint64_t *frame,
                      const Bound *bound, Call *call);
