/* The bodies that the named ops leave unwritten. */
#include "dialect/arith/arith.h"
#include "dialect/linalg/hooks.h"
#include "ir/spelling.h"

#include <string.h>

#define NONE OP_COUNT

typedef struct {
    const char *name;
    int arity;
    OpCode on_floats, on_ints, on_bools;
} Function;

static const Function functions[] = {
    {"abs", 1, OP_MATH_ABSF, NONE, NONE},
    {"ceil", 1, OP_MATH_CEIL, NONE, NONE},
    {"erf", 1, OP_MATH_ERF, NONE, NONE},
    {"exp", 1, OP_MATH_EXP, NONE, NONE},
    {"floor", 1, OP_MATH_FLOOR, NONE, NONE},
    {"log", 1, OP_MATH_LOG, NONE, NONE},
    {"negf", 1, OP_ARITH_NEGF, NONE, NONE},
    {"round", 1, OP_MATH_ROUND, NONE, NONE},
    {"rsqrt", 1, OP_MATH_RSQRT, NONE, NONE},
    {"sqrt", 1, OP_MATH_SQRT, NONE, NONE},
    {"tanh", 1, OP_MATH_TANH, NONE, NONE},
    {"reciprocal", 1, OP_ARITH_DIVF, NONE, NONE},
    {"square", 1, OP_ARITH_MULF, NONE, NONE},
    {"add", 2, OP_ARITH_ADDF, OP_ARITH_ADDI, OP_ARITH_ORI},
    {"sub", 2, OP_ARITH_SUBF, OP_ARITH_SUBI, NONE},
    {"mul", 2, OP_ARITH_MULF, OP_ARITH_MULI, OP_ARITH_ANDI},
    {"div", 2, OP_ARITH_DIVF, OP_ARITH_DIVSI, NONE},
    {"div_unsigned", 2, NONE, OP_ARITH_DIVUI, NONE},
    {"max_signed", 2, OP_ARITH_MAXIMUMF, OP_ARITH_MAXSI, OP_ARITH_MAXSI},
    {"min_signed", 2, OP_ARITH_MINIMUMF, OP_ARITH_MINSI, OP_ARITH_MINSI},
    {"max_unsigned", 2, OP_ARITH_MAXIMUMF, OP_ARITH_MAXUI, OP_ARITH_MAXUI},
    {"min_unsigned", 2, OP_ARITH_MINIMUMF, OP_ARITH_MINUI, OP_ARITH_MINUI},
    {"powf", 2, OP_MATH_POWF, NONE, NONE},
    {"select", 3, OP_ARITH_SELECT, OP_ARITH_SELECT, OP_ARITH_SELECT},
    /* These two convert their inputs, and have no op of their own. */
    {"product", 2, NONE, NONE, NONE},
    {"copy", 1, NONE, NONE, NONE},
};

static const Function *find_function(const char *name)
{
    const Function *function = functions;
    while (!equal(function->name, name))
        function++;
    return function;
}

int arity_of_function(const char *function)
{
    return find_function(function)->arity;
}

typedef struct {
    Op *op;
    Builder b;
    Value *output;
    bool is_unsigned;
} Body;

/* Nothing is folded, so that the generic form reads as MLIR's does. */
static Value *add_op(Body *body, OpCode code, Values operands)
{
    return op_result(build_op(
        &body->b,
        (OpSpec){.code = code, .operands = operands, .results = TYPES(body->output->type)}));
}

static Value *apply(Body *body, const char *name, Values operands)
{
    const Function *function = find_function(name);
    Type *type = body->output->type, *element = element_of(type);
    OpCode code = is_float(element)  ? function->on_floats
                  : is_bool(element) ? function->on_bools
                                     : function->on_ints;
    if (code == NONE || element->sign != SIGNLESS)
        op_error(body->op, "cannot take elements of type %s", type_text(type));
    for (int i = code == OP_ARITH_SELECT; i < operands.count; i++)
        if (operands.items[i]->type != type)
            op_error(body->op, "needs one element type, not %s and %s",
                     type_text(operands.items[i]->type), type_text(type));
    if (equal(name, "reciprocal"))
        return add_op(body, code, VALUES(build_float(&body->b, type, 1), operands.items[0]));
    if (equal(name, "square"))
        return add_op(body, code, VALUES(operands.items[0], operands.items[0]));
    return add_op(body, code, operands);
}

static OpCode conversion(const Type *from, const Type *to, bool is_unsigned)
{
    if (!is_number(from) || !is_number(to) || from->sign != SIGNLESS || to->sign != SIGNLESS)
        return NONE;
    if (from->kind == TYPE_INDEX || to->kind == TYPE_INDEX)
        return is_float(from) || is_float(to) ? NONE : OP_ARITH_INDEX_CAST;
    if (is_float(from) && is_float(to))
        return from->width < to->width   ? OP_ARITH_EXTF
               : from->width > to->width ? OP_ARITH_TRUNCF
                                         : NONE;
    if (is_float(from))
        return is_unsigned ? OP_ARITH_FPTOUI : OP_ARITH_FPTOSI;
    if (is_float(to))
        return is_unsigned ? OP_ARITH_UITOFP : OP_ARITH_SITOFP;
    return from->width > to->width ? OP_ARITH_TRUNCI
           : is_unsigned           ? OP_ARITH_EXTUI
                                   : OP_ARITH_EXTSI;
}

/* An input's element, in the type of the output's. */
static Value *converted_input(Body *body, int position)
{
    Value *input = body->b.block->args.items[position];
    Type *from = input->type, *to = body->output->type;
    if (from == to)
        return input;
    OpCode code = conversion(from, to, body->is_unsigned);
    if (code == NONE)
        op_error(body->op, "cannot convert %s to %s", type_text(from), type_text(to));
    return add_op(body, code, VALUES(input));
}

/* Where there are four inputs, the last two are the zero points of the first two. */
static Value *factor(Body *body, int position)
{
    Value *input = converted_input(body, position);
    if (linalg_inputs(body->op).count < 4)
        return input;
    return apply(body, "sub", VALUES(input, converted_input(body, position + 2)));
}

static Value *new_element(Body *body, const char *function, bool accumulates)
{
    Values args = body->b.block->args;
    if (equal(function, "copy"))
        return converted_input(body, 0);
    if (equal(function, "product")) {
        Value *lhs = factor(body, 0), *rhs = factor(body, 1);
        return apply(body, "add", VALUES(body->output, apply(body, "mul", VALUES(lhs, rhs))));
    }
    if (accumulates)
        return apply(body, function, VALUES(body->output, converted_input(body, 0)));
    return apply(body, function, SLICE(args, 0, args.count - 1));
}

void add_implied_body(Op *op, const char *function, bool accumulates)
{
    Block *block = add_block(op, 0, element_types(op->ctx, op->operands));
    Body body = {op, builder_at_end(block, op->loc), LAST(block->args),
                 strstr(function, "unsigned") ||
                     op_attr(op, "cast") ==
                         dialect_attr(op->ctx, "linalg.type_fn", "cast_unsigned")};
    build_linalg_yield(&body.b, VALUES(new_element(&body, function, accumulates)));
}
