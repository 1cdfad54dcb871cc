#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/hooks.h"
#include "dialect/vector/vector.h"
#include "ir/spelling.h"
#include "ir/verify.h"

/* Sizes. */

Values build_dynamic_sizes(Builder *b, Value *shaped)
{
    Values sizes = {0};
    for (int d = 0; d < rank_of(shaped->type); d++)
        if (shaped->type->shape.items[d] == DYNAMIC)
            PUSH(b->arena, sizes, build_dim(b, shaped, d));
    return sizes;
}

Value *build_empty_like(Builder *b, Value *like, Type *element)
{
    return build_value(b, (OpSpec){.code = OP_TENSOR_EMPTY,
                                   .operands = build_dynamic_sizes(b, like),
                                   .results = TYPES(tensor_type(like->type->shape, element))});
}

Value *build_tensor_copy(Builder *b, Value *tensor)
{
    return build_value(b, (OpSpec){.code = OP_BUFFERIZATION_ALLOC_TENSOR,
                                   .operands = VALUES(tensor),
                                   .groups = INTS(0, 1, 0),
                                   .results = TYPES(tensor->type)});
}

/* dim(insert(v, x), d) -> dim(x, d), and so for the other ops that update x */
static bool simplify_dim(Builder *b, Op *op)
{
    (void)b;
    Op *update = op_operand(op, 0)->op;
    if (!is_op(update, OP_TENSOR_INSERT) && !is_op(update, OP_TENSOR_INSERT_SLICE) &&
        !is_op(update, OP_VECTOR_SCATTER))
        return false;
    set_operand(op, 0, op_named(update, is_op(update, OP_TENSOR_INSERT_SLICE) ? "dest" : "base"));
    return true;
}

static void verify_rank(Op *op)
{
    if (!is_tensor(op_operand(op, 0)->type))
        op_error(op, "needs a tensor, not %s", type_text(op_operand(op, 0)->type));
}

/* Casts. */

static void verify_cast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    if (!is_tensor(from) || !is_tensor(to) || from->element != to->element)
        op_error(op, "needs two tensors of one element type, not %s and %s", type_text(from),
                 type_text(to));
    if (!from->unranked && !to->unranked && !all_may_equal(from->shape, to->shape))
        op_error(op, "cannot cast %s to %s: their shapes disagree", type_text(from), type_text(to));
}

/* cast(x) -> x, if it has x's type;  cast(cast(x)) -> x, if x's shape is static and comes back */
static Fold fold_cast(Op *op)
{
    Value *source = op_operand(op, 0);
    Type *type = op_result(op)->type;
    if (source->type != type && defined_by(source, OP_TENSOR_CAST) && has_static_shape(type))
        source = op_operand(source->op, 0);
    return (Fold){.value = source->type == type ? source : NULL};
}

/* Elements. */

/* The row-major position of constant indices that are in range of a static shape; else -1. */
static int64_t constant_position(Values indices, Type *type)
{
    int64_t position = 0, index;
    if (!has_static_shape(type) || element_count(type) == INT64_MAX)
        return -1;
    for (int d = 0; d < indices.count; d++) {
        if (!get_constant_int(indices.items[d], &index) || index < 0 ||
            index >= type->shape.items[d])
            return -1;
        position = position * type->shape.items[d] + index;
    }
    return position;
}

/* extract(constant, c) -> that element;  extract(from_elements(x...), c) -> that x */
static Fold fold_extract(Op *op)
{
    Value *base = access_base(op);
    Attr *constant = constant_of(base);
    int64_t position = constant_position(access_indices(op), base->type);
    if (position >= 0 && constant && is_number(base->type->element))
        return (Fold){.constant = constant_attr(base->type->element,
                                                INTS(constant_bits(constant, position)))};
    if (position >= 0 && defined_by(base, OP_TENSOR_FROM_ELEMENTS))
        return (Fold){.value = op_operand(base->op, (int)position)};
    return NO_FOLD;
}

/* Slices. */

Value *slice_whole(const Op *op)
{
    return op_named(op, is_op(op, OP_TENSOR_EXTRACT_SLICE) ? "source" : "dest");
}

Value *slice_part(const Op *op)
{
    return is_op(op, OP_TENSOR_EXTRACT_SLICE) ? op_result(op) : op_named(op, "source");
}

static bool is_same_mixed(const Op *a, const Op *b, const char *name, const char *statics)
{
    Values first = op_named_group(a, name), second = op_named_group(b, name);
    bool same = op_attr(a, statics) == op_attr(b, statics);
    for (int i = 0; same && i < first.count; i++) {
        Attr *constant = constant_of(first.items[i]);
        same = first.items[i] == second.items[i] ||
               (constant && constant == constant_of(second.items[i]));
    }
    return same;
}

