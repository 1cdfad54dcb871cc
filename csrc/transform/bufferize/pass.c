#include <string.h>

#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "transform/bufferize/bufferize.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"
#include "transform/tensors.h"

Summary *summary_of_callee(const Bufferizer *z, const Op *call)
{
    return map_get(&z->summaries, callee_of(call));
}

bool is_python_entry(const Bufferizer *z, const Op *function)
{
    return z->options.for_python && is_public(function);
}

/* Finding the functions. */

static bool any_is_tensor(Types types)
{
    FOR_EACH (type, types)
        if (is_tensor(type))
            return true;
    return false;
}

static bool passes_tensors(const Type *signature)
{
    return any_is_tensor(signature->inputs) || any_is_tensor(signature->results);
}

static bool holds_tensors(const Op *op)
{
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                if (touches_tensors(inner) || holds_tensors(inner))
                    return true;
    return false;
}

/* A function without a body is taken at the word of its `bufferization.access` attributes. */
static bool may_write_argument(const Op *function, int position)
{
    Attr *access = argument_attr(function, position, "bufferization.access");
    bool only_reads = access && access->text && !strstr(access->text, "write");
    return !signature_of(function)->inputs.items[position]->unranked &&
           (op_block(function, 0) || !only_reads);
}

static Summary *worst_case(const Bufferizer *z, Op *function)
{
    Type *signature = signature_of(function);
    Summary *summary = NEW(z->arena, Summary);
    *summary = (Summary){.function = function,
                         .signature = signature,
                         .writes = NEW_ARRAY(z->arena, bool, signature->inputs.count),
                         .results = NEW_ARRAY(z->arena, ResultSummary, signature->results.count)};
    Ints tensors = {0};
    for (int i = 0; i < signature->inputs.count; i++) {
        if (is_tensor(signature->inputs.items[i])) {
            PUSH(z->arena, tensors, i);
            summary->writes[i] = z->options.converts_signatures && may_write_argument(function, i);
        }
    }
    for (int i = 0; i < signature->results.count; i++)
        summary->results[i] = (ResultSummary){tensors, .may_be_new = true, .may_be_slice = true};
    return summary;
}

static void add_function(Bufferizer *z, Op *function)
{
    Summary *summary = worst_case(z, function);
    PUSH(z->arena, z->functions, summary);
    map_put(z->arena, &z->summaries, function, summary);
}

static void find_calls(Bufferizer *z)
{
    FOR_EACH (summary, z->functions)
        summary->calls.count = 0;
    FOR_EACH (summary, z->functions) {
        Ops ops = nested_ops(summary->function);
        FOR_EACH (op, ops)
            if (is_op(op, OP_FUNC_CALL) && touches_tensors(op))
                PUSH(z->arena, summary_of_callee(z, op)->calls, op);
    }
}

/* A function's type is about to change, which that of its address could not follow. */
static void refuse_addresses(const Bufferizer *z)
{
    Ops ops = nested_ops(z->module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_FUNC_CONSTANT) && passes_tensors(op_result(op)->type))
            fail(ERROR_COMPILE, op->loc,
                 "cannot take the address of a function that takes or gives tensors");
}

/* Entries. */

/* The module's own calls go to a private twin, which may update its arguments in place. */
static void split_off_twin(Bufferizer *z, const Summary *summary)
{
    Op *entry = summary->function;
    const char *name =
        unused_symbol(z->module, format(z->arena, "%s_in_place", op_text(entry, "sym_name")));
    Builder b = builder_after(entry);
    Op *twin = clone_op(&b, entry, &(Map){0});
    set_attr(twin, "sym_name", string_attr(z->ctx, name));
    set_attr(twin, "sym_visibility", string_attr(z->ctx, "private"));
    add_function(z, twin);
    Ops ops = nested_ops(z->module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_FUNC_CALL) && callee_of(op) == entry)
            set_attr(op, "callee", symbol_attr(z->ctx, name));
}

static void mark_tensor_arguments(Op *entry)
{
    Context *ctx = entry->ctx;
    FOR_EACH (arg, op_block(entry, 0)->args) {
        if (!is_tensor(arg->type))
            continue;
        set_argument_attr(entry, arg->position, TENSOR_ATTR, unit_attr(ctx));
        if (!argument_attr(entry, arg->position, WRITABLE_ATTR))
            set_argument_attr(entry, arg->position, WRITABLE_ATTR, int_attr(bool_type(ctx), 0));
    }
}

