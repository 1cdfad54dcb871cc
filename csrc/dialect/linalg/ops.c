#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

#define ITERATOR_TYPE "linalg.iterator_type"

/* Queries. */

bool is_linalg(const Op *op)
{
    return is_op(op, OP_LINALG_GENERIC) || is_op(op, OP_LINALG_FILL);
}

Values linalg_inputs(const Op *op)
{
    return op_group(op, 0);
}

Values linalg_outputs(const Op *op)
{
    return op_group(op, 1);
}

bool is_indexed(const Value *operand)
{
    return is_tensor(operand->type) || is_memref(operand->type);
}

static int indexed_rank(const Value *operand)
{
    return is_indexed(operand) ? rank_of(operand->type) : 0;
}

static Attr *iterator_attr(Context *ctx, const char *kind)
{
    return dialect_attr(ctx, ITERATOR_TYPE, kind);
}

static Attr *identity_map(int loops, const Value *operand)
{
    Context *ctx = operand->type->ctx;
    return projection_map(ctx, loops, ints_iota(ctx->arena, indexed_rank(operand), 0));
}

int loop_count(const Op *op)
{
    return is_op(op, OP_LINALG_FILL) ? rank_of(LAST(op->operands)->type)
                                     : op_attr(op, "iterator_types")->elements.count;
}

bool is_parallel_loop(const Op *op, int loop)
{
    return is_op(op, OP_LINALG_FILL) || op_attr(op, "iterator_types")->elements.items[loop] ==
                                            iterator_attr(op->ctx, "parallel");
}

Attr *indexing_map(const Op *op, int operand)
{
    return is_op(op, OP_LINALG_FILL) ? identity_map(loop_count(op), op_operand(op, operand))
                                     : op_attr(op, "indexing_maps")->elements.items[operand];
}

int axis_of_loop(const Attr *map, int loop)
{
    for (int axis = 0; axis < map->elements.count; axis++)
        if (map->elements.items[axis] == affine_leaf(map->ctx, AFFINE_DIM, loop))
            return axis;
    return -1;
}

bool visits_each_element_once(const Op *op, int operand)
{
    Attr *map = indexing_map(op, operand);
    bool permutes = map->elements.count == loop_count(op);
    for (int loop = 0; permutes && loop < loop_count(op); loop++)
        permutes = axis_of_loop(map, loop) >= 0;
    return permutes;
}

/* The first operand with an axis that this loop runs along, or -1. */
static int operand_of_loop(const Op *op, int loop)
{
    for (int i = 0; i < op->operands.count; i++)
        if (axis_of_loop(indexing_map(op, i), loop) >= 0)
            return i;
    return -1;
}

/* Builders. */

Values build_loop_sizes(Builder *b, const Op *op)
{
    Values sizes = {0};
    for (int loop = 0; loop < loop_count(op); loop++) {
        int i = operand_of_loop(op, loop);
        PUSH(b->arena, sizes,
             build_dim(b, op_operand(op, i), axis_of_loop(indexing_map(op, i), loop)));
    }
    return sizes;
}

static Types element_types(Context *ctx, Values operands)
{
    Types types = {0};
    FOR_EACH (operand, operands)
        PUSH(ctx->arena, types, is_indexed(operand) ? operand->type->element : operand->type);
    return types;
}

Op *build_elementwise(Builder *b, Values inputs, Values outputs)
{
    OpSpec spec = {.code = OP_LINALG_GENERIC, .groups = INTS(inputs.count, outputs.count)};
    PUSH_ALL(b->arena, spec.operands, inputs);
    PUSH_ALL(b->arena, spec.operands, outputs);
    int loops = rank_of(outputs.items[0]->type);
    Attrs maps = {0}, iterators = {0};
    FOR_EACH (operand, spec.operands)
        PUSH(b->arena, maps, identity_map(loops, operand));
    while (iterators.count < loops)
        PUSH(b->arena, iterators, iterator_attr(b->ctx, "parallel"));
    spec.attrs = NAMED({"indexing_maps", array_attr(b->ctx, maps)},
                       {"iterator_types", array_attr(b->ctx, iterators)});
    Op *op = build_op(b, spec);
    add_block(op, 0, element_types(b->ctx, op->operands));
    return op;
}

