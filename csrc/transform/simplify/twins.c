/* One source function may be translated for argument types that make no difference in the IR, such
 * as Python's float and NumPy's. Its calls then all go to one copy. */
#include <string.h>

#include "dialect/func/func.h"
#include "transform/analysis.h"
#include "transform/passes.h"

/* `twins` takes the values of one function to those of the other. */
static bool pair_values(Arena *arena, Map *twins, Values a, Values b)
{
    bool same = a.count == b.count;
    for (int i = 0; same && i < a.count; i++) {
        same = a.items[i]->type == b.items[i]->type;
        map_put(arena, twins, a.items[i], b.items[i]);
    }
    return same;
}

static bool have_same_attrs(const Op *a, const Op *b)
{
    bool same = a->attrs.count == b->attrs.count;
    FOR_EACH (attr, a->attrs)
        same = same && (attr.value == op_attr(b, attr.name) || strcmp(attr.name, "sym_name") == 0);
    return same;
}

static bool are_twins(Map *twins, const Op *a, const Op *b);

static bool are_twin_regions(Map *twins, const Op *a, const Op *b, int region)
{
    int count = a->regions.items[region]->blocks.count;
    if (count != 1 || b->regions.items[region]->blocks.count != 1)
        return count == 0 && !op_block(b, region);
    Block *first = op_block(a, region), *second = op_block(b, region);
    bool same = pair_values(a->ctx->arena, twins, first->args, second->args);
    const Op *x = first->first, *y = second->first;
    for (; same && x && y; x = x->next, y = y->next)
        same = are_twins(twins, x, y);
    return same && x == y;
}

static bool are_twins(Map *twins, const Op *a, const Op *b)
{
    bool same = a->def == b->def && a->loc.file == b->loc.file && a->loc.line == b->loc.line &&
                a->operands.count == b->operands.count && a->regions.count == b->regions.count &&
                have_same_attrs(a, b) && pair_values(a->ctx->arena, twins, a->results, b->results);
    for (int i = 0; same && i < a->operands.count; i++)
        same = map_get(twins, op_operand(a, i)) == op_operand(b, i);
    for (int i = 0; same && i < a->def->slots.operand_count; i++)
        same = a->group_ends[i] == b->group_ends[i];
    for (int i = 0; same && i < a->regions.count; i++)
        same = are_twin_regions(twins, a, b, i);
    return same;
}

static bool are_twin_functions(const void *a, const void *b)
{
    return a == b || are_twins(&(Map){0}, a, b);
}

/* A callee stands after its callers, so from the end on, its own calls are settled first. */
void merge_twin_functions(Op *module)
{
    Arena *arena = module->ctx->arena;
    Table functions = {0};
    Map kept = {0};
    for (Op *function = op_block(module, 0)->last; function; function = function->prev) {
        if (!is_op(function, OP_FUNC_FUNC))
            continue;
        Ops ops = nested_ops(function);
        FOR_EACH (op, ops) {
            Op *twin = is_op(op, OP_FUNC_CALL) ? map_get(&kept, callee_of(op)) : NULL;
            if (twin)
                set_attr(op, "callee", symbol_attr(op->ctx, op_text(twin, "sym_name")));
        }
        if (is_public(function) || !op_block(function, 0))
            continue;
        uint64_t hash = hash_word((uint64_t)function->loc.line, (uint64_t)ops.count);
        void **entry = table_entry(arena, &functions, hash, are_twin_functions, function);
        if (*entry)
            map_put(arena, &kept, function, *entry);
        else
            *entry = function;
    }
}
