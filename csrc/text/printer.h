/* Writes verified IR as MLIR text. */
#pragma once

#include "ir/op.h"

/* The text lives in `arena`. */
const char *op_to_text(Arena *arena, Op *op, bool generic);

/* The generic form with each op's place, from which the parser gives back all that `op` holds. */
const char *op_to_located_text(Arena *arena, Op *op);

/* The rest serves the ops' print hooks, which start right after the op's name. */

struct Printer {
    Buffer out;
    bool generic, shows_locations;
    int indent;
    Map names; /* of values and blocks */

    /* Numbering starts afresh in each isolated op. */
    struct Numbering {
        int results, args;
        Map uses_of_name;
    } numbering;
};

typedef enum {
    OMIT_FIRST_LABEL = 1 << 0,      /* the op has shown the first block's arguments */
    OMIT_EMPTY_TERMINATOR = 1 << 1, /* the op's parser adds it back */
} RegionStyle;

void print(Printer *p, const char *text);
void print_value(Printer *p, const Value *value);
void print_values(Printer *p, Values values);
void print_type(Printer *p, const Type *type);
void print_types_of(Printer *p, Values values);
void print_functional_type(Printer *p, Values inputs, Values results);
void print_arrow(Printer *p, Op *op); /* ` -> ` and the result types, if there are any */
void print_slot_attr(Printer *p, const AttrSlot *slot, const Attr *attr);
void print_successor(Printer *p, Op *op, int successor);
void print_op_without_results(Printer *p, Op *op);
void print_subscripts(Printer *p, Attr *map, Values operands);  /* [%i + 1, symbol(%n)] */
void print_map_results(Printer *p, Attr *map, Values operands); /* the same without brackets */
void print_mixed(Printer *p, const char *opener, const char *closer, Values dynamic, Ints statics);
void print_region(Printer *p, Region *region, unsigned style);

/* A space and the attributes that are not in `shown`, if there are any. */
void print_attr_dict(Printer *p, Op *op, Names shown);
void print_attr_dict_after_keyword(Printer *p, Op *op, Names shown);
