/* for x: for c in range(3): out[x, c] = f(a[x + 1, c])  ->  for t: out[t] = f(a[t + 3])
 *
 * The iterations keep their order. With the arrays' last two axes merged, the accesses are
 * consecutive, and need no shuffles. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/scalar.h"

typedef struct {
    Op *outer, *inner;
    int64_t length; /* of a row */
} Nest;

static bool are_same(Values xs, Values ys)
{
    bool same = xs.count == ys.count;
    for (int i = 0; same && i < xs.count; i++)
        same = xs.items[i] == ys.items[i];
    return same;
}

static bool find_nest(Op *outer, Nest *nest)
{
    Op *inner = op_block(outer, 0)->last->prev;
    *nest = (Nest){.outer = outer, .inner = inner};
    if (!is_counted(outer) || !inner || !get_trip_count(inner, &nest->length) || nest->length < 2 ||
        !is_constant_int(for_lower(inner), 0) || !are_same(for_inits(inner), for_carried(outer)) ||
        !are_same(inner->results, yielded(outer, 0)) || has_exit(inner))
        return false;
    FOR_EACH (carried, for_carried(outer))
        if (!has_one_use(carried))
            return false;
    for (Op *op = inner->prev; op; op = op->prev)
        if (!is_speculatable(op))
            return false;
    Attr *marks[] = {op_attr(outer, LANES_ATTR), op_attr(inner, LANES_ATTR)};
    return (!marks[0] || marks[0]->kind == ATTR_UNIT) && (!marks[1] || marks[1]->kind == ATTR_UNIT);
}

static Form unchecked_form(Value *index)
{
    return form_of(unchecked_index(index));
}

/* Whether the access is [..., x + d, c] in an array whose rows have the inner loop's length. */
static bool goes_along_rows(const Nest *nest, const Op *access, Form (*read)(Value *))
{
    Values indices = access_indices(access);
    Type *type = access_base(access)->type;
    int64_t distance;
    if (indices.count < 2 || type->layout || LAST(type->shape) != nest->length ||
        is_defined_inside(access_base(access), nest->outer) ||
        !get_distance(read(LAST(indices)), form_of(for_counter(nest->inner)), &distance) ||
        distance != 0)
        return false;
    Form shift =
        form_difference(read(indices.items[indices.count - 2]), form_of(for_counter(nest->outer)));
    FOR_EACH_ATOM (atom, shift)
        if (atom == for_counter(nest->outer) || atom == for_counter(nest->inner))
            return false;
    return true;
}

bool may_be_collapsed(Op *inner)
{
    Nest nest;
    if (!is_counted(parent_op(inner)) || !find_nest(parent_op(inner), &nest) || nest.inner != inner)
        return false;
    Ops ops = nested_ops(inner);
    FOR_EACH (op, ops)
        if ((is_load(op) || is_store(op)) && goes_along_rows(&nest, op, unchecked_form))
            return true;
    return false;
}

/* Whether `value`, which follows from a counter, ends up only in the last two indices of accesses.
 */
static bool only_picks_in_rows(const Nest *nest, const Value *value)
{
    FOR_EACH_USE (use, value) {
        Op *user = use->user;
        bool is_linear =
            is_int_cast(user) || is_op(user, OP_ARITH_ADDI) || is_op(user, OP_ARITH_SUBI);
        if (is_load(user) || is_store(user) ? use_position(use) < user->operands.count - 2 ||
                                                  !goes_along_rows(nest, user, form_of)
                                            : !is_linear || op_result(user)->type->width != 64 ||
                                                  !only_picks_in_rows(nest, op_result(user)))
            return false;
    }
    return true;
}

static Value *with_rows_merged(Builder *b, Value *array)
{
    Layout layout = build_layout(b, array);
    Value *length = LAST(layout.sizes);
    layout.sizes.count--;
    layout.strides.count--;
    LAST(layout.sizes) = build_mul(b, LAST(layout.sizes), length);
    LAST(layout.strides) = build_index(b, 1);
    return build_view(b, layout);
}

static void move_to_view(const Nest *nest, Op *access, Value *view, Value *position)
{
    Builder b = builder_before(access);
    Values given = access_indices(access), indices = SLICE(given, 0, given.count - 2);
    Form shift =
        form_difference(form_of(given.items[given.count - 2]), form_of(for_counter(nest->outer)));
    PUSH(b.arena, indices,
         build_add(&b, position, build_form(&b, form_scaled(shift, nest->length), NULL)));
    if (is_store(access))
        build_store(&b, op_named(access, "value"), view, indices);
    replace_op_with(access, is_load(access) ? build_load(&b, view, indices) : NULL);
}

static Ops accesses_along_rows(const Nest *nest)
{
    Ops ops = nested_ops(nest->inner), accesses = {0};
    FOR_EACH (op, ops)
        if ((is_load(op) || is_store(op)) && goes_along_rows(nest, op, form_of))
            PUSH(op->ctx->arena, accesses, op);
    return accesses;
}

bool can_collapse(Op *outer)
{
    Nest nest;
    if (!find_nest(outer, &nest) || !only_picks_in_rows(&nest, for_counter(outer)) ||
        !only_picks_in_rows(&nest, for_counter(nest.inner)))
        return false;
    /* If an access always runs, the bounds are those of an array, and cannot overflow. */
    bool always_runs = false;
    Ops accesses = accesses_along_rows(&nest);
    FOR_EACH (access, accesses) {
        always_runs |= parent_op(access) == nest.inner;
        /* All accesses to an array must go through its one view, or the dependence analysis would
         * take them for accesses to different arrays. */
        FOR_EACH_USE (use, access_base(access))
            if (is_inside(use->user, outer) && ((!is_load(use->user) && !is_store(use->user)) ||
                                                !goes_along_rows(&nest, use->user, form_of)))
                return false;
    }
    return always_runs;
}

void collapse_loops(Version *version)
{
    Op *outer = version->loop;
    Nest nest;
    find_nest(outer, &nest);
    Ops accesses = accesses_along_rows(&nest);
    Builder b = builder_before(version->driver);
    Map views = {0};
    FOR_EACH (access, accesses)
        if (!map_get(&views, access_base(access)))
            map_put(b.arena, &views, access_base(access),
                    with_rows_merged(&b, access_base(access)));
    b = builder_before(outer);

    /* The inner loop takes over the whole range, and the outer one's counter falls out of use. */
    Op *inner = nest.inner;
    Value *start = build_with_int(&b, OP_ARITH_MULI, for_lower(outer), nest.length);
    Value *end = build_binary(&b, OP_ARITH_MAXSI, for_lower(outer), for_upper(outer));
    end = build_with_int(&b, OP_ARITH_MULI, end, nest.length);
    FOR_EACH (access, accesses)
        move_to_view(&nest, access, map_get(&views, access_base(access)), for_counter(inner));
    report(inner, "is collapsed into the loop at %s, whose rows follow each other", line_of(outer));
    /* The inner loop's marks, and what is known of its counter, hold for only one row. */
    inner->attrs = outer->attrs;
    set_attr(inner, LONG_ATTR, unit_attr(b.ctx));
    version->known = (Forms){0};
    inner->loc = outer->loc;
    Values args = VALUES(for_lower(outer));
    PUSH_ALL(b.arena, args, for_inits(outer));
    replace_op(outer, inline_block(op_block(outer, 0), outer, args));
    set_iterations(inner, start, end, NO_VALUES);
    version->loop = inner;
    version->iterations_each = nest.length;
    clean_up_loop(inner);
}
