/* Loop nests over whole tensors or memrefs. */
#pragma once

#include "dialect/ops.h"

bool is_linalg(const Op *op); /* a `generic` or a `fill` */
Values linalg_inputs(const Op *op);
Values linalg_outputs(const Op *op);

/* Whether this operand of such an op has elements, or is passed to the body as it is. */
bool is_indexed(const Value *operand);

bool is_parallel_loop(const Op *op, int loop);
Attr *indexing_map(const Op *op, int operand);

/* The first result of `map` that is exactly this loop's counter, or -1. */
int axis_of_loop(const Attr *map, int loop);

/* Whether each iteration has an element of its own in this operand, and they are all of them. */
bool visits_each_element_once(const Op *op, int operand);

/* A map for each operand, and an iterator type for each loop. */
typedef struct {
    Attrs maps, iterators;
} Structure;

/* Only `generalize-linalg` knows the named ops. The queries above do not take them. */
bool is_named_linalg(const Op *op);
Structure named_structure(const Op *op);

/* The number of iterations of each loop. */
Values build_loop_sizes(Builder *b, const Op *op);

/* A `generic` whose loops are reductions where the last map lacks them. Its block has arguments,
 * no ops. */
Op *build_generic(Builder *b, Values inputs, Values outputs, Attrs maps);
/* The same with parallel loops over operands of one shape. */
Op *build_elementwise(Builder *b, Values inputs, Values outputs);

Value *build_loop_counter(Builder *b, int loop); /* a `linalg.index` */
void build_linalg_yield(Builder *b, Values values);
Op *build_fill(Builder *b, Value *value, Value *output);
