#include "transform/shuffles.h"

#include "support/buffer.h"

static const Shuffle shuffles[] = {
    {"llvm.x86.avx512.vpermi2var.qi.512", SHUFFLE_PERMUTE_TWO, 8, 64, SHUFFLES_VBMI},
    {"llvm.x86.avx512.vpermi2var.hi.512", SHUFFLE_PERMUTE_TWO, 16, 32, SHUFFLES_AVX512},
    {"llvm.x86.avx512.vpermi2var.d.512", SHUFFLE_PERMUTE_TWO, 32, 16, SHUFFLES_AVX512},
    {"llvm.x86.avx512.vpermi2var.q.512", SHUFFLE_PERMUTE_TWO, 64, 8, SHUFFLES_AVX512},
    {"llvm.x86.avx512.mask.compress.v16i32", SHUFFLE_PACK, 32, 16, SHUFFLES_AVX512},
    {"llvm.x86.avx512.mask.compress.v8i64", SHUFFLE_PACK, 64, 8, SHUFFLES_AVX512},
    {"llvm.x86.ssse3.pshuf.b.128", SHUFFLE_PERMUTE, 8, 16, SHUFFLES_AVX2},
    {"llvm.x86.avx2.permd", SHUFFLE_PERMUTE, 32, 8, SHUFFLES_AVX2},
};

static const Shuffle *find_first(const Target *target, bool packs, int bits)
{
    for (const Shuffle *shuffle = shuffles; shuffle < shuffles + COUNT_OF(shuffles); shuffle++)
        if (shuffle->needs <= target->shuffles && (shuffle->kind == SHUFFLE_PACK) == packs &&
            shuffle->bits == bits)
            return shuffle;
    return NULL;
}

const Shuffle *find_permutation(const Target *target, int bits)
{
    const Shuffle *own = find_first(target, false, bits);
    return own || bits != 64 ? own : find_first(target, false, 32);
}

const Shuffle *find_packing(const Target *target, int bits)
{
    const Shuffle *own = find_first(target, true, (int)max_int(bits, 32));
    return own ? own : find_first(target, false, 32);
}

const Shuffle *find_shuffle(const Target *target, const char *intrinsic, Types operands,
                            Type *result)
{
    for (const Shuffle *shuffle = shuffles; shuffle < shuffles + COUNT_OF(shuffles); shuffle++) {
        Type *own = lanes_type(shuffle->lanes, int_type(result->ctx, shuffle->bits));
        Types wanted = TYPES(own, own, shuffle->kind == SHUFFLE_PACK ? mask_type_of(own) : own);
        wanted.count -= shuffle->kind == SHUFFLE_PERMUTE;
        if (equal(shuffle->intrinsic, intrinsic) && shuffle->needs <= target->shuffles &&
            result == own && types_equal(operands, wanted))
            return shuffle;
    }
    return NULL;
}

int permuted_elements(const Shuffle *permutation, int bits)
{
    return permutation->lanes * permutation->bits / bits *
           (permutation->kind == SHUFFLE_PERMUTE_TWO ? 2 : 1);
}

/* Two permutations and a select. */
int table_capacity(const Target *target, int bits)
{
    const Shuffle *permutation = find_permutation(target, bits);
    return permutation ? 2 * permuted_elements(permutation, bits) : 0;
}
