/* Brings the LLVM dialect that a user wrote under the rules of other code. An `llvm.func` that
 * Python can call becomes a `func.func`, as does each one that a `func.func` calls. So they get the
 * convention of abi.h, and with it the checks, which need a way to report a failure. */
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/vecir/vecir.h"
#include "ir/spelling.h"
#include "transform/abi.h"
#include "transform/passes.h"
#include "transform/to_llvm/runner.h"

typedef struct {
    Arena *arena;
    Map is_raised;
    Ops originals; /* of the raised functions */
} Raising;

static bool is_raisable(const Op *function)
{
    return is_op(function, OP_LLVM_FUNC) && op_block(function, 0) &&
           !op_attr(function, ENTRY_TYPE_ATTR);
}

static bool holds_numbers(Types types)
{
    FOR_EACH (type, types)
        if (!is_number(element_of(type)))
            return false;
    return true;
}

static bool python_can_call(const Op *function)
{
    Attr *linkage = op_attr(function, "linkage");
    return (!linkage || equal(dialect_attr_body(linkage), "external")) &&
           holds_numbers(signature_of(function)->inputs) &&
           holds_numbers(signature_of(function)->results);
}

static void request(Raising *raising, Op *function)
{
    if (is_raisable(function) && !map_get(&raising->is_raised, function)) {
        map_put(raising->arena, &raising->is_raised, function, function);
        PUSH(raising->arena, raising->originals, function);
    }
}

static void request_callees(Raising *raising, Op *function)
{
    Ops ops = nested_ops(function);
    FOR_EACH (op, ops)
        if (is_op(op, OP_LLVM_CALL))
            request(raising, callee_of(op));
}

/* The C library. */

static Type *llvm_function_type(Types inputs, Type *result)
{
    return unique_type(
        result->ctx,
        (Type){.kind = TYPE_LLVM_FUNCTION, .inputs = inputs, .results = TYPES(result)});
}

/* NULL if a program may not call a function of that name. */
static Type *library_type(Context *ctx, const char *name)
{
    static const struct {
        const char *name;
        int arity;
    } math[] = {{"ceil", 1},  {"floor", 1}, {"rint", 1}, {"round", 1}, {"sqrt", 1},
                {"trunc", 1}, {"fmax", 2},  {"fmin", 2}, {"fmod", 2},  {"fma", 3}};
    Type *pointer = pointer_type(ctx), *size = int_type(ctx, 64);
    if (equal(name, "memcpy") || equal(name, "memmove"))
        return llvm_function_type(TYPES(pointer, pointer, size), pointer);
    if (equal(name, "memset"))
        return llvm_function_type(TYPES(pointer, int_type(ctx, 32), size), pointer);
    for (int i = 0; i < COUNT_OF(math); i++) {
        bool single = equal(name, format(ctx->arena, "%sf", math[i].name));
        Type *real = float_type(ctx, single ? FLOAT_F32 : FLOAT_F64);
        if (single || equal(name, math[i].name))
            return llvm_function_type(SLICE(TYPES(real, real, real), 0, math[i].arity), real);
    }
    return NULL;
}

/* Nothing later can tell that a declaration differs from the function that it links to. */
static void require_library_call(Op *call, Op *callee)
{
    const char *name = op_text(call, "callee");
    Type *type = library_type(call->ctx, name);
    if (op_block(callee, 0))
        fail(ERROR_COMPILE, call->loc, "only what convert-to-llvm writes can call @%s", name);
    if (!type)
        fail(ERROR_COMPILE, call->loc, "cannot call @%s, which has no body", name);
    if (type != signature_of(callee))
        fail(ERROR_COMPILE, callee->loc, "the C library's @%s has the type %s, not %s", name,
             type_text(type), type_text(signature_of(callee)));
}

/* The ops in a `func.func`. */

static bool may_give_poison(const Op *op)
{
    switch (op_code(op)) {
    case OP_LLVM_UNDEF:
    case OP_LLVM_POISON:
    case OP_LLVM_SHL:
    case OP_LLVM_LSHR:
    case OP_LLVM_ASHR:
    case OP_LLVM_FPTOSI:
    case OP_LLVM_FPTOUI:
    case OP_LLVM_ABS:
    case OP_LLVM_CTLZ:
    case OP_LLVM_CTTZ:
        return true;
    default:
        return is_op(op, OP_LLVM_SHUFFLEVECTOR) && ints_count(op_ints(op, "mask"), -1);
    }
}

static void freeze(Op *op)
{
    Builder b = builder_after(op);
    Value *frozen = build_unary(&b, OP_LLVM_FREEZE, op_result(op));
    replace_uses(op_result(op), frozen);
    set_operand(frozen->op, 0, op_result(op));
}

static void raise_call(Builder *b, Op *op)
{
    Op *callee = callee_of(op);
    if (!is_op(callee, OP_FUNC_FUNC)) {
        if (!is_runner_helper(callee))
            require_library_call(op, callee);
        return;
    }
    OpSpec spec = {.code = OP_FUNC_CALL,
                   .operands = op->operands,
                   .results = types_of(b->ctx, op->results),
                   .attrs = NAMED({"callee", op_attr(op, "callee")})};
    replace_op(op, build_op(b, spec)->results);
}

