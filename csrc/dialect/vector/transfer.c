/* Reading and writing a box of a memref or a tensor, and viewing a memref as one of vectors. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/hooks.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "text/syntax.h"

/* The last dimensions of the base, in order. NULL if it has too few. */
static Attr *default_map(Type *base, Type *vector)
{
    int count = rank_of(vector) - rank_of(base->element);
    if (count < 0 || count > rank_of(base))
        return NULL;
    return projection_map(base->ctx, rank_of(base),
                          ints_iota(base->ctx->arena, count, rank_of(base) - count));
}

Ints map_dimensions(const Attr *map)
{
    Ints dimensions = {0};
    FOR_EACH (expr, map->elements)
        PUSH(map->ctx->arena, dimensions,
             affine_kind(expr) == AFFINE_DIM ? affine_value(expr) : BROADCAST_DIMENSION);
    return dimensions;
}

/* The vector's dimensions that are not broadcast, in the order of the base's. */
static Ints memory_order(Arena *arena, Ints dimensions, int base_rank)
{
    Ints order = {0};
    for (int axis = 0; axis < base_rank; axis++)
        for (int d = 0; d < dimensions.count; d++)
            if (dimensions.items[d] == axis)
                PUSH(arena, order, d);
    return order;
}

static Type *footprint_of(Type *vector, Ints order)
{
    return order.count ? select_dimensions(vector, order) : lanes_type(1, vector->element);
}

Transfer transfer_of(const Op *op)
{
    Arena *arena = op->ctx->arena;
    Transfer t = {.base = access_base(op),
                  .indices = access_indices(op),
                  .mask = op_named(op, "mask"),
                  .padding = op_named(op, "padding"),
                  .value = op_named(op, "value"),
                  .dimensions = map_dimensions(op_attr(op, "permutation_map")),
                  .in_bounds = op_ints(op, "in_bounds")};
    t.type = t.value ? t.value->type : op_result(op)->type;
    t.order = memory_order(arena, t.dimensions, rank_of(t.base->type));
    t.footprint = footprint_of(t.type, t.order);
    return t;
}

static Attr *bool_list_attr(Context *ctx, Ints values)
{
    Attrs elements = {0};
    FOR_EACH (value, values)
        PUSH(ctx->arena, elements, int_attr(bool_type(ctx), value != 0));
    return array_attr(ctx, elements);
}

Op *build_transfer(Builder *b, Transfer t)
{
    Context *ctx = b->ctx;
    Attrs exprs = {0};
    FOR_EACH (axis, t.dimensions)
        PUSH(b->arena, exprs,
             axis == BROADCAST_DIMENSION ? affine_leaf(ctx, AFFINE_CONSTANT, 0)
                                         : affine_leaf(ctx, AFFINE_DIM, axis));
    OpSpec spec = {.code = t.value ? OP_VECTOR_TRANSFER_WRITE : OP_VECTOR_TRANSFER_READ,
                   .operands = t.value ? VALUES(t.value, t.base) : VALUES(t.base),
                   .groups = t.value ? INTS(1, 1, t.indices.count, t.mask != NULL)
                                     : INTS(1, t.indices.count, 1, t.mask != NULL),
                   .results = t.value ? NO_TYPES : TYPES(t.type),
                   .attrs = NAMED({"permutation_map", affine_map(ctx, t.indices.count, 0, exprs)},
                                  {"in_bounds", bool_list_attr(ctx, t.in_bounds)})};
    PUSH_ALL(b->arena, spec.operands, t.indices);
    if (!t.value)
        PUSH(b->arena, spec.operands, t.padding);
    if (t.mask)
        PUSH(b->arena, spec.operands, t.mask);
    return build_op(b, spec);
}

Value *build_active_lanes(Builder *b, Transfer t)
{
    if (!ints_count(permuted(b->arena, t.in_bounds, t.order), false))
        return t.mask;
    Values bounds = {0};
    FOR_EACH (d, t.order) {
        int axis = (int)t.dimensions.items[d];
        PUSH(b->arena, bounds,
             t.in_bounds.items[d]
                 ? build_index(b, t.type->shape.items[d])
                 : build_sub(b, build_dim(b, t.base, axis), t.indices.items[axis]));
    }
    Value *inside = build_create_mask(b, t.footprint, bounds);
    return t.mask ? build_and(b, t.mask, inside) : inside;
}

