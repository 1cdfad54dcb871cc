/* Any index value may be a dimension or a symbol here; MLIR is stricter. */
#include "dialect/affine/affine.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/scf/syntax.h"
#include "dialect/vector/vector.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "ir/verify.h"

static void verify_operands(Op *op, const char *name, Values operands)
{
    Attr *map = op_attr(op, name);
    int needed = map_dim_count(map) + map_symbol_count(map);
    if (operands.count != needed)
        op_error(op, "needs %d operand%s for its '%s', not %d", needed, plural(needed), name,
                 operands.count);
    if (map->elements.count == 0 && !op_named(op, "base") && !op_named(op, "array") &&
        map->kind == ATTR_AFFINE_MAP)
        op_error(op, "needs a '%s' that has a result", name);
}

/* (map | set) `(` dimensions `)` (`[` symbols `]`)? */
static Attr *parse_applied(Parser *p, OpSpec *spec, AttrKind kind)
{
    Loc loc = here(p);
    Attr *map = parse_attr(p);
    const char *noun = kind == ATTR_AFFINE_MAP ? "map" : "set";
    if (map->kind != kind)
        parse_error(loc, "expected an affine %s, found %s", noun, attr_text(map));
    Operands operands = parse_operands_between(p, "(", ")");
    if (operands.count != map_dim_count(map))
        parse_error(loc, "this %s has %d dimension%s, but gets %d", noun, map_dim_count(map),
                    plural(map_dim_count(map)), operands.count);
    if (accept(p, "[")) {
        PUSH_ALL(p->arena, operands, parse_operands(p));
        expect(p, "]");
    }
    PUSH_ALL(p->arena, spec->operands, resolve_indices(p, operands));
    return map;
}

static void print_applied_map(Printer *p, Attr *map, Values operands)
{
    int dims = map_dim_count(map);
    append_format(&p->out, "%s(", attr_text(map));
    print_values(p, SLICE(operands, 0, dims));
    print(p, operands.count > dims ? ")[" : ")");
    print_values(p, SLICE(operands, dims, operands.count));
    print(p, operands.count > dims ? "]" : "");
}

/* apply, min and max */

static void verify_application(Op *op)
{
    verify_operands(op, "map", op->operands);
    if (is_op(op, OP_AFFINE_APPLY) && op_attr(op, "map")->elements.count != 1)
        op_error(op, "needs a map with one result");
}

/* A map of constants -> a constant;  a map whose one result is an operand -> that operand */
static bool evaluate_application(Builder *b, Op *op)
{
    Attrs results = op_attr(op, "map")->elements;
    bool is_leaf = results.count == 1 && results.items[0]->elements.count == 0;
    FOR_EACH (operand, op->operands)
        if (!is_leaf && !constant_of(operand))
            return false;
    replace_op_with(op, build_applied(b, op));
    return true;
}

static void parse_application(Parser *p, OpSpec *spec)
{
    named_set(p->ctx, &spec->attrs, "map", parse_applied(p, spec, ATTR_AFFINE_MAP));
    parse_attr_dict(p, &spec->attrs);
}

static void print_application(Printer *p, Op *op)
{
    print(p, " ");
    print_applied_map(p, op_attr(op, "map"), op->operands);
    print_attr_dict(p, op, NAMES("map"));
}

/* for */

static const struct {
    const char *before, *join, *map;
} bounds[] = {{"=", "max", "lowerBoundMap"}, {"to", "min", "upperBoundMap"}};

static Types infer_for(Op *op)
{
    return types_of(op->ctx, op_named_group(op, "inits"));
}

static void verify_for(Op *op)
{
    for (int side = 0; side < COUNT_OF(bounds); side++)
        verify_operands(op, bounds[side].map, op_group(op, side));
    if (op_attr(op, "step")->type != index_type(op->ctx) || op_int(op, "step") <= 0)
        op_error(op, "needs a positive step of type index");
    Types carried = infer_for(op), args = TYPES(index_type(op->ctx));
    PUSH_ALL(op->ctx->arena, args, carried);
    verify_types(op, "results", op->results, carried);
    Op *yield = verify_block(op, 0, args, OP_AFFINE_YIELD);
    verify_types(yield, "operands", yield->operands, carried);
}

