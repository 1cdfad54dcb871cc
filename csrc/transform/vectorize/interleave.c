/* Lanes that are a few elements apart, as in p[i, 0] and p[i, 1] or x[2 * i]: one access takes all
 * elements of the chunk, and shuffles sort them by member. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/buffers.h"
#include "transform/vectorize/widen.h"

enum { LONGEST_STRIDE = 4, MOST_ELEMENTS = 256 };

static Cost price_interleaved(const Lanes *lanes, const Group *group)
{
    int64_t stride = abs_int(group->stride);
    int members = group->members.count, bits = element_bits(group);
    /* A store must not touch the gaps. */
    if (group->placement != PLACED_STRIDED || stride == 0 || stride > LONGEST_STRIDE ||
        runs_along_rows(lanes->facts, group) || group->is_masked || lanes->is_tail ||
        stride * lanes->width > MOST_ELEMENTS || (group->is_store && members < stride))
        return INFINITY;
    Cost moving = vector_cost(lanes->target, group->is_store ? WORK_STORE : WORK_LOAD,
                              (int)stride * lanes->width, bits);
    /* Each register of a member has parts of `stride` others. */
    Cost sorting = vector_cost(lanes->target, WORK_SHUFFLE, lanes->width, bits) *
                   (bits < 32 ? 1.3 : 0.8) * (double)stride;
    return moving + members * sorting;
}

/* Where a lane's element lies among all that the chunk covers. */
static int64_t position_of(const Widener *w, const Group *group, int member, int lane)
{
    int64_t row = group->stride > 0 ? lane : w->schedule->width - 1 - lane;
    return row * abs_int(group->stride) + group->offsets.items[member];
}

/* From the lowest element of the chunk to its highest, and no further. */
static Access build_whole(Widener *w, const Group *group, int member)
{
    Builder *b = &w->b;
    Op *op = group->members.items[member];
    Layout layout = build_layout(b, access_base(op));
    Values indices = first_lanes(w, access_indices(op));
    layout.offset = build_strided_offset(b, layout.offset, indices, layout.strides);
    layout.offset =
        build_with_int(b, OP_ARITH_ADDI, layout.offset, -position_of(w, group, member, 0));
    int64_t length = (w->schedule->width - 1) * abs_int(group->stride) + group->span;
    layout.sizes = VALUES(build_index(b, length));
    layout.strides = VALUES(build_index(b, 1));
    Access whole = {.base = build_view(b, layout),
                    .type = lanes_type(length, access_base(op)->type->element),
                    .is_store = group->is_store};
    PUSH(b->arena, whole.indices, build_index(b, 0));
    return whole;
}

static void load_interleaved(Widener *w, const Group *group)
{
    Builder *b = &w->b;
    Value *whole = op_result(build_access(b, build_whole(w, group, 0)));
    for (int i = 0; i < group->members.count; i++) {
        Ints picks = {0};
        for (int lane = 0; lane < w->schedule->width; lane++)
            PUSH(b->arena, picks, position_of(w, group, i, lane));
        define_widened(w, group->members.items[i]->results,
                       VALUES(build_shuffle(b, whole, whole, picks)));
    }
}

static void store_interleaved(Widener *w, const Group *group)
{
    Builder *b = &w->b;
    int width = w->schedule->width, members = group->members.count;
    Values parts = {0};
    Ints picks = ints_filled(b->arena, members * width, 0);
    for (int i = 0; i < members; i++) {
        PUSH(b->arena, parts, vector_of(w, op_named(group->members.items[i], "value")));
        for (int lane = 0; lane < width; lane++)
            picks.items[position_of(w, group, i, lane)] = i * width + lane;
    }
    Access whole = build_whole(w, group, members - 1);
    Value *all = build_concatenation(b, parts);
    whole.data = build_shuffle(b, all, all, picks);
    build_access(b, whole);
}

static void emit_interleaved(Widener *w, const Group *group, Op *member)
{
    report(member, "%s: %s of whole vectors, whose elements are %d apart, with shuffles",
           array_name(access_base(member)), group->is_store ? "store" : "load",
           (int)abs_int(group->stride));
    if (group->is_store && member == LAST(group->members))
        store_interleaved(w, group);
    else if (!group->is_store && member == group->members.items[0])
        load_interleaved(w, group);
}

const Strategy interleaved_strategy = {price_interleaved, emit_interleaved, true};
