/* Blocks, arithmetic, checks and counters. */
#include "transform/vectorize/widen.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/analysis.h"

Type *widened_type(const Widener *w, Type *scalar)
{
    return lanes_type(w->shape->width, scalar);
}

Value *scalar_of(const Widener *w, Value *value)
{
    return mapped(&w->values, value);
}

Value *vector_of(Widener *w, Value *value)
{
    return build_splat(&w->b, mapped(&w->values, value), widened_type(w, value->type));
}

Value *active_lanes(Widener *w)
{
    return w->mask ? w->mask : build_all_on(&w->b, widened_type(w, bool_type(w->b.ctx)));
}

void define_widened(Widener *w, Values values, Values widened)
{
    map_values(w->b.arena, &w->values, values, widened);
}

void report(Widener *w, const Op *op, const char *format, ...)
{
    if (w->is_tail)
        return;
    Buffer text = {.arena = w->b.arena};
    va_list args;
    va_start(args, format);
    append_format_list(&text, format, args);
    va_end(args);
    add_remark(op->ctx, op->loc, false, buffer_text(&text));
}

/* A lane that is off must not divide by what it happens to hold. */
static void widen_elementwise(Widener *w, Op *op)
{
    OpSpec spec = spec_of(op);
    for (int i = 0; i < spec.operands.count; i++) {
        bool stays_scalar = is_op(op, OP_ARITH_SELECT) && i == 0;
        spec.operands.items[i] = (stays_scalar ? mapped(&w->values, op_operand(op, i))
                                               : vector_of(w, op_operand(op, i)));
    }
    if (is_division(op) && !is_speculatable(op) && w->mask) {
        Value *divisor = spec.operands.items[1];
        spec.operands.items[1] =
            build_select(&w->b, w->mask, divisor, build_int(&w->b, divisor->type, 1));
    }
    for (int i = 0; i < spec.results.count; i++)
        spec.results.items[i] = widened_type(w, spec.results.items[i]);
    define_widened(w, op->results, build_op(&w->b, spec)->results);
}

static void widen_check(Widener *w, Op *op)
{
    OpSpec spec = spec_of(op);
    spec.operands = all_mapped(w->b.arena, &w->values, op->operands);
    spec.operands.items[0] =
        build_or(&w->b, vector_of(w, op_operand(op, 0)), build_not(&w->b, active_lanes(w)));
    build_op(&w->b, spec);
}

static bool varies(const Shape *shape, const Op *op)
{
    FOR_EACH (operand, op->operands)
        if (is_varying(shape, operand))
            return true;
    return false;
}

static void widen_op(Widener *w, Op *op)
{
    w->b.loc = op->loc;
    Ops *group = map_get(&w->shape->serial, op);
    if (group) {
        if (op == LAST(*group))
            widen_serially(w, *group);
    } else if (is_op(op, OP_SCF_IF)) {
        widen_if(w, op);
    } else if (is_op(op, OP_SCF_FOR)) {
        widen_for(w, op);
    } else if (is_op(op, OP_SCF_WHILE)) {
        widen_while(w, op);
    } else if (is_access(op)) {
        widen_access(w, op);
    } else if (!varies(w->shape, op)) {
        clone_op(&w->b, op, &w->values);
    } else if (is_op(op, OP_VECIR_INDEX)) {
        widen_index(w, op);
    } else if (is_op(op, OP_VECIR_CHECK)) {
        widen_check(w, op);
    } else {
        widen_elementwise(w, op);
    }
}

/* For each lane, how many lanes before it are on: a sum over doubling distances. */
static Value *count_earlier_lanes(Widener *w, Type *element)
{
    Builder *b = &w->b;
    if (!w->mask)
        return build_iota(b, widened_type(w, element));
    int width = w->shape->width;
    Value *own = build_int_cast(b, w->mask, int_type(b->ctx, 32), true), *sums = own;
    for (int distance = 1; distance < width; distance *= 2) {
        Ints picks = ints_iota(b->arena, width, width - distance);
        sums = build_add(b, sums, build_shuffle(b, build_zero(b, own->type), sums, picks));
    }
    return build_int_cast(b, build_sub(b, sums, own), element, true);
}

/* Gives each lane the value that the counter has when that iteration gets here. */
static void advance_counter(Widener *w, Op *increment, Value *slot)
{
    Builder *b = &w->b;
    Value *counter = op_operand(increment, 0), *step = op_operand(increment, 1);
    Type *vector = widened_type(w, counter->type);
    Value *start = build_load(b, slot, NO_VALUES);
    Value *taken = build_int_cast(b, build_mask_count(b, active_lanes(w)), counter->type, true);
    build_store(b, build_add(b, start, build_mul(b, taken, step)), slot, NO_VALUES);
    Value *earlier =
        build_mul(b, count_earlier_lanes(w, counter->type), build_splat(b, step, vector));
    map_put(b->arena, &w->values, counter, build_add(b, build_splat(b, start, vector), earlier));
    map_put(b->arena, &w->counts, counter, start);
}

Values shaped_like(Widener *w, Values values, Values targets)
{
    Values shaped = {0};
    for (int i = 0; i < targets.count; i++)
        PUSH(w->b.arena, shaped,
             is_varying(w->shape, targets.items[i]) ? vector_of(w, values.items[i])
                                                    : scalar_of(w, values.items[i]));
    return shaped;
}

Values widen_block(Widener *w, Block *block, Values targets)
{
    Values counters = {0}, outside = {0};
    for (int i = 0; i < w->plan->carries.count; i++) {
        Op *increment = w->plan->carries.items[i].increment;
        if (increment && increment->block == block) {
            PUSH(w->b.arena, counters, op_operand(increment, 0));
            PUSH(w->b.arena, outside, scalar_of(w, LAST(counters)));
            advance_counter(w, increment, w->shape->slots.items[i]);
        }
    }
    for (Op *op = block->first; op != block->last; op = op->next)
        widen_op(w, op);
    Values operands = block->last->operands;
    Values results =
        shaped_like(w, SLICE(operands, operands.count - targets.count, operands.count), targets);
    define_widened(w, counters, outside);
    return results;
}
