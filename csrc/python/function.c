#include "python/function.h"

#include <structmember.h>

#include "ir/spelling.h"
#include "runtime/interrupt.h"
#include "support/limits.h"
#include "support/stack.h"
#include "transform/abi.h"

/* Describing parameters. */

/* NPY_NOTYPE if NumPy has none. */
static int dtype_for(Type *scalar)
{
    static const int floats[] = {[FLOAT_F16] = NPY_HALF,
                                 [FLOAT_BF16] = NPY_NOTYPE,
                                 [FLOAT_F32] = NPY_FLOAT,
                                 [FLOAT_F64] = NPY_DOUBLE};
    static const int ints[][4] = {{NPY_INT8, NPY_INT16, NPY_INT32, NPY_INT64},
                                  {NPY_UINT8, NPY_UINT16, NPY_UINT32, NPY_UINT64}};
    if (is_float(scalar))
        return floats[scalar->format];
    if (!is_integer(scalar))
        return NPY_NOTYPE;
    return is_bool(scalar)
               ? NPY_BOOL
               : ints[scalar->sign == UNSIGNED][__builtin_ctzll((uint64_t)byte_size(scalar))];
}

static Parameter describe_parameter(Type *type, int *word)
{
    Arena *arena = type->ctx->arena;
    Type *element = element_of(type);
    Parameter parameter = {
        .type = type, .scalar = element_of(element), .word = *word, .shape = type->shape};
    parameter.type_number = type->unranked ? NPY_NOTYPE : dtype_for(parameter.scalar);
    parameter.size_shift = __builtin_ctzll((uint64_t)byte_size(parameter.scalar));
    *word += frame_words(type);
    if (is_memref(type)) {
        parameter.lanes = element_count(element);
        parameter.offset = memref_offset(type) == DYNAMIC ? 0 : memref_offset(type);
        Ints strides = memref_strides(type);
        FOR_EACH (stride, strides)
            PUSH(arena, parameter.strides, static_product(stride, parameter.lanes));
        PUSH_ALL(arena, parameter.shape, element->shape);
        PUSH_ALL(arena, parameter.strides, memref_strides(element));
    }
    return parameter;
}

static void describe_signature(Function *function, Op *entry)
{
    Context *ctx = function->ctx;
    Attr *type = op_attr(entry, ENTRY_TYPE_ATTR), *dicts = op_attr(entry, ENTRY_ARGUMENTS_ATTR);
    if (type->kind != ATTR_TYPE || type->type->kind != TYPE_FUNCTION)
        op_error(entry, "needs a function type for '" ENTRY_TYPE_ATTR "'");
    Type *signature = import_type(ctx, type->type);
    FOR_EACH (input, signature->inputs) {
        int position = function->arguments.count;
        Attr *dict =
            dicts && position < dicts->elements.count ? dicts->elements.items[position] : NULL;
        dict = dict && dict->kind == ATTR_DICT ? dict : NULL;
        Attr *name = dict_get(dict, NAME_ATTR);
        Parameter parameter = describe_parameter(input, &function->frame_words);
        parameter.name = name && name->text
                             ? format(ctx->arena, "argument '%s'", name->text)
                             : format(ctx->arena, "argument %d of %s", position, function->name);
        parameter.is_tensor = is_memref(input) && dict_get(dict, TENSOR_ATTR);
        parameter.written = dict_get(dict, WRITTEN_ATTR) &&
                            !(parameter.is_tensor && forbids_writes(dict_get(dict, WRITABLE_ATTR)));
        function->takes_tensors |= parameter.is_tensor;
        PUSH(ctx->arena, function->arguments, parameter);
    }
    FOR_EACH (result, signature->results)
        PUSH(ctx->arena, function->results, describe_parameter(result, &function->frame_words));
}

/* Calling. */

/* What the stream raises stays set in this thread, and the call ends with it. */
static bool write_to_stdout(const char *bytes, size_t length)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *none =
        call_package("vecir._calls.printing", "print_text", "(y#)", bytes, (Py_ssize_t)length);
    Py_XDECREF(none);
    PyGILState_Release(state);
    return none != NULL;
}

