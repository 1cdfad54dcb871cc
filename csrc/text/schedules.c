/* A schedule tells MLIR how to optimize the rest of a module, and so changes no result. Each of its
 * ops has a syntax of its own, so it is passed over by its brackets alone. */
#include "ir/spelling.h"
#include "text/parser.h"

#include <string.h>

static bool accept_schedule_name(Parser *p)
{
    Names names = NAMES("\"transform.named_sequence\"", "transform.named_sequence",
                        "\"transform.sequence\"", "transform.sequence",
                        "\"transform.with_pdl_patterns\"", "transform.with_pdl_patterns");
    FOR_EACH (name, names)
        if (accept(p, name))
            return true;
    return false;
}

/* Whether another op or an alias starts here, or the region ends. */
static bool is_past_op(Parser ahead)
{
    char first = peek(&ahead);
    if (!first || first == '}' || first == '"')
        return true;
    if (starts_identifier(first)) {
        const char *word = parse_word(&ahead);
        return strchr(word, '.') || equal(word, "module");
    }
    if (!strchr("%#!", first) || !continues_identifier(ahead.at[1]))
        return false;
    parse_sigil_name(&ahead, first);
    return first == '%' || peek(&ahead) == '=';
}

static void skip_token(Parser *p)
{
    char first = peek(p);
    if (strchr("<([{", first))
        parse_bracketed(p);
    else if (first == '@')
        parse_symbol_name(p);
    else if (starts_identifier(first))
        parse_word(p);
    else if (first == '!' || first == '#')
        parse_sigil_name(p, first);
    else if (!accept(p, "->") && !accept(p, ":") && !accept(p, ","))
        expected(p, "the rest of this transform schedule");
}

bool skip_schedule(Parser *p)
{
    Loc loc = here(p);
    if (!accept_schedule_name(p))
        return false;
    while (!is_past_op(*p))
        skip_token(p);
    add_remark(p->ctx, loc, false,
               "this transform schedule is dropped, since it changes no result");
    return true;
}
