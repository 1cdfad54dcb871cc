/* From the words of a frame to Python values. */
#include "python/function.h"

#include "transform/abi.h"

typedef struct {
    const Function *function;
    const uint64_t *frame;
    const Bound *bound;
    Call *call;
    int next;            /* the result to box next */
    const uint64_t *row; /* the words that stand in for the frame's from `first_word` on */
    int first_word;
    PyObject *owners; /* NULL, or the arrays that own or have lent a buffer, by its address */
} Boxing;

/* The argument whose buffer this is, or NULL. */
static const Bound *argument_with_buffer(const Boxing *boxing, uint64_t buffer)
{
    for (int i = 0; i < boxing->function->arguments.count; i++)
        if (boxing->bound[i].array &&
            boxing->frame[boxing->function->arguments.items[i].word] == buffer)
            return &boxing->bound[i];
    return NULL;
}

static bool is_same_view(PyArrayObject *a, PyArrayObject *b)
{
    bool same = PyArray_DATA(a) == PyArray_DATA(b) && PyArray_SAMESHAPE(a, b) &&
                PyArray_ITEMSIZE(a) == PyArray_ITEMSIZE(b);
    for (int d = 0; same && d < PyArray_NDIM(a); d++)
        same = PyArray_DIM(a, d) <= 1 || PyArray_STRIDE(a, d) == PyArray_STRIDE(b, d);
    return same;
}

/* Times of one type may still differ in their unit. */
static bool have_same_dtype(PyArrayObject *a, PyArrayObject *b)
{
    return PyArray_TYPE(a) == PyArray_TYPE(b) &&
           (!PyArray_ISDATETIME(a) || PyArray_EquivArrTypes(a, b));
}

static PyArrayObject *view_descriptor(const Parameter *result, const uint64_t *words,
                                      PyArray_Descr *dtype)
{
    npy_intp shape[2 * MAX_RANK], strides[2 * MAX_RANK];
    int rank = rank_of(result->type);
    int64_t scalar_bytes = INT64_C(1) << result->size_shift,
            element_bytes = byte_size(result->type->element);
    for (int d = 0; d < result->shape.count; d++) {
        shape[d] = d < rank ? (npy_intp)words[DESCRIPTOR_SIZES + d] : result->shape.items[d];
        strides[d] = d < rank
                         ? (npy_intp)(words[DESCRIPTOR_SIZES + rank + d] * (uint64_t)element_bytes)
                         : result->strides.items[d] * scalar_bytes;
    }
    uintptr_t data = words[DESCRIPTOR_BUFFER] + words[DESCRIPTOR_OFFSET] * (uint64_t)element_bytes;
    Py_INCREF(dtype);
    return (PyArrayObject *)PyArray_NewFromDescr(
        &PyArray_Type, dtype, result->shape.count, shape, strides,
        (void *)data, /* NOLINT(performance-no-int-to-ptr) */
        NPY_ARRAY_WRITEABLE, NULL);
}

static PyObject *with_base(PyArrayObject *view, PyArrayObject *base)
{
    return PyArray_SetBaseObject(view, Py_NewRef(base)) < 0 ? NULL : Py_NewRef(view);
}

/* The same elements of the caller's array, where the code has seen a copy of it. */
static PyObject *view_original(PyArrayObject *view, const Bound *argument)
{
    PyArrayObject *original = argument->array;
    PyObject *place = call_package("vecir._calls.arrays", "place_in_original", "(OOO)", view,
                                   argument->copy, original);
    npy_intp numbers[1 + 2 * MAX_RANK];
    bool is_placed = place && place != Py_None &&
                     PyArray_IntpFromSequence(place, numbers, COUNT_OF(numbers)) >= 0;
    Py_XDECREF(place);
    if (!is_placed)
        return PyErr_Occurred() ? NULL : with_base(view, argument->copy);

    PyArray_Descr *dtype = in_byte_order_of(original, PyArray_DESCR(view));
    PyObject *moved = PyArray_NewFromDescr(
        &PyArray_Type, dtype, PyArray_NDIM(view), PyArray_DIMS(view), numbers + 1,
        PyArray_BYTES(original) + numbers[0], PyArray_FLAGS(view) & NPY_ARRAY_WRITEABLE, NULL);
    if (moved)
        Py_SETREF(moved, with_base((PyArrayObject *)moved, original));
    return moved;
}

/* The argument itself, or a view of it. A part of a tensor is a value of its own. */
static PyObject *from_argument(const Boxing *boxing, PyArrayObject *view, const Bound *argument,
                               bool any_dtype)
{
    PyArrayObject *seen = argument->copy ? argument->copy : argument->array;
    if (is_same_view(view, seen) && (any_dtype || have_same_dtype(view, seen)))
        return Py_NewRef(argument->array);
    if (boxing->function->arguments.items[argument - boxing->bound].is_tensor)
        return PyArray_NewCopy(view, NPY_CORDER);
    if (!PyArray_ISWRITEABLE(argument->array))
        PyArray_CLEARFLAGS(view, NPY_ARRAY_WRITEABLE);
    return argument->copy ? view_original(view, argument) : with_base(view, seen);
}

