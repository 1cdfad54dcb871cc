"""Cutting arrays into pieces, and making larger ones of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays.views import Array
from ..registry import FUNCTIONS, implements, in_python, method


@implements(np.array_split)
@in_python
def _array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> Any:
    rows = np.swapaxes(ary, axis, 0)
    if np.ndim(indices_or_sections) == 0:
        count = int(indices_or_sections)
        if count <= 0:
            raise ValueError("the number of sections must be larger than 0")
        least, longer = divmod(len(rows), count)
        cuts = [k * least + min(k, longer) for k in range(count + 1)]
    else:
        cuts = [0] + [int(cut) for cut in indices_or_sections] + [len(rows)]
    return [np.swapaxes(rows[cuts[k] : cuts[k + 1]], axis, 0) for k in range(len(cuts) - 1)]


@implements(np.split)
@in_python
def _split(ary: Any, indices_or_sections: Any, axis: int = 0) -> Any:
    if np.ndim(indices_or_sections) == 0 and ary.shape[axis] % indices_or_sections:
        raise ValueError("array split does not result in an equal division")
    return np.array_split(ary, indices_or_sections, axis)


@implements(np.kron)
@in_python
def _kron(a: Any, b: Any) -> Any:
    x, y = np.asarray(a), np.asarray(b)
    if x.ndim == 0 or y.ndim == 0:
        return x * y
    if x.ndim == 1 and y.ndim == 1:
        return np.outer(x, y).reshape(x.size * y.size)
    (rows, columns), (height, width) = np.atleast_2d(x).shape, np.atleast_2d(y).shape
    blocks = np.atleast_2d(x)[:, None, :, None] * np.atleast_2d(y)[None, :, None, :]
    return blocks.reshape(rows * height, columns * width)


@implements(np.insert)
@in_python
def _insert(arr: Any, obj: Any, values: Any) -> Any:
    """Into the flattened array."""
    old = np.ravel(arr)
    new = np.asarray(values, old.dtype).ravel()
    places = np.asarray(obj).ravel().astype(np.int64)
    if ((places < -len(old)) | (places > len(old))).any():
        raise IndexError(f"an index is out of bounds for axis 0 with size {len(old)}")
    places = np.where(places < 0, places + len(old), places)
    if len(places) == 1:
        return np.concatenate((old[: places[0]], new, old[places[0] :]))
    places[np.argsort(places, kind="stable")] += np.arange(len(places))
    result, is_old = (
        np.empty(len(old) + len(places), old.dtype),
        np.ones(len(old) + len(places), bool),
    )
    result[places], is_old[places] = new, False
    result[is_old] = old
    return result


@implements(np.ediff1d)
@in_python
def _ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    row = np.ravel(ary)
    before = row[:0] if to_begin is None else np.ravel(to_begin).astype(row.dtype)
    after = row[:0] if to_end is None else np.ravel(to_end).astype(row.dtype)
    return np.concatenate((before, row[1:] - row[:-1], after))


@implements(np.diagonal)
@method(Array, "diagonal")
@in_python
def _diagonal(a: Any, offset: int = 0) -> Any:
    """A copy."""
    return np.diag(a[:, :], offset)


method(Array, "trace")(lambda e, a, /, *offset: FUNCTIONS[np.trace](e, a, *offset))
