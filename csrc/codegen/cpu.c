/* What a CPU can do, and so which lowerings it gets. */
#include <string.h>

#include "codegen/measure.h"
#include "codegen/translation.h"

typedef enum { ISA_SSE2, ISA_AVX, ISA_AVX2, ISA_AVX512, ISA_NEON } Isa;

/* The narrowest elements for masked loads and stores, gathers, scatters and compresses. */
static const Target targets[] = {
    [ISA_SSE2] = {.vector_bits = 128, .registers = 16},
    [ISA_AVX] = {.vector_bits = 256, .registers = 16, .narrowest = {32, 32}},
    [ISA_AVX2] = {.vector_bits = 256,
                  .registers = 16,
                  .shuffles = SHUFFLES_AVX2,
                  .has_fma = true,
                  .narrowest = {32, 32, 32}},
    [ISA_AVX512] = {.vector_bits = 512,
                    .registers = 32,
                    .has_fma = true,
                    .converts_i64 = true,
                    .has_mask_registers = true,
                    .shuffles = SHUFFLES_AVX512,
                    .narrowest = {8, 8, 32, 32, 32}},
    [ISA_NEON] = {.vector_bits = 128, .registers = 32, .has_fma = true, .converts_i64 = true},
};

static const struct {
    Isa isa;
    int llvm_major;
    const char *names;
} known_cpus[] = {
#include "codegen/cpus.def"
};

static const char *take_message(Arena *arena, char *message)
{
    defer(dispose_message, message);
    return format(arena, "%s", message);
}

static bool lists(Arena *arena, const char *list, char separator, const char *item)
{
    return strstr(format(arena, "%c%s%c", separator, list, separator),
                  format(arena, "%c%s%c", separator, item, separator));
}

static bool is_intel(const char *x86_name)
{
    return !starts_with(x86_name, "znver") && !starts_with(x86_name, "bdver") &&
           !starts_with(x86_name, "x86-64") && !equal(x86_name, "generic");
}

static Isa describe_host(Arena *arena, Cpu *cpu)
{
    cpu->triple = take_message(arena, LLVMGetDefaultTargetTriple());
    cpu->name = take_message(arena, LLVMGetHostCPUName());
    cpu->features = take_message(arena, LLVMGetHostCPUFeatures());
    if (!starts_with(cpu->triple, "x86_64"))
        return ISA_NEON;
    return lists(arena, cpu->features, ',', "+avx512bw") ? ISA_AVX512
           : lists(arena, cpu->features, ',', "+avx2")   ? ISA_AVX2
           : lists(arena, cpu->features, ',', "+avx")    ? ISA_AVX
                                                         : ISA_SSE2;
}

static Isa describe_with(Cpu *cpu, const char *name, Isa isa)
{
    const char *triple = isa == ISA_NEON ? "aarch64-unknown-linux-gnu" : "x86_64-unknown-linux-gnu";
    *cpu = (Cpu){triple, name, "", {0}};
    return isa;
}

static Isa describe_named(Arena *arena, Cpu *cpu, const char *name)
{
    /* Each architecture has a CPU of this name, so the host's is meant. */
    if (equal(name, "generic"))
        return describe_with(cpu, name,
                             describe_host(arena, cpu) == ISA_NEON ? ISA_NEON : ISA_SSE2);
    for (int i = 0; i < COUNT_OF(known_cpus); i++) {
        if (!*name || strchr(name, ' ') || !lists(arena, known_cpus[i].names, ' ', name) ||
            llvm_major() < known_cpus[i].llvm_major)
            continue;
        return describe_with(cpu, name, known_cpus[i].isa);
    }
    fail(ERROR_OPTION, NO_LOC,
         "'%s' is no CPU that vecir knows with LLVM %s; try x86-64, x86-64-v3, znver3, "
         "icelake-server or neoverse-n1",
         name, llvm_version());
}

Cpu find_cpu(Arena *arena, const char *name, GatherChoice gather)
{
    Cpu cpu;
    name = name && equal(name, "native") ? NULL : name;
    Isa isa = name ? describe_named(arena, &cpu, name) : describe_host(arena, &cpu);
    cpu.target = targets[isa];
    if (lists(arena, cpu.features, ',', "-fma")) /* a hypervisor may hide it and show AVX2 */
        cpu.target.has_fma = false;
    if (isa == ISA_AVX512 && lists(arena, cpu.features, ',', "+avx512vbmi"))
        cpu.target.shuffles = SHUFFLES_VBMI;
    cpu.target.converts_f16 = isa >= ISA_AVX2 && !lists(arena, cpu.features, ',', "-f16c");
    cpu.target.blends_loads = (isa == ISA_AVX2 || isa == ISA_AVX512) && is_intel(cpu.name);
    /* A CPU that is only named cannot be measured. Scalar loads beat the gather of most CPUs that
     * have nothing newer than AVX2. */
    int *narrowest = cpu.target.narrowest;
    if (gather == GATHER_SCALAR || (gather == GATHER_AUTO && name && isa == ISA_AVX2))
        narrowest[INSTRUCTION_GATHER] = narrowest[INSTRUCTION_SCATTER] = 0;
    if (!name && (isa == ISA_AVX2 || isa == ISA_AVX512))
        cpu.target.measure =
            gather == GATHER_HARDWARE ? measure_all_but_gathers : measure_instruction;
    cpu.target.separates_accesses = gather == GATHER_HARDWARE && narrowest[INSTRUCTION_GATHER];
    /* Without this, LLVM would turn the gathers that are left into scalar loads itself. */
    if (isa == ISA_AVX2 && narrowest[INSTRUCTION_GATHER])
        cpu.features = format(arena, "%s%s+fast-gather", cpu.features, *cpu.features ? "," : "");
    return cpu;
}
