/* Errors follow Lua: each entry to the compiler is one protected call, and a failure jumps to it.
 * Arenas and deferred releases own everything, so no code in between cleans up. A jump must
 * never cross a frame of CPython, LLVM or compiled code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

/* A place in a source file. Lines and columns count from 1, columns in bytes; 0 is unknown. */
typedef struct {
    const char *file;
    int line, column;
} Loc;

#define NO_LOC ((Loc){0})

typedef enum {
    ERROR_PARSE,
    ERROR_VERIFY,
    ERROR_COMPILE,
    ERROR_OPTION, /* an unknown pass, CPU or option value */
    ERROR_MEMORY,
} ErrorKind;

/* Holds its text by value, since it outlives the arena of the call that failed. */
typedef struct {
    ErrorKind kind;
    int line, column;
    char file[1024];
    char message[1024];
} Error;

/* Runs body(data). Returns false, with `error` filled in, if it failed. Calls may nest. */
bool protect(void (*body)(void *data), void *data, Error *error);

/* Runs body(data) as a part of the current protected call, with at least `bytes` of stack. That may
 * take another thread, so the body must not call CPython. */
void with_stack(size_t bytes, void (*body)(void *data), void *data);

_Noreturn void fail(ErrorKind kind, Loc loc, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void fail_out_of_memory(void);
/* With the error of another protected call. */
_Noreturn void fail_with(const Error *error);

/* Calls release(resource) when the innermost protected call ends, whichever way, latest first. */
void defer(void (*release)(void *resource), void *resource);

/* Takes back a deferred release, because the resource has found another owner. */
void cancel_deferred(void *resource);
