/* Puts a check before each op that has undefined behaviour for some operands. It runs first, so
 * the bounds are those of the program as written, whatever later passes make of its accesses. */
#include "transform/checks/checks.h"

#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/gather.h"
#include "rewrite/rewrite.h"
#include "transform/analysis.h"
#include "transform/desugar/desugar.h"
#include "transform/lower_vector/lower_vector.h"
#include "transform/passes.h"
#include "transform/tensors.h"

Value *check_index(Builder *b, Value *index, Value *size, Value *mask, int axis)
{
    OpSpec spec = {.code = OP_VECIR_INDEX,
                   .operands = VALUES(index, size),
                   .results = TYPES(with_element(index->type, index_type(b->ctx))),
                   .attrs = NAMED({"axis", i64_attr(b->ctx, axis)}, {"check", unit_attr(b->ctx)})};
    if (mask)
        PUSH(b->arena, spec.operands, is_vector(index->type) ? mask : build_any(b, mask));
    return build_value(b, spec);
}

static Value *check_axis(Builder *b, Access access, Value *index, int axis)
{
    return check_index(b, index, build_dim(b, access.base, axis), access.mask, axis);
}

static Value *offset_lanes(Builder *b, Value *offset, Value *lanes)
{
    lanes = build_int_cast(b, lanes, offset->type, false);
    return build_add(b, lanes, build_splat(b, offset, lanes->type));
}

/* A single index vector may run on into other rows of a base that has no gaps. */
static void check_linear_position(Builder *b, Access access)
{
    int last = access.indices.count - 1;
    Value *start = build_index(b, 0), *count = build_index(b, 1);
    for (int d = 0; d <= last; d++) {
        Value *size = build_dim(b, access.base, d), *index = access.indices.items[d];
        if (d < last)
            check_axis(b, access, index, d);
        start = build_add(b, build_mul(b, start, size), index);
        count = build_mul(b, count, size);
    }
    check_index(b, offset_lanes(b, start, access.index_vectors.items[0]), count, access.mask, last);
}

static void check_indexed_access(Builder *b, Access access)
{
    if (access.index_vectors.count == 1 && !access.base->type->layout) {
        check_linear_position(b, access);
        return;
    }
    int leading = access.indices.count - access.index_vectors.count;
    for (int d = 0; d < access.indices.count; d++) {
        Value *index = access.indices.items[d];
        if (d >= leading)
            index = offset_lanes(b, index, access.index_vectors.items[d - leading]);
        check_axis(b, access, index, d);
    }
}

static void hint_at_rows(const Op *op, int axis, Value *checked)
{
    if (axis > 0 && could_cross_rows(op) && defined_by(checked, OP_VECIR_INDEX))
        set_attr(checked->op, ROW_END_ATTR, unit_attr(op->ctx));
}

static void check_contiguous_access(Builder *b, Op *op, Access access)
{
    bool packed = is_packed_access(op);
    int spanned = packed ? 1 : access.base->type->element == access.type ? 0 : rank_of(access.type);
    int leading = access.indices.count - spanned;
    for (int d = 0; d < access.indices.count; d++) {
        Value *first = access.indices.items[d];
        if (d >= leading && access.mask && !packed) {
            Value *lanes =
                build_coordinates(b, with_element(access.type, first->type), d - leading);
            hint_at_rows(op, d, check_axis(b, access, offset_lanes(b, first, lanes), d));
            continue;
        }
        Value *checked = check_axis(b, access, first, d);
        if (d >= leading) {
            Value *count = packed ? build_mask_count(b, access.mask)
                                  : build_index(b, access.type->shape.items[d - leading]);
            Value *last = build_with_int(b, OP_ARITH_ADDI, build_add(b, first, count), -1);
            hint_at_rows(op, d, checked);
            hint_at_rows(op, d, check_axis(b, access, last, d));
        } else if (!is_vector(access.type)) {
            /* The vectorizer finds a scalar access's bounds through its indices. */
            set_operand(op, op->operands.count - access.indices.count + d, checked);
        }
    }
}

/* Without a mask of the op's own, the lanes that are on form a box at the transfer's indices. */
static void check_transfer(Builder *b, Op *op)
{
    Transfer t = transfer_of(op);
    Access access = {.base = t.base, .mask = build_active_lanes(b, t)};
    for (int axis = 0, spanned = 0; axis < t.indices.count; axis++) {
        Value *first = t.indices.items[axis];
        if (!ints_count(t.dimensions, axis)) {
            check_axis(b, access, first, axis);
            continue;
        }
        int d = spanned++;
        if (t.mask) {
            Value *lanes = build_coordinates(b, with_element(t.footprint, first->type), d);
            check_axis(b, access, offset_lanes(b, first, lanes), axis);
            continue;
        }
        check_axis(b, access, first, axis);
        if (t.in_bounds.items[t.order.items[d]])
            check_axis(b, access,
                       build_with_int(b, OP_ARITH_ADDI, first, t.footprint->shape.items[d] - 1),
                       axis);
    }
}

