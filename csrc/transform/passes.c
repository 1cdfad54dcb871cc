/* The tables of passes, and the reading and running of a pipeline's text. */
#include "transform/passes.h"

#include <stdlib.h>
#include <string.h>

const Target generic_target = {
    .vector_bits = 256, .registers = 16, .converts_i64 = true, .narrowest = {1, 1, 1, 1, 1}};

const Pass all_passes[] = {
#define PASS(function, name, summary, options) {name, function, summary, options},
#include "transform/passes.def"
#undef PASS
};

const int pass_count = COUNT_OF(all_passes);

const PassAlias pass_aliases[] = {
#define ALIAS(...) {__VA_ARGS__},
#include "transform/mlir_passes.def"
#undef ALIAS
};
const int pass_alias_count = COUNT_OF(pass_aliases);

#define SPACE " \t\r\n"

static const char *take_until(Arena *arena, const char **text, const char *stops)
{
    *text += strspn(*text, SPACE);
    size_t length = strcspn(*text, stops);
    *text += length;
    return arena_copy(arena, *text - length, length);
}

static bool take(const char **text, char c)
{
    *text += strspn(*text, SPACE);
    bool found = **text == c;
    *text += found;
    return found;
}

/* `words` has spaces between them, or is NULL. */
static bool is_among(Arena *arena, const char *word, const char *words)
{
    return words && strstr(format(arena, " %s ", words), format(arena, " %s ", word));
}

_Noreturn static void refuse_unknown_pass(Arena *arena, const char *name)
{
    enum { FARTHEST = 2, LONGEST_NAME = 100 };
    Buffer known = {.arena = arena};
    for (int i = 0; i < pass_count; i++)
        append_format(&known, " %s", all_passes[i].name);
    for (int i = 0; i < pass_alias_count; i++)
        append_format(&known, " %s", pass_aliases[i].names);
    const char *nearest = NULL;
    int least = FARTHEST + 1;
    for (const char *rest = buffer_text(&known); *rest && strlen(name) < LONGEST_NAME;) {
        const char *other = take_until(arena, &rest, " ");
        int distance = edit_distance(arena, other, name);
        nearest = distance < least ? other : nearest;
        least = (int)min_int(least, distance);
    }
    if (nearest)
        fail(ERROR_OPTION, NO_LOC, "there is no pass '%s'; did you mean '%s'?", name, nearest);
    fail(ERROR_OPTION, NO_LOC, "there is no pass '%s'; `vecir opt --help` lists them", name);
}

/* A word, or anything between quotes or braces. */
static const char *take_value(Arena *arena, const char **text)
{
    const char *closer = take(text, '"')    ? "\""
                         : take(text, '\'') ? "'"
                         : take(text, '{')  ? "}"
                                            : NULL;
    const char *value = take_until(arena, text, closer ? closer : "}" SPACE);
    if (closer)
        take(text, *closer);
    return value;
}

/* (`{` (name (`=` value)?)* `}`)? */
static NamedAttrs take_options(Context *ctx, const char **text, const char *pass, const char *known)
{
    NamedAttrs options = {0};
    for (bool is_open = take(text, '{'); is_open && !take(text, '}');) {
        if (!**text)
            fail(ERROR_OPTION, NO_LOC, "the options of '%s' have no closing brace", pass);
        const char *name = take_until(ctx->arena, text, "=}" SPACE);
        if (!is_among(ctx->arena, name, known))
            fail(ERROR_OPTION, NO_LOC, "the pass '%s' has no option '%s'; it takes %s", pass, name,
                 known ? known : "none");
        const char *value = take(text, '=') ? take_value(ctx->arena, text) : "true";
        named_set(ctx, &options, name, string_attr(ctx, value));
    }
    return options;
}

typedef struct {
    const Pass *pass;
    Op *module;
    PassInput input;
} Step;

typedef LIST(Step) Steps;

static Steps parse_pipeline(Op *module, const char *pipeline, const Target *target);

