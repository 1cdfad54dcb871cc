/* The queries of op.h. */
#include <string.h>

#include "ir/op.h"

Values op_group(const Op *op, int slot)
{
    int start = slot ? op->group_ends[slot - 1] : 0;
    return SLICE(op->operands, start, op->group_ends[slot]);
}

Values op_named_group(const Op *op, const char *name)
{
    int slot = find_value_slot(&op->def->slots, name, strlen(name));
    return slot >= 0 && slot < op->def->slots.operand_count ? op_group(op, slot) : NO_VALUES;
}

Value *op_named(const Op *op, const char *name)
{
    Values group = op_named_group(op, name);
    return group.count ? group.items[0] : NULL;
}

Values op_slot_values(const Op *op, int slot)
{
    const Signature *signature = &op->def->slots;
    if (slot < signature->operand_count)
        return op_group(op, slot);
    int sizes[MAX_VALUE_SLOTS], start = 0;
    if (!share_among_slots(signature, signature->operand_count, signature->values.count,
                           op->results.count, sizes))
        op_error(op, "cannot give %d result%s", op->results.count, plural(op->results.count));
    for (int i = signature->operand_count; i < slot; i++)
        start += sizes[i];
    return SLICE(op->results, start, start + sizes[slot]);
}

Values successor_args(const Op *op, int successor)
{
    const Signature *signature = &op->def->slots;
    int last = signature->successors.count - 1;
    if (successor < last || !signature->last_successor_repeats)
        return op_group(op, signature->operand_count - 1 - last + successor);
    Ints counts = op_ints(op, "case_operand_segments");
    int start = 0;
    for (int i = 0; i < successor - last; i++)
        start += (int)counts.items[i];
    Values args = op_group(op, signature->operand_count - 1);
    return SLICE(args, start, start + (int)counts.items[successor - last]);
}

Attr *op_attr(const Op *op, const char *name)
{
    return named_get(op->attrs, name);
}

int64_t op_int(const Op *op, const char *name)
{
    return constant_bits(op_attr(op, name), 0);
}

Ints op_ints(const Op *op, const char *name)
{
    return attr_ints(op_attr(op, name));
}

int op_enum(const Op *op, const char *name)
{
    return enum_position(find_attr_slot(&op->def->slots, name, strlen(name)), op_attr(op, name));
}

const char *op_text(const Op *op, const char *name)
{
    return op_attr(op, name)->text;
}

Block *op_block(const Op *op, int region)
{
    Blocks blocks = op->regions.items[region]->blocks;
    return blocks.count ? blocks.items[0] : NULL;
}

static Op *owner_of(const Block *block)
{
    return block && block->region ? block->region->op : NULL;
}

Op *parent_op(const Op *op)
{
    return owner_of(op->block);
}

Block *defining_block(const Value *value)
{
    return value->op ? value->op->block : value->block;
}

bool is_inside(const Op *op, const Op *ancestor)
{
    do
        op = parent_op(op);
    while (op && op != ancestor);
    return op != NULL;
}

bool is_defined_inside(const Value *value, const Op *ancestor)
{
    Op *owner = owner_of(defining_block(value));
    return owner && (owner == ancestor || is_inside(owner, ancestor));
}

Op *defined_by(const Value *value, int code)
{
    return value->op && value->op->def->code == code ? value->op : NULL;
}

Attr *constant_of(const Value *value)
{
    Attr *attr =
        value->op && has_trait(value->op, TRAIT_CONSTANT) ? op_attr(value->op, "value") : NULL;
    return attr && attr->kind == ATTR_CONSTANT ? attr : NULL;
}

bool get_constant_int(const Value *value, int64_t *result)
{
    Attr *constant = constant_of(value);
    if (!constant || !is_splat(constant) || !is_integer(element_of(constant->type)))
        return false;
    *result = constant_bits(constant, 0);
    return true;
}

