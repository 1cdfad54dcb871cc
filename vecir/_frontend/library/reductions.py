"""Sums, extremes and other reductions, over a whole array or along axes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..arithmetic import ufuncs
from ..arithmetic.comparisons import is_nan, relate
from ..arithmetic.operators import operate
from ..arrays.assignment import as_array, assign
from ..arrays.elementwise import apply_ufunc, elementwise
from ..arrays.expression import DEAR, Operand, allocate, lazy, will_traverse
from ..arrays.folding import combine, fold, reduce_with
from ..arrays.shapes import axis_number, product, with_new_axes
from ..arrays.traversal import ANY_ORDER, IN_ORDER, nest
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..kinds import FLOAT32, FLOAT64, INT64, NUMPY_BOOL, Kind, numpy_kind
from ..registry import FUNCTIONS, METHODS, Implementation
from ..signals import Refusal
from ..values.base import Counted, Value
from ..values.constants import NONE, is_none
from ..values.numbers import FALSE, Literal, Number, Scalar, from_index
from .parameters import axes_from, constant_flag, kind_from

NO_EXTREME = "an empty array has no minimum or maximum"

# Up to this many rows are summed for one column at a time, which needs no array.
FEW_ROWS = 16


def fold_items(
    e: Emitter, items: Value, start: Value | None, step: Callable[[Value, Value], Value]
) -> Value:
    """For Python's `sum`, `min` and the like. If `start` is None, it starts with the first item.

    It may make an item twice, so `items` must be no iterator.
    """
    loop = items.items(e)
    assert isinstance(loop, Counted)
    loop = loop.from_zero(e)
    if start is None:
        e.check(e.compare("ne", loop.upper, 0), ValueError, NO_EXTREME)
    with e.trial():
        sample = loop.item(e.index(0))
        kind = step(start or sample, sample).number(e).kind
    marks = {"vecir.reorder": "unit"} if kind.is_integral else IN_ORDER
    if start is not None and isinstance(items, Array):
        first = start.number(e).convert(e, kind)

        def visit(carried: list[Ir], element: Scalar) -> list[Ir]:
            total = step(Scalar(kind, carried[0]), items.python_item(e, element))
            return [total.number(e).convert(e, kind)]

        return Scalar(kind, fold(e, items, [first], visit, marks)[0])

    def body(counter: Ir, total: Ir) -> list[Ir]:
        return [step(Scalar(kind, total), loop.item(counter)).number(e).convert(e, kind)]

    first = (start or loop.item(e.index(0))).number(e).convert(e, kind)
    return Scalar(kind, e.counted_loop(loop.upper, [first], body, marks)[0])


def along(
    e: Emitter, array: Array, axes: Sequence[int], kind: Kind, reduce: Callable[[Array], Number]
) -> Value:
    """`reduce` takes the part of the array that lies along `axes`, at one place on the others."""
    kept = [number for number in range(array.rank) if number not in axes]
    if not kept:
        return reduce(array).cast(e, kind)
    return lazy(
        e,
        kind,
        [array.sizes[number] for number in kept],
        lambda position: reduce(array.at(e, dict(zip(kept, position, strict=True)))),
        [Operand(array)],
        DEAR,
    )


def with_kept_axes(e: Emitter, result: Value, axes: Sequence[int], keepdims: Value) -> Value:
    if not constant_flag("keepdims", keepdims) or not axes:
        return result
    return with_new_axes(e, as_array(e, result), axes)


def _accumulate_rows(
    e: Emitter, ufunc: np.ufunc, array: Array, axes: Sequence[int], start: Scalar
) -> Array:
    """Reads the array in its own order, where a column at a time would jump through memory."""
    kept = [number for number in range(array.rank) if number not in axes]
    totals = allocate(e, start.kind, [array.sizes[number] for number in kept])
    assign(e, totals, start)

    def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
        at = [position[number] for number in kept]
        total = combine(e, ufunc, start.kind, totals.element(e, at).ir, array.element(e, position))
        totals.store(e, at, Scalar(start.kind, total))
        return []

    will_traverse(e, [array], array.sizes)
    nest(e, array.sizes, [], visit, ANY_ORDER)
    return totals


def _identity(ufunc: np.ufunc, kind: Kind) -> Any:
    if ufunc in (np.fmin, np.fmax) and kind.has_nan:
        return np.nan
    if ufunc.identity is not None:
        return (
            kind.exact_integers.high
            if ufunc.identity == -1 and not kind.is_signed
            else ufunc.identity
        )
    infinity = complex(np.inf, np.inf) if kind.is_complex else np.inf
    low, high = (-infinity, infinity) if kind.is_float or kind.word else kind.exact_integers
    return high if ufunc in (np.minimum, np.fmin) else low


def reduce_axes(
    e: Emitter,
    ufunc: np.ufunc,
    array: Array,
    axes: Sequence[int],
    kind: Kind,
    initial: Value = NONE,
) -> Value:
    if ufunc.identity is None and is_none(initial):
        for number in axes:
            e.check(e.compare("ne", array.sizes[number], 0), ValueError, NO_EXTREME)
    start = (Literal(_identity(ufunc, kind)) if is_none(initial) else initial.number(e)).cast(
        e, kind
    )
    rows = [e.known(array.sizes[number]) or FEW_ROWS + 1 for number in axes]
    if axes and array.rank - 1 not in axes and np.prod(rows, dtype=object) > FEW_ROWS:
        return _accumulate_rows(e, ufunc, array, axes, start)
    return along(e, array, axes, kind, lambda part: reduce_with(e, ufunc, part, start))


def result_kind(ufunc: np.ufunc, kind: Kind) -> Kind:
    try:
        return numpy_kind(ufunc.reduce(np.zeros(1, kind.dtype)).dtype)
    except TypeError:
        raise Refusal(f"NumPy has no {ufunc.__name__} for {kind}", TypeError) from None


Prepare = Callable[[Emitter, Array], Array]


def _reduction(
    ufunc: np.ufunc, prepare: Prepare | None = None, axis: Value = NONE
) -> Implementation:
    def emit(
        e: Emitter,
        a: Value,
        axis: Value = axis,
        dtype: Value = NONE,
        *,
        keepdims: Value = FALSE,
        initial: Value = NONE,
    ) -> Value:
        array = as_array(e, a)
        axes, kind = axes_from(axis, array), kind_from(dtype, result_kind(ufunc, array.kind))
        array = prepare(e, array) if prepare else array
        return with_kept_axes(e, reduce_axes(e, ufunc, array, axes, kind, initial), axes, keepdims)

    return emit


def _extreme(ufunc: np.ufunc) -> Implementation:
    """Unlike `ufunc.reduce`, NumPy's `min` and `max` take no dtype."""

    def emit(
        e: Emitter, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE, initial: Value = NONE
    ) -> Value:
        return _reduction(ufunc)(e, a, axis, keepdims=keepdims, initial=initial)

    return emit


