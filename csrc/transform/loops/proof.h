/* Proves that a form is not negative anywhere in a loop. Each atom that the loop changes is
 * replaced by one of its bounds, from the innermost outwards, until what is left is known or can be
 * tested on entry. A proof changes no IR. */
#pragma once

#include "transform/loops/forms.h"

/* Between two values with these forms, so it says nothing if one has overflowed. */
typedef struct {
    Form greater, lesser;
    bool is_strict;
} Inequality;

typedef LIST(Inequality) Inequalities;
typedef LIST(Term) TermList;

typedef struct {
    Op *loop;
    Forms known;          /* each is >= 0 */
    Inequalities assumed; /* what the branches around the place in question have found */
    bool keeps_counter;   /* the tests may hold the loop's own counter, and so limit its window */

    Forms tests;    /* the proof holds if each is >= 0, */
    TermList small; /* and each of these is below 2^SMALL_TERM_BITS in magnitude */
    bool has_assumed;
    int steps;
} Proof;

/* The sum of all terms of a form stays far from overflow. */
enum { SMALL_TERM_BITS = 56 };

/* A failed proof may leave tests behind. */
bool prove(Proof *proof, Form goal);

/* That a value with this form equals it, and not only modulo 2^64. */
bool prove_exact(Proof *proof, Form form);

/* The form that is >= 0 where the inequality holds. */
Form margin_of(const Inequality *inequality);

bool is_known(Forms known, Form goal);

/* What holds if the comparison gives `outcome`. If `suffices`, the other way round: it gives that
 * outcome if they all hold. Empty if there are none. */
Inequalities inequalities_of(const Op *comparison, bool outcome, bool suffices);

/* What the branches between `loop` and `op` have found. */
Inequalities inequalities_before(const Op *op, const Op *loop);

/* A test as a comparison of two sums without negative terms. */
Inequality balanced(Form test);
