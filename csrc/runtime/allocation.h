/* What the runtime knows of each buffer. Only memory.c and lists.c look inside. */
#pragma once

#include "runtime/call.h"

/* It lies just before its buffer, in one block from the heap. */
struct Allocation {
    Allocation *earlier; /* in the call's list, or in its slot once it has been held */
    void *block;
    int64_t number, bytes;
    int64_t room; /* the bytes that it could hold */

    Allocation **holds; /* for each of its words, what that refers to; or NULL for none */
    int64_t holders;
    Allocation *next_released;
    bool is_released;
};

static inline void *buffer_of(Allocation *allocation)
{
    return allocation + 1;
}

static inline Allocation *allocation_of(void *buffer)
{
    return (Allocation *)buffer - 1;
}

/* A view of a buffer's bytes may start anywhere in it. */
static inline bool lies_in(const void *address, Allocation *allocation)
{
    return (uintptr_t)address - (uintptr_t)buffer_of(allocation) <= (uintptr_t)allocation->bytes;
}

/* Which buffers one sweep frees. */
typedef struct {
    int64_t watermark;
    void *const *kept;
    int64_t count;
} Sweep;

static inline bool is_swept(const Sweep *sweep, Allocation *allocation)
{
    bool is_kept = allocation->number < sweep->watermark;
    for (int64_t i = 0; i < sweep->count; i++)
        is_kept |= lies_in(sweep->kept[i], allocation);
    return !is_kept;
}

/* memory.c */

/* Takes it off the call's list. NULL if it is not there. */
Allocation *unlist(Call *call, const void *buffer);

/* Frees one that is in no list or table, or keeps it for use again. */
void retire(Call *call, Allocation *allocation);

/* lists.c. These need `call->held`. */

/* Lets go of what its words from `first` up to `end` refer to. */
void release_words(Call *call, Allocation *holder, int64_t first, int64_t end);

void sweep_released(Call *call, const Sweep *sweep);
bool take_held(Call *call, const void *buffer);
void free_held(Call *call);
