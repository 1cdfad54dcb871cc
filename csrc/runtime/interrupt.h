/* Lets Python handle signals while compiled code runs. Long loops read a flag, and call
 * `runtime_poll` while it is raised. A timer raises the main thread's flag, so no signal handler is
 * needed, and none can be replaced. */
#pragma once

#include "runtime/pool.h"

/* One pass over an array of this size is over in microseconds. */
enum { BRIEF_ELEMENTS = 1 << 12 };

enum { NANOSECONDS_BETWEEN_CHECKS = 50000000 };

/* Makes this the one thread that handles signals. In a child of fork, it is the one that forked. */
void become_main_thread(void);
bool is_main_thread(void);

/* For a call that starts on this thread. */
atomic_bool *flag_of_this_thread(void);

/* Lets another thread end a call, at its next poll. */
struct Cancellation {
    atomic_bool *flag; /* the one that the call reads */
    atomic_bool own_flag, is_requested;
    const Cancellation *outer; /* that of the call around it on the same thread, or NULL */
    Worker *worker;            /* if that thread is one of the pool's */
};

/* `around` is the call that is under way on the same thread, or NULL. */
void prepare_cancellation(Cancellation *cancellation, const Call *around);
void make_cancellable(Call *call, const Cancellation *cancellation);
void cancel(Cancellation *cancellation);

/* Returns 1 if the call must end: it is cancelled, or a handler has raised, which sets
 * `is_interrupted`. */
int32_t runtime_poll(Call *call);

/* To release the GIL and take it back is a quarter of a short call. So a call on the main thread
 * whose arrays are small starts with it, and lets go at its first poll, launch or large allocation.
 */
bool try_holding_gil(Call *call, void *(*release)(void));
void stop_holding_gil(Call *call);
