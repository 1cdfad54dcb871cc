/* Interpolation reads t[k] and t[k + 1]. Where gathers are made of scalar loads, one load of both
 * halves the work, and one test of k serves as both checks. */
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "transform/analysis.h"
#include "transform/linearize.h"
#include "transform/lower_memory/lower_memory.h"
#include "transform/lower_vecir/lower_vecir.h"

enum { MOST_PAIRED_LANES = 32, FARTHEST_PARTNER = 64 };

/* The checked forms of k and k + 1 are the first two results of an `scf.if` with this attribute.
 * Its third says whether they are still neighbours, which wrapping can undo. */
#define NEIGHBOURS_ATTR "vecir.neighbours"

static bool checks_successor(Op *first, Op *second)
{
    Op *add = defined_by(op_operand(second, 0), OP_ARITH_ADDI);
    if (!add)
        return false;
    Value *k = op_operand(add, 0);
    if (k != op_operand(first, 0) && defined_by(k, OP_ARITH_EXTSI))
        k = op_operand(k->op, 0);
    return k == op_operand(first, 0) && is_constant_int(op_operand(add, 1), 1) &&
           first->block == second->block && op_named(first, "size") == op_named(second, "size") &&
           op_named(first, "mask") == op_named(second, "mask") &&
           op_result(first)->type == op_result(second)->type &&
           element_of(op_operand(first, 0)->type)->width >=
               element_of(op_result(first)->type)->width;
}

static bool comes_before(const Op *first, const Op *second)
{
    while (first && first != second)
        first = first->next;
    return first != NULL;
}

static Op *merge_checks(Op *first, Op *second)
{
    Builder b = builder_before(comes_before(first, second) ? first : second);
    Value *k = op_operand(first, 0), *mask = op_named(first, "mask");
    Type *type = op_result(first)->type;
    Value *size = op_named(first, "size");
    Value *last =
        build_with_int(&b, OP_ARITH_ADDI, build_with_int(&b, OP_ARITH_MAXSI, size, 1), -1);
    Value *unusual =
        build_cmpi(&b, CMP_UGE, k,
                   build_splat(&b, build_int_cast(&b, last, element_of(k->type), false), type));
    Op *branch = build_cold_if(&b, build_any(&b, mask ? build_and(&b, unusual, mask) : unusual),
                               TYPES(type, type, bool_type(b.ctx)));
    set_attr(branch, NEIGHBOURS_ATTR, unit_attr(b.ctx));
    replace_uses(op_result(first), branch->results.items[0]);
    replace_uses(op_result(second), branch->results.items[1]);

    Builder cold = builder_in(branch, 0), hot = builder_in(branch, 1);
    Value *widened = build_int_cast(&cold, k, op_operand(second, 0)->type->element, false);
    set_operand(second, 0, build_with_int(&cold, OP_ARITH_ADDI, widened, 1));
    move_op(first, cold.block, NULL);
    move_op(second, cold.block, NULL);
    build_yield(&cold, VALUES(op_result(first), op_result(second), build_bool(&cold, false)));
    Value *position = build_int_cast(&hot, k, type->element, false);
    build_yield(&hot, VALUES(position, build_with_int(&hot, OP_ARITH_ADDI, position, 1),
                             build_bool(&hot, true)));
    return branch;
}

/* The branch that checks `x` and `y` as k and k + 1, or NULL if they are not that. */
static Op *neighbour_test(Value *x, Value *y)
{
    if (x->op && x->op == y->op && op_attr(x->op, NEIGHBOURS_ATTR))
        return x->position == 0 && y->position == 1 ? x->op : NULL;
    Op *first = defined_by(x, OP_VECIR_INDEX), *second = defined_by(y, OP_VECIR_INDEX);
    return first && second && checks_successor(first, second) ? merge_checks(first, second) : NULL;
}

static bool differ_only_in_last_index(Op *x, Op *y)
{
    bool alike = is_op(y, OP_VECTOR_GATHER) && x->operands.count == y->operands.count &&
                 x->group_ends[1] == y->group_ends[1];
    for (int i = 0; alike && i < x->operands.count; i++)
        alike = i == x->group_ends[2] - 1 || op_operand(x, i) == op_operand(y, i);
    return alike;
}

