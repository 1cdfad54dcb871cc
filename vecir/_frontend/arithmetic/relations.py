"""`and`, `or` and `==`, which take values of any kind."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from ..arrays.views import Array
from ..emitter import Condition, Emitter
from ..values.base import Value
from ..values.constants import Constant, is_none
from ..values.merging import choose
from ..values.numbers import Literal, Scalar, from_condition
from ..values.tuples import Tuple
from .operators import operate

Operand = TypeVar("Operand")

LONGEST_NEST = 8


def short_circuit(
    e: Emitter, is_or: bool, operands: Sequence[Operand], evaluate: Callable[[Operand], Value]
) -> Value:
    if len(operands) == 1:
        return evaluate(operands[0])
    # A long chain is cut in half, so that its branches nest only a few deep.
    cut = 1 if len(operands) <= LONGEST_NEST else len(operands) // 2
    first = settled = short_circuit(e, is_or, operands[:cut], evaluate)
    if isinstance(first, Scalar) and first.kind.is_bool:
        settled = Literal(is_or if first.kind.weak else np.bool_(is_or))
    outcomes = [lambda: short_circuit(e, is_or, operands[cut:], evaluate), lambda: settled]
    if_true, if_false = outcomes[::-1] if is_or else outcomes
    return choose(e, first.truth(e), if_true, if_false)


def pairs_are_equal(e: Emitter, is_or: bool, pairs: Sequence[tuple[Value, Value]]) -> Condition:
    """Whether any of the pairs are equal if `is_or`, and otherwise whether all are."""
    if not pairs:
        return not is_or
    return short_circuit(
        e, is_or, pairs, lambda pair: from_condition(are_equal(e, *pair).truth(e))
    ).truth(e)


def are_equal(e: Emitter, left: Value, right: Value, is_negated: bool = False) -> Value:
    sides = (left, right)
    holds: Condition
    if isinstance(left, Tuple) and isinstance(right, Tuple):
        are_alike = (len(left.values), left.is_list) == (len(right.values), right.is_list)
        holds = are_alike and pairs_are_equal(
            e, False, list(zip(left.values, right.values, strict=True))
        )
    elif isinstance(left, Constant | Literal) and isinstance(right, Constant):
        holds = bool(left.value == right.value)
    elif isinstance(left, Constant) and isinstance(right, Literal):
        holds = bool(left.value == right.value)
    elif any(map(is_none, sides)) and not any(isinstance(side, Array) for side in sides):
        holds = False
    else:
        return operate(e, operator.ne if is_negated else operator.eq, sides)
    return from_condition(e.negate(holds) if is_negated else holds)
