/* Scattered loads and stores for Intel's GPUs. */
#pragma once

#include "dialect/ops.h"

/* Whether the device can load and store a vector of this type. */
bool is_xegpu_vector(const Type *type);
