"""Arrays that are put together from others, or from shifted and repeated copies of one."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from ..arithmetic.operators import operate
from ..arrays.assignment import as_array, copy, copy_elements
from ..arrays.elementwise import apply_ufunc
from ..arrays.expression import allocate
from ..arrays.reshaping import flattened, reshaped
from ..arrays.shapes import axis_number, fitted, require_equal, stretched, with_new_axes
from ..arrays.views import Array, Axis
from ..emitter import Emitter, Ir
from ..kinds import promote
from ..registry import implements, in_python, method
from ..signals import Refusal
from ..values.base import Counted, Value
from ..values.constants import NONE, is_none
from ..values.indices import Slice, to_index
from ..values.numbers import Literal, from_index, from_size, known_int
from ..values.tuples import Tuple
from .parameters import checked_sizes, integer_array, with_axis
from .picking import on_axis, positions, take
from .views import at_least

ZERO, ONE, LAST = Literal(0), Literal(1), Literal(-1)
NOTHING = "there must be at least one array to join"

# It takes a part and the carried values, and returns their next ones.
Step = Callable[[Array, list[Ir]], list[Ir]]


class Parts:
    """The arrays of a tuple, or those of a sequence whose length shows only at run time."""

    def __init__(self, e: Emitter, arrays: Value, prepare: Callable[[Array], Array]) -> None:
        self._e, self._prepare, items = e, prepare, arrays.items(e)
        self._loop = items.from_zero(e) if isinstance(items, Counted) else None
        if self._loop:
            e.check(e.compare("ne", self._loop.upper, 0), ValueError, NOTHING)
            items = [self._loop.item(e.index(0))]
        assert not isinstance(items, Counted)
        if not items:
            raise Refusal(NOTHING, ValueError)
        self.samples = [prepare(as_array(e, item)) for item in items]
        """Arrays that cover every dtype and rank among the parts."""

    def fold(self, inits: list[Ir], step: Step) -> list[Ir]:
        e, loop = self._e, self._loop
        if loop is None:
            return reduce(lambda carried, part: step(part, carried), self.samples, inits)

        def body(counter: Ir, *carried: Ir) -> list[Ir]:
            return step(self._prepare(as_array(e, loop.item(counter))), list(carried))

        return e.counted_loop(loop.upper, inits, body)


def _join(e: Emitter, parts: Parts, axis: Value) -> Array:
    first = parts.samples[0]
    if not first.axes or any(part.rank != first.rank for part in parts.samples):
        raise Refusal("arrays to join need the same number of axes, and at least one", ValueError)
    number = axis_number(axis, first.rank)

    def measure(part: Array, carried: list[Ir]) -> list[Ir]:
        for other, sizes in enumerate(zip(first.sizes, part.sizes, strict=True)):
            if other != number:
                message = f"arrays to join have the sizes {{}} and {{}} along axis {other}"
                require_equal(e, *sizes, ValueError, message)
        return [e.op("arith.addi", carried[0], part.sizes[number])]

    sizes = first.sizes
    [sizes[number]] = parts.fold([e.index(0)], measure)
    result = allocate(e, reduce(promote, (part.kind for part in parts.samples)), sizes)

    def place(part: Array, carried: list[Ir]) -> list[Ir]:
        target = result.sliced(e, number, carried[0], part.sizes[number], None)
        axes = [replace(axis, size=n) for axis, n in zip(part.axes, target.sizes, strict=True)]
        copy_elements(e, target, part.with_axes(axes))
        return [e.op("arith.addi", carried[0], part.sizes[number])]

    parts.fold([e.index(0)], place)
    return result


@implements(np.concatenate)
def concatenate(e: Emitter, arrays: Value, /, axis: Value = ZERO) -> Array:
    if is_none(axis):
        return _join(e, Parts(e, arrays, lambda part: flattened(e, part)), ZERO)
    return _join(e, Parts(e, arrays, lambda part: part), axis)


@implements(np.append)
def _append(e: Emitter, arr: Value, values: Value, axis: Value = NONE) -> Value:
    return concatenate(e, Tuple((arr, values)), axis)


@implements(np.stack)
def _stack(e: Emitter, arrays: Value, axis: Value = ZERO) -> Value:
    def prepare(part: Array) -> Array:
        return with_new_axes(e, part, [axis_number(axis, part.rank + 1)])

    return _join(e, Parts(e, arrays, prepare), axis)


@implements(np.hstack)
def _hstack(e: Emitter, tup: Value) -> Value:
    parts = Parts(e, tup, lambda part: at_least(e, part, 1))
    return _join(e, parts, ZERO if parts.samples[0].rank == 1 else ONE)


@implements(np.vstack)
def _vstack(e: Emitter, tup: Value) -> Value:
    return _join(e, Parts(e, tup, lambda part: at_least(e, part, 2)), ZERO)


@implements(np.column_stack)
def _column_stack(e: Emitter, tup: Value) -> Value:
    return _join(e, Parts(e, tup, lambda part: with_new_axes(e, part, range(part.rank, 2))), ONE)


@implements(np.dstack)
def _dstack(e: Emitter, tup: Value) -> Value:
    def prepare(part: Array) -> Array:
        return with_new_axes(e, at_least(e, part, 2), [2] * (part.rank < 3))

    return _join(e, Parts(e, tup, prepare), Literal(2))


# Repeated copies.


def _times(e: Emitter, size: Ir, count: Ir) -> Ir:
    low, high = e.add("arith.mului_extended", [size, count])
    fits = e.op("arith.andi", e.compare("eq", high, 0), e.compare("sge", low, 0))
    e.check(fits, ValueError, "this array would be too big")
    return low


def _spread(e: Emitter, array: Array, axes: Sequence[Axis], sizes: Sequence[Ir]) -> Array:
    """Copies the view with these axes, some of which stand still, and merges them into `sizes`."""
    return reshaped(e, copy(e, array.with_axes(axes)), sizes)


@in_python
def _repeat_row(row: Any, counts: Any) -> Any:
    total = 0
    for count in counts:
        if count < 0:
            raise ValueError("a count of repeats must not be negative")
        if count > 2**62 - total:
            raise ValueError("this array would be too big")
        total += int(count)
    result, start = np.empty(total, row.dtype), 0
    for at, count in enumerate(counts):
        result[start : start + int(count)] = row[at]
        start += int(count)
    return result


@implements(np.repeat)
@method(Array, "repeat")
def _repeat(e: Emitter, a: Value, repeats: Value, axis: Value = NONE) -> Value:
    array, number = with_axis(e, a, axis)
    counts, sizes = integer_array(e, "the counts", repeats), array.sizes
    if counts.rank > 1:
        raise Refusal("the counts must have at most one axis", ValueError)
    if counts.axes:
        counts = stretched(e, fitted(e, counts, [sizes[number]]), [sizes[number]])
        if array.rank == 1:
            return as_array(e, _repeat_row(e, array, counts))
        return take(e, array, _repeat_row(e, positions(e, sizes[number]), counts), Literal(number))
    count = to_index(e, repeats)
    e.check(e.compare("sge", count, 0), ValueError, "a count of repeats must not be negative")
    axes = [*array.axes[: number + 1], Axis(count, None), *array.axes[number + 1 :]]
    sizes[number] = _times(e, sizes[number], count)
    return _spread(e, array, axes, sizes)


@implements(np.tile)
def _tile(e: Emitter, A: Value, reps: Value) -> Value:
    counts = checked_sizes(e, reps)
    array = at_least(e, A, len(counts))
    pairs = list(
        zip([*[e.index(1)] * (array.rank - len(counts)), *counts], array.axes, strict=True)
    )
    axes = [part for count, axis in pairs for part in (Axis(count, None), axis)]
    return _spread(e, array, axes, [_times(e, axis.size, count) for count, axis in pairs])


# Shifted copies.


@implements(np.roll)
def _roll(e: Emitter, a: Value, shift: Value, axis: Value = NONE) -> Value:
    whole = as_array(e, a)
    array, number = with_axis(e, whole, axis)
    size = array.sizes[number]
    period = from_size(e, e.with_int("arith.maxsi", size, 1))
    moved = operate(e, operator.mod, [from_index(e, to_index(e, shift), None), period])
    cut = operate(e, operator.sub, [from_size(e, size), moved])
    halves = tuple(array.item(e, on_axis(number, key)) for key in (Slice(cut), Slice(NONE, cut)))
    return reshaped(e, concatenate(e, Tuple(halves), Literal(number)), whole.sizes)


@implements(np.diff)
def _diff(
    e: Emitter,
    a: Value,
    n: Value = ONE,
    axis: Value = LAST,
    prepend: Value = NONE,
    append: Value = NONE,
) -> Value:
    array, order = as_array(e, a), known_int(n)
    if order == 0:
        return array
    if order is None or order < 0 or not array.axes:
        raise Refusal("np.diff takes an array with an axis, and a constant n from 0 on", ValueError)
    number = axis_number(axis, array.rank)
    if not is_none(prepend) or not is_none(append):
        edge = [e.index(1) if at == number else size for at, size in enumerate(array.sizes)]
        given = [as_array(e, part) for part in (prepend, array, append) if not is_none(part)]
        parts = tuple(part if part.axes else stretched(e, part, edge) for part in given)
        array = concatenate(e, Tuple(parts), axis)
    for _ in range(order):
        size = e.with_int("arith.maxsi", e.with_int("arith.subi", array.sizes[number], 1), 0)
        sides = [array.sliced(e, number, e.index(start), size, None) for start in (1, 0)]
        array = as_array(
            e, apply_ufunc(e, np.not_equal if array.kind.is_bool else np.subtract, sides)
        )
    return array
