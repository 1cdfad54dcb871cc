#include <math.h>

#include "dialect/vector/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"

static const struct {
    OpCode on_ints, on_floats;
} combiners[] = {
    [KIND_ADD] = {OP_ARITH_ADDI, OP_ARITH_ADDF},
    [KIND_MUL] = {OP_ARITH_MULI, OP_ARITH_MULF},
    [KIND_MINUI] = {OP_ARITH_MINUI, OP_COUNT},
    [KIND_MINSI] = {OP_ARITH_MINSI, OP_COUNT},
    [KIND_MINNUMF] = {OP_COUNT, OP_ARITH_MINNUMF},
    [KIND_MAXUI] = {OP_ARITH_MAXUI, OP_COUNT},
    [KIND_MAXSI] = {OP_ARITH_MAXSI, OP_COUNT},
    [KIND_MAXNUMF] = {OP_COUNT, OP_ARITH_MAXNUMF},
    [KIND_AND] = {OP_ARITH_ANDI, OP_COUNT},
    [KIND_OR] = {OP_ARITH_ORI, OP_COUNT},
    [KIND_XOR] = {OP_ARITH_XORI, OP_COUNT},
    [KIND_MINIMUMF] = {OP_COUNT, OP_ARITH_MINIMUMF},
    [KIND_MAXIMUMF] = {OP_COUNT, OP_ARITH_MAXIMUMF},
};

OpCode combining_op(CombiningKind kind, const Type *element)
{
    return is_float(element)     ? combiners[kind].on_floats
           : is_integer(element) ? combiners[kind].on_ints
                                 : OP_COUNT;
}

int combining_kind_of(const Op *op)
{
    for (int kind = 0; kind < COUNT_OF(combiners); kind++)
        if (is_op(op, combiners[kind].on_ints) || is_op(op, combiners[kind].on_floats))
            return kind;
    return -1;
}

Attr *combining_identity(CombiningKind kind, Type *type)
{
    bool real = is_float(element_of(type));
    int64_t largest = (int64_t)(zero_extend(-1, element_of(type)->width) >> 1);
    switch (kind) {
    case KIND_ADD:
        return real ? float_attr(type, -0.0) : int_attr(type, 0);
    case KIND_MUL:
        return real ? float_attr(type, 1) : int_attr(type, 1);
    case KIND_MINUI:
    case KIND_AND:
        return int_attr(type, -1);
    case KIND_MINSI:
        return int_attr(type, largest);
    case KIND_MAXSI:
        return int_attr(type, ~largest);
    case KIND_MINNUMF:
    case KIND_MAXNUMF:
        return float_attr(type, NAN);
    case KIND_MINIMUMF:
    case KIND_MAXIMUMF:
        return float_attr(type, kind == KIND_MINIMUMF ? INFINITY : -INFINITY);
    default:
        return int_attr(type, 0);
    }
}

CombiningKind combining_kind(const Op *op)
{
    return op_attr(op, "kind") ? op_enum(op, "kind") : KIND_ADD;
}

void verify_kind(Op *op, Type *type)
{
    if (combining_op(combining_kind(op), element_of(type)) == OP_COUNT)
        op_error(op, "cannot apply <%s> to %s",
                 op_attr(op, "kind") ? dialect_attr_body(op_attr(op, "kind")) : "add",
                 type_text(element_of(type)));
}

void verify_reduction(Op *op)
{
    Type *type = op_operand(op, 0)->type;
    if (rank_of(type) > 1)
        op_error(op, "takes a vector of rank 0 or 1, not %s", type_text(type));
    verify_kind(op, type);
}

/* What is left of the op's source without these dimensions. */
static Type *verify_reduced(Op *op, Ints dimensions)
{
    Type *source = op_operand(op, 0)->type;
    verify_has_dimensions(op, source);
    verify_kind(op, source);
    if (!are_distinct_below(dimensions, rank_of(source)))
        op_error(op, "can reduce only dimensions of %s, each once", type_text(source));
    return select_dimensions(source, other_dimensions(op->ctx->arena, rank_of(source), dimensions));
}

void verify_multi_reduction(Op *op)
{
    Type *kept = verify_reduced(op, op_ints(op, "reduction_dims"));
    verify_types(op, "results", op->results, TYPES(rank_of(kept) ? kept : kept->element));
}

void verify_scan(Op *op)
{
    Type *kept = verify_reduced(op, INTS(op_int(op, "reduction_dim")));
    if (op_operand(op, 1)->type != kept)
        op_error(op, "needs an initial value of type %s, not %s", type_text(kept),
                 type_text(op_operand(op, 1)->type));
}

/* and(splat x) -> x, and so for or */
Fold fold_reduction(Op *op)
{
    Value *vector = op_operand(op, 0);
    Type *type = op_result(op)->type;
    int kind = op_enum(op, "kind");
    if ((kind != KIND_AND && kind != KIND_OR) || op_named(op, "acc"))
        return NO_FOLD;
    if (constant_of(vector) && is_splat(constant_of(vector)))
        return (Fold){.constant = constant_attr(type, constant_of(vector)->ints)};
    bool spread =
        defined_by(vector, OP_VECTOR_BROADCAST) && op_operand(vector->op, 0)->type == type;
    return (Fold){.value = spread ? op_operand(vector->op, 0) : NULL};
}

/* A reduction with one lane for each result -> that lane, combined with the accumulator */
bool simplify_reduction(Builder *b, Op *op)
{
    Value *source = op_operand(op, 0), *acc = op_named(op, "acc");
    Type *from = source->type, *to = op_result(op)->type;
    if (element_count(from) != element_count(to) || element_count(to) == INT64_MAX ||
        __builtin_popcount(from->scalable) != __builtin_popcount(to->scalable) ||
        from->element->sign != SIGNLESS)
        return false;
    Value *lanes = is_vector(to)
                       ? build_cast(b, OP_VECTOR_SHAPE_CAST, source, to)
                       : build_extract(b, source, ints_filled(b->arena, rank_of(from), 0));
    OpCode combiner = combining_op(combining_kind(op), from->element);
    replace_op_with(op, acc ? build_binary(b, combiner, acc, lanes) : lanes);
    return true;
}

static Value *build_reduction_of(Builder *b, CombiningKind kind, Values operands, Attr *flags)
{
    const AttrSlot *slot = &b->ctx->ops->by_code[OP_VECTOR_REDUCTION]->slots.attrs.items[0];
    return build_value(
        b, (OpSpec){.code = OP_VECTOR_REDUCTION,
                    .operands = operands,
                    .attrs = NAMED({"kind", enum_attr(b->ctx, slot, kind)}, {"fastmath", flags})});
}

Value *build_reduction(Builder *b, CombiningKind kind, Value *vector)
{
    Attr *any_order =
        is_float(vector->type->element) ? dialect_attr(b->ctx, "arith.fastmath", "reassoc") : NULL;
    return build_reduction_of(b, kind, VALUES(vector), any_order);
}

Value *build_ordered_reduction(Builder *b, CombiningKind kind, Value *vector, Value *acc)
{
    return build_reduction_of(b, kind, VALUES(vector, acc), NULL);
}
