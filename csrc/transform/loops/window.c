/* Takes the checks of linear values out of the loop, by narrowing the window to the iterations
 * that pass them. Whatever overflows here makes the window empty, never too wide. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/loops/plan.h"

static Value *at_least_zero(Builder *b, Value *value)
{
    return defined_by(value, OP_MEMREF_DIM) ? value : build_with_int(b, OP_ARITH_MAXSI, value, 0);
}

static Op *inner_loop_of(const Linear *form)
{
    return form->inner ? form->inner->block->region->op : NULL;
}

/* Its value in the first iteration, at whichever end of the inner loop it is lower. */
static Value *first_value(Plan *plan, const Linear *form)
{
    Op *inner = inner_loop_of(form);
    Value *end = !inner ? NULL
                 : form->inner_sign > 0
                     ? for_lower(inner)
                     : build_with_int(&plan->entry, OP_ARITH_ADDI, for_upper(inner), -1);
    return build_linear(&plan->entry, form, for_lower(plan->loop), end);
}

/* Whether stride * i + offset >= 0 for the loop's first i, or for 0 if that is not known. */
static bool starts_above_zero(const Plan *plan, int64_t stride, int64_t offset)
{
    int64_t first, start;
    return offset >= 0 || (get_constant_int(for_lower(plan->loop), &first) &&
                           !__builtin_mul_overflow(first, stride, &start) && start > -(offset + 1));
}

/* Such as i or 2 * i + 1, which leave their range only at the far end, unless i starts below 0. */
static bool starts_in_range(const Plan *plan, const Linear *form)
{
    int64_t stride, lower = 0;
    Op *inner = inner_loop_of(form);
    return is_constant_int(form->base, 0) && get_constant_int(form->stride, &stride) &&
           stride >= 0 && starts_above_zero(plan, stride, form->offset) &&
           (!inner ||
            (form->inner_sign > 0 && get_constant_int(for_lower(inner), &lower) && lower >= 0));
}

void require_below(Plan *plan, const Linear *form, Value *limit)
{
    Builder *b = &plan->entry;
    Op *inner = inner_loop_of(form);
    if (inner) {
        Value *steps =
            build_sub(b, build_binary(b, OP_ARITH_MAXSI, for_upper(inner), for_lower(inner)),
                      for_lower(inner));
        require_on_entry(plan, build_cmpi(b, CMP_ULE, steps, limit));
        limit = build_sub(b, limit, at_least_zero(b, build_with_int(b, OP_ARITH_ADDI, steps, -1)));
    }
    Value *first = first_value(plan, form);
    if (is_constant_int(form->stride, 0))
        require_on_entry(plan, build_cmpi(b, CMP_ULT, first, limit));
    else if (starts_in_range(plan, form))
        require_on_entry(plan, build_cmpi_with(b, CMP_SGE, first, 0));
    if (is_constant_int(form->stride, 0))
        return;

    /* A falling value is in range exactly when its mirror image is. */
    Value *zero = build_index(b, 0), *falls = build_cmpi_with(b, CMP_SLT, form->stride, 0);
    Value *step = build_select(b, falls, build_sub(b, zero, form->stride), form->stride);
    first = build_select(b, falls, build_sub(b, build_with_int(b, OP_ARITH_ADDI, limit, -1), first),
                         first);
    require_on_entry(plan, build_cmpi_with(b, CMP_SGT, step, 0));
    step = build_with_int(b, OP_ARITH_MAXSI, step, 1);

    Value *to =
        build_binary(b, OP_ARITH_CEILDIVUI, at_least_zero(b, build_sub(b, limit, first)), step);
    plan->to = build_binary(b, OP_ARITH_MINSI, plan->to, to);
    if (!starts_in_range(plan, form)) {
        Value *from =
            build_binary(b, OP_ARITH_CEILDIVUI, at_least_zero(b, build_sub(b, zero, first)), step);
        plan->from = build_binary(b, OP_ARITH_MAXSI, plan->from, from);
    }
}

/* An index that is negative in the last iteration counts from the end throughout the window.
 * Indices that differ by a constant share that choice, so that they stay comparable. */
static Value *wrapped_base(Plan *plan, const Linear *form, Value *size)
{
    FOR_EACH (known, plan->wrappings)
        if (same_value(known.base, form->base) && same_value(known.stride, form->stride) &&
            known.size == size)
            return known.wrapped_base;
    Builder *b = &plan->entry;
    Value *travel = build_mul(b, form->stride, build_with_int(b, OP_ARITH_ADDI, plan->count, -1));
    Value *negative = build_cmpi_with(b, CMP_SLT, build_add(b, first_value(plan, form), travel), 0);
    Value *base = build_add(b, form->base, build_select(b, negative, size, build_index(b, 0)));
    PUSH(plan->arena, plan->wrappings, (Wrapping){form->base, form->stride, size, base});
    return base;
}

