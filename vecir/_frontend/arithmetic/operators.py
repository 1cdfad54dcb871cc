"""Python's operators, and its `min` and `max`, on numbers."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from ..emitter import Emitter, Ir
from ..kinds import BOOL, FLOAT, INT, NUMPY_BOOL, Bounds, Kind, promote, python_kind
from ..signals import Refusal
from ..values.base import Value
from ..values.merging import choose, select
from ..values.mixed import Mixed, NumberSchema, by_case
from ..values.numbers import Literal, Number, Scalar
from . import ufuncs, wide
from .comparisons import compare
from .ufuncs import as_results, fold, run_loop

UFUNCS: dict[Any, np.ufunc] = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.truediv: np.divide,
    operator.floordiv: np.floor_divide,
    operator.mod: np.remainder,
    operator.pow: np.power,
    operator.lshift: np.left_shift,
    operator.rshift: np.right_shift,
    operator.and_: np.bitwise_and,
    operator.or_: np.bitwise_or,
    operator.xor: np.bitwise_xor,
    operator.neg: np.negative,
    operator.pos: np.positive,
    operator.invert: np.invert,
    operator.eq: np.equal,
    operator.ne: np.not_equal,
    operator.lt: np.less,
    operator.le: np.less_equal,
    operator.gt: np.greater,
    operator.ge: np.greater_equal,
    abs: np.absolute,
    divmod: np.divmod,
}
BITWISE = (operator.and_, operator.or_, operator.xor)

# Their low 64 bits depend only on those of their operands.
WRAPPING = (operator.add, operator.sub, operator.mul, operator.neg, operator.invert, *BITWISE)


def operate(e: Emitter, function: Any, operands: Sequence[Value]) -> Value:
    """Any operator on any values."""
    if not all(isinstance(operand, Number) for operand in operands):
        for operand in operands:
            if result := operand.operate(e, function, operands):
                return result
    if function not in UFUNCS:
        raise Refusal("'@' needs two arrays", TypeError)
    return _on_numbers(e, function, [operand.number(e) for operand in operands])


def _is_wide(number: Number) -> bool:
    return isinstance(number, Literal) and number.is_wide


def _python_operand_kind(function: Any, args: Sequence[Number]) -> Kind:
    common = python_kind(reduce(promote, (arg.kind for arg in args)))
    if function is operator.truediv:
        return promote(common, FLOAT)
    return INT if common == BOOL and function not in BITWISE else common


def _on_numbers(e: Emitter, function: Any, args: Sequence[Number]) -> Value:
    if folded := fold(function, args):
        return folded
    ufunc, cases = UFUNCS[function], ufuncs.combinations(args)
    among_python = [all(number.kind.weak for number in case) for case in cases]
    if ufunc.__name__ in ufuncs.RELATIONS:
        holds = e.bit(compare(e, ufuncs.RELATIONS[ufunc.__name__], *args))
        if len(set(among_python)) == 1:
            return Scalar(BOOL if among_python[0] else NUMPY_BOOL, holds)
        return by_case(
            e,
            lambda x, y: Scalar(BOOL if x.kind.weak and y.kind.weak else NUMPY_BOOL, holds),
            *args,
        )
    if not any(among_python):
        return ufuncs.apply(e, ufunc, args)
    if len(cases) == 1:
        return _among_python_numbers(e, function, args)

    # One op serves for all cases if they all compute in the same 64-bit type.
    def working_kind(case: Sequence[Number], is_python: bool) -> Kind | None:
        if not is_python:
            return (ufuncs.common_loop(ufunc, case) or [None])[0]
        kind = _python_operand_kind(function, case)
        return kind.strong if kind == FLOAT or function in WRAPPING else None

    kinds = set(map(working_kind, cases, among_python))
    if len(kinds) == 1 and (kind := kinds.pop()) and kind.is_real and kind.bits == 64:
        operands = [
            arg.cast(e, python_kind(kind)) if isinstance(arg, Mixed) else arg for arg in args
        ]
        return (
            _on_numbers(e, function, operands)
            if all(among_python)
            else ufuncs.apply(e, ufunc, operands)
        )
    return ufuncs.split(e, lambda *numbers: _on_numbers(e, function, numbers), args)


def _bounds_of(function: Any, args: Sequence[Number]) -> Bounds | None:
    if function not in (operator.add, operator.sub, operator.mul, operator.neg):
        return None
    corners = [function(*corner) for corner in product(*(arg.bounds for arg in args))]
    bounds = Bounds(min(corners), max(corners))
    return bounds if INT.exact_integers.includes(bounds) else None


def _with_wide_constant(e: Emitter, function: Any, x: Number, y: Number) -> list[Ir] | None:
    """None where the constant may simply wrap."""
    if function in (operator.floordiv, operator.mod, divmod):
        both = (
            wide.divmod_by_wide(e, x.convert(e, INT), y.bounds.low)
            if _is_wide(y)
            else wide.divmod_of_wide(e, x.bounds.low, y.convert(e, INT))
        )
        return list(both if function is divmod else [both[function is operator.mod]])
    if function is operator.rshift and _is_wide(x):
        return [wide.shift_wide_right(e, x.bounds.low, y.convert(e, INT))]
    return None


def _integer_power(e: Emitter, base: Number, exponent: Number) -> Value:
    """With a negative exponent it is a float."""

    def power(kind: Kind) -> Value:
        return Scalar(kind, run_loop(e, "power", [kind.strong] * 2, [base, exponent])[0])

    low, high = exponent.bounds
    if low >= 0 or high < 0:
        return power(INT if low >= 0 else FLOAT)
    is_natural = e.usually(
        "arith.cmpi", exponent.convert(e, INT), e.integer(0, INT), predicate="sge"
    )
    return choose(e, is_natural, lambda: power(INT), lambda: power(FLOAT))


def _among_python_numbers(e: Emitter, function: Any, args: Sequence[Number]) -> Value:
    """Python's numbers act as int64 and float64 do, but for the differences below."""
    kind, ufunc = _python_operand_kind(function, args), UFUNCS[function]
    kinds = ufuncs.loop_kinds(ufunc, [kind.strong] * len(args))
    results = None
    if kind == INT:
        if function in (operator.lshift, operator.rshift):
            if _is_wide(args[1]):
                args = [args[0], Literal(64 if args[1].bounds.low > 0 else -1)]
            if args[1].bounds.low < 0:
                is_natural = e.compare("sge", args[1].convert(e, INT), 0)
                e.check(is_natural, ValueError, "negative shift count")
        if any(map(_is_wide, args)):
            results = _with_wide_constant(e, function, args[0], args[-1])
            args = [arg.cast(e, INT) if _is_wide(arg) else arg for arg in args]
        if function is operator.pow:
            return _integer_power(e, *args)
    results = results or run_loop(e, ufunc.__name__, kinds, args)
    bounds = _bounds_of(function, args) if kind == INT else None
    return as_results([Scalar(python_kind(kinds[-1]), result, bounds) for result in results])


