#include "ir/verify.h"

#include <string.h>

#include "ir/dominance.h"
#include "ir/spelling.h"

static void verify_attrs(Op *op)
{
    for (int i = 0; i < op->def->slots.attrs.count; i++) {
        const AttrSlot *slot = &op->def->slots.attrs.items[i];
        Attr *attr = op_attr(op, slot->name);
        if (!attr && !slot->optional)
            op_error(op, "needs the attribute '%s'", slot->name);
        if (attr && !attr_slot_accepts(slot, attr))
            op_error(op, "needs %s for '%s', not %s", describe_attr_slot(op->ctx->arena, slot),
                     slot->name, attr_text(attr));
    }
}

static void verify_value_types(Op *op)
{
    const Signature *signature = &op->def->slots;
    Values groups[MAX_VALUE_SLOTS] = {0};
    if (op->results.count && signature->values.count == signature->operand_count)
        op_error(op, "gives no result");
    for (int i = 0; i < signature->values.count; i++)
        groups[i] = op_slot_values(op, i);

    for (int i = 0; i < signature->values.count; i++) {
        const ValueSlot *slot = &signature->values.items[i];
        FOR_EACH (value, groups[i])
            if (!slot->source_name && !slot_accepts(slot, value->type))
                op_error(op, "needs %s for '%s', not %s", describe_slot(op->ctx->arena, slot),
                         slot->name, type_text(value->type));
    }
    for (int i = 0; i < signature->values.count; i++) {
        const ValueSlot *slot = &signature->values.items[i];
        if (!slot->source_name || groups[slot->source].count == 0)
            continue;
        Type *source = groups[slot->source].items[0]->type, *expected = derived_type(slot, source);
        FOR_EACH (value, groups[i])
            if (value->type != expected)
                op_error(op, "needs %s for '%s', since '%s' is %s, but got %s", type_text(expected),
                         slot->name, slot->source_name, type_text(source), type_text(value->type));
    }
}

static void verify_repeated_successors(Op *op)
{
    const Signature *signature = &op->def->slots;
    Ints counts = op_ints(op, "case_operand_segments");
    int64_t left = op_group(op, signature->operand_count - 1).count;
    FOR_EACH (count, counts)
        left = count < 0 ? -1 : left - count;
    if (left != 0 || op->successors.count != signature->successors.count - 1 + counts.count)
        op_error(op, "needs 'case_operand_segments' to share its operands among its successors");
}

void verify_signature(Op *op)
{
    const Signature *signature = &op->def->slots;
    verify_attrs(op);
    verify_value_types(op);
    if (op->regions.count != signature->regions.count && !signature->regions_repeat)
        op_error(op, "takes %d region%s, not %d", signature->regions.count,
                 plural(signature->regions.count), op->regions.count);
    if (signature->last_successor_repeats)
        verify_repeated_successors(op);
    else if (op->successors.count != signature->successors.count)
        op_error(op, "takes %d successor%s, not %d", signature->successors.count,
                 plural(signature->successors.count), op->successors.count);
}

void verify_types(const Op *op, const char *what, Values values, Types expected)
{
    Types actual = types_of(op->ctx, values);
    if (!types_equal(actual, expected))
        op_error(op, "needs %s of types (%s), not (%s)", what, types_text(op->ctx, expected),
                 types_text(op->ctx, actual));
}

static const char *name_of(const Context *ctx, int code)
{
    return ctx->ops->by_code[code]->name;
}

Op *verify_parent(const Op *op, int code)
{
    Op *parent = parent_op(op);
    if (!parent || parent->def->code != code)
        op_error(op, "must stand directly in a region of '%s'", name_of(op->ctx, code));
    return parent;
}

Op *verify_reference(const Op *op, const char *name, int code)
{
    Op *symbol = lookup_symbol(op, op_text(op, name));
    if (!symbol || symbol->def->code != code)
        op_error(op, "names @%s, which is no '%s' of this module", op_text(op, name),
                 name_of(op->ctx, code));
    return symbol;
}

