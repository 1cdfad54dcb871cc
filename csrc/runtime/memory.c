/* A call lists its buffers, so that they are freed however it ends. */
#include <sys/mman.h>

#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "support/heap.h"

/* The start of a block from the heap; the buffer follows. */
struct Allocation {
    Allocation *earlier;
    void *buffer;
    int64_t number;
};

static void *refuse(Call *call, const char *error, const char *message, int64_t value)
{
    call->failure = (Failure){error, message, 1, {value}};
    return NULL;
}

/* Filling a large new buffer otherwise spends most of its time in page faults. */
static void ask_for_huge_pages(char *start, int64_t bytes)
{
#ifdef MADV_HUGEPAGE
    int64_t gap = (int64_t)(-(uintptr_t)start % HUGE_PAGE);
    if (bytes / HUGE_PAGE >= 2)
        madvise(start + gap, (size_t)(bytes - gap), MADV_HUGEPAGE);
#else
    (void)start, (void)bytes;
#endif
}

void *runtime_allocate(Call *call, const int64_t *factors, int64_t count, int64_t alignment,
                       int64_t is_zeroed)
{
    int64_t bytes = 1, padded;
    for (int64_t i = 0; i < count; i++) {
        if (factors[i] < 0)
            return refuse(call, "ValueError", "cannot allocate an array with the negative size {}",
                          factors[i]);
        if (__builtin_mul_overflow(bytes, factors[i], &bytes))
            bytes = INT64_MAX;
    }
    if (__builtin_add_overflow(bytes, alignment + (int64_t)sizeof(Allocation), &padded))
        return refuse(call, "MemoryError", "cannot allocate more than {} bytes", INT64_MAX);
    if (bytes > BRIEF_ELEMENTS)
        stop_holding_gil(call);
    Allocation *allocation = (is_zeroed ? try_allocate : try_allocate_unset)((size_t)padded);
    if (!allocation)
        return refuse(call, "MemoryError", "cannot allocate {} bytes", bytes);

    char *start = (char *)(allocation + 1);
    ask_for_huge_pages(start, bytes);
    *allocation =
        (Allocation){call->allocations, start + (-(uintptr_t)start & (uintptr_t)(alignment - 1)),
                     call->allocations_made++};
    call->allocations = allocation;
    return allocation->buffer;
}

/* Buffers mostly go in the reverse of the order in which they came, so the search is short. */
void *take_allocation(Call *call, void *buffer)
{
    for (Allocation **link = &call->allocations; *link; link = &(*link)->earlier) {
        Allocation *allocation = *link;
        if (allocation->buffer == buffer) {
            *link = allocation->earlier;
            return allocation;
        }
    }
    return NULL;
}

void runtime_release(Call *call, void *buffer)
{
    free(take_allocation(call, buffer));
}

int64_t runtime_mark(const Call *call)
{
    return call->allocations_made;
}

void runtime_sweep(Call *call, int64_t mark, void *const *kept, int64_t count)
{
    for (Allocation **link = &call->allocations; *link && (*link)->number >= mark;) {
        Allocation *allocation = *link;
        bool is_kept = false;
        for (int64_t i = 0; i < count; i++)
            is_kept |= kept[i] == allocation->buffer;
        if (is_kept) {
            link = &allocation->earlier;
        } else {
            *link = allocation->earlier;
            free(allocation);
        }
    }
}

void finish_call(Call *call)
{
    while (call->allocations)
        runtime_release(call, call->allocations->buffer);
}
