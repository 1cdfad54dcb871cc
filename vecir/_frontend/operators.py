"""Ufuncs and Python's operators on scalars. NumPy itself is asked for the types."""

from __future__ import annotations

import ast
import operator
import warnings
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from . import floats, integers
from .casts import astype, convert, fits, scalar
from .emitter import Emitter
from .values import (
    BOOL,
    FLOAT,
    INT,
    Const,
    Ir,
    Kind,
    Refusal,
    Scalar,
    Value,
    is_number,
    kind_of,
    known_int,
    numpy_kind,
    promote,
)

OPERATORS: dict[type[ast.AST], tuple[Callable[..., Any], np.ufunc]] = {
    ast.Add: (operator.add, np.add),
    ast.Sub: (operator.sub, np.subtract),
    ast.Mult: (operator.mul, np.multiply),
    ast.Div: (operator.truediv, np.divide),
    ast.FloorDiv: (operator.floordiv, np.floor_divide),
    ast.Mod: (operator.mod, np.remainder),
    ast.Pow: (operator.pow, np.power),
    ast.LShift: (operator.lshift, np.left_shift),
    ast.RShift: (operator.rshift, np.right_shift),
    ast.BitAnd: (operator.and_, np.bitwise_and),
    ast.BitOr: (operator.or_, np.bitwise_or),
    ast.BitXor: (operator.xor, np.bitwise_xor),
    ast.USub: (operator.neg, np.negative),
    ast.UAdd: (operator.pos, np.positive),
    ast.Invert: (operator.invert, np.invert),
    ast.Eq: (operator.eq, np.equal),
    ast.NotEq: (operator.ne, np.not_equal),
    ast.Lt: (operator.lt, np.less),
    ast.LtE: (operator.le, np.less_equal),
    ast.Gt: (operator.gt, np.greater),
    ast.GtE: (operator.ge, np.greater_equal),
}

RELATIONS = {
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}
LOGIC = {"logical_and": "arith.andi", "logical_or": "arith.ori", "logical_xor": "arith.xori"}
SINGLE, NUMPY_BOOL = numpy_kind(np.float32), numpy_kind(bool)


def fold(function: Callable[..., Any], args: Sequence[Value]) -> Value | None:
    """The result for constant numbers; None if the running kernel must give it, or raise."""
    numbers = [arg.value for arg in args if isinstance(arg, Const) and is_number(arg)]
    grows = function in (operator.pow, operator.lshift, pow)
    if len(numbers) < len(args) or (grows and any(count > 1024 for count in numbers[1:])):
        return None
    try:
        with np.errstate(all="raise"), warnings.catch_warnings():
            warnings.simplefilter("error")
            result = function(*numbers)
    except (ArithmeticError, TypeError, ValueError, Warning):
        return None
    parts = tuple(map(Const, result if isinstance(result, tuple) else [result]))
    if not all(map(is_number, parts)) or isinstance(result, np.complexfloating):
        return None
    return parts if isinstance(result, tuple) else parts[0]


# Comparisons.


def _relate(e: Emitter, relation: str, kind: Kind, x: Ir, y: Ir) -> Ir:
    if kind.is_float:
        return e.compare("une" if relation == "ne" else f"o{relation}", x, y)
    sign = "" if relation in ("eq", "ne") else "s" if kind.is_signed else "u"
    return e.compare(sign + relation, x, y)


def _holds(relation: str, x: int, y: int) -> bool:
    return bool(getattr(operator, relation)(x, y))


def _compare_integers(e: Emitter, relation: str, x: Value, y: Value) -> Ir:
    """Exact, whatever the types: no Python int is too large here, and signs do not mix up."""
    kinds = [kind_of(x), kind_of(y)]
    for side, other in ((0, 1), (1, 0)):
        number = known_int((x, y)[side])
        if number is not None and kinds[other].is_integer:
            if not fits(number, kinds[other]):
                return e.integer(
                    _holds(relation, *((number, 0) if side == 0 else (0, number))), "i1"
                )
            kinds[side] = kinds[other]
    common = Kind(np.promote_types(kinds[0].dtype, kinds[1].dtype))
    if not common.is_float:
        return _relate(
            e,
            relation,
            common,
            *(astype(e, (s := scalar(e, v)).ir, s.kind, common) for v in (x, y)),
        )

    wide = [convert(e, x, INT), convert(e, y, INT)]
    signed = 0 if kinds[0].is_signed else 1
    if_negative = e.integer(_holds(relation, *((-1, 0) if signed == 0 else (0, -1))), "i1")
    return e.select(
        e.compare("slt", wide[signed], 0),
        if_negative,
        _relate(e, relation, numpy_kind(np.uint64), *wide),
    )


