"""Sorting and selecting in one row, as kernels.

The partition has no branch that depends on the keys, and keeps equal keys in their order. `tags`
is None, or a second row that moves with the keys.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..registry import in_python

# A part up to this length is sorted by counting, for each key, those that go before it.
SHORT = 16

# The longer side of a split waits while the shorter one is sorted, so few ever wait.
MOST_WAITING = 64


@in_python
def _split(rows: Any, low: int, high: int, pivot: Any, takes_equal: bool) -> int:
    """Moves the keys below `pivot` to the front, and gives where the others start."""
    keys, tags, spare_keys, spare_tags = rows
    left, right = np.uint64(low), np.uint64(0)
    for at in range(low, high):
        key = keys[at]
        keys[left] = spare_keys[right] = key
        if tags is not None:
            tags[left] = spare_tags[right] = tags[at]
        goes_left = np.uint64(key <= pivot if takes_equal else key < pivot)
        left, right = left + goes_left, right + 1 - goes_left
    middle = int(left)
    for at in range(high - middle):
        keys[middle + at] = spare_keys[at]
        if tags is not None:
            tags[middle + at] = spare_tags[at]
    return middle


@in_python
def _choose_pivot(keys: Any, low: int, high: int) -> Any:
    """The median of three keys at scattered places, so that no common pattern makes it bad."""
    third = (high - low) // 3
    scatter = (low * 0x9E3779B1 + high) * 0x2545F4914F6CDD1D >> 32 & 0xFFFFFFFF
    first = low + (scatter * min(third, 2**30) >> 32)
    a, b, c = keys[first], keys[first + third], keys[first + 2 * third]
    return max(min(a, b), min(max(a, b), c))


@in_python
def _divide(rows: Any, low: int, high: int) -> tuple[int, int]:
    """Gives where the lesser keys end, and where the greater start. Any between are in place."""
    pivot = _choose_pivot(rows[0], low, high)
    middle = _split(rows, low, high, pivot, False)
    if middle > low:
        return middle, middle
    return low, max(_split(rows, low, high, pivot, True), low + 1)


@in_python
def _sort_short(rows: Any, low: int, high: int) -> None:
    keys, tags, spare_keys, spare_tags = rows
    for at in range(high - low):
        spare_keys[at] = keys[low + at]
        if tags is not None:
            spare_tags[at] = tags[low + at]
    for at in range(high - low):
        key, before = spare_keys[at], 0
        for other in range(SHORT):
            is_first = (spare_keys[other] < key) | ((spare_keys[other] == key) & (other < at))
            before += int(is_first & (other < high - low))
        keys[low + before] = key
        if tags is not None:
            tags[low + before] = spare_tags[at]


@in_python
def _set_nans_aside(rows: Any) -> Any:
    """Moves them to the end, and gives the count of the other keys."""
    keys = rows[0]
    if keys.dtype.kind not in ("b", "i", "u") and np.isnan(keys).any():
        return _split(rows, 0, len(keys), np.fmax.reduce(keys), True)
    return len(keys)


@in_python
def _with_spares(keys: Any, tags: Any) -> Any:
    size = max(len(keys), SHORT)
    return keys, tags, np.empty(size, keys.dtype), None if tags is None else np.empty(size, np.intp)


@in_python
def sort_row(keys: Any, tags: Any) -> None:
    rows = _with_spares(keys, tags)
    waiting, count = np.empty((MOST_WAITING, 2), np.intp), 0
    low, high = 0, _set_nans_aside(rows)
    while True:
        while high - low > SHORT:
            end, start = _divide(rows, low, high)
            if end - low < high - start:
                waiting[count, 0], waiting[count, 1], high = start, high, end
            else:
                waiting[count, 0], waiting[count, 1], low = low, end, start
            count += 1
        _sort_short(rows, low, high)
        if count == 0:
            return
        count -= 1
        low, high = int(waiting[count, 0]), int(waiting[count, 1])


@in_python
def select_in_row(keys: Any, tags: Any, place: int) -> None:
    """Puts at `place` the key that sorting would, with the others on their sides of it."""
    rows = _with_spares(keys, tags)
    low, high = 0, _set_nans_aside(rows)
    while high - low > SHORT and low <= place < high:
        end, start = _divide(rows, low, high)
        low, high = (low, end) if place < end else (start, high)
    if low <= place < high:
        _sort_short(rows, low, high)
