/* The neighbour of an element on a ring, as in t[k] and t[(k + 1) % len(t)], is at most one length
 * out of range. So a comparison does the work of the division, which stays on a cold path. */
#include "dialect/arith/arith.h"
#include "transform/loops/scalar.h"

enum { MOST_INDICES = 32 };

/* How far `position` is from an index that a check finds in an array of this length; or 0. */
static int64_t distance_from_index(Ops checks, Value *position, Value *length)
{
    int64_t distance;
    FOR_EACH (check, checks)
        if (same_form(signed_form_of(op_named(check, "size")), signed_form_of(length)) &&
            get_distance(signed_form_of(position), signed_form_of(op_named(check, "index")),
                         &distance))
            return distance;
    return 0;
}

/* Copies the ops that make `value` from those that `copies` has. */
static Value *build_again(Builder *b, Value *value, const Block *block, Map *copies)
{
    Op *op = value->op;
    if (op && op->block == block && !map_get(copies, value)) {
        FOR_EACH (operand, op->operands)
            build_again(b, operand, block, copies);
        clone_op(b, op, copies);
    }
    return mapped(copies, value);
}

static void wrap_by_comparison(Op *modulo, Value *x, Value *length, bool is_ahead)
{
    Builder b = builder_before(modulo);
    Value *near =
        is_ahead
            ? build_select(&b, build_cmpi(&b, CMP_SGE, x, length), build_sub(&b, x, length), x)
            : build_select(&b, build_cmpi_with(&b, CMP_SLT, x, 0), build_add(&b, x, length), x);
    Op *branch = build_cold_if(&b, build_cmpi(&b, CMP_UGE, near, length), TYPES(x->type));
    Builder far = builder_in(branch, 0), usual = builder_in(branch, 1);
    Map copies = {0};
    map_values(b.arena, &copies, VALUES(x, length), VALUES(x, length));
    build_yield(&far, VALUES(build_again(&far, op_result(modulo), modulo->block, &copies)));
    build_yield(&usual, VALUES(near));
    report(modulo, "the index wraps by a comparison, and is divided only if it is far out");
    replace_op(modulo, branch->results);
}

bool wrap_neighbours(Op *loop)
{
    Ops ops = nested_ops(loop), checks = {0};
    bool has_changed = false;
    FOR_EACH (op, ops)
        if (is_op(op, OP_VECIR_INDEX) && is_integer(op_result(op)->type) &&
            checks.count < MOST_INDICES)
            PUSH(op->ctx->arena, checks, op);
    FOR_EACH (op, ops) {
        Value *x, *length;
        if (op->results.count != 1 || is_cold(op) || !is_integer(op_result(op)->type) ||
            !match_modulo(op_result(op), &x, &length) || x->type->width != 64)
            continue;
        int64_t distance = distance_from_index(checks, x, length);
        if (distance)
            wrap_by_comparison(op, x, length, distance > 0);
        has_changed |= distance != 0;
    }
    return has_changed;
}
