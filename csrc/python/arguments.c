/* From Python values to the words of a frame. */
#include "python/function.h"

#include <numpy/arrayscalars.h>

#include "transform/abi.h"

PyArrayObject *as_array(PyObject *object, const char *name)
{
    if (PyArray_CheckExact(object))
        return (PyArrayObject *)Py_NewRef(object);
    PyObject *array = call_package("vecir._calls.arrays", "as_array", "(Os)", object, name);
    if (array && !PyArray_Check(array)) {
        PyErr_Format(PyExc_TypeError, "%s must be an array", name);
        Py_CLEAR(array);
    }
    return (PyArrayObject *)array;
}

PyArray_Descr *in_byte_order_of(PyArrayObject *array, PyArray_Descr *dtype)
{
    return PyArray_ISNOTSWAPPED(array) ? (PyArray_Descr *)Py_NewRef(dtype)
                                       : PyArray_DescrNewByteorder(dtype, NPY_SWAP);
}

PyArrayObject *view_bytes(PyArrayObject *array, PyArray_Descr *dtype, int rank, npy_intp *shape,
                          npy_intp *strides)
{
    PyArray_Descr *ordered = in_byte_order_of(array, dtype);
    PyArrayObject *view = (PyArrayObject *)PyArray_NewFromDescr(
        &PyArray_Type, ordered, rank, shape, strides, PyArray_DATA(array),
        PyArray_FLAGS(array) & NPY_ARRAY_WRITEABLE, NULL);
    if (view && PyArray_SetBaseObject(view, Py_NewRef(array)) < 0)
        Py_CLEAR(view);
    return view;
}

/* Scalars. */

static bool refuse_scalar(const Parameter *parameter, PyObject *object)
{
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError))
        return false;
    PyErr_Clear();
    PyErr_Format(PyExc_TypeError, "%s must be %s, not %s", parameter->name,
                 is_float(parameter->type) ? "a float" : "an integer", Py_TYPE(object)->tp_name);
    return false;
}

static bool bind_float(const Parameter *parameter, PyObject *object, uint64_t *word)
{
    double value = PyFloat_AsDouble(object);
    if (value == -1 && PyErr_Occurred())
        return refuse_scalar(parameter, object);
    float single = (float)value;
    if (parameter->type->format == FLOAT_F32)
        memcpy(word, &single, sizeof single);
    else
        *word = encode_float(parameter->type->format, value);
    return true;
}

/* A signless integer type accepts both its signed and its unsigned range. An `index`, like a signed
 * type, accepts only the signed one. */
static bool read_bits(PyObject *integer, const Type *type, uint64_t *word)
{
    int overflow;
    int64_t value = PyLong_AsLongLongAndOverflow(integer, &overflow);
    bool takes_unsigned = type->kind == TYPE_INT && type->sign != SIGNED;
    if (overflow > 0 && takes_unsigned && type->width == 64) {
        *word = PyLong_AsUnsignedLongLong(integer);
        return !PyErr_Occurred();
    }
    *word = zero_extend(value, type->width);
    return !overflow && ((type->sign != UNSIGNED && sign_extend(*word, type->width) == value) ||
                         (takes_unsigned && value >= 0 && *word == (uint64_t)value));
}

static bool bind_integer(const Parameter *parameter, PyObject *object, uint64_t *word)
{
    bool is_time = PyArray_IsScalar(object, Datetime) || PyArray_IsScalar(object, Timedelta);
    if (is_time && parameter->type->width == 64) {
        PyArray_ScalarAsCtype(object, word);
        return true;
    }
    PyObject *integer =
        PyArray_IsScalar(object, Bool) ? PyNumber_Long(object) : PyNumber_Index(object);
    if (!integer)
        return refuse_scalar(parameter, object);
    bool fits = read_bits(integer, parameter->type, word);
    if (!fits) {
        PyErr_Clear();
        PyErr_Format(PyExc_OverflowError, "%s is %S, which does not fit in %d bits",
                     parameter->name, integer, parameter->type->width);
    }
    Py_DECREF(integer);
    return fits;
}

