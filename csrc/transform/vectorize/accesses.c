/* The strategies that take a group's accesses one at a time. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/lower_vecir/lower_vecir.h"
#include "transform/vectorize/widen.h"

int element_bits(const Group *group)
{
    return 8 * (int)byte_size(access_base(group->members.items[0])->type->element);
}

Access widened_access(Widener *w, const Group *group, Op *member)
{
    Access access = access_of(member);
    access.type = widened_type(w, access.type);
    access.data = access.data ? vector_of(w, access.data) : NULL;
    access.mask = group->is_masked || w->is_tail ? w->mask : NULL;
    return access;
}

Values first_lanes(Widener *w, Values indices)
{
    Values firsts = {0};
    FOR_EACH (index, indices)
        PUSH(w->b.arena, firsts, build_in_lane(w, &w->b, index, w->first));
    return firsts;
}

static const char *verb_of(const Group *group)
{
    return group->is_store ? "store" : "load";
}

/* Of leaving out the lanes that are off, among scalar accesses. */
static Cost skipping_cost(const Lanes *lanes)
{
    return lanes->width <= MOST_REDIRECTED_LANES && !lanes->is_tail
               ? 3 * lanes->width * prices[WORK_INTEGER].scalar
               : 3 * lanes->width * prices[WORK_INTEGER].scalar + prices[WORK_MISPREDICTION].scalar;
}

/* One element for all lanes. */

static Cost price_scalar(const Lanes *lanes, const Group *group)
{
    if (group->placement != PLACED_UNIFORM)
        return INFINITY;
    Op *access = group->members.items[0];
    return has_varying_operand(lanes->facts, access)
               ? lanes->width * (prices[WORK_EXTRACT].scalar + prices[WORK_STORE].scalar)
               : prices[WORK_LOAD].vector;
}

static void emit_scalar(Widener *w, const Group *group, Op *member)
{
    if (has_varying_operand(w->facts, member)) {
        widen_serially(w, group->members);
        return;
    }
    REPORT(w, member, "%s: one scalar %s for all lanes", array_name(access_base(member)),
           verb_of(group));
    clone_op(&w->b, member, &w->values);
}

const Strategy scalar_strategy = {price_scalar, emit_scalar, false};

/* Consecutive elements, forwards or backwards. */

bool runs_along_rows(const Facts *facts, const Group *group)
{
    return group->placement == PLACED_STRIDED && abs_int(group->stride) == 1 &&
           has_uniform_row(facts, group->members.items[0]);
}

static Instruction masked_instruction(const Group *group)
{
    return group->is_store ? INSTRUCTION_MASKED_STORE : INSTRUCTION_MASKED_LOAD;
}

Cost price_along_row(const Lanes *lanes, const Group *group)
{
    int bits = element_bits(group);
    Cost turning =
        group->stride < 0 ? vector_cost(lanes->target, WORK_SHUFFLE, lanes->width, bits) : 0;
    Work work = group->is_store ? WORK_STORE : WORK_LOAD;
    if (!group->is_masked && !lanes->is_tail)
        return turning + vector_cost(lanes->target, work, lanes->width, bits);
    if (has_instruction(lanes->target, masked_instruction(group), bits))
        return turning + vector_cost(lanes->target,
                                     group->is_store ? WORK_MASKED_STORE : WORK_MASKED_LOAD,
                                     lanes->width, bits);
    return lanes->width * (prices[work].scalar + prices[WORK_EXTRACT].scalar) +
           skipping_cost(lanes);
}

static Cost price_consecutive(const Lanes *lanes, const Group *group)
{
    return runs_along_rows(lanes->facts, group) ? price_along_row(lanes, group) : INFINITY;
}

static void emit_consecutive(Widener *w, const Group *group, Op *member)
{
    Builder *b = &w->b;
    Access access = widened_access(w, group, member);
    bool backwards = group->stride < 0;
    access.indices = first_lanes(w, access.indices);
    if (backwards) {
        LAST(access.indices) =
            build_with_int(b, OP_ARITH_ADDI, LAST(access.indices), 1 - w->schedule->width);
        access.mask = access.mask ? build_reversal(b, access.mask) : NULL;
        access.data = access.data ? build_reversal(b, access.data) : NULL;
    }
    bool by_lanes =
        access.mask && !w->is_tail &&
        !uses_instruction(w->schedule->target, masked_instruction(group), element_bits(group));
    REPORT(w, member, "%s: %s%s of consecutive elements%s%s", array_name(access.base),
           access.mask ? "masked " : "", verb_of(group), backwards ? ", backwards" : "",
           by_lanes ? ", lane by lane unless all are on" : "");
    Op *widened = build_access(b, access);
    if (!group->is_store)
        define_widened(
            w, member->results,
            VALUES(backwards ? build_reversal(b, op_result(widened)) : op_result(widened)));
}

const Strategy consecutive_strategy = {price_consecutive, emit_consecutive, false};

/* Gathers and scatters. */

static Value *index_vector(Widener *w, Value *index)
{
    Builder *b = &w->b;
    Type *element = w->facts->has_small_arrays ? int_type(b->ctx, 32) : index->type,
         *type = widened_type(w, element);
    Form stride;
    if (!is_varying(w->facts, index) || !get_lane_stride(w->facts, index, &stride))
        return lanes_as(w, index, element);
    Value *first = build_int_cast(b, build_in_lane(w, b, index, w->first), element, false);
    Value *step = build_int_cast(b, build_form(b, stride, &w->values), element, false);
    return build_add(b, build_splat(b, first, type),
                     build_mul(b, build_iota(b, type), build_splat(b, step, type)));
}

