#include "runtime/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "support/heap.h"
#include "transform/trace.h"

enum { ROW_WORDS = sizeof(Row) / sizeof(int64_t) };

/* Where a site's touches go. A loop in the body of a `vecir.each_lane` repeats an access in one
 * lane before the next lane starts, so one event may open a chain of steps. */
struct Cursor {
    int64_t width;         /* 0 if its step found no room */
    int64_t first, latest; /* rows at which steps start */
    int64_t lane;          /* of the latest touch, or -1 */
};

Recorder *recorder_create(int64_t limit)
{
    Recorder *recorder = allocate(sizeof *recorder);
    recorder->limit = limit;
    return recorder;
}

void recorder_expect_sites(Recorder *recorder, int count)
{
    recorder->site_count = count;
    recorder->cursors = allocate(sizeof(Cursor) * (size_t)(count + 1));
}

void recorder_destroy(Recorder *recorder)
{
    free(recorder->rows.items);
    free(recorder->buffers.items);
    free(recorder->cursors);
    free(recorder);
}

/* NULL if the record has to end here. */
static int64_t *extend(Recorder *r, Words *words, int64_t more, bool is_within_limit)
{
    r->is_full |= !is_within_limit;
    if (!r->is_full && words->count + more > words->capacity) {
        int64_t capacity = 2 * (words->count + more);
        int64_t *items = realloc(words->items, sizeof(int64_t) * (size_t)capacity);
        r->is_full = !items;
        if (items)
            *words = (Words){items, words->count, capacity};
    }
    if (r->is_full)
        return NULL;
    words->count += more;
    return words->items + words->count - more;
}

static void describe_buffer(Recorder *r, const int64_t event[static 2 + EVENT_DETAILS])
{
    bool is_new = event[0] == EVENT_BUFFER;
    int64_t *words = extend(r, &r->buffers, 2 + EVENT_DETAILS,
                            !is_new || r->buffer_count < r->limit + r->site_count);
    if (words) {
        memcpy(words, event, sizeof(int64_t) * (2 + EVENT_DETAILS));
        r->buffer_count += is_new;
    }
}

static Row *row_at(const Recorder *r, int64_t position)
{
    return (Row *)r->rows.items + position;
}

/* Returns its first row, or -1. */
static int64_t add_step(Recorder *r, int64_t site, int64_t width)
{
    int64_t first = r->rows.count / ROW_WORDS;
    if (!extend(r, &r->rows, width * ROW_WORDS, width <= r->limit - first))
        return -1;
    for (int64_t lane = 0; lane < width; lane++)
        *row_at(r, first + lane) = (Row){.step = r->step_count, .site = site, .lane = lane};
    r->step_count++;
    return first;
}

/* A step that was begun is finished even in a full record, or its last lanes would seem off. */
static void add_touch(Recorder *r, int64_t site, int64_t lane, int64_t address, int64_t bytes)
{
    Cursor *cursor = &r->cursors[site];
    if (!cursor->width)
        return;
    int64_t start = lane == cursor->lane ? row_at(r, cursor->latest)->repeat : cursor->first;
    if (lane == cursor->lane && !start) {
        start = add_step(r, site, cursor->width);
        if (start < 0)
            return;
        row_at(r, cursor->latest)->repeat = start;
    }
    cursor->latest = start;
    cursor->lane = lane;
    Row *row = row_at(r, start + lane);
    row->is_on = true;
    row->address = address;
    row->bytes = bytes;
    row->buffers_so_far = r->buffer_count;
}

void runtime_record(Recorder *r, int64_t event, int64_t site, int64_t a, int64_t b, int64_t c)
{
    if (event == EVENT_TOUCH) {
        add_touch(r, site, a, b, c);
    } else if (event == EVENT_STEP) {
        int64_t first = add_step(r, site, a);
        r->cursors[site] = (Cursor){.width = first < 0 ? 0 : a, .first = first, .lane = -1};
    } else {
        describe_buffer(r, (int64_t[]){event, site, a, b, c});
    }
}
