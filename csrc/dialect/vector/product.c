/* Contractions and outer products. */
#include "dialect/vector/hooks.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

#define ITERATOR_TYPE "vector.iterator_type"

enum { LHS, RHS, ACC };

Ints contraction_dimensions(const Op *contract, int operand)
{
    return map_dimensions(op_attr(contract, "indexing_maps")->elements.items[operand]);
}

static int position_in(Ints dimensions, int64_t dimension)
{
    int position = dimensions.count - 1;
    while (position >= 0 && dimensions.items[position] != dimension)
        position--;
    return position;
}

Type *iteration_space(const Op *contract)
{
    Type *space = op_operand(contract, LHS)->type->element;
    for (int d = 0; d < op_attr(contract, "iterator_types")->elements.count; d++) {
        int operand = position_in(contraction_dimensions(contract, LHS), d) >= 0 ? LHS : RHS;
        int position = position_in(contraction_dimensions(contract, operand), d);
        if (position < 0)
            op_error(contract, "needs each iterator in 'lhs' or 'rhs', but d%d is in neither", d);
        space = with_dimension(space, op_operand(contract, operand)->type, position);
    }
    return space;
}

static void verify_indexing_map(Op *op, int operand, int iterators)
{
    Attr *map = op_attr(op, "indexing_maps")->elements.items[operand];
    const char *name = op->def->slots.values.items[operand].name;
    if (map->kind != ATTR_AFFINE_MAP || map_symbol_count(map) || map_dim_count(map) != iterators)
        op_error(op, "needs a map for '%s' with %d dimension%s and no symbols", name, iterators,
                 plural(iterators));
    if (map->elements.count != rank_of(op_operand(op, operand)->type))
        op_error(op, "needs a map with one result for each dimension of '%s'", name);
    if (!are_distinct_below(map_dimensions(map), iterators))
        op_error(op, "needs a map for '%s' whose results are distinct dimensions", name);
}

static void verify_iterators(Op *op, Attrs iterators)
{
    bool contracts = false;
    for (int d = 0; d < iterators.count; d++) {
        bool reduces = iterators.items[d] == dialect_attr(op->ctx, ITERATOR_TYPE, "reduction");
        if (!reduces && iterators.items[d] != dialect_attr(op->ctx, ITERATOR_TYPE, "parallel"))
            op_error(op, "needs iterator types that are parallel or reduction");
        bool in_both = ints_count(contraction_dimensions(op, LHS), d) &&
                       ints_count(contraction_dimensions(op, RHS), d);
        if (reduces && in_both && ints_count(contraction_dimensions(op, ACC), d))
            op_error(op, "cannot keep the reduction d%d in its result", d);
        contracts |= reduces && in_both;
    }
    if (!contracts)
        op_error(op, "needs a reduction over a dimension of both 'lhs' and 'rhs'");
}

void verify_contract(Op *op)
{
    Attrs iterators = op_attr(op, "iterator_types")->elements;
    Type *lhs = op_operand(op, LHS)->type, *acc = op_operand(op, ACC)->type;
    verify_same_element(op, lhs, op_operand(op, RHS)->type);
    if (lhs->element->sign != SIGNLESS || !is_number(lhs->element))
        op_error(op, "takes floats and signless integers, not %s", type_text(lhs->element));
    if (op_attr(op, "indexing_maps")->elements.count != op->operands.count)
        op_error(op, "needs three indexing maps");
    if (iterators.count > MAX_RANK)
        op_error(op, "takes at most %d iterators", MAX_RANK);
    for (int operand = LHS; operand <= ACC; operand++) {
        if (is_vector(op_operand(op, operand)->type))
            verify_has_dimensions(op, op_operand(op, operand)->type);
        verify_indexing_map(op, operand, iterators.count);
    }
    Type *space = iteration_space(op);
    verify_iterators(op, iterators);
    for (int operand = RHS; operand <= ACC; operand++) {
        Type *type = op_operand(op, operand)->type;
        Ints dimensions = contraction_dimensions(op, operand);
        for (int d = 0; d < dimensions.count; d++)
            if (!same_size(type, d, space, (int)dimensions.items[d]))
                op_error(op, "has operands that disagree on the size of d%lld",
                         (long long)dimensions.items[d]);
    }
    verify_kind(op, acc);
}

