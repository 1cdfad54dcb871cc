#include "support/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "support/heap.h"
#include "support/stack.h"

typedef struct Deferred {
    struct Deferred *earlier;
    void (*release)(void *resource);
    void *resource;
} Deferred;

typedef struct Protection {
    struct Protection *outer;
    Error *error;
    Deferred *deferred;
    jmp_buf landing;
} Protection;

static _Thread_local Protection *innermost;

/* Apart from `protect`, so that no local variable changes between setjmp and longjmp. */
__attribute__((noinline)) static bool attempt(jmp_buf landing, void (*body)(void *), void *data)
{
    if (setjmp(landing))
        return false;
    body(data);
    return true;
}

bool protect(void (*body)(void *data), void *data, Error *error)
{
    Protection protection;
    protection.outer = innermost;
    protection.error = error;
    protection.deferred = NULL;

    innermost = &protection;
    bool succeeded = attempt(protection.landing, body, data);
    innermost = protection.outer;

    while (protection.deferred) {
        Deferred latest = *protection.deferred;
        free(protection.deferred);
        protection.deferred = latest.earlier;
        if (latest.resource)
            latest.release(latest.resource);
    }
    return succeeded;
}

typedef struct {
    Protection protection;
    void (*body)(void *data);
    void *data;
    bool succeeded;
} Continuation;

static void continue_here(void *data)
{
    Continuation *c = data;
    innermost = &c->protection;
    c->succeeded = attempt(c->protection.landing, c->body, c->data);
}

void with_stack(size_t bytes, void (*body)(void *data), void *data)
{
    if (stack_room() >= bytes) {
        body(data);
        return;
    }
    Continuation c = {*innermost, body, data, false};
    if (!run_on_new_stack(bytes, continue_here, &c))
        fail_out_of_memory();
    innermost->deferred = c.protection.deferred;
    if (!c.succeeded)
        longjmp(innermost->landing, 1);
}

void fail(ErrorKind kind, Loc loc, const char *format, ...)
{
    Error *error = innermost->error;
    error->kind = kind;
    error->line = loc.line;
    error->column = loc.column;
    snprintf(error->file, sizeof error->file, "%s", loc.file ? loc.file : "");

    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    longjmp(innermost->landing, 1);
}

void fail_out_of_memory(void)
{
    fail(ERROR_MEMORY, NO_LOC, "out of memory");
}

void fail_with(const Error *error)
{
    *innermost->error = *error;
    longjmp(innermost->landing, 1);
}

void defer(void (*release)(void *resource), void *resource)
{
    Deferred *entry = try_allocate(sizeof *entry);
    if (!entry) {
        if (resource)
            release(resource);
        fail_out_of_memory();
    }
    *entry = (Deferred){innermost->deferred, release, resource};
    innermost->deferred = entry;
}

void cancel_deferred(void *resource)
{
    for (Deferred *entry = innermost->deferred; entry; entry = entry->earlier)
        if (entry->resource == resource)
            entry->resource = NULL;
}