static bool is_conditional(const Plan *plan, const Op *op)
{
    for (op = parent_op(op); op != plan->loop; op = parent_op(op))
        if (!is_op(op, OP_SCF_FOR))
            return true;
    return false;
}

static bool picks_rows(const Op *check)
{
    if (!is_op(check, OP_VECIR_INDEX))
        return false;
    FOR_EACH_USE (use, op_result(check))
        if (!is_access(use->user) || use_position(use) == use->user->operands.count - 1)
            return false;
    return true;
}

/* A branch may be there to guard an index that is out of range in most iterations, or in all. */
static bool is_worth_hoisting(const Plan *plan, const Op *check, const Linear *form)
{
    Op *inner = inner_loop_of(form);
    /* On threads, an inner loop's checks are left to that loop's own plan. */
    if (plan->for_threads && inner && is_constant_int(form->stride, 0))
        return false;
    bool sweeps_far = inner && !(constant_of(for_lower(inner)) && constant_of(for_upper(inner)));
    return !is_conditional(plan, check) ||
           ((!is_constant_int(form->stride, 0) || picks_rows(check)) && !sweeps_far);
}

/* A value of its own, since `in_range` holds for one array alone. */
Value *build_valid_index(Plan *plan, Builder *b, Linear form)
{
    Value *sum = build_linear(b, &form, for_counter(plan->loop), form.inner);
    Value *index = op_result(
        build_op(b, (OpSpec){.code = OP_ARITH_ADDI, .operands = VALUES(sum, build_index(b, 0))}));
    form.bits = 64;
    form.in_range = true;
    map_put(plan->arena, &plan->linear, index, arena_copy(plan->arena, &form, sizeof form));
    return index;
}

static void hoist_index(Plan *plan, Op *op)
{
    Value *size = op_named(op, "size");
    Linear *given = linear_form(plan, op_named(op, "index"));
    if (!given || op_named(op, "mask") || op_result(op)->type->kind != TYPE_INDEX ||
        is_defined_inside(size, plan->loop) || !is_worth_hoisting(plan, op, given))
        return;

    Linear form = *given;
    size = build_int_cast(&plan->entry, size, op_result(op)->type, false);
    Value *limit = at_least_zero(&plan->entry, size);
    if (form.bits < 64)
        limit = build_with_int(&plan->entry, OP_ARITH_MINSI, limit, INT64_C(1) << (form.bits - 1));
    else if (op_attr(op, "wrap") && !op_attr(op, "unsigned") && !starts_in_range(plan, &form))
        form.base = wrapped_base(plan, &form, size);
    require_below(plan, &form, limit);

    bool is_invariant = is_constant_int(form.stride, 0) && !form.inner;
    Builder b = is_invariant ? plan->entry : builder_before(op);
    replace_op_with(op, build_valid_index(plan, &b, form));
}

/* check(linear < constant, unsigned), which is how a Python int is fitted to a narrower type. */
static void hoist_range_check(Plan *plan, Op *check)
{
    Op *test = defined_by(op_named(check, "condition"), OP_ARITH_CMPI);
    int64_t limit;
    if (!test || plan->for_threads || op_enum(test, "predicate") != CMP_ULT ||
        !get_constant_int(op_operand(test, 1), &limit) || limit < 0)
        return;
    Linear *form = linear_form(plan, op_operand(test, 0));
    if (form && form->bits == 64 && is_worth_hoisting(plan, check, form)) {
        require_below(plan, form, build_index(&plan->entry, limit));
        erase_op(check);
    }
}

void find_window(Plan *plan)
{
    Builder *b = &plan->entry;
    Value *lower = for_lower(plan->loop), *upper = for_upper(plan->loop);
    if (!is_constant_int(lower, 0))
        upper = build_binary(b, OP_ARITH_MAXSI, upper, lower);
    plan->count = at_least_zero(b, build_sub(b, upper, lower));
    plan->from = build_index(b, 0);
    plan->to = plan->count;
    Ops ops = nested_ops(plan->loop);
    FOR_EACH (op, ops) {
        if (is_op(op, OP_VECIR_INDEX))
            hoist_index(plan, op);
        else if (is_op(op, OP_VECIR_CHECK))
            hoist_range_check(plan, op);
    }
}
