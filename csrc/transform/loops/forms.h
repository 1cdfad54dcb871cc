/* Integer values as polynomials: in loops' counters they are affine, but a coefficient may be a
 * value too, as in i * m + j. A value that is not taken apart is an atom, and stands for its signed
 * value. A form equals its value modulo 2^width. */
#pragma once

#include "dialect/ops.h"

enum { MOST_FACTORS = 3, MOST_TERMS = 10 };

typedef struct {
    int64_t coefficient;
    Value *atoms[MOST_FACTORS]; /* at least one, by their numbers, and then NULL */
} Term;

typedef struct {
    Term items[MOST_TERMS];
    int count;
    int64_t constant;
    bool is_lost; /* it has outgrown these bounds, and so has any form that is made from it */
} Form;

typedef LIST(Form) Forms;

#define FOR_EACH_ATOM(atom, form)                                                                  \
    for (int atom##_at = 0; atom##_at < (form).count * MOST_FACTORS; atom##_at++)                  \
        for (Value *atom = (form).items[atom##_at / MOST_FACTORS].atoms[atom##_at % MOST_FACTORS]; \
             atom; atom = NULL)

/* Never lost. */
Form form_of(Value *integer);

/* The form of an integer's signed value. Arithmetic in fewer than 64 bits may have wrapped, so more
 * of it stays an atom than with `form_of`. */
Form signed_form_of(Value *integer);

Form constant_form(int64_t constant);
Form form_sum(Form x, Form y);
Form form_difference(Form x, Form y);
Form form_product(Form x, Form y);
Form form_scaled(Form x, int64_t factor);
Form form_plus(Form x, int64_t constant);

/* form = coefficient * atom + rest. The coefficient is lost if a term has the atom twice. */
Form coefficient_of(Form form, const Value *atom);
Form without_atom(Form form, const Value *atom);
Form substituted(Form form, const Value *atom, Form replacement);

bool have_same_atoms(const Term *x, const Term *y);
bool has_atom(Form form, const Value *atom);
bool get_constant_form(Form form, int64_t *constant);

/* Whether x - y is a constant. */
bool get_distance(Form x, Form y, int64_t *distance);
bool same_form(Form x, Form y);

/* Whether all atoms but `except`, which may be NULL, are defined outside the loop. */
bool is_invariant_form(Form form, const Op *loop, const Value *except);

/* Whether the loop changes the form only through `counter`, and by a constant for each step. */
bool get_stride(Form form, const Op *loop, const Value *counter, int64_t *stride);

/* As an index. The atoms go through `mapping`, which may be NULL. */
Value *build_form(Builder *b, Form form, const Map *mapping);

/* Python's x // y or x % y, which a shift or a mask may stand for. Where y is not positive, the
 * value may be something else. */
typedef struct {
    Value *dividend;
    Form divisor;
    bool is_remainder;
} Division;

bool match_division(Value *value, Division *division);

/* Whether `value` is Python's x % y. */
bool match_modulo(const Value *value, Value **x, Value **y);
