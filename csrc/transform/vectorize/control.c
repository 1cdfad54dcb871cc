/* Branches and inner loops. Those that all lanes take together stay as they are; the others
 * become masks. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/vectorize/widen.h"

static Types shaped_types(Widener *w, Values values)
{
    Types types = {0};
    FOR_EACH (value, values)
        PUSH(w->b.arena, types, shaped_type(w, value));
    return types;
}

/* `widen_block` under `mask`, at `b`. */
static Values widen_region(Widener *w, Builder *b, Value *mask, Block *block, Values targets)
{
    Builder outer = w->b;
    Value *outer_mask = w->mask;
    w->b = *b;
    w->mask = mask;
    Values results = widen_block(w, block, targets);
    w->b = outer;
    w->mask = outer_mask;
    return results;
}

static Values select_each(Builder *b, Value *mask, Values if_on, Values if_off)
{
    Values chosen = {0};
    for (int i = 0; i < if_on.count; i++)
        PUSH(b->arena, chosen, build_select(b, mask, if_on.items[i], if_off.items[i]));
    return chosen;
}

static Values zeros_of(Builder *b, Types types)
{
    Values zeros = {0};
    FOR_EACH (type, types)
        PUSH(b->arena, zeros, build_zero(b, type));
    return zeros;
}

/* Branches. */

/* Whether a block must be skipped, or is worth skipping, when no lane is on. */
static bool needs_skipping(const Facts *facts, Block *block)
{
    FOR_EACH_OP (op, block) {
        bool varies = has_varying_operand(facts, op);
        if (is_op(op, OP_SCF_IF)) {
            FOR_EACH (region, op->regions)
                FOR_EACH (inner, region->blocks)
                    if (!varies && needs_skipping(facts, inner))
                        return true;
        } else if (is_access(op)) {
            const Group *group = map_get(&facts->group_of, op);
            bool is_cheap = group && (group->placement == PLACED_COUNTED ||
                                      (group->placement == PLACED_STRIDED && group->stride == 1));
            if (!is_cheap)
                return true;
        } else if (is_loop(op) || work_of(op, 0) >= WORK_SQUARE_ROOT ||
                   (!varies && op != block->last && !is_speculatable(op))) {
            return true;
        }
    }
    return false;
}

static Values widen_masked_branch(Widener *w, Op *op, int branch, Value *taken)
{
    Builder *b = &w->b;
    Block *block = op_block(op, branch);
    Value *mask = build_and(b, active_lanes(w), taken);
    bool is_rare = branch == 0 && op_attr(op, COLD_ATTR);
    if (!is_rare && !needs_skipping(w->facts, block))
        return widen_region(w, b, mask, block, op->results);

    Types types = shaped_types(w, op->results);
    Op *skip = (is_rare ? build_cold_if : build_if)(b, build_any(b, mask), types);
    Builder some = builder_in(skip, 0), none = builder_in(skip, 1);
    build_yield(&some, widen_region(w, &some, mask, block, op->results));
    build_yield(&none, zeros_of(&none, types));
    return skip->results;
}

void widen_if(Widener *w, Op *op)
{
    Builder *b = &w->b;
    Value *condition = as_made(w, op_operand(op, 0));
    if (is_varying(w->facts, op_operand(op, 0))) {
        if (!op_attr(op, IMPLICIT_ATTR) && !op_attr(op, COLD_ATTR))
            REPORT(w, op, "the branch becomes a mask");
        Values if_true = widen_masked_branch(w, op, 0, condition);
        Values if_false =
            op_block(op, 1) ? widen_masked_branch(w, op, 1, build_not(b, condition)) : NO_VALUES;
        define_widened(w, op->results, select_each(b, condition, if_true, if_false));
        return;
    }
    Op *branch = build_if(b, condition, shaped_types(w, op->results));
    for (int i = 0; i < 2; i++) {
        Builder inside = builder_in(branch, i);
        build_yield(&inside, op_block(op, i)
                                 ? widen_region(w, &inside, w->mask, op_block(op, i), op->results)
                                 : NO_VALUES);
    }
    define_widened(w, op->results, branch->results);
}

/* Loops. One that lanes leave at different times goes on while any is left. It carries their mask
 * first, and each lane's values stop changing once it has left. */

static Value *build_still_counting(Builder *b, Op *op, Value *mask, Value *counter, Value *upper)
{
    return build_and(b, mask,
                     build_cmpi(b, op_attr(op, "unsignedCmp") ? CMP_ULT : CMP_SLT,
                                build_splat(b, counter, upper->type), upper));
}

