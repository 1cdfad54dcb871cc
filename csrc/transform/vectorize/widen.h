/* Rewrites a loop's body for several iterations at once. A value that is the same in all of them is
 * uniform and stays a scalar; any other is varying and becomes a vector.
 *
 * Code runs under a mask of the lanes that have reached it. Scalar code with effects ignores the
 * mask, so whatever holds some is skipped when no lane is on. */
#pragma once

#include "transform/analysis.h"
#include "transform/loops/plan.h"
#include "transform/target.h"

/* Where the lanes of a compress gather before they are copied to their array. */
typedef struct {
    Op *store;
    int counter; /* as from `compress_counter` */
    bool after;
    Type *vector;
    Value *buffer;
    Value *start; /* holds the position in the array of the buffer's first element */
} Stage;

/* What holds for all chunks of one loop. */
typedef struct {
    Plan *plan;
    const Target *target;
    int width;
    bool has_small_arrays; /* so the indices of gathers and scatters have 32 bits */
    Map varying;
    Map small;    /* the arrays that must pass `vecir.small` on entry */
    Map narrow;   /* the 64-bit integers that fit in 32 */
    Map serial;   /* each op that runs lane by lane, to the Ops of its group */
    Values slots; /* for each carry: the stack buffer of a counter, else NULL */
    LIST(Stage) stages;
} Shape;

/* One copy of the body: for the full chunks, or for the tail. */
typedef struct {
    Shape *shape;
    Plan *plan;
    Builder b;
    Value *first; /* the counter in lane 0 */
    Value *mask;  /* NULL if every lane is on */
    bool is_tail;
    Map values;
    Map checked; /* a checked index to its 32-bit vector */
    Map counts;  /* a counter to the scalar that it was on entering its block */
} Widener;

/* shape.c */

/* May obstruct the plan, and adds entry tests to it. */
Shape *find_shape(Plan *plan, const Target *target);
bool is_varying(const Shape *shape, const Value *value);
bool has_varying_operand(const Shape *shape, const Op *op);

/* Whether lanes leave this inner loop at different times. */
bool is_divergent(const Shape *shape, const Op *loop);

/* accesses.c */

/* Whether the lanes of this index are consecutive. */
bool is_consecutive(Plan *plan, Value *index);

/* Whether the lanes of an access are one row's consecutive elements. */
bool is_contiguous(Shape *shape, const Op *access);

/* Whether a load's lanes are consecutive from a start that only the iteration knows, as in
 * x[i + delay[k]]. Such a load takes over the check of its last index. */
bool is_sliding(Shape *shape, const Op *load);

/* The counter that an index is the checked form of, if a store through it is a compress; `after`
 * says whether it is read after its increment. Else -1. */
int compress_counter(Shape *shape, const Op *store, bool *after);
bool is_compress(Shape *shape, const Op *store);

/* Whether a lane may read this element again, which is cheaper than taking it out of a vector. */
bool can_reload(Shape *shape, Value *value);

/* Whether `op` can move down to `later`, past the ops between them that are not `members`. */
bool can_sink(const Op *op, const Op *later, const Map *members);

/* groups.c */

void find_serial_groups(Shape *shape);

/* ranges.c */

void find_narrow_values(Shape *shape, Ops ops);

/* width.c */

int choose_width(Shape *shape);

/* widen.c */

Type *widened_type(const Widener *w, Type *scalar);

/* What stands for `value` in a chunk: a scalar or a vector, of 32-bit lanes if it is narrow. */
Type *shaped_type(const Widener *w, const Value *value);

/* `as_made` gives what stands for `value` unchanged: a scalar if it is uniform. `vector_of` has the
 * value's own type in its lanes, and `lanes_as` another integer type that holds it. */
Value *as_made(const Widener *w, Value *value);
Value *vector_of(Widener *w, Value *value);
Value *lanes_as(Widener *w, Value *value, Type *element);
Value *active_lanes(Widener *w);
void define_widened(Widener *w, Values values, Values widened);
void report(Widener *w, const Op *op, const char *format, ...) PRINTF_LIKE(3);

/* `values` in the forms that `targets` have: vectors where those vary. */
Values shaped_like(Widener *w, Values values, Values targets);

/* Returns the last operands of the block's terminator, shaped like `targets`. */
Values widen_block(Widener *w, Block *block, Values targets);

/* control.c */

void widen_if(Widener *w, Op *op);
void widen_for(Widener *w, Op *op);
void widen_while(Widener *w, Op *op);

/* memory.c */

void widen_index(Widener *w, Op *op);
void widen_access(Widener *w, Op *op);

/* In lane 0, for an index that is uniform or linear. */
Value *first_lane_of(Widener *w, Value *index);

/* compress.c */

/* Before the chunks, and after them, when the carried values have become `results`. */
void open_stages(Shape *shape, Builder *b);
void close_stages(Shape *shape, Builder *b, Values results);
void widen_compress(Widener *w, Op *store, int counter, bool after);

/* serial.c */

void widen_serially(Widener *w, Ops group);
