"""What a call returned, raised and left in its arrays, and how that differs from another's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._calls.arrays import Array
from .._errors import CompileError
from .._tuples import leaves

_DEFAULT_RTOL = {2: 1e-2, 4: 1e-4, 8: 1e-10}

# What a program may raise on its data. Anything else is a mistake in the test.
_DATA_ERRORS = ArithmeticError, AssertionError, LookupError, NameError, RuntimeError, ValueError


class Outcome(NamedTuple):
    result: Any
    """What the call returned, or the exception that it raised."""
    args: tuple[Any, ...]

    @property
    def has_raised(self) -> bool:
        return isinstance(self.result, Exception)

    def raised_as(self, other: Outcome) -> bool:
        """A CompileError counts as the exception of Python's that it also is."""
        kind = type(self.result)
        bases = kind.__bases__ if isinstance(self.result, CompileError) else ()
        return type(other.result) in (kind, *bases)

    def told(self) -> str:
        return f"raised {self.result!r}" if self.has_raised else "returned"

    def parts(self, names: Sequence[str]) -> dict[str, Any]:
        pairs = [("the result", self.result), *zip(names, self.args, strict=True)]
        return dict(leaf for name, value in pairs for leaf in leaves(name, _opened(value)))


def _opened(value: Any) -> Any:
    """With a tuple for each list that holds more than numbers, so that its items are compared."""
    is_nested = isinstance(value, list) and not all(map(np.isscalar, value))
    return tuple(map(_opened, value)) if is_nested or isinstance(value, tuple) else value


def attempt(function: Callable[..., Any], args: tuple[Any, ...]) -> Outcome:
    try:
        with np.errstate(all="ignore"):
            return Outcome(function(*args), args)
    except _DATA_ERRORS as error:
        return Outcome(error, args)


def argument_names(function: Callable[..., Any], count: int) -> list[str]:
    labels = getattr(function, "_labels", ())
    return [labels[i] if i < len(labels) else f"argument {i}" for i in range(count)]


def _agreement(actual: Array, expected: Array, rtol: float | None, atol: float | None) -> Array:
    if fields := expected.dtype.names:
        parts = (_agreement(actual[name], expected[name], rtol, atol) for name in fields)
        return np.asarray(np.all([x.all(tuple(range(expected.ndim, x.ndim))) for x in parts], 0))
    if expected.dtype.kind in "Mm" and actual.dtype.kind == expected.dtype.kind:
        return np.asarray((actual == expected) | (np.isnat(actual) & np.isnat(expected)))
    widths = [array.real.itemsize for array in (actual, expected) if array.dtype.kind in "fc"]
    if not widths:
        return np.asarray(actual == expected)
    rtol = _DEFAULT_RTOL[min(*widths, 8)] if rtol is None else rtol
    wide = complex if np.iscomplexobj(actual) or np.iscomplexobj(expected) else float
    actual, expected = actual.astype(wide), expected.astype(wide)
    if atol is None:
        # A sum that is reordered loses digits of its large terms, however small it ends up.
        finite = np.abs(expected[np.isfinite(expected)])
        atol = rtol / 10 * float(np.median(finite)) if finite.size else 0.0
    with np.errstate(all="ignore"):
        return np.asarray(np.isclose(actual, expected, rtol, atol, equal_nan=True))


def _difference(actual: Any, expected: Any, rtol: float | None, atol: float | None) -> str | None:
    if actual is expected:
        return None
    if any(side is None or isinstance(side, str) for side in (actual, expected)):
        if type(actual) is type(expected) and actual == expected:
            return None
        return f"is {actual!r}, but should be {expected!r}"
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


def difference(
    actual: Outcome, expected: Outcome, names: Sequence[str], rtol: float | None, atol: float | None
) -> str | None:
    """The first one, between two calls that both returned."""
    parts, expected_parts = actual.parts(names), expected.parts(names)
    if parts.keys() != expected_parts.keys():
        return f"the result is {actual.result!r}, but should be {expected.result!r}"
    for name, value in parts.items():
        if found := _difference(value, expected_parts[name], rtol, atol):
            return f"{name} {found}"
    return None
