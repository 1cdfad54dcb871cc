/* Rewrites a copy of a loop for the usual case, in which no lane leaves the loop, takes a rare
 * branch, wraps an index or fails a check. Guards test for that before anything is stored, so when
 * one fails the scalar loop can run the chunk's iterations as if nothing had happened. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/checks/checks.h"
#include "transform/loops/costs.h"
#include "transform/vectorize/facts.h"

/* Speculation. */

static void assume(Value *condition, bool outcome, Block *block, int depth);

static void assume_of_branches(Value *result, bool outcome, int depth)
{
    Op *branch = result->op;
    for (int i = 0; i < 2; i++) {
        Value *given = yielded(branch, i).items[result->position];
        if (is_constant_int(given, !outcome))
            assume(op_operand(branch, 0), i == 1, branch->block, depth);
        else
            assume(given, outcome, op_block(branch, i), depth);
    }
}

/* Guards the condition as early in `block` as it is known, and takes it for granted from there. */
static void assume(Value *condition, bool outcome, Block *block, int depth)
{
    if (is_constant_int(condition, outcome))
        return;
    Op *op = condition->op && condition->op->block == block ? condition->op : NULL;
    Builder b = op ? builder_after(op) : builder_at_start(block, block->last->loc);
    Value *known = build_bool(&b, outcome);
    for (Use *use = condition->uses, *next; use && !constant_of(condition); use = next) {
        next = use->next;
        if (ancestor_in(use->user, block) && !is_guard(use->user))
            set_operand(use->user, use_position(use), known);
    }
    bool looks_inside = op && depth > 0;
    if (looks_inside && is_op(op, OP_ARITH_XORI) && is_constant_int(op_operand(op, 1), true)) {
        assume(op_operand(op, 0), !outcome, block, depth - 1);
    } else if (looks_inside && is_op(op, outcome ? OP_ARITH_ANDI : OP_ARITH_ORI)) {
        Value *right = op_operand(op, 1);
        assume(op_operand(op, 0), outcome, block, depth - 1);
        assume(right, outcome, block, depth - 1);
    } else if (looks_inside && is_op(op, OP_SCF_IF)) {
        assume_of_branches(condition, outcome, depth - 1);
    } else {
        build_guard(&b, outcome ? condition : build_not(&b, condition), NO_VALUES);
    }
}

enum { DEEPEST_CONDITION = 6 };

static bool always_fails(const Block *block)
{
    FOR_EACH_OP (op, block)
        if ((is_op(op, OP_VECIR_GUARD) || is_op(op, OP_VECIR_CHECK)) &&
            is_constant_int(op_operand(op, 0), false))
            return true;
    return false;
}

static void assume_no_exit(Op *loop)
{
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops) {
        if (!is_op(op, OP_VECIR_GUARD) || attempt_around(op) != attempt_around(loop))
            continue;
        Op *around = parent_op(op);
        Value *stays = op_named(op, "condition");
        Block *block = op->block;
        erase_op(op);
        if (is_constant_int(stays, false) && is_op(around, OP_SCF_IF))
            assume(op_operand(around, 0), block != op_block(around, 0), around->block,
                   DEEPEST_CONDITION);
        else
            assume(stays, true, block, DEEPEST_CONDITION);
    }
}

/* Most floats that become Python ints fit in 32 bits, which every CPU converts in SIMD. The front
 * end's check makes the same test. */
static void assume_short_conversion(Op *conversion)
{
    Builder b = builder_before(conversion);
    Value *real = op_operand(conversion, 0);
    Value *is_large = build_cmpf(&b, FCMP_UGE, build_unary(&b, OP_MATH_ABSF, real),
                                 build_float(&b, real->type, 0x1p31));
    build_guard(&b, build_not(&b, is_large), NO_VALUES);
    Value *word = build_cast(&b, OP_ARITH_FPTOSI, real, int_type(b.ctx, 32));
    replace_op_with(conversion, build_int_cast(&b, word, op_result(conversion)->type, false));
}

/* An index that moves with the counter is negative for whole stretches or not at all, and is worth
 * more as a linear one. Indices from data may be negative anywhere, so they go on wrapping. */
static void guard_index(Op *index, const Op *loop)
{
    set_attr(index, GUARDED_ATTR, unit_attr(index->ctx));
    set_attr(index, "check", unit_attr(index->ctx));
    if (has_atom(form_of(op_named(index, "index")), for_counter(loop)))
        set_attr(index, "wrap", NULL);
}

