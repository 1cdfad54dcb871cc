/* The values that one chunk hands to the next. A reduction or a choice keeps a result in each lane.
 * A choice also has stamps: for each lane, the chunk that has set it last. A reduction that must
 * keep its order stays a scalar: its lanes start afresh in each chunk, and so end as the terms.
 *
 * Counters and stamps change inside branches, so during a chunk they live on the stack, from where
 * LLVM moves them to registers. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/vectorize/widen.h"

static Recurrences recurrences_of(const Widener *w)
{
    return w->facts->dependences.recurrences;
}

static bool has_stamps(const Widener *w, int position)
{
    Recurrence choice = recurrences_of(w).items[position];
    return choice.kind == RECURRENCE_CHOICE && (choice.leader < 0 || choice.leader == position);
}

/* Where the part that lives in a slot stands in the state. */
static int place_in_state(const Widener *w, int position)
{
    int place = has_stamps(w, position) ? recurrences_of(w).count : position;
    for (int i = 0; has_stamps(w, position) && i < position; i++)
        place += has_stamps(w, i);
    return place;
}

static Value *load_slot(Widener *w, int position)
{
    return build_load(&w->b, w->slots.items[position], NO_VALUES);
}

static void store_slot(Widener *w, int position, Value *value)
{
    build_store(&w->b, value, w->slots.items[position], NO_VALUES);
}

static Value *build_identities(Widener *w, int position)
{
    Type *lanes = widened_type(w, w->facts->loop->results.items[position]->type);
    return build_constant(&w->b,
                          combiner_identity(recurrences_of(w).items[position].combiner, lanes));
}

Values start_state(Widener *w, Values inits)
{
    Builder *b = &w->b;
    Values state = {0}, stamps = {0};
    for (int i = 0; i < inits.count; i++) {
        Recurrence recurrence = recurrences_of(w).items[i];
        Type *lanes = widened_type(w, inits.items[i]->type);
        bool is_scalar = recurrence.kind == RECURRENCE_COUNTER ||
                         recurrence.kind == RECURRENCE_UNCHANGED || recurrence.keeps_order;
        bool starts_empty =
            recurrence.kind == RECURRENCE_REDUCTION && !is_idempotent(recurrence.combiner);
        PUSH(b->arena, state,
             is_scalar      ? inits.items[i]
             : starts_empty ? build_identities(w, i)
                            : build_splat(b, inits.items[i], lanes));
        if (has_stamps(w, i))
            PUSH(b->arena, stamps,
                 build_int(b, widened_type(w, int_type(b->ctx, 64)), -w->schedule->width));
        Value *kept = has_stamps(w, i)                        ? LAST(stamps)
                      : recurrence.kind == RECURRENCE_COUNTER ? LAST(state)
                                                              : NULL;
        PUSH(b->arena, w->slots, kept ? build_stack_buffer(b, (Ints){0}, kept->type) : NULL);
    }
    PUSH_ALL(b->arena, state, stamps);
    return state;
}

void begin_chunk(Widener *w, Values state)
{
    Values carried = for_carried(w->facts->loop);
    for (int i = 0; i < carried.count; i++) {
        Value *value = state.items[i];
        if (recurrences_of(w).items[i].keeps_order)
            value = build_identities(w, i);
        else if (is_varying(w->facts, carried.items[i]))
            value = build_splat(&w->b, value, widened_type(w, carried.items[i]->type));
        define_widened(w, SLICE(carried, i, i + 1), VALUES(value));
        if (w->slots.items[i])
            store_slot(w, i, state.items[place_in_state(w, i)]);
    }
}

static Value *spread_last_lane(Builder *b, Value *vector)
{
    int lanes = (int)element_count(vector->type);
    return build_shuffle(b, vector, vector, ints_filled(b->arena, lanes, lanes - 1));
}