def _quantifier(ufunc: np.ufunc) -> Implementation:
    def emit(e: Emitter, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE) -> Value:
        return _reduction(ufunc)(e, a, axis, keepdims=keepdims)

    return emit


def _mapped(e: Emitter, function: Callable[[Number], Value], array: Array) -> Array:
    return as_array(e, elementwise(e, function, [array]))


def nan_as(value: float) -> Prepare:
    """A NaT stays, as it does in NumPy's sums."""

    def prepare(e: Emitter, array: Array) -> Array:
        def replaced(x: Number) -> Value:
            ir = x.convert(e, x.kind)
            return Scalar(x.kind, e.select(is_nan(e, x.kind, ir), e.number(value, x.kind), ir))

        return _mapped(e, replaced, array) if array.kind.is_inexact else array

    return prepare


def _truths(e: Emitter, array: Array) -> Array:
    return _mapped(e, lambda x: x.cast(e, NUMPY_BOOL), array)


def _count_nonzero(e: Emitter, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE) -> Value:
    return _reduction(np.add)(e, _truths(e, as_array(e, a)), axis, keepdims=keepdims)


def _ptp(e: Emitter, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE) -> Value:
    ends = [_reduction(ufunc)(e, a, axis, keepdims=keepdims) for ufunc in (np.maximum, np.minimum)]
    return apply_ufunc(e, np.subtract, ends)


# Means and deviations.


def _count(e: Emitter, array: Array, axes: Sequence[int], skips_nan: bool) -> Value:
    if skips_nan and array.kind.is_inexact:
        return reduce_axes(
            e, np.add, as_array(e, apply_ufunc(e, np.equal, [array, array])), axes, INT64
        )
    return from_index(e, product(e, [array.sizes[number] for number in axes])).cast(e, INT64)


def _divided(e: Emitter, total: Value, count: Value, kind: Kind) -> Value:
    def quotient(x: Number, n: Number) -> Value:
        return ufuncs.apply(e, np.divide, [x, n]).number(e).cast(e, kind)

    return elementwise(e, quotient, [total, count])


def _mean_along(
    e: Emitter, array: Array, axes: Sequence[int], kind: Kind, skips_nan: bool
) -> Value:
    terms = nan_as(0)(e, array) if skips_nan else array
    total = reduce_axes(e, np.add, terms, axes, FLOAT32 if kind.dtype == np.float16 else kind)
    return _divided(e, total, _count(e, array, axes, skips_nan), kind)


