/* How values move through branches and loops, and the order in which ops run. */
#pragma once

#include "transform/analysis.h"

typedef LIST(Use *) Uses;

typedef struct {
    Value *items[2];
    int count;
} Targets;

/* The block arguments and results that a branch, a loop, a yield or a select passes this operand
 * to, unchanged; and the other way round. */
Targets passed_to(const Use *use);
Uses passed_from(const Value *value);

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
