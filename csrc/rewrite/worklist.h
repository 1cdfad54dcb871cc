/* The driver for patterns that edit through a journal. */
#pragma once

#include "rewrite/journal.h"

typedef struct {
    const bool *wants; /* by op code */

    /* May make any edits. Returns false to stop the driver. */
    bool (*visit)(Op *op, void *data);
    void *data;
} Visitor;

/* How often an op, and the ops that took its place in turn, may be rewritten. */
enum { MOST_REWRITES = 1000 };

/* Offers the wanted ops to the visitor until that changes nothing, and removes the ops that its
 * changes leave dead. After a change only the ops around it are offered again, so the time is
 * linear in the number of ops and edits. Returns NULL, or the op that went past MOST_REWRITES. */
Op *rewrite_until_settled(Journal *journal, const Visitor *visitor);
