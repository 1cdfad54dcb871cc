/* Makes ops at an insertion point. */
#pragma once

#include "ir/op.h"

struct Builder {
    Context *ctx;
    Arena *arena;
    Block *block;
    Op *before; /* NULL for the block's end */
    Loc loc;
};

Builder builder_before(Op *op);
Builder builder_after(Op *op);
Builder builder_at_end(Block *block, Loc loc);
Builder builder_at_start(Block *block, Loc loc);

Op *build_op(Builder *b, OpSpec spec);

/* For an op with one result, which is folded if it can be. */
Value *build_value(Builder *b, OpSpec spec);
Value *build_unary(Builder *b, int code, Value *operand);
Value *build_binary(Builder *b, int code, Value *lhs, Value *rhs);
Value *build_cast(Builder *b, int code, Value *operand, Type *type);

Value *build_constant(Builder *b, Attr *constant);

/* What `op` folds to, with a constant built at `b`; or NULL. */
Value *fold_op(Builder *b, Op *op);

/* Copies `op`, which may be of another context. Operands and successors go through `mapping`,
 * which gains the copies of everything that `op` defines. Unreachable blocks are left out. */
Op *clone_op(Builder *b, Op *op, Map *mapping);

/* Copies a block's ops but its terminator, and returns that op's operands, mapped. */
Values clone_body(Builder *b, Block *block, Values args, Map *mapping);

/* A value that `mapping` lacks stands for itself. */
Value *mapped(const Map *mapping, Value *value);
Values all_mapped(Arena *arena, const Map *mapping, Values values);
void map_values(Arena *arena, Map *mapping, Values from, Values to);

/* A copy of a top-level op in `ctx`. */
Op *import_op(Context *ctx, Op *op);
