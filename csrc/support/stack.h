/* A thread's stack may be too small for a job, which then moves to a thread with a larger one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

enum { USUAL_STACK_BYTES = 8 << 20 };

/* The bytes that are left of this thread's stack. */
size_t stack_room(void);

/* For a thread that has switched to another stack. */
void set_stack_room(size_t room);

/* Runs body(data) on a new thread with `bytes` more than the usual stack, and waits for it. False
 * if that thread cannot start. */
bool run_on_new_stack(size_t bytes, void (*body)(void *data), void *data);

/* The same, but this thread calls watch(data) every so often while it waits. If that returns false,
 * so does this, at once: it means that the thread is gone, as in a child of fork. */
bool watch_on_new_stack(void (*body)(void *data), bool (*watch)(void *data), void *data);

/* For the functions of pthreads that wait until a time. */
struct timespec deadline_after(long nanoseconds);
