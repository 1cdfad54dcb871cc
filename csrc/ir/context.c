#include "ir/context.h"

#include <string.h>

#include "ir/opdef.h"

Context *context_create(const OpTable *ops)
{
    Arena *arena = arena_create();
    defer(arena_destroy, arena);
    Context *ctx = NEW(arena, Context);
    ctx->arena = arena;
    ctx->ops = ops;
    ctx->made_codes = NEW_ARRAY(arena, bool, ops->count);
    cancel_deferred(arena);
    defer(context_destroy, ctx);
    return ctx;
}

void context_destroy(void *ctx)
{
    arena_destroy(((Context *)ctx)->arena);
}

typedef struct {
    const char *bytes;
    size_t length;
} Spelling;

static bool has_spelling(const void *item, const void *key)
{
    const Spelling *a = item, *b = key;
    return a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0;
}

const char *intern_bytes(Context *ctx, const char *bytes, size_t length)
{
    Spelling key = {bytes, length};
    uint64_t hash = hash_bytes(0, bytes, length);
    void **entry = table_entry(ctx->arena, &ctx->names, hash, has_spelling, &key);
    if (!*entry) {
        key.bytes = arena_copy(ctx->arena, bytes, length);
        *entry = arena_copy(ctx->arena, &key, sizeof key);
    }
    return ((Spelling *)*entry)->bytes;
}

const char *intern(Context *ctx, const char *text)
{
    return intern_bytes(ctx, text, strlen(text));
}

void add_remark(Context *ctx, Loc loc, bool is_warning, const char *text)
{
    PUSH(ctx->arena, ctx->remarks, (Remark){loc, text, is_warning});
}
