#include "support/heap.h"

#include <stdint.h>
#include <sys/mman.h>

#include "support/error.h"

atomic_llong allocations_until_failure;

void *try_allocate(size_t size)
{
    return allocation_must_fail() ? NULL : calloc(1, size);
}

void *try_allocate_unset(size_t size)
{
    return allocation_must_fail() ? NULL : malloc(size);
}

void *allocate(size_t size)
{
    void *memory = try_allocate(size);
    if (!memory)
        fail_out_of_memory();
    return memory;
}

static char *map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        fail_out_of_memory();
    return pages;
}

void *allocate_huge_pages(size_t size)
{
    if (allocation_must_fail())
        fail_out_of_memory();
    char *mapped = map_pages(size + HUGE_PAGE);
    size_t skipped = -(uintptr_t)mapped % HUGE_PAGE;
    if (skipped)
        munmap(mapped, skipped);
    munmap(mapped + skipped + size, HUGE_PAGE - skipped);
#ifdef MADV_HUGEPAGE
    madvise(mapped + skipped, size, MADV_HUGEPAGE);
#endif
    return mapped + skipped;
}

void free_huge_pages(void *pages, size_t size)
{
    munmap(pages, size);
}

void require_address_space(size_t size)
{
    munmap(map_pages(size), size);
}
