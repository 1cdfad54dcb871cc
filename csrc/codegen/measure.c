#include "codegen/measure.h"

#include <stdatomic.h>
#include <stdint.h>

#include "runtime/clock.h"
#include "support/list.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { TABLE = 512, COUNT = 1024, LANES = 8, PASSES = 4, ROUNDS = 9 };

/* All of it fits the first cache. */
typedef struct {
    int32_t indices[COUNT];
    int64_t table[TABLE], data[COUNT];
} Sample;

typedef void Trial(Sample *sample);

/* The sanitizers would add a check to each scalar access. */
#define WITH(features)                                                                             \
    __attribute__((target(features), noinline, no_sanitize("address", "undefined")))
#define FOR_EACH_CHUNK(i) for (int i = 0; i < COUNT; i += LANES)

/* As compiled code does it: the lanes leave their vector in pairs. */
#define SPLIT_LANES(name, vector)                                                                  \
    __m256i all = (vector);                                                                        \
    __asm__("" : "+x"(all));                                                                       \
    __m128i low = _mm256_castsi256_si128(all), high = _mm256_extracti128_si256(all, 1);            \
    uint64_t p0 = _mm_cvtsi128_si64(low), p1 = _mm_extract_epi64(low, 1),                          \
             p2 = _mm_cvtsi128_si64(high), p3 = _mm_extract_epi64(high, 1);                        \
    uint64_t name[] = {(uint32_t)p0, p0 >> 32, (uint32_t)p1, p1 >> 32,                             \
                       (uint32_t)p2, p2 >> 32, (uint32_t)p3, p3 >> 32}

#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))
#define STORE(address, vector) _mm256_storeu_si256((__m256i *)(address), vector)

typedef int32_t __attribute__((may_alias)) Word;

WITH("avx2") static void gather_words(Sample *s)
{
    FOR_EACH_CHUNK (i)
        STORE((Word *)s->data + i,
              _mm256_i32gather_epi32((Word *)s->table, LOAD(s->indices + i), 4));
}

WITH("avx2") static void load_words(Sample *s)
{
    const Word *t = (Word *)s->table;
    FOR_EACH_CHUNK (i) {
        SPLIT_LANES(k, LOAD(s->indices + i));
        STORE((Word *)s->data + i, _mm256_setr_epi32(t[k[0]], t[k[1]], t[k[2]], t[k[3]], t[k[4]],
                                                     t[k[5]], t[k[6]], t[k[7]]));
    }
}

WITH("avx2") static void gather_longs(Sample *s)
{
    for (int i = 0; i < COUNT; i += LANES / 2) {
        __m128i indices = _mm_loadu_si128((const __m128i *)(s->indices + i));
        STORE(s->data + i, _mm256_i32gather_epi64((const long long *)s->table, indices, 8));
    }
}

WITH("avx2") static void load_longs(Sample *s)
{
    const int64_t *t = s->table;
    FOR_EACH_CHUNK (i) {
        SPLIT_LANES(k, LOAD(s->indices + i));
        STORE(s->data + i, _mm256_setr_epi64x(t[k[0]], t[k[1]], t[k[2]], t[k[3]]));
        STORE(s->data + i + 4, _mm256_setr_epi64x(t[k[4]], t[k[5]], t[k[6]], t[k[7]]));
    }
}

WITH("avx512f") static void scatter_words(Sample *s)
{
    for (int i = 0; i < COUNT; i += 2 * LANES)
        _mm512_i32scatter_epi32(s->table, _mm512_loadu_si512(s->indices + i),
                                _mm512_loadu_si512((Word *)s->data + i), 4);
}

WITH("avx512f") static void scatter_longs(Sample *s)
{
    FOR_EACH_CHUNK (i)
        _mm512_i32scatter_epi64(s->table, LOAD(s->indices + i), _mm512_loadu_si512(s->data + i), 8);
}

