/* Each new buffer has one owner: a value of some block, which frees it after its last use there,
 * unless the block's terminator passes it on. Then the value that receives it becomes the owner.
 * As that value may at other times receive buffers that it does not own, a flag travels with it.
 *
 * A buffer that cannot be followed, such as one that goes through `cf.br`, stays until the call
 * from Python ends. So do all of them when a check fails. */
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "transform/bufferize/bufferize.h"
#include "transform/buffers.h"

/* How long a buffer is needed in its owner's block. */
typedef struct {
    Op *last_user; /* before the terminator; or NULL */
    Uses exits;    /* the operands of the terminator that may be this buffer */
    bool is_lost;
} Extent;

typedef struct {
    Bufferizer *z;
    Arena *arena;
    Timeline timeline;
    Values owners;
    Map is_owner;
    Map flags; /* an owner without one always owns its buffer */
} Releaser;

static bool is_buffer(const Value *value)
{
    return is_memref(value->type) || is_tensor(value->type);
}

/* NULL unless `value` is a result of a call that was a tensor. */
static const ResultSummary *known_result(const Releaser *r, const Value *value)
{
    Op *call = defined_by(value, OP_FUNC_CALL);
    Summary *callee = call ? summary_of_callee(r->z, call) : NULL;
    return callee && r->z->options.converts_signatures &&
                   is_tensor(callee->signature->results.items[value->position])
               ? &callee->results[value->position]
               : NULL;
}

/* Extents. */

static void push_views(const Releaser *r, Map *seen, Values *views, const Use *use)
{
    Targets targets = passed_to(use);
    FOR_EACH (target, targets)
        push_unseen(r->arena, seen, views, target);
    if (targets.count)
        return;
    FOR_EACH (result, use->user->results) {
        const ResultSummary *known = known_result(r, result);
        if (known ? ints_count(known->arguments, use_position(use)) : is_buffer(result))
            push_unseen(r->arena, seen, views, result);
    }
}

static bool loses_track(const Use *use)
{
    Op *op = use->user;
    if (has_trait(op, TRAIT_TERMINATOR))
        return !is_op(op, OP_FUNC_RETURN) && (op->successors.count || passed_to(use).count == 0);
    return is_op(op, OP_MEMREF_DEALLOC) || is_op(op, OP_MEMREF_REALLOC) || exposes_buffer(op);
}

/* One buffer can arrive in several values at once, of which only one gets to own it. */
static void push_companions(const Releaser *r, Map *seen, Values *views, Value *owner)
{
    Values companions = owner->op ? owner->op->results : owner->block->args;
    FOR_EACH (value, companions)
        if (value == owner || (!is_op(owner->op, OP_FUNC_CALL) && map_get(&r->is_owner, value) &&
                               value->type->element == owner->type->element))
            push_unseen(r->arena, seen, views, value);
}

static Extent extent_of(const Releaser *r, Value *owner)
{
    Block *block = defining_block(owner);
    Extent extent = {.last_user = owner->op};
    Map seen = {0};
    Values views = {0};
    push_companions(r, &seen, &views, owner);
    FOR_EACH (view, views) {
        FOR_EACH_USE (use, view) {
            Op *user = ancestor_in(use->user, block);
            if (!user || loses_track(use))
                return (Extent){.is_lost = true};
            if (user == block->last) {
                PUSH(r->arena, extent.exits, use);
                continue;
            }
            if (!extent.last_user ||
                start_of(&r->timeline, user) > start_of(&r->timeline, extent.last_user))
                extent.last_user = user;
            push_views(r, &seen, &views, use);
        }
    }
    return extent;
}

/* Values of which one always has the same buffer as `value`. Empty if that is not known. */
static Values sure_sources(const Releaser *r, const Value *value)
{
    Op *op = value->op;
    if (is_op(op, OP_MEMREF_CAST) || is_op(op, OP_MEMREF_SUBVIEW) ||
        is_op(op, OP_BUFFERIZATION_TO_TENSOR))
        return SLICE(op->operands, 0, 1);
    Values sources = {0};
    const ResultSummary *known = known_result(r, value);
    if (known && !known->may_be_new)
        FOR_EACH (argument, known->arguments)
            PUSH(r->arena, sources, op_operand(op, (int)argument));
    Uses edges = passed_from(value);
    FOR_EACH (edge, edges)
        PUSH(r->arena, sources, used_value(edge));
    return sources;
}

static bool always_has_buffer_of(const Releaser *r, Value *value, Value *owner)
{
    Map seen = {0};
    Values values = VALUES(value);
    FOR_EACH (next, values) {
        Values sources = next == owner ? NO_VALUES : sure_sources(r, next);
        if (next != owner && sources.count == 0)
            return false;
        FOR_EACH (source, sources)
            push_unseen(r->arena, &seen, &values, source);
    }
    return true;
}

/* Owners and their flags. */

static Value *build_address(Builder *b, Value *buffer)
{
    if (is_tensor(buffer->type))
        buffer = op_operand(buffer->op, 0);
    return build_buffer_address(b, buffer);
}

