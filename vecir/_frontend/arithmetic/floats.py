"""NumPy's ufuncs on floats. The operands have the result's type already."""

from __future__ import annotations

import math

import numpy as np

from ..emitter import Emitter, Ir
from ..kinds import FLOAT, INT32, INT64, Kind, numpy_kind
from .casts import astype
from .integers import DtypeLoop

# These work on float16 as it is. NumPy computes the others in float32, and rounds once more.
EXACT_IN_HALF = {
    "add",
    "subtract",
    "multiply",
    "minimum",
    "maximum",
    "fmin",
    "fmax",
    "nextafter",
    "spacing",
}


def _op(name: str) -> DtypeLoop:
    return lambda e, kind, *operands: e.op(name, *operands)


def _ignoring_nan(name: str) -> DtypeLoop:
    """For scalars NumPy calls C's fmin and fmax, which do not ignore a signalling NaN."""

    def emit(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
        signals = kind.bits > 16 and not e.is_on_arrays
        return e.add(name, [x, y], [], {"vecir.signals": "unit"} if signals else {})[0]

    return emit


def _scale(factor: float) -> DtypeLoop:
    return lambda e, kind, x: e.op("arith.mulf", x, e.number(factor, kind))


def _bits_of(e: Emitter, kind: Kind, x: Ir) -> Ir:
    return e.op("arith.bitcast", x, to=numpy_kind(f"int{kind.bits}"))


def _is_nan(e: Emitter, x: Ir) -> Ir:
    return e.compare("uno", x, x)


def _sign(e: Emitter, kind: Kind, x: Ir) -> Ir:
    unit = e.op("math.copysign", e.number(1, kind), x)
    return e.select(e.compare("one", x, 0), unit, e.op("math.absf", x))


def _divmod(e: Emitter, kind: Kind, x: Ir, y: Ir) -> tuple[Ir, Ir]:
    """The remainder is exact and takes the divisor's sign; the quotient is rounded to suit it."""
    zero, one = e.number(0, kind), e.number(1, kind)
    remainder = e.op("arith.remf", x, y)
    quotient = e.op("arith.divf", e.op("arith.subf", x, remainder), y)
    signs_differ = e.op("arith.xori", e.compare("olt", y, 0), e.compare("olt", remainder, 0))
    is_exact = e.compare("oeq", remainder, 0)
    overshot = e.op("arith.andi", e.invert(is_exact), signs_differ)
    remainder = e.select(overshot, e.op("arith.addf", remainder, y), remainder)
    quotient = e.select(overshot, e.op("arith.subf", quotient, one), quotient)

    whole = e.op("math.floor", quotient)
    rounds_up = e.compare("ogt", e.op("arith.subf", quotient, whole), e.number(0.5, kind))
    whole = e.select(rounds_up, e.op("arith.addf", whole, one), whole)
    ratio = e.op("arith.divf", x, y)
    whole = e.select(e.compare("oeq", quotient, 0), e.op("math.copysign", zero, ratio), whole)
    return (
        e.select(e.compare("oeq", y, 0), ratio, whole),
        e.select(is_exact, e.op("math.copysign", zero, y), remainder),
    )


def _hypot(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
    """In float64, scaled by a power of two where the squares would leave its range."""
    x, y = (e.op("math.absf", astype(e, side, kind, FLOAT)) for side in (x, y))
    infinite = e.op("arith.ori", e.op("math.isinf", x), e.op("math.isinf", y))
    scale = e.number(1, FLOAT)
    if kind.bits == 64:
        larger = e.select(e.compare("ogt", x, y), x, y)
        for predicate, power in (("ogt", 500), ("olt", -500)):
            is_extreme = e.compare(predicate, larger, e.number(2.0**power, FLOAT))
            scale = e.select(is_extreme, e.number(2.0 ** -(power * 6 // 5), FLOAT), scale)
    x, y = e.op("arith.mulf", x, scale), e.op("arith.mulf", y, scale)
    root = e.op("math.sqrt", e.op("arith.addf", e.op("arith.mulf", x, x), e.op("arith.mulf", y, y)))
    return astype(
        e,
        e.select(infinite, e.number(math.inf, FLOAT), e.op("arith.divf", root, scale)),
        FLOAT,
        kind,
    )


def _log_of_sum(exponential: str, per_nat: float, of_two: float) -> DtypeLoop:
    def emit(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
        gap = e.op("arith.negf", e.op("math.absf", e.op("arith.subf", x, y)))
        extra = e.op(
            "arith.mulf", e.op("math.log1p", e.op(exponential, gap)), e.number(per_nat, kind)
        )
        extra = e.select(e.compare("oeq", x, y), e.number(of_two, kind), extra)
        return e.op("arith.addf", e.op("arith.maximumf", x, y), extra)

    return emit


def _heaviside(e: Emitter, kind: Kind, x: Ir, at_zero: Ir) -> Ir:
    step = e.select(e.compare("ogt", x, 0), e.number(1, kind), e.number(0, kind))
    return e.select(_is_nan(e, x), x, e.select(e.compare("oeq", x, 0), at_zero, step))


def _next_after(e: Emitter, kind: Kind, x: Ir, towards: Ir) -> Ir:
    bits = _bits_of(e, kind, x)
    grows = e.compare("eq", e.compare("ogt", towards, x), e.compare("ogt", x, 0))
    moved = e.select(grows, e.with_int("arith.addi", bits, 1), e.with_int("arith.addi", bits, -1))
    least = e.op("math.copysign", e.number(np.finfo(kind.dtype).smallest_subnormal, kind), towards)
    result = e.select(e.compare("oeq", x, 0), least, e.op("arith.bitcast", moved, to=kind))
    return e.select(e.compare("ueq", x, towards), e.select(_is_nan(e, x), x, towards), result)


def _spacing(e: Emitter, kind: Kind, x: Ir) -> Ir:
    """NumPy steps away from zero, but always upwards in float16."""
    infinity = e.number(math.inf, kind)
    if kind.bits > 16:
        infinity = e.select(e.compare("olt", x, 0), e.number(-math.inf, kind), infinity)
    step = e.op("arith.subf", _next_after(e, kind, x, infinity), x)
    return e.select(e.op("math.isinf", x), e.number(math.nan, kind), step)


def _modf(e: Emitter, kind: Kind, x: Ir) -> tuple[Ir, Ir]:
    whole = e.op("math.trunc", x)
    fraction = e.select(e.op("math.isinf", x), e.number(0, kind), e.op("arith.subf", x, whole))
    return e.op("math.copysign", fraction, x), whole


def _power_of_two(e: Emitter, exponent: Ir) -> Ir:
    biased = e.with_int("arith.addi", exponent, 1023)
    return e.op("arith.bitcast", e.with_int("arith.shli", biased, 52), to=FLOAT)


def _ldexp(e: Emitter, kind: Kind, x: Ir, exponent: Ir) -> Ir:
    """Scales the mantissa in two steps, of which only the second can round."""
    mantissa, own = _frexp(e, FLOAT, astype(e, x, kind, FLOAT))
    if exponent.type.width < 64:
        exponent = e.op("arith.extsi", exponent, to=INT64)

    def clamped(value: Ir, limit: int) -> Ir:
        return e.with_int("arith.maxsi", e.with_int("arith.minsi", value, limit), -limit)

    total = clamped(
        e.op("arith.addi", clamped(exponent, 5000), e.op("arith.extsi", own, to=INT64)), 2000
    )
    half = e.with_int("arith.shrsi", total, 1)
    for step in (half, e.op("arith.subi", total, half)):
        mantissa = e.op("arith.mulf", mantissa, _power_of_two(e, step))
    return astype(e, mantissa, FLOAT, kind)


def _frexp(e: Emitter, kind: Kind, x: Ir) -> tuple[Ir, Ir]:
    wide = astype(e, x, kind, FLOAT)
    is_tiny = e.compare("olt", e.op("math.absf", wide), e.number(2.0**-1000, FLOAT))
    bits = _bits_of(
        e, FLOAT, e.select(is_tiny, e.op("arith.mulf", wide, e.number(2.0**100, FLOAT)), wide)
    )
    field = e.op(
        "arith.trunci",
        e.with_int("arith.andi", e.with_int("arith.shrui", bits, 52), 0x7FF),
        to=INT32,
    )
    exponent = e.op(
        "arith.subi", field, e.select(is_tiny, e.integer(1122, INT32), e.integer(1022, INT32))
    )
    bits = e.with_int("arith.ori", e.with_int("arith.andi", bits, ~(0x7FF << 52)), 1022 << 52)
    mantissa = astype(e, e.op("arith.bitcast", bits, to=FLOAT), FLOAT, kind)
    is_ordinary = e.op("arith.andi", e.op("math.isfinite", x), e.compare("one", x, 0))
    return e.select(is_ordinary, mantissa, x), e.select(is_ordinary, exponent, e.integer(0, INT32))


_SAME_NAME = (
    "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh floor ceil trunc "
    "copysign isnan isinf isfinite"
)

LOOPS: dict[str, DtypeLoop] = {
    "add": _op("arith.addf"),
    "subtract": _op("arith.subf"),
    "multiply": _op("arith.mulf"),
    "divide": _op("arith.divf"),
    "fmod": _op("arith.remf"),
    "negative": _op("arith.negf"),
    "minimum": _op("arith.minimumf"),
    "maximum": _op("arith.maximumf"),
    "fmin": _ignoring_nan("arith.minnumf"),
    "fmax": _ignoring_nan("arith.maxnumf"),
    "rint": _op("math.roundeven"),
    "square": lambda e, kind, x: e.op("arith.mulf", x, x),
    "reciprocal": lambda e, kind, x: e.op("arith.divf", e.number(1, kind), x),
    "signbit": lambda e, kind, x: e.compare("slt", _bits_of(e, kind, x), 0),
    "divmod": _divmod,
    "floor_divide": lambda e, kind, x, y: _divmod(e, kind, x, y)[0],
    "remainder": lambda e, kind, x, y: _divmod(e, kind, x, y)[1],
    "sign": _sign,
    "hypot": _hypot,
    "logaddexp": _log_of_sum("math.exp", 1, math.log(2)),
    "logaddexp2": _log_of_sum("math.exp2", 1 / math.log(2), 1),
    "heaviside": _heaviside,
    "nextafter": _next_after,
    "spacing": _spacing,
    "modf": _modf,
    "ldexp": _ldexp,
    "frexp": _frexp,
    **dict.fromkeys(["absolute", "fabs"], _op("math.absf")),
    **dict.fromkeys(["power", "float_power"], _op("math.powf")),
    **dict.fromkeys(["positive", "conjugate"], lambda e, kind, x: x),
    **dict.fromkeys(["radians", "deg2rad"], _scale(math.pi / 180)),
    **dict.fromkeys(["degrees", "rad2deg"], _scale(180 / math.pi)),
    **{name: _op(f"math.{name}") for name in _SAME_NAME.split()},
    **{
        f"arc{name}": _op(f"math.a{name}")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")
    },
}
