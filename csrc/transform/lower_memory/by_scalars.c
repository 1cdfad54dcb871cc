/* Vector accesses for which the CPU has no good instruction, as scalar ones. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "transform/analysis.h"
#include "transform/lower_memory/lower_memory.h"
#include "transform/lower_vecir/lower_vecir.h"

enum { MOST_NEIGHBOURS = 16 };

/* The indices are never negative, so they may be widened the cheaper way. */
Value *access_each_lane(Builder *b, Access access, Value *mask)
{
    Values inputs = access.index_vectors;
    if (access.is_store)
        PUSH(b->arena, inputs, access.data);
    Op *each = build_each_lane(b, mask, inputs, access.is_store ? NO_TYPES : TYPES(access.type));

    Builder body = builder_in(each, 0);
    Values args = op_block(each, 0)->args;
    Value *position =
        build_int_cast(&body, args.items[access.index_vectors.count], index_type(b->ctx), true);
    Values indices = indices_plus(&body, access.indices, access.indices.count - 1, position);
    if (access.is_store)
        build_store(&body, LAST(args), access.base, indices);
    build_vecir_yield(&body, access.is_store ? NO_VALUES
                                             : VALUES(build_load(&body, access.base, indices)));
    return access.is_store ? NULL : build_select(b, access.mask, op_result(each), access.data);
}

static bool tests_any(const Value *condition, const Value *mask)
{
    Op *test = defined_by(condition, OP_VECTOR_REDUCTION);
    return test && combining_kind(test) == KIND_OR && test->operands.count == 1 &&
           op_operand(test, 0) == mask;
}

/* Whether the control flow that leads to `b` has found a lane of `mask` on. */
static bool has_lane_on(const Builder *b, const Value *mask)
{
    Op *loop = mask->block ? mask->block->region->op : NULL;
    if (is_op(loop, OP_SCF_WHILE) && mask->block == op_block(loop, 1))
        return tests_any(yielded(loop, 0).items[0], yielded(loop, 0).items[1 + mask->position]);
    for (Block *block = b->block; block && block->region; block = block->region->op->block) {
        Op *branch = block->region->op;
        if (is_op(branch, OP_SCF_IF) && block == op_block(branch, 0) &&
            tests_any(op_operand(branch, 0), mask))
            return true;
    }
    return is_all_on(mask);
}

static Value *gather_all_lanes(Builder *b, Access access)
{
    Value *indices = access.index_vectors.items[0];
    access.index_vectors =
        VALUES(build_select(b, access.mask, indices, build_zero(b, indices->type)));
    return access_each_lane(b, access, build_all_on(b, access.type));
}

/* Lanes that are off read element 0, which spares a branch for each. It exists if any lane is on.
 */
Value *gather_by_scalars(Builder *b, Access access)
{
    if (is_all_on(access.mask) || (b->before && is_cold(b->before)))
        return access_each_lane(b, access, access.mask);
    if (has_lane_on(b, access.mask))
        return gather_all_lanes(b, access);
    Op *branch = build_if(b, build_any(b, access.mask), TYPES(access.type));
    Builder some = builder_in(branch, 0), none = builder_in(branch, 1);
    build_yield(&some, VALUES(gather_all_lanes(&some, access)));
    build_yield(&none, VALUES(access.data));
    return op_result(branch);
}

/* (x + c) + d at once, so that neighbours come to the very same value. */
static Value *build_offset_by(Builder *b, Value *vector, int64_t offset)
{
    Op *sum = defined_by(vector, OP_ARITH_ADDI);
    if (!sum || !constant_of(op_operand(sum, 1)))
        return build_with_int(b, OP_ARITH_ADDI, vector, offset);
    return build_add(b, op_operand(sum, 0),
                     build_with_int(b, OP_ARITH_ADDI, op_operand(sum, 1), offset));
}

/* Eight pairs of words are put into two registers, in such an order that one shuffle within 128-bit
 * halves can pick a word of each. The pairs are inserted as doubles and fenced, or LLVM would take
 * them apart again. */
static Value *pick_from_pairs(Builder *b, Values pairs, Type *element, int64_t position)
{
    Type *whole = float_type(b->ctx, FLOAT_F64), *words = lanes_type(8, element);
    Value *registers[2];
    for (int r = 0; r < 2; r++) {
        Values doubles = {0};
        for (int i = 0; i < 4; i++) {
            Value *pair = pairs.items[2 * r + i % 2 + 4 * (i / 2)];
            PUSH(b->arena, doubles,
                 build_lane(b, build_cast(b, OP_VECTOR_BITCAST, pair, lanes_type(1, whole)), 0));
        }
        Value *filled = build_from_elements(b, lanes_type(4, whole), doubles);
        registers[r] = build_cast(b, OP_VECTOR_BITCAST,
                                  build_unary(b, OP_LLVM_ARITHMETIC_FENCE, filled), words);
    }
    Ints picks = {0};
    for (int lane = 0; lane < 8; lane++)
        PUSH(b->arena, picks, 2 * (lane % 2) + 8 * (lane / 2 % 2) + 4 * (lane / 4) + position);
    return build_shuffle(b, registers[0], registers[1], picks);
}

