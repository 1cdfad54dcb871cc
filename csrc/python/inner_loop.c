/* The inner loop of a ufunc. NumPy calls it for each run of elements, often without the GIL.
 *
 * It stands for the call `kernel(count, operands)`. Each operand is an array whose first axis is
 * the run, but one that is broadcast lacks that axis, and an input that is the output is None.
 * The kernel's function is selected once. For further runs with the same layout, only the addresses
 * and the count in its frame are changed. */
#include "python/ufunc.h"

#include <fenv.h>

#include "python/function.h"
#include "python/key.h"
#include "runtime/interrupt.h"
#include "support/limits.h"
#include "support/stack.h"
#include "transform/abi.h"

typedef struct {
    char *const *data;
    const npy_intp *sizes;   /* the count, and then each named core dimension */
    const npy_intp *strides; /* of the run for each operand, and then of all core axes */
    uint32_t in_place;       /* a bit for each input that is the output */
} Run;

/* What lasts for one call of the ufunc. */
typedef struct {
    NpyAuxData base;
    PyThreadState *thread;
    PyObject *kernel;
    uint32_t writable; /* see `writable_operands` */

    Function *function; /* NULL until it is selected, or if its frame cannot be used again */
    uint64_t *frame;
    Bound *bound;
    npy_intp count, strides[MOST_OPERANDS]; /* of the run for which it was selected */
    uint32_t in_place;
    int64_t core_elements; /* of all operands, for one iteration */
} Selection;

static bool has_bit(uint32_t bits, int position)
{
    return bits >> position & 1;
}

/* A bit for each input that is the output itself, as with `out=a`, `reduce` and `at`. Passed as a
 * separate array, it would seem to the kernel to overlap the output. */
static uint32_t inputs_in_place(const PyArrayMethod_Context *context, char *const *data,
                                const npy_intp *strides)
{
    const PyUFuncObject *ufunc = (PyUFuncObject *)context->caller;
    uint32_t bits = 0;
    for (int i = 0, out = ufunc->nin; i < out && !ufunc->core_enabled; i++)
        bits |= (uint32_t)(data[i] == data[out] && strides[i] == strides[out] &&
                           context->descriptors[i]->type_num == context->descriptors[out]->type_num)
                << i;
    return bits;
}

/* Selecting, with the GIL. */

static PyObject *view_operand(const PyArrayMethod_Context *context, const Run *run, int operand,
                              bool is_writable)
{
    const PyUFuncObject *ufunc = (PyUFuncObject *)context->caller;
    npy_intp shape[1 + MAX_RANK] = {run->sizes[0]}, strides[1 + MAX_RANK] = {run->strides[operand]};
    int rank = run->strides[operand] != 0;
    for (int d = 0; ufunc->core_enabled && d < ufunc->core_num_dims[operand]; d++, rank++) {
        if (rank > MAX_RANK)
            return PyErr_Format(PyExc_ValueError, "%s has too many core dimensions", ufunc->name);
        int axis = ufunc->core_offsets[operand] + d;
        shape[rank] = run->sizes[1 + ufunc->core_dim_ixs[axis]];
        strides[rank] = run->strides[ufunc->nargs + axis];
    }
    PyArray_Descr *dtype = (PyArray_Descr *)Py_NewRef(context->descriptors[operand]);
    return PyArray_NewFromDescr(&PyArray_Type, dtype, rank, shape, strides, run->data[operand],
                                is_writable ? NPY_ARRAY_WRITEABLE : 0, NULL);
}

/* The kernel's arguments, as a tuple. */
static PyObject *view_run(const PyArrayMethod_Context *context, const Run *run, uint32_t writable)
{
    PyObject *operands = PyTuple_New(((PyUFuncObject *)context->caller)->nargs);
    for (int i = 0; operands && i < PyTuple_GET_SIZE(operands); i++) {
        PyObject *view = has_bit(run->in_place, i)
                             ? Py_NewRef(Py_None)
                             : view_operand(context, run, i, has_bit(writable, i));
        if (view)
            PyTuple_SET_ITEM(operands, i, view);
        else
            Py_CLEAR(operands);
    }
    return Py_BuildValue("nN", run->sizes[0], operands);
}

