/* Some ops are only shorter ways to write others, and no later pass needs to know them. */
#pragma once

#include "dialect/ops.h"

/* Runs the passes that rewrite those ops, for a pass that cannot do without them. */
void desugar(Op *module);

/* The rest is what those passes share. */

/* lower_control.c */

/* Moves a block's ops but its terminator to `b`, and returns that op's operands. */
Values move_body(Builder *b, Block *block, Values args);
/* The same, to the end of one of `op`'s regions, which then yields those operands. */
void move_into_region(Op *op, int region, Block *block, Values args);

/* Of a nest whose loops may all run in any order, marks the best one for threads, and returns it.
 */
Op *offer_threads(Ops nest);

/* to_branches.c */

/* Turns an `scf.execute_region` or a `vecir.attempt` into blocks of the function, and with it the
 * loops and branches that are in the way. */
void dissolve_into_blocks(Op *op);

/* lower_tensor_ops.c */

Values build_sizes(Builder *b, Value *shaped);
/* A `tensor.empty`, with as static a type as the sizes allow. */
Value *build_empty(Builder *b, Values sizes, Type *element);
/* The same elements with other sizes, which are checked at run time. */
Value *build_reshaped(Builder *b, Value *tensor, Values sizes);
Value *build_tensor_element(Builder *b, Value *tensor, Values indices);
void build_materialization(Builder *b, Value *source, Value *dest); /* a tensor into a memref */

/* lower_tensor_gather.c */

Value *lower_tensor_gather(Builder *b, Op *op); /* or scatter */

/* lower_views.c */

/* For a transpose, a reshape, a view or a memory_space_cast of a memref. */
Value *lower_view(Builder *b, Op *op);
/* The sizes that the `shape` of a tensor's or a memref's reshape holds. */
Values build_listed_sizes(Builder *b, Op *reshape);

/* lower_softmax.c */

/* Gives the result, or NULL for memrefs. */
Value *lower_softmax(Builder *b, Op *op);

/* A module may stand inside a function, where it does nothing. This moves each such one to the end
 * of `module`. */
void hoist_modules(Op *module);
