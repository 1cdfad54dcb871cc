/* The LLVM dialect: the last form of the IR, which translates to LLVM's op by op. */
#pragma once

#include "dialect/ops.h"

/* In a getelementptr's `rawConstantIndices`: this index is the next operand. */
#define DYNAMIC_GEP_INDEX INT32_MIN

/* The bits of `overflowFlags`. */
enum { NO_SIGNED_WRAP = 1, NO_UNSIGNED_WRAP = 2 };

/* The bits of `noWrapFlags`. An address that stays in bounds does not wrap as a signed number. */
enum { GEP_NUSW = 2, GEP_INBOUNDS = 1 | GEP_NUSW, GEP_NUW = 4 };

/* Whether LLVM has this type: no index, signedness, memref, or vector of another rank than 1. */
bool is_llvm_type(const Type *type);

bool is_aggregate(const Type *type); /* an array or a struct */

/* How many scalars a nest of arrays and vectors has, saturating at INT64_MAX. */
int64_t scalar_count(const Type *type);

/* An upper bound on the bytes that a value takes in memory, with LLVM's padding; saturating at
 * INT64_MAX. */
int64_t llvm_size_of(const Type *type);

/* Of an `llvm.alloca`, saturating at INT64_MAX; DYNAMIC unless its count is a constant. */
int64_t alloca_bytes(const Op *op);

bool is_llvm_op(const Op *op);

/* The function has no body yet. A call's `result` may be NULL. */
Op *build_llvm_function(Builder *b, const char *name, Types inputs, Types results,
                        const char *linkage);
Value *build_llvm_call(Builder *b, const char *name, Values args, Type *result);
