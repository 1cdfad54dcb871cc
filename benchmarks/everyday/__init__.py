"""Loops as ordinary users write them. With `lanes` bound to `range`, each is also Numba's loop.

ARGUMENTS maps a kernel to a function of a NumPy Generator, which returns the kernel's arguments.
The last is the output, zeroed. A kernel changes no other, so it can be called repeatedly.
`lanes` is on the loop that a user would try first; most serial kernels have none.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import dense, integers, irregular, reductions, serial

ARGUMENTS: dict[Any, Callable[[np.random.Generator], tuple[Any, ...]]] = {
    **dense.ARGUMENTS,
    **reductions.ARGUMENTS,
    **irregular.ARGUMENTS,
    **integers.ARGUMENTS,
    **serial.ARGUMENTS,
}
