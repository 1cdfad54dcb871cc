/* The compiler and the runtime allocate through these, so that a test can make any one fail. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

/* A test sets this to n to make the nth allocation from then on fail. */
extern atomic_llong allocations_until_failure;

static inline bool allocation_must_fail(void)
{
    return allocations_until_failure > 0 && atomic_fetch_sub(&allocations_until_failure, 1) == 1;
}

/* Zeroed memory, to be freed with `free`. Without memory, `try_allocate` returns NULL and
 * `allocate` fails. */
void *try_allocate(size_t size);
void *allocate(size_t size);

/* As `try_allocate`, for memory that is written before it is read. */
void *try_allocate_unset(size_t size);

/* Zeroed. `size` is a multiple of HUGE_PAGE. A huge page takes only one fault, and one entry in the
 * TLB. */
enum { HUGE_PAGE = 2 << 20 };
void *allocate_huge_pages(size_t size);
void free_huge_pages(void *pages, size_t size);

/* Fails unless the process could map this much more. For code that cannot survive running out. */
void require_address_space(size_t size);
