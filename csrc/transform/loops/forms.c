#include "transform/loops/forms.h"

#include <string.h>

#include "dialect/arith/arith.h"
#include "dialect/vecir/vecir.h"
#include "transform/analysis.h"

static const Form lost = {.is_lost = true};

Form constant_form(int64_t constant)
{
    return (Form){.constant = constant};
}

static Form atom_form(Value *atom)
{
    return (Form){.items = {{1, {atom}}}, .count = 1};
}

bool have_same_atoms(const Term *x, const Term *y)
{
    return memcmp((const void *)x->atoms, (const void *)y->atoms, sizeof x->atoms) == 0;
}

/* A term without atoms is a constant. */
static void add_term(Form *form, Term term)
{
    enum { COEFFICIENT_BITS = 40 };
    if (!term.atoms[0]) {
        form->is_lost |= __builtin_add_overflow(form->constant, term.coefficient, &form->constant);
        return;
    }
    int at = 0;
    while (at < form->count && !have_same_atoms(&form->items[at], &term))
        at++;
    int64_t limit = INT64_C(1) << COEFFICIENT_BITS;
    if (at == MOST_TERMS || term.coefficient > limit || term.coefficient < -limit) {
        form->is_lost = true;
        return;
    }
    if (at == form->count)
        form->items[form->count++] = term;
    else
        form->items[at].coefficient += term.coefficient;
    if (form->items[at].coefficient == 0)
        form->items[at] = form->items[--form->count];
}

/* The constant comes after the others. */
static Term term_at(const Form *form, int position)
{
    return position < form->count ? form->items[position] : (Term){.coefficient = form->constant};
}

Form form_sum(Form x, Form y)
{
    x.is_lost |= y.is_lost;
    for (int i = 0; i <= y.count; i++)
        add_term(&x, term_at(&y, i));
    return x;
}

static bool multiply_term(Term *x, Term y)
{
    for (int i = 0; i < MOST_FACTORS && y.atoms[i]; i++) {
        if (x->atoms[MOST_FACTORS - 1])
            return false;
        int at = MOST_FACTORS - 1;
        for (; at > 0 && (!x->atoms[at - 1] || x->atoms[at - 1]->number > y.atoms[i]->number); at--)
            x->atoms[at] = x->atoms[at - 1];
        x->atoms[at] = y.atoms[i];
    }
    return !__builtin_mul_overflow(x->coefficient, y.coefficient, &x->coefficient);
}

Form form_product(Form x, Form y)
{
    Form product = {.is_lost = x.is_lost || y.is_lost};
    for (int i = 0; i <= x.count; i++) {
        for (int k = 0; k <= y.count; k++) {
            Term term = term_at(&x, i);
            if (!multiply_term(&term, term_at(&y, k)))
                return lost;
            if (term.coefficient)
                add_term(&product, term);
        }
    }
    return product;
}

Form form_scaled(Form x, int64_t factor)
{
    return form_product(x, constant_form(factor));
}

Form form_difference(Form x, Form y)
{
    return form_sum(x, form_scaled(y, -1));
}

Form form_plus(Form x, int64_t constant)
{
    add_term(&x, (Term){.coefficient = constant});
    return x;
}

/* Returns how often the term had the atom. */
static int remove_atom(Term *term, const Value *atom)
{
    Term rest = {.coefficient = term->coefficient};
    int kept = 0;
    for (int i = 0; i < MOST_FACTORS; i++)
        if (term->atoms[i] != atom)
            rest.atoms[kept++] = term->atoms[i];
    *term = rest;
    return MOST_FACTORS - kept;
}

static Form terms_with(Form form, const Value *atom, int times)
{
    Form part = {.is_lost = form.is_lost};
    for (int i = 0; i <= form.count; i++) {
        Term term = term_at(&form, i);
        int found = remove_atom(&term, atom);
        part.is_lost |= found > 1;
        if (found == times)
            add_term(&part, term);
    }
    return part;
}

Form coefficient_of(Form form, const Value *atom)
{
    return terms_with(form, atom, 1);
}

Form without_atom(Form form, const Value *atom)
{
    return terms_with(form, atom, 0);
}

Form substituted(Form form, const Value *atom, Form replacement)
{
    return form_sum(without_atom(form, atom),
                    form_product(coefficient_of(form, atom), replacement));
}

bool has_atom(Form form, const Value *atom)
{
    FOR_EACH_ATOM (other, form)
        if (other == atom)
            return true;
    return false;
}

bool get_constant_form(Form form, int64_t *constant)
{
    *constant = form.constant;
    return !form.is_lost && form.count == 0;
}

bool get_distance(Form x, Form y, int64_t *distance)
{
    return x.count == y.count && get_constant_form(form_difference(x, y), distance) &&
           *distance != INT64_MIN;
}

bool same_form(Form x, Form y)
{
    int64_t distance;
    return get_distance(x, y, &distance) && distance == 0;
}

bool is_invariant_form(Form form, const Op *loop, const Value *except)
{
    FOR_EACH_ATOM (atom, form)
        if (atom != except && is_defined_inside(atom, loop))
            return false;
    return !form.is_lost;
}

bool get_stride(Form form, const Op *loop, const Value *counter, int64_t *stride)
{
    return is_invariant_form(form, loop, counter) &&
           get_constant_form(coefficient_of(form, counter), stride);
}

/* From values. `budget` counts the ops that may still be taken apart. */

static Form expand(Value *value, int *budget);

/* Arithmetic in fewer bits may have wrapped, so it stays an atom when it is widened. */
static Form expand_converted(Value *from, const Value *to, bool is_unsigned, int *budget)
{
    if (from->type->width >= to->type->width || (constant_of(from) && !is_unsigned))
        return expand(from, budget);
    if (is_unsigned)
        return lost;
    Op *extension = defined_by(from, OP_ARITH_EXTSI);
    return atom_form(extension ? op_operand(extension, 0) : from);
}

