"""An array's elements in another shape: as a view wherever NumPy gives one, or else as a copy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..emitter import Emitter, Ir
from ..kinds import Kind
from ..signals import Refusal
from ..values.merging import choose
from .assignment import copy
from .expression import GATHER, Operand, lazy, unstored
from .memory_order import is_dense_along
from .shapes import are_same, product, require_rank
from .traversal import with_merged_axes
from .views import Array, Axis, Layout, Memory, view_of

NOT_DENSE = "to change the item size, the last axis must be dense"
NOT_WHOLE = "the last axis holds no whole number of the new items"


def unravel(e: Emitter, flat: Ir, sizes: Sequence[Ir]) -> list[Ir]:
    """The position of the element with that number in C order."""
    position = []
    for size in sizes[:0:-1]:
        size = e.with_int("arith.maxui", size, 1)
        flat, rest = e.op("arith.divui", flat, size), e.op("arith.remui", flat, size)
        position.append(rest)
    return [flat, *position[::-1]][: len(sizes)]


def ravel_position(e: Emitter, position: Sequence[Ir], sizes: Sequence[Ir]) -> Ir:
    flat = e.index(0)
    for index, size in zip(position, sizes, strict=True):
        flat = e.op("arith.addi", e.op("arith.muli", flat, size), index)
    return flat


def dense_strides(e: Emitter, sizes: Sequence[Ir]) -> list[Ir]:
    return [product(e, sizes[axis + 1 :]) for axis in range(len(sizes))]


def as_row(e: Emitter, array: Array) -> Array | None:
    """Its elements as a 1-D view, if the types show that they lie without gaps."""
    array = array.with_axes([a for a in array.axes if a.along is not None or e.known(a.size) != 1])
    [row] = with_merged_axes(e, [array])
    strides = row.source.buffer(e).type.strides
    is_dense = row.rank == 1 and row.axes[0].step is None and row.is_in_order
    last = len(row.starts) - 1
    return row if is_dense and row.axes[0].along == last and strides is None else None


def _is_contiguous(e: Emitter, layout: Layout) -> Ir:
    pairs = zip(layout.sizes, layout.strides, dense_strides(e, layout.sizes), strict=True)
    tests = [
        e.op("arith.ori", e.compare("eq", size, 1), e.compare("eq", stride, dense))
        for size, stride, dense in pairs
    ]
    return e.op("arith.ori", e.all_of(tests), e.compare("eq", product(e, layout.sizes), 0))


def with_layout(e: Emitter, array: Array, layout: Layout, is_dense: bool = False) -> Array:
    buffer = layout.memref(e, array.kind, is_dense and bool(layout.sizes))
    e.effects.origins[buffer] = e.effects.origin_of(array.source.buffer(e))
    return view_of(array.kind, Memory(buffer), layout.sizes)


def _in_dense_shape(e: Emitter, array: Array, sizes: Sequence[Ir]) -> Array:
    """For an array that is contiguous."""
    layout = replace(array.layout(e), sizes=list(sizes), strides=dense_strides(e, sizes))
    return with_layout(e, array, layout, is_dense=True)


def _view_or_copy(e: Emitter, array: Array, is_view: Ir, view: Array, dense: bool) -> Array:
    def copied() -> Array:
        fresh = copy(e, array)
        layout = replace(fresh.layout(e), sizes=view.sizes, strides=dense_strides(e, view.sizes))
        return with_layout(e, fresh, layout, dense)

    chosen = choose(e, is_view, lambda: view, copied)
    assert isinstance(chosen, Array)
    e.effects.origins[chosen.source.buffer(e)] = e.effects.origin_of(array.source.buffer(e))
    return chosen.with_axes(
        [replace(a, size=n) for a, n in zip(chosen.axes, view.sizes, strict=True)]
    )


def _through_words(
    e: Emitter, reshape: Callable[..., Array], array: Array, sizes: Sequence[Ir]
) -> Array:
    words = array.as_words(e)
    words = reshape(e, words, [*sizes, words.sizes[-1]])
    return with_layout(e, words, words.layout(e), is_dense=True).of_words(e, array.kind)


def contiguous(e: Emitter, array: Array, sizes: Sequence[Ir] | None = None) -> Array:
    """As `ravel` does, it copies unless the array lies in C order without gaps."""
    if sizes is None and unstored(array) and array.is_whole:
        return array
    array = array.stored(e)
    if array.word:
        return _through_words(e, contiguous, array, array.sizes if sizes is None else sizes)
    if row := as_row(e, array):
        if sizes is None or len(sizes) == 1:
            return array if sizes is None else row
        return _in_dense_shape(e, array, sizes)
    view = _in_dense_shape(e, array, array.sizes if sizes is None else sizes)
    return _view_or_copy(e, array, _is_contiguous(e, array.layout(e)), view, dense=True)


def _only_unit_axes_differ(e: Emitter, array: Array, sizes: Sequence[Ir]) -> Array | None:
    ones = {n: e.index(0) for n, size in enumerate(array.sizes) if e.known(size) == 1}
    bare, wanted = array.at(e, ones), [size for size in sizes if e.known(size) != 1]
    if len(wanted) != bare.rank:
        return None
    if bare.rank > 1 and not all(map(lambda a, b: are_same(e, a, b), wanted, bare.sizes)):
        return None
    axes = iter(bare.axes)
    return bare.with_axes(
        [Axis(size, None) if e.known(size) == 1 else next(axes) for size in sizes]
    )


def _strides_in_runs(e: Emitter, layout: Layout, sizes: Sequence[Ir]) -> tuple[list[Ir], Ir]:
    """The strides of a view with these sizes, and whether there is such a view.

    Old axes that continue each other make a run with one stride. There is a view if each run starts
    where a new axis does. An axis's span is the number of elements that one step along it passes.
    """
    new_spans = dense_strides(e, sizes)
    strides, is_view = [e.index(0)] * len(sizes), e.bit(True)
    continued = e.index(0)  # the stride that would continue the run so far
    axes = zip(layout.sizes, layout.strides, dense_strides(e, layout.sizes), strict=True)
    for size, stride, span in reversed(list(axes)):
        is_real = e.compare("sgt", size, 1)
        has_gap = e.op("arith.ori", e.compare("ne", stride, continued), e.compare("eq", span, 1))
        starts_run, is_met = e.op("arith.andi", is_real, has_gap), e.bit(False)
        for axis, new_span in enumerate(new_spans):
            steps = e.op("arith.divui", new_span, e.with_int("arith.maxui", span, 1))
            is_in_run = e.op("arith.andi", starts_run, e.compare("sle", span, new_span))
            strides[axis] = e.select(is_in_run, e.op("arith.muli", stride, steps), strides[axis])
            is_met = e.op("arith.ori", is_met, e.compare("eq", span, new_span))
        is_view = e.op("arith.andi", is_view, e.op("arith.ori", is_met, e.invert(starts_run)))
        continued = e.select(is_real, e.op("arith.muli", stride, size), continued)
    return strides, is_view


def flattened(e: Emitter, array: Array) -> Array:
    """Its elements in C order, to be read only. It copies nothing."""
    count = product(e, array.sizes)
    view = _only_unit_axes_differ(e, array, [count])
    if view := view or (None if unstored(array) else as_row(e, array.stored(e))):
        return view
    return lazy(
        e,
        array.kind,
        [count],
        lambda position: array.element(e, unravel(e, position[0], array.sizes)),
        [Operand(array)],
        GATHER,
    )


def reshaped(e: Emitter, array: Array, sizes: Sequence[Ir]) -> Array:
    """The sizes are known to have the right product."""
    require_rank(len(sizes))
    if view := _only_unit_axes_differ(e, array, sizes):
        return view
    array = array.stored(e)
    if array.word:
        return _through_words(e, reshaped, array, sizes)
    if as_row(e, array):
        return contiguous(e, array, sizes)

    layout = array.layout(e)
    strides, is_view = _strides_in_runs(e, layout, sizes)
    view = with_layout(e, array, replace(layout, sizes=list(sizes), strides=strides))
    return _view_or_copy(e, array, is_view, view, dense=False)


def retyped(e: Emitter, array: Array, kind: Kind) -> Array:
    """The same bytes as elements of another kind. The last axis takes up a change of size."""
    array = array.stored(e)
    old, new = array.kind.dtype.itemsize, kind.dtype.itemsize
    if old != new and not array.axes:
        raise Refusal("a 0-D array can be viewed only as a dtype of the same size", ValueError)
    if array.word or kind.word:
        return _retyped_through_words(e, array, kind)
    if e.type_of(kind) == e.type_of(array.kind):
        return replace(array, kind=kind)
    layout = array.layout(e)
    layout = replace(layout, base=e.op("vecir.retype", layout.base, to=e.memref_type(kind, [])))
    if old != new:
        _require_dense(e, array, layout.strides[-1], 1)
        layout = _with_item_size(e, layout, old, new)
    is_dense = old != new or (bool(array.axes) and is_dense_along(array, -1))
    return with_layout(e, replace(array, kind=kind), layout, is_dense)


def _retyped_through_words(e: Emitter, array: Array, kind: Kind) -> Array:
    if array.kind.dtype.itemsize == kind.dtype.itemsize:
        array = array.with_axes([*array.axes, Axis(e.index(1), None)])
        row = _retyped_rows(e, array, kind)
        return row.at(e, {row.rank - 1: e.index(0)})
    return _retyped_rows(e, array, kind)


def _require_dense(e: Emitter, array: Array, last_stride: Ir, dense_stride: int) -> None:
    is_idle = e.op(
        "arith.ori",
        e.compare("eq", array.sizes[-1], 1),
        e.compare("eq", product(e, array.sizes), 0),
    )
    holds = e.op("arith.ori", e.compare("eq", last_stride, dense_stride), is_idle)
    e.check(holds, ValueError, NOT_DENSE)


def _retyped_rows(e: Emitter, array: Array, kind: Kind) -> Array:
    if word := array.word:
        layout, count = array.layout(e), array.kind.count_of(word)
        *sizes, length, _ = layout.sizes
        _require_dense(e, array, layout.strides[-2], count)
        sizes.append(e.with_int("arith.muli", length, count))
        layout = replace(layout, sizes=sizes, strides=[*layout.strides[:-2], e.index(1)])
        array = with_layout(e, array.as_words(e), layout, is_dense=True)
    array = retyped(e, array, kind.word or kind)
    if not kind.word:
        return array
    layout, count = array.layout(e), kind.count_of(kind.word)
    *sizes, length = layout.sizes
    if count > 1:
        _require_dense(e, array, layout.strides[-1], 1)
    e.check(e.compare("eq", e.with_int("arith.remui", length, count), 0), ValueError, NOT_WHOLE)
    sizes += [e.with_int("arith.divui", length, count), e.index(count)]
    strides = [*layout.strides[:-1], e.with_int("arith.muli", layout.strides[-1], count)]
    layout = replace(layout, sizes=sizes, strides=[*strides, e.index(1)])
    return with_layout(e, array, layout, is_dense=True).of_words(e, kind)


def _with_item_size(e: Emitter, layout: Layout, old: int, new: int) -> Layout:
    *sizes, length = layout.sizes
    is_empty = e.compare("eq", product(e, layout.sizes), 0)

    def scaled(count: Ir, unless: Ir, message: str) -> Ir:
        in_bytes = e.with_int("arith.muli", count, old)
        is_whole = e.compare("eq", e.with_int("arith.remsi", in_bytes, new), 0)
        e.check(e.op("arith.ori", is_whole, unless), ValueError, message)
        return e.with_int("arith.divsi", in_bytes, new)

    def is_idle(size: Ir) -> Ir:
        return e.op("arith.ori", is_empty, e.compare("eq", size, 1))

    length = scaled(length, e.bit(False), NOT_WHOLE)
    askew = "in a kernel, a view must start and step by whole items; copy the array first"
    strides = [scaled(x, is_idle(n), askew) for x, n in zip(layout.strides, sizes, strict=False)]
    offset = scaled(layout.offset, is_empty, askew)
    return Layout(layout.base, offset, [*sizes, length], [*strides, e.index(1)])
