/* A call lists its buffers, so that they are freed however it ends. */
#include <string.h>
#include <sys/mman.h>

#include "runtime/allocation.h"
#include "runtime/interrupt.h"
#include "support/heap.h"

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
    *allocation_of(buffer) = (Allocation){.block = block, .bytes = bytes, .room = bytes};
    return buffer;
}

int64_t buffer_bytes(void *buffer)
{
    return allocation_of(buffer)->bytes;
}

void free_buffer(void *buffer)
{
    if (!buffer)
        return;
    free((void *)allocation_of(buffer)->holds);
    free(allocation_of(buffer)->block);
}

/* A loop that makes a small array in each iteration gets the same memory each time. */
enum { MOST_SPARES = 16, LARGEST_SPARE = 1 << 18 };

void retire(Call *call, Allocation *allocation)
{
    if (allocation->holds) {
        release_words(call, allocation, 0, allocation->bytes / (int64_t)sizeof(int64_t));
        free((void *)allocation->holds);
        allocation->holds = NULL;
    }
    allocation->is_released = false;
    if (allocation->room > LARGEST_SPARE) {
        free(allocation->block);
        return;
    }
    allocation->earlier = call->spares;
    call->spares = allocation;
    Allocation **link = &call->spares;
    for (int kept = 0; *link && kept < MOST_SPARES; kept++)
        link = &(*link)->earlier;
    if (*link)
        free((*link)->block);
    *link = NULL;
}

static void *obtain_buffer(Call *call, int64_t bytes, int64_t alignment, bool is_zeroed)
{
    for (Allocation **link = &call->spares; *link; link = &(*link)->earlier) {
        Allocation *spare = *link;
        void *buffer = buffer_of(spare);
        /* A spare that is far too large is skipped: if the kernel returned it, the rest would stay
         * allocated as long as the array. */
        bool fits = bytes <= spare->room && spare->room <= 4 * bytes + BRIEF_ELEMENTS;
        if (fits && ((uintptr_t)buffer & (uintptr_t)(alignment - 1)) == 0) {
            *link = spare->earlier;
            spare->bytes = bytes;
            return is_zeroed ? memset(buffer, 0, (size_t)bytes) : buffer;
        }
    }
    /* Arrays that grow from one iteration to the next should mostly fit too. */
    bool may_grow = call->spares && bytes <= LARGEST_SPARE / 2;
    void *buffer = new_buffer(may_grow ? 2 * bytes : bytes, alignment, is_zeroed);
    if (buffer)
        allocation_of(buffer)->bytes = bytes;
    return buffer;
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
    void *buffer = obtain_buffer(call, bytes, alignment, is_zeroed);
    if (!buffer)
        return refuse(call, "MemoryError", "cannot allocate {} bytes", bytes);

    Allocation *allocation = allocation_of(buffer);
    allocation->earlier = call->allocations;
    allocation->number = call->allocations_made++;
    call->allocations = allocation;
    return buffer;
}

/* Buffers mostly go in the reverse of the order in which they came, so the search is short. */
Allocation *unlist(Call *call, const void *buffer)
{
    for (Allocation **link = &call->allocations; *link; link = &(*link)->earlier) {
        Allocation *allocation = *link;
        if (buffer_of(allocation) == buffer) {
            *link = allocation->earlier;
            return allocation;
        }
    }
    return NULL;
}

bool take_buffer(Call *call, const void *buffer)
{
    return (call->held && take_held(call, buffer)) || unlist(call, buffer);
}

void runtime_release(Call *call, void *buffer)
{
    if (unlist(call, buffer))
        free_buffer(buffer);
}

int64_t runtime_watermark(const Call *call)
{
    return call->allocations_made;
}

void runtime_sweep(Call *call, int64_t watermark, void *const *kept, int64_t count)
{
    Sweep sweep = {watermark, kept, count};
    for (Allocation **link = &call->allocations; *link && (*link)->number >= watermark;) {
        Allocation *allocation = *link;
        if (is_swept(&sweep, allocation)) {
            *link = allocation->earlier;
            retire(call, allocation);
        } else {
            link = &allocation->earlier;
        }
    }
    if (call->held)
        sweep_released(call, &sweep);
}

void finish_call(Call *call)
{
    if (call->held)
        free_held(call);
    while (call->allocations)
        runtime_release(call, buffer_of(call->allocations));
    for (Allocation *spare; (spare = call->spares); free(spare->block))
        call->spares = spare->earlier;
}
