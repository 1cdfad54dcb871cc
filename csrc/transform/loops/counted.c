/* Brings loops into the one form that the optimizer reasons about: a counter that goes up by one,
 * and no other variable that steps along with it. */

#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/flow.h"
#include "transform/loops/scalar.h"
#include "transform/passes.h"

static bool ends_loop(const Op *loop, const Value *given, bool outcome)
{
    return answer_given(yielded(loop, 0).items[0], given, outcome) == ANSWER_NO;
}

/* Recognizing a `while` that counts. */

typedef struct {
    Op *comparison; /* the loop goes on only while it holds */
    int position;   /* of the variable, among the loop's operands */
    int64_t step;   /* 0 if the variable loses its lowest set bit instead */
    int64_t offset; /* the comparison is of the variable plus this */
    Value *bound;
    bool is_strict;
} Count;

/* The argument of a `while`'s body that receives this argument of its test, or NULL. */
static Value *in_body(const Op *loop, int position)
{
    Values passed = op_group(op_block(loop, 0)->last, 1);
    for (int i = 0; i < passed.count; i++)
        if (passed.items[i] == op_block(loop, 0)->args.items[position])
            return op_block(loop, 1)->args.items[i];
    return NULL;
}

/* while x: x &= x - 1 */
static bool clears_lowest_bit(const Op *loop, Count *count)
{
    Value *bits = in_body(loop, count->position);
    Op *next = defined_by(yielded(loop, 1).items[count->position], OP_ARITH_ANDI);
    int predicate = op_enum(count->comparison, "predicate");
    if (!next || (predicate != CMP_NE && predicate != CMP_UGT) ||
        op_operand(count->comparison, 0) != op_block(loop, 0)->args.items[count->position] ||
        !is_constant_int(op_operand(count->comparison, 1), 0))
        return false;
    int side = op_operand(next, 0) == bits;
    int64_t distance;
    return op_operand(next, !side) == bits &&
           get_distance(form_of(op_operand(next, side)), form_of(bits), &distance) &&
           distance == -1;
}

static bool steps_to_bound(const Op *loop, Count *count)
{
    enum { LONGEST_STEP = 1 << 20 };
    Value *variable = op_block(loop, 0)->args.items[count->position];
    int predicate = op_enum(count->comparison, "predicate");
    if (variable->type->width != 64 || op_operand(count->comparison, 0)->type->width != 64 ||
        predicate < CMP_SLT || predicate > CMP_SGE ||
        !get_distance(form_of(yielded(loop, 1).items[count->position]),
                      form_of(in_body(loop, count->position)), &count->step) ||
        count->step == 0 || abs_int(count->step) > LONGEST_STEP)
        return false;
    int side = (predicate == CMP_SLT || predicate == CMP_SLE) != (count->step > 0);
    count->bound = op_operand(count->comparison, !side);
    count->is_strict = predicate == CMP_SLT || predicate == CMP_SGT;
    return !is_defined_inside(count->bound, loop) &&
           get_distance(form_of(op_operand(count->comparison, side)), form_of(variable),
                        &count->offset);
}

static bool find_count(const Op *loop, Count *count)
{
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops) {
        if (!ancestor_in(op, op_block(loop, 0)))
            break;
        if (!is_op(op, OP_ARITH_CMPI) || !is_bool(op_result(op)->type) ||
            !ends_loop(loop, op_result(op), false))
            continue;
        for (int i = 0; i < loop->operands.count; i++) {
            *count = (Count){.comparison = op, .position = i};
            if (is_integer(op_operand(loop, i)->type) && in_body(loop, i) &&
                (clears_lowest_bit(loop, count) || steps_to_bound(loop, count)))
                return true;
        }
    }
    return false;
}

/* The new loop. Its variable is `origin + step * counter`, and `end` is the counter after it. */

typedef struct {
    Value *lower, *upper, *end, *origin;
} Iterations;

