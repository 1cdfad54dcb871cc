#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/tensor/tensor.h"
#include "ir/dominance.h"
#include "ir/spelling.h"
#include "rewrite/rewrite.h"
#include "transform/bufferize/bufferize.h"
#include "transform/tensors.h"

/* A splat with more elements is filled in at run time, rather than kept in the compiled code. */
enum { LARGEST_STORED_SPLAT = 1024 };

bool is_elementwise_on_tensors(const Op *op)
{
    bool gives_pairs = is_op(op, OP_ARITH_ADDUI_EXTENDED) || is_op(op, OP_ARITH_MULSI_EXTENDED) ||
                       is_op(op, OP_ARITH_MULUI_EXTENDED) || is_op(op, OP_MATH_SINCOS);
    return (gives_pairs || has_trait(op, TRAIT_ELEMENTWISE)) && is_tensor(op_operand(op, 0)->type);
}

Op *expand_elementwise(Builder *b, Op *op)
{
    Value *first = op_operand(op, 0);
    if (first->type->unranked)
        fail(ERROR_COMPILE, op->loc,
             "cannot compile '%s' on a %s; cast it to a ranked tensor first", op->def->name,
             type_text(first->type));
    OpSpec scalar = spec_of(op);
    Values outputs = {0};
    FOR_EACH (result, op->results) {
        scalar.results.items[result->position] = result->type->element;
        PUSH(b->arena, outputs, build_empty_like(b, first, result->type->element));
    }
    Op *generic = build_elementwise(b, op->operands, outputs);
    Builder body = builder_at_end(op_block(generic, 0), op->loc);
    scalar.operands = SLICE(body.block->args, 0, op->operands.count);
    build_linalg_yield(&body, build_op(&body, scalar)->results);
    replace_op(op, generic->results);
    return generic;
}

static bool is_large_splat(const Op *op)
{
    Type *type = is_op(op, OP_ARITH_CONSTANT) ? op_result(op)->type : NULL;
    return type && is_tensor(type) && is_number(type->element) && is_splat(op_attr(op, "value")) &&
           element_count(type) > LARGEST_STORED_SPLAT;
}

/* Outside all loops, since a constant is free to use in one. */
static void fill_splat(Op *op)
{
    Op *place = op;
    for (Op *around = parent_op(op); !has_trait(around, TRAIT_ISOLATED); around = parent_op(around))
        if (may_repeat_regions(around))
            place = around;
    Builder b = builder_before(place);
    Attr *splat = op_attr(op, "value");
    Value *value = build_constant(&b, constant_attr(splat->type->element, splat->ints));
    Value *empty = build_empty_like(&b, op_result(op), value->type);
    replace_op(op, build_fill(&b, value, empty)->results);
}

/* Without `restrict` the buffer may change later, so the tensor is a copy of it. */
static void take_snapshot(Op *op)
{
    Value *tensor = op_result(op);
    if (op_attr(op, "restrict") && !op_operand(op, 0)->type->space)
        return;
    if (tensor->type->unranked) {
        set_attr(op, "writable", NULL);
        return;
    }
    Builder b = builder_after(op);
    Value *copy = build_tensor_copy(&b, tensor);
    replace_uses(tensor, copy);
    set_operand(copy->op, 0, tensor);
}

static void remove_unreachable_blocks(Region *region)
{
    Blocks reachable = {0};
    order_blocks(region);
    FOR_EACH (block, region->blocks) {
        if (is_reachable(block))
            PUSH(block->ctx->arena, reachable, block);
        else
            FOR_EACH_OP (op, block)
                erase_op(op);
    }
    region->blocks = reachable;
}

static void prepare_op(Builder *b, Op *op, void *data)
{
    (void)data;
    FOR_EACH (region, op->regions)
        remove_unreachable_blocks(region);
    if (is_elementwise_on_tensors(op))
        expand_elementwise(b, op);
    else if (is_large_splat(op))
        fill_splat(op);
    else if (is_op(op, OP_BUFFERIZATION_TO_TENSOR))
        take_snapshot(op);
    else if (is_op(op, OP_UB_POISON) && touches_tensors(op) &&
             !has_static_shape(op_result(op)->type))
        fail(ERROR_COMPILE, op->loc, "cannot compile poison of type %s, whose size is unknown",
             type_text(op_result(op)->type));
}

void prepare_function(Op *function)
{
    remove_unreachable_blocks(function->regions.items[0]);
    rewrite_once(function, prepare_op, NULL);
}
