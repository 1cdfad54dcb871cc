#include "transform/loops/version.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/vecir.h"
#include "transform/loops/loops.h"

/* What the driver carries, and what its branch gives, before the loop's own values. */
enum { DRIVER_NEXT, DRIVER_STRETCH, DRIVER_VALUES };
enum { BRANCH_NEXT, BRANCH_STOP, BRANCH_STRETCH, BRANCH_VALUES };

enum { MOST_KNOWN = 200, LONGEST_STRETCH = 4096 };

static Values after_prefix(Values values, int prefix)
{
    return SLICE(values, prefix, values.count);
}

Version *begin_version(Op *loop, Version *outer)
{
    Builder b = builder_after(loop);
    Version *version = NEW(b.arena, Version);
    *version = (Version){.outer = outer, .loop = loop, .iterations_each = 1};
    version->fallback = clone_op(&b, loop, &version->in_fallback);
    for (int i = 0; i < loop->results.count; i++)
        replace_uses(loop->results.items[i], version->fallback->results.items[i]);
    if (outer)
        PUSH_ALL(b.arena, version->known, outer->known);
    int64_t lower;
    if (get_constant_int(for_lower(loop), &lower))
        add_known(version, form_difference(form_of(for_counter(loop)), constant_form(lower)));
    if (!get_trip_count(loop, &version->trips))
        version->trips = INT64_MAX;
    return version;
}

Proof begin_proof(const Version *version)
{
    return (Proof){.loop = version->loop, .known = version->known};
}

/* Of two forms that differ by a constant only the lesser is kept: if it is >= 0, so is the
 * other. */
static void keep_least(Arena *arena, Forms *forms, Form form)
{
    int64_t distance;
    for (int i = 0; i < forms->count; i++) {
        if (get_distance(form, forms->items[i], &distance)) {
            forms->items[i] = distance < 0 ? form : forms->items[i];
            return;
        }
    }
    PUSH(arena, *forms, form);
}

void add_known(Version *version, Form fact)
{
    if (!fact.is_lost && version->known.count < MOST_KNOWN)
        keep_least(version->loop->ctx->arena, &version->known, fact);
}

void add_known_of_copy(Version *version, Forms facts, const Map *copies)
{
    FOR_EACH (fact, facts) {
        Form copy = constant_form(fact.constant);
        FOR_EACH (term, fact) {
            Form product = constant_form(term.coefficient);
            for (int i = 0; i < MOST_FACTORS && term.atoms[i]; i++)
                product = form_product(product, signed_form_of(mapped(copies, term.atoms[i])));
            copy = form_sum(copy, product);
        }
        add_known(version, copy);
    }
}

static void keep_largest(Arena *arena, TermList *terms, Term term)
{
    term.coefficient = abs_int(term.coefficient);
    for (int i = 0; i < terms->count; i++) {
        Term *other = &terms->items[i];
        if (have_same_atoms(other, &term)) {
            other->coefficient = max_int(other->coefficient, term.coefficient);
            return;
        }
    }
    PUSH(arena, *terms, term);
}

void accept_proof(Version *version, const Proof *proof)
{
    Arena *arena = version->loop->ctx->arena;
    FOR_EACH (test, proof->tests) {
        keep_least(arena, &version->tests, test);
        add_known(version, test);
    }
    FOR_EACH (term, proof->small)
        keep_largest(arena, &version->small, term);
}

Form size_form(Value *array, int dimension, Op *place)
{
    Ints shape = array->type->shape;
    if (shape.items[dimension] != DYNAMIC)
        return constant_form(shape.items[dimension]);
    if (is_op(array->op, OP_MEMREF_ALLOC))
        return form_of(op_operand(array->op, ints_count(SLICE(shape, 0, dimension), DYNAMIC)));
    Value *first = NULL;
    FOR_EACH_USE (use, array)
        if (is_op(use->user, OP_MEMREF_DIM) &&
            is_constant_int(op_operand(use->user, 1), dimension) &&
            precedes(use->user, first ? first->op : place))
            first = op_result(use->user);
    return first ? form_of(first) : (Form){.is_lost = true};
}

bool is_known_in_range(const Version *version, Op *access)
{
    Values indices = access_indices(access);
    for (int d = 0; d < indices.count; d++) {
        Value *given = indices.items[d];
        Form index = form_of(given), size = size_form(access_base(access), d, access);
        if (is_checked_index(given) && same_form(signed_form_of(op_named(given->op, "size")), size))
            continue;
        if (!is_known(version->known, index) ||
            !is_known(version->known, form_plus(form_difference(size, index), -1)))
            return false;
    }
    return true;
}

/* Entry tests. */

static bool is_visible_on_entry(const Version *version, const Value *array)
{
    return !array || !is_defined_inside(array, version->driver ? version->driver : version->loop);
}

void add_overlap_test(OverlapTests *tests, OverlapTest test)
{
    for (int i = 0; i < tests->count; i++) {
        OverlapTest *other = &tests->items[i];
        if ((other->first == test.first && other->second == test.second) ||
            (other->first == test.second && other->second == test.first)) {
            other->may_be_identical &= test.may_be_identical;
            return;
        }
    }
    PUSH(test.first->type->ctx->arena, *tests, test);
}

