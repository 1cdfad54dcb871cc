/* Checks for all lanes: as guards while nothing has been stored, and after that as themselves. */
#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"
#include "transform/vectorize/widen.h"

void widen_check(Widener *w, Op *op)
{
    if (is_guard(op)) {
        guard_lanes(w, as_made(w, op_operand(op, 0)));
        return;
    }
    if (!has_varying_operand(w->facts, op)) {
        clone_op(&w->b, op, &w->values);
        return;
    }
    OpSpec spec = spec_of(op);
    for (int i = 1; i < op->operands.count; i++)
        spec.operands.items[i] = is_varying(w->facts, op_operand(op, i))
                                     ? vector_of(w, op_operand(op, i))
                                     : as_made(w, op_operand(op, i));
    spec.operands.items[0] =
        build_or(&w->b, vector_of(w, op_operand(op, 0)), build_not(&w->b, active_lanes(w)));
    build_op(&w->b, spec);
}

void check_lanes(Widener *w, Op *index)
{
    Value *given = op_named(index, "index");
    Type *element = op_attr(index, "unsigned") ? given->type : element_of(as_made(w, given)->type);
    Value *size = op_named(index, "size");
    OpSpec spec = {.code = OP_VECIR_INDEX,
                   .operands =
                       VALUES(lanes_as(w, given, element),
                              is_varying(w->facts, size) ? vector_of(w, size) : as_made(w, size)),
                   .results = TYPES(shaped_type(w, op_result(index))),
                   .attrs = index->attrs};
    if (w->mask)
        PUSH(w->b.arena, spec.operands, w->mask);
    define_widened(w, index->results, VALUES(build_value(&w->b, spec)));
}

/* Lanes that are evenly spaced are in range if those at both ends are. */
static bool guard_ends(Widener *w, Value *index, Value *size)
{
    enum { LONGEST_STRIDE = 1 << 20 };
    Builder *b = &w->b;
    Form stride;
    int64_t step;
    if (w->mask || is_varying(w->facts, size) || !get_lane_stride(w->facts, index, &stride) ||
        !get_constant_form(stride, &step) || step > LONGEST_STRIDE || step < -LONGEST_STRIDE)
        return false;
    int64_t reach = step * (w->schedule->width - 1);
    Value *lowest =
        build_with_int(b, OP_ARITH_ADDI, build_in_lane(w, b, index, w->first), min_int(reach, 0));
    Value *starts = build_with_int(b, OP_ARITH_ADDI, build_in_lane(w, b, size, w->first),
                                   reach < 0 ? reach : -reach);
    guard_lanes(w, build_cmpi(b, CMP_ULT, lowest, build_with_int(b, OP_ARITH_MAXSI, starts, 0)));
    return true;
}

/* Whether a lane that is on has `index` >= `size`. A vector of several registers is first reduced
 * to one by an unsigned maximum, which saves comparisons. */
static Value *build_any_outside(Widener *w, Value *index, Value *size)
{
    Builder *b = &w->b;
    const Target *target = w->schedule->target;
    if (!is_vector(index->type))
        return build_cmpi(b, CMP_UGE, index, size);
    Value *limit = w->mask ? NULL : splat_source(b, size);
    int bits = index->type->element->width;
    if (!limit || (bits == 64 && !target->has_mask_registers))
        return build_any(b, build_and(b, build_cmpi(b, CMP_UGE, index, size), active_lanes(w)));
    for (int64_t lanes = element_count(index->type);
         lanes % 2 == 0 && lanes * bits > target->vector_bits; lanes /= 2)
        index = build_binary(
            b, OP_ARITH_MAXUI, build_shuffle(b, index, index, ints_iota(b->arena, lanes / 2, 0)),
            build_shuffle(b, index, index, ints_iota(b->arena, lanes / 2, lanes / 2)));
    return build_any(b, build_cmpi(b, CMP_UGE, index, build_splat(b, limit, index->type)));
}

/* One unsigned comparison catches negative indices too, so they are wrapped on its cold path. */
static Value *wrap_and_guard(Widener *w, Value *index, Value *size)
{
    Builder outer = w->b, *b = &w->b;
    Op *branch = build_cold_if(b, build_any_outside(w, index, size), TYPES(index->type));
    Builder usual = builder_in(branch, 1);
    build_yield(&usual, VALUES(index));

    w->b = builder_in(branch, 0);
    Value *wrapped =
        build_select(b, build_cmpi_with(b, CMP_SLT, index, 0), build_add(b, index, size), index);
    guard_lanes(w, build_cmpi(b, CMP_ULT, wrapped, size));
    build_yield(b, VALUES(wrapped));
    w->b = outer;
    return op_result(branch);
}

static void guard_index(Widener *w, Op *op)
{
    Builder *b = &w->b;
    Value *index = op_named(op, "index"), *size = op_named(op, "size");
    Type *result = shaped_type(w, op_result(op));
    bool is_unsigned = op_attr(op, "unsigned") && index->type->width < 64;
    Value *made = as_made(w, index);

    /* The comparison takes the fewest bits that hold both the index and the result. */
    int bits = (int)max_int(element_of(made->type)->width, element_of(result)->width);
    Type *common = bits == 64 ? index_type(b->ctx) : int_type(b->ctx, bits);
    made =
        build_splat(b, build_int_cast(b, made, common, is_unsigned), with_element(result, common));
    Value *limit = build_splat(b, build_int_cast(b, as_made(w, size), common, false), made->type);
    if (may_wrap(op))
        made = wrap_and_guard(w, made, limit);
    else if (!is_vector(result) || !guard_ends(w, index, size))
        guard_lanes(w, build_not(b, build_any_outside(w, made, limit)));
    define_widened(w, op->results, VALUES(build_int_cast(b, made, element_of(result), false)));
}

static bool only_feeds_sliding_load(const Widener *w, const Value *index)
{
    const Group *group =
        has_one_use(index) ? map_get(&w->facts->group_of, index->uses->user) : NULL;
    if (!group)
        return false;
    const Treatment *treatment = &w->schedule->treatments[group->number];
    return (w->is_tail ? treatment->in_tail : treatment->in_chunk) == &sliding_strategy &&
           use_position(index->uses) == index->uses->user->operands.count - 1;
}

void widen_index(Widener *w, Op *op)
{
    if (only_feeds_compresses(w->facts, op_result(op))) {
        if (is_guard(op))
            guard_room(w, op);
    } else if (is_guard(op)) {
        guard_index(w, op);
    } else if (!has_varying_operand(w->facts, op)) {
        clone_op(&w->b, op, &w->values);
    } else if (!only_feeds_sliding_load(w, op_result(op))) {
        check_lanes(w, op);
    }
}
