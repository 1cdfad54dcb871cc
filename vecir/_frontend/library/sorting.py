"""Sorting, searching in sorted arrays, and order statistics."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arithmetic import ufuncs
from ..arithmetic.comparisons import is_nan, relate
from ..arrays.assignment import as_array, assign, copy, copy_elements
from ..arrays.expression import DEAR, Operand, allocate, lazy
from ..arrays.reshaping import flattened, reshaped
from ..arrays.shapes import axis_number, product
from ..arrays.traversal import nest
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..kinds import FLOAT64, INT64, Kind, promote
from ..registry import Implementation, implements, in_python, method
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE, Constant, is_none
from ..values.indices import to_index
from ..values.numbers import FALSE, Literal, Number, Scalar, from_index
from ..values.tuples import Tuple
from .parameters import axes_from, constant_flag, constant_word, with_axis
from .picking import positions, take
from .quicksort import select_in_row, sort_row
from .reductions import with_kept_axes

LAST, LEFT = Literal(-1), Constant("left")


def _to_end(array: Array, numbers: Sequence[int]) -> Array:
    order = [*(number for number in range(array.rank) if number not in numbers), *numbers]
    return array.with_axes([array.axes[number] for number in order])


def _for_each_row(e: Emitter, arrays: Sequence[Array], visit: Callable[..., object]) -> None:
    def visit_rows(position: list[Ir], _: list[Ir]) -> list[Ir]:
        visit(*(array.at(e, dict(enumerate(position))) for array in arrays))
        return []

    nest(e, arrays[0].sizes[:-1], [], visit_rows)


# Sorting.


def _arranged(
    e: Emitter, a: Value, axis: Value, gives_positions: bool, arrange: Callable[..., object]
) -> Array:
    """`arrange` takes a row of keys, and a row of their positions or None."""
    if not as_array(e, a).axes and not is_none(axis) and not gives_positions:
        axis_number(axis, 0)
    array, number = with_axis(e, a, axis)
    result = keys = copy(e, _to_end(array, [number]))
    if gives_positions:
        result = allocate(e, INT64, keys.sizes)
        copy_elements(e, result, positions(e, keys.sizes[-1]))
        _for_each_row(e, [keys, result], arrange)
    else:
        _for_each_row(e, [keys], lambda row: arrange(row, NONE))
    if number == array.rank - 1:
        return result
    *others, row = result.axes
    return copy(e, result.with_axes([*others[:number], row, *others[number:]]))


def _sorter(gives_positions: bool) -> Implementation:
    def emit(
        e: Emitter, a: Value, axis: Value = LAST, kind: Value = NONE, *, stable: Value = NONE
    ) -> Value:
        if not is_none(kind):
            constant_word("kind", kind, "quicksort", "mergesort", "heapsort", "stable")
        return _arranged(e, a, axis, gives_positions, lambda *rows: sort_row(e, *rows))

    return emit


def _partitioner(gives_positions: bool) -> Implementation:
    def emit(e: Emitter, a: Value, kth: Value, axis: Value = LAST) -> Value:
        array, number = with_axis(e, a, axis)
        given, size = to_index(e, kth), array.sizes[number]
        place = e.select(e.compare("slt", given, 0), e.op("arith.addi", given, size), given)
        is_empty = e.compare("eq", product(e, array.sizes), 0)
        fits = e.op("arith.ori", e.compare("ult", place, size), is_empty)
        e.check(fits, ValueError, "kth is {}, but the axis has size {}", given, size)

        def arrange(*rows: Value) -> None:
            select_in_row(e, *rows, from_index(e, place, None))

        return _arranged(e, array, Literal(number), gives_positions, arrange)

    return emit


_sort = implements(np.sort)(_sorter(gives_positions=False))
implements(np.argsort)(method(Array, "argsort")(_sorter(gives_positions=True)))
implements(np.partition)(_partitioner(gives_positions=False))
implements(np.argpartition)(method(Array, "argpartition")(_partitioner(gives_positions=True)))


@method(Array, "sort")
def _sort_in_place(e: Emitter, a: Array, axis: Value = LAST, kind: Value = NONE) -> Value:
    assign(e, a, _sort(e, a, Literal(axis_number(axis, a.rank)), kind))
    return NONE


@implements(np.lexsort)
@in_python
def _lexsort(keys: Any) -> Any:
    order = np.arange(len(keys[0]))
    for key in keys:
        if key.ndim != 1 or len(key) != len(order):
            raise ValueError("in a kernel, the keys must be rows of one length")
        order = order[np.argsort(key[order])]
    return order


@in_python
def _run_starts(ordered: Any) -> Any:
    """Whether each element differs from the one before. All NaNs count as one."""
    is_start = np.ones(len(ordered), np.bool_)
    for at in range(1, len(ordered)):
        is_start[at] = (ordered[at] != ordered[at - 1]) & (ordered[at - 1] == ordered[at - 1])
    return is_start


@in_python
def _run_lengths(is_start: Any) -> Any:
    return np.diff(np.flatnonzero(is_start), append=len(is_start))


@in_python
def _run_numbers(is_start: Any, order: Any) -> Any:
    numbers = np.empty(len(order), np.intp)
    numbers[order] = np.cumsum(is_start) - 1
    return numbers


@implements(np.unique)
def _unique(
    e: Emitter,
    ar: Value,
    return_index: Value = FALSE,
    return_inverse: Value = FALSE,
    return_counts: Value = FALSE,
) -> Value:
    array = as_array(e, ar)
    has_index = constant_flag("return_index", return_index)
    has_inverse = constant_flag("return_inverse", return_inverse)
    keys = copy(e, flattened(e, array))
    order: Value = copy(e, positions(e, keys.sizes[0])) if has_index or has_inverse else NONE
    sort_row(e, keys, order)
    is_start = _run_starts(e, keys)
    results = [keys.item(e, is_start)]
    if has_index:
        results.append(order.item(e, is_start))
    if has_inverse:
        results.append(reshaped(e, as_array(e, _run_numbers(e, is_start, order)), array.sizes))
    if constant_flag("return_counts", return_counts):
        results.append(_run_lengths(e, is_start))
    return Tuple(tuple(results)) if len(results) > 1 else results[0]


# Searching.


def _sorts_before(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
    """A NaN comes after every number."""
    if not kind.has_nan:
        return relate(e, "lt", kind, x, y)
    return e.invert(e.op("arith.ori", relate(e, "ge", kind, x, y), is_nan(e, kind, x)))


def _greatest_passed(e: Emitter, kind: Kind, key: Ir, passes_equal: bool) -> Ir:
    """The greatest float that a search for `key` goes past, or NaN if it passes none.

    With that, each step of the search needs only one plain comparison.
    """
    if passes_equal:
        return key
    lowest = e.number(-np.inf, kind)
    below = ufuncs.apply(e, np.nextafter, [Scalar(kind, key), Scalar(kind, lowest)])
    limit = e.select(is_nan(e, kind, key), e.number(np.inf, kind), below.number(e).convert(e, kind))
    return e.select(e.compare("oeq", key, lowest), e.number(np.nan, kind), limit)


def _search(e: Emitter, row: Array, sought: Number, kind: Kind, passes_equal: bool) -> Number:
    """The count of steps depends only on the row's length, so lanes can search side by side."""
    [size], key = row.sizes, sought.convert(e, kind)
    steps = e.op("arith.subi", e.index(64), e.op("math.ctlz", size))
    limit = _greatest_passed(e, kind, key, passes_equal) if kind.is_float else None

    def step(counter: Ir, passed: Ir) -> list[Ir]:
        shift = e.with_int("arith.subi", e.op("arith.subi", steps, counter), 1)
        ahead = e.op("arith.addi", passed, e.op("arith.shli", e.index(1), shift))
        ahead = e.op("arith.minsi", ahead, size)
        met = row.element(e, [e.with_int("arith.subi", ahead, 1)]).convert(e, kind)
        if limit:
            return [e.select(e.compare("ole", met, limit), ahead, passed)]
        if passes_equal:
            return [e.select(_sorts_before(e, kind, key, met), passed, ahead)]
        return [e.select(_sorts_before(e, kind, met, key), ahead, passed)]

    marks = {"vecir.brief": "unit", "vecir.unpredictable": "unit"}
    [passed] = e.counted_loop(steps, [e.index(0)], step, marks)
    if limit and passes_equal:
        passed = e.select(is_nan(e, kind, key), size, passed)
    return from_index(e, passed).cast(e, INT64)


