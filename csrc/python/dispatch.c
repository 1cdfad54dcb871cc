/* The base class of Kernel. A call describes its arguments as a key, finds the function that was
 * compiled for that key, checks that the globals which it used still stand, and runs it. Python
 * is called only to bind keywords, and to compile. */
#include "python/function.h"

#include "dialect/vecir/vecir.h"

/* One word of a key: a tag, and above it a dtype's character or a tuple's length, a rank and a
 * layout, a byte each. vecir/_frontend/arguments.py reads them. */
enum { TAG_NONE, TAG_BOOL, TAG_INT, TAG_FLOAT, TAG_SCALAR, TAG_ARRAY, TAG_TUPLE };
enum { LAYOUT_C, LAYOUT_ROWS, LAYOUT_COLUMNS, LAYOUT_ANY };
enum { IS_LARGE = 4, IS_UNCACHED = 8, ROW_LENGTH_SHIFT = 4 }; /* the rest of the layout's byte */
enum { MOST_WORDS = 255 };

/* A specialization is a tuple of these. */
enum { ITEM_KEY, ITEM_FUNCTION, ITEM_FORM, ITEM_GUARDS, ITEM_HIDDEN, ITEM_HIDDEN_KEY };

typedef struct {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    PyObject *names;           /* how messages name each parameter */
    PyObject *bind;            /* takes the kernel's arguments, and returns them as a tuple */
    PyObject *specializations; /* a list */
    Py_ssize_t positional;     /* the number of arguments that need no `bind`, or -1 */
} Dispatcher;

/* The arguments with their tuples taken apart. */
typedef struct {
    uint32_t key[MOST_WORDS];
    PyObject *leaves[MOST_WORDS]; /* owned */
    int words, leaf_count;
} Flattened;

static bool is_supported(int type_number)
{
    return PyTypeNum_ISBOOL(type_number) || PyTypeNum_ISINTEGER(type_number) ||
           type_number == NPY_HALF || type_number == NPY_FLOAT || type_number == NPY_DOUBLE;
}

static uint32_t layout_of(PyArrayObject *array)
{
    if (PyArray_IS_C_CONTIGUOUS(array) || !is_native_array(array))
        return LAYOUT_C;
    if (PyArray_STRIDE(array, PyArray_NDIM(array) - 1) == PyArray_ITEMSIZE(array))
        return LAYOUT_ROWS;
    return PyArray_STRIDE(array, 0) == PyArray_ITEMSIZE(array) ? LAYOUT_COLUMNS : LAYOUT_ANY;
}

/* Whether 32-bit indices may fall short, and whether prefetching may pay. These only guide the
 * compiler: its code tests again. */
static uint32_t size_flags(PyArrayObject *array)
{
    npy_intp bytes = 0;
    for (int d = 0; d < PyArray_NDIM(array); d++)
        bytes += PyArray_DIM(array, d) * labs(PyArray_STRIDE(array, d));
    if (bytes < UNCACHED_BYTES)
        return 0;
    return IS_UNCACHED | (bytes / PyArray_ITEMSIZE(array) >= SMALL_ELEMENTS ? IS_LARGE : 0);
}

/* Points, pixels and their kind get code for their own length, if there are enough of them to pay
 * for compiling it. 0 for any other array. */
static uint32_t short_row_length(PyArrayObject *array)
{
    enum { LONGEST_ROW = 8, FEWEST_ROWS = 32 };
    int last = PyArray_NDIM(array) - 1;
    if (last < 1 || PyArray_DIM(array, last) > LONGEST_ROW || layout_of(array) != LAYOUT_C)
        return 0;
    npy_intp rows = PyArray_MultiplyList(PyArray_DIMS(array), last);
    return rows >= FEWEST_ROWS ? (uint32_t)PyArray_DIM(array, last) : 0;
}

static bool add_word(Flattened *flat, uint32_t word, PyObject *leaf)
{
    if (flat->words == MOST_WORDS) {
        PyErr_Format(PyExc_TypeError,
                     "a kernel takes at most %d values, counting tuples and their items",
                     MOST_WORDS);
        return false;
    }
    flat->key[flat->words++] = word;
    if (leaf)
        flat->leaves[flat->leaf_count++] = Py_NewRef(leaf);
    return true;
}

