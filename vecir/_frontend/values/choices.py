"""Values that are one of some constants, such as None, or else a value of one other type."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..._core import Type
from ..emitter import Condition, Emitter, Ir
from ..kinds import INT
from ..signals import Refusal
from .base import Boxed, Counted, Keywords, Place, Schema, Value, joined
from .constants import Constant, ConstantSchema, is_none
from .maybe import MaybeSchema
from .merging import choose
from .numbers import Number, from_condition


def _describe(parts: Sequence[Value | Schema | None]) -> str:
    return " or ".join(dict.fromkeys(part.describe() for part in parts if part))


@dataclass(frozen=True, eq=False)
class Choice(Value):
    position: Ir
    """Its index in `constants` at run time. `len(constants)` stands for `other`."""
    constants: tuple[Constant, ...]
    other: Value | None

    def describe(self) -> str:
        return _describe([self.other, *self.constants])

    def schema(self, e: Emitter) -> Schema:
        other = self.other.schema(e) if self.other else None
        return ChoiceSchema(tuple(map(ConstantSchema, self.constants)), other)

    def boxed(self, e: Emitter) -> Boxed:
        spec, parts = self.other.boxed(e) if self.other else (None, [])
        return [tuple(constant.value for constant in self.constants), spec], [self.position, *parts]

    def will_be_kept(self) -> None:
        if self.other:
            self.other.will_be_kept()

    def _cases(self) -> list[tuple[int, Value]]:
        return [(at, x) for at, x in enumerate([*self.constants, self.other]) if x]

    def _among(
        self, e: Emitter, cases: Sequence[tuple[int, Value]], function: Callable[[Value], Value]
    ) -> Value:
        (at, value), *rest = cases
        if not rest:
            return function(value)
        is_chosen = e.compare("eq", self.position, at)
        return choose(e, is_chosen, lambda: function(value), lambda: self._among(e, rest, function))

    def by_case(self, e: Emitter, function: Callable[[Value], Value]) -> Value:
        return self._among(e, self._cases(), function)

    def _unless_none(
        self, e: Emitter, function: Callable[[Value], Value], error: type[Exception] = TypeError
    ) -> Value:
        """As `by_case`, but the kernel raises `error` if the value is None."""
        cases = [(at, value) for at, value in self._cases() if not is_none(value)]
        for at, constant in enumerate(self.constants):
            if is_none(constant):
                message = f"expected {_describe([value for _, value in cases])}, not None"
                e.check(e.compare("ne", self.position, at), error, message)
        return self._among(e, cases, function)

    def present(self, e: Emitter) -> Value:
        """Its only alternative to None. The kernel raises if it is None."""
        if sum(not is_none(value) for _, value in self._cases()) > 1:
            raise Refusal(f"which of {self.describe()} this is must be known here; use an 'if'")
        return self._unless_none(e, lambda value: value)

    def for_numpy(self, e: Emitter) -> Value:
        return self.present(e).for_numpy(e)

    def number(self, e: Emitter) -> Number:
        return self.present(e).number(e)

    def truth(self, e: Emitter) -> Condition:
        return self.by_case(e, lambda value: from_condition(value.truth(e))).truth(e)

    def length(self, e: Emitter) -> Value:
        return self._unless_none(e, lambda value: value.length(e))

    def place(self, e: Emitter, key: Value) -> Place:
        return self.present(e).place(e, key)

    def items(self, e: Emitter) -> Counted | Sequence[Value]:
        return self.present(e).items(e)

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        from ..arithmetic.operators import operate

        return self._unless_none(
            e, lambda value: operate(e, operator, [value if x is self else x for x in operands])
        )

    def operate_in_place(self, e: Emitter, operator: Any, other: Value) -> bool:
        return self.other is not None and self.present(e).operate_in_place(e, operator, other)

    def attribute(self, e: Emitter, name: str) -> Value:
        return self._unless_none(e, lambda value: value.attribute(e, name), AttributeError)

    def call(self, e: Emitter, name: str, args: Sequence[Value], keywords: Keywords) -> Value:
        return self._unless_none(e, lambda value: value.call(e, name, args, keywords))


def present(e: Emitter, value: Value) -> Value:
    return value.present(e) if isinstance(value, Choice) else value


def by_choice(e: Emitter, function: Callable[..., Value], *args: Value) -> Value:
    """`function(*args)`, with what each Choice turns out to be."""
    choice = next((arg for arg in args if isinstance(arg, Choice)), None)
    if choice is None:
        return function(*args)
    return choice.by_case(
        e, lambda value: by_choice(e, function, *(value if x is choice else x for x in args))
    )


@dataclass(frozen=True)
class ChoiceSchema(Schema):
    constants: tuple[ConstantSchema, ...]
    other: Schema | None

    def describe(self) -> str:
        return _describe([self.other, *self.constants])

    def join(self, other: Schema) -> Schema | None:
        if isinstance(other, MaybeSchema):
            return None
        if isinstance(other, ConstantSchema):
            other = ChoiceSchema((other,), None)
        theirs = other if isinstance(other, ChoiceSchema) else ChoiceSchema((), other)
        constants = (*self.constants, *(x for x in theirs.constants if x not in self.constants))
        if not self.other or not theirs.other:
            return ChoiceSchema(constants, self.other or theirs.other)
        both = joined(self.other, theirs.other)
        return both and ChoiceSchema(constants, both)

    def _with_other(self, change: Callable[[Schema], Schema]) -> Schema:
        return replace(self, other=self.other and change(self.other))

    def loosened(self) -> Schema:
        return self._with_other(lambda other: other.loosened())

    def buffers(self) -> Iterator[Ir]:
        return self.other.buffers() if self.other else iter(())

    def across_call(self, buffers: Mapping[Ir, Ir], keeps_constants: bool) -> Schema:
        return self._with_other(lambda other: other.across_call(buffers, keeps_constants))

    def types(self, e: Emitter) -> list[Type]:
        return [e.type_of(INT), *(self.other.types(e) if self.other else [])]

    def _position_of(self, e: Emitter, value: Value | None) -> Ir:
        if isinstance(value, Constant):
            return e.integer(self.constants.index(ConstantSchema(value)), INT)
        position = e.integer(len(self.constants), INT)
        if isinstance(value, Choice):
            is_at = partial(e.compare, "eq", value.position)
            for at, constant in enumerate(value.constants):
                position = e.select(is_at(at), self._position_of(e, constant), position)
        return position

    def flatten(self, e: Emitter, value: Value | None) -> list[Ir]:
        other = value.other if isinstance(value, Choice) else value
        other = None if isinstance(other, Constant) else other
        return [self._position_of(e, value), *(self.other.flatten(e, other) if self.other else [])]

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        constants = tuple(schema.constant for schema in self.constants)
        return Choice(next(parts), constants, self.other.rebuild(e, parts) if self.other else None)