static Region *fill_body(Context *ctx, Loc loc, Values operands)
{
    Builder b = builder_at_end(create_block(ctx, element_types(ctx, operands)), loc);
    build_op(&b, (OpSpec){.code = OP_LINALG_YIELD,
                          .operands = SLICE(b.block->args, 0, operands.count > 0)});
    return region_of(b.block);
}

Op *build_fill(Builder *b, Value *value, Value *output)
{
    Values operands = VALUES(value, output);
    return build_op(b, (OpSpec){.code = OP_LINALG_FILL,
                                .operands = operands,
                                .groups = INTS(1, 1),
                                .regions = REGIONS(fill_body(b->ctx, b->loc, operands))});
}

/* Verifiers. */

static Types infer_from_outputs(Op *op)
{
    Types types = {0};
    FOR_EACH (output, linalg_outputs(op))
        if (is_tensor(output->type))
            PUSH(op->ctx->arena, types, output->type);
    return types;
}

static void verify_operands_and_body(Op *op)
{
    bool tensors = false, memrefs = false;
    FOR_EACH (operand, op->operands) {
        if (operand->type->unranked)
            op_error(op, "needs ranked operands, not %s", type_text(operand->type));
        tensors |= is_tensor(operand->type);
        memrefs |= is_memref(operand->type);
    }
    if (tensors && memrefs)
        op_error(op, "cannot take both tensors and memrefs");
    verify_types(op, "results", op->results, infer_from_outputs(op));
    Op *yield = verify_block(op, 0, element_types(op->ctx, op->operands), OP_LINALG_YIELD);
    verify_types(yield, "operands", yield->operands, element_types(op->ctx, linalg_outputs(op)));
}

static void verify_map(Op *op, int operand)
{
    Attr *map = indexing_map(op, operand);
    int loops = loop_count(op), rank = indexed_rank(op_operand(op, operand));
    if (map->kind != ATTR_AFFINE_MAP || map_dim_count(map) != loops || map_symbol_count(map) ||
        map->elements.count != rank)
        op_error(op, "needs an affine map from %d loop%s to %d dimension%s for operand %d, not %s",
                 loops, plural(loops), rank, plural(rank), operand, attr_text(map));
}

static void verify_loop_size(Op *op, int loop)
{
    if (operand_of_loop(op, loop) < 0)
        op_error(op, "cannot tell the size of loop %d: no map has d%d as a result", loop, loop);
    int64_t known = DYNAMIC;
    for (int i = 0; i < op->operands.count; i++) {
        Attrs exprs = indexing_map(op, i)->elements;
        for (int axis = 0; axis < exprs.count; axis++) {
            int64_t size = op_operand(op, i)->type->shape.items[axis];
            if (exprs.items[axis] != affine_leaf(op->ctx, AFFINE_DIM, loop) || size == DYNAMIC)
                continue;
            if (!may_equal(known, size))
                op_error(op, "needs size %lld in dimension %d of operand %d, not %lld",
                         (long long)known, axis, i, (long long)size);
            known = size;
        }
    }
}

static void verify_generic(Op *op)
{
    if (loop_count(op) > MAX_RANK)
        op_error(op, "takes at most %d loops", MAX_RANK);
    FOR_EACH (iterator, op_attr(op, "iterator_types")->elements)
        if (iterator != iterator_attr(op->ctx, "parallel") &&
            iterator != iterator_attr(op->ctx, "reduction"))
            op_error(op, "needs parallel or reduction for an iterator type, not %s",
                     attr_text(iterator));
    verify_operands_and_body(op);
    if (op_attr(op, "indexing_maps")->elements.count != op->operands.count)
        op_error(op, "needs one indexing map for each of its %d operands", op->operands.count);
    for (int i = 0; i < op->operands.count; i++)
        verify_map(op, i);
    for (int loop = 0; loop < loop_count(op); loop++)
        verify_loop_size(op, loop);
}

static void verify_fill(Op *op)
{
    if (linalg_inputs(op).count != 1 || linalg_outputs(op).count != 1)
        op_error(op, "takes one input and one output");
    verify_types(op, "inputs", linalg_inputs(op), element_types(op->ctx, linalg_outputs(op)));
    verify_operands_and_body(op);
    Block *body = op_block(op, 0);
    if (body->first != body->last || op_operand(body->last, 0) != body->args.items[0])
        op_error(op, "needs a body that only yields its input");
}

