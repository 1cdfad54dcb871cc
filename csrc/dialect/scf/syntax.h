/* The pieces of syntax that loops share, and the hooks of parallel.c. */
#pragma once

#include "dialect/ops.h"
#include "text/syntax.h"

/* (`iter_args` `(` (%name `=` %value),* `)` `->` types)?. Gives the values, sets the result types,
 * and adds the names to `args`. */
Values parse_iter_args(Parser *p, OpSpec *spec, Operands *args);
void print_iter_args(Printer *p, Op *loop);

/* A region, in which a terminator without operands may be left out. */
void parse_body(Parser *p, OpSpec *spec, Operands args, OpCode terminator);

void verify_parallel(Op *op);
void parse_parallel(Parser *p, OpSpec *spec);
void print_parallel(Printer *p, Op *op);
void verify_reduce(Op *op);
void parse_reduce(Parser *p, OpSpec *spec);
void print_reduce(Printer *p, Op *op);
void verify_reduce_return(Op *op);