static void verify_yield(Op *op)
{
    if (!is_op(parent_op(op), OP_AFFINE_IF) && !is_op(parent_op(op), OP_AFFINE_PARALLEL))
        verify_parent(op, OP_AFFINE_FOR);
}

static Attr *leaf_map(Context *ctx, AffineKind kind, int64_t value)
{
    return affine_map(ctx, 0, kind == AFFINE_SYMBOL, ATTRS(affine_leaf(ctx, kind, value)));
}

/* integer | %symbol | join? applied-map */
static Attr *parse_bound(Parser *p, OpSpec *spec, const char *join)
{
    bool joins = accept(p, join);
    Loc loc = here(p);
    if (peek(p) == '%') {
        PUSH(p->arena, spec->operands, resolve(p, parse_operand(p), index_type(p->ctx)));
        return leaf_map(p->ctx, AFFINE_SYMBOL, 0);
    }
    if (peek(p) != '#' && !looking_at(p, "affine_map"))
        return leaf_map(p->ctx, AFFINE_CONSTANT, parse_integer(p));
    Attr *map = parse_applied(p, spec, ATTR_AFFINE_MAP);
    if (map->elements.count > 1 && !joins)
        parse_error(loc, "a bound with several results needs '%s' before it", join);
    return map;
}

static void print_bound(Printer *p, Attr *map, Values operands, const char *join)
{
    Attr *first = map->elements.items[0];
    if (map->elements.count > 1)
        append_format(&p->out, "%s ", join);
    if (map == leaf_map(map->ctx, AFFINE_SYMBOL, 0))
        print_values(p, operands);
    else if (!operands.count && map->elements.count == 1 && affine_kind(first) == AFFINE_CONSTANT)
        append_format(&p->out, "%lld", (long long)affine_value(first));
    else
        print_applied_map(p, map, operands);
}

/* %i `=` bound `to` bound (`step` integer)? iter-args? region dict? */
static void parse_for(Parser *p, OpSpec *spec)
{
    Operands args = {0};
    PUSH(p->arena, args, parse_operand(p));
    LAST(args).type = index_type(p->ctx);
    parse_location(p, &LAST(args).loc);
    for (int side = 0; side < COUNT_OF(bounds); side++) {
        int before = spec->operands.count;
        expect(p, bounds[side].before);
        named_set(p->ctx, &spec->attrs, bounds[side].map, parse_bound(p, spec, bounds[side].join));
        PUSH(p->arena, spec->groups, spec->operands.count - before);
    }
    int64_t step = accept(p, "step") ? parse_integer(p) : 1;
    named_set(p->ctx, &spec->attrs, "step", int_attr(index_type(p->ctx), step));
    PUSH_ALL(p->arena, spec->operands, parse_iter_args(p, spec, &args));
    PUSH(p->arena, spec->groups, spec->results.count);
    parse_body(p, spec, args, OP_AFFINE_YIELD);
    parse_attr_dict(p, &spec->attrs);
}

static void print_for(Printer *p, Op *op)
{
    print(p, " ");
    print_value(p, for_counter(op));
    for (int side = 0; side < COUNT_OF(bounds); side++) {
        append_format(&p->out, " %s ", bounds[side].before);
        print_bound(p, op_attr(op, bounds[side].map), op_group(op, side), bounds[side].join);
    }
    if (op_int(op, "step") != 1)
        append_format(&p->out, " step %lld", (long long)op_int(op, "step"));
    print_iter_args(p, op);
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL | OMIT_EMPTY_TERMINATOR);
    print_attr_dict(p, op, NAMES("lowerBoundMap", "upperBoundMap", "step"));
}

/* load and store */

static void verify_subscripts(Op *op)
{
    int rank = rank_of(access_base(op)->type), given = op_attr(op, "map")->elements.count;
    verify_operands(op, "map", op_named_group(op, "operands"));
    if (given != rank)
        op_error(op, "needs %d subscript%s, not %d", rank, plural(rank), given);
}