static Iterations build_bounds(Builder *b, Op *loop, Count count)
{
    Type *index = index_type(b->ctx);
    Value *init = op_operand(loop, count.position), *zero = build_index(b, 0);
    if (count.step == 0) {
        Value *bits = build_int_cast(b, build_unary(b, OP_MATH_CTPOP, init), index, true);
        return (Iterations){zero, bits, bits, NULL};
    }
    init = build_int_cast(b, init, index, false);
    Value *first = build_with_int(b, OP_ARITH_ADDI, init, count.offset);
    Value *bound = build_int_cast(b, count.bound, index, false);
    if (count.step == 1 && count.is_strict)
        return (Iterations){first, bound, build_binary(b, OP_ARITH_MAXSI, first, bound),
                            build_sub(b, zero, build_index(b, count.offset))};

    Value *low = count.step > 0 ? first : bound, *high = count.step > 0 ? bound : first;
    Value *span = build_with_int(b, OP_ARITH_ADDI, build_sub(b, high, low), -count.is_strict);
    Value *later = build_with_int(b, OP_ARITH_DIVUI, span, abs_int(count.step));
    /* Clamped so that adding 1 cannot overflow. No loop could run that many iterations. */
    later = build_with_int(b, OP_ARITH_MINUI, later, INT64_MAX - 1);
    Value *trips = build_select(b, build_cmpi(b, count.is_strict ? CMP_SLT : CMP_SLE, low, high),
                                build_with_int(b, OP_ARITH_ADDI, later, 1), zero);
    return (Iterations){zero, trips, trips, init};
}

typedef struct {
    Op *loop;
    Count count;
    Iterations range;
    Value *outcome; /* stands in the test for the comparison */
} Raising;

static Values with_value(Arena *arena, Values values, int position, Value *value)
{
    Values changed = {0};
    for (int i = 0; i < values.count; i++)
        PUSH(arena, changed, i == position ? value : values.items[i]);
    return changed;
}

static Values with_variable(Builder *b, const Raising *r, Values state, Value *counter)
{
    Value *variable = state.items[r->count.position];
    if (r->count.step) {
        Value *steps = build_with_int(b, OP_ARITH_MULI, counter, r->count.step);
        variable = build_int_cast(b, build_add(b, r->range.origin, steps), variable->type, false);
    } else if (counter == r->range.end) {
        variable = build_zero(b, variable->type);
    }
    return with_value(b->arena, state, r->count.position, variable);
}

/* Gives the condition, and then what the test passes on. */
static Values build_test(Builder *b, const Raising *r, Values state, bool outcome)
{
    Map mapping = {0};
    map_put(b->arena, &mapping, r->outcome, build_bool(b, outcome));
    return clone_body(b, op_block(r->loop, 0), state, &mapping);
}

/* The front end leaves a loop by setting a flag, which the next test sees. */
static bool is_exit_flag(const Op *loop, int position)
{
    Value *init = op_operand(loop, position);
    return is_bool(init->type) && is_constant_int(init, false) &&
           ends_loop(loop, op_block(loop, 0)->args.items[position], true);
}

static void build_iteration(const Raising *r, Op *counted)
{
    Builder b = builder_in(counted, 0);
    Value *no = build_bool(&b, false);
    Values state = with_variable(&b, r, for_carried(counted), for_counter(counted));
    for (int i = 0; i < state.count; i++)
        state.items[i] = is_exit_flag(r->loop, i) ? no : state.items[i];
    Values tested = build_test(&b, r, state, true), passed = SLICE(tested, 1, tested.count);
    build_guard(&b, tested.items[0], passed);

    Values next = clone_body(&b, op_block(r->loop, 1), passed, &(Map){0});
    for (int i = 0; i < next.count; i++) {
        if (!is_exit_flag(r->loop, i))
            continue;
        Builder leaving = build_cold_when(&b, next.items[i]);
        Values last = with_value(b.arena, next, i, build_bool(&leaving, true));
        tested = build_test(&leaving, r, last, true);
        build_guard(&leaving, no, SLICE(tested, 1, tested.count));
        next.items[i] = no;
    }
    if (r->count.step)
        next.items[r->count.position] = for_carried(counted).items[r->count.position];
    build_yield(&b, next);
}

static bool carries_only_numbers(const Op *loop)
{
    FOR_EACH (result, loop->results)
        if (!is_number(result->type))
            return false;
    FOR_EACH (init, loop->operands)
        if (!is_number(init->type))
            return false;
    return true;
}

