/* A new array starts as zeros, even from np.empty, so that no program sees what memory held before.
 * That is needless if every element is stored before any could be read. An error on the way frees
 * the array unseen. */
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/dependence.h"
#include "transform/loops/loops.h"
#include "transform/passes.h"

enum { LONGEST_SPELLED_AXIS = 8, MOST_STEPS = 4000, MOST_USES = 200 };

/* Some of an array's elements: those whose index along each fixed axis has the given form. */
typedef struct {
    Value *array;
    Form *indices;
    bool *is_fixed;
    int steps;
} Part;

/* No fixed index is negative, so a check gives it back as it is, or raises. */
static bool stores_element(const Part *part, const Op *op)
{
    if (!is_store(op) || access_base(op) != part->array)
        return false;
    Values indices = access_indices(op);
    for (int d = 0; d < indices.count; d++) {
        Value *index = unchecked_index(indices.items[d]);
        if (!part->is_fixed[d] || index->type->width != 64 ||
            !same_form(form_of(index), part->indices[d]))
            return false;
    }
    return true;
}

static bool stores_all(Part *part, Op *first, const Op *end);

static bool stores_all_at(Part *part, int axis, Form index, Op *first, const Op *end)
{
    part->is_fixed[axis] = true;
    part->indices[axis] = index;
    bool does = stores_all(part, first, end);
    part->is_fixed[axis] = false;
    return does;
}

static bool op_stores_all(Part *part, Op *op)
{
    if (is_op(op, OP_SCF_IF))
        return op_block(op, 1) && stores_all(part, op_block(op, 0)->first, NULL) &&
               stores_all(part, op_block(op, 1)->first, NULL);
    if (!is_counted(op) || !is_constant_int(for_lower(op), 0))
        return stores_element(part, op);
    for (int d = 0; d < rank_of(part->array->type); d++)
        if (!part->is_fixed[d] &&
            same_form(form_of(for_upper(op)), size_form(part->array, d, op)) &&
            stores_all_at(part, d, form_of(for_counter(op)), op_block(op, 0)->first, NULL))
            return true;
    return false;
}

/* Whether the ops from `first` up to `end` surely store each element of the part. */
static bool stores_all(Part *part, Op *first, const Op *end)
{
    for (Op *op = first; op != end && part->steps++ < MOST_STEPS && !has_exit(op); op = op->next)
        if (op_stores_all(part, op))
            return true;
    /* A short axis may be spelled out, as in out[i, 0], out[i, 1] = x, y. */
    for (int d = 0; d < rank_of(part->array->type) && part->steps < MOST_STEPS; d++) {
        int64_t size, index = 0;
        if (part->is_fixed[d] || !get_constant_form(size_form(part->array, d, first), &size) ||
            size > LONGEST_SPELLED_AXIS)
            continue;
        while (index < size && stores_all_at(part, d, constant_form(index), first, end))
            index++;
        return index >= size;
    }
    return false;
}

static bool may_see_zeros(Value *array, Op *user)
{
    if (!is_load(user))
        return !is_store(user) && !is_op(user, OP_MEMREF_DIM) && !is_op(user, OP_VECIR_DISJOINT);
    FOR_EACH_USE (use, array)
        if (is_store(use->user) && have_same_element(use->user, user) && precedes(use->user, user))
            return false;
    return true;
}

static bool needs_zeros(Op *allocation)
{
    Arena *arena = allocation->ctx->arena;
    Value *array = op_result(allocation);
    int uses = 0, rank = rank_of(array->type);
    FOR_EACH_USE (use, array)
        if (uses++ > MOST_USES)
            return true;
    Map readers = {0};
    FOR_EACH_USE (use, array) {
        Op *reader = ancestor_in(use->user, allocation->block);
        if (reader && may_see_zeros(array, use->user))
            map_put(arena, &readers, reader, reader);
    }
    Op *end = allocation->next;
    for (int steps = 0; end->next && !map_get(&readers, end) && steps < MOST_STEPS; steps++)
        end = end->next;
    Part part = {array, NEW_ARRAY(arena, Form, rank), NEW_ARRAY(arena, bool, rank), 0};
    return array->type->layout || !stores_all(&part, allocation->next, end);
}

void skip_zeroing(Op *module, const PassInput *input)
{
    (void)input;
    Ops ops = may_hold(module, NAMES("memref.alloc")) ? nested_ops(module) : (Ops){0};
    FOR_EACH (op, ops)
        if (is_op(op, OP_MEMREF_ALLOC) && !op_attr(op, SCRATCH_ATTR) && op->next &&
            !needs_zeros(op))
            set_attr(op, SCRATCH_ATTR, unit_attr(op->ctx));
}
