/* `scf.forall`, whose body takes its counters and then its shared outputs. */
#include "dialect/scf/scf.h"
#include "dialect/scf/syntax.h"
#include "ir/verify.h"

enum { LOWER, UPPER, STEPS, OUTPUTS };

static const struct {
    const char *before, *attr;
} lists[] = {{"=", "staticLowerBound"}, {"to", "staticUpperBound"}, {"step", "staticStep"}};

Ints forall_statics(const Op *op, int group)
{
    return op_ints(op, lists[group].attr);
}

void verify_forall(Op *op)
{
    Ints steps = forall_statics(op, STEPS);
    for (int group = LOWER; group <= STEPS; group++) {
        Ints statics = forall_statics(op, group);
        if (statics.count != steps.count || steps.count == 0 || steps.count > MAX_RANK)
            op_error(op, "needs two bounds and a step for each of 1 to %d counters", MAX_RANK);
        if (ints_count(statics, DYNAMIC) != op_group(op, group).count)
            op_error(op, "needs one operand for each dynamic entry of '%s'", lists[group].attr);
    }
    Types outputs = types_of(op->ctx, op_group(op, OUTPUTS)), args = {0};
    while (args.count < steps.count)
        PUSH(op->ctx->arena, args, index_type(op->ctx));
    PUSH_ALL(op->ctx->arena, args, outputs);
    verify_types(op, "results", op->results, outputs);
    verify_block(op, 0, args, OP_SCF_IN_PARALLEL);
}

/* counters (`in` tuple | `=` tuple `to` tuple `step` tuple) (`shared_outs` assignments `->` types)?
 * region dict? */
void parse_forall(Parser *p, OpSpec *spec)
{
    Operands args = parse_counters(p), outputs = {0};
    int rank = args.count;
    bool is_short = looking_at(p, "in");
    for (int group = LOWER; group <= STEPS; group++) {
        Operands dynamic = {0};
        Attr *statics =
            dense_array_attr(int_type(p->ctx, 64), ints_filled(p->arena, rank, group == STEPS));
        if (!is_short || group == UPPER) {
            expect(p, is_short ? "in" : lists[group].before);
            statics = parse_mixed(p, "(", ")", &dynamic);
        }
        named_set(p->ctx, &spec->attrs, lists[group].attr, statics);
        PUSH_ALL(p->arena, spec->operands, resolve_indices(p, dynamic));
        PUSH(p->arena, spec->groups, dynamic.count);
    }
    if (accept(p, "shared_outs")) {
        parse_assignments(p, &args, &outputs);
        spec->results = parse_arrow(p);
    }
    PUSH_ALL(p->arena, spec->operands, resolve_all(p, outputs, spec->results));
    PUSH(p->arena, spec->groups, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        args.items[rank + i].type = spec->results.items[i];
    parse_body(p, spec, args, OP_SCF_IN_PARALLEL);
    Op *end = LAST(LAST(spec->regions)->blocks)->last;
    if (is_op(end, OP_SCF_IN_PARALLEL))
        complete_in_parallel(end);
    parse_attr_dict(p, &spec->attrs);
}

void print_forall(Printer *p, Op *op)
{
    Values args = op_block(op, 0)->args;
    int rank = args.count - op->results.count;
    bool is_short =
        ints_all(forall_statics(op, LOWER), 0) && ints_all(forall_statics(op, STEPS), 1);
    print_tuple(p, "", SLICE(args, 0, rank));
    for (int group = LOWER; group <= STEPS; group++) {
        if (is_short && group != UPPER)
            continue;
        append_format(&p->out, " %s ", is_short ? "in" : lists[group].before);
        print_mixed(p, "(", ")", op_group(op, group), forall_statics(op, group));
    }
    if (op->results.count) {
        print(p, " shared_outs");
        print_assignments(p, SLICE(args, rank, args.count), op_group(op, OUTPUTS));
    }
    print_parenthesized_arrow(p, op->results);
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL | OMIT_EMPTY_TERMINATOR);
    print_attr_dict(p, op, NAMES(lists[LOWER].attr, lists[UPPER].attr, lists[STEPS].attr));
}

void complete_in_parallel(Op *op)
{
    if (!op_block(op, 0))
        add_block(op, 0, NO_TYPES);
}

void verify_in_parallel(Op *op)
{
    verify_parent(op, OP_SCF_FORALL);
    if (!op_block(op, 0) || op_block(op, 0)->args.count)
        op_error(op, "needs one block, without arguments");
    FOR_EACH_OP (inner, op_block(op, 0))
        if (!is_op(inner, OP_TENSOR_PARALLEL_INSERT_SLICE))
            op_error(op, "holds only 'tensor.parallel_insert_slice', not '%s'", inner->def->name);
}

/* region dict? */
void parse_in_parallel(Parser *p, OpSpec *spec)
{
    PUSH(p->arena, spec->regions, parse_region(p, (Operands){0}, false));
    parse_attr_dict(p, &spec->attrs);
}

void print_in_parallel(Printer *p, Op *op)
{
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_FIRST_LABEL);
    print_attr_dict(p, op, NO_NAMES);
}
