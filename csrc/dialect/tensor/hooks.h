/* The hooks that tensor's table takes from the dialect's other files. */
#pragma once

#include "dialect/tensor/tensor.h"

/* shapes.c */
void verify_tensor_expansion(Op *op);
void verify_tensor_collapse(Op *op);
void verify_reshape(Op *op);
void verify_concat(Op *op);
void verify_generate(Op *op);
void verify_pad(Op *op);
void verify_tensor_yield(Op *op);

/* gather.c */
void verify_tensor_gather(Op *op);
void verify_tensor_scatter(Op *op);
