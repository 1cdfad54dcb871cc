/* The hooks that the vector dialect's table names. */
#pragma once

#include "dialect/vector/vector.h"

/* lanes.c */
bool has_foldable_lanes(const Type *type);
bool same_size(const Type *a, int in_a, const Type *b, int in_b);
void verify_same_element(Op *op, Type *a, Type *b);
void verify_has_dimensions(Op *op, Type *type);
Ints box_lanes(Type *whole, Ints corner, Type *box);
Ints broadcast_picks(Arena *arena, Type *from, Type *to);
Attr *picked_constant(const Value *result); /* NULL unless all operands are constant or poison */

/* The operand that a pick falls in. The pick becomes a lane of that operand. */
Value *picked_operand(const Op *op, int64_t *pick);

/* shape.c */
Value *broadcast_scalar(Value *vector); /* through any number of broadcasts, or NULL */
bool is_broadcastable(const Type *from, const Type *to);
int64_t row_bits(const Type *type);
void verify_broadcast(Op *op);
void verify_fma(Op *op);
void verify_step(Op *op);
void verify_extract(Op *op);
void verify_insert(Op *op);
void verify_shuffle(Op *op);
void verify_shape_cast(Op *op);
void verify_bitcast(Op *op);
Types infer_extract(Op *op);
Types infer_to_elements(Op *op);
Types infer_shuffle(Op *op);
Fold fold_step(Op *op);
void parse_from_elements(Parser *p, OpSpec *spec);

/* slice.c */
void verify_inferred_results(Op *op);
void verify_insert_strided_slice(Op *op);
void verify_scalable_part(Op *op);
Types infer_transpose(Op *op);
Types infer_extract_strided_slice(Op *op);
Types infer_interleave(Op *op);
Types infer_deinterleave(Op *op);

/* fold.c */
Fold fold_moved_lanes(Op *op);
Fold fold_broadcast(Op *op);
Fold fold_part(Op *op);
Fold fold_insert(Op *op);
Fold fold_from_elements(Op *op);
Fold fold_shape_cast(Op *op);
Fold fold_bitcast(Op *op);
Fold fold_transpose(Op *op);

/* simplify.c and simplify_transfer.c */
bool simplify_moved_lanes(Builder *b, Op *op);
bool simplify_to_elements(Builder *b, Op *op);
bool simplify_transfer(Builder *b, Op *op);

/* masking.c */
void verify_mask(Op *op);
void verify_mask_yield(Op *op);
bool simplify_mask(Builder *b, Op *op);
void parse_mask(Parser *p, OpSpec *spec);
void print_mask(Printer *p, Op *op);

/* product.c */
void verify_contract(Op *op);
void verify_outerproduct(Op *op);
Types infer_outerproduct(Op *op);
void parse_contract(Parser *p, OpSpec *spec);
void parse_outerproduct(Parser *p, OpSpec *spec);
void print_contract(Printer *p, Op *op);
void print_outerproduct(Printer *p, Op *op);

/* transfer.c */
Ints map_dimensions(const Attr *map); /* BROADCAST_DIMENSION for a result that is no dimension */
void verify_transfer(Op *op);
void verify_type_cast(Op *op);
Types infer_transfer_write(Op *op);
Types infer_type_cast(Op *op);
void parse_transfer(Parser *p, OpSpec *spec);
void print_transfer(Printer *p, Op *op);

/* print.c */
void verify_print(Op *op);
void parse_print(Parser *p, OpSpec *spec);
void print_print(Printer *p, Op *op);

/* older.c */
Op *upgrade_splat(Builder *b, Op *op);
Op *upgrade_element_access(Builder *b, Op *op);

/* mask.c */
void verify_create_mask(Op *op);
void verify_constant_mask(Op *op);
Fold fold_create_mask(Op *op);
Fold fold_constant_mask(Op *op);

/* reduction.c */
void verify_kind(Op *op, Type *type);
void verify_reduction(Op *op);
void verify_multi_reduction(Op *op);
void verify_scan(Op *op);
Fold fold_reduction(Op *op);
bool simplify_reduction(Builder *b, Op *op);

/* memory.c */
void verify_contiguous_access(Op *op);
void verify_accessed_element(Op *op);
Types infer_from_pass_thru(Op *op);
bool erase_if_no_lane_is_on(Op *op);
bool simplify_masked_access(Builder *b, Op *op);

/* gather.c */
void verify_indexed_access(Op *op);
bool simplify_indexed_access(Builder *b, Op *op);
