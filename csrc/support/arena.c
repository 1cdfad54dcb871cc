#include "support/arena.h"

#include <string.h>

#include "support/error.h"
#include "support/heap.h"
#include "support/limits.h"

/* AddressSanitizer is told of each allocation, so that it sees an overrun inside a chunk. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { ALIGNMENT = 8, FIRST_CHUNK = 4 << 10 };

typedef struct Chunk {
    struct Chunk *earlier;
    size_t size; /* with this header */
    _Alignas(ALIGNMENT) char bytes[];
} Chunk;

typedef struct {
    char *next;
    size_t left, chunk_size;
} Run;

struct Arena {
    Chunk *chunks;
    Run loose, packed;
    size_t total;
};

static size_t rounded_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

Arena *arena_create(void)
{
    Arena *arena = allocate(sizeof *arena);
    arena->loose.chunk_size = arena->packed.chunk_size = FIRST_CHUNK;
    return arena;
}

static void free_chunk(Chunk *chunk)
{
    ASAN_UNPOISON_MEMORY_REGION(chunk, chunk->size);
    if (chunk->size >= HUGE_PAGE)
        free_huge_pages(chunk, chunk->size);
    else
        free(chunk);
}

void arena_destroy(void *memory)
{
    Arena *arena = memory;
    while (arena->chunks) {
        Chunk *earlier = arena->chunks->earlier;
        free_chunk(arena->chunks);
        arena->chunks = earlier;
    }
    free(arena);
}

static char *add_chunk(Arena *arena, size_t size)
{
    bool is_huge = size >= HUGE_PAGE;
    if (arena->total + size > MOST_ARENA_BYTES)
        fail(ERROR_COMPILE, NO_LOC, "the module takes more memory than the limit of %d bytes",
             MOST_ARENA_BYTES);
    size = is_huge ? rounded_up(size, HUGE_PAGE) : size;
    Chunk *chunk = is_huge ? allocate_huge_pages(size) : allocate(size);
    arena->total += size;
    *chunk = (Chunk){arena->chunks, size};
    arena->chunks = chunk;
    return chunk->bytes;
}

static void *take_from(Arena *arena, Run *run, size_t size)
{
    if (allocation_must_fail())
        fail_out_of_memory();
    if (size > run->chunk_size / 2)
        return add_chunk(arena,
                         (size < MOST_ARENA_BYTES ? size : MOST_ARENA_BYTES) + sizeof(Chunk));

    size_t padded = rounded_up(size + GAP, ALIGNMENT);
    if (padded >= run->left) {
        run->next = add_chunk(arena, run->chunk_size);
        run->left = run->chunk_size - sizeof(Chunk);
        ASAN_POISON_MEMORY_REGION(run->next, run->left);
        if (run->chunk_size < HUGE_PAGE)
            run->chunk_size *= 2;
    }
    char *memory = run->next;
    run->next += padded;
    run->left -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return take_from(arena, &arena->loose, size);
}

void *arena_alloc_packed(Arena *arena, size_t size)
{
    return take_from(arena, &arena->packed, size);
}

void *arena_copy(Arena *arena, const void *source, size_t size)
{
    void *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, source, size) : copy;
}
