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
    Map claimed; /* uses that pass a tensor on, and claim it for an update further along */
    Map copied;  /* uses that get a copy */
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

/* A question that is left open where it crosses `edge`, a use that passes its target on. */
typedef struct {
    Use *edge;
    Question question;
} Crossing;

typedef LIST(Crossing) Crossings;

bool any_may_share(const Sharing *s, Questions questions);

/* The same, but it does not cross the edges at which a copy would run less often than at `op`. */
bool any_may_share_nearby(const Sharing *s, Questions questions, Op *op, Crossings *crossings);

/* Where buffers come from, once all claims are settled. */
typedef struct {
    Values roots; /* arguments, read-only tensors and `to_tensor` results */
    bool may_be_new, may_be_slice;
} Origins;

/* If `stops_at_slices`, each slice is a root too. */
Origins find_origins(const Sharing *s, Values tensors, bool stops_at_slices);