static void check_access(Builder *b, Op *op)
{
    Access access = access_of(op);
    set_attr(op, SMALL_BASE_ATTR, NULL);
    set_attr(op, NEIGHBOURS_ATTR, NULL);
    set_attr(op, MAY_OVERWRITE_ATTR, NULL);
    if (access.index_vectors.count)
        check_indexed_access(b, access);
    else
        check_contiguous_access(b, op, access);
}

/* The least integer over -1 would trap. It becomes itself over 1, which gives the wrapped result.
 */
static void check_division(Builder *b, Op *op, bool is_signed)
{
    Value *dividend = op_operand(op, 0), *divisor = op_operand(op, 1);
    build_check(b, build_cmpi_with(b, CMP_NE, divisor, 0), "ZeroDivisionError",
                "integer division or modulo by zero", NO_VALUES);
    if (!is_signed)
        return;
    Value *least = build_constant(b, combining_identity(KIND_MAXSI, dividend->type));
    Value *overflows = build_and(b, build_cmpi_with(b, CMP_EQ, divisor, -1),
                                 build_cmpi(b, CMP_EQ, dividend, least));
    set_operand(op, 1, build_select(b, overflows, build_int(b, divisor->type, 1), divisor));
}

static void check_position(Builder *b, Value *position, int64_t count, const char *what)
{
    position = build_int_cast(b, position, index_type(b->ctx), false);
    Value *limit = build_index(b, count);
    build_check(b, build_cmpi(b, CMP_ULT, position, limit), "IndexError",
                format(b->arena, "%s {} is out of range; there are {}", what),
                VALUES(position, limit));
}

static void check_vector_positions(Builder *b, Op *op, Type *whole)
{
    Ints statics = op_ints(op, "static_position");
    Values positions = build_mixed(b, op, "position");
    for (int d = 0; d < positions.count; d++)
        if (statics.items[d] == DYNAMIC)
            check_position(b, positions.items[d], whole->shape.items[d], "lane");
}

void check_step(Builder *b, Op *loop)
{
    Value *step = for_step(loop);
    build_check(b, build_cmpi_with(b, op_attr(loop, "unsignedCmp") ? CMP_NE : CMP_SGT, step, 0),
                "ValueError", "a loop's step must be positive, not {}", VALUES(step));
}

static void check_op(Builder *b, Op *op, void *data)
{
    if (is_elementwise_on_tensors(op)) {
        op = expand_elementwise(b, op);
        *b = builder_before(op);
        expand_arith(op, NULL);
        rewrite_once(op, check_op, data);
    }
    check_tensor_shapes(b, op);
    switch (op_code(op)) {
    case OP_TENSOR_EXTRACT:
    case OP_TENSOR_INSERT:
        check_access(b, op);
        break;
    case OP_VECTOR_EXTRACT:
        check_vector_positions(b, op, op_named(op, "source")->type);
        break;
    case OP_VECTOR_INSERT:
        check_vector_positions(b, op, op_named(op, "dest")->type);
        break;
    case OP_VECTOR_TRANSFER_READ:
    case OP_VECTOR_TRANSFER_WRITE:
        check_transfer(b, op);
        break;
    case OP_LLVM_EXTRACTELEMENT:
    case OP_LLVM_INSERTELEMENT:
        check_position(b, op_named(op, "position"), element_count(op_named(op, "vector")->type),
                       "lane");
        break;
    case OP_LLVM_SDIV:
    case OP_LLVM_SREM:
    case OP_LLVM_UDIV:
    case OP_LLVM_UREM:
        check_division(b, op, is_op(op, OP_LLVM_SDIV) || is_op(op, OP_LLVM_SREM));
        break;
    case OP_SCF_FOR:
        check_step(b, op);
        break;
    default:
        if (is_access(op))
            check_access(b, op);
        else if (is_division(op))
            check_division(b, op, is_signed_division(op));
        else
            check_view(b, op);
    }
}

/* What is already in an `llvm.func` has had its checks, or is beyond them. */
void insert_checks(Op *module, const PassInput *input)
{
    desugar(module);
    fix_vscale(module, input);
    move_masks_into_ops(module);
    FOR_EACH_OP (op, op_block(module, 0))
        if (!is_op(op, OP_LLVM_FUNC))
            rewrite_once(op, check_op, NULL);
}
