#include <string.h>

#include "transform/desugar/desugar.h"
#include "transform/passes.h"

const Target generic_target = {
    .vector_bits = 256, .registers = 16, .converts_i64 = true, .narrowest = {1, 1, 1, 1, 1}};

/* clang-format off */
#define CLEAN_UP "canonicalize", "cse", "canonicalize", "loop-invariant-code-motion", "cse"

/* Every compilation runs these, in this order. NULL ends a phase. */
static const char *const compiling_passes[] = {
    /* PHASE_DESUGAR: to the ops that later passes know */
    "flatten-modules", "lower-affine", "lower-control-flow", "expand-arith",
    NULL,
    /* PHASE_RAISE */
    "raise-llvm-functions",
    NULL,
    /* PHASE_CHECK: for IR that does not come from a kernel, which has its checks already */
    "insert-checks",
    NULL,
    /* PHASE_OPTIMIZE: to the vector IR that `inspect(...).ir` shows */
    "bufferize-for-python", CLEAN_UP,
    "inline{by-cost}", "promote-arrays", "simplify-carried",
    "count-loops", "canonicalize", "skip-zeroing",
    "parallelize",
    "lower-linalg", "vectorize{by-cost}", CLEAN_UP,
    NULL,
    /* PHASE_LOWER: to what is best on this CPU */
    "free-arrays", "prefetch", "lower-memref", "lower-vector-ops", "insert-polls",
    "expand-math", "lower-vector-memory", "lower-vecir", CLEAN_UP,
    "widen-masks",
    NULL,
    /* PHASE_CONVERT */
    "convert-to-llvm{lowered}",
    NULL,
};
/* clang-format on */

const Pass all_passes[] = {
#define PASS(function, name, summary, options) {name, function, summary, options},
#include "transform/passes.def"
#undef PASS
};

const int pass_count = COUNT_OF(all_passes);

static const Pass *find_pass(Arena *arena, const char *name)
{
    const Pass *nearest = &all_passes[0];
    for (const Pass *pass = all_passes; pass < all_passes + pass_count; pass++)
        if (equal(pass->name, name))
            return pass;
    for (const Pass *pass = all_passes; pass < all_passes + pass_count; pass++)
        if (edit_distance(arena, pass->name, name) < edit_distance(arena, nearest->name, name))
            nearest = pass;
    fail(ERROR_OPTION, NO_LOC, "there is no pass '%s'; did you mean '%s'?", name, nearest->name);
}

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

static bool accepts_option(Arena *arena, const Pass *pass, const char *name)
{
    return pass->options &&
           strstr(format(arena, " %s ", pass->options), format(arena, " %s ", name));
}

/* `{` (name (`=` value)?)* `}` */
static NamedAttrs take_options(Context *ctx, const char **text, const Pass *pass)
{
    NamedAttrs options = {0};
    while (!take(text, '}')) {
        if (!**text)
            fail(ERROR_OPTION, NO_LOC, "the options of '%s' have no closing brace", pass->name);
        const char *name = take_until(ctx->arena, text, "=}" SPACE);
        if (!accepts_option(ctx->arena, pass, name))
            fail(ERROR_OPTION, NO_LOC, "the pass '%s' has no option '%s'; it takes %s", pass->name,
                 name, pass->options ? pass->options : "none");
        const char *value = take(text, '=') ? take_until(ctx->arena, text, "}" SPACE) : "true";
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

/* Every pass runs on the whole module, so the nesting says nothing. */
static Steps parse_pipeline(Op *module, const char *pipeline, const Target *target)
{
    Context *ctx = module->ctx;
    Steps steps = {0};
    int depth = 0;
    const char *text = pipeline;
    do {
        const char *name = take_until(ctx->arena, &text, ",(){" SPACE);
        while ((equal(name, "builtin.module") || equal(name, "func.func")) && take(&text, '(')) {
            name = take_until(ctx->arena, &text, ",(){" SPACE);
            depth++;
        }
        if (*name) {
            Step step = {find_pass(ctx->arena, name), module, {.target = target}};
            if (take(&text, '{'))
                step.input.options = take_options(ctx, &text, step.pass);
            PUSH(ctx->arena, steps, step);
        }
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

void run_phase(Op *module, Phase phase, const Target *target, const Observer *observer)
{
    Phase current = PHASE_DESUGAR;
    for (int i = 0; i < COUNT_OF(compiling_passes); i++) {
        if (!compiling_passes[i])
            current++;
        else if (current == phase)
            run_pipeline(module, compiling_passes[i], target, observer);
    }
}

void desugar(Op *module)
{
    run_phase(module, PHASE_DESUGAR, &generic_target, NULL);
}
