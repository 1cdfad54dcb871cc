"""Copies of a call's arguments, for running it without changing them."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from numbers import Number
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .._calls.arrays import Array, as_array
from .._tuples import leaves, tuple_like

CACHE_LINE = 64  # bytes

Copier = Callable[[list[Array]], list[Array]]


def unbroadcast(array: Array) -> Array:
    """A view without the repeats of a broadcast array, which may far outnumber its bytes."""
    once: Any = (..., *(slice(None if stride else 1) for stride in array.strides))
    return np.asarray(array[once])


def copies_as_given(arrays: list[Array]) -> list[Array]:
    """Copies with the same strides and alignment, which overlap as the originals do."""
    copies = list(arrays)
    groups: list[tuple[int, int, list[int]]] = []
    for (low, high), position in sorted((byte_bounds(array), i) for i, array in enumerate(arrays)):
        if groups and low < groups[-1][1]:
            start, end, members = groups.pop()
            groups.append((start, max(end, high), [*members, position]))
        else:
            groups.append((low - low % CACHE_LINE, high, [position]))
    for start, end, members in groups:
        memory = np.zeros(end - start + CACHE_LINE, np.uint8)
        first_line = -memory.ctypes.data % CACHE_LINE
        for position in members:
            array = arrays[position]
            offset = first_line + array.ctypes.data - start if array.size else 0
            copy = copies[position] = np.ndarray(
                array.shape, array.dtype, memory, offset, array.strides
            )
            unbroadcast(copy)[...] = unbroadcast(array)
            copy.flags.writeable = array.flags.writeable
    return copies


def _own_memory(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple_like(value, map(_own_memory, value))
    if value is None or isinstance(value, Number | np.generic | np.ndarray | list | range):
        return value
    try:
        return as_array(value, "an argument")
    except TypeError:
        return value  # the call says what is wrong with it, if anything is


def with_own_memory(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """With an array in place of any other object through which a call could write."""
    return tuple(map(_own_memory, args))


def _is_plain(array: Array) -> bool:
    return not array.dtype.hasobject and not hasattr(array, "mask")


def arrays_in(args: tuple[Any, ...]) -> list[Array]:
    """Each once, but for those whose elements or mask a copy of their memory would not hold."""
    arrays = (leaf for _, leaf in leaves("", args) if isinstance(leaf, np.ndarray))
    return list({id(array): array for array in arrays if _is_plain(array)}.values())


def with_copies(args: tuple[Any, ...], copier: Copier) -> tuple[Any, ...]:
    """Lists and other libraries' arrays keep their types. Objects that hold no array are shared."""
    arrays = arrays_in(args)
    copies: dict[int, Any] = dict(zip(map(id, arrays), copier(arrays), strict=True))

    def swap(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple_like(value, map(swap, value))
        if isinstance(value, np.void):
            return value.copy()
        if not isinstance(value, list | np.ndarray) and _own_memory(value) is value:
            return value
        try:
            return deepcopy(value, copies)
        except TypeError:
            return np.array(_own_memory(value))  # such as a memoryview

    return tuple(map(swap, args))
