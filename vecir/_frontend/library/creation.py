"""New arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arithmetic import ufuncs
from ..arithmetic.operators import operate
from ..arrays.assignment import as_array, assign, copy
from ..arrays.elementwise import store_result
from ..arrays.expression import CHEAP, allocate, lazy, lazy_copy
from ..arrays.reshaping import contiguous
from ..arrays.shapes import with_new_axes
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..kinds import FLOAT64, INT64, Kind, promote
from ..registry import Implementation, implements, method
from ..values.base import Value, steps_between
from ..values.constants import NONE, Constant, is_none
from ..values.indices import to_index
from ..values.merging import choose
from ..values.numbers import FALSE, TRUE, Literal, Number, Scalar, from_index
from .builtins import to_int
from .parameters import checked_sizes, constant_flag, kind_from, require_c_order


def _new(e: Emitter, sizes: Sequence[Ir], kind: Kind, fill: Value | None) -> Value:
    array = allocate(e, kind, sizes, will_be_filled=fill is not None)
    if fill is not None:
        # Here NumPy takes a tuple for a row of numbers, even if the elements are records.
        assign(e, array, as_array(e, fill) if kind.is_record else fill)
    return array


def _maker(fill: Value | None) -> Implementation:
    def emit(e: Emitter, shape: Value, dtype: Value = NONE, order: Value = NONE) -> Value:
        sizes, kind = checked_sizes(e, shape), kind_from(dtype, FLOAT64)
        if isinstance(order, Constant) and order.value == "F":
            return _new(e, sizes[::-1], kind, fill).attribute(e, "T")
        require_c_order(order)
        return _new(e, sizes, kind, fill)

    return emit


@implements(np.full)
def _full(e: Emitter, shape: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    kind = kind_from(dtype, as_array(e, fill_value).kind)
    return _new(e, checked_sizes(e, shape), kind, fill_value)


@implements(np.full_like)
def _full_like(
    e: Emitter, a: Value, fill_value: Value | None, dtype: Value = NONE, *, shape: Value = NONE
) -> Value:
    like = as_array(e, a)
    sizes = like.sizes if is_none(shape) else checked_sizes(e, shape)
    return _new(e, sizes, kind_from(dtype, like.kind), fill_value)


def _maker_like(fill: Value | None) -> Implementation:
    return lambda e, a, dtype=NONE, *, shape=NONE: _full_like(e, a, fill, dtype, shape=shape)


implements(np.empty, np.zeros)(_maker(None))
implements(np.ones)(_maker(Literal(1)))
implements(np.empty_like, np.zeros_like)(_maker_like(None))
implements(np.ones_like)(_maker_like(Literal(1)))


@method(Array, "fill")
def _fill(e: Emitter, array: Array, value: Value, /) -> Value:
    assign(e, array, value.number(e))
    return NONE


@implements(np.copyto)
def _copy_to(e: Emitter, dst: Value, src: Value) -> Value:
    store_result(e, "np.copyto", dst, src)
    return NONE


# From other arrays.


@implements(np.copy)
@method(Array, "copy")
def _copy(e: Emitter, a: Value, order: Value = NONE) -> Value:
    require_c_order(order)
    e.effects.plan.wants_lists |= isinstance(a, Array) and a.has_python_items
    return replace(copy(e, as_array(e, a)), has_python_items=False)


@method(Array, "astype")
def _astype(e: Emitter, a: Array, dtype: Value, *, copy: Value = TRUE) -> Value:
    array, kind = as_array(e, a), kind_from(dtype, FLOAT64)
    return lazy_copy(e, array, kind) if kind != a.kind or constant_flag("copy", copy) else array


@method(Number, "astype")
def _number_astype(e: Emitter, x: Number, dtype: Value) -> Value:
    return x.cast(e, kind_from(dtype, FLOAT64))


@implements(np.asarray, np.asanyarray)
def _asarray(e: Emitter, a: Value, dtype: Value = NONE) -> Array:
    array = as_array(e, a, None if is_none(dtype) else kind_from(dtype, FLOAT64))
    kind = kind_from(dtype, array.kind)
    return array if kind == array.kind else lazy_copy(e, array, kind)


@implements(np.array)
def _array(e: Emitter, object: Value, dtype: Value = NONE) -> Value:
    array = _asarray(e, object, dtype)
    is_new = not isinstance(object, Array) or array.source is not object.source
    return array if is_new else lazy_copy(e, array)


@implements(np.ascontiguousarray)
def _as_contiguous(e: Emitter, a: Value, dtype: Value = NONE) -> Value:
    array = _asarray(e, a, dtype)
    return contiguous(e, array if array.axes else with_new_axes(e, array, [0]))


# From numbers.


def _sequence(e: Emitter, kind: Kind, count: Ir, item: Implementation) -> Array:
    return lazy(e, kind, [count], lambda position: item(from_index(e, position[0])).number(e))


@implements(np.arange)
def _arange(
    e: Emitter, start: Value, stop: Value = NONE, step: Value = NONE, dtype: Value = NONE
) -> Value:
    start, stop = (Literal(0), start) if is_none(stop) else (start, stop)
    numbers = [x.number(e) for x in (start, stop, Literal(1) if is_none(step) else step)]
    first, last, stride = numbers
    natural = INT64
    for number in numbers:
        natural = promote(natural, number.kind.strong)
    kind = kind_from(dtype, natural)
    e.check(stride.truth(e), ZeroDivisionError, "the step of np.arange must not be zero")
    if not any(number.kind.is_float for number in numbers):
        count = steps_between(e, *(number.to_index(e) for number in numbers))
        if first == Literal(0) and stride == Literal(1):
            count = last.size if isinstance(last, Scalar) and last.size else count
    else:
        span = operate(e, operator.truediv, [operate(e, operator.sub, [last, first]), stride])
        whole = to_int(e, ufuncs.apply(e, np.ceil, [span.number(e)]))
        count = e.with_int("arith.maxsi", to_index(e, whole), 0)

    # NumPy stores the first two elements, and steps on by their difference in the result's dtype.
    origin = first.cast(e, kind)
    second = operate(e, operator.add, [first, stride]).number(e)
    with e.with_settings(boundscheck=False):
        delta = operate(e, operator.sub, [second.cast(e, kind), origin])

    def item(number: Number) -> Value:
        steps = number.cast(e, INT64).cast(e, kind)
        return operate(e, operator.add, [origin, operate(e, operator.mul, [steps, delta])])

    return _sequence(e, kind, count, item)


@implements(np.linspace)
def _linspace(
    e: Emitter,
    start: Value,
    stop: Value,
    num: Value = Literal(50),  # noqa: B008
    endpoint: Value = TRUE,
    *,
    dtype: Value = NONE,
) -> Value:
    def apply(function: object, *operands: Value) -> Number:
        return operate(e, function, operands).number(e)

    working = promote(promote(start.number(e).kind, stop.number(e).kind), Literal(1.0).kind).strong
    first, last = (x.number(e).cast(e, working) for x in (start, stop))
    [count], has_end = checked_sizes(e, num), constant_flag("endpoint", endpoint)
    gaps, span = (
        from_index(e, e.with_int("arith.addi", count, -has_end)),
        apply(operator.sub, last, first),
    )
    step, kind = apply(operator.truediv, span, gaps), kind_from(dtype, working)
    is_single = e.compare("sle", gaps.ir, 0)
    is_tiny = apply(operator.eq, step, Literal(0)).convert(e, TRUE.kind)

    def item(number: Scalar) -> Value:
        steps = number.cast(e, working)
        gain = choose(
            e,
            e.op("arith.ori", is_single, is_tiny),
            lambda: apply(
                operator.mul,
                choose(e, is_single, lambda: steps, lambda: apply(operator.truediv, steps, gaps)),
                span,
            ),
            lambda: apply(operator.mul, steps, step),
        )
        value = apply(operator.add, gain, first).convert(e, working)
        if has_end:
            is_last = e.op("arith.andi", e.compare("eq", number.ir, gaps.ir), e.invert(is_single))
            value = e.select(is_last, last.ir, value)
        return Scalar(working, e.op("math.floor", value) if kind.is_integer else value)

    return _sequence(e, kind, count, item)


@implements(np.eye)
def _eye(
    e: Emitter,
    N: Value,
    M: Value = NONE,
    k: Value = Literal(0),  # noqa: B008
    dtype: Value = NONE,
) -> Value:
    sizes = [*checked_sizes(e, N), *checked_sizes(e, N if is_none(M) else M)]
    offset = to_index(e, k)

    def is_on_diagonal(position: Sequence[Ir]) -> Number:
        return Scalar(FALSE.kind, e.compare("eq", e.op("arith.subi", *position[::-1]), offset))

    return lazy(e, kind_from(dtype, FLOAT64), sizes, is_on_diagonal, cost=CHEAP)


implements(np.identity)(lambda e, n, dtype=NONE: _eye(e, n, dtype=dtype))