/* dict %lhs `,` %rhs `,` %acc dict? `:` type `,` type `into` type */
void parse_contract(Parser *p, OpSpec *spec)
{
    Loc loc = here(p);
    Attr *traits = parse_attr(p);
    if (traits->kind != ATTR_DICT)
        parse_error(loc, "expected a dictionary with indexing_maps and iterator_types");
    spec->attrs = dict_entries(traits);
    Operands operands = parse_operands(p);
    parse_attr_dict(p, &spec->attrs);
    Attr *iterators = named_get(spec->attrs, "iterator_types");
    if (iterators && iterators->kind == ATTR_ARRAY)
        named_set(p->ctx, &spec->attrs, "iterator_types",
                  strings_as_dialect_attrs(iterators, ITERATOR_TYPE));
    expect(p, ":");
    Types types = parse_types(p);
    expect(p, "into");
    PUSH(p->arena, types, parse_type(p));
    spec->operands = resolve_all(p, operands, types);
}

static Attr *explicit_kind(Op *op)
{
    return op_attr(op, "kind") ? op_attr(op, "kind") : dialect_attr(op->ctx, "vector.kind", "add");
}

void print_contract(Printer *p, Op *op)
{
    print(p, " ");
    append_dict(&p->out,
                NAMED({"indexing_maps", op_attr(op, "indexing_maps")},
                      {"iterator_types", dialect_attrs_as_strings(op_attr(op, "iterator_types"))},
                      {"kind", explicit_kind(op)}));
    print(p, " ");
    print_values(p, op->operands);
    print_attr_dict(p, op, NAMES("indexing_maps", "iterator_types", "kind"));
    print(p, " : ");
    print_types_of(p, SLICE(op->operands, LHS, ACC));
    print(p, " into ");
    print_types_of(p, op->results);
}

/* Outer products. */

Types infer_outerproduct(Op *op)
{
    Type *lhs = op_operand(op, LHS)->type, *rhs = op_operand(op, RHS)->type;
    if (!is_vector(lhs) || rank_of(lhs) != 1)
        op_error(op, "needs a 1-D vector for 'lhs', not %s", type_text(lhs));
    if (is_shaped(rhs) && (!is_vector(rhs) || rank_of(rhs) != 1))
        op_error(op, "needs a scalar or a 1-D vector for 'rhs', not %s", type_text(rhs));
    return only_type(is_vector(rhs) ? with_dimension(lhs, rhs, 0) : lhs);
}

void verify_outerproduct(Op *op)
{
    Type *lhs = op_operand(op, LHS)->type, *rhs = op_operand(op, RHS)->type;
    verify_inferred_results(op);
    verify_same_element(op, lhs, rhs);
    verify_kind(op, lhs);
    if (lhs->scalable && is_vector(rhs) && !rhs->scalable)
        op_error(op, "needs a scalable 'rhs', since 'lhs' is scalable");
}

/* %lhs `,` %rhs (`,` %acc)? dict? `:` type `,` type */
void parse_outerproduct(Parser *p, OpSpec *spec)
{
    Loc loc = here(p);
    Operands operands = parse_operands(p);
    if (operands.count < 2)
        parse_error(loc, "an outer product needs at least 2 operands");
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Types types = parse_types(p);
    spec->operands = resolve_all(p, SLICE(operands, LHS, ACC), types);
    bool both_1d = rank_of(types.items[LHS]) == 1 && rank_of(types.items[RHS]) == 1;
    for (int i = ACC; i < operands.count; i++)
        PUSH(p->arena, spec->operands,
             resolve(p, operands.items[i],
                     both_1d && is_vector(types.items[LHS]) && is_vector(types.items[RHS])
                         ? with_dimension(types.items[LHS], types.items[RHS], 0)
                         : NULL));
}

void print_outerproduct(Printer *p, Op *op)
{
    NamedAttrs attrs = {0};
    PUSH_ALL(op->ctx->arena, attrs, op->attrs);
    bool shows_kind = op_named(op, "acc") || combining_kind(op) != KIND_ADD;
    named_set(op->ctx, &attrs, "kind", shows_kind ? explicit_kind(op) : NULL);
    print(p, " ");
    print_values(p, op->operands);
    if (attrs.count) {
        print(p, " ");
        append_dict(&p->out, attrs);
    }
    print(p, " : ");
    print_types_of(p, SLICE(op->operands, LHS, ACC));
}
