"""Conversions between scalar types, as NumPy 2 makes them."""

from __future__ import annotations

from ..emitter import Emitter, Ir
from ..kinds import FLOAT32, FLOAT64, INT, INT32, INT64, Kind
from ..signals import Refusal
from . import times


def resize(e: Emitter, bits: Ir, source: Kind, target: Kind) -> Ir:
    if source.bits == target.bits:
        return bits
    extend = "arith.extsi" if source.is_signed else "arith.extui"
    return e.op("arith.trunci" if target.bits < source.bits else extend, bits, to=target)


def _truncate_float(e: Emitter, real: Ir, target: Kind) -> Ir:
    """Through a signed type that holds all of `target`, so that negative values wrap as in C."""
    if target.bits == 64 and not target.is_signed:
        signed, unsigned = (e.op(name, real, to=INT64) for name in ("arith.fptosi", "arith.fptoui"))
        return e.select(e.compare("olt", real, 0), signed, unsigned)
    wide = INT32 if target.bits + (not target.is_signed) <= 32 else INT64
    return resize(e, e.op("arith.fptosi", real, to=wide), wide, target)


def _beyond_reals(e: Emitter, value: Ir, source: Kind, target: Kind) -> Ir:
    if source.dtype == target.dtype:
        return value
    if source.is_record or target.is_record:
        raise Refusal(f"cannot convert {source} to {target}; convert field by field", TypeError)
    if source.is_time and target.is_time:
        return times.in_unit(e, value, source, target)
    if source.is_time:
        return astype(e, value, INT64, target)
    if target.word:
        parts = [astype(e, x, source.word or source, target.word) for x in e.words(value)]
        return e.row([*parts, e.number(0, target.word)][:2])
    if source.word and target.is_bool:
        return e.op("arith.ori", *(e.compare("une", part, 0) for part in e.words(value)))
    if source.word:
        e.warn(f"converting {source} to {target} discards the imaginary part; take .real first")
        return astype(e, e.words(value)[0], source.word, target)
    if source.is_float:
        return times.from_float(e, astype(e, value, source, FLOAT64))
    return resize(e, value, source, INT64)


def astype(e: Emitter, value: Ir, source: Kind, target: Kind) -> Ir:
    """What `ndarray.astype` gives, which never raises."""
    if not source.is_real or not target.is_real:
        return _beyond_reals(e, value, source, target)
    if target.is_bool:
        return value if source.is_bool else e.compare("une" if source.is_float else "ne", value, 0)
    if source.is_float and target.is_float:
        change = "arith.truncf" if target.bits < source.bits else "arith.extf"
        return value if source.bits == target.bits else e.op(change, value, to=target)
    if source.is_float:
        return _truncate_float(e, value, target)
    if target.is_float:
        return e.op("arith.sitofp" if source.is_signed else "arith.uitofp", value, to=target)
    return resize(e, value, source, target)


def float_to_int(e: Emitter, value: Ir, source: Kind) -> Ir:
    """Python's `int`, for results that fit in 64 bits."""
    kind = source if source.bits > 16 else FLOAT32
    real = astype(e, value, source, kind)

    def check_range() -> list[Ir]:
        e.check(e.compare("oeq", real, real), ValueError, "cannot convert float NaN to integer")
        above, below = e.compare("oge", real, -(2**63)), e.compare("olt", real, 2**63)
        e.check(
            e.op("arith.andi", above, below),
            OverflowError,
            "cannot convert this float to a 64-bit integer",
        )
        return []

    if e.boundscheck:
        # One test serves for both checks, and lowering needs the same one to convert in 32 bits.
        is_large = e.compare("uge", e.op("math.absf", real), 2**31)
        e.add("scf.if", [is_large], [], {"vecir.cold": "unit"}, [e.region([], check_range)])
    return e.op("arith.fptosi", real, to=INT)


def check_fit(e: Emitter, integer: Ir, target: Kind) -> None:
    """Raises if a Python int is outside an integer type."""
    if not e.boundscheck or target.strong == INT64:
        return
    if target.bits == 64:
        holds = e.compare("sge", integer, 0)
    else:
        shifted = e.with_int("arith.addi", integer, -target.exact_integers.low)
        holds = e.compare("ult", shifted, 1 << target.bits)
    e.check(holds, OverflowError, f"Python integer {{}} out of bounds for {target.dtype}", integer)
