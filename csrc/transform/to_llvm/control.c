/* Loops, branches and checks become blocks. */
#include <string.h>

#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "transform/to_llvm/convert.h"

typedef enum { EITHER_WAY, RARELY_TRUE, RARELY_FALSE } Odds;

/* A block and its arguments. */
typedef struct {
    Block *block;
    Values args;
} Edge;

Block *new_block(Converter *c, Types arg_types)
{
    return create_block(c->b.ctx, part_types(c, arg_types));
}

static Block *block_for(Converter *c, Values values)
{
    return new_block(c, types_of(c->b.ctx, values));
}

/* Blocks join the function as they are entered, so that they print in the program's order. */
static void enter(Converter *c, Block *block, Values standing_for)
{
    append_block(c->function->regions.items[0], block);
    c->b.block = block;
    define_parts(c, standing_for, block->args);
}

static void emit_jump(Converter *c, Edge edge)
{
    build_op(&c->b,
             (OpSpec){.code = OP_LLVM_BR, .operands = edge.args, .successors = BLOCKS(edge.block)});
}

static void emit_branch(Converter *c, Value *condition, Odds odds, Edge taken, Edge otherwise)
{
    enum { RARE = 1, USUAL = 2000 };
    Ints weights = odds == RARELY_TRUE ? INTS(RARE, USUAL) : INTS(USUAL, RARE);
    Attr *attr = odds == EITHER_WAY ? NULL : dense_array_attr(int_type(c->b.ctx, 32), weights);
    OpSpec spec = {.code = OP_LLVM_COND_BR,
                   .operands = VALUES(condition),
                   .groups = INTS(1, taken.args.count, otherwise.args.count),
                   .successors = BLOCKS(taken.block, otherwise.block),
                   .attrs = NAMED({"branch_weights", attr})};
    PUSH_ALL(c->b.arena, spec.operands, taken.args);
    PUSH_ALL(c->b.arena, spec.operands, otherwise.args);
    build_op(&c->b, spec);
}

static Values convert_region(Converter *c, Op *op, int region)
{
    convert_ops(c, op_block(op, region));
    c->op = op;
    c->b.loc = op->loc;
    return all_parts(c, yielded(op, region));
}

static void convert_if(Converter *c, Op *op)
{
    Block *end = block_for(c, op->results);
    Block *branches[] = {new_block(c, NO_TYPES), op_block(op, 1) ? new_block(c, NO_TYPES) : end};
    emit_branch(c, converted(c, op_operand(op, 0)),
                op_attr(op, COLD_ATTR) ? RARELY_TRUE : EITHER_WAY, (Edge){.block = branches[0]},
                (Edge){.block = branches[1]});
    for (int i = 0; i < 2 && branches[i] != end; i++) {
        enter(c, branches[i], NO_VALUES);
        emit_jump(c, (Edge){end, convert_region(c, op, i)});
    }
    enter(c, end, op->results);
}

static Value *emit_less(Converter *c, bool is_unsigned, Value *lhs, Value *rhs)
{
    Attr *less = i64_attr(c->b.ctx, is_unsigned ? CMP_ULT : CMP_SLT);
    return build_value(&c->b, (OpSpec){.code = OP_LLVM_ICMP,
                                       .operands = VALUES(lhs, rhs),
                                       .attrs = NAMED({"predicate", less})});
}

/* Whether the step after the last could take the counter round the end of its type. An index
 * that takes small steps is trusted to stop short of 2^63, unless its bound says otherwise. */
static bool may_step_over_the_end(Op *loop)
{
    enum { SMALL_STEP = 1 << 20 };
    int64_t step, upper = 0;
    if (!get_constant_int(for_step(loop), &step))
        return true;
    get_constant_int(for_upper(loop), &upper);
    return step != 1 && (for_step(loop)->type->kind != TYPE_INDEX || step > SMALL_STEP ||
                         op_attr(loop, "unsignedCmp") || upper > INT64_MAX - SMALL_STEP);
}

static void emit_loop_test(Converter *c, Value *goes_on, Odds odds, Value *counter, Values carried,
                           Block *body, Block *end)
{
    Values args = VALUES(counter);
    PUSH_ALL(c->b.arena, args, carried);
    emit_branch(c, goes_on, odds, (Edge){body, args}, (Edge){end, carried});
}

