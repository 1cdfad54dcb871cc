/* A gather from a short table, as loads of the whole table and permutations of its lanes. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/loops/loops.h"
#include "transform/lower_memory/lower_memory.h"

typedef struct {
    Op *gather;
    Access access;
    const Shuffle *permutation;
    int bits;
    int64_t length; /* how many elements are loaded, at the most */
    bool is_sure;   /* that no index reaches further */
    bool can_mask;
} Lookup;

static bool find_lookup(Op *op, const Target *target, Lookup *lookup)
{
    Attr *bound = is_op(op, OP_VECTOR_GATHER) ? op_attr(op, TABLE_ATTR) : NULL;
    if (!bound || !is_memref(access_base(op)->type))
        return false;
    Access access = access_of(op);
    int bits = access.type->element->width;
    *lookup = (Lookup){op, access, find_permutation(target, bits), bits,
                       .can_mask = has_instruction(target, INSTRUCTION_MASKED_LOAD, bits)};
    if (!lookup->permutation || !fits_shuffles(access.type) || access.index_vectors.count != 1 ||
        access.indices.count == 0 || !has_unit_inner_stride(access.base->type))
        return false;
    int64_t part = permuted_elements(lookup->permutation, bits);
    int64_t reach =
        bound->kind == ATTR_CONSTANT && is_integer(bound->type) ? constant_bits(bound, 0) : -1;
    lookup->is_sure = reach >= 0 && reach <= table_capacity(target, bits);
    lookup->length = (lookup->is_sure ? reach > part : lookup->can_mask) ? 2 * part : part;
    return true;
}

/* From where the gather starts to the end of its row. */
static Value *build_available(Builder *b, const Lookup *lookup)
{
    Access access = lookup->access;
    return build_sub(b, build_dim(b, access.base, access.indices.count - 1), LAST(access.indices));
}

static Value *build_table_test(Builder *b, const Lookup *lookup)
{
    Value *available = build_available(b, lookup), *length = build_index(b, lookup->length);
    return build_and(
        b, lookup->is_sure ? build_bool(b, true) : build_cmpi(b, CMP_SLE, available, length),
        lookup->can_mask ? build_bool(b, true) : build_cmpi(b, CMP_SGE, available, length));
}

static Values load_table(Builder *b, const Lookup *lookup)
{
    int64_t lanes = lookup->permutation->lanes * lookup->permutation->bits / lookup->bits;
    Values registers = {0};
    for (int64_t first = 0; first == 0 || first < lookup->length; first += lanes) {
        Access part = {.base = lookup->access.base,
                       .indices =
                           indices_plus(b, lookup->access.indices, lookup->access.indices.count - 1,
                                        build_index(b, first)),
                       .type = lanes_type(lanes, lookup->access.type->element)};
        if (lookup->can_mask)
            part.mask =
                build_cast(b, OP_VECTOR_CREATE_MASK,
                           build_with_int(b, OP_ARITH_ADDI, build_available(b, lookup), -first),
                           mask_type_of(part.type));
        PUSH(b->arena, registers, with_integer_lanes(b, op_result(build_access(b, part))));
    }
    return registers;
}

/* The instruction reads only the low bits of a position. */
static Value *permute(Builder *b, const Lookup *lookup, Values table, Value *positions)
{
    if (lookup->permutation->bits < lookup->bits) {
        /* Element p is the words 2p and 2p + 1. */
        Value *upper = build_with_int(b, OP_ARITH_SHLI, positions, 33);
        positions = build_or(b, build_add(b, positions, positions),
                             build_with_int(b, OP_ARITH_ORI, upper, INT64_C(1) << 32));
    }
    Values operands = VALUES(table.items[0], positions, LAST(table));
    return call_shuffle(b, lookup->permutation, SLICE(operands, 0, table.count + 1));
}

static Value *look_up(Builder *b, const Lookup *lookup)
{
    Access access = lookup->access;
    Values table = load_table(b, lookup), results = {0};
    int64_t lanes = element_count(table.items[0]->type);
    int64_t part = permuted_elements(lookup->permutation, lookup->bits);
    int registers = (int)(part / lanes);
    Value *all =
        build_int_cast(b, access.index_vectors.items[0], int_type(b->ctx, lookup->bits), true);
    for (int64_t first = 0; first < element_count(access.type); first += lanes) {
        Value *positions = build_slice(b, all, first, lanes);
        Value *picked = permute(b, lookup, SLICE(table, 0, registers), positions);
        if (lookup->length > part)
            picked =
                build_select(b, build_cmpi_with(b, CMP_ULT, positions, part), picked,
                             permute(b, lookup, SLICE(table, registers, table.count), positions));
        PUSH(b->arena, results, picked);
    }
    Value *found = build_slice(b, build_concatenation(b, results), 0, element_count(access.type));
    return build_select(b, access.mask, with_lanes_of(b, found, access.type->element), access.data);
}

/* A test in each chunk would slow the gathers from long tables, which are the usual ones. So the
 * loop gets a copy for the case that all its tables are short. */
static void test_before_loop(Op *loop, const Target *target)
{
    Builder b = builder_before(loop);
    Ops ops = nested_ops(loop), gathers = {0};
    Value *are_short = NULL;
    Lookup lookup;
    FOR_EACH (op, ops) {
        if (!find_lookup(op, target, &lookup) || lookup.is_sure ||
            is_defined_inside(lookup.access.base, loop) ||
            is_defined_inside(LAST(lookup.access.indices), loop))
            continue;
        Value *is_short = build_table_test(&b, &lookup);
        are_short = are_short ? build_and(&b, are_short, is_short) : is_short;
        PUSH(b.arena, gathers, op);
    }
    if (!are_short)
        return;
    Builder short_tables = build_alternative(loop, are_short);
    Map copies = {0};
    build_yield(&short_tables, clone_op(&short_tables, loop, &copies)->results);
    FOR_EACH (gather, gathers) {
        Op *copy = mapped(&copies, op_result(gather))->op;
        b = builder_before(copy);
        if (find_lookup(copy, target, &lookup))
            replace_op_with(copy, look_up(&b, &lookup));
        set_attr(gather, TABLE_ATTR, NULL);
    }
}

static void test_in_place(const Lookup *lookup)
{
    Builder b = builder_before(lookup->gather);
    Value *is_short = build_table_test(&b, lookup);
    if (is_constant_int(is_short, true)) {
        replace_op_with(lookup->gather, look_up(&b, lookup));
        return;
    }
    Builder short_table = build_alternative(lookup->gather, is_short);
    build_yield(&short_table, VALUES(look_up(&short_table, lookup)));
    set_attr(lookup->gather, TABLE_ATTR, NULL);
}

void lower_table_gathers(Op *module, const Target *target)
{
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_SCF_FOR) && !has_inner_loop(op))
            test_before_loop(op, target);
    Lookup lookup;
    ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (find_lookup(op, target, &lookup))
            test_in_place(&lookup);
}
