/* Lets Python handle signals while compiled code runs. Long loops read a flag, and call
 * `runtime_poll` while it is raised. A timer raises the main thread's flag, so no signal handler is
 * needed, and none can be replaced. */
#pragma once

#include <pthread.h>

#include "runtime/call.h"

/* One pass over an array of this size is over in microseconds. */
enum { BRIEF_ELEMENTS = 1 << 12 };

enum { NANOSECONDS_BETWEEN_CHECKS = 50000000 };

/* Names the one thread that handles signals. In a child of fork, it is the thread that forked. */
void set_main_thread(pthread_t thread);

/* For a call that starts on this thread. */
const atomic_bool *flag_of_this_thread(void);

/* Returns 1 if the flag is raised and the call must end, with `is_interrupted` set. */
int32_t runtime_poll(Call *call);

/* To release the GIL and take it back is a quarter of a short call. So a call on the main thread
 * whose arrays are small starts with it, and lets go at its first poll, launch or large allocation.
 */
bool try_holding_gil(Call *call, void *(*release)(void));
void stop_holding_gil(Call *call);
