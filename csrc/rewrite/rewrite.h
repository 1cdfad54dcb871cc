/* Drivers that apply a Pattern (see ir/opdef.h) to the ops inside a root. */
#pragma once

#include "ir/builder.h"

/* May do what a Pattern may. */
typedef void Lowering(Builder *b, Op *op, void *data);

/* Offers each op to `lower` once, the ops in its regions first, but not the ops that it builds. */
void rewrite_once(Op *root, Lowering *lower, void *data);

/* Folds, applies `pattern` and removes dead ops until nothing changes. Constants end up at the
 * start of their function, one of each. */
void rewrite_greedily(Op *root, Pattern *pattern);

/* Whether the op's results are unused, and it does nothing else. */
bool is_dead(const Op *op);

/* Returns whether any went. */
bool remove_dead_ops(Op *root);
