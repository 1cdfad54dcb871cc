#include "transform/vectorize/facts.h"

#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/flow.h"

bool is_varying(const Facts *facts, const Value *value)
{
    return map_get(&facts->varying, value);
}

bool has_varying_operand(const Facts *facts, const Op *op)
{
    FOR_EACH (operand, op->operands)
        if (is_varying(facts, operand))
            return true;
    return false;
}

bool is_divergent(const Facts *facts, const Op *loop)
{
    if (is_op(loop, OP_SCF_WHILE))
        return is_varying(facts, yielded(loop, 0).items[0]);
    return is_varying(facts, for_lower(loop)) || is_varying(facts, for_upper(loop)) ||
           is_varying(facts, for_step(loop));
}

bool is_under_mask(const Facts *facts, const Op *op)
{
    while ((op = parent_op(op)) != facts->loop)
        if (is_loop(op) ? is_divergent(facts, op) : has_varying_operand(facts, op))
            return true;
    return false;
}

bool get_lane_stride(const Facts *facts, Value *value, Form *stride)
{
    Value *counter = for_counter(facts->loop);
    if (!is_integer(value->type) || value->type->width != 64)
        return false;
    Form form = form_of(value);
    FOR_EACH_ATOM (atom, form)
        if (atom != counter && is_varying(facts, atom))
            return false;
    *stride = coefficient_of(form, counter);
    return !stride->is_lost;
}

bool is_consecutive(const Facts *facts, Value *value)
{
    Form stride;
    int64_t step;
    return get_lane_stride(facts, value, &stride) && get_constant_form(stride, &step) && step == 1;
}

bool get_lane_division(const Facts *facts, Value *value, Division *division)
{
    int64_t known;
    return is_integer(value->type) && value->type->width == 64 && match_division(value, division) &&
           is_varying(facts, division->dividend) && is_consecutive(facts, division->dividend) &&
           is_invariant_form(division->divisor, facts->loop, NULL) &&
           (!get_constant_form(division->divisor, &known) || known > 0);
}

bool is_guard(const Op *op)
{
    return is_op(op, OP_VECIR_GUARD) || op_attr(op, GUARDED_ATTR);
}

/* Varying values. */

static void all_loop_values(Arena *arena, Values *values, Op *loop)
{
    PUSH_ALL(arena, *values, loop->results);
    PUSH_ALL(arena, *values, is_op(loop, OP_SCF_FOR) ? for_carried(loop) : op_block(loop, 0)->args);
    if (is_op(loop, OP_SCF_WHILE))
        PUSH_ALL(arena, *values, op_block(loop, 1)->args);
}

static void spread(Facts *facts, Values *pending, const Use *use)
{
    Arena *arena = facts->arena;
    Op *user = use->user, *op = has_trait(user, TRAIT_TERMINATOR) ? parent_op(user) : user;
    if (op == facts->loop)
        return;
    Values passed = passed_on(use);
    if (passed.count)
        PUSH_ALL(arena, *pending, passed);
    else if (is_loop(op))
        all_loop_values(arena, pending, op);
    else
        PUSH_ALL(arena, *pending, op->results);
    if (is_op(user, OP_SCF_FOR) && (use_position(use) == 0 || use_position(use) == 2))
        PUSH(arena, *pending, for_counter(op));
}

static void find_varying(Facts *facts)
{
    Values pending = {0};
    PUSH(facts->arena, pending, for_counter(facts->loop));
    for (int i = 0; i < facts->loop->results.count; i++)
        if (facts->dependences.recurrences.items[i].kind != RECURRENCE_UNCHANGED)
            PUSH(facts->arena, pending, for_carried(facts->loop).items[i]);
    FOR_EACH (op, facts->ops)
        if (map_get(&facts->serial, op))
            PUSH_ALL(facts->arena, pending, op->results);
    FOR_EACH (value, pending) {
        if (is_varying(facts, value))
            continue;
        map_put(facts->arena, &facts->varying, value, value);
        if (!is_number(value->type))
            obstruct(&facts->dependences, "%s gives each iteration an array or a vector of its own",
                     line_of(value->op ? value->op : facts->loop));
        FOR_EACH_USE (use, value)
            spread(facts, &pending, use);
    }
}

/* Obstacles. */

