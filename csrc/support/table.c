#include "support/table.h"

#include <string.h>

/* Each step can be undone, so under one `hash` no two words collide. Map relies on that. */
uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

uint64_t hash_pointer(uint64_t hash, const void *pointer)
{
    return hash_word(hash, (uintptr_t)pointer);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t word = 0;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_word(hash + 1, word);
    }
    for (word = size; size; size--)
        word = word << 8 | *at++;
    return hash_word(hash + 1, word);
}

/* Zero marks a free slot. */
static TableSlot *probe(const Table *table, uint64_t hash, Matches *matches, const void *key)
{
    for (size_t at = hash;; at++) {
        TableSlot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->hash)
            return slot;
        if (slot->hash == hash && (!matches || !slot->item || matches(slot->item, key)))
            return slot;
    }
}

static bool never(const void *item, const void *key)
{
    (void)item, (void)key;
    return false;
}

static void grow(Arena *arena, Table *table)
{
    Table grown = {.capacity = table->capacity ? 2 * table->capacity : 16};
    grown.slots = NEW_ARRAY(arena, TableSlot, grown.capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].item) {
            *probe(&grown, table->slots[i].hash, never, NULL) = table->slots[i];
            grown.used++;
        }
    }
    *table = grown;
}

void *table_find(const Table *table, uint64_t hash, Matches *matches, const void *key)
{
    return table->capacity ? probe(table, hash ? hash : 1, matches, key)->item : NULL;
}

void **table_entry(Arena *arena, Table *table, uint64_t hash, Matches *matches, const void *key)
{
    if (2 * table->used >= table->capacity)
        grow(arena, table);
    hash = hash ? hash : 1;
    TableSlot *slot = probe(table, hash, matches, key);
    table->used += !slot->hash;
    slot->hash = hash;
    return &slot->item;
}

void *map_get(const Map *map, const void *key)
{
    return table_find(&map->table, hash_pointer(0, key), NULL, NULL);
}

void map_put(Arena *arena, Map *map, const void *key, void *value)
{
    *table_entry(arena, &map->table, hash_pointer(0, key), NULL, NULL) = value;
}
