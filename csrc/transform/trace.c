#include "transform/trace.h"

#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/gather.h"
#include "transform/abi.h"
#include "transform/analysis.h"
#include "transform/buffers.h"
#include "transform/loops/loops.h"
#include "transform/passes.h"

static void launch_in_order(Builder *b, Op *launch)
{
    Op *loop = build_for(b, build_index(b, 0), op_operand(launch, 0), build_index(b, 1), NO_VALUES);
    Builder body = builder_in(loop, 0);
    Values operands = VALUES(for_counter(loop));
    PUSH_ALL(b->arena, operands, op_named_group(launch, "args"));
    build_op(&body, (OpSpec){.code = OP_FUNC_CALL, .operands = operands, .attrs = launch->attrs});
    build_yield(&body, NO_VALUES);
    erase_op(launch);
}

void keep_to_one_thread(Op *module)
{
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops) {
        Builder b = builder_before(op);
        if (op_attr(op, PARALLEL_ATTR))
            weaken_mark_to_reorder(op, PARALLEL_ATTR);
        else if (is_op(op, OP_VECIR_THREADS_FOR))
            replace_op_with(op, build_index(&b, 1));
        else if (is_op(op, OP_VECIR_LAUNCH))
            launch_in_order(&b, op);
    }
}

/* Sites. */

typedef struct {
    Op *function;
    void *recorder;
    Sites sites;
} Tracer;

/* An op that takes a memref first and gives one makes a view, unless it allocates. */
static Value *viewed_buffer(Value *view)
{
    while (view->op && view->op->operands.count && is_memref(op_operand(view->op, 0)->type) &&
           !has_trait(view->op, TRAIT_ALLOCATES) && !view->op->regions.count)
        view = op_operand(view->op, 0);
    return view;
}

static bool is_scratch(Value *view)
{
    Op *allocation = defined_by(viewed_buffer(view), OP_MEMREF_ALLOCA);
    return allocation && op_attr(allocation, SCRATCH_ATTR);
}

/* "" unless it is a view of one of the traced function's arguments. */
static const char *argument_name(Tracer *t, Value *view)
{
    Value *buffer = viewed_buffer(view);
    if (buffer->block != op_block(t->function, 0))
        return "";
    Attr *name = argument_attr(t->function, buffer->position, NAME_ATTR);
    return name && name->text && *name->text
               ? name->text
               : format(t->function->ctx->arena, "arg%d", buffer->position);
}

static const char *buffer_name(Tracer *t, Value *buffer)
{
    Arena *arena = t->function->ctx->arena;
    if (!buffer->op)
        return argument_name(t, buffer);
    if (is_op(buffer->op, OP_MEMREF_GET_GLOBAL))
        return format(arena, "@%s", op_text(buffer->op, "name"));
    FOR_EACH_USE (use, buffer)
        if (is_op(use->user, OP_MEMREF_COPY) && *argument_name(t, op_operand(use->user, 0)))
            return format(arena, "copy of %s", argument_name(t, op_operand(use->user, 0)));
    return format(arena, "new at %s", line_of(buffer->op));
}

static int add_site(Tracer *t, Op *op, const char *buffer)
{
    PUSH(op->ctx->arena, t->sites, (Site){op, buffer});
    return t->sites.count - 1;
}

/* Events. */

#define RECORD_SYMBOL "vecir.record"

static void declare_recorder(Op *module)
{
    Context *ctx = module->ctx;
    Builder top = builder_at_start(op_block(module, 0), module->loc);
    Types inputs = {0};
    while (inputs.count < 3 + EVENT_DETAILS)
        PUSH(ctx->arena, inputs, int_type(ctx, 64));
    if (lookup_symbol(op_block(module, 0)->first, RECORD_SYMBOL))
        fail(ERROR_COMPILE, module->loc, "the name @" RECORD_SYMBOL " belongs to the runtime");
    build_llvm_function(&top, RECORD_SYMBOL, inputs, NO_TYPES, "external");
}

static void build_event(Tracer *t, Builder *b, Event event, int site, Values details)
{
    Type *word = int_type(b->ctx, 64);
    Values words = VALUES(build_int(b, word, (intptr_t)t->recorder), build_int(b, word, event),
                          build_int(b, word, site));
    for (int i = 0; i < EVENT_DETAILS; i++)
        PUSH(b->arena, words,
             i < details.count ? build_int_cast(b, details.items[i], word, false)
                               : build_zero(b, word));
    build_llvm_call(b, RECORD_SYMBOL, words, NULL);
}

static void record_buffer(Tracer *t, Builder b, Op *op, Value *buffer)
{
    if (!is_memref(buffer->type) || is_scratch(buffer))
        return;
    Layout layout = build_layout(&b, buffer);
    int site = add_site(t, op, buffer_name(t, buffer));
    build_event(t, &b, EVENT_BUFFER, site,
                VALUES(build_buffer_address(&b, buffer),
                       build_index(&b, byte_size(buffer->type->element)), layout.offset));
    for (int d = 0; d < layout.sizes.count; d++)
        build_event(t, &b, EVENT_AXIS, site,
                    VALUES(layout.sizes.items[d], layout.strides.items[d]));
}

