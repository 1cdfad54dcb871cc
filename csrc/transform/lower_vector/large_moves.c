/* The ops that move the lanes of a large vector: to or from memory, into another vector, or to the
 * output. Most are taken as a transfer, whose base is the tensor of a vector if need be. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "dialect/vector/gather.h"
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
    if (!is_access(op) || is_op(op, OP_VECTOR_EXPANDLOAD) || is_op(op, OP_VECTOR_COMPRESSSTORE))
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

static void print_mark(Builder *b, const char *punctuation, Values value)
{
    Attr *mark = dialect_attr(b->ctx, "vector.punctuation", punctuation);
    build_op(b, (OpSpec){.code = OP_VECTOR_PRINT,
                         .operands = value,
                         .attrs = NAMED({"punctuation", mark})});
}

static void print_lanes(Spiller *s, Builder *b, Value *vector, Values position)
{
    if (position.count == rank_of(vector->type)) {
        print_mark(b, "no_punctuation", VALUES(lane_at(s, b, vector, position)));
        return;
    }
    print_mark(b, "open", NO_VALUES);
    Value *size = build_index(b, vector->type->shape.items[position.count]);
    Op *loop = build_for(b, build_index(b, 0), size, build_index(b, 1), NO_VALUES);
    Builder body = builder_in(loop, 0);
    Builder later = build_when(&body, build_cmpi_with(&body, CMP_NE, for_counter(loop), 0));
    print_mark(&later, "comma", NO_VALUES);
    PUSH(b->arena, position, for_counter(loop));
    print_lanes(s, &body, vector, position);
    build_yield(&body, NO_VALUES);
    print_mark(b, "close", NO_VALUES);
}

bool spill_movement(Spiller *s, Builder *b, Op *op, Value **result)
{
    Move m = {0};
    switch (op_code(op)) {
    case OP_VECTOR_SHAPE_CAST: {
        Values sizes = build_mixed_list(b, op_result(op)->type->shape, NO_VALUES);
        *result = vector_from(s, b, build_reshaped(b, tensor_of(s, op_operand(op, 0)), sizes));
        return true;
    }
    case OP_VECTOR_PRINT:
        print_lanes(s, b, op_operand(op, 0), NO_VALUES);
        if (punctuation_of(op) != PUNCTUATION_NONE)
            build_op(b, (OpSpec){.code = OP_VECTOR_PRINT, .attrs = op->attrs});
        return true;
    case OP_VECTOR_BROADCAST:
    case OP_VECTOR_TRANSPOSE:
        *result = spill_rearrangement(s, b, op);
        return true;
    case OP_VECTOR_EXTRACT:
    case OP_VECTOR_EXTRACT_STRIDED_SLICE:
    case OP_VECTOR_INSERT:
    case OP_VECTOR_INSERT_STRIDED_SLICE:
        *result = spill_part(s, b, op);
        return *result != NULL;
    default:
        if (!plan_access(s, b, op, &m))
            return false;
        *result = (m.t.value ? write_box : read_box)(s, b, m);
        return true;
    }
}
