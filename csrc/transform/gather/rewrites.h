/* The passes in this folder are run by hand; `compile` chooses its lowerings in lower_memory/.
 * Each keeps the answers of a program whose accesses are in range, with checks on or off. */
#pragma once

#include "dialect/vector/gather.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"

/* `rewrite_once`, which then removes dead ops. Masks are lowered first if one holds a gather. */
void rewrite_indexed_accesses(Op *module, const PassInput *input, Lowering *lower, void *data);

/* Replaces `op` with what its flattened form gave: a vector, a tensor, or NULL. */
void replace_flattened(Builder *b, Op *op, Value *result);
