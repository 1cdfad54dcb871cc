/* Questions that several passes ask. */
#pragma once

#include "dialect/ops.h"

/* Where things stand. */

static inline Value *used_value(const Use *use)
{
    return op_operand(use->user, use_position(use));
}

/* The op whose result `value` is, or in whose region it is a block's argument. */
Op *holder_of(const Value *value);

/* `op` or the op around it that stands directly in `block`; NULL if there is none. */
Op *ancestor_in(Op *op, const Block *block);

/* Whether `op` has always run when `place` is reached. */
bool precedes(const Op *op, Op *place);

bool is_in_loop(const Op *op);

/* Whether `op` is in a branch that is rarely taken, or in a fallback. */
bool is_cold(const Op *op);

/* What ops do. */

/* Whether `op`, which has no regions, may run where the program would not have run it. */
bool is_speculatable(const Op *op);

bool is_math_op(const Op *op);

/* to_llvm/arithmetic.c: whether the op is a call to the C math library, which takes scalars only.
 */
bool needs_libm(const Op *op);

/* simplify/licm.c: as the pass does, for one loop and those in it. */
void hoist_invariants_of(Op *loop);

/* simplify/inline.c: returns whether any went. */
bool erase_unused_private_functions(Op *module);
void merge_twin_functions(Op *module);

/* Following values. */

/* For a search that visits each value once. */
void push_unseen(Arena *arena, Map *seen, Values *values, Value *value);

/* Which of `targets` a branch, a loop, a call or a yield passes this operand to: the one at the
 * same distance from the end of its list, or NULL. */
Value *counterpart_in(Values targets, const Use *use);

/* Whether the program may write to this buffer, through any view of it or any call. */
bool may_be_written(Value *buffer);

/* The address of a memref's buffer, as an index through which nothing is ever written. It
 * has COMPARED_ONLY_ATTR, so that it does not count as a way to reach the buffer. */
Value *build_buffer_address(Builder *b, Value *memref);

/* The same for an element, which need not exist. With `is_written`, the address does count as a way
 * to write to the buffer. */
Value *build_element_address(Builder *b, Value *memref, Values indices, bool is_written);
Value *build_pointer(Builder *b, Value *address);
