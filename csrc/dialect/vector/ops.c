#include "dialect/vector/hooks.h"

#define OP DEFINE_OP
#include "dialect/vector/ops.def"
