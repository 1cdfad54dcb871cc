#include "transform/loops/plan.h"

#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "rewrite/rewrite.h"
#include "transform/abi.h"
#include "transform/passes.h"

bool is_plannable(const Op *loop)
{
    return is_op(loop, OP_SCF_FOR) && for_counter(loop)->type->kind == TYPE_INDEX &&
           is_constant_int(for_step(loop), 1) && !op_attr(loop, "unsignedCmp");
}

bool take_marked_loop(Op *op, const char *mark, const char *nested)
{
    if (!is_loop(op) || !op_attr(op, mark))
        return false;
    if (!is_plannable(op)) {
        add_remark(op->ctx, op->loc, true,
                   is_op(op, OP_SCF_WHILE)
                       ? "this loop runs in order, since a break or a return can end it early"
                       : "this loop runs in order, since it does not count an index in steps of 1");
        unmark_loops(op, mark);
        return false;
    }
    Ops inside = nested_ops(op);
    FOR_EACH (inner, inside) {
        if (op_attr(inner, mark)) {
            add_remark(op->ctx, inner->loc, false, nested);
            set_attr(inner, mark, NULL);
        }
    }
    return true;
}

void obstruct(Plan *plan, const char *format, ...)
{
    if (plan->obstacle)
        return;
    Buffer text = {.arena = plan->arena};
    va_list args;
    va_start(args, format);
    append_format_list(&text, format, args);
    va_end(args);
    plan->obstacle = buffer_text(&text);
}

void require_on_entry(Plan *plan, Value *condition)
{
    plan->allowed = build_and(&plan->entry, plan->allowed, condition);
}

void require_buffer_test(Plan *plan, OpCode test, Values buffers)
{
    require_on_entry(plan, build_value(&plan->entry, (OpSpec){.code = test, .operands = buffers}));
}

void unmark_loops(Op *root, const char *mark)
{
    Ops ops = nested_ops(root);
    PUSH(root->ctx->arena, ops, root);
    FOR_EACH (op, ops)
        if (op_attr(op, mark))
            set_attr(op, mark, NULL);
}

const char *array_name(Value *base)
{
    /* A thread's copy of an array goes by that array's name. */
    if (defined_by(base, OP_SCF_IF) && op_attr(base->op, PRIVATE_COPY_ATTR))
        base = yielded(base->op, 0).items[0];
    Op *owner = base->block ? base->block->region->op : NULL;
    bool is_argument = is_op(owner, OP_FUNC_FUNC) && base->block == op_block(owner, 0);
    Attr *name = is_argument ? argument_attr(owner, base->position, ARGUMENT_NAME_ATTR) : NULL;
    return name && name->text ? name->text : "an array";
}

const char *line_of(const Op *op)
{
    return format(op->ctx->arena, "line %d", op->loc.line);
}

bool is_in_inner_loop(const Plan *plan, const Op *op)
{
    do
        op = parent_op(op);
    while (!is_loop(op));
    return op != plan->loop;
}

static Op *copy_before(Op *loop, Op *before)
{
    Builder b = builder_before(before);
    return clone_op(&b, loop, &(Map){0});
}

/* Puts true for the usual conditions that the loop does not change, and returns them. */
static Values take_usual_conditions(Plan *plan)
{
    Values conditions = {0};
    Ops ops = nested_ops(plan->loop);
    FOR_EACH (op, ops) {
        for (int i = 0; i < op->operands.count; i++) {
            Value *value = op_operand(op, i);
            if (value->op && op_attr(value->op, USUAL_ATTR) && value->type == bool_type(op->ctx) &&
                !is_defined_inside(value, plan->loop)) {
                PUSH(plan->arena, conditions, value);
                set_operand(op, i, build_bool(&plan->entry, true));
            }
        }
    }
    return conditions;
}

static void remove_idle_sweeps(Op *loop)
{
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops)
        if (is_op(op, OP_MEMREF_ALLOC))
            return;
    FOR_EACH (op, ops)
        if (is_op(op, OP_VECIR_SWEEP))
            erase_op(op);
    remove_dead_ops(loop);
}

static void assume_usual_conditions(Plan *plan)
{
    Values conditions = take_usual_conditions(plan);
    if (conditions.count == 0)
        return;
    FOR_EACH (condition, conditions)
        require_on_entry(plan, condition);
    canonicalize_ops(plan->loop, NULL);
    remove_idle_sweeps(plan->loop);
    Ops ops = nested_ops(plan->loop);
    FOR_EACH (op, ops)
        if (has_trait(op, TRAIT_CONSTANT))
            move_op(op, plan->loop->block, plan->loop);
}

Plan *make_plan(Op *loop, bool for_threads)
{
    Arena *arena = loop->ctx->arena;
    Plan *plan = NEW(arena, Plan);
    *plan = (Plan){.arena = arena,
                   .original = loop,
                   .loop = copy_before(loop, loop),
                   .for_threads = for_threads};
    plan->entry = builder_before(plan->loop);
    plan->allowed = build_bool(&plan->entry, true);
    assume_usual_conditions(plan);
    classify_carries(plan);
    find_window(plan);
    merge_final_stores(plan);
    classify_arrays(plan);
    return plan;
}

void abandon_plan(Plan *plan, const char *how)
{
    add_remark(plan->original->ctx, plan->original->loc, true,
               format(plan->arena, "this loop runs %s: %s", how, plan->obstacle));
    erase_op(plan->loop);
}

void set_iterations(Op *loop, Value *lower, Value *upper, Values inits)
{
    set_operand(loop, 0, lower);
    set_operand(loop, 1, upper);
    for (int i = 0; i < inits.count; i++)
        set_operand(loop, 3 + i, inits.items[i]);
}

void split_iterations(Plan *plan)
{
    Builder *b = &plan->entry;
    Op *rest = plan->original;
    unmark_loops(rest, LANES_ATTR);
    unmark_loops(rest, PARALLEL_ATTR);

    bool has_head = !is_constant_int(plan->from, 0);
    Value *from = has_head ? build_binary(b, OP_ARITH_MINSI, plan->from, plan->count) : plan->from;
    Value *to = build_binary(b, OP_ARITH_MAXSI, from,
                             build_select(b, plan->allowed, plan->to, build_index(b, 0)));
    Values inits = for_inits(rest);
    Value *start = build_add(b, for_lower(rest), from), *end = build_add(b, for_lower(rest), to);
    if (has_head) {
        Op *head = copy_before(rest, plan->loop);
        set_iterations(head, for_lower(rest), start, inits);
        inits = head->results;
    }

    Op *branch = build_if(b, build_cmpi(b, CMP_SLT, start, end), types_of(b->ctx, inits));
    Builder some = builder_in(branch, 0), none = builder_in(branch, 1);
    move_op(plan->loop, some.block, NULL);
    set_iterations(plan->loop, start, end, inits);
    build_yield(&some, plan->loop->results);
    build_yield(&none, inits);
    set_iterations(rest, end, for_upper(rest), branch->results);
    plan->entry = builder_before(plan->loop);
}
