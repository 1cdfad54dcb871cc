/* The affine dialect, as the loops and branches of scf, plain accesses and arithmetic. */
#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "ir/affine.h"
#include "rewrite/rewrite.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"

static void lower_for(Builder *b, Op *op)
{
    Value *lower =
        build_joined_results(b, OP_ARITH_MAXSI, op_attr(op, "lowerBoundMap"), op_group(op, 0));
    Value *upper =
        build_joined_results(b, OP_ARITH_MINSI, op_attr(op, "upperBoundMap"), op_group(op, 1));
    Op *loop =
        build_for(b, lower, upper, build_index(b, op_int(op, "step")), op_named_group(op, "inits"));
    move_into_region(loop, 0, op_block(op, 0), op_block(loop, 0)->args);
    replace_op(op, loop->results);
}

static void lower_if(Builder *b, Op *op)
{
    Attr *set = op_attr(op, "condition");
    Values constraints = build_map_results(b, set, op->operands);
    Value *holds = build_bool(b, true);
    for (int i = 0; i < constraints.count; i++)
        holds = build_and(
            b, holds,
            build_cmpi_with(b, is_equality(set, i) ? CMP_EQ : CMP_SGE, constraints.items[i], 0));
    Op *branch = build_if(b, holds, types_of(b->ctx, op->results));
    for (int region = 0; region < 2; region++) {
        ensure_terminator(b->ctx, op->regions.items[region], OP_AFFINE_YIELD, op->loc);
        move_into_region(branch, region, op_block(op, region), NO_VALUES);
    }
    replace_op(op, branch->results);
}

/* A region of `scf.reduce`. Gives the value that its reduction starts from. */
static Value *add_combiner(Builder *b, Regions *regions, int64_t kind, Type *type)
{
    Builder inside = builder_at_end(create_block(b->ctx, TYPES(type, type)), b->loc);
    Op *combiner = build_op(
        &inside, (OpSpec){.code = atomic_combiner(kind, type), .operands = inside.block->args});
    build_op(&inside, (OpSpec){.code = OP_SCF_REDUCE_RETURN, .operands = combiner->results});
    PUSH(b->arena, *regions, region_of(inside.block));
    return build_constant(b, combining_identity((CombiningKind)combining_kind_of(combiner), type));
}

static void lower_parallel(Builder *b, Op *op)
{
    Ints steps = op_ints(op, "steps"), kinds = op_ints(op, "reductions");
    Values lower = build_parallel_bounds(b, op, 0), upper = build_parallel_bounds(b, op, 1);
    if (steps.count == 0) {
        replace_op(op, move_body(b, op_block(op, 0), NO_VALUES));
        return;
    }
    OpSpec spec = {.code = OP_SCF_PARALLEL,
                   .operands = joined(b->arena, lower, upper),
                   .groups = INTS(steps.count, steps.count, steps.count, kinds.count)};
    PUSH_ALL(b->arena, spec.operands, build_mixed_list(b, steps, NO_VALUES));
    Regions combiners = {0};
    FOR_EACH (result, op->results)
        PUSH(b->arena, spec.operands,
             add_combiner(b, &combiners, kinds.items[result->position], result->type));
    Op *loop = build_op(b, spec);
    Builder body = builder_at_end(add_block(loop, 0, types_of(b->ctx, lower)), b->loc);
    Values parts = move_body(&body, op_block(op, 0), body.block->args);
    build_op(&body, (OpSpec){.code = OP_SCF_REDUCE, .operands = parts, .regions = combiners});
    replace_op(op, loop->results);
}

static Values build_subscripts(Builder *b, Op *op)
{
    return build_map_results(b, op_attr(op, "map"), op_named_group(op, "operands"));
}

static void lower_access(Builder *b, Op *op, OpCode code)
{
    Values leading =
        SLICE(op->operands, 0, op->operands.count - op_named_group(op, "operands").count);
    OpSpec spec = {.code = code,
                   .operands = joined(b->arena, leading, build_subscripts(b, op)),
                   .results = types_of(b->ctx, op->results)};
    if (code == OP_MEMREF_PREFETCH) {
        spec.attrs = op->attrs;
        named_set(b->ctx, &spec.attrs, "map", NULL);
    }
    replace_op(op, build_op(b, spec)->results);
}

/* The sizes of all coordinates but the first, which has no bound. */
static Values inner_sizes(Builder *b, Op *op, int rank)
{
    Values basis = build_mixed(b, op, "basis");
    return SLICE(basis, basis.count - (rank - 1), basis.count);
}

static Value *linearize(Builder *b, Op *op)
{
    Values coordinates = op_named_group(op, "coordinates");
    Values sizes = inner_sizes(b, op, coordinates.count);
    Value *position = coordinates.items[0];
    for (int d = 0; d < sizes.count; d++)
        position = build_add(b, build_mul(b, position, sizes.items[d]), coordinates.items[d + 1]);
    return position;
}

static Values delinearize(Builder *b, Op *op)
{
    Values sizes = inner_sizes(b, op, op->results.count);
    Values coordinates = joined(b->arena, op->results, NO_VALUES);
    Value *rest = op_named(op, "index");
    for (int d = sizes.count - 1; d >= 0; d--) {
        Value *outer = build_binary(b, OP_ARITH_FLOORDIVSI, rest, sizes.items[d]);
        coordinates.items[d + 1] = build_sub(b, rest, build_mul(b, outer, sizes.items[d]));
        rest = outer;
    }
    coordinates.items[0] = rest;
    return coordinates;
}

static void lower_op(Builder *b, Op *op, void *data)
{
    static const OpCode accesses[OP_COUNT] = {[OP_AFFINE_LOAD] = OP_MEMREF_LOAD,
                                              [OP_AFFINE_STORE] = OP_MEMREF_STORE,
                                              [OP_AFFINE_VECTOR_LOAD] = OP_VECTOR_LOAD,
                                              [OP_AFFINE_VECTOR_STORE] = OP_VECTOR_STORE,
                                              [OP_AFFINE_PREFETCH] = OP_MEMREF_PREFETCH};
    (void)data;
    switch (op_code(op)) {
    case OP_AFFINE_APPLY:
    case OP_AFFINE_MIN:
    case OP_AFFINE_MAX:
        replace_op_with(op, build_applied(b, op));
        break;
    case OP_AFFINE_LINEARIZE_INDEX:
        replace_op_with(op, linearize(b, op));
        break;
    case OP_AFFINE_DELINEARIZE_INDEX:
        replace_op(op, delinearize(b, op));
        break;
    case OP_AFFINE_FOR:
        lower_for(b, op);
        break;
    case OP_AFFINE_IF:
        lower_if(b, op);
        break;
    case OP_AFFINE_PARALLEL:
        lower_parallel(b, op);
        break;
    default:
        if (accesses[op_code(op)])
            lower_access(b, op, accesses[op_code(op)]);
    }
}

void lower_affine(Op *module, const PassInput *input)
{
    (void)input;
    if (may_hold(module, NAMES("affine.")))
        rewrite_once(module, lower_op, NULL);
}
