/* Gathers from a row that fits a few registers, as in palette[pixel]. `lower-vector-memory` turns
 * them into permutations, behind a test of the row's length unless the indices are known to be
 * small. */
#include <math.h>

#include "dialect/memref/memref.h"
#include "transform/shuffles.h"
#include "transform/vectorize/widen.h"

Cost lookup_cost(const Lanes *lanes, const Group *group, int64_t length)
{
    int bits = element_bits(group), capacity = table_capacity(lanes->target, bits);
    if (length == 0 || length > capacity)
        return INFINITY;
    const Shuffle *permutation = find_permutation(lanes->target, bits);
    double calls = ceil((double)lanes->width * bits / (permutation->lanes * permutation->bits));
    return prices[WORK_MASKED_LOAD].vector +
           calls * prices[WORK_SHUFFLE].vector * (2 * length > capacity ? 4 : 2);
}

Value *build_table_gather(Widener *w, Access access, int64_t length)
{
    Context *ctx = w->b.ctx;
    Op *gather = build_gather_or_scatter(w, access);
    set_attr(gather, TABLE_ATTR, length ? int_attr(int_type(ctx, 64), length) : unit_attr(ctx));
    return op_result(gather);
}

/* One more than the greatest index; 0 if that is not known, or too many. */
static int64_t known_length(const Facts *facts, const Target *target, const Group *group)
{
    Values indices = access_indices(group->members.items[0]);
    const Range *range = map_get(&facts->ranges, LAST(indices));
    return range && range->low >= 0 && range->high < table_capacity(target, element_bits(group))
               ? range->high + 1
               : 0;
}

static Cost price_table(const Lanes *lanes, const Group *group)
{
    const Facts *facts = lanes->facts;
    Op *load = group->members.items[0];
    if (group->is_store || group->members.count > 1 || group->placement < PLACED_DIVIDED ||
        !has_uniform_row(facts, load) || lanes->target->shows_lanes ||
        !table_capacity(lanes->target, element_bits(group)))
        return INFINITY;
    int64_t length = known_length(facts, lanes->target, group);
    if (length)
        return lookup_cost(lanes, group, length);
    /* Few tables are short, so the test is worth its code only in a loop that does little else. */
    enum { FEW_OPS = 60 };
    if (is_in_loop(facts->loop) || is_in_inner_loop(load, facts->loop) ||
        facts->ops.count > FEW_OPS || !is_expected_in_cache(access_base(load)))
        return INFINITY;
    return 0.99 * indexed_strategy.price(lanes, group);
}

static void emit_table(Widener *w, const Group *group, Op *member)
{
    const Target *target = w->schedule->target;
    Access access = widened_access(w, group, member);
    int64_t length = known_length(w->facts, target, group);
    if (length) {
        REPORT(w, member, "%s: gather from registers, since its index is below %d",
               array_name(access.base), (int)length);
    } else {
        report_indexed(w, group, member);
        REPORT(w, member, "%s: gather from registers instead, if it is short enough",
               array_name(access.base));
    }
    define_widened(w, member->results,
                   VALUES(build_table_gather(w, with_index_vectors(w, access), length)));
}

const Strategy table_strategy = {price_table, emit_table, true};