Op *verify_block(Op *op, int region, Types args, int terminator_code)
{
    Block *block = op_block(op, region);
    const char *name = op->def->slots.regions_repeat ? format(op->ctx->arena, "%d", region)
                                                     : op->def->slots.regions.items[region];
    if (!block || !block->last || block->last->def->code != terminator_code)
        op_error(op, "needs '%s' at the end of its region '%s'", name_of(op->ctx, terminator_code),
                 name);
    verify_types(op, "block arguments", block->args, args);
    return block->last;
}

static void verify_successors(Op *op)
{
    for (int i = 0; i < op->successors.count; i++) {
        Block *target = op->successors.items[i];
        if (target == op->block->region->blocks.items[0])
            op_error(op, "cannot branch to the first block of its region");
        verify_types(op, "branch arguments", successor_args(op, i),
                     types_of(op->ctx, target->args));
    }
}

/* The first walk, so that a hook may rely on the signature of any op that it meets. */
static void verify_shape(Op *op)
{
    verify_signature(op);
    Attr *name = has_trait(op, TRAIT_SYMBOL | TRAIT_SYMBOL_TABLE) ? op_attr(op, "sym_name") : NULL;
    if (name && (name->length == 0 || strlen(name->text) != name->length))
        op_error(op, "needs a name that is not empty and has no zero byte");
    FOR_EACH (target, op->successors)
        if (target->region != op->block->region)
            op_error(op, "cannot branch to a block of another region");
    if (has_trait(op, TRAIT_TERMINATOR) && op->next)
        op_error(op, "must be the last op of its block");
    if (has_trait(op, TRAIT_TERMINATOR) && parent_op(op) &&
        has_trait(parent_op(op), TRAIT_SYMBOL_TABLE))
        op_error(op, "cannot end a module, which has no control flow");
    FOR_EACH (region, op->regions) {
        if (has_trait(op, TRAIT_SINGLE_BLOCK | TRAIT_SYMBOL_TABLE) && region->blocks.count > 1)
            op_error(op, "takes a region of one block");
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                verify_shape(inner);
    }
}

static void verify_dominance(Op *op, const ValueTable *seen, bool reachable)
{
    for (int i = 0; i < op->operands.count; i++) {
        Value *operand = op_operand(op, i);
        Block *block = defining_block(operand);
        bool in_order = !operand->op || !reachable || noted_for(seen, operand);
        if (!block || !in_order || !block_reaches(block, op))
            op_error(op, "uses operand %d where its definition does not dominate it", i);
    }
}

static void verify_op(Op *op, ValueTable *seen, bool reachable);

static void verify_ops(Block *block, ValueTable *seen, bool reachable)
{
    Op *owner = block->region->op;
    FOR_EACH_OP (op, block)
        verify_op(op, seen, reachable);
    if (has_trait(owner, TRAIT_SYMBOL_TABLE | TRAIT_NO_TERMINATOR))
        return;
    if (!block->last)
        op_error(owner, "has an empty block, which needs a terminator");
    if (!has_trait(block->last, TRAIT_TERMINATOR))
        op_error(block->last, "ends a block, but is no terminator");
}

static void verify_op(Op *op, ValueTable *seen, bool reachable)
{
    verify_dominance(op, seen, reachable);
    verify_successors(op);
    Op *parent = parent_op(op);
    if (parent && has_trait(op, TRAIT_SYMBOL) && op_attr(op, "sym_name")) {
        if (!has_trait(parent, TRAIT_SYMBOL_TABLE))
            op_error(op, "must stand directly in a module");
        if (lookup_symbol(parent, op_text(op, "sym_name")) != op)
            op_error(op, "defines @%s a second time", op_text(op, "sym_name"));
    }
    if (op->def->verify)
        op->def->verify(op);

    FOR_EACH (region, op->regions) {
        Blocks order = order_blocks(region);
        FOR_EACH (block, order)
            verify_ops(block, seen, reachable);
        FOR_EACH (block, region->blocks)
            if (!is_reachable(block))
                verify_ops(block, seen, false);
    }
    FOR_EACH (result, op->results)
        note_for(op->ctx->arena, seen, result, op);
}

void verify(Op *root)
{
    ValueTable seen = {0};
    verify_shape(root);
    verify_op(root, &seen, true);
}
