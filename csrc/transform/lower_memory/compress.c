/* A `vector.compressstore` that may overwrite what follows its lanes needs no branch. */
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

/* LLVM makes one instruction of this, as long as no clamp stands between the positions and their
 * use, as it would with `vector.extract`. */
static Value *permute(Builder *b, Value *vector, Value *positions)
{
    Values lanes = {0};
    for (int lane = 0; lane < GROUP; lane++)
        PUSH(b->arena, lanes,
             build_binary(b, OP_LLVM_EXTRACTELEMENT, vector, build_lane(b, positions, lane)));
    return build_from_elements(b, vector->type, lanes);
}

static void pack_by_table(Builder *b, Op *op, Access access)
{
    Type *word = int_type(b->ctx, 32), *index = index_type(b->ctx);
    int words = (int)byte_size(access.type->element) / 4, lanes = GROUP / words;
    Value *table = build_permutation_table(b, op, words), *position = LAST(access.indices);
    Value *all_bits = build_int_cast(b, build_mask_bits(b, access.mask), index, true);
    for (int first = 0; first < element_count(access.type); first += lanes) {
        Value *bits = build_with_int(
            b, OP_ARITH_ANDI, build_with_int(b, OP_ARITH_SHRUI, all_bits, first), (1 << lanes) - 1);
        Access row = {.base = table,
                      .indices = VALUES(bits, build_index(b, 0)),
                      .type = lanes_type(GROUP, table->type->element)};
        Value *part = build_shuffle(b, access.data, access.data, ints_iota(b->arena, lanes, first));
        Value *packed = permute(b, build_cast(b, OP_VECTOR_BITCAST, part, lanes_type(GROUP, word)),
                                build_int_cast(b, op_result(build_access(b, row)), word, true));
        build_access(b, (Access){.base = access.base,
                                 .indices = VALUES(position),
                                 .type = part->type,
                                 .data = build_cast(b, OP_VECTOR_BITCAST, packed, part->type),
                                 .is_store = true});
        position = build_add(b, position, build_unary(b, OP_MATH_CTPOP, bits));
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

bool lower_overwriting_compress(Builder *b, Op *op, const Target *target)
{
    Access access = access_of(op);
    Type *element = access.type->element;
    int64_t lanes = element_count(access.type);
    if (!op_attr(op, MAY_OVERWRITE_ATTR) || !access.is_store || access.indices.count != 1 ||
        rank_of(access.type) != 1 || lanes > MAX_INT_WIDTH ||
        !has_unit_inner_stride(access.base->type))
        return false;
    bool fills_words =
        element->kind != TYPE_INDEX && (element->width == 32 || element->width == 64);
    if (target->permutes_words && fills_words && lanes * element->width % (32 * GROUP) == 0)
        pack_by_table(b, op, access);
    else
        pack_by_overwriting(b, access);
    erase_op(op);
    return true;
}