static const char *describe(const Recurrence *recurrence)
{
    switch (recurrence->kind) {
    case RECURRENCE_REDUCTION:
        return recurrence->keeps_order ? "reduction, which takes in the lanes in order"
                                       : "reduction, with a partial result in each lane";
    case RECURRENCE_CHOICE:
        return "each lane keeps its own choice, and when it was made";
    case RECURRENCE_PREVIOUS:
        return "the value from the iteration before comes from the lane before";
    case RECURRENCE_SCAN:
    case RECURRENCE_FILL:
        return "scan, over blocks of lanes that double in size";
    default:
        return NULL;
    }
}

Values end_chunk(Widener *w, Values state, Values yielded)
{
    Builder *b = &w->b;
    Values next = {arena_copy(b->arena, state.items, sizeof(Value *) * state.count), state.count,
                   0};
    for (int i = 0; i < yielded.count; i++) {
        const Recurrence *recurrence = &recurrences_of(w).items[i];
        if (describe(recurrence))
            REPORT(w, recurrence->step, "%s", describe(recurrence));
        if (recurrence->kind >= RECURRENCE_PREVIOUS)
            next.items[i] = spread_last_lane(b, yielded.items[i]);
        else if (recurrence->keeps_order)
            next.items[i] = build_ordered_reduction(
                b, recurrence->combiner.kind,
                build_select(b, active_lanes(w), yielded.items[i], build_identities(w, i)),
                state.items[i]);
        else if (is_vector(state.items[i]->type))
            next.items[i] = build_select(b, active_lanes(w), yielded.items[i], state.items[i]);
        if (w->slots.items[i])
            next.items[place_in_state(w, i)] = load_slot(w, i);
    }
    return next;
}

/* The iteration that has made the last choice; or, of those with the extreme, the first or the
 * last. It counts from the first chunk, and is negative if none has chosen. */
static Value *build_winner(Widener *w, Values state, int position)
{
    Builder *b = &w->b;
    Recurrence choice = recurrences_of(w).items[position];
    Value *stamps = state.items[place_in_state(w, position)], *values = state.items[position];
    Value *iterations = build_add(b, stamps, build_iota(b, stamps->type));
    CombiningKind pick = choice.takes_first ? KIND_MINSI : KIND_MAXSI;
    if (choice.leader >= 0) {
        Value *best =
            build_splat(b, build_reduction(b, choice.combiner.kind, values), values->type);
        Value *is_best = choice.combiner.by_comparison ? build_cmpf(b, FCMP_UEQ, values, best)
                                                       : build_cmpi(b, CMP_EQ, values, best);
        iterations = build_select(b, is_best, iterations,
                                  build_constant(b, combining_identity(pick, stamps->type)));
    }
    return build_int_cast(b, build_reduction(b, pick, iterations), index_type(b->ctx), false);
}

/* Whether a choice takes a value that follows from the counter alone, as a position does. */
static bool get_chosen_form(const Widener *w, const Recurrence *choice, Form *form)
{
    const Op *loop = w->facts->loop;
    if (!is_op(choice->step, OP_ARITH_SELECT) || !is_integer(op_result(choice->step)->type))
        return false;
    *form = form_of(op_operand(choice->step, choice->takes_on ? 1 : 2));
    return is_invariant_form(*form, loop, for_counter(loop));
}

static Value *finish_choice(Widener *w, Values state, int position, Value *init)
{
    Builder *b = &w->b;
    const Recurrence *choice = &recurrences_of(w).items[position];
    Value *winner = build_winner(w, state, choice->leader < 0 ? position : choice->leader);
    Form form;
    /* Then nothing reads its lanes, and the chunks need not keep them. */
    if (get_chosen_form(w, choice, &form)) {
        Map at_winner = {0};
        map_put(b->arena, &at_winner, for_counter(w->facts->loop), build_add(b, w->start, winner));
        return build_select(b, build_cmpi_with(b, CMP_SLT, winner, 0), init,
                            build_int_cast(b, build_form(b, form, &at_winner), init->type, false));
    }
    int width = w->schedule->width;
    Value *lane = build_with_int(b, OP_ARITH_ADDI, winner, width);
    return build_lane_at(b, state.items[position], build_with_int(b, OP_ARITH_REMUI, lane, width));
}

