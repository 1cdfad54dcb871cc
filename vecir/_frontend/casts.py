"""Conversions between scalar types, as NumPy 2 makes them."""

from __future__ import annotations

import numpy as np

from .emitter import Emitter
from .values import (
    BOOL,
    FLOAT,
    INT,
    Array,
    Const,
    Ir,
    Kind,
    Refusal,
    Scalar,
    Value,
    describe,
    is_number,
    kind_of,
)


def fits(number: int, kind: Kind) -> bool:
    limits = np.iinfo(kind.dtype)
    return int(limits.min) <= number <= int(limits.max)


def resize(e: Emitter, bits: Ir, source: Kind, target: Kind) -> Ir:
    if source.bits == target.bits:
        return bits
    extend = "arith.extsi" if source.is_signed else "arith.extui"
    return e.op("arith.trunci" if target.bits < source.bits else extend, bits, to=target.ir)


def _truncate_float(e: Emitter, real: Ir, target: Kind) -> Ir:
    """Through a signed type that holds all of `target`, so that negative values wrap as in C."""
    if target.bits == 64 and not target.is_signed:
        signed, unsigned = (e.op(name, real, to="i64") for name in ("arith.fptosi", "arith.fptoui"))
        return e.select(e.compare("olt", real, 0), signed, unsigned)
    wide = Kind(np.dtype(np.int32 if target.bits + (not target.is_signed) <= 32 else np.int64))
    return resize(e, e.op("arith.fptosi", real, to=wide.ir), wide, target)


def astype(e: Emitter, value: Ir, source: Kind, target: Kind) -> Ir:
    """What `ndarray.astype` gives, which never raises."""
    if target.is_bool:
        return value if source.is_bool else e.compare("une" if source.is_float else "ne", value, 0)
    if source.is_float and target.is_float:
        change = "arith.truncf" if target.bits < source.bits else "arith.extf"
        return value if source.bits == target.bits else e.op(change, value, to=target.ir)
    if source.is_float:
        return _truncate_float(e, value, target)
    if target.is_float:
        return e.op("arith.sitofp" if source.is_signed else "arith.uitofp", value, to=target.ir)
    return resize(e, value, source, target)


def float_to_int(e: Emitter, value: Scalar) -> Scalar:
    """Python's `int`, for results that fit in 64 bits."""
    kind = value.kind if value.kind.bits > 16 else Kind(np.dtype(np.float32))
    real = astype(e, value.ir, value.kind, kind)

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
    return Scalar(INT, e.op("arith.fptosi", real, to="i64"))


def _check_fit(e: Emitter, integer: Ir, target: Kind) -> None:
    if not e.boundscheck or target.dtype == np.int64:
        return
    if target.bits == 64:
        holds = e.compare("sge", integer, 0)
    else:
        shifted = e.with_int("arith.addi", integer, -int(np.iinfo(target.dtype).min))
        holds = e.compare("ult", shifted, 1 << target.bits)
    e.check(holds, OverflowError, f"Python integer {{}} out of bounds for {target.dtype}", integer)


def _constant(e: Emitter, number: float, source: Kind, target: Kind) -> Ir | None:
    """None where the conversion may raise, which is for the running kernel to do."""
    if source == INT and target.is_integer:
        if not target.weak and not fits(int(number), target) and e.boundscheck:
            e.check(
                e.integer(0, "i1"),
                OverflowError,
                f"Python integer {number} out of bounds for {target.dtype}",
            )
        return e.number(number, target)
    if source.weak and not target.is_integer:
        try:
            return e.number(bool(number) if target.is_bool else float(number), target)
        except OverflowError:
            raise Refusal("this integer is too large for a float") from None
    return None


def convert(e: Emitter, value: Value, target: Kind) -> Ir:
    """A cast, a store or a promotion. Python's numbers must fit an integer type; NumPy's wrap."""
    source = kind_of(value)
    if isinstance(value, Const):
        folded = _constant(e, value.value, source, target)
        if folded is not None:
            return folded
        value = Scalar(source, e.number(value.value, source))
    assert isinstance(value, Scalar)
    if source == FLOAT and target.is_integer:
        value, source = float_to_int(e, value), INT
    if source == INT and target.is_integer:
        _check_fit(e, value.ir, target)
    if source == INT and target.is_float:
        return astype(e, astype(e, value.ir, INT, FLOAT), FLOAT, target)
    return astype(e, value.ir, source, target)


def cast(e: Emitter, value: Value, target: Kind) -> Scalar:
    return Scalar(target, convert(e, value, target))


def scalar(e: Emitter, value: Value) -> Scalar:
    return cast(e, value, kind_of(value))


def truth(e: Emitter, value: Value) -> Scalar | Const:
    if isinstance(value, Const):
        return Const(bool(value.value))
    if isinstance(value, tuple):
        return Const(len(value) > 0)
    if isinstance(value, Array):
        raise Refusal("an array has no truth value; test an element, or its length")
    return cast(e, value, BOOL)


def to_index(e: Emitter, value: Value) -> Ir:
    """A size, bound or step. One beyond the range of index is clamped to it."""
    if not is_number(value) or kind_of(value).is_float:
        raise Refusal(f"expected an integer, not {describe(value)}; convert it with int()")
    if isinstance(value, Const):
        return e.index(max(-(2**63), min(int(value.value), 2**63 - 1)))
    wide = convert(e, value, INT)
    if kind_of(value).dtype == np.uint64:
        wide = e.with_int("arith.minui", wide, 2**63 - 1)
    return e.op("arith.index_cast", wide, to="index")


def from_index(e: Emitter, index: Ir) -> Scalar:
    return Scalar(INT, e.op("arith.index_cast", index, to="i64"))
