/* How many iterations a chunk holds. */
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/vectorize/widen.h"

enum {
    MOST_REQUESTED = 256,
    MOST_CHOSEN = 64,
    DEPENDENT_LOADS = 32,
    UPDATED_LANES = 8,
    LONGEST_CHAIN = 8,
    MANY_GATHERS = 4
};

/* Whether `value` follows from what an inner loop carries from one step to the next. */
static bool is_chased(Shape *shape, Value *value, int depth)
{
    if (!is_varying(shape, value) || depth == 0)
        return false;
    if (value->block) {
        Op *loop = value->block->region->op;
        return loop != shape->plan->loop &&
               (!is_op(loop, OP_SCF_FOR) || value != for_counter(loop));
    }
    FOR_EACH (operand, value->op->operands)
        if (is_chased(shape, operand, depth - 1))
            return true;
    return false;
}

int choose_width(Shape *shape)
{
    Op *loop = shape->plan->loop;
    Attr *mark = op_attr(loop, LANES_ATTR);
    if (mark->kind != ATTR_UNIT) {
        int64_t width =
            mark->kind == ATTR_CONSTANT && is_integer(mark->type) ? constant_bits(mark, 0) : 0;
        if (width < 1 || width > MOST_REQUESTED)
            fail(ERROR_COMPILE, loop->loc, "a loop's width must be from 1 to %d", MOST_REQUESTED);
        return (int)width;
    }

    int64_t widest = 1, gathers = 0;
    bool chases = false, is_irregular = false, updates = false;
    Ops ops = nested_ops(loop);
    FOR_EACH (op, ops) {
        Value *data = is_op(op, OP_MEMREF_STORE) ? op_named(op, "value")
                      : op->results.count        ? op_result(op)
                                                 : NULL;
        if (!data || !is_varying(shape, data) || (!is_access(op) && !is_float(data->type)))
            continue;
        widest = max_int(widest, byte_size(data->type));
        if (is_access(op) && !is_contiguous(shape, op) && !is_sliding(shape, op) &&
            !is_compress(shape, op)) {
            is_irregular = true;
            gathers += is_op(op, OP_MEMREF_LOAD);
            updates |= map_get(&shape->serial, op) != NULL;
            chases |= is_op(op, OP_MEMREF_LOAD) && is_chased(shape, data, LONGEST_CHAIN);
        }
    }

    /* Each gather of a chain waits for the one before, so more lanes hide more of that wait. */
    if (chases)
        return DEPENDENT_LOADS;
    /* A loop inside another is often short, and a second register would stay empty. */
    int bytes = shape->target->vector_bits / 8;
    if (!is_in_loop(loop) && (bytes < 64 || widest == 8))
        bytes *= 2;
    /* Lanes that go through scalars gain nothing from 512-bit registers, so they go as with AVX2.
     */
    if (shape->target->vector_bits == 512 && is_irregular && !shape->target->gather_bits)
        bytes = widest == 8 || !is_in_loop(loop) ? 64 : 32;
    /* The lanes of many scalar gathers would spill from the registers. */
    if (gathers >= MANY_GATHERS && !shape->target->gather_bits && widest == 4)
        bytes = (int)min_int(bytes, 32);
    /* An update holds each lane's index in a register of its own. */
    if (updates)
        return UPDATED_LANES;
    return (int)min_int(bytes / max_int(widest, is_irregular ? 4 : 1), MOST_CHOSEN);
}
