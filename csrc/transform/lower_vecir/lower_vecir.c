/* Leaves of the vecir dialect only scalar checks, and the ops that call the runtime. */
#include "transform/lower_vecir/lower_vecir.h"

#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/passes.h"

/* The number of the first lane that is on, in a 1-D mask that has one. */
static Value *build_first_lane(Builder *b, Value *mask)
{
    Type *index = index_type(b->ctx), *numbers = with_element(mask->type, index);
    if (element_count(numbers) <= MAX_INT_WIDTH)
        return build_unary(b, OP_MATH_CTTZ,
                           build_int_cast(b, build_mask_bits(b, mask), index, true));
    return build_reduction(
        b, KIND_MINUI, build_select(b, mask, build_iota(b, numbers), build_int(b, numbers, -1)));
}

/* Raises the error of `check` with the values of the first lane in which `failing` is on. */
static void raise_for_first_lane(Builder *b, Op *check, Value *failing)
{
    Builder cold = build_cold_when(b, build_any(b, failing));
    OpSpec spec = spec_of(check);
    spec.operands.items[0] = build_bool(&cold, false);
    Value *lane = build_first_lane(&cold, build_flattened(&cold, failing));
    for (int i = 1; i < spec.operands.count; i++)
        if (is_vector(spec.operands.items[i]->type))
            spec.operands.items[i] =
                build_lane_at(&cold, build_flattened(&cold, spec.operands.items[i]), lane);
    build_op(&cold, spec);
}

static void lower_check(Op *op)
{
    Builder b = builder_before(op);
    Value *condition = op_named(op, "condition");
    if (is_vector(condition->type)) {
        raise_for_first_lane(&b, op, build_not(&b, condition));
        erase_op(op);
    }
}

/* An index and its size, in a type that holds both. */
typedef struct {
    Value *index, *size, *mask;
    bool is_unsigned;
} Indexing;

/* The lanes, among those that are on, in which `index` is not in [0, size). */
static Value *build_outside(Builder *b, Indexing indexing, Value *index)
{
    Value *outside = build_cmpi(b, CMP_UGE, index, indexing.size);
    return indexing.mask ? build_and(b, outside, indexing.mask) : outside;
}

static Value *build_wrapped(Builder *b, Indexing indexing)
{
    Value *negative = build_cmpi_with(b, CMP_SLT, indexing.index, 0);
    return build_select(b, negative, build_add(b, indexing.index, indexing.size), indexing.index);
}

static void check_range(Builder *b, Op *op, Indexing indexing, Value *position)
{
    const char *message = format(b->arena, "index {%s} is out of bounds for axis %lld with size {}",
                                 indexing.is_unsigned ? "u" : "", (long long)op_int(op, "axis"));
    if (op_attr(op, ROW_END_ATTR))
        message = format(
            b->arena,
            "%s; to let a vector run on into the next row, pass cross_rows=True or --cross-rows",
            message);
    Value *inside = build_not(b, build_outside(b, indexing, position));
    lower_check(build_check(b, inside, "IndexError", message,
                            VALUES(indexing.index, op_named(op, "size"))));
}

static Value *wrap_and_check(Builder *b, Op *op, Indexing indexing)
{
    Value *wrapped = build_wrapped(b, indexing);
    if (op_attr(op, "check"))
        check_range(b, op, indexing, wrapped);
    return wrapped;
}

/* One unsigned comparison catches negative indices too, so they are wrapped on its cold path. Code
 * that is cold already does without it, and is quicker to compile. */
static Value *wrap_on_cold_path(Builder *b, Op *op, Indexing indexing)
{
    if (is_cold(op))
        return wrap_and_check(b, op, indexing);
    Value *unusual = build_any(b, build_outside(b, indexing, indexing.index));
    Op *branch = build_cold_if(b, unusual, TYPES(indexing.index->type));
    Builder cold = builder_in(branch, 0), hot = builder_in(branch, 1);
    build_yield(&cold, VALUES(wrap_and_check(&cold, op, indexing)));
    build_yield(&hot, VALUES(indexing.index));
    return op_result(branch);
}

static void lower_index(Builder *b, Op *op)
{
    Value *index = op_named(op, "index");
    Type *given = element_of(index->type), *wanted = element_of(op_result(op)->type);
    Type *common = given->width > wanted->width ? given : wanted;
    Indexing indexing = {.mask = op_named(op, "mask"), .is_unsigned = op_attr(op, "unsigned")};
    indexing.index = build_int_cast(b, index, common, indexing.is_unsigned);
    indexing.size =
        build_splat(b, build_int_cast(b, op_named(op, "size"), common, false), index->type);

    bool checks = op_attr(op, "check"), wraps = op_attr(op, "wrap") && !indexing.is_unsigned;
    if (checks && !wraps)
        check_range(b, op, indexing, indexing.index);
    Value *position = wraps ? wrap_on_cold_path(b, op, indexing) : indexing.index;
    replace_op_with(op, build_int_cast(b, position, wanted, false));
}

static void lower_op(Builder *b, Op *op, void *data)
{
    switch (op_code(op)) {
    case OP_VECIR_INDEX:
        lower_index(b, op);
        break;
    case OP_VECIR_CHECK:
        lower_check(op);
        break;
    case OP_VECIR_EACH_LANE:
        lower_each_lane(b, op, ((const Target *)data)->blends_loads);
        break;
    case OP_VECIR_DISJOINT:
    case OP_VECIR_IDENTICAL:
    case OP_VECIR_INJECTIVE:
    case OP_VECIR_SMALL:
        lower_buffer_test(b, op);
        break;
    default:
        break;
    }
}

void lower_vecir(Op *module, const PassInput *input)
{
    rewrite_once(module, lower_op, (void *)input->target);
}
