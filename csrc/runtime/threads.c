#include "runtime/threads.h"

#include <signal.h>
#include <stdatomic.h>

#include "support/stack.h"

static atomic_int thread_count = 1, work_per_thread = 100000;

void set_thread_count(int count)
{
    thread_count = count;
}

int get_thread_count(void)
{
    return thread_count;
}

int exchange_work_per_thread(int work)
{
    return atomic_exchange(&work_per_thread, work > 0 ? work : 1);
}

int64_t runtime_threads_for(int64_t work, int64_t most_per_thread)
{
    int64_t worthwhile = work / work_per_thread, threads = thread_count;
    if (worthwhile < 1 || threads == 1)
        return 1;
    if (worthwhile <= threads)
        return worthwhile;
    int64_t each = worthwhile / threads;
    return threads * (each < most_per_thread ? each : most_per_thread);
}

static bool start(pthread_t *thread, int detach_state, void *stack, void *(*body)(void *),
                  void *data)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack)
        pthread_attr_setstack(&attributes, stack, USUAL_STACK_BYTES);
    else
        pthread_attr_setstacksize(&attributes, USUAL_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, detach_state);
    bool started = pthread_create(thread, &attributes, body, data) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

bool start_thread(pthread_t *thread, void *stack, void *(*body)(void *), void *data)
{
    return start(thread, PTHREAD_CREATE_DETACHED, stack, body, data);
}

bool start_joinable_thread(void *(*body)(void *), void *data)
{
    return start(&(pthread_t){0}, PTHREAD_CREATE_JOINABLE, NULL, body, data);
}
