/* Asks early for what a loop will need some iterations later: the elements or rows that its next
 * indices pick from a large array, the rows of its next chunk, and the arrays that it goes along.
 */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/gather.h"
#include "transform/analysis.h"
#include "transform/passes.h"

enum {
    LARGE_BYTES = 16 << 20, /* a smaller array is taken to be in some cache already */
    ELEMENTS_AHEAD = 64,
    ROWS_AHEAD = 8,
    BYTES_AHEAD = 2048,
    MOST_STREAMS = 6,
    MOST_STREAMED_LANES = 64,
    MOST_ROWS = 256,
    LINE_BYTES = 64,
    MOST_ROW_BYTES = 512
};

static bool is_widening(const Op *op)
{
    return is_op(op, OP_ARITH_INDEX_CAST) || is_op(op, OP_ARITH_EXTSI) || is_op(op, OP_ARITH_EXTUI);
}

/* Whether `load` reads the next indices of an array without gaps in each iteration of its loop. */
static bool walks_indices(Op *load)
{
    Op *loop = parent_op(load);
    if ((!is_op(load, OP_MEMREF_LOAD) && !is_op(load, OP_VECTOR_LOAD)) || !is_op(loop, OP_SCF_FOR))
        return false;
    Type *array = access_base(load)->type;
    Values indices = access_indices(load);
    if (array->layout || array->element->kind != TYPE_INT || array->element->sign != SIGNLESS ||
        indices.count == 0 || rank_of(op_result(load)->type) > 1 || op_result(load)->type->scalable)
        return false;
    Value *position = LAST(indices);
    while (is_op(position->op, OP_VECIR_INDEX) || is_widening(position->op))
        position = op_operand(position->op, 0);
    return position == for_counter(loop);
}

/* Whether this use of a checked index picks an element for each lane, or the row of an inner loop.
 */
static bool picks_far_data(const Use *use, const Op *loop)
{
    Op *op = use->user;
    if (!is_access(op) || !is_memref(access_base(op)->type) ||
        is_defined_inside(access_base(op), loop))
        return false;
    Access access = access_of(op);
    Value *index = used_value(use);
    if (access.index_vectors.count)
        return access.indices.count == 1 && access.index_vectors.items[0] == index;
    return access.indices.count == 2 && access.indices.items[0] == index &&
           has_unit_inner_stride(access.base->type) && parent_op(op) != loop;
}

/* The array that `value` indexes in that way, or NULL. */
static Value *indexed_array(Value *value, const Op *loop)
{
    FOR_EACH_USE (use, value) {
        bool passes_on =
            (is_op(use->user, OP_VECIR_INDEX) || is_widening(use->user)) && use_position(use) == 0;
        Value *array = passes_on                   ? indexed_array(op_result(use->user), loop)
                       : picks_far_data(use, loop) ? access_base(use->user)
                                                   : NULL;
        if (array)
            return array;
    }
    return NULL;
}

static Value *build_product(Builder *b, Values factors, int64_t scale)
{
    Value *product = build_index(b, scale);
    FOR_EACH (factor, factors)
        product = build_mul(b, product, factor);
    return product;
}

static Builder build_counted_loop(Builder *b, Value *limit, int64_t step, Value **counter)
{
    Op *loop = build_for(b, build_index(b, 0), limit, build_index(b, step), NO_VALUES);
    Builder body = builder_in(loop, 0);
    build_yield(&body, NO_VALUES);
    *counter = for_counter(loop);
    return builder_before(body.block->last);
}

/* The index is not checked, which a prefetch does not mind. */
static Value *address_of_row(Builder *b, Value *array, Value *index)
{
    Layout layout = build_layout(b, array);
    Value *start = build_buffer_address(b, array);
    Value *element = build_add(b, layout.offset, build_mul(b, index, layout.strides.items[0]));
    return build_add(b, start,
                     build_with_int(b, OP_ARITH_MULI, element, byte_size(array->type->element)));
}