Value *build_in_vector_order(Builder *b, Transfer t, Value *footprint)
{
    Type *type = with_element(t.type, footprint->type->element);
    if (t.order.count == 0)
        return build_splat(b, build_lane(b, footprint, 0), type);
    Ints layout = other_dimensions(b->arena, rank_of(type), t.order);
    PUSH_ALL(b->arena, layout, t.order);
    Value *spread = build_splat(b, footprint, select_dimensions(type, layout));
    return build_transpose(b, spread, memory_order(b->arena, layout, layout.count));
}

/* Verifying. */

Types infer_transfer_write(Op *op)
{
    Type *base = access_base(op)->type;
    return is_tensor(base) ? only_type(base) : NO_TYPES;
}

static void verify_map(Op *op, Type *base, Type *vector)
{
    Attr *map = op_attr(op, "permutation_map"), *zero = affine_leaf(op->ctx, AFFINE_CONSTANT, 0);
    int count = rank_of(vector) - rank_of(base->element);
    if (count < 0)
        op_error(op, "needs a vector of at least the rank of %s", type_text(base->element));
    if (map->elements.count != count)
        op_error(op, "needs a permutation_map with %d result%s for %s, not %d", count,
                 plural(count), type_text(vector), map->elements.count);
    if (map_symbol_count(map) || map_dim_count(map) != rank_of(base))
        op_error(op, "needs a permutation_map with the dimensions of %s, and no symbols",
                 type_text(base));
    Ints dimensions = map_dimensions(map);
    FOR_EACH (expr, map->elements) {
        if (expr == zero && is_op(op, OP_VECTOR_TRANSFER_WRITE))
            op_error(op, "cannot broadcast a dimension");
        if (expr != zero && affine_kind(expr) != AFFINE_DIM)
            op_error(op, "needs a permutation_map whose results are dimensions or 0");
        if (expr != zero && ints_count(dimensions, affine_value(expr)) > 1)
            op_error(op, "needs a permutation_map that uses no dimension twice");
    }

    Attrs flags = op_attr(op, "in_bounds")->elements;
    bool fits = flags.count == count;
    FOR_EACH (flag, flags)
        fits = fits && flag->kind == ATTR_CONSTANT && is_bool(flag->type);
    if (!fits)
        op_error(op, "needs true or false in 'in_bounds' for each result of its permutation_map");
}

void verify_transfer(Op *op)
{
    Type *base = access_base(op)->type;
    Value *stored = op_named(op, "value");
    verify_access(op);
    verify_map(op, base, stored ? stored->type : op_result(op)->type);
    Transfer t = transfer_of(op);
    if (stored)
        verify_inferred_results(op);
    if (!element_of(base->element)->width || row_bits(t.type) % row_bits(base->element))
        op_error(op, "needs the rows of %s to hold a whole number of those of %s",
                 type_text(t.type), type_text(base->element));
    if (t.mask && is_vector(base->element))
        op_error(op, "takes no mask on a base of vectors");
    if (t.mask && t.mask->type != mask_type_of(t.footprint))
        op_error(op, "needs a mask of type %s, not %s", type_text(mask_type_of(t.footprint)),
                 type_text(t.mask->type));
}

/* Syntax. */

static Type *parse_type_of_kind(Parser *p, bool of_vector)
{
    Loc loc = here(p);
    Type *type = parse_type(p);
    if (!is_shaped(type) || type->unranked || is_vector(type) != of_vector)
        parse_error(loc, "expected %s, not %s",
                    of_vector ? "a vector" : "a ranked memref or tensor", type_text(type));
    return type;
}

/* Fills in what the custom form may leave out, and returns the type of the mask. */
static Type *complete_attrs(Parser *p, NamedAttrs *attrs, Type *base, Type *vector, Loc loc)
{
    Attr *map = named_get(*attrs, "permutation_map");
    map = map ? map : default_map(base, vector);
    if (!map || map->kind != ATTR_AFFINE_MAP)
        parse_error(loc, "a transfer of %s on %s needs an affine map for 'permutation_map'",
                    type_text(vector), type_text(base));
    named_set(p->ctx, attrs, "permutation_map", map);
    if (!named_get(*attrs, "in_bounds"))
        named_set(p->ctx, attrs, "in_bounds",
                  bool_list_attr(p->ctx, ints_filled(p->arena, map->elements.count, false)));
    if (map->elements.count != rank_of(vector))
        return NULL;
    Ints order = memory_order(p->arena, map_dimensions(map), rank_of(base));
    return mask_type_of(footprint_of(vector, order));
}

