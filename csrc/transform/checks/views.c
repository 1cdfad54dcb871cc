/* The checks that keep each memref inside its buffer. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/abi.h"
#include "transform/checks/checks.h"

static void check_equal(Builder *b, Value *when, Value *actual, Value *promised, const char *what)
{
    build_check(b, build_or(b, build_not(b, when), build_cmpi(b, CMP_EQ, actual, promised)),
                "ValueError",
                format(b->arena, "cannot cast a memref with %s {} to a type that has {}", what),
                VALUES(actual, promised));
}

static Value *build_rank(Builder *b, Value *memref)
{
    return build_unary(b, OP_MEMREF_RANK, memref);
}

static Value *build_has_elements(Builder *b, Values sizes)
{
    Value *filled = build_bool(b, true);
    FOR_EACH (size, sizes)
        filled = build_and(b, filled, build_cmpi_with(b, CMP_NE, size, 0));
    return filled;
}

/* An unranked memref as one of this rank, whose type promises nothing else. */
static Value *check_rank(Builder *b, Value *memref, int rank)
{
    if (!memref->type->unranked)
        return memref;
    check_equal(b, build_bool(b, true), build_rank(b, memref), build_index(b, rank), "rank");
    Type key = *memref->type;
    key.unranked = false;
    key.shape = ints_filled(b->arena, rank, DYNAMIC);
    key.layout = strided_attr(b->ctx, DYNAMIC, key.shape);
    return build_cast(b, OP_MEMREF_CAST, memref, unique_type(b->ctx, key));
}

/* The stride of a dimension that has one element, or of a memref that has none, means nothing. */
static void check_cast(Builder *b, Op *op)
{
    Type *to = op_result(op)->type;
    Layout from = build_layout(b, check_rank(b, op_operand(op, 0), rank_of(to)));
    Value *always = build_bool(b, true), *filled = build_has_elements(b, from.sizes);
    Value *dense_stride = build_index(b, 1);
    if (memref_offset(to) != DYNAMIC)
        check_equal(b, always, from.offset, build_index(b, memref_offset(to)), "offset");
    for (int d = rank_of(to) - 1; d >= 0; d--) {
        Value *size = from.sizes.items[d];
        int64_t stride = memref_strides(to).items[d];
        if (to->shape.items[d] != DYNAMIC)
            check_equal(b, always, size, build_index(b, to->shape.items[d]), "size");
        if (!to->layout || stride != DYNAMIC)
            check_equal(b, build_and(b, filled, build_cmpi_with(b, CMP_NE, size, 1)),
                        from.strides.items[d], to->layout ? build_index(b, stride) : dense_stride,
                        "stride");
        dense_stride = build_mul(b, dense_stride, size);
    }
}

/* Compares counts of steps, since the last position itself could overflow. */
static void check_slice(Builder *b, Value *limit, Value *offset, Value *size, Value *step)
{
    Value *backwards = build_cmpi_with(b, CMP_SLT, step, 0);
    Value *room = build_select(b, backwards, offset,
                               build_with_int(b, OP_ARITH_ADDI, build_sub(b, limit, offset), -1));
    Value *distance = build_select(b, backwards, build_sub(b, build_index(b, 0), step), step);
    Value *steps =
        build_binary(b, OP_ARITH_DIVUI, room, build_with_int(b, OP_ARITH_MAXUI, distance, 1));
    Value *ends_inside =
        build_or(b, build_cmpi_with(b, CMP_EQ, step, 0),
                 build_cmpi(b, CMP_ULE, build_with_int(b, OP_ARITH_ADDI, size, -1), steps));
    Value *inside = build_and(b, build_cmpi_with(b, CMP_SGT, size, 0),
                              build_and(b, build_cmpi(b, CMP_ULT, offset, limit), ends_inside));
    build_check(b, build_or(b, build_cmpi_with(b, CMP_EQ, size, 0), inside), "IndexError",
                "a slice of length {} from {} is out of bounds for an axis with size {}",
                VALUES(size, offset, limit));
}

void check_slices(Builder *b, Op *op, Value *whole)
{
    Values offsets = build_mixed(b, op, "offsets"), sizes = build_mixed(b, op, "sizes");
    Values steps = build_mixed(b, op, "strides");
    for (int d = 0; d < offsets.count; d++)
        check_slice(b, build_dim(b, whole, d), offsets.items[d], sizes.items[d], steps.items[d]);
}

