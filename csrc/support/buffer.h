/* Strings in an arena. */
#pragma once

#include <stdarg.h>

#include "support/arena.h"
#include "support/error.h"

/* Start with `Buffer out = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Buffer;

void append_bytes(Buffer *out, const char *bytes, size_t length);
void append(Buffer *out, const char *text);
void append_format(Buffer *out, const char *format, ...) PRINTF_LIKE(2);
void append_format_list(Buffer *out, const char *format, va_list args);
const char *buffer_text(const Buffer *buffer);

const char *format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

bool equal(const char *a, const char *b);
bool starts_with(const char *text, const char *prefix);

/* Whether the first `length` bytes of `bytes` are the whole of `word`. */
bool spells(const char *bytes, size_t length, const char *word);

/* The ending of a noun that follows `count`. */
const char *plural(int count);

/* The least number of insertions, deletions and replacements that turn `a` into `b`. */
int edit_distance(Arena *arena, const char *a, const char *b);
