"""NumPy's datetime64 and timedelta64: counts of a unit, of which the least stands for NaT."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from ..emitter import Emitter, Ir
from ..kinds import FLOAT64, INT64, NOT_A_TIME, Kind, numpy_kind
from ..signals import Refusal
from . import integers

# It takes the kinds of the operands, since those tell its meanings apart.
TimeLoop = Callable[..., Ir | tuple[Ir, ...]]

YEAR = Fraction(146_097 * 86_400, 400)
SECONDS: dict[str, Fraction | int] = {
    **{"Y": YEAR, "M": YEAR / 12, "W": 604_800, "D": 86_400, "h": 3_600, "m": 60},
    **{f"{prefix}s": Fraction(1, 1000**power) for power, prefix in enumerate(["", *"munpfa"])},
}
DAYS, MONTHS = numpy_kind("M8[D]"), numpy_kind("M8[M]")

# The calendar counts years from 1 March of the year 0, so that a leap day comes last.
EPOCH_DAY, EPOCH_MONTH, DAYS_IN_400_YEARS = 719_468, 1970 * 12 - 2, 146_097


def is_nat(e: Emitter, time: Ir) -> Ir:
    return e.compare("eq", time, NOT_A_TIME)


def _any_nat(e: Emitter, *times: Ir) -> Ir:
    return reduce(lambda a, b: e.op("arith.ori", a, b), [is_nat(e, time) for time in times])


def _nat_if(e: Emitter, condition: Ir, time: Ir) -> Ir:
    return e.select(condition, e.integer(NOT_A_TIME, INT64), time)


def from_float(e: Emitter, real: Ir) -> Ir:
    is_beyond = e.compare("uge", e.op("math.absf", real), 2**63)
    return _nat_if(e, is_beyond, e.op("arith.fptosi", real, to=INT64))


def relate(e: Emitter, relation: str, x: Ir, y: Ir) -> Ir:
    holds = e.compare(relation if relation in ("eq", "ne") else f"s{relation}", x, y)
    return e.select(_any_nat(e, x, y), e.bit(relation == "ne"), holds)


# Units.


def _floor_sum(e: Emitter, x: Ir, *factors: Fraction | int, plus: int = 0) -> Ir:
    """The sum of x times each factor. The size of each term is rounded down."""
    total = e.integer(plus, INT64)
    for factor in map(Fraction, factors):
        term = e.with_int("arith.muli", x, abs(factor.numerator))
        term = e.with_int("arith.floordivsi", term, factor.denominator)
        total = e.op("arith.addi" if factor > 0 else "arith.subi", total, term)
    return total


def _days_before(e: Emitter, year: Ir) -> Ir:
    return _floor_sum(e, year, 365, Fraction(1, 4), Fraction(-1, 100), Fraction(1, 400))


def _first_day_of(e: Emitter, months: Ir) -> Ir:
    months = e.with_int("arith.addi", months, EPOCH_MONTH)
    year = _floor_sum(e, months, Fraction(1, 12))
    month = e.op("arith.addi", months, _floor_sum(e, year, -12))
    # Five months from March on have 153 days, and so do the next five.
    day = _floor_sum(e, _floor_sum(e, month, 153, plus=2), Fraction(1, 5), plus=-EPOCH_DAY)
    return e.op("arith.addi", _days_before(e, year), day)


def _month_of(e: Emitter, days: Ir) -> Ir:
    days = e.with_int("arith.addi", days, EPOCH_DAY)
    # The mean length of a year leads to the right one or the next.
    year = _floor_sum(e, e.with_int("arith.addi", days, 2), Fraction(400, DAYS_IN_400_YEARS))
    is_late = e.compare("sgt", _days_before(e, year), days)
    year = e.select(is_late, e.with_int("arith.subi", year, 1), year)
    day = e.op("arith.subi", days, _days_before(e, year))
    month = _floor_sum(e, _floor_sum(e, day, 5, plus=2), Fraction(1, 153), plus=-EPOCH_MONTH)
    return e.op("arith.addi", _floor_sum(e, year, 12), month)


def _unit(kind: Kind) -> str:
    return np.datetime_data(kind.dtype)[0]


def _rescaled(e: Emitter, count: Ir, source: Kind, target: Kind) -> Ir:
    old, new = (SECONDS[_unit(k)] * np.datetime_data(k.dtype)[1] for k in (source, target))
    factor = Fraction(old) / new
    if max(factor.numerator, factor.denominator) >= 2**63:
        raise Refusal(f"the units of {source} and {target} lie too far apart", OverflowError)
    return _floor_sum(e, count, factor)


def in_unit(e: Emitter, time: Ir, source: Kind, target: Kind) -> Ir:
    if source == target or _unit(source) == "generic":
        return time
    if source.dtype.kind != target.dtype.kind or _unit(target) == "generic":
        raise Refusal(f"cannot convert {source} to {target}; give a unit of the same type")
    from_calendar, to_calendar = (
        k.dtype.kind == "M" and _unit(k) in ("Y", "M") for k in (source, target)
    )
    count = time
    if from_calendar and not to_calendar:
        count, source = _first_day_of(e, _rescaled(e, count, source, MONTHS)), DAYS
    elif to_calendar and not from_calendar:
        count, source = _month_of(e, _rescaled(e, count, source, DAYS)), MONTHS
    return _nat_if(e, is_nat(e, time), _rescaled(e, count, source, target))


# The ufuncs.


def _on_counts(name: str) -> TimeLoop:
    def emit(e: Emitter, kinds: Sequence[Kind], *operands: Ir) -> Ir:
        result = integers.LOOPS[name](e, INT64, *operands)
        assert isinstance(result, Ir)
        times = [x for x, kind in zip(operands, kinds, strict=False) if kind.is_time]
        return _nat_if(e, _any_nat(e, *times), result)

    return emit


def _ignoring_nat(name: str) -> TimeLoop:
    def emit(e: Emitter, kinds: Sequence[Kind], x: Ir, y: Ir) -> Ir:
        return e.select(is_nat(e, x), y, e.select(is_nat(e, y), x, e.op(name, x, y)))

    return emit


def _as_float(e: Emitter, kind: Kind, x: Ir) -> Ir:
    if kind.is_float:
        return x
    return e.select(is_nat(e, x), e.number(math.nan, FLOAT64), e.op("arith.sitofp", x, to=FLOAT64))


def _in_floats(e: Emitter, name: str, kinds: Sequence[Kind], x: Ir, y: Ir) -> Ir:
    result = e.op(name, _as_float(e, kinds[0], x), _as_float(e, kinds[1], y))
    return from_float(e, result) if kinds[-1].is_time else result


def _multiply(e: Emitter, kinds: Sequence[Kind], x: Ir, y: Ir) -> Ir | tuple[Ir, ...]:
    if any(kind.is_float for kind in kinds):
        return _in_floats(e, "arith.mulf", kinds, x, y)
    return _on_counts("multiply")(e, kinds, x, y)


def _divide(e: Emitter, kinds: Sequence[Kind], x: Ir, y: Ir) -> Ir:
    """A duration over an integer is rounded towards zero, also by `//`."""
    if not kinds[1].is_integer:
        return _in_floats(e, "arith.divf", kinds, x, y)
    fails = e.op("arith.ori", is_nat(e, x), e.compare("eq", y, 0))
    return _nat_if(e, fails, e.op("arith.divsi", x, e.select(fails, e.integer(1, INT64), y)))


def _divmod(e: Emitter, kinds: Sequence[Kind], x: Ir, y: Ir) -> tuple[Ir, Ir]:
    fails = e.op("arith.ori", _any_nat(e, x, y), e.compare("eq", y, 0))
    quotient = e.op("arith.floordivsi", x, e.select(fails, e.integer(1, INT64), y))
    remainder = e.op("arith.subi", x, e.op("arith.muli", quotient, y))
    return e.select(fails, e.integer(0, INT64), quotient), _nat_if(e, fails, remainder)


def _floor_divide(e: Emitter, kinds: Sequence[Kind], x: Ir, y: Ir) -> Ir:
    return _divmod(e, kinds, x, y)[0] if kinds[1].is_time else _divide(e, kinds, x, y)


LOOPS: dict[str, TimeLoop] = {
    "multiply": _multiply,
    "divide": _divide,
    "floor_divide": _floor_divide,
    "divmod": _divmod,
    "remainder": lambda e, kinds, x, y: _divmod(e, kinds, x, y)[1],
    "fmin": _ignoring_nat("arith.minsi"),
    "fmax": _ignoring_nat("arith.maxsi"),
    "isfinite": lambda e, kinds, x: e.invert(is_nat(e, x)),
    "isinf": lambda e, kinds, x: e.bit(False),
    **dict.fromkeys(["isnat", "isnan"], lambda e, kinds, x: is_nat(e, x)),
    **{
        name: _on_counts(name)
        for name in "add subtract negative positive absolute minimum maximum".split()
    },
}
