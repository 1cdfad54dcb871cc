#include "runtime/threads.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "runtime/clock.h"
#include "runtime/interrupt.h"
#include "support/stack.h"

/* Lives on the caller's stack, until `unfinished` is 0. */
typedef struct {
    Call parent;
    Task *task;
    const uint64_t *frame;
    int64_t words, count, next;
    int64_t seats; /* for how many more workers */
    atomic_llong unfinished;
    int64_t failed_task; /* the first, or `count` */
    Failure failure;
    atomic_bool is_interrupted; /* the workers' flag */
} Job;

static struct Pool {
    pthread_mutex_t lock; /* over all of this, and the job */
    pthread_cond_t has_work, is_done;
    Job *job;
    atomic_llong jobs_posted;
    int workers;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .has_work = PTHREAD_COND_INITIALIZER,
          .is_done = PTHREAD_COND_INITIALIZER};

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

int64_t runtime_threads_for(int64_t work, int64_t shares)
{
    int64_t worthwhile = work / work_per_thread, threads = thread_count;
    if (worthwhile < 1 || threads == 1)
        return 1;
    if (worthwhile <= threads)
        return worthwhile;
    int64_t each = worthwhile / threads;
    return threads * (each < shares ? each : shares);
}

/* Sleeping and waking costs about as much as a small task, so a thread first waits awake. */
static void spin_until_equal(const atomic_llong *watched, int64_t value, bool equal)
{
    enum { PATIENCE = 100000 };
    for (int64_t start = runtime_nanoseconds();
         (*watched == value) != equal && runtime_nanoseconds() - start < PATIENCE;)
        sched_yield();
}

static bool run_task(Job *job, int64_t number, const atomic_bool *flag, Failure *failure)
{
    uint64_t frame[job->words];
    memcpy(frame, job->frame, sizeof frame);
    frame[0] = (uint64_t)number;
    Call call = job->parent;
    call.flag = flag;
    call.allocations = NULL;
    bool succeeded = !job->is_interrupted && job->task(&call, frame) == 0;
    if (call.is_interrupted)
        job->is_interrupted = true;
    *failure = call.failure;
    finish_call(&call);
    return succeeded;
}

/* Holds the lock, except while a task runs. */
static void run_next_task(Job *job, const atomic_bool *flag)
{
    Failure failure;
    int64_t number = job->next++;
    pthread_mutex_unlock(&pool.lock);
    bool succeeded = run_task(job, number, flag, &failure);
    pthread_mutex_lock(&pool.lock);
    if (!succeeded && number < job->failed_task) {
        job->failed_task = number;
        job->failure = failure;
    }
    if (--job->unfinished == 0)
        pthread_cond_broadcast(&pool.is_done);
}

static bool has_task(const Job *job)
{
    return job && job->next < job->count;
}

static void *work(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (!has_task(pool.job) || pool.job->seats == 0)
            pthread_cond_wait(&pool.has_work, &pool.lock);
        Job *job = pool.job;
        job->seats--;
        while (has_task(job))
            run_next_task(job, &job->is_interrupted);
        int64_t seen = pool.jobs_posted;
        pthread_mutex_unlock(&pool.lock);
        spin_until_equal(&pool.jobs_posted, seen, false);
        pthread_mutex_lock(&pool.lock);
    }
    return unused;
}

/* A child of fork has none of the threads, and a lock may have been held by one of them. */
static void forget_workers(void)
{
    pool = (struct Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_work = PTHREAD_COND_INITIALIZER,
                         .is_done = PTHREAD_COND_INITIALIZER};
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

bool start_thread(void *(*body)(void *))
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, USUAL_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    bool started = pthread_create(&thread, &attributes, body, NULL) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* Holds the lock, except while it polls: a signal handler may launch tasks too. */
static void wait_for_workers(Call *call, Job *job)
{
    enum { SECOND = 1000000000 };
    while (job->unfinished) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += NANOSECONDS_BETWEEN_CHECKS;
        until.tv_sec += until.tv_nsec / SECOND;
        until.tv_nsec %= SECOND;
        pthread_cond_timedwait(&pool.is_done, &pool.lock, &until);
        pthread_mutex_unlock(&pool.lock);
        if (job->unfinished && !job->is_interrupted && runtime_poll(call))
            job->is_interrupted = true;
        pthread_mutex_lock(&pool.lock);
    }
}

static void run_job(Call *call, Job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    pthread_mutex_lock(&pool.lock);
    if (!pool.job) {
        int64_t threads = thread_count;
        job->seats = (job->count < threads ? job->count : threads) - 1;
        /* If one cannot start, the others do its share. */
        while (pool.workers < job->seats && start_thread(work))
            pool.workers++;
        pool.job = job;
        pool.jobs_posted++;
        pthread_cond_broadcast(&pool.has_work);
    }
    while (has_task(job))
        run_next_task(job, call->flag);
    pthread_mutex_unlock(&pool.lock);

    spin_until_equal(&job->unfinished, 0, true);
    pthread_mutex_lock(&pool.lock);
    wait_for_workers(call, job);
    if (pool.job == job)
        pool.job = NULL;
    pthread_mutex_unlock(&pool.lock);
}

int32_t runtime_launch(Call *call, Task *task, const uint64_t *frame, int64_t words)
{
    if (!has_stack_for_call(call))
        return 1;
    stop_holding_gil(call);
    int64_t count = (int64_t)frame[0];
    Job job = {.parent = *call,
               .task = task,
               .frame = frame,
               .words = words,
               .count = count,
               .unfinished = count,
               .failed_task = count};
    if (count > 1)
        run_job(call, &job);
    else if (count == 1 && !run_task(&job, 0, call->flag, &job.failure))
        job.failed_task = 0;
    call->failure = job.failure;
    call->is_interrupted = job.is_interrupted;
    return job.is_interrupted || job.failed_task < count;
}