bool require_no_overlap(Version *version, OverlapTest test)
{
    Version *tester = NULL;
    for (; version && is_visible_on_entry(version, test.first) &&
           is_visible_on_entry(version, test.second);
         version = version->outer)
        tester = version;
    if (tester)
        add_overlap_test(&tester->overlaps, test);
    return tester != NULL;
}

Value *build_overlap_test(Builder *b, OverlapTest test)
{
    if (!test.second)
        return build_unary(b, OP_VECIR_INJECTIVE, test.first);
    Value *apart = build_binary(b, OP_VECIR_DISJOINT, test.first, test.second);
    return test.may_be_identical
               ? build_or(b, apart, build_binary(b, OP_VECIR_IDENTICAL, test.first, test.second))
               : apart;
}

/* A product is taken in floats, which cannot wrap. */
static Value *build_smallness_test(Builder *b, Term term)
{
    int64_t limit = (INT64_C(1) << SMALL_TERM_BITS) / term.coefficient;
    if (!term.atoms[1]) {
        Value *atom = build_int_cast(b, term.atoms[0], index_type(b->ctx), false);
        return build_cmpi_with(b, CMP_ULT, build_with_int(b, OP_ARITH_ADDI, atom, limit),
                               2 * limit);
    }
    Type *real = float_type(b->ctx, FLOAT_F64);
    Value *product = build_float(b, real, 1);
    for (int i = 0; i < MOST_FACTORS && term.atoms[i]; i++) {
        Value *atom = build_int_cast(b, term.atoms[i], int_type(b->ctx, 64), false);
        product =
            build_binary(b, OP_ARITH_MULF, build_cast(b, OP_ARITH_SITOFP, atom, real), product);
    }
    return build_cmpf(b, FCMP_OLT, build_unary(b, OP_MATH_ABSF, product),
                      build_float(b, real, (double)limit));
}

static Value *build_entry_tests(Builder *b, const Version *version)
{
    Value *passes = build_bool(b, true);
    FOR_EACH (test, version->tests) {
        Inequality sides = balanced(test);
        passes = build_and(b, passes,
                           build_cmpi(b, CMP_SGE, build_form(b, sides.greater, NULL),
                                      build_form(b, sides.lesser, NULL)));
    }
    FOR_EACH (term, version->small)
        passes = build_and(b, passes, build_smallness_test(b, term));
    FOR_EACH (condition, version->conditions)
        passes = build_and(b, passes, condition);
    FOR_EACH (test, version->overlaps)
        passes = build_and(b, passes, build_overlap_test(b, test));
    return passes;
}

/* The driver. */

/* Turns each test stride * i + rest >= 0 into a bound on i. */
static void build_window(Builder *b, Version *version)
{
    Op *loop = version->loop;
    Forms others = {0};
    FOR_EACH (test, version->tests) {
        int64_t stride = coefficient_of(test, for_counter(loop)).constant;
        if (stride == 0) {
            PUSH(b->arena, others, test);
            continue;
        }
        Form rest = without_atom(test, for_counter(loop));
        Form dividend = stride > 0 ? form_scaled(rest, -1) : rest;
        Value *bound =
            build_with_int(b, OP_ARITH_FLOORDIVSI,
                           build_form(b, form_plus(dividend, abs_int(stride) - (stride > 0)), NULL),
                           abs_int(stride));
        Value **end = stride > 0 ? &version->from : &version->to;
        Value *so_far = *end ? *end : stride > 0 ? for_lower(loop) : for_upper(loop);
        *end = build_binary(b, stride > 0 ? OP_ARITH_MAXSI : OP_ARITH_MINSI, so_far, bound);
    }
    version->tests = others;
}

void open_window(Version *version)
{
    Op *loop = version->loop, *fallback = version->fallback;
    Builder b = builder_before(loop);
    build_window(&b, version);
    Value *zero = build_index(&b, 0), *placeholder = build_bool(&b, true);
    Values inits = joined(b.arena, VALUES(for_lower(loop), zero), for_inits(loop));
    version->driver = build_while(&b, inits, types_of(b.ctx, inits));
    set_attr(version->driver, RESUMES_ATTR, unit_attr(b.ctx));
    set_attr(version->driver, FINAL_ATTR, unit_attr(b.ctx));
    for (int i = 0; i < loop->results.count; i++)
        replace_uses(fallback->results.items[i], version->driver->results.items[DRIVER_VALUES + i]);

    Builder turn = builder_in(version->driver, 0), between = builder_in(version->driver, 1);
    Values state = turn.block->args;
    Value *start = state.items[DRIVER_NEXT], *upper = for_upper(loop);
    Values skipped =
        joined(b.arena, VALUES(start, upper, zero), after_prefix(state, DRIVER_VALUES));
    version->branch = build_if(&turn, placeholder, types_of(b.ctx, skipped));
    Builder fast = builder_in(version->branch, 0), slow = builder_in(version->branch, 1);
    move_op(loop, fast.block, NULL);
    set_iterations(loop, start, version->to ? version->to : upper,
                   after_prefix(state, DRIVER_VALUES));
    build_yield(&fast, joined(b.arena, VALUES(for_upper(loop), upper, zero), loop->results));
    build_yield(&slow, skipped);

    Values outcome = version->branch->results;
    move_op(fallback, turn.block, NULL);
    set_iterations(fallback, outcome.items[BRANCH_NEXT], outcome.items[BRANCH_STOP],
                   after_prefix(outcome, BRANCH_VALUES));
    build_condition(&turn, build_cmpi(&turn, CMP_SLT, outcome.items[BRANCH_STOP], upper),
                    joined(b.arena, SLICE(outcome, BRANCH_STOP, BRANCH_VALUES), fallback->results));
    build_yield(&between, between.block->args);
}