static void drop_function(Selection *s)
{
    if (s->function && s->bound)
        release_bound(s->bound, s->function->arguments.count);
    Py_CLEAR(s->function);
    PyMem_Free(s->frame);
    s->frame = NULL;
    s->bound = NULL;
}

/* See `call_generalized` in ufunc.c. */
static bool may_write_inputs(const Selection *s, PyUFuncObject *ufunc)
{
    bool may = true;
    for (int i = 0; ufunc->core_enabled && i < ufunc->nin; i++) {
        if (s->function->arguments.items[1 + i].written && !has_bit(s->writable, i)) {
            ufunc->op_flags[i] = WRITTEN_OPERAND;
            may = false;
        }
    }
    if (!may)
        PyErr_Format(PyExc_BufferError, "%s writes to an input; name it in writable_args",
                     ufunc->name);
    return may;
}

/* Leaves no function if one of the kernel's global arrays has to be copied for each call. */
static bool fill_frame(Selection *s, PyObject *const *leaves)
{
    Parameters parameters = s->function->arguments;
    size_t words = (size_t)s->function->frame_words;
    s->frame = PyMem_Calloc(1, sizeof(uint64_t) * words + sizeof(Bound) * (size_t)parameters.count);
    if (!s->frame)
        return PyErr_NoMemory();
    s->bound = (Bound *)(s->frame + words);
    bool copies = false;
    for (int i = 0; i < parameters.count; i++) {
        if (!bind_argument(&parameters.items[i], leaves[i], &s->bound[i], s->frame))
            return false;
        copies |= s->bound[i].copy != NULL;
    }
    if (copies)
        drop_function(s);
    return true;
}

static bool select_for_run(Selection *s, PyUFuncObject *ufunc, const Run *run, PyObject *args)
{
    Flattened flat;
    start_flattening(&flat);
    s->function = (Function *)select_function(s->kernel, &PyTuple_GET_ITEM(args, 0), &flat);
    bool is_ready = s->function && may_write_inputs(s, ufunc) && fill_frame(s, flat.leaves);
    shorten(&flat, 0, 0);
    if (!is_ready)
        drop_function(s);

    s->count = run->sizes[0];
    s->in_place = run->in_place;
    memcpy(s->strides, run->strides, sizeof(npy_intp) * (size_t)ufunc->nargs);
    s->core_elements = 1;
    for (int i = 1; ufunc->core_enabled && i <= ufunc->core_num_dim_ix; i++)
        s->core_elements = min_int(s->core_elements * min_int(run->sizes[i], INT32_MAX), INT32_MAX);
    return is_ready;
}

/* Afterwards either `s` has a function, or the run is done. */
static bool select_or_run(Selection *s, const PyArrayMethod_Context *context, const Run *run)
{
    drop_function(s);
    PyObject *args = view_run(context, run, s->writable);
    /* Under VECIR_DISABLE_JIT, a kernel has a `__call__` of its own. */
    bool is_compiled = Py_TYPE(s->kernel)->tp_call == PyVectorcall_Call;
    bool succeeds =
        args && (!is_compiled || select_for_run(s, (PyUFuncObject *)context->caller, run, args));
    if (succeeds && (!s->function || !has_stack_for_function())) {
        drop_function(s);
        PyObject *none = PyObject_Call(s->kernel, args, NULL);
        succeeds = none != NULL;
        Py_XDECREF(none);
    }
    Py_XDECREF(args);
    return succeeds;
}

/* Running, with the GIL or without. */

/* A run of one element counts as contiguous, whatever its strides are. */
static bool serves(const Selection *s, const Run *run, int operand_count)
{
    bool same = s->function && s->in_place == run->in_place && (s->count > 1 || run->sizes[0] <= 1);
    for (int i = 0; same && i < operand_count; i++)
        same = s->strides[i] == run->strides[i];
    return same;
}

