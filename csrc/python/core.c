#define IMPORTS_NUMPY
#include "python/core.h"

#include "codegen/codegen.h"
#include "ir/spelling.h"
#include "python/backend.h"
#include "python/function.h"
#include "python/handles.h"
#include "python/key.h"
#include "runtime/interrupt.h"
#include "runtime/threads.h"
#include "support/heap.h"
#include "support/limits.h"
#include "support/stack.h"
#include "transform/vectorize/schedule.h"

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

static PyObject *get_threads(PyObject *self, PyObject *args)
{
    (void)self, (void)args;
    return PyLong_FromLong(get_thread_count());
}

static PyObject *set_threads(PyObject *self, PyObject *args)
{
    (void)self;
    int count;
    if (!PyArg_ParseTuple(args, "i", &count))
        return NULL;
    set_thread_count(count);
    Py_RETURN_NONE;
}

static PyObject *exchange_work(PyObject *self, PyObject *args)
{
    (void)self;
    int work;
    return PyArg_ParseTuple(args, "i", &work) ? PyLong_FromLong(exchange_work_per_thread(work))
                                              : NULL;
}

static PyObject *exchange_width(PyObject *self, PyObject *args)
{
    (void)self;
    int width;
    return PyArg_ParseTuple(args, "i", &width) ? PyLong_FromLong(exchange_forced_width(width))
                                               : NULL;
}

static PyObject *exchange_countdown(PyObject *self, PyObject *args)
{
    (void)self;
    long long count;
    return PyArg_ParseTuple(args, "L", &count)
               ? PyLong_FromLongLong(atomic_exchange(&allocations_until_failure, count))
               : NULL;
}

static PyMethodDef functions[] = {
    {"exchange_allocations_until_failure", exchange_countdown, METH_VARARGS, NULL},
    {"exchange_forced_width", exchange_width, METH_VARARGS, NULL},
    {"exchange_work_per_thread", exchange_work, METH_VARARGS, NULL},
    {"thread_count", get_threads, METH_NOARGS, NULL},
    {"set_thread_count", set_threads, METH_VARARGS, NULL},
    {"parse", parse, METH_VARARGS, NULL},
    {"passes", list_passes, METH_NOARGS, NULL},
    {"compile", compile, METH_VARARGS, NULL},
    {"prepare_for_inclusion", prepare_for_inclusion, METH_VARARGS, NULL},
    {"describe_function", describe_function, METH_O, NULL},
    {"inspect", inspect, METH_VARARGS, NULL},
    {"assembly_by_op", assembly_by_op, METH_VARARGS, NULL},
    {"pass_aliases", list_pass_aliases, METH_NOARGS, NULL},
    {"remarks_of", remarks_of, METH_VARARGS, NULL},
    {"direct_llvm_ir", direct_llvm_ir, METH_VARARGS, NULL},
    {"instrument", instrument, METH_VARARGS, NULL},
    {"read_recorder", read_recorder, METH_O, NULL},
    {"make_ufunc", make_ufunc, METH_VARARGS, NULL},
    {"owner_of_ufunc", owner_of_ufunc, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "vecir._core",
                                 .m_doc = "The compiler. Private; see _core.pyi.", .m_size = -1,
                                 .m_methods = functions};

/* Python runs a pending call on the thread that handles signals. `threading.main_thread` may name
 * another, or a greenlet. */
static int note_main_thread(void *unused)
{
    (void)unused;
    become_main_thread();
    return 0;
}

/* threadpoolctl tells this library from others named _core by a symbol. */
__attribute__((visibility("default"))) const char vecir_core = 0;

/* What threads share is made before there can be two of them in here. */
static PyObject *make_shared_state(PyObject *self, PyObject *args)
{
    (void)self, (void)args;
    all_ops();
    bool is_made = PyArray_ImportNumPyAPI() == 0 && init_argument_type() &&
                   init_specialization_type() && init_memory_handler() && init_ufuncs() &&
                   guard_llvm();
    return is_made ? Py_None : NULL;
}

PyMODINIT_FUNC PyInit__core(void)
{
    if (!call_protected(make_shared_state, NULL, NULL))
        return NULL;
    if (Py_AddPendingCall(note_main_thread, NULL) < 0)
        return PyErr_Format(PyExc_ImportError, "Python's queue of pending calls is full");
    PyObject *module = PyModule_Create(&definition);
    PyTypeObject *types[] = {&ModuleType,   &BuilderType,        &ValueType, &BlockType,
                             &FunctionType, &DispatcherType,     &TypeType,  &KeyType,
                             &ArgumentType, &SpecializationType, &OpType};
    bool complete = module &&
                    PyModule_AddStringConstant(module, "LLVM_VERSION", llvm_version()) == 0 &&
                    PyModule_AddIntMacro(module, MAX_THREADS) == 0;
    for (int i = 0; complete && i < COUNT_OF(types); i++)
        complete = PyModule_AddType(module, types[i]) == 0;
#ifdef Py_GIL_DISABLED
    complete = complete && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) == 0;
#endif
    if (!complete)
        Py_CLEAR(module);
    return module;
}
