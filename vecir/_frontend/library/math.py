"""The module `math`, which works on Python's floats and ints."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial, reduce, wraps
from typing import Any

import numpy as np

from ..arithmetic import ufuncs
from ..emitter import Emitter
from ..kinds import FLOAT, FLOAT64, INT64, Kind, python_kind
from ..registry import FUNCTIONS, Implementation, call_with, implements, in_python
from ..signals import Refusal
from ..values.base import Value
from ..values.mixed import by_case
from ..values.numbers import Number, Scalar
from .builtins import rounded

_AS_NUMPY = (
    "sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh "
    "tanh asinh acosh atanh pow fabs fmod copysign degrees radians isnan isinf isfinite modf "
    "nextafter frexp"
)


def _argument(e: Emitter, value: Value, kind: Kind) -> Number:
    def convert(number: Number) -> Value:
        if number.kind.is_float and not kind.is_float:
            raise Refusal(f"expected an integer, not {number.describe()}", TypeError)
        return number.cast(e, kind)

    number = value.number(e)
    return (convert(number) if kind.is_float else by_case(e, convert, number)).number(e)


def _on(ufunc: np.ufunc, *kinds: Kind) -> Implementation:
    """The last of `kinds` stands for all further arguments."""

    def emit(e: Emitter, /, *args: Value) -> Value:
        if len(args) != ufunc.nin:
            raise Refusal(f"this takes {ufunc.nin} argument{'s' * (ufunc.nin > 1)} here")
        numbers = [_argument(e, arg, kinds[min(n, len(kinds) - 1)]) for n, arg in enumerate(args)]
        result = ufuncs.apply(e, ufunc, numbers)
        parts = [part.number(e) for part in (result.unpack(e, 2) if ufunc.nout > 1 else [result])]
        return ufuncs.as_results([part.cast(e, python_kind(part.kind)) for part in parts])

    return emit


def _math_op(name: str, **attributes: str) -> Implementation:
    return lambda e, x, /: Scalar(
        FLOAT, e.add(name, [x.number(e).convert(e, FLOAT)], [], attributes)[0]
    )


def _log(e: Emitter, x: Value, base: Value | None = None, /) -> Value:
    natural = partial(_on(np.log, FLOAT64), e)
    return natural(x) if base is None else _on(np.divide, FLOAT64)(e, natural(x), natural(base))


def _chained(step: Implementation) -> Implementation:
    return lambda e, x, y, /, *more: reduce(partial(step, e), more, step(e, x, y))


def _folding(function: Callable[..., Any], implementation: Implementation) -> Implementation:
    @wraps(implementation)
    def emit(e: Emitter, /, *args: Value) -> Value:
        return ufuncs.fold(function, args) or call_with(
            e, function.__name__, implementation, args, {}
        )

    return emit


_IMPLEMENTATIONS: dict[Callable[..., Any], Implementation] = {
    **{
        getattr(math, name): _on(getattr(np, name), FLOAT64)
        for name in _AS_NUMPY.split()
        if hasattr(math, name)
    },
    math.floor: rounded(math.floor, np.floor),
    math.ceil: rounded(math.ceil, np.ceil),
    math.trunc: rounded(math.trunc, np.trunc),
    math.log: _log,
    math.erf: _math_op("math.erf"),
    math.erfc: _math_op("math.erfc"),
    math.gamma: _math_op("vecir.gamma"),
    math.lgamma: _math_op("vecir.gamma", log="unit"),
    math.ldexp: _on(np.ldexp, FLOAT64, INT64),
    math.hypot: _chained(_on(np.hypot, FLOAT64)),
    math.gcd: _chained(_on(np.gcd, INT64)),
    math.lcm: _chained(_on(np.lcm, INT64)),
}
FUNCTIONS.update(
    {function: _folding(function, emit) for function, emit in _IMPLEMENTATIONS.items()}
)


@implements(math.isclose)
@in_python
def _is_close(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> Any:
    x, y = float(a), float(b)
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    allowed = max(float(rel_tol) * max(abs(x), abs(y)), float(abs_tol))
    return x == y or (not math.isinf(x) and not math.isinf(y) and abs(x - y) <= allowed)
