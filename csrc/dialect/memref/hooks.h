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
