/* a[k] += x; a[k + 1] += y  ->  a[k : k + 2] += (x, y), with half the loads and stores.
 *
 * A load that overlaps only part of a recent store waits until that is done. So this is for indices
 * from data, and not for a counter, which would come to a[k + 1] again at once. */
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "rewrite/rewrite.h"
#include "transform/loops/dependence.h"
#include "transform/loops/scalar.h"

enum { DEEPEST = 4, MOST_ACCESSES = 64 };

typedef struct {
    Op *loads[2]; /* of the lower element, and of the higher */
} Pair;

static bool follows_from(const Value *value, const Op *load, int depth)
{
    if (!value->op || value->op->block != load->block || value->op == load)
        return value->op == load;
    FOR_EACH (operand, value->op->operands)
        if (depth > 0 && follows_from(operand, load, depth - 1))
            return true;
    return false;
}

/* Whether each value is computed from its own load by the same ops, which nothing else uses. */
static bool are_alike(const Pair *pair, Value *low, Value *high, int depth)
{
    Op *x = low->op, *y = high->op;
    if (low->type != high->type || !is_number(low->type) || is_bool(low->type))
        return false;
    if (!follows_from(low, pair->loads[0], DEEPEST) && !follows_from(high, pair->loads[1], DEEPEST))
        return true;
    if (!has_one_use(low) || !has_one_use(high) || x == pair->loads[0] || y == pair->loads[1])
        return has_one_use(low) && has_one_use(high) && x == pair->loads[0] && y == pair->loads[1];
    bool alike = depth > 0 && x && y && x->def == y->def && has_trait(x, TRAIT_ELEMENTWISE) &&
                 is_speculatable(x) && x->results.count == 1 && x->attrs.count == y->attrs.count;
    for (int i = 0; alike && i < x->attrs.count; i++)
        alike = op_attr(y, x->attrs.items[i].name) == x->attrs.items[i].value;
    for (int i = 0; alike && i < x->operands.count; i++)
        alike = are_alike(pair, op_operand(x, i), op_operand(y, i), depth - 1);
    return alike;
}

static Value *build_both(Builder *b, const Pair *pair, Value *loaded, Value *low, Value *high)
{
    Type *both = lanes_type(2, low->type);
    if (low->op == pair->loads[0])
        return loaded;
    if (!follows_from(low, pair->loads[0], DEEPEST))
        return build_from_elements(b, both, VALUES(low, high));
    OpSpec spec = spec_of(low->op);
    for (int i = 0; i < spec.operands.count; i++)
        spec.operands.items[i] =
            build_both(b, pair, loaded, op_operand(low->op, i), op_operand(high->op, i));
    spec.results = TYPES(both);
    return build_value(b, spec);
}

static bool is_next_element(const Op *low, const Op *high)
{
    Values xs = access_indices(low), ys = access_indices(high);
    bool is_next = access_base(low) == access_base(high) && xs.count > 0 &&
                   has_unit_inner_stride(access_base(low)->type);
    int64_t distance;
    for (int d = 0; is_next && d < xs.count; d++)
        is_next = get_distance(form_of(ys.items[d]), form_of(xs.items[d]), &distance) &&
                  distance == (d == xs.count - 1);
    return is_next;
}

/* The load of a store's element, if no other access to the array comes between the two. */
static Op *find_load_before(Op *store)
{
    Op *op = store->prev;
    while (op && !op->regions.count && !(is_access(op) && access_base(op) == access_base(store)))
        op = op->prev;
    return is_load(op) && have_same_element(op, store) ? op : NULL;
}

/* Whether `access` leaves the store's element alone. It may be the vector access of an earlier
 * pair, which covers two elements. */
static bool misses(const Op *access, const Op *store)
{
    return differ_at_once(access, store) &&
           (is_load(access) || is_store(access) || !is_next_element(access, store));
}

/* Both updates will stand where the later one does. */
static bool can_move_down(Op *store, const Op *later_load)
{
    for (Op *op = store->next; op != later_load; op = op->next)
        if (op->regions.count || has_trait(op, TRAIT_MAY_FAIL) ||
            (is_access(op) && access_base(op) == access_base(store) && !misses(op, store)))
            return false;
    return true;
}

static bool try_pairing(Op *earlier, Op *later)
{
    bool rises = is_next_element(earlier, later);
    if (!rises && !is_next_element(later, earlier))
        return false;
    Op *low = rises ? earlier : later, *high = rises ? later : earlier;
    Pair pair = {{find_load_before(low), find_load_before(high)}};
    Value *values[] = {op_named(low, "value"), op_named(high, "value")};
    if (!pair.loads[0] || !pair.loads[1] || !has_one_use(op_result(pair.loads[0])) ||
        !has_one_use(op_result(pair.loads[1])) ||
        !follows_from(values[0], pair.loads[0], DEEPEST) ||
        !are_alike(&pair, values[0], values[1], DEEPEST) ||
        !can_move_down(earlier, pair.loads[rises]))
        return false;
    Builder b = builder_before(later);
    report(later, "%s: two neighbours are updated as one pair", array_name(access_base(later)));
    Access access = {.base = access_base(low),
                     .indices = access_indices(low),
                     .type = lanes_type(2, values[0]->type)};
    access.data = build_both(&b, &pair, op_result(build_access(&b, access)), values[0], values[1]);
    access.is_store = true;
    build_access(&b, access);
    erase_op(low);
    erase_op(high);
    return true;
}

void pair_updates(Block *block)
{
    Ops stores = {0};
    FOR_EACH_OP (op, block)
        if (is_store(op) && stores.count < MOST_ACCESSES)
            PUSH(block->ctx->arena, stores, op);
    for (int i = 0; i < stores.count; i++)
        for (int k = i + 1; k < stores.count && stores.items[i]->block; k++)
            if (stores.items[k]->block && try_pairing(stores.items[i], stores.items[k]))
                remove_dead_ops(block->region->op);
}
