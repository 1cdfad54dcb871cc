/* Applies each op's own folds and patterns until none fires. */
#include "rewrite/rewrite.h"
#include "transform/passes.h"

static bool apply_own_pattern(Builder *b, Op *op)
{
    return op->def->canonicalize && op->def->canonicalize(b, op);
}

void canonicalize_ops(Op *module, const PassInput *input)
{
    (void)input;
    rewrite_greedily(module, apply_own_pattern);
}
