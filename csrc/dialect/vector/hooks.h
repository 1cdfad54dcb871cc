/* The hooks that the vector dialect's table names. */
#pragma once

#include "dialect/vector/vector.h"

/* shape.c */
void verify_broadcast(Op *op);
void verify_step(Op *op);
void verify_extract(Op *op);
void verify_insert(Op *op);
void verify_from_elements(Op *op);
void verify_shuffle(Op *op);
void verify_shape_cast(Op *op);
void verify_bitcast(Op *op);
Types infer_extract(Op *op);
Types infer_shuffle(Op *op);
Fold fold_broadcast(Op *op);
Fold fold_step(Op *op);
Fold fold_extract(Op *op);
Fold fold_from_elements(Op *op);
Fold fold_shuffle(Op *op);
Fold fold_shape_cast(Op *op);

/* mask.c */
void verify_create_mask(Op *op);
void verify_constant_mask(Op *op);
Fold fold_create_mask(Op *op);
Fold fold_constant_mask(Op *op);

/* reduction.c */
void verify_reduction(Op *op);
Fold fold_reduction(Op *op);

/* memory.c */
void verify_contiguous_access(Op *op);
void verify_accessed_element(Op *op);
Types infer_from_pass_thru(Op *op);
bool erase_if_no_lane_is_on(Op *op);
bool simplify_masked_access(Builder *b, Op *op);

/* gather.c */
void verify_indexed_access(Op *op);
bool simplify_indexed_access(Builder *b, Op *op);
