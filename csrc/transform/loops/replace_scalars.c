/* Scalar replacement: an element that a loop reads again, or that it has just stored, stays in a
 * register. A test on entry makes sure that no store to another array can change it meanwhile. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/loops/dependence.h"
#include "transform/loops/scalar.h"

/* Every pair of accesses is compared, so their number needs a limit. */
enum { MOST_ACCESSES = 256, FARTHEST_SEARCH = 200 };

typedef struct {
    Ops loads, stores;
    bool is_opaque; /* something else writes to memory */
} Accesses;

static void add_accesses(Accesses *found, Op *root)
{
    Ops ops = with_nested(root);
    FOR_EACH (op, ops) {
        if (is_load(op))
            PUSH(op->ctx->arena, found->loads, op);
        else if (is_store(op))
            PUSH(op->ctx->arena, found->stores, op);
        else
            found->is_opaque |= has_trait(op, TRAIT_READS | TRAIT_WRITES);
    }
    found->is_opaque |= found->loads.count + found->stores.count > MOST_ACCESSES;
}

static Accesses accesses_in(Op *root)
{
    Accesses found = {0};
    add_accesses(&found, root);
    return found;
}

/* Whether none of `others` touches the element of `access`: anywhere in `loop` or, for NULL, while
 * the indices' atoms keep their values. */
static bool require_apart(Version *version, const Op *loop, Op *access, Ops others)
{
    OverlapTests tests = {0};
    Value *base = access_base(access);
    FOR_EACH (other, others) {
        Value *theirs = access_base(other);
        bool differs = theirs->type == base->type &&
                       (loop ? never_meet(loop, access, other) : differ_at_once(access, other));
        if (theirs == base && !differs)
            return false;
        if (theirs == base ? base->type->layout != NULL : !are_plainly_apart(base, theirs))
            PUSH(access->ctx->arena, tests,
                 (OverlapTest){base, theirs == base ? NULL : theirs,
                               differs && !base->type->layout});
    }
    FOR_EACH (test, tests)
        if (!require_no_overlap(version, test))
            return false;
    return true;
}

static bool has_invariant_element(const Op *access, const Op *loop)
{
    Values indices = access_indices(access);
    FOR_EACH (index, indices)
        if (is_defined_inside(index, loop))
            return false;
    return !is_defined_inside(access_base(access), loop);
}

/* Within an iteration. */

static void reuse_earlier_access(Version *version, Op *load)
{
    Accesses between = {0};
    Op *op = load;
    for (int distance = 0; distance < FARTHEST_SEARCH && !between.is_opaque; distance++) {
        while (!op->prev && is_op(parent_op(op), OP_SCF_IF) && is_inside(op, version->loop))
            op = parent_op(op);
        if (!(op = op->prev) || !is_inside(op, version->loop))
            return;
        if ((is_load(op) || is_store(op)) && have_same_element(op, load)) {
            if (require_apart(version, NULL, load, between.stores))
                replace_op_with(load, is_load(op) ? op_result(op) : op_named(op, "value"));
            return;
        }
        if (op->regions.count || has_trait(op, TRAIT_WRITES))
            add_accesses(&between, op);
    }
}

/* No error and no exit may come in between, since the caller would then see the first value. */
static void remove_if_overwritten(Version *version, Op *store)
{
    Accesses between = {0};
    Op *op = store->next;
    for (int distance = 0; op && distance < FARTHEST_SEARCH; distance++, op = op->next) {
        if (is_store(op) && have_same_element(op, store)) {
            if (!between.is_opaque && require_apart(version, NULL, store, between.loads))
                erase_op(store);
            return;
        }
        if (effects_of(op) & TRAIT_MAY_FAIL || has_exit(op) || is_loop(op))
            return;
        add_accesses(&between, op);
    }
}

/* Across iterations. */

static void hoist_invariant_loads(Version *version, Op *loop, const Accesses *all)
{
    FOR_EACH (load, all->loads) {
        if (has_invariant_element(load, loop) && is_known_in_range(version, load) &&
            require_apart(version, loop, load, all->stores)) {
            report(load, "%s: one scalar load, before the loop", array_name(access_base(load)));
            move_op(load, loop->block, loop);
            hoist_invariants_of(loop);
        }
    }
}

