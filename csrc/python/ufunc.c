#define IMPORTS_UFUNCS
#include "python/ufunc.h"

/* The tuple in a ufunc's `obj`. It keeps alive the text that the ufunc's fields point to. */
enum { PART_OWNER, PART_NAME, PART_DOC, PART_TYPES, PART_LOOPS, PART_IDENTITY };

bool init_ufuncs(void)
{
    return PyUFunc_ImportUFuncAPI() == 0;
}

static PyObject *part_of(const PyArrayMethod_Context *context, int part)
{
    if (context->caller && PyObject_TypeCheck(context->caller, &PyUFunc_Type))
        return PyTuple_GET_ITEM(((PyUFuncObject *)context->caller)->obj, part);
    return PyErr_Format(PyExc_RuntimeError, "this loop runs only as a part of its ufunc");
}

PyObject *kernel_of_loop(const PyArrayMethod_Context *context)
{
    PyObject *loops = part_of(context, PART_LOOPS);
    const PyUFuncObject *ufunc = (PyUFuncObject *)context->caller;
    if (!loops)
        return NULL;
    const char *types = ufunc->types;
    for (int loop = 0; loop < ufunc->ntypes; loop++, types += ufunc->nargs) {
        int same = 0;
        while (same < ufunc->nargs && types[same] == context->descriptors[same]->type_num)
            same++;
        if (same == ufunc->nargs)
            return PyObject_GetAttrString(PyTuple_GET_ITEM(loops, loop), "kernel");
    }
    return PyErr_Format(PyExc_TypeError, "%s has no loop for these dtypes", ufunc->name);
}

static int get_identity(PyArrayMethod_Context *context, npy_bool is_empty, void *initial)
{
    (void)is_empty;
    PyObject *identity = part_of(context, PART_IDENTITY);
    if (identity == Py_None)
        return 0;
    return identity && PyArray_Pack(context->descriptors[0], initial, identity) == 0 ? 1 : -1;
}

/* Unlike a loop in `functions`, one of these can return an error, which stops NumPy at once. */
static bool add_loop(PyUFuncObject *ufunc, const char *types, bool is_reorderable)
{
    PyArray_DTypeMeta *dtypes[MOST_OPERANDS];
    for (int i = 0; i < ufunc->nargs; i++) {
        PyArray_Descr *dtype = PyArray_DescrFromType(types[i]);
        if (!dtype)
            return false;
        dtypes[i] = NPY_DTYPE(dtype);
        Py_DECREF(dtype);
    }
    PyType_Slot slots[] = {{NPY_METH_get_loop, __extension__(void *) get_inner_loop},
                           {NPY_METH_get_reduction_initial, __extension__(void *) get_identity},
                           {0}};
    PyArrayMethod_Spec spec = {.name = ufunc->name,
                               .nin = ufunc->nin,
                               .nout = ufunc->nout,
                               .casting = NPY_NO_CASTING,
                               .flags = NPY_METH_NO_FLOATINGPOINT_ERRORS |
                                        (is_reorderable ? NPY_METH_IS_REORDERABLE : 0),
                               .dtypes = dtypes,
                               .slots = slots};
    return PyUFunc_AddLoopFromSpec((PyObject *)ufunc, &spec) == 0;
}

static uint32_t flagged_inputs(const PyUFuncObject *ufunc)
{
    uint32_t bits = 0;
    for (int i = 0; i < ufunc->nin; i++)
        bits |= (uint32_t)(ufunc->op_flags[i] == WRITTEN_OPERAND) << i;
    return bits;
}

static _Atomic vectorcallfunc call_in_numpy;

/* Another thread may flag more of them after NumPy has read the flags for this call. */
static _Thread_local uint32_t flagged_at_start;

uint32_t writable_operands(const PyUFuncObject *ufunc)
{
    return (ufunc->core_enabled ? flagged_at_start : 0) | (uint32_t)(UINT64_MAX << ufunc->nin);
}

/* Which inputs a kernel writes to shows once it is compiled, and by then NumPy has taken them for
 * reading only. So the inner loop corrects their flags and fails before it has run. */