/* Tested once before and then at the bottom, the form that LLVM's loop passes want. */
static void convert_for(Converter *c, Op *op)
{
    Values args = op_block(op, 0)->args;
    Block *body = block_for(c, args), *end = block_for(c, op->results);
    Value *lower = converted(c, for_lower(op)), *upper = converted(c, for_upper(op));
    bool is_unsigned = op_attr(op, "unsignedCmp");
    emit_loop_test(c, emit_less(c, is_unsigned, lower, upper),
                   op_attr(op, FALLBACK_ATTR) ? RARELY_TRUE : EITHER_WAY, lower,
                   all_parts(c, for_inits(op)), body, end);
    enter(c, body, args);
    Values carried = convert_region(c, op, 0);
    Value *counter = body->args.items[0], *step = converted(c, for_step(op));
    Value *next = emit(c, OP_LLVM_ADD, VALUES(counter, step));
    Value *goes_on = may_step_over_the_end(op)
                         ? emit_less(c, true, step, emit(c, OP_LLVM_SUB, VALUES(upper, counter)))
                         : emit_less(c, is_unsigned, next, upper);
    emit_loop_test(c, goes_on, EITHER_WAY, next, carried, body, end);
    enter(c, end, op->results);
}

static void convert_while(Converter *c, Op *op)
{
    Block *test = block_for(c, op->operands), *body = block_for(c, op->results),
          *end = block_for(c, op->results);
    emit_jump(c, (Edge){test, all_parts(c, op->operands)});
    enter(c, test, op_block(op, 0)->args);
    Values outcome = convert_region(c, op, 0), passed = SLICE(outcome, 1, outcome.count);
    emit_branch(c, outcome.items[0], op_attr(op, RESUMES_ATTR) ? RARELY_TRUE : EITHER_WAY,
                (Edge){body, passed}, (Edge){end, passed});
    enter(c, body, op_block(op, 1)->args);
    emit_jump(c, (Edge){test, convert_region(c, op, 1)});
    enter(c, end, op->results);
}

static void convert_attempt(Converter *c, Op *op)
{
    Block *end = block_for(c, op->results);
    map_put(c->b.arena, &c->blocks, op, end);
    emit_jump(c, (Edge){end, convert_region(c, op, 0)});
    enter(c, end, op->results);
}

static void convert_guard(Converter *c, Op *op)
{
    Edge rest = {.block = new_block(c, NO_TYPES)};
    Edge out = {map_get(&c->blocks, attempt_around(op)),
                all_parts(c, op_named_group(op, "values"))};
    emit_branch(c, converted(c, op_named(op, "condition")), RARELY_FALSE, rest, out);
    enter(c, rest.block, NO_VALUES);
}

static void convert_indirect_call(Converter *c, Op *op)
{
    Value *callee = op_operand(op, 0);
    Ops candidates = functions_of_type(c, callee->type);
    Block *end = block_for(c, op->results);
    if (candidates.count == 0)
        fail(ERROR_COMPILE, op->loc, "the module has no function of the type that is called here");
    for (int i = 0; i < candidates.count; i++) {
        Edge match = {.block = new_block(c, NO_TYPES)}, rest = {.block = new_block(c, NO_TYPES)};
        bool is_last = i == candidates.count - 1;
        if (!is_last) {
            emit_branch(c, emit_compare(c, CMP_EQ, converted(c, callee), i), EITHER_WAY, match,
                        rest);
            enter(c, match.block, NO_VALUES);
        }
        convert_call(c, op, candidates.items[i]);
        emit_jump(c, (Edge){end, all_parts(c, op->results)});
        enter(c, is_last ? end : rest.block, is_last ? op->results : NO_VALUES);
    }
}

/* Leaves the builder in the rare branch, and returns the block in which the program goes on. */
static Block *begin_rare_branch(Converter *c, Value *condition, Odds odds)
{
    Edge failure = {.block = new_block(c, NO_TYPES)}, rest = {.block = new_block(c, NO_TYPES)};
    emit_branch(c, condition, odds, odds == RARELY_TRUE ? failure : rest,
                odds == RARELY_TRUE ? rest : failure);
    enter(c, failure.block, NO_VALUES);
    return rest.block;
}

static void end_failure(Converter *c, Block *rest)
{
    Value *status = emit_constant(c, int_attr(int_type(c->b.ctx, 32), 1));
    build_op(&c->b, (OpSpec){.code = OP_LLVM_RETURN, .operands = VALUES(status)});
    enter(c, rest, NO_VALUES);
}

void emit_return_if(Converter *c, Value *failed)
{
    end_failure(c, begin_rare_branch(c, failed, RARELY_TRUE));
}

Block *begin_detour(Converter *c, Value *condition)
{
    return begin_rare_branch(c, condition, RARELY_TRUE);
}

void end_detour(Converter *c, Block *rest)
{
    emit_jump(c, (Edge){.block = rest});
    enter(c, rest, NO_VALUES);
}

