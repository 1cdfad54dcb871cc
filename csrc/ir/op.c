/* Making and changing ops, blocks and regions. */
#include "ir/op.h"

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
