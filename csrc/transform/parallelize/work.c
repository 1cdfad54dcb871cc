/* How many tasks a loop is worth. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/loops/costs.h"
#include "transform/parallelize/parallelize.h"

/* Work is counted in ops. */
enum {
    SLOW_OP_WORK = 10,
    WORK_PER_COPIED_ELEMENT = 12,
    UNKNOWN_TRIPS = 1000,
    MOST_WORK = INT32_MAX
};

static Value *capped(Builder *b, Value *amount)
{
    return build_with_int(b, OP_ARITH_MINSI, build_with_int(b, OP_ARITH_MAXSI, amount, 0),
                          MOST_WORK);
}

static Value *build_trips(Builder *b, Op *loop, const Op *outermost)
{
    if (!is_counted(loop) || is_defined_inside(for_lower(loop), outermost) ||
        is_defined_inside(for_upper(loop), outermost))
        return build_index(b, parent_op(loop) == outermost ? UNKNOWN_TRIPS : 10);
    return capped(b, build_sub(b, for_upper(loop), for_lower(loop)));
}

static Value *build_work(Builder *b, Op *op, const Op *outermost)
{
    Value *work = build_index(b, is_slow_op(op) ? SLOW_OP_WORK : 1);
    FOR_EACH (region, op->regions)
        FOR_EACH (block, region->blocks)
            FOR_EACH_OP (inner, block)
                work = build_add(b, work, build_work(b, inner, outermost));
    return is_loop(op) ? capped(b, build_mul(b, capped(b, work), build_trips(b, op, outermost)))
                       : work;
}

bool has_little_work(Op *loop)
{
    enum { LITTLE_WORK = 100000 };
    Builder b = builder_before(loop);
    int64_t work;
    return get_constant_int(build_work(&b, loop, loop), &work) && work < LITTLE_WORK;
}

Value *build_size(Builder *b, Value *array)
{
    Value *size = build_index(b, 1);
    for (int d = 0; d < rank_of(array->type); d++)
        size = build_mul(b, size, build_dim(b, array, d));
    return size;
}

Value *build_task_count(const Dependences *found, Builder *b)
{
    Op *loop = found->loop;
    Value *work = build_work(b, loop, loop);
    Attr *balanced = unit_attr(b->ctx);
    FOR_EACH (array, found->arrays)
        balanced = array.usage == USAGE_ACCUMULATE ? NULL : balanced; /* each task needs a copy */
    Value *tasks = build_value(b, (OpSpec){.code = OP_VECIR_THREADS_FOR,
                                           .operands = VALUES(work),
                                           .attrs = NAMED({"balanced", balanced})});
    tasks = build_binary(b, OP_ARITH_MINSI, tasks, build_sub(b, for_upper(loop), for_lower(loop)));

    FOR_EACH (array, found->arrays) {
        if (array.usage != USAGE_ACCUMULATE)
            continue;
        Value *cost = build_with_int(b, OP_ARITH_MULI, capped(b, build_size(b, array.base)),
                                     WORK_PER_COPIED_ELEMENT);
        Value *copies =
            build_binary(b, OP_ARITH_DIVUI, work, build_with_int(b, OP_ARITH_MAXSI, cost, 1));
        tasks = build_binary(b, OP_ARITH_MINSI, tasks, build_with_int(b, OP_ARITH_ADDI, copies, 1));
    }
    return tasks;
}