static void verify_index(Op *op)
{
    int loops = loop_count(verify_parent(op, OP_LINALG_GENERIC));
    if (op_int(op, "dim") < 0 || op_int(op, "dim") >= loops)
        op_error(op, "asks for loop %lld of %d", (long long)op_int(op, "dim"), loops);
}

static void verify_yield(Op *op)
{
    if (!is_op(parent_op(op), OP_LINALG_FILL))
        verify_parent(op, OP_LINALG_GENERIC);
}

/* One that only gives tensors, none of which is used -> nothing */
static bool erase_if_unused(Builder *b, Op *op)
{
    (void)b;
    if (op->results.count == 0 || !results_are_unused(op))
        return false;
    FOR_EACH_OP (inner, op_block(op, 0))
        if (effects_of(inner) & LASTING_EFFECTS)
            return false;
    erase_op(op);
    return true;
}

/* Syntax. */

/* (`ins` `(` values `:` types `)`)? (`outs` `(` values `:` types `)`)? */
static void parse_ins_and_outs(Parser *p, OpSpec *spec)
{
    Names keywords = NAMES("ins", "outs");
    FOR_EACH (keyword, keywords) {
        Operands operands = {0};
        if (accept(p, keyword)) {
            expect(p, "(");
            operands = parse_operands(p);
            Types types = accept(p, ":") ? parse_types(p) : NO_TYPES;
            PUSH_ALL(p->arena, spec->operands, resolve_all(p, operands, types));
            expect(p, ")");
        }
        PUSH(p->arena, spec->groups, operands.count);
    }
}

static void print_ins_and_outs(Printer *p, Op *op)
{
    for (int slot = 0; slot < 2; slot++) {
        if (op_group(op, slot).count == 0)
            continue;
        print(p, slot ? " outs(" : " ins(");
        print_values(p, op_group(op, slot));
        print(p, " : ");
        print_types_of(p, op_group(op, slot));
        print(p, ")");
    }
}

/* dict ins-and-outs (`attrs` `=` dict)? region (`->` types)?, with iterator types as strings */
static void parse_generic(Parser *p, OpSpec *spec)
{
    Loc loc = here(p);
    Attr *dict = parse_attr(p);
    Attr *written = dict->kind == ATTR_DICT ? dict_get(dict, "iterator_types") : NULL;
    if (!written || written->kind != ATTR_ARRAY)
        parse_error(loc, "expected a dictionary with a list of iterator_types");
    spec->attrs = dict_entries(dict);
    named_set(p->ctx, &spec->attrs, "iterator_types",
              strings_as_dialect_attrs(written, ITERATOR_TYPE));
    parse_ins_and_outs(p, spec);
    if (accept(p, "attrs")) {
        expect(p, "=");
        parse_attr_dict(p, &spec->attrs);
    }
    PUSH(p->arena, spec->regions, parse_region(p, (Operands){0}, false));
    spec->results = parse_arrow(p);
}

static void print_generic(Printer *p, Op *op)
{
    Context *ctx = op->ctx;
    Names own = NAMES("doc", "indexing_maps", "iterator_types", "library_call");
    NamedAttrs shown = {0};
    FOR_EACH (name, own)
        named_set(ctx, &shown, name, op_attr(op, name));
    named_set(ctx, &shown, "iterator_types",
              dialect_attrs_as_strings(op_attr(op, "iterator_types")));
    print(p, " ");
    append_dict(&p->out, shown);
    print_ins_and_outs(p, op);
    print(p, op->attrs.count > shown.count ? " attrs =" : "");
    print_attr_dict(p, op, own);
    print(p, " ");
    print_region(p, op->regions.items[0], 0);
    print_arrow(p, op);
}

/* dict? ins-and-outs (`->` type)? */
static void parse_fill(Parser *p, OpSpec *spec)
{
    Loc loc = here(p);
    parse_attr_dict(p, &spec->attrs);
    parse_ins_and_outs(p, spec);
    PUSH(p->arena, spec->regions, fill_body(p->ctx, loc, spec->operands));
    spec->results = parse_arrow(p);
}

static void print_fill(Printer *p, Op *op)
{
    print_attr_dict(p, op, NO_NAMES);
    print_ins_and_outs(p, op);
    print_arrow(p, op);
}

#define OP DEFINE_OP
#include "dialect/linalg/ops.def"