def _compare_int_with_float(e: Emitter, relation: str, x: Value, y: Value) -> Ir:
    """Python compares these exactly, so a tie after rounding is decided between integers."""
    reals = [convert(e, x, FLOAT), convert(e, y, FLOAT)]
    real = 0 if kind_of(x) == FLOAT else 1
    exact = _relate(
        e,
        relation,
        INT,
        *(
            astype(e, reals[i], FLOAT, INT) if i == real else convert(e, v, INT)
            for i, v in enumerate((x, y))
        ),
    )
    if_beyond = e.integer(_holds(relation, *((1, 0) if real == 0 else (0, 1))), "i1")
    tied = e.select(e.compare("oge", reals[real], 2**63), if_beyond, exact)
    return e.select(e.compare("oeq", *reals), tied, _relate(e, relation, FLOAT, *reals))


def compare(e: Emitter, relation: str, x: Value, y: Value) -> Ir:
    common = promote(kind_of(x), kind_of(y))
    if not kind_of(x).is_float and not kind_of(y).is_float:
        return _compare_integers(e, relation, x, y)
    may_round = [
        kind_of(v) == INT and not (isinstance(v, Const) and abs(v.value) <= 2**53) for v in (x, y)
    ]
    if common == FLOAT and any(may_round):
        return _compare_int_with_float(e, relation, x, y)
    return _relate(e, relation, common, convert(e, x, common), convert(e, y, common))


# Ufuncs.


def _loop_kinds(ufunc: np.ufunc, kinds: list[Kind]) -> list[Kind]:
    given = [kind.python_type if kind.weak and kind != BOOL else kind.dtype for kind in kinds]
    try:
        return [numpy_kind(dtype) for dtype in ufunc.resolve_dtypes((*given, *[None] * ufunc.nout))]
    except TypeError:
        raise Refusal(
            f"NumPy has no {ufunc.__name__} for {' and '.join(map(str, kinds))}; convert with "
            "int() or float()"
        ) from None


def _shortcut(e: Emitter, name: str, kind: Kind, x: Ir, constant: Value) -> Ir | None:
    """Small powers as products, and division by a power of two as a shift."""
    number = constant.value if isinstance(constant, Const) else None
    if name == "power" and number in (1, 2, 3, 4) and number is not None:
        multiply = "arith.mulf" if kind.is_float else "arith.muli"
        return reduce(lambda product, _: e.op(multiply, product, x), range(int(number) - 1), x)
    divisor = known_int(constant) if kind.is_integer else None
    if divisor is None or divisor <= 0 or divisor.bit_count() != 1 or not fits(divisor, kind):
        return None
    if name == "floor_divide":
        return e.with_int(
            "arith.shrsi" if kind.is_signed else "arith.shrui", x, divisor.bit_length() - 1
        )
    return e.with_int("arith.andi", x, divisor - 1) if name == "remainder" else None


def _run_loop(e: Emitter, name: str, kinds: list[Kind], args: Sequence[Value]) -> list[Ir]:
    kind = kinds[0]
    loop = (floats if kind.is_float else integers).LOOPS.get(name)
    if loop is None:
        raise Refusal(f"np.{name} is not supported in a kernel; call it on whole arrays outside")
    operands = [convert(e, arg, target) for arg, target in zip(args, kinds, strict=False)]
    widens = kind.dtype == np.float16 and name not in floats.EXACT_IN_HALF
    if widens:
        operands = [astype(e, x, kind, SINGLE) if str(x.type) == "f16" else x for x in operands]
    working = SINGLE if widens else kind
    result = _shortcut(e, name, working, operands[0], args[-1]) or loop(e, working, *operands)
    results = list(result) if isinstance(result, tuple) else [result]
    return [astype(e, x, SINGLE, kind) if widens and str(x.type) == "f32" else x for x in results]


