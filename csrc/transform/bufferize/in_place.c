/* Settles each claim (see sharing.h): in place, or on a copy. */
#include <limits.h>

#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/tensor/tensor.h"
#include "ir/spelling.h"
#include "transform/bufferize/sharing.h"

/* No use of `tensor` runs outside this part of the timeline. */
typedef struct {
    Value *tensor;
    int start, end;
    int outlived_by; /* the nearest earlier lifetime that ends later, or -1 */
} Lifetime;

typedef struct {
    Sharing sharing;
    LIST(Lifetime) lifetimes; /* by their starts */
    Uses uses;                /* of tensors, in the timeline's order */
    Uses unsettled;
    Values given_away; /* tensors whose buffers live on as memrefs */
} Analysis;

/* The last lifetime up to `position` that ends after `time`, or -1. */
static int last_outliving(const Analysis *a, int position, int time)
{
    while (position >= 0 && a->lifetimes.items[position].end <= time)
        position = a->lifetimes.items[position].outlived_by;
    return position;
}

static int last_begun(const Analysis *a, int time)
{
    int low = 0, high = a->lifetimes.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (a->lifetimes.items[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

static void add_lifetime(Analysis *a, Value *tensor)
{
    const Timeline *timeline = &a->sharing.timeline;
    Lifetime lifetime = {.tensor = tensor, .start = time_of_value(timeline, tensor)};
    FOR_EACH_USE (use, tensor) {
        Op *user = ancestor_in(use->user, defining_block(tensor));
        lifetime.end = (int)max_int(lifetime.end, user ? end_of(timeline, user) : INT_MAX);
    }
    lifetime.outlived_by = last_outliving(a, a->lifetimes.count - 1, lifetime.end);
    PUSH(a->sharing.arena, a->lifetimes, lifetime);
}

static bool is_copied(const Sharing *s, const Use *use)
{
    return map_get(&s->copied, use);
}

static void give_copy(Sharing *s, Use *use)
{
    map_put(s->arena, &s->copied, use, use);
}

/* Whether an op is done with another of its operands before it writes through `claim`. */
static bool is_read_first(const Use *use, const Use *claim)
{
    Op *op = use->user;
    if (is_op(op, OP_TENSOR_INSERT_SLICE))
        return true; /* see settle_inserted_source */
    return is_linalg(op) && !updated_result(use) && used_value(use) == used_value(claim) &&
           indexing_map(op, use_position(use)) == indexing_map(op, use_position(claim)) &&
           visits_each_element_once(op, use_position(claim));
}

/* Whether `q->other` is needed once `claim` has begun to write. Fills in the overwriter. */
static bool is_needed(const Sharing *s, const Use *claim, Question *q)
{
    FOR_EACH_USE (use, q->other) {
        Op *op = use->user;
        bool at_once =
            op == claim->user && use != claim && !is_copied(s, use) && !is_read_first(use, claim);
        if (needs_only_shape(use) || !(at_once || may_run_after(&s->timeline, use, claim->user)))
            continue;
        if (!is_op(op, OP_TENSOR_INSERT_SLICE) || !updated_result(use) ||
            (q->overwriter && !is_same_slice(op, q->overwriter))) {
            q->overwriter = NULL;
            return true;
        }
        q->overwriter = op;
    }
    return q->overwriter != NULL;
}

static Questions conflicts_to_rule_out(const Analysis *a, const Use *claim)
{
    const Sharing *s = &a->sharing;
    Value *target = used_value(claim);
    int now = start_of(&s->timeline, claim->user);
    Questions questions = {0};
    PUSH(s->arena, questions, (Question){.target = target});
    for (int i = last_begun(a, now); (i = last_outliving(a, i, now)) >= 0; i--) {
        Question q = {a->lifetimes.items[i].tensor, target, NULL,
                      is_op(claim->user, OP_TENSOR_INSERT_SLICE)};
        if (q.other->type->element == target->type->element && is_needed(s, claim, &q))
            PUSH(s->arena, questions, q);
    }
    if (is_op(claim->user, OP_TENSOR_INSERT_SLICE))
        FOR_EACH (tensor, a->given_away)
            PUSH(s->arena, questions, (Question){tensor, target, NULL, true});
    return questions;
}

static void settle(Analysis *a, Use *claim)
{
    Sharing *s = &a->sharing;
    if (s->z->options.always_copies ||
        has_conflict(s, claim->user, conflicts_to_rule_out(a, claim), &a->unsettled))
        give_copy(s, claim);
}

static bool any_is_memref(Types types)
{
    FOR_EACH (type, types)
        if (is_memref(type))
            return true;
    return false;
}

/* What becomes of a memref cannot be followed, so `to_buffer` takes the buffer for good, unless
 * nothing will ever write to it. */
static bool gives_buffer_away(const Sharing *s, const Use *use)
{
    if (!is_op(use->user, OP_BUFFERIZATION_TO_BUFFER))
        return false;
    Value *whole = used_value(use);
    while (whole->op && whole->op->operands.count && viewing_result(whole->op->uses))
        whole = op_operand(whole->op, 0);
    return any_is_memref(signature_of(s->function)->results) || !is_read_only(s, whole) ||
           defined_by(whole, OP_FUNC_CALL) || may_be_written(op_result(use->user));
}

static void settle_claims(Analysis *a)
{
    Sharing *s = &a->sharing;
    FOR_EACH (use, a->uses) {
        if (gives_buffer_away(s, use))
            map_put(s->arena, &s->claimed, use, use);
        if (is_claim(s, use) && passed_to(use).count == 0)
            PUSH(s->arena, a->unsettled, use);
        while (a->unsettled.count)
            settle(a, a->unsettled.items[--a->unsettled.count]);
        if (is_claim(s, use) && !is_copied(s, use) && passed_to(use).count == 0 &&
            any_is_memref(types_of(s->z->ctx, use->user->results)))
            PUSH(s->arena, a->given_away, used_value(use));
    }
}

/* The source may lie where it is to go already; or it may overlap that place, and need a copy. */
static void settle_inserted_source(Sharing *s, Op *op)
{
    Origins origins = find_origins(s, VALUES(slice_part(op)), true);
    bool is_there = !origins.may_be_new && !origins.may_be_slice;
    FOR_EACH (root, origins.roots)
        is_there = is_there && defined_by(root, OP_TENSOR_EXTRACT_SLICE) &&
                   slice_whole(root->op) == slice_whole(op) && is_same_slice(root->op, op);
    if (is_there)
        map_put(s->arena, &s->z->already_inserted, op, op);
    else if (!is_copied(s, &op->uses[1]) &&
             may_share(s, (Question){slice_part(op), slice_whole(op), NULL, true}))
        give_copy(s, &op->uses[0]);
}

/* A result is a new buffer or an argument's, and is no other result's. Python gets no read-only
 * argument back. */
static bool is_fit_to_return(Sharing *s, const Use *use)
{
    Value *tensor = used_value(use);
    Origins origins = find_origins(s, VALUES(tensor), false);
    FOR_EACH (root, origins.roots)
        if (root->op || (is_python_entry(s->z, s->function) && is_read_only(s, root)))
            return false;
    for (const Use *earlier = use->user->uses; earlier != use; earlier++)
        if (is_tensor(used_value(earlier)->type) && !is_copied(s, earlier) &&
            may_share(s, (Question){.other = used_value(earlier), .target = tensor}))
            return false;
    return true;
}

/* Summaries. */

static void summarize_writes(const Analysis *a, Summary *summary)
{
    const Sharing *s = &a->sharing;
    Values written = {0};
    FOR_EACH (use, a->uses)
        if (is_claim(s, use) && !is_copied(s, use))
            PUSH(s->arena, written, used_value(use));
    Origins origins = find_origins(s, written, false);
    summary->writes = NEW_ARRAY(s->arena, bool, summary->signature->inputs.count);
    FOR_EACH (root, origins.roots)
        if (root->block && !is_read_only(s, root))
            summary->writes[root->position] = true;
}

static ResultSummary summarize_result(const Analysis *a, int position)
{
    const Sharing *s = &a->sharing;
    ResultSummary result = {0};
    Values returned = {0};
    FOR_EACH (block, s->function->regions.items[0]->blocks) {
        if (!is_op(block->last, OP_FUNC_RETURN))
            continue;
        if (is_copied(s, &block->last->uses[position]))
            result.may_be_new = true;
        else
            PUSH(s->arena, returned, op_operand(block->last, position));
    }
    Origins origins = find_origins(s, returned, false);
    FOR_EACH (root, origins.roots)
        if (root->block)
            PUSH(s->arena, result.arguments, root->position);
    result.may_be_new |= origins.may_be_new;
    result.may_be_slice = origins.may_be_slice;
    return result;
}

static void summarize(const Analysis *a, Summary *summary)
{
    Types types = summary->signature->results;
    ResultSummary *results = NEW_ARRAY(a->sharing.arena, ResultSummary, types.count);
    for (int i = 0; i < types.count; i++)
        if (is_tensor(types.items[i]))
            results[i] = summarize_result(a, i);
    summarize_writes(a, summary);
    summary->results = results;
}

/* Outcomes. */

static bool is_ever_read(Arena *arena, Value *tensor)
{
    Map seen = {0};
    Values views = VALUES(tensor);
    FOR_EACH (view, views) {
        FOR_EACH_USE (use, view) {
            Targets next = updated_result(use) ? (Targets){0} : buffer_successors(use);
            if (next.count == 0 && reads_elements(use))
                return true;
            FOR_EACH (value, next)
                push_unseen(arena, &seen, &views, value);
        }
    }
    return false;
}

static void annotate(const Analysis *a, const Summary *summary)
{
    static const char *const accesses[] = {"none", "read", "write", "read-write"};
    const Sharing *s = &a->sharing;
    Context *ctx = s->z->ctx;
    FOR_EACH (use, a->uses) {
        Op *op = use->user;
        Attrs verdicts = {0};
        for (int i = 0; i < op->operands.count; i++)
            PUSH(s->arena, verdicts,
                 string_attr(ctx, !is_tensor(op_operand(op, i)->type) ? "none"
                                  : is_copied(s, &op->uses[i])        ? "false"
                                                                      : "true"));
        set_attr(op, "__inplace_operands_attr__", array_attr(ctx, verdicts));
    }
    FOR_EACH (arg, op_block(s->function, 0)->args) {
        int access = is_ever_read(s->arena, arg) + 2 * summary->writes[arg->position];
        if (is_tensor(arg->type) && s->z->options.converts_signatures)
            set_argument_attr(s->function, arg->position, "bufferization.access",
                              string_attr(ctx, accesses[access]));
    }
}

static void insert_copy(Use *use)
{
    Value *tensor = used_value(use);
    if (tensor->type->unranked)
        fail(ERROR_COMPILE, use->user->loc, "cannot copy a %s; cast it to a ranked tensor first",
             type_text(tensor->type));
    Builder b = builder_outside_mask(use->user);
    bool keeps_elements = reads_elements(use) && !defined_by(tensor, OP_TENSOR_EMPTY);
    set_operand(use->user, use_position(use),
                keeps_elements ? build_tensor_copy(&b, tensor)
                               : build_empty_like(&b, tensor, tensor->type->element));
}

static void analyze(Bufferizer *z, Summary *summary)
{
    Analysis a = {.sharing = {z, z->arena, summary->function, make_timeline(summary->function)}};
    Sharing *s = &a.sharing;
    FOR_EACH (value, s->timeline.values)
        if (is_tensor(value->type))
            add_lifetime(&a, value);
    FOR_EACH (op, s->timeline.ops)
        for (int i = 0; i < op->operands.count; i++)
            if (is_tensor(op_operand(op, i)->type))
                PUSH(z->arena, a.uses, &op->uses[i]);

    settle_claims(&a);
    FOR_EACH (op, s->timeline.ops)
        if (is_op(op, OP_TENSOR_INSERT_SLICE))
            settle_inserted_source(s, op);
    if (z->options.converts_signatures) {
        FOR_EACH (use, a.uses)
            if (is_op(use->user, OP_FUNC_RETURN) && !is_fit_to_return(s, use))
                give_copy(s, use);
        summarize(&a, summary);
    }
    if (z->options.only_annotates)
        annotate(&a, summary);
    else
        FOR_EACH (use, a.uses)
            if (is_copied(s, use))
                insert_copy(use);
}

/* Callees first. In a cycle, or very deep down, a call sees its callee's worst case. */
static void analyze_with_callees(Bufferizer *z, Summary *summary, int depth)
{
    enum { DEEPEST = 500 };
    if (!summary || summary->is_entered || depth > DEEPEST || !op_block(summary->function, 0))
        return;
    summary->is_entered = true;
    Ops ops = nested_ops(summary->function);
    FOR_EACH (op, ops)
        if (is_op(op, OP_FUNC_CALL))
            analyze_with_callees(z, summary_of_callee(z, op), depth + 1);
    analyze(z, summary);
}

void place_copies(Bufferizer *z)
{
    FOR_EACH (summary, z->functions)
        analyze_with_callees(z, summary, 0);
}
