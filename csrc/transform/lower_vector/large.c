#include "transform/lower_vector/large.h"

#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "dialect/vecir/attributes.h"
#include "ir/dominance.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

bool is_large(const Spiller *s, const Type *type)
{
    return is_vector(type) && !type->scalable && is_number(type->element) &&
           element_count(type) > s->most_lanes;
}

/* A 1-D vector is as wide as its author wants it, unless it comes from an n-D one. */
static bool is_large_box(const Spiller *s, const Type *type)
{
    return is_large(s, type) && rank_of(type) > 1;
}

/* Between vectors and tensors. */

static Values constant_sizes(Builder *b, const Type *type)
{
    return build_mixed_list(b, type->shape, NO_VALUES);
}

/* All of a 1-D tensor. `value` is NULL for a read. */
static Value *transfer_whole(Builder *b, Value *tensor, Value *value)
{
    Type *type = vector_type(tensor->type->shape, tensor->type->element);
    return op_result(
        build_transfer(b, (Transfer){.base = tensor,
                                     .indices = VALUES(build_index(b, 0)),
                                     .padding = value ? NULL : build_poison(b, type->element),
                                     .value = value,
                                     .type = type,
                                     .dimensions = INTS(0),
                                     .in_bounds = INTS(true)}));
}

Value *vector_from(Spiller *s, Builder *b, Value *tensor)
{
    Type *type = vector_type(tensor->type->shape, tensor->type->element);
    Value *flat = build_reshaped(b, tensor, VALUES(build_index(b, element_count(type))));
    Value *vector = build_cast(b, OP_VECTOR_SHAPE_CAST, transfer_whole(b, flat, NULL), type);
    map_put(s->arena, &s->tensors, vector, tensor);
    return vector;
}

/* The lanes of these are cheaper to compute where they are needed than to load. */
static bool is_computed_in_place(const Value *vector)
{
    Op *op = vector->op;
    return (constant_of(vector) && is_splat(constant_of(vector))) || is_poison(vector) ||
           (is_op(op, OP_VECTOR_BROADCAST) && !is_vector(op_operand(op, 0)->type)) ||
           ((is_op(op, OP_VECTOR_CREATE_MASK) || is_op(op, OP_VECTOR_CONSTANT_MASK)) &&
            rank_of(vector->type) > 0);
}

static Value *compute_lane(Builder *b, Value *vector, Values position)
{
    Op *op = vector->op;
    if (constant_of(vector))
        return build_constant(b, constant_attr(vector->type->element, constant_of(vector)->ints));
    if (is_poison(vector))
        return build_poison(b, vector->type->element);
    if (is_op(op, OP_VECTOR_BROADCAST))
        return op_operand(op, 0);
    Values bounds = is_op(op, OP_VECTOR_CREATE_MASK)
                        ? op->operands
                        : build_mixed_list(b, op_ints(op, "mask_dim_sizes"), NO_VALUES);
    Value *is_on = build_bool(b, true);
    for (int d = 0; d < position.count; d++)
        is_on = build_and(b, is_on, build_cmpi(b, CMP_SLT, position.items[d], bounds.items[d]));
    return is_on;
}

Value *lane_at(Spiller *s, Builder *b, Value *value, Values position)
{
    if (!is_vector(value->type))
        return value;
    return is_computed_in_place(value) ? compute_lane(b, value, position)
                                       : build_tensor_element(b, tensor_of(s, value), position);
}

Generator begin_generator(Builder *b, Type *vector)
{
    Value *empty = build_empty(b, constant_sizes(b, vector), vector->element);
    Op *generic = build_elementwise(b, NO_VALUES, VALUES(empty));
    set_attr(generic, IMPLICIT_ATTR, unit_attr(b->ctx));
    Generator generator = {.body = builder_in(generic, 0)};
    while (generator.position.count < rank_of(vector))
        PUSH(b->arena, generator.position,
             build_loop_counter(&generator.body, generator.position.count));
    return generator;
}

static Value *generated_tensor(Generator *generator, Value *lane)
{
    build_linalg_yield(&generator->body, VALUES(lane));
    return op_result(generator->body.block->region->op);
}

Value *end_generator(Spiller *s, Builder *b, Generator *generator, Value *lane)
{
    return vector_from(s, b, generated_tensor(generator, lane));
}

