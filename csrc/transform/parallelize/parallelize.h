/* The parts of the `parallelize` pass. */
#pragma once

#include "transform/loops/dependence.h"
#include "transform/loops/loops.h"

/* work.c */

Value *build_task_count(const Dependences *found, Builder *b);
/* Whether it is known already that the loop is not worth a second thread. */
bool has_little_work(Op *loop);
Value *build_size(Builder *b, Value *array); /* in elements */

/* copies.c: the private copies of an array that the tasks accumulate into. */

bool can_be_copied(const Type *type);

/* The elements of `scratch` that each copy takes. */
Value *build_copy_pitch(Builder *b, Value *array);

/* What stands for the array in a task, ready to accumulate into. */
Value *build_accumulator(Builder *b, const Array *array, Value *scratch, Value *task);

/* Combines the copy of a task other than the first into the array. */
void merge_copy(Builder *b, const Array *array, Value *scratch, Value *task);
