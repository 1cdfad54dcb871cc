/* The loops and maps of the named ops. ops.def explains the notation of their meanings. */
#include "dialect/linalg/hooks.h"
#include "dialect/vector/vector.h"
#include "ir/affine.h"
#include "ir/spelling.h"
#include "ir/verify.h"

#include <ctype.h>
#include <string.h>

/* Reading a meaning. */

typedef struct {
    const char *function; /* NULL if the op's text has its body */
    const char *loops;    /* a letter for each */
    Names axes;           /* of each operand; none if the meaning does not give them */
} Formula;

static const char *take_until(Arena *arena, const char **text, const char *stops)
{
    size_t length = strcspn(*text, stops);
    const char *taken = arena_copy(arena, *text, length);
    *text += length + ((*text)[length] != '\0');
    return taken;
}

static Formula formula_of(const Op *op)
{
    Arena *arena = op->ctx->arena;
    const char *text = op->def->meaning;
    if (is_op(op, OP_LINALG_ELEMENTWISE))
        text = dialect_attr_body(op_attr(op, "kind"));
    Formula formula = {.function = text ? take_until(arena, &text, " ") : NULL};
    if (!text || !*text)
        return formula;

    Buffer loops = {.arena = arena};
    const char *output = strchr(text, '>') + 1;
    append(&loops, strchr(text, ':') ? take_until(arena, &text, ":") : output);
    while (*text != '>')
        PUSH(arena, formula.axes, take_until(arena, &text, ",-"));
    PUSH(arena, formula.axes, output);
    for (const char *letter = formula.axes.items[1]; *letter; letter++)
        if (!strchr(buffer_text(&loops), *letter))
            append_bytes(&loops, letter, 1);
    formula.loops = buffer_text(&loops);
    return formula;
}

static int window_rank(Formula formula)
{
    int rank = 0;
    for (const char *letter = formula.loops; letter && *letter; letter++)
        rank += isupper(*letter) != 0;
    return rank;
}

/* Structures. */

static Attr *loop_named(Context *ctx, Formula formula, int letter)
{
    return affine_leaf(ctx, AFFINE_DIM, strchr(formula.loops, letter) - formula.loops);
}

static Attr *scaled(const Op *op, Attr *loop, const char *factors, int position)
{
    int64_t factor = op_attr(op, factors) ? constant_bits(op_attr(op, factors), position) : 1;
    return factor == 1
               ? loop
               : affine_binary(AFFINE_MUL, loop, affine_leaf(op->ctx, AFFINE_CONSTANT, factor));
}

static Attr *map_of_axes(const Op *op, Formula formula, int operand)
{
    Context *ctx = op->ctx;
    Attrs exprs = {0};
    int windows = 0;
    for (const char *letter = formula.axes.items[operand]; *letter; letter++) {
        Attr *expr = loop_named(ctx, formula, *letter);
        if (operand == 0 && isupper(*letter)) {
            Attr *corner =
                scaled(op, loop_named(ctx, formula, tolower(*letter)), "strides", windows);
            expr = affine_binary(AFFINE_ADD, corner, scaled(op, expr, "dilations", windows++));
        }
        PUSH(ctx->arena, exprs, expr);
    }
    return affine_map(ctx, (int)strlen(formula.loops), 0, exprs);
}

/* The dimensions of one operand of an op that has no axes in its meaning. */
static Ints plain_dimensions(const Op *op, int operand, int loops)
{
    Arena *arena = op->ctx->arena;
    bool is_input = operand < linalg_inputs(op).count;
    Ints dimensions = ints_iota(arena, loops, 0);
    if (is_op(op, is_input ? OP_LINALG_BROADCAST : OP_LINALG_REDUCE))
        return other_dimensions(arena, loops, op_ints(op, "dimensions"));
    for (int d = 0; is_input && is_op(op, OP_LINALG_TRANSPOSE) && d < loops; d++)
        dimensions.items[op_ints(op, "permutation").items[d]] = d;
    return is_indexed(op_operand(op, operand)) ? dimensions : (Ints){0};
}

static int rank_of_plain_nest(const Op *op)
{
    return rank_of((is_op(op, OP_LINALG_REDUCE) ? op_operand(op, 0) : LAST(op->operands))->type);
}

Structure with_iterators(Attrs maps)
{
    Attr *output = LAST(maps);
    Structure structure = {.maps = maps};
    for (int loop = 0; output->kind == ATTR_AFFINE_MAP && loop < map_dim_count(output); loop++)
        PUSH(output->ctx->arena, structure.iterators,
             dialect_attr(output->ctx, ITERATOR_TYPE,
                          axis_of_loop(output, loop) < 0 ? "reduction" : "parallel"));
    return structure;
}

Structure default_structure(const Op *op)
{
    Formula formula = formula_of(op);
    int loops = rank_of_plain_nest(op);
    Attrs maps = {NEW_ARRAY(op->ctx->arena, Attr *, op->operands.count), 0, op->operands.count};
    for (int i = 0; i < op->operands.count; i++)
        PUSH(op->ctx->arena, maps,
             formula.loops ? map_of_axes(op, formula, i)
                           : projection_map(op->ctx, loops, plain_dimensions(op, i, loops)));
    return with_iterators(maps);
}

