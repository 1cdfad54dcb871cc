/* A bump allocator. Memory comes zeroed and is freed all at once; running out is a failure. */
#pragma once

#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_create(void);
void arena_destroy(void *arena);
void *arena_alloc(Arena *arena, size_t size);

/* From a second run of memory. What is walked over and over goes there, so that it lies in order
 * and no scratch comes in between. */
void *arena_alloc_packed(Arena *arena, size_t size);

/* The copy is followed by a zero byte, so that it can serve as a string. */
void *arena_copy(Arena *arena, const void *source, size_t size);

#define NEW(arena, T) ((T *)arena_alloc((arena), sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc((arena), sizeof(T) * (size_t)(count)))
