/* Short rows of many lengths, which follow each other as in a CSR matrix. A scalar loop mispredicts
 * where each row ends, and a chunk would gather mostly for lanes that are off. So what does not
 * depend on the row is staged in buffers, regardless of rows, and a row is mostly one chunk:
 *
 *     for i:                                 for i:
 *         for j in p[i]..p[i + 1]:    ->         if the row is not in buffer:
 *             s += a[j] * x[k[j]]                    for j in p[i]..p[i] + 1024:
 *                                                        buffer[j - base] = a[j] * x[k[j]]
 *                                                for j in p[i]..p[i + 1]:
 *                                                    s += buffer[j - base]
 *
 * Filling the buffers runs ahead of the program, so it raises nothing. If a check fails, they count
 * as empty, and the row goes through the loop as it was. */
#include "transform/loops/stage_rows.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/checks/checks.h"
#include "transform/loops/loops.h"

enum { BUFFER_LENGTH = 1024, FEWEST_ROWS = 64, LONGEST_MEAN_ROW = 20 };

/* Filling the buffers. */

static Value *as_index(Builder *b, Value *integer)
{
    return build_int_cast(b, integer, index_type(b->ctx), false);
}

/* Even without bounds checks: the program may stop before it comes to these entries. */
static void check_load(Op *load)
{
    Builder b = builder_before(load);
    Values indices = access_indices(load);
    for (int d = 0; d < indices.count; d++) {
        Op *check = defined_by(indices.items[d], OP_VECIR_INDEX);
        if (check && check->block == load->block)
            set_attr(check, "check", unit_attr(b.ctx));
        else
            set_operand(
                load, 1 + d,
                check_index(&b, indices.items[d], build_dim(&b, access_base(load), d), NULL, d));
    }
}

static Op *build_filling(Builder *b, const Rows *rows, Values buffers, Value *base, Value *count)
{
    Op *loop = build_for(b, build_index(b, 0), count, build_index(b, 1), NO_VALUES);
    Builder body = builder_in(loop, 0);
    Value *slot = for_counter(loop), *entry = build_add(&body, base, slot);
    Map copies = {0};
    Form offset;
    FOR_EACH_OP (op, op_block(rows->inner, 0)) {
        if (!map_get(&rows->shared, op))
            continue;
        FOR_EACH (operand, op->operands) {
            if (!get_entry_offset(rows, operand, &offset))
                continue;
            Value *position = build_add(&body, entry, build_form(&body, offset, NULL));
            map_put(b->arena, &copies, operand,
                    build_int_cast(&body, position, operand->type, false));
        }
        Op *copy = clone_op(&body, op, &copies);
        if (is_load(copy))
            check_load(copy);
    }
    for (int i = 0; i < buffers.count; i++)
        build_store(&body, mapped(&copies, rows->staged.items[i]), buffers.items[i], VALUES(slot));
    build_yield(&body, NO_VALUES);
    clean_up_loop(loop);
    return loop;
}

static void give_up_unless(Builder *b, Value *passes)
{
    build_guard(b, passes, VALUES(build_index(b, 0)));
}

static void give_up_on_bad_index(Op *check)
{
    Builder b = builder_before(check);
    Type *type = op_result(check)->type;
    Value *index = build_int_cast(&b, op_named(check, "index"), type, op_attr(check, "unsigned"));
    Value *size = build_int_cast(&b, op_named(check, "size"), type, false), *is_in_range;
    Op *branch = build_cold_if(&b, build_cmpi(&b, CMP_UGE, index, size), TYPES(type));
    Builder odd = builder_in(branch, 0), usual = builder_in(branch, 1);
    Value *wrapped = build_wrapped_index(&odd, check, &is_in_range);
    give_up_unless(&odd, is_in_range);
    build_yield(&odd, VALUES(wrapped));
    build_yield(&usual, VALUES(index));
    replace_op(check, branch->results);
}

void give_up_on_errors(const Staging *staging)
{
    Ops ops = nested_ops(staging->attempt);
    FOR_EACH (op, ops) {
        Builder b = builder_before(op);
        if (is_op(op, OP_VECIR_INDEX) && op_attr(op, "check")) {
            give_up_on_bad_index(op);
        } else if (is_op(op, OP_VECIR_CHECK)) {
            give_up_unless(&b, op_named(op, "condition"));
            erase_op(op);
        }
    }
}

/* Running a row. */

