"""Comparing whole arrays, and floats up to a tolerance."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays.elementwise import apply_ufunc
from ..registry import implements, in_python
from ..values.numbers import Literal


@implements(np.isclose)
@in_python
def _isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Any:
    real = b * 1.0
    is_near = np.less_equal(abs(a - real), atol + rtol * abs(real)) & np.isfinite(real)
    return is_near | (a == real) | (np.isnan(a) & np.isnan(real) & equal_nan)


@implements(np.allclose)
@in_python
def _allclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(np.all(np.isclose(a, b, rtol, atol, equal_nan)))


@implements(np.array_equal)
@in_python
def _array_equal(a1: Any, a2: Any) -> bool:
    if np.ndim(a1) != np.ndim(a2):
        return False
    return np.shape(a1) == np.shape(a2) and bool(np.all(np.equal(a1, a2)))


implements(np.isposinf)(lambda e, x: apply_ufunc(e, np.equal, [x, Literal(np.inf)]))
implements(np.isneginf)(lambda e, x: apply_ufunc(e, np.equal, [x, Literal(-np.inf)]))


@implements(np.nan_to_num)
@in_python
def _nan_to_num(x: Any, *, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    array = np.array(x)
    if array.dtype.kind in ("f", "c"):
        most = np.finfo(array.dtype).max
        for part in (array.real, array.imag) if array.dtype.kind == "c" else (array,):
            above = np.where(part == np.inf, most if posinf is None else posinf, part)
            below = np.where(part == -np.inf, -most if neginf is None else neginf, above)
            part[...] = np.where(part != part, nan, below)
    return array[()]
