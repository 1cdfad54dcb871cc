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

Attr *parse_subscripts(Parser *p, Operands *operands)
{
    AffineParser a = {.p = p, .takes_values = true};
    Attrs results = parse_results(&a, "[", "]");
    PUSH_ALL(p->arena, *operands, a.dims);
    PUSH_ALL(p->arena, *operands, a.symbols);
    return affine_map(p->ctx, a.dims.count, a.symbols.count, results);
}

Attr *parse_affine_map(Parser *p)
{
    AffineParser a = {.p = p};
    expect(p, "(");
    int dims = declare_names(&a, AFFINE_DIM, ")");
    int symbols = accept(p, "[") ? declare_names(&a, AFFINE_SYMBOL, "]") : 0;
    expect(p, "->");
    return affine_map(p->ctx, dims, symbols, parse_results(&a, "(", ")"));
}
