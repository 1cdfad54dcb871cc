/* Indices and accesses: a scalar access, consecutive elements, a compress, a gather or a scatter.
 */
#include "dialect/memref/memref.h"

#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "transform/vectorize/widen.h"

Value *first_lane_of(Widener *w, Value *index)
{
    if (!is_varying(w->shape, index))
        return as_made(w, index);
    Linear *form = linear_form(w->plan, index);
    return build_linear(&w->b, form, w->first, form->inner ? as_made(w, form->inner) : NULL);
}

/* Whether the entry tests hold this index's size within 32 bits. */
static bool has_small_size(Widener *w, Op *op)
{
    Value *size = op_named(op, "size");
    Op *dim = defined_by(size, OP_MEMREF_DIM);
    FOR_EACH_USE (use, op_result(op))
        if (dim && is_access(use->user) && access_base(use->user) == op_operand(dim, 0))
            return w->shape->has_small_arrays;
    return false;
}

static bool only_feeds_compresses(Widener *w, Value *index)
{
    FOR_EACH_USE (use, index)
        if (!is_compress(w->shape, use->user) || use_position(use) != use->user->operands.count - 1)
            return false;
    return index->uses != NULL;
}

static void check_lanes(Widener *w, Op *op)
{
    Builder *b = &w->b;
    Type *wide = op_result(op)->type;
    Value *index = op_named(op, "index");
    Type *given = op_attr(op, "unsigned") ? index->type : element_of(as_made(w, index)->type);
    OpSpec spec = {.code = OP_VECIR_INDEX,
                   .operands = VALUES(lanes_as(w, index, given), as_made(w, op_named(op, "size"))),
                   .results =
                       TYPES(widened_type(w, has_small_size(w, op) ? int_type(b->ctx, 32) : wide)),
                   .attrs = op->attrs};
    if (w->mask)
        PUSH(b->arena, spec.operands, w->mask);
    Value *checked = build_value(b, spec);
    map_put(b->arena, &w->checked, op_result(op), checked);
    map_put(b->arena, &w->values, op_result(op), build_int_cast(b, checked, wide, true));
}

void widen_index(Widener *w, Op *op)
{
    Value *index = op_result(op);
    if (!only_feeds_compresses(w, index) &&
        !(has_one_use(index) && is_sliding(w->shape, index->uses->user)))
        check_lanes(w, op);
}

static Value *index_vector(Widener *w, Value *index)
{
    Builder *b = &w->b;
    Type *element = w->shape->has_small_arrays ? int_type(b->ctx, 32) : index->type,
         *type = widened_type(w, element);
    Linear *form = is_varying(w->shape, index) ? linear_form(w->plan, index) : NULL;
    if (form) {
        Value *first = build_int_cast(b, first_lane_of(w, index), element, false);
        Value *stride = build_splat(b, build_int_cast(b, form->stride, element, false), type);
        return build_add(b, build_splat(b, first, type), build_mul(b, build_iota(b, type), stride));
    }
    Value *checked = map_get(&w->checked, index);
    return build_splat(b, build_int_cast(b, checked ? checked : as_made(w, index), element, false),
                       type);
}

static bool is_in_range(Widener *w, Values indices)
{
    FOR_EACH (index, indices) {
        Linear *form = linear_form(w->plan, index);
        if (!form || !form->in_range)
            return false;
    }
    return true;
}

static Values first_lanes(Widener *w, Values indices)
{
    Values firsts = {0};
    FOR_EACH (index, indices)
        PUSH(w->b.arena, firsts, first_lane_of(w, index));
    return firsts;
}

static Op *widen_contiguous(Widener *w, Op *op, Access access)
{
    /* In a full chunk of the window, what the off lanes would read is known to be there. */
    if (!access.is_store && !w->is_tail && is_in_range(w, access.indices))
        access.mask = NULL;
    access.indices = first_lanes(w, access.indices);
    report(w, op, "%s: %s%s of consecutive elements", array_name(access.base),
           access.mask ? "masked " : "", access.is_store ? "store" : "load");
    return build_access(&w->b, access);
}