/* The accesses to one element, which becomes a variable. */
typedef struct {
    Map accesses;
    Map stores_inside; /* the loops and branches that hold one of the stores */
    bool keeps_stores;
} Promotion;

static Value *promote_in_op(const Promotion *p, Op *op, Value *current);

/* Gives the variable's value at the end of the block. */
static Value *promote_in_block(const Promotion *p, Block *block, Value *current)
{
    FOR_EACH_OP (op, block)
        current = promote_in_op(p, op, current);
    return current;
}

static Value *promote_in_op(const Promotion *p, Op *op, Value *current)
{
    if (map_get(&p->accesses, op)) {
        current = is_load(op) ? current : op_named(op, "value");
        if (is_load(op) || !p->keeps_stores)
            replace_op_with(op, current);
        return current;
    }
    bool changes = map_get(&p->stores_inside, op);
    if (changes && is_op(op, OP_SCF_FOR)) {
        add_operand(op, current);
        current = add_block_arg(op_block(op, 0), current->type);
    }
    FOR_EACH (region, op->regions) {
        if (changes)
            ensure_terminator(op->ctx, region, OP_SCF_YIELD, op->loc);
        FOR_EACH (block, region->blocks) {
            Value *last = promote_in_block(p, block, current);
            if (changes)
                add_operand(block->last, last);
        }
    }
    return changes ? add_result(op, current->type) : current;
}

static Value *build_bits(Builder *b, Value *number)
{
    return is_float(number->type)
               ? build_cast(b, OP_ARITH_BITCAST, number, int_type(b->ctx, number->type->width))
               : number;
}

/* An element that the loop has not stored to is left alone, since it may be another thread's. */
static void store_after(Op *loop, Op *store, Value *first, Value *last, bool is_unconditional)
{
    Builder b = builder_after(loop);
    b.loc = store->loc;
    Value *is_due = is_unconditional
                        ? build_cmpi(&b, CMP_SLT, for_lower(loop), for_upper(loop))
                        : build_cmpi(&b, CMP_NE, build_bits(&b, first), build_bits(&b, last));
    Builder due = build_when(&b, is_due);
    set_attr(parent_op(due.before), IMPLICIT_ATTR, unit_attr(b.ctx));
    build_store(&due, last, access_base(store), access_indices(store));
}

static bool note_holders(Promotion *p, Op *store, Op *loop)
{
    for (Op *op = store; op != loop;) {
        op = parent_op(op);
        if (!is_op(op, OP_SCF_FOR) && !is_op(op, OP_SCF_IF))
            return false;
        map_put(op->ctx->arena, &p->stores_inside, op, op);
    }
    return true;
}

/* out[i] += x[j] in a loop over j. If the loop may end halfway, its stores must stay. */
static bool promote_element(Version *version, Op *loop, Op *store, const Accesses *all)
{
    Type *element = op_named(store, "value")->type;
    if (!has_invariant_element(store, loop) || !is_number(element) || element->sign != SIGNLESS ||
        !is_known_in_range(version, store))
        return false;
    bool may_lose_stores = may_reorder(loop) || may_reorder(version->loop);
    Promotion p = {.keeps_stores =
                       has_exit(loop) || (!may_lose_stores && effects_of(loop) & TRAIT_MAY_FAIL)};
    Ops others = {0}, accesses = all->loads;
    PUSH_ALL(loop->ctx->arena, accesses, all->stores);
    bool is_read = false, is_unconditional = false;
    FOR_EACH (access, accesses) {
        if (!have_same_element(access, store)) {
            PUSH(loop->ctx->arena, others, access);
            continue;
        }
        if (is_store(access) && !note_holders(&p, access, loop))
            return false;
        map_put(loop->ctx->arena, &p.accesses, access, access);
        is_read |= is_load(access);
        is_unconditional |= is_store(access) && parent_op(access) == loop;
    }
    if ((p.keeps_stores && !is_read) || !require_apart(version, loop, store, others))
        return false;

    report(store, "%s: the element stays in a register during the loop",
           array_name(access_base(store)));
    Builder b = builder_before(loop);
    b.loc = store->loc;
    Value *first = build_load(&b, access_base(store), access_indices(store));
    Value *last = promote_in_op(&p, loop, first);
    if (!p.keeps_stores)
        store_after(loop, store, first, last, is_unconditional);
    return true;
}

