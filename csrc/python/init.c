/* The module vecir._core: its table of functions, its settings, and what happens at import. */
#define IMPORTS_NUMPY
#include "python/core.h"

#include "codegen/codegen.h"
#include "python/backend.h"
#include "python/function.h"
#include "python/handles.h"
#include "python/key.h"
#include "runtime/interrupt.h"
#include "runtime/threads.h"
#include "support/heap.h"
#include "transform/vectorize/schedule.h"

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

/* Tests change these three, and put the old value back afterwards. */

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

/* What threads share is made at import, so that no two of them race to make it. */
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
