/* A pipeline that Python gives, in which passes in C and in Python may alternate. */
#pragma once

#include "python/core.h"

#include "transform/passes.h"

/* Runs inside a protected call. `steps` is a tuple. Each item is the text of a pipeline, or a name
 * and a function. That takes a builder with a copy of the module, and returns the builder's
 * `finish()`. If it edited any op, `*module` becomes another one, in another context with the same
 * remarks, and one more for each source line that was edited. False if an exception is set. */
bool run_steps(Op **module, PyObject *steps, const Target *target, const Observer *observer);

/* An observer that appends the name of each pass, and the IR after it, to a Python list. */
Observer stage_recorder(PyObject *list);
