#include "dialect/arith/arith.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

static void verify_llvm_type(Op *op, const Type *type)
{
    if (!is_llvm_type(type))
        op_error(op, "cannot use %s, which LLVM has no type for", type_text(type));
}

static void verify_llvm_types(Op *op)
{
    FOR_EACH (operand, op->operands)
        verify_llvm_type(op, operand->type);
    FOR_EACH (result, op->results)
        verify_llvm_type(op, result->type);
}

/* Functions and globals. */

static Attr *parse_linkage(Parser *p)
{
    bool given = looking_at(p, "external") || looking_at(p, "internal") || looking_at(p, "private");
    return dialect_attr(p->ctx, "llvm.linkage", given ? parse_word(p) : "external");
}

static void print_linkage(Printer *p, Op *op)
{
    Attr *linkage = op_attr(op, "linkage");
    if (linkage && !equal(dialect_attr_body(linkage), "external"))
        append_format(&p->out, " %s", dialect_attr_body(linkage));
}

/* MLIR spells these out in the generic form, and refuses some of them in the custom one. */
static Op without_defaults(const Op *op)
{
    Context *ctx = op->ctx;
    NamedAttrs defaults =
        NAMED({"CConv", dialect_attr(ctx, "llvm.cconv", "ccc")},
              {"TailCallKind", dialect_attr(ctx, "llvm.tailcallkind", "none")},
              {"fastmathFlags", dialect_attr(ctx, "llvm.fastmath", "none")},
              {"op_bundle_sizes", dense_array_attr(int_type(ctx, 32), (Ints){0})},
              {"unnamed_addr", i64_attr(ctx, 0)}, {"visibility_", i64_attr(ctx, 0)});
    Op shown = *op;
    FOR_EACH (attr, defaults)
        if (op_attr(op, attr.name) == attr.value)
            set_attr(&shown, attr.name, NULL);
    return shown;
}

static void parse_func(Parser *p, OpSpec *spec)
{
    named_set(p->ctx, &spec->attrs, "linkage", parse_linkage(p));
    parse_function(p, spec, TYPE_LLVM_FUNCTION);
}

static void print_func(Printer *p, Op *op)
{
    Op shown = without_defaults(op);
    print_linkage(p, op);
    print_function(p, &shown, NAMES("linkage"));
}

static void verify_func(Op *op)
{
    verify_function(op, TYPE_LLVM_FUNCTION);
    if (signature_of(op)->results.count > 1)
        op_error(op, "gives at most one result");
    FOR_EACH (input, signature_of(op)->inputs)
        verify_llvm_type(op, input);
    FOR_EACH (result, signature_of(op)->results)
        verify_llvm_type(op, result);
    Attr *linkage = op_attr(op, "linkage");
    if (!op_block(op, 0) && linkage && !equal(dialect_attr_body(linkage), "external"))
        op_error(op, "has no body, so its linkage must be external");
}

static void verify_return(Op *op)
{
    verify_return_from(op, OP_LLVM_FUNC);
}

static void verify_call(Op *op)
{
    verify_call_to(op, OP_LLVM_FUNC);
}

/* MLIR needs `op_bundle_sizes` in the generic form. */
static void parse_call(Parser *p, OpSpec *spec)
{
    parse_with_syntax(p, p->ctx->ops->by_code[OP_LLVM_CALL], spec);
    named_set(p->ctx, &spec->attrs, "op_bundle_sizes",
              dense_array_attr(int_type(p->ctx, 32), (Ints){0}));
}

static void print_call(Printer *p, Op *op)
{
    Op shown = without_defaults(op);
    print_with_syntax(p, &shown);
}

static Type *string_type(const Attr *text)
{
    return unique_type(text->ctx, (Type){.kind = TYPE_LLVM_ARRAY,
                                         .shape = INTS((int64_t)text->length),
                                         .element = int_type(text->ctx, 8)});
}

