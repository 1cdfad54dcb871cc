/* Linalg ops as nests of loops. */
#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "ir/affine.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/checks/checks.h"
#include "transform/desugar/desugar.h"
#include "transform/loops/dependence.h"
#include "transform/loops/loops.h"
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

/* A copy of the op's body at `b`, after loads of the elements that it uses. `totals`, if there are
 * any, stand for those of the outputs. Gives the new elements of the outputs. */
static Values build_iteration(Builder *b, Op *op, Values counters, Values totals)
{
    Block *body = op_block(op, 0);
    int inputs = linalg_inputs(op).count;
    Map copies = {0};
    FOR_EACH (arg, body->args) {
        Value *element = op_operand(op, arg->position);
        if (totals.count && arg->position >= inputs)
            element = totals.items[arg->position - inputs];
        else if (is_indexed(element) && arg->uses)
            element = build_load(b, element, build_position(b, op, arg->position, counters));
        map_put(b->arena, &copies, arg, element);
    }
    for (Op *inner = body->first; inner != body->last; inner = inner->next) {
        if (is_op(inner, OP_LINALG_INDEX))
            map_put(b->arena, &copies, op_result(inner), counters.items[op_int(inner, "dim")]);
        else
            clone_op(b, inner, &copies);
    }
    return all_mapped(b->arena, &copies, body->last->operands);
}

static void store_elements(Builder *b, Op *op, Values counters, Values elements)
{
    for (int i = 0; i < elements.count; i++) {
        int output = linalg_inputs(op).count + i;
        build_store(b, elements.items[i], op_operand(op, output),
                    build_position(b, op, output, counters));
    }
}

static unsigned effects_of_body(const Op *op)
{
    unsigned effects = 0;
    FOR_EACH_OP (inner, op_block(op, 0))
        effects |= effects_of(inner);
    return effects;
}

static bool has_independent_iterations(const Op *op, int loop)
{
    bool independent = op_attr(op, DISJOINT_OUTPUTS_ATTR) && !(effects_of_body(op) & TRAIT_WRITES);
    for (int i = linalg_inputs(op).count; i < op->operands.count; i++)
        independent = independent && axis_of_loop(indexing_map(op, i), loop) >= 0;
    return independent;
}

/* Leaves `b` in the loop's body. */
static Op *enter_loop(Builder *b, Value *size)
{
    Op *loop = build_for(b, build_index(b, 0), size, build_index(b, 1), NO_VALUES);
    ensure_terminator(b->ctx, loop->regions.items[0], OP_SCF_YIELD, b->loc);
    *b = builder_before(op_block(loop, 0)->last);
    return loop;
}

/* A tile is too small for threads, though its size may not show that. So is an op that stands for
 * one on a large vector. */
static bool works_on_tile(const Op *op)
{
    FOR_EACH (operand, op->operands)
        if (defined_by(operand, OP_MEMREF_SUBVIEW) && is_in_loop(operand->op))
            return true;
    return op_attr(op, IMPLICIT_ATTR);
}

/* The loops in the op's own order. */
static Ops build_plain_nest(Builder b, Op *op, Values sizes)
{
    Ops loops = {0};
    Values counters = {NEW_ARRAY(b.arena, Value *, sizes.count), 0, sizes.count};
    FOR_EACH (size, sizes) {
        PUSH(b.arena, loops, enter_loop(&b, size));
        PUSH(b.arena, counters, for_counter(LAST(loops)));
    }
    store_elements(&b, op, counters, build_iteration(&b, op, counters, NO_VALUES));
    return loops;
}

static void mark_plain_nest(Op *op, Ops loops)
{
    Attr *unit = unit_attr(op->ctx);
    int in_lanes = loops.count - 1, leading = 0;
    while (in_lanes >= 0 && !is_parallel_loop(op, in_lanes))
        in_lanes--;
    while (leading < loops.count && is_parallel_loop(op, leading))
        leading++;
    Op *threaded = leading && !works_on_tile(op) ? offer_threads(SLICE(loops, 0, leading)) : NULL;
    if (in_lanes >= 0)
        set_attr(loops.items[in_lanes], LANES_ATTR, unit);
    for (int d = 0; d < loops.count; d++)
        if ((d == in_lanes || loops.items[d] == threaded) && has_independent_iterations(op, d))
            set_attr(loops.items[d], INDEPENDENT_ATTR, unit);
}

