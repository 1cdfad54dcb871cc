"""The parts of complex numbers, and the module `cmath`."""

from __future__ import annotations

import cmath
import math
from typing import Any

import numpy as np

from ..arithmetic import ufuncs
from ..arrays.assignment import as_array
from ..arrays.elementwise import apply_ufunc
from ..arrays.expression import FREE, lazy
from ..arrays.records import part_of
from ..arrays.views import Array
from ..emitter import Emitter
from ..kinds import COMPLEX, COMPLEX128, FLOAT, INT, python_kind
from ..registry import FUNCTIONS, Implementation, attribute, implements, in_python, method
from ..values.base import Value
from ..values.numbers import FALSE, Literal, Number, Scalar


def _part_of_number(e: Emitter, x: Number, is_imaginary: bool) -> Number:
    kind = INT if x.kind.weak and x.kind.is_bool else x.kind
    if kind.is_complex and kind.word:
        return Scalar(kind.word, e.words(x.convert(e, kind))[is_imaginary])
    return Scalar(kind, e.number(0, kind)) if is_imaginary else x.cast(e, kind)


def _part(is_imaginary: bool) -> Implementation:
    def emit(e: Emitter, val: Value) -> Value:
        if isinstance(val, Number):
            return _part_of_number(e, val, is_imaginary)
        array = as_array(e, val)
        word = array.kind.word if array.kind.is_complex else None
        if word is None and not is_imaginary:
            return array
        if word:
            return part_of(e, array, word.dtype, word.dtype.itemsize * is_imaginary)
        zero = Scalar(array.kind, e.number(0, array.kind))
        return lazy(e, array.kind, array.sizes, lambda _: zero, cost=FREE)

    return emit


for _name in ("real", "imag"):
    for _owner in (Number, Array):
        attribute(_owner, _name)(implements(getattr(np, _name))(_part(_name == "imag")))


@method(Number, "conjugate")
@method(Number, "conj")
@method(Array, "conjugate")
@method(Array, "conj")
def _conjugate(e: Emitter, x: Number | Array) -> Value:
    if not x.kind.is_complex:
        return x
    result = apply_ufunc(e, np.conjugate, [x])
    return result.cast(e, x.kind) if isinstance(result, Number) else result


@implements(complex)
def _complex(e: Emitter, real: Value = Literal(0), imag: Value | None = None) -> Value:  # noqa: B008
    given = [real] if imag is None else [real, imag]
    if folded := ufuncs.fold(complex, given):
        return folded
    if imag is None:
        return real.number(e).cast(e, COMPLEX)
    return Scalar(COMPLEX, e.row([part.number(e).convert(e, FLOAT) for part in given]))


@implements(np.angle)
@in_python
def _angle(z: Any, deg: bool = False) -> Any:
    angle = np.arctan2(np.imag(z), np.real(z))
    return angle * (180 / math.pi) if deg else angle


implements(np.iscomplexobj)(lambda e, x: Literal(as_array(e, x).kind.is_complex))
implements(np.isrealobj)(lambda e, x: Literal(not as_array(e, x).kind.is_complex))
implements(np.iscomplex)(lambda e, x: apply_ufunc(e, np.not_equal, [_part(True)(e, x), FALSE]))
implements(np.isreal)(lambda e, x: apply_ufunc(e, np.equal, [_part(True)(e, x), FALSE]))


# The module cmath.


def _as_numpy(ufunc: np.ufunc) -> Implementation:
    def emit(e: Emitter, z: Value, /) -> Value:
        result = ufuncs.apply(e, ufunc, [z.number(e).cast(e, COMPLEX128)]).number(e)
        return result.cast(e, python_kind(result.kind))

    return emit


_AS_NUMPY = (
    "sqrt exp log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh isnan isinf "
    "isfinite"
)
FUNCTIONS.update({getattr(cmath, name): _as_numpy(getattr(np, name)) for name in _AS_NUMPY.split()})


@implements(cmath.log)
@in_python
def _log(z: complex, base: complex | None = None, /) -> complex:
    natural = complex(np.log(complex(z)))
    return natural if base is None else natural / complex(np.log(complex(base)))


@implements(cmath.phase)
@in_python
def _phase(z: complex, /) -> float:
    return math.atan2(z.imag, z.real)


@implements(cmath.polar)
@in_python
def _polar(z: complex, /) -> tuple[float, float]:
    return abs(complex(z)), cmath.phase(z)


@implements(cmath.rect)
@in_python
def _rect(r: float, phi: float, /) -> complex:
    return complex(r * math.cos(phi), r * math.sin(phi))
