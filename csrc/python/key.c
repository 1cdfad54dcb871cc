#include "python/key.h"

#include <numpy/arrayscalars.h>

#include "dialect/vecir/vecir.h"
#include "python/function.h"

/* Describing arrays. */

static Order order_of(PyArrayObject *array)
{
    if (PyArray_IS_C_CONTIGUOUS(array) || !is_native_array(array))
        return ORDER_C;
    if (PyArray_STRIDE(array, PyArray_NDIM(array) - 1) == PyArray_ITEMSIZE(array))
        return ORDER_ROWS;
    return PyArray_STRIDE(array, 0) == PyArray_ITEMSIZE(array) ? ORDER_COLUMNS : ORDER_ANY;
}

/* Short rows, such as points or pixels, get code for their exact length, if there are enough of
 * them to be worth compiling it. 0 for any other array. */
static uint8_t short_row_length(PyArrayObject *array)
{
    enum { LONGEST_ROW = 8, FEWEST_ROWS = 32 };
    int last = PyArray_NDIM(array) - 1;
    if (last < 1 || PyArray_DIM(array, last) > LONGEST_ROW)
        return 0;
    npy_intp rows = PyArray_MultiplyList(PyArray_DIMS(array), last);
    return rows >= FEWEST_ROWS ? (uint8_t)PyArray_DIM(array, last) : 0;
}

/* The sizes only guide the compiler, on 32-bit indices and prefetching. Its code tests again. */
static Traits traits_of(PyArrayObject *array)
{
    npy_intp bytes = 0;
    for (int d = 0; d < PyArray_NDIM(array); d++)
        bytes += PyArray_DIM(array, d) * labs(PyArray_STRIDE(array, d));
    bool is_uncached = bytes >= UNCACHED_BYTES;
    return (Traits){.sort = SORT_ARRAY,
                    .count = (uint16_t)PyArray_NDIM(array),
                    .order = order_of(array),
                    .row_length = short_row_length(array),
                    .is_uncached = is_uncached,
                    .is_large = is_uncached && bytes >= PyArray_ITEMSIZE(array) * SMALL_ELEMENTS};
}

/* Whether indexing this object, which NumPy can convert, gives Python's own numbers. */
static bool has_python_items(PyObject *object)
{
    return PyRange_Check(object) ||
           (PyObject_CheckBuffer(object) && !PyObject_HasAttrString(object, "__array__"));
}

/* Flattening. */

static bool add(Flattened *flat, Traits traits, void *detail, PyObject *leaf)
{
    if (flat->count == MOST_ENTRIES) {
        PyErr_Format(PyExc_TypeError,
                     "a kernel takes at most %d values, counting tuples and their items",
                     MOST_ENTRIES);
        return false;
    }
    flat->entries[flat->count++] = (KeyEntry){traits, Py_NewRef(detail)};
    if (leaf)
        flat->leaves[flat->leaf_count++] = Py_NewRef(leaf);
    return true;
}

static bool add_array(Flattened *flat, PyArrayObject *array, bool has_python_items, PyObject *name)
{
    if (PyArray_NDIM(array) > MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "%U has more than %d dimensions", name, MAX_RANK);
        return false;
    }
    Traits traits = traits_of(array);
    traits.has_python_items = has_python_items;
    return add(flat, traits, PyArray_DESCR(array), (PyObject *)array);
}

static bool add_int(Flattened *flat, PyObject *integer, PyObject *name)
{
    int overflow;
    PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (!overflow)
        return add(flat, (Traits){.sort = SORT_NUMBER}, Py_TYPE(integer), integer);
    PyErr_Format(PyExc_OverflowError,
                 "%U does not fit in 64 signed bits; pass an np.uint64 or a float", name);
    return false;
}

static bool add_numpy_scalar(Flattened *flat, PyObject *scalar)
{
    PyArray_Descr *dtype = PyArray_DescrFromScalar(scalar);
    bool added = dtype && add(flat, (Traits){.sort = SORT_NUMBER}, dtype, scalar);
    Py_XDECREF(dtype);
    return added;
}

static bool add_tuple(Flattened *flat, PyObject *tuple, PyObject *name)
{
    Traits traits = {.sort = SORT_TUPLE, .count = (uint16_t)PyTuple_GET_SIZE(tuple)};
    bool added = add(flat, traits, Py_TYPE(tuple), NULL);
    for (Py_ssize_t i = 0; added && i < PyTuple_GET_SIZE(tuple); i++)
        added = flatten(flat, PyTuple_GET_ITEM(tuple, i), name);
    return added;
}

/* Numba's typed list counts too. */
static bool is_list(PyObject *object)
{
    return PyList_Check(object) || (strcmp(Py_TYPE(object)->tp_name, "List") == 0 &&
                                    PyObject_HasAttrString(object, "_list_type"));
}

