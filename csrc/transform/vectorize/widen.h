/* Writes a candidate's body for a chunk of iterations. A value that is uniform stays a scalar, and
 * one that varies becomes a vector.
 *
 * Code runs under a mask of the lanes that have reached it. Scalar code with effects ignores the
 * mask, so whatever holds some is skipped when no lane is on. */
#pragma once

#include "transform/vectorize/schedule.h"

/* Where the lanes of a compress wait before they are copied to their array. */
typedef struct {
    const Group *group;
    Type *vector;
    Value *buffer;
    Value *start; /* holds the position in the array of the buffer's first element */
} Queue;

typedef LIST(Queue) Queues;

/* Where the lanes of a serial group wait until it runs. */
typedef struct {
    const Ops *group;
    Values inputs, lists; /* a list for each */
    Value *length;        /* holds that of the lists */
} Batch;

/* One copy of the body: for the full chunks, or for the tail. */
struct Widener {
    const Schedule *schedule;
    const Facts *facts;
    Builder b;
    Value *first; /* the counter in lane 0 */
    Value *mask;  /* NULL if every lane is on */
    bool is_tail;
    bool has_stored;
    Map values;

    Value *start;      /* the counter in the first chunk */
    Values resumption; /* what a guard that fails hands on: `first`, and the state before it */
    Values slots;      /* for each recurrence, NULL or where its part of the state is kept */
    Map counts;        /* a counter to the scalar that it was on entering its block */
    Queues queues;
    LIST(Batch) batches;
};

/* widen.c */

Type *widened_type(const Widener *w, Type *scalar);

/* What stands for `value` in a chunk: a scalar, or a vector with lanes of its `lane_bits`. */
Type *shaped_type(const Widener *w, const Value *value);

/* `as_made` gives what stands for `value` unchanged: a scalar if it is uniform. `vector_of` has the
 * value's own type in its lanes, and `lanes_as` another integer type that holds it. */
Value *as_made(const Widener *w, Value *value);
Value *vector_of(Widener *w, Value *value);
Value *lanes_as(Widener *w, Value *value, Type *element);
Value *active_lanes(Widener *w);
void define_widened(Widener *w, Values values, Values widened);

/* As an index, for a value that is uniform or linear, where the loop's counter is `counter`. */
Value *build_in_lane(Widener *w, Builder *b, Value *value, Value *counter);

/* Ends the chunk unless the condition holds, in each lane that is on if it is a vector. */
void guard_lanes(Widener *w, Value *condition);

/* `report`, but only for the full chunks. */
#define REPORT(w, ...) ((w)->is_tail ? (void)0 : report(__VA_ARGS__))

/* `values` in the forms that `targets` have: vectors where those vary. */
Values shaped_like(Widener *w, Values values, Values targets);

/* Returns the last operands of the block's terminator, shaped like `targets`. */
Values widen_block(Widener *w, Block *block, Values targets);

/* control.c */

void widen_if(Widener *w, Op *op);
void widen_for(Widener *w, Op *op);
void widen_while(Widener *w, Op *op);

/* checks.c */

void widen_index(Widener *w, Op *op);
void widen_check(Widener *w, Op *op); /* or a guard */
void check_lanes(Widener *w, Op *index);

/* accesses.c */

/* The access for all lanes, with its indices still as they are in the candidate. */
Access widened_access(Widener *w, const Group *group, Op *member);
Access with_index_vectors(Widener *w, Access access);
Op *build_gather_or_scatter(Widener *w, Access access);
Values first_lanes(Widener *w, Values indices);
int element_bits(const Group *group);

/* Whether the lanes are consecutive elements of one row, forwards or backwards. */
bool runs_along_rows(const Facts *facts, const Group *group);

/* The price that the group would have if its lanes ran along a row. */
Cost price_along_row(const Lanes *lanes, const Group *group);

void report_indexed(Widener *w, const Group *group, Op *member);

/* What it costs to get each lane's address into a scalar register. */
Cost addresses_cost(const Lanes *lanes, const Group *group);

/* reversals.c */

Value *build_reversal(Builder *b, Value *vector);
Value *build_before_reversal(Builder *b, OpSpec elementwise);
Value *in_either_order(Value *vector);

/* tables.c. `length` bounds the indices, or is 0 if nothing does. */

Cost lookup_cost(const Lanes *lanes, const Group *group, int64_t length);
Value *build_table_gather(Widener *w, Access access, int64_t length);

/* divisions.c */

Value *widen_quotient(Widener *w, Op *op);

/* compress.c */

/* Stores the lanes that are on next to each other, and may overwrite a vector's worth. */
void build_packing(Builder *b, Value *buffer, Value *position, Value *mask, Value *data);
Cost packing_cost(const Lanes *lanes, int bits);

/* Before the chunks, and after them, when the carried values have become `results`. */
Queues open_queues(const Schedule *schedule, Builder *b, Values inits);
void close_queues(Queues queues, Builder *b, Values results);

/* Whether every user is a compress, which then sees to the check. */
bool only_feeds_compresses(const Facts *facts, const Value *index);
void guard_room(Widener *w, Op *index);

/* carried.c. A chunk's state is one value for each recurrence, and then the stamps of choices. */

Values start_state(Widener *w, Values inits);
void begin_chunk(Widener *w, Values state);
Values end_chunk(Widener *w, Values state, Values yielded);
Values finish_state(Widener *w, Values state, Values inits, Value *next);

/* Gives each lane the value that the counter has when that iteration enters its block. */
void advance_counter(Widener *w, Value *counter);

/* Widens `op` and returns true, if it is the step of a scan or a fill. */
bool widen_scan(Widener *w, Op *op);

/* Does what a recurrence needs after `op`, which may be a terminator. */
void follow_recurrences(Widener *w, Op *op);

/* serial.c */

void widen_serially(Widener *w, Ops group);

/* For one lane. `scalars` has the inputs that differ between lanes, but for offset ones. */
void clone_serial_group(Builder *b, Ops group, Map *scalars);

/* Extends a lane of `input`, which may have fewer bits, to the type of `input`. */
Value *as_in_candidate(const Facts *facts, Builder *b, Value *lane, const Value *input);

/* batches.c */

/* Before the chunks, and after them. */
void open_batches(Widener *w);
void close_batches(Widener *w);

/* False if the schedule has no batch for the group. */
bool add_to_batch(Widener *w, Ops group);
