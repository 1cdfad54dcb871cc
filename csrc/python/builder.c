/* Builds a module from Python, op by op. Attributes come as text, and types as handles or as text.
 * A block is filled first and given to its op afterwards, when the op's result types are known. */
#include "python/builder.h"
#include "python/handles.h"

#include "dialect/func/func.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/parser.h"

static Op *module_of(PyObject *builder)
{
    return journal_of(builder)->root;
}

static Context *context_of(PyObject *builder)
{
    return module_of(builder)->ctx;
}

static Parser parser_of(Context *ctx, PyObject *text, Loc loc)
{
    Py_ssize_t length;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &length);
    if (!bytes) {
        PyErr_Clear();
        fail(ERROR_VERIFY, loc, "expected a type or an attribute as text");
    }
    Parser parser = parser_for(ctx, loc.file, bytes, (size_t)length);
    parser.line = loc.line;
    return parser;
}

static void expect_end(Parser *p)
{
    if (!at_end(p))
        expected(p, "nothing more");
}

static Type *type_from(PyObject *builder, PyObject *given, Loc loc)
{
    if (!PyUnicode_Check(given))
        return target_of(builder, &TypeType, given, loc);
    Parser p = parser_of(context_of(builder), given, loc);
    Type *type = parse_type(&p);
    expect_end(&p);
    return type;
}

static Types types_from(PyObject *builder, PyObject *list, Loc loc)
{
    Types types = {0};
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++)
        PUSH(context_of(builder)->arena, types, type_from(builder, PyList_GET_ITEM(list, i), loc));
    return types;
}

/* An attribute that the op declares is in its custom syntax. */
static NamedAttrs attrs_from(Context *ctx, const OpDef *def, PyObject *dict, Loc loc)
{
    NamedAttrs attrs = {0};
    PyObject *key, *text;
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &text);) {
        const char *name = parser_of(ctx, key, loc).at;
        const AttrSlot *slot = find_attr_slot(&def->slots, name, strlen(name));
        Parser p = parser_of(ctx, text, loc);
        named_set(ctx, &attrs, name, slot ? parse_slot_attr(&p, slot) : parse_attr(&p));
        expect_end(&p);
    }
    return attrs;
}

/* Either values, or one list of values for each operand slot. */
static void add_operands(PyObject *builder, OpSpec *spec, PyObject *list, Loc loc, bool is_group)
{
    Arena *arena = context_of(builder)->arena;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++) {
        PyObject *item = PyList_GET_ITEM(list, i);
        if (PyList_Check(item) && !is_group) {
            PUSH(arena, spec->groups, PyList_GET_SIZE(item));
            add_operands(builder, spec, item, loc, true);
        } else {
            PUSH(arena, spec->operands, target_of(builder, &ValueType, item, loc));
            require_defined(LAST(spec->operands), loc);
        }
    }
}

static bool encloses(const Block *outer, const Block *block)
{
    while (block && block != outer)
        block = block->region && block->region->op ? block->region->op->block : NULL;
    return block != NULL;
}

/* Either one block, or a list of them. */
static Region *region_from(PyObject *builder, PyObject *body, const Builder *b)
{
    Region *region = create_region(b->ctx);
    bool is_list = PyList_Check(body);
    for (Py_ssize_t i = 0; i < (is_list ? PyList_GET_SIZE(body) : 1); i++) {
        Block *block =
            target_of(builder, &BlockType, is_list ? PyList_GET_ITEM(body, i) : body, b->loc);
        if (block->region || encloses(block, b->block))
            fail(ERROR_VERIFY, b->loc, "a block can be the body of only one op, outside itself");
        append_block(region, block);
    }
    return region;
}

/* Blocks are nested from the outside in, or from the inside out. */
static int regions_around(const Block *block)
{
    int depth = 0;
    for (; block && block->region && block->region->op; block = block->region->op->block)
        depth++;
    return depth;
}

static void require_nesting_within(const Op *op, int levels, Loc loc)
{
    if (op->regions.count && levels <= 0)
        fail(ERROR_VERIFY, loc, "regions nest deeper than the limit of %d", MAX_NESTING);
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                require_nesting_within(inner, levels - 1, loc);
}

