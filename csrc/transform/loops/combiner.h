/* The operators whose updates give the same result in any order, apart from rounding. */
#pragma once

#include "dialect/vector/vector.h"

typedef struct {
    CombiningKind kind;
    bool by_comparison; /* `x if x > m else m`, which ignores a NaN x but keeps a NaN m */
    bool takes_ties;    /* likewise with `>=`, which differs only between 0.0 and -0.0 */
} Combiner;

/* Whether `op` combines `running` with something else, and how. `test` gets the comparison that
 * goes with a select, or NULL. */
bool match_combiner(Op *op, Value *running, Combiner *combiner, Op **test);

bool same_combiner(Combiner a, Combiner b);
bool is_strict_comparison(const Op *comparison); /* `<` or `>`, and false for a NaN */
bool is_idempotent(Combiner combiner);

/* Whether another order could round differently, or pick the other zero. */
bool depends_on_order(const Op *op, Combiner combiner);

Value *build_combination(Builder *b, Combiner combiner, Value *running, Value *other);
Attr *combiner_identity(Combiner combiner, Type *type);
