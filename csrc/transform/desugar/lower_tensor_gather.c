/* `tensor.gather` and `tensor.scatter`, as loops around the vector ops with an index vector for
 * each dimension. The slices are taken as one tensor, whose first axis counts them and whose other
 * axes are those of the whole that have no coordinate. Each axis gets a loop, and one gets lanes.
 */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "ir/spelling.h"
#include "transform/buffers.h"
#include "transform/checks/checks.h"
#include "transform/desugar/desugar.h"

enum { LANES = 16 };

typedef struct {
    bool scatters;
    Ints dimensions;    /* of the whole, that have a coordinate */
    Value *coordinates; /* a row for each slice */
    Value *source;      /* the whole, or for a scatter the slices */
    Values sizes;       /* of the axes of the slices */
    int in_lanes;       /* the axis */
} Movement;

/* The lanes of one step. */
typedef struct {
    Values counters;
    Value *mask;
} Chunk;

static Access access_at(Builder *b, Value *base, Values index_vectors, Chunk chunk)
{
    Access access = {.base = base,
                     .index_vectors = index_vectors,
                     .mask = chunk.mask,
                     .type = lanes_type(LANES, base->type->element)};
    while (access.indices.count < index_vectors.count)
        PUSH(b->arena, access.indices, build_index(b, 0));
    return access;
}

/* Where each lane is in the slices. */
static Values build_positions(Builder *b, const Movement *m, Chunk chunk)
{
    Type *type = lanes_type(LANES, index_type(b->ctx));
    Values positions = {NEW_ARRAY(b->arena, Value *, chunk.counters.count), 0,
                        chunk.counters.count};
    FOR_EACH (counter, chunk.counters) {
        Value *lanes = build_splat(b, counter, type);
        PUSH(b->arena, positions,
             positions.count == m->in_lanes ? build_add(b, lanes, build_iota(b, type)) : lanes);
    }
    return positions;
}

static Value *build_coordinate(Builder *b, const Movement *m, Chunk chunk, Value *rows, int column)
{
    Type *index = index_type(b->ctx);
    Value *at = build_index(b, column);
    if (m->in_lanes != 0) {
        Value *one = build_tensor_element(b, m->coordinates, VALUES(chunk.counters.items[0], at));
        return build_splat(b, build_int_cast(b, one, index, false), rows->type);
    }
    /* One index vector on the flat list, which is consecutive if there is one column. */
    Value *first = build_with_int(b, OP_ARITH_MULI, rows, m->dimensions.count);
    Access access = access_at(b, m->coordinates,
                              VALUES(build_with_int(b, OP_ARITH_ADDI, first, column)), chunk);
    PUSH(b->arena, access.indices, access.indices.items[0]);
    return build_int_cast(b, op_result(build_access(b, access)), index, false);
}

static Value *move_chunk(Builder *b, const Movement *m, Chunk chunk, Value *dest)
{
    Values in_slices = build_positions(b, m, chunk), in_whole = {0};
    for (int column = 0, axis = 1; column + axis <= m->dimensions.count + m->sizes.count - 1;)
        PUSH(b->arena, in_whole,
             ints_count(m->dimensions, in_whole.count)
                 ? build_coordinate(b, m, chunk, in_slices.items[0], column++)
                 : in_slices.items[axis++]);
    Op *load = build_access(b, access_at(b, m->source, m->scatters ? in_slices : in_whole, chunk));
    Access store = access_at(b, dest, m->scatters ? in_whole : in_slices, chunk);
    store.is_store = true;
    store.data = op_result(load);
    return op_result(build_access(b, store));
}

static Value *build_nest(Builder *b, const Movement *m, Chunk chunk, Value *dest);

static Value *build_loop(Builder *b, const Movement *m, Chunk chunk, Value *dest, Value *lower,
                         Value *upper, bool is_tail)
{
    bool has_lanes = chunk.counters.count == m->in_lanes;
    Op *loop = build_for(b, lower, upper, build_index(b, has_lanes ? LANES : 1), VALUES(dest));
    Builder body = builder_in(loop, 0);
    Type *type = lanes_type(LANES, bool_type(b->ctx));
    if (has_lanes)
        chunk.mask = is_tail
                         ? build_create_mask(&body, type, VALUES(build_sub(&body, upper, lower)))
                         : build_all_on(&body, type);
    chunk.counters = joined(b->arena, chunk.counters, VALUES(for_counter(loop)));
    build_yield(&body, VALUES(build_nest(&body, m, chunk, for_carried(loop).items[0])));
    return op_result(loop);
}

static Value *build_nest(Builder *b, const Movement *m, Chunk chunk, Value *dest)
{
    if (chunk.counters.count == m->sizes.count)
        return move_chunk(b, m, chunk, dest);
    Value *zero = build_index(b, 0), *size = m->sizes.items[chunk.counters.count];
    if (chunk.counters.count != m->in_lanes)
        return build_loop(b, m, chunk, dest, zero, size, false);
    Value *full = build_with_int(b, OP_ARITH_ANDI, size, -LANES);
    return build_loop(b, m, chunk, build_loop(b, m, chunk, dest, zero, full, false), full, size,
                      true);
}

/* The last axis is consecutive in the slices, and mostly in the whole. A short one wastes lanes. */
static int choose_lanes(Values sizes)
{
    int64_t known;
    return get_constant_int(LAST(sizes), &known) && known < LANES / 4 ? 0 : sizes.count - 1;
}

Value *lower_tensor_gather(Builder *b, Op *op)
{
    Movement m = {.scatters = is_op(op, OP_TENSOR_SCATTER), .source = op_named(op, "source")};
    Value *whole = m.scatters ? op_named(op, "dest") : m.source, *indices = op_named(op, "indices");
    Type *slices = (m.scatters ? m.source : op_result(op))->type;
    if (is_vector(slices->element))
        fail(ERROR_COMPILE, op->loc, "cannot compile '%s' on elements of type %s", op->def->name,
             type_text(slices->element));
    m.dimensions = op_ints(op, m.scatters ? "scatter_dims" : "gather_dims");

    Values declared = build_sizes(b, indices);
    Value *columns = declared.items[--declared.count], *count = build_product(b, 1, declared);
    bool keeps_ones = rank_of(slices) == declared.count + rank_of(whole->type);
    PUSH(b->arena, m.sizes, count);
    for (int d = 0; d < rank_of(whole->type); d++) {
        bool has_coordinate = ints_count(m.dimensions, d);
        if (!has_coordinate)
            PUSH(b->arena, m.sizes, build_dim(b, whole, d));
        if (!has_coordinate || keeps_ones)
            PUSH(b->arena, declared, has_coordinate ? build_index(b, 1) : LAST(m.sizes));
    }
    m.coordinates = build_reshaped(b, indices, VALUES(count, columns));
    m.in_lanes = choose_lanes(m.sizes);

    Chunk start = {.counters = ROOM_FOR(Value *, 1)};
    if (!m.scatters) {
        Value *empty = build_empty(b, m.sizes, slices->element);
        return build_reshaped(b, build_nest(b, &m, start, empty), declared);
    }
    for (int d = 0; d < declared.count; d++)
        if (slices->shape.items[d] == DYNAMIC)
            check_size(b, m.source, d, declared.items[d], "the tensor to scatter");
    m.source = build_reshaped(b, m.source, m.sizes);
    return build_nest(b, &m, start, whole);
}