def choose_extreme(e: Emitter, relation: str, best: Value, other: Value) -> Value:
    """One step of Python's `min` ("lt") or `max` ("gt"), which keeps `best` on a tie or a NaN."""
    x, y = best.number(e), other.number(e)
    if isinstance(x, Literal) and isinstance(y, Literal):
        return select(e, compare(e, relation, y, x), y, x)
    if not x.kind.is_real or not y.kind.is_real:
        return select(e, compare(e, relation, y, x), y, x)
    schema = x.schema(e).join(y.schema(e))
    assert isinstance(schema, NumberSchema)
    kind = schema.common
    if len(schema.cases) == 1 and not kind.is_float and not _is_wide(x) and not _is_wide(y):
        return _integer_extreme(e, relation, kind, x, y)
    chosen, typed = select(e, compare(e, relation, y, x), y, x), schema.promoted
    are_plain = all(v.kind in (INT, typed) and not isinstance(v, Mixed) for v in (x, y))
    if isinstance(chosen, Mixed) and are_plain and typed.is_integer and not typed.weak:
        # As a minimum or maximum in the array's own type, `a[k] = max(a[k], n)` is an update.
        chosen.conversions[typed] = lambda: (
            _integer_extreme(
                e, relation, typed, *(_unless_beaten(e, relation, v, typed) for v in (x, y))
            ).ir
        )
    return chosen


def _integer_extreme(e: Emitter, relation: str, kind: Kind, x: Number, y: Number) -> Scalar:
    name, pick = ("minimum", min) if relation == "lt" else ("maximum", max)
    [chosen] = run_loop(e, name, [kind] * 2, [x, y])
    return Scalar(kind, chosen, Bounds(*map(pick, x.bounds, y.bounds)))


def _unless_beaten(e: Emitter, relation: str, number: Number, kind: Kind) -> Number:
    """Clamps a Python int on the side where it cannot win, since only the winner must fit `kind`.

    For example, `min(u8, 1000)` equals `min(u8, 255)`.
    """
    limit = Literal(kind.exact_integers.high if relation == "lt" else kind.exact_integers.low)
    return choose_extreme(e, relation, number, limit).number(e) if number.kind.weak else number
