#include "support/buffer.h"

#include <stdio.h>
#include <string.h>

#include "support/list.h"

/* Keeps a zero byte beyond the room that it makes. */
static char *extend(Buffer *out, size_t length)
{
    if (!out->bytes || out->length + length >= out->capacity) {
        size_t capacity = 2 * out->length + length + 32;
        char *bytes = arena_alloc(out->arena, capacity);
        out->bytes = out->bytes ? memcpy(bytes, out->bytes, out->length) : bytes;
        out->capacity = capacity;
    }
    out->length += length;
    out->bytes[out->length] = '\0';
    return out->bytes + out->length - length;
}

void append_bytes(Buffer *out, const char *bytes, size_t length)
{
    memcpy(extend(out, length), bytes, length);
}

void append(Buffer *out, const char *text)
{
    append_bytes(out, text, strlen(text));
}

void append_format_list(Buffer *out, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(extend(out, length), length + 1, format, args);
}

void append_format(Buffer *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_format_list(out, format, args);
    va_end(args);
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

const char *format(Arena *arena, const char *format, ...)
{
    Buffer out = {.arena = arena};
    va_list args;
    va_start(args, format);
    append_format_list(&out, format, args);
    va_end(args);
    return buffer_text(&out);
}

bool equal(const char *a, const char *b)
{
    return a[0] == b[0] && strcmp(a, b) == 0;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool spells(const char *bytes, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(bytes, word, length) == 0;
}

const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

int edit_distance(Arena *arena, const char *a, const char *b)
{
    Ints row = ints_iota(arena, (int)strlen(b) + 1, 0);
    for (; *a; a++) {
        int64_t diagonal = row.items[0]++;
        for (int j = 1; j < row.count; j++) {
            int64_t replaced = diagonal + (*a != b[j - 1]);
            diagonal = row.items[j];
            row.items[j] = min_int(replaced, min_int(row.items[j], row.items[j - 1]) + 1);
        }
    }
    return (int)LAST(row);
}