static PyObject *call_generalized(PyObject *self, PyObject *const *args, size_t count,
                                  PyObject *keywords)
{
    uint32_t of_outer_call = flagged_at_start, flagged = flagged_inputs((PyUFuncObject *)self);
    flagged_at_start = flagged;
    PyObject *result = call_in_numpy(self, args, count, keywords);
    flagged_at_start = of_outer_call;
    if (result || flagged_inputs((PyUFuncObject *)self) == flagged ||
        !PyErr_ExceptionMatches(PyExc_BufferError))
        return result;
    PyErr_Clear();
    return call_generalized(self, args, count, keywords);
}

/* An output keeps its values if NumPy has to copy it, as it does if it overlaps an input. */
static void generalize(PyUFuncObject *ufunc, unsigned written_inputs)
{
    for (int i = 0; i < ufunc->nin; i++)
        ufunc->op_flags[i] = written_inputs >> i & 1 ? WRITTEN_OPERAND : 0;
    for (int i = ufunc->nin; i < ufunc->nargs; i++)
        ufunc->op_flags[i] =
            WRITTEN_OPERAND | NPY_ITER_ALLOCATE | NPY_ITER_NO_BROADCAST | NPY_ITER_NO_SUBTYPE;
    ufunc->iter_flags |= NPY_ITER_REDUCE_OK; /* an input that is written to may be broadcast */
    call_in_numpy = ufunc->vectorcall;
    ufunc->vectorcall = call_generalized;
}

PyObject *make_ufunc(PyObject *self, PyObject *args)
{
    (void)self;
    PyObject *parts, *owner, *loops, *identity;
    const char *name, *doc, *types, *layout;
    Py_ssize_t type_count;
    int inputs, outputs, is_reorderable;
    unsigned written_inputs;
    if (!PyArg_ParseTuple(args, "O!iizIp", &PyTuple_Type, &parts, &inputs, &outputs, &layout,
                          &written_inputs, &is_reorderable) ||
        !PyArg_ParseTuple(parts, "Oszy#O!O", &owner, &name, &doc, &types, &type_count,
                          &PyTuple_Type, &loops, &identity))
        return NULL;
    if (inputs + outputs > MOST_OPERANDS)
        return PyErr_Format(PyExc_ValueError, "%s has more than the %d operands that a ufunc may",
                            name, MOST_OPERANDS);

    int sort = identity != Py_None ? PyUFunc_IdentityValue
               : is_reorderable    ? PyUFunc_ReorderableNone
                                   : PyUFunc_None;
    PyUFuncObject *ufunc = (PyUFuncObject *)PyUFunc_FromFuncAndDataAndSignatureAndIdentity(
        NULL, NULL, NULL, 0, inputs, outputs, sort, name, doc, 0, layout,
        identity != Py_None ? identity : NULL);
    if (!ufunc)
        return NULL;
    ufunc->obj = Py_NewRef(parts);
    if (!PyObject_GC_IsTracked((PyObject *)ufunc))
        PyObject_GC_Track(ufunc);
    if (layout)
        generalize(ufunc, written_inputs);

    /* NumPy searches these for operands that match no loop exactly. */
    ufunc->types = types;
    for (Py_ssize_t at = 0; at < type_count; at += ufunc->nargs, ufunc->ntypes++) {
        if (!add_loop(ufunc, types + at, is_reorderable)) {
            Py_DECREF(ufunc);
            return NULL;
        }
    }
    return (PyObject *)ufunc;
}

PyObject *owner_of_ufunc(PyObject *self, PyObject *object)
{
    (void)self;
    PyObject *parts = Py_IS_TYPE(object, &PyUFunc_Type) ? ((PyUFuncObject *)object)->obj : NULL;
    bool has_owner = parts && PyTuple_CheckExact(parts) && PyTuple_GET_SIZE(parts) > PART_OWNER;
    return Py_NewRef(has_owner ? PyTuple_GET_ITEM(parts, PART_OWNER) : Py_None);
}