/* Arrays. */

static bool has_element_type(const Parameter *parameter, PyArrayObject *array)
{
    const Type *scalar = parameter->scalar;
    int given = PyArray_TYPE(array);
    if (given == parameter->type_number)
        return true;
    return is_integer(scalar) && !is_bool(scalar) &&
           (PyTypeNum_ISINTEGER(given) || PyTypeNum_ISDATETIME(given)) &&
           PyArray_ITEMSIZE(array) == 1 << parameter->size_shift &&
           scalar->sign != (PyTypeNum_ISUNSIGNED(given) ? SIGNED : UNSIGNED);
}

/* No two elements overlap if each axis's stride is at least the span of the axes with shorter
 * strides. */
static bool may_overlap_itself(PyArrayObject *array)
{
    for (int d = 0; d < PyArray_NDIM(array); d++) {
        npy_intp step = labs(PyArray_STRIDE(array, d)), spanned = PyArray_ITEMSIZE(array);
        for (int k = 0; k < PyArray_NDIM(array); k++)
            if (k != d && labs(PyArray_STRIDE(array, k)) <= step)
                spanned += labs(PyArray_STRIDE(array, k)) * (PyArray_DIM(array, k) - 1);
        if (PyArray_DIM(array, d) > 1 && step < spanned)
            return PyArray_SIZE(array) > 0;
    }
    return false;
}

/* NumPy warns of a write to what `np.broadcast_arrays` gives. A tensor whose elements overlap is
 * copied, and not written to. */
static bool check_writable(const Parameter *parameter, PyArrayObject *array)
{
    const char *name = parameter->name;
    if (!PyArray_ISWRITEABLE(array)) {
        PyErr_Format(PyExc_ValueError, "%s is written to, but it is read-only, or no array", name);
        return false;
    }
    return (parameter->is_tensor && may_overlap_itself(array)) ||
           PyArray_FailUnlessWriteable(array, name) == 0;
}

static bool check_array(const Parameter *parameter, PyArrayObject *array)
{
    const char *name = parameter->name;
    if (!has_element_type(parameter, array)) {
        PyArray_Descr *needed = PyArray_DescrFromType(parameter->type_number);
        PyErr_Format(PyExc_TypeError, "%s must have dtype %S, not %S", name, needed,
                     PyArray_DESCR(array));
        Py_DECREF(needed);
        return false;
    }
    if (PyArray_NDIM(array) != parameter->shape.count) {
        PyErr_Format(PyExc_ValueError, "%s must have %d dimension%s, not %d", name,
                     parameter->shape.count, plural(parameter->shape.count), PyArray_NDIM(array));
        return false;
    }
    for (int d = 0; d < parameter->shape.count; d++) {
        int64_t size = parameter->shape.items[d];
        if (size != DYNAMIC && size != PyArray_DIM(array, d)) {
            PyErr_Format(PyExc_ValueError, "%s must have size %lld along axis %d, not %zd", name,
                         (long long)size, d, PyArray_DIM(array, d));
            return false;
        }
    }
    return true;
}

/* The stride of an axis with one element, or of an array with none, means nothing. */
static bool has_layout(const Parameter *parameter, PyArrayObject *array)
{
    if (!is_native_array(array))
        return false;
    if (!parameter->type->layout || PyArray_SIZE(array) == 0)
        return PyArray_IS_C_CONTIGUOUS(array);
    int64_t lanes = parameter->lanes;
    for (int d = 0; d < parameter->shape.count; d++) {
        int64_t needed = parameter->strides.items[d],
                given = PyArray_STRIDE(array, d) >> parameter->size_shift;
        if (PyArray_DIM(array, d) > 1 &&
            (needed == DYNAMIC ? lanes > 1 && given % lanes : needed != given))
            return false;
    }
    return true;
}