static Value *finish_recurrence(Widener *w, Values state, int position, Value *init, Value *next)
{
    Builder *b = &w->b;
    Recurrence recurrence = recurrences_of(w).items[position];
    Value *lanes = state.items[position];
    if (!is_vector(lanes->type))
        return lanes;
    switch (recurrence.kind) {
    case RECURRENCE_LAST: {
        Value *last = build_with_int(b, OP_ARITH_ADDI, build_sub(b, next, w->start), -1);
        return build_lane_at(b, lanes, build_with_int(b, OP_ARITH_REMUI, last, w->schedule->width));
    }
    case RECURRENCE_REDUCTION: {
        Value *total = build_reduction(b, recurrence.combiner.kind, lanes);
        return is_idempotent(recurrence.combiner)
                   ? total
                   : build_combination(b, recurrence.combiner, init, total);
    }
    case RECURRENCE_CHOICE:
        return finish_choice(w, state, position, init);
    default:
        return build_lane(b, lanes, 0);
    }
}

Values finish_state(Widener *w, Values state, Values inits, Value *next)
{
    Values results = {0};
    for (int i = 0; i < inits.count; i++)
        PUSH(w->b.arena, results, finish_recurrence(w, state, i, inits.items[i], next));
    return results;
}

/* Scans. */

/* Moved up by `distance` lanes; the lowest come from the highest of `filling`. */
static Value *shifted_up(Builder *b, Value *vector, Value *filling, int distance)
{
    int width = (int)element_count(vector->type);
    return build_shuffle(b, filling, vector, ints_iota(b->arena, width, width - distance));
}

static Value *build_prefixes(Builder *b, Combiner combiner, Value *terms)
{
    Value *identity = build_constant(b, combiner_identity(combiner, terms->type));
    /* The scalar loop ignores a NaN term, but a partial result that is NaN would spread to all
     * later lanes. So NaN terms become the identity first. After that, the order of the operands
     * decides ties, and a strict comparison is one instruction. */
    Combiner strict = {.kind = combiner.kind, .by_comparison = combiner.by_comparison};
    if (combiner.by_comparison)
        terms = build_combination(b, strict, identity, terms);
    int width = (int)element_count(terms->type);
    /* The upper half of each block takes in the lower half's total. */
    for (int half = 1; half < width; half *= 2) {
        Ints picks = {0};
        for (int lane = 0; lane < width; lane++)
            PUSH(b->arena, picks, lane & half ? (lane & -half) - 1 : width + lane);
        Value *lower = build_shuffle(b, terms, identity, picks);
        terms = combiner.takes_ties ? build_combination(b, strict, terms, lower)
                                    : build_combination(b, strict, lower, terms);
    }
    return terms;
}

void advance_counter(Widener *w, Value *counter)
{
    Builder *b = &w->b;
    int position = counter->position - 1;
    Value *step = op_operand(recurrences_of(w).items[position].step, 1);
    Type *vector = widened_type(w, counter->type);
    Value *start = load_slot(w, position), *earlier = build_iota(b, vector);
    Value *taken = build_int_cast(b, build_mask_count(b, active_lanes(w)), counter->type, true);
    store_slot(w, position, build_add(b, start, build_mul(b, taken, step)));
    if (w->mask) {
        Value *own = build_int_cast(b, w->mask, int_type(b->ctx, 32), true);
        earlier = build_sub(b, build_prefixes(b, (Combiner){.kind = KIND_ADD}, own), own);
        earlier = build_int_cast(b, earlier, counter->type, true);
    }
    earlier = build_mul(b, earlier, build_splat(b, step, vector));
    map_put(b->arena, &w->values, counter, build_add(b, build_splat(b, start, vector), earlier));
    map_put(b->arena, &w->counts, counter, start);
}

