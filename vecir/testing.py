"""Checks a kernel against the plain Python that it was made from."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from ._arrays import Array
from ._copies import Copier, copies_as_given, leaves, with_copies
from ._kernel import Kernel

__all__ = ["assert_matches"]

_DEFAULT_RTOL = {2: 1e-2, 4: 1e-4, 8: 1e-10}


def _spaced(step: int) -> Copier:
    def copy(array: Array) -> Array:
        room = np.zeros([size * abs(step) for size in array.shape], array.dtype)
        key: tuple[Any, ...] = (..., *[slice(None, None, step)] * array.ndim)
        view: Array = room[key]
        view[...] = array
        return view

    return lambda arrays: [copy(array) for array in arrays]


_LAYOUTS: dict[str, Copier] = {
    "as given": copies_as_given,
    "C order": lambda arrays: [array.copy("C") for array in arrays],
    "Fortran order": lambda arrays: [array.copy("F") for array in arrays],
    "every second element": _spaced(2),
    "reversed": _spaced(-1),
}


def _attempt(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    try:
        with np.errstate(all="ignore"):
            return function(*args)
    except (
        ArithmeticError,
        AssertionError,
        LookupError,
        NameError,
        RuntimeError,
        ValueError,
    ) as error:
        return error


def _agreement(actual: Array, expected: Array, rtol: float | None, atol: float | None) -> Array:
    widths = [array.dtype.itemsize for array in (actual, expected) if array.dtype.kind == "f"]
    if not widths:
        return np.asarray(actual == expected)
    rtol = _DEFAULT_RTOL[min(*widths, 8)] if rtol is None else rtol
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    if atol is None:
        # A sum that is reordered loses digits of its large terms, however small it ends up.
        finite = np.abs(expected[np.isfinite(expected)])
        atol = rtol / 10 * float(np.median(finite)) if finite.size else 0.0
    with np.errstate(all="ignore"):
        return np.asarray(np.isclose(actual, expected, rtol, atol, equal_nan=True))


def _difference(actual: Any, expected: Any, rtol: float | None, atol: float | None) -> str | None:
    if actual is None or expected is None:
        return None if actual is expected else f"is {actual!r}, but should be {expected!r}"
    both_arrays = isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray)
    actual, expected = np.asarray(actual), np.asarray(expected)
    if actual.shape != expected.shape:
        return f"has shape {actual.shape}, but should have {expected.shape}"
    if both_arrays and actual.dtype != expected.dtype:
        return f"has dtype {actual.dtype}, but should have {expected.dtype}"
    wrong = np.argwhere(~_agreement(actual, expected, rtol, atol))
    if len(wrong) == 0:
        return None
    first = tuple(wrong[0].tolist())
    values = f"is {actual[first]}, but should be {expected[first]}"
    return (
        f"at {list(first)} {values} ({len(wrong)} of {actual.size} elements differ)"
        if first
        else values
    )


def _compare_outcomes(
    names: list[str],
    runs: list[tuple[Any, ...]],
    outcomes: list[Any],
    rtol: float | None,
    atol: float | None,
) -> str | None:
    actual, expected = outcomes
    if isinstance(actual, Exception) or isinstance(expected, Exception):
        told = [
            f"raised {outcome!r}" if isinstance(outcome, Exception) else "returned"
            for outcome in outcomes
        ]
        return (
            None
            if type(actual) is type(expected)
            else f"the kernel {told[0]}, but the reference {told[1]}"
        )
    sides = [
        dict(
            leaf
            for pair in [("the result", outcome), *zip(names, args, strict=True)]
            for leaf in leaves(*pair)
        )
        for outcome, args in zip(outcomes, runs, strict=True)
    ]
    if sides[0].keys() != sides[1].keys():
        return f"the result is {actual!r}, but should be {expected!r}"
    for name, value in sides[0].items():
        if difference := _difference(value, sides[1][name], rtol, atol):
            return f"{name} {difference}"
    return None


def assert_matches(
    kernel: Kernel,
    *args: Any,
    reference: Callable[..., Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Run the kernel and a reference on copies of `args`, in several layouts, and compare them.

    The reference is `kernel.py_func` unless another is given. The two must return the same, leave
    the same in each array, or raise the same type of exception. Integers must be equal. For floats,
    `rtol` defaults to 1e-2, 1e-4 and 1e-10 for float16, float32 and float64, and `atol` to a tenth
    of that share of the median expected magnitude. Arrays that overlap are tried only as given.
    """
    __tracebackhide__ = True
    if not isinstance(kernel, Kernel):
        raise TypeError(f"expected a function with @vecir.jit, not {type(kernel).__name__}")
    labels = kernel._labels
    names = [labels[i] if i < len(labels) else f"argument {i}" for i in range(len(args))]
    arrays = list(
        {id(leaf): leaf for _, leaf in leaves("", args) if isinstance(leaf, np.ndarray)}.values()
    )
    overlap = any(np.shares_memory(*pair) for pair in combinations(arrays, 2))

    tried: set[tuple[tuple[int, ...], ...]] = set()
    for layout, copier in _LAYOUTS.items():
        runs = [with_copies(args, arrays, copier) for _ in range(2)]
        strides = tuple(
            leaf.strides for _, leaf in leaves("", runs[0]) if isinstance(leaf, np.ndarray)
        )
        if strides in tried or (tried and overlap):
            continue
        tried.add(strides)
        outcomes = [_attempt(kernel, runs[0]), _attempt(reference or kernel.py_func, runs[1])]
        if failure := _compare_outcomes(names, runs, outcomes, rtol, atol):
            raise AssertionError(
                f"{kernel.py_func.__name__}, with the layout '{layout}': {failure}"
            )
