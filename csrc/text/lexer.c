#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "ir/spelling.h"
#include "text/parser.h"

#define METADATA_OPENER "{-#"

Parser parser_for(Context *ctx, const char *file, const char *text, size_t length)
{
    return (Parser){.ctx = ctx,
                    .arena = ctx->arena,
                    .file = intern(ctx, file),
                    .at = text,
                    .end = text + length,
                    .line_start = text,
                    .line = 1};
}

void parse_error(Loc loc, const char *format, ...)
{
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fail(ERROR_PARSE, loc, "%s", message);
}

void expected(Parser *p, const char *what)
{
    Loc loc = here(p);
    if (at_end(p))
        parse_error(loc, "expected %s, but the text ends", what);
    if (!*p->at)
        parse_error(loc, "expected %s, found a zero byte", what);
    int length = 1;
    while (length < 40 && (continues_identifier(p->at[length]) || p->at[length] & 0x80))
        length++;
    parse_error(loc, "expected %s, found '%.*s'", what, length, p->at);
}

static void advance(Parser *p)
{
    if (*p->at++ == '\n') {
        p->line++;
        p->line_start = p->at;
    }
}

char peek(Parser *p)
{
    for (;;) {
        char c = *p->at;
        if (c == ' ' || c == '\t' || c == '\r' || c == '\n')
            advance(p);
        else if (c == '/' && p->at[1] == '/')
            p->at += strcspn(p->at, "\r\n");
        else if (c == '{' && starts_with(p->at, METADATA_OPENER))
            return '\0';
        else
            return c;
    }
}

bool accept_metadata(Parser *p)
{
    bool found = !peek(p) && starts_with(p->at, METADATA_OPENER);
    p->at += found ? strlen(METADATA_OPENER) : 0;
    return found;
}

Loc here(Parser *p)
{
    peek(p);
    return (Loc){p->file, p->line, (int)(p->at - p->line_start) + 1};
}

bool at_end(Parser *p)
{
    return !peek(p) && p->at == p->end;
}

bool looking_at(Parser *p, const char *token)
{
    if (peek(p) != token[0] || !starts_with(p->at, token))
        return false;
    size_t length = strlen(token);
    return !continues_identifier(token[length - 1]) || !continues_identifier(p->at[length]);
}

bool accept(Parser *p, const char *token)
{
    bool found = looking_at(p, token);
    p->at += found ? strlen(token) : 0;
    return found;
}

void expect(Parser *p, const char *token)
{
    if (!accept(p, token))
        expected(p, format(p->arena, "'%s'", token));
}

bool list_continues(Parser *p, int items_read, const char *closer)
{
    if (accept(p, closer))
        return false;
    if (items_read > 0 && !accept(p, ","))
        expected(p, format(p->arena, "',' or '%s'", closer));
    return true;
}

const char *parse_word(Parser *p)
{
    if (!starts_identifier(peek(p)))
        expected(p, "a name");
    const char *start = p->at;
    while (continues_identifier(*p->at))
        p->at++;
    return intern_bytes(p->ctx, start, (size_t)(p->at - start));
}

const char *parse_sigil_name(Parser *p, char sigil)
{
    if (peek(p) != sigil || !(continues_identifier(p->at[1]) || p->at[1] == '-'))
        expected(p, format(p->arena, "a name that starts with '%c'", sigil));
    const char *start = p->at++;
    bool numbered = isdigit((unsigned char)*p->at);
    while (numbered ? isdigit((unsigned char)*p->at)
                    : continues_identifier(*p->at) || *p->at == '-')
        p->at++;
    return intern_bytes(p->ctx, start, (size_t)(p->at - start));
}

const char *parse_symbol_name(Parser *p)
{
    Loc loc = here(p);
    expect(p, "@");
    if (*p->at != '"')
        return parse_word(p);
    Attr *name = parse_string(p);
    if (name->length == 0 || strlen(name->text) != name->length)
        parse_error(loc, "a symbol's name cannot be empty or hold a zero byte");
    return name->text;
}

static int digit_value(char c)
{
    return isdigit((unsigned char)c) ? c - '0' : (c | 0x20) - 'a' + 10;
}

static char parse_escape(Parser *p, Loc string)
{
    char c = *p->at++;
    if (isxdigit((unsigned char)c) && isxdigit((unsigned char)*p->at))
        return (char)(16 * digit_value(c) + digit_value(*p->at++));
    if (c == 'n' || c == 't')
        return c == 'n' ? '\n' : '\t';
    if (c != '"' && c != '\\')
        parse_error(string, "this string has an unknown escape");
    return c;
}

Attr *parse_string(Parser *p)
{
    Loc loc = here(p);
    if (!accept(p, "\""))
        expected(p, "a string");
    Buffer out = {.arena = p->arena};
    for (char c = *p->at++; c != '"'; c = *p->at++) {
        if (!c || c == '\n')
            parse_error(loc, "this string has no closing quote");
        if (c == '\\')
            c = parse_escape(p, loc);
        append_bytes(&out, &c, 1);
    }
    return bytes_attr(p->ctx, buffer_text(&out), out.length);
}

const char *parse_key(Parser *p)
{
    return peek(p) == '"' ? parse_string(p)->text : parse_word(p);
}

uint64_t parse_unsigned(Parser *p)
{
    Loc loc = here(p);
    if (!isdigit((unsigned char)*p->at))
        expected(p, "an integer");
    bool hex = starts_with(p->at, "0x") && isxdigit((unsigned char)p->at[2]);
    p->at += hex ? 2 : 0;
    uint64_t value = 0;
    for (; (hex ? isxdigit : isdigit)((unsigned char)*p->at); p->at++)
        if (__builtin_mul_overflow(value, hex ? 16 : 10, &value) ||
            __builtin_add_overflow(value, digit_value(*p->at), &value))
            parse_error(loc, "this integer needs more than 64 bits");
    return value;
}

int64_t parse_integer(Parser *p)
{
    Loc loc = here(p);
    bool negative = accept(p, "-");
    uint64_t magnitude = parse_unsigned(p);
    if (magnitude > (uint64_t)INT64_MAX + negative)
        parse_error(loc, "this integer does not fit in 64 signed bits");
    return (int64_t)(negative ? 0 - magnitude : magnitude);
}

const char *parse_bracketed(Parser *p)
{
    Loc loc = here(p);
    if (!*p->at || !strchr("<([{", *p->at))
        expected(p, "'<'");
    p->at++;
    peek(p);
    const char *start = p->at, *end = start;
    for (int depth = 1;; end = p->at) {
        char c = peek(p);
        if (!c)
            parse_error(loc, "this bracket is never closed");
        if (c == '"') {
            parse_string(p);
        } else if (!accept(p, "->") && !accept(p, ">=") && !accept(p, "<=")) {
            depth += (strchr("<([{", c) != NULL) - (strchr(">)]}", c) != NULL);
            p->at++;
        }
        if (depth == 0)
            return intern_bytes(p->ctx, start, (size_t)(end - start));
    }
}

void descend(Parser *p)
{
    if (++p->depth > MAX_NESTING)
        parse_error(here(p), "nesting goes deeper than the limit of %d levels", MAX_NESTING);
    p->deepest = (int)max_int(p->deepest, p->depth);
}

void ascend(Parser *p)
{
    p->depth--;
}
