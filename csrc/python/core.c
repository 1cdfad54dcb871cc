/* Crossing between Python and the compiler: values, errors, protected calls and stacks. */
#include "python/core.h"

#include "ir/spelling.h"
#include "python/handles.h"
#include "runtime/interrupt.h"
#include "support/limits.h"
#include "support/stack.h"

PyObject *to_str(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

bool append_new(PyObject *list, PyObject *item)
{
    bool added = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return added;
}

PyObject *type_names(Types types)
{
    PyObject *names = defer_decref(PyList_New(0));
    FOR_EACH (type, types)
        if (!names || !append_new(names, to_str(type_text(type))))
            return NULL;
    return names;
}

PyObject *call_package(const char *module, const char *function, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    PyObject *args = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *imported = args ? PyImport_ImportModule(module) : NULL;
    PyObject *callable = imported ? PyObject_GetAttrString(imported, function) : NULL;
    PyObject *result = callable ? PyObject_Call(callable, args, NULL) : NULL;
    Py_XDECREF(args);
    Py_XDECREF(imported);
    Py_XDECREF(callable);
    return result;
}

static void raise_error(const Error *error)
{
    static const char *const classes[] = {[ERROR_PARSE] = "ParseError",
                                          [ERROR_VERIFY] = "VerifyError",
                                          [ERROR_COMPILE] = "CompileError"};
    if (error->kind == ERROR_MEMORY) {
        PyErr_NoMemory();
        return;
    }
    PyObject *exception =
        error->kind == ERROR_OPTION
            ? PyObject_CallFunction(PyExc_ValueError, "N", to_str(error->message))
            : call_package("vecir._errors", classes[error->kind], "(NNii)", to_str(error->message),
                           to_str(error->file), error->line, error->column);
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
}

typedef struct {
    PyCFunction body;
    PyObject *self, *args, *result;
} Entry;

static void enter(void *data)
{
    Entry *entry = data;
    entry->result = entry->body(entry->self, entry->args);
}

bool protect_holding(PyObject *object, void (*body)(void *data), void *data, Error *error)
{
    (void)object; /* With the GIL, CPython's macro drops its argument. */
    bool succeeded;
    Py_BEGIN_CRITICAL_SECTION(is_handle(object) ? handle_builder(object) : object);
    succeeded = protect(body, data, error);
    Py_END_CRITICAL_SECTION();
    return succeeded;
}

static PyObject *enter_protected(void *data)
{
    Entry *entry = data;
    bool is_method = entry->self && !PyModule_Check(entry->self) && !PyType_Check(entry->self);
    Error error;
    if (!(is_method ? protect_holding(entry->self, enter, entry, &error)
                    : protect(enter, entry, &error)))
        raise_error(&error);
    return entry->result;
}

PyObject *call_protected(PyCFunction body, PyObject *self, PyObject *args)
{
    /* Enough to read, verify and print the deepest nesting. Passes and LLVM ask for their own. */
    enum { NEEDED = MAX_NESTING * 2048 };
    Entry entry = {body, self, args, NULL};
    return stack_room() < NEEDED ? call_on_new_stack(enter_protected, &entry, NULL)
                                 : enter_protected(&entry);
}

typedef struct {
    PyObject *(*body)(void *data);
    void *data;
    Cancellation *cancellation; /* NULL unless the waiting thread is to handle signals */
    PyObject *result, *exception[3];
} Handover;

static void take_over(void *data)
{
    Handover *h = data;
    PyGILState_STATE state = PyGILState_Ensure();
    h->result = h->body(h->data);
    PyErr_Fetch(&h->exception[0], &h->exception[1], &h->exception[2]);
    PyGILState_Release(state);
}

/* What a handler raises stays set in this thread. */
static bool watch_signals(void *data)
{
    Handover *h = data;
    if (!h->cancellation || h->cancellation->is_requested)
        return true;
    pid_t process = getpid();
    PyGILState_STATE state = PyGILState_Ensure();
    bool has_raised = PyErr_CheckSignals() < 0, has_forked = getpid() != process;
    if (has_raised)
        cancel(h->cancellation);
    else if (has_forked)
        PyErr_SetString(PyExc_RuntimeError,
                        "this call ran on another thread for lack of stack, and cannot go on in a "
                        "child of fork; raise the stack's limit to 2 MB or more");
    PyGILState_Release(state);
    return !has_forked;
}

PyObject *call_on_new_stack(PyObject *(*body)(void *data), void *data, Cancellation *cancellation)
{
    Handover h = {body, data, .cancellation = is_main_thread() ? cancellation : NULL};
    PyThreadState *thread = PyEval_SaveThread();
    bool ran = watch_on_new_stack(take_over, watch_signals, &h);
    PyEval_RestoreThread(thread);
    if (PyErr_Occurred()) {
        Py_XDECREF(h.result);
        for (int i = 0; i < COUNT_OF(h.exception); i++)
            Py_XDECREF(h.exception[i]);
        return NULL;
    }
    PyErr_Restore(h.exception[0], h.exception[1], h.exception[2]);
    return ran ? h.result : PyErr_NoMemory();
}

static void decref(void *object)
{
    Py_DECREF((PyObject *)object);
}

PyObject *defer_decref(PyObject *object)
{
    defer(decref, object);
    return object;
}
