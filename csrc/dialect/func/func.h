/* What `func.func` shares with `llvm.func`. */
#pragma once

#include "dialect/ops.h"

bool is_function(const Op *op);
Type *signature_of(const Op *function);
bool is_public(const Op *function);

/* An attribute of one argument, or NULL. */
Attr *argument_attr(const Op *function, int position, const char *name);
void set_argument_attr(Op *function, int position, const char *name, Attr *value);

/* The function around `op`, or NULL. */
Op *enclosing_function(const Op *op);

/* The function that a call names. */
Op *callee_of(const Op *call);

/* @name(arguments) (-> results)? (attributes dict)? region?, with a function type of this kind. */
void parse_function(Parser *p, OpSpec *spec, TypeKind kind);
void print_function(Printer *p, Op *op, Names shown);

void verify_function(Op *op, TypeKind kind);
void verify_return_from(Op *op, OpCode function);
void verify_call_to(Op *op, OpCode function);