static void aim_at_run(const Selection *s, const Run *run, int operand_count)
{
    const Parameter *parameter = s->function->arguments.items;
    s->frame[parameter->word] = (uint64_t)run->sizes[0];
    for (int i = 0; i < operand_count; i++) {
        if (has_bit(run->in_place, i))
            continue;
        uint64_t *descriptor = s->frame + (++parameter)->word;
        descriptor[DESCRIPTOR_BUFFER] = (uintptr_t)run->data[i];
        if (run->strides[i] != 0)
            descriptor[DESCRIPTOR_SIZES] = (uint64_t)run->sizes[0];
    }
}

/* `PyGILState_Check` always says yes once a subinterpreter has been made. */
static bool holds_gil(const PyThreadState *thread)
{
#if PY_VERSION_HEX >= 0x030D0000
    return PyThreadState_GetUnchecked() == thread;
#else
    return _PyThreadState_UncheckedGet() == thread;
#endif
}

static bool run_function(const Selection *s, const Run *run)
{
    Call call = new_call();
    if (holds_gil(s->thread))
        let_threads_run(&call, run->sizes[0] <= BRIEF_ELEMENTS / max_int(s->core_elements, 1));
    bool failed = s->function->entry(&call, s->frame);
    if (call.thread_state)
        PyEval_RestoreThread(call.thread_state);
    if (failed) {
        PyGILState_STATE state = PyGILState_Ensure();
        if (!PyErr_Occurred())
            raise_failure_of(&call);
        PyGILState_Release(state);
    }
    finish_call(&call);
    return !failed;
}

static bool do_run(Selection *s, const PyArrayMethod_Context *context, const Run *run)
{
    int operand_count = ((PyUFuncObject *)context->caller)->nargs;
    if (!serves(s, run, operand_count)) {
        PyGILState_STATE state = PyGILState_Ensure();
        bool succeeds = select_or_run(s, context, run);
        PyGILState_Release(state);
        if (!succeeds || !s->function)
            return succeeds;
    }
    aim_at_run(s, run, operand_count);
    return run_function(s, run);
}

/* NumPy reads the float flags after its own casts. A kernel gives no such warnings, and could not
 * give true ones, since lanes that are off raise flags too. */
static int inner_loop(PyArrayMethod_Context *context, char *const *data, const npy_intp *sizes,
                      const npy_intp *strides, NpyAuxData *selection)
{
    enum { WARNED_OF = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW };
    Run run = {data, sizes, strides, inputs_in_place(context, data, strides)};
    int before = fetestexcept(WARNED_OF);
    bool succeeds = sizes[0] == 0 || do_run((Selection *)selection, context, &run);
    int raised = fetestexcept(WARNED_OF) & ~before;
    if (raised)
        feclearexcept(raised);
    return succeeds ? 0 : -1;
}

/* One call of the ufunc. */

static void free_selection(NpyAuxData *data)
{
    Selection *s = (Selection *)data;
    drop_function(s);
    Py_DECREF(s->kernel);
    PyMem_Free(s);
}

static NpyAuxData *clone_selection(NpyAuxData *data);

static NpyAuxData *new_selection(PyObject *kernel, uint32_t writable)
{
    Selection *s = PyMem_Malloc(sizeof *s);
    if (!s)
        return (NpyAuxData *)PyErr_NoMemory();
    *s = (Selection){.base = {.free = free_selection, .clone = clone_selection},
                     .thread = PyThreadState_Get(),
                     .kernel = Py_NewRef(kernel),
                     .writable = writable};
    return &s->base;
}

static NpyAuxData *clone_selection(NpyAuxData *data)
{
    return new_selection(((Selection *)data)->kernel, ((Selection *)data)->writable);
}

int get_inner_loop(PyArrayMethod_Context *context, int is_aligned, int moves_references,
                   const npy_intp *strides, PyArrayMethod_StridedLoop **loop,
                   NpyAuxData **selection, NPY_ARRAYMETHOD_FLAGS *flags)
{
    (void)is_aligned, (void)moves_references, (void)strides;
    PyObject *kernel = kernel_of_loop(context);
    if (!kernel)
        return -1;
    *selection = new_selection(kernel, writable_operands((PyUFuncObject *)context->caller));
    Py_DECREF(kernel);
    *loop = inner_loop;
    *flags = NPY_METH_NO_FLOATINGPOINT_ERRORS;
    return *selection ? 0 : -1;
}