static bool reads_previous_store(const Op *loop, const Op *load, const Op *store)
{
    Values reads = access_indices(load), writes = access_indices(store);
    Value *counter = for_counter(loop);
    bool matches = access_base(load) == access_base(store) && !have_same_element(load, store) &&
                   !is_defined_inside(access_base(load), loop);
    for (int d = 0; matches && d < reads.count; d++) {
        Form read = form_of(reads.items[d]);
        int64_t stride, distance;
        matches = get_stride(read, loop, counter, &stride) &&
                  get_distance(form_of(writes.items[d]), read, &distance) && distance == stride;
    }
    return matches;
}

/* A load becomes a carried value. Its first value is loaded only if the loop runs at all. */
static Builder begin_first_value(Op *loop, const Op *load)
{
    Builder b = builder_before(loop);
    b.loc = load->loc;
    Type *type = op_result(load)->type;
    Op *runs = build_if(&b, build_cmpi(&b, CMP_SLT, for_lower(loop), for_upper(loop)), TYPES(type));
    set_attr(runs, IMPLICIT_ATTR, unit_attr(b.ctx));
    Builder none = builder_in(runs, 1);
    build_yield(&none, VALUES(build_zero(&none, type)));
    return builder_in(runs, 0);
}

/* Gives the carried value. The caller adds its next one to the loop's yield. */
static Value *end_first_value(Op *loop, Builder *some, Value *first)
{
    build_yield(some, VALUES(first));
    add_operand(loop, op_result(some->block->region->op));
    add_result(loop, first->type);
    return add_block_arg(op_block(loop, 0), first->type);
}

/* out[j] = f(out[j - 1]) */
static bool forward_store(Version *version, Op *loop, Op *store, const Accesses *all)
{
    Ops others = {0};
    FOR_EACH (other, all->stores)
        if (other != store)
            PUSH(loop->ctx->arena, others, other);
    FOR_EACH (load, all->loads) {
        if (parent_op(store) != loop || !reads_previous_store(loop, load, store) ||
            !is_known_in_range(version, load))
            continue;
        /* If the array overlaps itself, a store to another index could change the element too. */
        Value *base = access_base(load);
        if (!require_apart(version, loop, load, others) ||
            (base->type->layout && !require_no_overlap(version, (OverlapTest){.first = base})))
            continue;
        report(load, "%s: what the iteration before has stored stays in a register",
               array_name(base));
        Builder some = begin_first_value(loop, load);
        Map start = {0};
        map_put(some.arena, &start, for_counter(loop), for_lower(loop));
        Values given = access_indices(load), indices = {0};
        FOR_EACH (index, given)
            PUSH(some.arena, indices, build_form(&some, form_of(index), &start));
        Value *element = end_first_value(loop, &some, build_load(&some, base, indices));
        add_operand(op_block(loop, 0)->last, op_named(store, "value"));
        replace_op_with(load, element);
        return true;
    }
    return false;
}

/* The load that each iteration makes ahead of `choice`, from the row of `load` at `position`. */
static Op *find_rival(const Op *load, Op *choice, Value *position, const Accesses *all)
{
    Values ours = access_indices(load);
    FOR_EACH (rival, all->loads) {
        Values theirs = access_indices(rival);
        bool matches = access_base(rival) == access_base(load) && rival->block == choice->block &&
                       precedes(rival, choice) &&
                       same_form(form_of(LAST(theirs)), form_of(position));
        for (int d = 0; matches && d < ours.count - 1; d++)
            matches = ours.items[d] == theirs.items[d];
        if (matches)
            return rival;
    }
    return NULL;
}

/* The only user of `check`, if that is a load a[..., check] whose other operands the loop does not
 * change; else NULL. */
