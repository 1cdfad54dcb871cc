/* The part of `expand-math` for integers. */
#pragma once

#include "dialect/ops.h"
#include "transform/target.h"

/* Replaces `op` if it is a division or a conversion that goes faster through other ops. */
void expand_integer_op(Builder *b, Op *op, const Target *target);