static Type *innermost(Type *type)
{
    return type->element ? innermost(type->element) : type;
}

/* Dense elements fill any nest of arrays and vectors that has as many. Integers may differ in
 * type, since LLVM has no index. */
static bool fills(Attr *value, Type *type)
{
    if (value->kind != ATTR_CONSTANT)
        return value->kind == ATTR_STRING && string_type(value) == type;
    Type *given = element_of(value->type), *scalar = innermost(type);
    return element_count(value->type) == scalar_count(type) &&
           is_shaped(value->type) == (type != scalar) &&
           (given == scalar || (is_integer(given) && is_integer(scalar)));
}

/* By the value of the attribute `unnamed_addr`. */
static const char *const address_keywords[] = {NULL, "local_unnamed_addr", "unnamed_addr"};

/* linkage? address-keyword? `constant`? @name `(` value? `)` dict? (`:` type)? */
static void parse_global(Parser *p, OpSpec *spec)
{
    Context *ctx = p->ctx;
    named_set(ctx, &spec->attrs, "linkage", parse_linkage(p));
    for (int i = 1; i < COUNT_OF(address_keywords); i++)
        if (accept(p, address_keywords[i]))
            named_set(ctx, &spec->attrs, "unnamed_addr", i64_attr(ctx, i));
    named_set(ctx, &spec->attrs, "constant", accept(p, "constant") ? unit_attr(ctx) : NULL);
    named_set(ctx, &spec->attrs, "sym_name", string_attr(ctx, parse_symbol_name(p)));
    expect(p, "(");
    Attr *value = peek(p) == ')' ? NULL : parse_attr(p);
    named_set(ctx, &spec->attrs, "value", value);
    expect(p, ")");
    parse_attr_dict(p, &spec->attrs);
    bool implied = value && value->kind == ATTR_STRING && peek(p) != ':';
    if (!implied)
        expect(p, ":");
    named_set(ctx, &spec->attrs, "global_type",
              type_attr(implied ? string_type(value) : parse_type(p)));
}

static void print_global(Printer *p, Op *op)
{
    Op shown = without_defaults(op);
    Attr *value = op_attr(op, "value");
    print_linkage(p, op);
    for (int i = 1; i < COUNT_OF(address_keywords); i++)
        if (op_attr(op, "unnamed_addr") == i64_attr(op->ctx, i))
            append_format(&p->out, " %s", address_keywords[i]);
    print(p, op_attr(op, "constant") ? " constant " : " ");
    append_symbol(&p->out, op_text(op, "sym_name"));
    print(p, "(");
    if (value)
        append_attr(&p->out, value);
    print(p, ")");
    print_attr_dict(
        p, &shown,
        NAMES("linkage", "unnamed_addr", "constant", "sym_name", "value", "global_type"));
    if (!value || value->kind != ATTR_STRING)
        append_format(&p->out, " : %s", attr_text(op_attr(op, "global_type")));
}

static void verify_global(Op *op)
{
    Attr *value = op_attr(op, "value");
    Type *type = op_attr(op, "global_type")->type;
    verify_alignment(op);
    verify_llvm_type(op, type);
    if (op_block(op, 0))
        op_error(op, "takes its value as an attribute; regions are not supported");
    if (value && (!fills(value, type) ||
                  (value->type && innermost(value->type)->width != innermost(type)->width)))
        op_error(op, "has a value that does not fill %s", type_text(type));
}

static void verify_addressof(Op *op)
{
    Op *symbol = lookup_symbol(op, op_text(op, "global_name"));
    if (!is_op(symbol, OP_LLVM_GLOBAL) && !is_op(symbol, OP_LLVM_FUNC))
        op_error(op, "names @%s, which is no LLVM global or function of this module",
                 op_text(op, "global_name"));
}

static void verify_constant(Op *op)
{
    Type *given = op_attr(op, "value")->type, *type = op_result(op)->type;
    verify_llvm_types(op);
    if (!fills(op_attr(op, "value"), type))
        op_error(op, "cannot give %s from a value of type %s", type_text(type), type_text(given));
}

