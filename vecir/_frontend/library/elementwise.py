"""NumPy's functions of single elements: the ufuncs, the scalar types, and a few more."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..arithmetic import floats, integers, times, ufuncs
from ..arithmetic.operators import choose_extreme
from ..arrays.assignment import as_array
from ..arrays.elementwise import apply_ufunc, elementwise, store_result
from ..arrays.expression import lazy_copy
from ..arrays.indexing import locate, scatter_all
from ..arrays.views import Array
from ..emitter import Emitter
from ..kinds import BOOL, numpy_kind, promote
from ..registry import FUNCTIONS, Implementation, implements, method
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE, Constant, is_none
from ..values.mixed import by_case
from ..values.numbers import TRUE, Literal, Number, Scalar, known_int
from ..values.tuples import Tuple
from .parameters import kind_from

MOST_DIGITS = 22  # No float holds a higher power of ten exactly.


def into(e: Emitter, name: str, out: Value, result: Value) -> Value:
    """What a function with `out=` returns."""
    if is_none(out):
        return result
    store_result(e, name, out, result)
    return out


def _ufunc(ufunc: np.ufunc) -> Implementation:
    name = f"np.{ufunc.__name__}"

    def emit(e: Emitter, /, *args: Value, out: Value = NONE, where: Value = TRUE) -> Value:
        outs = args[ufunc.nin :] or (out.values if isinstance(out, Tuple) else [out] * ufunc.nout)
        if len(outs) != ufunc.nout or (is_none(outs[0]) and where != TRUE):
            raise Refusal(f"{name} needs an out= for each of its results here")
        result = apply_ufunc(e, ufunc, args[: ufunc.nin])
        results = result.unpack(e, ufunc.nout) if ufunc.nout > 1 else [result]
        if ufunc.nout > 1 and not all(map(is_none, outs)):
            result.schema(e)  # Both are computed before either is stored.
        if where != TRUE:
            results = [_kept_unless(e, where, *pair) for pair in zip(results, outs, strict=True)]
        return ufuncs.as_results([into(e, name, *pair) for pair in zip(outs, results, strict=True)])

    return emit


def _kept_unless(e: Emitter, where: Value, new: Value, old: Value) -> Value:
    kind, given = as_array(e, old).kind, as_array(e, new).kind
    if not np.can_cast(given.dtype, kind.dtype, "same_kind"):
        return new
    return _where(e, where, lazy_copy(e, as_array(e, new), kind), old)


def _at(ufunc: np.ufunc) -> Implementation:
    def emit(e: Emitter, a: Value, indices: Value, b: Value | None = None, /) -> Value:
        if not isinstance(a, Array) or (b is None) != (ufunc.nin == 1):
            raise Refusal(
                f"np.{ufunc.__name__}.at takes an array, indices and {ufunc.nin - 1} more"
            )

        def combine(old: Number, new: Number) -> Number:
            with e.with_settings(is_on_arrays=True):
                return ufuncs.apply(e, ufunc, [old, new][: ufunc.nin]).number(e)

        scatter_all(e, locate(e, a, indices), b or Literal(0), combine)
        return NONE

    return emit


def _outer(ufunc: np.ufunc) -> Implementation:
    def emit(e: Emitter, a: Value, b: Value, /) -> Value:
        left, right = as_array(e, a), as_array(e, b)
        spread = left.item(e, Tuple((Constant(...), *[NONE] * right.rank)))
        return apply_ufunc(e, ufunc, [spread, right])

    return emit


UFUNCS = [
    ufunc
    for ufunc in vars(np).values()
    if isinstance(ufunc, np.ufunc)
    and (
        ufunc.__name__ in {*floats.LOOPS, *integers.LOOPS, *times.LOOPS, *ufuncs.RELATIONS}
        or ufunc.__name__.startswith("logical_")
    )
]
FUNCTIONS.update({ufunc: _ufunc(ufunc) for ufunc in UFUNCS})
FUNCTIONS.update({ufunc.at: _at(ufunc) for ufunc in UFUNCS if ufunc.nout == 1})
FUNCTIONS.update({ufunc.outer: _outer(ufunc) for ufunc in UFUNCS if ufunc.nin == 2})


def _scalar_type(scalar_type: type) -> Implementation:
    def emit(e: Emitter, x: Value, /) -> Value:
        kind = numpy_kind(scalar_type)
        if isinstance(x, Tuple) or (isinstance(x, Array) and x.axes):
            array = as_array(e, x, kind)
            return array if array.kind == kind else lazy_copy(e, array, kind)
        return ufuncs.fold(scalar_type, [x]) or x.number(e).cast(e, kind)

    return emit


FUNCTIONS.update(
    {np.dtype(code).type: _scalar_type(np.dtype(code).type) for code in "?bBhHiIlLqQefdFD"}
)


def _time_type(time_type: Any) -> Implementation:
    def emit(e: Emitter, value: Value, unit: Value = NONE, /) -> Value:
        if not isinstance(unit, Constant):
            raise Refusal("the unit of a time must be a constant string")
        units = [] if is_none(unit) else [unit.value]
        try:
            if isinstance(value, Constant | Literal):
                return Literal(time_type(value.value, *units))
            number = value.number(e)
            like = np.zeros((), number.kind.dtype)[()]
            return number.cast(e, numpy_kind(time_type(like, *units).dtype))
        except (TypeError, ValueError) as error:
            raise Refusal(str(error), type(error)) from None

    return emit


FUNCTIONS.update({type: _time_type(type) for type in (np.datetime64, np.timedelta64)})


def _constant_call(function: Any) -> Implementation:
    def emit(e: Emitter, dtype: Value, /) -> Value:
        given = Constant(dtype.kind.dtype) if isinstance(dtype, Number) else dtype
        try:
            return Constant(function(kind_from(given, numpy_kind(float)).dtype))
        except ValueError as error:
            raise Refusal(str(error), ValueError) from None

    return emit


FUNCTIONS.update(
    {function: _constant_call(function) for function in (np.dtype, np.iinfo, np.finfo)}
)


def _strong(e: Emitter, value: Value) -> Value:
    if isinstance(value, Number):
        return by_case(e, lambda number: number.cast(e, number.kind.strong), value)
    return as_array(e, value)


@implements(np.clip)
@method(Array, "clip")
def _clip(
    e: Emitter,
    a: Value,
    a_min: Value = NONE,
    a_max: Value = NONE,
    out: Value = NONE,
    *,
    min: Value = NONE,
    max: Value = NONE,
) -> Value:
    result = _strong(e, a)
    sides = (np.maximum, "gt", a_min, min), (np.minimum, "lt", a_max, max)
    for ufunc, relation, limit, by_keyword in sides:
        limit = by_keyword if is_none(limit) else limit
        if isinstance(limit, Number) and limit.kind.is_python_int:
            result = elementwise(e, partial(_limited, e, ufunc, relation), [result, limit])
        elif not is_none(limit):
            result = apply_ufunc(e, ufunc, [result, limit])
    is_untouched = all(map(is_none, (a_min, a_max, min, max))) and isinstance(a, Array)
    return into(e, "np.clip", out, lazy_copy(e, as_array(e, a)) if is_untouched else result)


def _limited(e: Emitter, ufunc: np.ufunc, relation: str, x: Number, limit: Number) -> Value:
    """One side of `clip`. A limit that no value of the dtype can pass has no effect."""
    if not x.kind.is_integer:
        return ufuncs.apply(e, ufunc, [x, limit])
    low, high = x.kind.exact_integers
    edge = Literal(low if relation == "gt" else min(high, 2**63 - 1))
    return ufuncs.apply(e, ufunc, [x, choose_extreme(e, relation, limit, edge).number(e)])


@implements(np.where)
def _where(e: Emitter, condition: Value, x: Value = NONE, y: Value = NONE, /) -> Value:
    if is_none(x) and is_none(y):
        return FUNCTIONS[np.nonzero](e, condition)

    def pick(is_on: Number, if_on: Number, if_off: Number) -> Value:
        kind = promote(if_on.kind, if_off.kind).strong
        # Unlike a ufunc, it lets a Python int wrap.
        with e.with_settings(boundscheck=False):
            sides = if_on.convert(e, kind), if_off.convert(e, kind)
        return Scalar(kind, e.select(is_on.convert(e, BOOL), *sides))

    chosen = elementwise(e, partial(by_case, e, pick), [condition, x, y])
    return as_array(e, chosen) if any(isinstance(v, Array) for v in (condition, x, y)) else chosen


def _round_element(e: Emitter, digits: int, a: Number) -> Value:
    """NumPy scales by a power of ten, rounds, and scales back."""
    if a.kind.is_integer and digits >= 0:
        return a
    if a.kind.is_time:
        raise Refusal("cannot round a time; convert it to a coarser unit with astype", TypeError)
    if digits == 0:
        return ufuncs.apply(e, np.rint, [a])
    if a.kind.is_bool:
        raise Refusal(f"cannot round {a.describe()} to {digits} digits", TypeError)
    scale = Literal(10.0 ** abs(digits))
    there, back = (np.multiply, np.divide) if digits > 0 else (np.divide, np.multiply)
    whole = ufuncs.apply(e, np.rint, [ufuncs.apply(e, there, [a, scale]).number(e)]).number(e)
    return ufuncs.apply(e, back, [whole, scale]).number(e).cast(e, a.kind)


@implements(np.round, np.around)
@method(Array, "round")
def numpy_round(e: Emitter, a: Value, decimals: Value = Literal(0), out: Value = NONE) -> Value:  # noqa: B008
    digits = known_int(decimals)
    if digits is None or abs(digits) > MOST_DIGITS:
        raise Refusal(f"the number of digits must be a constant within {MOST_DIGITS} of 0")
    rounded = elementwise(
        e, partial(by_case, e, partial(_round_element, e, digits)), [_strong(e, a)]
    )
    return into(e, "np.round", out, rounded)
