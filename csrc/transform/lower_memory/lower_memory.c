/* Chooses a lowering for each vector access. What it leaves is 1-D, on a base with stride 1, and
 * has an instruction on the target; the rest becomes scalar accesses in a `vecir.each_lane`. */
#include "transform/lower_memory/lower_memory.h"
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "ir/spelling.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/passes.h"

static bool is_native(Access access, const Target *target, Instruction kind)
{
    return uses_instruction(target, kind, 8 * (int)byte_size(access.type->element));
}

Value *result_of(Op *access)
{
    return access->results.count ? op_result(access) : NULL;
}

Values indices_plus(Builder *b, Values indices, int dimension, Value *more)
{
    Values moved = {0};
    for (int d = 0; d < indices.count; d++)
        PUSH(b->arena, moved,
             d == dimension ? build_add(b, indices.items[d], more) : indices.items[d]);
    return moved;
}

static Value *lower_indexed(Builder *b, Access access, bool base_is_small, const Target *target)
{
    Type *shape = access.type;
    access = flatten_access(b, access, base_is_small);
    Value *result;
    if (is_native(access, target, access.is_store ? INSTRUCTION_SCATTER : INSTRUCTION_GATHER))
        result = result_of(build_access(b, access));
    else
        result = access.is_store ? access_each_lane(b, access, access.mask)
                                 : gather_by_scalars(b, access);
    return result ? build_cast(b, OP_VECTOR_SHAPE_CAST, result, shape) : NULL;
}

static Value *lower_contiguous(Builder *b, Access access, const Target *target);

static Value *lower_rows(Builder *b, Access access, const Target *target)
{
    int rank = rank_of(access.type);
    Value *result = access.is_store ? NULL : build_zero(b, access.type);
    for (int64_t i = 0; i < access.type->shape.items[0]; i++) {
        Access row = access;
        row.type = vector_type(SLICE(access.type->shape, 1, rank), access.type->element);
        row.indices =
            indices_plus(b, access.indices, access.indices.count - rank, build_index(b, i));
        row.mask = access.mask ? build_lane(b, access.mask, i) : NULL;
        row.data = access.data ? build_lane(b, access.data, i) : NULL;
        Value *loaded = lower_contiguous(b, row, target);
        if (loaded)
            result = build_insert_lane(b, loaded, result, i);
    }
    return result;
}

/* LLVM would store the registers of a long vector in any order. Some CPUs take half as long again
 * for that, unless each is a cache line of its own. */
static void store_in_rising_order(Builder *b, Access access, int64_t each)
{
    int64_t lanes = element_count(access.type);
    for (int64_t first = 0; first < lanes; first += each) {
        Access part = access;
        int64_t count = min_int(each, lanes - first);
        part.mask = access.mask ? build_slice(b, access.mask, first, count) : NULL;
        part.data = build_slice(b, access.data, first, count);
        part.type = part.data->type;
        part.indices =
            indices_plus(b, access.indices, access.indices.count - 1, build_index(b, first));
        build_access(b, part);
    }
}

/* Such a vector is in memory already, and one store of it becomes a copy. */
static bool is_only_a_copy(const Value *vector)
{
    while (defined_by(vector, OP_VECTOR_SHAPE_CAST))
        vector = op_operand(vector->op, 0);
    return element_count(vector->type) > MOST_UNROLLED_LANES &&
           (!vector->op || is_op(vector->op, OP_FUNC_CALL) || is_op(vector->op, OP_MEMREF_LOAD));
}

static Value *build_native(Builder *b, Access access, const Target *target)
{
    int64_t each =
        fits_shuffles(access.type) ? target->vector_bits / access.type->element->width : 0;
    if (!access.is_store || each == 0 || element_count(access.type) <= each ||
        is_only_a_copy(access.data))
        return result_of(build_access(b, access));
    store_in_rising_order(b, access, each);
    return NULL;
}

static Value *lower_contiguous(Builder *b, Access access, const Target *target)
{
    if (rank_of(access.type) > 1)
        return lower_rows(b, access, target);
    if (!access.mask || is_all_on(access.mask))
        if (has_unit_inner_stride(access.base->type) || element_count(access.type) == 1)
            return build_native(b, access, target);
    if (!has_unit_inner_stride(access.base->type) || rank_of(access.type) == 0) {
        PUSH(b->arena, access.index_vectors,
             build_iota(b, with_element(access.type, index_type(b->ctx))));
        return lower_indexed(b, access, false, target);
    }
    if (is_native(access, target,
                  access.is_store ? INSTRUCTION_MASKED_STORE : INSTRUCTION_MASKED_LOAD))
        return build_native(b, access, target);
    return masked_by_scalars(b, access);
}

