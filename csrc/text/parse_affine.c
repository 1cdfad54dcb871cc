#include <ctype.h>

#include "ir/affine.h"
#include "text/parser.h"

typedef struct {
    Parser *p;
    Map names; /* to the dimension or symbol */
    bool takes_values;
    Operands dims, symbols;
} AffineParser;

static Attr *parse_sum(AffineParser *a);

static Attr *negated(Attr *expr)
{
    return affine_binary(AFFINE_MUL, expr, affine_leaf(expr->ctx, AFFINE_CONSTANT, -1));
}

/* %dimension | `symbol(` %symbol `)` */
static Attr *parse_value(AffineParser *a)
{
    Parser *p = a->p;
    bool is_symbol = accept(p, "symbol");
    if (is_symbol)
        expect(p, "(");
    Operand operand = parse_operand(p);
    if (is_symbol)
        expect(p, ")");
    Operands *known = is_symbol ? &a->symbols : &a->dims;
    int position = 0;
    while (position < known->count && known->items[position].name != operand.name)
        position++;
    if (position == known->count)
        PUSH(p->arena, *known, operand);
    return affine_leaf(p->ctx, is_symbol ? AFFINE_SYMBOL : AFFINE_DIM, position);
}

static bool has_dimension(const Attr *expr)
{
    FOR_EACH (operand, expr->elements)
        if (has_dimension(operand))
            return true;
    return affine_kind(expr) == AFFINE_DIM;
}

/* factor ::= integer | name | value | `-` factor | `(` sum `)` */
static Attr *parse_factor(AffineParser *a)
{
    Parser *p = a->p;
    Loc loc = here(p);
    Attr *expr;
    descend(p);
    if (accept(p, "-")) {
        expr = negated(parse_factor(a));
    } else if (accept(p, "(")) {
        expr = parse_sum(a);
        expect(p, ")");
    } else if (isdigit((unsigned char)peek(p))) {
        expr = affine_leaf(p->ctx, AFFINE_CONSTANT, parse_integer(p));
    } else if (a->takes_values) {
        expr = parse_value(a);
    } else {
        const char *name = parse_word(p);
        expr = map_get(&a->names, name);
        if (!expr)
            parse_error(loc, "'%s' is no dimension or symbol of this map", name);
    }
    ascend(p);
    return expr;
}

/* product ::= factor ((`*` | `mod` | `floordiv` | `ceildiv`) factor)* */
static Attr *parse_product(AffineParser *a)
{
    Parser *p = a->p;
    int depth = p->depth;
    for (Attr *expr = parse_factor(a);; descend(p)) {
        AffineKind kind = accept(p, "*")          ? AFFINE_MUL
                          : accept(p, "mod")      ? AFFINE_MOD
                          : accept(p, "floordiv") ? AFFINE_FLOORDIV
                          : accept(p, "ceildiv")  ? AFFINE_CEILDIV
                                                  : AFFINE_CONSTANT;
        if (kind == AFFINE_CONSTANT) {
            p->depth = depth;
            return expr;
        }
        Loc loc = here(p);
        Attr *factor = parse_factor(a);
        if (has_dimension(factor) && (kind != AFFINE_MUL || has_dimension(expr)))
            parse_error(loc, "an affine expression cannot %s by a dimension",
                        kind == AFFINE_MUL ? "multiply a dimension" : "divide");
        expr = affine_binary(kind, expr, factor);
    }
}

/* sum ::= product ((`+` | `-`) product)*, where each term makes the tree a level deeper. */
static Attr *parse_sum(AffineParser *a)
{
    Parser *p = a->p;
    int depth = p->depth;
    Attr *expr = parse_product(a);
    for (; peek(p) == '+' || peek(p) == '-'; descend(p)) {
        bool subtracts = *p->at++ == '-';
        Attr *term = parse_product(a);
        expr = affine_binary(AFFINE_ADD, expr, subtracts ? negated(term) : term);
    }
    p->depth = depth;
    return expr;
}

static int declare_names(AffineParser *a, AffineKind kind, const char *closer)
{
    int count = 0;
    for (; list_continues(a->p, count, closer); count++) {
        Loc loc = here(a->p);
        const char *name = parse_word(a->p);
        if (map_get(&a->names, name))
            parse_error(loc, "'%s' is declared twice", name);
        map_put(a->p->arena, &a->names, name, affine_leaf(a->p->ctx, kind, count));
    }
    return count;
}

static Attrs parse_results(AffineParser *a, const char *opener, const char *closer)
{
    Attrs results = {0};
    expect(a->p, opener);
    while (list_continues(a->p, results.count, closer))
        PUSH(a->p->arena, results, parse_sum(a));
    return results;
}

static Attr *map_of_values(AffineParser *a, Attrs results, Operands *operands)
{
    PUSH_ALL(a->p->arena, *operands, a->dims);
    PUSH_ALL(a->p->arena, *operands, a->symbols);
    return affine_map(a->p->ctx, a->dims.count, a->symbols.count, results);
}

Attr *parse_subscripts(Parser *p, Operands *operands)
{
    AffineParser a = {.p = p, .takes_values = true};
    return map_of_values(&a, parse_results(&a, "[", "]"), operands);
}

Attr *parse_joined_subscripts(Parser *p, const char *join, Operands *operands, Ints *groups)
{
    AffineParser a = {.p = p, .takes_values = true};
    Attrs results = {0};
    expect(p, "(");
    while (list_continues(p, groups->count, ")")) {
        int before = results.count;
        if (accept(p, join))
            PUSH_ALL(p->arena, results, parse_results(&a, "(", ")"));
        else
            PUSH(p->arena, results, parse_sum(&a));
        PUSH(p->arena, *groups, results.count - before);
    }
    return map_of_values(&a, results, operands);
}

/* `(` names `)` (`[` names `]`)? */
static void parse_declarations(AffineParser *a, int *dims, int *symbols)
{
    expect(a->p, "(");
    *dims = declare_names(a, AFFINE_DIM, ")");
    *symbols = accept(a->p, "[") ? declare_names(a, AFFINE_SYMBOL, "]") : 0;
}

Attr *parse_affine_map(Parser *p)
{
    AffineParser a = {.p = p};
    int dims, symbols;
    parse_declarations(&a, &dims, &symbols);
    expect(p, "->");
    return affine_map(p->ctx, dims, symbols, parse_results(&a, "(", ")"));
}

static Attr *difference(Attr *lhs, Attr *rhs)
{
    bool is_zero = rhs == affine_leaf(rhs->ctx, AFFINE_CONSTANT, 0);
    return is_zero ? lhs : affine_binary(AFFINE_ADD, lhs, negated(rhs));
}

/* constraint ::= sum (`>=` | `<=` | `==`) sum */
Attr *parse_affine_set(Parser *p)
{
    AffineParser a = {.p = p};
    int dims, symbols;
    parse_declarations(&a, &dims, &symbols);
    expect(p, ":");
    expect(p, "(");
    Attrs constraints = {0};
    Ints equalities = {0};
    while (list_continues(p, constraints.count, ")")) {
        Attr *lhs = parse_sum(&a);
        bool is_reversed = accept(p, "<="), is_equal = !is_reversed && accept(p, "==");
        if (!is_reversed && !is_equal && !accept(p, ">="))
            expected(p, "'>=', '<=' or '=='");
        Attr *rhs = parse_sum(&a);
        PUSH(p->arena, constraints, is_reversed ? difference(rhs, lhs) : difference(lhs, rhs));
        PUSH(p->arena, equalities, is_equal);
    }
    return affine_set(p->ctx, dims, symbols, constraints, equalities);
}