@implements(np.searchsorted)
@method(Array, "searchsorted")
def _searchsorted(
    e: Emitter, a: Value, v: Value, side: Value = LEFT, sorter: Value = NONE
) -> Value:
    row, sought = as_array(e, a), as_array(e, v)
    if row.rank != 1:
        raise Refusal(f"cannot search in {row.describe()}, only in one axis", ValueError)
    row = (row if is_none(sorter) else as_array(e, take(e, row, sorter))).stored(e)
    kind = promote(row.kind, sought.kind)
    is_right = constant_word("side", side, "left", "right") == "right"

    def find(position: Sequence[Ir]) -> Number:
        return _search(e, row, sought.element(e, position), kind, is_right)

    reads = [Operand(row, is_covered=False), Operand(sought, is_aligned=True)]
    return lazy(e, INT64, sought.sizes, find, reads, DEAR).as_item(e)


# Order statistics.


@in_python
def _numbers_in(row: Any, skips_nan: bool) -> Any:
    """The row to work on, which is empty if the result is NaN."""
    if row.dtype.kind not in ("b", "i", "u") and np.isnan(row).any():
        return row[row == row] if skips_nan else row[:0]
    return row


@in_python
def _median_of(row: Any, result: Any, skips_nan: bool) -> None:
    row = _numbers_in(row, skips_nan)
    half = len(row) // 2
    if len(row) == 0:
        result[()] = np.nan
        return
    select_in_row(row, None, half)
    if len(row) % 2:
        result[()] = row[half]
    else:
        result[()] = np.array((row[:half].max(), row[half])).mean()