static Value *build_scan(Widener *w, const Recurrence *scan, Value *carried)
{
    Builder *b = &w->b;
    Op *step = scan->step;
    Value *last = LAST(step->operands);
    Value *terms =
        vector_of(w, last == carried ? op_operand(step, step->operands.count - 2) : last);
    Value *running = as_made(w, carried);
    if (is_op(step, OP_ARITH_SUBI) || is_op(step, OP_ARITH_SUBF))
        return build_binary(b, op_code(step), running, build_prefixes(b, scan->combiner, terms));
    return build_combination(b, scan->combiner, running, build_prefixes(b, scan->combiner, terms));
}

static Value *build_fill(Widener *w, const Recurrence *fill, Value *carried)
{
    Builder *b = &w->b;
    Value *is_set = vector_of(w, op_operand(fill->step, 0));
    is_set = fill->takes_on ? is_set : build_not(b, is_set);
    Value *values = vector_of(w, op_operand(fill->step, fill->takes_on ? 1 : 2));
    for (int distance = 1; distance < w->schedule->width; distance *= 2) {
        values = build_select(b, is_set, values, shifted_up(b, values, values, distance));
        is_set = build_or(b, is_set, shifted_up(b, is_set, build_zero(b, is_set->type), distance));
    }
    return build_select(b, is_set, values, as_made(w, carried));
}

bool widen_scan(Widener *w, Op *op)
{
    for (int i = 0; i < recurrences_of(w).count; i++) {
        const Recurrence *recurrence = &recurrences_of(w).items[i];
        if (recurrence->step != op || recurrence->kind < RECURRENCE_SCAN)
            continue;
        Value *carried = for_carried(w->facts->loop).items[i];
        define_widened(w, op->results,
                       VALUES((recurrence->kind == RECURRENCE_SCAN ? build_scan : build_fill)(
                           w, recurrence, carried)));
        return true;
    }
    return false;
}

/* Choices. */

static void set_stamps(Widener *w, int position, Value *lanes, Value *stamps)
{
    Value *mask = build_and(&w->b, active_lanes(w), lanes);
    store_slot(w, position, build_select(&w->b, mask, stamps, load_slot(w, position)));
}

static void follow_choice(Widener *w, int position, Op *op)
{
    Builder *b = &w->b;
    const Recurrence *choice = &recurrences_of(w).items[position];
    Value *before = w->resumption.items[1 + place_in_state(w, position)];
    if (op == choice->step) {
        Value *takes = active_lanes(w);
        if (is_op(op, OP_ARITH_SELECT))
            takes = choice->takes_on ? vector_of(w, op_operand(op, 0))
                                     : build_not(b, vector_of(w, op_operand(op, 0)));
        Value *now =
            build_int_cast(b, build_sub(b, w->first, w->start), before->type->element, false);
        set_stamps(w, position, takes, build_splat(b, now, before->type));
    }
    FOR_EACH (veto, choice->vetoes) {
        if (veto != op)
            continue;
        Value *condition = vector_of(w, op_operand(op, 0));
        bool undoes_on = op_operand(op, 1) == for_carried(w->facts->loop).items[position];
        set_stamps(w, position, undoes_on ? condition : build_not(b, condition), before);
    }
}

void follow_recurrences(Widener *w, Op *op)
{
    for (int i = 0; i < recurrences_of(w).count; i++) {
        const Recurrence *recurrence = &recurrences_of(w).items[i];
        Value *carried = for_carried(w->facts->loop).items[i];
        if (has_stamps(w, i)) {
            follow_choice(w, i, op);
        } else if (recurrence->kind >= RECURRENCE_PREVIOUS && recurrence->step == op) {
            Value *next = vector_of(w, yielded(w->facts->loop, 0).items[i]);
            define_widened(w, VALUES(carried),
                           VALUES(shifted_up(&w->b, next, as_made(w, carried), 1)));
        }
    }
}