static PyArrayObject *copy_in_layout(const Parameter *parameter, PyArrayObject *array)
{
    PyObject *strides = parameter->type->layout ? PyList_New(0) : Py_NewRef(Py_None);
    for (int d = 0; parameter->type->layout && strides && d < parameter->strides.count; d++) {
        int64_t stride = parameter->strides.items[d];
        if (!append_new(strides,
                        stride == DYNAMIC ? Py_NewRef(Py_None) : PyLong_FromLongLong(stride)))
            Py_CLEAR(strides);
    }
    return (PyArrayObject *)call_package("vecir._calls.arrays", "copy_with_strides", "(ONs)", array,
                                         strides, parameter->name);
}

/* Whether each complex number or record fills the memref's last axis. */
static bool is_packed(const Parameter *parameter, PyArrayObject *array)
{
    int rank = PyArray_NDIM(array);
    if (parameter->shape.count != rank + 1 ||
        parameter->shape.items[rank] != PyArray_ITEMSIZE(array) >> parameter->size_shift)
        return false;
    if (PyArray_ISCOMPLEX(array))
        return is_float(parameter->scalar) && parameter->shape.items[rank] == 2;
    return PyDataType_HASFIELDS(PyArray_DESCR(array)) && !PyDataType_REFCHK(PyArray_DESCR(array));
}

static PyArrayObject *as_words(const Parameter *parameter, PyArrayObject *array)
{
    npy_intp shape[2 * MAX_RANK], strides[2 * MAX_RANK];
    int rank = PyArray_NDIM(array);
    for (int d = 0; d < rank; d++)
        shape[d] = PyArray_DIM(array, d), strides[d] = PyArray_STRIDE(array, d);
    shape[rank] = parameter->shape.items[rank];
    strides[rank] = (npy_intp)1 << parameter->size_shift;
    PyArray_Descr *word = PyArray_DescrFromType(parameter->type_number);
    PyArrayObject *words = view_bytes(array, word, rank + 1, shape, strides);
    Py_DECREF(word);
    return words;
}

static bool bind_memref(const Parameter *parameter, PyObject *object, Bound *bound, uint64_t *words)
{
    PyArrayObject *array = bound->array = as_array(object, parameter->name);
    if (array && is_packed(parameter, array)) {
        bound->array = as_words(parameter, array);
        Py_SETREF(array, bound->array);
    }
    if (!array || !check_array(parameter, array) ||
        (parameter->written && !check_writable(parameter, array)))
        return false;
    if (!has_layout(parameter, array) && !(array = bound->copy = copy_in_layout(parameter, array)))
        return false;

    int rank = parameter->type->shape.count;
    int64_t lanes = parameter->lanes;
    uint64_t offset = (uint64_t)parameter->offset;
    words[DESCRIPTOR_BUFFER] =
        (uintptr_t)PyArray_DATA(array) - (offset * (uint64_t)lanes << parameter->size_shift);
    words[DESCRIPTOR_OFFSET] = offset;
    for (int d = 0; d < rank; d++) {
        int64_t stride = PyArray_STRIDE(array, d) >> parameter->size_shift;
        words[DESCRIPTOR_SIZES + d] = (uint64_t)PyArray_DIM(array, d);
        words[DESCRIPTOR_SIZES + rank + d] = (uint64_t)(lanes == 1 ? stride : stride / lanes);
    }
    return true;
}

static bool bind_complex(const Parameter *parameter, PyObject *object, uint64_t *words)
{
    Py_complex number = PyComplex_AsCComplex(object);
    if (parameter->type_number == NPY_FLOAT)
        memcpy(words, (float[]){(float)number.real, (float)number.imag}, 2 * sizeof(float));
    else
        memcpy(words, &number, sizeof number);
    return !PyErr_Occurred();
}