static bool add_list(Flattened *flat, PyObject *list, PyObject *name)
{
    if (!flat->lent && !(flat->lent = PyDict_New()))
        return false;
    PyObject *packed = call_package("vecir._calls.lists", "pack", "(OOO)", list, name, flat->lent);
    if (!packed)
        return false;
    Py_ssize_t count = PyTuple_GET_SIZE(packed) - 1;
    Traits traits = {.sort = SORT_LIST, .count = (uint16_t)count};
    bool added = add(flat, traits, PyTuple_GET_ITEM(packed, 0), NULL);
    for (Py_ssize_t i = 1; added && i <= count; i++)
        added = flatten(flat, PyTuple_GET_ITEM(packed, i), name);
    Py_DECREF(packed);
    return added;
}

static bool is_constant(PyObject *object)
{
    return object == Py_None || PyUnicode_Check(object) || PyArray_DescrCheck(object) ||
           PyCallable_Check(object);
}

bool flatten(Flattened *flat, PyObject *object, PyObject *name)
{
    if (PyArray_CheckExact(object))
        return add_array(flat, (PyArrayObject *)object, false, name);
    if (PyLong_Check(object))
        return add_int(flat, object, name);
    if (PyFloat_CheckExact(object))
        return add(flat, (Traits){.sort = SORT_NUMBER}, Py_TYPE(object), object);
    if (is_constant(object))
        return add(flat, (Traits){.sort = SORT_CONSTANT}, object, NULL);
    if (PyArray_IsScalar(object, Generic))
        return add_numpy_scalar(flat, object);
    if (PyFloat_Check(object) || PyComplex_Check(object))
        return add(flat, (Traits){.sort = SORT_NUMBER}, Py_TYPE(object), object);
    if (PyTuple_Check(object))
        return add_tuple(flat, object, name);
    if (PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__members__")) /* of an Enum */
        return add(flat, (Traits){.sort = SORT_CONSTANT}, object, NULL);
    if (is_list(object))
        return add_list(flat, object, name);
    const char *spelled = PyUnicode_AsUTF8(name);
    PyArrayObject *array = spelled ? as_array(object, spelled) : NULL;
    bool added = array && add_array(flat, array, has_python_items(object), name);
    Py_XDECREF(array);
    return added;
}

void shorten(Flattened *flat, int count, int leaf_count)
{
    while (flat->count > count)
        Py_DECREF(flat->entries[--flat->count].detail);
    while (flat->leaf_count > leaf_count)
        Py_DECREF(flat->leaves[--flat->leaf_count]);
    if (count == 0)
        Py_CLEAR(flat->lent);
}

/* Comparing. */

/* By their bits, so that a NaN equals itself and the two zeros differ. */
static bool are_same_scalars(PyObject *a, PyObject *b)
{
    if (PyFloat_Check(a))
        return encode_float(FLOAT_F64, PyFloat_AS_DOUBLE(a)) ==
               encode_float(FLOAT_F64, PyFloat_AS_DOUBLE(b));
    npy_clongdouble values[2] = {0}; /* the largest of NumPy's numbers */
    PyArray_ScalarAsCtype(a, &values[0]);
    PyArray_ScalarAsCtype(b, &values[1]);
    return memcmp((char *)&values[0], (char *)&values[1], sizeof values[0]) == 0;
}

static bool are_same_tuples(PyObject *a, PyObject *b)
{
    bool same = PyTuple_GET_SIZE(a) == PyTuple_GET_SIZE(b);
    for (Py_ssize_t i = 0; same && i < PyTuple_GET_SIZE(a); i++)
        same = is_same_constant(PyTuple_GET_ITEM(a, i), PyTuple_GET_ITEM(b, i));
    return same;
}

static bool are_same_views(PyArrayObject *a, PyArrayObject *b)
{
    return PyArray_DATA(a) == PyArray_DATA(b) && PyArray_SAMESHAPE(a, b) &&
           PyArray_CompareLists(PyArray_STRIDES(a), PyArray_STRIDES(b), PyArray_NDIM(a)) &&
           PyArray_FLAGS(a) == PyArray_FLAGS(b) && PyArray_DESCR(a) == PyArray_DESCR(b);
}

bool is_same_constant(PyObject *a, PyObject *b)
{
    if (a == b || !Py_IS_TYPE(a, Py_TYPE(b)))
        return a == b;
    if (PyFloat_Check(a) || PyArray_IsScalar(a, Inexact))
        return are_same_scalars(a, b);
    if (PyArray_Check(a))
        return are_same_views((PyArrayObject *)a, (PyArrayObject *)b);
    if (PyArray_IsScalar(a, Timedelta)) /* an equal one may have another unit */
        return false;
    if (PyArray_IsScalar(a, Void))
        return PyArrayScalar_VAL(a, Void) == PyArrayScalar_VAL(b, Void);
    if (PyTuple_Check(a))
        return are_same_tuples(a, b);
    bool has_value = PyLong_Check(a) || PyUnicode_Check(a) || PyBytes_Check(a) ||
                     PyArray_DescrCheck(a) || PyArray_IsScalar(a, Integer) || PyMethod_Check(a);
    int equal = has_value ? PyObject_RichCompareBool(a, b, Py_EQ) : false;
    if (equal < 0)
        PyErr_Clear();
    return equal > 0;
}

static bool are_same_entries(const KeyEntry *a, const KeyEntry *b, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; i < count; i++)
        if (memcmp(&a[i].traits, &b[i].traits, sizeof(Traits)) != 0 ||
            (a[i].detail != b[i].detail && !is_same_constant(a[i].detail, b[i].detail)))
            return false;
    return true;
}

