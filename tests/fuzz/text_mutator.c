/* Most changes to single bytes stop in the parser. These changes to words and lines often leave a
 * module that verifies, and so reach the passes. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "dialect/ops.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);

typedef enum { VALUE, NUMBER, ELEMENT, OP_NAME, SHAPED_TYPE, LINE, KIND_COUNT } Kind;

typedef struct {
    const char *start;
    size_t length;
} Word;

typedef LIST(Word) Words;

typedef struct {
    uint8_t *bytes;
    size_t length, room;
    unsigned seed;
} Mutation;

static const char *const elements[] = {"index", "bf16", "f16", "f32", "f64", "i16", "i32", "i64",
                                       "ui8",   "si32", "i24", "i63", "i1",  "i2",  "i7",  "i8"};
static const char *const numbers[] = {"0",          "1",
                                      "2",          "3",
                                      "4",          "5",
                                      "7",          "8",
                                      "16",         "33",
                                      "65",         "256",
                                      "4097",       "2147483647",
                                      "4294967296", "9223372036854775807",
                                      "-1",         "?",
                                      "[4]",        "1x1",
                                      "2x3",        "-9223372036854775808"};

static int below(Mutation *m, int count)
{
    return rand_r(&m->seed) % count;
}

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '.')
        length++;
    return length;
}

/* Of the word of this kind that starts at `at`, after the character `before`; or 0. */
static size_t word_length(Kind kind, char before, const char *at)
{
    bool starts = before == 'x' || !(isalnum((unsigned char)before) || strchr("%_.", before));
    switch (kind) {
    case VALUE:
        return *at == '%' ? 1 + name_length(at + 1) : 0;
    case NUMBER:
        return starts ? (*at == '?') + strspn(at, "0123456789") : 0;
    case ELEMENT:
        for (int i = 0; starts && i < COUNT_OF(elements); i++)
            if (*at == *elements[i] && spells(at, name_length(at), elements[i]))
                return strlen(elements[i]);
        return 0;
    case OP_NAME:
        return starts && islower((unsigned char)*at) && memchr(at, '.', name_length(at))
                   ? name_length(at)
                   : 0;
    case SHAPED_TYPE:
        return starts && name_length(at) == strlen("vector") && at[strlen("vector")] == '<'
                   ? strcspn(at, ">")
                   : 0;
    default:
        return before == '\n' ? strcspn(at, "\n") : 0;
    }
}

static Words find_words(Arena *arena, Kind kind, const char *text)
{
    Words words = {0};
    for (const char *at = text; *at;) {
        size_t length = word_length(kind, at == text ? '\n' : at[-1], at);
        if (length)
            PUSH(arena, words, (Word){at, length});
        at += length ? length : 1;
    }
    return words;
}

/* Ops of one dialect stand together in the table, and neighbours have a similar syntax. */
static const char *nearby_op(Mutation *m, const char *name)
{
    enum { REACH = 8 };
    const OpDef *def = find_op_def(all_ops(), name);
    int code = (def ? def->code : 0) + OP_COUNT - REACH + below(m, 2 * REACH);
    return all_ops()->by_code[code % OP_COUNT]->name;
}

static const char *replacement(Mutation *m, Arena *arena, Kind kind, Word old, Word other)
{
    const char *own = arena_copy(arena, old.start, old.length),
               *borrowed = arena_copy(arena, other.start, other.length);
    switch (kind) {
    case NUMBER:
        return below(m, 4) ? numbers[below(m, COUNT_OF(numbers))] : borrowed;
    case ELEMENT:
        return elements[below(m, COUNT_OF(elements))];
    case OP_NAME:
        return nearby_op(m, own);
    case LINE:
        return below(m, 2) ? "" : format(arena, "%s\n%s", own, borrowed);
    default:
        return borrowed;
    }
}

/* Replaces one word, or all that are spelled like it. */
static void replace_words(void *data)
{
    Mutation *m = data;
    Arena *arena = context_create(all_ops())->arena;
    const char *text = arena_copy(arena, m->bytes, m->length), *copied = text;
    Kind kind = (Kind)below(m, KIND_COUNT);
    Words words = find_words(arena, kind, text);
    if (!words.count)
        return;
    Word old = words.items[below(m, words.count)];
    const char *new = replacement(m, arena, kind, old, words.items[below(m, words.count)]);
    bool everywhere = kind != VALUE && kind != LINE && below(m, 4);
    Buffer out = {.arena = arena};
    FOR_EACH (word, words) {
        bool is_alike = word.length == old.length && !memcmp(word.start, old.start, old.length);
        if (everywhere ? is_alike : word.start == old.start) {
            append_bytes(&out, copied, (size_t)(word.start - copied));
            append(&out, new);
            copied = word.start + word.length;
        }
    }
    append(&out, copied);
    if (out.length <= m->room) {
        memcpy(m->bytes, out.bytes, out.length);
        m->length = out.length;
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    Mutation m = {bytes, length, room, seed};
    Error error;
    if (below(&m, 3) == 0 || !protect(replace_words, &m, &error))
        return LLVMFuzzerMutate(bytes, length, room);
    return m.length;
}
