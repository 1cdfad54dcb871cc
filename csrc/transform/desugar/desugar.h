/* Some ops are only shorter ways to write others, and no later pass needs to know them. */
#pragma once

#include "dialect/ops.h"

/* Runs the passes that rewrite those ops, for a pass that cannot do without them. */
void desugar(Op *module);
