#include "transform/lower_vector/large.h"

#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "dialect/vecir/attributes.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/desugar/desugar.h"
#include "transform/lower_vector/lower_vector.h"
#include "transform/passes.h"

bool is_large(const Spiller *s, const Type *type)
{
    return is_vector(type) && !type->scalable && is_number(type->element) &&
           element_count(type) > s->most_lanes;
}

bool is_large_box(const Spiller *s, const Type *type)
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

Builder builder_after_definition(Value *value)
{
    return value->op ? builder_after(value->op)
                     : builder_at_start(value->block, holder_of(value)->loc);
}

/* It is made as early as it can be, so it serves all the vector's users in this block. */
Value *tensor_of(Spiller *s, Value *vector)
{
    if (!map_get(&s->tensors, vector)) {
        Block *home = defining_block(vector);
        Builder b = home != s->block && home->region == s->block->region
                        ? builder_at_start(s->block, holder_of(vector)->loc)
                        : builder_after_definition(vector);
        map_put(s->arena, &s->tensors, vector, build_tensor(&b, vector));
    }
    return map_get(&s->tensors, vector);
}

/* The pass. */

static bool any_is_large_box(const Spiller *s, Values values)
{
    FOR_EACH (value, values)
        if (is_large_box(s, value->type))
            return true;
    return false;
}

bool touches_large_box(const Spiller *s, const Op *op)
{
    return any_is_large_box(s, op->operands) || any_is_large_box(s, op->results);
}

static bool is_worth_spilling(const Spiller *s, const Op *op)
{
    if (is_op(op, OP_VECTOR_MASK))
        return element_count(op_named(op, "mask")->type) > MAX_LANES ||
               is_worth_spilling(s, masked_op(op));
    bool is_worth = touches_large_box(s, op);
    FOR_EACH (operand, op->operands)
        is_worth |= is_large(s, operand->type) && map_get(&s->tensors, operand);
    return is_worth && !(op->results.count == 1 && is_computed_in_place(op_result(op)));
}

static void spill_op(Spiller *s, Op *op)
{
    Builder b = builder_before(op);
    Values results = {0};
    if (!spill_flow(s, op) &&
        (spill_movement(s, &b, op, &results) || spill_arithmetic(s, &b, op, &results)))
        replace_op(op, results);
}

static void spill_function(Spiller *s, Op *function)
{
    rewrite_once(function, expand_large_scan, s);
    keep_to_blocks(s, function);
    FOR_EACH (block, function->regions.items[0]->blocks) {
        s->block = block;
        s->tensors = (Map){0};
        Ops ops = {0};
        FOR_EACH_OP (op, block)
            PUSH_ALL(s->arena, ops, with_nested(op));
        if (block == op_block(function, 0))
            spill_signature(s, function);
        FOR_EACH (op, ops)
            if (op->block && is_worth_spilling(s, op))
                spill_op(s, op);
    }
    remove_dead_ops(function);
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
    Spiller s = {.arena = module->ctx->arena,
                 .most_lanes = read_count(input, "lanes", MOST_UNROLLED_LANES, MAX_LANES)};
    if (!module->ctx->has_vectors || !holds_large_box(&s, module))
        return;
    desugar(module);
    fix_vscale(module, input);
    move_masks_into_ops(module);
    redirect_calls(&s, module);
    FOR_EACH_OP (function, op_block(module, 0))
        if (is_op(function, OP_FUNC_FUNC))
            spill_function(&s, function);
}
