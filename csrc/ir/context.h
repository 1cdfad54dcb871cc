/* A Context owns one module: its ops, its uniqued types, attributes and names, and the scratch
 * memory of the passes that run on it. One thread uses it at a time. */
#pragma once

#include "support/arena.h"
#include "support/buffer.h"
#include "support/error.h"
#include "support/list.h"
#include "support/table.h"

typedef struct Attr Attr;
typedef struct Block Block;
typedef struct Builder Builder;
typedef struct Op Op;
typedef struct OpDef OpDef;
typedef struct OpTable OpTable;
typedef struct Region Region;
typedef struct Type Type;
typedef struct Value Value;

typedef LIST(Attr *) Attrs;
typedef LIST(Block *) Blocks;
typedef LIST(Op *) Ops;
typedef LIST(Region *) Regions;
typedef LIST(Type *) Types;
typedef LIST(Value *) Values;

#define ATTRS(...) LIST_LITERAL(Attrs, Attr *, __VA_ARGS__)
#define BLOCKS(...) LIST_LITERAL(Blocks, Block *, __VA_ARGS__)
#define REGIONS(...) LIST_LITERAL(Regions, Region *, __VA_ARGS__)
#define TYPES(...) LIST_LITERAL(Types, Type *, __VA_ARGS__)
#define VALUES(...) LIST_LITERAL(Values, Value *, __VA_ARGS__)
#define NO_TYPES ((Types){0})
#define NO_VALUES ((Values){0})

/* What a pass tells the user about a source line. */
typedef struct {
    Loc loc;
    const char *text;
    bool is_warning;
} Remark;

typedef struct {
    Arena *arena;
    const OpTable *ops;
    Table names, types, attrs;
    int ops_made, values_made;
    bool *made_codes;                             /* see may_hold */
    bool has_tensors, has_vectors, has_scalables; /* among its types */
    Map symbols;                                  /* a cache for lookup_symbol */
    LIST(Remark) remarks;
} Context;

/* The context is destroyed when the current protected call ends, unless `cancel_deferred` hands
 * it to another owner. */
Context *context_create(const OpTable *ops);
void context_destroy(void *ctx);

/* Equal strings give the same pointer. */
const char *intern(Context *ctx, const char *text);
const char *intern_bytes(Context *ctx, const char *bytes, size_t length);

void add_remark(Context *ctx, Loc loc, bool is_warning, const char *text);