static Value *compare_buffers(Builder *b, IntPredicate predicate, Value *first, Value *second)
{
    Value *address = build_address(b, first);
    return build_cmpi(b, predicate, address, build_address(b, second));
}

/* A call's result is new unless it is one of the arguments. */
static void add_call_result(Releaser *r, Value *result)
{
    const ResultSummary *known = known_result(r, result);
    if (!known || !known->may_be_new)
        return;
    push_unseen(r->arena, &r->is_owner, &r->owners, result);
    Builder b = builder_after(result->op);
    Value *is_new = NULL;
    FOR_EACH (argument, known->arguments) {
        Value *differs = compare_buffers(&b, CMP_NE, result, op_operand(result->op, (int)argument));
        is_new = is_new ? build_and(&b, is_new, differs) : differs;
    }
    if (is_new)
        map_put(r->arena, &r->flags, result, is_new);
}

/* A new owner lengthens its companions' extents, so this repeats until none is found. */
static void add_receivers(Releaser *r)
{
    for (int known = 0; known < r->owners.count;) {
        known = r->owners.count;
        FOR_EACH (owner, r->owners) {
            Extent extent = extent_of(r, owner);
            FOR_EACH (exit, extent.exits) {
                Targets receivers = passed_to(exit);
                FOR_EACH (receiver, receivers)
                    push_unseen(r->arena, &r->is_owner, &r->owners, receiver);
            }
        }
    }
}

/* Passes `false` along each edge into `receiver`, for now. */
static void add_flag(Releaser *r, Value *receiver)
{
    Uses edges = passed_from(receiver);
    if (edges.count == 0 || map_get(&r->flags, receiver))
        return;
    Type *type = bool_type(r->z->ctx);
    Targets twins = passed_to(edges.items[0]);
    FOR_EACH (twin, twins)
        map_put(r->arena, &r->flags, twin,
                twin->op ? add_result(twin->op, type) : add_block_arg(twin->block, type));
    FOR_EACH (edge, edges) {
        Builder b = builder_before(edge->user);
        add_operand(edge->user, build_bool(&b, false));
    }
}

/* Freeing. */

static void pass_ownership(const Releaser *r, Builder *b, const Use *exit, Value *condition)
{
    Targets receivers = passed_to(exit);
    Uses edges = passed_from(map_get(&r->flags, receivers.items[0]));
    FOR_EACH (edge, edges)
        if (edge->user == exit->user)
            set_operand(edge->user, use_position(edge), build_or(b, used_value(edge), condition));
}

static Value *flag_of(const Releaser *r, Builder *b, const Value *owner)
{
    Value *flag = map_get(&r->flags, owner);
    return flag ? flag : build_bool(b, true);
}

static void build_release(Builder b, Value *buffer, Value *condition)
{
    if (condition)
        b = build_when(&b, condition);
    build_op(&b, (OpSpec){.code = OP_MEMREF_DEALLOC, .operands = VALUES(buffer)});
}

static void release_unless_passed(const Releaser *r, Value *owner, Uses exits)
{
    Builder b = builder_before(exits.items[0]->user);
    FOR_EACH (exit, exits) {
        if (always_has_buffer_of(r, used_value(exit), owner)) {
            if (passed_to(exit).count)
                pass_ownership(r, &b, exit, flag_of(r, &b, owner));
            return;
        }
    }
    Value *owns = flag_of(r, &b, owner);
    FOR_EACH (exit, exits) {
        Value *is_passed = compare_buffers(&b, CMP_EQ, owner, used_value(exit));
        if (passed_to(exit).count)
            pass_ownership(r, &b, exit, build_and(&b, owns, is_passed));
        owns = build_and(&b, owns, build_not(&b, is_passed));
    }
    build_release(b, owner, owns);
}

static void release(const Releaser *r, Value *owner, Extent extent)
{
    Value *flag = map_get(&r->flags, owner);
    if (flag && flag->op && extent.last_user &&
        start_of(&r->timeline, flag->op) > start_of(&r->timeline, extent.last_user))
        extent.last_user = flag->op;
    if (extent.exits.count)
        release_unless_passed(r, owner, extent.exits);
    else if (extent.last_user)
        build_release(builder_after(extent.last_user), owner, flag);
    else
        build_release(builder_at_start(owner->block, holder_of(owner)->loc), owner, flag);
}

void release_buffers(Bufferizer *z, Op *function)
{
    Releaser r = {.z = z, .arena = z->arena};
    FOR_EACH (buffer, z->allocations)
        push_unseen(r.arena, &r.is_owner, &r.owners, buffer);
    Ops ops = nested_ops(function);
    FOR_EACH (op, ops)
        FOR_EACH (result, op->results)
            add_call_result(&r, result);
    r.timeline = make_timeline(function);
    add_receivers(&r);
    FOR_EACH (owner, r.owners)
        add_flag(&r, owner);

    Extent *extents = NEW_ARRAY(r.arena, Extent, r.owners.count);
    for (int i = 0; i < r.owners.count; i++)
        extents[i] = extent_of(&r, r.owners.items[i]);
    for (int i = 0; i < r.owners.count; i++)
        if (!extents[i].is_lost)
            release(&r, r.owners.items[i], extents[i]);
}
