"""NumPy's ufuncs on numbers. NumPy itself is asked for the types."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import product
from typing import Any

import numpy as np

from ..emitter import Emitter, Ir
from ..kinds import BOOL, FLOAT32, NUMPY_BOOL, Kind, numpy_kind, seen_by_numpy
from ..signals import Refusal
from ..values.base import Value
from ..values.mixed import Mixed, alternatives, by_case
from ..values.numbers import NUMBER_TYPES, Literal, Number, Scalar, known_int
from ..values.tuples import Tuple
from . import complexes, floats, integers, times
from .casts import astype
from .comparisons import compare

RELATIONS = {
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}
LOGIC = {"logical_and": "arith.andi", "logical_or": "arith.ori", "logical_xor": "arith.xori"}


def fold(function: Callable[..., Any], args: Sequence[Value]) -> Value | None:
    """The result for constant numbers; None if the running kernel must give it, or raise."""
    numbers = [arg.value for arg in args if isinstance(arg, Literal)]
    grows = function in (operator.pow, operator.lshift, pow)
    if len(numbers) < len(args) or (grows and any(count.real > 1024 for count in numbers[1:])):
        return None
    # These may warn, and `catch_warnings` would change the filters of all threads.
    if any(isinstance(number, np.complexfloating) for number in numbers) or (
        function is operator.invert and type(numbers[0]) is bool
    ):
        return None
    try:
        with np.errstate(all="raise"):
            result = function(*numbers)
    except (ArithmeticError, TypeError, ValueError, Warning):
        return None
    parts = result if isinstance(result, tuple) else (result,)
    if not all(isinstance(part, NUMBER_TYPES) for part in parts):
        return None
    return Tuple(tuple(map(Literal, parts))) if isinstance(result, tuple) else Literal(result)


def loop_kinds(ufunc: np.ufunc, kinds: Sequence[Kind]) -> tuple[Kind, ...]:
    """Those of the operands and then of the results."""
    return _loop_kinds(ufunc, tuple(map(seen_by_numpy, kinds)))


@cache
def _loop_kinds(ufunc: np.ufunc, kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
    given = [kind.python_type if kind.weak and kind != BOOL else kind.dtype for kind in kinds]
    try:
        dtypes = ufunc.resolve_dtypes((*given, *[None] * ufunc.nout))
    except TypeError:
        raise Refusal(
            f"NumPy has no {ufunc.__name__} for {' and '.join(map(str, kinds))}; convert with "
            "int() or float()",
            TypeError,
        ) from None
    return tuple(map(numpy_kind, dtypes))


def _loops_for(kind: Kind) -> dict[str, integers.DtypeLoop]:
    return complexes.LOOPS if kind.is_complex else floats.LOOPS if kind.is_float else integers.LOOPS


def _shortcut(e: Emitter, name: str, kind: Kind, x: Ir, constant: Value) -> Ir | None:
    """Small powers as products, and division by a power of two as a shift."""
    number = constant.value if isinstance(constant, Literal) else None
    if name == "power" and number in (1, 2, 3, 4) and number is not None:
        multiply: Any = _loops_for(kind)["multiply"]
        return reduce(lambda y, _: multiply(e, kind, y, x), range(int(number.real) - 1), x)
    divisor = known_int(constant) if kind.is_integer else None
    if divisor is None or divisor <= 0 or divisor.bit_count() != 1 or not kind.fits(divisor):
        return None
    if name == "floor_divide":
        return e.with_int(
            "arith.shrsi" if kind.is_signed else "arith.shrui", x, divisor.bit_length() - 1
        )
    return e.with_int("arith.andi", x, divisor - 1) if name == "remainder" else None


def _as_list(result: Ir | tuple[Ir, ...]) -> list[Ir]:
    return list(result) if isinstance(result, tuple) else [result]


def run_loop(e: Emitter, name: str, kinds: Sequence[Kind], args: Sequence[Number]) -> list[Ir]:
    kind, are_times = kinds[0], any(other.is_time for other in kinds)
    loop = (times.LOOPS if are_times else _loops_for(kind)).get(name)
    if loop is None:
        raise Refusal(f"np.{name} is not supported in a kernel; call it on whole arrays outside")
    operands = [arg.convert(e, target) for arg, target in zip(args, kinds, strict=False)]
    if are_times:
        return _as_list(loop(e, kinds, *operands))
    widens = kind.dtype == np.float16 and name not in floats.EXACT_IN_HALF
    if widens:
        operands = [astype(e, x, kind, FLOAT32) if x.type.is_float else x for x in operands]
    working = FLOAT32 if widens else kind
    result = _shortcut(e, name, working, operands[0], args[-1]) or loop(e, working, *operands)
    results = _as_list(result)
    return [astype(e, x, FLOAT32, kind) if widens and x.type.is_float else x for x in results]


@cache
def _takes_root(kind: Kind) -> bool:
    """Whether this NumPy's `power` takes a square root for the one exponent 0.5."""
    with np.errstate(all="ignore"):
        return math.isnan(np.power(kind.dtype.type(-math.inf), 0.5))


