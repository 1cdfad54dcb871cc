/* Growable arrays in an arena, passed by value. One with no capacity borrows its items, as a
 * literal or a slice does, and the first PUSH copies them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"

#define LIST(T)                                                                                    \
    struct {                                                                                       \
        T *items;                                                                                  \
        int count, capacity;                                                                       \
    }

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Lives until the end of the enclosing block. */
#define LIST_LITERAL(List, T, ...)                                                                 \
    ((List){(T[]){__VA_ARGS__}, (int)(sizeof((T[]){__VA_ARGS__}) / sizeof(T)), 0})

/* Initializes an empty list whose first items need no arena. It lives as a literal does. */
#define ROOM_FOR(T, count) {(T[count]){0}, 0, count}

#define PUSH(arena, list, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(list).items) pushed_ = (__VA_ARGS__);                                         \
        if ((list).count >= (list).capacity)                                                       \
            (list).items = (__typeof__((list).items))list_grow(                                    \
                (arena), (const void *)(list).items, (list).count, &(list).capacity,               \
                sizeof pushed_);                                                                   \
        (list).items[(list).count++] = pushed_;                                                    \
    } while (0)

#define PUSH_ALL(arena, list, more)                                                                \
    do {                                                                                           \
        __typeof__(more) more_ = (more);                                                           \
        for (int at_ = 0; at_ < more_.count; at_++)                                                \
            PUSH(arena, list, more_.items[at_]);                                                   \
    } while (0)

#define SLICE(list, start, end)                                                                    \
    ((__typeof__(list)){(start) ? (list).items + (start) : (list).items, (end) - (start), 0})

#define LAST(list) ((list).items[(list).count - 1])

/* `list` is evaluated at each step, so it sees items pushed on the way. */
#define FOR_EACH(item, list)                                                                       \
    for (int item##_at = 0, item##_done = 0; !item##_done && item##_at < (list).count;             \
         item##_at++)                                                                              \
        for (__typeof__(*(list).items) item = (item##_done = 1, (list).items[item##_at]);          \
             item##_done; item##_done = 0)

void *list_grow(Arena *arena, const void *items, int count, int *capacity, size_t item_size);

typedef LIST(int64_t) Ints;
#define INTS(...) LIST_LITERAL(Ints, int64_t, __VA_ARGS__)

Ints ints_copy(Arena *arena, Ints ints);
Ints ints_filled(Arena *arena, int count, int64_t value);
Ints ints_iota(Arena *arena, int count, int64_t first);
bool ints_equal(Ints a, Ints b);
bool ints_all(Ints ints, int64_t value);
int ints_count(Ints ints, int64_t value);
/* values[positions[0]], values[positions[1]]... */
Ints permuted(Arena *arena, Ints values, Ints positions);
/* Whether all are in [0, limit), and no two are equal. */
bool are_distinct_below(Ints values, int64_t limit);

static inline int64_t min_int(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Unlike `llabs`, it is defined for the least integer, and gives the greatest. */
static inline int64_t abs_int(int64_t x)
{
    return x == INT64_MIN ? INT64_MAX : x < 0 ? -x : x;
}

static inline int64_t max_int(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline bool is_power_of_two(int64_t n)
{
    return n > 0 && (n & (n - 1)) == 0;
}
