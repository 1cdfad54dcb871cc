/* A signature names an op's parts and says what they may be:
 *
 *     (base: memref, indices: index*) {alignment: int?} -> (result: element(base))
 *     () -> () regions(body) successors(dest)
 *
 * An operand or result may end in `?` (none or one) or `*` (any number). Its type is one of
 *
 *     a fixed type     index, i1, i32, i64, ptr
 *     classes          joined by `|`; signature.c lists them
 *     a derived type   same(x), element(x), mask(x), where x is another operand or result
 *
 * An attribute may end in `?`. Its kind also decides its custom syntax:
 *
 *     int, int32, bool              4, true
 *     ints, ints32, int_list        [1, 2], for array<i64>, array<i32> and an array of integers
 *     enum<a|b>                     a, stored as its position
 *     #dialect.name<a|b>            <a>
 *     #dialect.name                 <any, flags>, where <none> is the same as no attribute
 *     unit, string, symbol, type, map, array, constant, any
 *
 * The last operands are the arguments of the successors, one group for each. `regions(*)` is any
 * number of regions. `successors(a, b*)` is any number of b, whose one group of arguments is cut up
 * by the attribute `case_operand_segments`. */
#pragma once

#include "ir/attr.h"

typedef enum { ARITY_ONE, ARITY_OPTIONAL, ARITY_VARIADIC } Arity;

typedef enum { RULE_CLASSES, RULE_FIXED, RULE_SAME, RULE_ELEMENT, RULE_MASK } TypeRule;

/* A named group of operands or results. */
typedef struct {
    const char *name;
    Arity arity;
    TypeRule rule;
    unsigned classes; /* a bit for each class; one bit for a fixed type */
    int source;       /* the slot that the type derives from */
    const char *source_name;
} ValueSlot;

typedef enum {
    FORM_ANY,
    FORM_UNIT,
    FORM_BOOL,
    FORM_INT,
    FORM_INT32,
    FORM_INTS,
    FORM_INTS32,
    FORM_INT_LIST,
    FORM_STRING,
    FORM_SYMBOL,
    FORM_TYPE,
    FORM_MAP,
    FORM_ARRAY,
    FORM_CONSTANT,
    FORM_ENUM,
    FORM_DIALECT,
} AttrForm;

typedef LIST(const char *) Names;
#define NAMES(...) LIST_LITERAL(Names, const char *, __VA_ARGS__)
#define NO_NAMES ((Names){0})

typedef struct {
    const char *name;
    bool optional;
    AttrForm form;
    const char *dialect_name;
    Names cases;
} AttrSlot;

enum { MAX_VALUE_SLOTS = 12 };

typedef struct {
    LIST(ValueSlot) values; /* the operands, then the results */
    int operand_count;
    LIST(AttrSlot) attrs;
    Names regions, successors;
    bool regions_repeat, last_successor_repeats;
} Signature;

Signature parse_signature(Arena *arena, const char *op_name, const char *text);

/* Positions, or -1, for a name of `length` bytes. */
int find_value_slot(const Signature *signature, const char *name, size_t length);
int find_name(Names names, const char *name, size_t length);
const AttrSlot *find_attr_slot(const Signature *signature, const char *name, size_t length);

/* Whether the number of operands alone cannot tell the groups apart. */
bool needs_group_sizes(const Signature *signature);

/* Shares `total` values among the slots from `first` to `end`: one for each plain slot, and the
 * rest for the first other one. False if they do not fit. */
bool share_among_slots(const Signature *signature, int first, int end, int total, int *sizes);

/* Fills in those NULL entries of `types`, one for each slot, that follow from the others. */
void derive_slot_types(Context *ctx, const Signature *signature, Type **types);

/* The type that a derived slot has when its source has type `source`. */
Type *derived_type(const ValueSlot *slot, Type *source);

bool slot_accepts(const ValueSlot *slot, Type *type);
const char *describe_slot(Arena *arena, const ValueSlot *slot);

bool attr_slot_accepts(const AttrSlot *slot, const Attr *attr);
const char *describe_attr_slot(Arena *arena, const AttrSlot *slot);

/* Between an enumeration's attribute and the position of its case. */
Attr *enum_attr(Context *ctx, const AttrSlot *slot, int position);
int enum_position(const AttrSlot *slot, const Attr *attr);
