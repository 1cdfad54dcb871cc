"""Python's built-in functions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np

from ..._modules.quoting import quoted
from ..arithmetic import ufuncs
from ..arithmetic.casts import float_to_int
from ..arithmetic.operators import choose_extreme, operate
from ..arithmetic.relations import short_circuit
from ..arrays.views import Array
from ..emitter import Emitter
from ..kinds import FLOAT, INT, python_kind
from ..lists.values import List
from ..registry import Implementation, attribute, implements, in_python, method
from ..signals import DeadEnd, Refusal
from ..values.base import Counted, Value
from ..values.choices import by_choice
from ..values.constants import NONE, Constant, is_none
from ..values.mixed import Mixed, by_case
from ..values.numbers import Literal, Number, Scalar, from_condition, known_int
from ..values.texts import RuntimeText
from ..values.tuples import Tuple
from .elementwise import MOST_DIGITS, numpy_round
from .modular import modular_power
from .reductions import fold_items

implements(len)(lambda e, sized, /: sized.length(e))
implements(bool)(lambda e, x, /: from_condition(x.truth(e)))
implements(abs)(lambda e, x, /: operate(e, abs, [x]))
implements(divmod)(lambda e, x, y, /: operate(e, divmod, [x, y]))


@attribute(Number, "dtype")
def _dtype(e: Emitter, number: Number) -> Value:
    if number.kind.weak:
        raise Refusal(f"{number.describe()} has no attribute 'dtype'")
    return Constant(number.kind.dtype)


method(Number, "item")(lambda e, x: by_case(e, lambda y: y.cast(e, python_kind(y.kind)), x))


@implements(pow)
def _pow(e: Emitter, base: Value, exp: Value, mod: Value = NONE) -> Value:
    if is_none(mod):
        return operate(e, operator.pow, [base, exp])
    numbers = [x.number(e) for x in (base, exp, mod)]
    if any(number.kind.is_float for number in numbers):
        raise Refusal("pow takes a modulus only if all three are integers", TypeError)
    return ufuncs.fold(pow, numbers) or modular_power(e, *numbers)


@implements(int)
def to_int(e: Emitter, x: Value, /) -> Value:
    number = x.number(e)
    if folded := ufuncs.fold(int, [number]):
        return folded
    if isinstance(number, Mixed) and not number.is_exact:
        return by_case(e, partial(to_int, e), number)
    if not number.kind.is_float:
        return number.cast(e, INT)
    return Scalar(INT, float_to_int(e, number.convert(e, number.kind), number.kind))


@implements(float)
def _float(e: Emitter, x: Value, /) -> Value:
    if isinstance(x, Constant) and x.is_text:
        try:
            return Literal(float(x.value))
        except ValueError as error:
            raise Refusal(str(error), ValueError) from None
    return ufuncs.fold(float, [x]) or x.number(e).cast(e, FLOAT)


@implements(ord)
def _ord(e: Emitter, character: Value, /) -> Value:
    text = character.value if isinstance(character, Constant) else None
    if not isinstance(text, str | bytes) or len(text) != 1:
        raise Refusal("ord takes one constant character")
    return Literal(ord(text))


def rounded(function: Callable[[Any], int], ufunc: np.ufunc) -> Implementation:
    def emit(e: Emitter, x: Value, /) -> Value:
        def one(number: Number) -> Value:
            whole = ufuncs.apply(e, ufunc, [number]) if number.kind.is_float else number
            return ufuncs.fold(function, [number]) or to_int(e, whole)

        return by_case(e, one, x.number(e))

    return emit


@implements(round)
def _round(e: Emitter, number: Value, ndigits: Value = NONE) -> Value:
    if is_none(ndigits):
        return rounded(round, np.rint)(e, number)
    if folded := ufuncs.fold(round, [number, ndigits]):
        return folded

    def one(x: Number) -> Value:
        if not x.kind.weak:
            return numpy_round(e, x, ndigits)
        digits = known_int(ndigits)
        if digits is None or not 0 <= digits <= MOST_DIGITS:
            raise Refusal(
                f"Python's own numbers are rounded only to a constant from 0 to {MOST_DIGITS} "
                "digits; use np.round here"
            )
        return _round_exactly(e, x, digits) if x.kind.is_float else x.cast(e, INT)

    return by_case(e, one, number.number(e))


def _round_exactly(e: Emitter, number: Number, digits: int) -> Value:
    """Python rounds the float's exact value. So what the scaling loses must settle a tie."""
    x, scale, half = number.convert(e, FLOAT), e.number(10**digits, FLOAT), e.number(0.5, FLOAT)
    with e.with_settings(fastmath=False):
        scaled = e.op("arith.mulf", x, scale)
        lost, nearest = (
            e.op("math.fma", x, scale, e.op("arith.negf", scaled)),
            e.op("math.roundeven", scaled),
        )
        is_tie = e.compare("oeq", e.op("math.absf", e.op("arith.subf", scaled, nearest)), half)
        nudged = e.op("arith.addf", scaled, e.op("math.copysign", half, lost))
        whole = e.select(e.op("arith.andi", is_tie, e.compare("one", lost, 0)), nudged, nearest)
        result = e.op("math.copysign", e.op("arith.divf", whole, scale), x)
    return Scalar(FLOAT, e.select(e.compare("olt", e.op("math.absf", scaled), 2**53), result, x))


