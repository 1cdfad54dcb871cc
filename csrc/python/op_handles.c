/* What Python reads of an op. One that was erased can still be read. */
#include "python/handles.h"

#include "ir/spelling.h"

#define OP_PROPERTY(name, expression)                                                              \
    static PyObject *get_##name(PyObject *self, void *unused)                                      \
    {                                                                                              \
        (void)unused;                                                                              \
        const Op *op = handle_target(self);                                                        \
        return expression;                                                                         \
    }

OP_PROPERTY(name, to_str(op->def->name))
OP_PROPERTY(place, Py_BuildValue("Ni", to_str(op->loc.file ? op->loc.file : ""), op->loc.line))
OP_PROPERTY(is_erased, PyBool_FromLong(!op->block))
OP_PROPERTY(operands, value_handles(handle_builder(self), op->operands))
OP_PROPERTY(results, value_handles(handle_builder(self), op->results))
OP_PROPERTY(parent, optional_handle(handle_builder(self), &OpType, parent_op(op)))
OP_PROPERTY(block, optional_handle(handle_builder(self), &BlockType, op->block))

static PyObject *group_ends_body(PyObject *self, PyObject *unused)
{
    (void)unused;
    const Op *op = handle_target(self);
    PyObject *ends = PyList_New(0);
    for (int i = 0; ends && i < op->def->slots.operand_count; i++)
        if (!append_new(ends, PyLong_FromLong(op->group_ends[i])))
            Py_CLEAR(ends);
    return ends;
}
static PROTECTED(group_ends)

static PyObject *attributes_body(PyObject *self, PyObject *unused)
{
    (void)unused;
    const Op *op = handle_target(self);
    PyObject *pairs = defer_decref(PyList_New(0));
    FOR_EACH (attr, op->attrs) {
        const char *text = attr_text(attr.value);
        if (!pairs || !append_new(pairs, Py_BuildValue("NN", to_str(attr.name), to_str(text))))
            return NULL;
    }
    return Py_XNewRef(pairs);
}
static PROTECTED(attributes)

/* Making a handle starts no collection of garbage, so no finalizer can edit the IR meanwhile. */
static bool append_ops(PyObject *list, PyObject *builder, const Region *region, bool is_deep)
{
    FOR_EACH (block, region->blocks) {
        FOR_EACH_OP (op, block) {
            if (!append_new(list, new_handle(builder, &OpType, op)))
                return false;
            for (int i = 0; is_deep && i < op->regions.count; i++)
                if (!append_ops(list, builder, op->regions.items[i], true))
                    return false;
        }
    }
    return true;
}

static PyObject *nested_body(PyObject *self, PyObject *unused)
{
    (void)unused;
    const Op *op = handle_target(self);
    PyObject *ops = PyList_New(0);
    for (int i = 0; ops && i < op->regions.count; i++)
        if (!append_ops(ops, handle_builder(self), op->regions.items[i], true))
            Py_CLEAR(ops);
    return ops;
}
static PROTECTED(nested)

static PyObject *describe_region(PyObject *builder, const Region *region)
{
    PyObject *ops = PyList_New(0);
    if (!ops || !append_ops(ops, builder, region, false)) {
        Py_XDECREF(ops);
        return NULL;
    }
    Values arguments = region->blocks.count ? region->blocks.items[0]->args : NO_VALUES;
    return Py_BuildValue("NN", value_handles(builder, arguments), ops);
}

static PyObject *regions_body(PyObject *self, PyObject *unused)
{
    (void)unused;
    const Op *op = handle_target(self);
    PyObject *described = PyList_New(0);
    for (int i = 0; described && i < op->regions.count; i++)
        if (!append_new(described, describe_region(handle_builder(self), op->regions.items[i])))
            Py_CLEAR(described);
    return described;
}
static PROTECTED(regions)

static PyGetSetDef properties[] = {
    {.name = "name", .get = get_name},           {.name = "place", .get = get_place},
    {.name = "is_erased", .get = get_is_erased}, {.name = "operands", .get = get_operands},
    {.name = "results", .get = get_results},     {.name = "parent", .get = get_parent},
    {.name = "block", .get = get_block},         {0}};

static PyMethodDef methods[] = {{"group_ends", group_ends, METH_NOARGS, NULL},
                                {"attributes", attributes, METH_NOARGS, NULL},
                                {"nested", nested, METH_NOARGS, NULL},
                                {"regions", regions, METH_NOARGS, NULL},
                                {0}};

PyTypeObject OpType = {HANDLE_TYPE("Op"), .tp_getset = properties, .tp_methods = methods};
