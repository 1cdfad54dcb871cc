/* What the files of this dialect share. */
#pragma once

#include "dialect/linalg/linalg.h"

#define ITERATOR_TYPE "linalg.iterator_type"

/* ops.c */
Types element_types(Context *ctx, Values operands);

/* named.c */
/* The loops that the last map lacks are reductions. */
Structure with_iterators(Attrs maps);
/* The structure that a named op has without an `indexing_maps` of its own. */
Structure default_structure(const Op *op);
bool takes_own_maps(const Op *op);
void complete_named(Op *op);
void verify_named_parts(Op *op);
Op *upgrade_transposed_product(Builder *b, Op *op);

/* bodies.c */
/* How many inputs a function takes, element by element. */
int arity_of_function(const char *function);
/* If the op `accumulates`, the function combines the output with what the inputs give. */
void add_implied_body(Op *op, const char *function, bool accumulates);

/* syntax.c */
void parse_generic_op(Parser *p, OpSpec *spec);
void print_generic_op(Printer *p, Op *op);
void parse_named(Parser *p, OpSpec *spec);
void print_named(Printer *p, Op *op);
void parse_short(Parser *p, OpSpec *spec);
void print_short(Printer *p, Op *op);
