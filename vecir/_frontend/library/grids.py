"""Grids of indices and coordinates, windows and borders."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arithmetic.operators import operate
from ..arrays.assignment import as_array, assign, copy_elements
from ..arrays.elementwise import elementwise
from ..arrays.expression import allocate, lazy_copy
from ..arrays.reshaping import flattened, ravel_position
from ..arrays.shapes import axis_number, one_or_many, stretched, with_new_axes
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..kinds import INT64
from ..registry import implements, in_python
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE, Constant, is_none
from ..values.numbers import FALSE, Literal, Number, from_index, from_size
from ..values.tuples import Tuple
from .parameters import checked_sizes, constant_flag, constant_word, integer_array
from .picking import flat_nonzero, on_axis, positions

XY, CONSTANT, ZERO = Constant("xy"), Constant("constant"), Literal(0)


def _crossed(e: Emitter, rows: Sequence[Array], axes: Sequence[int]) -> list[Array]:
    """Each row lies along its own axis, and has size 1 on the others."""
    return [
        with_new_axes(e, row, [other for other in range(len(rows)) if other != axis])
        for row, axis in zip(rows, axes, strict=True)
    ]


@implements(np.ix_)
def _ix(e: Emitter, *args: Value) -> Value:
    rows = [as_array(e, arg) for arg in args]
    if any(row.rank != 1 for row in rows):
        raise Refusal("np.ix_ takes arrays with one axis", ValueError)
    rows = [flat_nonzero(e, row) if row.kind.is_bool else row for row in rows]
    return Tuple(tuple(_crossed(e, rows, range(len(rows)))))


@implements(np.meshgrid)
def _meshgrid(e: Emitter, *xi: Value, sparse: Value = FALSE, indexing: Value = XY) -> Value:
    rows, axes = [flattened(e, as_array(e, x)) for x in xi], list(range(len(xi)))
    if constant_word("indexing", indexing, "xy", "ij") == "xy":
        axes[:2] = axes[:2][::-1]
    grids = _crossed(e, rows, axes)
    if not constant_flag("sparse", sparse):
        grids = [stretched(e, grid, [rows[axis].sizes[0] for axis in axes]) for grid in grids]
    return Tuple(tuple(lazy_copy(e, grid) for grid in grids))


@implements(np.ravel_multi_index)
def _ravel_multi_index(e: Emitter, multi_index: Value, dims: Value) -> Value:
    sizes = checked_sizes(e, dims)
    indices = [integer_array(e, "the indices", x) for x in multi_index.unpack(e, len(sizes))]

    def join(*numbers: Number) -> Value:
        position = [number.to_index(e) for number in numbers]
        for at, size in zip(position, sizes, strict=True):
            e.check(e.compare("ult", at, size), ValueError, "index {} is outside this shape", at)
        return from_index(e, ravel_position(e, position, sizes), None).cast(e, INT64)

    return elementwise(e, join, indices)


@implements(sliding_window_view)
def _sliding_windows(e: Emitter, x: Value, window_shape: Value, axis: Value = NONE) -> Value:
    array, lengths = as_array(e, x), checked_sizes(e, window_shape)
    axes = (
        range(array.rank)
        if is_none(axis)
        else [axis_number(n, array.rank) for n in one_or_many(axis)]
    )
    if len(axes) != len(lengths):
        raise Refusal("a window needs one length for each of its axes", ValueError)
    for number, length in zip(axes, lengths, strict=True):
        rest = e.op("arith.subi", array.sizes[number], length)
        e.check(e.compare("sge", rest, 0), ValueError, "the window is larger than the array")
        window = array.sliced(e, number, e.index(0), length, None).axes[number]
        array = array.sliced(e, number, e.index(0), e.with_int("arith.addi", rest, 1), None)
        array = array.with_axes([*array.axes, window])
    return array


# Borders.


def _pairs(e: Emitter, given: Value, rank: int) -> list[Sequence[Value]]:
    """What is before and after each axis."""
    rows = one_or_many(given)
    rows = rows if rows and isinstance(rows[0], Tuple) else [given]
    if len(rows) not in (1, rank) or any(len(one_or_many(row)) not in (1, 2) for row in rows):
        raise Refusal("np.pad takes a number, a pair, or a pair for each axis", ValueError)
    return [([*one_or_many(row)] * 2)[:2] for row in ([*rows] * rank)[:rank]]


@in_python
def _inside(at: int, size: int, mode: str) -> int:
    if mode == "edge":
        return min(max(at, 0), size - 1)
    if mode == "wrap":
        return at % max(size, 1)
    period = max(2 * size - 2 * (mode == "reflect"), 1)
    at %= period
    return at if at < size else period - at - (mode == "symmetric")


@implements(np.pad)
def _pad(
    e: Emitter,
    array: Value,
    pad_width: Value,
    mode: Value = CONSTANT,
    *,
    constant_values: Value = ZERO,
) -> Value:
    source = as_array(e, array)
    word = constant_word("mode", mode, "constant", "edge", "wrap", "reflect", "symmetric")
    widths = [checked_sizes(e, Tuple(tuple(pair))) for pair in _pairs(e, pad_width, source.rank)]
    sizes = [_padded(e, size, *pair) for size, pair in zip(source.sizes, widths, strict=True)]
    result = allocate(e, source.kind, sizes)

    def inner(first_axis: int) -> Array:
        view = result
        for number in range(first_axis, source.rank):
            view = view.sliced(e, number, widths[number][0], source.sizes[number], None)
        return view

    copy_elements(e, inner(0), source)
    for number, values in enumerate(_pairs(e, constant_values, source.rank)):
        (before, after), size, view = widths[number], source.sizes[number], inner(number + 1)
        starts = e.index(0), e.op("arith.addi", before, size)
        for start, width, value in zip(starts, (before, after), values, strict=True):
            if word != "constant":
                value = _mirrored(e, view, number, start, width, before, size, mode)
            elif not source.kind.is_record:
                value = lazy_copy(e, as_array(e, value), source.kind)  # so -1 wraps to 255
            assign(e, view.sliced(e, number, start, width, None), value)
    return result


def _padded(e: Emitter, size: Ir, before: Ir, after: Ir) -> Ir:
    widest = e.op("arith.maxsi", before, after)
    e.check(e.compare("slt", widest, 2**61), ValueError, "this array would be too big")
    return e.op("arith.addi", size, e.op("arith.addi", before, after))


def _mirrored(
    e: Emitter, view: Array, number: int, start: Ir, width: Ir, before: Ir, size: Ir, mode: Value
) -> Value:
    """The elements for `width` places of a border, from `start` on."""
    can_fill = e.op("arith.ori", e.compare("ne", size, 0), e.compare("eq", width, 0))
    e.check(can_fill, ValueError, "only the mode 'constant' can pad an empty axis")
    shift = from_index(e, e.op("arith.subi", start, before), None)
    places = operate(e, operator.add, [positions(e, width), shift])
    sources = elementwise(e, lambda at: _inside(e, at, from_size(e, size), mode), [places])
    return view.sliced(e, number, before, size, None).item(e, on_axis(number, sources))
