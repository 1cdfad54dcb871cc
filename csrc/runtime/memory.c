/* A call lists its buffers, so that they are freed however it ends. */
#include <sys/mman.h>

#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "support/heap.h"

/* It lies just before its buffer, in one block from the heap. */
struct Allocation {
    Allocation *earlier;
    void *block;
    int64_t number, bytes;
};

static void *buffer_of(Allocation *allocation)
{
    return allocation + 1;
}

static Allocation *allocation_of(void *buffer)
{
    return (Allocation *)buffer - 1;
}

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

void *new_buffer(int64_t bytes, int64_t alignment, bool is_zeroed)
{
    size_t padded = (size_t)bytes + (size_t)alignment + sizeof(Allocation);
    char *block = (is_zeroed ? try_allocate : try_allocate_unset)(padded);
    if (!block)
        return NULL;
    char *buffer = block + sizeof(Allocation);
    buffer += -(uintptr_t)buffer & (uintptr_t)(alignment - 1);
    ask_for_huge_pages(buffer, bytes);
    *allocation_of(buffer) = (Allocation){.block = block, .bytes = bytes};
    return buffer;
}

int64_t buffer_bytes(void *buffer)
{
    return allocation_of(buffer)->bytes;
}

void free_buffer(void *buffer)
{
    if (buffer)
        free(allocation_of(buffer)->block);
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
    void *buffer = new_buffer(bytes, alignment, is_zeroed);
    if (!buffer)
        return refuse(call, "MemoryError", "cannot allocate {} bytes", bytes);

    Allocation *allocation = allocation_of(buffer);
    allocation->earlier = call->allocations;
    allocation->number = call->allocations_made++;
    call->allocations = allocation;
    return buffer;
}

/* Buffers mostly go in the reverse of the order in which they came, so the search is short. */
bool take_buffer(Call *call, const void *buffer)
{
    for (Allocation **link = &call->allocations; *link; link = &(*link)->earlier) {
        if (buffer_of(*link) == buffer) {
            *link = (*link)->earlier;
            return true;
        }
    }
    return false;
}

void runtime_release(Call *call, void *buffer)
{
    if (take_buffer(call, buffer))
        free_buffer(buffer);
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
            is_kept |= kept[i] == buffer_of(allocation);
        if (is_kept) {
            link = &allocation->earlier;
        } else {
            *link = allocation->earlier;
            free(allocation->block);
        }
    }
}

void finish_call(Call *call)
{
    while (call->allocations)
        runtime_release(call, buffer_of(call->allocations));
}
