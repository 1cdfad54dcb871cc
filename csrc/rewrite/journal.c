#include "rewrite/journal.h"

#include "ir/spelling.h"
#include "ir/verify.h"

static void note(Journal *journal, EditKind kind, Op *op, Loc author)
{
    if (op)
        PUSH(journal->root->ctx->arena, journal->edits, (Edit){kind, op, author});
}

bool is_attached(const Journal *journal, const Op *op)
{
    return is_inside(op, journal->root);
}

void require_editable(const Journal *journal, const Op *op, Loc author)
{
    if (op == journal->root)
        fail(ERROR_VERIFY, author, "only the ops inside the module can be changed, not the module");
    if (!op->block)
        fail(ERROR_VERIFY, author, "this '%s' has been erased", op->def->name);
    if (!is_attached(journal, op))
        fail(ERROR_VERIFY, author, "this '%s' is in a region that is not finished", op->def->name);
}

void require_defined(const Value *value, Loc author)
{
    const Region *region = value->op ? NULL : value->block->region;
    const Op *owner = region ? region->op : value->op;
    if (owner && !owner->block)
        fail(ERROR_VERIFY, author, "this value was erased with its '%s'", owner->def->name);
}

void note_built(Journal *journal, Op *op, Loc author)
{
    note(journal, EDIT_BUILT, op, author);
}

/* The rules for a terminator are those of the op whose region it ends. */
static void note_changed(Journal *journal, Op *op, Loc author)
{
    note(journal, EDIT_CHANGED, op, author);
    if (has_trait(op, TRAIT_TERMINATOR))
        note(journal, EDIT_CHANGED, parent_op(op), author);
}

void edit_operand(Journal *journal, Op *op, int position, Value *value, Loc author)
{
    require_editable(journal, op, author);
    require_defined(value, author);
    if (position < 0 || position >= op->operands.count)
        fail(ERROR_VERIFY, author, "this '%s' has no operand %d", op->def->name, position);
    if (value == op_operand(op, position))
        return;
    note_changed(journal, op, author);
    note(journal, EDIT_RELEASED, op_operand(op, position)->op, author);
    set_operand(op, position, value);
}

static void note_releases(Journal *journal, const Op *op, Loc author)
{
    FOR_EACH (operand, op->operands)
        note(journal, EDIT_RELEASED, operand->op, author);
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                note_releases(journal, inner, author);
}

static void note_erased(Journal *journal, Op *op, Loc author)
{
    note(journal, EDIT_ERASED, op, author);
    note_releases(journal, op, author);
    if (has_trait(op, TRAIT_TERMINATOR)) {
        note(journal, EDIT_CHANGED, op->prev, author);
        note(journal, EDIT_CHANGED, parent_op(op), author);
    }
}

void edit_erase(Journal *journal, Op *op, Loc author)
{
    require_editable(journal, op, author);
    FOR_EACH (result, op->results)
        FOR_EACH_USE (use, result)
            if (is_attached(journal, use->user))
                fail(ERROR_VERIFY, author, "this '%s' cannot be erased while a '%s' uses it",
                     op->def->name, use->user->def->name);
    note_erased(journal, op, author);
    erase_op(op);
}

static void require_replacement(const Op *op, const Value *result, const Value *value, Loc author)
{
    require_defined(value, author);
    if (value->op == op || is_defined_inside(value, op))
        fail(ERROR_VERIFY, author, "this '%s' cannot be replaced by a value of its own",
             op->def->name);
    if (value->type != result->type)
        fail(ERROR_VERIFY, author, "result %d of this '%s' is %s, so %s cannot replace it",
             result->position, op->def->name, type_text(result->type), type_text(value->type));
}

void edit_replace(Journal *journal, Op *op, Values replacements, Loc author)
{
    require_editable(journal, op, author);
    if (replacements.count != op->results.count)
        fail(ERROR_VERIFY, author, "this '%s' has %d result%s, so it cannot be replaced by %d",
             op->def->name, op->results.count, plural(op->results.count), replacements.count);
    FOR_EACH (result, op->results)
        require_replacement(op, result, replacements.items[result->position], author);
    FOR_EACH (result, op->results)
        FOR_EACH_USE (use, result)
            note(journal, EDIT_CHANGED, use->user, author);
    note_erased(journal, op, author);
    replace_op(op, replacements);
}

static void exchange_places(Edit *edit)
{
    if (edit->kind == EDIT_RELEASED || !edit->author.file)
        return;
    Loc place = edit->op->loc;
    edit->op->loc = edit->author;
    edit->author = place;
}

static void restore_places(void *data)
{
    const Journal *journal = data;
    for (int i = journal->edits.count - 1; i >= 0; i--)
        exchange_places(&journal->edits.items[i]);
}

void verify_edited(const Journal *journal)
{
    for (int i = 0; i < journal->edits.count; i++)
        exchange_places(&journal->edits.items[i]);
    defer(restore_places, (void *)journal);
    verify(journal->root);
    cancel_deferred((void *)journal);
    restore_places((void *)journal);
}