/* After a failed guard the fallback runs a stretch of iterations, and then the fast loop tries
 * again. While it fails at once, the stretch doubles, so that trying costs next to nothing. */
static void stop_after_stretch(Op *yield, Values state, Progress progress)
{
    Builder b = builder_before(yield);
    Value *upper = op_operand(yield, BRANCH_STOP);
    Value *doubled = build_with_int(&b, OP_ARITH_MULI, state.items[DRIVER_STRETCH], 2);
    Value *stretch =
        build_binary(&b, OP_ARITH_MAXSI, build_index(&b, progress.width),
                     build_sub(&b, build_with_int(&b, OP_ARITH_MINSI, doubled, LONGEST_STRETCH),
                               build_sub(&b, progress.next, state.items[DRIVER_NEXT])));
    Value *length = build_binary(&b, OP_ARITH_MINUI, stretch, build_sub(&b, upper, progress.next));
    set_operand(yield, BRANCH_STOP,
                build_select(&b, progress.failed, build_add(&b, progress.next, length), upper));
    set_operand(yield, BRANCH_STRETCH, stretch);
}

static Value *build_admission(Builder *b, const Version *version, Value *upper, int64_t least)
{
    Value *start = op_block(version->driver, 0)->args.items[DRIVER_NEXT];
    Value *to = version->to ? version->to : upper;
    Value *enters = build_cmpi(b, CMP_SLT, start, to);
    if (version->from)
        enters = build_and(b, enters, build_cmpi(b, CMP_SGE, start, version->from));
    if (least > 1)
        enters = build_and(b, enters, build_cmpi_with(b, CMP_UGE, build_sub(b, to, start), least));
    return enters;
}

/* Either loop runs all iterations, so each gets a branch of its own. */
static void choose_once(Version *version, Value *passes, Value *upper)
{
    Op *branch = version->branch, *fallback = version->fallback;
    Op *slow = op_block(branch, 1)->last;
    Values state = op_block(version->driver, 0)->args;
    for (int i = 0; i < fallback->results.count; i++) {
        replace_uses(fallback->results.items[i], branch->results.items[BRANCH_VALUES + i]);
        set_operand(slow, BRANCH_VALUES + i, fallback->results.items[i]);
    }
    move_op(fallback, slow->block, slow);
    set_iterations(fallback, state.items[DRIVER_NEXT], upper, after_prefix(state, DRIVER_VALUES));

    Builder b = builder_before(branch);
    Region *fast = branch->regions.items[0];
    branch->regions.items[0] = branch->regions.items[1];
    branch->regions.items[1] = fast;
    set_operand(branch, 0, build_not(&b, passes));
    set_attr(branch, COLD_ATTR, unit_attr(b.ctx));
    simplify_if(&b, branch);
}

void end_version(Version *version, Progress progress)
{
    Op *driver = version->driver, *fast = op_block(version->branch, 0)->last;
    Values state = op_block(driver, 0)->args;
    Value *upper = op_operand(fast, BRANCH_STOP);
    Builder entry = builder_before(driver), b = builder_before(version->branch);
    Value *passes = build_entry_tests(&entry, version);
    set_loop_attrs(version->fallback, FINAL_ATTR, unit_attr(b.ctx));

    if (!progress.next && !version->from && !version->to && !progress.least) {
        choose_once(version, passes, upper);
    } else {
        Value *enters = build_admission(&b, version, upper, progress.least);
        set_operand(version->branch, 0, build_and(&b, passes, enters));
    }
    if (progress.next)
        set_operand(fast, BRANCH_NEXT, progress.next);
    if (progress.failed)
        stop_after_stretch(fast, state, progress);
    if (version->from) {
        Value *is_early = build_cmpi(&b, CMP_SLT, state.items[DRIVER_NEXT], version->from);
        Value *head_end = build_binary(&b, OP_ARITH_MINSI, version->from, upper);
        set_operand(op_block(version->branch, 1)->last, BRANCH_STOP,
                    build_select(&b, is_early, head_end, upper));
    }

    if (progress.failed || version->from)
        return;
    Values passed = inline_block(op_block(driver, 0), driver, driver->operands);
    replace_op(driver, after_prefix(passed, 1));
}

Op *abandon_version(Version *version)
{
    erase_op(version->loop);
    return version->fallback;
}
