/* What is true of a loop that may run in SIMD, whatever the width and the CPU.
 *
 * The facts are about a candidate: a copy of the loop that assumes the usual case, and has a guard
 * wherever that might not hold. Finding them changes no IR. */
#pragma once

#include "transform/loops/dependence.h"
#include "transform/loops/loops.h"

/* candidate.c */

typedef struct {
    Op *loop;
    Map safe_loads;        /* those that are in range in all iterations, whether they run or not */
    OverlapTests overlaps; /* on which the order of its accesses relies */
} Candidate;

/* The copy stands before `loop`, which is the version's fast loop or one inside it. */
Candidate make_candidate(const Version *version, Op *loop);

/* facts.c */

/* Where the lanes of an access lie, from the most regular to the least. */
typedef enum {
    PLACED_UNIFORM, /* all on one element */
    PLACED_STRIDED, /* a constant number of elements apart */
    PLACED_LINEAR,  /* evenly spaced, by a stride that only run time knows */
    PLACED_SLIDING, /* consecutive, unless the index wraps */
    PLACED_COUNTED, /* those that are on are consecutive, since the index is a counter */
    PLACED_DIVIDED, /* by a quotient or a remainder of consecutive numbers */
    PLACED_INDEXED, /* anywhere */
} Placement;

/* Loads, or stores, that lie close together in each lane and can be done at once. */
typedef struct {
    Ops members;  /* in order */
    Ints offsets; /* of each, in elements, from the lowest */
    int64_t span;
    Placement placement;
    int64_t stride;
    bool is_store;
    bool is_masked; /* some lanes of a full chunk must be left out */
    int counter;    /* of a counted placement: the recurrence */
    bool is_after_increment;
    Division division; /* of a divided placement, whose last index is that plus `shift` */
    Form shift;
    int number;
} Group;

/* The magnitude up to which a value from outside the loop can be added in lanes of 16 bits. */
enum { SHORT_VALUE = 1 << 14 };

/* The integers that a value may be, both ends included. */
typedef struct {
    int64_t low, high;
} Range;

typedef struct {
    Op *loop;
    Ops ops; /* all that it holds, parents first */
    Arena *arena;
    Dependences dependences; /* and the obstacle, if there is one */
    Map safe_loads;

    Map varying; /* the values that differ between lanes; the others are uniform */
    Map serial;  /* each op that runs lane by lane, to the Ops that it does so with */
    Map ranges;  /* each 64-bit integer that fits in 32, to its Range */
    Map group_of;
    LIST(Group *) groups;

    bool has_small_arrays; /* so the offsets of gathers and scatters have 32 bits */
    Values small_arrays;   /* which must pass `vecir.small` on entry for that */
    Values short_values;   /* which must be no larger than SHORT_VALUE on entry */
    Forms divisors;        /* which must be positive on entry */
    bool has_guards;
    bool limits_whiles; /* a lane may loop for ever where Python would have stopped before it */
} Facts;

Facts *find_facts(const Candidate *candidate);
bool is_varying(const Facts *facts, const Value *value);
bool has_varying_operand(const Facts *facts, const Op *op);

/* Whether lanes leave this inner loop at different times. */
bool is_divergent(const Facts *facts, const Op *loop);

/* Whether some lanes of a full chunk may be off where `op` stands. */
bool is_under_mask(const Facts *facts, const Op *op);

/* Whether `value` is uniform but for a multiple of the counter, and that multiple. */
bool get_lane_stride(const Facts *facts, Value *value, Form *stride);
bool is_consecutive(const Facts *facts, Value *value);

/* Whether `value` is a consecutive one over a divisor that the loop does not change. */
bool get_lane_division(const Facts *facts, Value *value, Division *division);

/* Whether `op` ends the chunk if it fails, and raises nothing. */
bool is_guard(const Op *op);

/* groups.c */

void find_access_groups(Facts *facts);

/* Whether all lanes pick from one row, which has no gaps. */
bool has_uniform_row(const Facts *facts, const Op *access);

/* Whether another group that comes earlier picks by the same indices, but for constants. */
bool shares_indices(const Facts *facts, const Group *group);

/* serial_groups.c */

void find_serial_groups(Facts *facts);

/* The ops that run lane by lane together with `op`, or with one around it; or NULL. */
const Ops *serial_group_of(const Facts *facts, const Op *op);

/* Whether a lane may read this element again, which is cheaper than taking it out of a vector. */
bool can_reload(const Facts *facts, Value *value);

typedef struct {
    Values inputs, outputs;
} Boundary;

/* The values that flow into a serial group, and those that flow out of it. */
Boundary find_boundary(Ops group);

/* Whether an input is another one plus a constant, and so needs no lanes of its own. */
bool is_offset_input(Boundary boundary, const Value *input);

/* ranges.c */

void find_ranges(Facts *facts);

bool is_never_negative(const Facts *facts, const Value *value);

/* The bits that each lane of an integer needs: 16 or 32 if its range allows, else its own. */
int lane_bits(const Facts *facts, const Value *value);

/* The bits in which an op on 64-bit integers gives the same result. */
int working_bits(const Facts *facts, const Op *op);
