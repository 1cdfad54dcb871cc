/* A softmax as four linalg ops. The greatest element of each row is subtracted first, so that no
 * exponential overflows. */
#include <math.h>

#include "dialect/arith/arith.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "ir/affine.h"
#include "transform/desugar/desugar.h"

typedef struct {
    Builder *b;
    Ints others;             /* the dimensions that tell the rows apart */
    Attr *elements, *totals; /* the maps to an element, and to its row's total */
} Rows;

/* A tensor comes back as a result, and a memref is changed in place. */
static Value *outcome(const Op *op)
{
    return op->results.count ? op_result(op) : LAST(op->operands);
}

static Value *build_totals(const Rows *rows, Value *source, double start)
{
    Builder *b = rows->b;
    Values sizes = {0};
    FOR_EACH (d, rows->others)
        PUSH(b->arena, sizes, build_dim(b, source, (int)d));
    Type *element = source->type->element;
    Value *blank = (is_tensor(source->type) ? build_empty : build_alloc)(b, sizes, element);
    return outcome(build_fill(b, build_float(b, element, start), blank));
}

static Value *reduce_rows(const Rows *rows, OpCode code, Value *source, double start)
{
    Op *op = build_generic(rows->b, VALUES(source), VALUES(build_totals(rows, source, start)),
                           ATTRS(rows->elements, rows->totals));
    Builder body = builder_at_end(op_block(op, 0), op->loc);
    Value **args = body.block->args.items;
    build_linalg_yield(&body, VALUES(build_binary(&body, code, args[0], args[1])));
    return outcome(op);
}

/* output = exp(input - greatest) */
static Value *exponentiate(const Rows *rows, Value *input, Value *greatest, Value *output)
{
    Op *op = build_generic(rows->b, VALUES(input, greatest), VALUES(output),
                           ATTRS(rows->elements, rows->totals, rows->elements));
    Builder body = builder_at_end(op_block(op, 0), op->loc);
    Value **args = body.block->args.items;
    Value *shifted = build_binary(&body, OP_ARITH_SUBF, args[0], args[1]);
    build_linalg_yield(&body, VALUES(build_unary(&body, OP_MATH_EXP, shifted)));
    return outcome(op);
}

/* output /= sums */
static Op *normalize(const Rows *rows, Value *sums, Value *output)
{
    Op *op =
        build_generic(rows->b, VALUES(sums), VALUES(output), ATTRS(rows->totals, rows->elements));
    Builder body = builder_at_end(op_block(op, 0), op->loc);
    Value **args = body.block->args.items;
    build_linalg_yield(&body, VALUES(build_binary(&body, OP_ARITH_DIVF, args[1], args[0])));
    return op;
}

Value *lower_softmax(Builder *b, Op *op)
{
    Value *input = op_named(op, "input");
    int rank = rank_of(input->type);
    Rows rows = {.b = b, .others = other_dimensions(b->arena, rank, INTS(op_int(op, "dimension")))};
    rows.elements = projection_map(b->ctx, rank, ints_iota(b->arena, rank, 0));
    rows.totals = projection_map(b->ctx, rank, rows.others);

    Value *greatest = reduce_rows(&rows, OP_ARITH_MAXNUMF, input, -INFINITY);
    Value *powers = exponentiate(&rows, input, greatest, op_named(op, "output"));
    Value *sums = reduce_rows(&rows, OP_ARITH_ADDF, powers, 0);
    Op *last = normalize(&rows, sums, powers);
    if (last->results.count)
        return op_result(last);
    build_op(b, (OpSpec){.code = OP_MEMREF_DEALLOC, .operands = VALUES(sums)});
    build_op(b, (OpSpec){.code = OP_MEMREF_DEALLOC, .operands = VALUES(greatest)});
    return NULL;
}
