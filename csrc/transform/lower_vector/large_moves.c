/* The ops that move the lanes of a large vector: to or from memory, into another vector, or to the
 * output. Most are taken as a transfer, whose base is the tensor of a vector if need be. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "dialect/vector/gather.h"
#include "transform/analysis.h"
#include "transform/desugar/desugar.h"
#include "transform/lower_vector/large.h"

typedef struct {
    Transfer t; /* its padding may be a vector */
    Values index_vectors;
} Move;

/* A box at `indices` that runs along the last dimensions of `base`. */
static Move box_at(Builder *b, Value *base, Values indices, Type *type)
{
    int rank = rank_of(type);
    while (indices.count < rank_of(base->type))
        PUSH(b->arena, indices, build_index(b, 0));
    return (Move){.t = {.base = base,
                        .indices = indices,
                        .type = type,
                        .dimensions = ints_iota(b->arena, rank, indices.count - rank),
                        .in_bounds = ints_filled(b->arena, rank, true),
                        .order = ints_iota(b->arena, rank, 0)}};
}

/* Where one lane lies in the base. Sets whether it is on, and before the base's end. */
static Values locate(Spiller *s, Builder *b, const Move *m, Values position, Value **is_on)
{
    const Transfer *t = &m->t;
    Values indices = joined(b->arena, t->indices, NO_VALUES), in_mask = {0};
    FOR_EACH (d, t->order)
        PUSH(b->arena, in_mask, position.items[d]);
    if (t->mask && in_mask.count < rank_of(t->mask->type))
        PUSH(b->arena, in_mask, build_index(b, 0));
    *is_on = t->mask ? lane_at(s, b, t->mask, in_mask) : build_bool(b, true);
    for (int i = 0; i < m->index_vectors.count; i++) {
        Value **index = &indices.items[indices.count - m->index_vectors.count + i];
        Value *offset = lane_at(s, b, m->index_vectors.items[i], position);
        *index = build_add(b, *index, build_int_cast(b, offset, index_type(b->ctx), false));
    }
    for (int d = 0; d < position.count && m->index_vectors.count == 0; d++) {
        int axis = (int)t->dimensions.items[d];
        if (axis == BROADCAST_DIMENSION)
            continue;
        if (!t->in_bounds.items[d]) {
            Value *room = build_sub(b, build_dim(b, t->base, axis), indices.items[axis]);
            *is_on = build_and(b, *is_on, build_cmpi(b, CMP_SLT, position.items[d], room));
        }
        indices.items[axis] = build_add(b, indices.items[axis], position.items[d]);
    }
    return indices;
}

static Value *load_element(Builder *b, Value *base, Values indices)
{
    return (is_tensor(base->type) ? build_tensor_element : build_load)(b, base, indices);
}

/* `carried` is the base if that is a tensor, and else empty; so is the result. */
static Values store_element(Builder *b, Value *value, Value *base, Values carried, Values indices)
{
    if (carried.count == 0)
        return build_store(b, value, base, indices)->results;
    Values operands = joined(b->arena, VALUES(value, carried.items[0]), indices);
    return build_op(b, (OpSpec){.code = OP_TENSOR_INSERT, .operands = operands})->results;
}

static Value *read_box(Spiller *s, Builder *b, Move m)
{
    if (!is_vector(m.t.type))
        return load_element(b, m.t.base, m.t.indices);
    if (!is_large(s, m.t.type)) {
        m.t.padding = build_poison(b, m.t.type->element);
        return op_result(build_transfer(b, m.t));
    }
    Generator g = begin_generator(b, m.t.type);
    Value *is_on;
    Values indices = locate(s, &g.body, &m, g.position, &is_on);
    if (is_constant_int(is_on, true))
        return end_generator(s, b, &g, load_element(&g.body, m.t.base, indices));
    Op *branch = build_if(&g.body, is_on, TYPES(m.t.type->element));
    Builder on = builder_in(branch, 0), off = builder_in(branch, 1);
    build_yield(&on, VALUES(load_element(&on, m.t.base, indices)));
    build_yield(&off, VALUES(lane_at(s, &off, m.t.padding, g.position)));
    return end_generator(s, b, &g, op_result(branch));
}