/* What runs for this name, whose options may follow in `text`. */
static Steps take_steps(Op *module, const char *name, const char **text, const Target *target)
{
    Context *ctx = module->ctx;
    Steps steps = {0};
    for (const Pass *pass = all_passes; pass < all_passes + pass_count; pass++) {
        if (equal(pass->name, name)) {
            PUSH(ctx->arena, steps,
                 (Step){pass, module, {target, take_options(ctx, text, name, pass->options)}});
            return steps;
        }
    }
    for (const PassAlias *alias = pass_aliases; alias < pass_aliases + pass_alias_count; alias++) {
        if (!is_among(ctx->arena, name, alias->names))
            continue;
        if (!alias->pipeline)
            fail(ERROR_OPTION, NO_LOC, "the pass '%s' is refused: %s", name, alias->summary);
        take_options(ctx, text, name, alias->options);
        return parse_pipeline(module, alias->pipeline, target);
    }
    refuse_unknown_pass(ctx->arena, name);
}

static bool names_anchor(const char *name)
{
    return strchr(name, '.') || equal(name, "any");
}

/* Every pass runs on the whole module, so the nesting says nothing. */
static Steps parse_pipeline(Op *module, const char *pipeline, const Target *target)
{
    Context *ctx = module->ctx;
    Steps steps = {0};
    int depth = 0;
    const char *text = pipeline;
    do {
        const char *name = take_until(ctx->arena, &text, ",(){" SPACE);
        while (names_anchor(name) && take(&text, '(')) {
            name = take_until(ctx->arena, &text, ",(){" SPACE);
            depth++;
        }
        if (*name)
            PUSH_ALL(ctx->arena, steps, take_steps(module, name, &text, target));
        while (depth > 0 && take(&text, ')'))
            depth--;
    } while (take(&text, ','));
    if (*text || depth)
        fail(ERROR_OPTION, NO_LOC, "cannot read the pipeline '%s': expected '%s' at position %d",
             pipeline, *text ? "," : ")", (int)(text - pipeline));
    return steps;
}

int read_choice(const PassInput *input, const char *option, Names choices)
{
    Attr *value = named_get(input->options, option);
    int position = value ? find_name(choices, value->text, value->length) : 0;
    if (position >= 0)
        return position;
    Buffer list = {.arena = value->ctx->arena};
    FOR_EACH (choice, choices)
        append_format(&list, "%s%s", list.length ? " or " : "", choice);
    fail(ERROR_OPTION, NO_LOC, "the option '%s' must be %s, not '%s'", option, buffer_text(&list),
         value->text);
}

int64_t read_count(const PassInput *input, const char *option, int64_t usual, int64_t most)
{
    Attr *value = named_get(input->options, option);
    if (!value)
        return usual;
    char *end;
    int64_t count = strtoll(value->text, &end, 10);
    if (*end || count < 1 || count > most)
        fail(ERROR_OPTION, NO_LOC, "%s must be a number from 1 to %lld, not '%s'", option,
             (long long)most, value->text);
    return count;
}

bool read_flag(const PassInput *input, const char *option)
{
    return read_choice(input, option, NAMES("false", "true", "0", "1")) % 2;
}

static void run_step(void *data)
{
    Step *step = data;
    step->pass->run(step->module, &step->input);
}

/* A pass may recurse along a chain of values or calls, which can be as long as the module. */
static size_t stack_for_pass(const Context *ctx)
{
    enum { LEAST = 2 << 20, PER_OP = 512 };
    return LEAST + PER_OP * (size_t)ctx->ops_made;
}

void run_pipeline(Op *module, const char *pipeline, const Target *target, const Observer *observer)
{
    Steps steps = parse_pipeline(module, pipeline, target);
    FOR_EACH (step, steps) {
        with_stack(stack_for_pass(module->ctx), run_step, &step);
        if (observer)
            observer->after_pass(observer->data, step.pass->name, module);
    }
}
