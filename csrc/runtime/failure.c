#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/interrupt.h"

void runtime_fail(Call *call, const char *site, int64_t count, int64_t a, int64_t b, int64_t c)
{
    call->failure = (Failure){site, site + strlen(site) + 1, (int)count, {a, b, c}};
}

void describe_failure(const Failure *failure, char *text, size_t size)
{
    enum { LONGEST_NUMBER = 21 };
    size_t length = 0;
    int used = 0;
    for (const char *at = failure->message; *at && length + LONGEST_NUMBER < size; at++) {
        bool is_signed = strncmp(at, "{}", 2) == 0, is_unsigned = strncmp(at, "{u}", 3) == 0;
        if (used < failure->value_count && (is_signed || is_unsigned)) {
            length +=
                (size_t)snprintf(text + length, size - length, is_signed ? "%" PRId64 : "%" PRIu64,
                                 failure->values[used++]);
            at += is_signed ? 1 : 2;
        } else {
            text[length++] = *at;
        }
    }
    text[length] = '\0';
}

/* Leaves room for the next function's frame and for what it calls in the C library. */
static uintptr_t lowest_usable_address(void)
{
    enum { MARGIN = 512 << 10 };
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)bottom + (size / 2 < MARGIN ? size / 2 : MARGIN);
}

int32_t runtime_check_stack(Call *call)
{
    static _Thread_local uintptr_t limit;
    if (!limit)
        limit = lowest_usable_address();
    if ((uintptr_t)__builtin_frame_address(0) > limit)
        return *call->flag && runtime_poll(call);
    call->failure =
        (Failure){.error = "RecursionError", .message = "calls nest too deeply for the stack"};
    return 1;
}