static void build_step(Tracer *t, Builder b, int site, int64_t lanes)
{
    build_event(t, &b, EVENT_STEP, site, VALUES(build_index(&b, lanes)));
}

/* `offset` counts elements from the first one of `base`. */
static void build_touch(Tracer *t, Builder *b, int site, Value *lane, Value *base, Value *offset)
{
    offset = build_add(b, build_layout(b, base).offset, offset);
    Value *bytes = build_with_int(b, OP_ARITH_MULI, offset, byte_size(base->type->element));
    build_event(t, b, EVENT_TOUCH, site, VALUES(lane, build_buffer_address(b, base), bytes));
}

/* Accesses. */

/* The body of a `vecir.each_lane` takes one step for all of that op's lanes. */
static void record_scalar_access(Tracer *t, Builder *b, int site, Op *op, Access access)
{
    Op *each = parent_op(op);
    while (each && !is_op(each, OP_VECIR_EACH_LANE))
        each = parent_op(each);
    build_step(t, builder_before(each ? each : op), site,
               each ? element_count(op_named(each, "mask")->type) : 1);

    Values strides = build_strides(b, access.base);
    Value *offset = build_strided_offset(b, build_index(b, 0), access.indices, strides);
    build_touch(t, b, site, each ? op_block(each, 0)->args.items[0] : build_index(b, 0),
                access.base, offset);
}

/* For each lane, how many before it are on. */
static Value *build_packed_positions(Builder *b, Value *mask)
{
    Type *index = index_type(b->ctx);
    Value *flags = build_int_cast(b, build_flattened(b, mask), index, true);
    Values each = build_elements(b, flags), positions = {0};
    Value *count = build_index(b, 0);
    FOR_EACH (flag, each) {
        PUSH(b->arena, positions, count);
        count = build_add(b, count, flag);
    }
    return build_from_elements(b, flags->type, positions);
}

/* Those of a gather or a scatter that would touch the same elements. */
static Values index_vectors_of(Builder *b, Op *op, Access access)
{
    Values vectors = access.index_vectors;
    if (is_packed_access(op))
        PUSH(b->arena, vectors, build_packed_positions(b, access.mask));
    else if (!is_indexed_access(op))
        for (int d = 0; d < rank_of(access.type); d++)
            PUSH(b->arena, vectors,
                 build_coordinates(b, with_element(access.type, index_type(b->ctx)), d));
    return vectors;
}

static void record_vector_access(Tracer *t, Builder *b, int site, Op *op, Access access)
{
    access.index_vectors = index_vectors_of(b, op, access);
    if (access.index_vectors.count > access.indices.count)
        return; /* lowering refuses it */
    Value *offsets = build_flattened(b, build_element_offsets(b, access));
    Value *mask = access.mask ? build_flattened(b, access.mask) : build_all_on(b, offsets->type);
    build_step(t, *b, site, element_count(access.type));
    Builder body = builder_in(build_each_lane(b, mask, VALUES(offsets), NO_TYPES), 0);
    build_touch(t, &body, site, body.block->args.items[0], access.base, body.block->args.items[1]);
    build_vecir_yield(&body, NO_VALUES);
}

static void record_access(Tracer *t, Op *op)
{
    Access access = access_of(op);
    if (is_scratch(access.base))
        return;
    Builder b = builder_before(op);
    bool is_scalar = access.type == access.base->type->element || rank_of(access.type) == 0;
    int site = add_site(t, op, argument_name(t, access.base));
    (is_scalar ? record_scalar_access : record_vector_access)(t, &b, site, op, access);
}

Sites trace_accesses(Op *module, const char *name, void *recorder)
{
    run_pipeline(module, "lower-memref,lower-vector-ops", &generic_target, NULL);
    Op *function = lookup_symbol(op_block(module, 0)->first, name);
    if (!is_op(function, OP_FUNC_FUNC))
        fail(ERROR_COMPILE, module->loc, "cannot trace @%s, which is already lowered", name);
    Tracer t = {.function = function, .recorder = recorder};
    declare_recorder(module);
    Ops ops = nested_ops(module);
    Builder entry = builder_at_start(op_block(function, 0), function->loc);
    FOR_EACH (argument, entry.block->args)
        record_buffer(&t, entry, function, argument);
    FOR_EACH (op, ops) {
        if (is_access(op))
            record_access(&t, op);
        else if (is_op(op, OP_MEMREF_ALLOC) || is_op(op, OP_MEMREF_ALLOCA) ||
                 is_op(op, OP_MEMREF_GET_GLOBAL))
            record_buffer(&t, builder_after(op), op, op_result(op));
    }
    return t.sites;
}