/* Register tiling, for a product and its kind. The reductions go innermost and carry the totals of
 * a few rows, which share what they load:
 *
 *     for i in steps of 4, for j in lanes:
 *         t[0..3] = c[i..i + 3, j]
 *         for k: t[r] += a[i + r, k] * b[k, j], for each r
 *         c[i..i + 3, j] = t[0..3]
 *
 * Each total still takes its terms in order. Rows past the end repeat the last one. */

enum { MOST_ROWS = 4, MOST_OPS_IN_TILED_BODY = 12 };

typedef struct {
    Op *op;
    Values sizes;
    int in_lanes, in_rows; /* the two loops */
    Values rows;           /* the counters of the second */
} Tiling;

static bool has_loop(const Attr *expr, int loop)
{
    FOR_EACH (part, expr->elements)
        if (has_loop(part, loop))
            return true;
    return expr == affine_leaf(expr->ctx, AFFINE_DIM, loop);
}

static bool shares_lanes_along(const Tiling *t, int loop)
{
    bool shares = false;
    for (int i = 0; i < linalg_inputs(t->op).count; i++)
        shares |= has_loop(indexing_map(t->op, i), t->in_lanes) &&
                  !has_loop(indexing_map(t->op, i), loop);
    return shares && !is_constant_int(t->sizes.items[loop], 1);
}

static bool plan_tiling(Tiling *t)
{
    Op *op = t->op;
    if (linalg_outputs(op).count != 1 || nested_ops(op).count > MOST_OPS_IN_TILED_BODY ||
        effects_of_body(op) & (TRAIT_READS | TRAIT_WRITES))
        return false;
    Attr *output = indexing_map(op, op->operands.count - 1);
    int parallel_loops = 0;
    for (int loop = 0; loop < t->sizes.count; loop++) {
        if (is_parallel_loop(op, loop) != (axis_of_loop(output, loop) >= 0))
            return false;
        parallel_loops += is_parallel_loop(op, loop);
    }
    if (parallel_loops < 2 || parallel_loops == t->sizes.count ||
        parallel_loops != output->elements.count)
        return false;
    t->in_lanes = (int)affine_value(LAST(output->elements));
    for (t->in_rows = t->sizes.count - 1; t->in_rows >= 0; t->in_rows--)
        if (is_parallel_loop(op, t->in_rows) && shares_lanes_along(t, t->in_rows))
            return true;
    return false;
}

static Values in_row(Builder *b, const Tiling *t, Values counters, int row)
{
    counters = joined(b->arena, counters, NO_VALUES);
    counters.items[t->in_rows] = t->rows.items[row];
    return counters;
}

static Values build_reductions(Builder *b, const Tiling *t, Values counters, int d, Values totals)
{
    while (d < counters.count && is_parallel_loop(t->op, d))
        d++;
    if (d == counters.count) {
        Values next = {0};
        for (int row = 0; row < totals.count; row++)
            PUSH_ALL(b->arena, next,
                     build_iteration(b, t->op, in_row(b, t, counters, row),
                                     SLICE(totals, row, row + 1)));
        return next;
    }
    Op *loop = build_for(b, build_index(b, 0), t->sizes.items[d], build_index(b, 1), totals);
    Builder body = builder_in(loop, 0);
    counters.items[d] = for_counter(loop);
    build_yield(&body, build_reductions(&body, t, counters, d + 1, for_carried(loop)));
    return loop->results;
}

static Op *enter_rows(Builder *b, Tiling *t)
{
    Value *size = t->sizes.items[t->in_rows];
    int64_t known = -1;
    int64_t count =
        get_constant_int(size, &known) ? max_int(min_int(known, MOST_ROWS), 1) : MOST_ROWS;
    Value *last = build_with_int(b, OP_ARITH_ADDI, size, -1);
    Op *loop = enter_loop(
        b, build_with_int(b, OP_ARITH_DIVUI, build_with_int(b, OP_ARITH_ADDI, last, count), count));
    Value *first = build_with_int(b, OP_ARITH_MULI, for_counter(loop), count);
    for (int row = 0; row < count; row++) {
        Value *index = build_with_int(b, OP_ARITH_ADDI, first, row);
        PUSH(b->arena, t->rows,
             row == 0 || known % count == 0 ? index : build_binary(b, OP_ARITH_MINSI, index, last));
    }
    return loop;
}

