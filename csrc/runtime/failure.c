#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "support/limits.h"
#include "support/stack.h"

void runtime_fail(Call *call, const char *site, int64_t count, int64_t a, int64_t b, int64_t c)
{
    call->failure = (Failure){site, site + strlen(site) + 1, (int)count, {a, b, c}};
}

enum { LONGEST_NUMBER = 32 };

/* With as few digits as read back to the same number, and never like an integer. */
static int write_float(char *text, int64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    int length = 0;
    for (int digits = DBL_DIG;
         !length || (digits <= DBL_DECIMAL_DIG && strtod(text, NULL) != value); digits++)
        length = snprintf(text, LONGEST_NUMBER, "%.*g", digits, isnan(value) ? NAN : value);
    return strpbrk(text, ".en") ? length : length + snprintf(text + length, sizeof ".0", ".0");
}

static int write_value(char *text, char style, int64_t value)
{
    return style == 'f'
               ? write_float(text, value)
               : snprintf(text, LONGEST_NUMBER, style == 'u' ? "%" PRIu64 : "%" PRId64, value);
}

void describe_failure(const Failure *failure, char *text, size_t size)
{
    size_t length = 0;
    int used = 0;
    for (const char *at = failure->message; *at && length + LONGEST_NUMBER < size; at++) {
        bool is_styled = strncmp(at, "{u}", 3) == 0 || strncmp(at, "{f}", 3) == 0;
        if (used < failure->value_count && (is_styled || strncmp(at, "{}", 2) == 0)) {
            length += (size_t)write_value(text + length, at[1], failure->values[used++]);
            at += 1 + is_styled;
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
