#include "transform/passes.h"

void vectorize(Op *module, const PassInput *input)
{
    (void)module, (void)input;
}
