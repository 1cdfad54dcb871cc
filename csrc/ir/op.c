#include "ir/op.h"

#include <string.h>

#include "support/limits.h"

void op_error(const Op *op, const char *format, ...)
{
    Buffer message = {.arena = op->ctx->arena};
    va_list args;
    va_start(args, format);
    append_format_list(&message, format, args);
    va_end(args);
    fail(ERROR_VERIFY, op->loc, "'%s' %s", op->def->name, buffer_text(&message));
}

static void link_use(Use *use, Value *value)
{
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
}

static void unlink_use(Use *use)
{
    if (!use->link)
        return;
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
    use->link = NULL;
}

/* An op and its parts lie together, and next to the op that was made before. */
#define NEW_PARTS(ctx, T, count)                                                                   \
    ((T *)arena_alloc_packed((ctx)->arena, sizeof(T) * (size_t)(count)))

static Value *new_value(Context *ctx, Value value)
{
    Value *made = NEW_PARTS(ctx, Value, 1);
    *made = value;
    made->number = ctx->values_made++;
    return made;
}

static void link_operands(Op *op)
{
    op->uses = NEW_PARTS(op->ctx, Use, op->operands.count);
    for (int i = 0; i < op->operands.count; i++) {
        op->uses[i].user = op;
        link_use(&op->uses[i], op_operand(op, i));
    }
}

static void assign_groups(Op *op, Ints groups)
{
    const Signature *signature = &op->def->slots;
    int count = signature->operand_count;
    int *sizes = op->group_ends = NEW_PARTS(op->ctx, int, count);
    if (groups.count == 0 && !share_among_slots(signature, 0, count, op->operands.count, sizes))
        op_error(op, "cannot take %d operand%s", op->operands.count, plural(op->operands.count));
    if (groups.count != 0 && groups.count != count)
        op_error(op, "has %d groups of operands, not %d", count, groups.count);

    int64_t end = 0;
    for (int i = 0; i < count; i++) {
        const ValueSlot *slot = &signature->values.items[i];
        int64_t size = groups.count ? groups.items[i] : sizes[i];
        if (size < (slot->arity == ARITY_ONE) ||
            size > (slot->arity == ARITY_VARIADIC ? op->operands.count : 1))
            op_error(op, "cannot take %lld values for '%s'", (long long)size, slot->name);
        end += size;
        op->group_ends[i] = (int)end;
    }
    if (end != op->operands.count)
        op_error(op, "has %d operands, but its groups add up to %lld", op->operands.count,
                 (long long)end);
}

static Types infer_results(Op *op)
{
    const Signature *signature = &op->def->slots;
    if (op->def->infer)
        return op->def->infer(op);

    Type *types[MAX_VALUE_SLOTS] = {0};
    for (int i = 0; i < signature->operand_count; i++)
        if (op_group(op, i).count)
            types[i] = op_group(op, i).items[0]->type;
    derive_slot_types(op->ctx, signature, types);

    Types results = {0};
    for (int i = 0; i < signature->values.count; i++) {
        if (i < signature->operand_count || signature->values.items[i].arity != ARITY_ONE)
            continue;
        if (!types[i])
            op_error(op, "needs the type of '%s'", signature->values.items[i].name);
        PUSH(op->ctx->arena, results, types[i]);
    }
    return results;
}

Op *create_op(Context *ctx, Loc loc, OpSpec spec)
{
    if (ctx->ops_made == MOST_OPS)
        fail(ERROR_COMPILE, loc, "the module grows past the limit of %d ops", MOST_OPS);
    if (spec.successors.count > MOST_BLOCKS)
        fail(ERROR_COMPILE, loc, "an op has more successors than the limit of %d", MOST_BLOCKS);
    ctx->ops_made++;
    ctx->made_codes[spec.code] = true;
    Arena *arena = ctx->arena;
    Op *op = NEW_PARTS(ctx, Op, 1);
    op->def = ctx->ops->by_code[spec.code];
    op->ctx = ctx;
    op->loc = loc;

    int count = spec.operands.count;
    op->operands = (Values){NEW_PARTS(ctx, Value *, count), count, 0};
    for (int i = 0; i < count; i++)
        op->operands.items[i] = spec.operands.items[i];
    assign_groups(op, spec.groups);
    FOR_EACH (attr, spec.attrs)
        if (attr.value)
            set_attr(op, attr.name, attr.value);
    PUSH_ALL(arena, op->successors, spec.successors);
    PUSH_ALL(arena, op->regions, spec.regions);
    while (op->regions.count < op->def->slots.regions.count)
        PUSH(arena, op->regions, create_region(ctx));
    FOR_EACH (region, op->regions)
        region->op = op;

    Types results = spec.results.count ? spec.results : infer_results(op);
    op->results = (Values){NEW_PARTS(ctx, Value *, results.count), results.count, 0};
    for (int i = 0; i < results.count; i++)
        op->results.items[i] =
            new_value(ctx, (Value){.type = results.items[i], .op = op, .position = i});

    link_operands(op);
    return op;
}