def _power_or_root(e: Emitter, kinds: Sequence[Kind], args: Sequence[Number]) -> Ir:
    """The two differ for -inf and for -0.0."""
    base, exponent = args
    if isinstance(exponent, Literal):
        is_root = exponent.value == 0.5
        return run_loop(e, *(("sqrt", kinds, [base]) if is_root else ("power", kinds, args)))[0]
    [power], x = run_loop(e, "power", kinds, args), base.convert(e, kinds[0])
    is_root = e.compare("oeq", exponent.convert(e, kinds[0]), e.number(0.5, kinds[0]))
    at_edge = e.select(e.compare("oeq", x, 0), x, e.number(math.nan, kinds[0]))
    return e.select(e.op("arith.andi", is_root, e.compare("ole", x, 0)), at_edge, power)


def as_results(results: Sequence[Value]) -> Value:
    return results[0] if len(results) == 1 else Tuple(tuple(results))


def combinations(args: Sequence[Number]) -> list[tuple[Number, ...]]:
    """Every combination of the numbers that the arguments may turn out to be."""
    return list(product(*([number for _, number in alternatives(arg)] for arg in args)))


def split(e: Emitter, function: Callable[..., Value], args: Sequence[Number]) -> Value:
    """For arithmetic that differs between the cases of a Mixed."""
    for arg in args:
        if isinstance(arg, Mixed):
            arg.was_split = True
    return by_case(e, function, *args)


def common_loop(ufunc: np.ufunc, args: Sequence[Number]) -> tuple[Kind, ...] | None:
    """The loop's kinds, if they are the same in every case."""
    try:
        loops = {loop_kinds(ufunc, [x.kind for x in case]) for case in combinations(args)}
    except Refusal:
        return None
    return loops.pop() if len(loops) == 1 else None


def apply(
    e: Emitter, ufunc: np.ufunc, args: Sequence[Number], may_take_root: bool = False
) -> Value:
    """NumPy may compute a power of 0.5 as a square root, but only if the exponent is a scalar, and
    never for `**` between two scalars. `may_take_root` says whether this is such a use."""
    name = ufunc.__name__
    if folded := fold(ufunc, args):
        return folded
    if name in RELATIONS:
        # Unlike Python, NumPy rounds an int to compare it with a float.
        if all(arg.kind.weak for arg in args) and not all(arg.kind.is_integral for arg in args):
            args = [by_case(e, lambda x: x.cast(e, x.kind.strong), arg).number(e) for arg in args]
        return Scalar(NUMPY_BOOL, e.bit(compare(e, RELATIONS[name], *args)))
    if name.startswith("logical_"):
        truths = [arg.convert(e, BOOL) for arg in args]
        return Scalar(
            NUMPY_BOOL, e.op(LOGIC[name], *truths) if name in LOGIC else e.invert(truths[0])
        )
    if not any(isinstance(arg, Mixed) for arg in args):
        kinds = loop_kinds(ufunc, [arg.kind for arg in args])
    elif shared := common_loop(ufunc, args):
        kinds = shared
    else:
        return split(e, lambda *numbers: apply(e, ufunc, numbers, may_take_root), args)
    if name == "power" and may_take_root and kinds[0].is_float and _takes_root(kinds[0]):
        return Scalar(kinds[-1], _power_or_root(e, kinds, args))
    return as_results(list(map(Scalar, kinds[ufunc.nin :], run_loop(e, name, kinds, args))))
