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

enum { ALIGNMENT = 8, FIRST_CHUNK = 4 << 10, LARGEST_CHUNK = 1 << 20 };

typedef struct Chunk {
    struct Chunk *earlier;
    _Alignas(ALIGNMENT) char bytes[];
} Chunk;

struct Arena {
    Chunk *chunks;
    char *next;
    size_t left, chunk_size, total;
};

Arena *arena_create(void)
{
    Arena *arena = allocate(sizeof *arena);
    arena->chunk_size = FIRST_CHUNK;
    return arena;
}

void arena_destroy(void *memory)
{
    Arena *arena = memory;
    while (arena->chunks) {
        Chunk *earlier = arena->chunks->earlier;
        free(arena->chunks);
        arena->chunks = earlier;
    }
    free(arena);
}

static char *add_chunk(Arena *arena, size_t size)
{
    if (size > MOST_ARENA_BYTES - arena->total)
        fail(ERROR_COMPILE, NO_LOC, "the module takes more memory than the limit of %d bytes",
             MOST_ARENA_BYTES);
    Chunk *chunk = allocate(sizeof *chunk + size);
    arena->total += size;
    chunk->earlier = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t size)
{
    if (allocation_must_fail())
        fail_out_of_memory();
    size_t padded = (size + GAP + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->chunk_size / 2)
        return add_chunk(arena, size);

    if (padded >= arena->left) {
        arena->next = add_chunk(arena, arena->chunk_size);
        arena->left = arena->chunk_size;
        ASAN_POISON_MEMORY_REGION(arena->next, arena->left);
        if (arena->chunk_size < LARGEST_CHUNK)
            arena->chunk_size *= 2;
    }
    char *memory = arena->next;
    arena->next += padded;
    arena->left -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_copy(Arena *arena, const void *source, size_t size)
{
    void *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, source, size) : copy;
}
