/* LLVM cannot be stopped. So the main thread, which must handle Ctrl-C, gives the work to another
 * thread, and walks away from it if a handler raises. Any other thread does the work itself. */
#include "python/backend.h"

#include "runtime/interrupt.h"
#include "runtime/threads.h"
#include "support/stack.h"

/* Lies in the module's arena, and points to nothing outside it. */
typedef struct {
    Op *module;
    Cpu cpu;
    Wanted wanted;
    Generated generated;
    Error error;
    bool has_own_thread, succeeded, is_done, is_abandoned;
} Order;

static struct Gate {
    pthread_mutex_t lock; /* over all of this, and the orders' `is_done` and `is_abandoned` */
    pthread_cond_t has_changed;
    int busy;    /* orders that are under way */
    int closers; /* threads that keep new ones from starting */
    bool has_finished_thread;
    pthread_t finished_thread; /* its order is done, but it may still be in the allocator */
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER};

/* With the lock held. */
static void join_finished_thread(void)
{
    if (gate.has_finished_thread)
        pthread_join(gate.finished_thread, NULL);
    gate.has_finished_thread = false;
}

/* Forks and exit. A child would inherit LLVM's locks as held, and `exit` destroys its globals. */

static void close_gate(void)
{
    pthread_mutex_lock(&gate.lock);
    gate.closers++;
    while (gate.busy)
        pthread_cond_wait(&gate.has_changed, &gate.lock);
    join_finished_thread();
    pthread_mutex_unlock(&gate.lock);
}

static void open_gate(void)
{
    pthread_mutex_lock(&gate.lock);
    gate.closers--;
    pthread_cond_broadcast(&gate.has_changed);
    pthread_mutex_unlock(&gate.lock);
}

static void renew_gate(void)
{
    gate =
        (struct Gate){.lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER};
}

/* As the last to be registered, it runs before any of LLVM's destructors. Python skips `exit`
 * after a KeyboardInterrupt that nothing caught, so that does not wait. */
static void close_gate_at_exit(void)
{
    (void)atexit(close_gate);
}

bool guard_llvm(void)
{
    if (pthread_atfork(close_gate, open_gate, renew_gate) == 0 &&
        Py_AtExit(close_gate_at_exit) == 0)
        return true;
    PyErr_SetString(PyExc_ImportError, "there is no room for vecir's handlers of fork and exit");
    return false;
}

/* Without the GIL. */

static void pass_gate(void)
{
    pthread_mutex_lock(&gate.lock);
    while (gate.closers)
        pthread_cond_wait(&gate.has_changed, &gate.lock);
    gate.busy++;
    pthread_mutex_unlock(&gate.lock);
}

static void run_llvm(void *data)
{
    Order *order = data;
    Translation *translation =
        translate_module(order->module, &order->cpu, order->wanted == WANT_ASSEMBLY_BY_OP);
    optimize(translation);
    if (order->wanted == WANT_IR_AND_ASSEMBLY)
        order->generated.llvm_ir = llvm_ir_text(translation);
    order->generated.code =
        order->wanted == WANT_OBJECT ? emit_object(translation) : emit_assembly(translation);
}

static void *carry_out(void *data)
{
    Order *order = data;
    order->succeeded = protect(run_llvm, order, &order->error);
    pthread_mutex_lock(&gate.lock);
    order->is_done = true;
    if (order->has_own_thread) {
        join_finished_thread();
        gate.finished_thread = pthread_self();
        gate.has_finished_thread = true;
    }
    if (order->is_abandoned)
        context_destroy(order->module->ctx);
    gate.busy--;
    pthread_cond_broadcast(&gate.has_changed);
    pthread_mutex_unlock(&gate.lock);
    return NULL;
}

/* True if it is done. */
static bool wait_a_moment(const Order *order)
{
    struct timespec until = deadline_after(NANOSECONDS_BETWEEN_CHECKS);
    pthread_mutex_lock(&gate.lock);
    while (!order->is_done && pthread_cond_timedwait(&gate.has_changed, &gate.lock, &until) == 0)
        continue;
    bool is_done = order->is_done;
    join_finished_thread();
    pthread_mutex_unlock(&gate.lock);
    return is_done;
}

/* With the GIL. */

static void abandon(Order *order)
{
    pthread_mutex_lock(&gate.lock);
    order->is_abandoned = !order->is_done;
    if (order->is_abandoned)
        cancel_deferred(order->module->ctx);
    pthread_mutex_unlock(&gate.lock);
}

static Order *new_order(Op *module, const Cpu *cpu, Wanted wanted)
{
    Context *ctx = module->ctx;
    Order *order = NEW(ctx->arena, Order);
    order->module = module;
    order->wanted = wanted;
    order->cpu = (Cpu){.triple = intern(ctx, cpu->triple),
                       .name = intern(ctx, cpu->name),
                       .features = intern(ctx, cpu->features),
                       .target = cpu->target};
    return order;
}

bool generate_code(Op *module, const Cpu *cpu, Wanted wanted, Generated *generated)
{
    Order *order = new_order(module, cpu, wanted);
    PyThreadState *thread = PyEval_SaveThread();
    pass_gate();
    order->has_own_thread = true;
    if (!is_main_thread() || !start_joinable_thread(carry_out, order)) {
        order->has_own_thread = false;
        carry_out(order);
    }
    while (!wait_a_moment(order)) {
        PyEval_RestoreThread(thread);
        if (PyErr_CheckSignals() < 0) {
            abandon(order);
            return false;
        }
        thread = PyEval_SaveThread();
    }
    PyEval_RestoreThread(thread);
    if (!order->succeeded)
        fail_with(&order->error);
    *generated = order->generated;
    return true;
}
