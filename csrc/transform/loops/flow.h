/* How values pass into and out of the regions of `scf.if`, `scf.for` and `scf.while`. */
#pragma once

#include "dialect/ops.h"

/* The block arguments and results that an operand of such an op, or of its terminator, becomes. */
Values passed_on(const Use *use);

/* The operands that such a block argument or result may be. None for a loop's counter. */
Values received_from(const Value *value);

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

/* What `condition` is if `given` has that outcome. */
Answer answer_given(Value *condition, const Value *given, bool outcome);
