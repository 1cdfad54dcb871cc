"""The functions that a kernel may call, other than ufuncs and kernels.

Each implementation takes the emitter and then the call's own arguments, so its signature says
which of those are supported.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from .._quoting import quoted
from . import bulk
from .arrays import shape_of
from .casts import cast, convert, float_to_int, scalar, to_index, truth
from .emitter import Emitter
from .operators import apply_operator, apply_ufunc, as_python, choose_extreme
from .values import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    Array,
    Const,
    Kind,
    Refusal,
    Scalar,
    Value,
    describe,
    is_none,
    kind_of,
    known_int,
    numpy_kind,
    promote,
)

Implementation = Callable[..., Value]

MOST_EXACT_POWER_OF_TEN = 22


def _array(value: Value) -> Array:
    if not isinstance(value, Array):
        raise Refusal(f"expected an array, not {describe(value)}")
    return value


# Built-in functions.


def _len(e: Emitter, sized: Value, /) -> Value:
    if isinstance(sized, tuple):
        return Const(len(sized))
    if not _array(sized).spans:
        raise Refusal("a 0-D array has no length")
    return shape_of(e, _array(sized))[0]


def _int(e: Emitter, x: Value, /) -> Value:
    return float_to_int(e, scalar(e, x)) if kind_of(x).is_float else cast(e, x, INT)


def _float(e: Emitter, x: Value, /) -> Value:
    if isinstance(x, Const) and isinstance(x.value, str):
        try:
            return Const(float(x.value))
        except ValueError as error:
            raise Refusal(str(error)) from None
    return cast(e, x, FLOAT)


def _ord(e: Emitter, character: Value, /) -> Value:
    text = character.value if isinstance(character, Const) else None
    if not isinstance(text, str | bytes) or len(text) != 1:
        raise Refusal("ord takes one constant character")
    return Const(ord(text))


def _rounded(ufunc: np.ufunc) -> Implementation:
    def emit(e: Emitter, x: Value, /) -> Value:
        return _int(e, apply_ufunc(e, ufunc, [x]) if kind_of(x).is_float else x)

    return emit


def _extreme(relation: str) -> Implementation:
    def emit(e: Emitter, first: Value, /, *others: Value) -> Value:
        choose = partial(choose_extreme, e, relation)
        if others or (isinstance(first, tuple) and first):
            return reduce(
                choose, first if isinstance(first, tuple) and not others else (first, *others)
            )
        return bulk.fold_elements(e, _row(first), bulk.first_element(e, _row(first)), choose)

    return emit


def _row(value: Value) -> Array:
    if len(_array(value).spans) != 1:
        raise Refusal(f"expected a 1-D array, not {describe(value)}; call the array's own method")
    return _array(value)


def _sum(e: Emitter, items: Value, /) -> Value:
    def add(x: Value, y: Value) -> Value:
        return apply_operator(e, lambda a, b: a + b, np.add, [x, y])

    if isinstance(items, tuple):
        return reduce(add, (Const(0), *items))
    kind = promote(INT, _row(items).kind)
    return bulk.fold_elements(e, _row(items), cast(e, Const(0), kind), add, simd=not kind.is_float)


def _print(e: Emitter, /, *items: Value, sep: Value = NONE, end: Value = NONE) -> Value:
    """The op holds a template, in which {c} stands for a number whose dtype has the character c."""
    operands = []

    def spell(item: Value, text: Callable[[Any], str]) -> str:
        if isinstance(item, Const):
            return text(item.value).replace("{", "{{").replace("}", "}}")
        if isinstance(item, tuple):
            return f"({', '.join(spell(part, repr) for part in item)}{',' * (len(item) == 1)})"
        number = scalar(e, item)
        operands.append(number.ir)
        return (
            f"{{{number.kind.dtype.char}{'!r' if text is repr and not number.kind.weak else ''}}}"
        )

    def option(given: Value, default: str) -> str:
        if not isinstance(given, Const) or not isinstance(given.value, str | None):
            raise Refusal("sep and end must be constant strings")
        return default if given.value is None else spell(given, str)

    template = option(sep, " ").join(spell(item, str) for item in items) + option(end, "\n")
    e.add("vecir.print", operands, [], {"template": quoted(template)})
    return NONE


# The math module, which works on Python's floats and ints.


def _on(kind: Kind, ufunc: np.ufunc) -> Implementation:
    def emit(e: Emitter, /, *args: Value) -> Value:
        return as_python(apply_ufunc(e, ufunc, [cast(e, arg, Kind(kind.dtype)) for arg in args]))

    return emit


def _math_op(name: str) -> Implementation:
    return lambda e, x, /: Scalar(FLOAT, e.op(name, convert(e, x, FLOAT)))


def _log(e: Emitter, x: Value, base: Value | None = None, /) -> Value:
    natural = _on(FLOAT, np.log)
    return (
        natural(e, x) if base is None else _on(FLOAT, np.divide)(e, natural(e, x), natural(e, base))
    )


def _ldexp(e: Emitter, x: Value, exponent: Value, /) -> Value:
    return as_python(
        apply_ufunc(
            e, np.ldexp, [cast(e, x, Kind(FLOAT.dtype)), cast(e, exponent, Kind(INT.dtype))]
        )
    )


def _frexp(e: Emitter, x: Value, /) -> Value:
    parts = apply_ufunc(e, np.frexp, [cast(e, x, Kind(FLOAT.dtype))])
    assert isinstance(parts, tuple)
    return cast(e, parts[0], FLOAT), cast(e, parts[1], INT)


def _chained(step: Implementation) -> Implementation:
    return lambda e, x, y, /, *more: reduce(partial(step, e), more, step(e, x, y))


# NumPy.


def _dtype(given: Value, default: Kind) -> Kind:
    if not isinstance(given, Const):
        raise Refusal(
            f"a dtype must be a constant, such as np.float32 or a.dtype, not {describe(given)}"
        )
    return default if given.value is None else numpy_kind(given.value)


def _new(e: Emitter, shape: Value, kind: Kind, fill: Value | None) -> Value:
    sizes = [to_index(e, size) for size in (shape if isinstance(shape, tuple) else [shape])]
    array = bulk.allocate(e, kind, sizes, will_be_filled=fill is not None)
    if fill is not None:
        bulk.assign(e, array, fill)
    return array


def _maker(fill: Value | None) -> Implementation:
    return lambda e, shape, dtype=NONE: _new(e, shape, _dtype(dtype, Kind(FLOAT.dtype)), fill)


def _full(e: Emitter, shape: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    return _new(e, shape, _dtype(dtype, Kind(kind_of(fill_value).dtype)), fill_value)


def _full_like(e: Emitter, a: Value, fill_value: Value | None, dtype: Value = NONE) -> Value:
    return _new(e, shape_of(e, _array(a)), _dtype(dtype, _array(a).kind), fill_value)


def _maker_like(fill: Value | None) -> Implementation:
    return lambda e, a, dtype=NONE: _full_like(e, a, fill, dtype)


def _fill(e: Emitter, array: Value, value: Value, /) -> Value:
    bulk.assign(e, _array(array), cast(e, value, _array(array).kind))
    return NONE


def _clip(e: Emitter, a: Value, a_min: Value, a_max: Value) -> Value:
    a = cast(e, a, Kind(kind_of(a).dtype))
    for ufunc, relation, limit in ((np.maximum, "gt", a_min), (np.minimum, "lt", a_max)):
        if is_none(limit):
            continue
        is_float = promote(kind_of(a), kind_of(limit)).is_float
        a = apply_ufunc(e, ufunc, [a, limit]) if is_float else choose_extreme(e, relation, a, limit)
    return a


def _where(e: Emitter, condition: Value, x: Value, y: Value, /) -> Value:
    kind = Kind(promote(kind_of(x), kind_of(y)).dtype)
    return Scalar(
        kind, e.select(convert(e, condition, BOOL), convert(e, x, kind), convert(e, y, kind))
    )


def _numpy_round(e: Emitter, a: Value, decimals: Value | None = None) -> Value:
    """NumPy scales by a power of ten, rounds, and scales back."""
    a, digits = cast(e, a, Kind(kind_of(a).dtype)), known_int(decimals or Const(0))
    if digits is None or abs(digits) > MOST_EXACT_POWER_OF_TEN:
        raise Refusal(
            f"the number of digits must be a constant within {MOST_EXACT_POWER_OF_TEN} of 0"
        )
    if kind_of(a).is_integer and digits >= 0:
        return a
    if digits == 0:
        return apply_ufunc(e, np.rint, [a])
    if not kind_of(a).is_float:
        raise Refusal(
            f"cannot round {describe(a)} to {digits} digits; convert it with np.float64()"
        )
    scale = Const(10.0 ** abs(digits))
    there, back = (np.multiply, np.divide) if digits > 0 else (np.divide, np.multiply)
    whole = apply_ufunc(e, np.rint, [apply_ufunc(e, there, [a, scale])])
    return apply_ufunc(e, back, [whole, scale])


def _round(e: Emitter, number: Value, ndigits: Value = NONE) -> Value:
    if is_none(ndigits):
        return _rounded(np.rint)(e, number)
    if kind_of(number).weak:
        raise Refusal("Python rounds its own numbers through decimal text; use np.round here")
    return _numpy_round(e, number, ndigits)


def _constant_call(function: Callable[[Any], Any]) -> Implementation:
    def emit(e: Emitter, dtype: Value, /) -> Value:
        try:
            return Const(function(_dtype(dtype, FLOAT).dtype))
        except ValueError as error:
            raise Refusal(str(error)) from None

    return emit


METHODS: dict[str, Implementation] = {
    "copy": lambda e, a, /: bulk.copy(e, _array(a)),
    "fill": _fill,
    "sum": lambda e, a, /: bulk.total(e, _array(a)),
    "min": lambda e, a, /: bulk.extreme(e, _array(a), np.minimum),
    "max": lambda e, a, /: bulk.extreme(e, _array(a), np.maximum),
}

_MATH_AS_NUMPY = (
    "sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh "
    "tanh asinh acosh atanh pow fabs fmod copysign degrees radians isnan isinf isfinite modf "
    "nextafter"
)

FUNCTIONS: dict[Any, Implementation] = {
    len: _len,
    ord: _ord,
    int: _int,
    float: _float,
    bool: lambda e, x, /: truth(e, x),
    abs: lambda e, x, /: apply_operator(e, abs, np.absolute, [x]),
    pow: lambda e, base, exp: apply_operator(e, pow, np.power, [base, exp]),
    divmod: lambda e, x, y, /: apply_operator(e, divmod, np.divmod, [x, y]),
    round: _round,
    min: _extreme("lt"),
    max: _extreme("gt"),
    sum: _sum,
    print: _print,
    **{
        getattr(math, name): _on(FLOAT, getattr(np, name))
        for name in _MATH_AS_NUMPY.split()
        if hasattr(math, name)
    },
    math.floor: _rounded(np.floor),
    math.ceil: _rounded(np.ceil),
    math.trunc: _rounded(np.trunc),
    math.log: _log,
    math.erf: _math_op("math.erf"),
    math.erfc: _math_op("math.erfc"),
    math.ldexp: _ldexp,
    math.frexp: _frexp,
    math.hypot: _chained(_on(FLOAT, np.hypot)),
    math.gcd: _chained(_on(INT, np.gcd)),
    math.lcm: _chained(_on(INT, np.lcm)),
    np.empty: _maker(None),
    np.zeros: _maker(None),
    np.ones: _maker(Const(1)),
    np.full: _full,
    np.empty_like: _maker_like(None),
    np.zeros_like: _maker_like(None),
    np.ones_like: _maker_like(Const(1)),
    np.full_like: _full_like,
    np.clip: _clip,
    np.where: _where,
    np.round: _numpy_round,
    **{function: _constant_call(function) for function in (np.dtype, np.iinfo, np.finfo)},
    **{getattr(np, name): METHODS[name] for name in ("copy", "sum", "min", "max")},
}
