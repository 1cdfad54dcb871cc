/* Everything outside itself that compiled code may refer to. */
#pragma once

typedef struct {
    const char *name;
    void (*address)(void);
} RuntimeSymbol;

extern const RuntimeSymbol runtime_symbols[];
extern const int runtime_symbol_count;

/* NULL if there is none of that name. */
const RuntimeSymbol *find_runtime_symbol(const char *name);