/* The op's block may have no parent yet, so the hook sees it as standing in the module. */
static void verify_alone(Op *op, Op *module)
{
    Block *stand_in = create_block(op->ctx, NO_TYPES);
    region_of(stand_in)->op = module;
    move_op(op, stand_in, NULL);
    if (op->def->verify)
        op->def->verify(op);
}

static void discard(void *op)
{
    erase_op(op);
}

/* With an anchor, the op is an edit: it takes the anchor's place in the source, and stands before
 * the anchor if that is in the same block. */
static PyObject *add_op_body(PyObject *self, PyObject *args)
{
    Context *ctx = context_of(self);
    PyObject *where, *operands, *types, *attrs, *bodies, *successors = NULL,
                                                         *anchor_handle = Py_None;
    const char *name;
    int verifies = false;
    Loc loc;
    if (!PyArg_ParseTuple(args, "O(sii)sO!O!O!O!|O!pO", &where, &loc.file, &loc.line, &loc.column,
                          &name, &PyList_Type, &operands, &PyList_Type, &types, &PyDict_Type,
                          &attrs, &PyList_Type, &bodies, &PyList_Type, &successors, &verifies,
                          &anchor_handle))
        return NULL;
    loc.file = intern(ctx, loc.file);
    const OpDef *def = find_op_def(ctx->ops, name);
    if (!def)
        fail(ERROR_VERIFY, loc, "the op '%s' is not supported", name);

    Op *anchor = anchor_handle == Py_None ? NULL : target_of(self, &OpType, anchor_handle, loc);
    if (anchor)
        require_editable(journal_of(self), anchor, loc);

    Builder b = builder_at_end(target_of(self, &BlockType, where, loc), loc);
    OpSpec spec = {.code = def->code,
                   .results = types_from(self, types, loc),
                   .attrs = attrs_from(ctx, def, attrs, loc)};
    add_operands(self, &spec, operands, loc, false);
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(bodies); i++)
        PUSH(ctx->arena, spec.regions, region_from(self, PyList_GET_ITEM(bodies, i), &b));
    for (Py_ssize_t i = 0; successors && i < PyList_GET_SIZE(successors); i++)
        PUSH(ctx->arena, spec.successors,
             target_of(self, &BlockType, PyList_GET_ITEM(successors, i), loc));
    Op *op = create_op(ctx, loc, spec);
    defer(discard, op); /* or a refused op would stay among the users of its operands */
    if (def->complete)
        def->complete(op);
    require_nesting_within(op, MAX_NESTING - regions_around(b.block), loc);
    verify_signature(op);
    if (verifies)
        verify_alone(op, module_of(self));

    if (anchor || b.block == op_block(module_of(self), 0))
        note_built(journal_of(self), op, loc);
    if (anchor)
        op->loc = anchor->loc;
    cancel_deferred(op);

    /* A constant may still join a block that has ended, for the blocks that follow it. */
    Op *last = b.block->last;
    bool is_late = last && has_trait(last, TRAIT_TERMINATOR) && has_trait(op, TRAIT_CONSTANT);
    move_op(op, b.block, anchor && anchor->block == b.block ? anchor : is_late ? last : NULL);
    return value_handles(self, op->results);
}
static PROTECTED(add_op)

static PyObject *function_signature_body(PyObject *self, PyObject *args)
{
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name))
        return NULL;
    Op *function = lookup_symbol(module_of(self), name);
    if (!is_function(function))
        Py_RETURN_NONE;
    PyObject *inputs = type_names(signature_of(function)->inputs);
    return Py_BuildValue("sOO", function->def->name, inputs,
                         inputs ? type_names(signature_of(function)->results) : NULL);
}
static PROTECTED(function_signature)

/* For each op but the older spellings: its name, signature and syntax, and whether it infers its
 * result types, is a terminator, and is elementwise. */
static PyObject *op_rows_body(PyObject *self, PyObject *args)
{
    (void)self, (void)args;
    const OpTable *table = all_ops();
    PyObject *rows = PyList_New(0);
    for (int code = 0; rows && code < table->count; code++) {
        const OpDef *def = table->by_code[code];
        if (def->upgrade)
            continue;
        if (!append_new(rows, Py_BuildValue("sssNNNs", def->name, def->signature,
                                            def->syntax ? def->syntax : "",
                                            PyBool_FromLong(def->infer != NULL),
                                            PyBool_FromLong(def->traits & TRAIT_TERMINATOR),
                                            PyBool_FromLong(def->traits & TRAIT_ELEMENTWISE),
                                            def->summary)))
            Py_CLEAR(rows);
    }
    return rows;
}
static PROTECTED(op_rows)

