#include "dialect/memref/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"

void verify_alignment(Op *op)
{
    if (op_attr(op, "alignment") && !is_power_of_two(op_int(op, "alignment")))
        op_error(op, "needs an alignment that is a positive power of two");
}

void verify_access(Op *op)
{
    int rank = rank_of(access_base(op)->type), given = access_indices(op).count;
    if (given != rank)
        op_error(op, "needs one index for each of its base's %d dimension%s, not %d", rank,
                 plural(rank), given);
    verify_alignment(op);
}

void verify_dynamic_sizes(Op *op)
{
    Type *type = op_result(op)->type;
    int dynamic = ints_count(type->shape, DYNAMIC);
    if (op_named_group(op, "sizes").count != dynamic)
        op_error(op, "needs %d size%s for %s", dynamic, plural(dynamic), type_text(type));
}

static void verify_allocation(Op *op)
{
    Type *type = op_result(op)->type;
    verify_dynamic_sizes(op);
    if (op_named_group(op, "symbols").count !=
        (type->layout ? ints_count(type->layout->ints, DYNAMIC) : 0))
        op_error(op, "needs one symbol for each ? in its layout");
    verify_alignment(op);
}

/* dim(x, d) -> the static size, or the operand that gave x that size */
Fold fold_dim(Op *op)
{
    Value *source = op_operand(op, 0);
    Ints shape = source->type->shape;
    int64_t d;
    if (!get_constant_int(op_operand(op, 1), &d) || d < 0 || d >= shape.count)
        return NO_FOLD;
    if (shape.items[d] != DYNAMIC)
        return (Fold){.constant = int_attr(index_type(op->ctx), shape.items[d])};
    Op *maker = source->op;
    bool lists_dynamic_sizes =
        maker && (has_trait(maker, TRAIT_ALLOCATES) || is_op(maker, OP_TENSOR_EXTRACT_SLICE));
    Values sizes = lists_dynamic_sizes ? op_named_group(maker, "sizes") : NO_VALUES;
    if (sizes.count == 0)
        return NO_FOLD;
    return (Fold){.value = sizes.items[ints_count(SLICE(shape, 0, (int)d), DYNAMIC)]};
}

/* rank(x) -> the rank of x's type */
Fold fold_rank(Op *op)
{
    Type *type = op_operand(op, 0)->type;
    return (Fold){.constant = type->unranked ? NULL : int_attr(op_result(op)->type, rank_of(type))};
}

void verify_same_elements(Op *op, Type *from, Type *to)
{
    if (from->element != to->element || from->space != to->space)
        op_error(op, "cannot change the element type or memory space, from %s to %s",
                 type_text(from), type_text(to));
}

void verify_memref_cast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    verify_same_elements(op, from, to);
    if (from->unranked && to->unranked)
        op_error(op, "cannot cast between two unranked memrefs");
    if (from->unranked || to->unranked)
        return;
    if (!all_may_equal(from->shape, to->shape) ||
        !all_may_equal(memref_strides(from), memref_strides(to)) ||
        !may_equal(memref_offset(from), memref_offset(to)))
        op_error(op, "cannot cast %s to %s: their shapes or layouts disagree", type_text(from),
                 type_text(to));
}

/* A cast to the same type, or back to the type that a cast came from -> the first operand */
static Fold fold_cast(Op *op)
{
    Value *source = op_operand(op, 0);
    if (source->type != op_result(op)->type && defined_by(source, OP_MEMREF_CAST))
        source = op_operand(source->op, 0);
    return (Fold){.value = source->type == op_result(op)->type ? source : NULL};
}

static void verify_copy(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_operand(op, 1)->type;
    if (from->element != to->element ||
        (!from->unranked && !to->unranked && !all_may_equal(from->shape, to->shape)))
        op_error(op, "needs one shape and element type, not %s and %s", type_text(from),
                 type_text(to));
}

/* copy(x, x) -> nothing */
static bool erase_self_copy(Builder *b, Op *op)
{
    (void)b;
    if (op_operand(op, 0) != op_operand(op, 1))
        return false;
    erase_op(op);
    return true;
}

static void verify_realloc(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    verify_same_elements(op, from, to);
    if (rank_of(from) != 1 || rank_of(to) != 1 || from->layout || to->layout)
        op_error(op, "needs memrefs of one dimension, without a layout");
    if (has_static_shape(to) == (op_named(op, "size") != NULL))
        op_error(op, "needs %s size for %s", has_static_shape(to) ? "no" : "a", type_text(to));
    verify_alignment(op);
}

