#pragma once

#include "transform/loops/costs.h"
#include "transform/loops/version.h"

/* A width, in lanes. Rows that are at least this long on average get chunks of twice the width. */
enum { NARROW_CHUNK = 8 };

/* A nest whose inner loop reduces one row of a list of entries. */
typedef struct {
    Op *outer, *inner;
    Op *start, *end; /* the loads of a row's bounds */
    Form entry;      /* the position in the list that the inner loop is at */

    Map shared;    /* the inner loop's ops that depend on the entry, but not on the row */
    Values staged; /* those of their results that go through buffers */
    Map kept;      /* the ops that the row's results come from, back to those */
    OverlapTests overlaps;
} Rows;

/* find_rows.c */

bool find_rows(const Version *version, const Target *target, Rows *rows);

/* Whether `value` is the entry's position plus something that no row changes. */
bool get_entry_offset(const Rows *rows, Value *value, Form *offset);

/* For a store that keeps a running total in memory: its position among the carried values. */
int total_stored_by(const Rows *rows, const Op *store);

/* stage_rows.c */

/* Before the nest: whether its rows are many, short and of many lengths. */
Value *build_staging_pays(const Rows *rows);

typedef struct {
    Ops loops;   /* the new ones, which have yet to be optimized */
    Op *attempt; /* around the one that fills the buffers; it gives how many entries they hold */
    Progress progress;
} Staging;

/* For a version's loop. */
Staging stage_rows(const Rows *rows);

/* Once the filling loop has been optimized, makes its checks end the attempt instead of raising. */
void give_up_on_errors(const Staging *staging);
