#include "ir/opdef.h"

#include <string.h>

static bool has_name(const void *item, const void *name)
{
    return equal(((const OpDef *)item)->name, name);
}

static uint64_t hash_name(const char *name)
{
    return hash_bytes(0, name, strlen(name));
}

OpTable *op_table_create(OpDef **by_code, int count, int constant_code)
{
    Arena *arena = arena_create();
    defer(arena_destroy, arena);
    OpTable *table = NEW(arena, OpTable);
    *table = (OpTable){
        .by_code = by_code, .count = count, .arena = arena, .constant_code = constant_code};
    for (int code = 0; code < count; code++) {
        OpDef *def = by_code[code];
        def->slots = parse_signature(arena, def->name, def->signature);
        *table_entry(arena, &table->by_name, hash_name(def->name), has_name, def->name) = def;
    }
    cancel_deferred(arena);
    return table;
}

const OpDef *find_op_def(const OpTable *table, const char *name)
{
    return table_find(&table->by_name, hash_name(name), has_name, name);
}