/* The width of the elements makes little difference to these. */
WITH("avx2") static void store_lanes(Sample *s)
{
    volatile Word *t = (Word *)s->table;
    FOR_EACH_CHUNK (i) {
        SPLIT_LANES(k, LOAD(s->indices + i));
        __m256i values = LOAD((Word *)s->data + i);
        __asm__("" : "+x"(values));
        t[k[0]] = _mm256_extract_epi32(values, 0), t[k[1]] = _mm256_extract_epi32(values, 1);
        t[k[2]] = _mm256_extract_epi32(values, 2), t[k[3]] = _mm256_extract_epi32(values, 3);
        t[k[4]] = _mm256_extract_epi32(values, 4), t[k[5]] = _mm256_extract_epi32(values, 5);
        t[k[6]] = _mm256_extract_epi32(values, 6), t[k[7]] = _mm256_extract_epi32(values, 7);
    }
}

/* The lowest bit of an index is its lane's mask. */
WITH("avx2") static void store_masked(Sample *s)
{
    FOR_EACH_CHUNK (i) {
        __m256i values = LOAD(s->indices + i);
        _mm256_maskstore_epi32((Word *)s->data + i, _mm256_slli_epi32(values, 31), values);
    }
}

WITH("avx2") static void store_lanes_that_are_on(Sample *s)
{
    Word scraps[LANES];
    FOR_EACH_CHUNK (i) {
        SPLIT_LANES(values, LOAD(s->indices + i));
        __m256i mask = _mm256_slli_epi32(all, 31);
        int bits = _mm256_movemask_ps(_mm256_castsi256_ps(mask));
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++) {
            volatile Word *place = (Word *)s->data + i + lane;
            __asm__("test %2, %1; cmovz %3, %0"
                    : "+r"(place)
                    : "r"(bits), "r"(1 << lane), "r"(scraps + lane)
                    : "cc");
            *place = (Word)values[lane];
        }
    }
}

static void fill_indices(Sample *sample)
{
    uint32_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        seed = seed * 1664525 + 1013904223;
        sample->indices[i] = (int32_t)(seed >> 16) % TABLE;
    }
}

/* The instruction's time over that of the scalar form. */
static double time_ratio(Trial *instruction, Trial *scalars)
{
    Sample sample = {0};
    Trial *trials[] = {instruction, scalars};
    int64_t best[] = {INT64_MAX, INT64_MAX};
    fill_indices(&sample);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        int64_t start = runtime_nanoseconds();
        for (int pass = 0; pass < PASSES; pass++)
            trials[round % 2](&sample);
        best[round % 2] = min_int(best[round % 2], runtime_nanoseconds() - start);
    }
    return (double)best[0] / (double)max_int(best[1], 1);
}

/* Scalar gathers share their indices and overlap with arithmetic, so they do better in a real loop
 * than here. A scalar masked store does worse, as it takes five instructions for each lane. */
#define GATHER_MUST_BEAT 0.9
#define MASKED_STORE_MUST_BEAT 2.0

static bool time_instruction(Instruction kind, bool is_long)
{
    switch (kind) {
    case INSTRUCTION_GATHER:
        return time_ratio(is_long ? gather_longs : gather_words,
                          is_long ? load_longs : load_words) < GATHER_MUST_BEAT;
    case INSTRUCTION_SCATTER:
        return time_ratio(is_long ? scatter_longs : scatter_words, store_lanes) < GATHER_MUST_BEAT;
    case INSTRUCTION_MASKED_STORE:
        /* AVX-512 has another instruction, which is as quick as a plain store. */
        return __builtin_cpu_supports("avx512bw") ||
               time_ratio(store_masked, store_lanes_that_are_on) < MASKED_STORE_MUST_BEAT;
    default:
        return true;
    }
}
#else
static bool time_instruction(Instruction kind, bool is_long)
{
    (void)kind, (void)is_long;
    return true;
}
#endif

bool measure_instruction(Instruction kind, int bits)
{
    enum { NOT_MEASURED, LOSES, WINS };
    static atomic_int outcomes[INSTRUCTION_KINDS][2];
    atomic_int *outcome = &outcomes[kind][bits > 32];
    if (*outcome == NOT_MEASURED)
        *outcome = time_instruction(kind, bits > 32) ? WINS : LOSES;
    return *outcome == WINS;
}

bool measure_all_but_gathers(Instruction kind, int bits)
{
    return kind == INSTRUCTION_GATHER || kind == INSTRUCTION_SCATTER ||
           measure_instruction(kind, bits);
}
