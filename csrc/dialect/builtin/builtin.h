#pragma once

#include "dialect/ops.h"

/* A chain of unrealized casts that comes back to its first types -> its first operands */
bool cancel_casts(Builder *b, Op *op);
