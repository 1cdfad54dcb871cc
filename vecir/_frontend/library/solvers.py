"""Square systems of equations, by elimination with partial pivoting."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..registry import implements, in_python
from .matrices import without_stacks


@in_python
def _inexact_type(a: Any, b: Any) -> Any:
    """The dtype of the result. As in NumPy, the work itself is done in double precision."""
    first = a.dtype if np.issubdtype(a.dtype, np.inexact) else np.dtype(np.float64)
    second = b.dtype if np.issubdtype(b.dtype, np.inexact) else np.dtype(np.float64)
    return np.promote_types(first, second)


@in_python
def _widened(a: Any, beside: Any) -> Any:
    return a.astype(np.promote_types(_inexact_type(a, beside), np.float64)).copy()


@in_python
def _order_of(a: Any) -> Any:
    rows, columns = a.shape
    if rows != columns:
        raise np.linalg.LinAlgError("Last 2 dimensions of the array must be square")
    return rows


@in_python
def _triangulate(a: Any, sides: Any) -> Any:
    """Clears `a` below its diagonal, with the same steps on `sides`. Gives the swaps' sign."""
    order, sign = _order_of(a), 1
    for k in range(order):
        pivot = k + np.abs(a[k:, k]).argmax()
        if pivot != k:
            sign = -sign
            for j in range(k, order):
                a[k, j], a[pivot, j] = a[pivot, j], a[k, j]
            for j in range(sides.shape[1]):
                sides[k, j], sides[pivot, j] = sides[pivot, j], sides[k, j]
        for i in range(k + 1, order if a[k, k] != 0 else 0):
            factor = a[i, k] / a[k, k]
            for j in range(k + 1, order):
                a[i, j] -= factor * a[k, j]
            for j in range(sides.shape[1]):
                sides[i, j] -= factor * sides[k, j]
    return sign


@implements(np.linalg.solve)
@without_stacks
@in_python
def _solve(a: Any, b: Any) -> Any:
    matrix, given = np.asarray(a), np.asarray(b)
    if len(given) != _order_of(matrix):
        raise ValueError(f"a system of {len(matrix)} equations cannot take {len(given)} values")
    upper, x = (
        _widened(matrix, given),
        _widened(given[:, None] if given.ndim == 1 else given, matrix),
    )
    _triangulate(upper, x)
    for k in range(len(upper) - 1, -1, -1):
        if upper[k, k] == 0:
            raise np.linalg.LinAlgError("Singular matrix")
        for i in range(k + 1, len(upper)):
            for j in range(x.shape[1]):
                x[k, j] -= upper[k, i] * x[i, j]
        x[k] /= upper[k, k]
    return x.astype(_inexact_type(matrix, given)).reshape(given.shape)


@implements(np.linalg.inv)
@without_stacks
@in_python
def _inverse(a: Any) -> Any:
    return np.linalg.solve(a, np.eye(len(a), dtype=np.asarray(a).dtype))


@in_python
def _pivots(a: Any) -> Any:
    """The determinant is the product of these numbers and that sign."""
    upper = _widened(a, a)
    sign = _triangulate(upper, np.empty((len(upper), 0), upper.dtype))
    return np.diag(upper), sign


@implements(np.linalg.slogdet)
@without_stacks
@in_python
def _sign_and_log(a: Any) -> Any:
    pivots, sign = _pivots(np.asarray(a))
    number = _inexact_type(np.asarray(a), np.asarray(a)).type
    return number(sign * np.sign(pivots).prod() + 0), number(np.log(np.abs(pivots)).sum()).real


@implements(np.linalg.det)
@without_stacks
@in_python
def _determinant(a: Any) -> Any:
    pivots, sign = _pivots(np.asarray(a))
    number = _inexact_type(np.asarray(a), np.asarray(a)).type
    # By logarithms, since a partial product might overflow.
    return number(sign * np.sign(pivots).prod() * np.exp(np.log(np.abs(pivots)).sum()) + 0)


@implements(np.linalg.cholesky)
@without_stacks
@in_python
def _cholesky(a: Any) -> Any:
    matrix = np.asarray(a)
    lower = np.tril(_widened(matrix, matrix)).copy()
    for k in range(_order_of(matrix)):
        square = (lower[k, k] - np.vdot(lower[k, :k], lower[k, :k])).real
        if square <= 0:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        lower[k, k] = np.sqrt(square)
        for i in range(k + 1, len(lower)):
            lower[i, k] = (lower[i, k] - np.vdot(lower[k, :k], lower[i, :k])) / lower[k, k]
    return lower.astype(_inexact_type(matrix, matrix))
