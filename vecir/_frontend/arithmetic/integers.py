"""NumPy's ufuncs on integers and booleans. The operands have the result's type already."""

from __future__ import annotations

from collections.abc import Callable

from ..emitter import Emitter, Ir
from ..kinds import Kind, numpy_kind

# What NumPy calls a loop: the code of one ufunc for one dtype. Here it emits a single element.
DtypeLoop = Callable[..., Ir | tuple[Ir, ...]]


def _plain(signed: str, unsigned: str = "", boolean: str = "") -> DtypeLoop:
    def emit(e: Emitter, kind: Kind, *operands: Ir) -> Ir:
        name = boolean if kind.is_bool else signed if kind.is_signed else unsigned
        return e.op(f"arith.{name or signed}", *operands)

    return emit


def _same(e: Emitter, kind: Kind, x: Ir) -> Ir:
    return x


def _negative(e: Emitter, kind: Kind, x: Ir) -> Ir:
    return e.op("arith.subi", e.integer(0, kind), x)


def _absolute(e: Emitter, kind: Kind, x: Ir) -> Ir:
    return e.op("math.absi", x) if kind.is_signed else x


def _sign(e: Emitter, kind: Kind, x: Ir) -> Ir:
    if not kind.is_signed:
        return e.with_int("arith.minui", x, 1)
    return e.with_int("arith.maxsi", e.with_int("arith.minsi", x, 1), -1)


def _divmod(
    e: Emitter, kind: Kind, x: Ir, y: Ir, divide: str = "arith.floordivsi"
) -> tuple[Ir, Ir]:
    is_valid, zero = e.compare("ne", y, 0), e.integer(0, kind)
    if e.is_on_arrays:
        x, y = e.select(is_valid, x, zero), e.select(is_valid, y, e.integer(1, kind))
    elif not e.known(y):
        e.check(is_valid, ZeroDivisionError, "integer division or modulo by zero")
    if not kind.is_signed:
        quotient = e.op("arith.divui", x, y)
    else:
        # The least integer over -1 would trap.
        negates = e.compare("eq", y, -1)
        quotient = e.op(divide, x, e.select(negates, e.integer(1, kind), y))
        quotient = e.select(negates, _negative(e, kind, x), quotient)
    return quotient, e.op("arith.subi", x, e.op("arith.muli", quotient, y))


def _shift_out(name: str) -> DtypeLoop:
    """A count that is negative, or as large as the width, shifts every bit out."""

    def emit(e: Emitter, kind: Kind, x: Ir, count: Ir) -> Ir:
        return e.select(
            e.compare("ult", count, kind.bits), e.op(name, x, count), e.integer(0, kind)
        )

    return emit


def _right_shift(e: Emitter, kind: Kind, x: Ir, count: Ir) -> Ir | tuple[Ir, ...]:
    if kind.is_signed:
        return e.op("arith.shrsi", x, e.with_int("arith.minui", count, kind.bits - 1))
    return _shift_out("arith.shrui")(e, kind, x, count)


def _power(e: Emitter, kind: Kind, base: Ir, exponent: Ir) -> Ir:
    known = e.known(exponent)
    if kind.is_signed and (known is None or known < 0):
        e.check(
            e.compare("sge", exponent, 0),
            ValueError,
            "an integer to a negative power is no integer; use a float",
        )

    def square_and_multiply(result: Ir, square: Ir, rest: Ir) -> list[Ir]:
        is_odd = e.compare("ne", e.with_int("arith.andi", rest, 1), 0)
        result = e.select(is_odd, e.op("arith.muli", result, square), result)
        return [result, e.op("arith.muli", square, square), e.with_int("arith.shrui", rest, 1)]

    state = [e.integer(1, kind), base, exponent]
    return e.while_loop(state, lambda _, __, rest: e.compare("ne", rest, 0), square_and_multiply)[0]


def _gcd(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
    state = [_absolute(e, kind, x), _absolute(e, kind, y)]
    return e.while_loop(
        state, lambda _, b: e.compare("ne", b, 0), lambda a, b: [b, e.op("arith.remui", a, b)]
    )[0]


def _lcm(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
    divisor = e.with_int("arith.maxui", _gcd(e, kind, x, y), 1)
    return e.op(
        "arith.muli", e.op("arith.divui", _absolute(e, kind, x), divisor), _absolute(e, kind, y)
    )


def _bit_count(e: Emitter, kind: Kind, x: Ir) -> Ir:
    count = e.op("math.ctpop", _absolute(e, kind, x))
    return count if kind.bits == 8 else e.op("arith.trunci", count, to=numpy_kind("uint8"))


LOOPS: dict[str, DtypeLoop] = {
    "add": _plain("addi", boolean="ori"),
    "subtract": _plain("subi"),
    "multiply": _plain("muli", boolean="andi"),
    "square": lambda e, kind, x: e.op("arith.muli", x, x),
    "divmod": _divmod,
    "floor_divide": lambda e, kind, x, y: _divmod(e, kind, x, y)[0],
    "remainder": lambda e, kind, x, y: _divmod(e, kind, x, y)[1],
    "fmod": lambda e, kind, x, y: _divmod(e, kind, x, y, "arith.divsi")[1],
    "reciprocal": lambda e, kind, x: _divmod(e, kind, e.integer(1, kind), x, "arith.divsi")[0],
    "power": _power,
    "gcd": _gcd,
    "lcm": _lcm,
    "negative": _negative,
    "absolute": _absolute,
    "sign": _sign,
    "bitwise_and": _plain("andi"),
    "bitwise_or": _plain("ori"),
    "bitwise_xor": _plain("xori"),
    "invert": lambda e, kind, x: e.invert(x),
    "bitwise_count": _bit_count,
    "left_shift": _shift_out("arith.shli"),
    "right_shift": _right_shift,
    **dict.fromkeys(["minimum", "fmin"], _plain("minsi", "minui", "andi")),
    **dict.fromkeys(["maximum", "fmax"], _plain("maxsi", "maxui", "ori")),
    **dict.fromkeys(["positive", "conjugate", "floor", "ceil", "trunc"], _same),
    **dict.fromkeys(["isnan", "isinf"], lambda e, kind, x: e.bit(False)),
    "isfinite": lambda e, kind, x: e.bit(True),
}
