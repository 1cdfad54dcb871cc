/* The module, its functions, and calls, by the convention of abi.h. */
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "ir/dominance.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/desugar/desugar.h"
#include "transform/passes.h"
#include "transform/tensors.h"
#include "transform/to_llvm/convert.h"

Value *call_runtime(Converter *c, const char *name, Values args, Type *result)
{
    name = format(c->b.arena, "vecir.%s", name);
    Types inputs = types_of(c->b.ctx, args), results = result ? TYPES(result) : NO_TYPES;
    Op *declared = lookup_symbol(c->module, name);
    if (!declared) {
        Builder top = builder_at_start(op_block(c->module, 0), c->b.loc);
        build_llvm_function(&top, name, inputs, results, "external");
    } else if (!is_op(declared, OP_LLVM_FUNC) || op_block(declared, 0) ||
               !types_equal(signature_of(declared)->inputs, inputs) ||
               !types_equal(signature_of(declared)->results, results)) {
        fail(ERROR_COMPILE, declared->loc, "the name @%s belongs to the runtime", name);
    }
    return build_llvm_call(&c->b, name, args, result);
}

void call_fallible(Converter *c, const char *name, Values args)
{
    Values all = VALUES(c->call);
    PUSH_ALL(c->b.arena, all, args);
    Value *status = call_runtime(c, name, all, int_type(c->b.ctx, 32));
    emit_return_if(c, emit_compare(c, CMP_NE, status, 0));
}

/* Frames. */

int words_of(Converter *c, Types types)
{
    int words = 0;
    Types parts = part_types(c, types);
    FOR_EACH (part, parts)
        words += frame_words(part);
    return words;
}

Value *word_address(Converter *c, Value *frame, int word)
{
    return emit_offset(c, frame, int_type(c->b.ctx, 64), emit_i64(c, word));
}

void store_in_frame(Converter *c, Values values, Value *frame, int word)
{
    Values parts = all_parts(c, values);
    FOR_EACH (part, parts) {
        emit_store(c, part, word_address(c, frame, word));
        word += frame_words(part->type);
    }
}

void load_from_frame(Converter *c, Values values, Value *frame, int word)
{
    Types types = part_types(c, types_of(c->b.ctx, values));
    Values parts = {0};
    FOR_EACH (type, types) {
        PUSH(c->b.arena, parts, emit_load(c, word_address(c, frame, word), type));
        word += frame_words(type);
    }
    define_parts(c, values, parts);
}

static void require_body(Op *op, Op *function)
{
    if (!op_block(function, 0))
        fail(ERROR_COMPILE, op->loc, "cannot call @%s, which has no body",
             op_text(function, "sym_name"));
}

void convert_call(Converter *c, Op *op, Op *callee)
{
    Context *ctx = c->b.ctx;
    Values args = op_named_group(op, "operands");
    require_body(op, callee);
    Type *status = int_type(ctx, 32);
    call_fallible(c, "check_stack", NO_VALUES);

    int result_word = words_of(c, types_of(ctx, args));
    Value *frame = emit_stack_slot(c, int_type(ctx, 64),
                                   result_word + words_of(c, types_of(ctx, op->results)), 8);
    store_in_frame(c, args, frame, 0);
    Value *outcome =
        build_llvm_call(&c->b, op_text(callee, "sym_name"), VALUES(c->call, frame), status);
    emit_return_if(c, emit_compare(c, CMP_NE, outcome, 0));
    load_from_frame(c, op->results, frame, result_word);
}

Ops functions_of_type(Converter *c, Type *type)
{
    Ops functions = {0};
    FOR_EACH_OP (op, op_block(c->module, 0))
        if (is_op(op, OP_FUNC_FUNC) && op_block(op, 0) && signature_of(op) == type)
            PUSH(c->b.arena, functions, op);
    return functions;
}

static void convert_function_value(Converter *c, Op *op)
{
    Ops functions = functions_of_type(c, op_result(op)->type);
    for (int i = 0; i < functions.count; i++) {
        if (op_text(functions.items[i], "sym_name") == op_text(op, "value")) {
            define(c, op_result(op), emit_i64(c, i));
            return;
        }
    }
    require_body(op, lookup_symbol(op, op_text(op, "value")));
}

