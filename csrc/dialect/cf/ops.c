#include "dialect/cf/cf.h"

#include "ir/spelling.h"
#include "text/syntax.h"

void verify_branch_weights(Op *op)
{
    if (op_attr(op, "branch_weights") && op_ints(op, "branch_weights").count != 2)
        op_error(op, "needs one weight for each of its two successors");
}

static void verify_switch(Op *op)
{
    Attr *values = op_attr(op, "case_values");
    Type *flag = op_operand(op, 0)->type;
    int cases = op->successors.count - 1;
    if (flag->kind != TYPE_INT)
        op_error(op, "needs an integer, not %s", type_text(flag));
    if ((values ? values->type : NULL) != (cases ? lanes_type(cases, flag) : NULL))
        op_error(op, "needs a value of type %s for each of its %d case%s", type_text(flag), cases,
                 plural(cases));
}

/* `:` successor */
static int parse_destination(Parser *p, OpSpec *spec)
{
    Values args = {0};
    expect(p, ":");
    PUSH(p->arena, spec->successors, parse_successor(p, &args));
    PUSH_ALL(p->arena, spec->operands, args);
    return args.count;
}

/* %flag `:` type `,` `[` `default` destination (`,` integer destination)* `]` dict? */
static void parse_switch(Parser *p, OpSpec *spec)
{
    Operand flag = parse_argument(p);
    if (!is_integer(flag.type))
        parse_error(flag.loc, "a switch needs an integer, not %s", type_text(flag.type));
    PUSH(p->arena, spec->operands, resolve(p, flag, flag.type));
    expect(p, ",");
    expect(p, "[");
    expect(p, "default");
    int default_args = parse_destination(p, spec);
    Ints values = {0}, counts = {0};
    while (list_continues(p, 1, "]")) {
        PUSH(p->arena, values, peek(p) == '-' ? parse_integer(p) : (int64_t)parse_unsigned(p));
        PUSH(p->arena, counts, parse_destination(p, spec));
    }
    spec->groups =
        ints_copy(p->arena, INTS(1, default_args, spec->operands.count - 1 - default_args));
    named_set(p->ctx, &spec->attrs, "case_operand_segments",
              dense_array_attr(int_type(p->ctx, 32), counts));
    if (values.count)
        named_set(p->ctx, &spec->attrs, "case_values",
                  constant_attr(lanes_type(values.count, flag.type), values));
    parse_attr_dict(p, &spec->attrs);
}

static void print_switch(Printer *p, Op *op)
{
    print(p, " ");
    print_value(p, op_operand(op, 0));
    append_format(&p->out, " : %s, [default: ", type_text(op_operand(op, 0)->type));
    print_successor(p, op, 0);
    for (int i = 1; i < op->successors.count; i++) {
        append_format(&p->out,
                      ", %lld: ", (long long)constant_bits(op_attr(op, "case_values"), i - 1));
        print_successor(p, op, i);
    }
    print(p, "]");
    print_attr_dict(p, op, NAMES("case_values", "case_operand_segments"));
}

static int successor_for(Op *op, int64_t flag)
{
    if (is_op(op, OP_CF_COND_BR))
        return flag ? 0 : 1;
    for (int i = 1; i < op->successors.count; i++)
        if (constant_bits(op_attr(op, "case_values"), i - 1) == flag)
            return i;
    return 0;
}

/* A cond_br or a switch on a constant -> a br to the successor that it picks */
static bool decide_branch(Builder *b, Op *op)
{
    int64_t flag;
    if (!get_constant_int(op_operand(op, 0), &flag))
        return false;
    int taken = successor_for(op, flag);
    build_op(b, (OpSpec){.code = OP_CF_BR,
                         .operands = successor_args(op, taken),
                         .successors = BLOCKS(op->successors.items[taken])});
    erase_op(op);
    return true;
}

/* assert true -> nothing */
bool erase_if_condition_holds(Builder *b, Op *op)
{
    (void)b;
    if (!is_constant_int(op_named(op, "condition"), true))
        return false;
    erase_op(op);
    return true;
}

#define OP DEFINE_OP
#include "dialect/cf/ops.def"
