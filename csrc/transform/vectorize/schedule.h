/* How a loop would run in SIMD, and what that would cost. Choosing a schedule changes no IR. */
#pragma once

#include "transform/loops/costs.h"
#include "transform/vectorize/facts.h"

typedef struct Widener Widener;

/* The lanes that a group is priced for. */
typedef struct {
    const Facts *facts;
    const Target *target;
    int width;
    bool is_tail; /* so every access is masked */
} Lanes;

/* One way to do a group's accesses. To add one, write these two functions, and add its row to
 * `strategies` in schedule.c. */
typedef struct {
    /* Of the whole group in one chunk; INFINITY where it does not apply. */
    Cost (*price)(const Lanes *lanes, const Group *group);

    /* Is called at each member. It also tells the report what it has done. */
    void (*emit)(Widener *w, const Group *group, Op *member);

    bool joins_members;
} Strategy;

/* accesses.c */
extern const Strategy scalar_strategy, consecutive_strategy, sliding_strategy, indexed_strategy;

/* interleave.c, rows.c, compress.c, divisions.c and tables.c */
extern const Strategy interleaved_strategy, row_strategy, compress_strategy, divided_strategy,
    table_strategy;

/* batches.c: of a serial group in one chunk; INFINITY if it cannot wait for a batch. */
Cost batch_cost(const Lanes *lanes, const Ops *group);

/* How many lanes a mask from data is taken to leave on. */
#define SHARE_OF_LANES_ON 0.75

/* divisions.c */
bool divides_counter(const Facts *facts, const Op *op);
Cost quotient_cost(const Lanes *lanes, const Op *op);

typedef enum {
    PREFETCH_NOTHING,
    PREFETCH_STREAM,   /* the elements that later chunks will go along */
    PREFETCH_NEXT_ROWS /* the rows that the next chunk will pick from */
} Prefetch;

typedef struct {
    const Strategy *in_chunk, *in_tail;
    Prefetch prefetch;
} Treatment;

/* How the iterations after the last full chunk run. */
typedef enum {
    TAIL_SCALAR,
    TAIL_MASKED,
    TAIL_OVERLAPPING, /* in a full chunk that ends with them, and so repeats some iterations */
} Tail;

typedef struct {
    const Facts *facts;
    const Target *target;
    int width;
    Tail tail;
    int64_t least;             /* the fewest iterations for which SIMD pays */
    Treatment *treatments;     /* for each group */
    LIST(const Ops *) batched; /* the serial groups that run in batches */
    Cost cost;                 /* of one iteration */
} Schedule;

/* The width that the loop's mark asks for, or 0. */
int requested_width(const Op *loop);

/* For tests: as if every loop without a width asked for this one; 0 for none. Returns the last. */
int exchange_forced_width(int width);

/* `scalar` is the cost of one iteration as scalar code. */
Schedule choose_schedule(const Facts *facts, const Target *target, Cost scalar);

/* chunks.c: replaces `loop`, the scalar one that the candidate was copied from. */
Progress emit_chunks(const Schedule *schedule, Op *loop);
