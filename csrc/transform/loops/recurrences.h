/* The values that one iteration hands to the next, each classified as a whole cycle. */
#pragma once

#include "transform/loops/combiner.h"

/* The order counts: threads can take the kinds up to REDUCTION, and those from PREVIOUS on need
 * full chunks. */
typedef enum {
    RECURRENCE_OTHER, /* none of those below, so the iterations must run in order */
    RECURRENCE_UNCHANGED,
    RECURRENCE_LAST,      /* t = x[i], which only the code after the loop reads */
    RECURRENCE_REDUCTION, /* s += x[i], likewise */
    RECURRENCE_CHOICE,    /* if c: t = x[i], likewise; c may compare x[i] with such a t */
    RECURRENCE_COUNTER,   /* if c: ...; n += 1, which only that branch reads */
    RECURRENCE_PREVIOUS,  /* t = x[i], which the next iteration reads */
    RECURRENCE_SCAN,      /* s += x[i], which the iterations read */
    RECURRENCE_FILL,      /* if c: t = x[i], which the iterations read */
} RecurrenceKind;

typedef struct {
    RecurrenceKind kind;
    Combiner combiner;
    Op *step; /* the op that makes the next value; for a choice it may be a branch's yield */
    Op *test; /* of an extreme: the comparison with the running value */

    /* Of a choice. */
    int leader;       /* the extreme whose comparison decides it, which may be itself; or -1 */
    bool takes_first; /* of equal extremes */
    Ops vetoes;       /* later selects that may put the old value back */
    bool takes_on;    /* the outcome of the select's condition on which it takes the new value */

    bool depends_on_order; /* see combiner.h */
    bool keeps_order;      /* of such a reduction: a chunk's terms join it one after the other */
} Recurrence;

typedef LIST(Recurrence) Recurrences;

/* Whether a carried value is a flag that the loop only sets, or only clears. Threads can each keep
 * their own, and combine them. */
bool is_flag_recurrence(Op *loop, int position, Combiner *combiner);

/* One for each carried value of a counted loop. */
Recurrences find_recurrences(Op *loop);
