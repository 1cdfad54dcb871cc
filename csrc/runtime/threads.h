/* One pool of threads for the process. It starts on first use, and again after a fork. */
#pragma once

#include "runtime/call.h"

enum { MAX_THREADS = 1024 };

typedef int32_t Task(Call *call, uint64_t *frame);

/* The thread is detached and takes no signals, which are Python's. */
bool start_thread(void *(*body)(void *));

void set_thread_count(int count);
int get_thread_count(void);

/* The least work, in ops, that pays for a thread. Returns the amount that held before. */
int exchange_work_per_thread(int work);
/* For the op `vecir.threads_for`: a number of tasks, at most `shares` for each thread. */
int64_t runtime_threads_for(int64_t work, int64_t shares);

/* The frame's first word is the number of tasks. Each task gets a copy with its own number there.
 * While another caller has the pool, this one runs its tasks by itself. */
int32_t runtime_launch(Call *call, Task *task, const uint64_t *frame, int64_t words);
