/* Copies other modules' functions into a module that is being built, and builds calls of them. */
#include "python/builder.h"

#include "dialect/func/func.h"
#include "ir/spelling.h"
#include "python/compile.h"
#include "text/printer.h"
#include "transform/passes.h"

static const char *symbol_of(const Op *op)
{
    return op_attr(op, "sym_name") ? op_text(op, "sym_name") : NULL;
}

/* A symbol that came in before, by any way, is not copied again. */
static void copy_symbols(Journal *journal, Op *other)
{
    Builder b = builder_at_end(op_block(journal->root, 0), NO_LOC);
    Map mapping = {0};
    FOR_EACH_OP (op, op_block(other, 0)) {
        Op *twin = symbol_of(op) ? lookup_symbol(journal->root, symbol_of(op)) : NULL;
        if (!twin)
            note_built(journal, clone_op(&b, op, &mapping), NO_LOC);
        else if (!equal(op_to_text(b.arena, twin, true), op_to_text(b.arena, op, true)))
            fail(ERROR_VERIFY, NO_LOC, "the module already has another @%s", symbol_of(op));
    }
}

static PyObject *include_method_body(PyObject *self, PyObject *args)
{
    PyObject *other;
    if (!PyArg_ParseTuple(args, "O!", &ModuleType, &other))
        return NULL;
    copy_symbols(journal_of(self), working_copy(other));
    Py_RETURN_NONE;
}
PROTECTED(include_method)

/* A function without a body is known to the runtime by its name. */
static bool is_definition(const Op *op)
{
    return symbol_of(op) && (!is_function(op) || op_block(op, 0));
}

static bool is_free_suffix(Op *module, Op *other, const char *suffix)
{
    FOR_EACH_OP (op, op_block(other, 0))
        if (is_definition(op) &&
            lookup_symbol(module, format(op->ctx->arena, "%s%s", symbol_of(op), suffix)))
            return false;
    return true;
}

static void make_private(Op *module, const char *suffix)
{
    Context *ctx = module->ctx;
    Map renamed = {0};
    FOR_EACH_OP (op, op_block(module, 0)) {
        if (!is_definition(op))
            continue;
        const char *name = format(ctx->arena, "%s%s", symbol_of(op), suffix);
        map_put(ctx->arena, &renamed, symbol_attr(ctx, symbol_of(op)), symbol_attr(ctx, name));
        set_attr(op, "sym_name", string_attr(ctx, name));
        if (is_op(op, OP_LLVM_FUNC))
            set_attr(op, "linkage", dialect_attr(ctx, "llvm.linkage", "internal"));
        else if (is_op(op, OP_FUNC_FUNC))
            set_attr(op, "sym_visibility", string_attr(ctx, "private"));
    }
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        FOR_EACH (attr, op->attrs)
            if (map_get(&renamed, attr.value))
                set_attr(op, attr.name, map_get(&renamed, attr.value));
}

static PyObject *include_privately_method_body(PyObject *self, PyObject *args)
{
    PyObject *given;
    if (!PyArg_ParseTuple(args, "O!", &ModuleType, &given))
        return NULL;
    Op *other = working_copy(given);
    run_pipeline(other, "flatten-modules", &generic_target, NULL);
    const char *suffix = NULL;
    for (int n = 1; !suffix || !is_free_suffix(journal_of(self)->root, other, suffix); n++)
        suffix = format(other->ctx->arena, ".copy%d", n);
    make_private(other, suffix);
    copy_symbols(journal_of(self), other);
    return to_str(suffix);
}
PROTECTED(include_privately_method)

/* Loops are left for the caller's optimizer, unless the job's passes expect the vector IR. */
static PyObject *prepare_for_inclusion_body(PyObject *self, PyObject *args)
{
    (void)self;
    Job job;
    if (!read_job(args, &job))
        return NULL;
    if (PyTuple_GET_SIZE(job.steps) == 0)
        run_early_phases(&job, job.inserts_checks, NULL);
    else if (run_to_vector_ir(&job, NULL))
        prepare_for_lowering(&job, NULL);
    return PyErr_Occurred() ? NULL : wrap_module(job.module);
}
PROTECTED(prepare_for_inclusion)

/* A borrowed list. An argument that was a tensor has the type "tensor", not its memref's. */
static PyObject *describe_parameters(Parameters parameters)
{
    PyObject *list = defer_decref(PyList_New(0));
    FOR_EACH (parameter, parameters) {
        const char *type = parameter.is_tensor ? "tensor" : type_text(parameter.type);
        if (!list || !append_new(list, Py_BuildValue("zNN", parameter.name, to_str(type),
                                                     PyBool_FromLong(parameter.written))))
            return NULL;
    }
    return list;
}

static PyObject *describe_function_body(PyObject *self, PyObject *args)
{
    (void)args;
    const Function *function = (Function *)self;
    PyObject *arguments = describe_parameters(function->arguments);
    return Py_BuildValue("OO", arguments,
                         arguments ? describe_parameters(function->results) : NULL);
}

PyObject *describe_function(PyObject *self, PyObject *function)
{
    (void)self;
    return Py_IS_TYPE(function, &FunctionType)
               ? call_protected(describe_function_body, function, NULL)
               : PyErr_Format(PyExc_TypeError, "expected a compiled function");
}

/* The class of the builder's values, if `object` is one, or a tuple with one inside. */
static PyObject *class_of_values(PyObject *object, int depth)
{
    if (PyObject_HasAttrString((PyObject *)Py_TYPE(object), "_build_call"))
        return (PyObject *)Py_TYPE(object);
    PyObject *found = NULL;
    for (Py_ssize_t i = 0; !found && depth && PyTuple_Check(object) && i < Py_SIZE(object); i++)
        found = class_of_values(PyTuple_GET_ITEM(object, i), depth - 1);
    return found;
}

PyObject *build_call_instead(PyObject *callee, PyObject *const *args, Py_ssize_t count)
{
    enum { DEEPEST_TUPLE = 8 };
    PyObject *exception[3], *values = NULL;
    PyErr_Fetch(&exception[0], &exception[1], &exception[2]);
    for (Py_ssize_t i = 0; !values && i < count; i++)
        values = class_of_values(args[i], DEEPEST_TUPLE);
    PyErr_Restore(exception[0], exception[1], exception[2]);
    if (!values)
        return NULL;
    PyErr_Clear();
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++)
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(args[i]));
    return PyObject_CallMethod(values, "_build_call", "ON", callee, tuple);
}