bool convert_function_op(Converter *c, Op *op)
{
    if (is_op(op, OP_FUNC_CALL))
        convert_call(c, op, callee_of(op));
    if (is_op(op, OP_FUNC_CONSTANT))
        convert_function_value(c, op);
    if (!is_op(op, OP_FUNC_RETURN))
        return is_op(op, OP_FUNC_CALL) || is_op(op, OP_FUNC_CONSTANT);
    store_in_frame(c, op->operands, c->frame, c->result_word);
    Value *success = emit_constant(c, int_attr(int_type(op->ctx, 32), 0));
    build_op(&c->b, (OpSpec){.code = OP_LLVM_RETURN, .operands = VALUES(success)});
    return true;
}

/* Functions. */

static void mark_written_arguments(Op *function)
{
    FOR_EACH (arg, op_block(function, 0)->args)
        if (is_memref(arg->type) && may_be_written(arg))
            set_argument_attr(function, arg->position, WRITTEN_ATTR, unit_attr(function->ctx));
}

static void convert_body(Converter *c, Region *body)
{
    Context *ctx = c->b.ctx;
    Blocks order = order_blocks(body);
    for (int i = 1; i < order.count; i++)
        map_put(ctx->arena, &c->blocks, order.items[i],
                new_block(c, types_of(ctx, order.items[i]->args)));
    load_from_frame(c, order.items[0]->args, c->frame, 0);
    FOR_EACH (block, order) {
        if (block != order.items[0]) {
            c->b.block = map_get(&c->blocks, block);
            append_block(c->function->regions.items[0], c->b.block);
            define_parts(c, block->args, c->b.block->args);
        }
        convert_ops(c, block);
    }
}

static void convert_function(Converter *c, Op *source)
{
    Context *ctx = source->ctx;
    Builder beside = builder_after(source);
    Types inputs = TYPES(pointer_type(ctx), pointer_type(ctx));
    c->op = source;
    c->function =
        build_llvm_function(&beside, op_text(source, "sym_name"), inputs, TYPES(int_type(ctx, 32)),
                            is_public(source) ? "external" : "internal");
    if (is_public(source)) {
        mark_written_arguments(source);
        set_attr(c->function, ENTRY_TYPE_ATTR, op_attr(source, "function_type"));
        set_attr(c->function, ENTRY_ARGUMENTS_ATTR, op_attr(source, "arg_attrs"));
    }
    c->b = builder_at_end(add_block(c->function, 0, inputs), source->loc);
    c->call = c->b.block->args.items[0];
    c->frame = c->b.block->args.items[1];
    c->result_word = words_of(c, signature_of(source)->inputs);
    c->stack_bytes = 0;
    c->constants_by_value = (Map){0};
    convert_body(c, source->regions.items[0]);
    Block *entry = op_block(c->function, 0);
    while (c->constants.count)
        move_op(c->constants.items[--c->constants.count], entry, entry->first);
}

/* Such an op would be left naming a function or a global that has been converted. */
static bool names_a_symbol(Op *root)
{
    Ops ops = nested_ops(root);
    PUSH(root->ctx->arena, ops, root);
    FOR_EACH (op, ops)
        FOR_EACH (attr, op->attrs)
            if (attr.value->kind == ATTR_SYMBOL)
                return true;
    return false;
}

/* For a pipeline that names only `convert-to-llvm`. */
static void run_earlier_lowerings(Op *module, const PassInput *input)
{
    desugar(module);
    lower_large_vectors(module, input);
    bufferize_for_python(module, input);
    lower_linalg(module, false);
    prefetch(module, input);
    lower_memref(module, input);
    lower_vector_ops(module, input);
    lower_vector_memory(module, &(PassInput){.target = &generic_target});
    lower_vecir(module, input);
}

void convert_to_llvm(Op *module, const PassInput *input)
{
    if (!read_flag(input, "lowered"))
        run_earlier_lowerings(module, input);
    expand_for_llvm(module);

    Converter converter = {.module = module};
    Ops symbols = {0};
    FOR_EACH_OP (op, op_block(module, 0)) {
        converter.global_count += is_op(op, OP_LLVM_GLOBAL);
        if (is_op(op, OP_FUNC_FUNC) || is_op(op, OP_MEMREF_GLOBAL))
            PUSH(module->ctx->arena, symbols, op);
        else if (!has_trait(op, TRAIT_SYMBOL) && names_a_symbol(op))
            fail(ERROR_COMPILE, op->loc, "cannot compile '%s' outside a function", op->def->name);
    }
    FOR_EACH (symbol, symbols)
        if (is_op(symbol, OP_FUNC_FUNC) && op_block(symbol, 0))
            convert_function(&converter, symbol);
    FOR_EACH (symbol, symbols)
        erase_op(symbol);
    remove_dead_ops(module);
}