def _float_kind(dtype: Value, array: Array) -> Kind:
    return kind_from(dtype, FLOAT64 if array.kind.is_integral else array.kind)


def _mean(skips_nan: bool) -> Implementation:
    def emit(
        e: Emitter, a: Value, axis: Value = NONE, dtype: Value = NONE, *, keepdims: Value = FALSE
    ) -> Value:
        array = as_array(e, a)
        axes = axes_from(axis, array)
        mean = _mean_along(e, array, axes, _float_kind(dtype, array), skips_nan)
        return with_kept_axes(e, mean, axes, keepdims)

    return emit


def squared_size(e: Emitter, x: Number) -> Number:
    if not x.kind.word:
        return ufuncs.apply(e, np.square, [x]).number(e)
    squares = [e.op("arith.mulf", part, part) for part in e.words(x.convert(e, x.kind))]
    return Scalar(x.kind.word, e.op("arith.addf", *squares))


def _variance(skips_nan: bool, takes_root: bool) -> Implementation:
    def emit(
        e: Emitter,
        a: Value,
        axis: Value = NONE,
        dtype: Value = NONE,
        *,
        ddof: Value = FALSE,
        keepdims: Value = FALSE,
    ) -> Value:
        array = as_array(e, a)
        axes, kind = axes_from(axis, array), _float_kind(dtype, array)
        mean = _mean_along(e, array, axes, kind, skips_nan)
        if isinstance(mean, Array):
            mean = with_new_axes(e, mean, axes)

        kind = kind.word or kind

        def square(x: Number, centre: Number) -> Value:
            gap = ufuncs.apply(e, np.subtract, [x, centre]).number(e)
            ir = squared_size(e, gap).convert(e, kind)
            is_skipped = is_nan(e, x.kind, x.convert(e, x.kind)) if skips_nan else e.bit(False)
            return Scalar(kind, e.select(is_skipped, e.number(0, kind), ir))

        total = reduce_axes(
            e, np.add, as_array(e, elementwise(e, square, [array, mean])), axes, kind
        )
        freedom = operate(e, operator.sub, [_count(e, array, axes, skips_nan), ddof])
        if skips_nan and array.kind.is_inexact:
            is_enough = operate(e, operator.gt, [freedom, Literal(0)])
            freedom = FUNCTIONS[np.where](e, is_enough, freedom, Literal(np.nan))
        result = _divided(e, total, apply_ufunc(e, np.maximum, [freedom, Literal(0)]), kind)
        return with_kept_axes(
            e, apply_ufunc(e, np.sqrt, [result]) if takes_root else result, axes, keepdims
        )

    return emit


# Positions of extremes.


def _position_of_extreme(e: Emitter, ufunc: np.ufunc, skips_nan: bool, part: Array) -> Number:
    """That of the first one, on a tie. Unless it is skipped, a NaN beats every number."""
    kind, none = part.kind, e.index(2**63 - 1)
    skips_nan &= kind.is_inexact
    relation = "lt" if ufunc is np.minimum else "gt"

    def step(carried: list[Ir], element: Scalar) -> list[Ir]:
        number, best, at, *nans = carried
        wins = relate(e, relation, kind, element.ir, best)
        if nans:
            is_sought = is_nan(e, kind, element.ir)
            is_sought = e.invert(is_sought) if skips_nan else is_sought
            nans = [e.op("arith.minsi", nans[0], e.select(is_sought, number, none))]
        chosen = [e.select(wins, element.ir, best), e.select(wins, number, at)]
        return [e.with_int("arith.addi", number, 1), *chosen, *nans]

    start = Literal(_identity(ufunc, kind)).convert(e, kind)
    inits = [e.index(0), start, e.index(0), *[none] * kind.has_nan]
    _, _, at, *first = fold(e, part, inits, step, IN_ORDER)
    if first and skips_nan:
        e.check(e.compare("ne", first[0], none), ValueError, "all these elements are NaN")
    elif first:
        at = e.select(e.compare("ne", first[0], none), first[0], at)
    return from_index(e, at).cast(e, INT64)


def _arg_extreme(ufunc: np.ufunc, skips_nan: bool) -> Implementation:
    def emit(e: Emitter, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE) -> Value:
        array = as_array(e, a)
        axes = list(range(array.rank)) if is_none(axis) else [axis_number(axis, array.rank)]
        for number in axes:
            e.check(e.compare("ne", array.sizes[number], 0), ValueError, NO_EXTREME)
        result = along(e, array, axes, INT64, partial(_position_of_extreme, e, ufunc, skips_nan))
        if skips_nan and isinstance(result, Array):
            e.may_raise(ValueError)
            result = result.stored(e)
        return with_kept_axes(e, result, axes, keepdims)

    return emit


