/* The ops that combine lanes, in arithmetic on shuffled vectors. Lanes are combined in row-major
 * order, starting from the accumulator. */
#include "dialect/arith/arith.h"
#include "dialect/ub/ub.h"
#include "ir/spelling.h"
#include "transform/lower_vector/lower_vector.h"

/* Integers. The arith dialect takes only signless ones. */

static Value *signless(Builder *b, Value *value)
{
    Type *element = element_of(value->type);
    return element->sign == SIGNLESS ? value
                                     : build_sign_cast(b, value, int_type(b->ctx, element->width));
}

Value *combine_lanes(Builder *b, CombiningKind kind, Value *x, Value *y)
{
    Type *element = element_of(x->type);
    Value *result = build_binary(b, combining_op(kind, element), signless(b, x), signless(b, y));
    return build_sign_cast(b, result, element);
}

Value *multiply_into(Builder *b, CombiningKind kind, Value *x, Value *y, Value *acc)
{
    if (kind == KIND_ADD && is_float(element_of(acc->type)))
        return build_value(b, (OpSpec){.code = OP_MATH_FMA, .operands = VALUES(x, y, acc)});
    return combine_lanes(b, kind, acc, combine_lanes(b, KIND_MUL, x, y));
}

Value *build_neutralized(Builder *b, CombiningKind kind, Value *vector, Value *mask)
{
    Value *lanes = signless(b, vector);
    Value *identity = build_constant(b, combining_identity(kind, lanes->type));
    return build_sign_cast(b, build_select(b, mask, lanes, identity), vector->type->element);
}

/* Reducing over some dimensions of a space. */

/* A vector laid over the space. Its stride is 0 along a dimension that it lacks. */
typedef struct {
    Value *vector;
    Ints strides;
} View;

typedef struct {
    CombiningKind kind;
    Ints space, kept, reduced;
    View lhs, rhs, mask; /* the last two may lack a vector */
    Value *acc;
} Reduction;

static View view_of(Builder *b, Value *vector, Ints dimensions, int rank)
{
    View view = {build_flattened(b, vector), ints_filled(b->arena, rank, 0)};
    Ints own = lane_strides(vector->type);
    for (int d = 0; d < own.count; d++)
        view.strides.items[dimensions.items[d]] = own.items[d];
    return view;
}

static int64_t count_points(Ints space, Ints dimensions)
{
    int64_t count = 1;
    FOR_EACH (d, dimensions)
        count = min_int(count * space.items[d], MAX_LANES + 1);
    return count;
}

/* The flat slice that runs `along` some dimensions, at the given point `across` the others. */
static Value *slice_of(Builder *b, Ints space, View view, Ints along, Ints across, int64_t point)
{
    int64_t first = 0;
    for (int i = across.count - 1; i >= 0; i--) {
        first += point % space.items[across.items[i]] * view.strides.items[across.items[i]];
        point /= space.items[across.items[i]];
    }
    Ints picks = strided_picks(b->arena, permuted(b->arena, space, along),
                               permuted(b->arena, view.strides, along), first);
    return build_shuffle(b, view.vector, view.vector, picks);
}

/* One step for each reduced point, on all the results at once. */
static Value *reduce_in_steps(Builder *b, Reduction r)
{
    Value *acc = build_flattened(b, r.acc);
    for (int64_t point = 0; point < count_points(r.space, r.reduced); point++) {
        Value *x = slice_of(b, r.space, r.lhs, r.kept, r.reduced, point);
        Value *y = r.rhs.vector ? slice_of(b, r.space, r.rhs, r.kept, r.reduced, point) : NULL;
        Value *next = y ? multiply_into(b, r.kind, x, y, acc) : combine_lanes(b, r.kind, acc, x);
        acc =
            r.mask.vector
                ? build_select(b, slice_of(b, r.space, r.mask, r.kept, r.reduced, point), next, acc)
                : next;
    }
    return build_cast(b, OP_VECTOR_SHAPE_CAST, acc, r.acc->type);
}

static Value *reduce_to_scalar(Builder *b, Reduction r)
{
    Value *terms = slice_of(b, r.space, r.lhs, r.reduced, r.kept, 0);
    if (r.rhs.vector)
        terms =
            combine_lanes(b, KIND_MUL, terms, slice_of(b, r.space, r.rhs, r.reduced, r.kept, 0));
    if (r.mask.vector)
        terms = build_neutralized(b, r.kind, terms, r.mask.vector);
    return build_ordered_reduction(b, r.kind, terms, r.acc);
}