/* The key as a Python object. */

typedef struct {
    PyObject_VAR_HEAD KeyEntry entries[];
} Key;

bool matches_key(const Flattened *flat, int first, PyObject *key)
{
    return Py_SIZE(key) == flat->count - first &&
           are_same_entries(flat->entries + first, ((Key *)key)->entries, Py_SIZE(key));
}

PyObject *new_key(const Flattened *flat)
{
    Key *key = (Key *)PyType_GenericAlloc(&KeyType, flat->count);
    for (int i = 0; key && i < flat->count; i++)
        key->entries[i] = (KeyEntry){flat->entries[i].traits, Py_NewRef(flat->entries[i].detail)};
    return (PyObject *)key;
}

static PyObject *key_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)type, (void)keywords;
    PyObject *values, *names;
    if (!PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &values, &PyTuple_Type, &names))
        return NULL;
    Flattened flat;
    start_flattening(&flat);
    PyObject *key =
        flatten_all(&flat, PySequence_Fast_ITEMS(values), names) ? new_key(&flat) : NULL;
    shorten(&flat, 0, 0);
    return key;
}

static PyObject *key_compare(PyObject *a, PyObject *b, int op)
{
    if (!Py_IS_TYPE(b, &KeyType) || (op != Py_EQ && op != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    bool same = Py_SIZE(a) == Py_SIZE(b) &&
                are_same_entries(((Key *)a)->entries, ((Key *)b)->entries, Py_SIZE(a));
    return PyBool_FromLong(same == (op == Py_EQ));
}

PyTypeObject ArgumentType;

bool init_argument_type(void)
{
    static PyStructSequence_Field fields[] = {
        {"sort", NULL},        {"detail", NULL},           {"count", NULL},
        {"order", NULL},       {"row_length", NULL},       {"is_large", NULL},
        {"is_uncached", NULL}, {"has_python_items", NULL}, {0}};
    static PyStructSequence_Desc record = {"vecir._core.Argument", NULL, fields,
                                           COUNT_OF(fields) - 1};
    return ArgumentType.tp_name || PyStructSequence_InitType2(&ArgumentType, &record) == 0;
}

static PyObject *key_item(PyObject *key, Py_ssize_t position)
{
    static const char *const sorts[] = {"constant", "number", "array", "tuple", "list"};
    static const char *const orders[] = {"C", "rows", "columns", "any"};
    if (position < 0 || position >= Py_SIZE(key))
        return PyErr_Format(PyExc_IndexError, "the key has no entry %zd", position);
    KeyEntry entry = ((Key *)key)->entries[position];
    Traits t = entry.traits;
    return PyObject_CallFunction((PyObject *)&ArgumentType, "((sOisiNNN))", sorts[t.sort],
                                 entry.detail, t.count, orders[t.order], t.row_length,
                                 PyBool_FromLong(t.is_large), PyBool_FromLong(t.is_uncached),
                                 PyBool_FromLong(t.has_python_items));
}

static int key_traverse(PyObject *key, visitproc visit, void *arg)
{
    for (Py_ssize_t i = 0; i < Py_SIZE(key); i++)
        Py_VISIT(((Key *)key)->entries[i].detail);
    return 0;
}

static void key_dealloc(PyObject *key)
{
    PyObject_GC_UnTrack(key);
    for (Py_ssize_t i = 0; i < Py_SIZE(key); i++)
        Py_XDECREF(((Key *)key)->entries[i].detail);
    PyObject_GC_Del(key);
}

PyTypeObject KeyType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core.Key",
    .tp_basicsize = sizeof(Key),
    .tp_itemsize = sizeof(KeyEntry),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = key_new,
    .tp_as_sequence = &(PySequenceMethods){.sq_item = key_item},
    .tp_richcompare = key_compare,
    .tp_traverse = key_traverse,
    .tp_dealloc = key_dealloc,
};
