/* An op is declared once, as a row of its dialect's table. The parser, the printer, the verifier,
 * the builders and the passes all read that row. */
#pragma once

#include "ir/signature.h"

typedef struct OpSpec OpSpec;
typedef struct Parser Parser;
typedef struct Printer Printer;

typedef enum {
    /* What running the op does. One with none of these may be removed, merged or hoisted. */
    TRAIT_READS = 1 << 0,
    TRAIT_WRITES = 1 << 1,      /* to memory, or anything else that the program's user can see */
    TRAIT_ALLOCATES = 1 << 2,   /* each run gives a result of its own */
    TRAIT_MAY_FAIL = 1 << 3,    /* raises an error, depending on its operands alone */
    TRAIT_PARTIAL = 1 << 4,     /* is undefined for some operands */
    TRAIT_MAY_NOT_END = 1 << 5, /* can run for ever */

    TRAIT_TERMINATOR = 1 << 6,
    TRAIT_CONSTANT = 1 << 7, /* its result is its `value` attribute */
    TRAIT_COMMUTATIVE = 1 << 8,
    TRAIT_ELEMENTWISE = 1 << 9,     /* on vectors, it does in each lane what it does on scalars */
    TRAIT_ISOLATED = 1 << 10,       /* its regions use no value from outside */
    TRAIT_SYMBOL = 1 << 11,         /* named by its `sym_name` attribute */
    TRAIT_SYMBOL_TABLE = 1 << 12,   /* its one block holds symbols, and needs no terminator */
    TRAIT_SINGLE_BLOCK = 1 << 13,   /* no region has more than one block */
    TRAIT_GROUPS_IMPLIED = 1 << 14, /* see usual_group_sizes in text/syntax.h */
    TRAIT_SEALED = 1 << 15, /* it changes what the ops in its region mean, so rewrites stay out */
    TRAIT_NO_TERMINATOR = 1 << 16,   /* its blocks end without one */
    TRAIT_GROUPS_EQUAL = 1 << 17,    /* see usual_group_sizes in text/syntax.h */
    TRAIT_ONLY_TRANSLATED = 1 << 18, /* it can become LLVM IR one to one, but never runs here */
} Trait;

enum {
    EFFECTS = TRAIT_READS | TRAIT_WRITES | TRAIT_ALLOCATES | TRAIT_MAY_FAIL | TRAIT_PARTIAL |
              TRAIT_MAY_NOT_END,
    /* An op with one of these stays, even if nothing uses its results. */
    LASTING_EFFECTS = TRAIT_WRITES | TRAIT_MAY_FAIL | TRAIT_MAY_NOT_END,
};

/* What a fold found: an existing value, a constant, or neither. */
typedef struct {
    Value *value;
    Attr *constant;
} Fold;

#define NO_FOLD ((Fold){0})

/* May build ops before `op`, where `b` stands, and change, replace or erase `op`. It erases no
 * other op outside `op`. Returns whether it changed anything. */
typedef bool Pattern(Builder *b, Op *op);

struct OpDef {
    int code;
    const char *name;
    const char *summary;   /* one line for users: what it does, and what its operands mean */
    const char *signature; /* see signature.h */
    const char *syntax;    /* see text/syntax.h; without one, the hooks or the generic form */
    const char *meaning;   /* what it stands for, in a notation that its table explains; or NULL */
    unsigned traits;

    /* Runs once the op fits its signature, and before its regions' ops are verified. */
    void (*verify)(Op *op);

    /* The result types that the signature does not imply. The op is not verified yet. */
    Types (*infer)(Op *op);

    /* Adds the attributes and regions that an author may leave out, since the rest implies them.
     * The op is not verified yet. */
    void (*complete)(Op *op);
    /* For an op with one result. A fold changes nothing, keeps the result's type, and holds for
     * all operands: integers wrap at their width, and floats include NaN, infinities and -0. */
    Fold (*fold)(Op *op);

    /* Simplifies in one direction only, so that rewriting ends. */
    Pattern *canonicalize;

    /* For an older spelling: builds the op that stands for it today, which the parser keeps. */
    Op *(*upgrade)(Builder *b, Op *op);

    void (*parse)(Parser *p, OpSpec *spec);
    void (*print)(Printer *p, Op *op);

    Signature slots; /* `signature`, parsed when the table is made */
};

struct OpTable {
    OpDef **by_code;
    int count;
    Table by_name;
    Arena *arena;
    int constant_code; /* the op that turns a folded constant into a value */
};

/* The table and its rows last as long as the process. */
OpTable *op_table_create(OpDef **by_code, int count, int constant_code);

/* NULL if there is no such op. */
const OpDef *find_op_def(const OpTable *table, const char *name);