static void widen_divergent_for(Widener *w, Op *op)
{
    Arena *arena = w->b.arena;
    Values args = op_block(op, 0)->args;
    Values inits =
        joined(arena, VALUES(active_lanes(w)),
               shaped_like(w, joined(arena, VALUES(for_lower(op)), for_inits(op)), args));
    Value *step = shaped_like(w, VALUES(for_step(op)), VALUES(for_counter(op))).items[0];
    Value *upper = lanes_as(w, for_upper(op), element_of(step->type));
    Op *loop = build_while(&w->b, inits, types_of(op->ctx, inits));

    Builder test = builder_in(loop, 0), body = builder_in(loop, 1);
    Values state = test.block->args;
    Value *mask = build_still_counting(&test, op, state.items[0], state.items[1], upper);
    build_condition(&test, build_any(&test, mask),
                    joined(arena, VALUES(mask), SLICE(state, 1, state.count)));

    state = body.block->args;
    mask = state.items[0];
    define_widened(w, args, SLICE(state, 1, state.count));
    Values next = widen_region(w, &body, mask, op_block(op, 0), op->results);
    next = select_each(&body, mask, next, SLICE(state, 2, state.count));
    build_yield(&body, joined(arena, VALUES(mask, build_add(&body, state.items[1], step)), next));
    define_widened(w, op->results, SLICE(loop->results, 2, state.count));
}

void widen_for(Widener *w, Op *op)
{
    if (is_divergent(w->facts, op)) {
        REPORT(w, op, "each lane has its own bounds; the loop runs until the last is done");
        widen_divergent_for(w, op);
        return;
    }
    REPORT(w, op, "all lanes of the loop at %s go through this loop together",
           line_of(w->facts->loop));
    Op *loop = build_for(&w->b, as_made(w, for_lower(op)), as_made(w, for_upper(op)),
                         as_made(w, for_step(op)), shaped_like(w, for_inits(op), op->results));
    set_attr(loop, "unsignedCmp", op_attr(op, "unsignedCmp"));
    set_attr(loop, FINAL_ATTR, unit_attr(op->ctx));
    Builder body = builder_in(loop, 0);
    define_widened(w, op_block(op, 0)->args, body.block->args);
    build_yield(&body, widen_region(w, &body, w->mask, op_block(op, 0), op->results));
    define_widened(w, op->results, loop->results);
}

/* A lane may never leave a loop that Python would not have come to, because an earlier iteration
 * raises or breaks. So after very many steps the scalar loop takes over. */
static Value *build_fuel(Builder *b)
{
    enum { MOST_STEPS = 1 << 22 };
    Value *fuel = build_stack_buffer(b, (Ints){0}, index_type(b->ctx));
    build_store(b, build_index(b, MOST_STEPS), fuel, NO_VALUES);
    return fuel;
}

static void burn_fuel(Widener *w, Builder *b, Value *fuel)
{
    Value *left = build_with_int(b, OP_ARITH_ADDI, build_load(b, fuel, NO_VALUES), -1);
    build_store(b, left, fuel, NO_VALUES);
    build_guard(b, build_cmpi_with(b, CMP_NE, left, 0), w->resumption);
}

static void widen_divergent_while(Widener *w, Op *op)
{
    Arena *arena = w->b.arena;
    Block *before = op_block(op, 0), *after = op_block(op, 1);
    Values kept =
        joined(arena, VALUES(active_lanes(w)), zeros_of(&w->b, shaped_types(w, op->results)));
    Value *fuel = w->facts->limits_whiles && !w->has_stored ? build_fuel(&w->b) : NULL;
    Op *loop = build_while(&w->b, joined(arena, kept, shaped_like(w, op->operands, before->args)),
                           types_of(op->ctx, kept));

    Builder test = builder_in(loop, 0), body = builder_in(loop, 1);
    Values state = test.block->args;
    Value *mask = state.items[0];
    define_widened(w, before->args, SLICE(state, kept.count, state.count));
    Values passed = widen_region(w, &test, mask, before, op->results);
    for (int i = 0; i < passed.count; i++)
        if (op->results.items[i]->uses)
            passed.items[i] = build_select(&test, mask, passed.items[i], state.items[1 + i]);
    mask = build_and(&test, mask, as_made(w, op_operand(before->last, 0)));
    build_condition(&test, build_any(&test, mask), joined(arena, VALUES(mask), passed));

    state = body.block->args;
    define_widened(w, after->args, SLICE(state, 1, state.count));
    if (fuel)
        burn_fuel(w, &body, fuel);
    build_yield(&body,
                joined(arena, state, widen_region(w, &body, state.items[0], after, before->args)));
    define_widened(w, op->results, SLICE(loop->results, 1, kept.count));
}

void widen_while(Widener *w, Op *op)
{
    if (is_divergent(w->facts, op)) {
        REPORT(w, op, "lanes leave this loop at different times; it runs until the last is done");
        widen_divergent_while(w, op);
        return;
    }
    REPORT(w, op, "all lanes of the loop at %s go through this loop together",
           line_of(w->facts->loop));
    Block *before = op_block(op, 0), *after = op_block(op, 1);
    Op *loop = build_while(&w->b, shaped_like(w, op->operands, before->args),
                           shaped_types(w, op->results));
    Builder test = builder_in(loop, 0), body = builder_in(loop, 1);
    define_widened(w, before->args, test.block->args);
    Values passed = widen_region(w, &test, w->mask, before, op->results);
    build_condition(&test, as_made(w, op_operand(before->last, 0)), passed);
    define_widened(w, after->args, body.block->args);
    build_yield(&body, widen_region(w, &body, w->mask, after, before->args));
    define_widened(w, op->results, loop->results);
}