/* A vector of each piece's element at `position`. */
static Value *pick_from_pieces(Builder *b, Values pieces, Type *piece, int64_t position)
{
    if (element_count(piece) == 2 && piece->element->width == 32 && pieces.count % 8 == 0) {
        Values parts = {0};
        for (int first = 0; first < pieces.count; first += 8)
            PUSH(b->arena, parts,
                 pick_from_pairs(b, SLICE(pieces, first, first + 8), piece->element, position));
        return build_concatenation(b, parts);
    }
    Ints picks = {0};
    for (int lane = 0; lane < pieces.count; lane++)
        PUSH(b->arena, picks, lane * element_count(piece) + position);
    Value *all = build_concatenation(b, pieces);
    return build_shuffle(b, all, all, picks);
}

/* A flat view may end at the last lane's own element, and so lack its neighbours. */
static Value *build_lengthened(Builder *b, Value *view, int64_t more)
{
    Layout layout = build_layout(b, view);
    layout.sizes = VALUES(build_with_int(b, OP_ARITH_ADDI, build_dim(b, view, 0), more));
    return build_view(b, layout);
}

/* Each lane loads all its neighbours at once. The gathers of those do the same, and `cse` then
 * merges the loads. Lanes that are off read the first ones, which exist if any lane is on. */
Value *gather_with_neighbours(Builder *b, Op *gather)
{
    Access access = access_of(gather);
    Attr *attr = op_attr(gather, NEIGHBOURS_ATTR);
    Ints place = attr && attr->kind == ATTR_DENSE_ARRAY ? attr->ints : (Ints){0};
    if (place.count != 2 || place.items[0] < 0 || place.items[0] >= place.items[1] ||
        place.items[1] > MOST_NEIGHBOURS || !is_op(gather, OP_VECTOR_GATHER) ||
        rank_of(access.type) != 1 || is_cold(gather) || !has_lane_on(b, access.mask) ||
        LAST(access.index_vectors)->type->element->sign != SIGNLESS)
        return NULL;
    Values vectors = SLICE(access.index_vectors, 0, access.index_vectors.count - 1), pieces = {0};
    PUSH(b->arena, vectors, build_offset_by(b, LAST(access.index_vectors), -place.items[0]));
    access.index_vectors = vectors;
    access = flatten_access(b, access, op_attr(gather, SMALL_BASE_ATTR));
    if (access.base != access_base(gather))
        access.base = build_lengthened(b, access.base, place.items[1] - 1);
    Value *offsets = access.index_vectors.items[0];
    Values starts =
        split_into_lanes(b, build_select(b, access.mask, offsets, build_zero(b, offsets->type)));
    Type *type = lanes_type(place.items[1], access.type->element);
    FOR_EACH (start, starts) {
        Access piece = {.base = access.base,
                        .indices = VALUES(build_int_cast(b, start, index_type(b->ctx), true)),
                        .type = type};
        PUSH(b->arena, pieces, op_result(build_access(b, piece)));
    }
    return build_select(b, access.mask, pick_from_pieces(b, pieces, type, place.items[0]),
                        access.data);
}

/* Masks are most often full. */
Value *masked_by_scalars(Builder *b, Access access)
{
    Op *branch =
        build_if(b, build_all(b, access.mask), access.is_store ? NO_TYPES : TYPES(access.type));
    Builder full = builder_in(branch, 0), partial = builder_in(branch, 1);
    Value *some = access_each_lane(&partial, access, access.mask);
    build_yield(&partial, some ? VALUES(some) : NO_VALUES);
    access.mask = NULL;
    build_yield(&full, build_access(&full, access)->results);
    return result_of(branch);
}

/* The running position lives on the stack, from where LLVM moves it to a register. */
Value *pack_by_scalars(Builder *b, Access access)
{
    Value *cursor = build_stack_buffer(b, (Ints){0}, index_type(b->ctx));
    build_store(b, LAST(access.indices), cursor, NO_VALUES);
    Value *mask = build_flattened(b, access.mask), *data = build_flattened(b, access.data);
    Op *each =
        build_each_lane(b, mask, VALUES(data), access.is_store ? NO_TYPES : TYPES(data->type));

    Builder body = builder_in(each, 0);
    Values indices = SLICE(access.indices, 0, access.indices.count - 1);
    PUSH(b->arena, indices, build_load(&body, cursor, NO_VALUES));
    build_store(&body, build_with_int(&body, OP_ARITH_ADDI, LAST(indices), 1), cursor, NO_VALUES);
    if (access.is_store)
        build_store(&body, op_block(each, 0)->args.items[1], access.base, indices);
    build_vecir_yield(&body, access.is_store ? NO_VALUES
                                             : VALUES(build_load(&body, access.base, indices)));
    if (access.is_store)
        return NULL;
    return build_cast(b, OP_VECTOR_SHAPE_CAST, build_select(b, mask, op_result(each), data),
                      access.type);
}