/* Aggregates. */

/* NULL if there is none. Only a struct needs its position to be in range. */
static Type *part_at(const Type *whole, int64_t position)
{
    if (whole->kind != TYPE_LLVM_STRUCT)
        return whole->element;
    return position >= 0 && position < whole->inputs.count ? whole->inputs.items[position] : NULL;
}

static Type *member_type(Loc loc, Type *type, const Attr *path)
{
    if (!path || path->kind != ATTR_DENSE_ARRAY || path->ints.count == 0)
        fail(ERROR_VERIFY, loc, "a member's position needs at least one index");
    FOR_EACH (position, path->ints) {
        Type *part = is_aggregate(type) && position >= 0 ? part_at(type, position) : NULL;
        if (!part || (type->element && position >= element_count(type)))
            fail(ERROR_VERIFY, loc, "%s has no member %lld", type_text(type), (long long)position);
        type = part;
    }
    return type;
}

static Types infer_member(Op *op)
{
    return only_type(member_type(op->loc, op_operand(op, 0)->type, op_attr(op, "position")));
}

static void verify_member_access(Op *op)
{
    verify_llvm_types(op);
    bool inserts = is_op(op, OP_LLVM_INSERTVALUE);
    verify_types(op, inserts ? "new members" : "results", inserts ? op_group(op, 1) : op->results,
                 infer_member(op));
}

/* %value `,` %container `[` integers `]` dict? `:` type. The value's type is implied. */
static void parse_insertvalue(Parser *p, OpSpec *spec)
{
    Operand value = parse_operand(p);
    expect(p, ",");
    Operand container = parse_operand(p);
    const AttrSlot *slot = &p->ctx->ops->by_code[spec->code]->slots.attrs.items[0];
    Attr *path = parse_slot_attr(p, slot);
    named_set(p->ctx, &spec->attrs, slot->name, path);
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *type = parse_type(p);
    PUSH(p->arena, spec->operands, resolve(p, container, type));
    PUSH(p->arena, spec->operands, resolve(p, value, member_type(value.loc, type, path)));
}

/* Memory. */

static void verify_memory_op(Op *op)
{
    verify_llvm_types(op);
    verify_alignment(op);
    if (op_attr(op, "elem_type"))
        verify_llvm_type(op, op_attr(op, "elem_type")->type);
}

static Attr *parse_gep_flags(Parser *p)
{
    int flags = 0;
    do
        flags |= accept(p, "inbounds") ? GEP_INBOUNDS
                 : accept(p, "nusw")   ? GEP_NUSW
                 : accept(p, "nuw")    ? GEP_NUW
                                       : 0;
    while (flags && accept(p, "|"));
    return int_attr(int_type(p->ctx, 32), flags);
}

static void print_gep_flags(Printer *p, Op *op)
{
    int64_t flags = op_attr(op, "noWrapFlags") ? op_int(op, "noWrapFlags") : 0;
    if (flags & GEP_NUSW)
        print(p, (flags & GEP_INBOUNDS) == GEP_INBOUNDS ? " inbounds" : " nusw");
    if (flags & GEP_NUW)
        print(p, flags & GEP_NUSW ? "|nuw" : " nuw");
}

/* flags? %base `[` (%index | integer),* `]` dict? `:` function-type `,` type */
static void parse_gep(Parser *p, OpSpec *spec)
{
    Context *ctx = p->ctx;
    Operands operands = {0};
    Ints constants = {0};
    named_set(ctx, &spec->attrs, "noWrapFlags", parse_gep_flags(p));
    PUSH(p->arena, operands, parse_operand(p));
    expect(p, "[");
    while (list_continues(p, constants.count, "]")) {
        bool dynamic = peek(p) == '%';
        if (dynamic)
            PUSH(p->arena, operands, parse_operand(p));
        PUSH(p->arena, constants,
             dynamic ? DYNAMIC_GEP_INDEX
                     : constant_bits(parse_constant_of_type(p, int_type(ctx, 32)), 0));
    }
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *type = parse_function_type(p);
    expect(p, ",");
    spec->operands = resolve_all(p, operands, type->inputs);
    spec->results = type->results;
    named_set(ctx, &spec->attrs, "elem_type", type_attr(parse_type(p)));
    named_set(ctx, &spec->attrs, "rawConstantIndices",
              dense_array_attr(int_type(ctx, 32), constants));
}