/* In row-major order, as a scatter's lanes must be. */
static Values write_lanes(Spiller *s, Builder *b, const Move *m, Values position, Values carried)
{
    if (position.count < rank_of(m->t.type)) {
        Value *size = build_index(b, m->t.type->shape.items[position.count]);
        Op *loop = build_for(b, build_index(b, 0), size, build_index(b, 1), carried);
        Builder body = builder_in(loop, 0);
        PUSH(b->arena, position, for_counter(loop));
        build_yield(&body, write_lanes(s, &body, m, position, for_carried(loop)));
        return loop->results;
    }
    Value *is_on, *lane = lane_at(s, b, m->t.value, position);
    Values indices = locate(s, b, m, position, &is_on);
    if (is_constant_int(is_on, true))
        return store_element(b, lane, m->t.base, carried, indices);
    Op *branch = build_if(b, is_on, types_of(b->ctx, carried));
    Builder on = builder_in(branch, 0), off = builder_in(branch, 1);
    build_yield(&on, store_element(&on, lane, m->t.base, carried, indices));
    build_yield(&off, carried);
    return branch->results;
}

/* Gives the new tensor, or NULL for a memref. */
static Value *write_box(Spiller *s, Builder *b, Move m)
{
    Values carried = is_tensor(m.t.base->type) ? VALUES(m.t.base) : NO_VALUES;
    Values results = is_vector(m.t.type) && !is_large(s, m.t.type)
                         ? build_transfer(b, m.t)->results
                         : write_lanes(s, b, &m, (Values)ROOM_FOR(Value *, MAX_RANK), carried);
    return results.count ? results.items[0] : NULL;
}

static bool plan_access(const Spiller *s, Builder *b, Op *op, Move *m)
{
    if (is_op(op, OP_VECTOR_TRANSFER_READ) || is_op(op, OP_VECTOR_TRANSFER_WRITE)) {
        m->t = transfer_of(op);
        return is_large(s, m->t.type) && m->t.base->type->element == m->t.type->element;
    }
    if (!is_access(op) || is_packed_access(op))
        return false;
    Access access = access_of(op);
    Type *base = access.base->type;
    if (is_vector(base->element) ||
        (access.index_vectors.count
             ? access.index_vectors.items[0]->type->element->sign != SIGNLESS ||
                   (is_tensor(base) && may_run_into_other_rows(access))
             : rank_of(base) < rank_of(access.type)))
        return false;
    if (may_run_into_other_rows(access))
        access = on_merged_rows(b, access);
    *m = box_at(b, access.base, access.indices, access.type);
    m->index_vectors = access.index_vectors;
    m->t.mask = access.mask;
    *(access.is_store ? &m->t.value : &m->t.padding) = access.data;
    return true;
}

static Value *spill_rearrangement(Spiller *s, Builder *b, Op *op)
{
    Value *source = tensor_of(s, op_operand(op, 0));
    Type *type = op_result(op)->type;
    Move m = box_at(b, source, NO_VALUES, type);
    if (is_op(op, OP_VECTOR_TRANSPOSE))
        m.t.dimensions = op_ints(op, "permutation");
    for (int d = 0; d < rank_of(type); d++) {
        int64_t *axis = &m.t.dimensions.items[d];
        if (*axis < 0 || source->type->shape.items[*axis] != type->shape.items[d])
            *axis = BROADCAST_DIMENSION;
    }
    return read_box(s, b, m);
}

/* An extract or an insert of either kind. NULL if its position is poison. */
static Value *spill_part(Spiller *s, Builder *b, Op *op)
{
    bool is_strided =
        is_op(op, OP_VECTOR_EXTRACT_STRIDED_SLICE) || is_op(op, OP_VECTOR_INSERT_STRIDED_SLICE);
    Ints corner = op_ints(op, is_strided ? "offsets" : "static_position");
    if (ints_count(corner, POISON_INDEX))
        return NULL;
    Value *part = op_named(op, "value"), *whole = op_named(op, part ? "dest" : "source");
    Move m =
        box_at(b, tensor_of(s, whole), build_mixed_list(b, corner, op_named_group(op, "position")),
               (part ? part : op_result(op))->type);
    m.t.value = part;
    return part ? vector_from(s, b, write_box(s, b, m)) : read_box(s, b, m);
}

static Values with_coordinate(Builder *b, Values position, int d, Value *coordinate)
{
    position = joined(b->arena, position, NO_VALUES);
    position.items[d] = coordinate;
    return position;
}

