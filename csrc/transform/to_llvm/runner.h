#pragma once

#include "dialect/ops.h"

/* Whether a function has no body, and the name of one that mlir-runner's libraries define and that
 * `convert-to-llvm` provides too. */
bool is_runner_helper(const Op *function);
