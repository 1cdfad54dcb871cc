/* `affine.parallel`. On each side, one map gives the bounds of all counters, and a list says how
 * many of its results are joined for each counter. The lower side's operands come first. */
#include "dialect/affine/affine.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/syntax.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "ir/verify.h"

#include <string.h>

static const struct {
    const char *before, *join, *map, *groups;
    OpCode code;
} sides[] = {{"=", "max", "lowerBoundsMap", "lowerBoundsGroups", OP_ARITH_MAXSI},
             {"to", "min", "upperBoundsMap", "upperBoundsGroups", OP_ARITH_MINSI}};

static int operand_count(const Op *op, int side)
{
    return map_dim_count(op_attr(op, sides[side].map)) +
           map_symbol_count(op_attr(op, sides[side].map));
}

static Values operands_of(const Op *op, int side)
{
    int split = operand_count(op, 0);
    return side ? SLICE(op->operands, split, op->operands.count) : SLICE(op->operands, 0, split);
}

/* A map for each counter. */
static Attrs split_map(const Op *op, int side)
{
    Attr *map = op_attr(op, sides[side].map), *groups = op_attr(op, sides[side].groups);
    Attrs maps = {0};
    for (int start = 0; maps.count < element_count(groups->type);) {
        int end = start + (int)constant_bits(groups, maps.count);
        PUSH(op->ctx->arena, maps,
             affine_map(op->ctx, map_dim_count(map), map_symbol_count(map),
                        SLICE(map->elements, start, end)));
        start = end;
    }
    return maps;
}

Values build_parallel_bounds(Builder *b, const Op *op, int side)
{
    Attrs maps = split_map(op, side);
    Values bounds = {0};
    FOR_EACH (map, maps)
        PUSH(b->arena, bounds,
             build_joined_results(b, sides[side].code, map, operands_of(op, side)));
    return bounds;
}

static void verify_side(Op *op, int side, int rank)
{
    Attr *groups = op_attr(op, sides[side].groups);
    bool fits = groups->type == tensor_type(INTS(rank), int_type(op->ctx, 32));
    int64_t left = op_attr(op, sides[side].map)->elements.count;
    for (int d = 0; fits && d < rank; d++) {
        fits = constant_bits(groups, d) > 0;
        left -= constant_bits(groups, d);
    }
    if (!fits || left != 0)
        op_error(op, "needs %s bound for each of its %d step%s", side ? "an upper" : "a lower",
                 rank, plural(rank));
}

void verify_affine_parallel(Op *op)
{
    Ints steps = op_ints(op, "steps"), kinds = op_ints(op, "reductions");
    Types counters = {0};
    if (steps.count > MAX_RANK)
        op_error(op, "takes at most %d counters", MAX_RANK);
    FOR_EACH (step, steps) {
        if (step <= 0)
            op_error(op, "needs positive steps, not %lld", (long long)step);
        PUSH(op->ctx->arena, counters, index_type(op->ctx));
    }
    for (int side = 0; side < COUNT_OF(sides); side++)
        verify_side(op, side, steps.count);
    if (op->operands.count != operand_count(op, 0) + operand_count(op, 1))
        op_error(op, "needs an operand for each dimension and symbol of its maps");
    if (kinds.count != op->results.count)
        op_error(op, "needs one reduction for each result");
    FOR_EACH (result, op->results)
        if (atomic_combiner(kinds.items[result->position], result->type) == OP_COUNT)
            op_error(op, "has a reduction that does not apply to %s", type_text(result->type));
    Op *yield = verify_block(op, 0, counters, OP_AFFINE_YIELD);
    verify_types(yield, "operands", yield->operands, types_of(op->ctx, op->results));
}

/* Reductions have the kinds of an atomic update. */
static const AttrSlot *kind_slot(const Context *ctx)
{
    return find_attr_slot(&ctx->ops->by_code[OP_MEMREF_ATOMIC_RMW]->slots, "kind", strlen("kind"));
}

static void parse_side(Parser *p, OpSpec *spec, int side)
{
    Operands operands = {0};
    Ints groups = {0};
    expect(p, sides[side].before);
    named_set(p->ctx, &spec->attrs, sides[side].map,
              parse_joined_subscripts(p, sides[side].join, &operands, &groups));
    named_set(p->ctx, &spec->attrs, sides[side].groups,
              constant_attr(tensor_type(INTS(groups.count), int_type(p->ctx, 32)), groups));
    PUSH_ALL(p->arena, spec->operands, resolve_indices(p, operands));
}

/* counters `=` bounds `to` bounds (`step` `(` integers `)`)? (`reduce` `(` strings `)`)?
 * (`->` types)? region dict? */
void parse_affine_parallel(Parser *p, OpSpec *spec)
{
    Operands counters = parse_counters(p);
    for (int side = 0; side < COUNT_OF(sides); side++)
        parse_side(p, spec, side);
    Ints steps = ints_filled(p->arena, counters.count, 1);
    if (accept(p, "step"))
        steps = parse_mixed(p, "(", ")", &(Operands){0})->ints;
    Attrs kinds = {0};
    if (accept(p, "reduce")) {
        expect(p, "(");
        while (list_continues(p, kinds.count, ")"))
            PUSH(p->arena, kinds, parse_slot_attr(p, kind_slot(p->ctx)));
    }
    named_set(p->ctx, &spec->attrs, "steps", int_list_attr(p->ctx, steps));
    named_set(p->ctx, &spec->attrs, "reductions", array_attr(p->ctx, kinds));
    spec->results = parse_arrow(p);
    parse_body(p, spec, counters, OP_AFFINE_YIELD);
    parse_attr_dict(p, &spec->attrs);
}

static void print_side(Printer *p, Op *op, int side)
{
    Attrs maps = split_map(op, side);
    append_format(&p->out, " %s (", sides[side].before);
    for (int d = 0; d < maps.count; d++) {
        bool joins = maps.items[d]->elements.count > 1;
        append_format(&p->out, "%s%s%s", d ? ", " : "", joins ? sides[side].join : "",
                      joins ? "(" : "");
        print_map_results(p, maps.items[d], operands_of(op, side));
        print(p, joins ? ")" : "");
    }
    print(p, ")");
}

void print_affine_parallel(Printer *p, Op *op)
{
    Ints kinds = op_ints(op, "reductions");
    print_tuple(p, "", op_block(op, 0)->args);
    for (int side = 0; side < COUNT_OF(sides); side++)
        print_side(p, op, side);
    if (!ints_all(op_ints(op, "steps"), 1))
        print_mixed(p, " step (", ")", NO_VALUES, op_ints(op, "steps"));
    for (int i = 0; i < kinds.count; i++)
        append_format(&p->out, "%s\"%s\"", i ? ", " : " reduce (",
                      kind_slot(op->ctx)->cases.items[kinds.items[i]]);
    print(p, kinds.count ? ")" : "");
    print_parenthesized_arrow(p, op->results);
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL | OMIT_EMPTY_TERMINATOR);
    print_attr_dict(
        p, op,
        NAMES(sides[0].map, sides[0].groups, sides[1].map, sides[1].groups, "steps", "reductions"));
}
