#include "ir/builder.h"

#include "ir/dominance.h"

Builder builder_before(Op *op)
{
    return (Builder){op->ctx, op->ctx->arena, op->block, op, op->loc};
}

Builder builder_after(Op *op)
{
    return (Builder){op->ctx, op->ctx->arena, op->block, op->next, op->loc};
}

Builder builder_at_end(Block *block, Loc loc)
{
    return (Builder){block->ctx, block->ctx->arena, block, NULL, loc};
}

Builder builder_at_start(Block *block, Loc loc)
{
    return (Builder){block->ctx, block->ctx->arena, block, block->first, loc};
}

Op *build_op(Builder *b, OpSpec spec)
{
    Op *op = create_op(b->ctx, b->loc, spec);
    move_op(op, b->block, b->before);
    return op;
}

Value *build_constant(Builder *b, Attr *constant)
{
    return op_result(build_op(b, (OpSpec){.code = b->ctx->ops->constant_code,
                                          .results = TYPES(constant->type),
                                          .attrs = NAMED({"value", constant})}));
}

Value *fold_op(Builder *b, Op *op)
{
    Fold fold = op->def->fold ? op->def->fold(op) : NO_FOLD;
    /* No constant can stand for a tensor whose size is known only at run time. */
    bool is_sized = fold.constant && has_static_shape(fold.constant->type);
    return is_sized ? build_constant(b, fold.constant) : fold.value;
}

Value *build_value(Builder *b, OpSpec spec)
{
    Op *op = build_op(b, spec);
    Value *folded = fold_op(b, op);
    if (!folded)
        return op_result(op);
    erase_op(op);
    return folded;
}

Value *build_unary(Builder *b, int code, Value *operand)
{
    return build_value(b, (OpSpec){.code = code, .operands = VALUES(operand)});
}

Value *build_binary(Builder *b, int code, Value *lhs, Value *rhs)
{
    return build_value(b, (OpSpec){.code = code, .operands = VALUES(lhs, rhs)});
}

Value *build_cast(Builder *b, int code, Value *operand, Type *type)
{
    if (operand->type == type)
        return operand;
    return build_value(b,
                       (OpSpec){.code = code, .operands = VALUES(operand), .results = TYPES(type)});
}

Value *mapped(const Map *mapping, Value *value)
{
    Value *copy = map_get(mapping, value);
    return copy ? copy : value;
}

Values all_mapped(Arena *arena, const Map *mapping, Values values)
{
    Values copies = {0};
    FOR_EACH (value, values)
        PUSH(arena, copies, mapped(mapping, value));
    return copies;
}

void map_values(Arena *arena, Map *mapping, Values from, Values to)
{
    for (int i = 0; i < from.count; i++)
        map_put(arena, mapping, from.items[i], to.items[i]);
}

/* What values and blocks have become. A whole module has its values in the table. */
typedef struct {
    Map *mapping;
    ValueTable *table;
} Copies;

static void record_copies(Arena *arena, Copies copies, Values from, Values to)
{
    if (!copies.table)
        map_values(arena, copies.mapping, from, to);
    for (int i = 0; copies.table && i < from.count; i++)
        note_for(arena, copies.table, from.items[i], to.items[i]);
}

static Op *copy_op(Builder *b, Op *op, Copies copies);

static void copy_region(Region *source, Region *target, Copies copies)
{
    Context *ctx = target->op->ctx;
    Blocks order = order_blocks(source);
    FOR_EACH (block, source->blocks) {
        if (!is_reachable(block))
            continue;
        Block *copy = create_block(ctx, import_types(ctx, types_of(ctx, block->args)));
        append_block(target, copy);
        map_put(ctx->arena, copies.mapping, block, copy);
        record_copies(ctx->arena, copies, block->args, copy->args);
    }
    FOR_EACH (block, order) {
        Builder b = builder_at_end(map_get(copies.mapping, block), NO_LOC);
        FOR_EACH_OP (op, block)
            copy_op(&b, op, copies);
    }
}

static Op *copy_op(Builder *b, Op *op, Copies copies)
{
    Context *ctx = b->ctx;
    OpSpec spec = {.code = op->def->code,
                   .operands = ROOM_FOR(Value *, 4),
                   .groups = ROOM_FOR(int64_t, 4),
                   .results = ROOM_FOR(Type *, 1)};
    FOR_EACH (operand, op->operands)
        PUSH(b->arena, spec.operands,
             copies.table ? noted_for(copies.table, operand) : mapped(copies.mapping, operand));
    for (int i = 0; i < op->def->slots.operand_count; i++)
        PUSH(b->arena, spec.groups, op_group(op, i).count);
    FOR_EACH (result, op->results)
        PUSH(b->arena, spec.results, import_type(ctx, result->type));
    FOR_EACH (attr, op->attrs)
        PUSH(b->arena, spec.attrs, (NamedAttr){attr.name, import_attr(ctx, attr.value)});
    FOR_EACH (successor, op->successors) {
        Block *copy = map_get(copies.mapping, successor);
        PUSH(b->arena, spec.successors, copy ? copy : successor);
    }
    while (spec.regions.count < op->regions.count)
        PUSH(b->arena, spec.regions, create_region(ctx));

    Loc loc = op->loc;
    if (ctx != op->ctx && loc.file)
        loc.file = intern(ctx, loc.file);
    Op *copy = create_op(ctx, loc, spec);
    move_op(copy, b->block, b->before);
    record_copies(b->arena, copies, op->results, copy->results);
    for (int i = 0; i < op->regions.count; i++)
        copy_region(op->regions.items[i], copy->regions.items[i], copies);
    return copy;
}

Op *clone_op(Builder *b, Op *op, Map *mapping)
{
    return copy_op(b, op, (Copies){.mapping = mapping});
}

Values clone_body(Builder *b, Block *block, Values args, Map *mapping)
{
    map_values(b->arena, mapping, block->args, args);
    for (Op *op = block->first; op != block->last; op = op->next)
        clone_op(b, op, mapping);
    return all_mapped(b->arena, mapping, block->last->operands);
}

Op *import_op(Context *ctx, Op *op)
{
    Builder b = builder_at_end(create_block(ctx, NO_TYPES), NO_LOC);
    return copy_op(&b, op, (Copies){&(Map){0}, &(ValueTable){0}});
}