static Op *load_along_fixed_row(const Op *check, const Op *loop)
{
    Op *load = has_one_use(op_result(check)) ? op_result(check)->uses->user : NULL;
    if (!load || !is_load(load) || load->block != check->block)
        return NULL;
    FOR_EACH (operand, load->operands)
        if (operand == LAST(load->operands) ? operand->op != check
                                            : is_defined_inside(operand, loop))
            return NULL;
    Value *size = op_named(check, "size");
    Form length = size_form(access_base(load), access_indices(load).count - 1, load);
    return same_form(signed_form_of(size), length) && !is_defined_inside(size, loop) ? load : NULL;
}

/* if x[i] < x[best]: best = i  ->  if x[i] < least: best, least = i, x[i]
 *
 * The check of `best` can fail only in the first iteration, and so moves before the loop. */
static void carry_chosen_element(Version *version, Op *loop, const Accesses *all)
{
    Op *check = op_block(loop, 0)->first;
    while (check->next && !(effects_of(check) & (TRAIT_WRITES | TRAIT_MAY_FAIL)) &&
           !is_op(check, OP_VECIR_INDEX) && !has_exit(check))
        check = check->next;
    Value *best = is_op(check, OP_VECIR_INDEX) ? op_named(check, "index") : NULL;
    if (!best || holder_of(best) != loop || best->op || best == for_counter(loop) ||
        best->type->width != 64 || op_named(check, "mask"))
        return;
    Op *choice = defined_by(yielded(loop, 0).items[best->position - 1], OP_ARITH_SELECT);
    Op *load = load_along_fixed_row(check, loop);
    if (!load || !choice || choice->block != load->block)
        return;
    Value *if_true = op_operand(choice, 1), *if_false = op_operand(choice, 2);
    if (if_true != best && if_false != best)
        return;
    Op *rival = find_rival(load, choice, if_true == best ? if_false : if_true, all);
    if (!rival || rival == load || !require_apart(version, loop, load, all->stores))
        return;

    report(load, "%s: the chosen element stays in a register", array_name(access_base(load)));
    Map start = {0};
    map_put(loop->ctx->arena, &start, best, for_inits(loop).items[best->position - 1]);
    Builder b = builder_before(choice), some = begin_first_value(loop, load);
    clone_op(&some, check, &start);
    Value *element = end_first_value(loop, &some, op_result(clone_op(&some, load, &start)));
    Value *next = if_true == best
                      ? build_select(&b, op_operand(choice, 0), element, op_result(rival))
                      : build_select(&b, op_operand(choice, 0), op_result(rival), element);
    add_operand(op_block(loop, 0)->last, next);
    replace_op_with(load, element);
    erase_op(check);
}

static bool keep_one_stored_element(Version *version, Op *loop, const Accesses *all)
{
    FOR_EACH (store, all->stores)
        if (is_number(op_named(store, "value")->type) &&
            (promote_element(version, loop, store, all) ||
             forward_store(version, loop, store, all)))
            return true;
    return false;
}

static void replace_across_iterations(Version *version, Op *loop)
{
    enum { MOST_KEPT = 16 };
    Accesses all = accesses_in(loop);
    if (all.is_opaque || op_attr(loop, FINAL_ATTR))
        return;
    hoist_invariant_loads(version, loop, &all);
    for (int kept = 0; is_counted(loop) && kept < MOST_KEPT; kept++) {
        all = accesses_in(loop);
        if (!keep_one_stored_element(version, loop, &all))
            break;
    }
    all = accesses_in(loop);
    if (is_counted(loop))
        carry_chosen_element(version, loop, &all);
}

void replace_scalars(Version *version)
{
    Ops ops = nested_ops(version->loop);
    FOR_EACH (op, ops)
        if (is_load(op))
            reuse_earlier_access(version, op);
    FOR_EACH (op, ops)
        if (is_store(op))
            remove_if_overwritten(version, op);
    for (int i = ops.count - 1; i >= 0; i--)
        if (is_loop(ops.items[i]))
            replace_across_iterations(version, ops.items[i]);
    replace_across_iterations(version, version->loop);
    clean_up_loop(version->loop);
}
