/* The rewrites that give every loop good scalar code. None changes a result, unless fastmath allows
 * it. */
#pragma once

#include "transform/loops/loops.h"
#include "transform/loops/version.h"

/* counted.c */

/* Replaces an `scf.while` that counts with a counted loop, in a `vecir.attempt` if it has other
 * ways to end, and gives the loops that now stand in its place. False if it does not count. */
bool raise_to_counted(Op *loop, bool may_exit, Ops *loops);

/* unroll.c */

/* Replaces a short loop of constant length with copies of its body, and says whether it did. */
bool unroll_fully(Op *loop);
bool unroll_inner_loops(Op *loop, bool spares_rows); /* see `may_be_collapsed` */

/* Replaces the loop with one that runs `factor` iterations at a time, as far as it can. */
Progress unroll_partly(Op *loop, int factor);

/* jam.c */

typedef struct {
    Op *outer, *inner;
    int factor;
    bool walks_columns; /* so jammed iterations share the cache lines that the inner loop fetches */
    OverlapTests overlaps; /* on which the new order relies */
} Jam;

/* Whether `outer` has one inner loop, which several of its iterations may share. */
bool plan_jam(Op *outer, Jam *jam);

/* The version's loop then runs `factor` iterations at a time, as far as it can. */
Progress unroll_and_jam(Version *version, int factor);

/* collapse.c */

/* Whether a short loop is all that the loop around it holds, and goes along rows of its length. */
bool may_be_collapsed(Op *inner);

/* Whether the counters of two such loops are used for nothing else. */
bool can_collapse(Op *outer);

/* Makes one loop of them, which becomes the version's. */
void collapse_loops(Version *version);

/* hoist_checks.c */

void hoist_checks(Version *version);

/* wrap_neighbours.c: returns whether it has changed the loop. */

bool wrap_neighbours(Op *loop);

/* reciprocals.c */

void multiply_by_reciprocals(Op *nest);

/* pair_updates.c: for a block whose arrays are known not to overlap. */

void pair_updates(Block *block);

/* replace_scalars.c */

/* Keeps elements in registers, throughout the fast loop's nest. */
void replace_scalars(Version *version);