static void print_gep(Printer *p, Op *op)
{
    Ints constants = op_ints(op, "rawConstantIndices");
    print_gep_flags(p, op);
    print(p, " ");
    print_value(p, op_operand(op, 0));
    for (int i = 0, used = 1; i < constants.count; i++) {
        print(p, i ? ", " : "[");
        if (constants.items[i] == DYNAMIC_GEP_INDEX)
            print_value(p, op_operand(op, used++));
        else
            append_ints(&p->out, INTS(constants.items[i]));
    }
    print(p, "]");
    print_attr_dict(p, op, NAMES("rawConstantIndices", "elem_type", "noWrapFlags"));
    print(p, " : ");
    print_functional_type(p, op->operands, op->results);
    append_format(&p->out, ", %s", attr_text(op_attr(op, "elem_type")));
}

static void verify_gep(Op *op)
{
    Ints constants = op_ints(op, "rawConstantIndices");
    verify_memory_op(op);
    if (constants.count == 0 || ints_count(constants, DYNAMIC_GEP_INDEX) != op->operands.count - 1)
        op_error(op, "needs at least one index, and an operand for each dynamic one");
    Type *indexed = op_attr(op, "elem_type")->type;
    for (int i = 1; i < constants.count; i++) {
        indexed = part_at(indexed, constants.items[i]);
        if (!indexed)
            op_error(op, "has more indices than its element type has levels, or one that is no "
                         "constant member of a struct");
    }

    Type *expected = pointer_type(op->ctx);
    FOR_EACH (operand, op->operands) {
        if (is_vector(operand->type) && is_vector(expected) && !same_shape(expected, operand->type))
            op_error(op, "needs vector operands of one length");
        if (is_vector(operand->type))
            expected = with_element(operand->type, pointer_type(op->ctx));
    }
    verify_types(op, "results", op->results, TYPES(expected));
}

static void verify_prefetch(Op *op)
{
    if ((uint64_t)op_int(op, "rw") > 1 || (uint64_t)op_int(op, "hint") > 3 ||
        op_int(op, "cache") != 1)
        op_error(op, "needs an rw of 0 or 1, a hint from 0 to 3, and the data cache, which is 1");
}

static void verify_masked_access(Op *op)
{
    Type *address = op_named(op, "address")->type;
    Type *pointers = with_element(op_named(op, "mask")->type, pointer_type(op->ctx));
    verify_memory_op(op);
    if (is_vector(address) && address != pointers)
        op_error(op, "needs %s for its addresses, not %s", type_text(pointers), type_text(address));
}

/* Vectors. */

static Types infer_shufflevector(Op *op)
{
    Type key = *op_operand(op, 0)->type;
    Attr *mask = op_attr(op, "mask");
    if (!is_vector(&key) || rank_of(&key) != 1 || !mask || mask->ints.count == 0)
        op_error(op, "needs 1-D vectors, and a mask of at least one entry");
    key.shape = INTS(mask->ints.count);
    return only_type(unique_type(op->ctx, key));
}

static void verify_shufflevector(Op *op)
{
    verify_llvm_types(op);
    verify_types(op, "results", op->results, infer_shufflevector(op));
    Type *type = op_operand(op, 0)->type;
    Ints mask = op_ints(op, "mask");
    FOR_EACH (pick, mask)
        if (pick < -1 || pick / 2 >= element_count(type))
            op_error(op, "has the mask entry %lld out of range", (long long)pick);
    if (type->scalable && !ints_all(mask, 0))
        op_error(op, "can only splat a scalable vector");
}

