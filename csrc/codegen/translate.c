/* The LLVM dialect to LLVM's IR, op by op. */
#include <string.h>

#include "codegen/translation.h"
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/vector/vector.h"
#include "ir/dominance.h"
#include "ir/spelling.h"
#include "runtime/symbols.h"
#include "support/limits.h"
#include "transform/abi.h"
#include "transform/shuffles.h"

/* A name that LLVM, the linker or the runtime would give a meaning to is spelled out in hex. */
const char *linker_name(Arena *arena, const char *name)
{
    bool plain = starts_identifier(name[0]) && !starts_with(name, "llvm.") &&
                 !starts_with(name, "__") && !starts_with(name, "hex.") &&
                 !find_runtime_symbol(name);
    for (const char *c = name; plain && *c; c++)
        plain = continues_identifier(*c);
    if (plain)
        return name;
    Buffer spelled = {.arena = arena};
    append(&spelled, "hex.");
    for (const char *c = name; *c; c++)
        append_format(&spelled, "%02x", (unsigned char)*c);
    return spelled.bytes;
}

/* Types and constants. */

/* LLVM's own sizes could overflow, and it spells out each member of a constant value. */
enum { MOST_AGGREGATE_BYTES = 1 << 30, MOST_VALUE_BYTES = 1 << 18 };

static void require_size(Translation *t, const Type *type, int most_bytes)
{
    if (is_aggregate(type) && llvm_size_of(type) > most_bytes)
        fail(ERROR_COMPILE, t->op->loc, "%s is larger than the limit of %d bytes", type_text(type),
             most_bytes);
}

static void require_direct(Translation *t, const char *what)
{
    if (!t->is_direct)
        fail(ERROR_COMPILE, t->op->loc, "cannot compile %s; only `translate --one-to-one` takes it",
             what);
}

static LLVMTypeRef *translate_types(Translation *t, Types types);

static LLVMTypeRef translate_type(Translation *t, Type *type)
{
    if (!is_llvm_type(type))
        fail(ERROR_COMPILE, t->op->loc, "LLVM has no type %s", type_text(type));
    require_compilable_vector(t->op, type);
    require_size(t, type, MOST_AGGREGATE_BYTES);
    switch (type->kind) {
    case TYPE_INT:
        return LLVMIntTypeInContext(t->context, (unsigned)type->width);
    case TYPE_FLOAT:
        if (is_half(type) && t->is_direct)
            return (type->format == FLOAT_BF16 ? LLVMBFloatTypeInContext
                                               : LLVMHalfTypeInContext)(t->context);
        return (is_half(type)       ? LLVMInt16TypeInContext
                : type->width == 32 ? LLVMFloatTypeInContext
                                    : LLVMDoubleTypeInContext)(t->context);
    case TYPE_VECTOR:
        return LLVMVectorType(translate_type(t, type->element), (unsigned)element_count(type));
    case TYPE_LLVM_ARRAY:
        return LLVMArrayType(translate_type(t, type->element), (unsigned)element_count(type));
    case TYPE_LLVM_STRUCT:
        require_direct(t, "a struct");
        return LLVMStructTypeInContext(t->context, translate_types(t, type->inputs),
                                       (unsigned)type->inputs.count, false);
    default:
        return LLVMPointerType(LLVMInt8TypeInContext(t->context), 0);
    }
}

static LLVMTypeRef *translate_types(Translation *t, Types types)
{
    LLVMTypeRef *translated = NEW_ARRAY(t->arena, LLVMTypeRef, types.count);
    for (int i = 0; i < types.count; i++)
        translated[i] = translate_type(t, types.items[i]);
    return translated;
}

static LLVMTypeRef function_type_of(Translation *t, Types inputs, Types results)
{
    LLVMTypeRef *parameters = translate_types(t, inputs);
    LLVMTypeRef result =
        results.count ? translate_type(t, results.items[0]) : LLVMVoidTypeInContext(t->context);
    return LLVMFunctionType(result, parameters, (unsigned)inputs.count, false);
}

static LLVMTypeRef byte_type(Translation *t)
{
    return LLVMInt8TypeInContext(t->context);
}

static LLVMValueRef constant_i32(Translation *t, int64_t value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(t->context), zero_extend(value, 32), false);
}

