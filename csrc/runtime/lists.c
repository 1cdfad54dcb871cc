/* Lists, and the buffers that they hold.
 *
 * A sweep sees only the memrefs that the code has at hand. So a buffer that goes into a list leaves
 * the call's own list for a table, where it counts its holders and costs a sweep nothing. Once the
 * last has let go, sweeps look at it again. */
#include <string.h>

#include "dialect/vecir/vecir.h"
#include "runtime/allocation.h"
#include "support/heap.h"

struct Held {
    int64_t count;
    int slot_bits;
    Allocation *released; /* those that have lost their last holder since they were last swept */
    Allocation *slots[];
};

enum { WORD = sizeof(int64_t) };

static int32_t run_out_of_memory(Call *call)
{
    call->failure = (Failure){.error = "MemoryError", .message = "cannot allocate a list"};
    return 1;
}

/* The table. */

/* Neighbours in memory get neighbouring slots, so filling the table and freeing its buffers both
 * go through memory in order. The higher bits spread buffers that lie whole pages apart. */
static Allocation **slot_of(Held *held, const void *buffer)
{
    uintptr_t line = (uintptr_t)buffer >> 6,
              hash = line + (line >> 6) + (line >> 12) + (line >> 18);
    return &held->slots[hash & (((uintptr_t)1 << held->slot_bits) - 1)];
}

static Allocation **link_to(Held *held, const void *buffer)
{
    Allocation **link = slot_of(held, buffer);
    while (*link && buffer_of(*link) != buffer)
        link = &(*link)->earlier;
    return link;
}

static void enter(Held *held, Allocation *allocation)
{
    Allocation **slot = slot_of(held, buffer_of(allocation));
    allocation->earlier = *slot;
    *slot = allocation;
    held->count++;
}

static bool make_room_in_table(Call *call)
{
    enum { FIRST_BITS = 5 };
    Held *old = call->held;
    if (old && old->count >> old->slot_bits == 0)
        return true;
    int bits = old ? old->slot_bits + 2 : FIRST_BITS;
    Held *held = try_allocate(sizeof(Held) + (sizeof(Allocation *) << bits));
    if (!held)
        return false;
    held->slot_bits = bits;
    held->released = old ? old->released : NULL;
    for (int64_t i = 0; old && i >> old->slot_bits == 0; i++) {
        for (Allocation *each; (each = old->slots[i]); enter(held, each))
            old->slots[i] = each->earlier;
    }
    free(old);
    call->held = held;
    return true;
}

bool take_held(Call *call, const void *buffer)
{
    Allocation **link = link_to(call->held, buffer);
    if (!*link)
        return false;
    *link = (*link)->earlier;
    call->held->count--;
    return true;
}

void free_held(Call *call)
{
    Held *held = call->held;
    for (int64_t i = 0; i >> held->slot_bits == 0; i++) {
        for (Allocation *each; (each = held->slots[i]); free_buffer(buffer_of(each)))
            held->slots[i] = each->earlier;
    }
    free(held);
    call->held = NULL;
}

/* Holding and letting go. */

static void note_released(Held *held, Allocation *allocation)
{
    allocation->is_released = true;
    allocation->next_released = held->released;
    held->released = allocation;
}

void release_words(Call *call, Allocation *holder, int64_t first, int64_t end)
{
    for (int64_t word = first; holder->holds && word < end; word++) {
        Allocation *allocation = holder->holds[word];
        holder->holds[word] = NULL;
        if (allocation && --allocation->holders == 0 && !allocation->is_released)
            note_released(call->held, allocation);
    }
}

void sweep_released(Call *call, const Sweep *sweep)
{
    Held *held = call->held;
    Allocation *spared = NULL;
    for (Allocation *each; (each = held->released);) {
        held->released = each->next_released;
        if (each->holders) {
            each->is_released = false;
        } else if (is_swept(sweep, each)) {
            take_held(call, buffer_of(each));
            retire(call, each);
        } else {
            each->next_released = spared;
            spared = each;
        }
    }
    held->released = spared;
}

static bool prepare_to_hold(Allocation *holder)
{
    if (!holder->holds)
        holder->holds = (Allocation **)try_allocate((size_t)holder->bytes);
    return holder->holds != NULL;
}

/* A buffer that the call has not allocated, such as an argument's, needs no holding. */
int32_t runtime_hold(Call *call, void *holder, int64_t word, const void *buffer)
{
    Allocation *owner = allocation_of(holder);
    if (!make_room_in_table(call) || !prepare_to_hold(owner))
        return run_out_of_memory(call);
    bool is_newest = call->allocations && buffer_of(call->allocations) == buffer;
    Allocation *allocation = is_newest ? NULL : *link_to(call->held, buffer);
    if (!allocation && (allocation = unlist(call, buffer)))
        enter(call->held, allocation);
    if (allocation)
        allocation->holders++;
    release_words(call, owner, word, word + 1);
    owner->holds[word] = allocation;
    return 0;
}

/* Growing and shrinking. */

typedef struct {
    void *buffer;
    int64_t length, room;
} List;

_Static_assert(offsetof(List, length) / WORD == LIST_LENGTH &&
                   offsetof(List, room) / WORD == LIST_ROOM,
               "compiled code reads these words");

/* The old buffer is left to the sweeps, since the code may still have a view of it. */
static int32_t grow(Call *call, List *list, int64_t count, int64_t item_bytes)
{
    enum { LEAST_ROOM = 4, ALIGNMENT = 16 };
    int64_t factors[] = {max_int(max_int(count, 2 * list->room), LEAST_ROOM), item_bytes};
    void *buffer = runtime_allocate(call, factors, 2, ALIGNMENT, false);
    if (!buffer)
        return 1;
    Allocation *old = list->buffer ? allocation_of(list->buffer) : NULL;
    size_t used = (size_t)(list->length * item_bytes);
    if (old && old->holds) {
        if (!prepare_to_hold(allocation_of(buffer)))
            return run_out_of_memory(call);
        memcpy((void *)allocation_of(buffer)->holds, (void *)old->holds, used);
        free((void *)old->holds);
        old->holds = NULL;
    }
    if (old)
        memcpy(buffer, list->buffer, used);
    *list = (List){buffer, list->length, factors[0]};
    return runtime_hold(call, list, LIST_BUFFER, buffer);
}

int32_t runtime_resize(Call *call, void *words, int64_t count, int64_t item_bytes)
{
    List *list = words;
    if (count > list->room)
        return grow(call, list, count, item_bytes);
    release_words(call, allocation_of(list->buffer), count * item_bytes / WORD,
                  list->length * item_bytes / WORD);
    return 0;
}