static bool print_in_python(const char *template, size_t length, const uint64_t *words,
                            size_t count)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *none = call_package("vecir._calls.printing", "print_words", "(y#y#)", template,
                                  (Py_ssize_t)length, words, (Py_ssize_t)(count * sizeof *words));
    Py_XDECREF(none);
    PyGILState_Release(state);
    return none != NULL;
}

static bool handle_signals(void)
{
    PyGILState_STATE state = PyGILState_Ensure();
    bool goes_on = !PyErr_Occurred() && PyErr_CheckSignals() == 0;
    PyGILState_Release(state);
    return goes_on;
}

static void raise_failure(const Failure *failure)
{
    char message[2048];
    describe_failure(failure, message, sizeof message);
    PyObject *class =
        call_package("vecir._calls.raised", "class_named", "(N)", to_str(failure->error));
    PyObject *text = class ? to_str(message) : NULL;
    if (text)
        PyErr_SetObject(class, *message ? text : NULL);
    Py_XDECREF(text);
    Py_XDECREF(class);
}

void raise_failure_of(const Call *call)
{
    raise_failure(call->failure.error ? &call->failure
                                      : &(Failure){"RuntimeError", "the function failed", 0, {0}});
}

static bool write_back(const Function *function, const Bound *bound)
{
    for (int i = 0; i < function->arguments.count; i++)
        if (bound[i].copy && function->arguments.items[i].written &&
            PyArray_CopyInto(bound[i].array, bound[i].copy) < 0)
            return false;
    return true;
}

static void *release_gil(void)
{
    return PyEval_SaveThread();
}

Call new_call(void)
{
    /* Copying is quicker than the `rep stos` that would clear a struct of this size. */
    static Call blank = {
        .write = write_to_stdout, .print = print_in_python, .handle_signals = handle_signals};
    Call call = blank;
    call.flag = flag_of_this_thread();
    return call;
}

void let_threads_run(Call *call, bool is_brief)
{
    if (!is_brief || !try_holding_gil(call, release_gil))
        call->thread_state = release_gil();
}

static PyObject *bind_and_run(Function *function, PyObject *const *args, Returning returning,
                              Bound *bound, uint64_t *frame, const Cancellation *cancellation)
{
    bool copies = false, is_brief = true;
    for (int i = 0; i < function->arguments.count; i++) {
        if (!bind_argument(&function->arguments.items[i], args[i], &bound[i], frame))
            return NULL;
        copies |= bound[i].copy != NULL;
        is_brief &= !bound[i].array || PyArray_SIZE(bound[i].array) <= BRIEF_ELEMENTS;
    }
    if (function->takes_tensors && !separate_tensors(function, bound, frame))
        return NULL;
    if (copies && !refuse_overlapping_copies(function, bound))
        return NULL;

    Call call = new_call();
    if (cancellation)
        make_cancellable(&call, cancellation);
    let_threads_run(&call, is_brief);
    int32_t failed = function->entry(&call, frame);
    if (call.thread_state)
        PyEval_RestoreThread(call.thread_state);

    PyObject *results = NULL;
    if (!PyErr_Occurred() && (!copies || write_back(function, bound))) {
        if (!failed)
            results = box_results(function, returning, frame, bound, &call);
        else
            raise_failure_of(&call);
    }
    finish_call(&call);
    return results;
}

/* `cancellation` may be NULL. */
static PyObject *call_on_this_stack(Function *function, PyObject *const *args, Returning returning,
                                    const Cancellation *cancellation)
{
    uint64_t nearby[160];
    int count = function->arguments.count;
    size_t bytes = sizeof(uint64_t) * (size_t)function->frame_words + sizeof(Bound) * (size_t)count;
    uint64_t *frame = bytes <= sizeof nearby ? nearby : PyMem_Malloc(bytes);
    if (!frame)
        return PyErr_NoMemory();
    Bound *bound = memset(frame + function->frame_words, 0, sizeof(Bound) * (size_t)count);

    PyObject *results = bind_and_run(function, args, returning, bound, frame, cancellation);
    release_bound(bound, count);
    if (frame != nearby)
        PyMem_Free(frame);
    return results;
}

