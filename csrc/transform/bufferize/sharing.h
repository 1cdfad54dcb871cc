/* Which tensors of one function may share a buffer.
 *
 * A use *claims* its tensor if it needs the buffer to itself, as an update does. Each claim either
 * finds that nothing else needs the buffer or gets a copy. Both ways, what comes out of it shares
 * with nothing, so a search for sharing stops at a claim without knowing how it is settled.
 *
 * There is one exception. A slice may be updated where it lies, while the whole waits for an
 * `insert_slice` that overwrites just that slice. That op's own claim then looks through others. */
#pragma once

#include "transform/bufferize/bufferize.h"

typedef struct {
    Bufferizer *z;
    Arena *arena;
    Op *function;
    Timeline timeline;
    Map claimed;  /* uses that pass a tensor on, and claim it for an update further along */
    Map copied;   /* uses that get a copy */
    Table denied; /* questions whose answer is no, which more claims cannot change */
} Sharing;

bool is_claim(const Sharing *s, const Use *use);

/* A tensor that may not be updated in place, whatever becomes of it later. */
bool is_read_only(const Sharing *s, const Value *tensor);

/* May `target` have the same buffer as `other`, at a point where both are in use? */
typedef struct {
    Value *other; /* NULL stands for everything that is read-only */
    Value *target;
    Op *overwriter;  /* if given, `other` needs no element of this op's slice */
    bool holds_part; /* `target` is the whole in the exception above */
} Question;

typedef LIST(Question) Questions;

bool may_share(Sharing *s, Question question);

/* Whether a claim by `op` needs a copy, because the answer to one of `questions` is yes. A conflict
 * that only comes in where a copy would run less often, such as a loop's entry, does not count: the
 * use there becomes a claim, and is added to `new_claims`. */
bool has_conflict(Sharing *s, Op *op, Questions questions, Uses *new_claims);

/* Where buffers come from, once all claims are settled. */
typedef struct {
    Values roots; /* arguments, read-only tensors and `to_tensor` results */
    bool may_be_new, may_be_slice;
} Origins;

/* If `stops_at_slices`, each slice is a root too. */
Origins find_origins(const Sharing *s, Values tensors, bool stops_at_slices);