static bool bind_vector(const Parameter *parameter, PyObject *object, Bound *bound, uint64_t *words)
{
    bool is_pair = parameter->shape.count == 1 && parameter->shape.items[0] == 2 &&
                   (parameter->type_number == NPY_FLOAT || parameter->type_number == NPY_DOUBLE);
    if (is_pair && (PyComplex_Check(object) || PyArray_IsScalar(object, CFloat)))
        return bind_complex(parameter, object, words);
    bound->array = (PyArrayObject *)call_package(
        "vecir._calls.arrays", "as_vector", "(ONs)", object,
        PyArray_DescrFromType(parameter->type_number), parameter->name);
    if (!bound->array || !check_array(parameter, bound->array))
        return false;
    memcpy(words, PyArray_DATA(bound->array), (size_t)PyArray_NBYTES(bound->array));
    Py_CLEAR(bound->array);
    return true;
}

bool bind_argument(const Parameter *parameter, PyObject *object, Bound *bound, uint64_t *frame)
{
    uint64_t *words = frame + parameter->word;
    switch (parameter->type->kind) {
    case TYPE_MEMREF:
        return bind_memref(parameter, object, bound, words);
    case TYPE_VECTOR:
        return bind_vector(parameter, object, bound, words);
    case TYPE_FLOAT:
        return bind_float(parameter, object, words);
    default:
        return bind_integer(parameter, object, words);
    }
}

/* Sharing. */

typedef struct {
    uintptr_t start, end;
} Bytes;

static Bytes bytes_spanned(PyArrayObject *array)
{
    uintptr_t data = (uintptr_t)PyArray_DATA(array);
    Bytes bytes = {data, data + (uintptr_t)PyArray_ITEMSIZE(array)};
    for (int d = 0; d < PyArray_NDIM(array); d++) {
        npy_intp reach = PyArray_STRIDE(array, d) * (PyArray_DIM(array, d) - 1);
        *(reach < 0 ? &bytes.start : &bytes.end) += (uintptr_t)reach;
    }
    return bytes;
}

static bool may_overlap(PyArrayObject *a, PyArrayObject *b)
{
    Bytes first = bytes_spanned(a), second = bytes_spanned(b);
    return first.start < second.end && second.start < first.end && PyArray_SIZE(a) &&
           PyArray_SIZE(b);
}

/* If a written tensor overlaps one that is only read, the one that is read gets the copy. */
static bool needs_own_array(const Function *function, const Bound *bound, int tensor)
{
    const Parameter *parameters = function->arguments.items;
    bool written = parameters[tensor].written;
    for (int i = 0; i < function->arguments.count; i++)
        if (i != tensor && bound[i].array &&
            (parameters[i].written || (written && !parameters[i].is_tensor)) &&
            may_overlap(bound[tensor].array, bound[i].array))
            return true;
    return written && may_overlap_itself(bound[tensor].array);
}

bool separate_tensors(const Function *function, Bound *bound, uint64_t *frame)
{
    for (int i = 0; i < function->arguments.count; i++) {
        const Parameter *parameter = &function->arguments.items[i];
        if (!parameter->is_tensor || !needs_own_array(function, bound, i))
            continue;
        PyObject *own =
            bound[i].copy ? (PyObject *)bound[i].copy : PyArray_NewCopy(bound[i].array, NPY_CORDER);
        Py_DECREF(bound[i].array);
        bound[i] = (Bound){0};
        bool is_bound = own && bind_argument(parameter, own, &bound[i], frame);
        Py_XDECREF(own);
        if (!is_bound)
            return false;
    }
    return true;
}

bool refuse_overlapping_copies(const Function *function, const Bound *bound)
{
    const Parameter *parameters = function->arguments.items;
    for (int i = 0; i < function->arguments.count; i++) {
        for (int k = 0; k < i && bound[i].array; k++) {
            if (!bound[k].array || !(bound[i].copy || bound[k].copy) ||
                !(parameters[i].written || parameters[k].written))
                continue;
            PyObject *checked =
                call_package("vecir._calls.arrays", "refuse_overlap", "(OsOs)", bound[k].array,
                             parameters[k].name, bound[i].array, parameters[i].name);
            if (!checked)
                return false;
            Py_DECREF(checked);
        }
    }
    return true;
}
