"""Diagonals and triangles of matrices."""

from __future__ import annotations

from functools import wraps
from typing import Any

import numpy as np

from ..arrays.views import Array
from ..emitter import Emitter
from ..registry import Implementation, implements, in_python, method
from ..signals import Refusal
from ..values.base import Value


def without_stacks(implementation: Implementation) -> Implementation:
    """For a function that NumPy also applies to each matrix of a larger array."""

    @wraps(implementation)
    def call(e: Emitter, /, *args: Value, **keywords: Value) -> Value:
        for value in (*args, *keywords.values()):
            if isinstance(value, Array) and value.rank > 2:
                raise Refusal(
                    f"in a kernel, this function takes at most 2 dimensions, and this array has "
                    f"{value.rank}; loop over the other axes"
                )
        return implementation(e, *args, **keywords)

    return call


@implements(np.diag)
@in_python
def _diag(v: Any, k: int = 0) -> Any:
    """Of a matrix, a copy."""
    top, left = max(-k, 0), max(k, 0)
    if v.ndim == 1:
        matrix, steps = np.zeros((len(v) + abs(k),) * 2, v.dtype), np.arange(len(v))
        matrix[steps + top, steps + left] = v
        return matrix
    rows, columns = v.shape
    steps = np.arange(min(rows - top, columns - left))
    return v[steps + top, steps + left]


@implements(np.diagflat)
@in_python
def _diagflat(v: Any, k: int = 0) -> Any:
    return np.diag(np.ravel(v), k)


@implements(np.diagonal)
@method(Array, "diagonal")
@without_stacks
@in_python
def _diagonal(a: Any, offset: int = 0) -> Any:
    """A copy."""
    return np.diag(a[:, :], offset)


@implements(np.trace)
@method(Array, "trace")
@without_stacks
@in_python
def _trace(a: Any, offset: int = 0) -> Any:
    return np.diag(a[:, :], offset).sum()


@implements(np.fill_diagonal)
@without_stacks
@in_python
def _fill_diagonal(a: Any, val: Any) -> None:
    rows, columns = a.shape
    np.put(a, np.arange(min(rows, columns)) * (columns + 1), val)


@implements(np.tri)
@in_python
def _tri(N: int, M: int | None = None, k: int = 0, dtype: Any = float) -> Any:
    return (np.arange(N)[:, None] + k >= np.arange(N if M is None else M)).astype(dtype)


@implements(np.tril)
@in_python
def _tril(m: Any, k: int = 0) -> Any:
    return np.where(np.tri(m.shape[-min(m.ndim, 2)], m.shape[-1], k, bool), m, m.dtype.type(0))


@implements(np.triu)
@in_python
def _triu(m: Any, k: int = 0) -> Any:
    return np.where(np.tri(m.shape[-min(m.ndim, 2)], m.shape[-1], k - 1, bool), m.dtype.type(0), m)


@implements(np.tril_indices)
@in_python
def _tril_indices(n: int, k: int = 0, m: int | None = None) -> Any:
    return np.nonzero(np.tri(n, m, k, bool))


@implements(np.triu_indices)
@in_python
def _triu_indices(n: int, k: int = 0, m: int | None = None) -> Any:
    return np.nonzero(~np.tri(n, m, k - 1, bool))