/* All the pairs side by side, joined as a balanced tree. */
static Value *load_pairs(Builder *b, Access flat, Values positions)
{
    if (positions.count == 1) {
        Value *position = build_int_cast(b, positions.items[0], index_type(b->ctx), true);
        return op_result(build_access(b, (Access){.base = flat.base,
                                                  .indices = VALUES(position),
                                                  .type = lanes_type(2, flat.type->element)}));
    }
    int half = positions.count / 2;
    Value *low = load_pairs(b, flat, SLICE(positions, 0, half));
    Value *high = load_pairs(b, flat, SLICE(positions, half, positions.count));
    return build_shuffle(b, low, high, ints_iota(b->arena, 2 * positions.count, 0));
}

/* Lanes that are off read elements 0 and 1, which exist if any lane is on. */
static Values gather_pairs(Builder *b, Access access, bool base_is_small)
{
    Access flat = flatten_access(b, access, base_is_small);
    Value *offsets = flat.index_vectors.items[0];
    offsets = build_select(b, flat.mask, offsets, build_zero(b, offsets->type));
    Value *both = load_pairs(b, flat, split_into_lanes(b, offsets));
    Values results = {0};
    for (int side = 0; side < 2; side++) {
        Ints picks = {0};
        for (int lane = 0; lane < element_count(flat.type); lane++)
            PUSH(b->arena, picks, 2 * lane + side);
        PUSH(b->arena, results,
             build_select(b, flat.mask, build_shuffle(b, both, both, picks), flat.data));
    }
    return results;
}

/* A loop over the lanes, since the rare case should cost little code. */
static Value *gather_in_loop(Builder *b, Access access, bool base_is_small)
{
    Access flat = linearize_access(b, access, base_is_small);
    return access_each_lane(b, flat, build_unary(b, OP_LLVM_FREEZE, flat.mask));
}

static void merge_gathers(Op *earlier, Op *lower, Op *upper, Op *test)
{
    Builder b = builder_before(earlier);
    Access access = access_of(lower);
    bool small = op_attr(lower, SMALL_BASE_ATTR) && op_attr(upper, SMALL_BASE_ATTR);
    Value *usual = test->results.items[2];
    if (!has_lane_on(&b, access.mask))
        usual = build_and(&b, usual, build_any(&b, access.mask));
    Op *branch = build_cold_if(&b, build_not(&b, usual), TYPES(access.type, access.type));
    Builder cold = builder_in(branch, 0), hot = builder_in(branch, 1);
    build_yield(&cold, VALUES(gather_in_loop(&cold, access, small),
                              gather_in_loop(&cold, access_of(upper), small)));
    build_yield(&hot, gather_pairs(&hot, access, small));
    replace_op_with(lower, branch->results.items[0]);
    replace_op_with(upper, branch->results.items[1]);
}

static void find_partner(Op *gather)
{
    Access access = access_of(gather);
    if (!is_memref(access.base->type) || !has_unit_inner_stride(access.base->type) ||
        rank_of(access.type) != 1 || access.type->scalable ||
        element_count(access.type) > MOST_PAIRED_LANES || !is_number(access.type->element))
        return;
    Op *other = gather->next;
    for (int distance = 0;
         other && distance < FARTHEST_PARTNER && !(effects_of(other) & TRAIT_WRITES);
         distance++, other = other->next) {
        if (!differ_only_in_last_index(gather, other))
            continue;
        Value *own = LAST(access.index_vectors),
              *theirs = op_operand(other, other->group_ends[2] - 1);
        Op *rising = neighbour_test(own, theirs),
           *falling = rising ? NULL : neighbour_test(theirs, own);
        if (rising || falling) {
            merge_gathers(gather, rising ? gather : other, rising ? other : gather,
                          rising ? rising : falling);
            return;
        }
    }
}

void pair_gathers(Op *module, const Target *target)
{
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (is_op(op, OP_VECTOR_GATHER) && op->block && !is_cold(op) &&
            !is_native(access_of(op), target->gather_bits))
            find_partner(op);
}
