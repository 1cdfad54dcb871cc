"""The module `heapq`. Each function moves the items as Python's does, so ties come out the same."""

from __future__ import annotations

import heapq
from typing import Any

from ..registry import implements, in_python


@in_python
def _rise(heap: Any, top: int, place: int, item: Any) -> None:
    """Puts `item` on the way from `place`, which is free, up to `top`."""
    while place > top and item < heap[(place - 1) >> 1]:
        heap[place], place = heap[(place - 1) >> 1], (place - 1) >> 1
    heap[place] = item


@in_python
def _sink(heap: Any, top: int, item: Any) -> None:
    """Puts `item` at or below `top`, which is free."""
    place, child = top, 2 * top + 1
    while child < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], place, child = heap[child], child, 2 * child + 1
    _rise(heap, top, place, item)


@implements(heapq.heappush)
@in_python
def _heappush(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, heap[-1])


@implements(heapq.heapreplace)
@in_python
def _heapreplace(heap: Any, item: Any, /) -> Any:
    least = heap[0]
    _sink(heap, 0, item)
    return least


@implements(heapq.heappop)
@in_python
def _heappop(heap: Any, /) -> Any:
    last = heap.pop()
    return _heapreplace(heap, last) if heap else last


@implements(heapq.heappushpop)
@in_python
def _heappushpop(heap: Any, item: Any, /) -> Any:
    return _heapreplace(heap, item) if heap and heap[0] < item else item


@implements(heapq.heapify)
@in_python
def _heapify(heap: Any, /) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top, heap[top])