static bool add_typed(Flattened *flat, uint32_t word, PyArray_Descr *dtype, PyObject *leaf,
                      PyObject *name)
{
    if (is_supported(dtype->type_num))
        return add_word(flat, word | (uint32_t)dtype->type << 8, leaf);
    PyErr_Format(PyExc_TypeError,
                 "%U has dtype %S; a kernel takes bool, integers, float16, float32 and float64",
                 name, dtype);
    return false;
}

static bool add_array(Flattened *flat, PyArrayObject *array, PyObject *name)
{
    if (PyArray_NDIM(array) > MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "%U has more than %d dimensions", name, MAX_RANK);
        return false;
    }
    uint32_t layout =
        layout_of(array) | size_flags(array) | short_row_length(array) << ROW_LENGTH_SHIFT;
    uint32_t word = TAG_ARRAY | (uint32_t)PyArray_NDIM(array) << 16 | layout << 24;
    return add_typed(flat, word, PyArray_DESCR(array), (PyObject *)array, name);
}

static bool add_int(Flattened *flat, PyObject *integer, PyObject *name)
{
    int overflow;
    PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (!overflow)
        return add_word(flat, PyBool_Check(integer) ? TAG_BOOL : TAG_INT, integer);
    PyErr_Format(PyExc_OverflowError,
                 "%U does not fit in 64 signed bits; pass an np.uint64 or a float", name);
    return false;
}

static bool flatten(Flattened *flat, PyObject *object, PyObject *name)
{
    if (PyArray_CheckExact(object))
        return add_array(flat, (PyArrayObject *)object, name);
    if (object == Py_None)
        return add_word(flat, TAG_NONE, NULL);
    if (PyLong_Check(object))
        return add_int(flat, object, name);
    if (PyArray_IsScalar(object, Generic)) {
        PyArray_Descr *dtype = PyArray_DescrFromScalar(object);
        bool added = dtype && add_typed(flat, TAG_SCALAR, dtype, object, name);
        Py_XDECREF(dtype);
        return added;
    }
    if (PyFloat_Check(object))
        return add_word(flat, TAG_FLOAT, object);
    if (PyTuple_Check(object)) {
        bool added = add_word(flat, TAG_TUPLE | (uint32_t)PyTuple_GET_SIZE(object) << 8, NULL);
        for (Py_ssize_t i = 0; added && i < PyTuple_GET_SIZE(object); i++)
            added = flatten(flat, PyTuple_GET_ITEM(object, i), name);
        return added;
    }
    const char *spelled = PyUnicode_AsUTF8(name);
    PyArrayObject *array = spelled ? as_array(object, spelled) : NULL;
    bool added = array && add_array(flat, array, name);
    Py_XDECREF(array);
    return added;
}

/* Goes back to a number of words and leaves. */
static void shorten(Flattened *flat, int words, int leaf_count)
{
    flat->words = words;
    while (flat->leaf_count > leaf_count)
        Py_DECREF(flat->leaves[--flat->leaf_count]);
}

static bool flatten_all(Flattened *flat, PyObject *const *values, PyObject *names)
{
    bool added = true;
    for (Py_ssize_t i = 0; added && i < PyTuple_GET_SIZE(names); i++)
        added = flatten(flat, values[i], PyTuple_GET_ITEM(names, i));
    return added;
}

static PyObject *key_from(const Flattened *flat, int first_word)
{
    return PyBytes_FromStringAndSize((const char *)(flat->key + first_word),
                                     (Py_ssize_t)sizeof(uint32_t) * (flat->words - first_word));
}

static bool has_key(const Flattened *flat, int first_word, PyObject *key)
{
    size_t bytes = sizeof(uint32_t) * (size_t)(flat->words - first_word);
    return (size_t)PyBytes_GET_SIZE(key) == bytes &&
           memcmp(PyBytes_AS_STRING(key), flat->key + first_word, bytes) == 0;
}

/* A guard is (a dict or another object, a name, the value that it had); an absent name had `...`.
 * A property may make an equal number anew each time. */
