/* Reads MLIR text. Failures are ERROR_PARSE, at the place of the fault.
 *
 * MLIR's tokens depend on their context (4x?xf32), so there is no token stream: each function
 * skips space and comments, then reads characters. `accept` takes something if it is there,
 * `expect` and `parse` insist on it. */
#pragma once

#include "ir/builder.h"
#include "support/limits.h"

/* The module in `text`, which ends in a zero byte, not yet verified. Ops at the top level are
 * wrapped in a module. */
Op *parse_module(Context *ctx, const char *file, const char *text, size_t length);

/* The rest serves the ops' parse hooks. */

typedef struct Scope Scope;

struct Parser {
    Context *ctx;
    Arena *arena;
    const char *file, *at, *end, *line_start;
    int line, depth;
    int deepest;         /* since the definition of an alias began */
    int64_t alias_bytes; /* that the aliases used since then stand for */
    Map type_aliases, attr_aliases, location_aliases;
    Map resources; /* the strings of the file's metadata, by their names */
    Scope *scope;
};

Parser parser_for(Context *ctx, const char *file, const char *text, size_t length);

/* lexer.c */

_Noreturn void parse_error(Loc loc, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void expected(Parser *p, const char *what);

Loc here(Parser *p);
/* Gives 0 at the end, and at the `{-#` of the file's metadata, which no op may take for its own. */
char peek(Parser *p);
bool accept_metadata(Parser *p);
bool at_end(Parser *p);

/* A token that ends like a word matches only a whole word. */
bool looking_at(Parser *p, const char *token);
bool accept(Parser *p, const char *token);
void expect(Parser *p, const char *token);

/* Drives a loop over a comma-separated list, after its opener:
 *     for (int i = 0; list_continues(p, i, ")"); i++) */
bool list_continues(Parser *p, int items_read, const char *closer);

/* Names are interned. A sigil's name, as in %0 or ^bb1, includes the sigil. */
const char *parse_word(Parser *p);
const char *parse_sigil_name(Parser *p, char sigil);
const char *parse_symbol_name(Parser *p);
Attr *parse_string(Parser *p);
const char *parse_key(Parser *p); /* a word, or a string */
uint64_t parse_unsigned(Parser *p);
int64_t parse_integer(Parser *p);

/* The text between a bracket and its partner, such as <add>, without space at its ends. */
const char *parse_bracketed(Parser *p);

/* Bracket recursive rules, to bound the depth of the C stack. */
void descend(Parser *p);
void ascend(Parser *p);

/* parse_type.c */

Type *parse_type(Parser *p);
Types parse_types(Parser *p);        /* one or more, with commas */
Types parse_result_types(Parser *p); /* one, or any number in parentheses */
Types parse_arrow(Parser *p);        /* `->` and result types, if they follow */
Type *parse_function_type(Parser *p);
int64_t parse_size(Parser *p); /* an integer, or ? */

/* parse_attr.c */

Attr *parse_attr(Parser *p);
Attr *parse_slot_attr(Parser *p, const AttrSlot *slot); /* in the custom syntax of its form */

/* A number, dense<...> or dense_resource<...> whose type is written elsewhere. */
Attr *parse_constant_of_type(Parser *p, Type *type);

/* Adds the entries of a {dictionary}, if one follows. */
void parse_attr_dict(Parser *p, NamedAttrs *attrs);
void parse_attr_dict_after_keyword(Parser *p, NamedAttrs *attrs);

/* Takes a loc(...), if one follows. Sets `loc` if it names a file, line and column. */
void parse_location(Parser *p, Loc *loc);

/* parser.c */

/* The Type or Attr of an alias in `aliases`, or NULL. It counts as if it were written out. */
void *use_alias(Parser *p, const Map *aliases, const char *name);

/* A value's name, which becomes a Value once its type is known. */
typedef struct {
    const char *name;
    Loc loc;
    Type *type;
} Operand;

typedef LIST(Operand) Operands;

Operand parse_operand(Parser *p);
Operands parse_operands(Parser *p); /* none or more, with commas */
Operands parse_operands_between(Parser *p, const char *opener, const char *closer);
Operand parse_argument(Parser *p); /* %name: type */

/* (%i, 4): gives an array with DYNAMIC for each name, and adds the names to `dynamic`. */
Attr *parse_mixed(Parser *p, const char *opener, const char *closer, Operands *dynamic);
/* `type` may be NULL for a value that is already defined. */
Value *resolve(Parser *p, Operand operand, Type *type);
Values resolve_all(Parser *p, Operands operands, Types types);

Values resolve_indices(Parser *p, Operands operands);
/* ^name, or ^name(%a, %b : t, u) if `args` is given. */
Block *parse_successor(Parser *p, Values *args);

/* `args` are typed names for the first block's arguments; with none, it may declare its own. */
Region *parse_region(Parser *p, Operands args, bool isolated);

/* schedules.c */

/* Takes a schedule of the transform dialect, if one follows, and leaves a remark in its place. */
bool skip_schedule(Parser *p);

/* parse_affine.c */

Attr *parse_affine_map(Parser *p); /* (d0)[s0] -> (d0 + s0) */

Attr *parse_affine_set(Parser *p); /* (d0)[s0] : (d0 >= 0, d0 == s0) */
/* [%i + 1, symbol(%n)], as a map. Adds the values for its dimensions and symbols to `operands`. */
Attr *parse_subscripts(Parser *p, Operands *operands);
/* The same for (0, join(%i, 4)). Adds to `groups` how many results each entry has. */
Attr *parse_joined_subscripts(Parser *p, const char *join, Operands *operands, Ints *groups);
