/* What the passes need to know about the CPU that the code is for. */
#pragma once

#include <stdbool.h>

/* On a module: its code is quicker in 256-bit registers than in 512-bit ones. */
#define HALF_REGISTERS_ATTR "vecir.half_registers"

typedef struct {
    int vector_bits;
    bool has_fma;      /* without it, `math.fma` is a call to libm for each lane */
    bool converts_f16; /* to and from f32, in one instruction */
    bool has_mask_registers;
    bool converts_i64;   /* vectors of them to and from floats */
    bool blends_loads;   /* faster than it inserts them into a vector, which takes one busy port */
    bool permutes_words; /* eight 32-bit lanes by run-time positions, in one instruction */

    /* The narrowest element, in bits, for which each kind of access has an instruction worth
     * using; 0 for none. LLVM would turn any other into a branch for each lane. */
    int masked_bits, gather_bits, scatter_bits, compress_bits;
} Target;

/* For passes that are run by hand, whose output should not depend on the machine. */
extern const Target generic_target;
