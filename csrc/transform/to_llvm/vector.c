/* Vectors are flat, so the ops that move lanes become shuffles. */
#include "dialect/vector/vector.h"
#include "dialect/arith/arith.h"
#include "transform/to_llvm/convert.h"

static Value *emit_raw_shuffle(Converter *c, Value *first, Value *second, Ints picks)
{
    Attr *mask = dense_array_attr(int_type(c->b.ctx, 32), picks);
    return build_value(&c->b, (OpSpec){.code = OP_LLVM_SHUFFLEVECTOR,
                                       .operands = VALUES(first, second),
                                       .attrs = NAMED({"mask", mask})});
}

static Value *emit_widened(Converter *c, Value *vector, int64_t lanes)
{
    if (element_count(vector->type) == lanes)
        return vector;
    Ints picks = ints_iota(c->b.arena, (int)lanes, 0);
    for (int64_t lane = element_count(vector->type); lane < lanes; lane++)
        picks.items[lane] = POISON_INDEX;
    return emit_raw_shuffle(c, vector, vector, picks);
}

/* The operands may differ in length. A poison pick takes the first lane, which is a fixed value. */
static Value *emit_shuffle(Converter *c, Value *first, Value *second, Ints picks)
{
    int64_t split = element_count(first->type), lanes = max_int(split, element_count(second->type));
    Ints moved = {0};
    FOR_EACH (pick, picks)
        PUSH(c->b.arena, moved, pick < split ? max_int(pick, 0) : pick - split + lanes);
    return emit_raw_shuffle(c, emit_widened(c, first, lanes), emit_widened(c, second, lanes),
                            moved);
}

static Value *emit_from_elements(Converter *c, Values elements)
{
    Value *vector = emit_poison(c, lanes_type(elements.count, elements.items[0]->type));
    for (int lane = 0; lane < elements.count; lane++)
        vector =
            emit(c, OP_LLVM_INSERTELEMENT, VALUES(vector, elements.items[lane], emit_i64(c, lane)));
    return vector;
}

static Value *convert_broadcast(Converter *c, Op *op)
{
    Value *source = converted(c, op_operand(op, 0));
    if (!is_vector(source->type)) {
        Value *empty = emit_poison(c, convert_type(c, op_result(op)->type));
        source = emit(c, OP_LLVM_INSERTELEMENT, VALUES(empty, source, emit_i64(c, 0)));
    }
    return emit_raw_shuffle(c, source, emit_poison(c, source->type), lane_picks(op_result(op)));
}

/* The first lane of the part that an extract or insert names: `known`, plus `dynamic` if any. A
 * position that is out of range is clamped, so that it never gives poison. */
typedef struct {
    int64_t known;
    Value *dynamic;
} Start;

static Start part_start(Converter *c, Op *op, Type *whole)
{
    Ints position = op_ints(op, "static_position");
    Values operands = op_named_group(op, "position");
    Start start = {0};
    int64_t stride = element_count(whole);
    for (int d = 0, used = 0; d < position.count; d++) {
        stride /= whole->shape.items[d];
        if (position.items[d] != DYNAMIC) {
            start.known += stride * max_int(position.items[d], 0);
            continue;
        }
        Value *last = emit_i64(c, whole->shape.items[d] - 1);
        Value *at = emit(c, OP_LLVM_UMIN, VALUES(converted(c, operands.items[used++]), last));
        at = emit(c, OP_LLVM_MUL, VALUES(at, emit_i64(c, stride)));
        start.dynamic = start.dynamic ? emit(c, OP_LLVM_ADD, VALUES(start.dynamic, at)) : at;
    }
    return start;
}

static Value *emit_first_lane(Converter *c, Start start)
{
    Value *known = emit_i64(c, start.known);
    return start.dynamic ? emit(c, OP_LLVM_ADD, VALUES(start.dynamic, known)) : known;
}

/* No instruction moves several lanes from a run-time position, so they go through the stack. */
static Value *emit_spilled(Converter *c, Value *vector)
{
    Type *scalar = vector->type->element;
    Value *slot = emit_stack_slot(c, scalar, element_count(vector->type), byte_size(scalar));
    emit_store(c, vector, slot);
    return slot;
}