static void substitute_inductions(Op *loop);

bool raise_to_counted(Op *loop, bool may_exit, Ops *loops)
{
    Raising r = {.loop = loop};
    if (!is_op(loop, OP_SCF_WHILE) || op_attr(loop, FINAL_ATTR) || has_exit(loop) ||
        !carries_only_numbers(loop) || !find_count(loop, &r.count))
        return false;
    Value *goes_on = op_result(r.count.comparison);
    /* The test is copied to each place where the loop may end. */
    Ops inner = outermost_loops_in(loop);
    if ((!may_exit && yielded(loop, 0).items[0] != goes_on) ||
        (inner.count && ancestor_in(inner.items[0], op_block(loop, 0))))
        return false;

    Builder b = builder_before(loop);
    r.range = build_bounds(&b, loop, r.count);
    r.outcome = build_unary(&b, OP_LLVM_FREEZE, build_bool(&b, true));
    replace_uses(goes_on, r.outcome);
    Op *attempt = build_attempt(&b, types_of(b.ctx, loop->results));
    Builder inside = builder_in(attempt, 0);
    Op *counted =
        build_for(&inside, r.range.lower, r.range.upper, build_index(&b, 1), loop->operands);
    FOR_EACH (attr, loop->attrs)
        if (starts_with(attr.name, "vecir."))
            set_attr(counted, attr.name, attr.value);
    move_op(for_step(counted)->op, attempt->block, attempt);
    build_iteration(&r, counted);
    Values tested =
        build_test(&inside, &r, with_variable(&inside, &r, counted->results, r.range.end), false);
    build_vecir_yield(&inside, SLICE(tested, 1, tested.count));
    replace_op(loop, attempt->results);
    erase_op(r.outcome->op);

    clean_up_loop(counted);
    substitute_inductions(counted);
    canonicalize_ops(attempt, NULL);
    hoist_invariants_of(attempt);
    *loops = outermost_loops_in(attempt);
    bool exits = false;
    FOR_EACH_OP (op, op_block(attempt, 0))
        exits |= has_exit(op);
    if (!exits)
        replace_op(attempt, inline_block(op_block(attempt, 0), attempt, NO_VALUES));
    return true;
}

/* k += step in each iteration -> k = init + step * (i - lower) */
static void substitute_inductions(Op *loop)
{
    for (int i = 0; i < loop->results.count; i++) {
        Value *carried = for_carried(loop).items[i], *init = for_inits(loop).items[i];
        if (!is_integer(carried->type) || carried->type->width != 64 ||
            carried->type->sign != SIGNLESS)
            continue;
        Form step = form_difference(form_of(yielded(loop, 0).items[i]), form_of(carried));
        if (!is_invariant_form(step, loop, NULL))
            continue;
        Builder before = builder_before(loop),
                body = builder_at_start(op_block(loop, 0), loop->loc);
        Value *each = build_form(&before, step, NULL);
        Value *end = build_binary(&before, OP_ARITH_MAXSI, for_lower(loop), for_upper(loop));
        for (int is_result = 0; is_result < 2; is_result++) {
            Builder *b = is_result ? &before : &body;
            Value *steps = build_sub(b, is_result ? end : for_counter(loop), for_lower(loop));
            Value *gain = build_int_cast(b, build_mul(b, steps, each), init->type, false);
            replace_uses(is_result ? loop->results.items[i] : carried, build_add(b, init, gain));
        }
        set_operand(op_block(loop, 0)->last, i, carried);
    }
}

void count_loops(Op *module, const PassInput *input)
{
    (void)input;
    Ops ops = may_hold(module, NAMES("scf.for", "scf.while")) ? nested_ops(module) : (Ops){0};
    /* Inner loops come first, since their results may turn out to step along with an outer one. */
    for (int i = ops.count - 1; i >= 0; i--) {
        Op *op = ops.items[i];
        if (is_counted(op) && !op_attr(op, FINAL_ATTR)) {
            hoist_invariants_of(op);
            substitute_inductions(op);
        } else {
            raise_to_counted(op, false, &(Ops){0});
        }
    }
}
