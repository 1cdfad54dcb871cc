/* A `vecir.each_lane` is unrolled if its mask is known and its body small. Otherwise it becomes a
 * loop over the lanes that are on, with its vectors on the stack. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "transform/lower_vecir/lower_vecir.h"

enum { MOST_UNROLLED_OPS = 640, BLENDED_BITS = 256, FEWEST_BLENDED_LANES = 32 };

static bool should_unroll(Op *op)
{
    Value *mask = op_named(op, "mask");
    return constant_of(mask) &&
           element_count(mask->type) * nested_ops(op).count <= MOST_UNROLLED_OPS;
}

/* Moving a lane to a scalar register is the cost of a scalar gather, so 32-bit integers go in
 * pairs, which a shift takes apart. The freeze keeps LLVM from undoing that. */
Values split_into_lanes(Builder *b, Value *vector)
{
    if (defined_by(vector, OP_VECTOR_FROM_ELEMENTS))
        return vector->op->operands;
    Type *element = vector->type->element;
    int64_t count = element_count(vector->type);
    Value *same = splat_source(b, vector), *pairs = NULL, *pair = NULL;
    if (!same && !constant_of(vector) && element == int_type(b->ctx, 32) && count % 2 == 0)
        pairs =
            build_cast(b, OP_VECTOR_BITCAST, vector, lanes_type(count / 2, int_type(b->ctx, 64)));

    Values lanes = {NEW_ARRAY(b->arena, Value *, count), (int)count, 0};
    for (int64_t lane = 0; lane < count; lane++) {
        if (pairs)
            pair = lane % 2 ? build_with_int(b, OP_ARITH_SHRUI, pair, 32)
                            : build_unary(b, OP_LLVM_FREEZE, build_lane(b, pairs, lane / 2));
        lanes.items[lane] = same    ? same
                            : pairs ? build_int_cast(b, pair, element, true)
                                    : build_lane(b, vector, lane);
    }
    return lanes;
}

/* Lanes `first` and up of one register. The fence keeps LLVM from making inserts of the blends. */
static Value *blend_into_register(Builder *b, Values lanes, int first, Type *type)
{
    Type *element = lanes.items[0]->type;
    int width = (int)element_count(type);
    if (lanes.count == 1) {
        Value *lane = build_cast(b, OP_ARITH_BITCAST, lanes.items[0], type->element);
        return build_unary(b, OP_LLVM_ARITHMETIC_FENCE,
                           build_splat(b, is_float(element) ? lanes.items[0] : lane, type));
    }
    int half = lanes.count / 2;
    Value *low = blend_into_register(b, SLICE(lanes, 0, half), first, type);
    Value *high = blend_into_register(b, SLICE(lanes, half, lanes.count), first + half, type);
    Ints picks = ints_iota(b->arena, width, 0);
    for (int lane = 0; lane < width; lane++)
        picks.items[lane] += lane & half ? width : 0;
    return build_shuffle(b, low, high, picks);
}

static Value *blend_loads(Builder *b, Values lanes)
{
    Type *element = lanes.items[0]->type;
    if (lanes.count * element->width == BLENDED_BITS) {
        Type *floats = float_type(b->ctx, element->width == 32 ? FLOAT_F32 : FLOAT_F64);
        return build_cast(b, OP_ARITH_BITCAST,
                          blend_into_register(b, lanes, 0, lanes_type(lanes.count, floats)),
                          lanes_type(lanes.count, element));
    }
    Value *low = blend_loads(b, SLICE(lanes, 0, lanes.count / 2));
    Value *high = blend_loads(b, SLICE(lanes, lanes.count / 2, lanes.count));
    return build_shuffle(b, low, high, ints_iota(b->arena, lanes.count, 0));
}

/* It pays in the long vectors of dependent gathers, where the inserts would queue up. */
static bool should_blend(Value *result, Values lanes)
{
    Type *element = result->type->element;
    FOR_EACH (lane, lanes)
        if (!defined_by(lane, OP_MEMREF_LOAD))
            return false;
    FOR_EACH_USE (use, result)
        if (is_op(use->user, OP_VECIR_EACH_LANE))
            return false;
    return (is_float(element) || (element->kind == TYPE_INT && element->sign == SIGNLESS)) &&
           (element->width == 32 || element->width == 64) && is_power_of_two(lanes.count) &&
           lanes.count >= FEWEST_BLENDED_LANES;
}