static void raise_unreachable(Builder *b, Op *op)
{
    OpSpec spec = {.code = OP_FUNC_RETURN};
    build_check(b, build_bool(b, false), "RuntimeError", "reached 'llvm.unreachable'", NO_VALUES);
    FOR_EACH (type, signature_of(enclosing_function(op))->results)
        PUSH(b->arena, spec.operands,
             build_value(b, (OpSpec){.code = OP_LLVM_ZERO, .results = TYPES(type)}));
    replace_op(op, build_op(b, spec)->results);
}

/* LLVM would call the C library for each lane. */
static const OpCode math_ops[OP_COUNT] = {
    [OP_LLVM_EXP] = OP_MATH_EXP,   [OP_LLVM_EXP2] = OP_MATH_EXP2,   [OP_LLVM_LOG] = OP_MATH_LOG,
    [OP_LLVM_LOG2] = OP_MATH_LOG2, [OP_LLVM_LOG10] = OP_MATH_LOG10, [OP_LLVM_SIN] = OP_MATH_SIN,
    [OP_LLVM_COS] = OP_MATH_COS,   [OP_LLVM_POW] = OP_MATH_POWF,
};

static void change_op(Builder *b, Op *op, OpCode code)
{
    replace_op(op, build_op(b, (OpSpec){.code = code, .operands = op->operands})->results);
}

static void raise_ops(Op *function)
{
    Ops ops = nested_ops(function);
    FOR_EACH (op, ops) {
        Builder b = builder_before(op);
        if (is_op(op, OP_LLVM_CALL))
            raise_call(&b, op);
        else if (is_op(op, OP_LLVM_UNREACHABLE))
            raise_unreachable(&b, op);
        else if (is_op(op, OP_LLVM_RETURN))
            change_op(&b, op, OP_FUNC_RETURN);
        else if (math_ops[op_code(op)])
            change_op(&b, op, math_ops[op_code(op)]);
        else if (may_give_poison(op))
            freeze(op);
    }
}

/* Functions. */

static void add_raised_copy(Op *original)
{
    Context *ctx = original->ctx;
    Builder b = builder_before(original);
    Type *signature = signature_of(original);
    Type *type = function_type(ctx, signature->inputs, signature->results);
    Attr *visibility = python_can_call(original) ? NULL : string_attr(ctx, "private");
    Op *copy = clone_op(&b, original, &(Map){0});
    build_op(&b, (OpSpec){.code = OP_FUNC_FUNC,
                          .attrs = NAMED({"sym_name", op_attr(original, "sym_name")},
                                         {"function_type", type_attr(type)},
                                         {"sym_visibility", visibility}),
                          .regions = copy->regions});
    copy->regions = (Regions){0};
    erase_op(copy);
}

static const char *reference_attr(const Op *op)
{
    return is_op(op, OP_LLVM_CALL) ? "callee" : "global_name";
}

/* The ops that go on naming an original: those that take its address, and the calls from an
 * `llvm.func`. Sets `needed` if any of them stands outside the originals. */
static Ops references_to_originals(const Raising *raising, Op *module, bool *needed)
{
    Ops ops = nested_ops(module), references = {0};
    FOR_EACH (op, ops) {
        Op *function = enclosing_function(op);
        bool refers = is_op(op, OP_LLVM_ADDRESSOF) ||
                      (is_op(op, OP_LLVM_CALL) && is_op(function, OP_LLVM_FUNC));
        if (refers &&
            map_get(&raising->is_raised, lookup_symbol(op, op_text(op, reference_attr(op))))) {
            PUSH(raising->arena, references, op);
            *needed |= !map_get(&raising->is_raised, function) || !is_op(op, OP_LLVM_CALL);
        }
    }
    return references;
}

static const char *original_name(const Op *op, const char *attr)
{
    return format(op->ctx->arena, "vecir.original.%s", op_text(op, attr));
}

static void redirect(Ops references, OpCode code)
{
    FOR_EACH (op, references)
        if (is_op(op, code))
            set_attr(op, reference_attr(op),
                     symbol_attr(op->ctx, original_name(op, reference_attr(op))));
}

/* The copies take the names. The originals stay, under other names, only if they are needed.
 * Calls are redirected after the copying, so that those in the copies reach other copies. */
static void replace_with_copies(const Raising *raising, Op *module)
{
    Context *ctx = module->ctx;
    bool needed = false;
    Ops references = references_to_originals(raising, module, &needed);
    redirect(references, OP_LLVM_ADDRESSOF);
    FOR_EACH (original, raising->originals) {
        add_raised_copy(original);
        set_attr(original, "sym_name", string_attr(ctx, original_name(original, "sym_name")));
        set_attr(original, "linkage", dialect_attr(ctx, "llvm.linkage", "internal"));
        if (!needed)
            erase_op(original);
    }
    redirect(references, OP_LLVM_CALL);
}

void raise_llvm_functions(Op *module, const PassInput *input)
{
    Raising raising = {.arena = module->ctx->arena};
    FOR_EACH_OP (op, op_block(module, 0)) {
        if (is_op(op, OP_MODULE))
            raise_llvm_functions(op, input);
        else if (is_op(op, OP_FUNC_FUNC))
            request_callees(&raising, op);
        else if (is_raisable(op) && python_can_call(op))
            request(&raising, op);
    }
    FOR_EACH (original, raising.originals)
        request_callees(&raising, original);
    if (raising.originals.count)
        replace_with_copies(&raising, module);
    FOR_EACH_OP (op, op_block(module, 0))
        if (is_op(op, OP_FUNC_FUNC))
            raise_ops(op);
}
