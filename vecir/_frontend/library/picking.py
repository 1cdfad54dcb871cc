"""Picking elements and placing them, by index or by mask."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from ..arrays.assignment import apart_from, as_array, assign, writing
from ..arrays.elementwise import elementwise
from ..arrays.expression import DEAR, Operand, allocate, lazy, lazy_copy, unstored, will_traverse
from ..arrays.folding import combine, fold, reduce_with
from ..arrays.reshaping import as_row, flattened, ravel_position, unravel
from ..arrays.selection import nonzero, selected
from ..arrays.shapes import are_same, axis_number, product, require_equal, with_new_axes
from ..arrays.traversal import nest
from ..arrays.views import Array
from ..emitter import Condition, Emitter, Ir
from ..kinds import FLOAT64, INT64, NUMPY_BOOL, numpy_kind, promote
from ..registry import FUNCTIONS, attribute, implements, in_python, method
from ..signals import Refusal
from ..values.base import Counted, Place, Value
from ..values.constants import NONE, Constant, is_none
from ..values.indices import Slice, checked_index, to_index
from ..values.numbers import Literal, Number, Scalar, from_index, from_size
from ..values.tuples import Tuple
from .elementwise import into
from .parameters import checked_sizes, constant_word, integer_array, with_axis

RAISE = Constant("raise")


def target_array(name: str, value: Value) -> Array:
    if not isinstance(value, Array):
        raise Refusal(f"{name} changes an array, not {value.describe()}", TypeError)
    return value


def on_axis(number: int, key: Value) -> Tuple:
    return Tuple((*[Slice()] * number, key))


def positions(e: Emitter, count: Ir) -> Array:
    return lazy(e, INT64, [count], lambda at: from_index(e, at[0]), cost=0)


def _in_mode(e: Emitter, mode: Value, size: Ir, index: Number) -> Number:
    word, ir = constant_word("mode", mode, "raise", "wrap", "clip"), index.convert(e, INT64)
    count = e.with_int("arith.maxsi", from_size(e, size).ir, 1)
    if word == "wrap":
        ir = e.op("arith.remsi", ir, count)
    elif word == "clip":
        ir = e.op(
            "arith.minsi", e.with_int("arith.maxsi", ir, 0), e.with_int("arith.subi", count, 1)
        )
    return index if word == "raise" else Scalar(INT64, ir)


# By index.


@implements(np.take)
@method(Array, "take")
def take(
    e: Emitter, a: Value, indices: Value, axis: Value = NONE, out: Value = NONE, mode: Value = RAISE
) -> Value:
    array, number = with_axis(e, a, axis)
    key: Value = integer_array(e, "the indices", indices)
    if constant_word("mode", mode, "raise", "wrap", "clip") != "raise":
        key = elementwise(e, partial(_in_mode, e, mode, array.sizes[number]), [key])
    taken = array.item(e, on_axis(number, key))
    is_view = isinstance(taken, Array) and taken.source is array.source
    return into(e, "np.take", out, lazy_copy(e, as_array(e, taken)) if is_view else taken)


@implements(np.put)
@method(Array, "put")
def _put(e: Emitter, a: Value, ind: Value, v: Value, mode: Value = RAISE) -> Value:
    _put_cyclically(e, target_array("np.put", a), ind, v, mode, is_live=False)
    return NONE


def _put_cyclically(
    e: Emitter, array: Array, ind: Value, v: Value, mode: Value, is_live: bool
) -> None:
    """Too few values are repeated. If `is_live`, they are read only as they are stored."""
    indices = flattened(e, integer_array(e, "the indices", ind))
    values, size = flattened(e, as_array(e, v, array.kind)), product(e, array.sizes)
    has_room = e.op("arith.ori", e.compare("ne", size, 0), e.compare("eq", indices.sizes[0], 0))
    e.check(has_room, IndexError, "cannot replace elements of an empty array")

    def store_all(indices: Array, values: Array = values) -> None:
        [count], [period] = indices.sizes, values.sizes

        def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
            at = checked_index(e, _in_mode(e, mode, size, indices.element(e, position)), size, 0)
            value = values.element(e, [_repeating(e, position[0], count, period)])
            view.store(e, unravel(e, at, view.sizes), value)
            return []

        nest(e, [e.select(e.compare("eq", period, 0), period, count)], [], visit)

    e.effects.may_raise(e, IndexError)
    with writing(e, array) as view:
        view = as_row(e, view) or view
        copied = [] if is_live else [Operand(values, is_covered=False)]
        apart_from(e, view, [Operand(indices), *copied], store_all)


def _repeating(e: Emitter, position: Ir, count: Ir, period: Ir) -> Ir:
    if are_same(e, count, period):
        return position
    is_enough = e.usually("arith.cmpi", count, period, predicate="sle")
    return e.select(is_enough, position, e.op("arith.remui", position, period))


def _key_along_axis(e: Emitter, array: Array, indices: Value, number: int) -> Tuple:
    given = as_array(e, indices)
    if not given.kind.is_integer:
        raise Refusal(f"the indices must be integers, not {given.kind.dtype}", IndexError)
    if given.rank != array.rank:
        raise Refusal(f"the indices must have as many axes as {array.describe()}", ValueError)

    def all_along(axis: int) -> Array:
        others = [other for other in range(array.rank) if other != axis]
        return with_new_axes(e, positions(e, array.sizes[axis]), others)

    return Tuple(tuple(given if axis == number else all_along(axis) for axis in range(array.rank)))


@implements(np.take_along_axis)
def _take_along_axis(e: Emitter, arr: Value, indices: Value, axis: Value = Literal(-1)) -> Value:  # noqa: B008
    array = flattened(e, as_array(e, arr)) if is_none(axis) else as_array(e, arr)
    number = 0 if is_none(axis) else axis_number(axis, array.rank)
    return array.item(e, _key_along_axis(e, array, indices, number))


@implements(np.put_along_axis)
def _put_along_axis(e: Emitter, arr: Value, indices: Value, values: Value, axis: Value) -> Value:
    array = target_array("np.put_along_axis", arr)
    array.place(e, _key_along_axis(e, array, indices, axis_number(axis, array.rank))).write(values)
    return NONE


@dataclass(frozen=True, eq=False)
class Flat(Value):
    """`array.flat`"""

    array: Array
    is_named: bool = False

    def describe(self) -> str:
        return f"the flat iterator of {self.array.describe()}"

    def bound_to_name(self, e: Emitter) -> Value:
        return Flat(self.array, is_named=True)

    def length(self, e: Emitter) -> Value:
        return from_size(e, product(e, self.array.sizes))

    def truth(self, e: Emitter) -> Condition:
        return self.length(e).truth(e)

    def _at(self, e: Emitter, position: Ir) -> Array:
        return self.array.at(e, dict(enumerate(unravel(e, position, self.array.sizes))))

    def items(self, e: Emitter) -> Counted:
        if self.is_named:  # A second loop would have to go on where the first one stopped.
            raise Refusal("to loop over a flat iterator, write '.flat' after the loop's 'in'")
        return Counted(
            e.index(0), product(e, self.array.sizes), lambda at: self._at(e, at).as_item(e)
        )

    def item(self, e: Emitter, key: Value) -> Value:
        return self.place(e, key).read()

    def place(self, e: Emitter, key: Value) -> Place:
        array, size = self.array, product(e, self.array.sizes)
        if isinstance(key, Number):
            view = self._at(e, checked_index(e, key, size, 0))
            return Place(lambda: view.as_item(e), lambda value: assign(e, view, value.number(e)))

        def read() -> Value:
            found = flattened(e, array).item(e, key)
            return lazy_copy(e, found) if isinstance(found, Array) else found

        def write(value: Value) -> None:
            # NumPy does not copy values that overlap the target here, unless it converts them.
            is_live = isinstance(value, Array) and not unstored(value) and value.kind == array.kind
            _put_cyclically(e, array, positions(e, size).item(e, key), value, RAISE, is_live)

        return Place(read, write)


@attribute(Array, "flat")
def _flat(e: Emitter, a: Array) -> Value:
    array = a.stored(e)
    return Flat(as_row(e, array) or array)


@implements(np.unravel_index)
def _unravel_index(e: Emitter, indices: Value, shape: Value) -> Value:
    sizes = checked_sizes(e, shape)
    count = product(e, sizes)

    def split(index: Number) -> Value:
        flat = index.to_index(e)
        e.check(e.compare("ult", flat, count), ValueError, "index {} is outside this shape", flat)
        return Tuple(tuple(from_index(e, at).cast(e, INT64) for at in unravel(e, flat, sizes)))

    found = elementwise(e, split, [integer_array(e, "the indices", indices)], DEAR)
    return found if isinstance(found, Tuple) else Tuple((found,))


# By mask.


def _as_mask(e: Emitter, value: Value) -> Array:
    array = as_array(e, value)
    return array if array.kind.is_bool else lazy_copy(e, array, NUMPY_BOOL)


@implements(np.nonzero)
@method(Array, "nonzero")
def _nonzero(e: Emitter, a: Value) -> Tuple:
    mask = _as_mask(e, a)
    if not mask.axes:
        raise Refusal("a 0-D array has no positions; use np.atleast_1d", ValueError)
    return Tuple(tuple(nonzero(e, mask)))


@implements(np.flatnonzero)
def flat_nonzero(e: Emitter, a: Value) -> Array:
    mask = _as_mask(e, a)
    numbers = lazy(
        e, INT64, mask.sizes, lambda at: from_index(e, ravel_position(e, at, mask.sizes))
    )
    return selected(e, numbers, mask)


@implements(np.argwhere)
def _argwhere(e: Emitter, a: Value) -> Value:
    rows = as_array(e, _nonzero(e, a))
    return lazy_copy(e, rows.with_axes(rows.axes[::-1]))


@implements(np.compress)
def _compress(e: Emitter, condition: Value, a: Value, axis: Value = NONE) -> Value:
    """The condition may have any length, but none that is on may lie past the end."""
    mask, (array, number) = _as_mask(e, condition), with_axis(e, a, axis)
    if mask.rank != 1:
        raise Refusal(f"the condition must have one axis, not {mask.rank}", ValueError)
    if array.rank > 1:
        return take(e, array, flat_nonzero(e, mask), Literal(number))
    if not are_same(e, *mask.sizes, *array.sizes):
        common = from_size(e, e.op("arith.minsi", *mask.sizes, *array.sizes))
        rest = as_array(e, mask.item(e, Slice(common)))
        is_past = reduce_with(e, np.logical_or, rest, Literal(False).cast(e, NUMPY_BOOL))
        e.check(e.invert(is_past.ir), IndexError, "the condition is true past the array's end")
        mask, array = (x.sliced(e, 0, e.index(0), common.to_index(e), None) for x in (mask, array))
    return selected(e, array, mask)


method(Array, "compress")(lambda e, a, condition, axis=NONE: _compress(e, condition, a, axis))
implements(np.extract)(
    lambda e, condition, arr: _compress(e, flattened(e, as_array(e, condition)), arr)
)


@implements(np.select)
def _select(e: Emitter, condlist: Value, choicelist: Value, default: Value = Literal(0)) -> Value:  # noqa: B008
    conditions = condlist.items(e)
    if not isinstance(conditions, Sequence) or not conditions:
        raise Refusal("np.select takes its conditions as a tuple, or as a list in brackets")
    choices = choicelist.unpack(e, len(conditions))
    kinds = (x.kind if isinstance(x, Number) else as_array(e, x).kind for x in (*choices, default))
    kind = reduce(promote, kinds).strong
    result: Value = lazy_copy(e, as_array(e, default, kind), kind)
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        if not as_array(e, condition).kind.is_bool:
            raise Refusal("the conditions of np.select must be booleans", TypeError)
        result = FUNCTIONS[np.where](e, condition, choice, result)
    return result


@implements(np.putmask)
@in_python
def _put_mask(a: Any, mask: Any, values: Any) -> None:
    if mask.size != a.size:
        raise ValueError("the mask must have the size of the array")
    given, places = np.ravel(values), np.flatnonzero(mask)
    if len(given):
        np.put(a, places, given[places % len(given)])


# Counting.


@implements(np.bincount)
def _bincount(
    e: Emitter,
    x: Value,
    /,
    weights: Value = NONE,
    minlength: Value = Literal(0),  # noqa: B008
) -> Value:
    bins = integer_array(e, "the bins", x)
    terms = None if is_none(weights) else as_array(e, weights)
    if bins.rank != 1 or (terms and terms.rank != 1):
        raise Refusal("np.bincount takes arrays with one axis", ValueError)
    if terms and not terms.kind.is_real:
        raise Refusal(f"the weights must be real numbers, not {terms.kind.dtype}", TypeError)
    least = to_index(e, minlength)
    e.check(e.compare("sge", least, 0), ValueError, "minlength must not be negative")
    if terms:
        message = "there are {} bins and {} weights"
        require_equal(e, bins.sizes[0], terms.sizes[0], ValueError, message)

    # Taken as unsigned, a negative bin is the greatest, so one maximum also finds those.
    unsigned = numpy_kind(f"u{bins.kind.dtype.itemsize}")
    [top] = fold(
        e,
        bins,
        [e.number(0, unsigned)],
        lambda old, element: [e.op("arith.maxui", old[0], element.ir)],
    )
    last = Scalar(bins.kind, top).convert(e, INT64)
    e.check(e.compare("sge", last, 0), ValueError, "the bins must not be negative")
    size = e.with_int("arith.addi", e.op("arith.index_cast", last, to=e.index_type), 1)
    size = e.select(e.compare("eq", bins.sizes[0], 0), least, e.op("arith.maxui", size, least))
    kind = FLOAT64 if terms else INT64
    totals = allocate(e, kind, [size], will_be_filled=False)

    def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
        at = [checked_index(e, Scalar(unsigned, bins.element(e, position).ir), size, 0)]
        term = terms.element(e, position) if terms else Literal(1).cast(e, kind)
        totals.store(e, at, Scalar(kind, combine(e, np.add, kind, totals.element(e, at).ir, term)))
        return []

    will_traverse(e, [bins, *filter(None, [terms])], bins.sizes)
    with e.with_settings(boundscheck=True):
        nest(e, bins.sizes, [], visit)
    return totals
