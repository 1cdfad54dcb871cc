#include "rewrite/worklist.h"

#include "rewrite/rewrite.h"

/* What the driver knows of one op. */
typedef struct {
    Op *op;
    int rewrites;     /* of it, and of the ops that it was built for */
    int64_t built_in; /* the number of the visit that built it, or 0 */
    bool is_waiting;
} Item;

typedef struct {
    Journal *journal;
    const Visitor *visitor;
    Arena *arena;
    Map items;
    LIST(Item *) waiting; /* the last goes first, so a rewrite without end soon meets the limit */
    int64_t visits;
} Worklist;

static Item *item_of(Worklist *w, Op *op)
{
    Item *item = map_get(&w->items, op);
    if (!item) {
        item = NEW(w->arena, Item);
        item->op = op;
        map_put(w->arena, &w->items, op, item);
    }
    return item;
}

static void enqueue(Worklist *w, Op *op)
{
    Item *item = w->visitor->wants[op->def->code] ? item_of(w, op) : NULL;
    if (item && !item->is_waiting) {
        item->is_waiting = true;
        PUSH(w->arena, w->waiting, item);
    }
}

static bool is_offered(const Worklist *w, const Op *op)
{
    return is_attached(w->journal, op) && !has_trait(parent_op(op), TRAIT_SEALED);
}

/* Each erasure adds the ops that it releases to the journal, so whole chains go. */
static void erase_dead_ops(Journal *journal, int first_edit)
{
    for (int i = first_edit; i < journal->edits.count; i++) {
        Edit edit = journal->edits.items[i];
        if ((edit.kind == EDIT_BUILT || edit.kind == EDIT_RELEASED) &&
            is_attached(journal, edit.op) && is_dead(edit.op))
            edit_erase(journal, edit.op, edit.author);
    }
}

/* A pattern may build ops and then decline. Erasing just those again undoes it. */
static bool undo_if_idle(Worklist *w, int first_edit)
{
    Journal *journal = w->journal;
    for (int i = journal->edits.count - 1; i >= first_edit; i--) {
        Edit edit = journal->edits.items[i];
        if (edit.kind == EDIT_BUILT && is_attached(journal, edit.op) && is_dead(edit.op))
            edit_erase(journal, edit.op, edit.author);
    }
    for (int i = first_edit; i < journal->edits.count; i++) {
        Edit edit = journal->edits.items[i];
        if (edit.kind != EDIT_RELEASED &&
            (item_of(w, edit.op)->built_in != w->visits || is_attached(journal, edit.op)))
            return false;
    }
    journal->edits.count = first_edit;
    return true;
}

/* Follows up what a visit to `item` did. Returns whether that was anything. */
static bool absorb_edits(Worklist *w, Item *item, int first_edit)
{
    Journal *journal = w->journal;
    for (int i = first_edit; i < journal->edits.count; i++) {
        if (journal->edits.items[i].kind == EDIT_BUILT) {
            Item *built = item_of(w, journal->edits.items[i].op);
            built->rewrites = item->rewrites + 1;
            built->built_in = w->visits;
        }
    }
    if (undo_if_idle(w, first_edit))
        return false;
    erase_dead_ops(journal, first_edit);
    item->rewrites++;
    enqueue(w, item->op);
    for (int i = journal->edits.count - 1; i >= first_edit; i--)
        enqueue(w, journal->edits.items[i].op);
    return true;
}

/* A pattern may look at ops far from its own, so only a whole round without a change is proof. */
Op *rewrite_until_settled(Journal *journal, const Visitor *visitor)
{
    Worklist w = {journal, visitor, .arena = journal->root->ctx->arena};
    for (bool changed = true; changed;) {
        changed = false;
        Ops ops = nested_ops(journal->root);
        for (int i = ops.count - 1; i >= 0; i--)
            enqueue(&w, ops.items[i]);
        while (w.waiting.count) {
            Item *item = w.waiting.items[--w.waiting.count];
            item->is_waiting = false;
            if (!is_offered(&w, item->op))
                continue;
            int first_edit = journal->edits.count;
            w.visits++;
            if (!visitor->visit(item->op, visitor->data))
                return NULL;
            changed |= absorb_edits(&w, item, first_edit);
            if (item->rewrites > MOST_REWRITES)
                return item->op;
        }
    }
    return NULL;
}
