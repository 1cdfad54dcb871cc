#include "runtime/output.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "support/floats.h"

static int32_t status_of(Call *call, bool written)
{
    if (!written)
        call->failure = (Failure){.error = "OSError", .message = "cannot write to sys.stdout"};
    return !written;
}

int32_t runtime_write(Call *call, const char *bytes, int64_t length)
{
    return status_of(call, call->write(bytes, (size_t)length));
}

int32_t runtime_print(Call *call, const char *template, int64_t length, const uint64_t *words,
                      int64_t count)
{
    return status_of(call, call->print(template, (size_t)length, words, (size_t)count));
}

static int format_number(char *text, size_t size, char conversion, uint64_t word)
{
    double real;
    memcpy(&real, &word, sizeof real);
    if (conversion == 'g')
        return write_double(text, size, 'g', 6, real);
    return snprintf(text, size, conversion == 'd' ? "%" PRId64 : "%" PRIu64, word);
}

int32_t runtime_write_numbers(Call *call, const char *pattern, const uint64_t *words)
{
    enum { LONGEST_NUMBER = 32 };
    char text[4096];
    int length = 0;
    for (; *pattern; pattern++) {
        if (strchr("dug", *pattern))
            length += format_number(text + length, LONGEST_NUMBER, *pattern, *words++);
        else
            text[length++] = *pattern;
        if (!pattern[1] || length + LONGEST_NUMBER > (int)sizeof text) {
            if (runtime_write(call, text, length))
                return 1;
            length = 0;
        }
    }
    return 0;
}