static Value *convert_extract(Converter *c, Op *op)
{
    Value *whole = converted(c, op_operand(op, 0));
    Type *part = convert_type(c, op_result(op)->type);
    Start start = part_start(c, op, op_operand(op, 0)->type);
    if (!is_vector(part))
        return emit(c, OP_LLVM_EXTRACTELEMENT, VALUES(whole, emit_first_lane(c, start)));
    if (!start.dynamic)
        return emit_shuffle(c, whole, whole,
                            ints_iota(c->b.arena, (int)element_count(part), start.known));
    Value *slot = emit_spilled(c, whole);
    return emit_load(c, emit_offset(c, slot, part->element, emit_first_lane(c, start)), part);
}

static Value *convert_insert(Converter *c, Op *op)
{
    Value *part = converted(c, op_operand(op, 0)), *whole = converted(c, op_operand(op, 1));
    Start start = part_start(c, op, op_operand(op, 1)->type);
    if (!is_vector(part->type))
        return emit(c, OP_LLVM_INSERTELEMENT, VALUES(whole, part, emit_first_lane(c, start)));
    if (start.dynamic) {
        Value *slot = emit_spilled(c, whole);
        emit_store(c, part, emit_offset(c, slot, part->type->element, emit_first_lane(c, start)));
        return emit_load(c, slot, whole->type);
    }
    Ints picks = ints_iota(c->b.arena, (int)element_count(whole->type), 0);
    for (int64_t lane = 0; lane < element_count(part->type); lane++)
        picks.items[start.known + lane] = picks.count + lane;
    return emit_shuffle(c, whole, part, picks);
}

/* A mask's bits are one integer to LLVM, which does poorly with a vector that holds only that. */
static Value *convert_bits_of_mask(Converter *c, Op *extract)
{
    Op *bitcast = defined_by(op_operand(extract, 0), OP_VECTOR_BITCAST);
    Type *type = op_result(extract)->type;
    if (!bitcast || element_count(op_result(bitcast)->type) != 1 || is_vector(type))
        return NULL;
    return emit_cast(c, OP_LLVM_BITCAST, converted(c, op_operand(bitcast, 0)),
                     convert_type(c, type));
}

/* A fixed value. With LLVM's own poison, a check that depends on it could be optimized away. */
static Value *convert_poison(Converter *c, Op *op)
{
    Type *type = convert_type(c, op_result(op)->type);
    return is_number(element_of(type)) ? emit_constant(c, int_attr(type, 0))
                                       : emit(c, OP_LLVM_FREEZE, VALUES(emit_poison(c, type)));
}

/* Vectors lie in memory without padding, so only the way to count elements changes. */
static void convert_type_cast(Converter *c, Op *op)
{
    Values parts = VALUES(converted(c, op_operand(op, 0)));
    while (parts.count < frame_words(op_result(op)->type))
        PUSH(c->b.arena, parts, emit_i64(c, 0));
    define_parts(c, op->results, parts);
}

static Value *conversion_of(Converter *c, Op *op)
{
    switch (op_code(op)) {
    case OP_VECTOR_BROADCAST:
        return convert_broadcast(c, op);
    case OP_VECTOR_EXTRACT: {
        Value *bits = convert_bits_of_mask(c, op);
        return bits ? bits : convert_extract(c, op);
    }
    case OP_VECTOR_INSERT:
        return convert_insert(c, op);
    case OP_VECTOR_FROM_ELEMENTS:
        return emit_from_elements(c, all_parts(c, op->operands));
    case OP_VECTOR_SHUFFLE:
    case OP_VECTOR_TRANSPOSE:
    case OP_VECTOR_EXTRACT_STRIDED_SLICE:
    case OP_VECTOR_INSERT_STRIDED_SLICE:
    case OP_VECTOR_INTERLEAVE:
        return emit_shuffle(c, converted(c, op_operand(op, 0)), converted(c, LAST(op->operands)),
                            lane_picks(op_result(op)));
    case OP_UB_POISON:
        return convert_poison(c, op);
    case OP_VECTOR_SHAPE_CAST:
    case OP_VECTOR_BITCAST:
        return emit_cast(c, OP_LLVM_BITCAST, converted(c, op_operand(op, 0)),
                         convert_type(c, op_result(op)->type));
    default:
        return NULL;
    }
}

bool convert_vector(Converter *c, Op *op)
{
    if (is_op(op, OP_VECTOR_TYPE_CAST) || is_op(op, OP_VECTOR_PRINT)) {
        (is_op(op, OP_VECTOR_PRINT) ? convert_vector_print : convert_type_cast)(c, op);
        return true;
    }
    Value *result = conversion_of(c, op);
    if (result)
        define(c, op_result(op), result);
    return result != NULL;
}
