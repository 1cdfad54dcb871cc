/* Buffers, views and accesses. `lower-vector-memory` has left only 1-D accesses with stride 1. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "transform/analysis.h"
#include "transform/to_llvm/convert.h"

/* A function's buffers go on the heap once they would take more of the stack than this. */
enum { MOST_STACK_BYTES = 64 << 10, DEFAULT_ALIGNMENT = 64 };

/* In memory an integer fills a power of two bytes, so an i1 is NumPy's bool. */
Type *stored_type(Type *type)
{
    Type *element = element_of(type);
    return is_integer(element)
               ? with_element(type, int_type(type->ctx, 8 * (int)byte_size(element)))
               : type;
}

static Value *to_stored(Converter *c, Value *value)
{
    return emit_cast(c, OP_LLVM_ZEXT, value, stored_type(value->type));
}

static Value *from_stored(Converter *c, Value *value, Type *type)
{
    return is_bool(element_of(type)) ? emit_compare(c, CMP_NE, value, 0)
                                     : emit_cast(c, OP_LLVM_TRUNC, value, type);
}

/* An access relies on no more than the alignment of one element. */
static NamedAttr alignment_of(Type *type, int attr_width)
{
    return (NamedAttr){"alignment",
                       int_attr(int_type(type->ctx, attr_width), byte_size(element_of(type)))};
}

Value *emit_offset(Converter *c, Value *address, Type *scalar, Value *count)
{
    Context *ctx = c->b.ctx;
    Attr *dynamic = dense_array_attr(int_type(ctx, 32), INTS(DYNAMIC_GEP_INDEX));
    return build_value(&c->b,
                       (OpSpec){.code = OP_LLVM_GEP,
                                .operands = VALUES(address, count),
                                .results = TYPES(with_element(count->type, address->type)),
                                .attrs = NAMED({"rawConstantIndices", dynamic},
                                               {"noWrapFlags", int_attr(int_type(ctx, 32), 0)},
                                               {"elem_type", type_attr(stored_type(scalar))})});
}

Value *emit_load(Converter *c, Value *address, Type *type)
{
    Value *loaded = build_value(&c->b, (OpSpec){.code = OP_LLVM_LOAD,
                                                .operands = VALUES(address),
                                                .results = TYPES(stored_type(type)),
                                                .attrs = NAMED(alignment_of(type, 64))});
    return from_stored(c, loaded, type);
}

void emit_store(Converter *c, Value *value, Value *address)
{
    build_op(&c->b, (OpSpec){.code = OP_LLVM_STORE,
                             .operands = VALUES(to_stored(c, value), address),
                             .attrs = NAMED(alignment_of(value->type, 64))});
}

Value *emit_stack_slot(Converter *c, Type *scalar, int64_t count, int64_t alignment)
{
    Builder here = c->b;
    c->b = builder_at_start(op_block(c->function, 0), here.loc);
    Value *slot =
        build_value(&c->b, (OpSpec){.code = OP_LLVM_ALLOCA,
                                    .operands = VALUES(emit_i64(c, count)),
                                    .attrs = NAMED({"elem_type", type_attr(stored_type(scalar))},
                                                   {"alignment", i64_attr(here.ctx, alignment)})});
    c->b = here;
    return slot;
}

Value *emit_stored_words(Converter *c, Values words)
{
    Type *i64 = int_type(c->b.ctx, 64);
    Value *slot = emit_stack_slot(c, i64, words.count, 8);
    for (int i = 0; i < words.count; i++)
        emit_store(c, words.items[i], emit_offset(c, slot, i64, emit_i64(c, i)));
    return slot;
}

/* Descriptors. */

static Values sizes_in(Values parts)
{
    return SLICE(parts, DESCRIPTOR_SIZES, (parts.count + DESCRIPTOR_SIZES) / 2);
}

static Values strides_in(Values parts)
{
    int rank = sizes_in(parts).count;
    return SLICE(parts, DESCRIPTOR_SIZES + rank, DESCRIPTOR_SIZES + 2 * rank);
}

/* The descriptor with its last dimensions cut off, or with more of size 1. */
static Values parts_with_rank(Converter *c, Value *memref, int rank)
{
    Values parts = parts_of(c, memref), resized = SLICE(parts, 0, DESCRIPTOR_SIZES);
    Values lists[] = {sizes_in(parts), strides_in(parts)};
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (int d = 0; d < rank; d++)
            PUSH(c->b.arena, resized, d < lists[i].count ? lists[i].items[d] : emit_i64(c, 1));
    return resized;
}