bool takes_own_maps(const Op *op)
{
    return find_attr_slot(&op->def->slots, "indexing_maps", strlen("indexing_maps"));
}

bool is_named_linalg(const Op *op)
{
    return op && op->def->complete == complete_named;
}

Structure named_structure(const Op *op)
{
    return takes_own_maps(op) ? with_iterators(op_attr(op, "indexing_maps")->elements)
                              : default_structure(op);
}

/* Verifying. */

static void verify_operand_counts(Op *op, Formula formula)
{
    int inputs = linalg_inputs(op).count, outputs = linalg_outputs(op).count;
    int needed = formula.loops      ? formula.axes.count - 1
                 : formula.function ? arity_of_function(formula.function)
                                    : inputs;
    if (is_op(op, OP_LINALG_REDUCE) && (inputs != outputs || inputs == 0))
        op_error(op, "needs one output for each input");
    if (!is_op(op, OP_LINALG_REDUCE) && (inputs != needed || outputs != 1))
        op_error(op, "takes %d input%s and one output", needed, plural(needed));
}

static void verify_window_factors(Op *op, const char *name, int rank)
{
    Attr *factors = op_attr(op, name);
    bool fits = !factors || (ints_equal(factors->type->shape, INTS(rank)) &&
                             factors->type->element == int_type(op->ctx, 64));
    for (int d = 0; fits && factors && d < rank; d++)
        fits = constant_bits(factors, d) > 0;
    if (!fits)
        op_error(op, "needs %d positive i64 for '%s', not %s", rank, name, attr_text(factors));
}

static void verify_listed_dimensions(Op *op)
{
    int loops = rank_of_plain_nest(op);
    bool permutes = is_op(op, OP_LINALG_TRANSPOSE);
    Ints listed = op_ints(op, permutes ? "permutation" : "dimensions");
    if (!are_distinct_below(listed, loops) || (permutes && listed.count != loops))
        op_error(op, "needs %s of its %d dimension%s, each once", permutes ? "all" : "some", loops,
                 plural(loops));
}

/* What `default_structure` relies on. */
static void verify_default_parts(Op *op, Formula formula)
{
    verify_operand_counts(op, formula);
    if (window_rank(formula)) {
        verify_window_factors(op, "strides", window_rank(formula));
        verify_window_factors(op, "dilations", window_rank(formula));
    }
    if (is_op(op, OP_LINALG_TRANSPOSE) || is_op(op, OP_LINALG_BROADCAST) ||
        is_op(op, OP_LINALG_REDUCE))
        verify_listed_dimensions(op);
}

static void verify_own_maps(Op *op)
{
    Attr *maps = op_attr(op, "indexing_maps");
    if (!maps || maps->elements.count != op->operands.count)
        op_error(op, "needs one indexing map for each of its %d operands", op->operands.count);
    FOR_EACH (map, maps->elements) {
        bool picks_loops = map->kind == ATTR_AFFINE_MAP && map_dim_count(map) <= MAX_RANK;
        for (int axis = 0; picks_loops && axis < map->elements.count; axis++) {
            Attr *expr = map->elements.items[axis];
            picks_loops = affine_kind(expr) == AFFINE_DIM &&
                          axis_of_loop(map, (int)affine_value(expr)) == axis;
        }
        if (!picks_loops)
            op_error(op, "needs maps that only pick loops, each at most once, not %s",
                     attr_text(map));
    }
    if (!is_op(op, OP_LINALG_CONTRACT) && array_attr(op->ctx, named_structure(op).iterators) !=
                                              array_attr(op->ctx, default_structure(op).iterators))
        op_error(op, "needs an output map with the loops of %s",
                 attr_text(LAST(default_structure(op).maps)));
}

void verify_named_parts(Op *op)
{
    verify_default_parts(op, formula_of(op));
    if (takes_own_maps(op))
        verify_own_maps(op);
}

void complete_named(Op *op)
{
    verify_signature(op);
    Formula formula = formula_of(op);
    verify_default_parts(op, formula);
    if (takes_own_maps(op) && !op_attr(op, "indexing_maps"))
        set_attr(op, "indexing_maps", array_attr(op->ctx, default_structure(op).maps));
    Block *body = op_block(op, 0);
    if (!body && formula.function)
        add_implied_body(op, formula.function, formula.loops != NULL);
    /* Before MLIR 22, the body of a map did not take the output's element. */
    if (body && is_op(op, OP_LINALG_MAP) && body->args.count == linalg_inputs(op).count)
        add_block_arg(body, LAST(op->operands)->type->element);
}

Op *upgrade_transposed_product(Builder *b, Op *op)
{
    Structure structure = default_structure(op);
    OpSpec spec = spec_of(op);
    spec.code = structure.iterators.count == 3 ? OP_LINALG_MATMUL : OP_LINALG_BATCH_MATMUL;
    named_set(b->ctx, &spec.attrs, "indexing_maps", array_attr(b->ctx, structure.maps));
    spec.regions = op->regions;
    op->regions = (Regions){0};
    return build_op(b, spec);
}
