"""`vecir demo`: the main job on built-in data, checked against NumPy and timed beside it."""

from __future__ import annotations

import inspect
import time
import timeit

import numpy as np

import vecir

from .._calls.arrays import Array
from .._core import LLVM_VERSION


@vecir.jit
def masked_update(table, idx, x, out):  # type: ignore[no-untyped-def]
    for i in vecir.lanes(len(x)):
        if x[i] > 0:
            out[i] = table[idx[i]] * x[i]


def with_numpy(table: Array, idx: Array, x: Array, out: Array) -> None:
    at = np.flatnonzero(x > 0)
    out[at] = table.take(idx.take(at)) * x.take(at)


def run() -> int:
    rng = np.random.default_rng(0)
    size = 2**18
    table, x = rng.random(4096, np.float32), rng.random(size, np.float32) - np.float32(0.5)
    idx = rng.integers(0, len(table), size, np.int32)
    out, expected = np.zeros_like(x), np.zeros_like(x)
    print(inspect.getsource(masked_update.py_func).replace("  # type: ignore[no-untyped-def]", ""))

    start = time.perf_counter()
    masked_update(table, idx, x, out)
    print(f"Compiled with LLVM {LLVM_VERSION} in {time.perf_counter() - start:.3f} s:\n")
    print(masked_update.inspect(table, idx, x, out).report.replace(f"{__file__}:", "line "))

    with_numpy(table, idx, x, expected)
    if not np.array_equal(out, expected):
        print("The result differs from NumPy's.")
        return 1
    ours = min(timeit.repeat(lambda: masked_update(table, idx, x, out), number=1, repeat=50))
    theirs = min(timeit.repeat(lambda: with_numpy(table, idx, x, expected), number=1, repeat=50))
    print(f"All {size} results match NumPy's.")
    print(
        f"vecir takes {ours * 1e6:.0f} us and NumPy {theirs * 1e6:.0f} us, which is "
        f"{theirs / ours:.1f} times as long."
    )

    idx[np.argmax(x)] = len(table)
    try:
        masked_update(table, idx, x, out)
    except IndexError as error:
        print(f"With one bad index, the same code raises IndexError: {error}")
        return 0
    print("A bad index went unnoticed.")
    return 1