/* LLVM's numbers for them. A single element from far away is not worth a line of the first. */
typedef enum { SECOND_CACHE = 2, FIRST_CACHE = 3 } Level;

static void build_prefetch(Builder *b, Value *address, Level level)
{
    Type *i32 = int_type(b->ctx, 32);
    Value *pointer =
        build_cast(b, OP_LLVM_INTTOPTR, build_int_cast(b, address, int_type(b->ctx, 64), false),
                   pointer_type(b->ctx));
    build_op(b, (OpSpec){.code = OP_LLVM_PREFETCH,
                         .operands = VALUES(pointer),
                         .attrs = NAMED({"rw", int_attr(i32, 0)}, {"hint", int_attr(i32, level)},
                                        {"cache", int_attr(i32, 1)})});
}

static void prefetch_row(Builder b, Value *array, Value *index)
{
    Layout layout = build_layout(&b, array);
    int64_t bytes = byte_size(array->type->element);
    Value *address = address_of_row(&b, array, index);
    if (layout.sizes.count == 2) {
        Value *row = build_with_int(&b, OP_ARITH_MINSI,
                                    build_with_int(&b, OP_ARITH_MULI, LAST(layout.sizes), bytes),
                                    MOST_ROW_BYTES),
              *line;
        /* A row may start anywhere in a cache line. */
        b = build_counted_loop(
            &b, build_add(&b, row, build_with_int(&b, OP_ARITH_ANDI, address, LINE_BYTES - 1)),
            LINE_BYTES, &line);
        address = build_add(&b, address, line);
    }
    build_prefetch(&b, address, layout.sizes.count == 2 ? FIRST_CACHE : SECOND_CACHE);
}

/* The indices are taken as one flat list, so that the look-ahead runs on into their next row. */
static void prefetch_ahead(Op *load, Value *array)
{
    Builder b = builder_after(load);
    Layout list = build_layout(&b, access_base(load));
    Values indices = access_indices(load);
    Type *loaded = op_result(load)->type;
    Value *ahead = build_index(&b, is_vector(loaded) ? ELEMENTS_AHEAD : ROWS_AHEAD),
          *lanes = build_index(&b, element_count(loaded));
    for (int d = 0; d < indices.count; d++)
        ahead = build_add(&b, ahead, build_mul(&b, indices.items[d], list.strides.items[d]));
    Value *count = build_product(&b, list.sizes, 1);
    Value *bytes =
        build_product(&b, build_layout(&b, array).sizes, byte_size(array->type->element));
    Value *limit = build_select(&b, build_cmpi_with(&b, CMP_SGE, bytes, LARGE_BYTES),
                                build_sub(&b, count, lanes), build_index(&b, -1));

    Builder when = build_cold_when(&b, build_cmpi(&b, CMP_SLE, ahead, limit));
    Value *flat = build_view(&when, (Layout){list.buffer, list.offset, VALUES(count),
                                             VALUES(build_index(&when, 1)), true}),
          *lane;
    Builder each = build_counted_loop(&when, lanes, 1, &lane);
    Value *index = build_load(&each, flat, VALUES(build_add(&each, ahead, lane)));
    prefetch_row(each, array, build_int_cast(&each, index, ahead->type, false));
}

/* The step of a loop that counts an index in chunks of at most `most` lanes; 0 for any other op. */
static int64_t chunk_width(const Op *loop, int64_t most)
{
    int64_t step;
    bool has_chunks = is_op(loop, OP_SCF_FOR) && for_counter(loop)->type->kind == TYPE_INDEX &&
                      get_constant_int(for_step(loop), &step) && step > 0 && step <= most;
    return has_chunks ? step : 0;
}

/* The loop whose chunks go through consecutive rows of a gather's base, if an inner loop picks from
 * those rows again and again, in an order that the CPU cannot foresee. */
