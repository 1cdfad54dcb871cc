"""Loops over all elements of some arrays of one shape, where possible in their order in memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..emitter import Emitter, Ir, Nesting
from .memory_order import MemoryOrder, is_dense_along
from .views import Array, Axis, Memory

# It takes the arrays, which may have been rearranged, a position in them, and the carried values.
# It returns their next ones.
Visit = Callable[[Sequence[Array], list[Ir], list[Ir]], list[Ir]]

# It stands in for `Emitter.counted_loop`.
LoopEmitter = Callable[[Ir, list[Ir], Callable[..., list[Ir]], dict[str, str]], list[Ir]]

IN_ORDER: dict[str, str] = {}
ANY_ORDER = {"vecir.reorder": "unit", "vecir.independent": "unit"}
MOST_SORTED_AXES = 8  # The code that sorts them grows with the square of their number.


def _can_merge_last_axes(array: Array) -> bool:
    """Whether its rows follow each other without gaps."""
    last = len(array.starts) - 1
    return (
        isinstance(array.source, Memory)
        and array.source.memref.type.strides is None
        and [(axis.along, axis.step) for axis in array.axes[-2:]]
        == [(last - 1, None), (last, None)]
        and array.starts[last] is None
    )


def _merge_last_axes(e: Emitter, array: Array) -> Array:
    rows, row = array.axes[-2:]
    rank, first = len(array.starts) - 1, array.starts[-2]
    groups = [*([axis] for axis in range(rank - 1)), [rank - 1, rank]]
    whole = array.source.buffer(e)
    *outer, height, width = whole.type.shape
    type = e.memref_type(array.kind, [*outer, height and width and height * width])
    [buffer] = e.add("memref.collapse_shape", [whole], [type], {"reassociation": str(groups)})
    e.effects.origins[buffer] = e.effects.origin_of(whole)
    start = first and e.op("arith.muli", first, row.size)
    merged = Axis(e.op("arith.muli", rows.size, row.size), rank - 1)
    starts, axes = (*array.starts[:-2], start), (*array.axes[:-2], merged)
    return replace(array, source=Memory(buffer), starts=starts, axes=axes)


def with_merged_axes(e: Emitter, arrays: Sequence[Array]) -> Sequence[Array]:
    """As far as the types show that this keeps the order of the elements."""
    while all(map(_can_merge_last_axes, arrays)):
        arrays = [_merge_last_axes(e, array) for array in arrays]
    return arrays


def nest(
    e: Emitter,
    sizes: Sequence[Ir],
    inits: list[Ir],
    visit: Callable[[list[Ir], list[Ir]], list[Ir]],
    marks: dict[str, str] = IN_ORDER,
    innermost: LoopEmitter | None = None,
) -> list[Ir]:
    """`visit` takes a position and the carried values. The innermost loop gets the `marks`."""

    def level(position: list[Ir], carried: list[Ir]) -> list[Ir]:
        if len(position) == len(sizes):
            return visit(position, carried)
        is_last = len(position) == len(sizes) - 1
        return (innermost if is_last and innermost else e.counted_loop)(
            sizes[len(position)],
            carried,
            lambda counter, *values: level([*position, counter], list(values)),
            marks if is_last else IN_ORDER,
        )

    with e.with_settings(nesting=max(e.nesting, Nesting.PLAIN), is_fusing=True):
        return level([], inits)


def _gains_by_memory_order(e: Emitter, arrays: Sequence[Array]) -> bool:
    rank, are_stored = arrays[0].rank, all(isinstance(a.source, Memory) for a in arrays)
    if not 0 < rank <= MOST_SORTED_AXES or not are_stored:
        return False
    # A loop around this could not see through views that are new in each iteration.
    if e.is_within(Nesting.MARKED):
        return False
    if not all(array.is_whole for array in arrays) and e.is_within(Nesting.PLAIN):
        return False
    return rank > 1 or not is_dense_along(arrays[0], -1)


def traverse(
    e: Emitter,
    arrays: Sequence[Array],
    inits: list[Ir],
    visit: Visit,
    marks: dict[str, str] = ANY_ORDER,
    innermost: LoopEmitter | None = None,
) -> list[Ir]:
    """The first array gives the shape and the order. With IN_ORDER, that is C order."""

    def loops(views: Sequence[Array], marks: dict[str, str]) -> list[Ir]:
        if marks and views[0].rank > 1 and is_dense_along(views[0], 0):
            views = [view.with_axes(view.axes[::-1]) for view in views]
        return nest(e, views[0].sizes, inits, lambda *at: visit(views, *at), marks, innermost)

    # A lanes or prange loop around this must see every access as one to the array itself.
    is_small = all(map(e.known, arrays[0].sizes))
    if not is_small and all(map(_can_merge_last_axes, arrays)) and not e.is_within(Nesting.MARKED):
        arrays = with_merged_axes(e, arrays)
    if not marks or not _gains_by_memory_order(e, arrays):
        return loops(arrays, marks)
    order, marks = MemoryOrder(e, arrays), marks | {"vecir.long": "unit"}
    # An axis that may be broadcast has a step, which mostly turns out to be 1.
    if order.are_dense[0] and not any(axis.step for x in arrays[1:] for axis in x.axes):
        return loops(order.views(), marks)
    return e.implicit_if(
        order.turn_out_dense(),
        lambda: loops(order.views(all_dense=True), marks),
        lambda: loops(order.views(), marks),
        inits,
    )