bool is_constant_int(const Value *value, int64_t expected)
{
    int64_t actual;
    return get_constant_int(value, &actual) &&
           actual == sign_extend((uint64_t)expected, element_of(value->type)->width);
}

Values joined(Arena *arena, Values first, Values second)
{
    Values all = {0};
    PUSH_ALL(arena, all, first);
    PUSH_ALL(arena, all, second);
    return all;
}

Types types_of(Context *ctx, Values values)
{
    Types types = {NEW_ARRAY(ctx->arena, Type *, values.count), values.count, 0};
    for (int i = 0; i < values.count; i++)
        types.items[i] = values.items[i]->type;
    return types;
}

int use_position(const Use *use)
{
    return (int)(use - use->user->uses);
}

bool has_one_use(const Value *value)
{
    return value->uses && !value->uses->next;
}

bool results_are_unused(const Op *op)
{
    FOR_EACH (result, op->results)
        if (result->uses)
            return false;
    return true;
}

unsigned effects_of(const Op *op)
{
    unsigned effects = op->def->traits & EFFECTS;
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                effects |= effects_of(inner);
    return effects;
}

bool may_hold(const Op *module, Names prefixes)
{
    const Context *ctx = module->ctx;
    for (int code = 0; code < ctx->ops->count; code++)
        if (ctx->made_codes[code])
            FOR_EACH (prefix, prefixes)
                if (strncmp(ctx->ops->by_code[code]->name, prefix, strlen(prefix)) == 0)
                    return true;
    return false;
}

static void collect_nested(const Op *root, Ops *ops)
{
    FOR_EACH (region, root->regions) {
        FOR_EACH (block, region->blocks) {
            FOR_EACH_OP (op, block) {
                PUSH(root->ctx->arena, *ops, op);
                collect_nested(op, ops);
            }
        }
    }
}

Ops nested_ops(const Op *root)
{
    Ops ops = {0};
    collect_nested(root, &ops);
    return ops;
}

Ops with_nested(Op *root)
{
    Ops ops = {0};
    PUSH(root->ctx->arena, ops, root);
    PUSH_ALL(root->ctx->arena, ops, nested_ops(root));
    return ops;
}

static const char *symbol_name(const Op *op)
{
    Attr *name = has_trait(op, TRAIT_SYMBOL) ? op_attr(op, "sym_name") : NULL;
    return name ? name->text : NULL;
}

static Op *cached_symbol(const Op *table, const char *name)
{
    Op *symbol = map_get(&table->ctx->symbols, name);
    return symbol && parent_op(symbol) == table && symbol_name(symbol) == name ? symbol : NULL;
}

Op *lookup_symbol(const Op *from, const char *name)
{
    Context *ctx = from->ctx;
    const Op *table = from;
    while (table && !has_trait(table, TRAIT_SYMBOL_TABLE))
        table = parent_op(table);
    if (!table)
        return NULL;

    name = intern(ctx, name);
    if (!cached_symbol(table, name))
        for (Op *op = op_block(table, 0)->last; op; op = op->prev)
            if (symbol_name(op))
                map_put(ctx->arena, &ctx->symbols, symbol_name(op), op);
    return cached_symbol(table, name);
}

const char *unused_symbol(const Op *from, const char *stem)
{
    const char *name = stem;
    for (int i = 0; lookup_symbol(from, name); i++)
        name = format(from->ctx->arena, "%s_%d", stem, i);
    return name;
}

void *noted_for(const ValueTable *table, const Value *value)
{
    return value->number < table->count ? table->items[value->number] : NULL;
}

void note_for(Arena *arena, ValueTable *table, const Value *value, void *note)
{
    if (table->count <= value->number) {
        int count = (int)max_int(value->type->ctx->values_made, 2 * (int64_t)table->count);
        ValueTable longer = {NEW_ARRAY(arena, void *, count), 0, count};
        PUSH_ALL(arena, longer, *table);
        *table = (ValueTable){longer.items, count, count};
    }
    table->items[value->number] = note;
}
