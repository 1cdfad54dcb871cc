/* Stores through a counter: the lanes that are on, packed together.
 *
 * An exact store of a varying number of lanes is slow without an instruction for it, and the
 * elements beyond them must not change. So a long loop packs into a stage on the stack, where whole
 * vectors may be stored, and copies the stage out each time that it has filled. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/vectorize/widen.h"

enum { STAGED_ELEMENTS = 512 };

/* Checks that the array has room up to `end`. The entry tests have seen to the start. */
static void check_room(Builder *b, Op *store, Value *size, Value *start, Value *end)
{
    Values indices = access_indices(store);
    Value *last = build_with_int(b, OP_ARITH_ADDI, end, -1);
    Value *first_bad = build_binary(b, OP_ARITH_MAXSI, start, size);
    Builder cold = build_cold_when(b, build_cmpi(b, CMP_SGT, end, size));
    OpSpec check = spec_of(LAST(indices)->op);
    check.operands = VALUES(build_binary(&cold, OP_ARITH_MINSI, last, first_bad), size,
                            build_cmpi(&cold, CMP_NE, start, end));
    set_attr(build_op(&cold, check), "wrap", NULL);
}

static Value *size_checked_by(Op *store)
{
    Values indices = access_indices(store);
    return op_named(LAST(indices)->op, "size");
}

static Value *as_position(Builder *b, Value *count, bool after)
{
    return build_int_cast(b, build_with_int(b, OP_ARITH_ADDI, count, after), index_type(b->ctx),
                          false);
}

static void copy_vector(Builder *b, const Stage *stage, Value *start, Value *offset, Value *mask)
{
    Values row = access_indices(stage->store);
    Access access = {.base = stage->buffer, .indices = VALUES(offset), .type = stage->vector};
    access.data = op_result(build_access(b, access));
    access.base = access_base(stage->store);
    access.indices = SLICE(row, 0, row.count - 1);
    PUSH(b->arena, access.indices, build_add(b, start, offset));
    access.mask = mask;
    access.is_store = true;
    build_access(b, access);
}

static void flush(Builder *b, const Stage *stage, Value *end)
{
    Value *start = build_load(b, stage->start, NO_VALUES), *count = build_sub(b, end, start);
    check_room(b, stage->store, size_checked_by(stage->store), start, end);
    Value *width = build_index(b, element_count(stage->vector));
    Value *left_over = build_binary(b, OP_ARITH_REMUI, count, width),
          *whole = build_sub(b, count, left_over);
    Op *loop = build_for(b, build_index(b, 0), whole, width, NO_VALUES);
    Builder body = builder_in(loop, 0);
    copy_vector(&body, stage, start, for_counter(loop), NULL);
    build_yield(&body, NO_VALUES);
    copy_vector(b, stage, start, whole,
                build_cast(b, OP_VECTOR_CREATE_MASK, left_over, mask_type_of(stage->vector)));
    build_store(b, end, stage->start, NO_VALUES);
}

/* The stage outlives the chunks, so all of them must fill the same row. */
static bool can_be_staged(Plan *plan, Op *store)
{
    Values indices = access_indices(store);
    bool fixed = !is_defined_inside(size_checked_by(store), plan->loop);
    for (int d = 0; d < indices.count - 1; d++)
        fixed &= !is_defined_inside(indices.items[d], plan->loop);
    return fixed && !is_in_loop(plan->loop) &&
           array_of(plan, access_base(store))->accesses.count == 1;
}

void open_stages(Shape *shape, Builder *b)
{
    Plan *plan = shape->plan;
    Ops ops = nested_ops(plan->loop);
    FOR_EACH (op, ops) {
        Stage stage = {.store = op};
        stage.counter = compress_counter(shape, op, &stage.after);
        if (stage.counter < 0 || !can_be_staged(plan, op))
            continue;
        Type *element = op_named(op, "value")->type;
        if (shape->target->compress_bits && element->width >= shape->target->compress_bits)
            continue;
        stage.vector = lanes_type(shape->width, element);
        stage.buffer = build_stack_buffer(b, INTS(STAGED_ELEMENTS + 3 * shape->width), element);
        stage.start = build_stack_buffer(b, (Ints){0}, index_type(b->ctx));
        build_store(b, as_position(b, for_inits(plan->loop).items[stage.counter], stage.after),
                    stage.start, NO_VALUES);
        PUSH(b->arena, shape->stages, stage);
    }
}

void close_stages(Shape *shape, Builder *b, Values results)
{
    FOR_EACH (stage, shape->stages) {
        b->loc = stage.store->loc;
        flush(b, &stage, as_position(b, results.items[stage.counter], stage.after));
    }
}

static Op *build_compress(Builder *b, Value *base, Values indices, Value *mask, Value *data)
{
    Values operands = VALUES(base);
    PUSH_ALL(b->arena, operands, indices);
    PUSH_ALL(b->arena, operands, VALUES(mask, data));
    return build_op(b, (OpSpec){.code = OP_VECTOR_COMPRESSSTORE, .operands = operands});
}

static void compress_into_stage(Widener *w, const Stage *stage, Value *data, Value *start,
                                Value *end)
{
    Builder *b = &w->b;
    Value *origin = build_load(b, stage->start, NO_VALUES);
    Op *packed = build_compress(b, stage->buffer, VALUES(build_sub(b, start, origin)),
                                active_lanes(w), data);
    set_attr(packed, MAY_OVERWRITE_ATTR, unit_attr(b->ctx));
    if (w->is_tail)
        return;
    Builder full =
        build_cold_when(b, build_cmpi_with(b, CMP_SGE, build_sub(b, end, origin), STAGED_ELEMENTS));
    flush(&full, stage, end);
}

void widen_compress(Widener *w, Op *store, int counter, bool after)
{
    Builder *b = &w->b;
    Value *data = vector_of(w, op_named(store, "value"));
    Value *start =
        as_position(b, map_get(&w->counts, for_carried(w->plan->loop).items[counter]), after);
    Value *end = build_add(b, start, build_mask_count(b, active_lanes(w)));
    report(w, store, "%s: compress, since its index is a counter", array_name(access_base(store)));
    FOR_EACH (stage, w->shape->stages) {
        if (stage.store == store) {
            compress_into_stage(w, &stage, data, start, end);
            return;
        }
    }
    check_room(b, store, as_made(w, size_checked_by(store)), start, end);
    Values indices = all_mapped(b->arena, &w->values, access_indices(store));
    LAST(indices) = start;
    build_compress(b, access_base(store), indices, active_lanes(w), data);
}
