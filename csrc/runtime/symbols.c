#include "runtime/symbols.h"

#include <math.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/clock.h"
#include "runtime/copy.h"
#include "runtime/interrupt.h"
#include "runtime/output.h"
#include "runtime/pool.h"
#include "runtime/recorder.h"
#include "runtime/runner.h"
#include "runtime/threads.h"

/* Unlike `lgamma`, it sets no global that threads would share. */
static double runtime_log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

#define SYMBOL(name, function) {name, (void (*)(void))(function)}

/* What the LLVM dialect calls by name. */
#define OURS(name) SYMBOL("vecir." #name, runtime_##name)
#define MATH(name) SYMBOL("vecir." #name, name), SYMBOL("vecir." #name "f", name##f)

/* What LLVM calls of its own accord, where the CPU has no instruction. */
#define LIBC(name) SYMBOL(#name, name)
#define LIBM(name) LIBC(name), LIBC(name##f)

const RuntimeSymbol runtime_symbols[] = {
    OURS(fail),
    OURS(check_stack),
    OURS(allocate),
    OURS(release),
    OURS(write),
    OURS(write_numbers),
    OURS(copy),
    OURS(clear),
    OURS(print_memref),
    OURS(print_string),
    OURS(print_flops),
    OURS(nanoseconds),
    OURS(print),
    OURS(watermark),
    OURS(sweep),
    OURS(launch),
    OURS(threads_for),
    OURS(poll),
    OURS(record),
    OURS(hold),
    OURS(resize),
    OURS(log_gamma),
    SYMBOL("vecir.gamma", tgamma),

    MATH(acos),
    MATH(acosh),
    MATH(asin),
    MATH(asinh),
    MATH(atan),
    MATH(atan2),
    MATH(atanh),
    MATH(cbrt),
    MATH(cos),
    MATH(cosh),
    MATH(erf),
    MATH(erfc),
    MATH(exp),
    MATH(exp2),
    MATH(expm1),
    MATH(log),
    MATH(log10),
    MATH(log1p),
    MATH(log2),
    MATH(pow),
    MATH(sin),
    MATH(sinh),
    MATH(tan),
    MATH(tanh),

    LIBC(memcpy),
    LIBC(memmove),
    LIBC(memset),
    LIBM(ceil),
    LIBM(floor),
    LIBM(fma),
    LIBM(fmax),
    LIBM(fmin),
    LIBM(fmod),
    LIBM(rint),
    LIBM(round),
    LIBM(sqrt),
    LIBM(trunc),
};

const int runtime_symbol_count = sizeof runtime_symbols / sizeof runtime_symbols[0];

const RuntimeSymbol *find_runtime_symbol(const char *name)
{
    for (int i = 0; i < runtime_symbol_count; i++)
        if (strcmp(runtime_symbols[i].name, name) == 0)
            return &runtime_symbols[i];
    return NULL;
}
