/* What all parts of the loop optimizer ask of a loop. docs/architecture.md has a glossary. */
#pragma once

#include "dialect/scf/scf.h"
#include "transform/analysis.h"

/* An `scf.for` over index with step 1. */
bool is_counted(const Op *loop);

/* The counted loop whose counter `value` is, or NULL. */
Op *loop_counted_by(const Value *value);

bool get_trip_count(const Op *loop, int64_t *count); /* false unless it is a constant */
void set_iterations(Op *loop, Value *lower, Value *upper, Values inits);

/* The loops in `root` that are in no other loop there. */
Ops outermost_loops_in(const Op *root);
bool has_inner_loop(const Op *loop);
bool is_in_inner_loop(const Op *op, const Op *loop);

/* Whether a guard in `op` ends an attempt around it. */
bool has_exit(const Op *op);

/* Whether the author lets the iterations' sums and errors come in another order. */
bool may_reorder(const Op *loop);

/* Replaces a loop's mark with REORDER_ATTR, so that it may still be reordered. */
void weaken_mark_to_reorder(Op *loop, const char *mark);

/* Sets or, for NULL, removes an attribute on `root` and the loops in it. */
void set_loop_attrs(Op *root, const char *name, Attr *value);

/* Whether an `scf.for` goes further along an array in each iteration, and so ends with it. */
bool walks_an_array(const Op *loop);

/* Simplifies the body, and moves out what the loop does not change. */
void clean_up_loop(Op *loop);

bool is_load(const Op *op); /* of one element of a memref */
bool is_store(const Op *op);

/* What `index` was before its `vecir.index`, or itself if it comes from none. */
Value *unchecked_index(Value *index);

/* What a scalar `vecir.index` gives, from plain arithmetic that cannot fail. */
Value *build_wrapped_index(Builder *b, const Op *check, Value **is_in_range);

/* Whether `array` is an argument with CACHED_ATTR. */
bool is_expected_in_cache(const Value *array);

/* For the report. */
const char *array_name(Value *base);
const char *line_of(const Op *op);
void report(const Op *op, const char *format, ...) PRINTF_LIKE(2);