/* Divides, since the product of the parts could overflow. */
Value *build_is_product(Builder *b, Value *whole, Values parts)
{
    Value *rest = whole, *divides = build_bool(b, true), *valid = divides;
    Value *has_zero = build_bool(b, false);
    FOR_EACH (part, parts) {
        Value *divisor = build_with_int(b, OP_ARITH_MAXSI, part, 1);
        Value *remainder = build_binary(b, OP_ARITH_REMUI, rest, divisor);
        divides = build_and(b, divides, build_cmpi_with(b, CMP_EQ, remainder, 0));
        rest = build_binary(b, OP_ARITH_DIVUI, rest, divisor);
        valid = build_and(b, valid, build_cmpi_with(b, CMP_SGE, part, 0));
        has_zero = build_or(b, has_zero, build_cmpi_with(b, CMP_EQ, part, 0));
    }
    return build_and(b, valid,
                     build_select(b, has_zero, build_cmpi_with(b, CMP_EQ, whole, 0),
                                  build_and(b, divides, build_cmpi_with(b, CMP_EQ, rest, 1))));
}

static void check_expansion(Builder *b, Op *op)
{
    Value *source = op_operand(op, 0);
    Values sizes = build_mixed(b, op, "output_shape");
    for (int d = 0; d < rank_of(source->type); d++) {
        Ints group = reshape_group(op, d);
        Value *whole = build_dim(b, source, d);
        Values parts = SLICE(sizes, (int)group.items[0], (int)LAST(group) + 1);
        build_check(b, build_is_product(b, whole, parts), "ValueError",
                    "the new sizes for axis {} do not multiply to its size, {}",
                    VALUES(build_index(b, d), whole));
    }
}

/* Each dimension with several elements must step over all that follow it in its group. */
static void check_collapse(Builder *b, Op *op)
{
    Layout from = build_layout(b, op_operand(op, 0));
    Value *is_empty = build_not(b, build_has_elements(b, from.sizes));
    for (int group_at = 0; group_at < rank_of(op_result(op)->type); group_at++) {
        Ints group = reshape_group(op, group_at);
        Value *is_first = build_bool(b, true), *reach = build_index(b, 0);
        for (int64_t d = LAST(group); d >= group.items[0]; d--) {
            Value *size = from.sizes.items[d], *stride = from.strides.items[d];
            Value *is_unit = build_cmpi_with(b, CMP_EQ, size, 1);
            Value *is_free = build_or(b, is_empty, build_or(b, is_first, is_unit));
            build_check(b, build_or(b, is_free, build_cmpi(b, CMP_EQ, stride, reach)), "ValueError",
                        "cannot merge axis {} with the next: its stride is {}, not {}",
                        VALUES(build_index(b, d), stride, reach));
            reach = build_select(b, is_unit, reach, build_mul(b, stride, size));
            is_first = build_and(b, is_first, is_unit);
        }
    }
}

static void check_copy(Builder *b, Value *source, Value *target)
{
    build_check(b, build_cmpi(b, CMP_EQ, build_rank(b, source), build_rank(b, target)),
                "ValueError", "cannot copy a memref of rank {} into one of rank {}",
                VALUES(build_rank(b, source), build_rank(b, target)));
    for (int d = 0; d < min_int(descriptor_rank(source->type), descriptor_rank(target->type));
         d++) {
        Value *from = build_dim(b, source, d), *to = build_dim(b, target, d);
        build_check(b, build_cmpi(b, CMP_EQ, from, to), "ValueError",
                    "cannot copy {} elements into {}, along axis {}",
                    VALUES(from, to, build_index(b, d)));
    }
}

void check_dimension(Builder *b, Value *dimension, Value *rank)
{
    build_check(b, build_cmpi(b, CMP_ULT, dimension, rank), "IndexError",
                "dimension {} is out of range; there are {}", VALUES(dimension, rank));
}

void check_view(Builder *b, Op *op)
{
    switch (op_code(op)) {
    case OP_MEMREF_DIM:
        check_dimension(b, op_operand(op, 1), build_rank(b, op_operand(op, 0)));
        break;
    case OP_MEMREF_CAST:
        if (!op_result(op)->type->unranked)
            check_cast(b, op);
        break;
    case OP_MEMREF_SUBVIEW:
        check_slices(b, op, op_operand(op, 0));
        break;
    case OP_MEMREF_EXPAND_SHAPE:
    case OP_TENSOR_EXPAND_SHAPE:
        check_expansion(b, op);
        break;
    case OP_MEMREF_COLLAPSE_SHAPE:
        if (op_operand(op, 0)->type->layout)
            check_collapse(b, op);
        break;
    case OP_MEMREF_COPY:
        check_copy(b, op_operand(op, 0), op_operand(op, 1));
        break;
    default:
        break;
    }
}
