#include "runtime/interrupt.h"

#include <time.h>

#include "runtime/clock.h"
#include "runtime/threads.h"

static pthread_t main_thread;

/* Lowered only while a timer runs, so an idle process has no timer. */
static atomic_bool main_flag = true, timer_runs;

/* The flag of all other threads, while nothing can cancel their calls. */
static atomic_bool never_raised;

static void adopt_this_thread(void)
{
    main_thread = pthread_self();
    main_flag = true;
    timer_runs = false;
}

void become_main_thread(void)
{
    adopt_this_thread();
    pthread_atfork(NULL, NULL, adopt_this_thread);
}

bool is_main_thread(void)
{
    return pthread_equal(pthread_self(), main_thread);
}

atomic_bool *flag_of_this_thread(void)
{
    return is_main_thread() ? &main_flag : &never_raised;
}

void prepare_cancellation(Cancellation *cancellation, const Call *around)
{
    const Cancellation *outer = around ? around->cancellation : NULL;
    bool shares_flag = around && around->flag != &never_raised;
    *cancellation = (Cancellation){.flag = shares_flag ? around->flag : &cancellation->own_flag,
                                   .outer = outer,
                                   .worker = outer ? outer->worker : NULL};
}

void make_cancellable(Call *call, const Cancellation *cancellation)
{
    call->flag = cancellation->flag;
    call->cancellation = cancellation;
}

/* If the main thread lowers its flag just then, the timer raises it again. */
void cancel(Cancellation *cancellation)
{
    cancellation->is_requested = true;
    *cancellation->flag = true;
}

static bool is_cancelled(const Cancellation *cancellation)
{
    return cancellation && (cancellation->is_requested || is_cancelled(cancellation->outer));
}

static void *raise_flag_later(void *unused)
{
    nanosleep(&(struct timespec){.tv_nsec = 2L * NANOSECONDS_BETWEEN_CHECKS}, NULL);
    timer_runs = false;
    main_flag = true;
    return unused;
}

/* A timer is started once the polls have cost about as much as starting it does. */
static void lower_flag_if_busy(void)
{
    enum { POLLS_PER_TIMER = 500 };
    static int polls;
    if (!timer_runs) {
        if (++polls < POLLS_PER_TIMER)
            return;
        polls = 0;
        timer_runs = true;
        if (!start_thread(&(pthread_t){0}, NULL, raise_flag_later, NULL))
            timer_runs = false;
    }
    /* In this order, a timer that ends meanwhile still leaves the flag raised. */
    main_flag = false;
    if (!timer_runs)
        main_flag = true;
}

bool try_holding_gil(Call *call, void *(*release)(void))
{
    if (call->flag != &main_flag)
        return false;
    call->release_gil = release;
    atomic_store_explicit(&main_flag, true, memory_order_relaxed);
    return true;
}

void stop_holding_gil(Call *call)
{
    if (call->release_gil)
        call->thread_state = call->release_gil();
    call->release_gil = NULL;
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

int32_t runtime_poll(Call *call)
{
    stop_holding_gil(call);
    if (call->flag == &main_flag && main_flag && !call->is_interrupted)
        call->is_interrupted = !signals_allow_going_on(call);
    if (call->cancellation && call->cancellation->worker)
        pause_if_asked(call->cancellation->worker);
    return call->is_interrupted || is_cancelled(call->cancellation);
}
