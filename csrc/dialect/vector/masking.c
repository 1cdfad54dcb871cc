/* `vector.mask`, which lends a mask to the one op in its region. */
#include "dialect/arith/arith.h"
#include "dialect/vector/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

Op *masked_op(const Op *mask)
{
    Block *body = op_block(mask, 0);
    return body->first == body->last ? NULL : body->first;
}

/* A region without a yield gets one: of its op's results if it has just one op, else empty. */
static void ensure_mask_terminator(Context *ctx, Region *region, Loc loc)
{
    if (region->blocks.count == 0)
        append_block(region, create_block(ctx, NO_TYPES));
    Block *body = LAST(region->blocks);
    if (is_op(body->last, OP_VECTOR_YIELD))
        return;
    Builder b = builder_at_end(body, loc);
    bool has_one_op = body->first && body->first == body->last;
    build_op(&b, (OpSpec){.code = OP_VECTOR_YIELD,
                          .operands = has_one_op ? body->first->results : NO_VALUES});
}

/* A vector with a lane for each that a mask switches; NULL if the op cannot be masked. */
static Type *switched_lanes(Op *op)
{
    switch (op_code(op)) {
    case OP_VECTOR_TRANSFER_READ:
    case OP_VECTOR_TRANSFER_WRITE:
        return is_vector(transfer_of(op).base->type->element) ? NULL : transfer_of(op).footprint;
    case OP_VECTOR_GATHER:
    case OP_VECTOR_OUTERPRODUCT:
        return op_result(op)->type;
    case OP_VECTOR_REDUCTION:
    case OP_VECTOR_MULTI_REDUCTION:
        return op_operand(op, 0)->type;
    case OP_VECTOR_CONTRACT:
        return iteration_space(op);
    default:
        return NULL;
    }
}

static void verify_yields_own_results(Op *op, Op *inner, Op *yield)
{
    int own = 0;
    FOR_EACH (value, yield->operands)
        own += value->op == inner;
    if (own < yield->operands.count)
        op_error(op, own ? "cannot yield a value from outside beside the masked op's result"
                         : "must yield the masked op's result, not a value from outside");
    if (own != inner->results.count)
        op_error(op, "must yield the masked op's %d result%s, not %d", inner->results.count,
                 plural(inner->results.count), own);
}

static void verify_masked_op(Op *op, Op *inner, Op *yield)
{
    if (inner->next != yield)
        op_error(op, "can mask only one op");
    if (inner->def->verify)
        inner->def->verify(inner);
    Type *lanes = switched_lanes(inner), *mask = op_named(op, "mask")->type;
    if (!lanes)
        op_error(op, "holds a '%s' that is not maskable", inner->def->name);
    verify_yields_own_results(op, inner, yield);
    if (mask != mask_type_of(lanes))
        op_error(op, "needs a mask of type %s for this '%s', not %s",
                 type_text(mask_type_of(lanes)), inner->def->name, type_text(mask));
}

static void verify_pass_thru(Op *op, Op *inner, Value *pass_thru)
{
    if (op->results.count != 1)
        op_error(op, "needs one result, since it has a pass-through");
    if (inner && !is_op(inner, OP_VECTOR_TRANSFER_READ))
        op_error(op, "takes no pass-through for a '%s'", inner->def->name);
    Type *type = op_result(op)->type;
    if (pass_thru->type != type)
        op_error(op, "needs a pass-through of type %s, not %s", type_text(type),
                 type_text(pass_thru->type));
}

void verify_mask(Op *op)
{
    verify_has_dimensions(op, op_named(op, "mask")->type);
    Op *yield = verify_block(op, 0, NO_TYPES, OP_VECTOR_YIELD), *inner = masked_op(op);
    if (inner)
        verify_masked_op(op, inner, yield);
    if (op->results.count != yield->operands.count)
        op_error(op, "gives %d result%s, but its region yields %d", op->results.count,
                 plural(op->results.count), yield->operands.count);
    verify_types(op, "results", op->results, types_of(op->ctx, yield->operands));
    if (op_named(op, "passthru"))
        verify_pass_thru(op, inner, op_named(op, "passthru"));
}

void verify_mask_yield(Op *op)
{
    verify_parent(op, OP_VECTOR_MASK);
}

static bool chooses_by_lane(Value *mask, Value *pass_thru)
{
    return is_vector(pass_thru->type) && mask_type_of(pass_thru->type) == mask->type;
}

/* A value of another shape than the mask's passes through only if every lane is off. */
void unwrap_mask(Builder *b, Op *op)
{
    Value *mask = op_named(op, "mask"), *pass_thru = op_named(op, "passthru");
    Values results = inline_block(op_block(op, 0), op, NO_VALUES);
    if (!pass_thru || is_all_on(mask)) {
        replace_op(op, results);
        return;
    }
    Value *condition = chooses_by_lane(mask, pass_thru) ? mask : build_any(b, mask);
    replace_op_with(op, build_select(b, condition, results.items[0], pass_thru));
}

/* mask m { yield x } -> x, or select(m, x, pass-through); mask all-true { op } -> op */
bool simplify_mask(Builder *b, Op *op)
{
    Value *mask = op_named(op, "mask"), *pass_thru = op_named(op, "passthru");
    if (!is_all_on(mask) && (masked_op(op) || (pass_thru && !chooses_by_lane(mask, pass_thru))))
        return false;
    unwrap_mask(b, op);
    return true;
}

/* %mask (`,` %passthru)? region dict? `:` type (`->` types)? */
void parse_mask(Parser *p, OpSpec *spec)
{
    Operand mask = parse_operand(p), pass_thru = accept(p, ",") ? parse_operand(p) : (Operand){0};
    PUSH(p->arena, spec->regions, parse_region(p, (Operands){0}, false));
    ensure_mask_terminator(p->ctx, LAST(spec->regions), mask.loc);
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    PUSH(p->arena, spec->operands, resolve(p, mask, parse_type(p)));
    spec->results = parse_arrow(p);
    if (pass_thru.name)
        PUSH(p->arena, spec->operands,
             resolve(p, pass_thru, spec->results.count ? spec->results.items[0] : NULL));
}

void print_mask(Printer *p, Op *op)
{
    print(p, " ");
    print_values(p, op->operands);
    print(p, " { ");
    print_op_without_results(p, op_block(op, 0)->first);
    print(p, " }");
    print_attr_dict(p, op, NO_NAMES);
    print(p, " : ");
    print_type(p, op_named(op, "mask")->type);
    print_arrow(p, op);
}
