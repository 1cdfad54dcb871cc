"""Built-ins that ask about a value's type, or make tuples, slices and strings."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..arithmetic.operators import UFUNCS, operate
from ..arrays.views import Array
from ..comparing import equality
from ..emitter import Emitter
from ..registry import Implementation, implements, in_python, method
from ..signals import Refusal
from ..values.base import Value
from ..values.choices import by_choice
from ..values.constants import NONE, Constant
from ..values.indices import Slice
from ..values.mixed import by_case
from ..values.numbers import Literal, from_condition
from ..values.texts import text_of
from ..values.tuples import Tuple


def _by_type(e: Emitter, value: Value, function: Callable[[type], Value]) -> Value:
    def one(case: Value) -> Value:
        is_array = isinstance(case, Array) and not case.has_python_items
        return function(np.ndarray if is_array else case.python_type())

    return by_choice(e, partial(by_case, e, one), value)


def _classes(given: Value) -> Any:
    if isinstance(given, Tuple):
        return tuple(map(_classes, given.values))
    if not isinstance(given, Constant) or not isinstance(given.value, type):
        raise Refusal(f"expected a class or a tuple of them, not {given.describe()}", TypeError)
    return given.value


@implements(isinstance)
def _isinstance(e: Emitter, value: Value, classes: Value, /) -> Value:
    return _by_type(e, value, lambda type: Literal(issubclass(type, _classes(classes))))


implements(issubclass)(lambda e, x, classes, /: Literal(issubclass(_classes(x), _classes(classes))))
implements(type)(lambda e, value, /: _by_type(e, value, Constant))
implements(str)(lambda e, value, /: text_of([value]))


def _name_in(name: Value) -> str:
    if not isinstance(name, Constant) or not isinstance(name.value, str):
        raise Refusal("the name of an attribute must be a constant string")
    return name.value


@implements(hasattr)
def _hasattr(e: Emitter, value: Value, name: Value, /) -> Value:
    if isinstance(value, Constant):
        return Literal(hasattr(value.value, _name_in(name)))
    return _by_type(e, value, lambda type: Literal(hasattr(type, _name_in(name))))


@implements(getattr)
def _getattr(e: Emitter, value: Value, name: Value, default: Value | None = None, /) -> Value:
    if default and _hasattr(e, value, name).truth(e) is False:
        return default
    return value.attribute(e, _name_in(name))


@implements(slice)
def _slice(e: Emitter, start: Value, stop: Value | None = None, step: Value = NONE, /) -> Value:
    return Slice(start, stop, step) if stop else Slice(NONE, start)


@implements(tuple)
def _tuple(e: Emitter, iterable: Value = Tuple(()), /) -> Value:  # noqa: B008
    if not isinstance(items := iterable.items(e), Sequence):
        raise Refusal("a tuple's length must be known while compiling; write out its items")
    return Tuple(tuple(items))


@method(Tuple, "_replace")
def _replace(e: Emitter, named: Tuple, /, **changes: Value) -> Value:
    fields = getattr(named.named, "_fields", ())
    for name in changes.keys() - set(fields):
        raise Refusal(f"{named.describe()} has no field '{name}'", TypeError)
    return replace(named, values=tuple(map(changes.get, fields, named.values)) or named.values)


@method(Tuple, "index")
@in_python
def position_of(items: Any, wanted: Any, /) -> Any:
    for position, item in enumerate(items):
        if item == wanted:
            return position
    raise ValueError("the item is not in the sequence")


@method(Tuple, "count")
@in_python
def count_of(items: Any, wanted: Any, /) -> Any:
    count = 0
    for item in items:
        if item == wanted:
            count += 1
    return count


def _operator(function: Any) -> Implementation:
    return lambda e, *operands: operate(e, function, operands)


for _function in UFUNCS.keys() - {abs, divmod}:
    implements(_function)(_operator(_function))
implements(operator.eq)(lambda e, x, y, /: equality(e, x, y))
implements(operator.ne)(lambda e, x, y, /: equality(e, x, y, is_negated=True))
implements(operator.not_)(lambda e, x, /: from_condition(e.negate(x.truth(e))))
