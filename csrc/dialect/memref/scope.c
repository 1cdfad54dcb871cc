/* The region that bounds the life of stack buffers. */
#include "dialect/memref/hooks.h"
#include "dialect/scf/syntax.h"
#include "ir/verify.h"

void verify_alloca_scope(Op *op)
{
    Op *end = verify_block(op, 0, NO_TYPES, OP_MEMREF_ALLOCA_SCOPE_RETURN);
    verify_types(end, "operands", end->operands, types_of(op->ctx, op->results));
}

/* (`->` types)? region dict? */
void parse_alloca_scope(Parser *p, OpSpec *spec)
{
    spec->results = parse_arrow(p);
    parse_body(p, spec, (Operands){0}, OP_MEMREF_ALLOCA_SCOPE_RETURN);
    parse_attr_dict(p, &spec->attrs);
}

void print_alloca_scope(Printer *p, Op *op)
{
    print_parenthesized_arrow(p, op->results);
    print(p, " ");
    print_region(p, op->regions.items[0], OMIT_EMPTY_TERMINATOR);
    print_attr_dict(p, op, NO_NAMES);
}

void verify_alloca_scope_return(Op *op)
{
    verify_parent(op, OP_MEMREF_ALLOCA_SCOPE);
}
