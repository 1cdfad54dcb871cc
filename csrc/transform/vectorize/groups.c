/* Sorts the accesses by where their lanes lie, and joins those that are neighbours. */

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/vectorize/facts.h"

enum { LONGEST_ROW = 16, FARTHEST_MEMBER = 500 };

/* An array that the kernel makes may have short rows that its type does not show. */
static Ints known_strides(const Value *array)
{
    Type *type = array->type;
    if (!is_op(array->op, OP_MEMREF_ALLOC) || type->layout)
        return memref_strides(type);
    Ints shape = ints_copy(type->ctx->arena, type->shape);
    int64_t size;
    for (int d = 0, used = 0; d < shape.count; d++)
        if (shape.items[d] == DYNAMIC && get_constant_int(op_operand(array->op, used++), &size) &&
            size > 0 && size <= LONGEST_ROW && d == shape.count - 1)
            shape.items[d] = size;
    return memref_strides(memref_type(shape, type->element, NULL));
}

bool has_uniform_row(const Facts *facts, const Op *access)
{
    Values indices = access_indices(access);
    for (int d = 0; d < indices.count - 1; d++)
        if (is_varying(facts, indices.items[d]))
            return false;
    return indices.count && has_unit_inner_stride(access_base(access)->type);
}

static bool is_counted_store(const Facts *facts, Op *store, Group *group)
{
    Values indices = access_indices(store);
    if (!is_store(store) || !has_uniform_row(facts, store))
        return false;
    Op *check = defined_by(LAST(indices), OP_VECIR_INDEX);
    for (int i = 0; check && i < facts->loop->results.count; i++) {
        const Recurrence *counter = &facts->dependences.recurrences.items[i];
        Op *increment = counter->step;
        if (counter->kind != RECURRENCE_COUNTER || store->block != increment->block ||
            check->block != increment->block || op_result(increment)->type->width != 64 ||
            !is_constant_int(op_operand(increment, 1), 1) ||
            is_varying(facts, op_named(check, "size")))
            continue;
        group->counter = i;
        group->is_after_increment = op_named(check, "index") == op_result(increment);
        if (group->is_after_increment || op_named(check, "index") == op_operand(increment, 0))
            return true;
    }
    return false;
}

/* A load of consecutive elements whose last index may wrap. It does that index's check itself, so
 * no op may stand between the check and the load. */
static bool is_sliding_load(const Facts *facts, const Op *load)
{
    Values indices = access_indices(load);
    if (!is_load(load) || !has_uniform_row(facts, load))
        return false;
    Op *check = defined_by(LAST(indices), OP_VECIR_INDEX);
    return check && !is_guard(check) && check->next == load && has_one_use(LAST(indices)) &&
           !map_get(&facts->serial, check) && !is_varying(facts, op_named(check, "size")) &&
           is_consecutive(facts, op_named(check, "index"));
}

static bool is_divided_load(const Facts *facts, const Op *load, Group *group)
{
    Values indices = access_indices(load);
    if (!is_load(load) || !has_uniform_row(facts, load))
        return false;
    Form index = form_of(LAST(indices));
    Value *varying = NULL;
    FOR_EACH_ATOM (atom, index) {
        if (is_varying(facts, atom) && varying)
            return false;
        varying = is_varying(facts, atom) ? atom : varying;
    }
    int64_t slope;
    if (!varying || !get_constant_form(coefficient_of(index, varying), &slope) || slope != 1)
        return false;
    group->shift = without_atom(index, varying);
    return get_lane_division(facts, varying, &group->division);
}

static Placement place_linearly(const Facts *facts, const Op *access, int64_t *stride)
{
    Values indices = access_indices(access);
    Ints strides = known_strides(access_base(access));
    Placement placement = PLACED_UNIFORM;
    *stride = 0;
    for (int d = 0; d < indices.count; d++) {
        Form step;
        int64_t known;
        if (!is_varying(facts, indices.items[d]))
            continue;
        if (!get_lane_stride(facts, indices.items[d], &step))
            return PLACED_INDEXED;
        known = get_constant_form(step, &known) ? static_product(known, strides.items[d]) : DYNAMIC;
        *stride = static_sum(*stride, known);
        placement = *stride == DYNAMIC ? PLACED_LINEAR : PLACED_STRIDED;
    }
    return placement;
}

static bool is_in_divergent_loop(const Facts *facts, const Op *op)
{
    while ((op = parent_op(op)) != facts->loop)
        if (is_loop(op) && is_divergent(facts, op))
            return true;
    return false;
}

/* A lane that has left an inner loop goes on computing indices, and those are not known to be in
 * range. */
static bool can_load_in_all_lanes(const Facts *facts, const Op *load, Placement placement)
{
    return map_get(&facts->safe_loads, load) && placement <= PLACED_LINEAR &&
           !is_in_divergent_loop(facts, load);
}

