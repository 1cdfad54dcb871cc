/* An op's syntax string gives both its parser and its printer. It reads as the op does, after its
 * name, and its spaces are printed as they stand:
 *
 *     " $base[$indices], $mask attr-dict : type($base), type($mask) into type($result)"
 *
 *     $name               operands, an attribute, a region, or a successor with its arguments
 *     type($name)         the types of operands or results; those left out must be derivable
 *     shared_type($name)  one type for a whole group
 *     functional-type     (operand types) -> result types
 *     mixed($a, $b)       [%i, 4]: the ints of attribute b, with operands a for the DYNAMIC ones
 *     tuple($a, $b)       (%i, 4): the same in parentheses
 *     attr-dict           the remaining attributes; the space before it goes if there are none
 *     {| ... |}           printed if its first variable is there, parsed if its first part is
 *     `                   nothing: it parts a name from a directive that follows without a space
 *
 * Anything else is literal. A unit attribute shows nothing itself: it is set by its group. */
#pragma once

#include "text/parser.h"
#include "text/printer.h"

void parse_with_syntax(Parser *p, const OpDef *def, OpSpec *spec);
void print_with_syntax(Printer *p, Op *op);

/* An op with TRAIT_GROUPS_IMPLIED leaves operandSegmentSizes out of its generic form when each slot
 * but the first flexible one holds one value, and one with TRAIT_GROUPS_EQUAL when all hold as
 * many. Gives those sizes; none for any other op. */
Ints usual_group_sizes(Arena *arena, const OpDef *def, int operand_count);

/* Custom forms write a list of a dialect's attributes, such as iterator types, as strings. Reading
 * leaves an element that is no string as it is, for the verifier. */
Attr *strings_as_dialect_attrs(const Attr *list, const char *name);
Attr *dialect_attrs_as_strings(const Attr *list);
