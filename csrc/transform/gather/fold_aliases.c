/* fold-memref-alias-ops: an access to a view addresses the view's source. Indices are scaled and
 * added up, never divided, so a `memref.collapse_shape` stays. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "transform/gather/rewrites.h"

/* A step along one dimension of the view is `factor` steps along `dimension` of the source. */
typedef struct {
    int dimension;
    Value *factor;
} Axis;

typedef struct {
    Value *source;
    Values origin; /* the view's first element, in the source */
    int rank;
    Axis axes[MAX_RANK]; /* in the order of the source's dimensions too */
} View;

static View describe_subview(Builder *b, Op *op)
{
    View view = {.source = op_operand(op, 0), .origin = build_mixed(b, op, "offsets")};
    Values steps = build_mixed(b, op, "strides");
    const bool *dropped = dropped_dimensions(op);
    for (int d = 0; d < steps.count; d++)
        if (!dropped[d])
            view.axes[view.rank++] = (Axis){d, steps.items[d]};
    return view;
}

static View describe_expansion(Builder *b, Op *op)
{
    View view = {.source = op_operand(op, 0)};
    Values sizes = build_mixed(b, op, "output_shape");
    for (int d = 0; d < rank_of(view.source->type); d++) {
        Ints group = reshape_group(op, d);
        PUSH(b->arena, view.origin, build_index(b, 0));
        FOR_EACH (part, group) {
            Value *factor = build_index(b, 1);
            for (int64_t later = part + 1; later <= LAST(group); later++)
                factor = build_mul(b, factor, sizes.items[later]);
            view.axes[view.rank++] = (Axis){d, factor};
        }
    }
    return view;
}

static Values indices_in_source(Builder *b, View view, Values indices)
{
    for (int d = 0; d < view.rank; d++) {
        Axis axis = view.axes[d];
        Value **sum = &view.origin.items[axis.dimension];
        *sum = build_add(b, *sum, build_mul(b, indices.items[d], axis.factor));
    }
    return view.origin;
}

/* A product or a sum might not fit the type that the vectors have. */
static bool moves_vectors_unchanged(const Axis *axes, int count)
{
    for (int i = 0; i < count; i++)
        if (!is_constant_int(axes[i].factor, 1) ||
            (i && axes[i].dimension == axes[i - 1].dimension))
            return false;
    return true;
}

/* A dimension that the view leaves out gets zeros. */
static Values index_vectors_in_source(Builder *b, View view, Values given)
{
    const Axis *axes = &view.axes[view.rank - given.count];
    bool unchanged = moves_vectors_unchanged(axes, given.count);
    Type *type = given.items[0]->type;
    type = unchanged && type->element->sign == SIGNLESS ? type
                                                        : with_element(type, index_type(b->ctx));
    Values sums = {0};
    for (int d = axes[0].dimension; d < view.origin.count; d++)
        PUSH(b->arena, sums, build_zero(b, type));
    for (int i = 0; i < given.count; i++) {
        Value **sum = &sums.items[axes[i].dimension - axes[0].dimension];
        Value *term = build_int_cast(b, given.items[i], type->element, false);
        if (!unchanged)
            term = build_mul(b, term, build_splat(b, axes[i].factor, type));
        *sum = build_add(b, term, *sum);
    }
    return sums;
}

/* An access may rely on its elements being contiguous, within a row or from one row to the next.
 * They must then be contiguous in the source too. */
static bool can_address_source(Access access, View view)
{
    if (access.type == access.base->type->element)
        return true;
    if (view.rank == 0)
        return false;
    Type *source = view.source->type;
    Axis last = view.axes[view.rank - 1];
    bool keeps_rows = last.dimension == rank_of(source) - 1 && is_constant_int(last.factor, 1);
    if (may_run_into_other_rows(access))
        return keeps_rows && !source->layout;
    return access.index_vectors.count ||
           (rank_of(access.type) == 1 && keeps_rows && has_unit_inner_stride(source));
}

static Op *address_source(Builder *b, Op *op, View view)
{
    Access access = access_of(op);
    OpSpec spec = {
        .code = op_code(op), .results = types_of(b->ctx, op->results), .attrs = op->attrs};
    for (int slot = 0; slot < op->def->slots.operand_count; slot++) {
        const char *name = op->def->slots.values.items[slot].name;
        Values group = equal(name, "base")      ? VALUES(view.source)
                       : equal(name, "indices") ? indices_in_source(b, view, access.indices)
                       : equal(name, "index_vectors")
                           ? index_vectors_in_source(b, view, access.index_vectors)
                           : op_group(op, slot);
        PUSH_ALL(b->arena, spec.operands, group);
        PUSH(b->arena, spec.groups, group.count);
    }
    Op *folded = build_op(b, spec);
    /* That a view is small says nothing of its source. */
    set_attr(folded, SMALL_BASE_ATTR, NULL);
    replace_op(op, folded->results);
    return folded;
}

static void fold_views(Builder *b, Op *op, void *data)
{
    (void)data;
    while (is_access(op)) {
        Op *alias = access_base(op)->op;
        if (!is_op(alias, OP_MEMREF_SUBVIEW) && !is_op(alias, OP_MEMREF_EXPAND_SHAPE))
            return;
        View view =
            (is_op(alias, OP_MEMREF_SUBVIEW) ? describe_subview : describe_expansion)(b, alias);
        if (!can_address_source(access_of(op), view))
            return;
        op = b->before = address_source(b, op, view);
    }
}

void fold_memref_alias_ops(Op *module, const PassInput *input)
{
    rewrite_indexed_accesses(module, input, fold_views, NULL);
}
