/* How a large vector gets from one place to another: as a tensor through calls and through the
 * loops and branches of scf, and in a buffer from block to block. */
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "transform/analysis.h"
#include "transform/buffers.h"
#include "transform/lower_vector/large.h"

/* As tensors. */

static Type *passed_type(const Spiller *s, Type *type)
{
    return is_large_box(s, type) ? tensor_type(type->shape, type->element) : type;
}

static Types passed_types(const Spiller *s, Types types)
{
    Types passed = {0};
    FOR_EACH (type, types)
        PUSH(s->arena, passed, passed_type(s, type));
    return passed;
}

static void pass_tensors(Spiller *s, Op *op)
{
    for (int i = 0; i < op->operands.count; i++)
        if (is_large_box(s, op_operand(op, i)->type))
            set_operand(op, i, tensor_of(s, op_operand(op, i)));
}

static void receive_tensors(Spiller *s, Builder b, Values values)
{
    FOR_EACH (value, values) {
        if (!is_large_box(s, value->type))
            continue;
        Value *stand_in = build_poison(&b, value->type);
        replace_uses(value, stand_in);
        value->type = passed_type(s, value->type);
        replace_op_with(stand_in->op, vector_from(s, &b, value));
    }
}

static bool carries_tensors(const Spiller *s, const Op *op)
{
    return is_loop(op) || is_op(op, OP_SCF_IF) ||
           map_get(&s->on_tensors, is_op(op, OP_FUNC_CALL) ? callee_of(op) : op);
}

bool spill_flow(Spiller *s, Op *op)
{
    if (!carries_tensors(s, has_trait(op, TRAIT_TERMINATOR) ? parent_op(op) : op))
        return false;
    pass_tensors(s, op);
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            receive_tensors(s, builder_at_start(block, op->loc), block->args);
    receive_tensors(s, builder_after(op), op->results);
    return true;
}

void spill_signature(Spiller *s, Op *function)
{
    if (!carries_tensors(s, function))
        return;
    Type *signature = signature_of(function);
    set_attr(function, "function_type",
             type_attr(function_type(function->ctx, passed_types(s, signature->inputs),
                                     passed_types(s, signature->results))));
    Block *entry = op_block(function, 0);
    receive_tensors(s, builder_at_start(entry, function->loc), entry->args);
}

/* Python, or a call through its address, still needs the function as it is. */
static Op *add_private_copy(Op *module, Op *function)
{
    Context *ctx = module->ctx;
    const char *name = unused_symbol(module, op_text(function, "sym_name"));
    Builder b = builder_at_end(op_block(module, 0), function->loc);
    Op *copy = clone_op(&b, function, &(Map){0});
    set_attr(copy, "sym_name", string_attr(ctx, name));
    set_attr(copy, "sym_visibility", string_attr(ctx, "private"));
    return copy;
}

void redirect_calls(Spiller *s, Op *module)
{
    Map copies = {0};
    for (Op *caller = op_block(module, 0)->first; caller; caller = caller->next) {
        Ops ops = is_op(caller, OP_FUNC_FUNC) ? nested_ops(caller) : (Ops){0};
        FOR_EACH (call, ops) {
            Op *callee = is_op(call, OP_FUNC_CALL) ? callee_of(call) : NULL;
            if (!callee || !touches_large_box(s, call) || !op_block(callee, 0) ||
                carries_tensors(s, callee))
                continue;
            if (!map_get(&copies, callee))
                map_put(s->arena, &copies, callee, add_private_copy(module, callee));
            Op *copy = map_get(&copies, callee);
            map_put(s->arena, &s->on_tensors, copy, copy);
            set_attr(call, "callee", symbol_attr(call->ctx, op_text(copy, "sym_name")));
        }
    }
    if (may_hold(module, NAMES("func.call")))
        erase_unused_private_functions(module);
}

/* In buffers. A tensor that is used across blocks is not freed before the call ends, so those of a
 * loop would pile up. Each of these buffers is made once. */

static void pass_buffers(Spiller *s, Op *branch)
{
    Builder b = builder_before(branch);
    for (int i = 0; i < branch->operands.count; i++)
        if (is_large_box(s, op_operand(branch, i)->type))
            set_operand(branch, i, build_spill(&b, op_operand(branch, i)));
}

static void receive_buffers(Spiller *s, Block *block)
{
    FOR_EACH (arg, block->args) {
        if (!is_large_box(s, arg->type))
            continue;
        Builder b = builder_at_start(block, block->first->loc);
        Value *stand_in = build_poison(&b, arg->type);
        replace_uses(arg, stand_in);
        arg->type = memref_type(arg->type->shape, arg->type->element, NULL);
        replace_op_with(stand_in->op, build_reload(&b, arg));
    }
}

void keep_to_blocks(Spiller *s, Op *function)
{
    Region *body = function->regions.items[0];
    if (body->blocks.count < 2)
        return;
    FOR_EACH (block, body->blocks) {
        if (block != body->blocks.items[0])
            receive_buffers(s, block);
        if (block->last->successors.count)
            pass_buffers(s, block->last);
    }
    Map buffers = {0};
    Ops ops = nested_ops(function);
    FOR_EACH (user, ops) {
        for (int i = 0; i < user->operands.count; i++) {
            Value *vector = op_operand(user, i);
            if (!is_large_box(s, vector->type) || ancestor_in(user, defining_block(vector)))
                continue;
            if (!map_get(&buffers, vector)) {
                Builder early = builder_after_definition(vector);
                map_put(s->arena, &buffers, vector, build_spill(&early, vector));
            }
            Builder b = builder_outside_mask(user);
            set_operand(user, i, build_reload(&b, map_get(&buffers, vector)));
        }
    }
}
