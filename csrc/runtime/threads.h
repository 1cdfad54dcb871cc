/* How many threads a loop gets, and how the runtime starts one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_THREADS = 1024 };

/* The thread is detached and takes no signals, which are Python's. `stack` has USUAL_STACK_BYTES,
 * or is NULL for one from the C library. */
bool start_thread(pthread_t *thread, void *stack, void *(*body)(void *), void *data);

/* Likewise, but it must hand its `pthread_self` to a thread that joins it. */
bool start_joinable_thread(void *(*body)(void *), void *data);

void set_thread_count(int count);
int get_thread_count(void);

/* The least work, in ops, that pays for a thread. Returns the amount that held before. */
int exchange_work_per_thread(int work);
/* For the op `vecir.threads_for`: a number of tasks, at most `most_per_thread` for each thread. */
int64_t runtime_threads_for(int64_t work, int64_t most_per_thread);
