#include "runtime/interrupt.h"

#include <time.h>

#include "runtime/runner.h"
#include "runtime/threads.h"

static pthread_t main_thread;

/* Lowered only while a timer runs, so an idle process has no timer. */
static atomic_bool main_flag = true;

static void adopt_this_thread(void)
{
    main_thread = pthread_self();
    main_flag = true;
}

void set_main_thread(pthread_t thread)
{
    main_thread = thread;
    pthread_atfork(NULL, NULL, adopt_this_thread);
}

const atomic_bool *flag_of_this_thread(void)
{
    static const atomic_bool never_raised;
    return pthread_equal(pthread_self(), main_thread) ? &main_flag : &never_raised;
}

static void *raise_flag_later(void *unused)
{
    nanosleep(&(struct timespec){.tv_nsec = 2L * NANOSECONDS_BETWEEN_CHECKS}, NULL);
    main_flag = true;
    return unused;
}

/* A timer is started once the polls have cost about as much as starting it does. */
static void lower_flag_if_busy(void)
{
    enum { POLLS_PER_TIMER = 500 };
    static int polls;
    if (++polls < POLLS_PER_TIMER)
        return;
    polls = 0;
    main_flag = false;
    if (!start_thread(raise_flag_later))
        main_flag = true;
}

static bool signals_allow_going_on(const Call *call)
{
    static int64_t next_check;
    lower_flag_if_busy();
    if (runtime_nanoseconds() < next_check)
        return true;
    bool goes_on = call->handle_signals();
    next_check = runtime_nanoseconds() + NANOSECONDS_BETWEEN_CHECKS;
    return goes_on;
}

/* Any other flag than the main thread's is a job's, and is raised only to stop it. */
int32_t runtime_poll(Call *call)
{
    if (*call->flag && !call->is_interrupted)
        call->is_interrupted = call->flag != &main_flag || !signals_allow_going_on(call);
    return call->is_interrupted;
}
