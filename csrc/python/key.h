/* The key of a call: those facts about each argument that select the compiled code. The front end
 * reads it as a sequence of `Argument` records, which _core.pyi describes. */
#pragma once

#include "python/core.h"

typedef enum { SORT_CONSTANT, SORT_NUMBER, SORT_ARRAY, SORT_TUPLE, SORT_LIST } Sort;

typedef enum {
    ORDER_C,       /* row-major without gaps, as is the copy of an array that needs one */
    ORDER_ROWS,    /* the last axis has stride 1 */
    ORDER_COLUMNS, /* the first axis has stride 1 */
    ORDER_ANY,
} Order;

/* It has no padding, so `memcmp` compares it. */
typedef struct {
    uint16_t count; /* an array's rank, or the number of items or columns */
    uint8_t sort, order, row_length;
    bool is_large, is_uncached, has_python_items;
} Traits;

/* One argument. A tuple is followed by its items, and a list by the columns that
 * vecir/_calls/lists.py makes of it. */
typedef struct {
    Traits traits;
    PyObject *detail; /* owned: the constant itself, a dtype, or a Python type */
} KeyEntry;

enum { MOST_ENTRIES = 255 };

/* The arguments of one call, with their tuples taken apart. */
typedef struct {
    int count, leaf_count;
    KeyEntry entries[MOST_ENTRIES];
    PyObject *leaves[MOST_ENTRIES]; /* owned: the numbers and arrays, which the code is given */
    PyObject *lent; /* owned, or NULL: the lists, and the arrays in them, by their addresses */
} Flattened;

static inline void start_flattening(Flattened *flat)
{
    flat->count = flat->leaf_count = 0;
    flat->lent = NULL;
}

extern PyTypeObject KeyType, ArgumentType;

bool init_argument_type(void);

/* Appends one argument, which messages call `name`. False with an exception set. */
bool flatten(Flattened *flat, PyObject *object, PyObject *name);

/* Appends one argument for each item of the tuple `names`. */
static inline bool flatten_all(Flattened *flat, PyObject *const *values, PyObject *names)
{
    bool added = true;
    for (Py_ssize_t i = 0; added && i < PyTuple_GET_SIZE(names); i++)
        added = flatten(flat, values[i], PyTuple_GET_ITEM(names, i));
    return added;
}

/* Goes back to these numbers of entries and leaves. */
void shorten(Flattened *flat, int count, int leaf_count);

PyObject *new_key(const Flattened *flat);

/* Whether the entries from `first` on are those of `key`. */
bool matches_key(const Flattened *flat, int first, PyObject *key);

/* Whether code that was compiled for one of these constants serves for the other. */
bool is_same_constant(PyObject *a, PyObject *b);

/* dispatch.c. A new reference to the function that a kernel has for these values of its parameters,
 * compiled if need be. Its arguments are the leaves that this adds to `flat`. */
PyObject *select_function(PyObject *kernel, PyObject *const *values, Flattened *flat);
