/* Task 0 accumulates into the array itself, and each other task into its own part
 * of one scratch buffer. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/parallelize/parallelize.h"

static bool is_column_major(const Type *type)
{
    return rank_of(type) > 1 && memref_strides(type).items[0] == 1;
}

bool can_be_copied(const Type *type)
{
    if (!type->layout)
        return true;
    Ints strides = memref_strides(type);
    int units = strides.count && (is_column_major(type) || LAST(strides) == 1);
    return ints_count(strides, DYNAMIC) + units == strides.count &&
           may_equal(memref_offset(type), 0);
}

/* The copies lie apart by whole cache lines. */
Value *build_copy_pitch(Builder *b, Value *array)
{
    return build_with_int(b, OP_ARITH_ADDI,
                          build_with_int(b, OP_ARITH_ORI, build_size(b, array), 63), 1);
}

/* A view with the array's own type. `vecir.advance` moves the buffer, since that type has no
 * offset. */
static Value *build_private_copy(Builder *b, Value *array, Value *scratch, Value *task)
{
    Type *type = array->type;
    Value *start =
        build_mul(b, build_with_int(b, OP_ARITH_ADDI, task, -1), build_copy_pitch(b, array));
    Layout layout = {.buffer =
                         build_binary(b, OP_VECIR_ADVANCE, build_layout(b, scratch).buffer, start),
                     .offset = build_index(b, 0)};
    for (int d = 0; d < rank_of(type); d++)
        PUSH(b->arena, layout.sizes, build_dim(b, array, d));
    for (int d = 0; d < layout.sizes.count; d++) {
        Value *stride = build_index(b, 1);
        for (int inner = 0; inner < layout.sizes.count; inner++)
            if (is_column_major(type) ? inner < d : inner > d)
                stride = build_mul(b, stride, layout.sizes.items[inner]);
        PUSH(b->arena, layout.strides, stride);
    }
    return build_cast(b, OP_MEMREF_CAST, build_view(b, layout), type);
}

/* Loops over the array's elements. Returns a builder inside them, and their counters. */
static Builder build_element_loops(Builder b, Value *array, Values *position)
{
    int rank = rank_of(array->type);
    for (int d = 0; d < rank; d++) {
        Op *loop = build_for(&b, build_index(&b, 0), build_dim(&b, array, d), build_index(&b, 1),
                             NO_VALUES);
        if (d == rank - 1 && has_unit_inner_stride(array->type))
            loop->attrs =
                dict_entries(dict_attr(b.ctx, NAMED({REORDER_ATTR, unit_attr(b.ctx)},
                                                    {INDEPENDENT_ATTR, unit_attr(b.ctx)})));
        set_attr(loop, IMPLICIT_ATTR, unit_attr(b.ctx));
        PUSH(b.arena, *position, for_counter(loop));
        b = builder_in(loop, 0);
        build_yield(&b, NO_VALUES);
        b.before = b.block->last;
    }
    return b;
}

Value *build_accumulator(Builder *b, const Array *array, Value *scratch, Value *task)
{
    Op *choice = build_if(b, build_cmpi_with(b, CMP_EQ, task, 0), TYPES(array->base->type));
    set_attr(choice, PRIVATE_COPY_ATTR, unit_attr(b->ctx));
    Builder first = builder_in(choice, 0), other = builder_in(choice, 1);
    build_yield(&first, VALUES(array->base));
    Value *copy = build_private_copy(&other, array->base, scratch, task);
    Values position = {0};
    Builder each = build_element_loops(other, copy, &position);
    build_store(&each,
                build_constant(&each, combiner_identity(array->combiner, copy->type->element)),
                copy, position);
    build_yield(&other, VALUES(copy));
    return op_result(choice);
}

void merge_copy(Builder *b, const Array *array, Value *scratch, Value *task)
{
    Value *copy = build_private_copy(b, array->base, scratch, task);
    Values position = {0};
    Builder each = build_element_loops(*b, array->base, &position);
    Value *running = build_load(&each, array->base, position);
    build_store(
        &each,
        build_combination(&each, array->combiner, running, build_load(&each, copy, position)),
        array->base, position);
}
