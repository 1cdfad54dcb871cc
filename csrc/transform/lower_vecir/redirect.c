/* A `vecir.each_lane` without branches, which a mask from data would make hard to foresee. Every
 * lane runs, but one that is off accesses a scrap of the stack instead of the arrays. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "transform/analysis.h"
#include "transform/buffers.h"
#include "transform/lower_vecir/lower_vecir.h"

bool can_be_redirected(const Op *op)
{
    if (!is_op(op, OP_MEMREF_LOAD) && !is_op(op, OP_MEMREF_STORE))
        return is_speculatable(op) || is_op(op, OP_VECIR_YIELD);
    Type *element = access_base(op)->type->element;
    return (is_float(element) || (element->kind == TYPE_INT && element->sign == SIGNLESS)) &&
           element->width == 8 * byte_size(element);
}

static bool stores_to(const Op *each_lane, const Value *array)
{
    FOR_EACH_OP (op, op_block(each_lane, 0))
        if (is_op(op, OP_MEMREF_STORE) && access_base(op) == array)
            return true;
    return false;
}

static void redirect_access(Builder *b, const Op *op, Value *is_on, Value *scrap, Map *mapping)
{
    Value *array = mapped(mapping, access_base(op));
    Value *address =
        build_element_address(b, array, all_mapped(b->arena, mapping, access_indices(op)),
                              stores_to(parent_op(op), access_base(op)));
    Value *pointer = build_pointer(b, build_select(b, is_on, address, scrap));
    if (is_op(op, OP_MEMREF_STORE))
        build_op(b, (OpSpec){.code = OP_LLVM_STORE,
                             .operands = VALUES(mapped(mapping, op_named(op, "value")), pointer)});
    else
        map_put(b->arena, mapping, op_result(op),
                build_cast(b, OP_LLVM_LOAD, pointer, array->type->element));
}

void unroll_redirected(Builder *b, Op *each_lane)
{
    Value *mask = op_named(each_lane, "mask");
    int64_t lanes = element_count(mask->type);
    Block *body = op_block(each_lane, 0);
    Values inputs = op_named_group(each_lane, "inputs");
    Values *split = NEW_ARRAY(b->arena, Values, inputs.count);
    for (int i = 0; i < inputs.count; i++)
        split[i] = split_into_lanes(b, inputs.items[i]);
    Value *bits = build_int_cast(b, build_mask_bits(b, mask), index_type(b->ctx), true);
    /* Each lane has its own word, so that none waits for another's. They start as zeros. */
    Value *scraps = build_stack_buffer(b, INTS(lanes), int_type(b->ctx, 64));
    set_attr(scraps->op, SCRATCH_ATTR, NULL);

    for (int lane = 0; lane < lanes; lane++) {
        Map mapping = {0};
        map_put(b->arena, &mapping, body->args.items[0], build_index(b, lane));
        for (int i = 0; i < inputs.count; i++)
            map_put(b->arena, &mapping, body->args.items[i + 1], split[i].items[lane]);
        Value *is_on =
            build_cmpi_with(b, CMP_NE, build_with_int(b, OP_ARITH_ANDI, bits, 1 << lane), 0);
        Value *scrap = build_element_address(b, scraps, VALUES(build_index(b, lane)), true);
        for (Op *op = body->first; op != body->last; op = op->next) {
            if (is_access(op))
                redirect_access(b, op, is_on, scrap, &mapping);
            else
                clone_op(b, op, &mapping);
        }
    }
    erase_op(each_lane);
}