Access with_index_vectors(Widener *w, Access access)
{
    Builder *b = &w->b;
    Values indices = access.indices;
    access.indices = NO_VALUES;
    FOR_EACH (index, indices) {
        bool is_vector = access.index_vectors.count || is_varying(w->facts, index);
        PUSH(b->arena, access.indices, is_vector ? build_index(b, 0) : as_made(w, index));
        if (is_vector)
            PUSH(b->arena, access.index_vectors, index_vector(w, index));
    }
    return access;
}

Op *build_gather_or_scatter(Widener *w, Access access)
{
    Op *widened = build_access(&w->b, access);
    if (w->facts->has_small_arrays)
        set_attr(widened, SMALL_BASE_ATTR, unit_attr(w->b.ctx));
    return widened;
}

Cost addresses_cost(const Lanes *lanes, const Group *group)
{
    bool is_masked = group->is_masked || lanes->is_tail;
    if (group->placement == PLACED_STRIDED && !is_masked)
        return 0;
    /* The lanes' offsets do not change, but only so many fit the scalar registers. */
    if (group->placement == PLACED_LINEAR && !is_masked)
        return fmax(lanes->width - 8, 0) * prices[WORK_LOAD].scalar;
    if (shares_indices(lanes->facts, group))
        return 0;
    int rank = access_indices(group->members.items[0]).count;
    Cost offsets =
        vector_cost(lanes->target, WORK_PRODUCT, lanes->width, 32) * (rank - 1 + is_masked);
    return offsets + lanes->width * prices[WORK_EXTRACT].scalar;
}

/* As scalar accesses. The CPU's instruction is used only where it has proved faster still. */
static Cost price_indexed(const Lanes *lanes, const Group *group)
{
    if (group->placement == PLACED_UNIFORM || group->placement == PLACED_COUNTED ||
        runs_along_rows(lanes->facts, group))
        return INFINITY;
    Cost each = group->is_store ? prices[WORK_EXTRACT].scalar + prices[WORK_STORE].scalar
                                : prices[WORK_INSERT].scalar;
    bool skips = group->is_store && (group->is_masked || lanes->is_tail);
    return addresses_cost(lanes, group) +
           group->members.count * (lanes->width * each + (skips ? skipping_cost(lanes) : 0));
}

void report_indexed(Widener *w, const Group *group, Op *member)
{
    bool is_native = uses_instruction(w->schedule->target,
                                      group->is_store ? INSTRUCTION_SCATTER : INSTRUCTION_GATHER,
                                      element_bits(group));
    REPORT(w, member, "%s: %s%s, since %s; %s", array_name(access_base(member)),
           group->is_masked ? "masked " : "", group->is_store ? "scatter" : "gather",
           group->placement <= PLACED_LINEAR ? "its elements are not next to each other"
                                             : "each lane computes its own index",
           is_native         ? "by the CPU's instruction"
           : group->is_store ? "by a scalar store for each lane"
                             : "by a scalar load for each lane");
}

static void emit_indexed(Widener *w, const Group *group, Op *member)
{
    Access access = widened_access(w, group, member);
    report_indexed(w, group, member);
    define_widened(w, member->results,
                   build_gather_or_scatter(w, with_index_vectors(w, access))->results);
}

const Strategy indexed_strategy = {price_indexed, emit_indexed, false};

/* One load if all lanes are in range, on or off; a checked gather if not. */

static Cost price_sliding(const Lanes *lanes, const Group *group)
{
    if (group->placement != PLACED_SLIDING)
        return INFINITY;
    return vector_cost(lanes->target, WORK_LOAD, lanes->width, element_bits(group));
}

static void emit_sliding(Widener *w, const Group *group, Op *member)
{
    Builder outer = w->b, *b = &w->b;
    Access access = widened_access(w, group, member);
    Op *check = LAST(access.indices)->op;
    Value *first = build_in_lane(w, b, op_named(check, "index"), w->first);
    Value *size = build_in_lane(w, b, op_named(check, "size"), w->first);
    Value *starts = build_with_int(
        b, OP_ARITH_MAXSI, build_with_int(b, OP_ARITH_ADDI, size, 1 - w->schedule->width), 0);
    Op *branch = build_cold_if(b, build_cmpi(b, CMP_UGE, first, starts), TYPES(access.type));
    REPORT(w, member, "%s: load of consecutive elements, or a gather near the ends",
           array_name(access.base));

    w->b = builder_in(branch, 0);
    check_lanes(w, check);
    build_yield(b, build_gather_or_scatter(w, with_index_vectors(w, access))->results);

    w->b = builder_in(branch, 1);
    access.indices = first_lanes(w, SLICE(access.indices, 0, access.indices.count - 1));
    PUSH(b->arena, access.indices, first);
    access.mask = NULL;
    build_yield(b, build_access(b, access)->results);
    w->b = outer;
    define_widened(w, member->results, branch->results);
}

const Strategy sliding_strategy = {price_sliding, emit_sliding, false};
