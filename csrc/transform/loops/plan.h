/* Whether the iterations of a marked loop may run side by side, in lanes or on threads.
 *
 * The plan works on a copy of the loop. It finds a window of iterations in which the linear
 * indices are in range without wrapping, takes their checks out of the copy, and adds the tests
 * that only run time can answer. The original loop runs the iterations outside that window, in
 * order, and all of them if a test fails. So it alone decides what an odd case does. */
#pragma once

#include "dialect/ops.h"
#include "dialect/vector/vector.h"

/* The marks, on an `scf.for` over index with step 1. */
#define LANES_ATTR "vecir.lanes"             /* run in SIMD; an integer value is the width */
#define PARALLEL_ATTR "vecir.parallel"       /* run on threads */
#define INDEPENDENT_ATTR "vecir.independent" /* the author's word that no elements are shared */
#define LARGE_ATTR "vecir.large"             /* expect arrays that fail `vecir.small` */

/* On an `scf.if` that gives either an array or one thread's copy of it. */
#define PRIVATE_COPY_ATTR "vecir.private"

/* On an op with an i1 result: a plan may test it on entry, and take it as true in the copy. */
#define USUAL_ATTR "vecir.usual"

/* base + stride * counter + offset + inner_sign * inner, modulo 2^bits. `base` and `stride` are of
 * type index and do not change in the loop; `inner` is the counter of a loop inside it, or NULL. */
typedef struct {
    Value *base, *stride;
    int64_t offset;
    Value *inner;
    int inner_sign, bits;
    bool in_range; /* an index that is valid in every iteration of the window */
} Linear;

/* An operator under which the order of updates does not matter. */
typedef struct {
    CombiningKind kind;
    bool by_comparison; /* `x if x > m else m`, which ignores a NaN x but keeps a NaN m */
} Combiner;

/* A value that one iteration hands to the next. */
typedef struct {
    enum { CARRY_REDUCTION, CARRY_COUNTER, CARRY_LAST } kind;
    Combiner combiner;
    Op *increment; /* of a counter, which is read only in this op's block */
} Carry;

typedef enum {
    USAGE_READ,
    USAGE_OWN,        /* each iteration has its own elements */
    USAGE_STORE,      /* stores whose order within a chunk of lanes is already right */
    USAGE_UPDATE,     /* one read-modify-write of any kind */
    USAGE_ACCUMULATE, /* read-modify-writes under one Combiner */
    USAGE_IN_ORDER,
} Usage;

typedef struct {
    Value *base;
    Ops accesses;
    bool is_written, is_read;
    bool may_be_a_written_one; /* the entry test lets it be identical to an array that is written */
    Usage usage;
    Combiner combiner;
    Op *conflict; /* a store that keeps it from USAGE_OWN */
} Array;

/* A range of indices that shares a sign, and so the amount that wrapping adds. */
typedef struct {
    Value *base, *stride, *size, *wrapped_base;
} Wrapping;

typedef struct {
    Arena *arena;
    Op *original, *loop;
    Builder entry; /* before both loops */
    bool for_threads;

    Map linear; /* Value to Linear */
    LIST(Wrapping) wrappings;
    Value *count;     /* of iterations */
    Value *from, *to; /* the window, counted from the first iteration */
    Value *allowed;   /* the entry tests */

    LIST(Carry) carries;
    LIST(Array) arrays;
    Map updates; /* a store to the Ops of its read-modify-write, from the load to itself */

    const char *obstacle; /* why the loop must run in order, or NULL */
} Plan;

/* plan.c */

bool is_plannable(const Op *loop);

/* Whether `op` is a loop with this mark that can be planned. Takes the mark off the loops inside
 * it, with the remark `nested`, and warns of a marked loop that has another form. */
bool take_marked_loop(Op *op, const char *mark, const char *nested);

/* Copies the loop and analyses it. Then call either `abandon_plan` or `split_iterations`. */
Plan *make_plan(Op *loop, bool for_threads);
void obstruct(Plan *plan, const char *format, ...) PRINTF_LIKE(2);
void require_on_entry(Plan *plan, Value *condition);
void require_buffer_test(Plan *plan, OpCode test, Values buffers);

/* Warns that the loop runs `how`, and leaves the original as it is. */
void abandon_plan(Plan *plan, const char *how);

/* Narrows the copy to the window, under a test that it is not empty, and leaves the rest of the
 * iterations to the original. The caller then replaces the copy. */
void split_iterations(Plan *plan);

void set_iterations(Op *loop, Value *lower, Value *upper, Values inits);
void unmark_loops(Op *root, const char *mark); /* `root` too */
const char *array_name(Value *base);
const char *line_of(const Op *op);
bool is_in_inner_loop(const Plan *plan, const Op *op);

/* linear.c */

/* NULL if `value` is not linear in the loop's counter. */
Linear *linear_form(Plan *plan, Value *value);
Value *build_linear(Builder *b, const Linear *form, Value *counter, Value *inner);

/* Whether two values are one, or equal constants. */
bool same_value(Value *x, Value *y);

/* window.c */

void find_window(Plan *plan);

/* Narrows the window to where 0 <= form < limit. */
void require_below(Plan *plan, const Linear *form, Value *limit);

/* An index of this form, which the window keeps in range. */
Value *build_valid_index(Plan *plan, Builder *b, Linear form);

/* stores.c */

void merge_final_stores(Plan *plan);

/* carries.c */

void classify_carries(Plan *plan);

/* Whether `op` combines `running` with something else, and how. `test` gets the comparison that
 * goes with a select. */
bool match_combiner(Op *op, Value *running, Combiner *combiner, Op **test);
bool same_combiner(Combiner a, Combiner b);
Value *build_combination(Builder *b, Combiner combiner, Value *running, Value *other);
Attr *combiner_identity(Combiner combiner, Type *type);

/* dependence.c */

void classify_arrays(Plan *plan);
Array *array_of(const Plan *plan, const Value *base);
void obstruct_by_conflict(Plan *plan, const Array *array);
