#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/interrupt.h"
#include "support/floats.h"
#include "support/limits.h"
#include "support/list.h"
#include "support/stack.h"

void runtime_fail(Call *call, const char *site, int64_t count, int64_t a, int64_t b, int64_t c)
{
    call->failure = (Failure){site, site + strlen(site) + 1, (int)count, {a, b, c}};
}

enum { LONGEST_NUMBER = 32 };

/* As Python's `repr` does: with as few digits as read back to the same number, and with an exponent
 * only for a very large or a very small one. */
static int write_float(char *text, int64_t bits)
{
    double value = decode_float(FLOAT_F64, (uint64_t)bits);
    if (!isfinite(value))
        return write_double(text, LONGEST_NUMBER, 'f', 0, isnan(value) ? NAN : value);
    int decimals = 0, length = write_double(text, LONGEST_NUMBER, 'e', decimals, value);
    while (decimals < DBL_DECIMAL_DIG - 1 && read_double(text, NULL) != value)
        length = write_double(text, LONGEST_NUMBER, 'e', ++decimals, value);
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16)
        return length;
    return write_double(text, LONGEST_NUMBER, 'f', (int)max_int(decimals - exponent, 1), value);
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