static Value *reduce(Builder *b, Reduction r)
{
    if (count_points(r.space, r.reduced) > MAX_LANES)
        fail(ERROR_COMPILE, b->loc, "a reduction has more terms than the limit of %d", MAX_LANES);
    return is_vector(r.acc->type) ? reduce_in_steps(b, r) : reduce_to_scalar(b, r);
}

Value *lower_multi_reduction(Builder *b, Op *op)
{
    Value *source = op_named(op, "source");
    int rank = rank_of(source->type);
    Ints kept = other_dimensions(b->arena, rank, op_ints(op, "reduction_dims"));
    return reduce(b, (Reduction){.kind = combining_kind(op),
                                 .space = source->type->shape,
                                 .kept = kept,
                                 .reduced = other_dimensions(b->arena, rank, kept),
                                 .lhs = view_of(b, source, ints_iota(b->arena, rank, 0), rank),
                                 .acc = op_named(op, "acc")});
}

/* The factors of a contraction take the type of its result. */
Value *widened_factor(Builder *b, const Op *op, Value *factor)
{
    Type *from = element_of(factor->type), *to = element_of(op_result(op)->type);
    if (from != to && (is_float(from) != is_float(to) || to->sign != SIGNLESS ||
                       from->width >= to->width + is_integer(to)))
        fail(ERROR_COMPILE, op->loc, "'%s' cannot widen %s to %s", op->def->name, type_text(from),
             type_text(to));
    return is_float(to) ? build_cast(b, OP_ARITH_EXTF, factor, with_element(factor->type, to))
                        : build_int_cast(b, factor, to, false);
}

static View view_of_factor(Builder *b, Op *op, int operand, int rank)
{
    Value *factor = widened_factor(b, op, op_operand(op, operand));
    return view_of(b, factor, contraction_dimensions(op, operand), rank);
}

Value *lower_contract(Builder *b, Op *op, Value *mask)
{
    Ints space = iteration_space(op)->shape, kept = contraction_dimensions(op, 2);
    Reduction r = {.kind = combining_kind(op), .space = space, .kept = kept};
    r.reduced = other_dimensions(b->arena, space.count, kept);
    r.lhs = view_of_factor(b, op, 0, space.count);
    r.rhs = view_of_factor(b, op, 1, space.count);
    r.acc = op_named(op, "acc");
    if (mask)
        r.mask = view_of(b, mask, ints_iota(b->arena, space.count, 0), space.count);
    return reduce(b, r);
}

Value *lower_outerproduct(Builder *b, Op *op)
{
    Type *type = op_result(op)->type;
    Value *x = op_named(op, "lhs"), *acc = op_named(op, "acc");
    if (rank_of(type) == 2)
        x = build_picked(b, x, strided_picks(b->arena, type->shape, INTS(1, 0), 0), type);
    Value *y = build_splat(b, op_named(op, "rhs"), type);
    return acc ? multiply_into(b, combining_kind(op), x, y, acc) : combine_lanes(b, KIND_MUL, x, y);
}

/* As in MLIR, only an exclusive scan starts from the initial value, and the accumulated value is
 * the last slice of the result. */
Values lower_scan(Builder *b, Op *op)
{
    Value *source = op_named(op, "source"), *initial = op_named(op, "initial_value");
    Type *type = source->type;
    int rank = rank_of(type), scanned = (int)op_int(op, "reduction_dim");
    Ints across = INTS(scanned), along = other_dimensions(b->arena, rank, across);
    View view = view_of(b, source, ints_iota(b->arena, rank, 0), rank);
    int64_t length = type->shape.items[scanned], width = element_count(initial->type);
    int64_t delay = !op_int(op, "inclusive");

    Value *total =
        delay ? build_flattened(b, initial) : slice_of(b, type->shape, view, along, across, 0);
    Value *rows =
        build_insert_lane(b, total, build_poison(b, with_shape(type, INTS(length, width))), 0);
    for (int64_t i = 1; i < length; i++) {
        total = combine_lanes(b, combining_kind(op), total,
                              slice_of(b, type->shape, view, along, across, i - delay));
        rows = build_insert_lane(b, total, rows, i);
    }

    int64_t inner = lane_strides(type).items[scanned];
    Ints picks =
        strided_picks(b->arena, INTS(width / inner, length, inner), INTS(inner, width, 1), 0);
    Values results = {0};
    PUSH(b->arena, results, build_picked(b, rows, picks, type));
    PUSH(b->arena, results, build_cast(b, OP_VECTOR_SHAPE_CAST, total, initial->type));
    return results;
}
