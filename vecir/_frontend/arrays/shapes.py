"""Sizes, axes and broadcasting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from ..emitter import Emitter, Ir
from ..signals import Refusal, UnknownAxis
from ..values.base import Value
from ..values.indices import to_index
from ..values.numbers import from_size, known_int
from ..values.tuples import Tuple
from .views import LONGEST_STATIC_ROW, Array, Axis

MOST_AXES = 32
CANNOT_BROADCAST = "cannot broadcast an axis of size {} to size {}"


def shape_of(e: Emitter, array: Array) -> Tuple:
    return Tuple(tuple(from_size(e, size) for size in array.sizes))


def sizes_from(e: Emitter, shape: Value) -> list[Ir]:
    return [to_index(e, size) for size in one_or_many(shape)]


def one_or_many(value: Value) -> Sequence[Value]:
    return value.values if isinstance(value, Tuple) else [value]


def product(e: Emitter, sizes: Sequence[Ir]) -> Ir:
    return reduce(partial(e.shared, "arith.muli"), sizes) if sizes else e.index(1)


def require_rank(rank: int) -> None:
    if rank > MOST_AXES:
        raise Refusal(f"an array has at most {MOST_AXES} dimensions")


def axis_number(axis: Value, rank: int) -> int:
    number = known_int(axis)
    if number is None:
        raise UnknownAxis(f"an axis must be a constant integer, not {axis.describe()}", axis, rank)
    if not -rank <= number < rank:
        raise Refusal(f"a {rank}-D array has no axis {number}", np.exceptions.AxisError)
    return number % rank


def axis_numbers(axes: Value, rank: int) -> list[int]:
    numbers = [axis_number(axis, rank) for axis in one_or_many(axes)]
    if len(set(numbers)) < len(numbers):
        raise Refusal("an axis is named twice", ValueError)
    return numbers


def with_new_axes(e: Emitter, array: Array, numbers: Sequence[int]) -> Array:
    """They have size 1, and these numbers in the result."""
    axes = list(array.axes)
    for number in sorted(numbers):
        axes.insert(number, Axis(e.index(1), None))
    require_rank(len(axes))
    return array.with_axes(axes)


def are_same(e: Emitter, a: Ir, b: Ir) -> bool:
    """Whether two sizes are known to be equal."""
    return a == b or (e.known(a) is not None and e.known(a) == e.known(b))


def require_equal(e: Emitter, a: Ir, b: Ir, error: type[Exception], message: str) -> None:
    if not are_same(e, a, b):
        e.check(e.compare("eq", a, b), error, message, a, b)


def _common_size(e: Emitter, a: Ir, b: Ir, error: type[Exception]) -> Ir:
    if are_same(e, a, b) or e.known(b) == 1:
        return a
    if e.known(a) == 1:
        return b
    # Each size stands for the set of those that were broadcast into it, and these agree already.
    ours, theirs = (e.broadcast_sizes.get(size, frozenset([size])) for size in (a, b))
    if ours >= theirs or ours <= theirs:
        return a if ours >= theirs else b
    a, b = (b, a) if e.known(b) is not None else (a, b)
    is_one = [e.compare("eq", size, 1) for size in (a, b)]
    agree = reduce(partial(e.op, "arith.ori"), is_one, e.compare("eq", a, b))
    e.check(agree, error, "cannot broadcast axes of the sizes {} and {} together", a, b)
    size = e.select(is_one[0], b, a) if e.known(a) is None else a
    if size != a:
        e.broadcast_sizes[size] = ours | theirs
    return size


def common_sizes(
    e: Emitter, arrays: Sequence[Array], error: type[Exception] = ValueError
) -> list[Ir]:
    rank = max(array.rank for array in arrays)
    columns = [[a.sizes[axis] for a in arrays if a.rank >= -axis] for axis in range(-rank, 0)]
    return [reduce(lambda a, b: _common_size(e, a, b, error), column) for column in columns]


def stretched(e: Emitter, array: Array, sizes: Sequence[Ir]) -> Array:
    """The view in a shape that it is known to broadcast to."""
    missing = len(sizes) - array.rank
    starts, axes = list(array.starts), [Axis(size, None) for size in sizes[:missing]]
    for axis, size in zip(array.axes, sizes[missing:], strict=True):
        if (
            axis.along is None
            or are_same(e, axis.size, size)
            or e.known(axis.size) not in (None, 1)
        ):
            axes.append(replace(axis, size=size))
            continue
        starts[axis.along] = starts[axis.along] or e.index(0)
        if e.known(axis.size) == 1:
            axes.append(Axis(size, None))
        else:
            # Only the axis that runs in SIMD gains by being known to move.
            inner = sizes[len(axes) + 1 :]
            if all(0 < (e.known(length) or 0) <= LONGEST_STATIC_ROW for length in inner):
                moves = e.usually("arith.cmpi", axis.size, size, predicate="eq")
            else:
                moves = e.compare("eq", axis.size, size)
            step = e.select(moves, axis.step or e.index(1), e.index(0))
            axes.append(Axis(size, axis.along, step))
    return replace(array, starts=tuple(starts), axes=tuple(axes))


def fitted(e: Emitter, array: Array, sizes: Sequence[Ir]) -> Array:
    """Checks that it can be stored in that shape, and drops its leading axes beyond that."""
    extra = max(0, array.rank - len(sizes))
    for given, needed in zip(
        array.sizes[::-1], [*sizes[::-1], *[e.index(1)] * extra], strict=False
    ):
        if not are_same(e, given, needed) and e.known(given) != 1:
            matches = e.op("arith.ori", e.compare("eq", given, needed), e.compare("eq", given, 1))
            e.check(matches, ValueError, CANNOT_BROADCAST, given, needed)
    return array.at(e, dict.fromkeys(range(extra), e.index(0)))
