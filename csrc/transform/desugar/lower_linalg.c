/* Linalg ops as nests of loops. */
#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "ir/affine.h"
#include "transform/checks/views.h"
#include "transform/passes.h"
#include "transform/tensors.h"

static Values build_position(Builder *b, Op *op, int operand, Values counters)
{
    Attr *map = indexing_map(op, operand);
    Values indices = build_map_results(b, map, counters);
    for (int axis = 0; axis < indices.count && op_attr(op, CHECKED_MAPS_ATTR); axis++) {
        if (affine_kind(map->elements.items[axis]) == AFFINE_DIM)
            continue;
        Value *size = build_dim(b, op_operand(op, operand), axis);
        indices.items[axis] = check_index(b, indices.items[axis], size, NULL, axis);
    }
    return indices;
}

/* Moves the op's body to `b`, between loads of the elements that it uses and stores. */
static void build_iteration(Builder *b, Op *op, Values counters)
{
    Block *body = op_block(op, 0);
    Values elements = {0};
    FOR_EACH (arg, body->args) {
        Value *element = op_operand(op, arg->position);
        if (is_indexed(element) && arg->uses)
            element = build_load(b, element, build_position(b, op, arg->position, counters));
        PUSH(b->arena, elements, element);
    }
    FOR_EACH_OP (inner, body)
        if (is_op(inner, OP_LINALG_INDEX))
            replace_op_with(inner, counters.items[op_int(inner, "dim")]);
    Values results = inline_block(body, b->before, elements);
    for (int i = 0; i < results.count; i++) {
        int output = linalg_inputs(op).count + i;
        build_store(b, results.items[i], op_operand(op, output),
                    build_position(b, op, output, counters));
    }
}

static bool has_independent_iterations(const Op *op, int loop)
{
    bool independent = op_attr(op, DISJOINT_OUTPUTS_ATTR);
    for (int i = linalg_inputs(op).count; i < op->operands.count; i++)
        independent = independent && axis_of_loop(indexing_map(op, i), loop) >= 0;
    FOR_EACH_OP (inner, op_block(op, 0))
        independent = independent && !(effects_of(inner) & TRAIT_WRITES);
    return independent;
}

static void lower_to_loops(Op *op, bool marks_lanes)
{
    int in_lanes = marks_lanes ? loop_count(op) - 1 : -1;
    while (in_lanes >= 0 && !is_parallel_loop(op, in_lanes))
        in_lanes--;
    Builder b = builder_before(op);
    Values sizes = build_loop_sizes(&b, op);
    Values counters = {NEW_ARRAY(b.arena, Value *, sizes.count), 0, sizes.count};
    Value *zero = build_index(&b, 0), *one = build_index(&b, 1);
    FOR_EACH (size, sizes) {
        Op *loop = build_for(&b, zero, size, one, NO_VALUES);
        if (counters.count == in_lanes) {
            set_attr(loop, LANES_ATTR, unit_attr(b.ctx));
            if (has_independent_iterations(op, in_lanes))
                set_attr(loop, INDEPENDENT_ATTR, unit_attr(b.ctx));
        }
        PUSH(b.arena, counters, for_counter(loop));
        ensure_terminator(b.ctx, loop->regions.items[0], OP_SCF_YIELD, op->loc);
        b = builder_before(op_block(loop, 0)->last);
    }
    build_iteration(&b, op, counters);
    erase_op(op);
}

/* Inner ones first. */
static void collect_linalg_ops(Op *root, Ops *ops)
{
    FOR_EACH (region, root->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (op, block)
                collect_linalg_ops(op, ops);
    if (is_linalg(root) && is_op(enclosing_function(root), OP_FUNC_FUNC))
        PUSH(root->ctx->arena, *ops, root);
}

static bool takes_tensors(const Op *op)
{
    FOR_EACH (operand, op->operands)
        if (is_tensor(operand->type))
            return true;
    Ops inside = nested_ops(op);
    FOR_EACH (inner, inside)
        if (is_op(inner, OP_TENSOR_EXTRACT))
            return true;
    return false;
}

void lower_linalg(Op *module, bool marks_lanes)
{
    if (!may_hold(module, NAMES("linalg.")))
        return;
    Ops ops = {0};
    collect_linalg_ops(module, &ops);
    FOR_EACH (op, ops) {
        if (takes_tensors(op)) {
            bufferize_bodies(module);
            ops.count = 0;
            collect_linalg_ops(module, &ops);
            break;
        }
    }
    FOR_EACH (op, ops)
        lower_to_loops(op, marks_lanes);
    /* The vectorizer takes a size for invariant only if it is computed outside the loop. */
    if (marks_lanes && ops.count)
        hoist_loop_invariants(module, &(PassInput){0});
}

void linalg_to_marked_loops(Op *module, const PassInput *input)
{
    (void)input;
    lower_linalg(module, true);
}