# Running totals.


def _scan(ufunc: np.ufunc, prepare: Prepare | None = None, axis: Value = NONE) -> Implementation:
    def emit(e: Emitter, a: Value, axis: Value = axis, dtype: Value = NONE) -> Value:
        array = as_array(e, a)
        kind = kind_from(dtype, result_kind(ufunc, array.kind))
        array = prepare(e, array) if prepare else array
        identity = -0.0 if ufunc is np.add and kind.is_float else _identity(ufunc, kind)
        start = Literal(identity).convert(e, kind)

        def scan_into(totals: Array, part: Array) -> list[Ir]:
            def step(carried: list[Ir], element: Scalar) -> list[Ir]:
                total = combine(e, ufunc, kind, carried[1], element)
                totals.store(e, carried[:1], Scalar(kind, total))
                return [e.with_int("arith.addi", carried[0], 1), total]

            fold(e, part, [e.index(0), start], step, IN_ORDER)
            return []

        if is_none(axis) or array.rank <= 1:
            if not is_none(axis):
                axis_number(axis, 1)
            result = allocate(e, kind, [product(e, array.sizes)])
            scan_into(result, array)
            return result
        number, result = axis_number(axis, array.rank), allocate(e, kind, array.sizes)
        will_traverse(e, [array], array.sizes)
        if number == array.rank - 1:
            rows = lambda at, _: scan_into(*(x.at(e, dict(enumerate(at))) for x in (result, array)))  # noqa: E731
            nest(e, array.sizes[:-1], [], rows)
            return result

        def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
            before = list(position)
            before[number] = e.with_int("arith.addi", position[number], -1)
            [total] = e.implicit_if(
                e.compare("eq", position[number], 0),
                lambda: [start],
                lambda: [result.element(e, before).ir],
                [start],
            )
            total = combine(e, ufunc, kind, total, array.element(e, position))
            result.store(e, position, Scalar(kind, total))
            return []

        nest(e, array.sizes, [], visit, ANY_ORDER)
        return result

    return emit


_METHODS: dict[str, Implementation] = {
    "sum": _reduction(np.add),
    "prod": _reduction(np.multiply),
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    "any": _quantifier(np.logical_or),
    "all": _quantifier(np.logical_and),
    "mean": _mean(skips_nan=False),
    "var": _variance(skips_nan=False, takes_root=False),
    "std": _variance(skips_nan=False, takes_root=True),
    "argmin": _arg_extreme(np.minimum, skips_nan=False),
    "argmax": _arg_extreme(np.maximum, skips_nan=False),
    "cumsum": _scan(np.add),
    "cumprod": _scan(np.multiply),
}
METHODS.update({(Array, name): emit for name, emit in _METHODS.items()})
FUNCTIONS.update({getattr(np, name): emit for name, emit in _METHODS.items()})
FUNCTIONS.update(
    {
        np.amin: _METHODS["min"],
        np.amax: _METHODS["max"],
        np.ptp: _ptp,
        np.count_nonzero: _count_nonzero,
        np.nansum: _reduction(np.add, nan_as(0)),
        np.nanprod: _reduction(np.multiply, nan_as(1)),
        np.nanmin: _extreme(np.fmin),
        np.nanmax: _extreme(np.fmax),
        np.nanmean: _mean(skips_nan=True),
        np.nanvar: _variance(skips_nan=True, takes_root=False),
        np.nanstd: _variance(skips_nan=True, takes_root=True),
        np.nanargmin: _arg_extreme(np.minimum, skips_nan=True),
        np.nanargmax: _arg_extreme(np.maximum, skips_nan=True),
        np.nancumsum: _scan(np.add, nan_as(0)),
        np.nancumprod: _scan(np.multiply, nan_as(1)),
    }
)
REDUCING_UFUNCS: list[np.ufunc] = [np.add, np.multiply, np.minimum, np.maximum, np.fmin, np.fmax]
REDUCING_UFUNCS += [np.logical_and, np.logical_or, np.logical_xor]
REDUCING_UFUNCS += [np.bitwise_and, np.bitwise_or, np.bitwise_xor]
for _ufunc in REDUCING_UFUNCS:
    FUNCTIONS[_ufunc.reduce] = _reduction(_ufunc, axis=Literal(0))
    FUNCTIONS[_ufunc.accumulate] = _scan(_ufunc, axis=Literal(0))