static bool may_write(Op *op)
{
    return effects_of(op) & TRAIT_WRITES;
}

/* Turns the checks and rare branches before the first store into guards. Returns whether it has
 * come to the end of the block without meeting a store. */
static bool guard_until_store(const Op *loop, Block *block)
{
    FOR_EACH_OP (op, block) {
        Builder b = builder_before(op);
        int rare = !is_op(op, OP_SCF_IF)                                     ? -1
                   : op_attr(op, COLD_ATTR) || always_fails(op_block(op, 0)) ? 0
                   : op_block(op, 1) && always_fails(op_block(op, 1))        ? 1
                                                                             : -1;
        if (rare >= 0)
            assume(op_operand(op, 0), rare == 1, block, 0);
        if (may_write(op) && !is_op(op, OP_SCF_IF))
            return false;
        for (int i = 0; i < op->regions.count; i++)
            if (i != rare && op_block(op, i) && !guard_until_store(loop, op_block(op, i)))
                return false;
        if (is_op(op, OP_VECIR_INDEX) && op_result(op)->type->kind == TYPE_INDEX &&
            !op_named(op, "mask")) {
            guard_index(op, loop);
        } else if (is_op(op, OP_VECIR_CHECK) && is_bool(op_operand(op, 0)->type)) {
            build_guard(&b, op_operand(op, 0), NO_VALUES);
            erase_op(op);
        } else if (is_op(op, OP_ARITH_FPTOSI) && op_result(op)->type->width == 64 &&
                   op_operand(op, 0)->type->width > 16) {
            assume_short_conversion(op);
        }
    }
    return true;
}

/* Stores go last, since only the checks before the first store can become guards. */

static Op *final_store(Op *branch, int region)
{
    Block *block = op_block(branch, region);
    return block && is_store(block->last->prev) ? block->last->prev : NULL;
}

/* if c: ...; a[i] = x  else: ...; a[i] = y  ->  a[i] = x if c else y, which needs no mask. */
static void merge_final_stores(Op *branch, Op *loop)
{
    Op *stores[] = {final_store(branch, 0), final_store(branch, 1)};
    if (!stores[0] || !stores[1] || !have_same_element(stores[0], stores[1]))
        return;
    /* A store that may be the end of an update has to stay beside its load. */
    FOR_EACH_USE (use, access_base(stores[0]))
        if (is_load(use->user) && is_inside(use->user, loop))
            return;
    Values given = access_indices(stores[0]), others = access_indices(stores[1]), indices = {0};
    for (int d = 0; d < given.count; d++)
        if (!is_invariant_form(form_of(given.items[d]), branch, NULL) ||
            !is_invariant_form(form_of(others.items[d]), branch, NULL))
            return;

    Builder b = builder_after(branch);
    b.loc = stores[0]->loc;
    FOR_EACH (index, given)
        PUSH(b.arena, indices,
             is_defined_inside(index, branch) ? build_form(&b, form_of(index), NULL) : index);
    Value *stored = add_result(branch, op_named(stores[0], "value")->type);
    build_store(&b, stored, access_base(stores[0]), indices);
    for (int region = 0; region < 2; region++) {
        add_operand(op_block(branch, region)->last, op_named(stores[region], "value"));
        erase_op(stores[region]);
    }
}

typedef struct {
    Map ops;
    Ops order, stores;
} Sunk;

/* Whether `op` can run before all that has sunk. */
static bool can_pass(Candidate *candidate, const Sunk *sunk, Op *op)
{
    Ops ops = with_nested(op);
    OverlapTests tests = {0};
    FOR_EACH (inner, ops) {
        FOR_EACH (operand, inner->operands)
            if (map_get(&sunk->ops, operand->op))
                return false;
        FOR_EACH (store, sunk->stores) {
            if (!is_load(inner))
                break;
            Value *read = access_base(inner), *written = access_base(store);
            if (read == written && !never_meet(candidate->loop, store, inner))
                return false;
            bool differs =
                rank_of(read->type) == rank_of(written->type) && differ_at_once(store, inner);
            if (read != written && !differs && !are_plainly_apart(read, written))
                PUSH(op->ctx->arena, tests, (OverlapTest){written, read, false});
        }
    }
    FOR_EACH (test, tests)
        add_overlap_test(&candidate->overlaps, test);
    return true;
}

