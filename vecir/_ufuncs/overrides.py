"""NumPy's protocol `__array_ufunc__`, by which pandas, xarray and Dask take over a call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

_COMMON = frozenset((np.ndarray, type(None), int, float))
_USUAL = np.ndarray.__array_ufunc__


def overriders(operands: Sequence[Any]) -> list[Any]:
    """One operand of each type that has its own method. Subclasses go before their bases."""
    if _COMMON.issuperset(map(type, operands)):
        return []
    firsts: dict[type, Any] = {}
    for operand in operands:
        if getattr(type(operand), "__array_ufunc__", _USUAL) is not _USUAL:
            firsts.setdefault(type(operand), operand)
    ordered = []
    while firsts:
        leaf = next(a for a in firsts if not any(b is not a and issubclass(b, a) for b in firsts))
        ordered.append(firsts.pop(leaf))
    return ordered


def hand_over(
    others: list[Any], ufunc: Any, method: str, inputs: Sequence[Any], keywords: dict[str, Any]
) -> Any:
    """A type whose method is None takes part in no ufunc."""
    if all(type(other).__array_ufunc__ for other in others):
        for other in others:
            result = type(other).__array_ufunc__(other, ufunc, method, *inputs, **keywords)
            if result is not NotImplemented:
                return result
    names = ", ".join(type(other).__name__ for other in others)
    raise TypeError(f"{ufunc.__name__}.{method} is not supported by operands of type {names}")
