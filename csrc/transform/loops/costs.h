/* The one table of costs. They are counted in issue slots, about four to a cycle, and describe a
 * wide out-of-order core in general. None is measured, since the order of a float sum may depend on
 * them. */
#pragma once

#include "dialect/ops.h"
#include "transform/target.h"

typedef double Cost;

typedef enum {
    WORK_NONE,
    WORK_INTEGER,
    WORK_RESIZE, /* of an integer */
    WORK_WIDE_EXTREME,
    WORK_PRODUCT,
    WORK_WIDE_PRODUCT,
    WORK_BIT_COUNT,
    WORK_FLOAT,
    WORK_FLOAT_EXTREME,
    WORK_CONVERSION,
    WORK_WIDE_CONVERSION,
    WORK_CHECK,
    WORK_LOAD,
    WORK_STORE,
    WORK_MASKED_LOAD,
    WORK_MASKED_STORE,
    WORK_SHUFFLE,
    WORK_EXTRACT, /* a lane to a scalar */
    WORK_INSERT,  /* a loaded scalar to a lane, the load included */
    WORK_BRANCH,
    WORK_MISPREDICTION,
    WORK_SPILL,
    WORK_CONSTANT_DIVISION, /* the slow ones start here */
    WORK_WIDE_CONSTANT_DIVISION,
    WORK_DIVISION,
    WORK_SINGLE_DIVISION,
    WORK_DOUBLE_DIVISION,
    WORK_SQUARE_ROOT,
    WORK_FORMULA, /* a math function that `expand-math` writes out */
    WORK_CALL,
    WORK_KINDS
} Work;

typedef struct {
    Cost scalar;
    Cost vector; /* for each register; 0 if the lanes go one by one */
    Cost latency;
} Price;

extern const Price prices[WORK_KINDS];

/* For an op that works on integers of this many bits, or of its own if that is 0. */
Work work_of(const Op *op, int bits);
bool is_slow_op(const Op *op);

double registers_for(const Target *target, int lanes, int bits);
Cost vector_cost(const Target *target, Work work, int lanes, int bits);

/* A loop's number of iterations, or a guess if that is no constant. */
double expected_trips(const Op *loop);

/* Whether a loop's length comes from data that the loop around it reads, or from floats that it
 * rounds. `is_ragged_in_nest` asks the same about any loop around it. */
bool is_ragged(const Op *loop);
bool is_ragged_in_nest(const Op *loop);

/* How long each iteration waits for the carried values. A load takes `load_latency`. */
Cost recurrence_latency(const Op *loop, Cost load_latency);

/* The longest chain in one iteration. */
Cost critical_path(const Op *loop);

/* The divider works beside the other units. `dividing` is the part of the cost `all` that falls on
 * the divider. */
bool uses_divider(const Op *op);
Cost with_divider_overlapped(Cost all, Cost dividing);

/* Of one op with all that it holds, and of one iteration. `inner` maps an inner loop to the Cost of
 * one of its iterations, if it will not run as scalar code; it may be NULL. */
Cost scalar_op_cost(const Op *op, const Map *inner);
Cost scalar_iteration_cost(const Op *loop, const Map *inner);

/* How often a branch on data is taken to be mispredicted. */
#define MISPREDICTED_SHARE 0.1