/* The flag's address is read in the entry block, where LLVM merges the reads of all polls. */
static void convert_poll(Converter *c)
{
    Builder here = c->b;
    c->b = builder_at_start(op_block(c->function, 0), here.loc);
    Value *address = emit_load(c, c->call, c->call->type);
    c->b = here;
    Value *flag = emit_load(c, address, int_type(here.ctx, 8));
    set_attr(flag->op, "volatile_", unit_attr(here.ctx));

    Block *rest = begin_detour(c, emit_compare(c, CMP_NE, flag, 0));
    call_fallible(c, "poll", NO_VALUES);
    end_detour(c, rest);
}

/* The runtime gets one string: the exception's name, a zero byte, and the message. */
static void emit_check(Converter *c, Op *op, const char *error, const char *message)
{
    Buffer site = {.arena = c->b.arena};
    append_bytes(&site, error, strlen(error) + 1);
    append(&site, message);
    if (!op_attr(op, "verbatim") && op->loc.file)
        append_format(&site, " (%s:%d)", op->loc.file, op->loc.line);
    append_bytes(&site, "", 1);

    Block *rest = begin_rare_branch(c, converted(c, op_named(op, "condition")), RARELY_FALSE);
    Values values = op_named_group(op, "values");
    Values args = VALUES(c->call, emit_text(c, bytes_attr(op->ctx, site.bytes, site.length)),
                         emit_i64(c, values.count));
    const char *hole = message;
    for (int i = 0; i < MAX_CHECK_VALUES; i++) {
        hole = hole ? strchr(hole + (i > 0), '{') : NULL;
        bool is_unsigned = hole && hole[1] == 'u';
        PUSH(c->b.arena, args,
             i < values.count ? emit_resized(c, converted(c, values.items[i]), 64, is_unsigned)
                              : emit_i64(c, 0));
    }
    call_runtime(c, "fail", args, NULL);
    end_failure(c, rest);
}

static void convert_branch(Converter *c, Op *op, OpCode code)
{
    OpSpec spec = {.code = code, .operands = all_parts(c, op->operands), .attrs = op->attrs};
    for (int slot = 0; slot < op->def->slots.operand_count; slot++)
        PUSH(c->b.arena, spec.groups, all_parts(c, op_group(op, slot)).count);
    FOR_EACH (successor, op->successors)
        PUSH(c->b.arena, spec.successors, map_get(&c->blocks, successor));
    build_op(&c->b, spec);
}

static bool convert_control(Converter *c, Op *op)
{
    switch (op_code(op)) {
    case OP_SCF_IF:
        convert_if(c, op);
        return true;
    case OP_SCF_FOR:
        convert_for(c, op);
        return true;
    case OP_SCF_WHILE:
        convert_while(c, op);
        return true;
    case OP_VECIR_ATTEMPT:
        convert_attempt(c, op);
        return true;
    case OP_VECIR_GUARD:
        convert_guard(c, op);
        return true;
    case OP_FUNC_CALL_INDIRECT:
        convert_indirect_call(c, op);
        return true;
    case OP_CF_BR:
    case OP_LLVM_BR:
        convert_branch(c, op, OP_LLVM_BR);
        return true;
    case OP_CF_COND_BR:
    case OP_LLVM_COND_BR:
        convert_branch(c, op, OP_LLVM_COND_BR);
        return true;
    case OP_VECIR_POLL:
        convert_poll(c);
        return true;
    case OP_CF_ASSERT:
        emit_check(c, op, "AssertionError", op_text(op, "msg"));
        return true;
    case OP_VECIR_CHECK:
        emit_check(c, op, op_text(op, "error"), op_text(op, "message"));
        return true;
    default:
        return false;
    }
}

static bool copy_llvm_op(Converter *c, Op *op)
{
    if (!is_llvm_op(op))
        return false;
    OpSpec spec = spec_of(op);
    spec.operands = all_parts(c, op->operands);
    spec.results = part_types(c, spec.results);
    define_parts(c, op->results, build_op(&c->b, spec)->results);
    return true;
}

void convert_ops(Converter *c, Block *block)
{
    FOR_EACH_OP (op, block) {
        if (is_op(op, OP_SCF_YIELD) || is_op(op, OP_SCF_CONDITION) || is_op(op, OP_VECIR_YIELD))
            return;
        c->op = op;
        c->b.loc = op->loc;
        if (!convert_arithmetic(c, op) && !convert_vector(c, op) && !convert_memory(c, op) &&
            !convert_control(c, op) && !convert_runner_call(c, op) && !convert_function_op(c, op) &&
            !convert_vecir(c, op) && !copy_llvm_op(c, op))
            fail(ERROR_COMPILE, op->loc, "cannot compile '%s'", op->def->name);
    }
}
