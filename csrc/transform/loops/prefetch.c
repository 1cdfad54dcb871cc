/* Looks ahead in an array of indices, and asks early for what they pick from a large array. */
#include "transform/loops/prefetch.h"
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/buffers.h"
#include "transform/loops/scalar.h"

enum {
    ELEMENTS_AHEAD = 64,
    ROWS_AHEAD = 16,
    MOST_ROW_BYTES = 512,
    MOST_SLICE_OPS = 12,
    MOST_LOOKAHEADS = 4
};

/* The ops from the one load of an index, which comes first, to its use. */
typedef struct {
    Op *loop, *load;
    Ops ops;
} Slice;

/* Whether `load` reads the next element of an array without gaps in each iteration. */
static bool reads_next_index(const Op *loop, const Op *load)
{
    Values indices = access_indices(load);
    Type *array = access_base(load)->type;
    bool fits = indices.count && !array->layout && is_number(array->element) &&
                !is_defined_inside(access_base(load), loop);
    for (int d = 0; fits && d < indices.count; d++) {
        Form index = form_of(indices.items[d]);
        int64_t stride;
        fits = get_stride(index, loop, for_counter(loop), &stride) &&
               stride == (d == indices.count - 1);
    }
    return fits;
}

static bool add_to_slice(Slice *slice, Value *value, int depth)
{
    Op *op = value->op;
    if (!is_defined_inside(value, slice->loop) || (op && op == slice->load))
        return true;
    if (is_load(op) && !slice->load && reads_next_index(slice->loop, op)) {
        slice->load = op;
        return true;
    }
    if (!op || depth == 0 || slice->ops.count > MOST_SLICE_OPS ||
        (!is_speculatable(op) && !is_op(op, OP_VECIR_INDEX)))
        return false;
    FOR_EACH (operand, op->operands)
        if (!add_to_slice(slice, operand, depth - 1))
            return false;
    PUSH(op->ctx->arena, slice->ops, op);
    return true;
}

/* Without its checks, which a prefetch does not need. */
static Value *build_slice(Builder *b, const Slice *slice, Value *loaded, Value *index)
{
    Map mapping = {0};
    map_put(b->arena, &mapping, op_result(slice->load), loaded);
    FOR_EACH (op, slice->ops) {
        if (is_op(op, OP_VECIR_INDEX))
            map_put(b->arena, &mapping, op_result(op),
                    build_int_cast(b, mapped(&mapping, op_named(op, "index")), op_result(op)->type,
                                   op_attr(op, "unsigned")));
        else
            clone_op(b, op, &mapping);
    }
    return mapped(&mapping, index);
}

Builder build_brief_loop(Builder *b, Value *limit, int64_t step, Value **counter)
{
    Op *loop = build_for(b, build_index(b, 0), limit, build_index(b, step), NO_VALUES);
    set_attr(loop, FINAL_ATTR, unit_attr(b->ctx));
    set_attr(loop, BRIEF_ATTR, unit_attr(b->ctx));
    Builder body = builder_in(loop, 0);
    build_yield(&body, NO_VALUES);
    *counter = for_counter(loop);
    return builder_before(body.block->last);
}

void build_prefetch(Builder *b, Value *array, Values position, bool is_distant)
{
    Values operands = VALUES(array);
    PUSH_ALL(b->arena, operands, position);
    build_op(b, (OpSpec){.code = OP_VECIR_PREFETCH,
                         .operands = operands,
                         .attrs = NAMED({"distant", is_distant ? unit_attr(b->ctx) : NULL})});
}

void prefetch_row(Builder b, Value *array, Value *row)
{
    int64_t bytes = byte_size(array->type->element), per_line = max_int(LINE_BYTES / bytes, 1);
    Value *length =
        build_with_int(&b, OP_ARITH_MINSI, build_dim(&b, array, 1), MOST_ROW_BYTES / bytes);
    /* A row may start anywhere in a cache line. */
    Value *last = build_with_int(&b, OP_ARITH_ADDI, length, -1), *column;
    build_prefetch(&b, array, VALUES(row, last), false);
    Builder each = build_brief_loop(&b, last, per_line, &column);
    build_prefetch(&each, array, VALUES(row, column), false);
}

/* The indices are taken as one flat list, so that the look-ahead runs on into their next row. */
static void build_lookahead(Builder *b, const Slice *slice, Op *access, Value *first, int count)
{
    Value *array = access_base(access);
    Layout list = build_layout(b, access_base(slice->load));
    Values indices = access_indices(slice->load);
    Map start = {0};
    map_put(b->arena, &start, for_counter(slice->loop), first);
    Value *ahead = build_index(b, has_inner_loop(slice->loop) ? ROWS_AHEAD : ELEMENTS_AHEAD);
    for (int d = 0; d < indices.count; d++)
        ahead = build_add(
            b, ahead,
            build_mul(b, build_form(b, form_of(indices.items[d]), &start), list.strides.items[d]));
    Value *length = build_product(b, 1, list.sizes), *lanes = build_index(b, count), *lane;
    Value *bytes = build_product(b, byte_size(array->type->element), build_layout(b, array).sizes);
    Value *starts = build_with_int(b, OP_ARITH_MAXSI, build_sub(b, length, lanes), 0);
    Value *limit = build_select(b, build_cmpi_with(b, CMP_SGE, bytes, UNCACHED_BYTES), starts,
                                build_index(b, 0));

    Builder when = build_cold_when(b, build_cmpi(b, CMP_ULT, ahead, limit));
    Value *flat = build_view(&when, (Layout){list.buffer, list.offset, VALUES(length),
                                             VALUES(build_index(&when, 1)), true});
    Builder each = build_brief_loop(&when, lanes, 1, &lane);
    Value *loaded = build_load(&each, flat, VALUES(build_add(&each, ahead, lane)));
    Value *picked = build_slice(&each, slice, loaded, access_indices(access).items[0]);
    if (rank_of(array->type) == 2)
        prefetch_row(each, array, picked);
    else
        build_prefetch(&each, array, VALUES(picked), true);
    report(access, "%s: prefetched some iterations ahead, if it takes %d MB or more",
           array_name(array), UNCACHED_BYTES >> 20);
}

void build_lookaheads(Builder *b, Op *loop, Value *first, int count)
{
    Values served = {0};
    Map seen = {0};
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops) {
        Value *array = is_load(op) || is_store(op) ? access_base(op) : NULL;
        if (!array || is_defined_inside(array, loop) || is_expected_in_cache(array) ||
            map_get(&seen, array) || served.count == MOST_LOOKAHEADS ||
            (rank_of(array->type) != 1 &&
             (rank_of(array->type) != 2 || !has_unit_inner_stride(array->type))))
            continue;
        Slice slice = {.loop = loop};
        if (!add_to_slice(&slice, access_indices(op).items[0], MOST_SLICE_OPS) || !slice.load)
            continue;
        /* A 16-bit index reaches so few elements that they stay in the cache. */
        if (op_result(slice.load)->type->width <= 16 && rank_of(array->type) == 1)
            continue;
        push_unseen(b->arena, &seen, &served, array);
        build_lookahead(b, &slice, op, first, count);
    }
}
