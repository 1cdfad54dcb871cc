/* The control-flow graph of a region. */
#pragma once

#include "ir/op.h"

/* The reachable blocks in reverse postorder, so that each comes after those that dominate it. Also
 * numbers the dominator tree for the queries below, which hold until a branch changes. */
Blocks order_blocks(Region *region);

bool is_reachable(const Block *block);

/* Whether `block` holds `op`, at any depth, or dominates the block that does, with no isolated op
 * in between. Says nothing of the order within a block. */
bool block_reaches(const Block *block, const Op *op);