static Op *build_row(Builder *b, const Rows *rows, Values buffers, Value *base, int width)
{
    Op *inner = rows->inner;
    Value *start = as_index(b, op_result(rows->start)), *end = as_index(b, op_result(rows->end));
    Op *loop = build_for(b, start, end, for_step(inner), for_inits(inner));
    if (may_reorder(inner))
        set_attr(loop, REORDER_ATTR, unit_attr(b->ctx));
    set_attr(loop, WIDTH_ATTR, int_attr(int_type(b->ctx, 64), width));
    Builder body = builder_in(loop, 0);
    Map copies = {0};
    map_values(b->arena, &copies, for_carried(inner), for_carried(loop));
    map_put(b->arena, &copies, for_counter(inner),
            build_add(&body, for_counter(loop), build_sub(&body, for_lower(inner), start)));
    Value *slot = build_sub(&body, for_counter(loop), base);
    for (int i = 0; i < buffers.count; i++)
        map_put(b->arena, &copies, rows->staged.items[i],
                build_load(&body, buffers.items[i], VALUES(slot)));
    FOR_EACH_OP (op, op_block(inner, 0))
        if (map_get(&rows->kept, op) && !map_get(&copies, op_result(op)))
            clone_op(&body, op, &copies);
    build_yield(&body, all_mapped(b->arena, &copies, yielded(inner, 0)));

    FOR_EACH_OP (op, op_block(inner, 0)) {
        if (!is_store(op))
            continue;
        Builder some = build_when(b, build_cmpi(b, CMP_SLT, start, end));
        build_store(&some, loop->results.items[total_stored_by(rows, op)], access_base(op),
                    access_indices(op));
    }
    return loop;
}

/* Whether it pays. */

static Value *load_bound(Builder *b, const Rows *rows, const Op *bound, Value *row)
{
    Map at_row = {0};
    map_put(b->arena, &at_row, for_counter(rows->outer), row);
    Value *index = build_form(b, form_of(access_indices(bound).items[0]), &at_row);
    return as_index(b, build_load(b, access_base(bound), VALUES(index)));
}

/* Of the rows from `first` to `last`, both included. */
static Value *count_entries(Builder *b, const Rows *rows, Value *first, Value *last)
{
    return build_sub(b, load_bound(b, rows, rows->end, last),
                     load_bound(b, rows, rows->start, first));
}

static Value *build_mean_is_at_most(Builder *b, const Rows *rows, int64_t length)
{
    Value *lower = for_lower(rows->outer), *upper = for_upper(rows->outer);
    Value *entries = count_entries(b, rows, lower, build_with_int(b, OP_ARITH_ADDI, upper, -1));
    return build_cmpi(b, CMP_ULE, entries,
                      build_with_int(b, OP_ARITH_MULI, build_sub(b, upper, lower), length));
}

/* The CPU foresees the ends of rows of one length, as a grid gives them. */
static Value *build_lengths_vary(Builder *b, const Rows *rows, Value *middle)
{
    enum { SAMPLE = 16, FEWEST_CHANGES = 6 };
    Op *loop = build_for(b, middle, build_with_int(b, OP_ARITH_ADDI, middle, SAMPLE),
                         build_index(b, 1), VALUES(build_index(b, 0)));
    set_attr(loop, FINAL_ATTR, unit_attr(b->ctx));
    set_attr(loop, BRIEF_ATTR, unit_attr(b->ctx));
    Builder body = builder_in(loop, 0);
    Value *row = for_counter(loop), *next = build_with_int(&body, OP_ARITH_ADDI, row, 1);
    Value *changes = build_cmpi(&body, CMP_NE, count_entries(&body, rows, row, row),
                                count_entries(&body, rows, next, next));
    build_yield(&body, VALUES(build_add(&body, for_carried(loop).items[0],
                                        build_int_cast(&body, changes, row->type, true))));
    return build_cmpi_with(b, CMP_SGE, op_result(loop), FEWEST_CHANGES);
}

Value *build_staging_pays(const Rows *rows)
{
    Builder b = builder_before(rows->outer);
    Value *lower = for_lower(rows->outer), *upper = for_upper(rows->outer);
    Value *count = build_sub(&b, upper, lower);
    Op *branch = build_if(&b,
                          build_and(&b, build_cmpi(&b, CMP_SLT, lower, upper),
                                    build_cmpi_with(&b, CMP_SGE, count, FEWEST_ROWS)),
                          TYPES(bool_type(b.ctx)));
    Builder many = builder_in(branch, 0), few = builder_in(branch, 1);
    Value *are_short = build_mean_is_at_most(&many, rows, LONGEST_MEAN_ROW);
    Value *middle = build_add(&many, lower, build_with_int(&many, OP_ARITH_SHRUI, count, 1));
    build_yield(&many,
                VALUES(build_and(&many, are_short, build_lengths_vary(&many, rows, middle))));
    build_yield(&few, VALUES(build_bool(&few, false)));
    return op_result(branch);
}

