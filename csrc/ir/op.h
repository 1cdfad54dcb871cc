/* Ops in SSA form, in blocks, in the regions of other ops. Read the fields freely, but change
 * them through the functions, which keep the use lists. Memory belongs to the context, so an
 * erased op can still be read. */
#pragma once

#include "ir/opdef.h"

/* Operand i of `user`, where i is this use's position in `user->uses`. */
typedef struct Use {
    Op *user;
    struct Use *next, **link;
} Use;

struct Value {
    Type *type;
    Op *op;       /* the op whose result it is, or NULL */
    Block *block; /* the block whose argument it is, or NULL */
    int position;
    int number; /* counts up in its context */
    Use *uses;
};

struct Op {
    /* A walk reads these, so they share a cache line. */
    const OpDef *def;
    Op *prev, *next;
    Regions regions;
    Block *block; /* NULL once erased */
    Context *ctx;

    Values operands, results;
    Use *uses;
    int *group_ends; /* for each operand slot of the signature */
    NamedAttrs attrs;
    Blocks successors;
    Loc loc;
};

struct Block {
    Context *ctx;
    Region *region;
    Values args;
    Op *first, *last;
    int dominance_start, dominance_end; /* see dominance.h */
};

struct Region {
    Op *op;
    Blocks blocks;
};

/* What to make an op from. Lists are copied. */
struct OpSpec {
    int code;
    Values operands;
    Ints groups;      /* the size of each operand slot, if more than one of them is flexible */
    Types results;    /* inferred if left empty */
    NamedAttrs attrs; /* NULL values are skipped */
    Regions regions;  /* adopted; the rest of the op's regions start empty */
    Blocks successors;
};

/* The op is in no block yet. Fails if the operands do not fit or the results cannot be told. */
Op *create_op(Context *ctx, Loc loc, OpSpec spec);

/* A spec for an op like `op`, without its regions, whose operand list may be changed. */
OpSpec spec_of(Op *op);

_Noreturn void op_error(const Op *op, const char *format, ...) PRINTF_LIKE(2);

/* Queries: query.c */

static inline bool has_trait(const Op *op, unsigned traits)
{
    return op->def->traits & traits;
}

static inline Value *op_operand(const Op *op, int position)
{
    return op->operands.items[position];
}

static inline Value *op_result(const Op *op)
{
    return op->results.items[0];
}

/* Operands by their slot in the signature; `op_named` gives NULL for an empty group. */
Values op_group(const Op *op, int slot);
Values op_named_group(const Op *op, const char *name);
Value *op_named(const Op *op, const char *name);
Values op_slot_values(const Op *op, int slot); /* operands or results */
Values successor_args(const Op *op, int successor);

Attr *op_attr(const Op *op, const char *name); /* NULL if absent */
int64_t op_int(const Op *op, const char *name);
Ints op_ints(const Op *op, const char *name);
int op_enum(const Op *op, const char *name);
const char *op_text(const Op *op, const char *name);

/* The first block of a region, or NULL if it has none. */
Block *op_block(const Op *op, int region);

Op *parent_op(const Op *op);
Block *defining_block(const Value *value);
bool is_inside(const Op *op, const Op *ancestor); /* strictly */
bool is_defined_inside(const Value *value, const Op *ancestor);

/* The op that gives `value`, if it has this code; else NULL. */
Op *defined_by(const Value *value, int code);

/* The number or dense elements that `value` is known to be, or NULL. */
Attr *constant_of(const Value *value);

/* Whether `value` is an integer constant or splat; and one equal to `expected`. */
bool get_constant_int(const Value *value, int64_t *result);
bool is_constant_int(const Value *value, int64_t expected);

Values joined(Arena *arena, Values first, Values second);
Types types_of(Context *ctx, Values values);
int use_position(const Use *use);
bool has_one_use(const Value *value);
bool results_are_unused(const Op *op);

/* The effect traits of `op` and of everything in its regions. */
unsigned effects_of(const Op *op);

/* False if the context has never had an op whose name starts with one of these, which spares a pass
 * its walk. */
bool may_hold(const Op *module, Names prefixes);

/* Every op inside `root`, parents first; a snapshot, so the IR may change while it is read. */
Ops nested_ops(const Op *root);

Ops with_nested(Op *root); /* `root` comes first */

/* The symbol in the nearest table around `from`, or NULL. */
Op *lookup_symbol(const Op *from, const char *name);
/* `stem`, with a number if that table has it already. */
const char *unused_symbol(const Op *from, const char *stem);

/* Like a Map, for a pass that notes something about most values of one context. It finds them by
 * their numbers, so neighbours in the IR are neighbours here. A zeroed one is empty. */
typedef LIST(void *) ValueTable;

void *noted_for(const ValueTable *table, const Value *value); /* NULL if nothing is */
void note_for(Arena *arena, ValueTable *table, const Value *value, void *note);

#define FOR_EACH_USE(use, value) for (Use *use = (value)->uses; use; use = use->next)

/* The body may erase or move `op`. */
#define FOR_EACH_OP(op, block)                                                                     \
    for (Op *op = (block)->first, *op##_next = op ? op->next : NULL; op;                           \
         op = op##_next, op##_next = op ? op->next : NULL)

/* Changes. */

Region *create_region(Context *ctx);
Block *create_block(Context *ctx, Types arg_types);
void append_block(Region *region, Block *block);
Block *add_block(Op *op, int region, Types arg_types);
Value *add_block_arg(Block *block, Type *type);

/* For a region that is read, or that goes to LLVM. Our own passes can take more. */
void require_few_blocks(const Region *region, Loc loc);

/* A region that holds `block`, for an OpSpec. */
Region *region_of(Block *block);

/* Puts `op` before `before`, or at the block's end if that is NULL, taking it from where it was. */
void move_op(Op *op, Block *block, Op *before);

/* For an op whose last operands, or results, are a list of any length. Its `uses` move. */
void add_operand(Op *op, Value *value);
Value *add_result(Op *op, Type *type);

void set_operand(Op *op, int position, Value *value);
void set_attr(Op *op, const char *name, Attr *value); /* NULL removes it */
void replace_uses(Value *old, Value *replacement);

/* The results must have no uses left. */
void erase_op(Op *op);
void replace_op(Op *op, Values replacements);
void replace_op_with(Op *op, Value *replacement); /* for an op with one result, or none */

/* Moves the ops of `block` before `before`, with `args` for its arguments. Erases its terminator
 * and returns that op's operands. */
Values inline_block(Block *block, Op *before, Values args);