static PyObject *new_block_body(PyObject *self, PyObject *args)
{
    PyObject *types;
    if (!PyArg_ParseTuple(args, "O!", &PyList_Type, &types))
        return NULL;
    Block *block = create_block(context_of(self), types_from(self, types, (Loc){.file = ""}));
    return Py_BuildValue("NN", new_handle(self, &BlockType, block),
                         value_handles(self, block->args));
}
static PROTECTED(new_block)

static PyObject *add_argument_body(PyObject *self, PyObject *args)
{
    PyObject *block, *type;
    if (!PyArg_ParseTuple(args, "OO", &block, &type))
        return NULL;
    return new_handle(self, &ValueType,
                      add_block_arg(target_of(self, &BlockType, block, NO_LOC),
                                    type_from(self, type, (Loc){.file = ""})));
}
static PROTECTED(add_argument)

static PyObject *type_handle_body(PyObject *self, PyObject *text)
{
    return new_handle(self, &TypeType, type_from(self, text, (Loc){.file = ""}));
}
static PROTECTED(type_handle)

static PyObject *top_block(PyObject *self, PyObject *args)
{
    (void)args;
    return new_handle(self, &BlockType, op_block(module_of(self), 0));
}

static PyObject *root(PyObject *self, PyObject *args)
{
    (void)args;
    return new_handle(self, &OpType, module_of(self));
}

/* The copy leaves behind the blocks that were given to no op. */
static PyObject *finish_body(PyObject *self, PyObject *args)
{
    (void)args;
    Op *module = module_of(self);
    verify_edited(journal_of(self));
    return wrap_module(import_op(context_create(all_ops()), module));
}
static PROTECTED(finish)

PyObject *new_builder(Op *module)
{
    BuilderObject *builder = PyObject_New(BuilderObject, &BuilderType);
    if (builder) {
        builder->journal = (Journal){.root = module};
        cancel_deferred(module->ctx);
    }
    return (PyObject *)builder;
}

/* Empty, or with a copy of a module. */
static PyObject *create_body(PyObject *type, PyObject *args)
{
    (void)type;
    PyObject *original = NULL;
    if (!PyArg_ParseTuple(args, "|O!", &ModuleType, &original))
        return NULL;
    if (original)
        return new_builder(working_copy(original));
    Builder b = builder_at_end(create_block(context_create(all_ops()), NO_TYPES), NO_LOC);
    Op *module = build_op(&b, (OpSpec){.code = OP_MODULE});
    add_block(module, 0, NO_TYPES);
    return new_builder(module);
}

static PyObject *builder_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)keywords;
    return call_protected(create_body, (PyObject *)type, args);
}

static void builder_dealloc(PyObject *self)
{
    context_destroy(context_of(self));
    PyObject_Free(self);
}

static PyMethodDef builder_methods[] = {
    {"add_op", add_op, METH_VARARGS, NULL},
    {"new_block", new_block, METH_VARARGS, NULL},
    {"add_argument", add_argument, METH_VARARGS, NULL},
    {"type", type_handle, METH_O, NULL},
    {"top_block", top_block, METH_NOARGS, NULL},
    {"root", root, METH_NOARGS, NULL},
    {"erase", erase_method, METH_VARARGS, NULL},
    {"replace", replace_method, METH_VARARGS, NULL},
    {"set_operand", set_operand_method, METH_VARARGS, NULL},
    {"rewrite", rewrite_method, METH_VARARGS, NULL},
    {"include", include_method, METH_VARARGS, NULL},
    {"include_privately", include_privately_method, METH_VARARGS, NULL},
    {"function_signature", function_signature, METH_VARARGS, NULL},
    {"op_rows", op_rows, METH_NOARGS | METH_STATIC, NULL},
    {"finish", finish, METH_NOARGS, NULL},
    {0},
};

PyTypeObject BuilderType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "vecir._core.Builder",
    .tp_basicsize = sizeof(BuilderObject),
    .tp_new = builder_new,
    .tp_dealloc = builder_dealloc,
    .tp_methods = builder_methods,
};
