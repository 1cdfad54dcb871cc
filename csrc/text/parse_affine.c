#include <ctype.h>

#include "ir/affine.h"
#include "text/parser.h"

typedef struct {
    Parser *p;
    Map names; /* to the dimension or symbol */
} AffineParser;

static Attr *parse_sum(AffineParser *a);

static Attr *negated(Attr *expr)
{
    return affine_binary(AFFINE_MUL, expr, affine_leaf(expr->ctx, AFFINE_CONSTANT, -1));
}

/* factor ::= integer | name | `-` factor | `(` sum `)` */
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
        expr = affine_binary(kind, expr, parse_factor(a));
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

Attr *parse_affine_map(Parser *p)
{
    AffineParser a = {.p = p};
    expect(p, "(");
    int dims = declare_names(&a, AFFINE_DIM, ")");
    int symbols = accept(p, "[") ? declare_names(&a, AFFINE_SYMBOL, "]") : 0;
    expect(p, "->");
    expect(p, "(");
    Attrs results = {0};
    while (list_continues(p, results.count, ")"))
        PUSH(p->arena, results, parse_sum(&a));
    return affine_map(p->ctx, dims, symbols, results);
}