/* A borrowed reference, or NULL with an exception set. */
static PyObject *owners_of(Boxing *boxing)
{
    if (!boxing->owners)
        boxing->owners = PyDict_New();
    return boxing->owners;
}

/* A borrowed reference to the array that already has this buffer, or NULL. */
static PyArrayObject *earlier_owner(const Boxing *boxing, void *buffer)
{
    PyObject *address = boxing->owners ? PyLong_FromVoidPtr(buffer) : NULL;
    PyObject *owner = address ? PyDict_GetItemWithError(boxing->owners, address) : NULL;
    Py_XDECREF(address);
    return owner && PyArray_Check(owner) ? (PyArrayObject *)owner : NULL;
}

static bool remember_owner(Boxing *boxing, PyArrayObject *owner)
{
    if (boxing->next == boxing->function->results.count && boxing->row == boxing->frame)
        return true;
    PyObject *address = owners_of(boxing) ? PyLong_FromVoidPtr(PyArray_DATA(owner)) : NULL;
    bool is_added = address && PyDict_SetItem(boxing->owners, address, (PyObject *)owner) == 0;
    Py_XDECREF(address);
    return is_added;
}

/* The array that owns a buffer which the call has allocated, or a view of that array. Anything
 * else, such as a global, is copied. */
static PyObject *from_buffer(Boxing *boxing, PyArrayObject *view, void *buffer)
{
    PyArrayObject *owner = (PyArrayObject *)Py_XNewRef(earlier_owner(boxing, buffer));
    if (!owner) {
        if (PyErr_Occurred())
            return NULL;
        if (!take_buffer(boxing->call, buffer))
            return PyArray_NewCopy(view, NPY_CORDER);
        owner = adopt_buffer(buffer, view);
        if (!owner || !remember_owner(boxing, owner)) {
            Py_XDECREF(owner);
            return NULL;
        }
    }
    if (owner == view || (is_same_view(view, owner) && have_same_dtype(view, owner)))
        return (PyObject *)owner;
    if (!PyArray_ISWRITEABLE(owner))
        PyArray_CLEARFLAGS(view, NPY_ARRAY_WRITEABLE);
    PyObject *part = with_base(view, owner);
    Py_DECREF(owner);
    return part;
}

/* Integers narrower than their dtype lie in memory zero-extended. */
static void extend_sign(const Parameter *result, char *element)
{
    const Type *scalar = result->scalar;
    if (!is_integer(scalar) || is_bool(scalar) || scalar->sign == UNSIGNED)
        return;
    uint64_t bits = 0;
    memcpy(&bits, element, (size_t)1 << result->size_shift);
    bits = (uint64_t)sign_extend(bits, scalar->width);
    memcpy(element, &bits, (size_t)1 << result->size_shift);
}

static PyObject *box_vector(const Parameter *result, const uint64_t *words)
{
    PyArrayObject *array = (PyArrayObject *)PyArray_SimpleNew(
        result->shape.count, (npy_intp *)result->shape.items, result->type_number);
    if (!array)
        return NULL;
    char *data = memcpy(PyArray_DATA(array), words, (size_t)PyArray_NBYTES(array));
    for (npy_intp at = 0; at < PyArray_NBYTES(array); at += PyArray_ITEMSIZE(array))
        extend_sign(result, data + at);
    return (PyObject *)array;
}

static const uint64_t *take_words(Boxing *boxing)
{
    return boxing->row +
           (boxing->function->results.items[boxing->next++].word - boxing->first_word);
}

static PyObject *box_next(Boxing *boxing, PyArray_Descr *dtype, bool any_dtype)
{
    const Parameter *result = &boxing->function->results.items[boxing->next];
    const uint64_t *words = take_words(boxing);
    if (is_vector(result->type))
        return box_vector(result, words);
    if (!is_memref(result->type)) {
        uint64_t bits = *words;
        extend_sign(result, (char *)&bits);
        return PyArray_Scalar(&bits, dtype, NULL);
    }
    PyArrayObject *view = view_descriptor(result, words, dtype);
    if (!view)
        return NULL;
    uintptr_t buffer = words[DESCRIPTOR_BUFFER];
    const Bound *argument = argument_with_buffer(boxing, buffer);
    PyObject *owned =
        argument
            ? from_argument(boxing, view, argument, any_dtype)
            : from_buffer(boxing, view, (void *)buffer); /* NOLINT(performance-no-int-to-ptr) */
    Py_DECREF(view);
    return owned;
}

/* Whether each element of that dtype fills the result's last axis. */
static bool is_row_of_words(const Parameter *result, PyArray_Descr *dtype)
{
    return PyDataType_HASFIELDS(dtype) || PyDataType_ELSIZE(dtype) > 1 << result->size_shift;
}

static PyObject *from_words(const Parameter *result, PyArrayObject *words, PyArray_Descr *dtype)
{
    if (is_vector(result->type))
        return PyArray_Scalar(PyArray_DATA(words), dtype, NULL);
    return (PyObject *)view_bytes(words, dtype, PyArray_NDIM(words) - 1, PyArray_DIMS(words),
                                  PyArray_STRIDES(words));
}

