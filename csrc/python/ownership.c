/* Makes arrays own the buffers that compiled code has allocated, as NumPy's new arrays own theirs.
 * NumPy then frees and resizes them through the handler in this file. */
#include "python/function.h"

enum { ALIGNMENT = 64 };

static void *allocate_data(void *context, size_t bytes)
{
    (void)context;
    return new_buffer((int64_t)bytes, ALIGNMENT, false);
}

static void *allocate_zeros(void *context, size_t count, size_t size)
{
    (void)context;
    int64_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : new_buffer(bytes, ALIGNMENT, true);
}

static void *resize_data(void *context, void *buffer, size_t bytes)
{
    void *resized = allocate_data(context, bytes);
    if (resized && buffer) {
        memcpy(resized, buffer, (size_t)min_int((int64_t)bytes, buffer_bytes(buffer)));
        free_buffer(buffer);
    }
    return resized;
}

static void free_data(void *context, void *buffer, size_t bytes)
{
    (void)context, (void)bytes;
    free_buffer(buffer);
}

static PyObject *handler_capsule;

bool init_memory_handler(void)
{
    static PyDataMem_Handler handler = {
        "vecir", 1, {NULL, allocate_data, allocate_zeros, resize_data, free_data}};
    handler_capsule = PyCapsule_New(&handler, "mem_handler", NULL);
    return handler_capsule != NULL;
}

static PyArrayObject *array_over(void *buffer, PyArrayObject *view)
{
    npy_intp bytes = buffer_bytes(buffer), count = bytes / PyArray_ITEMSIZE(view);
    if (PyArray_DATA(view) == buffer && PyArray_ISONESEGMENT(view) && PyArray_NBYTES(view) == bytes)
        return (PyArrayObject *)Py_NewRef(view);
    return (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type,
                                                 (PyArray_Descr *)Py_NewRef(PyArray_DESCR(view)), 1,
                                                 &count, NULL, buffer, NPY_ARRAY_WRITEABLE, NULL);
}

PyArrayObject *adopt_buffer(void *buffer, PyArrayObject *view)
{
    PyArrayObject *owner = array_over(buffer, view);
    if (!owner) {
        free_buffer(buffer);
        return NULL;
    }
    /* NumPy has `PyArray_HANDLER` to read this field, but no function that sets it. */
    ((PyArrayObject_fields *)owner)->mem_handler = Py_NewRef(handler_capsule);
    PyArray_ENABLEFLAGS(owner, NPY_ARRAY_OWNDATA);
    return owner;
}