def _are_numbers(e: Emitter, items: Counted | Sequence[Value]) -> bool:
    with e.trial(), suppress(DeadEnd):
        samples = items if isinstance(items, Sequence) else [items.item(items.lower)]
        return not any(sample.is_container for sample in samples)
    return False


@partial(in_python, takes_iterator=True)
def _extreme_by_key(items: Any, key: Any, wants_least: bool) -> Any:
    is_first = True
    for item in items:
        rank = item if key is None else key(item)
        if is_first or (rank < best_rank if wants_least else rank > best_rank):  # type: ignore  # noqa: F821
            best, best_rank, is_first = item, rank, False  # noqa: F841
    if is_first:
        raise ValueError("an empty sequence has no minimum or maximum")
    return best


def _extreme(relation: str) -> Implementation:
    def emit(e: Emitter, first: Value, /, *others: Value, key: Value = NONE) -> Value:
        items = (first, *others) if others else first.items(e)
        needs_loop = not others and (first.is_iterator or isinstance(first, List))
        if needs_loop or not is_none(key) or not _are_numbers(e, items):
            given = Tuple((first, *others)) if others else first
            return _extreme_by_key(e, given, key, Literal(relation == "lt"))
        step = partial(choose_extreme, e, relation)
        if not isinstance(items, Sequence):
            return fold_items(e, first, None, step)
        if not items:
            raise Refusal("an empty sequence has no minimum or maximum", ValueError)
        return reduce(step, items)

    return emit


implements(min)(_extreme("lt"))
implements(max)(_extreme("gt"))


@implements(sum)
def _sum(e: Emitter, items: Value, /, start: Value = Literal(0)) -> Value:  # noqa: B008
    def add(x: Value, y: Value) -> Value:
        return operate(e, operator.add, [x, y])

    if isinstance(row := items.items(e), Sequence):
        return reduce(add, row, start)
    if items.is_iterator or isinstance(items, List):
        return _sum_in_order(e, items, start)
    if isinstance(items, Array) and items.rank > 1:
        return _sum_of_rows(e, items, start)
    return fold_items(e, items, start, add)


@partial(in_python, takes_iterator=True)
def _sum_in_order(items: Any, total: Any) -> Any:
    for item in items:
        total = total + item
    return total


@in_python
def _sum_of_rows(rows: Any, start: Any) -> Any:
    return rows.sum(0, rows.dtype if rows.dtype != np.bool_ else np.int64) + start


@partial(in_python, takes_iterator=True)
def _quantify_in_order(items: Any, is_any: bool) -> bool:
    """It stops at the item that decides, since making the next one may have effects."""
    for item in items:
        if bool(item) == is_any:
            return is_any
    return not is_any


def _quantifier(is_any: bool) -> Implementation:
    def emit(e: Emitter, items: Value, /) -> Value:
        def truth(item: Value) -> Value:
            return from_condition(item.truth(e))

        if isinstance(row := items.items(e), Sequence):
            return short_circuit(e, is_any, [Literal(not is_any), *row], truth)
        if items.is_iterator:
            return _quantify_in_order(e, items, Literal(is_any))
        step = operator.or_ if is_any else operator.and_
        return fold_items(
            e, items, Literal(not is_any), lambda x, y: operate(e, step, [x, truth(y)])
        )

    return emit


implements(any)(_quantifier(is_any=True))
implements(all)(_quantifier(is_any=False))


@implements(print)
def _print(e: Emitter, /, *items: Value, sep: Value = NONE, end: Value = NONE) -> Value:
    """The op holds a template, in which {c} stands for a number whose dtype has the character c."""

    def option(given: Value, default: str) -> str:
        if not isinstance(given, Constant) or not isinstance(given.value, str | None):
            raise Refusal("sep and end must be constant strings")
        return default if given.value is None else _escaped(given.value)

    def write(*shown: Value) -> Value:
        operands: list[Scalar] = []
        texts = (_spell(e, item, str, operands) for item in shown)
        template = option(sep, " ").join(texts) + option(end, "\n")
        e.add("vecir.print", [x.ir for x in operands], [], {"template": quoted(template)})
        return NONE

    e.effects.will_print()
    return by_choice(e, partial(by_case, e, write, has_effects=True), *items)


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _spell(e: Emitter, item: Value, text: Callable[[Any], str], operands: list[Scalar]) -> str:
    if isinstance(item, Constant | Literal):
        return _escaped(text(item.value))
    if isinstance(item, RuntimeText):
        return "".join(_spell(e, piece, str, operands) for piece in item.pieces)
    if isinstance(item, Tuple):
        parts = [_spell(e, part, repr, operands) for part in item.values]
        if item.named:
            fields = (f"{n}={x}" for n, x in zip(vars(item.named)["_fields"], parts, strict=True))
            return f"{item.named.__name__}({', '.join(fields)})"
        listed = ", ".join(parts)
        return f"[{listed}]" if item.is_list else f"({listed}{',' * (len(parts) == 1)})"
    number = item.number(e)
    if not number.kind.is_real:
        raise Refusal(f"a kernel prints only real numbers, not {number.describe()}")
    operands.append(number.cast(e, number.kind))
    return f"{{{number.kind.dtype.char}{'!r' if text is repr and not number.kind.weak else ''}}}"