static void define_memref(Converter *c, Value *memref, Value *buffer, Value *offset, Values sizes,
                          Values strides)
{
    Values parts = VALUES(buffer, offset);
    PUSH_ALL(c->b.arena, parts, sizes);
    PUSH_ALL(c->b.arena, parts, strides);
    define_parts(c, VALUES(memref), parts);
}

static Type *scalar_of(Converter *c, Value *memref)
{
    return convert_type(c, element_of(memref->type->element));
}

static Value *emit_step(Converter *c, Value *address, Value *memref, Value *elements)
{
    int64_t lanes = element_count(memref->type->element);
    if (lanes > 1)
        elements = emit(c, OP_LLVM_MUL, VALUES(elements, emit_i64(c, lanes)));
    return emit_offset(c, address, scalar_of(c, memref), elements);
}

/* One step for each dimension, so that LLVM can hoist the outer ones. */
static Value *emit_address(Converter *c, Value *memref, Values indices)
{
    Values parts = parts_of(c, memref);
    Ints known = memref_strides(memref->type);
    Value *address = parts.items[DESCRIPTOR_BUFFER];
    if (memref_offset(memref->type) != 0)
        address = emit_step(c, address, memref, parts.items[DESCRIPTOR_OFFSET]);
    for (int d = 0; d < indices.count; d++) {
        Value *index = converted(c, indices.items[d]);
        if (known.items[d] != 1)
            index = emit(c, OP_LLVM_MUL, VALUES(index, strides_in(parts).items[d]));
        if (!is_constant_int(indices.items[d], 0))
            address = emit_step(c, address, memref, index);
    }
    return address;
}

/* Accesses. */

static Value *emit_masked(Converter *c, Op *op, Access access, Value *address)
{
    Value *mask = converted(c, access.mask), *data = to_stored(c, converted(c, access.data));
    OpSpec spec = {.code = access.is_store ? OP_LLVM_MASKED_STORE : OP_LLVM_MASKED_LOAD,
                   .attrs = NAMED(alignment_of(data->type, 32))};
    if (access.index_vectors.count) {
        spec.code = access.is_store ? OP_LLVM_MASKED_SCATTER : OP_LLVM_MASKED_GATHER;
        Value *offsets = converted(c, access.index_vectors.items[0]);
        address = emit_offset(c, address, scalar_of(c, access.base), offsets);
    } else if (is_packed_access(op)) {
        spec = (OpSpec){.code = access.is_store ? OP_LLVM_MASKED_COMPRESSSTORE
                                                : OP_LLVM_MASKED_EXPANDLOAD};
    }
    spec.operands = access.is_store ? VALUES(data, address, mask) : VALUES(address, mask, data);
    spec.results = access.is_store ? NO_TYPES : TYPES(data->type);
    Op *intrinsic = build_op(&c->b, spec);
    return access.is_store ? NULL
                           : from_stored(c, op_result(intrinsic), convert_type(c, access.type));
}

static void convert_access(Converter *c, Op *op)
{
    Access access = access_of(op);
    Value *address = emit_address(c, access.base, access.indices), *loaded = NULL;
    if (access.mask)
        loaded = emit_masked(c, op, access, address);
    else if (access.is_store)
        emit_store(c, converted(c, access.data), address);
    else
        loaded = emit_load(c, address, convert_type(c, access.type));
    if (loaded)
        define(c, op_result(op), loaded);
}

/* Views. */

static Values emit_mixed(Converter *c, Ints statics, Values dynamic)
{
    Values values = {NEW_ARRAY(c->b.arena, Value *, statics.count), statics.count, 0};
    for (int i = 0, used = 0; i < statics.count; i++)
        values.items[i] = statics.items[i] == DYNAMIC && used < dynamic.count
                              ? converted(c, dynamic.items[used++])
                              : emit_i64(c, statics.items[i]);
    return values;
}

static Values view_part(Converter *c, Op *op, const char *name)
{
    return emit_mixed(c, op_ints(op, format(c->b.arena, "static_%s", name)),
                      op_named_group(op, name));
}

static void convert_subview(Converter *c, Op *op)
{
    Values source = parts_of(c, op_operand(op, 0)), sizes = {0}, strides = {0};
    Values starts = view_part(c, op, "offsets"), counts = view_part(c, op, "sizes");
    Values steps = view_part(c, op, "strides");
    const bool *dropped = dropped_dimensions(op);
    Value *offset = source.items[DESCRIPTOR_OFFSET];
    for (int d = 0; d < starts.count; d++) {
        Value *stride = strides_in(source).items[d];
        offset = emit(c, OP_LLVM_ADD,
                      VALUES(offset, emit(c, OP_LLVM_MUL, VALUES(starts.items[d], stride))));
        if (!dropped[d]) {
            PUSH(c->b.arena, sizes, counts.items[d]);
            PUSH(c->b.arena, strides, emit(c, OP_LLVM_MUL, VALUES(steps.items[d], stride)));
        }
    }
    define_memref(c, op_result(op), source.items[DESCRIPTOR_BUFFER], offset, sizes, strides);
}

