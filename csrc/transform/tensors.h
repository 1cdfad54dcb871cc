/* What other passes need of tensors and linalg ops. */
#pragma once

#include "dialect/ops.h"

/* bufferize/prepare.c */

bool is_elementwise_on_tensors(const Op *op);

/* Replaces such an op with a `linalg.generic`, which it returns. */
Op *expand_elementwise(Builder *b, Op *op);

/* bufferize/pass.c */

/* `one-shot-bufferize`, with signatures left as they are. */
void bufferize_bodies(Op *module);

/* checks/tensors.c */

/* The part of `insert-checks` for shapes and slices. Does nothing for other ops. */
void check_tensor_shapes(Builder *b, Op *op);

/* desugar/lower_linalg.c */

/* Turns each linalg op into loops, bufferizing first if one has tensors. If it `optimizes`,
 * products are tiled, and loops are marked for SIMD and threads. */
void lower_linalg(Op *module, bool optimizes);