static Group *start_group(Facts *facts, Op *access)
{
    Group *group = NEW(facts->arena, Group);
    *group = (Group){.is_store = is_store(access), .span = 1, .number = facts->groups.count};
    group->placement = place_linearly(facts, access, &group->stride);
    if (group->placement == PLACED_INDEXED)
        group->placement = is_counted_store(facts, access, group)  ? PLACED_COUNTED
                           : is_sliding_load(facts, access)        ? PLACED_SLIDING
                           : is_divided_load(facts, access, group) ? PLACED_DIVIDED
                                                                   : PLACED_INDEXED;
    group->is_masked =
        is_under_mask(facts, access) && !can_load_in_all_lanes(facts, access, group->placement);
    PUSH(facts->arena, group->members, access);
    PUSH(facts->arena, group->offsets, 0);
    PUSH(facts->arena, facts->groups, group);
    map_put(facts->arena, &facts->group_of, access, group);
    return group;
}

/* Neighbours. */

static bool get_element_distance(const Op *from, const Op *to, int64_t *elements)
{
    Values xs = access_indices(from), ys = access_indices(to);
    for (int d = 0; d < xs.count; d++)
        if (!get_distance(form_of(ys.items[d]), form_of(xs.items[d]), elements) ||
            (d < xs.count - 1 && *elements != 0))
            return false;
    return xs.count > 0 && has_unit_inner_stride(access_base(from)->type) &&
           abs_int(*elements) < LONGEST_ROW;
}

static void try_joining(Facts *facts, Group *group, Op *access)
{
    int64_t offset;
    if (!get_element_distance(group->members.items[0], access, &offset))
        return;
    offset += group->offsets.items[0];
    int64_t shift = max_int(-offset, 0), span = max_int(group->span, offset + 1) + shift;
    int64_t longest = group->placement == PLACED_STRIDED ? abs_int(group->stride) : LONGEST_ROW;
    if (span > min_int(longest, LONGEST_ROW) || ints_count(group->offsets, offset))
        return;
    PUSH(facts->arena, group->members, access);
    PUSH(facts->arena, group->offsets, offset);
    for (int i = 0; i < group->offsets.count; i++)
        group->offsets.items[i] += shift;
    group->span = span;
    map_put(facts->arena, &facts->group_of, access, group);
}

static bool uses_any(const Op *op, const Map *values)
{
    FOR_EACH (operand, op->operands)
        if (map_get(values, operand))
            return true;
    return false;
}

static bool touches(Op *op, const Value *base, bool (*is_kind)(const Op *))
{
    Ops ops = nested_ops(op);
    FOR_EACH (inner, ops)
        if (is_kind(inner) && access_base(inner) == base)
            return true;
    return is_kind(op) && access_base(op) == base;
}

/* Loads are done where the first stands, so none may rely on a check that comes after that one.
 * Stores are done where the last stands. */
static void join_neighbours(Facts *facts, Group *group)
{
    Op *first = group->members.items[0], *op = first->next;
    Value *base = access_base(first);
    if (group->placement == PLACED_UNIFORM || group->placement == PLACED_SLIDING ||
        group->placement == PLACED_COUNTED || group->placement == PLACED_DIVIDED ||
        array_of(&facts->dependences, base)->usage > USAGE_OWN)
        return;
    Map checked_later = {0};
    bool needs_safe = is_under_mask(facts, first) && !group->is_masked;
    for (int distance = 0; op && distance < FARTHEST_MEMBER; distance++, op = op->next) {
        bool relies = uses_any(op, &checked_later);
        if (op_code(op) == op_code(first) && access_base(op) == base &&
            !map_get(&facts->serial, op) && !map_get(&facts->group_of, op) &&
            (group->is_store || map_get(&facts->safe_loads, op) || (!relies && !needs_safe)))
            try_joining(facts, group, op);
        if (map_get(&facts->group_of, op) != group &&
            (touches(op, base, is_store) || (group->is_store && touches(op, base, is_load))))
            return;
        /* A check of another kind may be what keeps a later index in range. */
        needs_safe |= !is_op(op, OP_VECIR_INDEX) && effects_of(op) & TRAIT_MAY_FAIL;
        FOR_EACH (result, op->results)
            if (relies || is_op(op, OP_VECIR_INDEX))
                map_put(facts->arena, &checked_later, result, result);
    }
}

bool shares_indices(const Facts *facts, const Group *group)
{
    Values ours = access_indices(group->members.items[0]);
    for (int i = 0; i < group->number; i++) {
        Values theirs = access_indices(facts->groups.items[i]->members.items[0]);
        bool same = theirs.count == ours.count;
        for (int d = 0; same && d < ours.count; d++)
            same = ours.items[d] == theirs.items[d] ||
                   (!is_varying(facts, ours.items[d]) && !is_varying(facts, theirs.items[d]));
        if (same)
            return true;
    }
    return false;
}

void find_access_groups(Facts *facts)
{
    FOR_EACH (op, facts->ops)
        if ((is_load(op) || is_store(op)) && !serial_group_of(facts, op) &&
            !map_get(&facts->group_of, op))
            join_neighbours(facts, start_group(facts, op));
}
