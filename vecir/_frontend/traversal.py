"""Loops over all elements of some views of one shape, in the order in which they lie in memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from .arrays import at, memref_type
from .emitter import Emitter
from .memory_order import MemoryOrder, is_dense_along
from .values import Array, Ir, Span

# It takes each view's element and the carried values, and returns their next ones.
Visit = Callable[[list[Array], list[Ir]], list[Ir]]

ANY_ORDER = {"vecir.reorder": "unit", "vecir.independent": "unit"}
MOST_SORTED_AXES = 8  # The code that sorts them grows with the square of their number.


def _can_merge_last_axes(array: Array) -> bool:
    """Whether its rows follow each other without gaps."""
    if len(array.axes) < 2 or "strided" in str(array.buffer.type):
        return False
    rows, row = array.axes[-2:]
    return (
        isinstance(rows, Span) and rows.step is None and isinstance(row, Span) and row.start is None
    )


def _merge_last_axes(e: Emitter, array: Array) -> Array:
    rows, row = array.spans[-2:]
    rank = len(array.axes) - 1
    groups = [*([axis] for axis in range(rank - 1)), [rank - 1, rank]]
    type = memref_type(array.kind, rank)
    buffer = e.add("memref.collapse_shape", [array.buffer], [type], {"reassociation": str(groups)})
    start = None if rows.start is None else e.op("arith.muli", rows.start, row.size)
    merged = Span(e.op("arith.muli", rows.size, row.size), start)
    return replace(array, buffer=buffer[0], axes=(*array.axes[:-2], merged))


def _nest(
    e: Emitter, views: Sequence[Array], inits: list[Ir], visit: Visit, marks: dict[str, str]
) -> list[Ir]:
    """The innermost loop gets the `marks`. If there are any, the order does not matter."""
    spans = views[0].spans
    axes = list(range(len(spans)))
    if marks and spans and is_dense_along(views[0], 0):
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
            marks if axis == axes[-1] else {},
        )

    return nest({}, inits)


def _gains_by_memory_order(e: Emitter, views: Sequence[Array]) -> bool:
    rank = len(views[0].spans)
    if not 0 < rank <= MOST_SORTED_AXES or any(len(view.spans) != rank for view in views):
        return False
    # A loop around this could not see through views that are new in each iteration.
    if e.in_marked_loop or (e.in_loop and not all(view.is_whole for view in views)):
        return False
    return rank > 1 or not is_dense_along(views[0], -1)


def for_each_element(
    e: Emitter, views: Sequence[Array], inits: list[Ir], visit: Visit, simd: bool = True
) -> list[Ir]:
    """The first view gives the shape and the order. Others may lack its leading axes.

    `simd` is the caller's word that the order does not matter.
    """
    # A lanes or prange loop around this must see every access as one to the array itself.
    while not e.in_marked_loop and all(map(_can_merge_last_axes, views)):
        views = [_merge_last_axes(e, view) for view in views]
    if not simd or not _gains_by_memory_order(e, views):
        return _nest(e, views, inits, visit, ANY_ORDER if simd else {})
    order, marks = MemoryOrder(e, views), ANY_ORDER | {"vecir.long": "unit"}

    def loops(all_dense: bool = False) -> list[Ir]:
        return _nest(e, order.views(all_dense), inits, visit, marks)

    if order.are_dense[0]:
        return loops()
    return e.implicit_if(order.turn_out_dense(), lambda: loops(all_dense=True), loops, inits)
