/* How values move through branches and loops, and the order in which ops run. */
#pragma once

#include "dialect/ops.h"

typedef LIST(Use *) Uses;

typedef struct {
    Value *items[2];
    int count;
} Targets;

static inline Value *used_value(const Use *use)
{
    return op_operand(use->user, use_position(use));
}

/* For a search that visits each value once. */
void push_unseen(Arena *arena, Map *seen, Values *values, Value *value);

/* The block arguments and results that a branch, a loop, a yield or a select passes this operand
 * to, unchanged; and the other way round. */
Targets passed_to(const Use *use);
Uses passed_from(const Value *value);

/* The op whose result `value` is, or in whose region it is a block's argument. */
Op *holder_of(const Value *value);

/* `op` or the op around it that stands directly in `block`; NULL if there is none. */
Op *ancestor_in(Op *op, const Block *block);

bool may_repeat_regions(const Op *op);

/* Whether `op` does nothing with a buffer but pass it on, as loops, branches and calls do. */
bool passes_values_on(const Op *op);

/* Numbers a function so that each definition comes before its uses. */
typedef struct {
    Arena *arena;
    Map spans;
    int clock;
    Ops ops;       /* each after those in its regions */
    Values values; /* by `time_of_value` */
} Timeline;

Timeline make_timeline(Op *function);
int start_of(const Timeline *timeline, const Op *op);
int end_of(const Timeline *timeline, const Op *op);
int time_of_value(const Timeline *timeline, const Value *value);

/* Whether `use` may run inside `op` or after it, and see the `value` that there was before it. */
bool may_run_after(const Timeline *timeline, const Use *use, Op *op);