@in_python
def _quantiles_of(row: Any, result: Any, shares: Any, skips_nan: bool) -> None:
    row = _numbers_in(row, skips_nan)
    if len(row) == 0:
        result[:] = np.nan
        return
    if len(shares) > 2:
        sort_row(row, None)
    for at, share in enumerate(shares):
        place = share * (len(row) - 1)
        below = int(place)
        above = min(below + 1, len(row) - 1)
        if len(shares) <= 2:
            select_in_row(row, None, above)
        low = row[below] if len(shares) > 2 or below == above else row[:above].max()
        gap, weight = row[above] - low, result.dtype.type(place - below)
        result[at] = low + gap * weight if weight < 0.5 else row[above] - gap * (1 - weight)


def _rows_along(e: Emitter, a: Value, axis: Value) -> tuple[Array, list[int]]:
    """A copy whose last axis stands for all of `axis`."""
    array = as_array(e, a)
    axes = axes_from(axis, array)
    moved, kept = copy(e, _to_end(array, axes)), array.rank - len(axes)
    return reshaped(e, moved, [*moved.sizes[:kept], product(e, moved.sizes[kept:])]), axes


def _median(skips_nan: bool) -> Implementation:
    def emit(e: Emitter, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE) -> Value:
        rows, axes = _rows_along(e, a, axis)
        result = allocate(e, FLOAT64 if rows.kind.is_integral else rows.kind, rows.sizes[:-1])
        _for_each_row(e, [rows, result], lambda *pair: _median_of(e, *pair, Literal(skips_nan)))
        return with_kept_axes(e, result.as_item(e), axes, keepdims)

    return emit


@in_python
def _as_shares(given: Any, whole: int) -> Any:
    shares = given.ravel() / np.float64(whole)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError("quantiles must lie from 0 to 1, and percentiles from 0 to 100")
    return shares


def _quantile(whole: int, skips_nan: bool) -> Implementation:
    def emit(e: Emitter, a: Value, q: Value, axis: Value = NONE) -> Value:
        (rows, _), given = _rows_along(e, a, axis), as_array(e, q)
        if given.rank > 1 or not (rows.kind.is_integer or rows.kind.is_float):
            raise Refusal("quantiles need real numbers, and a q with at most one axis", TypeError)
        shares = as_array(e, _as_shares(e, given, Literal(whole)))
        kind = promote(rows.kind, q.kind if isinstance(q, Number) else given.kind)
        result = allocate(e, kind if kind.is_float else FLOAT64, [*shares.sizes, *rows.sizes[:-1]])
        pair = [rows, _to_end(result, [0])]
        _for_each_row(e, pair, lambda *two: _quantiles_of(e, *two, shares, Literal(skips_nan)))
        return result if given.axes else result.at(e, {0: e.index(0)}).as_item(e)

    return emit


implements(np.median)(_median(skips_nan=False))
implements(np.nanmedian)(_median(skips_nan=True))
implements(np.quantile)(_quantile(1, skips_nan=False))
implements(np.nanquantile)(_quantile(1, skips_nan=True))
implements(np.percentile)(_quantile(100, skips_nan=False))
implements(np.nanpercentile)(_quantile(100, skips_nan=True))