typedef struct {
    Function *function;
    PyObject *const *args;
    Returning returning;
    Cancellation cancellation;
} Request;

static PyObject *call_as_requested(void *data)
{
    Request *r = data;
    return call_on_this_stack(r->function, r->args, r->returning, &r->cancellation);
}

/* With room beyond the margin, so that the function can call others too. */
bool has_stack_for_function(void)
{
    return stack_room() >= STACK_MARGIN + STACK_MARGIN / 4;
}

PyObject *call_function(Function *function, PyObject *const *args, Returning returning)
{
    if (has_stack_for_function())
        return call_on_this_stack(function, args, returning, NULL);
    Request request = {.function = function, .args = args, .returning = returning};
    prepare_cancellation(&request.cancellation, NULL);
    return call_on_new_stack(call_as_requested, &request, &request.cancellation);
}

static bool has_dtypes(const Function *function, Parameters parameters)
{
    FOR_EACH (parameter, parameters) {
        if (parameter.type_number == NPY_NOTYPE) {
            PyErr_Format(PyExc_TypeError,
                         "%s cannot be called from Python: NumPy has no dtype for one of its types",
                         function->name);
            return false;
        }
    }
    return true;
}

static PyObject *vectorcall(PyObject *self, PyObject *const *args, size_t flagged_count,
                            PyObject *keywords)
{
    Function *function = (Function *)self;
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (keywords && PyTuple_GET_SIZE(keywords))
        return PyErr_Format(PyExc_TypeError, "%s takes no keyword arguments", function->name);
    if (count != function->arguments.count)
        return PyErr_Format(PyExc_TypeError, "%s takes %d argument%s, not %zd", function->name,
                            function->arguments.count, plural(function->arguments.count), count);
    bool is_callable =
        has_dtypes(function, function->arguments) && has_dtypes(function, function->results);
    PyObject *results = is_callable ? call_function(function, args, (Returning){0}) : NULL;
    return results ? results : build_call_instead(self, args, count);
}

/* The type. */

PyObject *new_function(Op *entry, PyObject *code, void *address)
{
    Function described = {.vectorcall = vectorcall, .ctx = context_create(all_ops())};
    described.name = intern(described.ctx, op_text(entry, "sym_name"));
    memcpy((void *)&described.entry, (void *)&address, sizeof address);
    describe_signature(&described, entry);

    Function *function = PyObject_New(Function, &FunctionType);
    if (function) {
        described.ob_base = function->ob_base;
        described.code = Py_NewRef(code);
        *function = described;
        cancel_deferred(described.ctx);
    }
    return (PyObject *)function;
}

static void dealloc(PyObject *self)
{
    Function *function = (Function *)self;
    Py_DECREF(function->code);
    Py_XDECREF(function->origin);
    context_destroy(function->ctx);
    PyObject_Free(self);
}

static PyObject *get_name(PyObject *self, void *closure)
{
    (void)closure;
    return to_str(((Function *)self)->name);
}

static PyObject *repr(PyObject *self)
{
    return PyUnicode_FromFormat("<compiled function %s>", ((Function *)self)->name);
}

static PyObject *reduce(PyObject *self, PyObject *unused)
{
    (void)unused;
    return call_package("vecir._stored", "reduce", "(O)", self);
}

static PyObject *itself(PyObject *self, PyObject *unused)
{
    (void)unused;
    return Py_NewRef(self);
}

static PyMethodDef methods[] = {
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {"__copy__", itself, METH_NOARGS, NULL},
    {"__deepcopy__", itself, METH_O, NULL},
    {0},
};

static PyMemberDef members[] = {{"_origin", T_OBJECT_EX, offsetof(Function, origin), 0, NULL}, {0}};

static PyGetSetDef properties[] = {{.name = "__name__", .get = get_name}, {0}};

PyTypeObject FunctionType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core.Function",
    .tp_basicsize = sizeof(Function),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(Function, vectorcall),
    .tp_call = PyVectorcall_Call,
    .tp_dealloc = dealloc,
    .tp_repr = repr,
    .tp_methods = methods,
    .tp_members = members,
    .tp_getset = properties,
};
