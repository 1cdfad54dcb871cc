#include "runtime/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/clock.h"
#include "runtime/interrupt.h"
#include "runtime/threads.h"
#include "support/stack.h"

/* One thread's place in a job. */
typedef struct {
    int64_t task; /* the one that it took last */
    Cancellation cancellation;
} Seat;

/* Lives on the owner's stack, until `unfinished` is 0. */
typedef struct {
    Call parent;
    Task *task;
    const uint64_t *frame;
    int64_t words, count, next;
    int64_t free_seats; /* how many more workers may join */
    atomic_llong unfinished;
    int64_t failed_task; /* the first; `count` if there is none, and -1 if the owner must stop */
    Failure failure;
    bool is_interrupted;
    fenv_t float_mode;
    pthread_t owner;
    Seat owners_seat;
    Worker *orphans; /* in a child of fork, the workers that have a task and no thread */
} Job;

struct Worker {
    Worker *next;
    pthread_t thread;
    Job *job; /* NULL between jobs */
    Seat seat;
    atomic_bool must_pause;
    bool is_paused;
    ucontext_t paused_at;
};

static struct Pool {
    pthread_mutex_t lock; /* over all of this, the workers and the jobs */
    pthread_cond_t has_work, is_done;
    Job *job;
    atomic_llong jobs_posted;
    Worker *workers;
    int worker_count;
    pid_t process;
    cpu_set_t cpus; /* that the workers were last given */
    int64_t cpus_expire;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .has_work = PTHREAD_COND_INITIALIZER,
          .is_done = PTHREAD_COND_INITIALIZER};

/* Tasks. */

static void cancel_later_tasks(Job *job)
{
    if (job->owners_seat.task > job->failed_task)
        cancel(&job->owners_seat.cancellation);
    for (Worker *worker = pool.workers; worker; worker = worker->next)
        if (worker->job == job && worker->seat.task > job->failed_task)
            cancel(&worker->seat.cancellation);
}

static void note_failure(Job *job, int64_t task, Failure failure)
{
    if (task >= job->failed_task)
        return;
    job->failed_task = task;
    job->failure = failure;
    job->unfinished -= job->count - job->next;
    job->next = job->count;
    cancel_later_tasks(job);
}

/* `call` is the task's own copy. */
static int32_t run_task(Call *call, Task *task, const uint64_t *shared_frame, int64_t words,
                        int64_t number)
{
    uint64_t frame[words];
    memcpy(frame, shared_frame, sizeof frame);
    frame[0] = (uint64_t)number;
    call->allocations = call->spares = NULL;
    call->held = NULL;
    int32_t status = task(call, frame);
    finish_call(call);
    return status;
}

static bool has_task(const Job *job)
{
    return job && job->next < job->count;
}

/* Holds the lock, except while a task runs. */
static void run_tasks(Job *job, Seat *seat)
{
    while (has_task(job)) {
        int64_t number = seat->task = job->next++;
        pthread_mutex_unlock(&pool.lock);
        Call call = job->parent;
        make_cancellable(&call, &seat->cancellation);
        int32_t failed = run_task(&call, job->task, job->frame, job->words, number);
        pthread_mutex_lock(&pool.lock);
        job->is_interrupted |= call.is_interrupted;
        if (failed)
            note_failure(job, call.is_interrupted ? -1 : number, call.failure);
        if (--job->unfinished == 0)
            pthread_cond_broadcast(&pool.is_done);
    }
}

/* Workers. */

/* Sleeping and waking costs about as much as a small task, so a thread first waits awake. */
static void spin_until_equal(const atomic_llong *watched, int64_t value, bool equal)
{
    enum { PATIENCE = 100000 };
    for (int64_t start = runtime_nanoseconds();
         (*watched == value) != equal && runtime_nanoseconds() - start < PATIENCE;)
        sched_yield();
}

static void *work(void *data)
{
    Worker *worker = data;
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (!has_task(pool.job) || pool.job->free_seats == 0)
            pthread_cond_wait(&pool.has_work, &pool.lock);
        Job *job = worker->job = pool.job;
        job->free_seats--;
        fesetenv(&job->float_mode);
        prepare_cancellation(&worker->seat.cancellation, NULL);
        worker->seat.cancellation.worker = worker;
        run_tasks(job, &worker->seat);
        worker->job = NULL;
        int64_t seen = pool.jobs_posted;
        pthread_mutex_unlock(&pool.lock);
        spin_until_equal(&pool.jobs_posted, seen, false);
        pthread_mutex_lock(&pool.lock);
    }
    return NULL;
}

static void join_pool(Worker *worker)
{
    worker->next = pool.workers;
    pool.workers = worker;
    pool.worker_count++;
    pool.process = getpid();
    CPU_ZERO(&pool.cpus);
    pool.cpus_expire = 0;
}

/* Each worker gets a stack that is mapped here, with its Worker on top. A stack from the C library
 * would be reused for the next new thread in a child of fork, though a paused task still needs
 * it. */
static bool add_worker(void)
{
    enum { GUARD = 64 << 10, BYTES = GUARD + USUAL_STACK_BYTES + sizeof(Worker) };
    char *memory =
        mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    Worker *worker = (void *)(memory + GUARD + USUAL_STACK_BYTES);
    if (mprotect(memory, GUARD, PROT_NONE) != 0 ||
        !start_thread(&worker->thread, memory + GUARD, work, worker)) {
        munmap(memory, BYTES);
        return false;
    }
    join_pool(worker);
    return true;
}

/* A thread starts with the CPUs of the one that made it, which may be pinned. Those of the process
 * are its first thread's. Asking for them each time would slow the shortest jobs by a tenth. */
