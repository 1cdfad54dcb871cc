/* Keeps a kernel's small array in registers, if all its indices are constant once short loops are
 * unrolled. A loop with such a scratch array then needs no memory for it, and can run in SIMD. */
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/memref/memref.h"
#include "dialect/vecir/attributes.h"
#include "transform/loops/scalar.h"
#include "transform/passes.h"

enum { MOST_ELEMENTS = 36 };

typedef struct {
    Value *array;
    Ints shape;
    int count;
} Scratch;

/* What each element holds. */
typedef struct {
    Value *items[MOST_ELEMENTS];
} Contents;

static bool find_shape(Op *alloc, Scratch *scratch)
{
    *scratch = (Scratch){op_result(alloc), .count = 1};
    int given = 0;
    FOR_EACH (size, scratch->array->type->shape) {
        int64_t known = size;
        if (size == DYNAMIC && !get_constant_int(op_operand(alloc, given++), &known))
            return false;
        if (known < 1 || known > MOST_ELEMENTS / scratch->count)
            return false;
        PUSH(alloc->ctx->arena, scratch->shape, known);
        scratch->count *= (int)known;
    }
    return true;
}

static bool is_only_accessed(const Scratch *scratch)
{
    FOR_EACH_USE (use, scratch->array) {
        if (!is_load(use->user) && !is_store(use->user))
            return false;
        for (Op *op = use->user; op->block != scratch->array->op->block;) {
            op = parent_op(op);
            /* Threads would each need a copy. */
            if ((!is_loop(op) && !is_op(op, OP_SCF_IF)) || op_attr(op, PARALLEL_ATTR))
                return false;
        }
    }
    return true;
}

/* -1 unless the indices are constants in range. */
static int element_of_access(const Scratch *scratch, const Op *access)
{
    int element = 0;
    Values indices = access_indices(access);
    for (int d = 0; d < scratch->shape.count; d++) {
        int64_t index;
        if (!get_constant_int(indices.items[d], &index) || index < 0 ||
            index >= scratch->shape.items[d])
            return -1;
        element = element * (int)scratch->shape.items[d] + (int)index;
    }
    return element;
}

static Op *find_variable_access(const Scratch *scratch)
{
    FOR_EACH_USE (use, scratch->array)
        if (element_of_access(scratch, use->user) < 0)
            return use->user;
    return NULL;
}

static bool unroll_until_constant(const Scratch *scratch)
{
    Op *alloc = scratch->array->op;
    for (Op *access; (access = find_variable_access(scratch));) {
        Op *loop = parent_op(access);
        while (is_inside(loop, parent_op(alloc)) && !is_loop(loop))
            loop = parent_op(loop);
        int64_t trips;
        if (!is_inside(loop, parent_op(alloc)) || !get_trip_count(loop, &trips))
            return false;
        bool has_changed = unroll_inner_loops(loop, false);
        if (!unroll_fully(loop) && !has_changed)
            return false;
        canonicalize_ops(enclosing_function(alloc), NULL);
        if (!alloc->block)
            return false;
    }
    return true;
}

static void promote_in_block(const Scratch *scratch, Block *block, Contents *contents);

static Ints elements_stored_in(const Scratch *scratch, Op *op)
{
    bool is_stored[MOST_ELEMENTS] = {0};
    FOR_EACH_USE (use, scratch->array)
        if (is_store(use->user) && is_inside(use->user, op))
            is_stored[element_of_access(scratch, use->user)] = true;
    Ints elements = {0};
    for (int i = 0; i < scratch->count; i++)
        if (is_stored[i])
            PUSH(op->ctx->arena, elements, i);
    return elements;
}

/* The elements that a branch or a loop stores to become further results of it. */
static void promote_in_regions(const Scratch *scratch, Op *op, Contents *contents)
{
    Ints stored = elements_stored_in(scratch, op);
    Type *type = scratch->array->type->element;
    FOR_EACH (region, op->regions) {
        if (stored.count)
            ensure_terminator(op->ctx, region, OP_SCF_YIELD, op->loc);
        FOR_EACH (block, region->blocks) {
            Contents inner = *contents;
            FOR_EACH (element, stored)
                if (is_loop(op))
                    inner.items[element] = add_block_arg(block, type);
            promote_in_block(scratch, block, &inner);
            FOR_EACH (element, stored)
                add_operand(block->last, inner.items[element]);
        }
    }
    FOR_EACH (element, stored) {
        if (is_loop(op))
            add_operand(op, contents->items[element]);
        contents->items[element] = add_result(op, type);
    }
}

static void promote_in_block(const Scratch *scratch, Block *block, Contents *contents)
{
    FOR_EACH_OP (op, block) {
        if (is_loop(op) || is_op(op, OP_SCF_IF)) {
            promote_in_regions(scratch, op, contents);
            continue;
        }
        bool is_ours = (is_load(op) || is_store(op)) && access_base(op) == scratch->array;
        int element = is_ours ? element_of_access(scratch, op) : -1;
        if (element < 0)
            continue;
        if (is_store(op))
            contents->items[element] = op_named(op, "value");
        replace_op_with(op, is_load(op) ? contents->items[element] : NULL);
    }
}

void promote_arrays(Op *module, const PassInput *input)
{
    bool has_changed = false;
    Ops ops = may_hold(module, NAMES("memref.alloc")) ? nested_ops(module) : (Ops){0};
    /* Goes backwards, so that unrolling a loop for one array copies no allocation that has yet to
     * be visited. */
    for (int i = ops.count - 1; i >= 0; i--) {
        Op *op = ops.items[i];
        Scratch scratch;
        if (!op->block || !is_op(op, OP_MEMREF_ALLOC) || !op_attr(op, TEMPORARY_ATTR) ||
            !find_shape(op, &scratch) || !is_only_accessed(&scratch) ||
            !unroll_until_constant(&scratch))
            continue;
        Builder b = builder_before(op);
        Value *zero = build_zero(&b, scratch.array->type->element);
        Contents contents = {0};
        for (int k = 0; k < scratch.count; k++)
            contents.items[k] = zero;
        promote_in_block(&scratch, op->block, &contents);
        erase_op(op);
        has_changed = true;
    }
    if (has_changed)
        canonicalize_ops(module, input);
}