static Op *loop_over_rows(Op *gather)
{
    Access access = access_of(gather);
    if (!is_memref(access.base->type) || access.indices.count != 2 ||
        access.index_vectors.count != 2 || !has_unit_inner_stride(access.base->type) ||
        defined_by(access.index_vectors.items[1], OP_VECTOR_BROADCAST) ||
        constant_of(access.index_vectors.items[1]))
        return NULL;
    Op *sum = defined_by(access.index_vectors.items[0], OP_ARITH_ADDI);
    Op *splat = sum ? defined_by(op_operand(sum, 0), OP_VECTOR_BROADCAST) : NULL;
    Op *cast = splat ? defined_by(op_operand(splat, 0), OP_ARITH_INDEX_CAST) : NULL;
    Op *loop = cast ? parent_op(cast) : NULL;
    if (!chunk_width(loop, MOST_ROWS) || op_operand(cast, 0) != for_counter(loop) ||
        is_defined_inside(access.base, loop))
        return NULL;
    Op *inner = parent_op(gather);
    while (!is_loop(inner))
        inner = parent_op(inner);
    return inner == loop ? NULL : loop;
}

static void prefetch_next_rows(Op *loop, Value *array)
{
    Builder b = builder_at_start(op_block(loop, 0), loop->loc);
    Value *next = build_add(&b, for_counter(loop), for_step(loop)), *lane;
    Builder each = build_counted_loop(&b, for_step(loop), 1, &lane);
    prefetch_row(each, array, build_add(&each, next, lane));
}

/* The 1-D array that `op` goes along as `loop` counts, or NULL. */
static Value *streamed_array(Op *op, Op *loop)
{
    if (!is_access(op) || is_cold(op) || is_defined_inside(access_base(op), loop))
        return NULL;
    Access access = access_of(op);
    if (!is_memref(access.base->type) || access.indices.count != 1 || access.index_vectors.count ||
        !has_unit_inner_stride(access.base->type))
        return NULL;
    Value *position = access.indices.items[0];
    Op *sum = defined_by(position, OP_ARITH_ADDI);
    return (sum ? op_operand(sum, 0) : position) == for_counter(loop) ? access.base : NULL;
}

/* The CPU's own prefetcher stops at each page, and a loop that gathers leaves it too few misses
 * in flight to get going again. */
static void prefetch_streams(Op *loop)
{
    int64_t step = chunk_width(loop, MOST_STREAMED_LANES);
    if (step < 2)
        return;
    Ops ops = nested_ops(loop);
    Values arrays = {0};
    Map seen = {0};
    bool is_irregular = false;
    FOR_EACH (op, ops) {
        is_irregular |= is_indexed_access(op) || is_op(op, OP_VECIR_EACH_LANE) ||
                        is_op(op, OP_VECTOR_COMPRESSSTORE);
        Value *array = streamed_array(op, loop);
        if (array)
            push_unseen(loop->ctx->arena, &seen, &arrays, array);
    }
    Builder b = builder_at_start(op_block(loop, 0), loop->loc);
    for (int i = 0; is_irregular && i < min_int(arrays.count, MOST_STREAMS); i++) {
        Value *array = arrays.items[i], *address = address_of_row(&b, array, for_counter(loop));
        int64_t bytes = min_int(step * byte_size(array->type->element), MOST_ROW_BYTES);
        for (int64_t line = 0; line < bytes && bytes >= LINE_BYTES / 2; line += LINE_BYTES)
            build_prefetch(&b, build_with_int(&b, OP_ARITH_ADDI, address, BYTES_AHEAD + line),
                           FIRST_CACHE);
    }
}

void prefetch(Op *module, const PassInput *input)
{
    (void)input;
    Ops ops = nested_ops(module);
    Map served = {0};
    FOR_EACH (op, ops) {
        prefetch_streams(op);
        Op *loop = is_op(op, OP_VECTOR_GATHER) ? loop_over_rows(op) : NULL;
        if (loop && map_get(&served, loop) != access_base(op)) {
            map_put(module->ctx->arena, &served, loop, access_base(op));
            prefetch_next_rows(loop, access_base(op));
        }
        Value *array = walks_indices(op) ? indexed_array(op_result(op), parent_op(op)) : NULL;
        if (array)
            prefetch_ahead(op, array);
    }
}
