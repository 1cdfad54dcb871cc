#include "support/stack.h"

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

size_t stack_room(void)
{
    static _Thread_local uintptr_t bottom;
    if (!bottom)
        bottom = find_bottom();
    return (uintptr_t)__builtin_frame_address(0) - bottom;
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

bool run_on_new_stack(size_t bytes, void (*body)(void *data), void *data)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes + USUAL_STACK_BYTES);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, run_errand, &(Errand){body, data}) == 0;
    pthread_attr_destroy(&attributes);
    return started && pthread_join(thread, NULL) == 0;
}