static void prepare_entries(Bufferizer *z)
{
    FOR_EACH (summary, z->functions) {
        if (!is_public(summary->function))
            continue;
        if (summary->calls.count)
            split_off_twin(z, summary);
        mark_tensor_arguments(summary->function);
    }
    find_calls(z);
}

/* The passes. */

/* The analysis knows only the plain loops and branches. */
static bool carries_tensors_through_other_regions(Op *module)
{
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (op->regions.count && !is_linalg(op) && !passes_values_on(op) && touches_tensors(op))
            return true;
    return false;
}

static void bufferize(Op *module, BufferizeOptions options)
{
    if (!module->ctx->has_tensors)
        return;
    hoist_modules(module);
    run_pipeline(module, "resolve-casts,lower-ml-program,lower-tensor-ops,generalize-linalg",
                 &generic_target, NULL);
    if (carries_tensors_through_other_regions(module))
        run_pipeline(module, "lower-affine,lower-control-flow", &generic_target, NULL);
    Bufferizer z = {
        .ctx = module->ctx, .arena = module->ctx->arena, .module = module, .options = options};
    FOR_EACH_OP (op, op_block(module, 0)) {
        if (is_op(op, OP_MODULE))
            bufferize(op, options);
        else if (is_op(op, OP_FUNC_FUNC) && (passes_tensors(signature_of(op)) || holds_tensors(op)))
            add_function(&z, op);
    }
    if (z.functions.count == 0)
        return;
    if (options.converts_signatures)
        refuse_addresses(&z);
    FOR_EACH (summary, z.functions)
        prepare_function(summary->function);
    find_calls(&z);
    if (options.for_python)
        prepare_entries(&z);
    place_copies(&z);
    if (options.only_annotates)
        return;

    infer_layouts(&z);
    FOR_EACH (summary, z.functions)
        if (options.converts_signatures)
            convert_signature(&z, summary);
    FOR_EACH (summary, z.functions) {
        if (op_block(summary->function, 0)) {
            convert_tensors(&z, summary->function);
            release_buffers(&z, summary->function);
        }
    }
}

void bufferize_for_python(Op *module, const PassInput *input)
{
    (void)input;
    bufferize(module, (BufferizeOptions){.converts_signatures = true,
                                         .for_python = true,
                                         .marks_disjoint_outputs = true});
}

void bufferize_bodies(Op *module)
{
    bufferize(module,
              (BufferizeOptions){.marks_disjoint_outputs = true, .layout = LAYOUT_IDENTITY});
}

/* The analysis needs to see every use of a tensor, so a filter may not leave any out. */
static void refuse_filtered_ops(Op *module, const char *dialects)
{
    Arena *arena = module->ctx->arena;
    const char *allowed = format(arena, ",%s,func,", dialects);
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops) {
        const char *name = op->def->name;
        if (touches_tensors(op) &&
            !strstr(allowed, format(arena, ",%.*s,", (int)strcspn(name, "."), name)))
            fail(ERROR_COMPILE, op->loc,
                 "cannot bufferize part of a module: 'dialect-filter' leaves out '%s'", name);
    }
}

void one_shot_bufferize(Op *module, const PassInput *input)
{
    BufferizeOptions options = {.converts_signatures =
                                    read_flag(input, "bufferize-function-boundaries"),
                                .always_copies = read_flag(input, "copy-before-write"),
                                .only_annotates = read_flag(input, "test-analysis-only")};
    Names layouts = NAMES("infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map");
    int of_signatures = read_choice(input, "function-boundary-type-conversion", layouts);
    int of_tensors = 1 + read_choice(input, "unknown-type-conversion", SLICE(layouts, 1, 3));
    options.layout = (BoundaryLayout)(options.converts_signatures ? of_signatures : of_tensors);
    if (named_get(input->options, "dialect-filter"))
        refuse_filtered_ops(module, named_get(input->options, "dialect-filter")->text);
    bufferize(module, options);
}
