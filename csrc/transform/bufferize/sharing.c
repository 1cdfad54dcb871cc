#include "transform/bufferize/sharing.h"

#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"

bool is_claim(const Sharing *s, const Use *use)
{
    if (is_op(use->user, OP_FUNC_CALL))
        return is_tensor(used_value(use)->type) &&
               summary_of_callee(s->z, use->user)->writes[use_position(use)];
    return updated_result(use) || map_get(&s->claimed, use);
}

static bool is_argument(const Sharing *s, const Value *value)
{
    return value->block == op_block(s->function, 0);
}

/* With a stride of 0, all elements of a slice are one. */
static bool may_repeat_elements(const Op *slice)
{
    int64_t known;
    FOR_EACH (stride, op_named_group(slice, "strides"))
        if (!get_constant_int(stride, &known) || known == 0)
            return true;
    return ints_count(op_ints(slice, "static_strides"), 0) > 0;
}

bool is_read_only(const Sharing *s, const Value *tensor)
{
    bool stays_tensor = !s->z->options.converts_signatures;
    if (is_argument(s, tensor)) {
        Attr *writable = argument_attr(s->function, tensor->position, WRITABLE_ATTR);
        return stays_tensor || tensor->type->unranked || forbids_writes(writable);
    }
    switch (tensor->op ? op_code(tensor->op) : OP_COUNT) {
    case OP_ARITH_CONSTANT:
        return true;
    case OP_FUNC_CALL:
        return stays_tensor;
    case OP_BUFFERIZATION_TO_TENSOR:
        return !op_attr(tensor->op, "writable");
    case OP_TENSOR_EXTRACT_SLICE:
        return may_repeat_elements(tensor->op);
    default:
        return false;
    }
}

static const ResultSummary *call_result(const Sharing *s, const Value *tensor)
{
    Op *call = defined_by(tensor, OP_FUNC_CALL);
    return call ? &summary_of_callee(s->z, call)->results[tensor->position] : NULL;
}

/* The uses from which a tensor may have its buffer. */
static Uses sources_of(const Sharing *s, const Value *tensor)
{
    Op *op = tensor->op;
    Uses sources = is_argument(s, tensor) ? (Uses){0} : passed_from(tensor);
    if (call_result(s, tensor))
        FOR_EACH (argument, call_result(s, tensor)->arguments)
            PUSH(s->arena, sources, &op->uses[argument]);
    for (int i = 0; op && i < op->operands.count; i++)
        if (updated_result(&op->uses[i]) == tensor || viewing_result(&op->uses[i]) == tensor)
            PUSH(s->arena, sources, &op->uses[i]);
    return sources;
}

/* Searching. Each step asks a question again about what the later of its two tensors came from,
 * until they meet or one has no source. */

/* A question that is left open where it crosses `edge`, a use that passes its target on. */
typedef struct {
    Use *edge;
    Question question;
} Crossing;

typedef struct {
    const Sharing *s;
    Questions open;
    Table asked;
    Op *claimer; /* NULL if the search crosses every edge */
    LIST(Crossing) crossings;
} Search;

static bool is_same_question(const void *item, const void *key)
{
    const Question *a = item, *b = key;
    return a->other == b->other && a->target == b->target && a->overwriter == b->overwriter &&
           a->holds_part == b->holds_part;
}

static uint64_t hash_question(Question q)
{
    return hash_pointer(hash_pointer(0, q.other), q.target);
}

/* Returns whether it is new there. */
static bool add_question(Arena *arena, Table *table, Question q)
{
    void **entry = table_entry(arena, table, hash_question(q), is_same_question, &q);
    if (*entry)
        return false;
    *entry = arena_copy(arena, &q, sizeof q);
    return true;
}

static void ask(Search *search, Question q)
{
    const Sharing *s = search->s;
    if (!table_find(&s->denied, hash_question(q), is_same_question, &q) &&
        add_question(s->arena, &search->asked, q))
        PUSH(s->arena, search->open, q);
}

static bool starts_loop_of_branches(const Timeline *timeline, const Value *arg)
{
    Uses edges = passed_from(arg);
    FOR_EACH (edge, edges)
        if (start_of(timeline, edge->user) > time_of_value(timeline, arg))
            return true;
    return false;
}

/* Whether a copy at `edge` would run less often than one at `op`. It does at the entry of a loop
 * around `op`, and in a branch that follows `op` in such a loop. */
