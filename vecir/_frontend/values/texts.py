"""Strings. A constant one can be computed with; one with numbers in it can only be shown."""

from __future__ import annotations

import operator as operators
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._kernels.advice import NO_STRINGS
from ..._kernels.signatures import Declared
from ..emitter import Emitter
from ..signals import Refusal
from .base import Schema, Value
from .constants import Constant
from .indices import Slice
from .numbers import Literal, known_int
from .tuples import Tuple


@dataclass(frozen=True, eq=False)
class RuntimeText(Value):
    """What `str` gives for each of its pieces, joined."""

    pieces: tuple[Value, ...]

    def describe(self) -> str:
        return "a string that is made at run time"

    def schema(self, e: Emitter) -> Schema:
        raise Refusal(NO_STRINGS)

    def truth(self, e: Emitter) -> bool:
        raise Refusal(NO_STRINGS)

    def length(self, e: Emitter) -> Value:
        raise Refusal(NO_STRINGS)

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        return operate_on_text(e, operator, operands)


def text_of(pieces: Sequence[Value]) -> Value:
    flat = [
        x for piece in pieces for x in (piece.pieces if isinstance(piece, RuntimeText) else [piece])
    ]
    known = [str(x.value) for x in flat if isinstance(x, Constant | Literal)]
    return Constant("".join(known)) if len(known) == len(flat) else RuntimeText(tuple(flat))


def computed(e: Emitter, function: Callable[..., Any], args: Sequence[Value]) -> Value | None:
    """The result, if all of the arguments are known."""
    known = [arg.value for arg in args if isinstance(arg, Constant | Literal)]
    if len(known) < len(args):
        return None
    try:
        return e.outer.value_of("a constant", function(*known))
    except (LookupError, TypeError, ValueError) as error:
        raise Refusal(str(error), type(error)) from None


def filled(template: str, field: str, values: Sequence[Value]) -> Value:
    """With the values in the places that match the pattern `field`."""
    between = re.split(field, template)
    if len(between) != len(values) + 1 or any(set(part) & set("%{}") for part in between):
        raise Refusal("numbers that are computed at run time are shown without a format")
    pieces = [x for pair in zip(map(Constant, between), values, strict=False) for x in pair]
    return text_of([*pieces, Constant(between[-1])])


def is_text(value: Value) -> bool:
    return isinstance(value, RuntimeText) or (isinstance(value, Constant) and value.is_text)


def operate_on_text(e: Emitter, operator: Any, operands: Sequence[Value]) -> Value:
    left, right = operands[0], operands[-1]
    if result := computed(e, operator, operands):
        return result
    if operator is operators.add and all(map(is_text, operands)):
        return text_of(operands)
    if operator is operators.mod and isinstance(left, Constant):
        values = right.values if isinstance(right, Tuple) else [right]
        are_whole = all(getattr(x, "kind", None) and x.number(e).kind.is_integer for x in values)
        return filled(left.value, "%[sdi]" if are_whole else "%s", values)
    raise Refusal(NO_STRINGS)


def constant_item(e: Emitter, owner: Constant, key: Value) -> Value | None:
    """A part of a string, or one of Numba's array types, as in `float32[:, ::1]`."""
    value = owner.value
    if isinstance(value, type) and issubclass(value, np.generic):
        rank = len(key.values) if isinstance(key, Tuple) else 1
        return Constant(Declared("array", np.dtype(value), rank))
    if not owner.is_text:
        return None
    if not isinstance(key, Slice) and known_int(key) is None:
        raise Refusal(NO_STRINGS)
    return computed(
        e, value.__getitem__, [Constant(key.known()) if isinstance(key, Slice) else key]
    )
