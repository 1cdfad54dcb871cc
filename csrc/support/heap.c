#include "support/heap.h"

#include <sys/mman.h>

#include "support/error.h"

atomic_llong allocations_until_failure;

void *try_allocate(size_t size)
{
    return allocation_must_fail() ? NULL : calloc(1, size);
}

void *allocate(size_t size)
{
    void *memory = try_allocate(size);
    if (!memory)
        fail_out_of_memory();
    return memory;
}

void require_address_space(size_t size)
{
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        fail_out_of_memory();
    munmap(trial, size);
}
