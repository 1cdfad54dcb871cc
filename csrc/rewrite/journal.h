/* Edits by code that is not trusted, such as a pass in Python. Each either fails and changes
 * nothing, or leaves IR that is safe to read, to edit further and to verify. It need not be valid
 * in between. */
#pragma once

#include "ir/op.h"

typedef enum {
    EDIT_BUILT,
    EDIT_CHANGED,
    EDIT_ERASED,
    EDIT_RELEASED, /* one of its results lost a use */
} EditKind;

typedef struct {
    EditKind kind;
    Op *op;
    Loc author; /* the line of the pass that is to blame if the op turns out invalid */
} Edit;

/* What has been done to the ops inside `root`, in order. */
typedef struct {
    Op *root;
    LIST(Edit) edits;
} Journal;

/* False for an op that was erased, and for one in a region that no op has adopted yet. */
bool is_attached(const Journal *journal, const Op *op);

/* Each fails with ERROR_VERIFY at `author`. */
void require_editable(const Journal *journal, const Op *op, Loc author);
void require_defined(const Value *value, Loc author);

void note_built(Journal *journal, Op *op, Loc author);
void edit_operand(Journal *journal, Op *op, int position, Value *value, Loc author);
void edit_erase(Journal *journal, Op *op, Loc author);
void edit_replace(Journal *journal, Op *op, Values replacements, Loc author);

/* As `verify`, but a fault in an op that was edited has the place of its latest author. */
void verify_edited(const Journal *journal);
