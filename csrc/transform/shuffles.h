/* The instructions that move lanes by a pattern which only run time knows. LLVM's IR has no
 * portable way to ask for them, so they are called as intrinsics. */
#pragma once

#include "ir/type.h"
#include "transform/target.h"

typedef enum {
    SHUFFLE_PERMUTE,     /* (table, positions) */
    SHUFFLE_PERMUTE_TWO, /* (first half of the table, positions, second half) */
    SHUFFLE_PACK,        /* (values, filling, mask): the lanes that are on come first */
} ShuffleKind;

typedef struct {
    const char *intrinsic;
    ShuffleKind kind;
    int bits, lanes; /* of its vectors of integers */
    ShuffleSet needs;
} Shuffle;

/* The best instruction for elements of this size, or NULL. Its own elements may be larger or
 * smaller: a permutation can take two words for one element, and packing can widen its elements. */
const Shuffle *find_permutation(const Target *target, int bits);
const Shuffle *find_packing(const Target *target, int bits);

/* The one with this intrinsic, if the target has it and the types are its own; else NULL. */
const Shuffle *find_shuffle(const Target *target, const char *intrinsic, Types operands,
                            Type *result);

/* How many elements of this size one permutation picks from. */
int permuted_elements(const Shuffle *permutation, int bits);

/* How many elements a table may have, so that a look-up in registers beats loads; 0 if none
 * does. */
int table_capacity(const Target *target, int bits);
