/* Types and attributes as MLIR spells them, for the printer and for error messages. */
#pragma once

#include "ir/signature.h"

/* The one enumeration that MLIR spells with its name inside the brackets: #index<cmp_predicate eq>
 */
#define INDEX_PREDICATE "index.cmp_predicate"

void append_type(Buffer *out, const Type *type);

/* What follows an arrow: one type bare, any other number in parentheses. */
void append_result_types(Buffer *out, Types types);

void append_attr(Buffer *out, const Attr *attr);
void append_dict(Buffer *out, NamedAttrs entries);

/* A constant without its type. */
void append_constant_value(Buffer *out, const Attr *constant);

/* The results of an affine map, with commas, and with `names` for its dimensions and symbols. */
void append_map_results(Buffer *out, const Attr *map, Names names);

void append_ints(Buffer *out, Ints ints);
void append_quoted(Buffer *out, const char *bytes, size_t length);
void append_symbol(Buffer *out, const char *name);

const char *type_text(const Type *type);
const char *types_text(Context *ctx, Types types);
const char *attr_text(const Attr *attr);

/* The characters of a name that needs no quotes. */
bool starts_identifier(char c);
bool continues_identifier(char c);