/* (%value `,`)? %base `[` expressions `]` dict? `:` type (`,` vector-type)? */
static void parse_access(Parser *p, OpSpec *spec)
{
    Operands leading = parse_operands(p), operands = {0};
    named_set(p->ctx, &spec->attrs, "map", parse_subscripts(p, &operands));
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *type = parse_type(p);
    Type *data = element_of(type);
    if (spec->code == OP_AFFINE_VECTOR_LOAD || spec->code == OP_AFFINE_VECTOR_STORE) {
        expect(p, ",");
        data = parse_type(p);
    }
    bool is_store = spec->code == OP_AFFINE_STORE || spec->code == OP_AFFINE_VECTOR_STORE;
    spec->operands = resolve_all(p, leading, is_store ? TYPES(data, type) : TYPES(type));
    spec->results = is_store ? NO_TYPES : only_type(data);
    PUSH_ALL(p->arena, spec->operands, resolve_indices(p, operands));
}

static void print_access(Printer *p, Op *op)
{
    Values operands = op_named_group(op, "operands");
    print(p, " ");
    print_values(p, SLICE(op->operands, 0, op->operands.count - operands.count));
    print_subscripts(p, op_attr(op, "map"), operands);
    print_attr_dict(p, op, NAMES("map"));
    append_format(&p->out, " : %s", type_text(access_base(op)->type));
    if (is_op(op, OP_AFFINE_VECTOR_LOAD) || is_op(op, OP_AFFINE_VECTOR_STORE))
        append_format(&p->out, ", %s", type_text(access_of(op).type));
}

static void verify_vector_subscripts(Op *op)
{
    verify_subscripts(op);
    verify_accessed_vector(op);
}

/* prefetch */

static void verify_prefetch(Op *op)
{
    verify_operands(op, "map", op_named_group(op, "operands"));
    verify_prefetch_hints(op, op_attr(op, "map")->elements.count);
}

/* %array `[` expressions `]` hints */
static void parse_prefetch(Parser *p, OpSpec *spec)
{
    Operand array = parse_operand(p);
    Operands operands = {0};
    named_set(p->ctx, &spec->attrs, "map", parse_subscripts(p, &operands));
    PUSH(p->arena, spec->operands, resolve(p, array, parse_prefetch_hints(p, spec)));
    PUSH_ALL(p->arena, spec->operands, resolve_indices(p, operands));
}

static void print_prefetch(Printer *p, Op *op)
{
    print(p, " ");
    print_value(p, op_operand(op, 0));
    print_subscripts(p, op_attr(op, "map"), op_named_group(op, "operands"));
    print_prefetch_hints(p, op);
}

/* if */

static void verify_affine_if(Op *op)
{
    if (op_attr(op, "condition")->kind != ATTR_AFFINE_SET)
        op_error(op, "needs an affine set as its condition");
    verify_operands(op, "condition", op->operands);
    verify_if(op);
}

/* applied-set branches */
static void parse_if(Parser *p, OpSpec *spec)
{
    named_set(p->ctx, &spec->attrs, "condition", parse_applied(p, spec, ATTR_AFFINE_SET));
    parse_branches(p, spec, OP_AFFINE_YIELD);
}

static void print_if(Printer *p, Op *op)
{
    print(p, " ");
    print_applied_map(p, op_attr(op, "condition"), op->operands);
    print_branches(p, op, NAMES("condition"));
}

/* linearize_index and delinearize_index */

static Types infer_coordinates(Op *op)
{
    Attr *basis = op_attr(op, "static_basis");
    Types types = {0};
    while (basis && types.count < basis->ints.count)
        PUSH(op->ctx->arena, types, index_type(op->ctx));
    return types;
}

static void verify_basis(Op *op)
{
    Ints basis = op_ints(op, "static_basis");
    int rank = (is_op(op, OP_AFFINE_LINEARIZE_INDEX) ? op_group(op, 0) : op->results).count;
    if (rank == 0 || (rank != basis.count && rank != basis.count + 1))
        op_error(op, "needs a coordinate for each size in its basis, or one more, not %d", rank);
    verify_mixed(op, "basis", basis.count);
    FOR_EACH (size, basis)
        if (size <= 0 && size != DYNAMIC)
            op_error(op, "needs positive sizes in its basis, not %lld", (long long)size);
}

#define OP DEFINE_OP
#include "dialect/affine/ops.def"
