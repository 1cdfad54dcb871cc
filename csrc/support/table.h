/* Hash tables in an arena. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"

typedef struct {
    uint64_t hash;
    void *item;
} TableSlot;

/* A set of items that are found by their contents. */
typedef struct {
    TableSlot *slots;
    size_t used, capacity;
} Table;

typedef bool Matches(const void *item, const void *key);

/* The item that matches `key`, or NULL. */
void *table_find(const Table *table, uint64_t hash, Matches *matches, const void *key);

/* The place of the item that matches `key`. If it holds NULL there is none, and the caller may
 * store one there before the table's next use. */
void **table_entry(Arena *arena, Table *table, uint64_t hash, Matches *matches, const void *key);

/* From pointers to pointers. */
typedef struct {
    Table table;
} Map;

void *map_get(const Map *map, const void *key); /* NULL if absent */
void map_put(Arena *arena, Map *map, const void *key, void *value);

uint64_t hash_word(uint64_t hash, uint64_t word);
uint64_t hash_pointer(uint64_t hash, const void *pointer);
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
