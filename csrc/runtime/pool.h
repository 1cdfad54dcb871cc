/* One pool of threads for the process. It starts on first use, and again after a fork. */
#pragma once

#include "runtime/call.h"

typedef int32_t Task(Call *call, uint64_t *frame);
typedef struct Worker Worker;

/* The frame's first word is the number of tasks. Each task gets a copy with its own number there.
 * While another caller has the pool, this one runs its tasks by itself.
 *
 * A task that fails ends those with higher numbers. The lower ones go on, since one of them may
 * fail too, and which error is reported must not depend on timing. */
int32_t runtime_launch(Call *call, Task *task, const uint64_t *frame, int64_t words);

/* For a worker's polls. Waits if its job's owner is about to fork. */
void pause_if_asked(Worker *worker);
