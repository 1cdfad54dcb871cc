/* Hooks that other dialects' branches and assertions share. */
#pragma once

#include "dialect/ops.h"

void verify_branch_weights(Op *op);
bool erase_if_condition_holds(Builder *b, Op *op);
