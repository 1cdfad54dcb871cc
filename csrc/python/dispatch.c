/* The base class of Kernel. A call describes its arguments as a key, finds the function that was
 * compiled for that key, checks that the globals which it used still stand, and runs it. Python
 * is called only to bind keywords, and to compile. */
#include "python/function.h"
#include "python/key.h"

/* The record of one compilation. _core.pyi says what each field holds. */
#define FIELDS(X) X(key) X(function) X(result_spec) X(guards) X(hidden) X(hidden_key)
#define AS_POSITION(name) FIELD_##name,
#define AS_DESCRIPTION(name) {#name, NULL},
#define FIELD(specialization, name) PyStructSequence_GET_ITEM(specialization, FIELD_##name)

enum { FIELDS(AS_POSITION) FIELD_COUNT };

PyTypeObject SpecializationType;

bool init_specialization_type(void)
{
    static PyStructSequence_Field fields[] = {FIELDS(AS_DESCRIPTION){0}};
    static PyStructSequence_Desc record = {"vecir._core.Specialization", NULL, fields, FIELD_COUNT};
    return SpecializationType.tp_name ||
           PyStructSequence_InitType2(&SpecializationType, &record) == 0;
}

typedef struct {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *names;           /* how messages name each parameter */
    PyObject *bind;            /* takes the kernel's arguments, and returns them as a tuple */
    PyObject *specializations; /* a list */
    Py_ssize_t positional;     /* the number of arguments that need no `bind`, or -1 */
} Dispatcher;

/* A guard is (a dict or another object, a name, the value that it had); an absent name had `...`.
 * Any error of a property but AttributeError stays set, since Python would raise it too. */
static bool guard_holds(PyObject *guard)
{
    PyObject *owner = PyTuple_GET_ITEM(guard, 0), *name = PyTuple_GET_ITEM(guard, 1),
             *then = PyTuple_GET_ITEM(guard, 2);
    PyObject *now;
    if (PyDict_CheckExact(owner))
        PyDict_GetItemRef(owner, name, &now);
    else
        now = PyObject_GetAttr(owner, name);
    if (!now) {
        /* An empty cell raises ValueError. */
        if (PyErr_Occurred() &&
            (PyCell_Check(owner) || PyErr_ExceptionMatches(PyExc_AttributeError)))
            PyErr_Clear();
        return then == Py_Ellipsis && !PyErr_Occurred();
    }
    bool holds = now == then || is_same_constant(now, then);
    Py_DECREF(now);
    return holds;
}

/* Adds the global arrays that the specialization takes as further arguments, if they are still of
 * the kinds that it was compiled for. */
static bool add_hidden_arguments(Flattened *flat, PyObject *specialization)
{
    PyObject *hidden = FIELD(specialization, hidden);
    int count = flat->count, leaf_count = flat->leaf_count;
    bool added = true;
    for (Py_ssize_t i = 0; added && i < PyTuple_GET_SIZE(hidden); i++) {
        PyObject *pair = PyTuple_GET_ITEM(hidden, i);
        added = flatten(flat, PyTuple_GET_ITEM(pair, 1), PyTuple_GET_ITEM(pair, 0));
    }
    if (added && matches_key(flat, count, FIELD(specialization, hidden_key)))
        return true;
    shorten(flat, count, leaf_count);
    return false;
}

/* A new reference; or NULL if there is none that is still good, or with an exception set. */
static PyObject *find_specialization(Dispatcher *self, Flattened *flat)
{
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(self->specializations); i++) {
        PyObject *specialization = PyList_GetItemRef(self->specializations, i);
        if (!specialization) {
            PyErr_Clear(); /* another thread has just put a shorter list in its place */
            break;
        }
        PyObject *guards = FIELD(specialization, guards);
        bool good = matches_key(flat, 0, FIELD(specialization, key));
        for (Py_ssize_t k = 0; good && k < PyTuple_GET_SIZE(guards); k++)
            good = guard_holds(PyTuple_GET_ITEM(guards, k));
        if (good && add_hidden_arguments(flat, specialization))
            return specialization;
        Py_DECREF(specialization);
        if (PyErr_Occurred())
            break;
    }
    return NULL;
}