/* `spec` may be NULL. */
static PyObject *box_one(Boxing *boxing, PyObject *spec)
{
    const Parameter *result = &boxing->function->results.items[boxing->next];
    PyArray_Descr *wanted = spec && PyArray_DescrCheck(spec) ? (PyArray_Descr *)spec : NULL;
    if (wanted && !is_row_of_words(result, wanted))
        return box_next(boxing, wanted, false);
    PyArray_Descr *dtype = PyArray_DescrFromType(result->type_number);
    PyObject *boxed = box_next(boxing, dtype, true);
    Py_DECREF(dtype);
    if (boxed && wanted)
        Py_SETREF(boxed, from_words(result, (PyArrayObject *)boxed, wanted));
    else if (boxed && spec)
        Py_SETREF(boxed, PyObject_CallOneArg(spec, boxed));
    return boxed;
}

static PyObject *box(Boxing *boxing, PyObject *spec);

static PyObject *box_by_call(Boxing *boxing, PyObject *spec)
{
    PyObject *items = box(boxing, PyList_GET_ITEM(spec, 1));
    PyObject *result = items ? PyObject_CallOneArg(PyList_GET_ITEM(spec, 0), items) : NULL;
    Py_XDECREF(items);
    return result;
}

static int results_in(PyObject *spec)
{
    if (PyList_Check(spec))
        return !PyCallable_Check(PyList_GET_ITEM(spec, 0)) + results_in(PyList_GET_ITEM(spec, 1));
    if (!PyTuple_Check(spec))
        return spec != Py_None && spec != (PyObject *)&PyDict_Type;
    int count = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(spec); i++)
        count += results_in(PyTuple_GET_ITEM(spec, i));
    return count;
}

/* The results that are not chosen may hold anything, so they are never looked at. */
static PyObject *box_choice(Boxing *boxing, PyObject *constants, PyObject *other)
{
    uint64_t position = *take_words(boxing);
    if (position >= (uint64_t)PyTuple_GET_SIZE(constants))
        return box(boxing, other);
    boxing->next += results_in(other);
    return Py_NewRef(PyTuple_GET_ITEM(constants, position));
}

static PyObject *box_rows(Boxing *boxing, PyObject *spec)
{
    const uint64_t *descriptor = take_words(boxing), *outer_row = boxing->row;
    const uint64_t *rows;
    memcpy((void *)&rows, &descriptor[DESCRIPTOR_BUFFER], sizeof rows);
    int first = boxing->next, end = first + results_in(spec), outer_word = boxing->first_word;
    PyObject *list = PyList_New((Py_ssize_t)descriptor[DESCRIPTOR_SIZES]);
    for (Py_ssize_t i = 0; list && i < PyList_GET_SIZE(list); i++) {
        boxing->next = first;
        boxing->row = rows + (uint64_t)i * descriptor[DESCRIPTOR_SIZES + 1];
        boxing->first_word = first < end ? boxing->function->results.items[first].word : 0;
        PyObject *item = box(boxing, spec);
        if (item)
            PyList_SET_ITEM(list, i, item);
        else
            Py_CLEAR(list);
    }
    boxing->next = end;
    boxing->row = outer_row;
    boxing->first_word = outer_word;
    return list;
}

static PyObject *box(Boxing *boxing, PyObject *spec)
{
    if (spec == Py_None)
        Py_RETURN_NONE;
    if (spec == (PyObject *)&PyDict_Type)
        return Py_XNewRef(owners_of(boxing));
    if (spec && PyList_Check(spec) && PyList_GET_ITEM(spec, 0) == Py_None)
        return box_rows(boxing, PyList_GET_ITEM(spec, 1));
    if (spec && PyList_Check(spec) && PyTuple_Check(PyList_GET_ITEM(spec, 0)))
        return box_choice(boxing, PyList_GET_ITEM(spec, 0), PyList_GET_ITEM(spec, 1));
    if (spec && PyList_Check(spec))
        return box_by_call(boxing, spec);
    if (spec && !PyTuple_Check(spec))
        return box_one(boxing, spec);
    PyObject *tuple = PyTuple_New(spec ? PyTuple_GET_SIZE(spec) : boxing->function->results.count);
    for (Py_ssize_t i = 0; tuple && i < PyTuple_GET_SIZE(tuple); i++) {
        PyObject *item = spec ? box(boxing, PyTuple_GET_ITEM(spec, i)) : box_one(boxing, NULL);
        if (item)
            PyTuple_SET_ITEM(tuple, i, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *box_results(const Function *function, Returning returning, const uint64_t *frame,
                      const Bound *bound, Call *call)
{
    Boxing boxing = {.function = function,
                     .frame = frame,
                     .bound = bound,
                     .call = call,
                     .row = frame,
                     .owners = Py_XNewRef(returning.lent)};
    PyObject *spec = returning.spec;
    int count = function->results.count;
    PyObject *results =
        !spec && count == 1 ? box_one(&boxing, NULL) : box(&boxing, spec || count ? spec : Py_None);
    Py_XDECREF(boxing.owners);
    return results;
}