/* Reads both operands and selects. The one that is not picked is read at row 0, as both are for a
 * poison pick. */
static Value *spill_shuffle(Spiller *s, Builder *b, Op *op)
{
    Ints picks = op_ints(op, "mask");
    Value *rows =
        build_constant(b, constant_attr(lanes_type(picks.count, index_type(b->ctx)), picks));
    Generator g = begin_generator(b, op_result(op)->type);
    Builder *body = &g.body;
    int64_t split = op_operand(op, 0)->type->shape.items[0];
    Value *row = lane_at(s, body, rows, SLICE(g.position, 0, 1));
    Value *is_first = build_cmpi_with(body, CMP_SLT, row, split);
    Values own_rows = VALUES(build_select(body, is_first, row, build_index(body, 0)),
                             build_with_int(body, OP_ARITH_ADDI, row, -split));
    Value *lanes[2];
    for (int i = 0; i < 2; i++) {
        Value *own = build_with_int(body, OP_ARITH_MAXSI, own_rows.items[i], 0);
        lanes[i] = lane_at(s, body, op_operand(op, i), with_coordinate(b, g.position, 0, own));
    }
    return end_generator(s, b, &g, build_select(body, is_first, lanes[0], lanes[1]));
}

static Value *spill_interleave(Spiller *s, Builder *b, Op *op)
{
    Generator g = begin_generator(b, op_result(op)->type);
    Builder *body = &g.body;
    Value *column = LAST(g.position), *half = build_with_int(body, OP_ARITH_SHRUI, column, 1);
    Values position = with_coordinate(b, g.position, g.position.count - 1, half);
    Value *is_even =
        build_cmpi_with(body, CMP_EQ, build_with_int(body, OP_ARITH_ANDI, column, 1), 0);
    Value *even = lane_at(s, body, op_operand(op, 0), position);
    Value *odd = lane_at(s, body, op_operand(op, 1), position);
    return end_generator(s, b, &g, build_select(body, is_even, even, odd));
}

/* The lane vector[..., p * size + member], where p is the last coordinate of `position`. */
static Value *lane_of_group(Spiller *s, Builder *b, Value *vector, Values position, int size,
                            int member)
{
    Value *first = build_with_int(b, OP_ARITH_MULI, LAST(position), size);
    Value *column = build_with_int(b, OP_ARITH_ADDI, first, member);
    return lane_at(s, b, vector, with_coordinate(b, position, position.count - 1, column));
}

static Value *spill_half(Spiller *s, Builder *b, Value *half)
{
    Generator g = begin_generator(b, half->type);
    return end_generator(
        s, b, &g,
        lane_of_group(s, &g.body, op_operand(half->op, 0), g.position, 2, half->position));
}

/* Between a scalar and the signless integer of its width, either way. */
static Value *with_same_bits(Builder *b, Value *scalar, Type *type)
{
    if (is_float(scalar->type) || is_float(type))
        return build_cast(b, OP_ARITH_BITCAST, scalar, type);
    return scalar->type->sign == type->sign ? build_int_cast(b, scalar, type, true)
                                            : build_sign_cast(b, scalar, type);
}

static Value *bits_of(Builder *b, Value *scalar)
{
    return with_same_bits(b, scalar, int_type(b->ctx, scalar->type->width));
}

static Value *joined_bits(Spiller *s, Generator *g, Value *source, Type *wide)
{
    Builder *b = &g->body;
    int width = source->type->element->width, parts = wide->width / width;
    Value *bits = build_zero(b, wide);
    for (int i = 0; i < parts; i++) {
        Value *part = bits_of(b, lane_of_group(s, b, source, g->position, parts, i));
        part = build_int_cast(b, part, wide, true);
        bits = build_or(b, bits, build_with_int(b, OP_ARITH_SHLI, part, (int64_t)i * width));
    }
    return bits;
}

static Value *split_bits(Spiller *s, Generator *g, Value *source, Type *narrow)
{
    Builder *b = &g->body;
    int parts = source->type->element->width / narrow->width, last = g->position.count - 1;
    Value *column = build_with_int(b, OP_ARITH_DIVUI, LAST(g->position), parts);
    Value *part = build_with_int(b, OP_ARITH_REMUI, LAST(g->position), parts);
    Value *whole = bits_of(b, lane_at(s, b, source, with_coordinate(b, g->position, last, column)));
    Value *shift = build_with_int(b, OP_ARITH_MULI, part, narrow->width);
    shift = build_int_cast(b, shift, whole->type, true);
    return build_int_cast(b, build_binary(b, OP_ARITH_SHRUI, whole, shift), narrow, true);
}

