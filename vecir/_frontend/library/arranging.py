"""Cutting arrays into pieces, and making larger ones of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..registry import implements, in_python
from .matrices import without_stacks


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


@implements(np.vsplit)
@in_python
def _vsplit(ary: Any, indices_or_sections: Any) -> Any:
    return np.split(ary[:, :], indices_or_sections)


@implements(np.hsplit)
@in_python
def _hsplit(ary: Any, indices_or_sections: Any) -> Any:
    return np.split(ary, indices_or_sections, min(ary.ndim - 1, 1))


@implements(np.asfortranarray)
@in_python
def _as_fortran_array(a: Any, dtype: Any = None) -> Any:
    return np.ascontiguousarray(np.asarray(a, dtype).T).T


@implements(np.rot90)
@in_python
def _rot90(m: Any, k: int = 1) -> Any:
    flipped = m[:: -1 if k % 4 >= 2 else 1, :: -1 if k % 4 in (1, 2) else 1]
    return np.swapaxes(flipped, 0, 1) if k % 2 else flipped


@implements(np.resize)
@in_python
def _resize(a: Any, new_shape: Any) -> Any:
    old = np.ravel(a)
    result = np.zeros(new_shape, old.dtype)
    if old.size:
        result.reshape(-1)[:] = old[np.arange(result.size) % old.size]
    return result


@implements(np.vander)
@in_python
def _vander(x: Any, N: Any = None, increasing: bool = False) -> Any:
    bases = np.asarray(x)
    count = len(bases) if N is None else N
    result = np.ones((len(bases), count), np.promote_types(bases.dtype, np.int64))
    rising = result[:, :: 1 if increasing else -1]
    for power in range(1, count):
        rising[:, power] = rising[:, power - 1] * bases
    return result


@implements(np.kron)
@without_stacks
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
    given = np.ravel(obj)
    if given.size and given.dtype.kind not in ("b", "i", "u"):
        raise TypeError("the indices must be integers, or a mask")
    places = np.flatnonzero(given) if given.dtype == np.bool_ else given.astype(np.int64)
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


@implements(np.delete)
@in_python
def _delete(arr: Any, obj: Any, axis: int | None = None) -> Any:
    keeps = np.ones(np.size(arr) if axis is None else np.shape(arr)[axis], np.bool_)
    keeps[obj if isinstance(obj, slice) else np.asarray(obj)] = False
    return np.compress(keeps, arr, axis)


@implements(np.ediff1d)
@in_python
def _ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    row = np.ravel(ary)
    before = row[:0] if to_begin is None else np.ravel(to_begin).astype(row.dtype)
    after = row[:0] if to_end is None else np.ravel(to_end).astype(row.dtype)
    return np.concatenate((before, row[1:] - row[:-1], after))
