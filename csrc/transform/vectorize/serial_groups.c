/* Which ops must run for one lane after another: the accesses to elements that lanes may share,
 * and whatever depends on them in between. serial.c rewrites each group. */
#include "dialect/memref/memref.h"
#include "transform/vectorize/facts.h"

const Ops *serial_group_of(const Facts *facts, const Op *op)
{
    const Ops *group = NULL;
    for (; !group && op != facts->loop; op = parent_op(op))
        group = map_get(&facts->serial, op);
    return group;
}

/* The innermost block that holds all of `ops` and runs at most once in an iteration. */
static Block *common_block(const Op *loop, Ops ops)
{
    for (Op *op = ops.items[0];; op = parent_op(op)) {
        bool holds_all = !is_in_inner_loop(op, loop);
        FOR_EACH (other, ops)
            holds_all = holds_all && ancestor_in(other, op->block);
        if (holds_all)
            return op->block;
    }
}

/* The ops that each group must hold. An update needs only its own block to run in order. */
static Map find_anchors(const Facts *facts)
{
    Map anchors = {0};
    Ops dependent = {0};
    FOR_EACH (array, facts->dependences.arrays) {
        FOR_EACH (access, array.accesses) {
            if (array.usage == USAGE_IN_ORDER)
                PUSH(facts->arena, dependent, access);
            else if (array.usage >= USAGE_UPDATE)
                map_put(facts->arena, &anchors, access, access);
        }
    }
    Block *block = dependent.count ? common_block(facts->loop, dependent) : NULL;
    FOR_EACH (access, dependent)
        map_put(facts->arena, &anchors, ancestor_in(access, block), access);
    return anchors;
}

static bool order_may_matter(const Array *array)
{
    return array->is_written &&
           (array->usage != USAGE_OWN || array->accesses.count > 1 || array->may_be_a_written_one);
}

/* The group runs where its last op stands, so its earlier ops move down past those outside it. An
 * op that they cannot pass must join the group. */
static bool must_join(const Facts *facts, Op *op)
{
    Ops ops = with_nested(op);
    FOR_EACH (inner, ops) {
        FOR_EACH (operand, inner->operands)
            if (map_get(&facts->serial, operand->op))
                return true;
        if (is_access(inner) && order_may_matter(array_of(&facts->dependences, access_base(inner))))
            return true;
    }
    return false;
}

static void find_group_in(Facts *facts, Block *block, const Map *anchors)
{
    Op *last = block->last;
    while (last && !map_get(anchors, last))
        last = last->prev;
    Ops *group = NEW(facts->arena, Ops);
    for (Op *op = block->first; last && op != last->next; op = op->next) {
        if (map_get(anchors, op) || (group->count && must_join(facts, op))) {
            PUSH(facts->arena, *group, op);
            map_put(facts->arena, &facts->serial, op, group);
        }
    }
    FOR_EACH_OP (op, block)
        for (int i = 0; i < op->regions.count && !map_get(&facts->serial, op); i++)
            if (op_block(op, i))
                find_group_in(facts, op_block(op, i), anchors);
}

void find_serial_groups(Facts *facts)
{
    Map anchors = find_anchors(facts);
    find_group_in(facts, op_block(facts->loop, 0), &anchors);
    FOR_EACH (recurrence, facts->dependences.recurrences) {
        bool is_serial = recurrence.kind > RECURRENCE_REDUCTION &&
                         serial_group_of(facts, recurrence.kind == RECURRENCE_COUNTER
                                                    ? parent_op(recurrence.step)
                                                    : recurrence.step);
        FOR_EACH (veto, recurrence.vetoes)
            is_serial |= serial_group_of(facts, veto) != NULL;
        if (is_serial)
            obstruct(&facts->dependences,
                     "%s is carried among statements that depend on each other",
                     line_of(recurrence.step));
    }
}

bool can_reload(const Facts *facts, Value *value)
{
    const Group *group = is_load(value->op) ? map_get(&facts->group_of, value->op) : NULL;
    if (!group || group->placement != PLACED_STRIDED)
        return false;
    /* Another thread could change an index between its check and a second load. */
    FOR_EACH_USE (use, value)
        if (is_guard(use->user) || (is_integer(value->type) && !serial_group_of(facts, use->user)))
            return false;
    const Array *array = array_of(&facts->dependences, access_base(value->op));
    return array->usage == USAGE_READ && !array->may_be_a_written_one &&
           !op_attr(facts->loop, INDEPENDENT_ATTR);
}

Boundary find_boundary(Ops group)
{
    Arena *arena = group.items[0]->ctx->arena;
    Boundary boundary = {0};
    Map members = {0}, seen = {0};
    Ops all = {0};
    FOR_EACH (op, group)
        PUSH_ALL(arena, all, with_nested(op));
    FOR_EACH (op, all)
        map_put(arena, &members, op, op);
    FOR_EACH (op, all) {
        FOR_EACH (operand, op->operands)
            if (!map_get(&members, holder_of(operand)))
                push_unseen(arena, &seen, &boundary.inputs, operand);
        FOR_EACH (result, op->results)
            FOR_EACH_USE (use, result)
                if (!map_get(&members, use->user))
                    push_unseen(arena, &seen, &boundary.outputs, result);
    }
    return boundary;
}

static bool adds_constant(const Value *value)
{
    return defined_by(value, OP_ARITH_ADDI) && constant_of(op_operand(value->op, 1));
}

bool is_offset_input(Boundary boundary, const Value *input)
{
    FOR_EACH (other, boundary.inputs)
        if (adds_constant(input) && op_operand(input->op, 0) == other && !adds_constant(other))
            return true;
    return false;
}