static LLVMValueRef scalar_constant(Translation *t, Type *type, int64_t bits)
{
    LLVMTypeRef integer = LLVMIntTypeInContext(t->context, (unsigned)type->width);
    return LLVMConstBitCast(LLVMConstInt(integer, zero_extend(bits, type->width), false),
                            translate_type(t, type));
}

/* The part of dense elements that starts at `first`. */
static LLVMValueRef translate_elements(Translation *t, Attr *value, Type *type, int64_t first)
{
    if (!type->element)
        return scalar_constant(t, type, constant_bits(value, first));
    unsigned count = (unsigned)element_count(type);
    int64_t stride = scalar_count(type->element);
    LLVMValueRef *elements = NEW_ARRAY(t->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = i && is_splat(value)
                          ? elements[0]
                          : translate_elements(t, value, type->element, first + i * stride);
    return is_vector(type) ? LLVMConstVector(elements, count)
                           : LLVMConstArray(translate_type(t, type->element), elements, count);
}

static LLVMValueRef translate_constant(Translation *t, Attr *value, Type *type)
{
    LLVMTypeRef translated = translate_type(t, type);
    if (value->kind == ATTR_STRING)
        return LLVMConstStringInContext(t->context, value->text, (unsigned)value->length, true);
    return ints_all(value->ints, 0) || scalar_count(type) == 0
               ? LLVMConstNull(translated)
               : translate_elements(t, value, type, 0);
}

/* Ops. */

static void *counterpart(Translation *t, const void *ours)
{
    return map_get(&t->values, ours);
}

static LLVMValueRef named(Translation *t, Op *op, const char *name)
{
    return counterpart(t, op_named(op, name));
}

static LLVMValueRef with_alignment(Op *op, LLVMValueRef value)
{
    enum { LARGEST = 1 << 20 };
    if (op_attr(op, "alignment"))
        LLVMSetAlignment(value, (unsigned)min_int(op_int(op, "alignment"), LARGEST));
    if (op_attr(op, "volatile_"))
        LLVMSetVolatile(value, true);
    return value;
}

/* An LLVMOpcode, or 0. */
static const int opcodes[OP_COUNT] = {
    [OP_LLVM_ADD] = LLVMAdd,
    [OP_LLVM_SUB] = LLVMSub,
    [OP_LLVM_MUL] = LLVMMul,
    [OP_LLVM_SDIV] = LLVMSDiv,
    [OP_LLVM_UDIV] = LLVMUDiv,
    [OP_LLVM_SREM] = LLVMSRem,
    [OP_LLVM_UREM] = LLVMURem,
    [OP_LLVM_AND] = LLVMAnd,
    [OP_LLVM_OR] = LLVMOr,
    [OP_LLVM_XOR] = LLVMXor,
    [OP_LLVM_SHL] = LLVMShl,
    [OP_LLVM_LSHR] = LLVMLShr,
    [OP_LLVM_ASHR] = LLVMAShr,
    [OP_LLVM_FADD] = LLVMFAdd,
    [OP_LLVM_FSUB] = LLVMFSub,
    [OP_LLVM_FMUL] = LLVMFMul,
    [OP_LLVM_FDIV] = LLVMFDiv,
    [OP_LLVM_FREM] = LLVMFRem,
    [OP_LLVM_TRUNC] = LLVMTrunc,
    [OP_LLVM_ZEXT] = LLVMZExt,
    [OP_LLVM_SEXT] = LLVMSExt,
    [OP_LLVM_FPEXT] = LLVMFPExt,
    [OP_LLVM_FPTRUNC] = LLVMFPTrunc,
    [OP_LLVM_SITOFP] = LLVMSIToFP,
    [OP_LLVM_UITOFP] = LLVMUIToFP,
    [OP_LLVM_FPTOSI] = LLVMFPToSI,
    [OP_LLVM_FPTOUI] = LLVMFPToUI,
    [OP_LLVM_BITCAST] = LLVMBitCast,
    [OP_LLVM_PTRTOINT] = LLVMPtrToInt,
    [OP_LLVM_INTTOPTR] = LLVMIntToPtr,
};

static LLVMValueRef translate_comparison(Translation *t, Op *op, LLVMValueRef *args)
{
    static const LLVMIntPredicate on_ints[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT, LLVMIntSLE,
                                               LLVMIntSGT, LLVMIntSGE, LLVMIntULT, LLVMIntULE,
                                               LLVMIntUGT, LLVMIntUGE};
    static const LLVMRealPredicate on_floats[] = {LLVMRealPredicateFalse,
                                                  LLVMRealOEQ,
                                                  LLVMRealOGT,
                                                  LLVMRealOGE,
                                                  LLVMRealOLT,
                                                  LLVMRealOLE,
                                                  LLVMRealONE,
                                                  LLVMRealORD,
                                                  LLVMRealUEQ,
                                                  LLVMRealUGT,
                                                  LLVMRealUGE,
                                                  LLVMRealULT,
                                                  LLVMRealULE,
                                                  LLVMRealUNE,
                                                  LLVMRealUNO,
                                                  LLVMRealPredicateTrue};
    int predicate = op_enum(op, "predicate");
    return is_op(op, OP_LLVM_ICMP)
               ? LLVMBuildICmp(t->builder, on_ints[predicate], args[0], args[1], "")
               : LLVMBuildFCmp(t->builder, on_floats[predicate], args[0], args[1], "");
}

/* LLVM moves an alloca to registers only if it has one element, which may be an array. */
static LLVMValueRef translate_alloca(Translation *t, Op *op, LLVMValueRef count)
{
    LLVMTypeRef type = translate_type(t, op_attr(op, "elem_type")->type);
    int64_t known =
        LLVMIsAConstantInt(count) && !t->is_direct ? LLVMConstIntGetSExtValue(count) : 0;
    LLVMValueRef room = known > 1 && known <= INT32_MAX
                            ? LLVMBuildAlloca(t->builder, LLVMArrayType(type, (unsigned)known), "")
                            : LLVMBuildArrayAlloca(t->builder, type, count, "");
    return pointer_to(t, with_alignment(op, room), byte_type(t));
}

static LLVMValueRef translate_gep(Translation *t, Op *op, LLVMValueRef *args)
{
    LLVMTypeRef element = translate_type(t, op_attr(op, "elem_type")->type);
    Ints constants = op_ints(op, "rawConstantIndices");
    LLVMValueRef *indices = NEW_ARRAY(t->arena, LLVMValueRef, constants.count);
    for (int i = 0, used = 1; i < constants.count; i++)
        indices[i] = constants.items[i] == DYNAMIC_GEP_INDEX ? args[used++]
                                                             : constant_i32(t, constants.items[i]);
    LLVMValueRef base = pointer_to(t, args[0], element);
    return pointer_to(
        t, LLVMBuildGEP2(t->builder, element, base, indices, (unsigned)constants.count, ""),
        byte_type(t));
}

static LLVMValueRef translate_shuffle(Translation *t, Op *op, LLVMValueRef *args)
{
    Ints mask = op_ints(op, "mask");
    LLVMValueRef *picks = NEW_ARRAY(t->arena, LLVMValueRef, mask.count);
    for (int i = 0; i < mask.count; i++)
        picks[i] = mask.items[i] < 0 ? LLVMGetUndef(LLVMInt32TypeInContext(t->context))
                                     : constant_i32(t, mask.items[i]);
    return LLVMBuildShuffleVector(t->builder, args[0], args[1],
                                  LLVMConstVector(picks, (unsigned)mask.count), "");
}

/* LLVM's C interface takes one index at a time. */
static LLVMValueRef extract_member(Translation *t, LLVMValueRef whole, Ints path)
{
    FOR_EACH (position, path)
        whole = LLVMBuildExtractValue(t->builder, whole, (unsigned)position, "");
    return whole;
}

static LLVMValueRef insert_member(Translation *t, LLVMValueRef whole, LLVMValueRef member,
                                  Ints path)
{
    if (path.count > 1)
        member = insert_member(t, extract_member(t, whole, SLICE(path, 0, 1)), member,
                               SLICE(path, 1, path.count));
    return LLVMBuildInsertValue(t->builder, whole, member, (unsigned)path.items[0], "");
}

/* `args` has room for the attributes. */
static LLVMValueRef translate_intrinsic(Translation *t, Op *op, LLVMValueRef *args)
{
    if (starts_with(op->def->name, "llvm.intr.masked."))
        return call_masked_intrinsic(t, op, named(t, op, "address"), named(t, op, "mask"),
                                     named(t, op, op->results.count ? "pass_thru" : "value"));
    int count = op->operands.count;
    /* The types are those of `args`, in which halves may have been widened. */
    LLVMTypeRef overloads[] = {NULL, NULL, NULL};
    int overload_count = is_op(op, OP_LLVM_MEMCPY) ? COUNT_OF(overloads) : 1;
    for (int i = 0; i < overload_count; i++)
        overloads[i] = count ? LLVMTypeOf(args[count - overload_count + i])
                             : translate_type(t, op_result(op)->type);
    FOR_EACH (slot, op->def->slots.attrs)
        if (!slot.optional)
            args[count++] =
                translate_constant(t, op_attr(op, slot.name), op_attr(op, slot.name)->type);
    return call_intrinsic(t, format(t->arena, "llvm.%s", op->def->name + strlen("llvm.intr.")),
                          overloads, overload_count, args, count);
}

/* LLVM would end the process on an intrinsic that the CPU lacks. So code that is to run may call
 * only the shuffles that its target is known to have. */
static LLVMValueRef translate_call_intrinsic(Translation *t, Op *op, LLVMValueRef *args)
{
    const char *name = op_text(op, "intrin");
    unsigned id = t->is_direct ? LLVMLookupIntrinsicID(name, strlen(name)) : 0;
    if (id && !LLVMIntrinsicIsOverloaded(id) &&
        LLVMIntrinsicGetType(t->context, id, NULL, 0) ==
            function_type_of(t, types_of(op->ctx, op->operands), types_of(op->ctx, op->results)))
        return call_intrinsic(t, name, NULL, 0, args, op->operands.count);
    const Shuffle *shuffle =
        find_shuffle(&t->cpu->target, name, types_of(op->ctx, op->operands), op_result(op)->type);
    if (!shuffle)
        fail(ERROR_COMPILE, op->loc, "cannot compile the intrinsic '%s' with these types for %s",
             name, t->cpu->name);
    LLVMTypeRef overload = LLVMTypeOf(args[0]);
    return call_intrinsic(t, name, &overload, shuffle->kind == SHUFFLE_PACK, args,
                          op->operands.count);
}

static LLVMValueRef translate_call(Translation *t, Op *op, LLVMValueRef *args)
{
    Op *function = callee_of(op);
    if (!t->is_direct && !op_block(function, 0) && !find_runtime_symbol(op_text(op, "callee")))
        fail(ERROR_COMPILE, op->loc, "cannot call @%s, which has no body", op_text(op, "callee"));
    LLVMValueRef callee = counterpart(t, function);
    return LLVMBuildCall2(t->builder, LLVMGlobalGetValueType(callee), callee, args,
                          (unsigned)op->operands.count, "");
}

/* A phi cannot tell two edges from one block apart, so a second one gets a block of its own. */
static LLVMBasicBlockRef translate_edge(Translation *t, Op *op, int successor)
{
    Block *target = op->successors.items[successor];
    LLVMBasicBlockRef from = LLVMGetInsertBlock(t->builder), to = counterpart(t, target),
                      via = from;
    if (successor == 1 && target == op->successors.items[0]) {
        via = LLVMInsertBasicBlockInContext(t->context, to, "");
        LLVMPositionBuilderAtEnd(t->builder, via);
        LLVMBuildBr(t->builder, to);
        LLVMPositionBuilderAtEnd(t->builder, from);
    }
    Values args = successor_args(op, successor);
    for (int i = 0; i < args.count; i++) {
        LLVMValueRef value = counterpart(t, args.items[i]);
        LLVMAddIncoming(counterpart(t, target->args.items[i]), &value, &via, 1);
    }
    return via == from ? to : via;
}

static LLVMValueRef translate_conditional_branch(Translation *t, Op *op, LLVMValueRef condition)
{
    LLVMBasicBlockRef taken = translate_edge(t, op, 0), otherwise = translate_edge(t, op, 1);
    LLVMValueRef branch = LLVMBuildCondBr(t->builder, condition, taken, otherwise);
    if (!op_attr(op, "branch_weights"))
        return branch;
    Ints weights = op_ints(op, "branch_weights");
    LLVMMetadataRef parts[] = {
        LLVMMDStringInContext2(t->context, "branch_weights", strlen("branch_weights")),
        LLVMValueAsMetadata(constant_i32(t, weights.items[0])),
        LLVMValueAsMetadata(constant_i32(t, weights.items[1]))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(t->context, parts, COUNT_OF(parts));
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(t->context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(t->context, node));
    return branch;
}

static LLVMValueRef with_hints(Translation *t, Op *op, LLVMValueRef select)
{
    const char *kind = "unpredictable";
    if (op_attr(op, UNPREDICTABLE_ATTR) && LLVMIsASelectInst(select))
        LLVMSetMetadata(select, LLVMGetMDKindIDInContext(t->context, kind, (unsigned)strlen(kind)),
                        LLVMMetadataAsValue(t->context, LLVMMDNodeInContext2(t->context, NULL, 0)));
    return select;
}

LLVMValueRef build_instruction(Translation *t, Op *op, LLVMValueRef *args, LLVMTypeRef type)
{
    LLVMBuilderRef b = t->builder;
    switch (op_code(op)) {
    case OP_LLVM_CONSTANT:
        return translate_constant(t, op_attr(op, "value"), op_result(op)->type);
    case OP_LLVM_ZERO:
        return LLVMConstNull(type);
    case OP_LLVM_UNDEF:
        return LLVMGetUndef(type);
    case OP_LLVM_POISON:
        return LLVMGetPoison(type);
    case OP_LLVM_ADDRESSOF:
        return pointer_to(t, counterpart(t, lookup_symbol(op, op_text(op, "global_name"))),
                          byte_type(t));
    case OP_LLVM_RETURN:
        return op->operands.count ? LLVMBuildRet(b, args[0]) : LLVMBuildRetVoid(b);
    case OP_LLVM_UNREACHABLE:
        return LLVMBuildUnreachable(b);
    case OP_LLVM_BR:
        return LLVMBuildBr(b, translate_edge(t, op, 0));
    case OP_LLVM_COND_BR:
        return translate_conditional_branch(t, op, args[0]);
    case OP_LLVM_CALL:
        return translate_call(t, op, args);
    case OP_LLVM_CALL_INTRINSIC:
        return translate_call_intrinsic(t, op, args);
    case OP_LLVM_ALLOCA:
        return translate_alloca(t, op, args[0]);
    case OP_LLVM_GEP:
        return translate_gep(t, op, args);
    case OP_LLVM_LOAD:
        return with_alignment(op, LLVMBuildLoad2(b, type, pointer_to(t, args[0], type), ""));
    case OP_LLVM_STORE:
        return with_alignment(
            op, LLVMBuildStore(b, args[0], pointer_to(t, args[1], LLVMTypeOf(args[0]))));
    case OP_LLVM_EXTRACTELEMENT:
        return LLVMBuildExtractElement(b, args[0], args[1], "");
    case OP_LLVM_INSERTELEMENT:
        return LLVMBuildInsertElement(b, args[0], args[1], args[2], "");
    case OP_LLVM_SHUFFLEVECTOR:
        return translate_shuffle(t, op, args);
    case OP_LLVM_EXTRACTVALUE:
        return extract_member(t, args[0], op_ints(op, "position"));
    case OP_LLVM_INSERTVALUE:
        return insert_member(t, args[0], args[1], op_ints(op, "position"));
    case OP_LLVM_FNEG:
        return LLVMBuildFNeg(b, args[0], "");
    case OP_LLVM_FREEZE:
        return LLVMBuildFreeze(b, args[0], "");
    case OP_LLVM_ICMP:
    case OP_LLVM_FCMP:
        return translate_comparison(t, op, args);
    case OP_LLVM_SELECT:
        return with_hints(t, op, LLVMBuildSelect(b, args[0], args[1], args[2], ""));
    default:
        if (starts_with(op->def->name, "llvm.intr."))
            return translate_intrinsic(t, op, args);
        if (!opcodes[op_code(op)])
            fail(ERROR_COMPILE, op->loc, "cannot compile '%s' inside an 'llvm.func'",
                 op->def->name);
        return op->operands.count == 2
                   ? LLVMBuildBinOp(b, opcodes[op_code(op)], args[0], args[1], "")
                   : LLVMBuildCast(b, opcodes[op_code(op)], args[0], type, "");
    }
}

static void require_plain_value(Translation *t, const Type *type)
{
    if (is_aggregate(type))
        require_direct(t, "a struct or an array as a value");
    require_size(t, type, MOST_VALUE_BYTES);
}

static void require_translatable(Translation *t, Op *op)
{
    if (has_trait(op, TRAIT_ONLY_TRANSLATED))
        require_direct(t, format(t->arena, "'%s'", op->def->name));
    FOR_EACH (operand, op->operands)
        require_plain_value(t, operand->type);
    FOR_EACH (result, op->results)
        require_plain_value(t, result->type);
}

static void translate_op(Translation *t, Op *op)
{
    t->op = op;
    require_translatable(t, op);
    LLVMValueRef *args =
        NEW_ARRAY(t->arena, LLVMValueRef, op->operands.count + op->def->slots.attrs.count);
    for (int i = 0; i < op->operands.count; i++)
        args[i] = counterpart(t, op_operand(op, i));
    LLVMTypeRef type = op->results.count ? translate_type(t, op_result(op)->type) : NULL;
    LLVMValueRef value = (t->is_direct             ? build_instruction
                          : computes_on_halves(op) ? build_on_halves
                          : is_part_of_copy(op)    ? build_part_of_copy
                                                   : build_instruction)(t, op, args, type);
    if (op_attr(op, "fastmathFlags"))
        set_fast_math(t, value, dialect_attr_body(op_attr(op, "fastmathFlags")));
    set_promises(t, op, value);
    if (type)
        map_put(t->arena, &t->values, op_result(op), value);
}

/* Symbols. */

static void add_attribute(Translation *t, LLVMValueRef function, const char *name,
                          const char *value)
{
    unsigned length = (unsigned)strlen(name);
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        value ? LLVMCreateStringAttribute(t->context, name, length, value, (unsigned)strlen(value))
              : LLVMCreateEnumAttribute(t->context, LLVMGetEnumAttributeKindForName(name, length),
                                        0));
}

/* `dicts`, which may be NULL, has one for each value from LLVM's position `first` on. */
static void add_value_attributes(Translation *t, LLVMValueRef function, Attr *dicts, unsigned first)
{
    Names names = NAMES("inreg", "noalias", "nonnull", "noundef", "readonly", "signext", "zeroext");
    for (int i = 0; dicts && i < dicts->elements.count; i++) {
        FOR_EACH (name, names) {
            unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
            if (dict_get(dicts->elements.items[i], format(t->arena, "llvm.%s", name)))
                LLVMAddAttributeAtIndex(function, first + (unsigned)i,
                                        LLVMCreateEnumAttribute(t->context, kind, 0));
        }
    }
}

static bool has_linkage(const Op *op, const char *linkage)
{
    Attr *own = op_attr(op, "linkage");
    return equal(own ? dialect_attr_body(own) : "external", linkage);
}

static LLVMValueRef declare_function(Translation *t, Op *op, const char *name)
{
    Type *signature = signature_of(op);
    LLVMValueRef function = LLVMAddFunction(
        t->module, name, function_type_of(t, signature->inputs, signature->results));
    if (t->is_direct) {
        add_value_attributes(t, function, op_attr(op, "res_attrs"), LLVMAttributeReturnIndex);
        add_value_attributes(t, function, op_attr(op, "arg_attrs"), 1);
        return function;
    }
    add_attribute(t, function, "nounwind", NULL);
    if (op_block(op, 0)) {
        add_attribute(t, function, "target-cpu", t->cpu->name);
        add_attribute(t, function, "target-features", t->cpu->features);
        add_attribute(t, function, "warn-stack-size", format(t->arena, "%d", MOST_FRAME_BYTES));
    }
    return function;
}

static LLVMValueRef declare_global(Translation *t, Op *op, const char *name)
{
    Type *type = op_attr(op, "global_type")->type;
    Attr *value = op_attr(op, "value");
    LLVMValueRef global = LLVMAddGlobal(t->module, translate_type(t, type), name);
    if (value || !t->is_direct || !has_linkage(op, "external"))
        LLVMSetInitializer(global, value ? translate_constant(t, value, type)
                                         : LLVMConstNull(translate_type(t, type)));
    LLVMSetGlobalConstant(global, op_attr(op, "constant") != NULL);
    return with_alignment(op, global);
}

/* Text can claim that any function is an entry, and Python would call it. */
static void require_callable_entry(Op *op)
{
    Type *pointer = pointer_type(op->ctx);
    if (!op_block(op, 0) || !has_linkage(op, "external") ||
        !types_equal(signature_of(op)->inputs, TYPES(pointer, pointer)) ||
        !types_equal(signature_of(op)->results, TYPES(int_type(op->ctx, 32))))
        fail(ERROR_COMPILE, op->loc,
             "'" ENTRY_TYPE_ATTR "' marks the functions that convert-to-llvm writes, and @%s is "
             "not of their form",
             op_text(op, "sym_name"));
}

static void declare_symbol(Translation *t, Op *op)
{
    t->op = op;
    if (is_op(op, OP_LLVM_FUNC) && op_attr(op, ENTRY_TYPE_ATTR))
        require_callable_entry(op);
    if (!is_op(op, OP_LLVM_FUNC) && !is_op(op, OP_LLVM_GLOBAL))
        fail(ERROR_COMPILE, op->loc, "cannot compile '%s' outside a function", op->def->name);
    bool is_defined = is_op(op, OP_LLVM_GLOBAL) || op_block(op, 0);
    const char *name = op_text(op, "sym_name");
    if (!t->is_direct && (is_defined || !find_runtime_symbol(name)))
        name = linker_name(t->arena, name);
    LLVMValueRef symbol =
        (is_op(op, OP_LLVM_FUNC) ? declare_function : declare_global)(t, op, name);
    if (is_defined && !has_linkage(op, "external"))
        LLVMSetLinkage(symbol, t->is_direct && has_linkage(op, "private") ? LLVMPrivateLinkage
                                                                          : LLVMInternalLinkage);
    map_put(t->arena, &t->values, op, symbol);
}

static void translate_body(Translation *t, Op *op)
{
    t->op = op;
    LLVMValueRef function = counterpart(t, op);
    require_few_blocks(op->regions.items[0], op->loc);
    Blocks order = order_blocks(op->regions.items[0]);
    FOR_EACH (block, order) {
        LLVMBasicBlockRef translated = LLVMAppendBasicBlockInContext(t->context, function, "");
        map_put(t->arena, &t->values, block, translated);
        LLVMPositionBuilderAtEnd(t->builder, translated);
        FOR_EACH (arg, block->args)
            map_put(t->arena, &t->values, arg,
                    block == order.items[0]
                        ? LLVMGetParam(function, (unsigned)arg->position)
                        : LLVMBuildPhi(t->builder, translate_type(t, arg->type), ""));
    }
    FOR_EACH (block, order) {
        LLVMPositionBuilderAtEnd(t->builder, counterpart(t, block));
        FOR_EACH_OP (inner, block) {
            note_line(t, function, inner);
            translate_op(t, inner);
        }
    }
    note_line(t, function, NULL);
}

static void translate_symbols(Translation *t, Op *module)
{
    FOR_EACH_OP (op, op_block(module, 0))
        declare_symbol(t, op);
    FOR_EACH_OP (op, op_block(module, 0))
        translate_body(t, op);
}

Translation *translate_module(Op *module, const Cpu *cpu, bool has_line_table)
{
    Translation *t = begin_translation(module->ctx->arena, cpu, weigh_module(module, &cpu->target));
    if (has_line_table)
        begin_line_table(t);
    translate_symbols(t, module);
    if (has_line_table)
        end_line_table(t);
    return t;
}

Translation *translate_directly(Op *module)
{
    Ops ops = nested_ops(module);
    FOR_EACH (op, ops)
        if (!is_llvm_op(op))
            fail(ERROR_COMPILE, op->loc,
                 "only the LLVM dialect translates one to one, and '%s' is not of it",
                 op->def->name);
    Cpu *any = NEW(module->ctx->arena, Cpu);
    *any = (Cpu){.name = "any CPU", .target = generic_target};
    Translation *t = begin_translation(module->ctx->arena, any, weigh_module(module, &any->target));
    t->is_direct = true;
    translate_symbols(t, module);
    require_valid_module(t);
    return t;
}
