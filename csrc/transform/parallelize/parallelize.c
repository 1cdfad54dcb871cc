/* Moves each loop that is marked `vecir.parallel` into a function that runs one task's part of
 * its iterations. The parts depend only on the number of tasks, and partial results are merged in
 * the tasks' order, so a run can be repeated exactly. */
#include "transform/parallelize/parallelize.h"
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/abi.h"
#include "transform/loops/scalar.h"
#include "transform/passes.h"

typedef struct {
    const Dependences *found;
    Value *tasks;
    Values partials;  /* for each carried value, a buffer with an element for each task */
    Values scratches; /* for each array, its private copies, or NULL */
} Launch;

static Value *build_task_start(Builder *b, Launch launch, Value *task)
{
    Op *loop = launch.found->loop;
    Value *count = build_sub(b, for_upper(loop), for_lower(loop));
    Value *whole = build_mul(b, task, build_binary(b, OP_ARITH_DIVUI, count, launch.tasks));
    Value *spare =
        build_binary(b, OP_ARITH_MINSI, task, build_binary(b, OP_ARITH_REMUI, count, launch.tasks));
    return build_add(b, for_lower(loop), build_add(b, whole, spare));
}

static void build_task(Builder *b, Launch launch, Value *task)
{
    const Dependences *found = launch.found;
    Map mapping = {0};
    for (int i = 0; i < launch.scratches.count; i++)
        if (launch.scratches.items[i])
            map_put(b->arena, &mapping, found->arrays.items[i].base,
                    build_accumulator(b, &found->arrays.items[i], launch.scratches.items[i], task));
    Value *lower = build_task_start(b, launch, task);
    Value *upper = build_task_start(b, launch, build_with_int(b, OP_ARITH_ADDI, task, 1));
    Values inits = {0};
    for (int i = 0; i < found->recurrences.count; i++) {
        Value *init = for_inits(found->loop).items[i];
        Recurrence recurrence = found->recurrences.items[i];
        PUSH(b->arena, inits,
             recurrence.kind != RECURRENCE_REDUCTION
                 ? init
                 : build_constant(b, combiner_identity(recurrence.combiner, init->type)));
    }
    Op *loop = clone_op(b, found->loop, &mapping);
    set_iterations(loop, lower, upper, inits);
    weaken_mark_to_reorder(loop, PARALLEL_ATTR);
    for (int i = 0; i < launch.partials.count; i++)
        build_store(b, loop->results.items[i], launch.partials.items[i], VALUES(task));
    build_op(b, (OpSpec){.code = OP_FUNC_RETURN});
}

/* Makes what a function's body uses from outside its arguments, and returns those values.
 * Constants and sizes are made again instead, so that later passes still know them. */
static Values capture(Op *function)
{
    Block *entry = op_block(function, 0);
    Builder start = builder_at_start(entry, function->loc);
    Map inside = {0};
    Values captured = {0};
    Ops ops = nested_ops(function);
    FOR_EACH (op, ops) {
        for (int i = 0; i < op->operands.count; i++) {
            Value *outer = op_operand(op, i), *inner = map_get(&inside, outer);
            if (is_defined_inside(outer, function))
                continue;
            if (!inner && (constant_of(outer) || defined_by(outer, OP_MEMREF_DIM))) {
                Op *again = clone_op(&start, outer->op, &(Map){0});
                start.before = again;
                PUSH(start.arena, ops, again);
                inner = op_result(again);
            } else if (!inner) {
                PUSH(start.arena, captured, outer);
                inner = add_block_arg(entry, outer->type);
            }
            map_put(start.arena, &inside, outer, inner);
            set_operand(op, i, inner);
        }
    }
    /* Constants go first, since a size that was remade later may use one too. */
    FOR_EACH_OP (op, entry)
        if (has_trait(op, TRAIT_CONSTANT))
            move_op(op, entry, entry->first);
    return captured;
}

static void launch_tasks(Builder *b, Launch launch)
{
    Context *ctx = b->ctx;
    Op *caller = enclosing_function(launch.found->loop);
    const char *name;
    int number = 0;
    do
        name = format(b->arena, "%s.task%d", op_text(caller, "sym_name"), number++);
    while (lookup_symbol(caller, name));

    Builder beside = builder_after(caller);
    beside.loc = b->loc;
    Op *function = build_op(
        &beside, (OpSpec){.code = OP_FUNC_FUNC,
                          .attrs = NAMED({"sym_name", string_attr(ctx, name)},
                                         {"sym_visibility", string_attr(ctx, "private")})});
    Block *entry = add_block(function, 0, TYPES(index_type(ctx)));
    Builder body = builder_in(function, 0);
    build_task(&body, launch, entry->args.items[0]);
    Values captured = capture(function), operands = VALUES(launch.tasks);
    set_attr(function, "function_type",
             type_attr(function_type(ctx, types_of(ctx, entry->args), NO_TYPES)));
    for (int i = 0; i < captured.count; i++) {
        Value *array = captured.items[i];
        if (is_memref(array->type))
            set_argument_attr(function, i + 1, NAME_ATTR, string_attr(ctx, array_name(array)));
        if (is_expected_in_cache(array))
            set_argument_attr(function, i + 1, CACHED_ATTR, unit_attr(ctx));
    }
    PUSH_ALL(b->arena, operands, captured);
    build_op(b, (OpSpec){.code = OP_VECIR_LAUNCH,
                         .operands = operands,
                         .attrs = NAMED({"callee", symbol_attr(ctx, name)})});
}

