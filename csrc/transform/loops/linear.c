/* Integer values as linear functions of the loop's counter. */
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "transform/loops/plan.h"

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static Linear *make(Plan *plan, Linear form)
{
    int64_t known;
    if (!form.base || get_constant_int(form.base, &known)) {
        form.offset = (int64_t)((uint64_t)form.offset + (uint64_t)(form.base ? known : 0));
        form.base = NULL;
    }
    form.base = form.base ? form.base : build_index(&plan->entry, 0);
    form.stride = form.stride ? form.stride : build_index(&plan->entry, 0);
    return arena_copy(plan->arena, &form, sizeof form);
}

static bool is_invariant(const Linear *form)
{
    return is_constant_int(form->stride, 0) && !form->inner;
}

static Linear *sum(Plan *plan, const Linear *x, const Linear *y)
{
    if (!x || !y || (x->inner && y->inner))
        return NULL;
    const Linear *nested = x->inner ? x : y;
    return make(plan, (Linear){.base = build_add(&plan->entry, x->base, y->base),
                               .stride = build_add(&plan->entry, x->stride, y->stride),
                               .offset = (int64_t)((uint64_t)x->offset + (uint64_t)y->offset),
                               .inner = nested->inner,
                               .inner_sign = nested->inner_sign});
}

static Linear *scaled(Plan *plan, const Linear *x, int64_t factor)
{
    Builder *b = &plan->entry;
    if (!x || (x->inner && factor != 1 && factor != -1))
        return NULL;
    return make(plan, (Linear){.base = build_with_int(b, OP_ARITH_MULI, x->base, factor),
                               .stride = build_with_int(b, OP_ARITH_MULI, x->stride, factor),
                               .offset = wrapping_product(x->offset, factor),
                               .inner = x->inner,
                               .inner_sign = x->inner ? x->inner_sign * (int)factor : 0});
}

static Linear *product(Plan *plan, const Linear *x, const Linear *y)
{
    Builder *b = &plan->entry;
    if (!x || !y || (!is_invariant(x) && !is_invariant(y)))
        return NULL;
    if (!is_invariant(y))
        return product(plan, y, x);
    if (is_constant_int(y->base, 0))
        return scaled(plan, x, y->offset);
    if (x->inner)
        return NULL;
    Value *factor = build_with_int(b, OP_ARITH_ADDI, y->base, y->offset);
    return make(plan, (Linear){.base = build_mul(
                                   b, build_with_int(b, OP_ARITH_ADDI, x->base, x->offset), factor),
                               .stride = build_mul(b, x->stride, factor)});
}

static bool counts_inner_loop(const Plan *plan, const Value *value)
{
    Op *loop = value->block->region->op;
    return is_plannable(loop) && value == for_counter(loop) &&
           !is_defined_inside(for_lower(loop), plan->loop) &&
           !is_defined_inside(for_upper(loop), plan->loop);
}

static Linear *form_of_result(Plan *plan, Op *op)
{
    int64_t count;
    if (!has_trait(op, TRAIT_ELEMENTWISE) || !is_integer(op_operand(op, 0)->type))
        return NULL;
    Linear *x = linear_form(plan, op_operand(op, 0));
    switch (x ? op_code(op) : OP_COUNT) {
    case OP_ARITH_ADDI:
        return sum(plan, x, linear_form(plan, op_operand(op, 1)));
    case OP_ARITH_SUBI:
        return sum(plan, x, scaled(plan, linear_form(plan, op_operand(op, 1)), -1));
    case OP_ARITH_MULI:
        return product(plan, x, linear_form(plan, op_operand(op, 1)));
    case OP_ARITH_SHLI:
        return get_constant_int(op_operand(op, 1), &count) && count >= 0 && count < 32
                   ? scaled(plan, x, INT64_C(1) << count)
                   : NULL;
    case OP_ARITH_TRUNCI:
    case OP_ARITH_INDEX_CAST:
    case OP_ARITH_INDEX_CASTUI:
        /* Widening would bring back bits that have wrapped away. */
        return op_result(op)->type->width <= x->bits ? arena_copy(plan->arena, x, sizeof *x) : NULL;
    default:
        return NULL;
    }
}

static Linear *derive(Plan *plan, Value *value)
{
    Builder *b = &plan->entry;
    if (!is_integer(value->type) || value->type->sign != SIGNLESS)
        return NULL;
    if (constant_of(value))
        return make(plan, (Linear){.offset = constant_bits(constant_of(value), 0)});
    if (value == for_counter(plan->loop))
        return make(plan, (Linear){.stride = build_index(b, 1)});
    if (value->block && is_defined_inside(value, plan->loop))
        return counts_inner_loop(plan, value)
                   ? make(plan, (Linear){.inner = value, .inner_sign = 1})
                   : NULL;
    if (is_defined_inside(value, plan->loop))
        return form_of_result(plan, value->op);

    /* `t` and `t + 1` share their base. */
    Op *add = defined_by(value, OP_ARITH_ADDI);
    if (add && constant_of(op_operand(add, 1)) && !defined_by(op_operand(add, 0), OP_ARITH_ADDI))
        return form_of_result(plan, add);
    return make(plan, (Linear){.base = build_int_cast(b, value, index_type(b->ctx), false)});
}

Linear *linear_form(Plan *plan, Value *value)
{
    static Linear not_linear;
    Linear *form = map_get(&plan->linear, value);
    if (!form) {
        form = derive(plan, value);
        if (form)
            form->bits = value->type->width;
        map_put(plan->arena, &plan->linear, value, form ? form : &not_linear);
    }
    return form == &not_linear ? NULL : form;
}

Value *build_linear(Builder *b, const Linear *form, Value *counter, Value *inner)
{
    Value *value = build_add(b, build_mul(b, counter, form->stride), form->base);
    if (form->inner)
        value = build_binary(b, form->inner_sign > 0 ? OP_ARITH_ADDI : OP_ARITH_SUBI, value, inner);
    return build_with_int(b, OP_ARITH_ADDI, value, form->offset);
}

bool same_value(Value *x, Value *y)
{
    return x == y || (constant_of(x) && constant_of(x) == constant_of(y));
}
