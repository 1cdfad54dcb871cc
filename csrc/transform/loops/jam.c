/* Unroll-and-jam: several iterations of an outer loop share one run of its inner loop.
 *
 *     for i:                      for i in steps of 2:
 *         before(i)                   before(i); before(i + 1)
 *         for j: body(i, j)    ->     for j: body(i, j); body(i + 1, j)
 *         after(i)                    after(i); after(i + 1)
 *
 * The copies share loads and stores, and their chains of dependent ops overlap. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/loops/dependence.h"
#include "transform/loops/scalar.h"

enum { MOST_JAMMED_OPS = 120, MOST_OPS_IN_NEST = 200 };

typedef enum { PART_BEFORE, PART_INNER, PART_AFTER } Part;

static Part part_of(const Jam *jam, Op *op)
{
    op = ancestor_in(op, jam->inner->block);
    return op == jam->inner ? PART_INNER : precedes(op, jam->inner) ? PART_BEFORE : PART_AFTER;
}

/* If the second access touches an element that the first does, how many iterations of `loop` later
 * that is. False unless an index settles it alone. */
static bool get_lag(const Jam *jam, const Op *loop, const Op *first, const Op *second, int64_t *lag)
{
    Values xs = access_indices(first), ys = access_indices(second);
    for (int d = 0; d < xs.count; d++) {
        Form x = form_of(xs.items[d]);
        int64_t stride;
        if (get_stride(x, jam->outer, for_counter(loop), &stride) &&
            (stride == 1 || stride == -1) && get_distance(x, form_of(ys.items[d]), lag) &&
            !__builtin_mul_overflow(*lag, stride, lag))
            return true;
    }
    return false;
}

/* `first` stands before `second`, or is the same. */
static bool stay_in_order(const Jam *jam, Op *first, Op *second)
{
    int64_t rows, columns;
    bool knows_rows = get_lag(jam, jam->outer, first, second, &rows);
    if (part_of(jam, first) != part_of(jam, second))
        return knows_rows && rows >= 0;
    if (part_of(jam, first) != PART_INNER || (knows_rows && rows == 0))
        return true;
    /* Jamming orders the iterations by column first and then by row. So the lags in both loops must
     * have the same sign, or the accesses would swap. */
    return get_lag(jam, jam->inner, first, second, &columns) &&
           (columns == 0 || (knows_rows && (rows > 0) == (columns > 0)));
}

static bool may_swap_accesses(Jam *jam, Ops accesses)
{
    for (int k = 0; k < accesses.count; k++) {
        for (int i = 0; i <= k; i++) {
            Op *first = accesses.items[i], *second = accesses.items[k];
            Value *x = access_base(first), *y = access_base(second);
            if (!is_store(first) && !is_store(second))
                continue;
            if (x == y && !stay_in_order(jam, first, second) &&
                !never_meet(jam->outer, first, second))
                return false;
            if (x == y ? x->type->layout != NULL : !are_plainly_apart(x, y))
                add_overlap_test(&jam->overlaps, (OverlapTest){x, x == y ? NULL : y, false});
        }
    }
    return true;
}

static bool has_simple_shape(const Jam *jam)
{
    Op *inner = jam->inner;
    if (parent_op(inner) != jam->outer || !is_counted(inner) || has_inner_loop(inner) ||
        op_attr(inner, FINAL_ATTR) || is_defined_inside(for_lower(inner), jam->outer) ||
        is_defined_inside(for_upper(inner), jam->outer) || has_exit(jam->outer) ||
        effects_of(jam->outer) & (TRAIT_MAY_FAIL | TRAIT_ALLOCATES))
        return false;
    FOR_EACH (carried, for_carried(jam->outer))
        FOR_EACH_USE (use, carried)
            if (part_of(jam, use->user) != PART_AFTER)
                return false;
    return true;
}

/* As a[j, i] does, for the outer counter i and the inner one j. */
static bool walks_a_column(const Jam *jam, const Op *access)
{
    Values indices = access_indices(access);
    int64_t stride;
    if (indices.count < 2 || !has_unit_inner_stride(access_base(access)->type))
        return false;
    Form column = form_of(LAST(indices));
    return has_atom(form_of(indices.items[indices.count - 2]), for_counter(jam->inner)) &&
           get_stride(column, jam->outer, for_counter(jam->outer), &stride) && stride == 1;
}