static Values merge_tasks(Builder *b, Launch launch)
{
    const Dependences *found = launch.found;
    Op *loop =
        build_for(b, build_index(b, 0), launch.tasks, build_index(b, 1), for_inits(found->loop));
    set_attr(loop, IMPLICIT_ATTR, unit_attr(b->ctx));
    set_attr(loop, FINAL_ATTR, unit_attr(b->ctx));
    Builder body = builder_in(loop, 0);
    Value *task = for_counter(loop);
    Values next = {0};
    for (int i = 0; i < launch.partials.count; i++) {
        Recurrence recurrence = found->recurrences.items[i];
        Value *partial = build_load(&body, launch.partials.items[i], VALUES(task));
        PUSH(b->arena, next,
             recurrence.kind != RECURRENCE_REDUCTION
                 ? partial
                 : build_combination(&body, recurrence.combiner, for_carried(loop).items[i],
                                     partial));
    }
    Builder later = build_when(&body, build_cmpi_with(&body, CMP_NE, task, 0));
    for (int i = 0; i < launch.scratches.count; i++)
        if (launch.scratches.items[i])
            merge_copy(&later, &found->arrays.items[i], launch.scratches.items[i], task);
    build_yield(&body, next);
    return loop->results;
}

static Value *build_buffer(Builder *b, Value *size, Type *element)
{
    return build_value(b, (OpSpec){.code = OP_MEMREF_ALLOC,
                                   .operands = VALUES(size),
                                   .results = TYPES(memref_type(INTS(DYNAMIC), element, NULL))});
}

static void run_on_threads(const Dependences *found)
{
    Builder b = builder_before(found->loop);
    Launch launch = {.found = found, .tasks = build_task_count(found, &b)};
    Values buffers = {0};
    FOR_EACH (result, found->loop->results)
        PUSH(b.arena, launch.partials, build_buffer(&b, launch.tasks, result->type));
    FOR_EACH (array, found->arrays) {
        Value *size = build_mul(&b, build_with_int(&b, OP_ARITH_ADDI, launch.tasks, -1),
                                build_copy_pitch(&b, array.base));
        PUSH(b.arena, launch.scratches,
             array.usage == USAGE_ACCUMULATE ? build_buffer(&b, size, array.base->type->element)
                                             : NULL);
        if (array.usage == USAGE_ACCUMULATE)
            report(
                LAST(array.accesses),
                "%s: each thread accumulates into a copy, unless the copies would cost more than "
                "they save",
                array_name(array.base));
    }
    launch_tasks(&b, launch);
    Values results = merge_tasks(&b, launch);
    PUSH_ALL(b.arena, buffers, launch.partials);
    PUSH_ALL(b.arena, buffers, launch.scratches);
    FOR_EACH (buffer, buffers)
        if (buffer)
            build_op(&b, (OpSpec){.code = OP_MEMREF_DEALLOC, .operands = VALUES(buffer)});
    replace_op(found->loop, results);
}

static void keep_on_one_thread(Op *loop, const char *reason)
{
    add_remark(loop->ctx, loop->loc, !op_attr(loop, OFFERED_ATTR),
               format(loop->ctx->arena, "this loop runs on one thread: %s", reason));
    weaken_mark_to_reorder(loop, PARALLEL_ATTR);
}

static void parallelize_loop(Op *loop)
{
    if (!is_counted(loop) || has_exit(loop)) {
        keep_on_one_thread(loop, is_op(loop, OP_SCF_WHILE) || has_exit(loop)
                                     ? "a break or a return can end it early"
                                     : "it does not count an index in steps of 1");
        return;
    }
    Version *version = begin_version(loop, NULL);
    hoist_checks(version);
    Dependences found = find_dependences(loop, true);
    FOR_EACH (array, found.arrays)
        if (array.usage > USAGE_OWN &&
            (array.usage != USAGE_ACCUMULATE || found.has_unseen_accesses ||
             !can_be_copied(array.base->type)))
            obstruct(&found, "%s", describe_conflict(&array));
    if (found.obstacle) {
        keep_on_one_thread(abandon_version(version), found.obstacle);
        return;
    }
    report(loop, "runs on threads, when there is enough work");
    set_attr(version->fallback, PARALLEL_ATTR, NULL);
    set_attr(version->fallback, FALLBACK_ATTR, unit_attr(loop->ctx));
    Builder entry = builder_before(loop);
    PUSH(entry.arena, version->conditions, build_dependence_tests(&entry, &found, 1));
    open_window(version);
    run_on_threads(&found);
    end_version(version, (Progress){.least = 1});
}

void parallelize(Op *module, const PassInput *input)
{
    Ops ops = may_hold(module, NAMES("scf.for", "scf.while")) ? nested_ops(module) : (Ops){0};
    FOR_EACH (op, ops) {
        if (!op->block || !is_loop(op) || !op_attr(op, PARALLEL_ATTR))
            continue;
        if (op_attr(op, OFFERED_ATTR) && (input->target->shows_lanes || has_little_work(op))) {
            weaken_mark_to_reorder(op, PARALLEL_ATTR);
            continue;
        }
        Ops inside = nested_ops(op);
        FOR_EACH (inner, inside) {
            if (op_attr(inner, PARALLEL_ATTR)) {
                report(inner, "a threaded loop inside another runs on that one's threads");
                weaken_mark_to_reorder(inner, PARALLEL_ATTR);
            }
        }
        parallelize_loop(op);
    }
}
