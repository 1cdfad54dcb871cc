#include "runtime/runner.h"

#include <float.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/output.h"
#include "support/error.h"
#include "support/floats.h"

typedef struct {
    Call *call;
    const char *element;
    int bytes; /* of one element */
    int64_t rank;
    const int64_t *sizes, *strides;
    int32_t status;
    int length;
    char text[4096];
} Listing;

static void flush(Listing *out)
{
    out->status = out->status || runtime_write(out->call, out->text, out->length);
    out->length = 0;
}

PRINTF_LIKE(2) static void put(Listing *out, const char *format, ...)
{
    enum { LONGEST_PIECE = 128 };
    va_list args;
    va_start(args, format);
    out->length += vsnprintf(out->text + out->length, LONGEST_PIECE, format, args);
    va_end(args);
    if (out->length + LONGEST_PIECE > (int)sizeof out->text)
        flush(out);
}

static void put_list(Listing *out, const char *name, const int64_t *numbers)
{
    put(out, " %s = [", name);
    for (int d = 0; d < out->rank; d++)
        put(out, "%s%" PRId64, d ? ", " : "", numbers[d]);
    put(out, "]");
}

/* mlir-runner shows an i8 as a character, and an index as unsigned. */
static void put_element(Listing *out, const char *address)
{
    uint64_t bits = 0;
    memcpy(&bits, address, (size_t)out->bytes);
    int unused = 64 - 8 * out->bytes;
    FloatFormat format = out->element[0] == 'B' ? FLOAT_BF16
                         : out->bytes == 2      ? FLOAT_F16
                         : out->bytes == 4      ? FLOAT_F32
                                                : FLOAT_F64;
    if (out->element[0] != 'I') {
        char number[32];
        write_double(number, sizeof number, 'g', 6, decode_float(format, bits));
        put(out, "%s", number);
    } else if (out->bytes == 1) {
        put(out, "%c", (int)bits);
    } else {
        put(out, strcmp(out->element, "Ind") == 0 ? "%" PRIu64 : "%" PRId64,
            (int64_t)(bits << unused) >> unused);
    }
}

static void put_rows(Listing *out, int d, const char *first)
{
    if (d == out->rank) {
        put_element(out, first);
        return;
    }
    put(out, "[");
    for (int64_t i = 0; i < out->sizes[d] && !out->status; i++) {
        if (i > 0)
            put(out, ", %s%*s", d + 1 < out->rank ? "\n" : "", d + 1, "");
        put_rows(out, d + 1, first + i * out->strides[d] * out->bytes);
    }
    put(out, "]");
}

int32_t runtime_print_memref(Call *call, const Descriptor *memref, int64_t room, int64_t rank,
                             const char *element)
{
    const char *width = strpbrk(element, "0123456789");
    Listing out = {.call = call,
                   .element = element,
                   .bytes = width ? (int)strtol(width, NULL, 10) / 8 : 8,
                   .rank = rank,
                   .sizes = memref->sizes_and_strides,
                   .strides = memref->sizes_and_strides + room};
    put(&out, "base@ = %#" PRIxPTR " rank = %" PRId64 " offset = %" PRId64,
        (uintptr_t)memref->buffer, rank, memref->offset);
    put_list(&out, "sizes", out.sizes);
    put_list(&out, "strides", out.strides);
    if (*element) {
        put(&out, " data = \n%s", rank ? "" : "[");
        put_rows(&out, 0, memref->buffer + memref->offset * out.bytes);
    }
    put(&out, "%s\n", *element && !rank ? "]" : "");
    flush(&out);
    return out.status;
}

int32_t runtime_print_string(Call *call, const char *text)
{
    return runtime_write(call, text, (int64_t)strlen(text));
}

int32_t runtime_print_flops(Call *call, double flops)
{
    (void)call;
    char number[DBL_MAX_10_EXP + 8];
    write_double(number, sizeof number, 'f', 6, flops / 1e9);
    fprintf(stderr, "%s GFLOPS\n", number);
    return 0;
}
