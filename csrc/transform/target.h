/* What the passes need to know about the CPU that the code is for. */
#pragma once

#include <stdbool.h>

typedef enum {
    INSTRUCTION_MASKED_LOAD,
    INSTRUCTION_MASKED_STORE,
    INSTRUCTION_GATHER,
    INSTRUCTION_SCATTER,
    INSTRUCTION_COMPRESS,
    INSTRUCTION_KINDS
} Instruction;

/* Each has the instructions of those before it; see shuffles.h. */
typedef enum { SHUFFLES_NONE, SHUFFLES_AVX2, SHUFFLES_AVX512, SHUFFLES_VBMI } ShuffleSet;

typedef struct {
    int vector_bits;
    bool has_fma;      /* without it, `math.fma` is a call to libm for each lane */
    bool converts_f16; /* to and from f32, in one instruction */
    bool has_mask_registers;
    bool converts_i64; /* vectors of them to and from floats */
    bool blends_loads; /* faster than it inserts them into a vector, which takes one busy port */
    ShuffleSet shuffles;

    int registers;

    /* The narrowest element, in bits, for which each kind of access has an instruction; 0 for none.
     * LLVM would turn any other into a branch for each lane. */
    int narrowest[INSTRUCTION_KINDS];

    /* Whether such an instruction beats scalar accesses here; NULL if all are taken to. */
    bool (*measure)(Instruction kind, int bits);

    bool separates_accesses; /* each access of the source stays one of its own */
    bool shows_lanes;        /* for a trace: a lanes loop runs wholly in SIMD, whatever it costs */
} Target;

static inline bool has_instruction(const Target *target, Instruction kind, int bits)
{
    return target->narrowest[kind] && bits >= target->narrowest[kind];
}

/* Only speed may depend on this answer, since it may be measured. */
static inline bool uses_instruction(const Target *target, Instruction kind, int bits)
{
    return has_instruction(target, kind, bits) && (!target->measure || target->measure(kind, bits));
}

/* For passes that are run by hand, whose output should not depend on the machine. */
extern const Target generic_target;
