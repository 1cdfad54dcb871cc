#include "transform/loops/loops.h"

#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
#include "transform/loops/costs.h"
#include "transform/loops/flow.h"
#include "transform/loops/forms.h"
#include "transform/passes.h"

bool is_counted(const Op *loop)
{
    return is_op(loop, OP_SCF_FOR) && for_counter(loop)->type->kind == TYPE_INDEX &&
           is_constant_int(for_step(loop), 1) && !op_attr(loop, "unsignedCmp");
}

Op *loop_counted_by(const Value *value)
{
    Op *loop = value->block ? value->block->region->op : NULL;
    return is_counted(loop) && value == for_counter(loop) ? loop : NULL;
}

bool get_trip_count(const Op *loop, int64_t *count)
{
    int64_t lower, upper;
    if (!is_counted(loop) || !get_constant_int(for_lower(loop), &lower) ||
        !get_constant_int(for_upper(loop), &upper))
        return false;
    return !__builtin_sub_overflow(max_int(upper, lower), lower, count);
}

void set_iterations(Op *loop, Value *lower, Value *upper, Values inits)
{
    set_operand(loop, 0, lower);
    set_operand(loop, 1, upper);
    for (int i = 0; i < inits.count; i++)
        set_operand(loop, 3 + i, inits.items[i]);
}

static void collect_outermost_loops(const Op *root, Ops *loops)
{
    FOR_EACH (region, root->regions) {
        FOR_EACH (block, region->blocks) {
            FOR_EACH_OP (op, block) {
                if (is_loop(op))
                    PUSH(op->ctx->arena, *loops, op);
                else if (!has_trait(op, TRAIT_SEALED))
                    collect_outermost_loops(op, loops);
            }
        }
    }
}

Ops outermost_loops_in(const Op *root)
{
    Ops loops = {0};
    collect_outermost_loops(root, &loops);
    return loops;
}

bool has_inner_loop(const Op *loop)
{
    return outermost_loops_in(loop).count > 0;
}

bool is_in_inner_loop(const Op *op, const Op *loop)
{
    do
        op = parent_op(op);
    while (!is_loop(op));
    return op != loop;
}

bool has_exit(const Op *op)
{
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                if (!is_op(op, OP_VECIR_ATTEMPT) && has_exit(inner))
                    return true;
    return is_op(op, OP_VECIR_GUARD);
}

bool may_reorder(const Op *loop)
{
    return op_attr(loop, LANES_ATTR) || op_attr(loop, REORDER_ATTR) || op_attr(loop, PARALLEL_ATTR);
}

void weaken_mark_to_reorder(Op *loop, const char *mark)
{
    set_attr(loop, mark, NULL);
    set_attr(loop, REORDER_ATTR, unit_attr(loop->ctx));
}

void set_loop_attrs(Op *root, const char *name, Attr *value)
{
    Ops ops = with_nested(root);
    FOR_EACH (op, ops)
        if (is_loop(op))
            set_attr(op, name, value);
}

/* Whether each step along a dimension reaches new memory, which bounds its size. A broadcast
 * dimension has stride 0, and can have any size. */
static bool fills_memory(const Type *array, int dimension)
{
    int64_t stride = memref_strides(array).items[dimension];
    return !array->layout || (stride != DYNAMIC && stride != 0);
}

bool walks_an_array(const Op *loop)
{
    FOR_EACH_OP (op, op_block(loop, 0)) {
        Values indices = is_access(op) && !access_of(op).mask && is_memref(access_base(op)->type)
                             ? access_indices(op)
                             : NO_VALUES;
        for (int d = 0; d < indices.count; d++) {
            Form form = form_of(unchecked_index(indices.items[d]));
            int64_t stride;
            if (get_stride(form, loop, for_counter(loop), &stride) && stride &&
                fills_memory(access_base(op)->type, d))
                return true;
        }
    }
    return false;
}

