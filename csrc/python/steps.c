#include "python/steps.h"

#include "ir/verify.h"
#include "python/builder.h"
#include "text/printer.h"

static void record_stage(void *list, const char *name, Op *module)
{
    verify(module);
    const char *text = op_to_text(module->ctx->arena, module, false);
    if (!append_new(list, Py_BuildValue("NN", to_str(name), to_str(text))))
        fail_out_of_memory();
}

Observer stage_recorder(PyObject *list)
{
    return (Observer){record_stage, list};
}

/* The earlier context and the builder last as long as the protected call, and so do the texts. */
static void carry_remarks(Context *from, Context *to, const Journal *journal, const char *name)
{
    PUSH_ALL(to->arena, to->remarks, from->remarks);
    const char *text = format(to->arena, "rewritten by %s", name);
    Loc last = NO_LOC;
    FOR_EACH (edit, journal->edits) {
        /* Constants are shared by many lines, and keep the place of only one. */
        Loc loc = edit.op->loc;
        bool is_own = (edit.kind == EDIT_BUILT && !has_trait(edit.op, TRAIT_SYMBOL)) ||
                      (edit.kind == EDIT_ERASED && !has_trait(edit.op, TRAIT_CONSTANT));
        if (is_own && (loc.file != last.file || loc.line != last.line))
            add_remark(to, last = loc, false, text);
    }
}

static bool run_function(Op **module, const char *name, PyObject *function)
{
    PyObject *builder = defer_decref(new_builder(import_op(context_create(all_ops()), *module)));
    PyObject *result = builder ? defer_decref(PyObject_CallOneArg(function, builder)) : NULL;
    if (!result)
        return false;
    if (!Py_IS_TYPE(result, &ModuleType))
        fail(ERROR_OPTION, NO_LOC, "the pass %s gave no module", name);
    if (journal_of(builder)->edits.count) {
        Op *edited = working_copy(result);
        carry_remarks((*module)->ctx, edited->ctx, journal_of(builder), name);
        *module = edited;
    }
    return true;
}

bool run_steps(Op **module, PyObject *steps, const Target *target, const Observer *observer)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(steps); i++) {
        PyObject *step = PyTuple_GET_ITEM(steps, i), *function;
        const char *text;
        if (PyUnicode_Check(step)) {
            if (!PyArg_Parse(step, "s", &text))
                return false;
            run_pipeline(*module, text, target, observer);
        } else {
            if (!PyArg_ParseTuple(step, "sO", &text, &function) ||
                !run_function(module, text, function))
                return false;
            if (observer)
                observer->after_pass(observer->data, text, *module);
        }
    }
    return true;
}
