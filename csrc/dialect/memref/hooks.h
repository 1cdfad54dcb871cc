/* The hooks that memref's table takes from the dialect's other files. */
#pragma once

#include "dialect/memref/memref.h"

/* global.c */

void parse_memref_global(Parser *p, OpSpec *spec);
void print_memref_global(Printer *p, Op *op);
void verify_memref_global(Op *op);
void verify_get_global(Op *op);

/* reshape.c */

void verify_expand_shape(Op *op);
void verify_collapse_shape(Op *op);

/* atomic.c */
void verify_atomic_rmw(Op *op);
void verify_generic_atomic_rmw(Op *op);
void verify_atomic_yield(Op *op);

/* prefetch.c */
void verify_memref_prefetch(Op *op);
void parse_memref_prefetch(Parser *p, OpSpec *spec);
void print_memref_prefetch(Printer *p, Op *op);

/* views.c */
Types infer_transposed(Op *op);
void verify_memref_transpose(Op *op);
void parse_memref_transpose(Parser *p, OpSpec *spec);
void print_memref_transpose(Printer *p, Op *op);
void verify_memref_reshape(Op *op);
void verify_byte_view(Op *op);
void verify_space_cast(Op *op);

/* scope.c */
void verify_alloca_scope(Op *op);
void parse_alloca_scope(Parser *p, OpSpec *spec);
void print_alloca_scope(Printer *p, Op *op);
void verify_alloca_scope_return(Op *op);
