/* Recognizes the nests that stage_rows.c can rebuild. Finding out changes no IR. */
#include "dialect/memref/memref.h"
#include "transform/loops/dependence.h"
#include "transform/loops/loops.h"
#include "transform/loops/stage_rows.h"

enum { MOST_BUFFERS = 3 };

/* For a row length such as p[i + 1] - p[i], where i is the counter: the load with this sign, or
 * NULL. */
static Op *find_bound(const Version *version, Form length, int sign)
{
    FOR_EACH (term, length) {
        Op *load = term.atoms[0]->op;
        if (term.coefficient != sign || term.atoms[1] || !is_load(load) ||
            parent_op(load) != version->loop || access_indices(load).count != 1 ||
            is_defined_inside(access_base(load), version->loop))
            continue;
        Form shift = form_difference(form_of(access_indices(load).items[0]),
                                     form_of(for_counter(version->loop)));
        if (is_invariant_form(shift, version->loop, NULL) && is_known_in_range(version, load))
            return load;
    }
    return NULL;
}

static bool find_bounds(const Version *version, Rows *rows)
{
    Form lower = form_of(for_lower(rows->inner));
    Form length = form_difference(form_of(for_upper(rows->inner)), lower);
    rows->start = find_bound(version, length, -1);
    rows->end = find_bound(version, length, 1);
    int64_t distance;
    if (length.count != 2 || length.constant != 0 || !rows->start || !rows->end)
        return false;
    rows->entry = form_sum(form_difference(form_of(for_counter(rows->inner)), lower),
                           signed_form_of(op_result(rows->start)));
    return !rows->entry.is_lost && access_base(rows->start) == access_base(rows->end) &&
           get_distance(form_of(access_indices(rows->end).items[0]),
                        form_of(access_indices(rows->start).items[0]), &distance) &&
           distance == 1;
}

bool get_entry_offset(const Rows *rows, Value *value, Form *offset)
{
    if (!is_integer(value->type) || value->type->width != 64)
        return false;
    *offset = form_difference(form_of(value), rows->entry);
    return is_invariant_form(*offset, rows->outer, NULL);
}

static bool is_same_in_any_row(const Rows *rows, Value *value)
{
    Form offset;
    return !is_defined_inside(value, rows->outer) || map_get(&rows->shared, value->op) ||
           get_entry_offset(rows, value, &offset);
}

/* Collects the inner loop's ops that do not depend on the row. Returns whether one of them gathers,
 * and every op that may fail is among them. */
static bool find_shared_ops(Rows *rows)
{
    bool gathers = false;
    Form offset;
    FOR_EACH_OP (op, op_block(rows->inner, 0)) {
        bool is_check = (is_op(op, OP_VECIR_INDEX) || is_op(op, OP_VECIR_CHECK)) &&
                        !is_vector(op_operand(op, 0)->type);
        bool is_shared = is_check || is_load(op) || (!op->regions.count && is_speculatable(op));
        FOR_EACH (operand, op->operands)
            is_shared = is_shared && is_same_in_any_row(rows, operand);
        if (is_shared)
            map_put(op->ctx->arena, &rows->shared, op, op);
        else if (op->regions.count || is_load(op) ||
                 (effects_of(op) && !is_store(op) && !is_op(op, OP_SCF_YIELD)))
            return false;
        Values indices = is_load(op) ? access_indices(op) : NO_VALUES;
        FOR_EACH (index, indices) {
            Value *given = unchecked_index(index);
            gathers |=
                is_defined_inside(given, rows->inner) && !get_entry_offset(rows, given, &offset);
        }
    }
    return gathers;
}

/* Finds where `value` comes from in a row: from a buffer, or from ops that the row keeps. */
static bool trace_to_buffers(Rows *rows, Value *value)
{
    Op *op = value->op;
    Form offset;
    if (!op || !is_inside(op, rows->inner) || map_get(&rows->kept, op))
        return true;
    map_put(op->ctx->arena, &rows->kept, op, op);
    if (map_get(&rows->shared, op) && is_number(value->type) && !is_bool(value->type) &&
        !get_entry_offset(rows, value, &offset)) {
        PUSH(op->ctx->arena, rows->staged, value);
        return rows->staged.count <= MOST_BUFFERS;
    }
    FOR_EACH (operand, op->operands)
        if (!trace_to_buffers(rows, operand))
            return false;
    return has_trait(op, TRAIT_ELEMENTWISE | TRAIT_CONSTANT);
}

int total_stored_by(const Rows *rows, const Op *store)
{
    for (int i = 1; i < store->operands.count; i++)
        if (is_defined_inside(op_operand(store, i), rows->inner))
            return -1;
    for (int i = 0; i < rows->inner->results.count; i++)
        if (yielded(rows->inner, 0).items[i] == op_named(store, "value"))
            return i;
    return -1;
}

static bool find_stores(Rows *rows)
{
    Ops ops = nested_ops(rows->outer);
    FOR_EACH (op, ops) {
        if (!is_store(op) && has_trait(op, TRAIT_WRITES))
            return false;
        if (!is_store(op))
            continue;
        if (is_defined_inside(access_base(op), rows->outer) ||
            (is_inside(op, rows->inner) && total_stored_by(rows, op) < 0))
            return false;
        FOR_EACH (load, ops) {
            if (!is_load(load) || (load != rows->end && !is_inside(load, rows->inner)) ||
                are_plainly_apart(access_base(op), access_base(load)))
                continue;
            if (access_base(op) == access_base(load))
                return false;
            add_overlap_test(&rows->overlaps,
                             (OverlapTest){access_base(op), access_base(load), false});
        }
    }
    return true;
}

static bool reduces_in_simd(const Rows *rows)
{
    Builder b = builder_before(rows->inner);
    Op *trial = clone_op(&b, rows->inner, &(Map){0});
    FOR_EACH_OP (op, op_block(trial, 0))
        if (is_store(op))
            erase_op(op);
    Recurrences all = find_recurrences(trial);
    bool reduces = all.count > 0;
    FOR_EACH (one, all)
        reduces &= one.kind != RECURRENCE_OTHER && one.kind <= RECURRENCE_CHOICE &&
                   (!one.depends_on_order || may_reorder(trial));
    erase_op(trial);
    return reduces;
}

/* A chunk of several registers takes as long to mask and reduce as the row takes as scalar code. */
static bool fits_a_register(const Rows *rows, const Target *target)
{
    FOR_EACH (value, rows->staged)
        if (NARROW_CHUNK * value->type->width > target->vector_bits)
            return false;
    return true;
}

bool find_rows(const Version *version, const Target *target, Rows *rows)
{
    Ops loops = outermost_loops_in(version->loop);
    *rows = (Rows){.outer = version->loop, .inner = loops.count == 1 ? loops.items[0] : NULL};
    Attr *mark = rows->inner ? op_attr(rows->inner, LANES_ATTR) : NULL;
    if (!is_counted(rows->inner) || parent_op(rows->inner) != rows->outer ||
        op_attr(rows->inner, FINAL_ATTR) || (mark && mark->kind != ATTR_UNIT) ||
        !find_bounds(version, rows) || !find_shared_ops(rows))
        return false;
    FOR_EACH (next, yielded(rows->inner, 0))
        if (!trace_to_buffers(rows, next))
            return false;
    return rows->staged.count > 0 && fits_a_register(rows, target) && find_stores(rows) &&
           reduces_in_simd(rows);
}