/* A branch around a few cheap ops is a select, once those have moved out. */
static void speculate_cheap_branch(Op *branch)
{
    enum { MOST_OPS_PER_BRANCH = 6 };
    Ops ops = nested_ops(branch);
    bool is_cheap = ops.count <= 2 + MOST_OPS_PER_BRANCH && !op_attr(branch, COLD_ATTR);
    FOR_EACH (op, ops)
        is_cheap = is_cheap && (is_op(op, OP_SCF_YIELD) ||
                                (is_speculatable(op) && !is_slow_op(op) && op->results.count == 1 &&
                                 is_number(op_result(op)->type)));
    FOR_EACH (op, ops)
        if (is_cheap && !is_op(op, OP_SCF_YIELD))
            move_op(op, branch->block, branch);
}

void clean_up_loop(Op *loop)
{
    canonicalize_ops(loop, NULL);
    Ops ops = nested_ops(loop);
    for (int i = ops.count - 1; i >= 0; i--) {
        Builder b = builder_before(ops.items[i]);
        if (is_op(ops.items[i], OP_SCF_IF) && ops.items[i]->block) {
            speculate_cheap_branch(ops.items[i]);
            simplify_if(&b, ops.items[i]);
        }
    }
    eliminate_common_subexpressions(loop, NULL);
    canonicalize_ops(loop, NULL);
    hoist_invariants_of(loop);
}

bool is_load(const Op *op)
{
    return is_op(op, OP_MEMREF_LOAD);
}

bool is_store(const Op *op)
{
    return is_op(op, OP_MEMREF_STORE);
}

Value *unchecked_index(Value *index)
{
    Op *check = defined_by(index, OP_VECIR_INDEX);
    return check ? op_named(check, "index") : index;
}

Value *build_wrapped_index(Builder *b, const Op *check, Value **is_in_range)
{
    Type *type = op_result(check)->type;
    Value *size = build_int_cast(b, op_named(check, "size"), type, false);
    Value *index = build_int_cast(b, op_named(check, "index"), type, op_attr(check, "unsigned"));
    if (may_wrap(check))
        index = build_select(b, build_cmpi_with(b, CMP_SLT, index, 0), build_add(b, index, size),
                             index);
    *is_in_range = build_cmpi(b, CMP_ULT, index, size);
    return index;
}

static Attr *attr_of_argument(const Value *value, const char *name)
{
    Op *owner = holder_of(value);
    return is_op(owner, OP_FUNC_FUNC) && value->block == op_block(owner, 0)
               ? argument_attr(owner, value->position, name)
               : NULL;
}

bool is_expected_in_cache(const Value *array)
{
    return attr_of_argument(array, CACHED_ATTR);
}

static const char *name_of(Value *base, int depth)
{
    Op *owner = holder_of(base);
    Attr *name = base->op ? op_attr(owner, NAME_ATTR) : attr_of_argument(base, NAME_ATTR);
    if (name || depth == 0)
        return name ? name->text : NULL;
    /* A view, a thread's copy and a variable go by the name of the array that they start as. */
    Values sources = base->op && !owner->regions.count ? owner->operands : received_from(base);
    FOR_EACH (source, sources)
        if (is_memref(source->type))
            return name_of(source, depth - 1);
    return NULL;
}

const char *array_name(Value *base)
{
    const char *name = name_of(base, 8);
    return name ? name : "an array";
}

const char *line_of(const Op *op)
{
    return format(op->ctx->arena, "line %d", op->loc.line);
}

void report(const Op *op, const char *format, ...)
{
    Buffer text = {.arena = op->ctx->arena};
    for (const Op *around = op; around; around = parent_op(around))
        if (is_loop(around) && op_attr(around, IMPLICIT_ATTR))
            return;
    va_list args;
    va_start(args, format);
    append_format_list(&text, format, args);
    va_end(args);
    add_remark(op->ctx, op->loc, false, buffer_text(&text));
}
