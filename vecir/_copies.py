"""Copies of a call's arguments, for running it without changing them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ._arrays import Array

Copier = Callable[[list[Array]], list[Array]]


def copies_as_given(arrays: list[Array]) -> list[Array]:
    """Copies with the same strides and alignment, which overlap as the originals do."""
    copies = list(arrays)
    groups: list[tuple[int, int, list[int]]] = []
    for (low, high), position in sorted((byte_bounds(array), i) for i, array in enumerate(arrays)):
        if groups and low < groups[-1][1]:
            start, end, members = groups.pop()
            groups.append((start, max(end, high), [*members, position]))
        else:
            groups.append((low - low % 8, high, [position]))
    for start, end, members in groups:
        memory = np.zeros((end - start) // 8 + 1, np.uint64)
        for position in members:
            array = arrays[position]
            offset = array.ctypes.data - start if array.size else 0
            copy = copies[position] = np.ndarray(
                array.shape, array.dtype, memory, offset, array.strides
            )
            # A broadcast array may have far more elements than memory.
            once: Any = (..., *(slice(None if stride else 1) for stride in array.strides))
            copy[once] = array[once]
            copy.flags.writeable = array.flags.writeable
    return copies


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, tuple):
        for position, item in enumerate(value):
            yield from leaves(f"{name}[{position}]", item)
    else:
        yield name, value


def with_copies(args: tuple[Any, ...], arrays: list[Array], copier: Copier) -> tuple[Any, ...]:
    copies = dict(zip(map(id, arrays), copier(arrays), strict=True))

    def swap(value: Any) -> Any:
        return tuple(map(swap, value)) if isinstance(value, tuple) else copies.get(id(value), value)

    return tuple(map(swap, args))
