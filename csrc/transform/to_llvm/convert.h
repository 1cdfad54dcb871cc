/* The conversion to the LLVM dialect. It reads each `func.func` and writes an `llvm.func` beside
 * it. A memref becomes the parts of its descriptor, and an n-D vector one flat vector. */
#pragma once

#include "dialect/llvm/llvm.h"
#include "transform/abi.h"

typedef struct {
    Builder b; /* at the end of the block that is being written */
    Op *module, *function;
    Op *op;              /* the one that is being converted */
    Value *call, *frame; /* the function's arguments */
    int result_word;     /* where its results start in the frame */
    int64_t stack_bytes; /* of the buffers that it has on the stack */
    ValueTable parts;
    Map blocks; /* from a block to its copy, and from an attempt to the block after it */
    Map constants_by_value; /* of this function, which has each once */
    Ops constants;
    Map globals; /* from a string or a `memref.global` to its symbol */
    int global_count;
} Converter;

/* expand.c */
void expand_for_llvm(Op *module);

/* values.c */

Type *convert_type(Converter *c, Type *type); /* of a scalar or a vector */
Types part_types(Converter *c, Types types);

/* What a value has become: one value for a scalar or a vector, the descriptor for a memref. */
Value *converted(Converter *c, Value *value);
Values parts_of(Converter *c, Value *value);
Values all_parts(Converter *c, Values values);
void define(Converter *c, Value *value, Value *replacement);
void define_parts(Converter *c, Values values, Values parts);

Value *emit(Converter *c, OpCode code, Values operands);
Value *emit_cast(Converter *c, OpCode code, Value *value, Type *type);
Value *emit_constant(Converter *c, Attr *constant);
Value *emit_i64(Converter *c, int64_t value);
Value *emit_poison(Converter *c, Type *type);
Value *emit_resized(Converter *c, Value *integer, int width, bool is_unsigned);
Value *emit_compare(Converter *c, int predicate, Value *lhs, int64_t rhs);

/* memory.c. Each takes the type of one scalar, as it is in a register. */

Type *stored_type(Type *type);
Value *emit_offset(Converter *c, Value *address, Type *scalar, Value *count);
Value *emit_load(Converter *c, Value *address, Type *type);
void emit_store(Converter *c, Value *value, Value *address);
Value *emit_stack_slot(Converter *c, Type *scalar, int64_t count, int64_t alignment);

/* The address of a copy of these words on the stack. */
Value *emit_stored_words(Converter *c, Values words);

/* globals.c */

Value *emit_text(Converter *c, Attr *text);          /* the address of a string constant */
Value *emit_global_buffer(Converter *c, Op *global); /* the address of a `memref.global` */

/* control.c */

Block *new_block(Converter *c, Types arg_types);
void convert_ops(Converter *c, Block *block); /* all but a terminator that only yields */

/* Returns from the function with a failure, which the runtime already holds, if `failed`. */
void emit_return_if(Converter *c, Value *failed);

/* The ops between these two run only if `condition` holds, which it rarely does. */
Block *begin_detour(Converter *c, Value *condition);
void end_detour(Converter *c, Block *rest);

/* function.c */

int words_of(Converter *c, Types types);
void store_in_frame(Converter *c, Values values, Value *frame, int word);
void load_from_frame(Converter *c, Values values, Value *frame, int word);
Value *word_address(Converter *c, Value *frame, int word);

/* Calls one of runtime/symbols.c, by its name after "vecir.". `result` may be NULL. */
Value *call_runtime(Converter *c, const char *name, Values args, Type *result);

/* The same, for one that takes the Call before `args` and returns a status. */
void call_fallible(Converter *c, const char *name, Values args);

/* A function, as a value, is its position in this list. */
Ops functions_of_type(Converter *c, Type *type);
void convert_call(Converter *c, Op *op, Op *callee);

/* vector_print.c */

void convert_vector_print(Converter *c, Op *op);

/* Each converts the ops of its file, and returns false for any other. */
bool convert_arithmetic(Converter *c, Op *op);
bool convert_function_op(Converter *c, Op *op);
bool convert_list_op(Converter *c, Op *op);
bool convert_memory(Converter *c, Op *op);
bool convert_vecir(Converter *c, Op *op);
bool convert_runner_call(Converter *c, Op *op);
bool convert_vector(Converter *c, Op *op);
