/* The pieces of syntax that loops share, and the hooks of parallel.c and forall.c. */
#pragma once

#include "dialect/ops.h"
#include "text/syntax.h"

/* (`iter_args` `(` (%name `=` %value),* `)` `->` types)?. Gives the values, sets the result types,
 * and adds the names to `args`. */
Values parse_iter_args(Parser *p, OpSpec *spec, Operands *args);
void print_iter_args(Printer *p, Op *loop);

/* A region, in which a terminator without operands may be left out. */
void parse_body(Parser *p, OpSpec *spec, Operands args, OpCode terminator);

void parse_assignments(Parser *p, Operands *names, Operands *values);
void print_assignments(Printer *p, Values names, Values values);
void print_parenthesized_arrow(Printer *p, Values results);
/* `(` names `)`, which are of type index. */
Operands parse_counters(Parser *p);
void print_tuple(Printer *p, const char *before, Values values);

/* (`->` types)? region (`else` region)? dict? */
void parse_branches(Parser *p, OpSpec *spec, OpCode terminator);
void print_branches(Printer *p, Op *op, Names shown);
void verify_if(Op *op); /* an `affine.if` too */

void verify_parallel(Op *op);
void parse_parallel(Parser *p, OpSpec *spec);
void print_parallel(Printer *p, Op *op);
void verify_reduce(Op *op);
void parse_reduce(Parser *p, OpSpec *spec);
void print_reduce(Printer *p, Op *op);
void verify_reduce_return(Op *op);

void verify_forall(Op *op);
void parse_forall(Parser *p, OpSpec *spec);
void print_forall(Printer *p, Op *op);
void complete_in_parallel(Op *op);
void verify_in_parallel(Op *op);
void parse_in_parallel(Parser *p, OpSpec *spec);
void print_in_parallel(Printer *p, Op *op);