static void sink_stores(Candidate *candidate, Block *block)
{
    Sunk sunk = {0};
    Arena *arena = block->ctx->arena;
    for (Op *op = block->first; op != block->last; op = op->next) {
        for (int i = 0; is_op(op, OP_SCF_IF) && i < 2 && op_block(op, i); i++)
            sink_stores(candidate, op_block(op, i));
        if (!may_write(op) && can_pass(candidate, &sunk, op))
            continue;
        map_put(arena, &sunk.ops, op, op);
        PUSH(arena, sunk.order, op);
        Ops ops = with_nested(op);
        FOR_EACH (inner, ops)
            if (is_store(inner))
                PUSH(arena, sunk.stores, inner);
    }
    FOR_EACH (op, sunk.order)
        move_op(op, block, block->last);
}

/* Fewer guards. */

static bool get_guard_distance(const Op *first, const Op *other, int64_t *distance)
{
    enum { FARTHEST = 16 };
    Value *x = op_named(first, "index"), *y = op_named(other, "index");
    return op_named(first, "size") == op_named(other, "size") && x->type->width >= 32 &&
           !op_attr(first, "unsigned") && !op_attr(other, "unsigned") &&
           (get_distance(signed_form_of(y), signed_form_of(x), distance) ||
            (x->type == y->type && get_distance(form_of(y), form_of(x), distance))) &&
           *distance >= -FARTHEST && *distance <= FARTHEST;
}

/* One guard serves k, k + 1 and so on, which then are known to be neighbours. */
static void merge_neighbouring_guards(Op *first)
{
    Ops merged = {0};
    Ints distances = {0};
    int64_t low = 0, high = 0, distance;
    Builder b = builder_before(first);
    for (Op *op = first; op; op = op->next) {
        if (op_attr(op, GUARDED_ATTR) && get_guard_distance(first, op, &distance)) {
            PUSH(b.arena, merged, op);
            PUSH(b.arena, distances, distance);
            low = min_int(low, distance);
            high = max_int(high, distance);
        }
    }
    if (low == high)
        return;
    Value *index = op_named(first, "index"), *size = op_named(first, "size");
    if (index->type->width == 32)
        size = build_with_int(&b, OP_ARITH_MINSI, size, INT32_MAX);
    OpSpec spec = spec_of(first);
    spec.operands = VALUES(
        build_with_int(&b, OP_ARITH_ADDI, index, low),
        build_with_int(&b, OP_ARITH_MAXSI, build_with_int(&b, OP_ARITH_ADDI, size, low - high), 0));
    Value *lowest = op_result(build_op(&b, spec));
    set_attr(lowest->op, "wrap", NULL);
    for (int i = merged.count - 1; i >= 0; i--)
        replace_op_with(merged.items[i],
                        build_with_int(&b, OP_ARITH_ADDI, lowest, distances.items[i] - low));
}

/* One guard serves x[j], y[j] and so on, whose lanes then leave their vector only once. A negative
 * index would wrap differently for each, so it is left to the scalar loop. */
static bool merge_guards_of_one_index(Op *first, Op *loop)
{
    Builder b = builder_before(loop);
    Value *own_size = op_named(first, "size"), *size = own_size;
    for (Op *op = first->next, *next; op && !is_defined_inside(own_size, loop); op = next) {
        next = op->next;
        if (!op_attr(op, GUARDED_ATTR) || op_named(op, "index") != op_named(first, "index") ||
            op_attr(op, "unsigned") != op_attr(first, "unsigned") ||
            is_defined_inside(op_named(op, "size"), loop) || op_named(op, "size") == own_size)
            continue;
        size = build_binary(&b, OP_ARITH_MINSI, size, op_named(op, "size"));
        set_operand(first, 1, size);
        set_attr(first, "wrap", NULL);
        replace_op_with(op, op_result(first));
    }
    return size != own_size;
}

/* Rewrites into cheaper ops, and into the shapes that recurrences.c and ranges.c know. */

/* x * c  ->  x if c else 0, for a bool c. Products of 64-bit lanes are slow. */
static void replace_product_by_choice(Op *product)
{
    for (int side = 0; side < 2; side++) {
        Value *flag = op_operand(product, side), *other = op_operand(product, !side);
        while (is_int_cast(flag->op) && !is_bool(op_operand(flag->op, 0)->type))
            flag = op_operand(flag->op, 0);
        if (is_bool(other->type) || !defined_by(flag, OP_ARITH_EXTUI))
            continue;
        Builder b = builder_before(product);
        replace_op_with(
            product, build_select(&b, op_operand(flag->op, 0), other, build_zero(&b, other->type)));
        return;
    }
}

