"""The everyday kernels beside Numba: how long they run, and how long they take to compile."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

import numba
import numpy as np

import vecir

from ..overheads import compile_times
from ..timing import Times, fastest, repeated, with_loop
from . import ARGUMENTS, respellings

Functions = dict[str, Callable[..., Any]]

# Each kernel is timed in every pass, so that a busy moment of the machine cannot spoil its result.
PASSES = 10

# Each column's contender, and those of Numba's whose best time it is compared with.
COLUMNS = {
    "lanes": ("Numba", "Numba, fastmath"),
    "range": ("Numba",),
    "range, fastmath": ("Numba, fastmath",),
    "compile lanes": ("compile Numba",),
    "compile range": ("compile Numba",),
}


def contenders(kernel: FunctionType, gather: str) -> Functions:
    plain = with_loop(kernel, range)
    return {
        "Numba": numba.njit(plain),
        "Numba, fastmath": numba.njit(plain, fastmath=True, error_model="numpy"),
        "lanes": vecir.jit(kernel, gather=gather),
        "range": vecir.jit(plain, gather=gather),
        "range, fastmath": vecir.jit(plain, gather=gather, fastmath=True),
    }


def output_of(function: Callable[..., Any], args: tuple[Any, ...]) -> np.ndarray:
    args[-1].fill(0)
    function(*args)
    return np.array(args[-1])


def agrees(label: str, actual: np.ndarray, expected: np.ndarray) -> bool:
    if actual.dtype.kind == "f":
        tolerance = 1e-4 if actual.dtype == np.float32 else 1e-9
        return np.allclose(actual, expected, tolerance, tolerance)
    if label == "range, fastmath" and actual.dtype == np.uint8:
        # A fused multiply-add may land on the other side of a whole number, which int() shows.
        return bool(abs(actual.astype(int) - expected).max() <= 1)
    return np.array_equal(actual, expected)


def checked(name: str, functions: Functions, args: tuple[Any, ...]) -> Functions:
    """Those that give Numba's output. Only Numba's fastmath may not, as it ignores NaN."""
    outputs = {label: output_of(function, args) for label, function in functions.items()}
    assert outputs["Numba"].any(), f"{name}: the output is all zeros"
    wrong = {label for label in outputs if not agrees(label, outputs[label], outputs["Numba"])}
    assert wrong <= {"Numba, fastmath"}, f"{name}: another output from {sorted(wrong)}"
    return {label: function for label, function in functions.items() if label not in wrong}


def one_pass(functions: Functions, args: tuple[Any, ...], seconds: float) -> Times:
    # One call on tiny arrays is too short for the clock.
    calls = 200 if all(np.size(arg) < 100 for arg in args) else 1
    runs = {
        label: repeated(function, args, calls) if calls > 1 else partial(function, *args)
        for label, function in functions.items()
    }
    return {label: time / calls for label, time in fastest(runs, seconds, rounds=1).items()}


def run_times(
    kernels: dict[Any, respellings.Maker], gather: str, seconds: float
) -> dict[str, Times]:
    """The contenders of a kernel share `seconds`."""
    cases, results = {}, dict[str, Times]()
    for kernel, make in kernels.items():
        name, args = kernel.__name__, make(np.random.default_rng(1))
        cases[name] = checked(name, contenders(kernel, gather), args), args
        results[name] = Times()
    for _ in range(PASSES):
        for name, case in cases.items():
            for label, time in one_pass(*case, seconds / PASSES).items():
                results[name][label] = min(time, results[name].get(label, time))
    return results


def measure(gather: str, seconds: float) -> dict[str, Times]:
    results = run_times(ARGUMENTS, gather, seconds)
    for kernel, make in ARGUMENTS.items():
        forms = {"lanes": kernel, "range": with_loop(kernel, range)}
        times = compile_times(forms, make(np.random.default_rng(1)), rounds=1, gather=gather)
        results[kernel.__name__] |= {f"compile {label}": time for label, time in times.items()}
    return results


def measure_respellings(gather: str, seconds: float) -> dict[str, Times]:
    """Also times their originals."""
    return run_times(respellings.ORIGINALS | respellings.ARGUMENTS, gather, seconds)


def ratios(times: Times) -> dict[str, float]:
    """Numba's time over vecir's. Where its fastmath gave a wrong output, its default stands in."""
    times = {"Numba, fastmath": times["Numba"], **times}
    return {
        ours: min(times[label] for label in theirs) / times[ours]
        for ours, theirs in COLUMNS.items()
        if ours in times
    }
