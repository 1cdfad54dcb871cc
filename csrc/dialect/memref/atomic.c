/* Updates of one element that no other thread can come between. */
#include "dialect/memref/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"

enum { ATOMIC_ASSIGN = 3 };

OpCode atomic_combiner(int64_t kind, const Type *element)
{
    static const struct {
        OpCode code;
        bool takes_floats;
    } kinds[] = {
        {OP_ARITH_ADDF, true},    {OP_ARITH_ADDI, false},    {OP_ARITH_ANDI, false},
        {OP_COUNT, false},        {OP_ARITH_MAXIMUMF, true}, {OP_ARITH_MAXNUMF, true},
        {OP_ARITH_MAXSI, false},  {OP_ARITH_MAXUI, false},   {OP_ARITH_MINIMUMF, true},
        {OP_ARITH_MINNUMF, true}, {OP_ARITH_MINSI, false},   {OP_ARITH_MINUI, false},
        {OP_ARITH_MULF, true},    {OP_ARITH_MULI, false},    {OP_ARITH_ORI, false},
        {OP_ARITH_XORI, false},
    };
    bool applies = kind >= 0 && kind < COUNT_OF(kinds) && is_number(element) &&
                   element->sign == SIGNLESS && kinds[kind].takes_floats == is_float(element);
    return applies ? kinds[kind].code : OP_COUNT;
}

static void verify_atomic_access(Op *op)
{
    Type *element = op_result(op)->type;
    verify_access(op);
    if (!is_number(element) || element->sign != SIGNLESS)
        op_error(op, "needs signless integers or floats, not %s", type_text(element));
}

void verify_atomic_rmw(Op *op)
{
    int kind = op_enum(op, "kind");
    verify_atomic_access(op);
    if (kind != ATOMIC_ASSIGN && atomic_combiner(kind, op_result(op)->type) == OP_COUNT)
        op_error(op, "has a kind that does not apply to %s", type_text(op_result(op)->type));
}

void verify_generic_atomic_rmw(Op *op)
{
    Types element = only_type(op_result(op)->type);
    verify_atomic_access(op);
    Op *yield = verify_block(op, 0, element, OP_MEMREF_ATOMIC_YIELD);
    verify_types(yield, "operands", yield->operands, element);
    FOR_EACH_OP (inner, yield->block)
        if (effects_of(inner) & (TRAIT_READS | TRAIT_WRITES))
            op_error(inner, "touches memory, which the body of an atomic update may not");
}

void verify_atomic_yield(Op *op)
{
    verify_parent(op, OP_MEMREF_GENERIC_ATOMIC_RMW);
}