bool is_same_slice(const Op *a, const Op *b)
{
    return is_same_mixed(a, b, "offsets", "static_offsets") &&
           is_same_mixed(a, b, "sizes", "static_sizes") &&
           is_same_mixed(a, b, "strides", "static_strides");
}

/* NULL if the part's shape is not the slice's sizes with some sizes of 1 left out. */
bool *dimensions_left_out(const Op *slice)
{
    Ints sizes = op_ints(slice, "static_sizes"), shape = slice_part(slice)->type->shape;
    bool *left_out = NEW_ARRAY(slice->ctx->arena, bool, sizes.count);
    int kept = 0;
    for (int d = 0; d < sizes.count; d++) {
        left_out[d] = kept == shape.count || sizes.items[d] != shape.items[kept];
        if (left_out[d] && sizes.items[d] != 1)
            return NULL;
        kept += !left_out[d];
    }
    return kept == shape.count ? left_out : NULL;
}

static void verify_slice_bounds(Op *op, int d)
{
    int64_t limit = slice_whole(op)->type->shape.items[d];
    int64_t offset = op_ints(op, "static_offsets").items[d];
    int64_t size = op_ints(op, "static_sizes").items[d];
    if ((size < 0 && size != DYNAMIC) || (offset < 0 && offset != DYNAMIC))
        op_error(op, "cannot take a negative offset or size");
    if (limit == DYNAMIC || offset == DYNAMIC || size == DYNAMIC || size == 0)
        return;
    int64_t last =
        static_sum(offset, static_product(size - 1, op_ints(op, "static_strides").items[d]));
    if (offset >= limit || (last != DYNAMIC && (last < 0 || last >= limit)))
        op_error(op, "leaves dimension %d, which has size %lld", d, (long long)limit);
}

static void verify_slice(Op *op)
{
    Type *whole = slice_whole(op)->type, *part = slice_part(op)->type;
    verify_mixed(op, "offsets", rank_of(whole));
    verify_mixed(op, "sizes", rank_of(whole));
    verify_mixed(op, "strides", rank_of(whole));
    for (int d = 0; d < rank_of(whole); d++)
        verify_slice_bounds(op, d);
    if (part->element != whole->element || !dimensions_left_out(op))
        op_error(op, "needs a slice of type %s, or that without some sizes of 1, not %s",
                 type_text(tensor_type(op_ints(op, "static_sizes"), whole->element)),
                 type_text(part));
}

static void verify_parallel_insert(Op *op)
{
    if (slice_whole(op)->block != verify_parent(op, OP_SCF_IN_PARALLEL)->block)
        op_error(op, "can only insert into a shared output of its 'scf.forall'");
    verify_slice(op);
}

static Types infer_extract_slice(Op *op)
{
    Attr *sizes = op_attr(op, "static_sizes");
    Type *whole = slice_whole(op)->type;
    bool valid = is_tensor(whole) && sizes && sizes->kind == ATTR_DENSE_ARRAY &&
                 sizes->ints.count == rank_of(whole);
    for (int d = 0; valid && d < sizes->ints.count; d++)
        valid = sizes->ints.items[d] >= 0 || sizes->ints.items[d] == DYNAMIC;
    if (!valid)
        op_error(op, "needs a tensor and a size, not negative, for each of its dimensions");
    return only_type(tensor_type(sizes->ints, whole->element));
}

static bool covers_whole(const Op *op)
{
    Type *type = slice_whole(op)->type;
    return slice_part(op)->type == type && has_static_shape(type) &&
           ints_all(op_ints(op, "static_offsets"), 0) && ints_all(op_ints(op, "static_strides"), 1);
}

/* A slice that is all of x -> x */
static Fold fold_extract_slice(Op *op)
{
    return (Fold){.value = covers_whole(op) ? slice_whole(op) : NULL};
}

/* insert_slice(y, x, all of x) -> y;  insert_slice(extract_slice(x, s), x, s) -> x */
static Fold fold_insert_slice(Op *op)
{
    Op *extract = defined_by(slice_part(op), OP_TENSOR_EXTRACT_SLICE);
    if (extract && slice_whole(extract) == slice_whole(op) && is_same_slice(extract, op))
        return (Fold){.value = slice_whole(op)};
    return (Fold){.value = covers_whole(op) ? slice_part(op) : NULL};
}

#define OP DEFINE_OP
#include "dialect/tensor/ops.def"
