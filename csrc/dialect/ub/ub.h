#pragma once

#include "dialect/ops.h"

Value *build_poison(Builder *b, Type *type);
bool is_poison(const Value *value);
