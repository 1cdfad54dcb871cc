/* The ops that MLIR lacks; ops.def says what each means. */
#pragma once

#include "dialect/ops.h"

enum { MAX_CHECK_VALUES = 3 };

/* The bound of `vecir.small`. It leaves room in 32 bits for arithmetic on an index. */
enum { SMALL_ELEMENTS = 1 << 28 };

/* A smaller array is taken to be in some cache already. */
enum { UNCACHED_BYTES = 16 << 20 };

/* Whether a `vecir.index` may give something other than its operand. */
bool may_wrap(const Op *index);

/* Whether `value` has passed a `vecir.index`, and so lies in [0, size). */
bool is_checked_index(const Value *value);

Op *build_check(Builder *b, Value *condition, const char *error, const char *message,
                Values values);

/* The body is empty but for its arguments: the lane's number, then one for each input. */
Op *build_each_lane(Builder *b, Value *mask, Values inputs, Types results);
void build_vecir_yield(Builder *b, Values values);

/* The body is empty. */
Op *build_attempt(Builder *b, Types results);
Op *build_guard(Builder *b, Value *condition, Values values);

/* The attempt that a guard in this place would end, or NULL. */
Op *attempt_around(const Op *op);

/* A `vecir.each_lane` that does the work of an elementwise op on scalars. Its result is 1-D. */
Op *build_lane_by_lane(Builder *b, const Op *op, Value *mask);

/* The words of a list. LIST_ORIGIN is free for the code that makes the list to use. */
enum { LIST_BUFFER, LIST_LENGTH, LIST_ROOM, LIST_ORIGIN, LIST_WORDS };

bool is_list_type(const Type *type);
