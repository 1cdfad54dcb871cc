/* Blocks, arithmetic, checks and counters. */
#include "transform/vectorize/widen.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"

Type *widened_type(const Widener *w, Type *scalar)
{
    return lanes_type(w->shape->width, scalar);
}

Value *as_made(const Widener *w, Value *value)
{
    return mapped(&w->values, value);
}

Type *shaped_type(const Widener *w, const Value *value)
{
    if (!is_varying(w->shape, value))
        return value->type;
    return widened_type(w,
                        map_get(&w->shape->narrow, value) ? int_type(w->b.ctx, 32) : value->type);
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

/* Whether all 64-bit operands are at hand in 32 bits, and the result follows from those. */
static bool works_in_32_bits(Widener *w, Op *op)
{
    bool has_wide_operand = false;
    FOR_EACH (operand, op->operands) {
        if (!is_integer(operand->type) || operand->type->width < 64)
            continue;
        has_wide_operand = true;
        if (is_varying(w->shape, operand) ? element_of(as_made(w, operand)->type)->width > 32
                                          : !map_get(&w->shape->narrow, operand))
            return false;
    }
    return map_get(&w->shape->narrow, op_result(op)) ||
           (has_wide_operand && (is_op(op, OP_ARITH_CMPI) || is_op(op, OP_ARITH_SITOFP)));
}

/* A lane that is off must not divide by what it happens to hold. */
static void widen_elementwise(Widener *w, Op *op)
{
    Type *word = int_type(op->ctx, 32);
    bool narrows = works_in_32_bits(w, op);
    if (narrows && is_int_cast(op)) {
        Value *source = op_operand(op, 0);
        bool is_unsigned = is_op(op, OP_ARITH_EXTUI) || is_op(op, OP_ARITH_INDEX_CASTUI);
        define_widened(w, op->results,
                       VALUES(build_int_cast(&w->b, as_made(w, source), word, is_unsigned)));
        return;
    }
    OpSpec spec = spec_of(op);
    for (int i = 0; i < spec.operands.count; i++) {
        Value *operand = op_operand(op, i);
        spec.operands.items[i] = is_op(op, OP_ARITH_SELECT) && i == 0
                                     ? as_made(w, operand)
                                     : lanes_as(w, operand, narrows ? word : operand->type);
    }
    if (is_division(op) && !is_speculatable(op) && w->mask) {
        Value *divisor = spec.operands.items[1];
        spec.operands.items[1] =
            build_select(&w->b, w->mask, divisor, build_int(&w->b, divisor->type, 1));
    }
    for (int i = 0; i < spec.results.count; i++)
        spec.results.items[i] =
            narrows ? shaped_type(w, op->results.items[i]) : widened_type(w, spec.results.items[i]);
    define_widened(w, op->results, build_op(&w->b, spec)->results);
}

static void widen_check(Widener *w, Op *op)
{
    OpSpec spec = spec_of(op);
    for (int i = 1; i < op->operands.count; i++)
        spec.operands.items[i] = is_varying(w->shape, op_operand(op, i))
                                     ? vector_of(w, op_operand(op, i))
                                     : as_made(w, op_operand(op, i));
    spec.operands.items[0] =
        build_or(&w->b, vector_of(w, op_operand(op, 0)), build_not(&w->b, active_lanes(w)));
    build_op(&w->b, spec);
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
    } else if (!has_varying_operand(w->shape, op)) {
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
             is_varying(w->shape, targets.items[i])
                 ? lanes_as(w, values.items[i], shaped_type(w, targets.items[i])->element)
                 : as_made(w, values.items[i]));
    return shaped;
}

Values widen_block(Widener *w, Block *block, Values targets)
{
    Values counters = {0}, outside = {0};
    for (int i = 0; i < w->plan->carries.count; i++) {
        Op *increment = w->plan->carries.items[i].increment;
        if (increment && increment->block == block) {
            PUSH(w->b.arena, counters, op_operand(increment, 0));
            PUSH(w->b.arena, outside, as_made(w, LAST(counters)));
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
