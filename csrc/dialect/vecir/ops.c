#include "dialect/arith/arith.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
#include "ir/spelling.h"
#include "ir/verify.h"

static void verify_scalar_or_like(Op *op, Value *value, Type *like)
{
    if (is_tensor(like) ||
        (is_shaped(value->type) && mask_type_of(value->type) != mask_type_of(like)))
        op_error(op, "needs a scalar or a vector of the shape of %s, not %s", type_text(like),
                 type_text(value->type));
}

static void verify_index(Op *op)
{
    verify_same_shape(op);
    verify_scalar_or_like(op, op_named(op, "size"), op_result(op)->type);
}

bool may_wrap(const Op *index)
{
    return op_attr(index, "wrap") && !op_attr(index, "unsigned");
}

bool is_checked_index(const Value *value)
{
    Op *op = defined_by(value, OP_VECIR_INDEX);
    return op && !op_named(op, "mask") && op_attr(op, "check");
}

/* A constant that is in range needs neither check nor wrap, and no index that is not negative
 * needs the wrap. An all-true mask goes. */
static bool simplify_index(Builder *b, Op *op)
{
    Value *index = op_named(op, "index"), *mask = op_named(op, "mask");
    bool is_unsigned = op_attr(op, "unsigned");
    int64_t at, size;
    bool counts_forwards = get_constant_int(index, &at) && at >= 0;
    bool in_range = counts_forwards && get_constant_int(op_named(op, "size"), &size) && at < size;
    if (in_range || (!op_attr(op, "check") && !op_attr(op, "wrap"))) {
        replace_op_with(op, build_int_cast(b, index, element_of(op_result(op)->type), is_unsigned));
        return true;
    }
    if (op_attr(op, "wrap") && (counts_forwards || is_unsigned)) {
        set_attr(op, "wrap", NULL);
        return true;
    }
    if (!mask || !is_all_on(mask))
        return false;
    OpSpec spec = spec_of(op);
    spec.operands.count--;
    replace_op_with(op, build_value(b, spec));
    return true;
}

static void verify_check(Op *op)
{
    Values values = op_named_group(op, "values");
    if (values.count > MAX_CHECK_VALUES)
        op_error(op, "takes at most %d values", MAX_CHECK_VALUES);
    FOR_EACH (operand, op->operands)
        verify_scalar_or_like(op, operand, op_named(op, "condition")->type);
}

Op *build_check(Builder *b, Value *condition, const char *error, const char *message, Values values)
{
    Values operands = VALUES(condition);
    PUSH_ALL(b->arena, operands, values);
    return build_op(b, (OpSpec){.code = OP_VECIR_CHECK,
                                .operands = operands,
                                .attrs = NAMED({"error", string_attr(b->ctx, error)},
                                               {"message", string_attr(b->ctx, message)})});
}

static Types elements_of(Context *ctx, Types first, Values vectors)
{
    FOR_EACH (vector, vectors)
        PUSH(ctx->arena, first, element_of(vector->type));
    return first;
}

static void verify_each_lane(Op *op)
{
    Context *ctx = op->ctx;
    Type *mask = op_named(op, "mask")->type;
    if (rank_of(mask) != 1 || mask->scalable)
        op_error(op, "needs a 1-D mask of fixed length, not %s", type_text(mask));
    FOR_EACH (operand, op->operands)
        verify_scalar_or_like(op, operand, mask);
    FOR_EACH (result, op->results)
        verify_scalar_or_like(op, result, mask);
    Types args = elements_of(ctx, TYPES(index_type(ctx)), op_named_group(op, "inputs"));
    Op *yield = verify_block(op, 0, args, OP_VECIR_YIELD);
    verify_types(yield, "operands", yield->operands, elements_of(ctx, NO_TYPES, op->results));
}

static void verify_yield(Op *op)
{
    if (!starts_with(parent_op(op)->def->name, "vecir."))
        op_error(op, "must stand directly in an op of the vecir dialect");
}

Op *build_each_lane(Builder *b, Value *mask, Values inputs, Types results)
{
    OpSpec spec = {.code = OP_VECIR_EACH_LANE, .operands = VALUES(mask), .results = results};
    PUSH_ALL(b->arena, spec.operands, inputs);
    Op *op = build_op(b, spec);
    add_block(op, 0, elements_of(b->ctx, TYPES(index_type(b->ctx)), inputs));
    return op;
}

void build_vecir_yield(Builder *b, Values values)
{
    build_op(b, (OpSpec){.code = OP_VECIR_YIELD, .operands = values});
}

Op *build_lane_by_lane(Builder *b, const Op *op, Value *mask)
{
    Values inputs = {0};
    FOR_EACH (operand, op->operands)
        PUSH(b->arena, inputs, build_flattened(b, operand));
    mask = build_flattened(b, mask);
    Type *flat = with_element(mask->type, op_result(op)->type->element);
    Op *each = build_each_lane(b, mask, inputs, TYPES(flat));
    Builder body = builder_in(each, 0);
    OpSpec scalar = {.code = op_code(op), .operands = SLICE(body.block->args, 1, inputs.count + 1)};
    build_vecir_yield(&body, build_op(&body, scalar)->results);
    return each;
}