static Values unroll(Builder *b, Op *op, bool blends_loads)
{
    Values inputs = op_named_group(op, "inputs"), results = {0};
    Values *split = NEW_ARRAY(b->arena, Values, inputs.count);
    Values *collected = NEW_ARRAY(b->arena, Values, op->results.count);
    for (int i = 0; i < inputs.count; i++)
        split[i] = split_into_lanes(b, inputs.items[i]);

    Attr *mask = constant_of(op_named(op, "mask"));
    for (int lane = 0; lane < element_count(mask->type); lane++) {
        Values args = {0}, values = {0};
        PUSH(b->arena, args, build_index(b, lane));
        for (int i = 0; i < inputs.count; i++)
            PUSH(b->arena, args, split[i].items[lane]);
        if (constant_bits(mask, lane))
            values = clone_body(b, op_block(op, 0), args, &(Map){0});
        for (int i = 0; i < op->results.count; i++)
            PUSH(b->arena, collected[i],
                 values.count ? values.items[i]
                              : build_zero(b, op->results.items[i]->type->element));
    }
    for (int i = 0; i < op->results.count; i++)
        PUSH(b->arena, results,
             blends_loads && should_blend(op->results.items[i], collected[i])
                 ? blend_loads(b, collected[i])
                 : build_from_elements(b, op->results.items[i]->type, collected[i]));
    return results;
}

static Access whole_buffer(Builder *b, Value *buffer)
{
    Access access = {.base = buffer,
                     .type = vector_type(buffer->type->shape, buffer->type->element)};
    PUSH(b->arena, access.indices, build_index(b, 0));
    return access;
}

static Value *spill(Builder *b, Value *vector)
{
    Access access =
        whole_buffer(b, build_stack_buffer(b, vector->type->shape, vector->type->element));
    access.data = vector;
    access.is_store = true;
    build_access(b, access);
    return access.base;
}

/* Returns the op before which the work for one lane goes. */
static Op *build_loop_over_set_bits(Builder *b, Value *mask, Value **lane)
{
    Type *index = index_type(b->ctx);
    Value *all_bits = build_int_cast(b, build_mask_bits(b, mask), index, true);
    Op *loop = build_while(b, VALUES(all_bits), TYPES(index));
    set_attr(loop, BRIEF_ATTR, unit_attr(b->ctx));
    Builder test = builder_in(loop, 0), body = builder_in(loop, 1);
    build_condition(&test, build_cmpi_with(&test, CMP_NE, test.block->args.items[0], 0),
                    test.block->args);
    Value *bits = body.block->args.items[0];
    *lane = build_unary(&body, OP_MATH_CTTZ, bits);
    build_yield(&body,
                VALUES(build_and(&body, bits, build_with_int(&body, OP_ARITH_ADDI, bits, -1))));
    return body.block->last;
}

static Op *build_loop_over_lanes(Builder *b, Value *mask, Value **lane)
{
    Value *flags = is_all_on(mask) ? NULL : spill(b, mask);
    Op *loop = build_for(b, build_index(b, 0), build_index(b, element_count(mask->type)),
                         build_index(b, 1), NO_VALUES);
    *lane = for_counter(loop);
    Builder body = builder_in(loop, 0);
    Op *inner = flags ? build_when(&body, build_load(&body, flags, VALUES(*lane))).before : NULL;
    build_yield(&body, NO_VALUES);
    return inner ? inner : body.block->last;
}

static Values loop_over_lanes(Builder *b, Op *op)
{
    Value *mask = op_named(op, "mask"), *lane;
    Values inputs = op_named_group(op, "inputs"), sources = {0}, outputs = {0}, results = {0};
    FOR_EACH (input, inputs) {
        Value *same = splat_source(b, input);
        PUSH(b->arena, sources, same ? same : spill(b, input));
    }
    FOR_EACH (result, op->results)
        PUSH(b->arena, outputs, spill(b, build_zero(b, result->type)));

    bool as_bits = !is_all_on(mask) && element_count(mask->type) <= MAX_INT_WIDTH;
    Builder body = builder_before(
        (as_bits ? build_loop_over_set_bits : build_loop_over_lanes)(b, mask, &lane));
    Values args = VALUES(lane);
    FOR_EACH (source, sources)
        PUSH(b->arena, args,
             is_memref(source->type) ? build_load(&body, source, VALUES(lane)) : source);
    Values values = inline_block(op_block(op, 0), body.before, args);
    for (int i = 0; i < outputs.count; i++) {
        build_store(&body, values.items[i], outputs.items[i], VALUES(lane));
        PUSH(b->arena, results, op_result(build_access(b, whole_buffer(b, outputs.items[i]))));
    }
    return results;
}

void lower_each_lane(Builder *b, Op *op, bool blends_loads)
{
    require_compilable_vector(op, op_named(op, "mask")->type);
    replace_op(op, should_unroll(op) ? unroll(b, op, blends_loads) : loop_over_lanes(b, op));
}