bool plan_jam(Op *outer, Jam *jam)
{
    Ops loops = outermost_loops_in(outer), ops = nested_ops(outer), accesses = {0};
    *jam = (Jam){.outer = outer, .inner = loops.count == 1 ? loops.items[0] : NULL};
    if (!jam->inner || ops.count > MOST_OPS_IN_NEST || !has_simple_shape(jam))
        return false;
    FOR_EACH (op, ops) {
        if ((is_load(op) || is_store(op)) && !is_defined_inside(access_base(op), outer))
            PUSH(op->ctx->arena, accesses, op);
        else if (!op->regions.count && has_trait(op, TRAIT_READS | TRAIT_WRITES))
            return false;
    }
    FOR_EACH (access, accesses)
        jam->walks_columns |= walks_a_column(jam, access);
    jam->factor = 4 * nested_ops(jam->inner).count <= MOST_JAMMED_OPS ? 4 : 2;
    return jam->factor * nested_ops(jam->inner).count <= MOST_JAMMED_OPS &&
           may_swap_accesses(jam, accesses);
}

static Ops ops_between(Op *first, const Op *end)
{
    Ops ops = {0};
    for (Op *op = first; op != end; op = op->next)
        PUSH(op->ctx->arena, ops, op);
    return ops;
}

static void clone_before(Op *place, Ops ops, Map *copies)
{
    Builder b = builder_before(place);
    FOR_EACH (op, ops)
        clone_op(&b, op, copies);
}

Progress unroll_and_jam(Version *version, int factor)
{
    Op *outer = version->loop, *inner = outermost_loops_in(outer).items[0];
    Op *outer_yield = op_block(outer, 0)->last, *inner_yield = op_block(inner, 0)->last;
    Ops before = ops_between(op_block(outer, 0)->first, inner);
    Ops body = ops_between(op_block(inner, 0)->first, inner_yield);
    Ops after = ops_between(inner->next, outer_yield);
    int width = inner->results.count;
    /* The promise of independence held within one row, and not between the jammed rows. */
    set_attr(inner, INDEPENDENT_ATTR, NULL);
    Builder b = builder_at_start(op_block(outer, 0), outer->loc);
    Values given = joined(b.arena, outer_yield->operands, NO_VALUES);
    Forms of_first = {0};
    PUSH_ALL(b.arena, of_first, version->known);

    for (int copy = 1; copy < factor; copy++) {
        Map copies = {0};
        map_put(b.arena, &copies, for_counter(outer),
                build_with_int(&b, OP_ARITH_ADDI, for_counter(outer), copy));
        clone_before(inner, before, &copies);
        for (int i = 0; i < width; i++) {
            Value *init = mapped(&copies, for_inits(inner).items[i]);
            add_operand(inner, init);
            Value *carried = add_block_arg(op_block(inner, 0), init->type);
            Value *result = add_result(inner, init->type);
            map_put(b.arena, &copies, for_carried(inner).items[i], carried);
            map_put(b.arena, &copies, inner->results.items[i], result);
        }
        clone_before(inner_yield, body, &copies);
        for (int i = 0; i < width; i++)
            add_operand(inner_yield, mapped(&copies, op_operand(inner_yield, i)));
        for (int i = 0; i < given.count; i++)
            map_put(b.arena, &copies, for_carried(outer).items[i], op_operand(outer_yield, i));
        clone_before(outer_yield, after, &copies);
        for (int i = 0; i < given.count; i++)
            set_operand(outer_yield, i, mapped(&copies, given.items[i]));
        add_known_of_copy(version, of_first, &copies);
    }

    b = builder_before(outer);
    Value *count = build_sub(&b, for_upper(outer), for_lower(outer));
    Value *end = build_sub(&b, for_upper(outer), build_with_int(&b, OP_ARITH_REMUI, count, factor));
    set_iterations(outer, for_lower(outer), end, NO_VALUES);
    set_operand(outer, 2, build_index(&b, factor));
    clean_up_loop(outer);
    return (Progress){.next = end, .least = factor};
}