OpSpec spec_of(Op *op)
{
    OpSpec spec = {.code = op->def->code,
                   .results = types_of(op->ctx, op->results),
                   .attrs = op->attrs,
                   .successors = SLICE(op->successors, 0, op->successors.count)};
    PUSH_ALL(op->ctx->arena, spec.operands, op->operands);
    if (needs_group_sizes(&op->def->slots))
        for (int i = 0; i < op->def->slots.operand_count; i++)
            PUSH(op->ctx->arena, spec.groups, op_group(op, i).count);
    return spec;
}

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

Region *create_region(Context *ctx)
{
    return NEW(ctx->arena, Region);
}

Block *create_block(Context *ctx, Types arg_types)
{
    Block *block = NEW(ctx->arena, Block);
    block->ctx = ctx;
    FOR_EACH (type, arg_types)
        add_block_arg(block, type);
    return block;
}

void require_few_blocks(const Region *region, Loc loc)
{
    if (region->blocks.count > MOST_BLOCKS)
        fail(ERROR_COMPILE, loc, "a function grows past the limit of %d blocks", MOST_BLOCKS);
}

void append_block(Region *region, Block *block)
{
    block->region = region;
    PUSH(block->ctx->arena, region->blocks, block);
}

Block *add_block(Op *op, int region, Types arg_types)
{
    Block *block = create_block(op->ctx, arg_types);
    append_block(op->regions.items[region], block);
    return block;
}

Value *add_block_arg(Block *block, Type *type)
{
    Value *arg =
        new_value(block->ctx, (Value){.type = type, .block = block, .position = block->args.count});
    PUSH(block->ctx->arena, block->args, arg);
    return arg;
}

Region *region_of(Block *block)
{
    Region *region = create_region(block->ctx);
    append_block(region, block);
    return region;
}

static void detach(Op *op)
{
    if (!op->block)
        return;
    *(op->prev ? &op->prev->next : &op->block->first) = op->next;
    *(op->next ? &op->next->prev : &op->block->last) = op->prev;
    op->block = NULL;
}

void move_op(Op *op, Block *block, Op *before)
{
    if (op == before)
        return;
    detach(op);
    op->block = block;
    op->next = before;
    op->prev = before ? before->prev : block->last;
    *(op->prev ? &op->prev->next : &block->first) = op;
    *(before ? &before->prev : &block->last) = op;
}

void add_operand(Op *op, Value *value)
{
    for (int i = 0; i < op->operands.count; i++)
        unlink_use(&op->uses[i]);
    PUSH(op->ctx->arena, op->operands, value);
    op->group_ends[op->def->slots.operand_count - 1]++;
    link_operands(op);
}

Value *add_result(Op *op, Type *type)
{
    Value *result =
        new_value(op->ctx, (Value){.type = type, .op = op, .position = op->results.count});
    PUSH(op->ctx->arena, op->results, result);
    return result;
}

void set_operand(Op *op, int position, Value *value)
{
    unlink_use(&op->uses[position]);
    op->operands.items[position] = value;
    link_use(&op->uses[position], value);
}

void set_attr(Op *op, const char *name, Attr *value)
{
    named_set(op->ctx, &op->attrs, name, value);
}

void replace_uses(Value *old, Value *replacement)
{
    while (old != replacement && old->uses)
        set_operand(old->uses->user, use_position(old->uses), replacement);
}

void erase_op(Op *op)
{
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                erase_op(inner);
    for (int i = 0; i < op->operands.count; i++)
        unlink_use(&op->uses[i]);
    detach(op);
}

void replace_op(Op *op, Values replacements)
{
    for (int i = 0; i < op->results.count; i++)
        replace_uses(op->results.items[i], replacements.items[i]);
    erase_op(op);
}

void replace_op_with(Op *op, Value *replacement)
{
    if (op->results.count)
        replace_uses(op_result(op), replacement);
    erase_op(op);
}

Values inline_block(Block *block, Op *before, Values args)
{
    for (int i = 0; i < block->args.count; i++)
        replace_uses(block->args.items[i], args.items[i]);
    Op *terminator = block->last;
    erase_op(terminator);
    FOR_EACH_OP (op, block)
        move_op(op, before->block, before);
    return terminator->operands;
}