static bool guard_holds(PyObject *guard)
{
    PyObject *owner = PyTuple_GET_ITEM(guard, 0), *name = PyTuple_GET_ITEM(guard, 1),
             *then = PyTuple_GET_ITEM(guard, 2);
    PyObject *now = PyDict_CheckExact(owner) ? Py_XNewRef(PyDict_GetItemWithError(owner, name))
                                             : PyObject_GetAttr(owner, name);
    if (!now) {
        if (PyErr_Occurred())
            PyErr_Clear();
        return then == Py_Ellipsis;
    }
    bool holds = now == then;
    if (!holds && Py_IS_TYPE(now, Py_TYPE(then)) &&
        (PyLong_CheckExact(now) || PyFloat_CheckExact(now)))
        holds = PyFloat_Check(now) ? encode_float(FLOAT_F64, PyFloat_AS_DOUBLE(now)) ==
                                         encode_float(FLOAT_F64, PyFloat_AS_DOUBLE(then))
                                   : PyObject_RichCompareBool(now, then, Py_EQ) == 1;
    Py_DECREF(now);
    return holds;
}

/* Adds the global arrays that the specialization takes as further arguments, if they are still of
 * the kinds that it was compiled for. */
static bool add_hidden_arguments(Flattened *flat, PyObject *specialization)
{
    PyObject *hidden = PyTuple_GET_ITEM(specialization, ITEM_HIDDEN);
    int words = flat->words, leaf_count = flat->leaf_count;
    bool added = true;
    for (Py_ssize_t i = 0; added && i < PyTuple_GET_SIZE(hidden); i++) {
        PyObject *pair = PyTuple_GET_ITEM(hidden, i);
        added = flatten(flat, PyTuple_GET_ITEM(pair, 1), PyTuple_GET_ITEM(pair, 0));
    }
    if (added && has_key(flat, words, PyTuple_GET_ITEM(specialization, ITEM_HIDDEN_KEY)))
        return true;
    PyErr_Clear();
    shorten(flat, words, leaf_count);
    return false;
}

/* A new reference, or NULL if there is none that is still good. */
static PyObject *find_specialization(Dispatcher *self, Flattened *flat)
{
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(self->specializations); i++) {
        PyObject *specialization = PyList_GET_ITEM(self->specializations, i);
        if (!has_key(flat, 0, PyTuple_GET_ITEM(specialization, ITEM_KEY)))
            continue;
        Py_INCREF(specialization);
        PyObject *guards = PyTuple_GET_ITEM(specialization, ITEM_GUARDS);
        bool good = true;
        for (Py_ssize_t k = 0; good && k < PyTuple_GET_SIZE(guards); k++)
            good = guard_holds(PyTuple_GET_ITEM(guards, k));
        if (good && add_hidden_arguments(flat, specialization))
            return specialization;
        Py_DECREF(specialization);
    }
    return NULL;
}

static PyObject *specialize(Dispatcher *self, Flattened *flat)
{
    PyObject *specialization =
        PyObject_CallMethod((PyObject *)self, "_specialize", "N", key_from(flat, 0));
    if (specialization && !add_hidden_arguments(flat, specialization)) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a global array changed while the kernel was being compiled");
        Py_CLEAR(specialization);
    }
    return specialization;
}

static PyObject *dispatch(Dispatcher *self, PyObject *const *values)
{
    Flattened flat;
    flat.words = flat.leaf_count = 0;
    PyObject *specialization = NULL, *results = NULL;
    if (flatten_all(&flat, values, self->names)) {
        specialization = find_specialization(self, &flat);
        specialization = specialization ? specialization : specialize(self, &flat);
    }
    if (specialization)
        results = call_function((Function *)PyTuple_GET_ITEM(specialization, ITEM_FUNCTION),
                                flat.leaves, PyTuple_GET_ITEM(specialization, ITEM_FORM));
    Py_XDECREF(specialization);
    shorten(&flat, 0, 0);
    return results;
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

static PyObject *key_of(PyObject *unused, PyObject *args)
{
    (void)unused;
    PyObject *values, *names;
    if (!PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &values, &PyTuple_Type, &names))
        return NULL;
    Flattened flat;
    flat.words = flat.leaf_count = 0;
    PyObject *key =
        flatten_all(&flat, &PyTuple_GET_ITEM(values, 0), names) ? key_from(&flat, 0) : NULL;
    shorten(&flat, 0, 0);
    return key;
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
    if (Py_TYPE(object)->tp_call == PyVectorcall_Call)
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

static PyMethodDef methods[] = {{"_key_of", key_of, METH_VARARGS | METH_STATIC, NULL}, {0}};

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
    .tp_methods = methods,
};
