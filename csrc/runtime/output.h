/* Text from compiled code, for sys.stdout. Each function returns 0, or 1 with a failure. */
#pragma once

#include "runtime/call.h"

int32_t runtime_write(Call *call, const char *bytes, int64_t length);

/* Writes `pattern` with the next word in place of each d, u or g: as a signed integer, an unsigned
 * one, or a double in printf's %g. */
int32_t runtime_write_numbers(Call *call, const char *pattern, const uint64_t *words);

/* For the op `vecir.print`, with a word for each value. */
int32_t runtime_print(Call *call, const char *template, int64_t length, const uint64_t *words,
                      int64_t count);