static void update_workers_cpus(void)
{
    enum { LIFETIME = 100000 };
    int64_t now = runtime_nanoseconds();
    if (now < pool.cpus_expire)
        return;
    pool.cpus_expire = now + LIFETIME;
    cpu_set_t cpus;
    if (sched_getaffinity(pool.process, sizeof cpus, &cpus) != 0 || CPU_EQUAL(&cpus, &pool.cpus))
        return;
    pool.cpus = cpus;
    for (Worker *worker = pool.workers; worker; worker = worker->next)
        pthread_setaffinity_np(worker->thread, sizeof cpus, &cpus);
}

/* Forks.
 *
 * A signal handler may fork in the middle of a job, and the child may return into it. The child has
 * none of the workers' threads, and a task that is half done cannot be run again. So those workers
 * pause at a poll before the fork, and new threads of the child go on from there. */

void pause_if_asked(Worker *worker)
{
    if (!worker->must_pause)
        return;
    size_t room = stack_room();
    getcontext(&worker->paused_at);
    set_stack_room(room);
    pthread_mutex_lock(&pool.lock);
    worker->is_paused = true;
    while (worker->must_pause)
        pthread_cond_wait(&pool.has_work, &pool.lock);
    worker->is_paused = false;
    pthread_mutex_unlock(&pool.lock);
}

static bool works_for_this_thread(const Worker *worker)
{
    return worker->job && pthread_equal(worker->job->owner, pthread_self());
}

/* True once all of them have paused. */
static bool ask_workers_to_pause(void)
{
    bool have_paused = true;
    for (Worker *worker = pool.workers; worker; worker = worker->next) {
        if (works_for_this_thread(worker)) {
            worker->must_pause = true;
            worker->seat.cancellation.own_flag = true;
            have_paused &= worker->is_paused;
        }
    }
    return have_paused;
}

static void end_pause(Worker *worker)
{
    worker->must_pause = false;
    worker->seat.cancellation.own_flag = worker->seat.cancellation.is_requested;
}

static void before_fork(void)
{
    pthread_mutex_lock(&pool.lock);
    while (!ask_workers_to_pause()) {
        pthread_mutex_unlock(&pool.lock);
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        pthread_mutex_lock(&pool.lock);
    }
}

static void after_fork_in_parent(void)
{
    for (Worker *worker = pool.workers; worker; worker = worker->next)
        if (worker->must_pause)
            end_pause(worker);
    pthread_cond_broadcast(&pool.has_work);
    pthread_mutex_unlock(&pool.lock);
}

/* The orphans wait, since most children never return into the job. */
static void after_fork_in_child(void)
{
    for (Worker *worker = pool.workers, *next; worker; worker = next) {
        next = worker->next;
        if (works_for_this_thread(worker)) {
            end_pause(worker);
            worker->next = worker->job->orphans;
            worker->job->orphans = worker;
        }
    }
    pool = (struct Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_work = PTHREAD_COND_INITIALIZER,
                         .is_done = PTHREAD_COND_INITIALIZER};
}

static void watch_for_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void *resume(void *worker)
{
    setcontext(&((Worker *)worker)->paused_at);
    return NULL;
}

static void resume_orphans(Job *job)
{
    for (Worker *worker; (worker = job->orphans);) {
        job->orphans = worker->next;
        if (start_thread(&worker->thread, NULL, resume, worker)) {
            join_pool(worker);
            cancel_later_tasks(job);
        } else {
            note_failure(job, worker->seat.task,
                         (Failure){.error = "MemoryError", .message = "cannot start a thread"});
            job->unfinished--;
        }
    }
}

/* Jobs. */

static void post(Job *job)
{
    int64_t threads = get_thread_count();
    job->free_seats = (job->count < threads ? job->count : threads) - 1;
    /* If one cannot start, the others do its share. */
    while (pool.worker_count < job->free_seats && add_worker())
        continue;
    update_workers_cpus();
    pool.job = job;
    pool.jobs_posted++;
    pthread_cond_broadcast(&pool.has_work);
}

/* Holds the lock, except while it polls: a signal handler may launch tasks too. */
static void wait_for_workers(Call *call, Job *job)
{
    for (resume_orphans(job); job->unfinished; resume_orphans(job)) {
        struct timespec until = deadline_after(NANOSECONDS_BETWEEN_CHECKS);
        pthread_cond_timedwait(&pool.is_done, &pool.lock, &until);
        if (!job->unfinished || job->failed_task < 0)
            continue;
        pthread_mutex_unlock(&pool.lock);
        bool must_stop = runtime_poll(call);
        pthread_mutex_lock(&pool.lock);
        if (must_stop)
            note_failure(job, -1, (Failure){0});
    }
}

static void run_job(Call *call, Job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    fegetenv(&job->float_mode);
    prepare_cancellation(&job->owners_seat.cancellation, call);

    pthread_mutex_lock(&pool.lock);
    if (!pool.job)
        post(job);
    run_tasks(job, &job->owners_seat);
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
    if (count <= 1) {
        Call own = *call;
        int32_t failed = count == 1 && run_task(&own, task, frame, words, 0);
        call->failure = own.failure;
        call->is_interrupted = own.is_interrupted;
        return failed;
    }
    Job job = {.parent = *call,
               .task = task,
               .frame = frame,
               .words = words,
               .count = count,
               .unfinished = count,
               .failed_task = count,
               .owner = pthread_self()};
    run_job(call, &job);
    call->failure = job.failure;
    call->is_interrupted |= job.is_interrupted;
    return job.failed_task < count;
}