/* NULL unless one width is a multiple of the other. */
static Value *spill_bitcast(Spiller *s, Builder *b, Op *op)
{
    Value *source = op_operand(op, 0);
    Type *from = source->type->element, *to = op_result(op)->type->element;
    if (to->width % from->width && from->width % to->width)
        return NULL;
    Generator g = begin_generator(b, op_result(op)->type);
    Value *bits = (to->width < from->width ? split_bits : joined_bits)(s, &g, source,
                                                                       int_type(b->ctx, to->width));
    return end_generator(s, b, &g, with_same_bits(&g.body, bits, to));
}

static void print_punctuated(Builder *b, const char *punctuation, Values value)
{
    Attr *attr = dialect_attr(b->ctx, "vector.punctuation", punctuation);
    build_op(b, (OpSpec){.code = OP_VECTOR_PRINT,
                         .operands = value,
                         .attrs = NAMED({"punctuation", attr})});
}

static void print_lanes(Spiller *s, Builder *b, Value *vector, Values position)
{
    if (position.count == rank_of(vector->type)) {
        print_punctuated(b, "no_punctuation", VALUES(lane_at(s, b, vector, position)));
        return;
    }
    print_punctuated(b, "open", NO_VALUES);
    Value *size = build_index(b, vector->type->shape.items[position.count]);
    Op *loop = build_for(b, build_index(b, 0), size, build_index(b, 1), NO_VALUES);
    Builder body = builder_in(loop, 0);
    Builder later = build_when(&body, build_cmpi_with(&body, CMP_NE, for_counter(loop), 0));
    print_punctuated(&later, "comma", NO_VALUES);
    PUSH(b->arena, position, for_counter(loop));
    print_lanes(s, &body, vector, position);
    build_yield(&body, NO_VALUES);
    print_punctuated(b, "close", NO_VALUES);
}

/* NULL if it cannot take the op. */
static Value *spill_vector_move(Spiller *s, Builder *b, Op *op)
{
    switch (op_code(op)) {
    case OP_VECTOR_SHAPE_CAST: {
        Values sizes = build_mixed_list(b, op_result(op)->type->shape, NO_VALUES);
        return vector_from(s, b, build_reshaped(b, tensor_of(s, op_operand(op, 0)), sizes));
    }
    case OP_VECTOR_BROADCAST:
    case OP_VECTOR_TRANSPOSE:
        return spill_rearrangement(s, b, op);
    case OP_VECTOR_EXTRACT:
    case OP_VECTOR_EXTRACT_STRIDED_SLICE:
    case OP_VECTOR_INSERT:
    case OP_VECTOR_INSERT_STRIDED_SLICE:
        return spill_part(s, b, op);
    case OP_VECTOR_SHUFFLE:
        return spill_shuffle(s, b, op);
    case OP_VECTOR_INTERLEAVE:
        return spill_interleave(s, b, op);
    case OP_VECTOR_BITCAST:
        return spill_bitcast(s, b, op);
    default:
        return NULL;
    }
}

bool spill_movement(Spiller *s, Builder *b, Op *op, Values *results)
{
    Move m = {0};
    if (is_op(op, OP_VECTOR_PRINT)) {
        print_lanes(s, b, op_operand(op, 0), NO_VALUES);
        if (punctuation_of(op) != PUNCTUATION_NONE)
            build_op(b, (OpSpec){.code = OP_VECTOR_PRINT, .attrs = op->attrs});
    } else if (is_op(op, OP_VECTOR_DEINTERLEAVE)) {
        FOR_EACH (half, op->results)
            PUSH(b->arena, *results, spill_half(s, b, half));
    } else if (plan_access(s, b, op, &m)) {
        PUSH(b->arena, *results, (m.t.value ? write_box : read_box)(s, b, m));
    } else {
        Value *moved = spill_vector_move(s, b, op);
        if (!moved)
            return false;
        PUSH(b->arena, *results, moved);
    }
    return true;
}
