"""Loops over all elements of some views of one shape, in the order in which they lie in memory."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from .arrays import at
from .emitter import Emitter
from .values import Array, Ir, Span

# It takes each view's element and the carried values, and returns their next ones.
Visit = Callable[[list[Array], list[Ir]], list[Ir]]


def _can_merge_last_axes(array: Array) -> bool:
    """Whether its rows follow each other without gaps."""
    if len(array.axes) < 2 or "strided" in array.buffer.type():
        return False
    rows, row = array.axes[-2:]
    return (
        isinstance(rows, Span) and rows.step is None and isinstance(row, Span) and row.start is None
    )


def _merge_last_axes(e: Emitter, array: Array) -> Array:
    rows, row = array.spans[-2:]
    rank = len(array.axes) - 1
    groups = [*([axis] for axis in range(rank - 1)), [rank - 1, rank]]
    type = f"memref<{'?x' * rank}{array.kind.ir}>"
    buffer = e.add("memref.collapse_shape", [array.buffer], [type], {"reassociation": str(groups)})
    start = None if rows.start is None else e.op("arith.muli", rows.start, row.size)
    merged = Span(e.op("arith.muli", rows.size, row.size), start)
    return replace(array, buffer=buffer[0], axes=(*array.axes[:-2], merged))


def _has_dense_columns(array: Array) -> bool:
    return isinstance(array.axes[0], Span) and bool(re.search(r"strided<\[1,", array.buffer.type()))


def for_each_element(
    e: Emitter, views: Sequence[Array], inits: list[Ir], visit: Visit, simd: bool = True
) -> list[Ir]:
    """The first view gives the shape and the order. Others may lack its leading axes.

    `simd` is the caller's word that the order does not matter.
    """
    # A lanes loop around this must see every access as one to the array itself.
    while not e.in_lanes and all(map(_can_merge_last_axes, views)):
        views = [_merge_last_axes(e, view) for view in views]
    spans = views[0].spans
    axes = list(range(len(spans)))
    if simd and spans and _has_dense_columns(views[0]):
        axes.reverse()

    def nest(counters: dict[int, Ir], carried: list[Ir]) -> list[Ir]:
        if len(counters) == len(axes):
            position = [counters[axis] for axis in sorted(counters)]
            return visit([at(e, v, position[len(axes) - len(v.spans) :]) for v in views], carried)
        axis = axes[len(counters)]
        return e.counted_loop(
            spans[axis].size,
            carried,
            lambda counter, *values: nest({**counters, axis: counter}, list(values)),
            simd and axis == axes[-1],
        )

    return nest({}, inits)
