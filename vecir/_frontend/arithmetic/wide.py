"""Division and shifts of a constant beyond 64 bits, for which wrapping it first would be wrong."""

from __future__ import annotations

from ..emitter import Emitter, Ir
from ..kinds import INT
from ..signals import Refusal

MOST_BITS = 128


def divmod_by_wide(e: Emitter, x: Ir, divisor: int) -> tuple[Ir, Ir]:
    """The quotient is 0 or -1."""
    signs_differ = e.compare("slt" if divisor > 0 else "sgt", x, 0)
    quotient = e.select(signs_differ, e.integer(-1, INT), e.integer(0, INT))
    return quotient, e.select(signs_differ, e.with_int("arith.addi", x, divisor), x)


def _require_narrow(constant: int) -> None:
    if constant.bit_length() >= MOST_BITS:
        raise Refusal(f"a constant that is divided or shifted must be below 2**{MOST_BITS - 1}")


def divmod_of_wide(e: Emitter, dividend: int, y: Ir) -> tuple[Ir, Ir]:
    """Long division of the magnitudes: the leading 64 bits at once, and then bit by bit."""
    _require_narrow(dividend)
    e.check(e.compare("ne", y, 0), ZeroDivisionError, "integer division or modulo by zero")
    size, divisor = abs(dividend), e.op("math.absi", y)
    spare = size.bit_length() - 64
    head = e.integer(size >> spare, INT)
    quotient, rest = e.op("arith.divui", head, divisor), e.op("arith.remui", head, divisor)
    for bit in reversed(range(spare)):
        rest = e.with_int("arith.ori", e.with_int("arith.shli", rest, 1), size >> bit & 1)
        goes_in = e.compare("uge", rest, divisor)
        rest = e.select(goes_in, e.op("arith.subi", rest, divisor), rest)
        doubled = e.with_int("arith.shli", quotient, 1)
        quotient = e.op("arith.ori", doubled, e.op("arith.extui", goes_in, to=INT))
    rounded_up = e.op("arith.addi", quotient, e.op("arith.extui", e.compare("ne", rest, 0), to=INT))
    negated = e.op("arith.subi", e.integer(0, INT), rounded_up)
    quotient = e.select(e.compare("slt" if dividend > 0 else "sgt", y, 0), negated, quotient)
    return quotient, e.op("arith.subi", e.integer(dividend, INT), e.op("arith.muli", quotient, y))


def shift_wide_right(e: Emitter, constant: int, count: Ir) -> Ir:
    _require_narrow(constant)
    low, high = e.integer(constant, INT), e.integer(constant >> 64, INT)
    within = e.with_int("arith.andi", count, 63)
    carried = e.op(
        "arith.shli", e.integer(constant >> 64 << 1, INT), e.with_int("arith.xori", within, 63)
    )
    near = e.op("arith.ori", carried, e.op("arith.shrui", low, within))
    beyond = e.with_int("arith.minui", e.with_int("arith.addi", count, -64), 63)
    return e.select(e.compare("ult", count, 64), near, e.op("arith.shrsi", high, beyond))