static void require_widenable(Facts *facts, Op *op)
{
    bool varies = has_varying_operand(facts, op);
    bool is_known = has_trait(op, TRAIT_ELEMENTWISE | TRAIT_TERMINATOR) || is_access(op) ||
                    is_loop(op) || is_op(op, OP_SCF_IF) || is_op(op, OP_VECIR_CHECK) ||
                    is_guard(op) || (is_op(op, OP_VECIR_INDEX) && !op_named(op, "mask"));
    if (has_trait(op, TRAIT_ALLOCATES) || is_op(op, OP_VECIR_SWEEP))
        obstruct(&facts->dependences, "%s makes an array", line_of(op));
    else if ((!is_known && (varies || op->regions.count)) || starts_with(op->def->name, "llvm."))
        obstruct(&facts->dependences, "%s has the op '%s'", line_of(op), op->def->name);
    FOR_EACH (operand, op->operands) {
        if (varies && is_vector(operand->type))
            obstruct(&facts->dependences, "%s already works on vectors", line_of(op));
        else if (varies && is_number(operand->type) && operand->type->sign != SIGNLESS)
            obstruct(&facts->dependences, "%s has an integer type with a sign", line_of(op));
    }
}

/* A guard must come before all stores. Unless the loop may be reordered, so must every check; or
 * else they all run lane by lane with the stores, in their own order. */
static void require_errors_in_order(Facts *facts)
{
    Op *store = NULL, *check = NULL, *endless = NULL;
    bool all_serial = true;
    const Ops *serial = NULL;
    FOR_EACH (op, facts->ops) {
        bool stores = is_store(op) || (is_loop(op) && effects_of(op) & TRAIT_WRITES);
        if (is_guard(op) && (store || serial_group_of(facts, op)))
            obstruct(&facts->dependences, "%s must follow a store of the iteration before",
                     line_of(op));
        if (is_op(op, OP_SCF_WHILE) && is_divergent(facts, op))
            endless = op;
        facts->has_guards |= is_guard(op);
        if (!is_store(op) && (is_guard(op) || !has_trait(op, TRAIT_MAY_FAIL))) {
            store = stores ? op : store;
            continue;
        }
        *(is_store(op) ? &store : &check) = op;
        const Ops *group = serial_group_of(facts, op);
        all_serial &= group && (!serial || serial == group) &&
                      !is_in_inner_loop(group->items[0], facts->loop);
        serial = group;
    }
    if (check && !all_serial && !may_reorder(facts->loop))
        obstruct(&facts->dependences, "%s could raise after later iterations had stored",
                 line_of(check));
    facts->limits_whiles = endless && (facts->has_guards || (check && !may_reorder(facts->loop)));
    facts->has_guards |= facts->limits_whiles;
}

static void find_small_arrays(Facts *facts)
{
    Map seen = {0};
    FOR_EACH (op, facts->ops) {
        const Group *group = map_get(&facts->group_of, op);
        bool is_scattered = group ? group->placement != PLACED_UNIFORM &&
                                        group->placement != PLACED_COUNTED &&
                                        !(group->placement == PLACED_STRIDED && group->stride == 1)
                                  : is_load(op) || is_store(op);
        if (is_scattered && facts->has_small_arrays)
            push_unseen(facts->arena, &seen, &facts->small_arrays, access_base(op));
    }
}

static void find_divisors(Facts *facts)
{
    Division division;
    FOR_EACH (op, facts->ops)
        if (op->results.count == 1 && get_lane_division(facts, op_result(op), &division))
            PUSH(facts->arena, facts->divisors, division.divisor);
}

Facts *find_facts(const Candidate *candidate)
{
    Op *loop = candidate->loop;
    Facts *facts = NEW(loop->ctx->arena, Facts);
    *facts = (Facts){.loop = loop,
                     .ops = nested_ops(loop),
                     .arena = loop->ctx->arena,
                     .dependences = find_dependences(loop, false),
                     .safe_loads = candidate->safe_loads,
                     .has_small_arrays = !op_attr(loop, LARGE_ATTR)};
    if (facts->dependences.obstacle)
        return facts;
    FOR_EACH (test, candidate->overlaps)
        add_overlap_test(&facts->dependences.overlaps, test);
    find_serial_groups(facts);
    find_varying(facts);
    FOR_EACH (op, facts->ops)
        require_widenable(facts, op);
    require_errors_in_order(facts);
    if (facts->dependences.obstacle)
        return facts;
    find_access_groups(facts);
    find_divisors(facts);
    find_small_arrays(facts);
    find_ranges(facts);
    return facts;
}