static Form expand_result(Op *op, int *budget)
{
    Value *x, *y;
    int64_t count;
    if (is_int_cast(op))
        return expand_converted(op_operand(op, 0), op_result(op), is_unsigned_cast(op), budget);
    switch (op_code(op)) {
    case OP_VECIR_INDEX:
        return may_wrap(op) ? lost
                            : expand_converted(op_named(op, "index"), op_result(op),
                                               op_attr(op, "unsigned"), budget);
    case OP_ARITH_ADDI:
    case OP_ARITH_SUBI:
    case OP_ARITH_MULI: {
        if (match_modulo(op_result(op), &x, &y))
            return lost;
        Form left = expand(op_operand(op, 0), budget), right = expand(op_operand(op, 1), budget);
        return is_op(op, OP_ARITH_ADDI)   ? form_sum(left, right)
               : is_op(op, OP_ARITH_SUBI) ? form_difference(left, right)
                                          : form_product(left, right);
    }
    case OP_ARITH_SHLI:
        return get_constant_int(op_operand(op, 1), &count) && count >= 0 &&
                       count < min_int(op_result(op)->type->width, 32)
                   ? form_scaled(expand(op_operand(op, 0), budget), INT64_C(1) << count)
                   : lost;
    default:
        return lost;
    }
}

static Form expand(Value *value, int *budget)
{
    int64_t known;
    if (get_constant_int(value, &known))
        return constant_form(known);
    Form form = value->op && --*budget > 0 ? expand_result(value->op, budget) : lost;
    return form.is_lost ? atom_form(value) : form;
}

Form form_of(Value *integer)
{
    int budget = 48;
    return expand(integer, &budget);
}

Form signed_form_of(Value *integer)
{
    Op *extension = defined_by(integer, OP_ARITH_EXTSI);
    return integer->type->width == 64 || constant_of(integer)
               ? form_of(integer)
               : atom_form(extension ? op_operand(extension, 0) : integer);
}

Value *build_form(Builder *b, Form form, const Map *mapping)
{
    Value *sum = build_index(b, 0);
    FOR_EACH (term, form) {
        Value *product = build_index(b, 1);
        for (int i = 0; i < MOST_FACTORS && term.atoms[i]; i++) {
            Value *atom = mapping ? mapped(mapping, term.atoms[i]) : term.atoms[i];
            product = build_mul(b, product, build_int_cast(b, atom, sum->type, false));
        }
        sum = term.coefficient == -1
                  ? build_sub(b, sum, product)
                  : build_add(b, sum, build_with_int(b, OP_ARITH_MULI, product, term.coefficient));
    }
    return build_with_int(b, OP_ARITH_ADDI, sum, form.constant);
}

/* Where y is -1, the front end takes another way than the division, which could trap. */
static Value *unless_minus_one(Value *value, const Value *y)
{
    Op *select = defined_by(value, OP_ARITH_SELECT);
    Op *test = select ? defined_by(op_operand(select, 0), OP_ARITH_CMPI) : NULL;
    return test && op_enum(test, "predicate") == CMP_EQ && op_operand(test, 0) == y &&
                   is_constant_int(op_operand(test, 1), -1)
               ? op_operand(select, 2)
               : value;
}

/* x - x // y * y. For y = -1 it may be anything, so callers must know that y is positive. */
bool match_modulo(const Value *value, Value **x, Value **y)
{
    Op *difference = defined_by(value, OP_ARITH_SUBI);
    Op *product = difference ? defined_by(op_operand(difference, 1), OP_ARITH_MULI) : NULL;
    if (!product)
        return false;
    *x = op_operand(difference, 0);
    *y = op_operand(product, 1);
    Op *quotient = defined_by(unless_minus_one(op_operand(product, 0), *y), OP_ARITH_FLOORDIVSI);
    return quotient && op_operand(quotient, 0) == *x &&
           unless_minus_one(op_operand(quotient, 1), *y) == *y;
}

static bool match_quotient(Value *value, Division *division)
{
    Op *select = defined_by(value, OP_ARITH_SELECT);
    Op *test = select ? defined_by(op_operand(select, 0), OP_ARITH_CMPI) : NULL;
    Value *y = test ? op_operand(test, 0) : NULL;
    Op *quotient = defined_by(y ? unless_minus_one(value, y) : value, OP_ARITH_FLOORDIVSI);
    if (!quotient || (y && unless_minus_one(op_operand(quotient, 1), y) != y))
        return false;
    *division =
        (Division){op_operand(quotient, 0), signed_form_of(y ? y : op_operand(quotient, 1)), false};
    return true;
}

bool match_division(Value *value, Division *division)
{
    enum { LONGEST_SHIFT = 30 };
    Op *op = value->op;
    Value *x, *y;
    int64_t known;
    bool is_shift = is_op(op, OP_ARITH_SHRSI), is_mask = is_op(op, OP_ARITH_ANDI);
    if (match_modulo(value, &x, &y))
        *division = (Division){x, signed_form_of(y), true};
    else if ((!is_shift && !is_mask) || !get_constant_int(op_operand(op, 1), &known) || known < 1)
        return match_quotient(value, division);
    else if (is_shift ? known < min_int(value->type->width, LONGEST_SHIFT)
                      : known < 1 << LONGEST_SHIFT && is_power_of_two(known + 1))
        *division = (Division){op_operand(op, 0),
                               constant_form(is_shift ? INT64_C(1) << known : known + 1), is_mask};
    else
        return false;
    return true;
}
