/* Loop versioning. A loop becomes the fast version, which may take for granted whatever is tested
 * on entry, and a copy of it as it was becomes the fallback. The fast version runs the iterations
 * of its window, or as many of them as it likes, and the fallback resumes where it has stopped:
 *
 *     i = lower
 *     do {
 *         if (tests && from <= i < to)
 *             i = fast(i, to)
 *         i = fallback(i, stop)   up to `from`, or a stretch past a failed guard, or to the end
 *     } while (i < upper)
 *
 * So the fallback alone decides what an odd case does. Whichever parts of this turn out to be
 * needless are left out. */
#pragma once

#include "transform/loops/proof.h"

/* That two arrays share no byte, or, if `may_be_identical`, either that or every element. Without
 * a second array, that no two elements of the first overlap. */
typedef struct {
    Value *first, *second;
    bool may_be_identical;
} OverlapTest;

typedef LIST(OverlapTest) OverlapTests;

typedef struct Version {
    struct Version *outer; /* whose fast loop holds this one, or NULL */
    Op *loop, *fallback;
    Map in_fallback; /* the values of the loop as it was, to their copies */

    Forms known; /* each is >= 0 in the fast loop */

    /* What is tested on entry. A test that holds the loop's counter limits the window. */
    Forms tests;
    TermList small;
    Values conditions;
    OverlapTests overlaps;

    int64_t trips;           /* of the loop as it was, or INT64_MAX if that is no constant */
    int64_t iterations_each; /* how many the fast loop runs for each of the fallback's */

    Op *driver, *branch; /* the `do` and the `if` */
    Value *from, *to;
} Version;

/* How far the fast version has come. */
typedef struct {
    Value *next;   /* the first iteration that it has not run; NULL if it runs its whole window */
    Value *failed; /* whether a guard has stopped it; NULL if none can */
    int64_t least; /* the fewest iterations that it is worth entering for */
    int64_t width; /* the fallback runs at least this many after a failed guard */
} Progress;

/* Copies the loop. Proofs about it may follow, until `open_window`. */
Version *begin_version(Op *loop, Version *outer);

Proof begin_proof(const Version *version);
void accept_proof(Version *version, const Proof *proof);
void add_known(Version *version, Form fact);

/* Adds what `facts` say about copies of their values. */
void add_known_of_copy(Version *version, Forms facts, const Map *copies);

/* The size of a dimension, if the code before `place` has it; else lost. */
Form size_form(Value *array, int dimension, Op *place);

/* Whether an access is valid wherever its indices are defined, whether it runs or not. */
bool is_known_in_range(const Version *version, Op *access);

/* Moves the fast loop into its branch. From here on it starts where the driver says. */
void open_window(Version *version);

/* Of two tests of one pair, the stricter stays. */
void add_overlap_test(OverlapTests *tests, OverlapTest test);

/* Has the outermost version that can do so test this. False if none can. */
bool require_no_overlap(Version *version, OverlapTest test);
Value *build_overlap_test(Builder *b, OverlapTest test);

void end_version(Version *version, Progress progress);

/* Drops the fast loop and its tests before `open_window`, and returns the fallback. */
Op *abandon_version(Version *version);