/* x + k if c else x  ->  x + (k if c else 0), which is a plain sum. */
static void move_choice_into_sum(Op *select, const Op *loop)
{
    for (int side = 1; side <= 2; side++) {
        Value *old = op_operand(select, 3 - side);
        Op *sum = defined_by(op_operand(select, side), OP_ARITH_ADDI);
        if (!sum || op_operand(sum, 0) != old || old->block != op_block(loop, 0) ||
            old == for_counter(loop) || !has_one_use(op_result(sum)))
            continue;
        Builder b = builder_before(select);
        Value *terms[] = {op_operand(sum, 1), build_zero(&b, old->type)};
        Value *term = build_select(&b, op_operand(select, 0), terms[side - 1], terms[2 - side]);
        replace_op_with(select, build_add(&b, old, term));
        return;
    }
}

/* x + (k if c else 0)  ->  x + k if c else x, where x + k is an index and so has a known range. */
static void move_sum_into_choice(Op *sum)
{
    Value *x = op_operand(sum, 0);
    Op *select = defined_by(op_operand(sum, 1), OP_ARITH_SELECT);
    if (!select || !is_constant_int(op_operand(select, 2), 0))
        return;
    for (Op *op = sum->prev; op; op = op->prev) {
        Op *index = is_op(op, OP_VECIR_INDEX) ? defined_by(op_operand(op, 0), OP_ARITH_ADDI) : NULL;
        if (index && op_operand(index, 0) == x && op_operand(index, 1) == op_operand(select, 1)) {
            Builder b = builder_before(sum);
            replace_op_with(sum, build_select(&b, op_operand(select, 0), op_result(index), x));
            return;
        }
    }
}

/* x if c and x < m else m  ->  (x if x < m else m) if c else m, which shows the extreme. */
static void split_condition(Op *select, const Op *loop)
{
    Op *both = defined_by(op_operand(select, 0), OP_ARITH_ANDI);
    for (int side = 0; both && side < 2; side++) {
        Op *test = op_operand(both, side)->op;
        bool reads_carried = false;
        for (int i = 0; i < 2 && (is_op(test, OP_ARITH_CMPF) || is_op(test, OP_ARITH_CMPI)); i++)
            reads_carried |= op_operand(test, i)->block == op_block(loop, 0) &&
                             op_operand(test, i) != for_counter(loop);
        if (!reads_carried)
            continue;
        Builder b = builder_before(select);
        Value *old = op_operand(select, 2);
        Value *inner = build_select(&b, op_result(test), op_operand(select, 1), old);
        replace_op_with(select, build_select(&b, op_operand(both, !side), inner, old));
        return;
    }
}

/* m if m > x else x  ->  x if x >= m else m, which shows the extreme. The two differ only for NaN.
 * So x gets a guard, and the m that comes in has a test on entry in chunks.c. */
static void assume_no_nan(Op *loop, int position)
{
    static const FloatPredicate opposites[] = {
        [FCMP_OGT] = FCMP_OLE, [FCMP_OGE] = FCMP_OLT, [FCMP_OLT] = FCMP_OGE, [FCMP_OLE] = FCMP_OGT};
    Value *old = for_carried(loop).items[position];
    Op *select = defined_by(yielded(loop, 0).items[position], OP_ARITH_SELECT), *veto = NULL;
    if (select && op_operand(select, 2) == old && has_one_use(op_operand(select, 1))) {
        veto = select;
        select = defined_by(op_operand(veto, 1), OP_ARITH_SELECT);
    }
    Op *test = select ? defined_by(op_operand(select, 0), OP_ARITH_CMPF) : NULL;
    if (!test || op_operand(select, 1) != old || !has_one_use(op_result(test)))
        return;
    Value *other = op_operand(select, 2), *left = op_operand(test, 0), *right = op_operand(test, 1);
    int predicate = op_enum(test, "predicate");
    if (predicate < FCMP_OGT || predicate > FCMP_OLE ||
        !((left == old && right == other) || (left == other && right == old)))
        return;
    Builder b = builder_before(veto ? veto : select);
    Value *is_nan = build_cmpf(&b, FCMP_UNO, other, other);
    build_guard(&b, build_not(&b, veto ? build_and(&b, op_operand(veto, 0), is_nan) : is_nan),
                NO_VALUES);
    replace_op_with(
        select, build_select(&b, build_cmpf(&b, opposites[predicate], left, right), other, old));
    erase_op(test);
}

/* Loads that run where the program would not have run them. */

