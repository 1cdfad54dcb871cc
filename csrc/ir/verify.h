/* Each function fails with ERROR_VERIFY at the first op that breaks a rule. */
#pragma once

#include "ir/op.h"

/* Everything in `root`: signatures, each op's own rules, blocks, symbols and dominance. */
void verify(Op *root);

/* Only that one op has the parts that its signature names. */
void verify_signature(Op *op);

/* For verify hooks: that `values` have the `expected` types. `what` is a plural noun. */
void verify_types(const Op *op, const char *what, Values values, Types expected);

/* For verify hooks: that a region has a block with these arguments, ending in this op. Returns
 * that terminator. */
Op *verify_block(Op *op, int region, Types args, int terminator_code);

/* For verify hooks: that `op` stands directly in an op with this code. Returns that op. */
Op *verify_parent(const Op *op, int code);
/* For verify hooks: that the attribute `name` is the symbol of an op with this code. Returns it. */
Op *verify_reference(const Op *op, const char *name, int code);
