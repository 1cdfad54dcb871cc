/* The state of one call from Python into compiled code, and the functions that such code calls.
 * None of them jumps: a failure is recorded here, and the code returns its status. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Allocation Allocation;
typedef struct Cancellation Cancellation;
typedef struct Held Held;

typedef struct {
    const char *error;   /* the name of a Python exception; see vecir/_calls/raised.py */
    const char *message; /* with a {} for each value, or {u} if unsigned, or {f} for a double */
    int value_count;
    int64_t values[3];
} Failure;

/* Starts zeroed, but for the flag and the functions. */
typedef struct {
    atomic_bool *flag;                /* see interrupt.h; first, because compiled code reads it */
    const Cancellation *cancellation; /* NULL unless another thread may end it */
    bool is_interrupted;
    Failure failure;
    Allocation *allocations; /* the latest first */
    Allocation *spares;      /* small ones that a sweep has freed, for use again */
    int64_t allocations_made;
    Held *held;                                      /* NULL until a list has items */
    bool (*write)(const char *bytes, size_t length); /* UTF-8 to sys.stdout, from any thread */
    bool (*print)(const char *template, size_t length, const uint64_t *words, size_t count);
    bool (*handle_signals)(void); /* on the main thread; false if a handler raised */
    void *(*release_gil)(void);   /* set while the call holds the GIL; see `stop_holding_gil` */
    void *thread_state;           /* what `release_gil` returned */
} Call;

/* `site` is the exception's name, a zero byte, and the message. */
void runtime_fail(Call *call, const char *site, int64_t count, int64_t a, int64_t b, int64_t c);

/* Writes the message, cut to `size`. */
void describe_failure(const Failure *failure, char *text, size_t size);

/* False, with a failure, if little of the thread's stack is left. */
bool has_stack_for_call(Call *call);

/* Returns 1 if there is no stack for a call, or if a poll says to stop. */
int32_t runtime_check_stack(Call *call);

/* A buffer of as many bytes as the product of `factors`; or NULL, with a failure. */
void *runtime_allocate(Call *call, const int64_t *factors, int64_t count, int64_t alignment,
                       int64_t is_zeroed);

/* Does nothing for a buffer that this call has not allocated. */
void runtime_release(Call *call, void *buffer);

/* For the ops `vecir.mark` and `vecir.sweep`. */
int64_t runtime_watermark(const Call *call);
void runtime_sweep(Call *call, int64_t watermark, void *const *kept, int64_t count);

/* For the ops `vecir.put` and `vecir.resize`. Each returns 1 with a failure. */
int32_t runtime_hold(Call *call, void *holder, int64_t word, const void *buffer);
int32_t runtime_resize(Call *call, void *list, int64_t count, int64_t item_bytes);

/* Makes a buffer the caller's to free. False if this call has not allocated it. */
bool take_buffer(Call *call, const void *buffer);

/* For buffers that belong to no call. `new_buffer` gives NULL if there is no memory, and
 * `free_buffer` accepts NULL. */
void *new_buffer(int64_t bytes, int64_t alignment, bool is_zeroed);
int64_t buffer_bytes(void *buffer);
void free_buffer(void *buffer);

/* Frees the buffers that are left. */
void finish_call(Call *call);