/* A load of consecutive elements that is known to be safe costs less than its branch. Without it,
 * the branch may become a select. */
static bool speculate_loads(const Candidate *candidate, Op *branch)
{
    Ops ops = nested_ops(branch);
    bool has_load = false;
    FOR_EACH (op, ops) {
        Values indices = is_load(op) ? access_indices(op) : NO_VALUES;
        for (int d = 0; d < indices.count; d++)
            if (!is_invariant_form(form_of(indices.items[d]), candidate->loop,
                                   d == indices.count - 1 ? for_counter(candidate->loop) : NULL))
                return false;
        has_load |= is_load(op);
        if (!is_op(op, OP_SCF_YIELD) && !map_get(&candidate->safe_loads, op) &&
            (!is_speculatable(op) || is_slow_op(op)))
            return false;
    }
    FOR_EACH (op, ops)
        if (has_load && !is_op(op, OP_SCF_YIELD))
            move_op(op, branch->block, branch);
    return has_load;
}

static bool follows_from_check(const Value *index, int depth)
{
    if (!index->op || is_op(index->op, OP_VECIR_INDEX))
        return index->op;
    FOR_EACH (operand, index->op->operands)
        if (depth > 0 && !is_load(index->op) && follows_from_check(operand, depth - 1))
            return true;
    return false;
}

/* Lanes after one that leaves the loop run iterations that Python never would. Without bounds
 * checks, nothing else keeps their loads inside the arrays. */
static void check_unchecked_loads(const Candidate *candidate)
{
    Ops ops = nested_ops(candidate->loop);
    FOR_EACH (op, ops) {
        if (!is_load(op) || map_get(&candidate->safe_loads, op))
            continue;
        Builder b = builder_before(op);
        Values indices = access_indices(op);
        for (int d = 0; d < indices.count; d++)
            if (!follows_from_check(indices.items[d], 2))
                set_operand(
                    op, 1 + d,
                    check_index(&b, indices.items[d], build_dim(&b, access_base(op), d), NULL, d));
    }
}

static bool has_checked_index(const Op *load)
{
    Values indices = access_indices(load);
    FOR_EACH (index, indices)
        if (defined_by(index, OP_VECIR_INDEX))
            return true;
    return false;
}

Candidate make_candidate(const Version *version, Op *loop)
{
    Builder b = builder_before(loop);
    Map copies = {0};
    Candidate candidate = {.loop = clone_op(&b, loop, &copies)};
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops)
        if (is_load(op) && !has_checked_index(op) && is_known_in_range(version, op))
            map_put(b.arena, &candidate.safe_loads, mapped(&copies, op_result(op))->op, op);

    loop = candidate.loop;
    bool changed = has_exit(loop);
    if (changed || (effects_of(loop) & TRAIT_MAY_FAIL && !may_reorder(loop)))
        check_unchecked_loads(&candidate);
    assume_no_exit(loop);
    ops = nested_ops(loop);
    FOR_EACH (op, ops)
        changed |= is_op(op, OP_SCF_IF) && speculate_loads(&candidate, op);
    if (changed)
        clean_up_loop(loop);
    ops = nested_ops(loop);
    for (int i = ops.count - 1; i >= 0; i--) {
        Op *op = ops.items[i];
        if (is_op(op, OP_SCF_IF))
            merge_final_stores(op, loop);
        if (is_op(op, OP_ARITH_MULI) && op->block)
            replace_product_by_choice(op);
        if (is_op(op, OP_ARITH_SELECT))
            move_choice_into_sum(op, loop);
        if (is_op(op, OP_ARITH_SELECT) && op->block)
            split_condition(op, loop);
    }
    FOR_EACH (op, ops)
        if (is_op(op, OP_ARITH_ADDI) && op->block && is_in_inner_loop(op, loop))
            move_sum_into_choice(op);
    for (int i = 0; i < loop->results.count; i++)
        assume_no_nan(loop, i);
    sink_stores(&candidate, op_block(loop, 0));
    guard_until_store(loop, op_block(loop, 0));
    ops = nested_ops(loop);
    FOR_EACH (op, ops)
        if (op->block && op_attr(op, GUARDED_ATTR))
            merge_neighbouring_guards(op);
    clean_up_loop(loop);
    ops = nested_ops(loop);
    changed = false;
    FOR_EACH (op, ops)
        changed |= op->block && op_attr(op, GUARDED_ATTR) && merge_guards_of_one_index(op, loop);
    if (changed)
        clean_up_loop(loop);
    return candidate;
}