static PyObject *specialize(Dispatcher *self, Flattened *flat)
{
    PyObject *specialization =
        PyObject_CallMethod((PyObject *)self, "_specialize", "N", new_key(flat));
    if (specialization && !add_hidden_arguments(flat, specialization)) {
        if (!PyErr_Occurred())
            PyErr_SetString(PyExc_RuntimeError,
                            "a global array changed while the kernel was being compiled");
        Py_CLEAR(specialization);
    }
    return specialization;
}

static PyObject *find_or_specialize(Dispatcher *self, Flattened *flat)
{
    PyObject *specialization = find_specialization(self, flat);
    return specialization || PyErr_Occurred() ? specialization : specialize(self, flat);
}

static PyObject *dispatch(Dispatcher *self, PyObject *const *values)
{
    Flattened flat;
    start_flattening(&flat);
    bool added = flatten_all(&flat, values, self->names);
    PyObject *specialization = added ? find_or_specialize(self, &flat) : NULL, *results = NULL;
    if (specialization)
        results = call_function((Function *)FIELD(specialization, function), flat.leaves,
                                (Returning){FIELD(specialization, result_spec), flat.lent});
    Py_XDECREF(specialization);
    shorten(&flat, 0, 0);
    return added ? results
                 : build_call_instead((PyObject *)self, values, PyTuple_GET_SIZE(self->names));
}

PyObject *select_function(PyObject *kernel, PyObject *const *values, Flattened *flat)
{
    Dispatcher *self = (Dispatcher *)kernel;
    PyObject *specialization =
        flatten_all(flat, values, self->names) ? find_or_specialize(self, flat) : NULL;
    PyObject *function = specialization ? Py_NewRef(FIELD(specialization, function)) : NULL;
    Py_XDECREF(specialization);
    return function;
}

static PyObject *vectorcall(PyObject *object, PyObject *const *args, size_t count,
                            PyObject *keywords)
{
    Dispatcher *self = (Dispatcher *)object;
    if (!keywords && PyVectorcall_NARGS(count) == self->positional)
        return dispatch(self, args);
    PyObject *bound = PyObject_Vectorcall(self->bind, args, count, keywords);
    PyObject *results = bound ? dispatch(self, &PyTuple_GET_ITEM(bound, 0)) : NULL;
    Py_XDECREF(bound);
    return results;
}

static int init(PyObject *object, PyObject *args, PyObject *keywords)
{
    (void)keywords;
    Dispatcher *self = (Dispatcher *)object;
    PyObject *names, *bind, *specializations;
    if (!PyArg_ParseTuple(args, "O!OnO!", &PyTuple_Type, &names, &bind, &self->positional,
                          &PyList_Type, &specializations))
        return -1;
    Py_XSETREF(self->names, Py_NewRef(names));
    Py_XSETREF(self->bind, Py_NewRef(bind));
    Py_XSETREF(self->specializations, Py_NewRef(specializations));
    self->vectorcall = vectorcall;

    /* Before Python 3.12, a class that is written in Python does not inherit this flag. */
    if (PY_VERSION_HEX < 0x030C0000 && Py_TYPE(object)->tp_call == PyVectorcall_Call)
        Py_TYPE(object)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    return 0;
}

/* The list and the function can each break a cycle, so no `tp_clear` is needed. */
static int traverse(PyObject *object, visitproc visit, void *arg)
{
    Dispatcher *self = (Dispatcher *)object;
    Py_VISIT(self->bind);
    Py_VISIT(self->specializations);
    return 0;
}

static void dealloc(PyObject *object)
{
    Dispatcher *self = (Dispatcher *)object;
    PyObject_GC_UnTrack(object);
    Py_XDECREF(self->names);
    Py_XDECREF(self->bind);
    Py_XDECREF(self->specializations);
    Py_TYPE(object)->tp_free(object);
}

PyTypeObject DispatcherType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core.Dispatcher",
    .tp_basicsize = sizeof(Dispatcher),
    .tp_flags =
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(Dispatcher, vectorcall),
    .tp_call = PyVectorcall_Call,
    .tp_new = PyType_GenericNew,
    .tp_init = init,
    .tp_traverse = traverse,
    .tp_dealloc = dealloc,
};