/* Arithmetic. */

static Attr *parse_overflow_flags(Parser *p)
{
    int flags = 0;
    expect(p, "<");
    for (int i = 0; list_continues(p, i, ">"); i++) {
        if (accept(p, "nsw"))
            flags |= NO_SIGNED_WRAP;
        else if (accept(p, "nuw"))
            flags |= NO_UNSIGNED_WRAP;
        else if (!accept(p, "none"))
            expected(p, "nsw, nuw or none");
    }
    return int_attr(int_type(p->ctx, 32), flags);
}

/* operands (`overflow<` flags `>`)? dict? `:` type (`to` type)? */
static void parse_wrapping(Parser *p, OpSpec *spec)
{
    Operands operands = parse_operands(p);
    if (accept(p, "overflow"))
        named_set(p->ctx, &spec->attrs, "overflowFlags", parse_overflow_flags(p));
    parse_attr_dict(p, &spec->attrs);
    expect(p, ":");
    Type *type = parse_type(p);
    FOR_EACH (operand, operands)
        PUSH(p->arena, spec->operands, resolve(p, operand, type));
    if (spec->code == OP_LLVM_TRUNC) {
        expect(p, "to");
        PUSH(p->arena, spec->results, parse_type(p));
    }
}

static void print_wrapping(Printer *p, Op *op)
{
    static const char *const spellings[] = {"", " overflow<nsw>", " overflow<nuw>",
                                            " overflow<nsw, nuw>"};
    int64_t flags = op_attr(op, "overflowFlags") ? op_int(op, "overflowFlags") : 0;
    print(p, " ");
    print_values(p, op->operands);
    print(p, spellings[flags & (NO_SIGNED_WRAP | NO_UNSIGNED_WRAP)]);
    print_attr_dict(p, op, NAMES("overflowFlags"));
    append_format(&p->out, " : %s", type_text(op_operand(op, 0)->type));
    if (is_op(op, OP_LLVM_TRUNC))
        append_format(&p->out, " to %s", type_text(op_result(op)->type));
}

static void verify_llvm_select(Op *op)
{
    verify_llvm_types(op);
    verify_select(op);
}

static void print_comparison(Printer *p, Op *op)
{
    const AttrSlot *slot = &op->def->slots.attrs.items[0];
    append_format(&p->out, " \"%s\" ", slot->cases.items[op_enum(op, "predicate")]);
    print_values(p, op->operands);
    print_attr_dict(p, op, NAMES("predicate"));
    print(p, " : ");
    print_type(p, op_operand(op, 0)->type);
}

static void verify_float_reduction(Op *op)
{
    verify_llvm_types(op);
    if (!is_float(op_result(op)->type))
        op_error(op, "needs a vector of floats");
}

static void verify_cast(Op *op)
{
    Type *from = op_operand(op, 0)->type, *to = op_result(op)->type;
    int before = element_of(from)->width, after = element_of(to)->width;
    bool valid = true;
    verify_llvm_types(op);
    if (is_op(op, OP_LLVM_BITCAST))
        valid =
            static_product(before, element_count(from)) == static_product(after, element_count(to));
    else
        verify_same_shape(op);
    if (is_op(op, OP_LLVM_TRUNC) || is_op(op, OP_LLVM_FPTRUNC))
        valid = after < before;
    if (is_op(op, OP_LLVM_ZEXT) || is_op(op, OP_LLVM_SEXT) || is_op(op, OP_LLVM_FPEXT))
        valid = after > before;
    if (!valid)
        op_error(op, "cannot cast %s to %s: the widths do not suit it", type_text(from),
                 type_text(to));
}

#define OP DEFINE_OP
#include "dialect/llvm/ops.def"
