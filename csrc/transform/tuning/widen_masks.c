/* Without mask registers, a comparison gives lanes of all ones, as wide as what it compared. LLVM
 * packs those into bytes wherever a mask crosses from one block to another, and unpacks them again.
 * So masks are combined and passed on as such wide integers, and read off their sign at each use.
 */
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "transform/loops/flow.h"
#include "transform/passes.h"

enum { MOST_VISITED = 24 };

typedef struct {
    Arena *arena;
    int register_bits;
    Map wide; /* a mask to the integers whose signs it is */
} Widening;

static bool is_mask(const Value *value)
{
    Type *type = value->type;
    return is_vector(type) && rank_of(type) == 1 && !type->scalable && is_bool(type->element) &&
           is_power_of_two(element_count(type)) && element_count(type) <= MAX_INT_WIDTH;
}

static bool is_logic(const Op *op)
{
    return is_op(op, OP_ARITH_ANDI) || is_op(op, OP_ARITH_ORI) || is_op(op, OP_ARITH_XORI);
}

static bool tests_numbers(const Op *op)
{
    return is_op(op, OP_ARITH_CMPI) || is_op(op, OP_ARITH_CMPF) || is_op(op, OP_MATH_ISNAN) ||
           is_op(op, OP_MATH_ISINF) || is_op(op, OP_MATH_ISFINITE);
}

/* The narrowest lanes among the comparisons that `mask` comes from, or 0 if it finds none. */
static int natural_width(Arena *arena, Value *mask)
{
    int narrowest = 0;
    Values sources = {0};
    PUSH(arena, sources, mask);
    for (int i = 0; i < min_int(sources.count, MOST_VISITED); i++) {
        Op *op = sources.items[i]->op;
        if (tests_numbers(op)) {
            int width = 8 * (int)byte_size(op_operand(op, 0)->type->element);
            narrowest = narrowest && narrowest < width ? narrowest : width;
        } else if (is_mask(sources.items[i])) {
            PUSH_ALL(arena, sources, is_logic(op) ? op->operands : received_from(sources.items[i]));
        }
    }
    return narrowest;
}

static Value *wide_form(Widening *w, Builder *b, Value *mask, int width)
{
    return build_int_cast(b, mapped(&w->wide, mask), int_type(b->ctx, width), false);
}

/* Gives `mask` lanes of that width, and its users their signs. */
static void retype(Widening *w, Builder b, Value *mask, int width)
{
    Type *type = with_element(mask->type, int_type(b.ctx, width));
    Value *zero = build_zero(&b, type);
    Op *signs = build_op(&b, (OpSpec){.code = OP_ARITH_CMPI,
                                      .operands = VALUES(zero, zero),
                                      .attrs = NAMED({"predicate", i64_attr(b.ctx, CMP_SLT)})});
    replace_uses(mask, op_result(signs));
    mask->type = type;
    set_operand(signs, 0, mask);
    map_put(w->arena, &w->wide, op_result(signs), mask);
}

/* A loop's results have the same sources as its body's arguments, so they get the same width. */
static void retype_definitions(Widening *w, Op *op, const Map *widths)
{
    FOR_EACH (result, op->results)
        if (map_get(widths, result))
            retype(w, builder_after(op), result, ((Type *)map_get(widths, result))->width);
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH (arg, block->args)
                if (map_get(widths, arg))
                    retype(w, builder_at_start(block, op->loc), arg,
                           ((Type *)map_get(widths, arg))->width);
}

static void choose_widths(Widening *w, Op *op, Map *widths)
{
    Values values = op->results;
    if (is_op(op, OP_SCF_WHILE))
        PUSH_ALL(w->arena, values, op_block(op, 0)->args);
    FOR_EACH (value, values) {
        int width = is_mask(value) ? natural_width(w->arena, value) : 0;
        if (!width)
            continue;
        map_put(w->arena, widths, value, int_type(op->ctx, width));
        if (value->op && is_loop(op))
            map_put(w->arena, widths, twins_of_results(op).items[value->position],
                    int_type(op->ctx, width));
    }
}

static void widen_operands(Widening *w, Op *op)
{
    Builder b = builder_before(op);
    for (int i = 0; i < op->operands.count; i++) {
        if (!is_mask(op_operand(op, i)))
            continue;
        Values targets = is_logic(op) ? op->results : passed_on(&op->uses[i]);
        if (targets.count && !is_mask(targets.items[0]))
            set_operand(
                op, i, wide_form(w, &b, op_operand(op, i), targets.items[0]->type->element->width));
    }
}

/* Whether any or all lanes are on is the same for one register that combines the others. */
static void shorten_reduction(Widening *w, Op *op)
{
    Builder b = builder_before(op);
    Value *mask = op_operand(op, 0);
    CombiningKind kind = combining_kind(op);
    int width = is_mask(mask) ? natural_width(w->arena, mask) : 0;
    int lanes = (int)element_count(mask->type);
    if (lanes * width <= w->register_bits || (kind != KIND_OR && kind != KIND_AND))
        return;
    Value *wide = wide_form(w, &b, mask, width);
    for (; lanes * width > w->register_bits; lanes /= 2)
        wide =
            build_binary(&b, combining_op(kind, wide->type->element),
                         build_shuffle(&b, wide, wide, ints_iota(b.arena, lanes / 2, 0)),
                         build_shuffle(&b, wide, wide, ints_iota(b.arena, lanes / 2, lanes / 2)));
    set_operand(op, 0, build_cmpi_with(&b, CMP_SLT, wide, 0));
}

void widen_masks(Op *module, const PassInput *input)
{
    if (input->target->has_mask_registers)
        return;
    Widening w = {.arena = module->ctx->arena, .register_bits = input->target->vector_bits};
    Map widths = {0};
    Ops ops = nested_ops(module), retyped = {0};
    FOR_EACH (op, ops)
        if (is_logic(op) || is_loop(op) || is_op(op, OP_SCF_IF))
            PUSH(w.arena, retyped, op);
    FOR_EACH (op, retyped)
        choose_widths(&w, op, &widths);
    FOR_EACH (op, retyped)
        retype_definitions(&w, op, &widths);
    FOR_EACH (op, ops) {
        if (is_op(op, OP_VECTOR_REDUCTION))
            shorten_reduction(&w, op);
        else
            widen_operands(&w, op);
    }
}
