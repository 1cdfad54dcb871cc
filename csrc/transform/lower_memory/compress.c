/* A `vector.compressstore` as packing in registers and then stores of whole ones, masked unless it
 * may overwrite what follows its lanes. AMD's CPUs take a hundred cycles for the instruction that
 * does both at once. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/lower_memory/lower_memory.h"

enum { GROUP = 8 };

/* For each set of mask bits, the positions of the 32-bit words in the lanes that are on. */
static Value *build_permutation_table(Builder *b, Op *near, int words)
{
    const char *name = format(b->arena, "vecir.packing%d", 32 * words);
    Context *ctx = b->ctx;
    Ints shape = INTS(1 << GROUP / words, GROUP);
    Type *type = memref_type(shape, int_type(ctx, 8), NULL);
    Op *module = near;
    while (!is_op(module, OP_MODULE))
        module = parent_op(module);
    if (!lookup_symbol(module, name)) {
        Ints lanes = ints_filled(b->arena, (int)element_count(type), 0);
        for (int bits = 0; bits < shape.items[0]; bits++)
            for (int lane = 0, used = 0; lane < GROUP; lane++)
                if (bits >> lane / words & 1)
                    lanes.items[bits * GROUP + used++] = lane;
        Builder top = builder_at_start(op_block(module, 0), b->loc);
        build_op(&top, (OpSpec){.code = OP_MEMREF_GLOBAL,
                                .attrs = NAMED(
                                    {"sym_name", string_attr(ctx, name)},
                                    {"sym_visibility", string_attr(ctx, "private")},
                                    {"type", type_attr(type)}, {"constant", unit_attr(ctx)},
                                    {"initial_value",
                                     constant_attr(tensor_type(shape, type->element), lanes)})});
    }
    return build_value(b, (OpSpec){.code = OP_MEMREF_GET_GLOBAL,
                                   .results = TYPES(type),
                                   .attrs = NAMED({"name", symbol_attr(ctx, name)})});
}

/* In scalar arithmetic, which is shorter than a comparison of vectors. */
static Value *build_first_lanes(Builder *b, Value *count, int64_t lanes)
{
    Value *beyond = build_binary(b, OP_ARITH_SHLI, build_index(b, -1), count);
    Value *bits = build_int_cast(b, build_not(b, beyond), int_type(b->ctx, (int)lanes), true);
    return build_cast(b, OP_VECTOR_BITCAST, build_splat(b, bits, lanes_type(1, bits->type)),
                      lanes_type(lanes, bool_type(b->ctx)));
}

/* `bits` are those of `mask`, as an index. */
static Value *pack_register(Builder *b, Op *op, const Shuffle *packing, Value *values, Value *mask,
                            Value *bits)
{
    if (packing->kind == SHUFFLE_PACK)
        return call_shuffle(b, packing, VALUES(values, values, mask));
    Value *table = build_permutation_table(b, op, values->type->element->width / 32);
    Access row = {.base = table,
                  .indices = VALUES(bits, build_index(b, 0)),
                  .type = lanes_type(GROUP, table->type->element)};
    Value *positions =
        build_int_cast(b, op_result(build_access(b, row)), int_type(b->ctx, 32), true);
    return call_shuffle(b, packing, VALUES(values, positions));
}

static void pack_in_registers(Builder *b, Op *op, Access access, const Shuffle *packing)
{
    Type *element = access.type->element;
    Type *narrow = int_type(b->ctx, element->width);
    Type *wide = int_type(b->ctx, (int)max_int(element->width, 32));
    int64_t lanes = packing->lanes * packing->bits / wide->width;
    Value *data = with_integer_lanes(b, access.data);
    Value *all_bits = build_int_cast(b, build_mask_bits(b, access.mask), index_type(b->ctx), true);
    Access store = {.base = access.base, .indices = access.indices, .is_store = true};
    for (int64_t first = 0; first < element_count(access.type); first += lanes) {
        Value *bits = build_with_int(
            b, OP_ARITH_ANDI, build_with_int(b, OP_ARITH_SHRUI, all_bits, first), (1 << lanes) - 1);
        Value *count = build_unary(b, OP_MATH_CTPOP, bits);
        Value *values = build_int_cast(b, build_slice(b, data, first, lanes), wide, true);
        values =
            pack_register(b, op, packing, values, build_slice(b, access.mask, first, lanes), bits);
        values = build_slice(b, values, 0, min_int(lanes, element_count(access.type) - first));
        store.data = with_lanes_of(b, build_int_cast(b, values, narrow, true), element);
        store.type = store.data->type;
        if (!op_attr(op, MAY_OVERWRITE_ATTR))
            store.mask = build_first_lanes(b, count, element_count(store.type));
        build_access(b, store);
        store.indices = indices_plus(b, store.indices, store.indices.count - 1, count);
    }
}

/* Every lane is stored, but only one that is on moves the position past itself. */
static void pack_by_overwriting(Builder *b, Access access)
{
    Value *position = LAST(access.indices);
    Value *bits = build_int_cast(b, build_mask_bits(b, access.mask), position->type, true);
    for (int lane = 0; lane < element_count(access.type); lane++) {
        build_store(b, build_lane(b, access.data, lane), access.base, VALUES(position));
        position = build_add(
            b, position,
            build_with_int(b, OP_ARITH_ANDI, build_with_int(b, OP_ARITH_SHRUI, bits, lane), 1));
    }
}

bool lower_compress(Builder *b, Op *op, const Target *target)
{
    Access access = access_of(op);
    if (!access.is_store || rank_of(access.type) != 1 || element_count(access.type) > MAX_INT_WIDTH)
        return false;
    bool may_overwrite = op_attr(op, MAY_OVERWRITE_ATTR);
    const Shuffle *packing =
        fits_shuffles(access.type) ? find_packing(target, access.type->element->width) : NULL;
    if (packing && (may_overwrite || target->has_mask_registers))
        pack_in_registers(b, op, access, packing);
    else if (may_overwrite && access.indices.count == 1)
        pack_by_overwriting(b, access);
    else
        return false;
    erase_op(op);
    return true;
}
