#include "runtime/copy.h"

#include <string.h>

#include "ir/type.h"
#include "runtime/interrupt.h"

/* Strides count bytes. */
typedef struct {
    char *first;
    int64_t strides[MAX_RANK];
} Side;

/* What is copied: a run of `bytes` at each position within `sizes`. A run starts as one element,
 * and takes in the last axes if they are contiguous on both sides. */
typedef struct {
    int64_t rank, bytes;
    const int64_t *sizes;
} Runs;

static Side side_of(const Descriptor *memref, Runs runs)
{
    Side side = {.first = memref->buffer + memref->offset * runs.bytes};
    for (int d = 0; d < runs.rank; d++)
        side.strides[d] = memref->sizes_and_strides[runs.rank + d] * runs.bytes;
    return side;
}

/* Inlined with a constant size, this moves each element in one instruction. */
static inline void copy_row(const char *from, int64_t from_step, char *to, int64_t to_step,
                            int64_t count, size_t bytes)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

static void copy_strip(const char *from, int64_t from_step, char *to, int64_t to_step,
                       int64_t count, int64_t bytes)
{
    if (bytes == 4)
        copy_row(from, from_step, to, to_step, count, 4);
    else if (bytes == 8)
        copy_row(from, from_step, to, to_step, count, 8);
    else
        copy_row(from, from_step, to, to_step, count, (size_t)bytes);
}

typedef struct {
    Call *call;
    Runs runs;
    const Side *source, *target;
    int64_t unpolled_bytes;
} Copy;

/* Broadcast arrays can make a copy endless, so it polls. False if it was interrupted. */
static bool copy_from(Copy *copy, int d, const char *from, char *to)
{
    enum { STRIP = 1 << 12, BYTES_BETWEEN_POLLS = 1 << 22 };
    int64_t from_step = copy->source->strides[d], to_step = copy->target->strides[d];
    int64_t count = copy->runs.sizes[d];
    if (d + 1 < copy->runs.rank) {
        for (int64_t i = 0; i < count; i++)
            if (!copy_from(copy, d + 1, from + i * from_step, to + i * to_step))
                return false;
        return true;
    }
    for (int64_t i = 0, length; i < count; i += length) {
        length = min_int(count - i, STRIP);
        copy_strip(from + i * from_step, from_step, to + i * to_step, to_step, length,
                   copy->runs.bytes);
        copy->unpolled_bytes += length * copy->runs.bytes;
        if (copy->unpolled_bytes < BYTES_BETWEEN_POLLS)
            continue;
        copy->unpolled_bytes = 0;
        if (runtime_poll(copy->call))
            return false;
    }
    return true;
}

static bool copy_all(Call *call, Runs runs, const Side *source, const Side *target)
{
    return copy_from(&(Copy){call, runs, source, target, 0}, 0, source->first, target->first);
}

/* Whether every byte of `a` comes before every byte of `b`. */
static bool lies_below(Runs runs, const Side *a, const Side *b)
{
    int64_t reach = runs.bytes;
    for (int d = 0; d < runs.rank; d++)
        reach += (runs.sizes[d] - 1) * (max_int(a->strides[d], 0) - min_int(b->strides[d], 0));
    return (uintptr_t)a->first + (uintptr_t)reach <= (uintptr_t)b->first;
}

/* For two sides that may overlap. */
static int32_t copy_staged(Call *call, Runs runs, const Side *source, const Side *target)
{
    int64_t factors[MAX_RANK + 1] = {runs.bytes};
    memcpy(factors + 1, runs.sizes, sizeof(int64_t) * (size_t)runs.rank);
    Side staged = {.first = runtime_allocate(call, factors, runs.rank + 1, 1, false)};
    if (!staged.first)
        return 1;
    for (int64_t d = runs.rank - 1, stride = runs.bytes; d >= 0; stride *= runs.sizes[d--])
        staged.strides[d] = stride;
    bool copied = copy_all(call, runs, source, &staged) && copy_all(call, runs, &staged, target);
    runtime_release(call, staged.first);
    return !copied;
}

int32_t runtime_copy(Call *call, const Descriptor *source, const Descriptor *target, int64_t rank,
                     int64_t element_bytes)
{
    Runs runs = {rank, element_bytes, source->sizes_and_strides};
    for (int d = 0; d < rank; d++)
        if (runs.sizes[d] == 0)
            return 0;
    Side from = side_of(source, runs), to = side_of(target, runs);
    for (; runs.rank > 0; runs.rank--) {
        int64_t d = runs.rank - 1;
        if (runs.sizes[d] != 1 && (from.strides[d] != runs.bytes || to.strides[d] != runs.bytes))
            break;
        runs.bytes *= runs.sizes[d];
    }
    if (runs.rank == 0)
        memmove(to.first, from.first, (size_t)runs.bytes);
    else if (lies_below(runs, &from, &to) || lies_below(runs, &to, &from))
        return !copy_all(call, runs, &from, &to);
    else
        return copy_staged(call, runs, &from, &to);
    return 0;
}

void runtime_clear(void *buffer, int64_t bytes)
{
    memset(buffer, 0, (size_t)bytes);
}