static Value *build_tensor(Builder *b, Value *vector)
{
    Type *type = vector->type;
    if (is_computed_in_place(vector)) {
        Generator g = begin_generator(b, type);
        return generated_tensor(&g, compute_lane(&g.body, vector, g.position));
    }
    if (constant_of(vector))
        return build_constant(
            b, constant_attr(tensor_type(type->shape, type->element), constant_of(vector)->ints));
    Value *empty = build_empty(b, VALUES(build_index(b, element_count(type))), type->element);
    return build_reshaped(b, transfer_whole(b, empty, build_flattened(b, vector)),
                          constant_sizes(b, type));
}

/* It is made where the vector is, so it serves all of that one's users. */
Value *tensor_of(Spiller *s, Value *vector)
{
    if (!map_get(&s->tensors, vector)) {
        Builder b = vector->op ? builder_after(vector->op)
                               : builder_at_start(vector->block, holder_of(vector)->loc);
        map_put(s->arena, &s->tensors, vector, build_tensor(&b, vector));
    }
    return map_get(&s->tensors, vector);
}

/* Loops and branches carry tensors. */

static bool carries_values(const Op *op)
{
    return is_loop(op) || is_op(op, OP_SCF_IF);
}

static void pass_tensors(Spiller *s, Op *op)
{
    for (int i = 0; i < op->operands.count; i++)
        if (is_large_box(s, op_operand(op, i)->type))
            set_operand(op, i, tensor_of(s, op_operand(op, i)));
}

static void receive_tensors(Spiller *s, Builder b, Values values)
{
    FOR_EACH (value, values) {
        if (!is_large_box(s, value->type))
            continue;
        Value *stand_in = build_poison(&b, value->type);
        replace_uses(value, stand_in);
        value->type = tensor_type(value->type->shape, value->type->element);
        replace_op_with(stand_in->op, vector_from(s, &b, value));
    }
}

/* The pass. */

static bool any_is_large_box(const Spiller *s, Values values)
{
    FOR_EACH (value, values)
        if (is_large_box(s, value->type))
            return true;
    return false;
}

static bool touches_large_box(const Spiller *s, const Op *op)
{
    return any_is_large_box(s, op->operands) || any_is_large_box(s, op->results);
}

static bool is_worth_spilling(const Spiller *s, const Op *op)
{
    bool is_worth = touches_large_box(s, op);
    FOR_EACH (operand, op->operands)
        is_worth |= is_large(s, operand->type) && map_get(&s->tensors, operand);
    return is_worth && !(op->results.count == 1 && is_computed_in_place(op_result(op)));
}

static void spill_op(Spiller *s, Op *op)
{
    Builder b = builder_before(op);
    Value *result = NULL;
    require_compilable_vectors(op);
    if (carries_values(op)) {
        pass_tensors(s, op);
        FOR_EACH (region, op->regions)
            FOR_EACH (block, region->blocks)
                receive_tensors(s, builder_at_start(block, op->loc), block->args);
        receive_tensors(s, builder_after(op), op->results);
    } else if (has_trait(op, TRAIT_TERMINATOR)) {
        if (carries_values(parent_op(op)))
            pass_tensors(s, op);
    } else if (spill_movement(s, &b, op, &result) || spill_arithmetic(s, &b, op, &result)) {
        replace_op_with(op, result);
    }
}

/* A buffer that is used across blocks is not freed before the call ends, so these would pile up. */
static bool has_loop_of_branches(Op *function)
{
    Blocks order = order_blocks(function->regions.items[0]);
    Map seen = {0};
    FOR_EACH (block, order) {
        map_put(function->ctx->arena, &seen, block, block);
        FOR_EACH (successor, block->last->successors)
            if (map_get(&seen, successor))
                return true;
    }
    return order.count < function->regions.items[0]->blocks.count;
}

static bool holds_large_box(const Spiller *s, const Op *root)
{
    FOR_EACH (region, root->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (op, block)
                if (touches_large_box(s, op) || holds_large_box(s, op))
                    return true;
    return false;
}

void lower_large_vectors(Op *module, const PassInput *input)
{
    Spiller s = {
        module->ctx->arena, read_count(input, "lanes", MOST_UNROLLED_LANES, MAX_LANES), {{0}}};
    if (!module->ctx->has_vectors || !holds_large_box(&s, module))
        return;
    desugar(module);
    fix_vscale(module, input);
    lower_vector_mask(module, input);
    FOR_EACH_OP (function, op_block(module, 0)) {
        if (!is_op(function, OP_FUNC_FUNC) || has_loop_of_branches(function))
            continue;
        Ops ops = nested_ops(function);
        FOR_EACH (op, ops)
            if (is_worth_spilling(&s, op))
                spill_op(&s, op);
        remove_dead_ops(function);
    }
}
