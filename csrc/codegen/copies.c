/* A large vector that is loaded only to be stored, as on its way into or out of a call, is copied
 * through the stack. LLVM would take seconds to order a load and a store for each register. */
#include "codegen/translation.h"
#include "dialect/vector/vector.h"

static bool is_only_copied(const Value *value)
{
    Type *type = value->type;
    if (!defined_by(value, OP_LLVM_LOAD) || op_attr(value->op, "volatile_") ||
        element_count(type) <= MOST_UNROLLED_LANES ||
        type->element->width != 8 * byte_size(type->element))
        return false;
    FOR_EACH_USE (use, value)
        if (!is_op(use->user, OP_LLVM_STORE) || op_attr(use->user, "volatile_"))
            return false;
    return true;
}

bool is_part_of_copy(const Op *op)
{
    return (is_op(op, OP_LLVM_LOAD) && is_only_copied(op_result(op))) ||
           (is_op(op, OP_LLVM_STORE) && is_only_copied(op_operand(op, 0)));
}

static LLVMValueRef build_room(Translation *t, int64_t bytes)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(t->context);
    LLVMBasicBlockRef here = LLVMGetInsertBlock(t->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(here));
    LLVMPositionBuilder(t->builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef room = LLVMBuildAlloca(t->builder, LLVMArrayType(byte, (unsigned)bytes), "");
    LLVMPositionBuilderAtEnd(t->builder, here);
    return pointer_to(t, room, byte);
}

LLVMValueRef build_part_of_copy(Translation *t, Op *op, LLVMValueRef *args, LLVMTypeRef type)
{
    int64_t bytes = byte_size((type ? op_result(op) : op_operand(op, 0))->type);
    LLVMValueRef target = type ? build_room(t, bytes) : args[1];
    LLVMBuildMemCpy(t->builder, target, 1, args[0], 1,
                    LLVMConstInt(LLVMInt64TypeInContext(t->context), (uint64_t)bytes, false));
    return target;
}
