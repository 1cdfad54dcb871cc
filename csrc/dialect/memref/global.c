#include "dialect/memref/hooks.h"
#include "ir/spelling.h"
#include "ir/verify.h"
#include "text/syntax.h"

static bool can_be_global(const Type *type)
{
    return is_memref(type) && has_static_shape(type) && !type->element->scalable &&
           rank_of(type) + rank_of(type->element) <= MAX_RANK;
}

/* The lanes of elements that are vectors count as further dimensions. */
static Type *initial_value_type(Type *memref)
{
    Ints shape = ints_copy(memref->ctx->arena, memref->shape);
    PUSH_ALL(memref->ctx->arena, shape, memref->element->shape);
    return tensor_type(shape, element_of(memref->element));
}

/* visibility-string? `constant`? @name `:` type (`=` (`uninitialized` | elements))? dict? */
void parse_memref_global(Parser *p, OpSpec *spec)
{
    Context *ctx = p->ctx;
    named_set(ctx, &spec->attrs, "sym_visibility", peek(p) == '"' ? parse_string(p) : NULL);
    named_set(ctx, &spec->attrs, "constant", accept(p, "constant") ? unit_attr(ctx) : NULL);
    named_set(ctx, &spec->attrs, "sym_name", string_attr(ctx, parse_symbol_name(p)));
    expect(p, ":");
    Loc loc = here(p);
    Type *type = parse_type(p);
    if (!can_be_global(type))
        parse_error(loc, "a global needs a memref of static shape, not %s", type_text(type));
    named_set(ctx, &spec->attrs, "type", type_attr(type));
    if (accept(p, "="))
        named_set(ctx, &spec->attrs, "initial_value",
                  accept(p, "uninitialized") ? unit_attr(ctx)
                  : peek(p) == '#'           ? parse_attr(p)
                                             : parse_constant_of_type(p, initial_value_type(type)));
    parse_attr_dict(p, &spec->attrs);
}

void print_memref_global(Printer *p, Op *op)
{
    Attr *value = op_attr(op, "initial_value");
    if (op_attr(op, "sym_visibility"))
        append_format(&p->out, " %s", attr_text(op_attr(op, "sym_visibility")));
    print(p, op_attr(op, "constant") ? " constant " : " ");
    append_symbol(&p->out, op_text(op, "sym_name"));
    append_format(&p->out, " : %s%s", attr_text(op_attr(op, "type")), value ? " = " : "");
    if (value && value->kind == ATTR_UNIT)
        print(p, "uninitialized");
    else if (value)
        append_constant_value(&p->out, value);
    print_attr_dict(p, op,
                    NAMES("sym_visibility", "constant", "sym_name", "type", "initial_value"));
}

void verify_memref_global(Op *op)
{
    Type *type = op_attr(op, "type")->type;
    Attr *value = op_attr(op, "initial_value");
    if (!can_be_global(type))
        op_error(op, "needs a memref of static shape, not %s", type_text(type));
    Type *elements = initial_value_type(type);
    if (value && value->kind != ATTR_UNIT &&
        (value->kind != ATTR_CONSTANT || value->type != elements))
        op_error(op, "needs an initial value of type %s", type_text(elements));
    verify_alignment(op);
}

void verify_get_global(Op *op)
{
    Op *global = verify_reference(op, "name", OP_MEMREF_GLOBAL);
    if (op_attr(global, "type")->type != op_result(op)->type)
        op_error(op, "must give the type of @%s, %s", op_text(op, "name"),
                 attr_text(op_attr(global, "type")));
}