static void convert_cast(Converter *c, Op *op)
{
    Value *source = op_operand(op, 0);
    Type *to = op_result(op)->type;
    if (to->unranked && rank_of(source->type) > MAX_UNRANKED_RANK)
        fail(ERROR_COMPILE, op->loc, "an unranked memref has at most %d dimensions",
             MAX_UNRANKED_RANK);
    Values parts = parts_with_rank(c, source, descriptor_rank(to));
    if (to->unranked)
        PUSH(c->b.arena, parts, emit_i64(c, rank_of(source->type)));
    define_parts(c, op->results, parts);
}

static void convert_metadata(Converter *c, Op *op)
{
    Values source = parts_of(c, op_operand(op, 0));
    define_memref(c, op_result(op), source.items[DESCRIPTOR_BUFFER], emit_i64(c, 0), NO_VALUES,
                  NO_VALUES);
    define_parts(c, SLICE(op->results, 1, op->results.count), SLICE(source, 1, source.count));
}

static Value *convert_dim(Converter *c, Op *op)
{
    Values sizes = sizes_in(parts_of(c, op_operand(op, 0)));
    int64_t known;
    if (get_constant_int(op_operand(op, 1), &known) && known >= 0 && known < sizes.count)
        return sizes.items[known];
    Value *size = emit_i64(c, 0);
    for (int d = 0; d < sizes.count; d++) {
        Value *chosen = emit_compare(c, CMP_EQ, converted(c, op_operand(op, 1)), d);
        size = emit(c, OP_LLVM_SELECT, VALUES(chosen, sizes.items[d], size));
    }
    return size;
}

static Value *convert_rank(Converter *c, Value *memref)
{
    Values parts = parts_of(c, memref);
    return memref->type->unranked ? LAST(parts) : emit_i64(c, rank_of(memref->type));
}

static void convert_copy(Converter *c, Value *source, Value *target)
{
    int rank = (int)min_int(descriptor_rank(source->type), descriptor_rank(target->type));
    Values args = VALUES(emit_stored_words(c, parts_with_rank(c, source, rank)));
    PUSH(c->b.arena, args, emit_stored_words(c, parts_with_rank(c, target, rank)));
    PUSH(c->b.arena, args, emit_i64(c, rank));
    PUSH(c->b.arena, args, emit_i64(c, byte_size(source->type->element)));
    call_fallible(c, "copy", args);
}

/* Allocation. */

/* The type fixes the strides, so any values will do for them here. */
static void define_dense(Converter *c, Value *memref, Value *buffer, Values sizes)
{
    define_memref(c, memref, buffer, emit_i64(c, 0), sizes, sizes);
}

static bool is_in_first_block(const Op *op)
{
    return op->block == op_block(parent_op(op), 0) && is_op(parent_op(op), OP_FUNC_FUNC);
}

static int64_t buffer_alignment(const Op *op)
{
    return max_int(op_attr(op, "alignment") ? op_int(op, "alignment") : 1, DEFAULT_ALIGNMENT);
}

/* A stack slot is made once for the function, so one in a loop must not outlive its iteration. */
static bool fits_on_stack(Converter *c, Op *op)
{
    Type *type = op_result(op)->type;
    if (!is_op(op, OP_MEMREF_ALLOCA) || !has_static_shape(type) ||
        byte_size(type) > MOST_STACK_BYTES - c->stack_bytes)
        return false;
    if (is_in_first_block(op))
        return true;
    FOR_EACH_USE (use, op_result(op))
        if (!is_access(use->user))
            return false;
    return true;
}

/* LLVM takes uninitialized memory as undefined, so a load from it could give one value to a check
 * and another to the access that follows. */
static void clear_stack_slot(Converter *c, Value *slot, int64_t bytes)
{
    enum { LONGEST_STORE = 256 };
    Builder here = c->b;
    c->b = builder_after(slot->op);
    if (bytes > LONGEST_STORE)
        call_runtime(c, "clear", VALUES(slot, emit_i64(c, bytes)), NULL);
    else if (bytes > 0)
        emit_store(c, emit_constant(c, int_attr(lanes_type(bytes, int_type(here.ctx, 8)), 0)),
                   slot);
    c->b = here;
}

