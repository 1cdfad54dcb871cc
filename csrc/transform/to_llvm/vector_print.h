#pragma once

#include "transform/to_llvm/convert.h"

void convert_print(Converter *c, Op *op);
