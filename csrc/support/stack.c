#include "support/stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

/* With `ulimit -s unlimited`, runaway recursion would otherwise take all of the memory. */
static uintptr_t find_bottom(void)
{
    enum { MOST_USED = 256 << 20 };
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t lowest = (uintptr_t)__builtin_frame_address(0) - MOST_USED;
    return (uintptr_t)bottom > lowest ? (uintptr_t)bottom : lowest;
}

static _Thread_local uintptr_t known_bottom;

size_t stack_room(void)
{
    uintptr_t bottom = known_bottom;
    if (!bottom)
        bottom = known_bottom = find_bottom();
    return (uintptr_t)__builtin_frame_address(0) - bottom;
}

void set_stack_room(size_t room)
{
    known_bottom = (uintptr_t)__builtin_frame_address(0) - room;
}

typedef struct {
    void (*body)(void *data);
    void *data;
} Errand;

static void *run_errand(void *data)
{
    Errand *errand = data;
    errand->body(errand->data);
    return NULL;
}

static bool start_errand(pthread_t *thread, size_t bytes, Errand *errand)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes + USUAL_STACK_BYTES);
    bool started = pthread_create(thread, &attributes, run_errand, errand) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool run_on_new_stack(size_t bytes, void (*body)(void *data), void *data)
{
    pthread_t thread;
    return start_errand(&thread, bytes, &(Errand){body, data}) && pthread_join(thread, NULL) == 0;
}

bool watch_on_new_stack(void (*body)(void *data), bool (*watch)(void *data), void *data)
{
    enum { PAUSE = 50000000 };
    pthread_t thread;
    Errand errand = {body, data};
    if (!start_errand(&thread, 0, &errand))
        return false;
    do {
        struct timespec until = deadline_after(PAUSE);
        if (pthread_timedjoin_np(thread, NULL, &until) != ETIMEDOUT)
            return true;
    } while (watch(data));
    return false;
}

struct timespec deadline_after(long nanoseconds)
{
    enum { SECOND = 1000000000 };
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long sum = now.tv_nsec + nanoseconds;
    return (struct timespec){.tv_sec = now.tv_sec + sum / SECOND, .tv_nsec = sum % SECOND};
}
