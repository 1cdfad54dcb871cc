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

/* Before `op`, or before the `vector.mask` around it. */
Builder builder_outside_mask(Op *op);

/* What ops do. */

/* Whether `op`, which has no regions, may run where the program would not have run it. */
bool is_speculatable(const Op *op);

bool is_math_op(const Op *op);
bool is_unsigned_cast(const Op *op); /* between integers: it extends with zeros */
bool is_packed_access(const Op *op); /* an expandload or a compressstore */

/* Whether `op` gives a raw pointer, through which a buffer can be used unseen. */
bool exposes_buffer(const Op *op);

/* to_llvm/arithmetic.c: whether `op` becomes a call to libm, which takes only scalars. */
bool needs_libm(const Op *op);

/* Parts of passes that others run too. */

/* simplify/licm.c: as the pass does, for one loop and those in it. */
void hoist_invariants_of(Op *loop);

/* simplify/inline.c: returns whether it has erased any. */
bool erase_unused_private_functions(Op *module);

/* simplify/twins.c: sends the calls of equal private functions to one of them. */
void merge_twin_functions(Op *module);

/* Following values. */

/* For a search that visits each value once. */
void push_unseen(Arena *arena, Map *seen, Values *values, Value *value);

/* Which of `targets` a branch, a loop, a call or a yield passes this operand to: the one at the
 * same distance from the end of its list, or NULL. */
Value *counterpart_in(Values targets, const Use *use);

/* Whether the program may write to this buffer, through any view of it or any call. */
bool may_be_written(Value *buffer);