/* The runtime multiplies the sizes, and so sees a negative one or an overflow. */
static Value *emit_heap_buffer(Converter *c, Type *element, Values sizes, int64_t alignment,
                               bool is_zeroed)
{
    Type *i64 = int_type(c->b.ctx, 64);
    PUSH(c->b.arena, sizes, emit_i64(c, byte_size(element)));
    Value *factors = emit_stored_words(c, sizes);
    Value *buffer = call_runtime(c, "allocate",
                                 VALUES(c->call, factors, emit_i64(c, sizes.count),
                                        emit_i64(c, alignment), emit_i64(c, is_zeroed)),
                                 pointer_type(c->b.ctx));
    emit_return_if(c, emit_compare(c, CMP_EQ, emit_cast(c, OP_LLVM_PTRTOINT, buffer, i64), 0));
    return buffer;
}

static void convert_allocation(Converter *c, Op *op)
{
    Value *memref = op_result(op), *buffer;
    Type *type = memref->type;
    if (type->layout)
        fail(ERROR_COMPILE, op->loc, "'%s' cannot make a buffer with a layout; cast a plain one",
             op->def->name);
    int64_t alignment = buffer_alignment(op);
    Values sizes = emit_mixed(c, type->shape, op_named_group(op, "sizes"));
    if (alignment == DEFAULT_ALIGNMENT && fits_on_stack(c, op)) {
        c->stack_bytes += byte_size(type);
        buffer = emit_stack_slot(c, scalar_of(c, memref),
                                 element_count(type) * element_count(type->element), alignment);
        if (!op_attr(op, SCRATCH_ATTR))
            clear_stack_slot(c, buffer, byte_size(type));
    } else {
        buffer = emit_heap_buffer(c, type->element, sizes, alignment, !op_attr(op, SCRATCH_ATTR));
    }
    define_dense(c, memref, buffer, sizes);
}

/* Each run gives memory of its own, so only a small one in the first block can be a stack slot. */
static void convert_raw_allocation(Converter *c, Op *op)
{
    int64_t bytes = alloca_bytes(op), alignment = buffer_alignment(op);
    Type *byte = int_type(op->ctx, 8);
    if (bytes != DYNAMIC && bytes <= MOST_STACK_BYTES - c->stack_bytes &&
        alignment == DEFAULT_ALIGNMENT && is_in_first_block(op)) {
        c->stack_bytes += bytes;
        define(c, op_result(op), emit_stack_slot(c, byte, bytes, alignment));
        return;
    }
    int64_t size = llvm_size_of(op_attr(op, "elem_type")->type);
    Values factors =
        VALUES(emit_resized(c, converted(c, op_operand(op, 0)), 64, true), emit_i64(c, size));
    define(c, op_result(op), emit_heap_buffer(c, byte, factors, alignment, true));
}

bool convert_memory(Converter *c, Op *op)
{
    switch (op_code(op)) {
    case OP_LLVM_ALLOCA:
        convert_raw_allocation(c, op);
        return true;
    case OP_MEMREF_ALLOC:
    case OP_MEMREF_ALLOCA:
        convert_allocation(c, op);
        return true;
    case OP_MEMREF_DEALLOC:
        call_runtime(c, "release", VALUES(c->call, converted(c, op_operand(op, 0))), NULL);
        return true;
    case OP_MEMREF_CAST:
        convert_cast(c, op);
        return true;
    case OP_MEMREF_GET_GLOBAL:
        define_dense(c, op_result(op),
                     emit_global_buffer(c, lookup_symbol(op, op_text(op, "name"))),
                     emit_mixed(c, op_result(op)->type->shape, NO_VALUES));
        return true;
    case OP_MEMREF_COPY:
        convert_copy(c, op_operand(op, 0), op_operand(op, 1));
        return true;
    case OP_MEMREF_RANK:
        define(c, op_result(op), convert_rank(c, op_operand(op, 0)));
        return true;
    case OP_MEMREF_SUBVIEW:
        convert_subview(c, op);
        return true;
    case OP_MEMREF_REINTERPRET_CAST:
        define_memref(c, op_result(op), converted(c, op_operand(op, 0)),
                      view_part(c, op, "offsets").items[0], view_part(c, op, "sizes"),
                      view_part(c, op, "strides"));
        return true;
    case OP_MEMREF_EXTRACT_STRIDED_METADATA:
        convert_metadata(c, op);
        return true;
    case OP_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX:
        define(
            c, op_result(op),
            emit_cast(c, OP_LLVM_PTRTOINT, converted(c, op_operand(op, 0)), int_type(op->ctx, 64)));
        return true;
    case OP_MEMREF_DIM:
        define(c, op_result(op), convert_dim(c, op));
        return true;
    default:
        if (is_access(op))
            convert_access(c, op);
        return is_access(op);
    }
}