static bool runs_less_often(const Timeline *timeline, const Use *edge, const Value *target, Op *op)
{
    Op *user = edge->user, *branch = defined_by(target, OP_SCF_IF);
    if (is_loop(user))
        return is_inside(op, user);
    if (user->successors.count)
        return start_of(timeline, user) < time_of_value(timeline, target) &&
               starts_loop_of_branches(timeline, target);
    if (!branch || end_of(timeline, branch) < start_of(timeline, op))
        return false;
    while (!may_repeat_regions(branch))
        branch = parent_op(branch);
    return is_inside(op, branch);
}

static void step_target(Search *search, Question q, Use *source)
{
    Op *op = source->user;
    bool is_overwritten = q.overwriter && is_op(op, OP_TENSOR_EXTRACT_SLICE) &&
                          slice_whole(op) == q.other && is_same_slice(op, q.overwriter);
    if (is_overwritten || is_claim(search->s, source))
        return;
    Question next = {q.other, used_value(source), q.overwriter, false};
    if (search->claimer && runs_less_often(&search->s->timeline, source, q.target, search->claimer))
        PUSH(search->s->arena, search->crossings, (Crossing){source, next});
    else
        ask(search, next);
}

static bool are_passed_together(const Value *a, const Value *b)
{
    return a->op == b->op && a->block == b->block &&
           (a->block || is_loop(a->op) || !may_repeat_regions(a->op));
}

static void step_together(Search *search, Question q)
{
    Uses others = sources_of(search->s, q.other), targets = sources_of(search->s, q.target);
    FOR_EACH (other, others)
        FOR_EACH (target, targets)
            if (other->user == target->user && !is_claim(search->s, other))
                step_target(search, (Question){.other = used_value(other), .target = q.target},
                            target);
}

static void step(Search *search, Question q)
{
    const Sharing *s = search->s;
    if (q.other && are_passed_together(q.other, q.target)) {
        step_together(search, q);
        return;
    }
    bool other_is_later =
        q.other && time_of_value(&s->timeline, q.other) > time_of_value(&s->timeline, q.target);
    Uses sources = sources_of(s, other_is_later ? q.other : q.target);
    FOR_EACH (source, sources) {
        if (!other_is_later)
            step_target(search, q, source);
        else if (q.holds_part ? !map_get(&s->copied, source) : !is_claim(s, source))
            ask(search, (Question){used_value(source), q.target, NULL, q.holds_part});
    }
}

static bool finds_sharing(Search *search)
{
    FOR_EACH (q, search->open) {
        if (q.other ? q.other == q.target : is_read_only(search->s, q.target))
            return true;
        step(search, q);
    }
    return false;
}

static void deny(Sharing *s, Questions questions)
{
    FOR_EACH (q, questions)
        add_question(s->arena, &s->denied, q);
}

bool may_share(Sharing *s, Question question)
{
    Search search = {.s = s};
    ask(&search, question);
    if (finds_sharing(&search))
        return true;
    deny(s, search.open);
    return false;
}

bool has_conflict(Sharing *s, Op *op, Questions questions, Uses *new_claims)
{
    Search search = {.s = s, .claimer = op};
    FOR_EACH (q, questions)
        ask(&search, q);
    if (finds_sharing(&search))
        return true;
    FOR_EACH (crossing, search.crossings) {
        if (!is_claim(s, crossing.edge) && may_share(s, crossing.question)) {
            map_put(s->arena, &s->claimed, crossing.edge, crossing.edge);
            PUSH(s->arena, *new_claims, crossing.edge);
        }
    }
    deny(s, search.open);
    return false;
}

Origins find_origins(const Sharing *s, Values tensors, bool stops_at_slices)
{
    Origins origins = {0};
    Map seen = {0};
    FOR_EACH (tensor, tensors) {
        if (map_get(&seen, tensor))
            continue;
        map_put(s->arena, &seen, tensor, tensor);
        bool is_slice = defined_by(tensor, OP_TENSOR_EXTRACT_SLICE);
        if (is_argument(s, tensor) || is_read_only(s, tensor) || (is_slice && stops_at_slices) ||
            defined_by(tensor, OP_BUFFERIZATION_TO_TENSOR)) {
            PUSH(s->arena, origins.roots, tensor);
            continue;
        }
        const ResultSummary *result = call_result(s, tensor);
        Uses sources = sources_of(s, tensor);
        bool reshapes = is_reshape(tensor->op);
        origins.may_be_slice |= result ? result->may_be_slice : is_slice || reshapes;
        origins.may_be_new |= result ? result->may_be_new : sources.count == 0 || reshapes;
        FOR_EACH (source, sources) {
            if (map_get(&s->copied, source))
                origins.may_be_new = true;
            else
                PUSH(s->arena, tensors, used_value(source));
        }
    }
    return origins;
}
