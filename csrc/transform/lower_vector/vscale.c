/* Makes scalable vectors ordinary ones, by giving vscale a value. */
#include "dialect/arith/arith.h"
#include "dialect/ub/ub.h"
#include "dialect/vecir/vecir.h"
#include "dialect/vector/vector.h"
#include "ir/spelling.h"
#include "rewrite/rewrite.h"
#include "transform/passes.h"

enum { DEFAULT_VSCALE = 1, MAX_VSCALE = 16 };

/* One size for each of the first dimensions of `type`. */
static Ints scaled_sizes(Ints sizes, const Type *type, int vscale)
{
    sizes = ints_copy(type->ctx->arena, sizes);
    for (int d = 0; d < sizes.count; d++)
        if (is_scalable(type, d))
            sizes.items[d] = min_int(sizes.items[d], INT64_MAX / MAX_VSCALE) * vscale;
    return sizes;
}

static Type *fixed_type(Type *type, int vscale);

static Types fixed_types(Context *ctx, Types types, int vscale)
{
    Types fixed = {0};
    FOR_EACH (type, types)
        PUSH(ctx->arena, fixed, fixed_type(type, vscale));
    return fixed;
}

static Type *fixed_type(Type *type, int vscale)
{
    if (!type->scalable && !(type->element && type->element->scalable) && !type->inputs.count &&
        !type->results.count)
        return type;
    Type key = *type;
    key.shape = scaled_sizes(type->shape, type, vscale);
    key.scalable = 0;
    key.element = type->element ? fixed_type(type->element, vscale) : NULL;
    key.inputs = fixed_types(type->ctx, type->inputs, vscale);
    key.results = fixed_types(type->ctx, type->results, vscale);
    return unique_type(type->ctx, key);
}

/* A scalable constant is a splat, so only its type changes. */
static Attr *fixed_attr(Attr *attr, int vscale)
{
    Type *type = attr->type ? fixed_type(attr->type, vscale) : NULL;
    if (type == attr->type)
        return attr;
    Attr key = *attr;
    key.type = type;
    return unique_attr(attr->ctx, key);
}

/* A part that does not fit may be on a path that this vscale never takes. */
static Value *fix_scalable_part(Builder *b, Op *op, int vscale)
{
    bool inserts = is_op(op, OP_VECTOR_SCALABLE_INSERT);
    Value *whole = LAST(op->operands), *part = inserts ? op_operand(op, 0) : op_result(op);
    int64_t size = fixed_type(part->type, vscale)->shape.items[0];
    int64_t room = fixed_type(whole->type, vscale)->shape.items[0] - size, at = op_int(op, "pos");
    int64_t scale = part->type->scalable ? vscale : 1;
    if (at < 0 || room < 0 || at > room / scale) {
        build_check(b, build_bool(b, false), "IndexError",
                    format(b->arena, "%s does not fit at position %lld of %s when vscale is %d",
                           type_text(part->type), (long long)at, type_text(whole->type), vscale),
                    NO_VALUES);
        return build_poison(b, op_result(op)->type);
    }
    NamedAttrs attrs = NAMED({"offsets", int_list_attr(b->ctx, INTS(at * scale))},
                             {"sizes", inserts ? NULL : int_list_attr(b->ctx, INTS(size))},
                             {"strides", int_list_attr(b->ctx, INTS(1))});
    return op_result(build_op(b, (OpSpec){.code = inserts ? OP_VECTOR_INSERT_STRIDED_SLICE
                                                          : OP_VECTOR_EXTRACT_STRIDED_SLICE,
                                          .operands = op->operands,
                                          .results = TYPES(op_result(op)->type),
                                          .attrs = attrs}));
}

/* These LLVM ops list the lanes of a scalable result only for a vscale of 1. */
static void repeat_lanes(Op *op, int vscale)
{
    const char *name = is_op(op, OP_LLVM_CONSTANT) ? "value" : "mask";
    Attr *given = op_attr(op, name);
    Ints lanes = {0};
    for (int i = 0; i < vscale; i++)
        PUSH_ALL(op->ctx->arena, lanes, given->ints);
    if (is_op(op, OP_LLVM_SHUFFLEVECTOR))
        set_attr(op, name, dense_array_attr(given->type, lanes));
    else
        set_attr(op, name,
                 constant_attr(
                     fixed_type(with_element(op_result(op)->type, element_of(given->type)), vscale),
                     is_splat(given) ? given->ints : lanes));
}

/* What an op says in units of vscale. Types are still as they were written. */
static void fix_op(Builder *b, Op *op, void *data)
{
    int vscale = *(int *)data;
    switch (op_code(op)) {
    case OP_VECTOR_VSCALE:
        replace_op_with(op, build_index(b, vscale));
        break;
    case OP_VECTOR_SCALABLE_EXTRACT:
    case OP_VECTOR_SCALABLE_INSERT:
        replace_op_with(op, fix_scalable_part(b, op, vscale));
        break;
    case OP_VECTOR_CONSTANT_MASK: {
        Ints bounds = scaled_sizes(op_ints(op, "mask_dim_sizes"), op_result(op)->type, vscale);
        set_attr(op, "mask_dim_sizes", dense_array_attr(int_type(op->ctx, 64), bounds));
        break;
    }
    case OP_VECTOR_EXTRACT_STRIDED_SLICE: {
        Ints sizes = scaled_sizes(op_ints(op, "sizes"), op_result(op)->type, vscale);
        set_attr(op, "sizes", int_list_attr(op->ctx, sizes));
        break;
    }
    case OP_LLVM_SHUFFLEVECTOR:
    case OP_LLVM_CONSTANT:
        if (op_result(op)->type->scalable)
            repeat_lanes(op, vscale);
        break;
    default:
        break;
    }
}

static void fix_values(Values values, int vscale)
{
    FOR_EACH (value, values)
        value->type = fixed_type(value->type, vscale);
}

static void fix_types(Op *op, int vscale)
{
    fix_values(op->results, vscale);
    FOR_EACH (attr, op->attrs)
        if (fixed_attr(attr.value, vscale) != attr.value)
            set_attr(op, attr.name, fixed_attr(attr.value, vscale));
    FOR_EACH (region, op->regions) {
        FOR_EACH (block, region->blocks) {
            fix_values(block->args, vscale);
            FOR_EACH_OP (inner, block)
                fix_types(inner, vscale);
        }
    }
}

void fix_vscale(Op *module, const PassInput *input)
{
    int vscale = (int)read_count(input, "vscale", DEFAULT_VSCALE, MAX_VSCALE);
    if (may_hold(module, NAMES("vector.")) || module->ctx->has_scalables)
        rewrite_once(module, fix_op, &vscale);
    if (module->ctx->has_scalables)
        fix_types(module, vscale);
}