static void verify_attempt(Op *op)
{
    FOR_EACH (result, op->results)
        if (!is_number(result->type) && !is_vector(result->type))
            op_error(op, "gives numbers and vectors, not %s", type_text(result->type));
    Op *yield = verify_block(op, 0, NO_TYPES, OP_VECIR_YIELD);
    verify_types(yield, "operands", yield->operands, types_of(op->ctx, op->results));
}

Op *attempt_around(const Op *op)
{
    Op *around = parent_op(op);
    while (is_loop(around) || is_op(around, OP_SCF_IF))
        around = parent_op(around);
    return is_op(around, OP_VECIR_ATTEMPT) ? around : NULL;
}

static void verify_guard(Op *op)
{
    Op *attempt = attempt_around(op);
    if (!attempt)
        op_error(op, "must stand in a 'vecir.attempt', with only loops and branches between");
    else
        verify_types(op, "values", op_named_group(op, "values"),
                     types_of(op->ctx, attempt->results));
}

Op *build_attempt(Builder *b, Types results)
{
    Op *op = build_op(b, (OpSpec){.code = OP_VECIR_ATTEMPT, .results = results});
    add_block(op, 0, NO_TYPES);
    return op;
}

Op *build_guard(Builder *b, Value *condition, Values values)
{
    Values operands = VALUES(condition);
    PUSH_ALL(b->arena, operands, values);
    return build_op(b, (OpSpec){.code = OP_VECIR_GUARD, .operands = operands});
}

static void verify_prefetch(Op *op)
{
    Type *type = op_named(op, "array")->type;
    if (type->unranked || op_named_group(op, "position").count != rank_of(type))
        op_error(op, "needs one index for each dimension of %s", type_text(type));
}

static void verify_advance(Op *op)
{
    Type *type = op_result(op)->type;
    if (rank_of(type) != 0 || !is_number(type->element))
        op_error(op, "takes a memref of rank 0 that holds a number, not %s", type_text(type));
}

static void verify_retype(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    if (rank_of(from) || rank_of(to) || from->layout || to->layout)
        op_error(op, "takes and gives a memref of rank 0 without a layout");
}

static void verify_gamma(Op *op)
{
    Type *type = op_operand(op, 0)->type;
    if (!is_float(type) || type->format != FLOAT_F64)
        op_error(op, "needs an f64, not %s", type_text(type));
}

bool is_list_type(const Type *type)
{
    return is_memref(type) && !type->unranked && !type->layout && rank_of(type) == 1 &&
           type->shape.items[0] == LIST_WORDS && type->element->kind == TYPE_INDEX;
}

static void verify_list(Op *op)
{
    if (!is_list_type(op_operand(op, 0)->type))
        op_error(op, "needs a memref<%dxindex> for its list", LIST_WORDS);
}

static bool is_list_of_items(const Type *type)
{
    int rank = type->unranked || type->layout ? 0 : rank_of(type);
    return (rank == 1 || rank == 2) && type->shape.items[0] == DYNAMIC &&
           ints_count(type->shape, DYNAMIC) == 1;
}

static void verify_items(Op *op)
{
    verify_list(op);
    if (!is_list_of_items(op_result(op)->type))
        op_error(op, "gives a memref<?xT> or a memref<?xNxT>");
}

static void verify_resize(Op *op)
{
    verify_list(op);
    if (op_int(op, "bytes") < 1)
        op_error(op, "needs items of at least one byte");
}

static void verify_descriptor_in_rows(Op *op, const Type *memref)
{
    Type *rows = op_named(op, "rows")->type;
    if (!is_list_of_items(rows) || rank_of(rows) != 2 || rows->element != int_type(op->ctx, 64))
        op_error(op, "needs a memref<?xNxi64> for its rows");
    int64_t column = op_int(op, "column");
    if (memref->unranked || column < 0 || column > rows->shape.items[1] - 2 - 2L * rank_of(memref))
        op_error(op, "needs a ranked memref, whose descriptor fits in the row");
}

static void verify_put(Op *op)
{
    verify_descriptor_in_rows(op, op_operand(op, 0)->type);
}

static void verify_get(Op *op)
{
    verify_descriptor_in_rows(op, op_result(op)->type);
}

static void verify_launch(Op *op)
{
    verify_call_to(op, OP_FUNC_FUNC);
    if (!op_block(callee_of(op), 0))
        op_error(op, "needs a function that has a body");
}

static void verify_buffer_test(Op *op)
{
    int count = is_op(op, OP_VECIR_DISJOINT) || is_op(op, OP_VECIR_IDENTICAL) ? 2 : 1;
    if (op->operands.count != count)
        op_error(op, "takes %d buffer%s", count, plural(count));
}

#define OP DEFINE_OP
#include "dialect/vecir/ops.def"
