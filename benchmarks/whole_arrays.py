"""Operations on whole arrays inside a kernel, beside the same line in NumPy."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import vecir

from .timing import Times, fastest


def copy(a: np.ndarray, b: np.ndarray) -> Any:
    return a.copy()


def assign(a: np.ndarray, b: np.ndarray) -> Any:
    b[:] = a


def fill(a: np.ndarray, b: np.ndarray) -> Any:
    b.fill(7)


def total(a: np.ndarray, b: np.ndarray) -> Any:
    return a.sum()


def least(a: np.ndarray, b: np.ndarray) -> Any:
    return a.min()


def greatest(a: np.ndarray, b: np.ndarray) -> Any:
    return a.max()


OPERATIONS = {
    "copy": copy,
    "b[:] = a": assign,
    "fill": fill,
    "sum": total,
    "min": least,
    "max": greatest,
}
DTYPES = ("uint8", "int32", "float32", "float64")

# Each takes a function that makes a C-contiguous array of a shape.
LAYOUTS: dict[str, Callable[[Callable[..., np.ndarray]], np.ndarray]] = {
    "contiguous": lambda new: new(240_000),
    "Fortran": lambda new: new(400, 600).T,
    "every second": lambda new: new(480_000)[::2],
    "reversed": lambda new: new(240_000)[::-1],
    "a block": lambda new: new(500, 700)[50:450, 50:650],
    "H x W x 3": lambda new: new(250, 320, 3),
    "H x W x 3, transposed": lambda new: new(250, 320, 3).T,
    "H x W x 3, cropped": lambda new: new(300, 400, 3)[25:275, 40:360],
    "one channel": lambda new: new(400, 600, 3)[:, :, 1],
}


def one_case(kernel: Any, a: np.ndarray, b: np.ndarray, seconds: float) -> Times:
    outputs = []
    for function in (kernel, kernel.py_func):
        b.fill(0)
        result = function(a, b)
        outputs.append(b.copy() if result is None else result)
    assert np.allclose(*outputs, rtol=1e-4), f"{kernel.__name__}: another output"
    return fastest(
        {"vecir": partial(kernel, a, b), "NumPy": partial(kernel.py_func, a, b)}, seconds
    )


def measure(seconds: float) -> dict[str, dict[str, Times]]:
    """The times of each operation, for each layout and dtype. Those of a row share `seconds`."""
    rng = np.random.default_rng(1)
    kernels = {name: vecir.jit(operation) for name, operation in OPERATIONS.items()}
    results = {}
    for (layout, arrange), dtype in product(LAYOUTS.items(), DTYPES):

        def new(*shape: int, dtype: str = dtype) -> np.ndarray:
            return rng.integers(0, 50, shape).astype(dtype)

        a, b = arrange(new), arrange(new)
        results[f"{layout}, {dtype}"] = {
            name: one_case(kernel, a, b, seconds / len(kernels)) for name, kernel in kernels.items()
        }
    return results
