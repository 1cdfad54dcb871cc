/* The views that `lower-memory-ops` turns into a `memref.reinterpret_cast`. */
#include <string.h>

#include "dialect/memref/hooks.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "text/syntax.h"

Ints transposed_order(const Op *op)
{
    Attr *map = op_attr(op, "permutation");
    int rank = rank_of(op_operand(op, 0)->type);
    Ints order = {0};
    bool is_map = map && map->kind == ATTR_AFFINE_MAP;
    for (int d = 0; is_map && d < map->elements.count; d++) {
        Attr *expr = map->elements.items[d];
        PUSH(op->ctx->arena, order, affine_kind(expr) == AFFINE_DIM ? affine_value(expr) : -1);
    }
    if (!is_map || map_dim_count(map) != rank || map_symbol_count(map) || order.count != rank ||
        !are_distinct_below(order, rank))
        op_error(op, "needs a map that permutes %d dimension%s", rank, plural(rank));
    return order;
}

Types infer_transposed(Op *op)
{
    Arena *arena = op->ctx->arena;
    Type *source = op_operand(op, 0)->type, key = *source;
    if (!is_memref(source) || source->unranked)
        op_error(op, "needs a ranked memref for 'source', not %s", type_text(source));
    Ints order = transposed_order(op);
    key.shape = permuted(arena, source->shape, order);
    key.layout = strided_attr(op->ctx, memref_offset(source),
                              permuted(arena, memref_strides(source), order));
    return only_type(unique_type(op->ctx, key));
}

void verify_memref_transpose(Op *op)
{
    Type *result = op_result(op)->type, *wanted = infer_transposed(op).items[0];
    verify_same_elements(op, wanted, result);
    if (!ints_equal(result->shape, wanted->shape) ||
        !ints_equal(memref_strides(result), memref_strides(wanted)) ||
        memref_offset(result) != memref_offset(wanted))
        op_error(op, "gives %s, not %s", type_text(wanted), type_text(result));
}

/* %source map dict? `:` type `to` type, where the map has no `affine_map<>` around it. */
void parse_memref_transpose(Parser *p, OpSpec *spec)
{
    Operand source = parse_operand(p);
    named_set(p->ctx, &spec->attrs, "permutation", parse_affine_map(p));
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    PUSH(p->arena, spec->operands, resolve(p, source, parse_type(p)));
    expect(p, "to");
    spec->results = only_type(parse_type(p));
}

void print_memref_transpose(Printer *p, Op *op)
{
    const char *map = attr_text(op_attr(op, "permutation")) + strlen("affine_map<");
    print(p, " ");
    print_value(p, op_operand(op, 0));
    append_format(&p->out, " %.*s", (int)strlen(map) - 1, map);
    print_attr_dict(p, op, NAMES("permutation"));
    append_format(&p->out, " : %s to %s", type_text(op_operand(op, 0)->type),
                  type_text(op_result(op)->type));
}

static void verify_no_layouts(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    if (from->layout || to->layout)
        op_error(op, "takes and gives a memref without a layout");
}

void verify_new_shape(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    Type *shape = op_named(op, "shape")->type;
    verify_same_elements(op, from, to);
    if (rank_of(shape) != 1 || !is_integer(shape->element) || shape->element->sign != SIGNLESS)
        op_error(op, "needs a shape of signless integers in one dimension, not %s",
                 type_text(shape));
    if (!to->unranked && shape->shape.items[0] != rank_of(to))
        op_error(op, "needs a shape of length %d for %s", rank_of(to), type_text(to));
}

void verify_memref_reshape(Op *op)
{
    verify_no_layouts(op);
    verify_new_shape(op);
}

void verify_byte_view(Op *op)
{
    Type *from = op_operand(op, 0)->type;
    if (rank_of(from) != 1 || from->element != int_type(op->ctx, 8))
        op_error(op, "needs a memref of i8 in one dimension, not %s", type_text(from));
    if (from->space != op_result(op)->type->space)
        op_error(op, "cannot change the memory space");
    verify_no_layouts(op);
    verify_dynamic_sizes(op);
}

void verify_space_cast(Op *op)
{
    Type moved = *op_operand(op, 0)->type, *to = op_result(op)->type;
    moved.space = to->space;
    if (unique_type(op->ctx, moved) != to)
        op_error(op, "can change only the memory space, so it cannot give %s", type_text(to));
}
