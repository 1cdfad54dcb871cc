/* A thread's stack may be too small for a job, which then moves to a thread with a larger one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { USUAL_STACK_BYTES = 8 << 20 };

/* The bytes that are left of this thread's stack. */
size_t stack_room(void);

/* Runs body(data) on a new thread with `bytes` more than the usual stack, and waits for it. False
 * if that thread cannot start. */
bool run_on_new_stack(size_t bytes, void (*body)(void *data), void *data);
