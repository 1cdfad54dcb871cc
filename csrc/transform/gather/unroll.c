/* unroll-vectors: splits gathers, scatters and elementwise ops into tiles. The tile's shape applies
 * to the last dimensions, and the others are split into ones. Tiles at an edge may be smaller. */
#include <stdlib.h>

#include "dialect/arith/arith.h"
#include "dialect/llvm/llvm.h"
#include "dialect/scf/scf.h"
#include "transform/gather/rewrites.h"

static Ints read_shape(Arena *arena, const Attr *option)
{
    Ints shape = {0};
    char *end = NULL;
    for (const char *at = option ? option->text : ""; !end || *end; at = end + 1) {
        PUSH(arena, shape, strtoll(at, &end, 10));
        if (LAST(shape) <= 0 || (*end && *end != ','))
            fail(ERROR_OPTION, NO_LOC,
                 "'unroll-vectors' needs a shape of positive sizes, as in {shape=2,4}");
    }
    return shape;
}

static Ints tile_of(Arena *arena, Ints whole, Ints shape)
{
    Ints tile = ints_filled(arena, whole.count, 1);
    for (int i = 1; i <= whole.count && i <= shape.count; i++)
        tile.items[whole.count - i] =
            min_int(whole.items[whole.count - i], shape.items[shape.count - i]);
    return tile;
}

/* Whether one tile after another visits the lanes in row-major order. */
static bool keeps_lane_order(Ints whole, Ints tile)
{
    bool spans_rows = false;
    for (int d = 0; d < whole.count; d++) {
        if (spans_rows && tile.items[d] < whole.items[d])
            return false;
        spans_rows |= tile.items[d] > 1;
    }
    return true;
}

/* The mask without the lanes whose element a later lane writes too. The rest may go in any order.
 */
static Value *build_winning_lanes(Builder *b, Access access)
{
    Value *offsets = build_flattened(b, build_element_offsets(b, access));
    Value *mask = build_flattened(b, access.mask);
    Type *numbers = offsets->type;
    Op *loop = build_for(b, build_index(b, 1), build_index(b, element_count(numbers)),
                         build_index(b, 1), VALUES(mask));
    Builder body = builder_in(loop, 0);
    Value *lane = for_counter(loop), *winning = for_carried(loop).items[0];
    Value *its_offset = build_splat(&body, build_lane_at(&body, offsets, lane), numbers);
    Value *is_earlier =
        build_cmpi(&body, CMP_ULT, build_iota(&body, numbers), build_splat(&body, lane, numbers));
    Value *loses = build_and(&body, is_earlier, build_cmpi(&body, CMP_EQ, offsets, its_offset));
    Value *others = build_and(&body, winning, build_not(&body, loses));
    build_yield(&body,
                VALUES(build_select(&body, build_lane_at(&body, mask, lane), others, winning)));
    return build_cast(b, OP_VECTOR_SHAPE_CAST, op_result(loop), access.mask->type);
}

/* False after the last tile. */
static bool advance(Ints offsets, Ints whole, Ints tile)
{
    for (int d = whole.count - 1; d >= 0; d--) {
        offsets.items[d] += tile.items[d];
        if (offsets.items[d] < whole.items[d])
            return true;
        offsets.items[d] = 0;
    }
    return false;
}

/* `whole` is the result so far: a vector, a scatter's tensor, or NULL. Returns the next one. */
static Value *build_tile(Builder *b, Op *op, Ints offsets, Ints sizes, Value *whole)
{
    OpSpec spec = spec_of(op);
    for (int i = 0; i < spec.operands.count; i++)
        if (is_vector(spec.operands.items[i]->type))
            spec.operands.items[i] =
                build_extract_strided_slice(b, spec.operands.items[i], offsets, sizes);
    if (is_op(op, OP_VECTOR_SCATTER)) {
        spec.operands.items[0] = whole ? whole : spec.operands.items[0];
        Op *scatter = build_op(b, spec);
        return whole ? op_result(scatter) : NULL;
    }
    spec.results = TYPES(vector_type(sizes, whole->type->element));
    return build_insert_strided_slice(b, build_value(b, spec), whole, offsets);
}

/* NULL for an op that is not split. */
static Type *vector_to_split(const Op *op)
{
    if (is_indexed_access(op))
        return access_of(op).type;
    bool splits = has_trait(op, TRAIT_ELEMENTWISE) && !is_llvm_op(op) && op->results.count == 1;
    Type *type = splits ? op_result(op)->type : NULL;
    return type && is_vector(type) && is_number(type->element) ? type : NULL;
}

static void unroll(Builder *b, Op *op, void *shape)
{
    Type *type = vector_to_split(op);
    if (!type || type->scalable)
        return;
    Ints tile = tile_of(b->arena, type->shape, *(Ints *)shape);
    if (ints_equal(tile, type->shape))
        return;
    require_compilable_vector(op, type);

    bool scatters = is_op(op, OP_VECTOR_SCATTER);
    if (scatters && !keeps_lane_order(type->shape, tile))
        set_operand(op, op->operands.count - 2, build_winning_lanes(b, access_of(op)));
    Value *whole = !scatters ? build_zero(b, type) : op->results.count ? op_operand(op, 0) : NULL;
    Ints offsets = ints_filled(b->arena, tile.count, 0), sizes = ints_copy(b->arena, tile);
    do {
        for (int d = 0; d < tile.count; d++)
            sizes.items[d] = min_int(tile.items[d], type->shape.items[d] - offsets.items[d]);
        whole = build_tile(b, op, offsets, sizes, whole);
    } while (advance(offsets, type->shape, tile));
    replace_op_with(op, whole);
}

void unroll_vectors(Op *module, const PassInput *input)
{
    Ints shape = read_shape(module->ctx->arena, named_get(input->options, "shape"));
    rewrite_indexed_accesses(module, input, unroll, &shape);
}
