/* Keeps the events of code that transform/trace.h has instrumented. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t *items;
    int64_t count, capacity;
} Words;

/* One lane of one step. vecir/_tracing/decode.py reads these. */
typedef struct {
    int64_t step, site, lane;
    int64_t is_on, address, bytes; /* zeros, if it is off */
    int64_t buffers_so_far;
    int64_t repeat; /* in lane 0: the row of the step that this site takes next in a lane, or 0 */
} Row;

typedef struct Cursor Cursor;

typedef struct {
    int64_t limit; /* on rows, and on the buffers that the code makes */
    Words rows;
    Words buffers; /* their events: the kind, the site and the details */
    int64_t step_count, buffer_count;
    bool is_full;
    int site_count;
    Cursor *cursors;
} Recorder;

/* `recorder_create` and `recorder_expect_sites` must run inside a protected call. */
Recorder *recorder_create(int64_t limit);
void recorder_expect_sites(Recorder *recorder, int count);
void recorder_destroy(Recorder *recorder);

void runtime_record(Recorder *recorder, int64_t event, int64_t site, int64_t a, int64_t b,
                    int64_t c);
