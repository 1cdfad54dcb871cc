/* What stands in for mlir-runner's libraries. Those that write do so as output.h says. */
#pragma once

#include "runtime/copy.h"

/* The lines of printMemrefF32 and its siblings, from "base@" on. `memref` has room for `room`
 * dimensions. `element` is the end of such a name, or empty for the shape alone. */
int32_t runtime_print_memref(Call *call, const Descriptor *memref, int64_t room, int64_t rank,
                             const char *element);

int32_t runtime_print_string(Call *call, const char *text);

/* To the process's standard error, as mlir-runner does. */
int32_t runtime_print_flops(Call *call, double flops);