/* For the report. */
static const char *describe_lowering(Access access, const Target *target)
{
    bool is_indexed = access.index_vectors.count || !has_unit_inner_stride(access.base->type);
    if (!access.index_vectors.count && element_count(access.type) == 1)
        return "one element";
    if (!is_indexed && (!access.mask || is_all_on(access.mask)))
        return "consecutive elements";
    Instruction kind = is_indexed ? (access.is_store ? INSTRUCTION_SCATTER : INSTRUCTION_GATHER)
                       : access.is_store ? INSTRUCTION_MASKED_STORE
                                         : INSTRUCTION_MASKED_LOAD;
    return is_native(access, target, kind) ? "by the CPU's instruction"
           : access.is_store               ? "by a scalar store for each lane"
                                           : "by a scalar load for each lane";
}

static void report_lowering(Op *op, Access access, const char *how)
{
    add_remark(op->ctx, op->loc, false,
               format(op->ctx->arena, "%s of %s: %s", op->def->name, type_text(access.type), how));
}

static void lower_access(Builder *b, Op *op, void *data)
{
    const Target *target = data;
    if (!is_access(op) || !is_memref(access_base(op)->type))
        return;
    Access access = access_of(op);
    if (access.type == access.base->type->element)
        return;
    require_compilable_vector(op, access.type);

    bool packed = is_packed_access(op);
    int spanned = packed || access.index_vectors.count ? 1 : rank_of(access.type);
    if (access.indices.count < max_int(spanned, access.mask != NULL))
        fail(ERROR_COMPILE, op->loc, "'%s' cannot fit %s in %s, which has too few dimensions",
             op->def->name, type_text(access.type), type_text(access.base->type));
    if (packed && has_unit_inner_stride(access.base->type) &&
        (lower_compress(b, op, target) || is_native(access, target, INSTRUCTION_COMPRESS))) {
        report_lowering(op, access, "packed in registers");
        return;
    }
    Value *shared = gather_with_neighbours(b, op);
    report_lowering(op, access,
                    shared   ? "by one load of each lane's neighbours"
                    : packed ? "lane by lane"
                             : describe_lowering(access, target));
    replace_op_with(op, shared   ? shared
                        : packed ? pack_by_scalars(b, access)
                        : access.index_vectors.count
                            ? lower_indexed(b, access, op_attr(op, SMALL_BASE_ATTR), target)
                            : lower_contiguous(b, access, target));
}

/* A check ends a basic block, and a gather's lanes would wait across it in registers of their own.
 * So a gather moves down, past the checks and the arithmetic that do not need it. */
static void sink_past_checks(Op *gather)
{
    enum { FARTHEST = 32 };
    Op *last_check = NULL, *op = gather->next;
    for (int distance = 0; op && distance < FARTHEST; distance++, op = op->next) {
        bool is_check =
            is_op(op, OP_VECIR_INDEX) || is_op(op, OP_VECIR_GUARD) || op_attr(op, COLD_ATTR);
        bool must_wait =
            (op->regions.count && !is_check) || (effects_of(op) & ~(TRAIT_READS | TRAIT_MAY_FAIL));
        FOR_EACH_USE (use, op_result(gather))
            must_wait |= use->user == op || is_inside(use->user, op);
        if (must_wait)
            break;
        last_check = is_check ? op : last_check;
    }
    if (last_check)
        move_op(gather, last_check->block, last_check->next);
}

void lower_vector_memory(Op *module, const PassInput *input)
{
    if (!may_hold(module, NAMES("vector.")))
        return;
    Ops ops = nested_ops(module);
    for (int i = ops.count - 1; i >= 0; i--)
        if (is_op(ops.items[i], OP_VECTOR_GATHER) && ops.items[i]->block)
            sink_past_checks(ops.items[i]);
    lower_table_gathers(module, input->target);
    rewrite_once(module, lower_access, (void *)input->target);
}