def apply_ufunc(e: Emitter, ufunc: np.ufunc, args: Sequence[Value]) -> Value:
    name = ufunc.__name__
    if len(args) != ufunc.nin:
        raise Refusal(f"np.{name} takes {ufunc.nin} argument{'s' * (ufunc.nin > 1)} here")
    if name in RELATIONS:
        return Scalar(NUMPY_BOOL, compare(e, RELATIONS[name], *args))
    if name.startswith("logical_"):
        truths = [convert(e, arg, BOOL) for arg in args]
        return Scalar(
            NUMPY_BOOL, e.op(LOGIC[name], *truths) if name in LOGIC else e.invert(truths[0])
        )
    kinds = _loop_kinds(ufunc, [kind_of(arg) for arg in args])
    results = tuple(map(Scalar, kinds[ufunc.nin :], _run_loop(e, name, kinds, args)))
    return results if len(results) > 1 else results[0]


def as_python(value: Value) -> Value:
    """The result of a ufunc as the Python number that has its bits."""
    if isinstance(value, tuple):
        return tuple(map(as_python, value))
    assert isinstance(value, Scalar)
    return Scalar(Kind(value.kind.dtype, weak=True), value.ir)


def _among_python_numbers(e: Emitter, ufunc: np.ufunc, args: Sequence[Value]) -> Value:
    """Python's numbers act as int64 and float64 do, but for the differences below."""
    if ufunc.__name__ in RELATIONS:
        return as_python(apply_ufunc(e, ufunc, args))
    common = reduce(promote, map(kind_of, args))
    if common == BOOL and ufunc not in (np.bitwise_and, np.bitwise_or, np.bitwise_xor):
        common = INT
    if ufunc is np.power and (known_int(args[1]) or 0) < 0:
        common = FLOAT
    if ufunc in (np.left_shift, np.right_shift) and common == INT:
        e.check(e.compare("sge", convert(e, args[1], INT), 0), ValueError, "negative shift count")
    typed = Kind(common.dtype)
    operands = [
        Scalar(typed, convert(e, arg, common))
        if i == 0 or not isinstance(arg, Const) or not _fits_64_bits(arg)
        else arg
        for i, arg in enumerate(args)
    ]
    return as_python(apply_ufunc(e, ufunc, operands))


def _fits_64_bits(constant: Const) -> bool:
    return not isinstance(constant.value, int) or fits(constant.value, INT)


def apply_operator(
    e: Emitter, function: Callable[..., Any], ufunc: np.ufunc, args: Sequence[Value]
) -> Value:
    folded = fold(function, args)
    if folded is not None:
        return folded
    if all(kind_of(arg).weak for arg in args):
        return _among_python_numbers(e, ufunc, args)
    return apply_ufunc(e, ufunc, args)


def _unless_beaten(e: Emitter, relation: str, value: Value, kind: Kind) -> Value:
    """A Python int needs to fit `kind` only if it is chosen, so its losing side is clamped."""
    if kind_of(value) != INT or kind.weak:
        return value
    limits = np.iinfo(kind.dtype)
    pick, limit = (min, int(limits.max)) if relation == "lt" else (max, int(limits.min))
    if isinstance(value, Const):
        return Const(pick(value.value, limit))
    if not -(2**63) < limit < 2**63 - 1:
        return value
    return Scalar(INT, e.with_int(f"arith.{pick.__name__}si", convert(e, value, INT), limit))


def choose_extreme(e: Emitter, relation: str, best: Value, other: Value) -> Value:
    """One step of Python's `min` ("lt") or `max` ("gt"), which keeps `best` on a tie or a NaN."""
    kind = promote(kind_of(best), kind_of(other))
    if kind.is_float:
        x, y = convert(e, best, kind), convert(e, other, kind)
        return Scalar(kind, e.select(_relate(e, relation, kind, y, x), y, x))
    operands = [convert(e, _unless_beaten(e, relation, v, kind), kind) for v in (best, other)]
    chosen = integers.LOOPS["minimum" if relation == "lt" else "maximum"](e, kind, *operands)
    assert isinstance(chosen, Ir)
    return Scalar(kind, chosen)
