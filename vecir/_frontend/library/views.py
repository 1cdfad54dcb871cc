"""An array's shape, and other views of its elements."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..arrays.assignment import as_array, copy
from ..arrays.reshaping import contiguous, reshaped, retyped
from ..arrays.shapes import (
    axis_number,
    axis_numbers,
    fitted,
    product,
    require_equal,
    shape_of,
    sizes_from,
    stretched,
    with_new_axes,
)
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..registry import Implementation, attribute, implements, method
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE, Constant, is_none
from ..values.numbers import Literal, Number, Scalar, from_size
from ..values.tuples import Tuple
from .parameters import checked_sizes, kind_from, require_c_order

attribute(Array, "shape")(shape_of)
attribute(Array, "ndim")(lambda e, a: Literal(a.rank))
attribute(Array, "size")(lambda e, a: from_size(e, product(e, a.sizes)))
attribute(Array, "dtype")(lambda e, a: Constant(a.kind.dtype))
attribute(Array, "itemsize")(lambda e, a: Literal(a.kind.dtype.itemsize))
attribute(Array, "nbytes")(
    lambda e, a: from_size(e, product(e, [*a.sizes, e.index(a.kind.dtype.itemsize)]))
)
implements(np.shape)(lambda e, a: shape_of(e, as_array(e, a)))
implements(np.ndim)(lambda e, a: Literal(as_array(e, a).rank))
implements(np.size)(lambda e, a: as_array(e, a).attribute(e, "size"))


# The order of the axes.


@implements(np.transpose, np.permute_dims)
def _transpose(e: Emitter, a: Value, axes: Value = NONE) -> Value:
    array = as_array(e, a)
    order = range(array.rank)[::-1] if is_none(axes) else axis_numbers(axes, array.rank)
    if len(order) != array.rank:
        raise Refusal(f"these are not all the axes of {array.describe()}", ValueError)
    return array.with_axes([array.axes[number] for number in order])


def _spread(implementation: Implementation) -> Callable[..., Value]:
    """A method takes a tuple or its items."""
    return lambda e, a, /, *items: (
        implementation(e, a, *items[:1]) if len(items) < 2 else implementation(e, a, Tuple(items))
    )


attribute(Array, "T")(_transpose)
method(Array, "transpose")(_spread(_transpose))


@implements(np.swapaxes)
@method(Array, "swapaxes")
def _swap_axes(e: Emitter, a: Value, axis1: Value, axis2: Value) -> Value:
    array = as_array(e, a)
    axes, first, second = list(array.axes), *(axis_number(x, array.rank) for x in (axis1, axis2))
    axes[first], axes[second] = axes[second], axes[first]
    return array.with_axes(axes)


@implements(np.moveaxis)
def _move_axis(e: Emitter, a: Value, source: Value, destination: Value) -> Value:
    array = as_array(e, a)
    axes = list(array.axes)
    axes.insert(axis_number(destination, array.rank), axes.pop(axis_number(source, array.rank)))
    return array.with_axes(axes)


@implements(np.flip)
def _flip(e: Emitter, m: Value, axis: Value = NONE) -> Value:
    array = as_array(e, m)
    for number in range(array.rank) if is_none(axis) else axis_numbers(axis, array.rank):
        size = array.sizes[number]
        array = array.sliced(e, number, e.with_int("arith.addi", size, -1), size, e.index(-1))
    return array.as_item(e)


implements(np.flipud)(lambda e, m: _flip(e, m, Literal(0)))
implements(np.fliplr)(lambda e, m: _flip(e, m, Literal(1)))


# Other shapes.


@implements(np.expand_dims)
def _expand_dims(e: Emitter, a: Value, axis: Value) -> Value:
    array = as_array(e, a)
    count = len(axis.values) if isinstance(axis, Tuple) else 1
    return with_new_axes(e, array, axis_numbers(axis, array.rank + count))


@implements(np.squeeze)
@method(Array, "squeeze")
def _squeeze(e: Emitter, a: Value, axis: Value) -> Value:
    array = as_array(e, a)
    numbers = axis_numbers(axis, array.rank)
    for number in numbers:
        message = "cannot squeeze an axis of size {}, only one of size {}"
        require_equal(e, array.sizes[number], e.index(1), ValueError, message)
    return array.at(e, dict.fromkeys(numbers, e.index(0)))


def at_least(e: Emitter, value: Value, rank: int) -> Array:
    array = as_array(e, value)
    return with_new_axes(e, array, range(rank - array.rank))


implements(np.atleast_1d)(lambda e, a, /: at_least(e, a, 1))
implements(np.atleast_2d)(lambda e, a, /: at_least(e, a, 2))


@implements(np.broadcast_to)
def _broadcast_to(e: Emitter, array: Value, shape: Value) -> Value:
    source, sizes = as_array(e, array), checked_sizes(e, shape)
    if source.rank > len(sizes):
        raise Refusal(f"cannot broadcast {source.describe()} to fewer axes", ValueError)
    return stretched(e, fitted(e, source, sizes), sizes)


def _resolved_sizes(e: Emitter, count: Ir, shape: Value) -> list[Ir]:
    """One size may be negative, and then takes what the others leave."""
    sizes = sizes_from(e, shape)
    are_free = [e.compare("slt", size, 0) for size in sizes]
    given, free, fits = e.index(1), e.index(0), e.bit(True)
    for size, is_free in zip(sizes, are_free, strict=True):
        factor = e.select(is_free, e.index(1), size)
        given, high = e.add("arith.mului_extended", [given, factor])
        fits = e.op("arith.andi", fits, e.compare("eq", high, 0))
        free = e.op("arith.addi", free, e.select(is_free, e.index(1), e.index(0)))
    rest = e.op("arith.divui", count, e.with_int("arith.maxui", given, 1))
    is_fixed = e.compare("eq", free, 0)
    has_one_free = e.op("arith.andi", e.compare("eq", free, 1), e.compare("ne", given, 0))
    total = e.op("arith.muli", given, e.select(is_fixed, e.index(1), rest))
    tests = [fits, e.op("arith.ori", is_fixed, has_one_free), e.compare("eq", total, count)]
    e.check(e.all_of(tests), ValueError, "cannot reshape an array of size {} in this way", count)
    return [
        size if (e.known(size) or 0) > 0 else e.select(is_free, rest, size)
        for size, is_free in zip(sizes, are_free, strict=True)
    ]


@implements(np.reshape)
def _reshape(e: Emitter, a: Value, /, shape: Value, order: Value = NONE) -> Value:
    require_c_order(order)
    array = as_array(e, a)
    return reshaped(e, array, _resolved_sizes(e, product(e, array.sizes), shape))


method(Array, "reshape")(_spread(_reshape))


@implements(np.ravel)
@method(Array, "ravel")
def _ravel(e: Emitter, a: Value, order: Value = NONE) -> Value:
    require_c_order(order)
    array = as_array(e, a)
    if array.rank > 1 and isinstance(order, Constant) and order.value == "K":
        raise Refusal("order='K' depends on the layout; leave it out, and use .T for Fortran's")
    return contiguous(e, array, None if array.rank == 1 else [product(e, array.sizes)])


@method(Array, "flatten")
def _flatten(e: Emitter, a: Array, order: Value = NONE) -> Value:
    return _ravel(e, copy(e, a), order)


# Other dtypes.


@method(Array, "view")
def _view(e: Emitter, a: Array, dtype: Value = NONE) -> Value:
    kind = kind_from(dtype, a.kind)
    if kind.is_bool and not a.kind.is_bool:
        raise Refusal("a byte other than 0 or 1 is no bool; compare with 0 in place of this view")
    return retyped(e, as_array(e, a), kind)


@method(Number, "view")
def _number_view(e: Emitter, x: Number, dtype: Value) -> Value:
    kind = kind_from(dtype, x.kind)
    if x.kind.weak or kind.bits != x.kind.bits or kind.word or x.kind.word:
        raise Refusal(f"cannot view {x.describe()} as {kind}; use real NumPy types of one size")
    return Scalar(kind, e.op("arith.bitcast", x.convert(e, x.kind), to=kind))
