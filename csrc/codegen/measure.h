/* Times this CPU's gather, scatter and masked store against scalar accesses. They differ several
 * times over between CPUs with one instruction set, and even with their microcode. */
#pragma once

#include "transform/target.h"

/* For `Target.measure`, on a CPU with AVX2 or more. Each question is measured once in a process,
 * in well under a millisecond. */
bool measure_instruction(Instruction kind, int bits);

/* The same, but gathers and scatters count as faster. */
bool measure_all_but_gathers(Instruction kind, int bits);