static Op *build_indexed(Widener *w, Access access)
{
    Builder *b = &w->b;
    Values indices = access.indices;
    access.indices = NO_VALUES;
    FOR_EACH (index, indices) {
        bool is_vector = access.index_vectors.count || is_varying(w->shape, index);
        PUSH(b->arena, access.indices, is_vector ? build_index(b, 0) : as_made(w, index));
        if (is_vector)
            PUSH(b->arena, access.index_vectors, index_vector(w, index));
    }
    Op *widened = build_access(b, access);
    if (w->shape->has_small_arrays)
        set_attr(widened, SMALL_BASE_ATTR, unit_attr(b->ctx));
    return widened;
}

static Op *widen_indexed(Widener *w, Op *op, Access access)
{
    bool linear = true;
    FOR_EACH (index, access.indices)
        linear &= !is_varying(w->shape, index) || linear_form(w->plan, index);
    if (!access.is_store && !w->is_tail && is_in_range(w, access.indices))
        access.mask = NULL;
    report(w, op, "%s: %s%s, since %s", array_name(access.base), access.mask ? "masked " : "",
           access.is_store ? "scatter" : "gather",
           linear ? "its elements are not next to each other" : "each lane computes its own index");
    return build_indexed(w, access);
}

static Value *first_of_shifted(Widener *w, Value *index)
{
    if (!is_varying(w->shape, index) || is_consecutive(w->plan, index))
        return build_int_cast(&w->b, first_lane_of(w, index), index_type(w->b.ctx), false);
    Value *left = first_of_shifted(w, op_operand(index->op, 0));
    return build_binary(&w->b, op_code(index->op), left,
                        first_of_shifted(w, op_operand(index->op, 1)));
}

/* One load if all lanes are in range, on or off; a checked gather if not. */
static Op *widen_sliding(Widener *w, Op *op, Access access)
{
    Builder outer = w->b, *b = &w->b;
    Op *check = LAST(access.indices)->op;
    Value *first = first_of_shifted(w, op_named(check, "index"));
    Value *size = build_int_cast(b, as_made(w, op_named(check, "size")), first->type, false);
    Value *starts = build_with_int(b, OP_ARITH_MAXSI,
                                   build_with_int(b, OP_ARITH_ADDI, size, 1 - w->shape->width), 0);
    Op *branch = build_cold_if(b, build_cmpi(b, CMP_UGE, first, starts), TYPES(access.type));
    report(w, op, "%s: load of consecutive elements, or a gather near the ends",
           array_name(access.base));

    w->b = builder_in(branch, 0);
    check_lanes(w, check);
    build_yield(b, build_indexed(w, access)->results);

    w->b = builder_in(branch, 1);
    access.indices =
        all_mapped(b->arena, &w->values, SLICE(access.indices, 0, access.indices.count - 1));
    PUSH(b->arena, access.indices, first);
    access.mask = NULL;
    build_yield(b, build_access(b, access)->results);
    w->b = outer;
    return branch;
}

void widen_access(Widener *w, Op *op)
{
    Access access = access_of(op);
    bool after, is_spread = false;
    FOR_EACH (index, access.indices)
        is_spread |= is_varying(w->shape, index);
    if (!is_spread && access.is_store && is_varying(w->shape, access.data)) {
        widen_serially(w, (Ops){&op, 1, 0});
        return;
    }
    if (!is_spread) {
        report(w, op, "%s: one scalar %s for all lanes", array_name(access.base),
               access.is_store ? "store" : "load");
        clone_op(&w->b, op, &w->values);
        return;
    }

    access.type = widened_type(w, access.type);
    access.data = access.data ? vector_of(w, access.data) : NULL;
    access.mask = w->mask;
    int counter = compress_counter(w->shape, op, &after);
    if (counter >= 0)
        widen_compress(w, op, counter, after);
    else
        define_widened(w, op->results,
                       (is_contiguous(w->shape, op) ? widen_contiguous
                        : is_sliding(w->shape, op)  ? widen_sliding
                                                    : widen_indexed)(w, op, access)
                           ->results);
}
