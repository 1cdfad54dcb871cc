#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "support/limits.h"
#include "support/stack.h"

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

bool has_stack_for_call(Call *call)
{
    if (stack_room() > STACK_MARGIN)
        return true;
    call->failure =
        (Failure){.error = "RecursionError", .message = "calls nest too deeply for the stack"};
    return false;
}

int32_t runtime_check_stack(Call *call)
{
    return !has_stack_for_call(call) || (*call->flag && runtime_poll(call));
}
