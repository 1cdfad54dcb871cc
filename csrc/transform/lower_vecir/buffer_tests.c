/* The tests of where buffers lie, as arithmetic on their addresses, sizes and strides. */
#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"
#include "transform/buffers.h"
#include "transform/linearize.h"
#include "transform/lower_vecir/lower_vecir.h"

typedef struct {
    Layout layout;
    int64_t element_bytes;
    Value *memref;
} Placed;

static Value *address_of(Builder *b, Placed placed, Value *element)
{
    Value *start = build_buffer_address(b, placed.memref);
    Value *position = build_add(b, placed.layout.offset, element);
    return build_add(b, start, build_with_int(b, OP_ARITH_MULI, position, placed.element_bytes));
}

/* In elements, for an array without gaps. */
static Value *count_of(Builder *b, Layout layout)
{
    return layout.sizes.count ? build_mul(b, layout.sizes.items[0], layout.strides.items[0])
                              : build_index(b, 1);
}

static Value *ends_before(Builder *b, Placed first, Placed second)
{
    Value *beyond = first.layout.runs_forwards
                        ? count_of(b, first.layout)
                        : build_with_int(b, OP_ARITH_ADDI, build_reach(b, first.layout).above, 1);
    return build_cmpi(b, CMP_ULE, address_of(b, first, beyond),
                      address_of(b, second, build_reach(b, second.layout).below));
}

/* Whether the elements of two rows alternate in memory, as those of a[:, 0] and a[:, 1] do. Their
 * address ranges overlap, but with equal strides and an offset between the two, no byte is shared.
 */
static Value *interleave(Builder *b, Placed x, Placed y)
{
    if (x.layout.runs_forwards || y.layout.runs_forwards || x.layout.sizes.count != 1 ||
        y.layout.sizes.count != 1)
        return build_bool(b, false);
    Value *zero = build_index(b, 0);
    Value *period = build_with_int(b, OP_ARITH_MULI, x.layout.strides.items[0], x.element_bytes);
    Value *same_period =
        build_cmpi(b, CMP_EQ, period,
                   build_with_int(b, OP_ARITH_MULI, y.layout.strides.items[0], y.element_bytes));
    Value *gap =
        build_unary(b, OP_MATH_ABSI, build_sub(b, address_of(b, x, zero), address_of(b, y, zero)));
    int64_t wider = max_int(x.element_bytes, y.element_bytes);
    Value *within_period = build_cmpi(b, CMP_ULE, build_with_int(b, OP_ARITH_ADDI, gap, wider),
                                      build_unary(b, OP_MATH_ABSI, period));
    return build_and(b, same_period,
                     build_and(b, build_cmpi_with(b, CMP_UGE, gap, wider), within_period));
}

static Value *are_disjoint(Builder *b, Placed x, Placed y)
{
    return build_or(b, build_or(b, ends_before(b, x, y), ends_before(b, y, x)),
                    interleave(b, x, y));
}

static Value *are_identical(Builder *b, Placed x, Placed y)
{
    if (x.element_bytes != y.element_bytes || x.layout.sizes.count != y.layout.sizes.count)
        return build_bool(b, false);
    Value *zero = build_index(b, 0);
    Value *same = build_cmpi(b, CMP_EQ, address_of(b, x, zero), address_of(b, y, zero));
    for (int d = 0; d < x.layout.sizes.count; d++) {
        same = build_and(b, same,
                         build_cmpi(b, CMP_EQ, x.layout.sizes.items[d], y.layout.sizes.items[d]));
        same = build_and(
            b, same, build_cmpi(b, CMP_EQ, x.layout.strides.items[d], y.layout.strides.items[d]));
    }
    return same;
}

/* No two elements share an address if each axis's stride exceeds the distance that the other axes
 * with no larger strides span together. */
static Value *is_injective(Builder *b, Layout layout)
{
    Value *injective = build_bool(b, true);
    if (layout.runs_forwards)
        return injective;
    Values steps = {0};
    FOR_EACH (stride, layout.strides)
        PUSH(b->arena, steps, build_unary(b, OP_MATH_ABSI, stride));
    for (int d = 0; d < steps.count; d++) {
        Value *zero = build_index(b, 0), *covered = zero;
        for (int other = 0; other < steps.count; other++) {
            if (other == d)
                continue;
            Value *span =
                build_mul(b, steps.items[other],
                          build_with_int(b, OP_ARITH_ADDI, layout.sizes.items[other], -1));
            Value *is_inner = build_cmpi(b, CMP_SLE, steps.items[other], steps.items[d]);
            covered = build_add(b, covered, build_select(b, is_inner, span, zero));
        }
        Value *clears = build_cmpi(b, CMP_SGT, steps.items[d], covered);
        injective =
            build_and(b, injective,
                      build_or(b, clears, build_cmpi_with(b, CMP_SLE, layout.sizes.items[d], 1)));
    }
    return injective;
}

static Value *is_small(Builder *b, Layout layout)
{
    Reach reach = build_reach(b, layout);
    Value *all = layout.runs_forwards
                     ? count_of(b, layout)
                     : build_with_int(b, OP_ARITH_MAXSI, build_sub(b, reach.above, reach.below), 0);
    FOR_EACH (size, layout.sizes)
        all = build_or(b, all, size);
    return build_cmpi_with(b, CMP_ULT, all, SMALL_ELEMENTS);
}

static Placed place(Builder *b, Value *memref)
{
    return (Placed){build_layout(b, memref), byte_size(memref->type->element), memref};
}

void lower_buffer_test(Builder *b, Op *op)
{
    Placed first = place(b, op_operand(op, 0));
    replace_op_with(op, is_op(op, OP_VECIR_SMALL)       ? is_small(b, first.layout)
                        : is_op(op, OP_VECIR_INJECTIVE) ? is_injective(b, first.layout)
                        : is_op(op, OP_VECIR_IDENTICAL)
                            ? are_identical(b, first, place(b, op_operand(op, 1)))
                            : are_disjoint(b, first, place(b, op_operand(op, 1))));
}