void verify_mixed(Op *op, const char *name, int count)
{
    Ints statics = op_ints(op, format(op->ctx->arena, "static_%s", name));
    if (statics.count != count)
        op_error(op, "needs %d %s, not %d", count, name, statics.count);
    if (ints_count(statics, DYNAMIC) != op_named_group(op, name).count)
        op_error(op, "needs one operand for each dynamic entry of its %s", name);
}

static void verify_view(Op *op, int offsets, int rank)
{
    verify_mixed(op, "offsets", offsets);
    verify_mixed(op, "sizes", rank);
    verify_mixed(op, "strides", rank);
    Ints sizes = op_ints(op, "static_sizes");
    FOR_EACH (size, sizes)
        if (size < 0 && size != DYNAMIC)
            op_error(op, "cannot take a negative size");
}

/* NULL if the result's sizes and strides are not the subview's with some sizes of 1 left out. */
bool *dropped_dimensions(const Op *subview)
{
    Type *result = op_result(subview)->type;
    Ints sizes = op_ints(subview, "static_sizes"), steps = op_ints(subview, "static_strides");
    Ints from = memref_strides(op_operand(subview, 0)->type), to = memref_strides(result);
    bool *dropped = NEW_ARRAY(subview->ctx->arena, bool, sizes.count);
    int kept = 0;
    for (int d = 0; d < sizes.count; d++) {
        dropped[d] = kept == to.count || sizes.items[d] != result->shape.items[kept] ||
                     static_product(from.items[d], steps.items[d]) != to.items[kept];
        if (dropped[d] && sizes.items[d] != 1)
            return NULL;
        kept += !dropped[d];
    }
    return kept == to.count ? dropped : NULL;
}

/* The view that leaves out no dimension. */
static Types infer_subview(Op *op)
{
    Type key = *op_operand(op, 0)->type;
    if (!is_memref(&key) || key.unranked)
        op_error(op, "needs a ranked memref for 'source', not %s", type_text(&key));
    Ints strides = ints_copy(op->ctx->arena, memref_strides(&key));
    int64_t offset = memref_offset(&key);
    FOR_EACH (slot, op->def->slots.attrs)
        if (!op_attr(op, slot.name) || !attr_slot_accepts(&slot, op_attr(op, slot.name)))
            op_error(op, "needs an array<i64> for '%s'", slot.name);
    verify_view(op, rank_of(&key), rank_of(&key));
    for (int d = 0; d < strides.count; d++) {
        offset = static_sum(
            offset, static_product(op_ints(op, "static_offsets").items[d], strides.items[d]));
        strides.items[d] = static_product(op_ints(op, "static_strides").items[d], strides.items[d]);
    }
    key.shape = op_ints(op, "static_sizes");
    key.layout = strided_attr(op->ctx, offset, strides);
    return only_type(unique_type(op->ctx, key));
}

static void verify_subview(Op *op)
{
    Type *source = op_operand(op, 0)->type, *result = op_result(op)->type;
    verify_same_elements(op, source, result);
    if (memref_offset(result) != memref_offset(infer_subview(op).items[0]) ||
        !dropped_dimensions(op))
        op_error(op, "does not give %s: the sizes, strides or offset differ", type_text(result));
}

bool is_described_by(Ints declared, Ints given)
{
    for (int i = 0; i < declared.count; i++)
        if (declared.items[i] != DYNAMIC && declared.items[i] != given.items[i])
            return false;
    return true;
}

static void verify_reinterpret_cast(Op *op)
{
    Type *result = op_result(op)->type;
    verify_same_elements(op, op_operand(op, 0)->type, result);
    verify_view(op, 1, rank_of(result));
    if (!is_described_by(result->shape, op_ints(op, "static_sizes")) ||
        !is_described_by(memref_strides(result), op_ints(op, "static_strides")) ||
        !is_described_by(INTS(memref_offset(result)), op_ints(op, "static_offsets")))
        op_error(op, "does not give %s: the sizes, strides or offset differ", type_text(result));
}

/* The buffer, the offset, the sizes and the strides. */
static Types infer_metadata(Op *op)
{
    Type *source = op_operand(op, 0)->type;
    Type buffer = {.kind = TYPE_MEMREF, .element = element_of(source), .space = source->space};
    Types types = {0};
    PUSH(op->ctx->arena, types, unique_type(op->ctx, buffer));
    for (int i = 0; i <= 2 * rank_of(source); i++)
        PUSH(op->ctx->arena, types, index_type(op->ctx));
    return types;
}

static void verify_metadata(Op *op)
{
    verify_types(op, "results", op->results, infer_metadata(op));
}

#define OP DEFINE_OP
#include "dialect/memref/ops.def"