/* The new nest. */

/* The first entry that the buffers hold, how many they hold, and whether the current row is among
 * those. */
enum { HELD_BASE, HELD_COUNT, HELD_ROW };

static Value *build_holds_row(Builder *b, Values held, Value *start, Value *end)
{
    Value *base = held.items[HELD_BASE], *count = held.items[HELD_COUNT];
    return build_and(b, build_cmpi(b, CMP_ULE, build_sub(b, start, base), count),
                     build_cmpi(b, CMP_ULE, build_sub(b, end, base), count));
}

static Values build_refill(Builder *b, const Rows *rows, Values buffers, Value *horizon,
                           Staging *staging)
{
    Value *start = as_index(b, op_result(rows->start)), *end = as_index(b, op_result(rows->end));
    Value *fits = build_cmpi_with(b, CMP_ULE, build_sub(b, end, start), BUFFER_LENGTH);
    Op *branch =
        build_if(b, build_and(b, fits, build_cmpi(b, CMP_SLT, start, horizon)), TYPES(start->type));
    Builder due = builder_in(branch, 0), futile = builder_in(branch, 1);
    Value *count =
        build_with_int(&due, OP_ARITH_MINUI, build_sub(&due, horizon, start), BUFFER_LENGTH);
    staging->attempt = build_attempt(&due, TYPES(count->type));
    Builder attempt = builder_in(staging->attempt, 0);
    PUSH(b->arena, staging->loops, build_filling(&attempt, rows, buffers, start, count));
    build_vecir_yield(&attempt, VALUES(count));
    build_yield(&due, staging->attempt->results);
    build_yield(&futile, VALUES(build_index(&futile, 0)));
    Values held = VALUES(start, op_result(branch));
    return joined(b->arena, held, VALUES(build_holds_row(b, held, start, end)));
}

Staging stage_rows(const Rows *rows)
{
    Op *outer = rows->outer, *inner = rows->inner;
    Builder b = builder_before(outer);
    Value *horizon =
        load_bound(&b, rows, rows->end, build_with_int(&b, OP_ARITH_ADDI, for_upper(outer), -1));
    Value *are_narrow = build_mean_is_at_most(&b, rows, NARROW_CHUNK - 1);
    Values buffers = {0}, held = {0};
    FOR_EACH (value, rows->staged)
        PUSH(b.arena, buffers, build_stack_buffer(&b, INTS(BUFFER_LENGTH), value->type));
    for (int i = 0; i < HELD_ROW; i++) {
        add_operand(outer, build_index(&b, 0));
        add_result(outer, horizon->type);
        PUSH(b.arena, held, add_block_arg(op_block(outer, 0), horizon->type));
    }

    b = builder_before(inner);
    Staging staging = {.progress = {.least = FEWEST_ROWS}};
    Value *is_held = build_holds_row(&b, held, as_index(&b, op_result(rows->start)),
                                     as_index(&b, op_result(rows->end)));
    PUSH(b.arena, held, build_bool(&b, true));
    Op *update = build_if(&b, is_held, types_of(b.ctx, held));
    Builder hit = builder_in(update, 0), miss = builder_in(update, 1);
    build_yield(&hit, held);
    build_yield(&miss, build_refill(&miss, rows, buffers, horizon, &staging));
    held = update->results;
    for (int i = 0; i < HELD_ROW; i++)
        add_operand(op_block(outer, 0)->last, held.items[i]);

    Builder staged = build_alternative(inner, held.items[HELD_ROW]);
    Op *by_width = build_if(&staged, are_narrow, types_of(b.ctx, inner->results));
    for (int i = 0; i < 2; i++) {
        Builder one = builder_in(by_width, i);
        Op *row = build_row(&one, rows, buffers, held.items[HELD_BASE], NARROW_CHUNK << i);
        build_yield(&one, row->results);
        PUSH(b.arena, staging.loops, row);
    }
    build_yield(&staged, by_width->results);
    set_attr(inner, FINAL_ATTR, unit_attr(b.ctx));
    report(inner,
           "is staged if the rows are short and differ in length: %d entries are gathered at a "
           "time, and each row is reduced in SIMD",
           BUFFER_LENGTH);
    return staging;
}
