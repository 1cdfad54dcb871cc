/* LLVM cannot be stopped, and it ends the process if it runs out of memory. So a module is weighed
 * before LLVM sees it. A unit of work is about the time that one ordinary instruction takes. */
#include "codegen/translation.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/vector/vector.h"
#include "support/limits.h"

enum {
    MOST_WORK = 500000,
    MOST_GLOBAL_BYTES = 1 << 30,
    MOST_INITIALIZED_ELEMENTS = 1 << 24 /* LLVM keeps an object for each */
};

/* The time for a vector, a block or a function grows with the square of its size. At these sizes,
 * in registers, instructions and blocks, each further instruction costs twice the usual. */
enum { WIDE_VECTOR = 64, LONG_BLOCK = 8000, MANY_BLOCKS = 4000 };

/* On some CPU or with some LLVM, these become an instruction or a call for each lane. */
static bool goes_lane_by_lane(const Op *op, const Type *type, const Target *target)
{
    if (type->element->width != 8 * byte_size(type->element) && !is_bool(type->element) &&
        is_integer(type->element))
        return true;
    if (is_op(op, OP_LLVM_FMA) || is_op(op, OP_LLVM_FMULADD))
        return !target->has_fma || computes_on_halves(op);
    return is_op(op, OP_LLVM_SDIV) || is_op(op, OP_LLVM_UDIV) || is_op(op, OP_LLVM_SREM) ||
           is_op(op, OP_LLVM_UREM) || is_op(op, OP_LLVM_FREM) || computes_on_halves(op) ||
           starts_with(op->def->name, "llvm.intr.");
}

static int64_t registers_for(const Type *type, const Target *target)
{
    return 1 + (8 * byte_size(type) - 1) / target->vector_bits;
}

typedef struct {
    int64_t instructions, work;
} Cost;

static Cost cost_on(const Op *op, const Type *type, const Target *target)
{
    require_compilable_vector(op, type);
    if (!is_vector(type))
        return (Cost){1, 1};
    int64_t registers = registers_for(type, target), lanes = element_count(type);
    if (is_op(op, OP_LLVM_EXTRACTELEMENT) || is_op(op, OP_LLVM_INSERTELEMENT))
        return (Cost){1, 1 + registers / 8};
    int64_t count = goes_lane_by_lane(op, type, target) ? lanes : registers;
    return (Cost){count, count + registers * (registers / WIDE_VECTOR) / 2 +
                             (is_op(op, OP_LLVM_SHUFFLEVECTOR) ? lanes / 4 : 0)};
}

/* A call or a branch moves each of its operands. Any other op costs what its widest value does. */
static Cost cost_of(const Op *op, const Target *target)
{
    bool moves = op->successors.count || is_op(op, OP_LLVM_CALL);
    Cost total = {1, moves ? 10 : 1};
    for (int i = 0; i < op->operands.count + op->results.count; i++) {
        int result = i - op->operands.count;
        Cost one =
            cost_on(op, (result < 0 ? op_operand(op, i) : op->results.items[result])->type, target);
        if (moves)
            total = (Cost){total.instructions + one.instructions, total.work + one.work};
        else if (one.work > total.work)
            total = one;
    }
    return total;
}

static void weigh_block(Weight *weight, Block *block, int blocks_before, const Target *target)
{
    int64_t length = 0;
    FOR_EACH_OP (op, block) {
        Cost cost = cost_of(op, target);
        length += cost.instructions;
        weight->instructions += cost.instructions;
        weight->work += cost.work + cost.instructions * length / LONG_BLOCK +
                        cost.work * blocks_before / MANY_BLOCKS;
        weight->calls += is_op(op, OP_LLVM_CALL) && op_block(callee_of(op), 0);
        if (is_op(op, OP_LLVM_ALLOCA) && alloca_bytes(op) > MOST_FRAME_BYTES)
            refuse_frame(op->loc);
        if (weight->work > MOST_WORK)
            fail(
                ERROR_COMPILE, op->loc,
                "the code grows past the limit of %d instructions; use a loop, or narrower vectors",
                MOST_WORK);
    }
}

static void weigh_function(Weight *weight, Op *function, const Target *target)
{
    weight->work += 20;
    Blocks blocks = function->regions.items[0]->blocks;
    for (int i = 0; i < blocks.count; i++)
        weigh_block(weight, blocks.items[i], i, target);
}

static void weigh_global(Weight *weight, Op *global)
{
    Type *type = op_attr(global, "global_type")->type;
    Attr *value = op_attr(global, "value");
    weight->global_bytes += min_int(llvm_size_of(type), MOST_GLOBAL_BYTES + 1);
    if (weight->global_bytes <= MOST_GLOBAL_BYTES && value && !ints_all(value->ints, 0))
        weight->initialized_elements += scalar_count(type);
    if (weight->global_bytes > MOST_GLOBAL_BYTES ||
        weight->initialized_elements > MOST_INITIALIZED_ELEMENTS)
        fail(ERROR_COMPILE, global->loc,
             "the globals and constants are larger than the limit: at most 2^30 bytes, and 2^24 "
             "elements that are not all zero");
}

Weight weigh_module(Op *module, const Target *target)
{
    Weight weight = {0};
    FOR_EACH_OP (op, op_block(module, 0)) {
        if (is_op(op, OP_LLVM_GLOBAL))
            weigh_global(&weight, op);
        else if (is_op(op, OP_LLVM_FUNC))
            weigh_function(&weight, op, target);
    }
    return weight;
}

/* Inlining a chain of calls copies its end again for each link, and adds up the functions. */
bool may_inline(Weight weight)
{
    enum { MOST_CALLS = 200, MOST_INSTRUCTIONS = 30000 };
    return weight.calls <= MOST_CALLS && weight.instructions <= MOST_INSTRUCTIONS;
}

size_t memory_for_llvm(Weight weight)
{
    enum { LEAST = 32 << 20, PER_INSTRUCTION = 4 << 10, PER_ELEMENT = 32 };
    return (size_t)(LEAST + PER_INSTRUCTION * weight.instructions +
                    PER_ELEMENT * weight.initialized_elements + weight.global_bytes);
}

size_t stack_for_llvm(Weight weight)
{
    enum { LEAST = 2 << 20, PER_INSTRUCTION = 512 };
    return (size_t)(LEAST + PER_INSTRUCTION * weight.instructions);
}

void refuse_frame(Loc loc)
{
    fail(ERROR_COMPILE, loc,
         "a function needs more stack than the limit of %d bytes; keep fewer vectors alive at once",
         MOST_FRAME_BYTES);
}
