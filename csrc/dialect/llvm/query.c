/* Which types and ops are LLVM's, and how much room their values take. */
#include "dialect/llvm/llvm.h"

bool is_llvm_type(const Type *type)
{
    if (is_vector(type) || type->kind == TYPE_LLVM_ARRAY)
        return rank_of(type) == 1 && is_llvm_type(type->element);
    FOR_EACH (member, type->inputs)
        if (!is_llvm_type(member))
            return false;
    return type->kind == TYPE_LLVM_STRUCT || (type->kind == TYPE_INT && type->sign == SIGNLESS) ||
           is_float(type) || type->kind == TYPE_POINTER;
}

bool is_aggregate(const Type *type)
{
    return type->kind == TYPE_LLVM_ARRAY || type->kind == TYPE_LLVM_STRUCT;
}

int64_t scalar_count(const Type *type)
{
    int64_t count = 1;
    for (; type->element; type = type->element)
        if (__builtin_mul_overflow(count, element_count(type), &count))
            return INT64_MAX;
    return count;
}

/* Three times the members' sizes is enough: the padding before a member is smaller than that
 * member, and the padding at the end is smaller than all of them together. */
static int64_t struct_size_bound(const Type *type)
{
    int64_t bytes = 1, padded;
    FOR_EACH (member, type->inputs)
        if (__builtin_mul_overflow(llvm_size_of(member), 3, &padded) ||
            __builtin_add_overflow(bytes, padded, &bytes))
            return INT64_MAX;
    return bytes;
}

/* LLVM pads a vector to a power of two. An empty array counts as one element, so that no size is
 * hidden inside it. */
int64_t llvm_size_of(const Type *type)
{
    if (type->kind == TYPE_LLVM_STRUCT)
        return struct_size_bound(type);
    if (!type->element)
        return type->kind == TYPE_POINTER ? (int64_t)sizeof(void *) : byte_size(type);
    int64_t count = max_int(element_count(type), 1), bytes;
    while (is_vector(type) && !is_power_of_two(count) && count < INT32_MAX)
        count += count & -count;
    return __builtin_mul_overflow(count, llvm_size_of(type->element), &bytes) ? INT64_MAX : bytes;
}

int64_t alloca_bytes(const Op *op)
{
    Value *count = op_operand(op, 0);
    Attr *known =
        defined_by(count, OP_LLVM_CONSTANT) ? op_attr(count->op, "value") : constant_of(count);
    if (!known)
        return DYNAMIC;
    int64_t bytes;
    return __builtin_mul_overflow(zero_extend(constant_bits(known, 0), count->type->width),
                                  llvm_size_of(op_attr(op, "elem_type")->type), &bytes)
               ? INT64_MAX
               : bytes;
}

bool is_llvm_op(const Op *op)
{
    return starts_with(op->def->name, "llvm.");
}
