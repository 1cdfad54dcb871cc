#include "dialect/ops.h"

#define OP DEFINE_OP
#include "dialect/math/ops.def"
