/* Neighbours in a row that each lane picks, as in t[k] and t[k + 1] or p[j, 0] and p[j, 1]: a lane
 * loads several at once, and shuffles sort them by member. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/vectorize/widen.h"

enum { MOST_LANES = 32, PIECE_BITS = 128, LONGEST_PIECE = 4 };

static int member_at(const Group *group, int64_t offset)
{
    for (int i = 0; i < group->offsets.count; i++)
        if (group->offsets.items[i] == offset)
            return i;
    return -1;
}

/* How many members a single load takes, starting at this offset: a power of two, or 0 at a gap. */
static int piece_length(const Group *group, int64_t offset)
{
    int length = 0, longest = (int)min_int(PIECE_BITS / element_bits(group), LONGEST_PIECE);
    while (length < longest && member_at(group, offset + length) >= 0)
        length++;
    return length == 3 ? 2 : length;
}

static Cost price_rows(const Lanes *lanes, const Group *group)
{
    if (group->is_store || group->members.count < 2 || lanes->width > MOST_LANES ||
        !is_power_of_two(lanes->width))
        return INFINITY;
    Cost cost = addresses_cost(lanes, group);
    for (int64_t offset = 0; offset < group->span;) {
        int length = piece_length(group, offset);
        cost += length ? lanes->width * prices[WORK_INSERT].scalar : 0;
        if (length > 1)
            cost += length * log2(length) * 0.6 *
                    vector_cost(lanes->target, WORK_SHUFFLE, lanes->width, element_bits(group));
        offset += max_int(length, 1);
    }
    return cost;
}

/* All members are loaded at the place of the first, and from its indices, so that their lowerings
 * can share loads. */
static void load_rows(Widener *w, const Group *group)
{
    Builder *b = &w->b;
    Access first = with_index_vectors(w, widened_access(w, group, group->members.items[0]));
    for (int64_t start = 0; start < group->span; start += max_int(piece_length(group, start), 1)) {
        int length = piece_length(group, start);
        for (int position = 0; position < length; position++) {
            Op *member = group->members.items[member_at(group, start + position)];
            Access access = first;
            access.index_vectors = SLICE(first.index_vectors, 0, first.index_vectors.count - 1);
            PUSH(b->arena, access.index_vectors,
                 build_with_int(b, OP_ARITH_ADDI, LAST(first.index_vectors),
                                start + position - group->offsets.items[0]));
            b->loc = member->loc;
            Op *gather = build_gather_or_scatter(w, access);
            if (length > 1)
                set_attr(gather, NEIGHBOURS_ATTR,
                         dense_array_attr(int_type(b->ctx, 64), INTS(position, length)));
            define_widened(w, member->results, gather->results);
        }
    }
}

static void emit_rows(Widener *w, const Group *group, Op *member)
{
    REPORT(w, member, "%s: %sgather of %d neighbours, which each lane loads together",
           array_name(access_base(member)), group->is_masked ? "masked " : "",
           group->members.count);
    if (member == group->members.items[0])
        load_rows(w, group);
}

const Strategy row_strategy = {price_rows, emit_rows, true};
