/* Blocks and arithmetic. */
#include "transform/vectorize/widen.h"

#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"

Type *widened_type(const Widener *w, Type *scalar)
{
    return lanes_type(w->schedule->width, scalar);
}

Value *as_made(const Widener *w, Value *value)
{
    return mapped(&w->values, value);
}

Type *shaped_type(const Widener *w, const Value *value)
{
    if (!is_varying(w->facts, value))
        return value->type;
    bool is_narrow = map_get(&w->facts->ranges, value);
    return widened_type(w,
                        is_narrow ? int_type(w->b.ctx, lane_bits(w->facts, value)) : value->type);
}

Value *lanes_as(Widener *w, Value *value, Type *element)
{
    Value *made = mapped(&w->values, value);
    if (element_of(made->type) != element)
        made = build_int_cast(&w->b, made, element, false);
    return build_splat(&w->b, made, widened_type(w, element));
}

Value *vector_of(Widener *w, Value *value)
{
    return lanes_as(w, value, value->type);
}

Value *active_lanes(Widener *w)
{
    return w->mask ? w->mask : build_all_on(&w->b, widened_type(w, bool_type(w->b.ctx)));
}

void define_widened(Widener *w, Values values, Values widened)
{
    map_values(w->b.arena, &w->values, values, widened);
}

Value *build_in_lane(Widener *w, Builder *b, Value *value, Value *counter)
{
    if (!is_varying(w->facts, value))
        return build_int_cast(b, as_made(w, value), index_type(b->ctx), false);
    Form form = form_of(value);
    Map scalars = {0};
    FOR_EACH_ATOM (atom, form)
        map_put(b->arena, &scalars, atom, as_made(w, atom));
    map_put(b->arena, &scalars, for_counter(w->facts->loop), counter);
    return build_form(b, form, &scalars);
}

void guard_lanes(Widener *w, Value *condition)
{
    Builder *b = &w->b;
    if (!w->mask)
        condition = in_either_order(condition);
    if (is_vector(condition->type))
        condition =
            build_not(b, build_any(b, build_and(b, build_not(b, condition), active_lanes(w))));
    build_guard(b, condition, w->resumption);
}

static Value *widen_cast(Widener *w, Op *op)
{
    Value *source = op_operand(op, 0);
    return build_int_cast(&w->b, as_made(w, source), shaped_type(w, op_result(op))->element,
                          is_unsigned_cast(op) && source->type->width < 64);
}

static Value *widen_elementwise(Widener *w, Op *op)
{
    int bits = working_bits(w->facts, op);
    Type *narrow = bits && bits < 64 ? int_type(op->ctx, bits) : NULL, *type = op_result(op)->type;
    OpSpec spec = spec_of(op);
    for (int i = 0; i < spec.operands.count; i++) {
        Value *operand = op_operand(op, i);
        spec.operands.items[i] = is_op(op, OP_ARITH_SELECT) && i == 0
                                     ? as_made(w, operand)
                                     : lanes_as(w, operand, narrow ? narrow : operand->type);
    }
    /* A lane that is off must not divide by what it happens to hold. */
    if (is_division(op) && !is_speculatable(op) && w->mask) {
        Value *divisor = spec.operands.items[1];
        spec.operands.items[1] =
            build_select(&w->b, w->mask, divisor, build_int(&w->b, divisor->type, 1));
    }
    if (is_op(op, OP_ARITH_FLOORDIVSI) && is_never_negative(w->facts, op_operand(op, 0)) &&
        is_never_negative(w->facts, op_operand(op, 1)))
        spec.code = OP_ARITH_DIVUI;
    bool gives_narrow = narrow && is_integer(type) && type->width == 64;
    spec.results = TYPES(widened_type(w, gives_narrow ? narrow : type));
    Value *result = build_before_reversal(&w->b, spec);
    return is_integer(type)
               ? build_int_cast(&w->b, result, shaped_type(w, op_result(op))->element, false)
               : result;
}

static void widen_op(Widener *w, Op *op)
{
    const Ops *serial = map_get(&w->facts->serial, op);
    const Group *group = map_get(&w->facts->group_of, op);
    w->b.loc = op->loc;
    w->has_stored |= !is_op(op, OP_SCF_IF) && effects_of(op) & TRAIT_WRITES;
    if (serial) {
        w->has_stored = true;
        if (op == LAST(*serial))
            widen_serially(w, *serial);
    } else if (group) {
        const Treatment *treatment = &w->schedule->treatments[group->number];
        (w->is_tail ? treatment->in_tail : treatment->in_chunk)->emit(w, group, op);
    } else if (is_op(op, OP_SCF_IF)) {
        widen_if(w, op);
    } else if (is_op(op, OP_SCF_FOR)) {
        widen_for(w, op);
    } else if (is_op(op, OP_SCF_WHILE)) {
        widen_while(w, op);
    } else if (is_op(op, OP_VECIR_INDEX)) {
        widen_index(w, op);
    } else if (is_op(op, OP_VECIR_CHECK) || is_op(op, OP_VECIR_GUARD)) {
        widen_check(w, op);
    } else if (!has_varying_operand(w->facts, op)) {
        clone_op(&w->b, op, &w->values);
    } else if (divides_counter(w->facts, op)) {
        define_widened(w, op->results, VALUES(widen_quotient(w, op)));
    } else if (!widen_scan(w, op)) {
        define_widened(w, op->results,
                       VALUES(is_int_cast(op) ? widen_cast(w, op) : widen_elementwise(w, op)));
    }
}

Values shaped_like(Widener *w, Values values, Values targets)
{
    Values shaped = {0};
    for (int i = 0; i < targets.count; i++)
        PUSH(w->b.arena, shaped,
             is_varying(w->facts, targets.items[i])
                 ? lanes_as(w, values.items[i], shaped_type(w, targets.items[i])->element)
                 : as_made(w, values.items[i]));
    return shaped;
}

Values widen_block(Widener *w, Block *block, Values targets)
{
    Values counters = {0};
    FOR_EACH (recurrence, w->facts->dependences.recurrences)
        if (recurrence.kind == RECURRENCE_COUNTER && recurrence.step->block == block)
            PUSH(w->b.arena, counters, op_operand(recurrence.step, 0));
    Values outside = all_mapped(w->b.arena, &w->values, counters);
    FOR_EACH (counter, counters)
        advance_counter(w, counter);
    for (Op *op = block->first; op; op = op->next) {
        if (op != block->last)
            widen_op(w, op);
        follow_recurrences(w, op);
    }
    Values operands = block->last->operands;
    Values results =
        shaped_like(w, SLICE(operands, operands.count - targets.count, operands.count), targets);
    define_widened(w, counters, outside);
    return results;
}
