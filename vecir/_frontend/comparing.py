"""`==`, `is` and `in`, also for values whose type or content shows only at run time."""

from __future__ import annotations

from functools import partial

from .arithmetic.relations import are_equal, pairs_are_equal
from .arrays.views import Array
from .emitter import Condition, Emitter
from .kinds import BOOL
from .registry import METHODS
from .signals import Refusal
from .values.base import Value
from .values.choices import by_choice, present
from .values.constants import Constant, ConstantSchema, is_none
from .values.mixed import by_case
from .values.numbers import FALSE, TRUE, Literal, Number, from_condition
from .values.tuples import Tuple


def equality(e: Emitter, left: Value, right: Value, is_negated: bool = False) -> Value:
    def compare(x: Value, y: Value) -> Value:
        is_text = any(isinstance(side, Constant) and side.is_text for side in (x, y))
        if is_text and any(isinstance(side, Number) for side in (x, y)):
            return Literal(is_negated)
        return are_equal(e, x, y, is_negated)

    return by_choice(e, compare, left, right)


def _are_identical(e: Emitter, left: Value, right: Value) -> Value:
    sides = (left, right)
    if any(map(is_none, sides)):
        return Literal(all(map(is_none, sides)))
    if isinstance(left, Constant) and isinstance(right, Constant):
        return Literal(ConstantSchema(left) == ConstantSchema(right))
    if all(getattr(side, "kind", None) == BOOL for side in sides):
        return are_equal(e, left, right)
    if any(isinstance(side, Constant) or side in (TRUE, FALSE) for side in sides):
        return FALSE
    raise Refusal("'is' needs None, True, False or another constant on one side; use '=='")


def identity(e: Emitter, left: Value, right: Value) -> Condition:
    def compare(*sides: Value) -> Value:
        identical = partial(_are_identical, e)
        return identical(*sides) if any(map(is_none, sides)) else by_case(e, identical, *sides)

    return by_choice(e, compare, left, right).truth(e)


def _contains(e: Emitter, container: Value, wanted: Value) -> Condition:
    if isinstance(container, Array):
        numbers = METHODS[Array, "astype"](e, container, Constant(container.kind.dtype))
        return METHODS[Array, "any"](e, are_equal(e, numbers, wanted)).truth(e)
    if not isinstance(container, Tuple):
        raise Refusal("'in' works only with a tuple or an array in a kernel")
    return pairs_are_equal(e, True, [(wanted, item) for item in container.values])


def membership(e: Emitter, wanted: Value, container: Value) -> Condition:
    container = present(e, container)
    if isinstance(container, Array) and container.has_python_items and container.rank > 1:
        raise Refusal("'in' would look for a row here; convert it with np.asarray for a number")

    def look_for(value: Value) -> Value:
        found = container.contains(e, value)
        return from_condition(_contains(e, container, value) if found is None else found)

    return by_choice(e, look_for, wanted).truth(e)