/* read:  %base `[` indices `]` `,` %padding (`,` %mask)? dict? `:` base-type `,` vector-type
 * write: %value `,` %base `[` indices `]` (`,` %mask)? dict? `:` vector-type `,` base-type */
void parse_transfer(Parser *p, OpSpec *spec)
{
    bool writes = spec->code == OP_VECTOR_TRANSFER_WRITE;
    Loc loc = here(p);
    Operand data = {0};
    if (writes) {
        data = parse_operand(p);
        expect(p, ",");
    }
    Operand base = parse_operand(p);
    Operands indices = parse_operands_between(p, "[", "]");
    if (!writes) {
        expect(p, ",");
        data = parse_operand(p);
    }
    Operand mask = accept(p, ",") ? parse_operand(p) : (Operand){0};
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *first = parse_type_of_kind(p, writes);
    expect(p, ",");
    Type *second = parse_type_of_kind(p, !writes);
    Type *vector = writes ? first : second, *shaped = writes ? second : first;
    Type *mask_type = complete_attrs(p, &spec->attrs, shaped, vector, loc);

    if (writes)
        PUSH(p->arena, spec->operands, resolve(p, data, vector));
    PUSH(p->arena, spec->operands, resolve(p, base, shaped));
    FOR_EACH (index, indices)
        PUSH(p->arena, spec->operands, resolve(p, index, index_type(p->ctx)));
    if (!writes)
        PUSH(p->arena, spec->operands, resolve(p, data, shaped->element));
    if (mask.name)
        PUSH(p->arena, spec->operands, resolve(p, mask, mask_type));
    spec->groups = ints_copy(p->arena, INTS(1, 1, 1, mask.name != NULL));
    spec->groups.items[1 + writes] = indices.count;
    spec->results = writes ? NO_TYPES : only_type(vector);
}

void print_transfer(Printer *p, Op *op)
{
    Transfer t = transfer_of(op);
    print(p, " ");
    print_values(p, t.value ? VALUES(t.value, t.base) : VALUES(t.base));
    print(p, "[");
    print_values(p, t.indices);
    print(p, "]");
    for (int i = (t.value ? 2 : 1) + t.indices.count; i < op->operands.count; i++) {
        print(p, ", ");
        print_value(p, op_operand(op, i));
    }
    Names implied = {0};
    if (op_attr(op, "permutation_map") == default_map(t.base->type, t.type))
        PUSH(op->ctx->arena, implied, "permutation_map");
    if (ints_all(t.in_bounds, false))
        PUSH(op->ctx->arena, implied, "in_bounds");
    print_attr_dict(p, op, implied);
    print(p, " : ");
    print_types_of(p, t.value ? VALUES(t.value, t.base) : VALUES(t.base, op_result(op)));
}

/* Type casts. */

static Ints scalar_shape(Type *memref)
{
    Ints shape = SLICE(memref->shape, 0, rank_of(memref));
    PUSH_ALL(memref->ctx->arena, shape, memref->element->shape);
    return shape;
}

static bool is_row_major(Type *memref)
{
    return memref_offset(memref) == 0 && ints_equal(memref_strides(memref), lane_strides(memref));
}

Types infer_type_cast(Op *op)
{
    Type key = *op_operand(op, 0)->type;
    if (!is_memref(&key) || key.unranked || !has_static_shape(&key) || ints_count(key.shape, 0) ||
        scalar_shape(&key).count > MAX_RANK)
        op_error(op, "cannot view %s as one vector", type_text(&key));
    key.element = vector_type(scalar_shape(&key), element_of(key.element));
    key.shape = (Ints){0};
    key.layout = NULL;
    return only_type(unique_type(op->ctx, key));
}

void verify_type_cast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    if (!has_static_shape(from) || byte_size(from) == INT64_MAX)
        op_error(op, "needs a memref of static shape, not %s", type_text(from));
    if (!ints_equal(scalar_shape(from), scalar_shape(to)))
        op_error(op, "needs the same shape of scalars in %s and %s", type_text(from),
                 type_text(to));
    if (!is_row_major(from) || !is_row_major(to))
        op_error(op, "needs memrefs with the identity layout");
    if (from->space != to->space)
        op_error(op, "cannot change the memory space");
    verify_same_element(op, from->element, to->element);
}
