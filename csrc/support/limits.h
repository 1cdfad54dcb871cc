/* What one module may ask of the compiler. docs/guarantees.md states these. */
#pragma once

enum {
    MAX_NESTING = 200,          /* of regions, types and attributes */
    MOST_OPS = 1000000,         /* that one context makes, erased ones included */
    MOST_ARENA_BYTES = 1 << 30, /* of one context */
    MOST_BLOCKS = 10000,        /* in a region, and as the successors of one op */
    MOST_FRAME_BYTES = 512 << 10,
};

/* What a call leaves for the next function's frame, and for what that calls in C and Python. */
enum { STACK_MARGIN = MOST_FRAME_BYTES + (256 << 10) };
