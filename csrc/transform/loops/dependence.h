/* Whether the iterations of a counted loop may run side by side, in lanes or on threads, and what
 * must be tested on entry for that. Finding out changes no IR. */
#pragma once

#include "transform/loops/recurrences.h"
#include "transform/loops/version.h"

/* How the iterations share the elements of an array, from the least constrained to the most. */
typedef enum {
    USAGE_READ,
    USAGE_OWN,        /* each iteration has its own elements */
    USAGE_FORWARD,    /* shared, but a chunk of lanes comes to them in the right order */
    USAGE_STORE,      /* stores whose order within a chunk is right, or does not matter */
    USAGE_UPDATE,     /* one read-modify-write of any kind */
    USAGE_ACCUMULATE, /* read-modify-writes under one Combiner */
    USAGE_IN_ORDER,
} Usage;

typedef struct {
    Value *base;
    Ops accesses;
    bool is_written, is_read;
    bool may_be_a_written_one; /* the entry test lets it be identical to an array that is written */
    Usage usage;
    Combiner combiner;
    Op *conflict; /* a store that keeps it from USAGE_OWN */
} Array;

/* A test on entry that distance < |stride|. If `is_lag`, it tests instead that `distance` is not
 * between 0 and width * stride, both excluded, so that no lane needs what an earlier lane of its
 * chunk touches. */
typedef struct {
    Form distance, stride;
    bool is_lag;
} DistanceTest;

typedef LIST(DistanceTest) DistanceTests;

typedef struct {
    Op *loop;
    bool for_threads;
    Recurrences recurrences;
    LIST(Array) arrays;
    OverlapTests overlaps;
    DistanceTests distances;

    bool has_unseen_accesses; /* which RACE_FREE_ATTR vouches for */
    const char *obstacle;     /* why the loop must run in order, or NULL */
} Dependences;

Dependences find_dependences(Op *loop, bool for_threads);
Array *array_of(const Dependences *found, const Value *base);

/* Records why the loop must run in order. Only the first reason is kept. */
void obstruct(Dependences *found, const char *format, ...) PRINTF_LIKE(2);
const char *describe_conflict(const Array *array);

Value *build_dependence_tests(Builder *b, const Dependences *found, int lanes);

/* Pairs of accesses. `differ_at_once` and `never_meet` compare only the indices, as if both
 * accesses were to one array. */

bool have_same_element(const Op *first, const Op *second);

/* Whether they differ as long as their indices' atoms keep their values. */
bool differ_at_once(const Op *first, const Op *second);

/* Whether they differ in any two iterations of a loop, and within one. */
bool never_meet(const Op *loop, const Op *first, const Op *second);

/* Whether two arrays share no memory, since one was made after the other was there. */
bool are_plainly_apart(const Value *x, const Value *y);