static void build_tiled_nest(Builder b, Tiling *t)
{
    Op *op = t->op;
    Attr *unit = unit_attr(b.ctx);
    Values counters = joined(b.arena, t->sizes, NO_VALUES), totals = {0};
    Ops loops = {0};
    for (int d = 0; d < counters.count; d++) {
        if (!is_parallel_loop(op, d) || d == t->in_lanes)
            continue;
        PUSH(b.arena, loops,
             d == t->in_rows ? enter_rows(&b, t) : enter_loop(&b, t->sizes.items[d]));
        counters.items[d] = for_counter(LAST(loops));
    }
    if (!works_on_tile(op))
        set_attr(offer_threads(loops), INDEPENDENT_ATTR, unit);
    Op *lanes = enter_loop(&b, t->sizes.items[t->in_lanes]);
    set_attr(lanes, LANES_ATTR, unit);
    set_attr(lanes, INDEPENDENT_ATTR, unit);
    counters.items[t->in_lanes] = for_counter(lanes);

    int output = op->operands.count - 1;
    for (int row = 0; row < t->rows.count; row++)
        PUSH(b.arena, totals,
             build_load(&b, op_operand(op, output),
                        build_position(&b, op, output, in_row(&b, t, counters, row))));
    totals = build_reductions(&b, t, counters, 0, totals);
    for (int row = 0; row < t->rows.count; row++)
        store_elements(&b, op, in_row(&b, t, counters, row), SLICE(totals, row, row + 1));
}

/* That each element of the output has an address of its own, which no input has. */
static Value *build_output_is_apart(Builder *b, const Op *op)
{
    Value *output = LAST(op->operands), *apart = build_bool(b, true);
    if (op_attr(op, DISJOINT_OUTPUTS_ATTR))
        return apart;
    if (output->type->layout)
        apart = build_overlap_test(b, (OverlapTest){.first = output});
    FOR_EACH (input, linalg_inputs(op))
        if (is_indexed(input) && !are_plainly_apart(input, output))
            apart = build_and(b, apart, build_overlap_test(b, (OverlapTest){input, output, false}));
    return apart;
}

static void lower_tiled(Builder *b, Tiling *t)
{
    Value *apart = build_output_is_apart(b, t->op);
    if (is_constant_int(apart, true)) {
        build_tiled_nest(*b, t);
        return;
    }
    Op *branch = build_if(b, apart, NO_TYPES);
    for (int region = 0; region < 2; region++)
        ensure_terminator(b->ctx, branch->regions.items[region], OP_SCF_YIELD, b->loc);
    build_tiled_nest(builder_before(op_block(branch, 0)->last), t);
    Op *plain =
        build_plain_nest(builder_before(op_block(branch, 1)->last), t->op, t->sizes).items[0];
    set_loop_attrs(plain, FINAL_ATTR, unit_attr(b->ctx));
}

static void lower_to_loops(Op *op, bool optimizes)
{
    Builder b = builder_before(op);
    Tiling tiling = {.op = op, .sizes = build_loop_sizes(&b, op)};
    if (!optimizes)
        build_plain_nest(b, op, tiling.sizes);
    else if (plan_tiling(&tiling))
        lower_tiled(&b, &tiling);
    else
        mark_plain_nest(op, build_plain_nest(b, op, tiling.sizes));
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

static void generalize(Builder *b, Op *op, void *data)
{
    (void)data;
    if (is_op(op, OP_LINALG_SOFTMAX))
        replace_op_with(op, lower_softmax(b, op));
    if (!is_named_linalg(op))
        return;
    Structure structure = named_structure(op);
    OpSpec spec = {.code = OP_LINALG_GENERIC,
                   .operands = op->operands,
                   .groups = INTS(linalg_inputs(op).count, linalg_outputs(op).count),
                   .attrs = NAMED({"indexing_maps", array_attr(b->ctx, structure.maps)},
                                  {"iterator_types", array_attr(b->ctx, structure.iterators)}),
                   .regions = op->regions};
    op->regions = (Regions){0};
    replace_op(op, build_op(b, spec)->results);
}

void generalize_linalg(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("linalg.")))
        rewrite_once(module, generalize, NULL);
}

void lower_linalg(Op *module, bool optimizes)
{
    generalize_linalg(module, NULL);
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
        lower_to_loops(op, optimizes);
    /* The vectorizer takes a size for invariant only if it is computed outside the loop. */
    if (optimizes && ops.count)
        hoist_loop_invariants(module, &(PassInput){0});
}

void linalg_to_marked_loops(Op *module, const PassInput *input)
{
    lower_linalg(module, !read_flag(input, "plain"));
}
