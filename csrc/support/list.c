#include "support/list.h"

#include <limits.h>
#include <string.h>

#include "support/error.h"

void *list_grow(Arena *arena, const void *items, int count, int *capacity, size_t item_size)
{
    if (count > INT_MAX / 2)
        fail_out_of_memory();
    /* Most lists stay at one or two items. */
    int larger = count ? 2 * count : item_size > sizeof(void *) ? 1 : 2;
    void *grown = arena_alloc(arena, (size_t)larger * item_size);
    *capacity = larger;
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}

Ints ints_copy(Arena *arena, Ints ints)
{
    return (Ints){arena_copy(arena, ints.items, sizeof(int64_t) * ints.count), ints.count, 0};
}

Ints ints_filled(Arena *arena, int count, int64_t value)
{
    Ints ints = {NEW_ARRAY(arena, int64_t, count), count, 0};
    for (int i = 0; i < count; i++)
        ints.items[i] = value;
    return ints;
}

Ints ints_iota(Arena *arena, int count, int64_t first)
{
    Ints ints = ints_filled(arena, count, first);
    for (int i = 0; i < count; i++)
        ints.items[i] += i;
    return ints;
}

bool ints_equal(Ints a, Ints b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.items, b.items, sizeof(int64_t) * a.count) == 0);
}

bool ints_all(Ints ints, int64_t value)
{
    return ints_count(ints, value) == ints.count;
}

int ints_count(Ints ints, int64_t value)
{
    int count = 0;
    FOR_EACH (item, ints)
        count += item == value;
    return count;
}

Ints permuted(Arena *arena, Ints values, Ints positions)
{
    Ints chosen = ints_copy(arena, positions);
    for (int i = 0; i < chosen.count; i++)
        chosen.items[i] = values.items[positions.items[i]];
    return chosen;
}

bool are_distinct_below(Ints values, int64_t limit)
{
    if (values.count > limit)
        return false;
    FOR_EACH (value, values)
        if (value < 0 || value >= limit || ints_count(values, value) > 1)
            return false;
    return true;
}
